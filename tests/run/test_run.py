import io
import json
import os
import shutil
import sys
import threading
import zipfile
from pathlib import Path

import pytest
from pydantic import BaseModel

from pipeline import ServerError, StoreError, UsageError, export_records, extract_folder, retry_records
from pipeline.run.ingest import scan
from tests.support import runs
from tests.support.runs import BILL, MANUAL, NOTE, Dead, Script, bill, mail, pdf
from tests.support.services import Scripted, call

place = runs.place


def test_a_folder_becomes_rows_and_a_queue_without_touching_the_model(place):
    place.put("a.txt", bill(1))
    place.put("2024/b.TXT", bill(2, total="999.00"))
    place.put("manual.txt", MANUAL)
    place.put("empty.pdf", b"")
    summary = place.run()
    assert dict(place.states()) == {
        "a.txt": "accepted", "2024/b.TXT": "review", "manual.txt": "skipped", "empty.pdf": "failed",
    }  # fmt: skip
    assert place.column("total") == ["126.00"]
    assert summary.done == {"accepted": 1, "review": 1, "skipped": 1, "failed": 1}
    assert len((place.out / "queue.csv").read_text().splitlines()) == 4
    assert json.loads(next(place.out.glob("runs/*.json")).read_text())["counts"] == summary.counts
    assert "2024/b.TXT" in next(place.out.glob("runs/*.log")).read_text()


def test_a_rerun_opens_no_file_and_leaves_the_exports_alone(place, monkeypatch):
    place.put("a.txt", bill(1))
    place.put("empty.pdf", b"")
    place.run()
    written = (place.out / "bill.parquet").stat().st_mtime_ns
    monkeypatch.setattr(scan, "load", None)
    assert place.run().done == {}
    assert (place.out / "bill.parquet").stat().st_mtime_ns == written
    (place.out / "bill.csv").unlink()
    place.run()
    assert (place.out / "bill.csv").exists()


def test_a_renamed_file_keeps_its_record_and_costs_no_call(place):
    path = place.put("a.txt", "The door was painted green.")
    place.run("note", Script())
    id = place["a.txt"].id
    path.rename(place.inbox / "b.txt")
    place.run("note")
    assert [(record.id, record.source) for record in place.records()] == [(id, "b.txt")]
    assert "b.txt" in (place.out / "note.csv").read_text()


def test_new_bytes_at_an_old_path_are_a_new_document(place):
    for n in (1, 2):
        place.put("scan.txt", bill(n))
        place.run()
    assert place.column("number") == ["B-0001", "B-0002"]


def test_a_mended_file_replaces_its_failure(place):
    place.put("a.pdf", pdf(bill(1))[:200])
    place.run()
    place.put("a.pdf", pdf(bill(1)))
    place.run()
    assert place.states() == [("a.pdf", "accepted")]


def test_a_changed_schema_is_applied_to_files_that_are_gone(place):
    place.put("a.txt", bill(1, extra="Order: PO-77"))
    place.run()
    (place.inbox / "a.txt").unlink()
    added = '    order: Annotated[Identifier, Labels("order")]\n    seller:'
    (place.root / "schemas/bill.py").write_text(BILL.replace("    seller:", added))
    place.run()
    assert place.column("order") == ["PO-77"]


def test_a_skipped_file_is_read_when_a_schema_for_it_is_given(place):
    place.put("a.txt", bill(1))
    place.put("m.txt", MANUAL + "It is painted red.")
    place.run()
    place.run("bill,note", Script())
    assert [(record.schema, record.status) for record in place.records()] == [
        ("bill", "accepted"),
        ("note", "accepted"),
    ]


def test_another_folder_with_another_schema_leaves_old_records_alone(place):
    place.put("a.txt", bill(1))
    place.run()
    (place.root / "other").mkdir()
    extract_folder(place.root / "other", "note", place.out, model=Dead())
    assert place["a.txt"].schema == "bill"


def test_a_locked_file_waits_for_a_password_which_is_never_stored(place):
    place.put("a.pdf", pdf(bill(1), password="tulip-77"))
    assert place.run(password="wrong").done == {"failed": 1}
    assert place.run(password="wrong").done == {}
    place.run(password=["wrong", "tulip-77"], api_key="tulip-key", host="http://me:tulip@127.0.0.1:9")
    assert place.states() == [("a.pdf", "accepted")]
    assert place.holding("tulip") == []


