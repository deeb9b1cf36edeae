"""Keep a schema's tables equal to its accepted records.

Rows and cursor change in one transaction, so an export that is cut off has done nothing. Rows are updated in place,
which keeps the columns that the schema no longer has, those that the user added, and the keys that refer to them.
"""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path

import polars as pl

from pipeline.database_url import DatabaseUrl
from pipeline.export.database.connections import DatabaseConnection, quoted, transaction
from pipeline.export.database.tables import SqlTable, TableNote, prepare, read_notes, sql_tables, write_note
from pipeline.export.dataset import Dataset
from pipeline.export.target import Feed

log = logging.getLogger(__name__)

_NEW, _TOUCHED = "rowmill_new", "rowmill_touched"
"""Temporary tables: one table's rows as they should be, and the ids of the records whose rows may be out of date."""


class DatabaseTarget:
    """`on_connected` is called each time that the database has let us in, before anything is written."""

    def __init__(self, url: DatabaseUrl, on_connected: Callable[[], None] = lambda: None) -> None:
        self._url, self._on_connected = url, on_connected

    def update(self, feed: Feed) -> list[Path]:
        with transaction(self._url) as db:
            self._on_connected()
            with feed.steady():
                written = _catch_up(db, feed)
        log.info("%s: wrote %d record%s of %s.", self._url.public, written, "s" * (written != 1), feed.name)
        return []


def _catch_up(db: DatabaseConnection, feed: Feed) -> int:
    """Gives how many records were written."""
    tables, notes = sql_tables(_dataset(feed)), read_notes(db)
    reshaped = [
        prepare(db, table, notes, TableNote(table.name, feed.name, feed.origin, 0, table.key, table.types))
        for table in tables
    ]
    own = [note for note in notes.values() if note.schema == feed.name]
    since = 0 if any(reshaped) else _cursor([notes[table.name] for table in tables], feed)
    written = _write(db, feed, own, since)
    if since and _count(db, tables[0]) != feed.count():  # Someone has deleted or added rows.
        written = _write(db, feed, own, 0)
    current = {table.name for table in tables}
    for note in own:  # A list that comes back into the schema has missed the changes meanwhile.
        write_note(db, note._replace(origin=feed.origin, cursor=feed.cursor() if note.name in current else 0))
    return written


def _dataset(feed: Feed) -> Dataset:
    return Dataset(feed.name, feed.schema, feed.enriched)


def _cursor(notes: list[TableNote], feed: Feed) -> int:
    """Up to where the tables have every change. A store that was put back from a backup is behind them."""
    known = all(note.origin == feed.origin and note.cursor <= feed.cursor() for note in notes)
    return min(note.cursor for note in notes) if known else 0


def _write(db: DatabaseConnection, feed: Feed, notes: list[TableNote], since: int) -> int:
    """Apply what happened after a cursor, and count the records that came or changed."""
    with _dataset(feed) as data:
        data.load(feed.records(since))
        main, *lists = sql_tables(data)
        db.execute(f"CREATE TEMPORARY TABLE {_TOUCHED} (id TEXT)")
        if since:
            db.load(_TOUCHED, pl.DataFrame({"id": list(feed.withdrawn(since))}, {"id": pl.String}))
        else:
            db.execute(f"INSERT INTO {_TOUCHED} SELECT {quoted(main.key[0])} FROM {quoted(main.name)}")
        written = 0
        for batch in data.frames():
            db.load(_TOUCHED, batch.select(id=batch.to_series()))
            written += batch.height
        db.execute(f"ANALYZE {_TOUCHED}")
        for table in (main, *lists):
            _merge(db, table, map(table.rows, data.frames()))
        current = {table.name for table in (main, *lists)}
        for note in notes:
            if note.name not in current:
                _drop_orphans(db, note, main)
        db.execute(f"DROP TABLE {_TOUCHED}")
    return written


def _merge(db: DatabaseConnection, table: SqlTable, batches: Iterable[pl.DataFrame]) -> None:
    """Make the touched records' rows equal to `batches`."""
    name, columns = quoted(table.name), quoted(*table.types)
    if not db.execute(f"SELECT 1 FROM {name} LIMIT 1"):  # The first load is the largest, and has nothing to compare.
        for rows in batches:
            db.load(table.name, rows)
        return
    db.execute(f"CREATE TEMPORARY TABLE {_NEW} {table.definition()}")
    for rows in batches:
        db.load(_NEW, rows)
    db.execute(f"ANALYZE {_NEW}")
    same_key = " AND ".join(f"{_NEW}.{quoted(column)} = {name}.{quoted(column)}" for column in table.key)
    db.execute(
        f"DELETE FROM {name} WHERE {quoted(table.key[0])} IN (SELECT id FROM {_TOUCHED})"
        f" AND NOT EXISTS (SELECT 1 FROM {_NEW} WHERE {same_key})"
    )
    updates = ", ".join(f"{quoted(each)} = excluded.{quoted(each)}" for each in table.types if each not in table.key)
    db.execute(  # Without a WHERE, SQLite would take ON for the start of a join.
        f"INSERT INTO {name} ({columns}) SELECT {columns} FROM {_NEW} WHERE true"
        f" ON CONFLICT ({quoted(*table.key)}) DO UPDATE SET {updates}"
    )
    db.execute(f"DROP TABLE {_NEW}")


def _drop_orphans(db: DatabaseConnection, former: TableNote, main: SqlTable) -> None:
    """The table of a list that the schema no longer has keeps its rows for as long as their records stay."""
    id = f"{quoted(former.name)}.{quoted(former.key[0])}"
    db.execute(
        f"DELETE FROM {quoted(former.name)} WHERE {id} IN (SELECT id FROM {_TOUCHED})"
        f" AND NOT EXISTS (SELECT 1 FROM {quoted(main.name)} kept WHERE kept.{quoted(main.key[0])} = {id})"
    )


def _count(db: DatabaseConnection, table: SqlTable) -> int:
    return int(db.execute(f"SELECT count(*) FROM {quoted(table.name)}")[0][0])
