"""Documents that need the model: with none, with a slow one, and after Ctrl-C."""

import threading

import pytest

from pipeline import extract_folder, retry_records
from pipeline.errors import ServerError
from pipeline.run.executors import scheduler
from tests.support import runs
from tests.support.runs import FORM, Script, bill, mail, pdf

place = runs.place

UNLABELLED = bill(1).replace("Seller: Acme Paper", "Acme Paper")


def seller(field, prompt):
    return "Acme Paper" if field == "seller" else None


def test_without_a_model_a_document_waits_with_its_best_values_for_a_later_run(place, monkeypatch):
    place.put("a.txt", UNLABELLED)
    place.put("b.txt", bill(2))
    with monkeypatch.context() as patch:
        patch.setattr("pipeline.run.session.connect", None)
        for _ in range(2):
            extract_folder(place.inbox, "bill", place.out, no_model=True, fallback_model="large")
            retry_records(place.out, no_model=True)
    assert place.states() == [("a.txt", "retry"), ("b.txt", "accepted")]
    assert place["a.txt"].reading.fields["total"] == "126.00"
    (place.inbox / "a.txt").unlink()
    place.run(model=Script(seller))
    assert place["a.txt"].reading.fields["seller"] == "Acme Paper"


def test_no_model_is_also_a_setting(place):
    (place.root / "rowmill.toml").write_text("no_model = true")
    place.put("a.txt", UNLABELLED)
    assert place.run().done == {"retry": 1}


def test_a_document_that_only_a_model_can_sort_waits_and_is_not_skipped(place):
    place.put("a.txt", "Nothing in these words tells what they are about.\n" * 20)
    place.run("note", no_model=True)
    assert place["a.txt"].status == "retry"
    assert place["a.txt"].reading.problems[0]["code"] == "type_unknown"
    place.run("note", Script(lambda field, prompt: "something else"))
    assert place.states() == [("a.txt", "skipped")]


def test_those_that_need_no_model_are_stored_before_the_model_is_asked(place):
    place.put("a.txt", UNLABELLED)
    for n in range(2, 30):
        place.put(f"b{n}.txt", bill(n, seller="Other Mill").replace("Bill\n", "Bill\nMill Lane\n"))
    stored = []

    def answer(field, prompt):
        stored.append(place.value("SELECT count(*) FROM records WHERE status = 'accepted'"))
        return seller(field, prompt)

    assert place.run(model=Script(answer), layouts=False).done == {"accepted": 29}
    assert stored[0] == 28


def test_a_server_that_is_down_holds_back_no_other_document(place):
    place.put("a.txt", UNLABELLED)
    place.put("b.txt", bill(2))
    with pytest.raises(ServerError):
        place.run()
    assert place.states() == [("a.txt", "retry"), ("b.txt", "accepted")]
    assert place.column("number") == ["B-0002"]


def test_what_the_model_teaches_a_layout_spares_the_documents_that_are_waiting(place):
    colours = [("red", "green", "blue")[n % 3] for n in range(12)]
    for n, colour in enumerate(colours):
        place.put(f"{n:02}.txt", FORM.format(colour, 100 + n))
    assert place.run("note", no_model=True).done == {"retry": 12}
    place.run("note", Script())
    assert [record.reading.fields["colour"] for record in place.records()] == colours
    assert not any(record.reading.model_calls for record in place.records()[6:])


def test_a_mails_body_is_judged_once_the_model_has_read_its_attachment(place):
    place.put("a.eml", mail(bill(2), terms=pdf("Bill\nSeller: Acme Paper\nNo amount is due.")))
    place.run(no_model=True)
    assert place["a.eml/terms.pdf"].status == "retry"
    place.run(model=Script(lambda field, prompt: "something else"))
    assert place.states() == [("a.eml", "accepted"), ("a.eml/terms.pdf", "skipped")]


def test_the_run_says_what_it_is_waiting_for(place, monkeypatch):
    monkeypatch.setattr(scheduler, "POLL", 0.001)
    monkeypatch.setattr(scheduler, "REMINDER", 0)
    told, waited = threading.Event(), scheduler._next
    monkeypatch.setattr(scheduler, "_next", lambda queue, tell: waited(queue, lambda s: (tell(s), told.set())))
    place.put("a.txt", UNLABELLED)
    place.run(model=Script(lambda field, prompt: told.wait(20) and seller(field, prompt)))
    log = next(place.out.glob("runs/*.log")).read_text()
    assert "Waiting for the model, which 1 of the stored documents needs." in log
    assert "a.txt  has had no answer from the model" in log


def interrupt(*_):
    raise KeyboardInterrupt


def test_ctrl_c_says_what_was_kept(place, monkeypatch):
    place.put("a.txt", UNLABELLED)
    place.put("b.txt", bill(2))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt, match="before any document was stored"):
        patch.setattr("pipeline.run.ingest.scan.load", interrupt)
        place.run()
    with pytest.raises(KeyboardInterrupt, match="Kept from this run: 1 retry, 1 accepted"):
        place.run(model=Script(interrupt))
