"""What a run has done so far: its progress bars, its log and its summary."""

import logging
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from typing import TypeVar

from tqdm import tqdm

from pipeline.export import Summary
from pipeline.record import Reading, add_usage
from pipeline.store import Entry, Store, runs
from pipeline.store.database import to_json

T = TypeVar("T")

log = logging.getLogger(__name__)
"""A line for each record. On a terminal, the bar stands in for these."""
notices = logging.getLogger("pipeline.run")

_TELLING_LENGTH = 4
"""A shorter value may be part of any word of a message."""
_PARTICULARS = re.compile(r"""(?<!\w)(['"]).*?\1(?!\w)|“.*?”|\S*\d(\S*\w)?""")


class Progress:
    def __init__(self, *, show: bool = False) -> None:
        self.summary = Summary(started=datetime.now().astimezone().isoformat(timespec="seconds"))
        self.done: set[str] = set()
        """The records read in this run. Their saving may yet be rolled back, so only the store is counted."""
        self.copies = 0
        self._asking: list[str] = []
        self._show, self._start = show, time.monotonic()

    def each(self, items: Iterable[T], total: int, title: str) -> Iterator[T]:
        """The items, with a bar on a terminal."""
        with tqdm(items, title, total, leave=False, disable=None if self._show and total else True) as bar:
            yield from bar

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.monotonic()
        try:
            yield
        finally:
            self.summary.stages[stage] = self.summary.stages.get(stage, 0) + time.monotonic() - start

    @contextmanager
    def asking(self, name: str) -> Iterator[None]:
        """The time for which this record is with the model."""
        self._asking.append(name)
        yield
        self._asking.remove(name)

    def waited(self, seconds: float) -> None:
        for name in self._asking:
            notices.info("%s  has had no answer from the model for %d s.", name, seconds)

    def count_usage(self, before: Reading | None, after: Reading, *, main: bool) -> None:
        before = before or Reading()
        add_usage(self.summary, after, less=before)
        if main and after.model_calls > before.model_calls:
            self.summary.model = after.model

    def note(self, entry: Entry) -> None:
        """A line names its record, so that forgetting the record can remove it."""
        self.done.add(entry.id)
        if entry.status == "failed":
            log.warning("%s  failed     %s", entry.id, entry.reading.problems[0]["message"])
        else:
            why = " (needs the model)" if entry.reading.notes.get("open") else ""
            log.info("%s  %-9s  %s%s", entry.id, entry.status, entry.source, why)

    def close(self, store: Store) -> None:
        summary = self.summary
        rows = runs.results(store, self.done)
        done = Counter(status for status, _ in rows)
        summary.done = dict(done + Counter(duplicate=self.copies))
        summary.no_model = (
            sum(status in ("accepted", "duplicate") and not calls for status, calls in rows) + self.copies
        )
        summary.counts, summary.problems = store.counts(), commonest_problems(store)
        summary.stages = {stage: round(seconds, 3) for stage, seconds in summary.stages.items()}
        summary.seconds = round(time.monotonic() - self._start, 3)


def commonest_problems(store: Store, limit: int = 10) -> list[tuple[str, int]]:
    """Without the names and values in them, so that like problems count together and no summary holds a record."""
    kinds: Counter[str] = Counter()
    for record in store.records(("review", "retry", "failed")):
        values = [
            value
            for value in record.reading.fields.values()
            if isinstance(value, str) and len(value) >= _TELLING_LENGTH
        ]
        messages = set()
        for problem in record.reading.problems:
            message = problem["message"].replace(record.source, "A file")
            for value in values:
                message = message.replace(value, "…")
            message, field = _PARTICULARS.sub("…", message), re.sub(r"\.\d+", "", problem["field"] or "")
            messages.add(message if field in message else f"{field}: {message}")
        kinds.update(sorted(messages))
    return kinds.most_common(limit)


def summary_json(summary: Summary) -> str:
    return to_json(asdict(summary))
