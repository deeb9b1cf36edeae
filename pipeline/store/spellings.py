"""Names that people typed in place of the printed ones."""

from typing import NamedTuple

from pipeline.store.records import Store


class Spelling(NamedTuple):
    record: str
    path: str
    schema: str
    printed: str
    typed: str
    layout: str | None
    """The only one in which it holds. None for all."""


def save(store: Store, spelling: Spelling) -> None:
    store.db.execute("REPLACE INTO spellings VALUES (?, ?, ?, ?, ?, ?)", spelling)


def delete(store: Store, spelling: Spelling) -> None:
    store.db.execute("DELETE FROM spellings WHERE record = ? AND path = ?", spelling[:2])


def of_record(store: Store, id: str) -> dict[str, Spelling]:
    """By path."""
    return {row[1]: Spelling(*row) for row in store.db.execute("SELECT * FROM spellings WHERE record = ?", (id,))}


def preferred(store: Store, schema: str, path: str, printed: str, layout: str | None) -> str | None:
    """What was typed for it last."""
    query = """SELECT typed FROM spellings WHERE printed = ? AND schema = ? AND path = ?
        AND (layout IS NULL OR layout = ?) ORDER BY rowid DESC LIMIT 1"""
    return next(iter(store.column(query, printed, schema, path, layout)), None)


def printed_as(store: Store, typed: str) -> list[str]:
    return store.column("SELECT DISTINCT printed FROM spellings WHERE typed = ?", typed)
