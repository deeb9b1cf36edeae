"""A schema's tables in the database: made, changed without loss, and noted in the table `rowmill_tables`."""

import datetime as dt
import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from itertools import count
from typing import NamedTuple

import polars as pl
from pydantic import AwareDatetime

from pipeline.errors import StoreError
from pipeline.export.database.connections import TYPES, DatabaseConnection, quoted
from pipeline.export.dataset import Dataset
from pipeline.export.tables import FlatTable
from pipeline.export.types import NUMBER, scalar, typed
from pipeline.schema import Field

NAME_BYTES = 63
"""PostgreSQL cuts a longer name short, and two might then be the same."""

_NOTES = """CREATE TABLE rowmill_tables (
    name TEXT PRIMARY KEY, schema_name TEXT NOT NULL, origin TEXT NOT NULL, last_change BIGINT NOT NULL,
    key_columns TEXT NOT NULL, column_types TEXT NOT NULL)"""


class TableNote(NamedTuple):
    """What the database remembers of a table that we made."""

    name: str
    schema: str
    origin: str
    cursor: int
    key: list[str]
    """The record's id comes first."""
    types: dict[str, str]
    """Also of the columns that the schema no longer has."""


@dataclass(frozen=True)
class SqlTable:
    flat: FlatTable
    unfit: Field | None
    """The records' own table has this column too."""

    @property
    def name(self) -> str:
        return _short(self.flat.name)

    @property
    def key(self) -> list[str]:
        return [_short(name) for name in self.flat.key]

    @property
    def types(self) -> dict[str, str]:
        fields = self.flat.columns | ({self.unfit.name: self.unfit} if self.unfit else {})
        return {_short(name): TYPES[f.type if f.type is AwareDatetime else scalar(f)] for name, f in fields.items()}

    def definition(self) -> str:
        columns = ", ".join(f"{quoted(name)} {kind}" for name, kind in self.types.items())
        return f"({columns}, PRIMARY KEY ({quoted(*self.key)}))"

    def rows(self, batch: pl.DataFrame) -> pl.DataFrame:
        rows = self.flat.rows(batch)
        rows = rows.select(_cell(field, pl.col(name)).alias(name) for name, field in self.flat.columns.items())
        return (rows.with_columns(batch[self.unfit.name]) if self.unfit else rows).rename(_short)


def sql_tables(data: Dataset) -> list[SqlTable]:
    """The records' own table first."""
    return [SqlTable(table, None if index else data.unfit) for index, table in enumerate(data.tables)]


def read_notes(db: DatabaseConnection) -> dict[str, TableNote]:
    """Of the tables that are still there."""
    if not db.columns("rowmill_tables"):
        db.execute(_NOTES)
    rows = db.execute("SELECT name, schema_name, origin, last_change, key_columns, column_types FROM rowmill_tables")
    return {
        name: TableNote(name, schema, origin, cursor, json.loads(key), json.loads(types))
        for name, schema, origin, cursor, key, types in rows
        if db.columns(name)
    }


def write_note(db: DatabaseConnection, note: TableNote) -> None:
    db.execute(f"DELETE FROM rowmill_tables WHERE name = {db.parameter}", [note.name])
    values = [*note[:4], json.dumps(note.key), json.dumps(note.types)]
    db.execute(f"INSERT INTO rowmill_tables VALUES ({', '.join([db.parameter] * len(values))})", values)


def prepare(db: DatabaseConnection, table: SqlTable, notes: dict[str, TableNote], new: TableNote) -> bool:
    """Give the table its columns, and keep `notes` true. True if it changed, so that every row must be written.

    Nothing is dropped: a column of another type, or a table with another key, is renamed out of the way.
    """
    old = notes.get(table.name)
    _refuse_if_taken(db, new, old)
    if old and old.key != table.key:
        aside = _aside(table.name, notes)
        db.execute(f"ALTER TABLE {quoted(table.name)} RENAME TO {quoted(aside)}")
        notes[aside], old = old._replace(name=aside), None
    if old is None:
        db.execute(f"CREATE TABLE {quoted(table.name)} {table.definition()}")
        notes[table.name] = new
        return True
    present = db.columns(table.name)
    wanted = {name: kind for name, kind in table.types.items() if name not in present or old.types.get(name) != kind}
    for name, kind in wanted.items():
        if name in present:
            db.execute(f"ALTER TABLE {quoted(table.name)} RENAME {quoted(name)} TO {quoted(_aside(name, present))}")
        db.execute(f"ALTER TABLE {quoted(table.name)} ADD {quoted(name)} {kind}")
    notes[table.name] = old._replace(types=old.types | table.types)
    return bool(wanted)


def _refuse_if_taken(db: DatabaseConnection, new: TableNote, old: TableNote | None) -> None:
    """Keeping the table equal to our records would delete someone else's rows."""
    if old is None and db.columns(new.name):
        raise StoreError(
            f"The database has a table {new.name} that Rowmill did not make. Rename it, or give --db another database."
        )
    if old and old.schema != new.schema:
        raise StoreError(f"The schemas {old.schema} and {new.schema} both have a table {new.name}. Rename one schema.")
    if old and old.origin not in (new.origin, ""):
        raise StoreError(
            f"The table {new.name} is kept by another OUT. Give --db another database, or let this OUT replace its "
            "rows with: UPDATE rowmill_tables SET origin = ''"
        )


def _aside(name: str, taken: Collection[str]) -> str:
    return next(free for number in count(1) if (free := _short(f"{name}_old_{number}")) not in taken)


def _short(name: str) -> str:
    data = name.encode()
    if len(data) <= NAME_BYTES:
        return name
    mark = f"_{hashlib.sha256(data).hexdigest()[:8]}"
    return data[: NAME_BYTES - len(mark)].decode(errors="ignore") + mark


def _cell(field: Field, text: pl.Expr) -> pl.Expr:
    """A value as both databases take it, and null where its type cannot hold it."""
    kind = scalar(field)
    if kind is str:
        return text.str.replace_all("\0", "\ufffd", literal=True)  # PostgreSQL's text has no NUL.
    if kind is Decimal:
        return pl.when(text.str.contains(NUMBER)).then(text)
    return typed(field, text).dt.to_string() if kind in (dt.date, dt.time, dt.datetime) else typed(field, text)
