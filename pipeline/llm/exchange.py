"""One request to one server, within limits that follow that server's speed: a whole answer, or an error."""

import re
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing

import orjson

from pipeline.errors import AnswerError, ServerError
from pipeline.llm.logprobs import Scoring, Tokens, TokenScores
from pipeline.llm.model import Answer, Listener, Message, RepetitionError
from pipeline.llm.repetition import RepetitionWatch
from pipeline.llm.server import Chunk, Fault, RefusalError, Request, Server, TimedOut

LOAD_SECONDS = 300.0
"""For a server's first answer, which loads the model."""
BASE_SECONDS = 120.0
"""For any later one, before its tokens are counted in."""
MARGIN = 3

_CONSTANT = {"canary": "k7-heron"}
CANARY = Request(
    [Message("system", "Be brief."), Message("user", "Say hello.")],
    max_tokens=128,
    format={
        "type": "object",
        "properties": {"canary": {"type": "string", "const": _CONSTANT["canary"]}},
        "required": ["canary"],
    },
)


class Exchange:
    """A server, with what has been measured of it. Safe to use from several threads."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.slots = 1
        """The most requests that it has been seen to work on at once."""
        self.scoring = Scoring.NONE
        """What the canary showed its log probabilities to be."""
        self._lock = threading.Lock()
        self._closed = False
        self._token_seconds: deque[float] = deque(maxlen=50)
        self._queued_tokens = 0
        self._writing = 0
        self._quickest = float("inf")
        self._ends: deque[float] = deque(maxlen=32)

    def limit(self, tokens: int) -> float:
        """Seconds to allow for this many tokens, read or written, at the slowest pace seen lately."""
        if not self._token_seconds:
            return LOAD_SECONDS
        return BASE_SECONDS + MARGIN * max(self._token_seconds) * tokens

    def run_canary(self) -> None:
        """Ask for a constant that the prompt never mentions. Only an enforced `format` can produce it.

        The model cannot have meant to write it, so its score also shows whether the server's scores are the model's.
        """
        try:
            answer, scores = self.ask_compatibly(CANARY, lambda text: orjson.loads(text) == _CONSTANT)
        except RefusalError as error:
            raise ServerError(f"{error} Check that it serves a chat model called {self.server.model}.") from None
        except AnswerError as error:
            raise ServerError(
                f"{self.server.model} at {self.server.url} was not seen to enforce `format`, so it gets no document. "
                f"{error} Use a GGUF model (not MLX) and a recent server; for Ollama, a host without /v1."
            ) from None
        self.scoring = scores.kind(_CONSTANT["canary"])
        self.server.loaded(answer)

    def ask_compatibly(self, request: Request, right: Callable[[str], bool] = bool) -> tuple[Chunk, TokenScores]:
        """Ask until the answer is right, dropping the optional fields that this server may dislike."""
        while True:
            try:
                answer, scores = self._answer(request, None)
                if right(answer.content):
                    return answer, scores
                raise AnswerError(f"It answered {answer.content[:80]!r}.")
            except AnswerError as error:
                if not self.server.drop_optional(str(error)):
                    raise

    def ask(self, request: Request, listener: Listener | None = None) -> Chunk:
        """The whole answer. It has `tokens` only where each has the model's own score."""
        answer, scores = self._answer(request, listener)
        answer.tokens = self._believable(scores)
        return answer

    def _believable(self, scores: TokenScores) -> Tokens:
        return scores.tokens if self.scoring is Scoring.BEFORE_MASK and scores.complete else []

    def close(self) -> None:
        self._closed = True
        self.server.close()

    def _answer(self, request: Request, listener: Listener | None) -> tuple[Chunk, TokenScores]:
        budget = request.max_tokens + self.server.thinking_tokens
        tokens = request.size + budget
        with self._lock:
            self._queued_tokens += tokens  # It may have to wait for all that was sent before it.
            seconds = self.limit(self._queued_tokens)
        try:
            answer, scores = self._gather(request, budget, seconds, listener)
        finally:
            with self._lock:
                self._queued_tokens -= tokens
        _require_whole(request, answer, budget)
        return answer, scores

    def _gather(
        self, request: Request, budget: int, seconds: float, listener: Listener | None
    ) -> tuple[Chunk, TokenScores]:
        whole, scores = Chunk(), TokenScores()
        started, first, pieces = time.monotonic(), 0.0, 0
        watch = RepetitionWatch(request.messages[-1].content) if request.format is not None else None
        try:
            with closing(self.server.stream(request, seconds)) as chunks:
                for chunk in chunks:
                    if self._closed:
                        raise ServerError("The connection to the model was closed.")
                    if time.monotonic() > started + 2 * seconds:
                        raise TimedOut(f"{self.server.url} did not finish its answer in time")
                    if chunk.content or chunk.thinking or chunk.calls:
                        pieces += 1
                        first = first or self._begin()
                    _stop_runaway(whole, pieces, budget)
                    _notify(listener, chunk)
                    _add(whole, chunk)
                    scores.add(chunk)
                    if watch and (sound := watch.feed(chunk.content)):
                        raise RepetitionError(Answer(sound, self._believable(scores), output_tokens=pieces))
        finally:
            with self._lock:
                self._writing -= bool(first)
        if whole.finish is None:
            raise Fault(f"{self.server.url} ended its answer early, as it does when a model repeats itself")
        self._measure(started, first or started, whole, pieces)
        return whole, scores

    def _begin(self) -> float:
        with self._lock:
            self._writing += 1
            self.slots = max(self.slots, self._writing)
        return time.monotonic()

    def _measure(self, started: float, first: float, whole: Chunk, pieces: int) -> None:
        now = time.monotonic()
        # A cached prompt seems to be read in no time. Writing is never cached, and is the slower of the two.
        pace = (now - first) / max(whole.output_tokens or pieces, 1)
        with self._lock:
            if self._token_seconds:  # The first wait was for loading.
                pace = max(pace, (first - started) / max(whole.prompt_tokens + whole.output_tokens, 256))
            self._token_seconds.append(pace)
            # With n slots, n + 1 answers cannot end within the time that the quickest one took. Allow for noise.
            self._quickest = min(self._quickest, now - started)
            self._ends.append(now)
            window = self._quickest * (1 - 0.6 / (self.slots + 1))
            self.slots += sum(now - end < window for end in self._ends) > self.slots


