"""In what two readings differ, apart from spelling."""

import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

from pipeline.schema import Field
from pipeline.values import names

Changes = dict[str, list[Any]]
"""By path, the old value and the new."""

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_NAMED = 4
"""Differences that a message spells out. It counts the rest."""


def comparable(value: Any, kind: str) -> str:
    """A number by its value; anything else without case, spacing and punctuation."""
    if value is None:
        return ""
    if kind in ("number", "integer"):
        try:
            return f"{Decimal(str(value)).normalize() + 0:f}"
        except InvalidOperation:
            return str(value)
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", str(value)).casefold())


def agree(one: Any, other: Any, kind: str) -> bool:
    """Whether two values say the same. Text may be spelled in another way, and a tax number may lack its country."""
    a, b = comparable(one, kind), comparable(other, kind)
    if kind == "tax_id":
        return a.endswith(b) or b.endswith(a)
    return a == b or (kind == "text" and names.alike(str(one), str(other)))


def other_rows(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """Whether both records list rows with a text, and no row of one has the text and a number of a row of the other."""
    first, second = _row_marks(one), _row_marks(other)
    return bool(first and second) and first.isdisjoint(second)


def _row_marks(fields: Mapping[str, Any]) -> set[tuple[str, str, str]]:
    """Each number of each row, with its column and the row's longest text."""
    marks = set()
    for row in (row for value in fields.values() if isinstance(value, list) for row in value if isinstance(row, dict)):
        cells = {name: str(cell) for name, cell in row.items() if cell is not None}
        texts = [comparable(cell, "text") for cell in cells.values() if not _NUMBER.fullmatch(cell)]
        numbers = ((name, comparable(cell, "number")) for name, cell in cells.items() if _NUMBER.fullmatch(cell))
        marks |= {(max(texts, key=len), *number) for number in numbers if texts}
    return marks


def unchanged(field: Field, old: Any, new: Any) -> bool:
    """Numbers by value, and all else letter for letter."""
    if field.item and isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(unchanged(field.item, *pair) for pair in zip(old, new, strict=True))
    if field.children and isinstance(old, dict) and isinstance(new, dict):
        shared = (child for child in field.children if child.name in old)
        return all(unchanged(child, old[child.name], new.get(child.name)) for child in shared)
    if field.kind in ("number", "integer"):
        return comparable(old, field.kind) == comparable(new, field.kind)
    return bool(old == new)


def put_at(fields: dict[str, Any], path: str, value: Any) -> None:
    """Set the value at a path such as `seller.name`."""
    *parents, name = path.split(".")
    for parent in parents:
        fields[parent] = fields.get(parent) or {}
        fields = fields[parent]
    fields[name] = value


def by_path(values: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    """With each value of an object or a list under a path of its own, such as `lines.0.amount`."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, list | dict):
            flat |= by_path(dict(enumerate(value)) if isinstance(value, list) else value, f"{prefix}{name}.")
        else:
            flat[f"{prefix}{name}"] = value
    return flat


def in_words(changes: Changes) -> str:
    """As in `total is 12.00, not 21.00`, with the new value first."""
    said = [f"{path} is {shown(new)}, not {shown(old)}" for path, (old, new) in changes.items()]
    return "; ".join(said[:_NAMED]) + (f"; and {len(said) - _NAMED} more" if len(said) > _NAMED else "")


def shown(value: Any) -> str:
    """A table by its first row."""
    if isinstance(value, list) and value:
        first = ", ".join(str(cell) for cell in by_path(dict(enumerate(value[:1]))).values() if cell is not None)
        return f"a list of {len(value)} ({first}{', …' * (len(value) > 1)})"
    return "empty" if value in (None, []) else str(value)
