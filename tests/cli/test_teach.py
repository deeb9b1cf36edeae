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
