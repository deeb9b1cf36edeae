"""Which server gets a request, and what happens when one fails."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import stamina

from pipeline.errors import AnswerError, ServerError
from pipeline.llm.exchange import Exchange
from pipeline.llm.model import Listener
from pipeline.llm.server import Chunk, Fault, Request, Server, TimedOut, Unavailable

log = logging.getLogger(__name__)

ATTEMPTS = 6
FIRST_WAIT = 0.5
"""Each wait doubles, so a dead server gets about 16 seconds to come back."""
RECHECK_SECONDS = 2.0
"""How often a dropped server is tried again while others do the work."""
MOST_SLOTS = 16
TRIAL_GAPS = (16, 256)
"""Now and then a server gets one request more than it is known to serve at once. The gap between trials doubles."""

T = TypeVar("T")


@dataclass(eq=False)
class _Member:
    exchange: Exchange
    up: bool = False
    checking: bool = False
    checked: float = float("-inf")
    error: Exception | None = None
    busy: int = 0
    until_trial: int = 0
    trial_gap: int = TRIAL_GAPS[0]
    tried: int = MOST_SLOTS
    """The number of requests in its last trial."""
    thread: int = 0
    """Whose prompt it has cached."""

    @property
    def capacity(self) -> int:
        trial = self.until_trial <= 0 or self.exchange.slots >= self.tried
        return min(self.exchange.slots + trial, MOST_SLOTS)

    @property
    def free(self) -> bool:
        return self.up and self.busy < self.capacity

    def occupy(self, thread: int) -> None:
        self.busy += 1
        self.thread = thread
        self.until_trial -= 1
        if self.busy > self.exchange.slots:
            if self.until_trial < 0:
                self.trial_gap = min(2 * self.trial_gap, TRIAL_GAPS[1])
            self.until_trial, self.tried = self.trial_gap, self.busy


class Pool:
    """`prepare` makes a server ready for the canary. It runs, in a thread of its own, whenever a server (re)joins."""

    def __init__(self, servers: Sequence[Server], prepare: Callable[[Server], None]) -> None:
        # On a lone server, the first documents go one by one, so that each can use the layouts of those before it.
        first_trial = TRIAL_GAPS[0] if len(servers) == 1 else 0
        self._members = [_Member(Exchange(server), until_trial=first_trial) for server in servers]
        self._prepare = prepare
        self._changed = threading.Condition()
        self._queue: deque[object] = deque()
        self._gave_up = False
        self._closed = False

    @property
    def capacity(self) -> int:
        """How many requests could be under way now."""
        return max(1, sum(member.capacity if member.up else member.error is None for member in self._members))

    def servers(self) -> list[Server]:
        """Those that have passed the canary, once there is one."""

        def ready() -> list[Server]:
            with self._changed:
                self._wait(lambda: any(member.up for member in self._members))
                return [member.exchange.server for member in self._members if member.up]

        return self._with_retries(ready)

    def ask(self, request: Request, listener: Listener | None = None) -> Chunk:
        crashes: list[Fault] = []

        def attempt() -> Chunk:
            if len(crashes) > 1:  # Twice is no coincidence. Once a server is back, the request takes the blame.
                self.servers()
                raise AnswerError(f"This request brought the server down twice: {crashes[-1]}.")
            while (answer := self._send(request, listener, crashes)) is None:
                pass
            return answer

        return self._with_retries(attempt)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for member in self._members:
            member.exchange.close()

    def _send(self, request: Request, listener: Listener | None, crashes: list[Fault]) -> Chunk | None:
        """None if the server was full of our own requests, so that this one must queue again."""
        member = self._take()
        try:
            return member.exchange.ask(request, listener)
        except Fault as fault:
            if isinstance(fault, Unavailable):
                if (others := member.busy - 1) > 0:
                    member.exchange.slots, member.tried, member.until_trial = others, others + 1, member.trial_gap
                    return None
            elif self._answers_probe(member):
                raise AnswerError(f"{fault}.") from None
            else:
                crashes.append(fault)
            self._drop(member, fault)
            raise
        finally:
            with self._changed:
                member.busy -= 1
                self._changed.notify_all()

    def _with_retries(self, action: Callable[[], T]) -> T:
        attempts = 1 if self._gave_up else ATTEMPTS + len(self._members) - 1
        retrying = stamina.retry(
            on=self._backoff,
            attempts=attempts,
            timeout=None,
            wait_initial=FIRST_WAIT,
            wait_max=16 * FIRST_WAIT,
            wait_jitter=0,
        )
        try:
            return retrying(action)()
        except Fault as fault:
            self._gave_up = True
            raise ServerError(f"{fault}. Start the server, or name another with --host, and run again.") from None

    def _backoff(self, error: BaseException) -> bool | float:
        if not isinstance(error, Fault):
            return False
        if any(member.up for member in self._members):
            return 0.001  # Another server can take it now.
        return not all(isinstance(member.error, TimedOut | ServerError) for member in self._members)  # Waited already.

    def _take(self) -> _Member:
        """A place on the freest server. First come, first served."""
        ticket, me = object(), threading.get_ident()
        with self._changed:
            self._queue.append(ticket)
            try:
                self._wait(lambda: self._queue[0] is ticket and any(member.free for member in self._members))
            finally:
                self._queue.remove(ticket)
                self._changed.notify_all()
            member = min(
                (member for member in self._members if member.free),
                key=lambda member: (member.busy / member.exchange.slots, member.thread != me),
            )
            member.occupy(me)
            return member

    def _wait(self, done: Callable[[], bool]) -> None:
        """With the lock held, wait until `done`, and meanwhile check on absent servers. Raises if all are absent."""
        began = time.monotonic()
        while not self._closed:
            self._check_absent(began)
            if done():
                return
            if not any(member.up or member.checking for member in self._members):
                raise self._no_server()
            self._changed.wait(RECHECK_SECONDS)
        raise ServerError("The connection to the model was closed.")

    def _check_absent(self, began: float) -> None:
        """Start a check of each absent server that is due one. With none up, each is checked once since `began`."""
        due = time.monotonic() - RECHECK_SECONDS if any(member.up for member in self._members) else began
        for member in self._members:
            refused = isinstance(member.error, ServerError)
            if not (member.up or member.checking or refused) and member.checked < due:
                member.checking = True
                threading.Thread(target=self._check, args=(member,), daemon=True).start()

    def _no_server(self) -> Exception:
        """`Unavailable` if waiting may bring one back."""
        errors = [member.error for member in self._members]
        if all(isinstance(error, ServerError) for error in errors):
            return ServerError(" ".join(map(str, errors)))
        return Unavailable("; ".join(str(error).rstrip(".") for error in errors))

    def _check(self, member: _Member) -> None:
        server, error = member.exchange.server, None
        try:
            self._prepare(server)
            member.exchange.run_canary()
        except (Fault, ServerError) as failure:
            error = failure
        except Exception as failure:  # This thread has no caller, and those who wait for it must hear.
            error = ServerError(f"{server.url} could not be prepared: {failure}")
        with self._changed:
            if error is None:
                self._gave_up = False
                log.info("%s %s at %s.", "Again using" if member.error else "Using", server.model, server.url)
            elif type(error) is not type(member.error):
                self._warn(error)
            member.up, member.error, member.checking, member.checked = error is None, error, False, time.monotonic()
            self._changed.notify_all()

    def _answers_probe(self, member: _Member) -> bool:
        if self._closed or not member.up:
            return False
        try:
            member.exchange.run_canary()
        except (Fault, ServerError):
            return False
        return True

    def _drop(self, member: _Member, fault: Fault) -> None:
        with self._changed:
            if member.up:
                self._warn(fault)
                member.up, member.error, member.checked = False, fault, time.monotonic()

    def _warn(self, error: Exception) -> None:
        if len(self._members) > 1 and not self._closed:
            log.warning("%s. Going on without that server.", str(error).rstrip("."))
        elif isinstance(error, Fault) and not self._closed:
            log.warning("%s. Waiting for it.", error)