def _require_whole(request: Request, answer: Chunk, budget: int) -> None:
    if request.format is None:  # LiteLLM reports "stop" for an answer that was cut, so count as well.
        cut = answer.finish != "stop" or answer.output_tokens >= budget
    else:  # The grammar allows blanks after the closing brace, and small models may write them up to the limit.
        cut = answer.finish != "stop" and not (answer.finish == "length" and re.search(r"}\s\s+$", answer.content))
    if cut:
        raise AnswerError(f"The answer was cut off after {answer.output_tokens} tokens ({answer.finish}).")
    if request.format is not None:
        try:
            orjson.loads(answer.content)
        except orjson.JSONDecodeError:
            raise AnswerError(f"The answer is not whole JSON: {answer.content[:80]!r}.") from None


def _stop_runaway(whole: Chunk, pieces: int, budget: int) -> None:
    """For servers that ignore the token limit. The margins are wide, as a piece is only roughly a token."""
    if pieces > 4 * budget + 64 or len(whole.content) + len(whole.thinking) > 64 * budget + 4096:
        raise AnswerError(f"The answer ran on past its limit of {budget} tokens.")


def _notify(listener: Listener | None, chunk: Chunk) -> None:
    if listener and chunk.thinking:
        listener("thinking", chunk.thinking)
    if listener and chunk.content:
        listener("content", chunk.content)


def _add(whole: Chunk, chunk: Chunk) -> None:
    whole.content += chunk.content
    whole.thinking += chunk.thinking
    whole.calls += chunk.calls
    if chunk.finish:
        whole.finish, whole.prompt_tokens, whole.output_tokens = chunk.finish, chunk.prompt_tokens, chunk.output_tokens
