"""Whole numbers that are written out in words. The words are CLDR's."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from pipeline.values.base import fold
from pipeline.words import by_language

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

_HUNDRED = 100
_GROUP = 1000
"""Each number below it is looked up whole, since languages join their hundreds, tens and units in many ways."""
_LAKH, _CRORE = 10**5, 10**7
_SCALES = (100, 1000, _LAKH, 10**6, _CRORE, 10**9)
_COUNTS = (1, 2, 5)  # Between them they bring out a scale's singular and plurals.
_VARIANTS = {"en": ("en", "en_IN"), "fr": ("fr", "fr_BE", "fr_CH"), "pt": ("pt", "pt_PT")}
_JOINER = 0  # What "and" counts for.


class Written(NamedTuple):
    readings: set[Decimal]
    """Two where a word such as "and" may also begin the cents."""
    before: list[str]
    after: list[str]
    """The folded words around it."""


def find(text: str, language: str) -> Written | None:
    """The first number in the text."""
    words, known = fold(text).split(), _vocabulary(language)
    for first in range(len(words)):
        parts, count = _parts(words[first:], known)
        if parts and parts[0] != _JOINER:
            return Written({Decimal(_value(parts)), *_with_cents(parts)}, words[:first], words[first + count :])
    return None


def _parts(words: list[str], known: dict[str, int]) -> tuple[list[int], int]:
    """The numbers that whole words at the start are made of, and how many words those are."""
    text, ends = "".join(words), list(accumulate(map(len, words)))
    reached: dict[int, list[int]] = {0: []}
    for start in (at for at in range(len(text)) if at in reached):
        for stop in range(start + 1, len(text) + 1):
            if text[start:stop] in known:
                reached.setdefault(stop, [*reached[start], known[text[start:stop]]])
    whole = ((reached[end], count) for count, end in reversed([*enumerate(ends, 1)]) if end in reached)
    return next(whole, ([], 0))


def _with_cents(parts: list[int]) -> list[Decimal]:
    """As in "rupees three hundred and fifty paise"."""
    joined = parts[-2:-1] == [_JOINER] and parts[-1] < _HUNDRED
    return [_value(parts[:-2]) + Decimal(parts[-1]) / _HUNDRED] if joined else []


def _value(parts: list[int]) -> int:
    """A scale multiplies all that stands before it and is smaller. So does the hundred of "twelve hundred-fifty"."""
    terms: list[int] = []
    split = (divmod(part, _HUNDRED) if _HUNDRED < part < 2 * _HUNDRED else (0, part) for part in parts)
    for part in filter(None, (each for hundreds, rest in split for each in (hundreds * _HUNDRED, rest))):
        factor = 0
        while part in _SCALES and terms and terms[-1] < part:
            factor += terms.pop()
        terms.append(part * (factor or 1))
    return sum(terms)


@cache
def _vocabulary(language: str) -> dict[str, int]:
    """By spelling, folded and without spaces."""
    from unicode_rbnf import RbnfEngine  # It takes longer to import than most documents take to read.

    supported = RbnfEngine.get_supported_languages()
    engines = [RbnfEngine.for_language(name) for name in _VARIANTS.get(language, (language,)) if name in supported]
    known = {text: number for engine in engines for number in range(1, _GROUP) for text in _spellings(engine, number)}
    scales = {word: scale for engine in engines for scale in _SCALES for word in _scale_words(engine, scale, known)}
    scales |= dict.fromkeys(by_language("lakh").get(language, ()), _LAKH)
    scales |= dict.fromkeys(by_language("crore").get(language, ()), _CRORE)
    return dict.fromkeys(map(fold, by_language("number_joiner").get(language, ())), _JOINER) | scales | known


def _scale_words(engine: "RbnfEngine", scale: int, small: dict[str, int]) -> Iterator[str]:
    """What is left of two million without the two. A scale with no word of its own gives nothing."""
    for count in _COUNTS:
        for text in _spellings(engine, count * scale):
            head = max((text[:end] for end in range(1, len(text)) if text[:end] in small), key=len, default="")
            if small.get(head, 1) == count:
                yield text.removeprefix(head)


def _spellings(engine: "RbnfEngine", number: int) -> set[str]:
    return {fold(text).replace(" ", "") for text in engine.format_number(number).text_by_ruleset.values()}
