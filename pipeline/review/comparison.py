"""A record beside the one that has its key."""

from typing import Any

from pipeline.extract.validation import flatten
from pipeline.run.process.differences import by_path, comparable
from pipeline.schema import Schema
from pipeline.store import Entry


def compared_values(schema: Schema, ours: Entry, theirs: Entry) -> list[dict[str, Any]]:
    """Each value that either has, with its place in the other document. Of a list, only the cells that differ."""
    own, other = (by_path(flatten(schema.root, entry.reading.fields)) for entry in (ours, theirs))
    rows = []
    for path in own | other:
        field = schema.field(path)
        kind = field.kind if field else "text"
        same = comparable(own.get(path), kind) == comparable(other.get(path), kind)
        if not same or (path in schema.fields and own.get(path) is not None):
            place = theirs.reading.evidence.get(path)
            rows.append({"path": path, "ours": own.get(path), "theirs": other.get(path), "same": same, "place": place})
    return rows
