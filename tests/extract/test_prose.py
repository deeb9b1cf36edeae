"""Plain Pydantic schemas on prose: our own code costs a perfect model nothing."""

import json
from pathlib import Path

import pytest

from pipeline.extract import extract
from pipeline.read import from_text
from pipeline.schema import load_schema
from tests.support.oracle import Oracle

PROSE = Path(__file__).parents[2] / "benchmarks" / "prose"
ROWS = [
    pytest.param(truth.parent, row, id=f"{truth.parent.name}/{row['file']}")
    for truth in sorted(PROSE.glob("*/truth.jsonl"))
    for row in map(json.loads, truth.read_text(encoding="utf-8").splitlines())
]


def test_every_document_is_labelled():
    assert len(ROWS) == len(list(PROSE.glob("*/docs/*"))) == 30


@pytest.mark.parametrize(("folder", "row"), ROWS)
def test_a_perfect_models_answers_are_kept_and_accepted(folder, row):
    schema = load_schema(folder / "schema.py")
    truth = row["fields"] | row.get("unscored", {})
    document = from_text((folder / "docs" / row["file"]).read_text(encoding="utf-8"))

    reading = extract(document, schema, None, Oracle(truth, row["derived"]))

    assert reading.problems == []
    assert schema.model.model_validate(reading.fields) == schema.model.model_validate(truth)
