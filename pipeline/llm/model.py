"""What the stages need of a model, whatever serves it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from pipeline.errors import AnswerError


@dataclass(frozen=True)
class Answer:
    """A whole answer to a request with a `format`."""

    text: str
    tokens: list[tuple[str, float]] = field(default_factory=list)
    """Each token with its log probability before the grammar's mask.

    Empty where the server gives none, gives them after the mask, or left any of this answer unscored.
    """
    prompt_tokens: int = 0
    output_tokens: int = 0


class RepetitionError(AnswerError):
    """The answer was stopped because it repeated itself."""

    def __init__(self, sound: Answer) -> None:
        super().__init__("The answer began to repeat itself, and was stopped.")
        self.sound = sound
        """What came before, closed as JSON. Its last value is cut short, and later keys are missing."""


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str
    """JSON text, as the model wrote it. It may be malformed."""
    id: str = ""


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str = ""
    thinking: str = ""
    calls: tuple[ToolCall, ...] = ()
    answers: ToolCall | None = None
    """In a tool message, the call that it is the result of."""
    prompt_tokens: int = 0
    output_tokens: int = 0
    """What an assistant's turn cost."""


Listener = Callable[[Literal["thinking", "content"], str], None]


class Model(Protocol):
    """Safe to call from several threads. Nothing is started, loaded or contacted until it is first needed.

    Both calls raise `AnswerError` (or `PromptTooLongError`) for a request that gave no whole answer, and `ServerError`
    when no server can be used.
    """

    @property
    def name(self) -> str: ...

    @property
    def context(self) -> int:
        """Tokens that a prompt and its answer may take together."""

    @property
    def vision(self) -> bool: ...

    def generate(
        self, system: str, prompt: str, format: dict[str, Any], *, max_tokens: int, images: Sequence[bytes] = ()
    ) -> Answer:
        """`system` is the same from one document to the next, so the server can cache it."""

    def chat(
        self,
        messages: Sequence[Message],
        tools: Sequence[dict[str, Any]],
        *,
        think: bool = False,
        listener: Listener | None = None,
    ) -> Message:
        """One assistant turn, gathered to the stream's final marker. `tools` are OpenAI-style function schemas."""
