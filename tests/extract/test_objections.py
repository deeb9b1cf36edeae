import warnings

from pydantic import BaseModel, field_validator

from pipeline.extract.validation import objections, validate
from pipeline.schema import load_schema


class Item(BaseModel):
    type: str
    count: int

    @field_validator("count")
    @classmethod
    def few(cls, value):
        if value > 9:
            raise ValueError("Too many.")
        return value


class Crate(BaseModel):
    first: Item | None = None
    default: list[Item] = []


def test_an_objection_within_a_list_or_an_object_is_released_for_these_values_only():
    schema = load_schema(Crate)
    values = {"first.type": "a", "first.count": 10, "default": [{"type": "b", "count": 11}]}
    with warnings.catch_warnings(action="error"):
        keys = list(objections(schema, values).messages)
        released = validate(schema, values, keys)
    assert released == ({"first": {"type": "a", "count": 10}, "default": [{"type": "b", "count": 11}]}, [])
    errors = validate(schema, values | {"first.count": 99}, keys).errors
    assert [(path, reason.code) for path, reason in errors] == [
        ("first.count", "invalid"),
        ("default.0.count", "invalid"),
    ]
