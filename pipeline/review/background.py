"""What follows a save and may take long: reading the layout's other records again, the exports, and retries.

Each runs in a process of its own, so that the page never waits for Python's one lock.
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from pipeline.errors import RowmillError
from pipeline.read.workers import QuietContext, end_with_parent
from pipeline.review.effects import FollowUp
from pipeline.review.search import update_index
from pipeline.review.workspace import Workspace
from pipeline.run.api import retry_records
from pipeline.run.edit.corrections import Correction, refresh_exports
from pipeline.store import Store

T = TypeVar("T")
log = logging.getLogger(__name__)

_RESULTS_KEPT = 50
_NICENESS = 5
"""The page and the browser go first. With much more, a save could wait long for a lock that a worker holds."""


def own_process(*, ignore_interrupt: bool) -> Executor:
    """With `ignore_interrupt` it finishes its work in spite of Ctrl-C."""
    context = QuietContext() if ignore_interrupt else multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(1, context, _start, (ignore_interrupt,))


def _start(ignore_interrupt: bool) -> None:
    if ignore_interrupt:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(_NICENESS)
    end_with_parent()


class _JobQueue:
    """Takes jobs in turn on a thread, from which each may `call` into the queue's process."""

    def __init__(self, worker: Callable[..., Executor]) -> None:
        self.thread, self._make = ThreadPoolExecutor(1), worker
        self._worker = worker(ignore_interrupt=True)
        self.abandoned = False

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        try:
            return self._worker.submit(function, *arguments).result()
        except BrokenExecutor:  # Its process was killed. All of these jobs are safe to repeat.
            if self.abandoned:
                raise RowmillError("The page was stopped. Run `rowmill export`.") from None
            self._worker = self._make(ignore_interrupt=True)
            return self._worker.submit(function, *arguments).result()

    def close(self) -> None:
        self.thread.shutdown()
        self._worker.shutdown()


class Background:
    def __init__(self, workspace: Workspace, worker: Callable[..., Executor] = own_process) -> None:
        self._workspace, self._worker, self._lock = workspace, worker, threading.Lock()
        self._rereads, self._exports = _JobQueue(worker), _JobQueue(worker)
        self._results: dict[int, dict[str, Any]] = {}
        self._unfinished: set[int] = set()
        self._newest: dict[tuple[str | None, str | None], int] = {}
        """The job of the last save, by schema and layout. With no layout, that of the whole schema."""
        self._closing = False
        self._jobs = self._asked = self._written = 0
        self._export_error: str | None = None
        self._rereads.thread.submit(self._rereads.call, int)  # Starts the process before the first save needs it.
        self.export()  # An earlier page may have been killed between a save and its export.
        self._exports.thread.submit(self._exports.call, _index, workspace.out)  # Spares the first search the wait.

    def follow(self, correction: Correction) -> int:
        """The number of the job, under which `state` will say what this did to other records."""
        with self._lock:
            job = self._jobs = self._jobs + 1
            self._newest |= {(correction.schema, layout): job for layout in (None, *correction.layouts)}
            self._unfinished.add(job)
            self._rereads.thread.submit(self._take_turn, job, FollowUp(correction))
        self.export()  # This record's row need not wait for the others.
        return job

    def _take_turn(self, job: int, work: FollowUp) -> None:
        """Saves that come in a row share one learning, and one reading of each layout. The last of them does it."""
        schema = work.correction.schema
        learn = not work.turns and self._newest[schema, None] == job
        if all(self._newest[schema, layout] != job for layout in work.correction.layouts):
            work.skip_reading()
        changed = len(work.changed)
        try:
            work = self._rereads.call(work.take_turn, self._workspace.out, self._workspace.specs, learn)
            result = work.effects()
        except Exception as error:
            result = {"done": True, "error": f"The next run will read the layout's other records. {_explain(error)}"}
        if result["done"] or len(work.changed) > changed:
            self.export()
        with self._lock:
            self._results.pop(job, None)
            self._results = dict([*self._results.items(), (job, result)][-_RESULTS_KEPT:])
            if result["done"] or self._closing:
                self._unfinished.remove(job)
            else:
                self._rereads.thread.submit(self._take_turn, job, work)

    def export(self) -> None:
        """Saves that come while the files are being written share the next writing."""

        def work() -> None:
            if (asked := self._asked) > self._written:
                try:
                    self._export_error = self._exports.call(refresh_exports, self._workspace.out, self._workspace.specs)
                except Exception as error:
                    self._export_error = _explain(error)
                if self._export_error:
                    log.warning("The exports are out of date. %s", self._export_error)
                self._written = asked

        with self._lock:
            self._asked += 1
        self._exports.thread.submit(work)

    def retry(self, id: str) -> None:
        workspace = self._workspace
        # A click is no night's run, to be reported by mail.
        options: dict[str, Any] = workspace.options | {"on_finish": ""}
        with self._worker(ignore_interrupt=False) as worker:
            worker.submit(retry_records, workspace.out, [id], schema=workspace.specs, **options).result()

    def state(self) -> dict[str, Any]:
        with self._lock:
            busy = self._asked > self._written or bool(self._unfinished)
            results = {str(job): each for job, each in self._results.items()}
            return {"busy": busy, "export_error": self._export_error, "results": results}

    def close(self) -> None:
        """Each save gets the turn that it is waiting for. The next run reads what is left of a large layout."""
        with self._lock:
            self._closing = True
        if self.state()["busy"]:
            log.info("Bringing the records and the exports up to date. Ctrl-C leaves that to the next run.")
        try:
            self._rereads.close()
            self._exports.close()
        except KeyboardInterrupt:
            self._rereads.abandoned = self._exports.abandoned = True
            for child in multiprocessing.active_children():
                child.kill()
            raise


def _index(out: Path) -> None:
    with Store(out) as store:
        update_index(store)


def _explain(error: Exception) -> str:
    return str(error) if isinstance(error, RowmillError) else f"{type(error).__name__}: {error}"
