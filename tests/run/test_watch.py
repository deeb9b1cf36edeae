"""A watched folder is read as its files arrive, and no file before it is whole."""

import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest
from filelock import FileLock

from pipeline import ServerError, UsageError, watch_folder
from pipeline.run import watch
from pipeline.run.ingest import arrivals
from tests.support import runs
from tests.support.runs import FORM, Dead, Script, bill

place = runs.place
LISTED = """

from pipeline import hold


class Listed(Bill):
    @hold
    def listed(self, context):
        return None if context.rows({path!r}, number=self.number) else "It is not listed."
"""


@pytest.fixture
def at(monkeypatch):
    """A clock that moves only in the watch's pauses. `at[seconds]` is called when it gets there."""
    events, clock = {}, [0.0]

    def sleep(seconds):
        clock[0] += seconds
        events.pop(clock[0], lambda: None)()

    monkeypatch.setattr(watch, "time", SimpleNamespace(monotonic=lambda: clock[0], sleep=sleep))
    yield events
    assert not events


def watched(place, seconds, schema="bill", model=None):
    return [each.done for each in watch_folder(place.inbox, schema, place.out, model=model or Dead(), max_time=seconds)]


def test_each_arrival_is_one_run_and_reaches_the_exports(place, at):
    place.put("a.txt", bill(1))
    seen = []
    at[10] = lambda: seen.append(place.column("number"))
    at[20] = lambda: (place.put("new/b.txt", bill(2)), place.put("c.txt", bill(3)))
    at[40] = lambda: (place.inbox / "a.txt").unlink()
    assert watched(place, 100) == [{"accepted": 1}, {"accepted": 2}]
    assert seen == [["B-0001"]]
    assert sorted(place.column("number")) == ["B-0001", "B-0002", "B-0003"]


def test_a_changed_list_of_a_hold_is_a_run_of_its_own(place, at):
    listed = place.root / "numbers.csv"
    listed.write_text("number\nB-0002\n")
    with (place.root / "schemas/bill.py").open("a") as schema:
        schema.write(LISTED.format(path=str(listed)))
    place.put("a.txt", bill(1))
    seen = []
    at[20] = lambda: (seen.extend(place.states()), listed.write_text("number\nB-0002\nB-0001\n"))
    assert len(watched(place, 100)) == 2
    assert (seen, place.column("number")) == ([("a.txt", "review")], ["B-0001"])


def test_a_growing_file_is_left_out_of_a_run_whatever_its_time_says(place, at):
    place.put("a.txt", bill(1))
    text = bill(2)
    for step in range(1, 6):
        at[4 * step - 3] = lambda step=step: place.put("slow.txt", text[: len(text) * step // 5])
    assert watched(place, 60) == [{"accepted": 1}, {"accepted": 1}]
    assert place.states() == [("a.txt", "accepted"), ("slow.txt", "accepted")]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells")
def test_a_file_waits_for_as_long_as_its_writer_has_it_open(place, at):
    text = bill(1).encode()
    with (place.inbox / "a.txt").open("wb", buffering=0) as file:
        file.write(text[:-8])
        at[40] = lambda: (file.write(text[-8:]), file.close(), os.utime(file.name, (1, 1)))
        assert watched(place, 60) == [{}, {"accepted": 1}]
    assert place.states() == [("a.txt", "accepted")]


def test_a_share_that_grants_no_lease_holds_no_file_back(place, monkeypatch):
    monkeypatch.setattr(arrivals, "mount_of", lambda _: SimpleNamespace(remote=True))
    with (place.inbox / "a.txt").open("w") as file:
        assert not arrivals.is_open_for_writing(file.name)


def test_a_server_that_is_down_is_tried_again_ever_more_rarely(place, at):
    tries, model = [], Script()
    generate = model.generate

    def down(*_, **__):
        tries.append(watch.time.monotonic())
        raise ServerError("No server answers.")

    model.generate = down
    at[50] = lambda: setattr(model, "generate", generate)
    place.put("a.txt", FORM.format("red", 1))
    assert watched(place, 200, "note", model) == [{"accepted": 1}]
    assert tries == [5, 10, 20, 40]


def test_a_watch_outlasts_another_run_and_a_folder_that_was_away(place, at):
    lock, away = FileLock(place.out / ".run.lock"), place.root / "away"
    at[10] = lambda: (lock.acquire(timeout=0), place.put("a.txt", bill(1)))
    at[30] = lock.release
    at[60] = lambda: place.inbox.rename(away)
    at[90] = lambda: (away.rename(place.inbox), place.put("b.txt", bill(2)))
    assert [done for done in watched(place, 200) if done] == [{"accepted": 1}, {"accepted": 1}]
    assert place.states() == [("a.txt", "accepted"), ("b.txt", "accepted")]


def test_a_fault_in_the_command_ends_the_watch(place, at):
    with pytest.raises(UsageError, match="no folder"):
        watch_folder(place.root / "nowhere", "bill", place.out)
    with pytest.raises(UsageError, match="nonsense"):
        list(watch_folder(place.inbox, "bill", place.out, enrich="nonsense", max_time=60))


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_the_command_stops_cleanly_when_it_is_told_to(place):
    place.put("a.txt", bill(1))
    program = "from pipeline.run.ingest import arrivals; arrivals.QUIET = 0; from pipeline.cli import main; main()"
    command = [sys.executable, "-c", program, "extract", "inbox", "--watch", "--no-model", "--schema=bill", "--out=out"]
    with subprocess.Popen([*command, "--max-time=5m"], stdout=subprocess.PIPE, text=True) as process:
        assert any("1 accepted" in line for line in process.stdout)
        process.send_signal(signal.SIGTERM)
        assert "Stopped watching" in process.stdout.read()
    assert process.returncode == 0
    assert place.column("number") == ["B-0001"]
