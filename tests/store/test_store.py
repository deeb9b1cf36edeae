import io
import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from pipeline import StoreError, UsageError
from pipeline.document import Box, Cell, Document, Page
from pipeline.run.ingest import intake, scan
from pipeline.store import Entry, Store, database
from pipeline.store.packing import pack, unpack
from tests.support import runs
from tests.support.runs import Script, bill

place = runs.place


def test_a_document_comes_back_as_it_went_in():
    cell = Cell("Größe \ud800 1,50", Box(0.1, 0.25, 0.333333, 0.5), (0.1, 0.2, 0.21, 0.22, 0.25, 0.333333))
    document = Document([Page(3, [[cell]], "ocr", 1.5), Page(4, [])], [b"<a>\xff\x00</a>"])
    assert unpack(pack(document)) == document


def test_a_store_from_a_newer_version_is_refused_untouched(place):
    place.run()
    with closing(sqlite3.connect(place.out / "rowmill.db")) as db:
        db.execute("PRAGMA user_version = 999")
    before = {path: path.read_bytes() for path in place.out.rglob("*") if path.is_file()}
    with pytest.raises(StoreError, match="newer"):
        place.run()
    assert {path: path.read_bytes() for path in place.out.rglob("*") if path.is_file()} == before


def test_a_migration_is_applied_whole_or_not_at_all(place, monkeypatch):
    place.put("a.txt", bill(1))
    place.run()
    step = place.root / "next.sql"
    monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, step])
    step.write_text("ALTER TABLE records ADD mood TEXT DEFAULT 'fine';\nNOT SQL;\n")
    with pytest.raises(StoreError):
        Store(place.out)
    step.write_text("ALTER TABLE records ADD mood TEXT DEFAULT 'fine';\n")
    assert place.value("SELECT mood FROM records") == "fine"


def test_a_file_that_is_no_store_or_no_store_at_all_gets_a_clear_error(place):
    with pytest.raises(UsageError, match="holds no records"):
        place.records()
    place.out.mkdir()
    (place.out / "rowmill.db").write_text("not a database, but long enough to be looked at " * 9)
    with pytest.raises(StoreError, match="backup"):
        place.run()


def test_a_full_disk_loses_nothing(place, monkeypatch):
    place.run()
    for n in range(40):
        place.put(f"{n:02}.txt", bill(n))
    room, migrate = place.value("PRAGMA page_count") + 12, Store._migrate

    def cramped(store):
        migrate(store)
        store.db.execute(f"PRAGMA max_page_count = {room}")

    with monkeypatch.context() as patch, pytest.raises(StoreError, match="Free some space"):
        patch.setattr(Store, "_migrate", cramped)
        place.run()
    assert 0 < len(place.records()) < 40
    place.run()
    assert place.column("number") == [f"B-{n:04}" for n in range(40)]


def test_an_export_that_cannot_be_written_is_made_up_for_by_the_next_run(place):
    place.put("a.txt", bill(1))
    (place.out / "bill.csv").mkdir(parents=True)
    with pytest.raises(StoreError, match=r"bill\.csv"):
        place.run()
    (place.out / "bill.csv").rmdir()
    place.run()
    assert "B-0001" in (place.out / "bill.csv").read_text()


def test_a_file_that_vanishes_before_it_is_read_is_passed_over(place, monkeypatch):
    gone, load = place.put("a.txt", bill(1)), scan.load
    place.put("b.txt", bill(2))
    monkeypatch.setattr(scan, "load", lambda *given: gone.unlink(missing_ok=True) or load(*given))
    place.run()
    assert place.states() == [("b.txt", "accepted")]


def test_a_file_that_changes_while_it_is_read_is_left_for_the_next_run(place, monkeypatch):
    place.put("a.txt", bill(1))
    with monkeypatch.context() as patch:
        patch.setattr(intake, "pack", lambda document: place.put("a.txt", bill(2)) and pack(document))
        place.run()
    assert place.records() == []
    place.run()
    assert place.column("number") == ["B-0002"]


def test_ctrl_c_within_an_archive_keeps_what_was_read_and_the_next_run_adds_the_rest(place):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for colour in ("blue", "green", "red"):
            zipped.writestr(f"{colour}.txt", f"It was painted {colour}.")
    place.put("a.zip", archive.getvalue())

    def answer(field, prompt):
        if "blue" not in prompt:
            raise KeyboardInterrupt
        return "blue"

    with pytest.raises(KeyboardInterrupt):
        place.run("note", Script(answer))
    assert place.column("colour", "note") == ["blue"]
    place.run("note", model := Script())
    assert model.prompts and not any("blue" in prompt for prompt in model.prompts)
    assert place.column("colour", "note") == ["blue", "green", "red"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork and waitid")
def test_after_kill_9_at_50_moments_every_record_is_there_once(place):
    for n in range(300):
        place.put(f"{n:03}.txt", bill(n))
    for n in range(0, 300, 30):
        place.put(f"{n:03}b.txt", bill(n))
        place.put(f"{n:03}c.txt", bill(n, extra="Reminder"))
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    killer = subprocess.run(
        [sys.executable, "-m", "tests.support.killer"], env=environment, capture_output=True, text=True
    )
    assert killer.stdout.split().count("-9") >= 45 and "Traceback" not in killer.stderr
    assert place.records()
    place.run()
    assert [source for source, _ in place.states()] == sorted(path.name for path in place.inbox.iterdir())
    assert place.column("number") == [f"B-{n:04}" for n in range(300)]
    assert place.value("PRAGMA integrity_check") == "ok"


def test_no_id_can_be_taken_for_a_number():
    ids = {Entry(str(n), "", [1], "", "").id for n in range(500)}
    assert len(ids) == 500 and all(id[0].isalpha() for id in ids)
