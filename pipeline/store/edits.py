"""What people did to records, with what undoing it puts back."""

from datetime import datetime
from typing import Any

import orjson

from pipeline.store.database import Database, to_json


def add(
    store: Database,
    record: str,
    who: str,
    action: str,
    changes: dict[str, Any],
    before: dict[str, Any] | None,
    **details: Any,
) -> None:
    """Without `before`, it cannot be undone."""
    at = datetime.now().astimezone().isoformat(timespec="seconds")
    row = record, at, who, action, to_json(changes), before and to_json(before), to_json(details)
    store.db.execute(
        "INSERT INTO edits (record, at, who, action, changes, before, details) VALUES (?, ?, ?, ?, ?, ?, ?)", row
    )


def take_back_last(store: Database, record: str) -> tuple[dict[str, Any], dict[str, Any]] | None:
    """The `changes` and `before` of the last edit that can be undone, which it then no longer can."""
    query = "SELECT n, changes, before FROM edits WHERE record = ? AND before NOT NULL ORDER BY n DESC"
    if (row := store.db.execute(query, (record,)).fetchone()) is None:
        return None
    store.db.execute("UPDATE edits SET before = NULL WHERE n = ?", (row[0],))
    return orjson.loads(row[1]), orjson.loads(row[2])


def last(store: Database, record: str) -> int | None:
    """The number of the record's last edit that can be undone."""
    number: int | None = store.value("SELECT max(n) FROM edits WHERE record = ? AND before NOT NULL", record)
    return number


def is_undone(store: Database, number: int | None) -> bool:
    return bool(store.value("SELECT before IS NULL FROM edits WHERE n = ?", number))