def test_a_file_past_the_limit_is_read_once_the_limit_is_raised(place):
    place.put("a.txt", bill(1))
    place.run(max_bytes=10)
    assert "ROWMILL_MAX_BYTES" in place["a.txt"].reading.problems[0]["message"]
    place.run()
    assert place.states() == [("a.txt", "accepted")]


def test_a_stack_and_an_archive_give_a_record_for_each_document(place):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("stack.pdf", pdf(bill(1), bill(2)))
        zipped.writestr("broken.pdf", b"%PDF-1.4 no more")
    place.put("a.zip", archive.getvalue())
    place.run()
    assert [(record.source, record.pages, record.status) for record in place.records()] == [
        ("a.zip/broken.pdf", [], "failed"), ("a.zip/stack.pdf", [1], "accepted"), ("a.zip/stack.pdf", [2], "accepted"),
    ]  # fmt: skip


def test_a_mails_body_is_a_row_unless_it_is_about_an_attachment(place):
    place.put("cover.eml", mail(bill(2, seller="Acme"), bill=pdf(bill(2))))
    place.put("body.eml", mail(bill(3), terms=pdf(MANUAL)))
    place.put("neither.eml", mail(MANUAL, terms=pdf(MANUAL + "Again.")))
    place.run(model=Script(lambda field, prompt: "something else"))
    assert place.states() == [
        ("body.eml", "accepted"), ("body.eml/terms.pdf", "skipped"),
        ("cover.eml/bill.pdf", "accepted"), ("neither.eml/terms.pdf", "skipped"),
    ]  # fmt: skip


def test_hidden_files_locks_and_results_are_not_documents(place):
    for name in (".hidden.txt", "~$lock.docx", "Thumbs.db", "a.pdf.crdownload", ".git/x.txt", "a.txt"):
        place.put(name, bill(1))
    place.out = place.inbox / "out"
    place.run()
    place.run()
    assert place.states() == [("a.txt", "accepted")]


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes and names that are not UTF-8")
def test_link_loops_pipes_and_odd_names_do_not_stop_a_run(place):
    place.put(os.fsdecode(b"caf\xe9.txt"), bill(1))
    (place.inbox / "around").symlink_to(place.inbox)
    (place.inbox / "self").symlink_to("self")
    (place.inbox / "dangling").symlink_to("nowhere")
    os.mkfifo(place.inbox / "pipe")
    place.run()
    place.run()
    assert place.states() == [(r"caf\xe9.txt", "accepted"), ("dangling", "failed"), ("self", "failed")]


def test_a_file_that_may_not_be_read_fails_until_it_may(place, monkeypatch):
    path, read_bytes = place.put("a.txt", bill(1)), Path.read_bytes

    def refuse(self):
        if self == path:
            raise PermissionError(13, "Permission denied")
        return read_bytes(self)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", refuse)
        place.run()
    assert "Permission denied" in place["a.txt"].reading.problems[0]["message"]
    place.run()
    assert place.states() == [("a.txt", "accepted")]


def test_a_fresh_file_is_read_at_once_unless_it_still_grows(place, monkeypatch):
    growing = place.inbox / "growing.txt"
    growing.write_text(bill(1)[:40])
    (place.inbox / "whole.txt").write_text(bill(2))
    monkeypatch.setattr(scan, "SETTLE", 600)
    monkeypatch.setattr(scan.time, "sleep", lambda seconds: growing.write_text(bill(1)))
    place.run()
    assert place.states() == [("whole.txt", "accepted")]


def test_a_missing_folder_is_an_error_and_an_empty_one_is_said_to_be(place):
    with pytest.raises(UsageError, match="no folder"):
        extract_folder(place.root / "nowhere", "bill", place.out)
    assert not place.out.exists()
    place.run()
    assert "is empty" in next(place.out.glob("runs/*.log")).read_text()


def test_a_dead_server_stops_the_run_after_the_export_and_costs_no_attempt(place):
    place.put("a.txt", "It was painted green.")
    place.put("b.txt", "We painted blue what was left.")

    def answer(field, prompt):
        if "blue" in prompt:
            raise ServerError("No server answers.")
        return "green"

    with pytest.raises(ServerError):
        place.run("note", Script(answer))
    assert place.column("colour", "note") == ["green"]
    place.run("note", Script())
    assert [(record.status, record.reading.model_calls) for record in place.records()] == [("accepted", 2)] * 2


