"""Reading in another process, so that a hang or a crash costs one file and OCR overlaps with the model's work."""

import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import Future
from importlib.machinery import ModuleSpec
from multiprocessing.context import SpawnContext, SpawnProcess
from typing import TYPE_CHECKING, Any, Self

from pipeline.garbage import collect_seldom
from pipeline.read.parts import read_parts
from pipeline.read.source import Limits, Part

if TYPE_CHECKING:
    from pipeline.settings import Settings


class Readers:
    """Workers start with the first file and end with the `with` block, or with this process however it ends."""

    def __init__(self, settings: "Settings") -> None:
        self._limits = Limits.of(settings)
        self._seconds = settings.max_read_seconds
        self._pool: Any = None
        self._lock = threading.Lock()
        self._waiting: set[Future[list[Part]]] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.stop()
            pool.join()
        for result in list(self._waiting):
            if result.cancel():
                result.set_running_or_notify_cancel()

    def submit(self, data: bytes, name: str, *, ocr: bool = False) -> Future[list[Part]]:
        with self._lock:
            # A worker that is killed while it takes a file breaks the whole pool.
            if not (self._pool and self._pool.active):
                # One worker, as OCR peaks at 500 MB and reaches the other cores with threads.
                self._pool = process_pool(1)
            task = self._pool.schedule(read_parts, (data, name, self._limits, ocr), timeout=self._seconds)
        result: Future[list[Part]] = Future()
        self._waiting.add(result)
        result.add_done_callback(self._waiting.discard)
        task.add_done_callback(lambda task: self._finish(task, result, name))
        return result

    def _finish(self, task: Future[list[Part]], result: Future[list[Part]], name: str) -> None:
        if not result.set_running_or_notify_cancel():
            return
        error = task.exception()
        if error is None:
            result.set_result(task.result())
            return
        if isinstance(error, TimeoutError):
            cause = f"took more than {self._seconds:g} seconds to read. To wait longer, raise ROWMILL_MAX_READ_SECONDS."
        else:
            cause = f"crashed its reader ({error}). Get a new copy of it, or print it to a new PDF."
        result.set_result([Part("", None, f"{name} {cause}")])


def process_pool(workers: int) -> Any:
    """Quiet workers that end with this process."""
    from pebble import ProcessPool

    return ProcessPool(workers, initializer=_start_worker, context=QuietContext())


class _Process(SpawnProcess):
    _starting = threading.Lock()  # Two threads at once would put back each other's `__spec__`.

    def start(self) -> None:
        with self._starting:
            self._start_quietly()

    def _start_quietly(self) -> None:
        # A spawned process runs its parent's script again, unless that is a package's `__main__`. Workers need
        # nothing from the script, and a user's may have no guard.
        main = sys.modules["__main__"]
        spec, main.__spec__ = getattr(main, "__spec__", None), ModuleSpec("__main__", None)
        if sys.platform != "win32":
            # The mask is inherited, so Ctrl-C cannot hit a worker in the middle of its imports.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            super().start()
        finally:
            main.__spec__ = spec
            if sys.platform != "win32":
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)


class QuietContext(SpawnContext):
    """Its processes do not hear Ctrl-C, and do not run the user's script again."""

    Process = _Process


def _start_worker() -> None:
    # Libraries warn about odd files on standard error; the Part says all that a user needs.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    collect_seldom()
    end_with_parent()


def end_with_parent() -> None:
    """From now on, this worker ends when its parent does, even by `kill -9`."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
