"""The tutorial works as it is written."""

import csv
import re
import shlex
import shutil
from pathlib import Path

from typer.testing import CliRunner

from pipeline.cli import app

ROOT = Path(__file__).parents[1]
TUTORIAL = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", TUTORIAL, re.DOTALL)


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_its_commands_export_the_forms_with_their_true_values(tmp_path, monkeypatch):
    folder = shutil.copytree(ROOT / "data/claims", tmp_path / "claims")
    monkeypatch.chdir(folder)
    (folder / "claim.py").write_text(blocks("python")[0], encoding="utf-8")
    (folder / "rowmill.toml").write_text(blocks("toml")[0], encoding="utf-8")
    for line in "".join(blocks("sh")).splitlines():
        if line.startswith("rowmill ") and line != "rowmill review":
            result = CliRunner().invoke(app, shlex.split(line)[1:])
            assert result.exit_code == 0, f"{line}\n{result.output}"
    truth = {row.pop("file"): row for row in rows(folder / "inbox.csv")}
    exported = {row["source"]: row for row in rows(folder / "out/claim.csv")}
    for name, row in exported.items():
        assert {field: row[field] or "-" for field in truth[name]} == truth[name]
    unreviewed = {name for name, row in exported.items() if row["reviewed"] == "false"}
    assert unreviewed > {"g2.txt", "g3.txt", "g4.txt"}, "One correction settles these, and teaching some others"
