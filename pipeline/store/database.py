"""The SQLite file: opening it, migrating it, and transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import orjson

from pipeline.errors import StoreError, UsageError
from pipeline.permissions import make_file, make_folder, restrict, too_open
from pipeline.store.disks import mount_of

NAME = "rowmill.db"
_OWN_FILES = ("queue.csv", "report.html", "runs", "runs/*", "changes", "changes/*", f"{NAME}-*", NAME)
"""Beside the exports, all in OUT that holds documents' text."""
MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))


def to_json(value: Any) -> str:
    return orjson.dumps(value).decode()


class Database:
    """One connection, for one thread at a time. Within its `with` block, SQLite's errors become StoreErrors."""

    def __init__(self, out: Path, *, create: bool = False) -> None:
        self.out, self.path = out, out / NAME
        if not (create or self.path.is_file()):
            raise UsageError(f"{out} holds no records. Run `rowmill extract` first, or name another folder with --out.")
        self._mount = mount_of(out)
        self._check_share()
        try:
            make_folder(out)
            make_file(self.path)  # SQLite gives its side files the same mode.
            self.db = sqlite3.connect(self.path, timeout=60, isolation_level=None, check_same_thread=False)
        except (OSError, sqlite3.Error) as error:
            raise StoreError(f"{out} cannot be written ({error}). Name another folder with --out.") from error
        try:
            self._migrate()
            self._make_private()
        except BaseException as error:
            self.__exit__(None, error)
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, *__: object) -> None:
        self.db.close()
        if isinstance(error, sqlite3.Error):
            raise self._explain(error) from error

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All or nothing. One within another joins it. Without `write`, it is a steady view that blocks nobody."""
        if self.db.in_transaction:
            yield
            return
        try:
            self.db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield
            self.db.commit()
        except sqlite3.Error as error:
            raise self._explain(error) from error
        finally:
            self.db.rollback()

    def value(self, query: str, *arguments: Any) -> Any:
        row = self.db.execute(query, arguments).fetchone()
        return row[0] if row else None

    def column(self, query: str, *arguments: Any) -> list[Any]:
        return [row[0] for row in self.db.execute(query, arguments)]

    def get(self, name: str, default: Any = None) -> Any:
        text = self.value("SELECT value FROM meta WHERE name = ?", name)
        return default if text is None else orjson.loads(text)

    def put(self, name: str, value: Any) -> None:
        self.db.execute("REPLACE INTO meta VALUES (?, ?)", (name, to_json(value)))

    def scrub(self) -> bool:
        """Empty the write-ahead log, which still holds old pages. False if a reader kept that from happening."""
        return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")

    def _check_share(self) -> None:
        """Refuse what no journal makes safe, before the file is opened."""
        if not self._mount.locks:
            raise StoreError(
                f"{self.out} is on a share ({self._mount.type}) whose file locks do not reach other machines, so "
                f"{NAME} could be damaged there. Name a folder on a local disk with --out."
            )
        if self._mount.remote and self.path.with_name(f"{NAME}-wal").exists():
            raise StoreError(
                f"{self.path} is on a network share and has a write-ahead log, which is not safe there. Close every "
                "program that has it open. If none has, move the folder to a local disk, run `rowmill status` on it, "
                "and move it back."
            )

    def _journal(self) -> tuple[str, str]:
        """A write-ahead log needs shared memory, which machines lack. With it, NORMAL never loses half a commit.

        A store that was once opened over a network keeps the rollback journal, also on the machine that holds it.
        """
        shared = self.out / ".shared"
        if self._mount.remote:
            make_file(shared)
        if shared.exists():
            return "journal_mode = DELETE", "synchronous = FULL"
        return "journal_mode = WAL", "synchronous = NORMAL"

    def _migrate(self) -> None:
        version = self.value("PRAGMA user_version")
        if version > len(MIGRATIONS):
            raise StoreError(f"{self.path} was written by a newer Rowmill. Upgrade, or name another folder with --out.")
        for pragma in (*self._journal(), "foreign_keys = ON", "secure_delete = ON"):
            self.db.execute(f"PRAGMA {pragma}")
        if version == len(MIGRATIONS):
            return
        with self.transaction():
            for migration in MIGRATIONS[self.value("PRAGMA user_version") :]:
                statement = ""  # `executescript` would commit, and let a second process migrate too.
                for line in migration.read_text(encoding="utf-8").splitlines(keepends=True):
                    if sqlite3.complete_statement(statement := statement + line):
                        self.db.execute(statement)
                        statement = ""
            self.db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _make_private(self) -> None:
        """Close what an earlier version, or a copy, left open to others. The user's own files stay as they are."""
        if too_open(self.path):
            exported = self.column(
                "SELECT e.value FROM meta m, json_each(m.value, '$.ever') e WHERE m.name GLOB 'exported:*'"
            )
            own = [path for pattern in _OWN_FILES for path in self.out.glob(pattern)]
            restrict(self.out, [*(self.out / Path(name).name for name in exported), *own])

    def _explain(self, error: sqlite3.Error) -> StoreError:
        advice = {
            sqlite3.SQLITE_FULL: "Free some space and run again; what was done is kept.",
            sqlite3.SQLITE_IOERR: "Check the disk and its free space, and run again; what was done is kept.",
            sqlite3.SQLITE_BUSY: "Close the program that is writing to it, and run again.",
            sqlite3.SQLITE_NOTADB: "Restore it from a backup, or name another folder with --out.",
            sqlite3.SQLITE_CORRUPT: "Restore it from a backup, or name another folder with --out.",
        }.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "Check that you may write to it and to its folder.")
        return StoreError(f"{self.path} cannot be used: {error}. {advice}")
