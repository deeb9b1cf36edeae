"""Which of a watched folder's files are whole.

The folder is polled, because a network share, where scanners put their files, sends no events for other machines.
"""

import logging
import os
import signal
import sys
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from pathlib import Path

from pipeline.run.ingest.scan import describe, scan
from pipeline.store import File
from pipeline.store.disks import mount_of
from pipeline.store.files import hash_of

log = logging.getLogger(__name__)

QUIET = 5.0
"""Seconds for which a file must be seen unchanged. A copy over a network may stall for a few."""


class Arrivals:
    def __init__(self, root: Path, out: Path) -> None:
        self._root, self._out = root, out
        self._since: dict[File, float] = {}
        self._whole: set[File] = set()
        self._held_open: set[File] = set()
        self.lists: Iterable[tuple[str, str]] = ()
        """The path and digest of each file that a hold has read. One that has changed since counts as an arrival."""

    def whole(self, now: float) -> set[File]:
        """Look at the folder. A file's own time says nothing, as a copy may bring it along or another clock set it."""
        changed = (file for path, known in self.lists if _digest(file := describe(path, path)) not in (known, None))
        self._since = {file: self._since.get(file, now) for file in chain(scan(self._root, self._out), changed)}
        quiet = {file for file, since in self._since.items() if now - since >= QUIET}
        held_open = {file for file in quiet - self._whole if is_open_for_writing(file.path)}
        for file in sorted(held_open - self._held_open):
            log.info("%s is read once the program that writes it has closed it.", file.source)
        self._whole, self._held_open = quiet - held_open, held_open
        return self._whole


@lru_cache(maxsize=64)
def _digest(file: File) -> str | None:
    """None for a file that is away. It is read again only when its size or time changes."""
    try:
        return hash_of(Path(file.path).read_bytes())
    except OSError:
        return None


def is_open_for_writing(path: str) -> bool:
    """False where the system does not tell. Linux refuses a read lease on such a file, to its owner and to root."""
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            # A writer that comes during the lease is announced by a signal, and the default one would end us.
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        finally:
            os.close(descriptor)
    except OSError as error:
        # A share refuses the lease also when its server has granted none, so there a refusal tells nothing.
        return isinstance(error, BlockingIOError) and not mount_of(Path(path)).remote
    return False