def test_requests_overlap_up_to_the_servers_concurrency(place):
    for n in range(6):
        place.put(f"{n}.txt", f"Item {n} is painted green.")
    together = threading.Barrier(3, timeout=20)
    place.run("note", Script(lambda field, prompt: together.wait() * "" or "green", concurrency=3), layouts=False)
    assert place.column("colour", "note") == ["green"] * 6


def test_dear_attempts_follow_the_new_documents_and_then_end_in_review(place):
    place.put("a.pdf", pdf("A shed of no colour stands behind the house."))
    place.put("b.txt", "It was painted green.")
    model = Script()
    model.vision = True
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("pipeline.run.process.reprocess.Reprocessor._ocr", lambda self, entry: None)
        place.run("note", model)
    assert place.states() == [("a.pdf", "review"), ("b.txt", "accepted")]
    assert model.images and "shed" in model.prompts[-1]
    assert place.value("SELECT count(*) FROM originals") == 1
    assert place.run("note").done == {}


def test_the_fallback_model_settles_what_the_first_could_not(place, monkeypatch):
    place.put("a.txt", "The shed is teal.")
    place.run("note", Script())
    strong = Script(lambda field, prompt: "teal", name="strong")
    monkeypatch.setattr("pipeline.run.session.connect", lambda settings, name: runs.nullcontext(strong))
    place.run("note", Script(), fallback_model="strong")
    assert (place["a.txt"].status, place["a.txt"].reading.model) == ("accepted", "strong")
    assert place.value("SELECT count(*) FROM originals") == 0


def test_a_short_letter_is_no_row_of_a_plain_schema(place):
    place.put("job.txt", "It was painted green.")
    place.put("letter.txt", "Dear all, the office is closed on Friday.")
    place.run("note", Script(lambda field, prompt: "no" if "Dear" in prompt else "green"))
    assert [record.status for record in place.records()] == ["accepted", "skipped"]
    assert "it is no note" in (place.out / "queue.csv").read_text(encoding="utf-8")


def test_retry_asks_again_for_the_queue_and_with_all_for_everything(place):
    place.put("a.txt", "The shed is teal.")
    place.put("b.txt", "It was painted green, not teal.")
    place.run("note", Script())
    shutil.rmtree(place.inbox)
    (place.root / "schemas/note.py").unlink()
    better = Script(lambda field, prompt: "teal", name="better")
    retry_records(place.out, model=better)
    assert place.column("colour", "note") == ["teal", "green"]
    retry_records(place.out, everything=True, model=better)
    assert place.column("colour", "note") == ["teal", "teal"]
    assert place["b.txt"].reading.model_calls == 4


def test_a_validator_that_raises_costs_one_record(place):
    broken = "\n    def model_post_init(self, _):\n        {'green': 1}[self.colour]\n"
    (place.root / "schemas/note.py").write_text(NOTE + broken)
    place.put("a.txt", "It was painted red.")
    place.put("b.txt", "It was painted green.")
    place.run("note", Script())
    assert place.states() == [("a.txt", "review"), ("b.txt", "accepted")]


def test_a_schema_given_as_a_class_must_be_given_again(place):
    class Paint(BaseModel):
        colour: str

    place.put("a.txt", "It was painted green.")
    place.run(Paint, Script())
    with pytest.raises(UsageError, match="schema=Paint"):
        retry_records(place.out)
    assert export_records(place.out, schema=Paint, format="jsonl")[0].name == "paint.jsonl"


def test_a_second_run_is_told_who_holds_the_lock(place):
    place.put("a.txt", "It was painted green.")
    refusals = []

    def answer(field, prompt):
        with pytest.raises(StoreError) as refusal:
            place.run("note")
        refusals.append(str(refusal.value))
        return "green"

    place.run("note", Script(answer))
    assert f"process {os.getpid()}" in refusals[0]


def test_a_run_out_of_time_stops_cleanly_and_the_next_goes_on(place):
    for n in range(3):
        place.put(f"{n}.txt", bill(n))
    summary = place.run(max_time=1e-9)
    assert summary.done == {"accepted": 1} and "time limit" in summary.stopped
    assert place.run().done == {"accepted": 2}


