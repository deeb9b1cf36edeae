"""Records that share a key or a document: the queries behind duplicates and clashes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from pipeline.store.entry import Entry
from pipeline.store.records import Store

_FIRST = "SELECT id FROM records INDEXED BY {} WHERE status = 'accepted' AND id != ? AND {} ORDER BY n LIMIT 1"


class Standing(NamedTuple):
    accepted: bool = False
    key: str | None = None
    whole_key: str | None = None
    clash: str | None = None


def standing(store: Store, id: str) -> Standing:
    """How a record stands among the others as it is stored now."""
    query = "SELECT status = 'accepted', key, whole_key, clash FROM records WHERE id = ?"
    return Standing(*store.db.execute(query, (id,)).fetchone() or ())


def same_document(store: Store, entry: Entry) -> str | None:
    """The first accepted record of the same attachment."""
    query = _FIRST.format("records_digest", "digest = ? AND schema = ? AND part || ? != ''")
    return store.value(query, entry.id, entry.digest, entry.schema, entry.part)  # type: ignore[no-any-return]


def same_key(store: Store, entry: Entry) -> str | None:
    """The first accepted record with the entry's key."""
    return store.value(_FIRST.format("records_key", "key = ?"), entry.id, entry.key)  # type: ignore[no-any-return]


def same_whole_key(store: Store, entry: Entry) -> list[tuple[str, dict[str, Any]]]:
    """The id and fields of each record that the entry may be a duplicate of.

    Of two that wait only for a clash the older is the first, so that they never point to each other.
    """
    query = """SELECT id, fields FROM records INDEXED BY records_key
        WHERE key = :key AND whole_key = :whole_key AND id != :id AND (
            status = 'accepted' OR verdict = 'accepted' AND clash NOT NULL
            AND (:verdict != 'accepted' OR coalesce(n < (SELECT n FROM records WHERE id = :id), 1))
        ) ORDER BY status != 'accepted', n"""
    return [(id, orjson.loads(fields)) for id, fields in store.db.execute(query, vars(entry))]


def affected(store: Store, entry: Entry, old_key: str | None) -> Iterator[Entry]:
    """The records whose state may change when the entry becomes accepted, or stops being so."""
    where = """n IN (
        SELECT n FROM records WHERE key = ? UNION SELECT n FROM records WHERE key = ?
        UNION SELECT n FROM records WHERE digest = ? UNION SELECT n FROM records WHERE duplicate_of = ?
    ) AND +status != 'accepted' AND id != ?"""
    return store.entries(where, old_key, entry.key, entry.digest, entry.id, entry.id)


def followers(store: Store, entry: Entry) -> Iterator[Entry]:
    """The records that are, or may become, the entry's duplicates."""
    where = """n IN (
        SELECT n FROM records WHERE key = ? AND whole_key = ? UNION SELECT n FROM records WHERE duplicate_of = ?
    ) AND +status != 'accepted' AND id != ?"""
    return store.entries(where, entry.key, entry.whole_key, entry.id, entry.id)


def save_status(store: Store, entry: Entry) -> None:
    """Without a new revision, as its own reading is the same."""
    query = "UPDATE records SET (status, duplicate_of, clash) = (?, ?, ?) WHERE id = ?"
    store.db.execute(query, (entry.status, entry.duplicate_of, entry.clash, entry.id))


def unsettle(store: Store, id: str) -> None:
    """Have the record's next saving compare it with the others again."""
    store.db.execute("UPDATE records SET whole_key = '' WHERE id = ?", (id,))
