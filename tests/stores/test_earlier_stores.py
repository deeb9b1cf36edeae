"""The stores that earlier versions wrote open whole, and work goes on in them."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pipeline import UsageError, export_records
from pipeline.cli import app
from pipeline.store import Store, files
from tests.support import runs
from tests.support.runs import FORM, bill

place = runs.place


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.sql")), ids=lambda path: path.stem)
def shown(request, place, monkeypatch):
    """Restores the store, and gives what its own version listed of it."""
    monkeypatch.setattr("pipeline.run.trust.user_data_path", lambda *_, **__: place.root / "home")
    place.out.mkdir()
    with closing(sqlite3.connect(place.out / "rowmill.db")) as db:
        db.executescript(request.param.read_text(encoding="utf-8"))
    return [json.loads(line) for line in request.param.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()]


def comparable(listed):
    """Problems have gained codes, and the advice on a clash is worded anew each time that it is listed."""
    return listed | {"problems": [(each["field"], each["message"].partition(". ")[0]) for each in listed["problems"]]}


def test_it_opens_whole(place, shown):
    for record, then in zip(place.records(), shown, strict=True):
        assert {name: comparable(record.listed())[name] for name in then} == comparable(then)
    with Store(place.out) as store:
        assert b"999.00" in files.original(store, store.entry(place["queued.txt"].id))
        assert store.history(place["corrected.txt"].id)[0]["who"] == "tester" and len(store.runs(9)) == 2
    export_records(place.out)
    assert place.column("total") == ["126.00", "138.00"]


def test_its_corrections_can_be_made_and_undone_once_its_code_is_confirmed(place, shown):
    with pytest.raises(UsageError, match="rowmill trust"):
        place.correct("queued.txt", {"total": "132.00"})
    assert CliRunner().invoke(app, ["trust", "--yes", "--out", str(place.out)]).exit_code == 0
    place.correct("queued.txt", {"total": "132.00"})  # From the stored text and the stored schema.
    assert place.column("total") == ["126.00", "138.00", "132.00"]
    assert place.correct("corrected.txt", undo=True).record.reading.fields["total"] == "999.00"
    assert place.column("total") == ["126.00", "132.00"]


def test_a_run_knows_its_files_its_keys_and_its_layouts(place, shown):
    place.put("accepted.txt", bill(1))
    place.put("again.txt", bill(3, extra="Second reminder"))
    place.run()
    assert place["again.txt"].duplicate_of == place["corrected.txt"].id
    assert place["again.txt"].reading.layout == next(each["layout"] for each in shown if each["schema"] == "bill")
    assert len(place.records()) == len(shown) + 1


def test_a_layout_that_the_model_taught_keeps_its_rows_and_accepts_more_after_one_verdict(place, shown):
    place.inbox = place.root / "jobs"
    for n in (3, 4):
        place.put(f"job{n}.txt", FORM.format("red", 100 + n))
    place.run("note")  # By the stored layout, as there is no model.
    reading = place["job3.txt"].reading
    assert (reading.fields, reading.evidence["colour"]["by"]) == ({"colour": "red"}, ["layout"])
    assert [(each["field"], each["code"]) for each in reading.problems] == [("colour", "unconfirmed_layout")]
    assert place.column("colour", "note") == ["red"] * 3
    place.correct("job3.txt", accept=True)
    assert place.column("colour", "note") == ["red"] * 5
