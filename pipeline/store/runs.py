"""The runs' summaries, and what a run's records came to."""

from collections.abc import Iterable

from pipeline.record import Status
from pipeline.store.database import Database, to_json


def add(store: Database, summary: str) -> None:
    store.db.execute("INSERT INTO runs (summary) VALUES (?)", (summary,))


def next_number(store: Database) -> int:
    return (store.value("SELECT max(n) FROM runs") or 0) + 1


def results(store: Database, ids: Iterable[str]) -> list[tuple[Status, int]]:
    """The status and the model calls of each of these records that is stored."""
    query = "SELECT status, model_calls FROM records WHERE id IN (SELECT value FROM json_each(?)) ORDER BY n"
    return store.db.execute(query, (to_json(list(ids)),)).fetchall()
