"""Whether values make a record: Pydantic validates them, and the equations hold."""

from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

import orjson
from pydantic import ValidationError

from pipeline.extract.index.spans import DocumentIndex
from pipeline.extract.witnesses.sums import equations
from pipeline.record import Problem
from pipeline.schema import Field, Schema


class Validation(NamedTuple):
    fields: dict[str, Any]
    """As Pydantic dumps them where they are valid, else as they were given."""
    problems: list[Problem]
    warnings: list[Problem]


def plain(field: Field, value: Any) -> Any:
    """A value as JSON, in which money is a string."""
    if value is None or isinstance(value, str | bool):
        return value
    if field.item:
        return [plain(field.item, item) for item in value]
    if field.kind == "object":
        return {leaf.path: plain(leaf, value.get(leaf.path)) for leaf in field.leaves}
    if isinstance(value, Decimal):
        return (
            float(value)
            if field.type is float
            else int(value)
            if field.kind == "integer" and value % 1 == 0
            else f"{value:f}"
        )
    return value.isoformat() if hasattr(value, "isoformat") else value


def judge(
    sheet: DocumentIndex, schema: Schema, values: Mapping[str, Any], confirmed: Collection[str] = ()
) -> Validation:
    """`values` are JSON, by path. A failed Sum whose terms a person `confirmed` is the document's own fault."""
    fields, problems = validate(schema, values)
    warnings: list[Problem] = []
    for group in equations.groups(schema):
        results = {equation: equations.holds(sheet, schema, values, equation) for equation in group if equation.must}
        failed = [equation for equation, held in results.items() if held is False]
        if failed and not any(results.values()):
            paths = failed[0].paths
            table = None if paths[0] in schema.fields else schema.holder(paths[0])
            vouched = all(schema.holder(path) in confirmed for path in paths)
            message = equations.explain(schema, values, failed[0]) + "."
            (warnings if vouched else problems).append({"field": table or paths[-1], "message": message})
    return Validation(fields, problems, warnings)


def validate(schema: Schema, values: Mapping[str, Any]) -> tuple[dict[str, Any], list[Problem]]:
    problems: list[Problem] = []
    try:
        valid = schema.model.model_validate_json(
            orjson.dumps(_nest(schema.root, values, True) or {}), by_name=True, by_alias=False
        )
        fields = valid.model_dump(mode="json", by_alias=False)
    except ValidationError as error:
        fields = _nest(schema.root, values, False)
        for item in error.errors():
            absent = item["type"] == "missing" or item["input"] is None
            message = "It was not found in the document." if absent else item["msg"].removeprefix("Value error, ")
            problems.append({"field": ".".join(map(str, item["loc"])) or None, "message": message})
    except Exception as error:  # A user's validator may raise anything.
        fields = _nest(schema.root, values, False)
        problems.append({"field": None, "message": f"The schema's own code failed: {type(error).__name__}: {error}"})
    return fields, problems


def _nest(field: Field, values: Mapping[str, Any], defaults: bool) -> Any:
    """Values by path into nested objects. With `defaults`, what is absent is left to the field's default."""
    if field.kind != "object":
        value = values.get(field.path)
        if field.item and value is not None:
            return [_nest(field.item, item if field.item.kind == "object" else {"": item}, defaults) for item in value]
        return [] if field.item and not field.nullable else value
    nested = {child.name: _nest(child, values, defaults) for child in field.children}
    if field.nullable and all(value in (None, [], {}) for value in nested.values()):
        return None
    optional = {child.name for child in field.children if defaults and child.info and not child.info.is_required()}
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
