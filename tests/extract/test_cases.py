"""Small model-written, model-labelled invoices, each of a kind that other tools are reported to misread."""

import json

import pytest

from pipeline.extract import Layouts, extract
from pipeline.read import from_text
from pipeline.schema import load_schema
from tests.support.oracle import Oracle
from tests.support.reading import CASES, case, read

TRUTH = [json.loads(line) for line in (CASES / "truth.jsonl").read_text(encoding="utf-8").splitlines()]
each_case = pytest.mark.parametrize("row", TRUTH, ids=lambda row: row["file"])


@each_case
def test_every_value_is_right_with_a_perfect_model(row):
    reading = read(case(row["file"][:-4]), model=Oracle(row["fields"]))
    assert {name: reading.fields[name] for name in row["fields"]} == row["fields"]
    assert reading.problems == []


@each_case
def test_numbers_dates_and_identifiers_need_no_model(row):
    fields = read(case(row["file"][:-4])).fields
    wanted = {name: value for name, value in row["fields"].items() if not name.endswith("_name")}
    assert {name: fields[name] for name in wanted} == wanted


def test_what_one_case_teaches_does_not_spoil_another():
    layouts, schema = Layouts(), load_schema("invoice")
    for row in sorted(TRUTH, key=lambda row: row["file"]) * 2:
        document = from_text(case(row["file"][:-4]))
        reading = extract(document, schema, layouts, Oracle(row["fields"]))
        layouts.learn(document, schema, reading)
        assert {name: reading.fields[name] for name in row["fields"]} == row["fields"]
