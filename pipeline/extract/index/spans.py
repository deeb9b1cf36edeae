"""A Document as the witnesses see it: its values as Spans, and where a given value is printed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

from rapidfuzz import fuzz

from pipeline import values
from pipeline.document import Box, Cell, Document, Span
from pipeline.extract.index.text_search import TextSearch
from pipeline.values.base import DIGIT, FIGURE
from pipeline.words import listed

Place = tuple[int, int]
"""A line and a cell."""
FOOTER = 0.85
"""How far down the page a footer begins."""
MISREAD = 88
"""The likeness, out of 100, from which two texts are one: about one character in nine may be wrong."""

_CODES = re.compile(r"(?:\b[A-Za-z]{1,4}[-/]?(?=\d[\w/.-]{2}))?\d(?:[\w/.,'-]*\d)?[A-Z]*")
_MISREAD_I = re.compile(r"\bl(?=n[a-z])")  # OCR takes a capital I for an l, and no word begins so.
_ANY = values.Conventions()
_MOST_LINES = 6  # Of one text value.
_NEVER_A_FIGURE = ("date", "datetime", "iban", "tax_id", "percent")


@lru_cache(maxsize=32768)
def words(text: str) -> str:
    """What is left of some text as a caption."""
    if FIGURE.fullmatch(text):
        return ""
    for found in reversed(values.find("currency", text + " 0.00", _ANY)):
        if not text[max(found.start - 1, 0) : found.start].isalpha():
            text = f"{text[: found.start]} {text[found.end :]}"
    return _MISREAD_I.sub("i", values.fold(_CODES.sub(" ", text)))


def folded_words(key: str) -> frozenset[str]:
    """The built-in words under a key, as captions are compared."""
    return frozenset(map(values.fold, listed(key)))


def finder(kind: str) -> str:
    """The kind of value that a field's kind is found and parsed as."""
    return "number" if kind == "integer" else kind


def squeeze(text: object) -> str:
    return values.fold(str(text)).replace(" ", "")


def same(a: Any, b: Any) -> bool:
    """Equal, for text apart from case, spacing and punctuation."""
    return squeeze(a) == squeeze(b) if isinstance(a, str) and isinstance(b, str) else bool(a == b)


def alike(a: str, b: str) -> bool:
    """One name, perhaps shortened or misread."""
    short, long = sorted((squeeze(a), squeeze(b)), key=len)
    return short == long or (len(short) > 3 and (long.startswith(short) or fuzz.ratio(short, long) >= MISREAD))


def agree(a: Any, b: Any) -> bool:
    """Two witnesses mean one value: names that are `alike`, or anything else that is the `same`."""
    names = isinstance(a, str) and isinstance(b, str) and not any(map(str.isdigit, a + b))
    return alike(a, b) if names else same(a, b)


def same_company(a: str, b: str) -> bool:
    """One name, or a company and a department of it."""
    return alike(a, b) or (same(a.split()[0], b.split()[0]) and len(a.split()[0]) > 3)


def miscopied(copy: str, printed: str) -> bool:
    """A short copy with a letter or two wrong, rather than other words."""
    return len(copy.split()) == len(printed.split()) < 9 and alike(copy, printed)


def overlap(a: Span, b: Span) -> bool:
    return a.place == b.place and a.start < b.end and b.start < a.end


def distinct(spans: Iterable[Span]) -> list[Span]:
    """The first Span of each value."""
    first: dict[object, Span] = {}
    for span in spans:
        first.setdefault(span.values, span)
    return list(first.values())


