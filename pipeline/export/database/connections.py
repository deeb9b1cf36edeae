"""What differs between the databases: how to connect, lock and load rows."""

import datetime as dt
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any, ClassVar, Protocol

import polars as pl
from pydantic import AwareDatetime

from pipeline.database_url import DatabaseUrl
from pipeline.errors import StoreError, how_to_install
from pipeline.permissions import make_file

CONNECT_SECONDS, LOCK_SECONDS = 10, 60
"""A night's run must end, even if the server is away or someone has left a transaction open."""


class DatabaseConnection(Protocol):
    """Within one transaction."""

    parameter: ClassVar[str]

    def execute(self, query: str, values: Sequence[Any] | None = None) -> list[Any]: ...

    def columns(self, table: str) -> list[str]:
        """No columns where there is no such table."""

    def load(self, table: str, rows: pl.DataFrame) -> None:
        """Add rows, whose columns have the table's names."""


def quoted(*names: str) -> str:
    return ", ".join('"' + name.replace('"', '""') + '"' for name in names)


def transaction(url: DatabaseUrl) -> AbstractContextManager[DatabaseConnection]:
    """All or nothing, and one export at a time. The database's errors come as StoreError."""
    return _sqlite(url, url.file) if url.file else _postgres(url)


def _not_updated(url: DatabaseUrl, error: Exception) -> StoreError:
    cause = " ".join(str(error).split()).rstrip(".?")
    return StoreError(
        f"The database {url.public} was left as it was: {cause}. "
        "The records are safe in OUT: remove the cause, then run `rowmill export --db URL`."
    )


TYPES: dict[object, str] = {
    str: "TEXT",
    bool: "BOOLEAN",
    int: "BIGINT",
    float: "DOUBLE PRECISION",
    Decimal: "NUMERIC",
    dt.date: "DATE",
    dt.time: "TIME",
    dt.datetime: "TIMESTAMP",
    AwareDatetime: "TIMESTAMPTZ",
}


class _Sqlite:
    parameter: ClassVar[str] = "?"

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def execute(self, query: str, values: Sequence[Any] | None = None) -> list[Any]:
        return self._connection.execute(query, values or ()).fetchall()

    def columns(self, table: str) -> list[str]:
        return [name for (name,) in self.execute("SELECT name FROM pragma_table_info(?)", [table])]

    def load(self, table: str, rows: pl.DataFrame) -> None:
        marks = ", ".join("?" * rows.width)
        self._connection.executemany(
            f"INSERT INTO {quoted(table)} ({quoted(*rows.columns)}) VALUES ({marks})", rows.iter_rows()
        )


@contextmanager
def _sqlite(url: DatabaseUrl, path: Path) -> Iterator[DatabaseConnection]:
    try:
        make_file(path)
        with closing(sqlite3.connect(path, timeout=LOCK_SECONDS, isolation_level=None)) as connection, connection:
            connection.execute("PRAGMA secure_delete = ON")  # A forgotten record must not stay in a free page.
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("BEGIN IMMEDIATE")
            yield _Sqlite(connection)
    except (sqlite3.Error, OSError) as error:
        raise _not_updated(url, error) from error


class _Postgres:
    parameter: ClassVar[str] = "%s"

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def execute(self, query: str, values: Sequence[Any] | None = None) -> list[Any]:
        cursor = self._connection.execute(query, values)
        return cursor.fetchall() if cursor.description else []

    def columns(self, table: str) -> list[str]:
        query = "SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(%s) AND attnum > 0 AND NOT attisdropped"
        return [name for (name,) in self.execute(query, [quoted(table)])]

    def load(self, table: str, rows: pl.DataFrame) -> None:
        # With all text in quotes, an empty one is not null, and no line of it can pass for the end of the data.
        text = rows.write_csv(include_header=False, quote_style="non_numeric")
        query = f"COPY {quoted(table)} ({quoted(*rows.columns)}) FROM STDIN (FORMAT csv)"
        with self._connection.cursor().copy(query) as copy:
            copy.write(text)


@contextmanager
def _postgres(url: DatabaseUrl) -> Iterator[DatabaseConnection]:
    try:
        import psycopg
    except ImportError as error:
        raise StoreError(f"PostgreSQL needs its driver. {how_to_install('postgres')}") from error
    try:
        options: dict[str, Any] = {"connect_timeout": CONNECT_SECONDS, "application_name": "rowmill"}
        options |= psycopg.conninfo.conninfo_to_dict(url.public, password=url.password, client_encoding="utf8")
        with psycopg.connect(**options) as connection:
            connection.execute(f"SET LOCAL lock_timeout = '{LOCK_SECONDS}s'")
            connection.execute("SELECT pg_advisory_xact_lock(hashtext('rowmill'))")
            yield _Postgres(connection)
    except psycopg.Error as error:
        raise _not_updated(url, error) from None
