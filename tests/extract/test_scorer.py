"""Confidence, the bar, and the weights that Rowmill ships."""

import json
import re
from math import prod

import pytest
from pydantic import BaseModel

from pipeline.extract.score.examples import Example
from pipeline.extract.score.fit import fit, scores
from pipeline.extract.score.weights import FILE
from tests.support.reading import Stubborn, case, codes, read


class Lease(BaseModel):
    rent: int


def test_a_records_confidence_is_the_product_of_its_fields():
    reading = read(case("paid-in-full"))
    fields = [seen["confidence"] for path, seen in reading.evidence.items() if "." not in path and seen["confidence"]]
    assert 0.7 < reading.confidence < 1
    assert reading.confidence == pytest.approx(prod(fields), abs=0.001)


def test_a_higher_bar_queues_what_a_lower_one_accepts():
    assert read(case("paid-in-full")).problems == []
    assert read(case("paid-in-full"), min_confidence=0.9999).problems != []


def test_a_surer_model_gives_more_confidence():
    text = "The flat is let for 900 a month, against 1800 as security."
    unsure, sure = (read(text, Lease, Stubborn(probability, rent=900)) for probability in (0.4, 1.0))
    assert unsure.confidence < sure.confidence
    assert (codes(unsure), codes(sure)) == ([("rent", "weak_support")], [])


def test_a_guessed_caption_alone_is_not_enough_for_a_schema_that_has_not_been_taught():
    assert ("rent", "only_guessed") in codes(read("Rent: 900\nDeposit: 1800", Lease))
    assert read("Rent: 900\nDeposit: 1800", Lease, Stubborn(rent=900)).problems == []


def test_support_never_comes_to_count_against_a_value():
    examples = [Example.of([["proofs at least 1"], []], [1])] * 5
    starts = [scores(example, {}) for example in examples]
    assert fit(examples, starts)["proofs at least 1"] < 0
    assert fit(examples, starts, base={}) == {}


def test_the_shipped_weights_hold_no_number_from_a_document():
    names = {name for part in json.loads(FILE.read_bytes()).values() for vector in part.values() for name in vector}
    assert len(names) > 100
    counts = re.compile(r"one of|(block, )?within|printed up to|.*(at least|page below)")
    assert [name for name in names if re.search(r"\d{3}", name) and not counts.match(name)] == []


def test_a_value_that_the_model_works_out_is_kept_though_the_page_prints_none():
    class Term(BaseModel):
        months: int | None = None

    assert read("The agreement runs for two years.", Term, Stubborn(0.6, months=24)).fields["months"] == 24


def test_values_that_no_witness_names_share_one_probability():
    shared = json.loads(FILE.read_bytes())["shared"]
    assert [shared["all"][f"one of {count}"] for count in (2, 8, 64)] == [-0.69, -2.08, -4.16]
    assert [group for group, vector in shared.items() if "one of 8" in vector] == ["all"]