def test_on_finish_gets_the_summary_even_when_the_run_fails(place):
    place.put("a.txt", "It was painted green.")
    command = f"\"{sys.executable}\" -c \"import sys; open('got', 'w').write(sys.stdin.read())\""
    with pytest.raises(ServerError):
        place.run("note", on_finish=command)
    assert json.loads(Path("got").read_text())["stopped"] == "No server answers."


def test_a_finished_folder_is_enriched_without_reading_it_again(place):
    place.put("a.txt", bill(1))
    place.run()
    assert place.run(enrich="currency", to="USD").done == {}
    assert place.column("total_converted") == ["126.00"]
    place.correct("a.txt", {"tax": "31", "total": "136"})
    assert place.column("total_converted") == ["136.00"]


def test_only_a_failed_look_up_is_tried_again(place):
    tool = '''
from pathlib import Path
from pipeline import Lookup, UnavailableError, tool

@tool
def account(seller: str) -> str:
    """The seller's account."""
    if not Path("up").exists():
        raise UnavailableError("The ledger is down.")
    return "4711"
'''
    lookup = '    ledger: ClassVar = Lookup("ledger", account, bind={"seller": "seller"})\n'
    (place.root / "schemas/bill.py").write_text(tool + BILL + lookup)
    place.put("a.txt", bill(1))
    place.run(enrich="ledger")
    assert "The ledger is down" in place.column("enrichment_problem")[0]
    Path("up").touch()
    assert place.run(enrich="ledger").done == {}
    assert "4711" in place["a.txt"].enriched.values()


def test_a_run_that_names_no_schema_keeps_the_last_ones_and_sees_their_edits(place):
    (file := place.root / "mine.py").write_text(BILL)
    place.put("a.txt", bill(1))
    place.run("mine.py")
    file.write_text(BILL.replace("number", "reference"))
    place.run(None)
    assert place.column("reference", "mine") == ["B-0001"]
    file.unlink()
    place.put("b.txt", bill(2))
    place.run(None)
    assert place.column("reference", "mine") == ["B-0001", "B-0002"]


def test_a_bill_in_a_mails_body_is_kept_beside_another_and_a_note_costs_no_model_call(place):
    place.put("a.eml", mail(bill(1), bill=pdf(bill(2))))
    place.put("b.eml", mail("Please find our bill attached. Total: 138.00", bill=pdf(bill(3))))
    place.run()
    assert place.states() == [("a.eml", "accepted"), ("a.eml/bill.pdf", "accepted"), ("b.eml/bill.pdf", "accepted")]


@pytest.mark.parametrize("then", ["unlock", "accept"])
def test_a_note_about_a_locked_attachment_waits_for_a_person(place, then):
    place.put("a.eml", mail(bill(1), bill=pdf(bill(1), password="tulip")))
    place.run()
    retry_records(place.out, model=Dead())
    assert place["a.eml"].status == "review"
    [problem] = place["a.eml"].reading.problems
    assert "bill.pdf cannot be read" in problem["message"]
    if then == "accept":
        assert place.correct("a.eml", accept=True).record.status == "accepted"
    else:
        place.run(password="tulip")
        assert place.states() == [("a.eml/bill.pdf", "accepted")]


def test_the_turns_of_a_look_up_add_to_the_cost_but_the_record_still_needed_no_model(place):
    tool = """
from pipeline import Lookup, tool

@tool
def account(seller: str) -> str:
    "The seller's account."
    return "4711"
"""
    lookup = '    guess: ClassVar = Lookup("guess", account, ask="Find the account.")\n'
    (place.root / "schemas/bill.py").write_text(tool + runs.BILL + lookup)
    place.put("a.txt", bill(1))
    run = place.run(enrich="guess", model=Scripted(call("account"), call("account", seller="Acme")))
    assert (run.model, run.model_calls, run.prompt_tokens, run.output_tokens, run.no_model) == ("scripted", 2, 60, 8, 1)
    place.correct("a.txt", accept=True)
    reading = place["a.txt"].reading
    assert (reading.model, reading.model_calls, reading.prompt_tokens, reading.output_tokens) == (None, 2, 60, 8)
