"""Which bytes were seen where, and the bytes themselves while a record of theirs is queued."""

import hashlib
import os
from pathlib import Path

from pipeline.store.entry import Entry, File
from pipeline.store.records import Store

_QUEUED = "SELECT 1 FROM records WHERE hash = ? AND +status IN ('retry', 'review')"
_DONE = "coalesce(failed_with, ?) = ?"


def hash_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest_of(packed: bytes) -> str:
    """Of a packed Document."""
    return hash_of(packed)[:32]


def printable(path: str) -> str:
    """A name in a foreign encoding cannot be stored as it is."""
    return path if path.isascii() else os.fsencode(path).decode("utf-8", "backslashreplace")


def unchanged(file: File) -> bool | None:
    """None when it is gone."""
    try:
        stat = Path(file.path).stat()
    except OSError:
        return None
    return (stat.st_size, stat.st_mtime_ns) == (file.size, file.mtime)


def known_file(store: Store, file: File, limits: str) -> bool:
    """It was worked through, and has the size and time that it had then. `limits` stands for the reading settings."""
    query = f"SELECT 1 FROM files JOIN contents USING (hash) WHERE path = ? AND size = ? AND mtime = ? AND {_DONE}"
    return bool(store.value(query, printable(file.path), file.size, file.mtime, limits, limits))


def known_bytes(store: Store, hash: str, limits: str) -> bool:
    return bool(store.value(f"SELECT 1 FROM contents WHERE hash = ? AND {_DONE}", hash, limits, limits))


def finish(store: Store, hash: str, limits: str) -> None:
    failed = store.value("SELECT 1 FROM records WHERE hash = ? AND verdict = 'failed'", hash)
    store.db.execute("REPLACE INTO contents VALUES (?, ?)", (hash, limits if failed else None))


def sight(store: Store, file: File, hash: str) -> bool:
    """Note that a path holds these bytes. True if that makes it a new copy; else it is the same file, or it moved."""
    path = printable(file.path)
    row = store.db.execute("SELECT n, copy, hash FROM files WHERE path = ?", (path,)).fetchone()
    if row and row[2] != hash:
        _overwritten(store, path, row[2])
        row = None
    n, copy = row[:2] if row else _place(store, file, hash)
    store.db.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", (n, path, *file[1:], hash, copy))
    if not copy:
        store.db.execute(
            "UPDATE records SET path = ?, source = ? || iif(part = '', '', '/' || part) WHERE hash = ? AND path != ?",
            (path, file.source, hash, path),
        )
    return bool(copy and n is None)


def _place(store: Store, file: File, hash: str) -> tuple[int | None, int]:
    """The row of the file that these bytes moved from, if any, and whether they are a copy."""
    query = "SELECT n, copy, path, source, size, mtime FROM files WHERE hash = ? AND copy = ?"
    first = store.db.execute(query, (hash, 0)).fetchall()
    if not first:
        return None, 0
    # Moving keeps a file's time, so only copies with this time can be where it came from.
    copies = store.db.execute(f"{query} AND mtime = ? LIMIT 20", (hash, 1, file.mtime)).fetchall()
    return next(((n, copy) for n, copy, *old in first + copies if not unchanged(File(*old))), (None, 1))


def _overwritten(store: Store, path: str, hash: str) -> None:
    """The old bytes keep their records, but a fault in a file that was replaced is of no more use."""
    store.db.execute("DELETE FROM files WHERE path = ?", (path,))
    if store.value("SELECT failed_with FROM contents WHERE hash = ?", hash) and not store.value(
        "SELECT 1 FROM files WHERE hash = ? AND copy = 0", hash
    ):
        store.db.execute("DELETE FROM records WHERE hash = ? AND verdict = 'failed'", (hash,))
        forget_file(store, hash)


def forget_file(store: Store, hash: str) -> None:
    """The next run that meets these bytes reads them, and adds the records that are missing."""
    for table in ("files", "contents"):
        store.db.execute(f"DELETE FROM {table} WHERE hash = ?", (hash,))


def original(store: Store, entry: Entry) -> bytes | None:
    """The bytes of a record's file: from the store, else from where it was last seen, if they are still the same."""
    if data := store.value("SELECT data FROM originals WHERE hash = ?", entry.hash):
        return bytes(data)
    try:
        found = Path(entry.path).read_bytes()
    except OSError:
        return None
    return found if hash_of(found) == entry.hash else None


def keep_original(store: Store, entry: Entry, data: bytes | None = None) -> None:
    """Hold a file's bytes just as long as one of its records is queued."""
    if not store.value(_QUEUED, entry.hash):
        store.db.execute("DELETE FROM originals WHERE hash = ?", (entry.hash,))
    elif not store.value("SELECT 1 FROM originals WHERE hash = ?", entry.hash) and (
        data := data or original(store, entry)
    ):
        store.db.execute("INSERT INTO originals VALUES (?, ?)", (entry.hash, data))


def forget_original(store: Store, hash: str) -> None:
    store.db.execute("DELETE FROM originals WHERE hash = ?", (hash,))


def paths_of(store: Store, hash: str) -> list[str]:
    return store.column("SELECT path FROM files WHERE hash = ?", hash)


def forget_copy(store: Store, hash: str, number: str) -> list[str]:
    """The path of the copy that is forgotten, if there was one of this number."""
    return store.column("DELETE FROM files WHERE n = ? AND hash = ? AND copy RETURNING path", number, hash)


def try_again(store: Store, hash: str) -> None:
    """Have bytes that were unreadable count as new."""
    store.db.execute("UPDATE contents SET failed_with = 'retry' WHERE hash = ?", (hash,))
