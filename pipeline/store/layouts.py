"""The learned layouts, as JSON text, and the records that each has read."""

from collections.abc import Collection
from typing import Any

from pipeline.store.database import to_json
from pipeline.store.records import Store

_RECORDS = "layout = ? AND +schema = ?"


def load(store: Store, schema: str, layout: str) -> str | None:
    return store.value("SELECT data FROM layouts WHERE schema = ? AND id = ?", schema, layout)  # type: ignore[no-any-return]


def load_all(store: Store, schema: str) -> list[tuple[str, str]]:
    """Each one's id and data."""
    return store.db.execute("SELECT id, data FROM layouts WHERE schema = ?", (schema,)).fetchall()


def save(store: Store, schema: str, layout: str, data: str) -> None:
    store.db.execute("REPLACE INTO layouts VALUES (?, ?, ?)", (schema, layout, data))


def delete(store: Store, schema: str, layout: str) -> None:
    store.db.execute("DELETE FROM layouts WHERE schema = ? AND id = ?", (schema, layout))


def matching(store: Store, start: str) -> list[tuple[str, str]]:
    """The schema and id of each layout whose id starts with this, or that is `SCHEMA/ID`."""
    query = "SELECT schema, id FROM layouts WHERE instr(id, ?) = 1 OR schema || '/' || id = ?"
    return store.db.execute(query, (start, start)).fetchall()


def overview(store: Store) -> list[tuple[str, str, int, int, str | None]]:
    """Each one's id, schema, records, records that needed no model, and an example. The most used first."""
    query = """SELECT l.id, l.schema, count(r.n), count(r.n) FILTER (WHERE r.model_calls = 0), min(r.source)
        FROM layouts l LEFT JOIN records r ON r.layout = l.id AND r.schema = l.schema
        GROUP BY 1, 2 ORDER BY 3 DESC, 1"""
    return store.db.execute(query).fetchall()


def mark_stale(store: Store, schema: str, layout: str) -> None:
    store.db.execute("UPDATE records SET stale = 1 WHERE layout = ? AND schema = ? AND NOT stale", (layout, schema))


def record_ids(store: Store, schema: str, layout: str) -> list[str]:
    return store.ids(_RECORDS, layout, schema)


def corrected_ids(store: Store, schema: str, layout: str) -> list[str]:
    """Its records that hold a person's values."""
    return store.ids(f"{_RECORDS} AND fixed != '{{}}' AND NOT rejected", layout, schema)


def stale_ids(store: Store, schema: str | None, layouts: Collection[str], like: str, *, accepted: bool) -> list[str]:
    """Those of the sender of the record `like` come first. Then the newest accepted ones do, or the oldest others."""
    query = """SELECT id FROM records WHERE layout IN (SELECT value FROM json_each(?1)) AND +schema = ?2
        AND +stale AND NOT rejected AND (+status = 'accepted') = ?3
        ORDER BY sender IS NOT (SELECT sender FROM records WHERE id = ?4), iif(?3, -n, n)"""
    return store.column(query, to_json(list(layouts)), schema, accepted, like)


def any_record_holds(store: Store, schema: str, layout: str, value: Any) -> bool:
    query = f"SELECT 1 FROM records WHERE {_RECORDS} AND instr(fields, ?)"
    return bool(store.value(query, layout, schema, to_json(value)))


def move_records(store: Store, schema: str, layout: str, to: str | None) -> None:
    store.db.execute(f"UPDATE records SET layout = ? WHERE {_RECORDS}", (to, layout, schema))


def erase_from_edits(store: Store, schema: str, layout: str) -> None:
    """Drop the copies of it that were kept for undoing edits."""
    edits = f"record IN (SELECT id FROM records WHERE {_RECORDS})"
    store.db.execute(f"UPDATE edits SET before = json_remove(before, '$.layout') WHERE {edits}", (layout, schema))
