"""What every finder takes and returns, and the text handling that they share."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Literal, NamedTuple

Mark = Literal[".", ","]
Order = Literal["DMY", "MDY", "YMD", "YDM"]


class Conventions(NamedTuple):
    """How one document writes its values. None means that it is not known."""

    decimal: Mark | None = None
    order: Order | None = None
    currency: str | None = None
    country: str | None = None
    language: str | None = None
    rivals: str = ""
    """Space-separated codes of the currencies between which the document leaves a shared symbol open."""


class Found(NamedTuple):
    start: int
    end: int
    values: tuple[Any, ...]
    """More than one means that it is ambiguous."""


DIGIT = re.compile(r"\d")
FIGURE = re.compile(r"\d{1,3}(?:(?:[,. ]\d{3})?[.,]\d\d)?")
"""A count or an amount, as most cells of a table are. Such a cell holds no word, date, currency or account."""

_DIRECTION_MARKS = "\u200e\u200f\u061c"
_PLAIN = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},  # Full-width ASCII.
    **{zero + n: ord("0") + n for zero in (0x660, 0x6F0, 0x966, 0x9E6, 0xE50, 0xF20, 0x1040) for n in range(10)},
    **dict.fromkeys(map(ord, "\t\xa0\u2007\u2009\u202f\u3000" + _DIRECTION_MARKS), ord(" ")),
    **dict.fromkeys(map(ord, "\xad‐‑‒–—−﹣▲△"), ord("-")),  # Japanese accounts write a minus as a triangle.
    **dict.fromkeys(map(ord, "’‘ʼ´`٬"), ord("'")),
    **str.maketrans("٫،٪￥￦", ".,%¥₩"),
}
_UNACCENTED = {
    **dict.fromkeys(range(0x300, 0x370)),
    **str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}),
}
_ASCII_WORD = re.compile(r"[a-z0-9]+")


def plain(text: str) -> str:
    """With ASCII digits, spaces, dashes and apostrophes. Every character keeps its offset."""
    return text if text.isascii() else text.translate(_PLAIN)


@lru_cache(maxsize=16384)
def fold(text: str) -> str:
    """For comparing captions: casefolded, without accents, words joined by single spaces."""
    if text.isascii():
        return " ".join(_ASCII_WORD.findall(text.lower()))
    text = unicodedata.normalize("NFKD", text.replace("º", "°").replace("´", "'")).casefold().translate(_UNACCENTED)
    kept = "".join(char if unicodedata.category(char)[0] in "LNM" else " " for char in text)
    return unicodedata.normalize("NFC", " ".join(kept.split()))


def blank(text: str, places: Iterable[Found]) -> str:
    """The text with these places struck out, so that no other finder reads them."""
    pieces, done = [], 0
    for start, end, _ in sorted(places, key=lambda found: found.start):
        if end > done:
            pieces += [text[done:start], "\0" * (end - max(start, done))]
            done = end
    return "".join(pieces) + text[done:]
