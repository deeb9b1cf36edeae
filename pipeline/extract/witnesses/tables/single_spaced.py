"""Rows that have lost their columns, as in text copied from a PDF, cut where their figures multiply.

In `Panel 7x40 3 587,30 1 761,90` a space may part two words, two figures, or the thousands of one figure.
"""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from pipeline.document import Document
from pipeline.extract.index.money import FRACTION
from pipeline.extract.witnesses.tables.pieces import Piece, cut
from pipeline.extract.witnesses.tables.products import multiplies
from pipeline.values import Conventions

FIGURE_WORDS = 5
"""The most words of one figure: its thousands, its unit or currency, and a rate after it."""
TERMS = 2
"""A quantity and a price."""

_WORD = re.compile(r"\S+")
_POSITION = re.compile(r"(\d{1,3})[.)]?")
_COUNT = re.compile(r"-?\d+(?:[.,]\d+)?[xX×]?")


class _Cut(NamedTuple):
    """Where a row's figures start, counted in words."""

    figures: tuple[int, ...]
    """Those after the description, the result last."""
    lead: int | None = None
    """The quantity, where it stands before the description."""

    @property
    def leads(self) -> bool:
        return self.lead is not None


class _Line:
    """A line of one cell, in words."""

    def __init__(self, document: Document, number: int, conventions: Conventions) -> None:
        self.document, self.number, self.conventions = document, number, conventions
        self.cell = document.lines[number].cells[0]
        found = list(_WORD.finditer(self.cell.text))
        self.words = [word[0] for word in found]
        self.starts = [*(word.start() for word in found), len(self.cell.text) + 1]
        self.figure = cache(self._figure)

    def _between(self, first: int, stop: int) -> list[Piece]:
        return cut(self.document, self.number, 0, [self.starts[first], self.starts[stop]], self.conventions)

    def _figure(self, first: int, stop: int) -> Decimal | None:
        """The number that these words are, with at most a unit and a rate after it."""
        found = self._between(first, stop)
        kinds = [piece.kind for piece in found]
        return found[0].values[0] if kinds in (["number"], ["number", "percent"]) else None

    def _figures_before(self, stop: int) -> Iterator[tuple[int, Decimal]]:
        """Each figure that ends at a word, the longest first, with its first word."""
        for first in range(max(stop - FIGURE_WORDS, 1), stop):
            if value := self.figure(first, stop):
                yield first, value

    def _described(self, first: int, stop: int) -> bool:
        return any(char.isalpha() for word in self.words[first:stop] for char in word)

    def _lead(self) -> int | None:
        """The last of the one or two numbers that open the line. The first of two is a position."""
        if _POSITION.fullmatch(self.words[0]) and _COUNT.fullmatch(self.words[1]):
            return 1
        return 0 if _COUNT.fullmatch(self.words[0]) else None

    def _prices(self) -> Iterator[tuple[int, int, Decimal, Decimal]]:
        """The last two figures, each way: their first words and their values. Whole numbers alone may be anything."""
        for last, result in self._figures_before(len(self.words)):
            for first, price in self._figures_before(last):
                if FRACTION.search(self.cell.text, self.starts[first]):
                    yield first, last, price, result

    def cuts(self) -> list[_Cut]:
        """Those that multiply, the likeliest first. A figure that is printed twice over is not cut in two."""
        found: list[_Cut] = []
        lead, repeated = self._lead(), len(self.words)
        for first, last, price, result in self._prices():
            if last > repeated:
                break
            repeated = last if price == result else repeated
            for at, count in self._figures_before(first):
                if self._described(0, at) and multiplies([count, price], result):
                    found.append(_Cut((at, first, last)))
            if lead is not None and multiplies([self.figure(lead, lead + 1), price], result):
                found += [_Cut((first, last), lead)] if self._described(lead + 1, first) else []
        return sorted(found, key=lambda each: (each.figures[-1], self._has_unit(each)))

    def _has_unit(self, chosen: _Cut) -> bool:
        """Then the quantity may as well be the end of the description: `2 Washer 2 mm 1.50 3.00`."""
        return not chosen.leads and self._described(*chosen.figures[:TERMS])

    def with_lead(self) -> _Cut | None:
        """As a row that opens with its quantity, whether or not it multiplies."""
        lead = self._lead()
        cuts = (_Cut((first, last), lead) for first, last, *_ in self._prices() if self._described(0, first))
        return None if lead is None else next(cuts, None)

    def position(self) -> int | None:
        match = _POSITION.fullmatch(self.words[0])
        return int(match[1]) if match else None

    def pieces(self, chosen: _Cut, *, numbered: bool) -> list[Piece]:
        first = int(numbered) if chosen.lead is None else chosen.lead + 1
        start, end = self.starts[first], self.starts[chosen.figures[0]] - 1
        box = self.cell.slice(start, end)
        phrase = Piece(self.number, 0, box.left, box.right, self.cell.text[start:end], "text", start, end, ())
        before = self.starts[: first + 1]
        after = [self.starts[word] for word in (*chosen.figures, len(self.words))]
        place = (self.document, self.number, 0)
        return [*cut(*place, before, self.conventions), phrase, *cut(*place, after, self.conventions)]


def recut(document: Document, conventions: Conventions) -> dict[int, list[Piece]]:
    """By line, the pieces of each such row."""
    lines = [_Line(document, number, conventions) for number in range(len(document.lines)) if _may_be(document, number)]
    if not (chosen := _choices(lines)):
        return {}
    numbered = _numbered([line for line in lines if line in chosen or line.with_lead()])
    return {line.number: line.pieces(each, numbered=line in numbered) for line, each in chosen.items()}


def _choices(lines: list[_Line]) -> dict[_Line, _Cut]:
    """Where a row multiplies in two ways, it is cut as most others are."""
    found = {line: line.cuts() for line in lines}
    votes = Counter(leads for cuts in found.values() for leads in dict.fromkeys(each.leads for each in cuts))
    if not votes:
        return {}
    leads, count = votes.most_common(1)[0]
    chosen = {line: each for line in lines if (each := _choice(line, found[line], leads=leads))}
    if leads and count <= len(chosen) / 2:
        return {}  # The numbers that open the rows are no quantities, though a few fit.
    return chosen


def _may_be(document: Document, line: int) -> bool:
    """A quick test that spares most lines the search."""
    cells = document.lines[line].cells
    words = cells[0].text.split() if len(cells) == 1 else []
    return len(words) > TERMS + 1 and bool(FRACTION.search(" ".join(words[-FIGURE_WORDS:])))


def _choice(line: _Line, cuts: list[_Cut], *, leads: bool) -> _Cut | None:
    usual = next((each for each in cuts if each.leads == leads), None)
    return usual or next((each for each in cuts if not each.leads), None) or (line.with_lead() if leads else None)


def _numbered(rows: list[_Line]) -> set[_Line]:
    """The rows whose first words count up from 1. A lone row may be `1 year of support`, so its case decides."""
    counted: list[_Line] = []
    for row in rows:
        if row.position() == len(counted) + 1:
            counted.append(row)
    if len(counted) == 1 and (len(rows) > 1 or counted[0].words[1].islower()):
        return set()
    return set(counted)
