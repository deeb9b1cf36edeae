"""Keep the model's server busy while one thread does all the writing.

A Task is a generator. It yields a call that needs the model, and is sent the result. Between its yields it runs in the
main thread, so it may use the store.
"""

import threading
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

Task = Generator[Callable[[], Any], Any, None]

POLL = 0.5
"""Seconds. Windows does not deliver Ctrl-C to a wait without an end."""
REMINDER = 30
"""Seconds of silence after which a person may take the run for stuck."""


def drive(tasks: Iterable[Task], width: Callable[[], int], waited: Callable[[float], None]) -> None:
    """Run all tasks, with at most `width()` calls at once. It is not asked until there is a call.

    While no call returns, `waited` is told now and then for how many seconds that has been so.
    """
    done: SimpleQueue[tuple[Task, Any, BaseException | None]] = SimpleQueue()
    running = 0

    def call(task: Task, work: Callable[[], Any]) -> None:
        try:
            done.put((task, work(), None))
        except BaseException as error:
            done.put((task, None, error))

    def step(task: Task, result: Any) -> int:
        try:
            work = task.send(result)
        except StopIteration:
            return 0
        # A pool's threads are joined at exit, and Ctrl-C must not wait minutes for an answer.
        threading.Thread(target=call, args=(task, work), daemon=True).start()
        return 1

    def resume() -> int:
        task, result, error = _next(done, waited)
        if error:
            raise error
        return step(task, result) - 1

    for task in tasks:
        running += step(task, None)
        # The next document waits for a free place, so that it can use what the last one taught.
        while running and (running >= width() or not done.empty()):
            running += resume()
    while running:
        running += resume()


def _next(queue: SimpleQueue[T], waited: Callable[[float], None]) -> T:
    start = told = time.monotonic()
    while True:
        with suppress(Empty):
            return queue.get(timeout=POLL)
        if (now := time.monotonic()) - told >= REMINDER:
            waited(now - start)
            told = now
