"""Find a folder's files, and load those that hold still."""

import logging
import os
import stat
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from pipeline.errors import UnreadableError, UsageError
from pipeline.store import File
from pipeline.store.database import NAME
from pipeline.store.files import printable, unchanged

log = logging.getLogger(__name__)

SETTLE = 1.0
"""Seconds without a write, after which a file counts as whole."""

_LITTER = {"thumbs.db", "desktop.ini", "__macosx", "$recycle.bin"}
_UNFINISHED = (".part", ".partial", ".filepart", ".crdownload")


def check_folder(folder: Path, out: Path) -> Path:
    """The absolute folder, or file, to read."""
    if not folder.exists():
        raise UsageError(f"There is no folder {folder}. Name the one that holds your documents.")
    if not os.access(folder, os.R_OK):
        raise UsageError(f"You may not read {folder}. Change its permissions.")
    if folder.resolve() == out.resolve():
        raise UsageError(f"{folder} cannot hold both the documents and the results. Name another folder with --out.")
    return folder.resolve()


def scan(root: Path, out: Path) -> Iterator[File]:
    """Every file, in order, without opening any. Links are followed, but no folder is entered twice."""
    if not root.is_dir():
        yield describe(str(root), printable(root.name))
        return
    waiting, entered = [(str(root), "")], {out.resolve()}
    while waiting:
        folder, prefix = waiting.pop()
        if (real := Path(folder).resolve()) in entered:
            continue
        entered.add(real)
        try:
            with os.scandir(folder) as found:
                names = sorted((item.name, _kind(item)) for item in found if not _ignored(item.name))
        except OSError:
            yield File(folder, prefix.rstrip("/"), 0, -1)
            continue
        if prefix and (NAME, "file") in names:
            continue  # The results of another run.
        start = folder.rstrip(os.sep) + os.sep
        yield from (describe(start + name, prefix + printable(name)) for name, kind in names if kind == "file")
        waiting += [(start + name, f"{prefix}{printable(name)}/") for name, kind in names[::-1] if kind == "folder"]


def describe(path: str, source: str) -> File:
    try:
        found = os.stat(path)  # noqa: PTH116 (a Path for each of 100,000 files is slow)
    except OSError:
        return File(path, source, 0, -1)
    return File(path, source, found.st_size, found.st_mtime_ns)


def settled(files: Iterable[File]) -> Iterator[File]:
    """Files that were written a moment ago come last, when it can be seen whether they still grow."""
    young = []
    for file in files:
        if abs(time.time() - file.mtime / 1e9) < SETTLE:
            young.append(file)
        else:
            yield file
    if young:
        time.sleep(min(SETTLE, max(0, max(file.mtime for file in young) / 1e9 + SETTLE - time.time())))
    yield from young


def load(file: File, max_bytes: int) -> bytes | None:
    """None for a file that went away or is still being written."""
    path = Path(file.path)
    if file.size > max_bytes:
        raise UnreadableError(
            f"{file.source} has {file.size:,} bytes, over the limit of {max_bytes:,}. Raise ROWMILL_MAX_BYTES."
        )
    try:
        if stat.S_ISDIR(path.stat().st_mode):
            os.scandir(path).close()
            return None
        data = path.read_bytes()
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not path.is_symlink():
            log.info("%s went away before it was read.", file.source)
            return None
        advice = "Mend the link or remove it." if path.is_symlink() else "Check its permissions."
        raise UnreadableError(f"{file.source} cannot be opened: {error.strerror}. {advice}") from error
    return None if still_changing(file) else data


def still_changing(file: File) -> bool:
    if changing := unchanged(file) is False:
        log.warning("%s is still being written, so it is left for the next run.", file.source)
    return changing


def _ignored(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _LITTER or name.lower().endswith(_UNFINISHED)


def _kind(item: os.DirEntry[str]) -> str:
    """A broken link counts as a file, so that it is reported. Opening a pipe or a device could wait for ever."""
    try:
        return "folder" if item.is_dir() else "file" if item.is_file() or not item.stat() else "other"
    except OSError:
        return "file"
