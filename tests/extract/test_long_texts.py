"""A long running text is shown in passages, and an answer that repeats itself keeps what was sound."""

import json
from datetime import date

from pydantic import BaseModel, Field

from pipeline.llm.model import Answer, RepetitionError
from tests.support.reading import Stubborn, codes, read

OPENING = "This supply agreement is made between Alder Tools Ltd and Birch Cafe Ltd, and takes effect on 14 March 2026."
LAW = "This agreement and any dispute that arises from it shall be governed by the laws of Ohio."
TERM = "All duties under this agreement shall terminate on the second anniversary of its signing."
NOTICE = "A customer who finds a fault in the goods must tell the supplier about it within ten days."
FILLER = "Each side shall take good care of whatever it is handed by the other side, and keep it dry and safe.\n" * 40
KNOWN = {"parties": ["Alder Tools Ltd", "Birch Cafe Ltd"], "start": "14 March 2026", "law": "Ohio", "term_months": 24}


class Contract(BaseModel):
    """A supply agreement."""

    parties: list[str]
    start: date = Field(description="When the agreement takes effect")
    law: str | None = Field(description="The state whose law governs it")
    term_months: int | None = Field(description="How long the agreement lasts")


class Renewing(Contract):
    renews: bool


def contract(*clauses):
    return "".join(f"{clause}\n{FILLER}" for clause in (OPENING, *clauses))


def asked(model):
    """Each prompt with its keys, but for the question whether it is such a document."""
    requests = [(prompt, list(format["properties"])) for prompt, format in model.requests]
    return [request for request in requests if request[1] != ["fits"]]


def test_the_model_is_shown_the_opening_and_what_bears_on_each_field():
    text = contract(NOTICE, LAW, TERM)
    found = read(text, Contract, model := Stubborn(**KNOWN)).fields
    ((prompt, _),) = asked(model)
    assert all(clause in prompt for clause in (OPENING, LAW, TERM))
    assert sum(len(prompt) for prompt, _ in model.requests) < len(text) / 4
    assert found == KNOWN | {"start": "2026-03-14"}


def test_a_period_is_absent_only_after_every_passage_with_one():
    read(contract(NOTICE, LAW, TERM), Contract, model := Stubborn(**KNOWN | {"term_months": None}))
    (first, _), (second, keys) = asked(model)
    assert (NOTICE in first, NOTICE in second, keys) == (False, True, ["term_months"])
    assert "keep it dry" not in second


def test_a_text_that_the_passages_lack_is_sought_in_all_the_rest():
    clause = "Only the courts that sit in Ohio may hear a quarrel between the two sides about these goods."
    read(contract(clause, TERM), Contract, model := Stubborn(**KNOWN | {"law": None}))
    assert [keys for prompt, keys in asked(model) if clause in prompt] == [["law"]]


def test_a_list_that_goes_on_past_the_opening_is_read_in_the_whole_text():
    joins = "Cedar Foods Ltd joins the others under this deed, and has all the same rights and duties."
    read(contract(joins, LAW, TERM), Contract, model := Stubborn(**KNOWN | {"parties": ["Cedar Foods Ltd"]}))
    assert [keys for prompt, keys in asked(model) if joins in prompt] == [["parties"]]


def test_a_yes_or_no_is_asked_of_the_whole_text():
    read(contract(NOTICE, LAW, TERM), Renewing, model := Stubborn(**KNOWN, renews=False))
    assert any(NOTICE in prompt and "renews" in keys for prompt, keys in asked(model))


def test_stored_answers_spare_a_second_reading_its_requests():
    text = contract(NOTICE, LAW, TERM)
    first = read(text, Contract, Stubborn(**KNOWN | {"term_months": None}))
    again = read(text, Contract, model := Stubborn(), previous=first)
    assert (again.fields, model.requests) == (first.fields, [])


class Looping(Stubborn):
    def generate(self, system, prompt, format, **options):
        answer = super().generate(system, prompt, format, **options)
        if "parties" in format["properties"]:
            raise RepetitionError(Answer(json.dumps({"parties": KNOWN["parties"]})))
        return answer


def test_a_list_that_repeats_itself_is_kept_for_review_and_the_other_fields_are_still_read():
    reading = read(f"{OPENING}\n{LAW}\n{TERM}", Contract, Looping(**KNOWN))
    assert reading.fields == KNOWN | {"start": "2026-03-14"}
    assert ("parties", "model_repeated") in codes(reading)


def test_a_text_that_prints_the_schemas_kinds_of_value_is_reviewed_and_not_skipped():
    dated, undated = (
        read(f"Dear Mara, see you {when}.", Contract, Stubborn(fits="no")) for when in ("on 14 March 2026", "soon")
    )
    assert ("parties", "model_other_type") in codes(dated)
    assert (dated.notes.get("stray"), undated.notes.get("stray")) == (None, True)
