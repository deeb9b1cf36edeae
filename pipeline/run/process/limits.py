"""What one reading of a document may cost in requests to the model, and in time."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pipeline.document import Document
from pipeline.errors import AnswerError
from pipeline.extract.model.replies import tokens
from pipeline.llm.model import Answer, Listener, Message, Model
from pipeline.problems import problem
from pipeline.record import Problem
from pipeline.run.process.stages import Outcome
from pipeline.settings import Settings

_TEXT_SHARE = 0.35
"""Of the context window, what a request for a list can show of the document."""
_IF_TOO_LONG = 4
"""Requests for a document that could not be read through within the limit. They suffice for its likeliest passages."""


class LimitedModel:
    """A model for one reading of one document. Past a limit it answers no more, and the record goes to a person."""

    def __init__(self, model: Model, document: Document, settings: Settings) -> None:
        self._model, self._document, self._settings = model, document, settings
        self._calls, self._seconds = 0, 0.0
        self._refusal: Problem | None = None

    @property
    def name(self) -> str:
        return self._model.name

    @property
    def context(self) -> int:
        return self._model.context

    @property
    def vision(self) -> bool:
        return self._model.vision

    def generate(
        self, system: str, prompt: str, format: dict[str, Any], *, max_tokens: int, images: Sequence[bytes] = ()
    ) -> Answer:
        if refusal := self._refusal or self._limit_reached():
            self._refusal = refusal
            raise AnswerError(refusal["message"])
        self._calls, start = self._calls + 1, time.monotonic()
        try:
            return self._model.generate(system, prompt, format, max_tokens=max_tokens, images=images)
        finally:
            self._seconds += time.monotonic() - start

    def chat(
        self,
        messages: Sequence[Message],
        tools: Sequence[dict[str, Any]],
        *,
        think: bool = False,
        listener: Listener | None = None,
    ) -> Message:
        return self._model.chat(messages, tools, think=think, listener=listener)

    def judged(self, outcome: Outcome) -> Outcome:
        """The outcome, which cannot be accepted if a request was refused."""
        if not (self._refusal and outcome.schema):
            return outcome
        others = [each for each in outcome.reading.problems if each["message"] != self._refusal["message"]]
        outcome.reading.problems = [self._refusal, *others]
        return replace(outcome, crashed=True)

    def _limit_reached(self) -> Problem | None:
        calls, seconds = self._settings.max_model_calls, self._settings.max_model_seconds
        if self._calls == _IF_TOO_LONG and (needed := self._needed()) > calls:
            return problem("too_long", needed=needed, limit=calls)
        if self._calls >= calls:
            return problem("too_costly", limit=f"{calls:,} requests", setting="ROWMILL_MAX_MODEL_CALLS")
        if self._seconds >= seconds:
            return problem("too_costly", limit=f"{seconds:,g} seconds", setting="ROWMILL_MAX_MODEL_SECONDS")
        return None

    def _needed(self) -> int:
        """About how many requests it takes to show the model all of the document."""
        return round(tokens(self._document.text) / (_TEXT_SHARE * self.context))
