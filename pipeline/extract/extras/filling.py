"""Put the extras into a Reading. A person comes first, then XML, then the page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pipeline.extract import conclusion
from pipeline.extract.commerce import cited_invoice, payment_terms, tax_rates, time_of_day
from pipeline.extract.commerce.parties import addresses
from pipeline.extract.extras import captioned
from pipeline.extract.extras.known import ExtraValue, KnownRecord
from pipeline.extract.index.spans import DocumentIndex
from pipeline.extract.index.xml_paths import from_xml
from pipeline.extract.validation import changed, plain, raw_values, validate
from pipeline.record import Evidence, Reading
from pipeline.schema import Field, Schema

FINDERS: dict[str | None, Callable[[KnownRecord, Field], ExtraValue | None]] = {
    "sender_address": addresses.of_sender,
    "recipient_address": addresses.of_recipient,
    "recipient_detail": addresses.recipients_number,
    "cited_document": cited_invoice.number,
    "payment_days": payment_terms.days,
    "tax": tax_rates.included,
    "taxes": tax_rates.by_rate,
    "time": time_of_day.of_the_date,
}
"""By Role. An extra with none of these is found by its Labels."""
COLUMN_FINDERS: dict[str | None, Callable[[KnownRecord, Field, Field], list[ExtraValue | None]]] = {
    "tax_rate": tax_rates.of_rows
}
"""The same for the fields of a list's rows."""


def fill(index: DocumentIndex, schema: Schema, reading: Reading, fixed: Mapping[str, Any]) -> Reading:
    """The reading with its extras found afresh. No other value changes, and neither do its problems."""
    if schema.core is schema:
        return reading
    given = raw_values(schema, reading)
    so_far = _merged(schema, given, {}, fixed)
    found = _find(KnownRecord(index, schema, so_far, reading.evidence), so_far, fixed)
    values = _merged(schema, given, found, fixed)
    validation = validate(schema, values)
    if validation.errors:
        without = validate(schema, bare := _merged(schema, given, {}, fixed))
        if len(without.errors) < len(validation.errors):  # The schema's own validators refuse an extra.
            found, values, validation = {}, bare, without
    evidence = {path: seen for path, seen in reading.evidence.items() if not _replaced(schema, path, fixed)}
    for path, each in found.items():
        evidence |= _evidence(path, each)
    for path in (schema.fields.keys() - schema.core.fields.keys() - evidence.keys()) & fixed.keys():
        evidence |= _evidence(path, ExtraValue(None, by="person"))
    notes = reading.notes.copy()
    if raw := changed(schema, values, validation.fields):
        notes["raw"] = raw
    return replace(reading, fields=validation.fields, evidence=evidence, notes=notes)


def _find(known: KnownRecord, values: dict[str, Any], fixed: Mapping[str, Any]) -> dict[str, ExtraValue]:
    """By path, such as `taxes` or `lines.0.item_code`. Each field is added to `values`, where later finders see it."""
    document, found = known.index.document, dict[str, ExtraValue]()
    stated = from_xml(document, known.schema)
    has_page = not stated or any(page.origin != "text" for page in document.pages)
    fields = [field for path, field in known.schema.fields.items() if path not in fixed]
    for field in (field for field in fields if field.extra):
        own = ExtraValue(stated[field.path], by="xml") if _usable(field, stated.get(field.path)) else None
        if own := own or (FINDERS.get(field.role, _by_labels)(known, field) if has_page else None):
            found[field.path], values[field.path] = own, plain(field, own.value)
    for table in fields:
        found |= _find_cells(known, table, stated.get(table.path, ()))
    return found


def _find_cells(known: KnownRecord, table: Field, stated: Sequence[Mapping[str, Any]]) -> dict[str, ExtraValue]:
    found: dict[str, ExtraValue] = {}
    for leaf in _extra_columns(table):
        cells: list[ExtraValue | None] = [ExtraValue(row.get(leaf.path), by="xml") for row in stated]
        if len(cells) != len(known.values.get(table.path) or ()):
            cells = COLUMN_FINDERS.get(leaf.role, captioned.column)(known, table, leaf)
        found |= {f"{table.path}.{i}.{leaf.path}": c for i, c in enumerate(cells) if c and c.value is not None}
    return found


def _usable(field: Field, stated: Any) -> bool:
    return stated is not None and (not isinstance(stated, str) or captioned.has_shape(field, stated))


def _by_labels(known: KnownRecord, field: Field) -> ExtraValue | None:
    return None if field.kind in ("list", "bool", "choice") else captioned.value(known, field)


def _extra_columns(field: Field) -> list[Field]:
    return [leaf for leaf in field.item.leaves if leaf.extra] if field.item and not field.extra else []


def _merged(
    schema: Schema, given: Mapping[str, Any], found: Mapping[str, ExtraValue], fixed: Mapping[str, Any]
) -> dict[str, Any]:
    """The record's values as JSON, with these extras in the place of those that it had."""

    def json(path: str, field: Field) -> Any:
        return plain(field, found[path].value) if path in found else None

    values = dict(given)
    for path, field in schema.fields.items():
        columns = _extra_columns(field)
        if path in fixed and (field.extra or columns):
            values[path] = fixed[path]
        elif field.extra:
            values[path] = json(path, field)
        elif columns and values.get(path):
            values[path] = [
                row | {leaf.path: json(f"{path}.{i}.{leaf.path}", leaf) for leaf in columns}
                for i, row in enumerate(values[path])
            ]
    return values


def _replaced(schema: Schema, path: str, fixed: Mapping[str, Any]) -> bool:
    """Whether this is the evidence of an extra that no person has given."""
    holder = schema.holder(path)
    if holder is None or holder in fixed:
        return False
    return schema.fields[holder].extra or any(
        path.endswith(f".{c.path}") for c in _extra_columns(schema.fields[holder])
    )


def _evidence(path: str, found: ExtraValue) -> dict[str, Evidence]:
    spans = {path: found.span} | {f"{path}.{at}": span for at, span in found.cells.items()}
    return {
        at: conclusion.evidence(span, [found.by], 1 if found.by in ("person", "xml") else None)
        for at, span in spans.items()
    }
