"""What a run holds in OUT while it lasts: the lock, and its log."""

import getpass
import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from pipeline.errors import StoreError
from pipeline.permissions import file_mode, make_file, make_folder
from pipeline.store import Store, runs

LOGS = "runs"
"""The folder in OUT for each run's log and summary."""


def user() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return "unknown"


@contextmanager
def locked(store: Store, started: str) -> Iterator[None]:
    """The system frees the lock when its process ends, however it ends."""
    lock = FileLock(store.out / ".run.lock", mode=file_mode(store.out))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        holder = store.get("holder", "a run that is just starting")
        raise StoreError(
            f"{store.out} is in use by {holder}. Wait for it, or name another folder with --out."
        ) from None
    try:
        with store.transaction():
            store.put("holder", f"process {os.getpid()} of {user()} on {socket.gethostname()}, since {started}")
        yield
    finally:
        lock.release()


class _LogFile(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """On a full disk the store's own error says so, once."""


@contextmanager
def logged(store: Store, started: str) -> Iterator[Path]:
    number = runs.next_number(store)
    path = store.out / LOGS / f"{started[:19].replace(':', '')}-{number}.log"
    make_folder(path.parent)
    make_file(path)
    handler = _LogFile(path, encoding="utf-8", errors="backslashreplace")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logger = logging.getLogger("pipeline")
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)
    try:
        yield path
    finally:
        logger.setLevel(level)
        logger.removeHandler(handler)
        with suppress(OSError):
            handler.close()