class DocumentIndex:
    def __init__(self, document: Document, conventions: values.Conventions) -> None:
        self.document, self.conventions, self.lines = document, conventions, document.lines
        self.adjustments: dict[tuple[object, ...], dict[Decimal, int]] = {}
        """Kept here by `equations`, as several Sums share theirs."""
        self.captioned: dict[object, list[Any]] = {}
        """Likewise the amounts under each of their Labels."""
        self.described: dict[str, Any] = {}
        """Kept here by the scorer, as the fields of one kind share their printed values."""
        self._spans: dict[str, list[Span]] = {}
        self._within: dict[tuple[Place, str], list[Span]] = {}

    def cell(self, place: Place) -> Cell:
        return self.lines[place[0]].cells[place[1]]

    @cached_property
    def places(self) -> list[Place]:
        return [(i, j) for i, line in enumerate(self.lines) for j in range(len(line.cells))]

    @cached_property
    def wording(self) -> list[list[str]]:
        """Each cell's `words`, line by line."""
        return [[words(cell.text) for cell in line.cells] for line in self.lines]

    @cached_property
    def by_wording(self) -> dict[str, list[Place]]:
        """The cells that have any `words`, for a search of captions."""
        found = defaultdict(list)
        for line, cell in self.phrases:
            if wording := self.wording[line][cell]:
                found[wording].append((line, cell))
        return dict(found)

    @cached_property
    def phrases(self) -> list[Place]:
        """The cells that are more than a count or an amount."""
        return [place for place in self.places if not FIGURE.fullmatch(self.cell(place).text)]

    def within(self, place: Place, kind: str) -> list[Span]:
        """The values of a kind in one cell."""
        if (found := self._within.get((place, kind))) is None:
            found = self._within[place, kind] = self._find(place, kind)
        return found

    def on_line(self, line: int, kind: str) -> list[Span]:
        return [span for cell in range(len(self.lines[line].cells)) for span in self.within((line, cell), kind)]

    def _find(self, place: Place, kind: str) -> list[Span]:
        text = self.cell(place).text
        if not (found := values.find(finder(kind), text, self.conventions)):
            return []
        if kind == "identifier":
            dates = values.find("date", text, self.conventions)
            found = [f for f in found if not any(d.start <= f.start < d.end and _spelt(text, d) for d in dates)]
        elif kind == "integer":
            found = [f._replace(values=whole) for f in found if (whole := tuple(v for v in f.values if v % 1 == 0))]
        return [self.document.span(*place, f.start, f.end, f.values) for f in found]

    def spans(self, kind: str) -> list[Span]:
        if kind not in self._spans:
            numbered = self._numbered_phrases if kind in _NEVER_A_FIGURE else self._numbered
            places = self.phrases if kind == "currency" else numbered
            self._spans[kind] = [span for place in places for span in self.within(place, kind)]
        return self._spans[kind]

    @cached_property
    def _numbered(self) -> list[Place]:
        return [place for place in self.places if DIGIT.search(self.cell(place).text)]

    @cached_property
    def _numbered_phrases(self) -> list[Place]:
        return sorted(set(self._numbered).intersection(self.phrases))

    @cached_property
    def aligned(self) -> bool:
        """False for transcripts that put two spaces between all cells, whose boxes say nothing about columns."""
        if any(page.origin != "text" for page in self.document.pages):
            return True
        rows = [line.cells for line in self.lines]
        gaps = [b.box.left - a.box.right for cells in rows for a, b in pairwise(cells)]
        return not gaps or max(gaps) > 1.2 * min(gaps)

    def column(self, place: Place, step: int, reach: float = 2.2, box: Box | None = None) -> Iterator[Place]:
        """The cells above (-1) or below (1) a cell, until a gap of `reach` times its height."""
        line, index = place
        box = last = box or self.cell(place).box
        page, cells = self.lines[line]
        for i in range(line + step, len(self.lines) if step > 0 else -1, step):
            row = self.lines[i].cells
            gap = min([max(cell.box.top - last.bottom, last.top - cell.box.bottom) for cell in row])
            if self.lines[i].page != page or gap > reach * (box.bottom - box.top):
                return
            if self.aligned:
                share, j = max([(_shared(cell.box, box), j) for j, cell in enumerate(row)])
            else:
                share, j = 1, 0 if index == 0 else len(row) - len(cells) + index
            if share > 0 and j >= 0:
                last = row[j].box
                yield i, j

    def join(self, spans: Iterable[Span]) -> Span:
        """Text that goes on from one cell to the next."""
        parts = list(spans)
        text = " ".join(part.text for part in parts)
        return replace(parts[0], text=text, values=(text,), box=Box.around(part.box for part in parts))

    def locate(self, kind: str, value: Any) -> list[Span]:
        """Every place that prints this value."""
        if kind in ("text", "identifier"):
            return self._find_text(str(value))
        if kind in ("bool", "choice", "list"):
            return []
        wanted = Decimal(str(value)) if kind in ("number", "integer") else value
        return [span for span in self.spans(kind) if any(same(wanted, reading) for reading in span.values)]

    def nearest(self, text: str) -> Span | None:
        """The printed text that a slightly wrong copy was made from."""
        flat, _ = self._flat
        match = (
            fuzz.partial_ratio_alignment(text.lower(), flat.lower(), score_cutoff=MISREAD) if len(text) > 7 else None
        )
        if match is None or len(flat.lower()) != len(flat):
            return None
        start, end = match.dest_start, match.dest_end
        while start and flat[start - 1 : start + 1].isalnum():
            start -= 1
        while end < len(flat) and flat[end - 1 : end + 1].isalnum():
            end += 1
        return self._between(start, end)

    @cached_property
    def _flat(self) -> tuple[str, list[int]]:
        """All cells in one string, and where each begins."""
        starts, texts = [0], [self.cell(place).text for place in self.places]
        for text in texts:
            starts.append(starts[-1] + len(text) + 1)
        return "\n".join(texts), starts

    @cached_property
    def _search(self) -> TextSearch:
        return TextSearch(self._flat[0])

    def _find_text(self, text: str) -> list[Span]:
        return [span for start, end in self._search.find(text) if (span := self._between(start, end))]

    def _between(self, start: int, end: int) -> Span | None:
        flat, starts = self._flat
        first = flat.count("\n", 0, start)
        parts = [
            self.document.span(*self.places[k], max(start - starts[k], 0), min(end, starts[k + 1] - 1) - starts[k])
            for k in range(first, first + flat.count("\n", start, end) + 1)
        ]
        parts = [part for part in parts if part.text.strip()]
        return self.join(parts) if parts and parts[-1].line - parts[0].line < _MOST_LINES else None


def _shared(a: Box, b: Box) -> float:
    """How much two boxes stand in one column. Flush left edges count most."""
    return min(a.right, b.right) - max(a.left, b.left) + (abs(a.left - b.left) < 0.004)


def _spelt(text: str, date: values.Found) -> bool:
    """Eight bare digits may be a date or an identifier, and so may a date with more joined on."""
    around = text[max(date.start - 1, 0) : date.start] + text[date.end : date.end + 1]
    return not text[date.start : date.end].isdigit() and not any(char in "-/_" or char.isalnum() for char in around)
