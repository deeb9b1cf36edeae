"""Precedence among claims, and what is kept of them."""

import pytest
from pydantic import BaseModel

from pipeline import values
from pipeline.extract import Hints, explain
from pipeline.extract.context import Context
from pipeline.extract.evidence import Claim, features
from pipeline.extract.hearing import weigh
from pipeline.extract.index.spans import DocumentIndex
from pipeline.read import from_text
from pipeline.schema import load_schema
from tests.support.reading import Stubborn, read

EMPTY = Context(DocumentIndex(from_text("Invoice"), values.Conventions()), load_schema("invoice"), Hints())


def label(value, score):
    facts = features(caption_score=score, rival_score=0, lead=score)
    return Claim("invoice_number", "labels", value, None, ("labels",), facts)


def told(witness, value):
    return Claim("invoice_number", witness, value, None, (witness,))


@pytest.mark.parametrize(
    ("claims", "value", "by", "code"),
    [
        ([label("A-1", 1)], "A-1", ("labels",), "weak_support"),
        ([label("A-1", 1), told("layout", "A-1")], "A-1", ("labels", "layout"), None),
        ([label("A-1", 1), told("layout", "B-2")], "B-2", ("layout",), None),
        ([label("A-1", 3), told("layout", "B-2")], "A-1", ("labels",), "witnesses_disagree"),
        ([label("A-1", 3), label("B-2", 1)], "A-1", ("labels",), None),
        ([label("A-1", 1), label("B-2", 1)], "A-1", ("labels",), "weak_support"),
        ([told("person", "A-1"), told("xml", "B-2"), label("C-3", 3)], "A-1", ("person",), None),
    ],
)
def test_precedence_picks_the_value_and_keeps_every_claim(claims, value, by, code):
    context = weigh(EMPTY, claims)
    held = context.decisions["invoice_number"]
    assert (held.value, held.by, held.doubt and held.doubt.code) == (value, by, code)
    assert [weighed.claim for weighed in context.claims] == claims
    assert (EMPTY.decisions, EMPTY.claims) == ({}, ())


class Lease(BaseModel):
    rent: int


def test_an_explanation_replays_the_models_stored_answer():
    text = "Rent: 900\nDeposit: 1800"
    reading = read(text, Lease, Stubborn(0.995, rent=900))
    explanation = explain(from_text(text), load_schema(Lease), None, Hints(previous=reading))
    rent = explanation["fields"]["rent"]
    assert (rent["value"], explanation["problems"]) == (900, [])
    assert [(claim["witness"], claim["features"]["probability"]) for claim in rent["claims"]] == [("model", 0.995)]
    assert [(each["text"], each["caption"]) for each in rent["candidates"]] == [("900", 'after "rent"')]
