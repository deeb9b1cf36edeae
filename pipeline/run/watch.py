"""Keep reading a folder. Each batch of arrivals is an ordinary run, so OUT is free for other commands in between."""

import logging
import math
import time
from collections.abc import Callable, Container, Iterator

from pipeline.errors import RowmillError, ServerError
from pipeline.export import Summary
from pipeline.run.ingest.arrivals import QUIET, Arrivals
from pipeline.store import File

log = logging.getLogger(__name__)

POLL = 1.0
"""Seconds between two looks at a small folder."""
IDLE_FACTOR = 10
"""A large folder is left alone for this many times the length of a look, so that watching costs little."""
LONGEST_PAUSE = 600.0
"""Seconds before a run that failed is made again. The pause starts short and doubles."""

Extract = Callable[[Container[File], float | None], Summary]
"""Makes one run, of these files only, within these seconds."""


def watch(arrivals: Arrivals, extract: Extract, max_time: float | None) -> Iterator[Summary]:
    """The summary of each run that ends well.

    A fault of the first run is raised, since it is likely to be in the command. Only a model server may be late.
    """
    start = time.monotonic()
    deadline, due, pause = start + (max_time or math.inf), start + QUIET, QUIET
    read: set[File] = set()
    survived: tuple[type[Exception], ...] = (ServerError,)
    for whole in _looks(arrivals, deadline):
        if whole <= read and time.monotonic() < due:
            read = whole
            continue
        try:
            summary = extract(whole, max(deadline - time.monotonic(), POLL) if max_time else None)
        except survived as error:
            log.warning("%s The folder is still watched, and the next try is in %d s.", error, pause)
            due, pause = time.monotonic() + pause, min(2 * pause, LONGEST_PAUSE)
        else:
            due, pause = math.inf, QUIET
            yield summary
        read, survived = whole, (RowmillError, OSError)


def _looks(arrivals: Arrivals, deadline: float) -> Iterator[set[File]]:
    """The folder's whole files, again and again until the deadline."""
    while (now := time.monotonic()) < deadline:
        whole = arrivals.whole(now)
        rest = max(POLL, IDLE_FACTOR * (time.monotonic() - now))
        yield whole
        time.sleep(max(0, min(rest, deadline - time.monotonic())))
