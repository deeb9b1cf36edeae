"""A record beside the one that has its key."""

from collections.abc import Mapping
from typing import Any

from pipeline.extract.validation import flatten
from pipeline.run.process.duplicates import comparable
from pipeline.schema import Schema
from pipeline.store import Entry


def compared_values(schema: Schema, ours: Entry, theirs: Entry) -> list[dict[str, Any]]:
    """Each value that either has, with its place in the other document. Of a list, only the cells that differ."""
    own, other = (_by_path(flatten(schema.root, entry.reading.fields)) for entry in (ours, theirs))
    rows = []
    for path in own | other:
        field = schema.field(path)
        kind = field.kind if field else "text"
        same = comparable(own.get(path), kind) == comparable(other.get(path), kind)
        if not same or (path in schema.fields and own.get(path) is not None):
            place = theirs.reading.evidence.get(path)
            rows.append({"path": path, "ours": own.get(path), "theirs": other.get(path), "same": same, "place": place})
    return rows


def _by_path(values: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    """With each cell of a list under a path of its own, such as `lines.0.amount`."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, list | dict):
            flat |= _by_path(dict(enumerate(value)) if isinstance(value, list) else value, f"{prefix}{name}.")
        else:
            flat[f"{prefix}{name}"] = value
    return flat
