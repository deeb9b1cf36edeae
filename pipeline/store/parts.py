"""The records of one file, which is known by the hash of its bytes."""

from collections.abc import Iterator

from pipeline.store.entry import Entry
from pipeline.store.records import Store

_READABLE = "hash = ? AND verdict != 'failed'"


def readable(store: Store, hash: str) -> Iterator[Entry]:
    return store.entries(_READABLE, hash)


def first_of_part(store: Store, entry: Entry) -> Entry | None:
    """The stored record of the entry's own part."""
    return next(store.entries(f"{_READABLE} AND part = ?", entry.hash, entry.part), None)


def was_read(store: Store, entry: Entry) -> bool:
    """The entry's part, or one within it, has a record."""
    where = f"{_READABLE} AND (part = ? OR instr(part, ?) = 1)"
    return bool(store.ids(where, entry.hash, entry.part, _prefix(entry)))


def attachments(store: Store, body: Entry) -> Iterator[Entry]:
    """The records within a mail that fit a schema."""
    where = "hash = ? AND +schema NOT NULL AND id != ? AND substr(part, 1, ?) = ?"
    return store.entries(where, body.hash, body.id, len(_prefix(body)), _prefix(body))


def failed_ids(store: Store, hash: str) -> list[str]:
    return store.ids("hash = ? AND verdict = 'failed'", hash)


def count_fitting(store: Store, hash: str) -> int:
    """How many of its records fit a schema."""
    return len(store.ids("hash = ? AND +verdict NOT IN ('failed', 'skipped')", hash))


def delete_failure(store: Store, id: str) -> None:
    store.db.execute("DELETE FROM records WHERE id = ? AND verdict = 'failed'", (id,))


def _prefix(entry: Entry) -> str:
    return f"{entry.part}/" if entry.part else ""
