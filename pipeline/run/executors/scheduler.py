"""Keep the model's server busy while one thread does all the writing.

A Task is a generator. It yields a call that needs the model, and is sent the result. Between its yields it runs in the
main thread, so it may use the store.
"""

import threading
from collections.abc import Callable, Generator, Iterable
from queue import Empty, SimpleQueue
from typing import Any

Task = Generator[Callable[[], Any], Any, None]


def drive(tasks: Iterable[Task], width: Callable[[], int]) -> None:
    """Run all tasks, with at most `width()` calls at once. It is not asked until there is a call."""
    done: SimpleQueue[tuple[Task, Any, BaseException | None]] = SimpleQueue()
    flying = 0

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

    def land() -> int:
        try:
            task, result, error = done.get(timeout=0.5)  # Windows does not deliver Ctrl-C to a wait without an end.
        except Empty:
            return 0
        if error:
            raise error
        return step(task, result) - 1

    for task in tasks:
        flying += step(task, None)
        # The next document waits for a free place, so that it can use what the last one taught.
        while flying and (flying >= width() or not done.empty()):
            flying += land()
    while flying:
        flying += land()
