"""One request to the model, and its answer as a value and a confidence for each field."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

from pipeline.errors import AnswerError
from pipeline.llm.model import Answer, Model, RepetitionError
from pipeline.record import Usage

CUT_SHORT = -1.0
"""The confidence of a value that was stopped because it repeated itself."""

_DECODER = json.JSONDecoder(parse_float=lambda text: {"number": text}, strict=False)
_KEY = re.compile(r'\s*[{,]\s*("(?:[^"\\]|\\.)*")\s*:\s*')


class Reply(NamedTuple):
    value: Any
    """JSON. A number with a fraction is `{"number": text}`, so that it never passes through a float."""
    confidence: float | None
    """The probability of its least likely token, before the grammar's mask. None where the server does not say.

    A lone point or comma does not count: a model that wavers between them is unsure of a spelling, not of the value.
    """


def tokens(text: str) -> int:
    """An estimate, as servers cannot be asked. Digits are single tokens in most vocabularies."""
    single = len(re.findall(r"[\d\W]|[^\0-\u024f]", text)) - text.count(" ")
    return single + (len(text) - single) // 4


def call(
    model: Model,
    usage: Usage,
    system: str,
    prompt: str,
    format: dict[str, Any],
    limit: int,
    images: Sequence[bytes] = (),
) -> dict[str, Reply]:
    """A reply for each key. Of an answer that repeated itself, those up to the one that was CUT_SHORT."""
    usage.model_calls += 1
    try:
        answer, whole = model.generate(system, prompt, format, max_tokens=limit, images=images), True
    except RepetitionError as error:  # A server counts the prompt only at the answer's end.
        answer, whole = replace(error.sound, prompt_tokens=tokens(system + prompt)), False
    usage.prompt_tokens += answer.prompt_tokens
    usage.output_tokens += answer.output_tokens
    replies = _parse(answer)
    if replies and not whole:
        key, last = replies.popitem()
        return replies | {key: last._replace(confidence=CUT_SHORT)}
    if not replies.keys() >= format["properties"].keys():
        raise AnswerError("The model's answer lacks some of the fields.")
    return replies


def _parse(answer: Answer) -> dict[str, Reply]:
    replies, at = {}, 0
    try:
        while key := _KEY.match(answer.text, at):
            value, at = _DECODER.raw_decode(answer.text, key.end())
            quoted = isinstance(value, str) and bool(value)
            replies[json.loads(key[1])] = Reply(value, _confidence(answer, key.end() + quoted, at - quoted))
    except ValueError as error:
        raise AnswerError(f"The model's answer is not JSON: {error}.") from error
    return replies


def _confidence(answer: Answer, start: int, end: int) -> float | None:
    if not answer.tokens:
        return None
    texts = [text for text, _ in answer.tokens]
    if sum(map(len, texts)) != len(answer.text):  # A character split over tokens: count in ASCII characters alone.
        texts = [re.sub(r"[^\0-\x7f]", "", text) for text in texts]
        start, end = (sum(map(str.isascii, answer.text[:offset])) for offset in (start, end))
    ends = accumulate(map(len, texts))
    within = [
        p
        for text, stop, (_, p) in zip(texts, ends, answer.tokens, strict=True)
        if stop > start and stop - len(text) < end and text not in (".", ",")
    ]
    return math.exp(min(within)) if within else None
