"""Which sender each name, tax number and account belongs to. Only records whose reading passed say so."""

from collections.abc import Iterable
from typing import NamedTuple

from pipeline.store.records import Store


class KnownSender(NamedTuple):
    sender: str
    has_tax_id: bool


def first_with(store: Store, mark: str, but: str) -> KnownSender | None:
    """The sender of the oldest record with this mark, other than the record `but`."""
    query = """SELECT sender, EXISTS (SELECT 1 FROM sender_marks WHERE n = m.n AND mark GLOB 'tax_id:*')
        FROM sender_marks m CROSS JOIN records USING (n) WHERE mark = ? AND id != ? ORDER BY m.n LIMIT 1"""
    row = store.db.execute(query, (mark, but)).fetchone()
    return KnownSender(*row) if row else None


def save(store: Store, id: str, sender: str | None, marks: Iterable[str]) -> None:
    """Give a stored record its sender, and the marks by which it makes that sender known."""
    n = store.value("SELECT n FROM records WHERE id = ?", id)
    store.db.execute("UPDATE records SET sender = ?1 WHERE n = ?2 AND sender IS NOT ?1", (sender, n))
    store.db.execute("DELETE FROM sender_marks WHERE n = ?", (n,))
    store.db.executemany("INSERT OR IGNORE INTO sender_marks VALUES (?, ?)", [(mark, n) for mark in marks])
