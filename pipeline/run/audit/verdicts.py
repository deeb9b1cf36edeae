"""What a person's edit of a drawn record says about the row that was exported."""

from typing import Any

from pipeline.record import value_at
from pipeline.run.process.differences import unchanged
from pipeline.schema import Schema
from pipeline.store import Entry, Store, spot_checks

WHOLE_RECORD = "(whole record)"
"""Stands for a field where there should have been no row: a duplicate, or another kind of document."""


def settle(store: Store, entry: Entry, before: dict[str, Any], schema: Schema | None) -> None:
    """Keep the verdict of the edit that was just saved, if the record was drawn. `before` are the values it replaced.

    They are compared with those of the draw too, since a later reading may have mended a row that was wrong.
    """
    if (drawn := spot_checks.as_drawn(store, entry.id)) is None:
        return
    name, exported = drawn
    if schema is None or schema.name != name or entry.rejected or entry.confirmed_duplicate:
        wrong = [WHOLE_RECORD]
    else:
        wrong = [
            path
            for path, field in schema.core.fields.items()
            for old in (exported, before)
            if path.partition(".")[0] in old
            and not unchanged(field, value_at(old, path), value_at(entry.reading.fields, path))
        ]
    spot_checks.add_verdict(store, entry.id, wrong)
