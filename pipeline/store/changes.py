"""When each exported row last came, changed or went."""

from collections.abc import Iterator

from pipeline.store.database import Database


def cursor(store: Database) -> int:
    """The number of the last change, or 0."""
    return store.value("SELECT max(seq) FROM changes") or 0


def last_of(store: Database, schema: str) -> int | None:
    return store.value("SELECT max(seq) FROM changes WHERE schema = ?", schema)  # type: ignore[no-any-return]


def confidence_and_review(store: Database, id: str) -> tuple[float | None, bool]:
    """A record's confidence, and whether a person has confirmed or corrected its values."""
    confidence, reviewed = store.db.execute("SELECT confidence, reviewed FROM records WHERE id = ?", (id,)).fetchone()
    return confidence, bool(reviewed)


def withdrawn(store: Database, since: int) -> Iterator[tuple[str, str]]:
    """The id and schema of each row that went after a cursor."""
    query = """SELECT id, schema FROM changes c WHERE seq > ? AND NOT EXISTS
        (SELECT 1 FROM records WHERE id = c.id AND +schema = c.schema AND +status = 'accepted') ORDER BY seq"""
    return store.db.execute(query, (since,))


def accepted(store: Database, schema: str) -> int:
    """How many rows an export of the schema has."""
    return int(store.value("SELECT count(*) FROM records WHERE status = 'accepted' AND schema = ?", schema))
