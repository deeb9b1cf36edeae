"""What the built-in words say about a phrase on a statement."""

import re
from functools import cache, lru_cache
from typing import Literal

from pipeline import words
from pipeline.values import fold

Caption = Literal["opening", "closing", "balance", "carried", "total", ""]

COMPOUND_LETTERS = 5
"""A word this long is also known inside another, as "saldo" is in "Anfangssaldo"."""


@cache
def _pattern(key: str) -> re.Pattern[str]:
    phrases = sorted(map(fold, words.listed(key)), key=len, reverse=True)
    return re.compile(
        "|".join(re.escape(each) if _inside(key, each) else rf"\b{re.escape(each)}\b" for each in phrases)
    )


def _inside(key: str, phrase: str) -> bool:
    unspaced_script = phrase[0] >= "\u2e80"
    return unspaced_script or (key == "balance" and len(phrase) >= COMPOUND_LETTERS)


def search(key: str, folded: str) -> re.Match[str] | None:
    """The first of the words under a key in a folded text."""
    return _pattern(key).search(folded)


def says(key: str, text: str) -> bool:
    return search(key, fold(text)) is not None


@lru_cache(maxsize=8192)
def caption(text: str) -> Caption:
    """Which kind of sum a phrase names, if any."""
    opening, closing = says("opening_balance", text), says("closing_balance", text)
    if opening != closing:
        return "opening" if opening else "closing"
    if opening or says("balance", text):
        return "balance"
    if says("carried", text):
        return "carried"
    return "total" if says("statement_total", text) else ""
