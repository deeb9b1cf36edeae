"""The generated documents, and the gate that scores them. `make accuracy` runs the gate itself."""

import pytest

from benchmarks.accuracy import failures, same, score
from benchmarks.generated import generate
from benchmarks.oracle import squeeze
from pipeline.record import Reading

EXAMPLES = {seed: generate(seed) for seed in range(0, 80, 4)}
LINE = {"description": "Oak tray", "quantity": "2", "unit_price": "5.00", "amount": "10.00"}


def scored(seed=None, problems=(), **changed):
    """As if all were read right, but for one."""
    readings = {each: Reading(dict(example.truth)) for each, example in EXAMPLES.items()}
    if seed is not None:
        readings[seed] = Reading(EXAMPLES[seed].truth | changed, problems=list(problems))
    return score(EXAMPLES, readings.values())


def test_a_seed_always_gives_the_same_document():
    assert {seed: generate(seed) for seed in EXAMPLES} == EXAMPLES
    assert {example.kind for example in EXAMPLES.values()} == {"invoice", "credit note", "receipt", "form"}


@pytest.mark.parametrize("seed", EXAMPLES)
def test_true_names_and_numbers_are_printed(seed):
    example = EXAMPLES[seed]
    names = [name for name in example.truth if name.endswith(("name", "number", "merchant", "claimant", "total"))]
    assert names
    assert [name for name in names if squeeze(example.truth[name] or "") not in squeeze(example.document.text)] in (
        [],
        ["tax_total"],  # The sum of two rates.
    )


@pytest.mark.parametrize(("total", "count"), [("0.01", "wrong"), (None, "incomplete")])
def test_a_new_fault_in_an_accepted_record_fails_the_gate_and_a_known_one_does_not(total, count):
    worse = scored(0, total=total)
    assert worse["kinds"][EXAMPLES[0].kind][count] == 1
    assert "document 0 is accepted, but its total is not right" in next(failures(worse, scored()))
    assert list(failures(worse, worse)) == list(failures(scored(), worse)) == []


def test_queueing_a_record_that_was_accepted_is_a_drop():
    [failure] = failures(scored(4, problems=[{"field": None, "message": "Unsure."}]), scored())
    assert failure == "receipt: accepted and right fell from 100.0% to 75.0%."


@pytest.mark.parametrize(
    ("lines", "right"),
    [
        ([LINE | {"amount": "10"}], True),
        ([LINE, {"description": "Shipping", "amount": "4.95"}], True),
        ([LINE | {"amount": "-10.00"}], False),
        ([LINE, LINE], False),
        ([], False),
    ],
)
def test_lines_are_right_with_the_same_items(lines, right):
    assert same("lines", lines, [LINE]) is right
