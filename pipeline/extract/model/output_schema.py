"""The JSON schema that goes in `format`. It holds only what a server's grammar enforces without harm."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pipeline.schema import Field

OTHER = "other"

_NUMBER_TEXT = "^[-+($€£]{0,2}[0-9][0-9.,' ]{0,22}[-)]?$"
_LONGEST = {
    "text": 1500,
    "identifier": 60,
    "iban": 45,
    "tax_id": 30,
    "currency": 16,
    "date": 32,
    "datetime": 48,
    "time": 20,
}
_LONGEST_PRINTED = 200
_SHAPES = {"text": "string", "identifier": "string", "bool": "true or false", "datetime": "date and time"}
_SHAPES |= {kind: kind for kind in ("number", "integer", "date", "time")}


def request(
    fields: Sequence[Field], offered: Mapping[str, Sequence[object]], *, absent: bool = False
) -> dict[str, Any]:
    """A field that is `offered` values takes one of them, null or OTHER. With `absent`, any field may be null."""
    return _object(
        {
            field.path: {"enum": [*offered[field.path], None, OTHER]}
            if field.path in offered
            else _open(field, absent or field.marked)
            for field in fields
        }
    )


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    """Every key is required, since an optional one moves to the end and may vanish."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _open(field: Field, absent: bool = False) -> dict[str, Any]:
    options: list[dict[str, Any]]
    if field.item:
        item = field.item
        row = _object({leaf.path: _open(leaf) for leaf in item.leaves}) if item.kind == "object" else _open(item)
        return {"type": "array", "items": row}
    if field.kind == "choice":
        options = [{"enum": list(field.choices)}]
    elif field.kind == "bool":
        options = [{"type": "boolean"}]
    elif field.kind in ("number", "integer"):
        options = [{"type": field.kind}, {"type": "string", "pattern": _NUMBER_TEXT}]
    else:
        longest = _LONGEST_PRINTED if field.marked and field.kind == "text" else _LONGEST[field.kind]
        options = [{"type": "string", "maxLength": longest}]
    if absent or not field.required:
        options.append({"type": "null"})
    return {"anyOf": options} if len(options) > 1 else options[0]


def described(parent: Field) -> Iterator[Field]:
    """The leaves, each nested model that has a description standing before its own."""
    for child in parent.children:
        if child.kind != "object" or child.description:
            yield child
        yield from described(child)


def describe(field: Field) -> str:
    """The model never sees `format`, so the prompt says what each field is."""
    shape = _SHAPES.get(field.kind, "")
    if field.kind == "choice":
        shape = f"one of {json.dumps(field.choices, ensure_ascii=False)}"
    elif field.item and field.item.kind == "object":
        shape = "list of {" + "; ".join(map(describe, described(field.item))) + "}"
    elif field.item:
        shape = f"list of {describe(field.item).strip('()')}"
    shape = "" if shape in field.name or (field.marked and field.kind == "text") else shape
    parts = (field.path, f"({shape})" if shape else "", f"= {field.description}" if field.description else "")
    return " ".join(filter(None, parts))


def outline(field: Field) -> dict[str, Any]:
    """What `describe` says, as a JSON schema to be read and not enforced."""
    node: dict[str, Any] = {"description": field.description} if field.description else {}
    if field.item:
        return node | {"type": "array", "items": outline(field.item)}
    if field.kind == "object":
        return node | {"type": "object", "properties": {child.name: outline(child) for child in field.children}}
    node |= {"enum": list(field.choices)} if field.choices else {"format": "date"} if field.kind == "date" else {}
    kind = {"bool": "boolean", "number": "number", "integer": "integer"}.get(field.kind, "string")
    return node | {"type": kind if field.required else [kind, "null"]}
