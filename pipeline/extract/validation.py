"""Values as JSON by path, and as the nested record that Pydantic validates."""

import hashlib
from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

import orjson
from pydantic import BaseModel, ValidationError

from pipeline.extract.objections import despite_objections
from pipeline.problems import Reason, reason
from pipeline.record import Reading
from pipeline.schema import Field, Schema


class Validation(NamedTuple):
    fields: dict[str, Any]
    """As Pydantic dumps them where they are valid, else as they were given."""
    errors: list[tuple[str | None, Reason]]


class Objections(NamedTuple):
    """What a schema's own validators say against values that are otherwise valid."""

    fields: dict[str, Any]
    """As Pydantic dumps them with the objections set aside."""
    messages: dict[str, str]
    """By a key that stands for the objection and all of the values."""


def plain(field: Field, value: Any) -> Any:
    """A value as JSON, in which money is a string."""
    if value is None or isinstance(value, str | bool):
        return value
    if field.item:
        return [plain(field.item, item) for item in value]
    if field.kind == "object":
        return {leaf.path: plain(leaf, value.get(leaf.path)) for leaf in field.leaves}
    if not isinstance(value, Decimal):
        return value.isoformat() if hasattr(value, "isoformat") else value
    if field.type is float:
        return float(value)
    return int(value) if field.kind == "integer" and value % 1 == 0 else f"{value:f}"


def raw_values(schema: Schema, reading: Reading) -> dict[str, Any]:
    """By path, as they were before validation, which must not run twice on them."""
    return flatten(schema.root, reading.fields) | reading.notes.get("raw", {})


def validate(schema: Schema, values: Mapping[str, Any], released: Collection[str] = ()) -> Validation:
    """`values` are JSON, by path. `released` has the keys of the objections that a person has set aside."""
    try:
        valid = _strictly(schema, values)
        return Validation(valid.model_dump(mode="json", by_alias=False), [])
    except ValidationError as error:
        errors = [(".".join(map(str, item["loc"])) or None, _reason(item)) for item in error.errors()]
        if released and (found := objections(schema, values)).messages:
            left = [reason("invalid", cause=message) for key, message in found.messages.items() if key not in released]
            if not left:
                return Validation(found.fields, [])
            errors = [(path, why) for path, why in errors if why in left] or [(None, each) for each in left]
    except Exception as error:  # A user's validator may raise anything.
        errors = [(None, reason("schema_error", cause=f"{type(error).__name__}: {error}"))]
    return Validation(_nest(schema.root, values, False), errors)


def objections(schema: Schema, values: Mapping[str, Any]) -> Objections:
    """None are given where a type or a constraint fails too, as there is then no record to release."""
    try:
        valid, messages = despite_objections(schema.model, _as_json(schema, values))
        fields = valid.model_dump(mode="json", by_alias=False)
    except Exception:  # A user's validator may raise anything.
        return Objections({}, {})
    return Objections(fields, {hashlib.sha256(orjson.dumps([each, fields])).hexdigest(): each for each in messages})


def as_model(schema: Schema, values: Mapping[str, Any]) -> BaseModel:
    """An accepted record's values as an object, although a person may have released a validator's objection."""
    try:
        return _strictly(schema, values)
    except ValidationError:
        return despite_objections(schema.model, _as_json(schema, values))[0]


def _strictly(schema: Schema, values: Mapping[str, Any]) -> BaseModel:
    return schema.model.model_validate_json(_as_json(schema, values), by_name=True, by_alias=False)


def _as_json(schema: Schema, values: Mapping[str, Any]) -> bytes:
    return orjson.dumps(_nest(schema.root, values, True) or {})


def _reason(item: Mapping[str, Any]) -> Reason:
    if item["type"] == "missing" or item["input"] is None:
        return reason("missing")
    return reason("invalid", cause=item["msg"].removeprefix("Value error, "))


def _nest(field: Field, values: Mapping[str, Any], defaults: bool) -> Any:
    """Values by path into nested objects. With `defaults`, what is absent is left to the field's default."""
    if field.kind == "object":
        return _nest_object(field, values, defaults)
    value = values.get(field.path)
    if field.item and value is not None:
        return [_nest(field.item, item if field.item.kind == "object" else {"": item}, defaults) for item in value]
    return [] if field.item and not field.nullable else value


def _nest_object(field: Field, values: Mapping[str, Any], defaults: bool) -> dict[str, Any] | None:
    nested = {child.name: _nest(child, values, defaults) for child in field.children}
    if field.nullable and all(value in (None, [], {}) for value in nested.values()):
        return None
    optional = field.with_defaults if defaults else ()
    return {name: value for name, value in nested.items() if value is not None or name not in optional}


def flatten(field: Field, fields: Mapping[str, Any] | None) -> dict[str, Any]:
    """A record's nested fields as values by path."""
    flat: dict[str, Any] = {}
    for child in field.children:
        value = (fields or {}).get(child.name)
        if child.kind == "object":
            flat |= flatten(child, value)
        else:
            rows = child.item and child.item.kind == "object" and value is not None
            flat[child.path] = [flatten(child.item, row) for row in value] if rows else value  # type: ignore[arg-type,union-attr]
    return flat


def changed(schema: Schema, raw: Mapping[str, Any], fields: Mapping[str, Any]) -> dict[str, Any]:
    """The values that validation changed, as they were before it. A validator must not run twice on one value."""
    flat = flatten(schema.root, fields)
    return {path: value for path, value in raw.items() if value is not None and flat.get(path) != value}
