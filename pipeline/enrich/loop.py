"""The model calls tools and hears their results, until it is done or a limit is met."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pipeline.document import Document
from pipeline.enrich.calls import Step, Toolbox, parse
from pipeline.enrich.tools import digest
from pipeline.errors import AnswerError
from pipeline.llm.model import Listener, Message, Model

Stop = Literal[
    "done", "answered", "no_call", "ambiguous", "halted", "broken_answer",
    "turn_limit", "call_limit", "time_limit", "repeat_limit",
]  # fmt: skip


@dataclass(frozen=True)
class LoopLimits:
    turns: int = 5
    calls: int = 8
    """In one turn."""
    seconds: float = 600
    repeats: int = 2
    """How often the same call may be made. It runs only once."""


@dataclass
class LoopResult:
    stop: Stop = "done"
    reason: str = ""
    """Why it stopped short. Empty if it did not."""
    steps: list[Step] = field(default_factory=list)
    turns: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0


class _StopError(Exception):
    def __init__(self, stop: Stop, reason: str = "") -> None:
        self.stop, self.reason = stop, reason


@dataclass
class Loop:
    """One conversation. With a `goal` it ends at that tool's result, and else at the model's answer."""

    model: Model
    toolbox: Toolbox
    goal: str | None = None
    bound: Mapping[str, Any] = field(default_factory=dict)
    document: Document | None = None
    think: bool = False
    limits: LoopLimits = field(default_factory=LoopLimits)
    listener: Listener | None = None
    on_step: Callable[[Step], None] | None = None

    def run(self, system: str, prompt: str) -> LoopResult:
        """Raises only ServerError."""
        self._messages = [Message("system", system), Message("user", prompt)]
        self._outcome = outcome = LoopResult()
        self._deadline = time.monotonic() + self.limits.seconds
        self._made: dict[str, Step] = {}
        self._counts: Counter[str] = Counter()
        self._told: set[Stop] = set()
        try:
            while outcome.turns < self.limits.turns:
                self._turn()
            raise _StopError("turn_limit", f"The model was not done after {self.limits.turns} turns.")
        except _StopError as error:
            outcome.stop, outcome.reason = error.stop, error.reason
        except AnswerError as error:
            outcome.stop, outcome.reason = "broken_answer", f"The model gave no whole answer: {error}"
        return outcome

    def _turn(self) -> None:
        self._check_time()
        self._outcome.turns += 1
        schemas = [tool.schema(hide=self.bound) for tool in self.toolbox.tools.values()]
        if not self.goal and any(self._counts[key] > 1 and not step.fault for key, step in self._made.items()):
            schemas = []  # A small model goes on calling for as long as it sees tools.
        turn = self.model.chat(tuple(self._messages), schemas, think=self.think, listener=self._hear)
        self._outcome.prompt_tokens += turn.prompt_tokens
        self._outcome.output_tokens += turn.output_tokens
        if len(turn.calls) > self.limits.calls:
            reason = f"The model made {len(turn.calls)} calls in one turn, and {self.limits.calls} are allowed."
            raise _StopError("call_limit", reason)
        self._messages.append(turn)
        steps = []
        for call in turn.calls:
            self._check_time()
            key = digest(call.name, parse(call.arguments) or call.arguments)
            self._counts[key] += 1
            if self._counts[key] > self.limits.repeats:
                raise _StopError("repeat_limit", f"The model kept making the same call of {call.name[:80]}.")
            if key not in self._made:
                self._made[key] = self.toolbox.run(call, self.bound, self.document)
            step = replace(self._made[key], call=call)
            steps.append(step)
            self._outcome.steps.append(step)
            self._messages.append(Message("tool", step.reply, answers=call))
            if self.on_step:
                self.on_step(step)
            if self.goal and step.fault in ("unavailable", "refused"):  # Other arguments could only be worse ones.
                raise _StopError("halted", step.error)
        self._judge(steps)

    def _judge(self, steps: Sequence[Step]) -> None:
        results = [step for step in steps if step.call.name == self.goal and not step.fault]
        if not steps and not self.goal:
            raise _StopError("answered")
        if not steps:
            self._remind("no_call", f"The model answered without a result from {self.goal}.")
        elif any(step.result != results[0].result for step in results):
            self._remind("ambiguous", f"The model called {self.goal} for several things, with different results.")
        elif results:
            results[0].used = True
            raise _StopError("done")

    def _remind(self, stop: Stop, reason: str) -> None:
        """Once. Pressed further, a model makes something up."""
        if stop in self._told or (stop == "no_call" and self._outcome.steps):
            raise _StopError(stop, reason)
        self._told.add(stop)
        self._messages.append(Message("user", f"Reply with exactly one call of the tool {self.goal}."))

    def _hear(self, kind: Literal["thinking", "content"], text: str) -> None:
        self._check_time()
        if self.listener:
            self.listener(kind, text)

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise _StopError("time_limit", f"The model was not done after {self.limits.seconds:g} s.")
