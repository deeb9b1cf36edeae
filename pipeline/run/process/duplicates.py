"""Save a record among the others: the same document is exported once, and a near miss goes to a person."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from typing import Any

from rapidfuzz import fuzz

from pipeline.record import value_at
from pipeline.run.process import senders
from pipeline.schema import Field, Schema
from pipeline.store import Entry, Store, files, keys
from pipeline.store.entry import fingerprint

_ALIKE = {"currency": 100, "recipient": 90}
"""By role, how alike (of 100) the values of duplicates must be. OCR may slip in a name."""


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


def key_part(fields: dict[str, Any], field: Field, path: str) -> str:
    """As `comparable`, but a break between digits counts: 1-11 is not 11-1, while A-17 is A17."""
    if (value := value_at(fields, path)) is None or field.kind not in ("identifier", "text"):
        return comparable(value, field.kind)
    groups = re.split(r"(?<=\d)[\W_]+(?=\d)", unicodedata.normalize("NFKC", str(value)))
    return "-".join(comparable(piece, field.kind) for piece in groups)


def keep_roles(store: Store, schema: Schema) -> None:
    """Records are compared also where their schema's code is not at hand."""
    store.put(f"roles:{schema.name}", {role: field.path for role in _ALIKE if (field := schema.role(role))})
    senders.keep_paths(store, schema)


def set_keys(entry: Entry, schema: Schema | None) -> None:
    """A key with a null in it matches nothing."""
    entry.key = entry.whole_key = None
    if schema and schema.key:
        own, also = (
            [key_part(entry.reading.fields, f, p) for p in paths if (f := schema.field(p))]
            for paths in (schema.key.fields, schema.key.also)
        )
        if all(own):
            entry.key = fingerprint(schema.name, own)
            entry.whole_key = fingerprint(entry.key, also) if all(also) else None


def save(store: Store, entry: Entry, packed: bytes | None = None, data: bytes | None = None) -> list[str]:
    """Write the entry, in the caller's transaction. Gives the other records whose state that changed."""
    was, entry.sender = keys.standing(store, entry.id), senders.identify(store, entry)
    # Of two records that were both let through, reading the first again must not make it the second's duplicate.
    stays = (
        was.accepted
        and (was.key, was.whole_key) == (entry.key, entry.whole_key)
        and entry.verdict == "accepted"
        and not entry.clash
    )
    if stays:
        entry.status, entry.duplicate_of = "accepted", None
    else:
        _place(store, entry)
    store.save(entry, packed)
    senders.remember(store, entry)
    files.keep_original(store, entry, data)
    if not stays and (was.accepted or entry.status == "accepted"):
        return _look_again(store, keys.affected(store, entry, was.key))
    if stays or was.clash or entry.clash:
        return _look_again(store, keys.followers(store, entry))
    return []


def remove(store: Store, entry: Entry) -> list[str]:
    store.delete(entry.id)
    files.keep_original(store, entry)
    return _look_again(store, keys.affected(store, entry, entry.key))


def _place(store: Store, entry: Entry) -> None:
    """Only a record whose own reading passed can be the first, so a doubtful reading never hides a good one."""
    entry.status, entry.duplicate_of, entry.clash = entry.verdict, None, None
    if entry.not_duplicate or entry.verdict in ("skipped", "failed"):
        return
    first = keys.same_document(store, entry)
    first = first or _first_by_key(store, entry)
    if first := first or (keys.same_key(store, entry) if entry.confirmed_duplicate else None):
        entry.status, entry.duplicate_of = "duplicate", first
    elif clash := keys.same_key(store, entry):
        entry.status, entry.clash = "retry" if entry.verdict == "retry" else "review", clash


def _first_by_key(store: Store, entry: Entry) -> str | None:
    return next((id for id, fields in keys.same_whole_key(store, entry) if _agree(store, entry, fields)), None)


def _agree(store: Store, entry: Entry, fields: dict[str, Any]) -> bool:
    """A value that only one of the two has is no difference."""
    for role, path in store.get(f"roles:{entry.schema}", {}).items():
        ours, theirs = (comparable(value_at(each, path), "text") for each in (entry.reading.fields, fields))
        if ours and theirs and fuzz.ratio(ours, theirs) < _ALIKE[role]:
            return False
    return True


def _look_again(store: Store, others: Iterable[Entry]) -> list[str]:
    changed = []
    for other in sorted(others, key=lambda other: other.verdict != "accepted"):
        before = other.status, other.duplicate_of, other.clash
        _place(store, other)
        if (other.status, other.duplicate_of, other.clash) != before:
            keys.save_status(store, other)
            files.keep_original(store, other)
            changed.append(other.id)
    return changed
