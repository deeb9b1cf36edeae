"""How a stored record was read."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.errors import UsageError
from pipeline.extract import Explanation, explain
from pipeline.record import Record
from pipeline.run.options import load_schemas, opened
from pipeline.run.process.processor import hints_for
from pipeline.run.registry import load_layouts
from pipeline.run.stored_schemas import stored_schema


def explain_record(
    out: Path | None, id: str, field: str | None = None, schema: Sequence[str] | None = None
) -> tuple[Record, Explanation | None]:
    """The record, and how all its fields or one are read today. None where it has no schema. Nothing is written."""
    with opened(out, {}) as (store, settings):
        entry = store.find(id)
        record, document = store.record(entry.id), store.document(entry.id)
        if entry.schema is None or document is None:
            return record, None
        used = stored_schema(store, entry.schema, load_schemas(schema or ()))
        layouts = load_layouts(store, used.name) if settings.layouts else None
        hints = hints_for(store, entry, used, settings, entry.reading)
    if field and not used.holder(field):
        raise UsageError(f"{used.name} has no field {field}. Its fields are {', '.join(used.fields)}.")
    explanation = explain(document, used, layouts, hints)
    if path := field and used.holder(field):
        explanation["fields"] = {path: explanation["fields"][path]}
    return record, explanation
