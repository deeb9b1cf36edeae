"""What follows a save and may take long: reading the layout's other records again, the exports, and retries.

Each runs in a process of its own, so that the page never waits for Python's one lock.
"""

import logging
import multiprocessing
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from typing import Any, TypeVar

from pipeline.errors import RowmillError
from pipeline.read.workers import QuietContext, end_with_parent
from pipeline.review.workspace import Workspace
from pipeline.run.api import retry_records
from pipeline.run.edit.corrections import Correction, follow_up, refresh_exports

T = TypeVar("T")
log = logging.getLogger(__name__)

_NEWS_KEPT = 50


def own_process(*, patient: bool) -> Executor:
    """A `patient` one finishes its work in spite of Ctrl-C."""
    context = QuietContext() if patient else multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(1, context, _start, (patient,))


def _start(patient: bool) -> None:
    if patient:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent()


class _Lane:
    """Takes jobs in turn on a thread, from which each may `call` into the lane's process."""

    def __init__(self, worker: Callable[..., Executor]) -> None:
        self.turns, self._make = ThreadPoolExecutor(1), worker
        self._worker = worker(patient=True)
        self.abandoned = False

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        try:
            return self._worker.submit(function, *arguments).result()
        except BrokenExecutor:  # Its process was killed. All of these jobs are safe to repeat.
            if self.abandoned:
                raise RowmillError("The page was stopped. Run `rowmill export`.") from None
            self._worker = self._make(patient=True)
            return self._worker.submit(function, *arguments).result()

    def close(self) -> None:
        self.turns.shutdown()
        self._worker.shutdown()


class Background:
    def __init__(self, workspace: Workspace, worker: Callable[..., Executor] = own_process) -> None:
        self._office, self._worker, self._lock = workspace, worker, threading.Lock()
        self._lessons, self._exports = _Lane(worker), _Lane(worker)
        self._news: dict[int, dict[str, Any]] = {}
        self._tickets = self._asked = self._written = 0
        self._export_error: str | None = None
        self._lessons.turns.submit(self._lessons.call, int)  # Starts the process before the first save needs it.
        self.export()  # An earlier page may have been killed between a save and its export.

    def follow(self, correction: Correction) -> tuple[int, Future[None]]:
        """The ticket by which `state` will say how many other records this changed."""

        def work() -> None:
            workspace, news = self._office, dict[str, Any]()
            try:
                changed = self._lessons.call(follow_up, workspace.out, correction, workspace.specs)
                with workspace.open() as (store, _):
                    states = list(map(store.status, changed))
                news = {"changed": len(changed), "fixed": states.count("accepted")}
            except Exception as error:
                news = {"error": f"The next run will read the layout's other records. {_explain(error)}"}
            finally:
                self.export()
                with self._lock:
                    self._news = dict([*self._news.items(), (ticket, news)][-_NEWS_KEPT:])

        with self._lock:
            ticket = self._tickets = self._tickets + 1
            return ticket, self._lessons.turns.submit(work)

    def export(self) -> None:
        """Saves that come while the files are being written share the next writing."""

        def work() -> None:
            if (asked := self._asked) > self._written:
                try:
                    self._export_error = self._exports.call(refresh_exports, self._office.out, self._office.specs)
                except Exception as error:
                    self._export_error = _explain(error)
                if self._export_error:
                    log.warning("The exports are out of date. %s", self._export_error)
                self._written = asked

        with self._lock:
            self._asked += 1
        self._exports.turns.submit(work)

    def retry(self, id: str) -> None:
        workspace = self._office
        with self._worker(patient=False) as worker:
            # A click is no night's run, to be reported by mail.
            worker.submit(
                retry_records, workspace.out, [id], schema=workspace.specs, on_finish="", **workspace.options
            ).result()

    def state(self) -> dict[str, Any]:
        with self._lock:
            busy = self._asked > self._written or max(self._news, default=0) < self._tickets
            news = {str(ticket): each for ticket, each in self._news.items()}
            return {"busy": busy, "export_error": self._export_error, "news": news}

    def close(self) -> None:
        if self.state()["busy"]:
            log.info("Bringing the records and the exports up to date. Ctrl-C leaves that to the next run.")
        try:
            self._lessons.close()
            self._exports.close()
        except KeyboardInterrupt:
            self._lessons.abandoned = self._exports.abandoned = True
            for child in multiprocessing.active_children():
                child.kill()
            raise


def _explain(error: Exception) -> str:
    return str(error) if isinstance(error, RowmillError) else f"{type(error).__name__}: {error}"
