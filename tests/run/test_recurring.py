"""Senders seen before, with a plain schema: one verdict releases a layout, and the model is seldom asked."""

import json
import math
import re
from pathlib import Path

import pytest

from pipeline.llm.model import Answer
from pipeline.run.learn.order import teaching_order
from tests.support import runs

place = runs.place

RENT = """
from decimal import Decimal
from pydantic import BaseModel


class Rent(BaseModel):
    tenant: str
    gross_rent: Decimal
    deposit: Decimal | None
    guarantor: str | None
"""
NAMES = ["Ana Tan", "Ben van der Berg", "Chloe Marsh", "Dev Quinn", "Eva de la Cruz", "Femi Sato", "Greta Rossi"]


@pytest.fixture(autouse=True)
def _schema(place):
    Path("schemas/rent.py").write_text(RENT)


def statement(n, occupier="Occupier: {}", gross="Received", bond=False, head="Northgate Homes"):
    return (
        f"{head}\nRemittance advice\n\n{occupier.format(NAMES[n], n=n + 11)}\nManager: Hugo Vance\n\n"
        f"{gross}: {900 + n}.50\nCharges: 40.25\nTo you: {860 + n}.25\n"
        + f"Bond held: {500 + n}.75\n" * bond
        + "\nKeep this advice\n"
    )


def put(place, numbers, **wording):
    for n in numbers:
        place.put(f"{n}.txt", statement(n, **wording))


class Reader:
    """Right but for the gross, for which it always takes the net. `asked` are the statements that it was shown."""

    name, context, vision, concurrency = "reader", 8192, False, 1

    def __init__(self, probability=1.0):
        self.probability, self.asked = probability, set()

    def generate(self, system, prompt, format, *, max_tokens, images=()):
        n = next(n for n, name in enumerate(NAMES) if name in prompt or f"{860 + n}.25" in prompt)
        self.asked.add(n)
        known = {"tenant": NAMES[n], "gross_rent": 860.25 + n, "deposit": 500.75 + n if "Bond" in prompt else None}
        text = json.dumps({key: (known | {"fits": "yes"}).get(key) for key in format["properties"]})
        return Answer(text, [(text, math.log(self.probability))], 10, 2)


def settle(place, n=0, **more):
    return place.correct(f"{n}.txt", {"tenant": NAMES[n], "gross_rent": f"{900 + n}.50"} | more, accept=True)


def doubts(place, source):
    return [(each["field"], each["code"]) for each in place[source].reading.problems]


@pytest.mark.parametrize(
    "occupier",
    [
        "Occupier: {} (flat {n})",
        "Occupier {}, flat {n}",
        "This is issued to {} under agreement {n} of ours.",
        "R-{n} / {} / Unit {n}",
        "Occupier: Mr or Ms {}",
    ],
)
def test_a_verdict_releases_the_siblings_whose_text_is_part_of_a_cell(place, occupier):
    put(place, range(4), occupier=occupier)
    place.run("rent", no_model=True)
    settle(place)
    assert place.column("tenant", "rent") == NAMES[:4]


@pytest.mark.parametrize("gross", ["Received", "Gross rent"])
@pytest.mark.parametrize("probability", [1, 0.6])
def test_a_mistaken_model_is_asked_about_three_documents_at_most_and_none_is_accepted(place, probability, gross):
    put(place, range(7), gross=gross)
    assert place.run("rent", model := Reader(probability)).counts["accepted"] == 0
    assert len(model.asked) <= 3
    settle(place)
    assert place.column("gross_rent", "rent") == [f"{900 + n}.50" for n in range(7)]


def test_an_acceptance_teaches_the_values_that_were_not_in_doubt_too(place):
    put(place, [0])
    place.run("rent", Reader())
    place.correct("0.txt", {"gross_rent": "900.50"}, accept=True)
    put(place, [1, 2])
    place.run("rent", model := Reader())
    assert not model.asked and place.column("tenant", "rent") == NAMES[:3]


def test_a_first_document_that_was_accepted_with_the_models_mistake_is_listed_after_a_verdict(place):
    put(place, [0])
    assert place.run("rent", Reader()).counts["accepted"] == 1
    put(place, [1, 2])
    place.run("rent", Reader())
    assert ("gross_rent", "unconfirmed_layout") in doubts(place, "1.txt")
    [first] = settle(place, 1).contradicted
    assert (first.source, first.changes) == ("0.txt", {"gross_rent": ["860.25", "900.50"]})


def test_a_field_that_was_left_empty_waits_once_a_sibling_prints_something_new(place):
    put(place, [0, 1])
    put(place, [2, 3], bond=True)
    place.run("rent", no_model=True)
    settle(place)
    assert place["1.txt"].status == "accepted" and doubts(place, "2.txt") == [("deposit", "missed_value")]
    settle(place, 2, deposit="502.75")
    assert place.column("deposit", "rent") == [None, None, "502.75", "503.75"]


def test_one_more_amount_is_noticed_where_no_caption_is_its_own(place):
    put(place, [0])
    place.put("1.txt", statement(1).replace("861.25", "861.25 501.75"))
    place.run("rent", no_model=True)
    settle(place)
    assert ("deposit", "missed_value") in doubts(place, "1.txt")


def test_an_optional_value_is_not_taken_from_the_line_that_moved_into_its_place(place):
    put(place, [0], bond=True)
    put(place, [1])
    place.run("rent", no_model=True)
    settle(place, deposit="500.75")
    assert place["1.txt"].reading.fields["deposit"] is None


def test_records_that_wait_for_the_model_are_queued_one_layout_in_turn(place):
    put(place, range(3))
    for n in (3, 4):
        place.put(f"{n}.txt", runs.paint(n, "red", "blue"))
    place.run("rent", no_model=True)
    assert [int(record.source[0]) < 3 for record in teaching_order(place.records())] == [True, False] * 2 + [True]


def test_the_end_of_a_period_is_no_rival_for_its_start(place):
    fields = "    lease_start: date\n    lease_end: date\n"
    Path("schemas/lease.py").write_text(
        f"from datetime import date\nfrom pydantic import BaseModel\nclass Lease(BaseModel):\n{fields}"
    )
    for n in range(3):
        place.put(f"{n}.txt", statement(n, f"Lease: 2025-0{n + 1}-13 - 2026-0{n + 1}-14"))
    model = runs.Script(lambda field, prompt: re.findall(r"\d{4}-\d\d-\d\d", prompt)[field == "lease_end"])
    assert place.run("lease", model).counts["accepted"] == 3
