import json
from pathlib import Path

from typer.testing import CliRunner

from pipeline.cli import app
from tests.support import runs
from tests.support.slips import past, put_slips

place = runs.place


def rowmill(words):
    result = CliRunner().invoke(app, words.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_from_a_ledger_to_a_queue_that_the_bar_decides(place, monkeypatch):
    monkeypatch.setattr("pipeline.run.learn.teach.Readers", runs.inline_readers)
    past(range(100, 112))
    Path("past/100.txt").write_text(Path("past/100.txt").read_text().replace("Zumbo: ", "Zumbo: 9"))
    said = rowmill("teach past ledger.csv --schema slip --out out")
    assert "100.txt: payout 5700.50 was not found" in said and "Learned slip from 12 documents" in said
    put_slips(place, range(3))
    rowmill("extract inbox --out out --no-model --min-confidence 1")
    queue = [json.loads(line) for line in rowmill("list --out out --status retry --json").splitlines()]
    confidences = [record["confidence"] for record in queue]
    assert len(queue) == 3 and confidences == sorted(confidences) and queue[0]["evidence"]["day"]["confidence"] < 1
    Path("rowmill.toml").write_text("min_confidence = 0.1")
    assert "3 accepted" in rowmill("extract inbox --out out --no-model")
    assert "--min-confidence 0.9" in rowmill("schedule inbox --schema slip --min-confidence 0.9")


def test_eval_finds_the_file_of_each_row_as_teach_does(place, monkeypatch):
    monkeypatch.setattr("pipeline.run.learn.teach.Readers", runs.inline_readers)
    files = {"2024/jan.txt": "2024/jan", "2025/jan.txt": "2025/jan", "Feb.txt": "FEB.TXT", "scan.03.txt": "scan.03"}
    for n, file in enumerate(files):
        place.put(file, runs.bill(n))
    rows = (f"{name},B-{n:04}" for n, name in enumerate(files.values()))
    Path("ledger.csv").write_text("\n".join(["file,number", *rows]))
    assert json.loads(rowmill("eval inbox ledger.csv --schema bill --no-model --json"))["misses"] == []
    assert json.loads(rowmill("teach inbox ledger.csv --schema bill --out out --json"))["documents"] == 4
