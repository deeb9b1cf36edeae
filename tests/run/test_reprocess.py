"""Stored records that are read again: further attempts, a layout's verdict, and stacks that are split later."""

from pipeline.store import Store
from tests.support import runs
from tests.support.runs import BILL, Script, bill, paint, pdf, scans

place = runs.place


def stored_text(place, source):
    with Store(place.out) as store:
        return store.document(place[source].id).text


def test_a_fresh_ocr_mends_a_bad_text_layer_and_its_text_is_kept(place, monkeypatch):
    place.put("a.pdf", pdf(bill(1, total="726.00")))
    asked = scans(monkeypatch, bill(1))
    place.run(model=Script())
    assert place.states() == [("a.pdf", "accepted")] and asked == ["a.pdf"]
    assert place.column("total") == ["126.00"]
    assert "126.00" in stored_text(place, "a.pdf")
    assert place.value("SELECT count(*) FROM originals") == 0


def test_a_fresh_ocr_that_is_no_better_leaves_the_first_reading(place, monkeypatch):
    place.put("a.pdf", pdf(bill(1, total="726.00")))
    asked = scans(monkeypatch, "Bill\nsmudge")
    place.run(model=Script())
    assert place.states() == [("a.pdf", "review")] and asked == ["a.pdf"]
    assert "726.00" in stored_text(place, "a.pdf")


def test_the_pages_image_settles_what_its_text_did_not(place, monkeypatch):
    place.put("a.pdf", pdf("The shed is teal."))
    scans(monkeypatch, "The shed is teal.")
    model = Script(lambda field, prompt: "teal" if model.images else None)
    model.vision = True
    summary = place.run("note", model)
    assert place.column("colour", "note") == ["teal"]
    assert model.images[0].startswith(b"\xff\xd8")
    assert summary.model_calls == place["a.pdf"].reading.model_calls == len(model.prompts)


def test_what_only_the_model_taught_a_layout_waits_for_one_verdict(place):
    colours = [("red", "green", "blue")[n % 3] for n in range(9)]
    for n, colour in enumerate(colours):
        place.put(f"{n:02}.txt", paint(n, colour, "white"))
    place.run("note", Script(lambda field, prompt: next(colour for colour in colours if colour in prompt)))
    doubts = [[(each["field"], each["code"]) for each in record.reading.problems] for record in place.records()]
    assert doubts == [[("colour", "unconfirmed_layout")]] * 9 and place.column("colour", "note") == []
    assert len(place.correct("04.txt", accept=True).changed) == 8
    assert place.column("colour", "note") == colours


def test_a_stored_stack_is_split_once_its_schema_has_a_key(place):
    schema = place.root / "schemas/bill.py"
    schema.write_text(BILL.partition("    key:")[0])
    path = place.put("a.pdf", pdf(bill(1), bill(2), bill(3)))
    place.run(model=Script())
    assert [record.pages for record in place.records()] == [[1, 2, 3]]
    schema.write_text(BILL)
    for _ in range(2):
        place.run()
        assert [(record.pages, record.status) for record in place.records()] == [([n], "accepted") for n in (1, 2, 3)]
        place.put("a.pdf", path.read_bytes())
    assert place.column("number") == ["B-0001", "B-0002", "B-0003"]
