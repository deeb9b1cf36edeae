"""Save a record among the others: the same document is exported once, and a near miss goes to a person."""

import re
import unicodedata
from decimal import Decimal, InvalidOperation
from typing import Any

from pipeline.record import value_at
from pipeline.schema import Schema
from pipeline.store import Entry, Store, files
from pipeline.store.entry import fingerprint

_OTHER = "SELECT id FROM records INDEXED BY {} WHERE status = 'accepted' AND id != ? AND {} ORDER BY n LIMIT 1"
_SAME_DOCUMENT = _OTHER.format("records_digest", "digest = ? AND schema = ? AND part || ? != ''")
_SAME_WHOLE_KEY = _OTHER.format("records_key", "key = ? AND whole_key = ?")
_SAME_KEY = _OTHER.format("records_key", "key = ?")
_AFFECTED = """n IN (
    SELECT n FROM records WHERE key = ? UNION SELECT n FROM records WHERE key = ?
    UNION SELECT n FROM records WHERE digest = ? UNION SELECT n FROM records WHERE duplicate_of = ?
) AND +status != 'accepted' AND id != ?"""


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


def set_keys(entry: Entry, schema: Schema | None) -> None:
    """A key with a null in it matches nothing."""
    entry.key = entry.whole_key = None
    if schema and schema.key:
        own, also = (
            [comparable(value_at(entry.reading.fields, p), f.kind) for p in paths if (f := schema.field(p))]
            for paths in (schema.key.fields, schema.key.also)
        )
        if all(own):
            entry.key = fingerprint(schema.name, own)
            entry.whole_key = fingerprint(entry.key, also) if all(also) else None


def save(store: Store, entry: Entry, packed: bytes | None = None, data: bytes | None = None) -> list[str]:
    """Write the entry, in the caller's transaction. Gives the other records whose state that changed."""
    query = "SELECT status = 'accepted', key, whole_key FROM records WHERE id = ?"
    was = store.db.execute(query, (entry.id,)).fetchone() or (False, None, None)
    # Of two records that were both let through, reading the first again must not make it the second's duplicate.
    stays = was == (True, entry.key, entry.whole_key) and entry.verdict == "accepted" and not entry.clash
    if stays:
        entry.status, entry.duplicate_of = "accepted", None
    else:
        _place(store, entry)
    store.save(entry, packed)
    files.keep_original(store, entry, data)
    if stays or not (was[0] or entry.status == "accepted"):
        return []
    return _look_again(store, entry, was[1])


def remove(store: Store, entry: Entry) -> list[str]:
    store.db.execute("DELETE FROM records WHERE id = ?", (entry.id,))
    files.keep_original(store, entry)
    return _look_again(store, entry, entry.key)


def _place(store: Store, entry: Entry) -> None:
    """Only an accepted record can be the first, so a doubtful reading never hides a good one."""
    entry.status, entry.duplicate_of, entry.clash = entry.verdict, None, None
    if entry.not_duplicate or entry.verdict in ("skipped", "failed"):
        return
    first = store.value(_SAME_DOCUMENT, entry.id, entry.digest, entry.schema, entry.part)
    if first := first or store.value(_SAME_WHOLE_KEY, entry.id, entry.key, entry.whole_key):
        entry.status, entry.duplicate_of = "duplicate", first
    elif clash := store.value(_SAME_KEY, entry.id, entry.key):
        entry.status, entry.clash = "retry" if entry.verdict == "retry" else "review", clash


def _look_again(store: Store, entry: Entry, old_key: str | None) -> list[str]:
    changed = []
    others = list(store.entries(_AFFECTED, old_key, entry.key, entry.digest, entry.id, entry.id))
    for other in sorted(others, key=lambda other: other.verdict != "accepted"):
        before = other.status, other.duplicate_of, other.clash
        _place(store, other)
        if (after := (other.status, other.duplicate_of, other.clash)) != before:
            store.db.execute(
                "UPDATE records SET (status, duplicate_of, clash) = (?, ?, ?) WHERE id = ?", (*after, other.id)
            )
            files.keep_original(store, other)
            changed.append(other.id)
    return changed
