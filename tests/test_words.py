"""The built-in words: each language's file, and what a change to one does."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from pipeline import words

ROOT = Path(__file__).parents[1]
FILES = {file.stem: tomllib.loads(file.read_text(encoding="utf-8")) for file in sorted(words.FOLDER.glob("*.toml"))}


@pytest.mark.parametrize("language", FILES)
def test_a_language_uses_only_known_keys_in_their_known_form(language):
    assert {key for key, value in FILES[language].items() if type(value) is not type(FILES["en"].get(key))} == set()


@pytest.mark.parametrize("language", FILES)
def test_no_phrase_lacks_its_comma_at_the_end_of_a_line(language):
    phrases = [phrase for key in FILES[language] for phrase in words.by_language(key)[language]]
    assert [phrase for phrase in phrases if "\n" in phrase] == []


def test_every_key_is_used():
    files = [*ROOT.glob("pipeline/**/*.py"), *ROOT.glob("schemas/*.py")]
    sources = [text for file in files if "words" in (text := file.read_text(encoding="utf-8"))]
    quoted = {word for source in sources for word in re.findall(r"""["'](\w+)["']""", source)}
    assert FILES["en"].keys() - quoted == set()


def test_a_misspelt_key_is_an_error():
    with pytest.raises(KeyError, match="has no key due_data"):
        words.listed("due_data")


def test_a_new_language_is_one_file_and_changes_the_version_of_the_schema(tmp_path):
    folder = shutil.copytree(words.FOLDER, tmp_path / "words")
    script = """
import sys, pathlib, pipeline.words
pipeline.words.FOLDER = pathlib.Path(sys.argv[1])
from pipeline.extract import extract
from pipeline.read import from_text
from pipeline.schema import load_schema
schema, text = load_schema("invoice"), "Invoice 17\\nInvoice date: 2024-03-01\\nLimdato: 2024-09-02\\nTotal: 5.00"
print(schema.version, extract(from_text(text), schema, None, None).fields["due_date"])
"""

    def version_and_due_date():
        return subprocess.check_output([sys.executable, "-c", script, folder], cwd=ROOT, text=True).split()

    before = version_and_due_date()
    (folder / "eo.toml").write_text("due_date = 'limdato'\n", encoding="utf-8")
    after = version_and_due_date()
    assert (before[1], after[1]) == ("None", "2024-09-02")
    assert before[0] != after[0]
