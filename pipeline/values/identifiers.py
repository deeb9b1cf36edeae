"""Identifiers: words that hold a digit, kept as printed."""

import re
from collections.abc import Iterator

from pipeline.values.base import DIGIT, Conventions, Found

_CHAR = r"[0-9A-Za-zÀ-ÖØ-öø-ԯ]"
_TOKEN = re.compile(rf"{_CHAR}+(?:(?:[-/._]{{1,2}}|\(\d+\)[-/]?){_CHAR}+)*")
_CAPTION = re.compile(
    r"(?:(?:[^\W\d]{2,}|[čn])\.-?|[^\W\d]*(?:No|NO|Nr|NR)-?(?=\d)|[^\W\d]?[a-zß-ÿ]{3,}-?(?=[A-Z\d]))(?=\w)"
)
_JOINT = re.compile(r" | ?[-/] ?")
_AMOUNT = re.compile(r"\d+\.\d\d")
_MOST_GROUPS = 5  # In one identifier. A longer run of numbers is a row of a table.
_MOST_CAPTIONS = 3  # That OCR may glue to its start, as in Rechn.Nr.Kd.17.
_MOST_PREFIXES, _PREFIX_LENGTH = 2, 4  # Groups of capitals at its start, as in FT INV 17, and the letters of each.


def find_identifiers(text: str, conventions: Conventions) -> list[Found]:
    tokens = [(*match.span(), bool(DIGIT.search(match[0]))) for match in _TOKEN.finditer(text)]
    places = []
    for index, (start, end, digits) in enumerate(tokens):
        starts = [start]
        while digits and len(starts) <= _MOST_CAPTIONS and (caption := _CAPTION.match(text, starts[-1], end)):
            starts.append(caption.end())
        ends = [end] if digits else []
        ends += _group_ends(text, tokens[index : index + _MOST_GROUPS])
        places += [(first, last) for first in starts for last in ends]
    return [Found(start, end, (text[start:end],)) for start, end in places]


def _group_ends(text: str, tokens: list[tuple[int, int, bool]]) -> Iterator[int]:
    """Where `RE 2026 0417` may end: each group holds a digit, but for short capitals at the start."""
    seen = False
    for index, (start, end, digits) in enumerate(tokens):
        word = text[start:end]
        prefix = (
            not seen and index < _MOST_PREFIXES and len(word) <= _PREFIX_LENGTH and word.isupper() and word != "BOX"
        )
        if not (digits or prefix) or _AMOUNT.fullmatch(word):
            return
        if index and not _JOINT.fullmatch(text, tokens[index - 1][1], start):
            return
        seen |= digits
        if index and digits:
            yield end
