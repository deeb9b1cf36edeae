"""Faults of servers and exports in whole runs. Those of the store and of input files are in test_store.py."""

import errno
import os
import re
import sqlite3
from contextlib import suppress
from pathlib import Path

import pytest

from pipeline import ServerError, StoreError, extract_folder, forget_records, retry_records
from pipeline.llm import exchange
from pipeline.run.ingest import intake
from pipeline.store import Store
from tests.support import runs
from tests.support.runs import BILL, bill
from tests.support.standin import Reply, StandIn, obey, prompt_of

place = runs.place
COLOURS = ["blue", "green", "red", "teal"]

FAULTS = {
    "dies": Reply('{"colour', fault="die"),
    "hangs": Reply(fault="hang"),
    "answers 503": Reply("busy", status=503),
    "loops for ever": Reply('{"colour": "', fault="loop"),
    "ignores format": Reply("It seems to be a shade of green."),
}


def painted(request):
    return {"colour": re.findall(r"painted (\w+)", prompt_of(request))[-1]}


@pytest.fixture
def paints(place, monkeypatch):
    monkeypatch.setattr(exchange, "BASE_SECONDS", 1.5)
    monkeypatch.setattr(exchange, "MARGIN", 0)
    for colour in COLOURS:
        place.put(f"{colour}.txt", f"It was painted {colour}.")
    return lambda *servers: extract_folder(
        place.inbox, "note", place.out, model=StandIn.model, host=[server.host for server in servers]
    )


def assert_each_once(place):
    assert place.states() == [(f"{colour}.txt", "accepted") for colour in COLOURS]
    assert place.column("colour", "note") == COLOURS


@pytest.mark.parametrize("fault", FAULTS)
def test_a_server_that_fails_in_mid_run_costs_no_document(place, paints, fault):
    def answer(request):
        if "painted blue" in prompt_of(request):
            return painted(request)
        server.answer = server.canary = lambda request: FAULTS[fault]
        return FAULTS[fault]

    with StandIn(answer) as server, suppress(ServerError):
        paints(server)
    assert place.column("colour", "note") == ["blue"]
    with StandIn(painted) as server:
        paints(server)
        # A server that goes on answering, but badly, cannot be told from a hard document. Those wait in the queue.
        retry_records(place.out, host=server.host)
    assert_each_once(place)


@pytest.mark.parametrize("fault", ["dies", "hangs", "answers 503"])
def test_a_second_server_takes_over_within_the_run_and_the_log_says_so(place, paints, fault):
    def answer(request):
        bad.canary = lambda request: FAULTS[fault]
        return FAULTS[fault]

    with StandIn(answer) as bad, StandIn(painted, delay=0.1) as good:
        paints(bad, good)
    assert_each_once(place)
    assert bad.requests
    assert fault == "answers 503" or bad.host in next(place.out.glob("runs/*.log")).read_text()


def test_a_server_that_ignores_format_from_the_start_gets_no_document(place, paints):
    with StandIn(painted, canary=lambda request: "Hello.") as server:
        with pytest.raises(ServerError):
            paints(server)
        assert not server.requests and {record.status for record in place.records()} == {"retry"}
        server.canary = obey
        paints(server)
    assert_each_once(place)


def held_open(patch, path):
    """As Windows answers while Excel has the file."""
    replace = Path.replace

    def refuse(self, target):
        if target == path:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(self, target)

    patch.setattr(Path, "replace", refuse)


def read_only(patch, path):
    path.chmod(0o444)


def disk_full(patch, path):
    def refuse(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    patch.setattr(os, "fsync", refuse)


@pytest.mark.parametrize("fault", [held_open, read_only, disk_full])
def test_an_export_that_fails_keeps_the_old_file_and_is_made_up_for(place, monkeypatch, fault):
    place.put("a.txt", bill(1))
    place.run()
    path = place.out / "bill.csv"
    before = path.read_bytes()
    place.put("b.txt", bill(2))
    with monkeypatch.context() as patch, pytest.raises(StoreError, match=r"bill\.csv.*rowmill export"):
        fault(patch, path)
        place.run()
    assert path.read_bytes() == before and not list(place.out.glob(".*.tmp"))
    path.chmod(0o644)
    assert place.run().done == {}
    assert place.states() == [("a.txt", "accepted"), ("b.txt", "accepted")]
    assert re.findall(r"B-\d+", path.read_text()) == place.column("number") == ["B-0001", "B-0002"]


def test_forget_finds_the_files_of_an_export_that_failed_partway(place, monkeypatch):
    place.put("a.txt", bill(1))
    with monkeypatch.context() as patch, pytest.raises(StoreError):
        held_open(patch, place.out / "bill.csv")
        place.run(format="jsonl,csv")
    assert "bill.jsonl" in place.holding("B-0001")
    place.run(format="csv")
    forget_records(place.out, [place["a.txt"].id])
    assert place.holding("B-0001") == []


BOOKING = '''
from pathlib import Path
from pipeline import Lookup, tool

@tool(side_effects=True)
def book(number: str) -> str:
    """Book the bill."""
    with Path("booked").open("a") as ledger:
        ledger.write(number + " ")
    return "booked"
'''


@pytest.fixture
def booking(place):
    lookup = '    ledger: ClassVar = Lookup("ledger", book, bind={"number": "number"})\n'
    (place.root / "schemas/bill.py").write_text(BOOKING + BILL + lookup)
    place.put("a.txt", bill(1))
    return lambda: place.run(enrich="ledger", allow="book")


def test_a_run_that_ends_just_after_a_side_effect_does_not_repeat_it(place, booking, monkeypatch):
    def end(cache):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("pipeline.run.process.enrichment.StoredCache.flush", end)
        booking()
    booking()
    assert Path("booked").read_text() == "B-0001 "
    assert "booked" in place["a.txt"].enriched.values()


def test_forgetting_one_record_does_not_repeat_anothers_side_effect(place, booking):
    other = place.put("b.txt", bill(2))
    booking()
    other.unlink()
    forget_records(place.out, [place["b.txt"].id])
    place.correct("a.txt", {"seller": "Acme Card"})
    booking()
    assert Path("booked").read_text() == "B-0001 B-0002 "


def test_a_record_whose_saving_failed_is_in_no_count_of_the_summary(place, monkeypatch):
    def finish(store, *arguments, real=intake.files.finish):
        if store.counts()["accepted"] == 2:
            raise sqlite3.OperationalError("disk I/O error")
        real(store, *arguments)

    monkeypatch.setattr(intake.files, "finish", finish)
    for n in (1, 2):
        place.put(f"{n}.txt", bill(n))
    with pytest.raises(StoreError):
        place.run()
    with Store(place.out) as store:
        [summary] = store.runs(1)
    assert (summary["done"], summary["no_model"]) == ({"accepted": 1}, 1)
