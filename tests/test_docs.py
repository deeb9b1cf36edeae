"""The manual's schemas load and do what it says, and its links lead somewhere."""

import re
import tomllib
from importlib.metadata import distributions
from pathlib import Path

import pytest

from pipeline.problems import WORDING
from pipeline.record import MIN_CONFIDENCE
from pipeline.schema import from_source
from tests.support.reading import read

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def schemas(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("source", schemas("docs/schemas.md"))
def test_each_example_schema_loads(source, tmp_path):
    assert from_source("example", source, str(tmp_path / "example.py")).fields


def test_the_marked_example_needs_no_model(tmp_path):
    (path := tmp_path / "ticket.py").write_text(schemas("docs/schemas.md")[1], encoding="utf-8")
    text = """
        Ticket no: W-88
        Order date: 12 March 2026
        Weighed on: 19 March 2026

        Material     Tonnes    Rate    Charge
        Gravel         2.50   10.00     25.00
        Sand           4.00    8.00     32.00
        Total                           57.00
    """
    reading = read(text, path)
    assert reading.problems == []
    assert [reading.fields[name] for name in ("number", "day", "total")] == ["W-88", "2026-03-19", "57.00"]
    assert [load["material"] for load in reading.fields["loads"]] == ["Gravel", "Sand"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M) if anchor else []
        if not target.exists() or (anchor and anchor not in [h.lower().replace(" ", "-") for h in headings]):
            broken.append(f"{name}#{anchor}")
    assert broken == []


def test_each_reason_code_has_one_row_in_the_manual():
    listed = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/reasons.md").read_text(encoding="utf-8"), re.M)
    assert sorted(listed) == sorted(WORDING)


def test_the_manual_gives_the_default_confidence():
    assert f"| {MIN_CONFIDENCE}, the default |" in (ROOT / "docs/judging.md").read_text(encoding="utf-8")
    assert f"The default is {MIN_CONFIDENCE}," in (ROOT / "docs/teaching.md").read_text(encoding="utf-8")


def test_the_manual_lists_each_dependency_under_the_lgpl():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [each for name, extra in project["optional-dependencies"].items() if name != "dev" for each in extra]
    needed = {re.match(r"[\w-]+", each)[0] for each in project["dependencies"] + extras}
    lgpl = {
        each.name.lower().replace("_", "-")
        for each in distributions()
        if any("LGPL" in value for key, value in each.metadata.items() if key in ("License-Expression", "Classifier"))
    }
    listed = re.findall(r"^\| ([\w-]+) \|", (ROOT / "docs/installing.md").read_text(encoding="utf-8").lower(), re.M)
    assert "pebble" in needed & lgpl
    assert needed & lgpl <= set(listed)


def test_the_readme_lists_every_page():
    linked = set(re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", PAGES[0].read_text(encoding="utf-8"), re.M))
    assert linked == {page.name for page in PAGES[1:]}


def test_the_architecture_page_names_only_files_that_exist():
    named = re.findall(r"`([\w./]+(?:\.py|\.json|/))`", (ROOT / "docs/architecture.md").read_text(encoding="utf-8"))
    tops = ("pipeline", "schemas", "benchmarks", "tests")
    paths = [f"/{path.relative_to(ROOT).as_posix()}" for top in tops for path in [ROOT / top, *(ROOT / top).rglob("*")]]
    assert named
    assert [name for name in named if not any(path.endswith(f"/{name.rstrip('/')}") for path in paths)] == []
