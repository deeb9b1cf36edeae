"""One document costs a bounded number of requests, and a mail's body is never dropped with something in it."""

import pytest

from pipeline import retry_records
from tests.support import runs
from tests.support.runs import Script, bill, mail, pdf

place = runs.place

NOTES = "from pydantic import BaseModel\n\n\nclass Note(BaseModel):\n    colours: list[str]\n"


def diary(place, lines):
    (place.root / "schemas/note.py").write_text(NOTES)
    place.put("a.txt", "".join(f"On day {n} the colours of the long fence were painted red.\n" for n in range(lines)))
    model = Script(lambda field, prompt: ["red"] if field == "colours" else "yes")
    model.context = 1500
    return model


def first_problem(place):
    assert place["a.txt"].status == "review"
    return place["a.txt"].reading.problems[0]


def test_a_document_that_could_never_be_read_through_is_refused_early_and_stays_so(place):
    model = diary(place, 2500)
    place.run("note", model, fallback_model="larger")
    assert first_problem(place)["code"] == "too_long" and "ROWMILL_MAX_MODEL_CALLS" in first_problem(place)["message"]
    place.run("note", model, fallback_model="larger")
    assert len(model.prompts) == 4


@pytest.mark.parametrize(("setting", "value", "calls"), [("CALLS", "2", 2), ("SECONDS", "1e-9", 1)])
def test_a_reading_stops_at_its_limit_and_goes_through_once_that_is_raised(place, monkeypatch, setting, value, calls):
    model = diary(place, 100)
    monkeypatch.setenv(f"ROWMILL_MAX_MODEL_{setting}", value)
    place.run("note", model)
    assert (first_problem(place)["code"], len(model.prompts)) == ("too_costly", calls)
    monkeypatch.setenv(f"ROWMILL_MAX_MODEL_{setting}", "500")
    retry_records(place.out, model=model)
    assert "too_costly" not in [each["code"] for each in place["a.txt"].reading.problems]


def test_a_long_list_of_amounts_is_refused_unread_unless_it_has_the_schemas_title(place, monkeypatch):
    rows = "".join(f"17 April 2024    Booking {n}    {n}.50\n" for n in range(30))
    place.put("a.txt", rows)
    place.put("b.txt", bill(1, extra=rows))
    monkeypatch.setenv("ROWMILL_MAX_ROWS", "20")
    place.run(no_model=True)
    assert first_problem(place)["code"] == "too_many_rows"
    assert place["b.txt"].reading.fields["total"] == "126.00"


@pytest.mark.parametrize("body", [bill(1, number=False), bill(1, total="162.00"), bill(2).replace("132.00", "150.00")])
def test_a_mails_body_with_an_amount_of_its_own_waits_beside_the_attachment(place, body):
    place.put("a.eml", mail(body, bill=pdf(bill(2))))
    place.run(model=Script())
    assert place.states() == [("a.eml", "review"), ("a.eml/bill.pdf", "accepted")]
    assert "held" in [each["code"] for each in place["a.eml"].reading.problems]
