"""A typed name that the page does not print is a preferred spelling, which later records get for the printed one."""

from typing import Any

from rapidfuzz import fuzz

from pipeline.record import Reading, value_at
from pipeline.run.process.differences import put_at
from pipeline.schema import Field, Schema
from pipeline.store import Entry, Store, contradictions
from pipeline.store import spellings as stored
from pipeline.store.spellings import Spelling
from pipeline.values import names

_RESPELLED = 80
"""Of 100, how well the shorter name must fit into the longer. Less is another name, not another spelling."""


def apply(store: Store, schema: Schema, entry: Entry, reading: Reading) -> None:
    """Put the preferred spellings into a new reading of the entry. Its evidence still has what is printed."""
    layout = reading.layout or entry.reading.layout
    for path, field in schema.fields.items():
        printed = value_at(reading.fields, path) if field.kind == "text" and path not in entry.fixed else None
        if isinstance(printed, str) and (typed := stored.preferred(store, schema.name, path, printed, layout)):
            put_at(reading.fields, path, typed)
            reading.notes.get("raw", {}).pop(path, None)


def learn(store: Store, entry: Entry, field: Field, before: Reading) -> None:
    """From a value that a person has just typed. A respelled name keeps its place on the page, for its layout."""
    path, own = field.path, stored.of_record(store, entry.id).get(field.path)
    old, typed = value_at(before.fields, path), entry.fixed.get(path)
    seen = before.evidence.get(path)
    printed = own.printed if own else old if seen and seen["text"] else None
    if own:
        stored.delete(store, own)
    if not (entry.schema and _is_preferred(printed, typed, entry.reading.evidence[path]["text"])):
        return
    printed, typed = str(printed), str(typed)
    alike = _is_respelling(printed, typed)
    layout = None if alike and field.role in ("sender", "recipient") else entry.reading.layout or ""
    if alike or field.role == "sender":
        stored.save(store, Spelling(entry.id, path, entry.schema, printed, typed, layout))
        contradictions.propose_spelling(store, entry, path, old, layout)
    if alike and seen:
        entry.reading.evidence[path].update({"page": seen["page"], "box": seen["box"], "text": seen["text"]})


def undo(store: Store, entry: Entry) -> None:
    """Bring the record's spellings into line with its values, once an edit is taken back."""
    for path, own in stored.of_record(store, entry.id).items():
        if (typed := entry.fixed.get(path)) in (None, own.printed):
            stored.delete(store, own)
        else:
            stored.save(store, own._replace(typed=typed))


def _is_preferred(printed: Any, typed: Any, found: str | None) -> bool:
    """Not if the typed text was `found` elsewhere on the page. Then the old value was from the wrong place."""
    texts = isinstance(printed, str) and isinstance(typed, str) and printed != typed
    return texts and (not found or names.spelling(printed) == names.spelling(typed))


def _is_respelling(printed: str, typed: str) -> bool:
    digits = [[letter for letter in name if letter.isdigit()] for name in (printed, typed)]
    same_digits = digits[0] == digits[1] or not all(digits)
    return same_digits and fuzz.partial_ratio(names.stem(printed), names.stem(typed)) >= _RESPELLED
