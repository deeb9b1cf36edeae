"""Tables in text that has lost its columns, where a row is a pattern of one or more lines that repeats."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from pipeline.document import Document, Line, Span
from pipeline.extract.witnesses.tables.headings import headings_of
from pipeline.extract.witnesses.tables.rows import NUMERIC
from pipeline.extract.witnesses.tables.table import Table
from pipeline.schema import Field
from pipeline.values import Conventions, find, parse

LONGEST_PATTERN = 8
"""Lines in a row."""
FEWEST_LINES = 3
"""Two lines of one shape are as often an address, or a total and its tax."""
FEWEST_PARTS = 3
"""A row of two looks like any caption with its value."""
LONGEST_PHRASE = 80
"""Characters. A longer one is prose."""
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Z])[A-Z\d][A-Z\d./-]{2,}")
_PART = "part {}"


class _Part(NamedTuple):
    kind: str
    start: int
    end: int


_Shape = tuple[str, ...]


class Repeats(NamedTuple):
    rows: list[list[Span]]
    strays: list[int]
    """Lines among the rows, or next to them with a value, that are no row and are not called a total."""

    @property
    def columns(self) -> dict[str, list[Span]]:
        """The parts of the rows, by the name that the model or a layout calls them."""
        return {_PART.format(place): list(spans) for place, spans in enumerate(zip(*self.rows, strict=True), 1)}

    @property
    def lines(self) -> set[int]:
        return {span.line for row in self.rows for span in row}


def find_repeats(document: Document, item: Field, conventions: Conventions) -> Repeats | None:
    """The rows of the pattern with the longest run. Other runs of it belong to them, as on later pages."""
    mark = headings_of(item, ()).mark
    parts = [_parts(line, conventions) for line in document.lines]
    totals = {index for index, line in enumerate(document.lines) if mark(_phrase(line.text, parts[index]))}
    for index in totals:
        parts[index] = []
    pattern = _pattern([_shape(found) for found in parts])
    rows = [
        [document.span(line, 0, start, end) for line, found in row.items() for _, start, end in found]
        for row in _rows(parts, pattern)
    ]
    taken = {span.line for row in rows for span in row}
    return Repeats(rows, sorted(set(_around(document, taken, parts)) - taken - totals)) if rows else None


def _rows(parts: list[list[_Part]], pattern: list[_Shape]) -> Iterator[dict[int, list[_Part]]]:
    """Each row's parts by line."""
    line = 0
    while pattern and line + len(pattern) <= len(parts):
        row = {at: _fitted(parts[at], shape) for at, shape in enumerate(pattern, line)}
        matches = [*map(_shape, row.values())] == pattern
        if matches:
            yield row
        line += len(pattern) if matches else 1


def _fitted(parts: list[_Part], shape: _Shape) -> list[_Part]:
    """Values that a phrase ends in, as in `Seal size 4`, are part of it where the line has more than the pattern."""
    surplus = len(parts) - len(shape)
    if surplus <= 0 or "text" not in _shape(parts) or len(shape) == 1:
        return parts
    at = _shape(parts).index("text")
    if at + surplus >= len(parts):
        return parts
    return [*parts[:at], parts[at]._replace(end=parts[at + surplus].end), *parts[at + surplus + 1 :]]


def _around(document: Document, rows: set[int], parts: list[list[_Part]]) -> Iterator[int]:
    """The lines from each page's first row to its last, and the next if it ends in a number."""
    for _, group in groupby(sorted(rows), key=lambda line: document.lines[line].page):
        first, *rest = group
        last = max(rest, default=first)
        yield from range(first, last)
        if last + 1 < len(parts) and _shape(parts[last + 1])[-1:] == ("number",):
            yield last + 1


def _shape(parts: list[_Part]) -> _Shape:
    return tuple(part.kind for part in parts)


def names_parts(given: dict[str, Any]) -> bool:
    """Whether these columns are parts of a pattern, and not those of a grid."""
    return bool(given) and all(re.fullmatch(_PART.format(r"\d+"), str(name)) for name in given.values())


def read_repeats(
    document: Document, item: Field, conventions: Conventions, given: dict[str, Any], by: str
) -> list[Table]:
    """The table with each field from its `given` part, if every required one can be read there."""
    repeats = find_repeats(document, item, conventions)
    columns = repeats.columns if repeats else {}
    if repeats is None or not columns.keys() >= set(given.values()):
        return []
    rows: list[dict[str, Span | None]] = [{} for _ in repeats.rows]
    for leaf in item.leaves:
        for index, row in enumerate(rows):
            span = columns[given[leaf.path]][index] if leaf.path in given else None
            row[leaf.path] = span and _cell(document, leaf, span, conventions)
            if leaf.required and row[leaf.path] is None:
                return []
    return [Table(rows, {"fields": given}, by, repeats.lines)]


def _cell(document: Document, leaf: Field, span: Span, conventions: Conventions) -> Span | None:
    kind = "number" if leaf.kind in NUMERIC else leaf.kind
    values = parse(kind, span.text, conventions) if kind in ("number", "date", "time", "currency") else (span.text,)
    return document.span(span.line, span.cell, span.start, span.end, values) if values else None


def _parts(line: Line, conventions: Conventions) -> list[_Part]:
    """A line's dates, numbers and codes, and as one phrase all from its first other word to its last."""
    if len(line.cells) > 1:
        return []
    text = line.text
    dates = [_Part("date", found.start, found.end) for found in find("date", text, conventions)]
    parts = [date for date in dates if not text[date.start : date.end].isdigit()]
    for word in re.finditer(r"\S*\w\S*", text):
        if not any(word.start() < end and start < word.end() for _, start, end in parts):
            parts.append(_Part(_kind(word[0], conventions), *word.span()))
    parts.sort(key=lambda part: part.start)
    words = [index for index, part in enumerate(parts) if part.kind == "text"]
    if words:
        parts[words[0] : words[-1] + 1] = [_Part("text", parts[words[0]].start, parts[words[-1]].end)]
    return parts if len(_phrase(text, parts)) <= LONGEST_PHRASE else []


def _phrase(text: str, parts: list[_Part]) -> str:
    return next((text[start:end] for kind, start, end in parts if kind == "text"), "")


def _kind(word: str, conventions: Conventions) -> str:
    if _CODE.fullmatch(word):
        return "code"
    return "number" if not any(map(str.isalpha, word)) and find("number", word, conventions) else "text"


def _pattern(shapes: list[_Shape]) -> list[_Shape]:
    """The shapes of a row's lines. Of patterns whose runs are equally long, the shortest."""
    best: list[_Shape] = []
    longest = FEWEST_LINES - 1
    for size in range(1, LONGEST_PATTERN + 1):
        places = range(len(shapes) - size)
        for same, group in groupby(places, key=lambda at: bool(shapes[at]) and shapes[at] == shapes[at + size]):
            start, *rest = group
            run = shapes[start : start + len(rest) + 1 + size]
            if same and len(run) > longest and _is_rows(run, size):
                best, longest = run[:size], len(run)
    return best


def _is_rows(run: list[_Shape], size: int) -> bool:
    """Whole rows of words and values. A run with lines to spare does not show at which line a row starts."""
    kinds = [kind for shape in run[:size] for kind in shape]
    return len(run) >= 2 * size and len(run) % size == 0 and len(kinds) >= FEWEST_PARTS and set(kinds) > {"text"}
