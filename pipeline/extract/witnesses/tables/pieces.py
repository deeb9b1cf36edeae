"""A line as a table sees it: its values and phrases."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from pipeline.document import Document
from pipeline.extract.index.money import FRACTION
from pipeline.values import Conventions, find
from pipeline.values.base import DIGIT

_GARBLED = re.compile(r"\d|^\w*[.,][OoIlS]")
_RANGE = re.compile(r"[\d.,]+ ?(?:[-–±~]|to) [\d.,]+(?: ?\D{1,6})?")
_LETTER = re.compile(r"[^\W\d_]")
_WORD = re.compile(r"[^\W\d_]{3,}|[^\W\x00-\u2fff]+")

# More than this beside a number, as in "2 cubic metres", makes a phrase of it.
UNIT_WORDS = 2
UNIT_LENGTH = 14
CURRENCY_LENGTH = 4
SIGN_LENGTH = 2
"""A number that fills its cell but for this many characters leaves no room for a date."""


class Piece(NamedTuple):
    """A phrase, or one value with the sign and unit around it."""

    line: int
    cell: int
    left: float
    right: float
    text: str
    kind: str
    start: int
    end: int
    """The value's offsets in its cell."""
    values: tuple[Any, ...]


class _Part(NamedTuple):
    """A Piece before it has a place: all four numbers are offsets in the text."""

    left: int
    right: int
    kind: str
    start: int
    end: int
    values: tuple[Any, ...] = ()


def whole_cells(document: Document, line: int, conventions: Conventions) -> list[Piece]:
    """A line's pieces for a table of text, where `max. 0.5` is one cell. A line without columns is cut as usual."""
    cells, found = document.lines[line].cells, []
    if len(cells) == 1:
        return pieces(document, line, conventions)
    for index, cell in enumerate(cells):
        parts = cut(document, line, index, [0, len(cell.text) + 1], conventions)
        whole = Piece(line, index, cell.box.left, cell.box.right, cell.text, "text", 0, len(cell.text), ())
        found += parts if len(parts) == 1 or cell.text == "|" else [whole]
    return found


def pieces(document: Document, line: int, conventions: Conventions) -> list[Piece]:
    """A line's pieces, left to right."""
    cells = document.lines[line].cells
    found = [
        piece
        for index, cell in enumerate(cells)
        for piece in cut(document, line, index, [0, len(cell.text) + 1], conventions)
    ]
    for index, piece in enumerate(found[:-1]):
        if piece.kind == "number" and (space := cells[piece.cell].text.find(" ", piece.start, piece.end)) > 0:
            # `2 150,00` is two figures where their product follows.
            parts = cut(document, line, piece.cell, [piece.start, space + 1, piece.end + 1], conventions)
            terms = [part.values[0] for part in parts if part.kind == "number"]
            if len(terms) == 2 and any(terms[0] * terms[1] in later.values for later in found[index + 1 :]):
                return [*found[:index], *parts, *found[index + 1 :]]
    return found


def cut(document: Document, line: int, index: int, starts: list[int], conventions: Conventions) -> list[Piece]:
    """The pieces of a cell, which is first cut before each of the words at `starts`."""
    found, cells = [], document.lines[line].cells
    cell = cells[index]
    for at, stop in pairwise(starts):
        for left, right, kind, start, end, values in _split(cell.text[at : stop - 1], conventions, cell is cells[-1]):
            box = cell.box if right - left == len(cell.text) else cell.slice(at + left, at + right)
            text = cell.text[at + left : at + right]
            found.append(Piece(line, index, box.left, box.right, text, kind, at + start, at + end, values))
    return found


@lru_cache(maxsize=8192)
def _split(text: str, conventions: Conventions, ends_line: bool) -> list[_Part]:
    """The values that a cell ends in, after the phrase that it starts with."""
    if not DIGIT.search(text) or (_WORD.search(text) and not _may_end_in_value(text)):
        return [_phrase(text)] if any(map(str.isalnum, text)) else []
    if _RANGE.fullmatch(text):
        return [_phrase(text)]
    tail = _trailing(text, _values(text, conventions))
    head = text[: tail[0].start].strip() if tail else text.strip()
    if _is_sign(head, conventions):
        if tail and not DIGIT.search(head):
            return [tail[0]._replace(left=0), *tail[1:]]
    elif (ends_line or len(tail) > 1) and any(_has_fraction(text, part) for part in tail):
        return [_phrase(head), *tail]
    return [_phrase(text)]


def _phrase(text: str) -> _Part:
    return _Part(0, len(text), "text", 0, len(text))


def _has_fraction(text: str, part: _Part) -> bool:
    return part.kind == "number" and bool(FRACTION.search(text, part.start, part.end))


def _may_end_in_value(text: str) -> bool:
    """A quick test that spares most phrases the search for values."""
    return bool(DIGIT.search(text[-UNIT_LENGTH - 1 :]) and (DIGIT.search(text[:UNIT_LENGTH]) or FRACTION.search(text)))


def _is_sign(head: str, conventions: Conventions) -> bool:
    """Whether what stands before a value belongs to it: punctuation, a times sign or a currency."""
    if not _LETTER.search(head) or head in "xX":
        return True
    return len(head) <= CURRENCY_LENGTH and bool(find("currency", head, conventions))


def _values(text: str, conventions: Conventions) -> list[_Part]:
    """A text's numbers, percentages and dates. Of those that overlap, the first and longest."""
    numbers = find("number", text, conventions)
    filled = any(found.end - found.start >= len(text) - SIGN_LENGTH for found in numbers)
    kinds = ("number",) if filled and "%" not in text else ("percent", "date", "number")
    parts = [_Part(f.start, f.end, kind, *f) for kind in kinds for f in find(kind, text, conventions)]
    chosen: list[_Part] = []
    for part in sorted(parts, key=lambda part: (part.start, -part.end)):
        if not chosen or part.start >= chosen[-1].end:
            chosen.append(part)
    return chosen


def _trailing(text: str, values: list[_Part]) -> list[_Part]:
    """The values that the text ends in, each with the unit after it."""
    tail: list[_Part] = []
    edge = len(text)
    for part in reversed(values):
        unit = text[part.end : edge]
        too_long = len(unit.split()) > UNIT_WORDS or len(unit) > UNIT_LENGTH
        if too_long or _GARBLED.search(unit) or (tail and " " not in unit):
            break
        tail.append(part._replace(right=part.end + len(unit.rstrip())))
        edge = part.start
    return tail[::-1]
