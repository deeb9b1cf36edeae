"""The words that a page puts before or above a value."""

import re
from collections.abc import Callable
from typing import NamedTuple

from pipeline import values
from pipeline.document import Span
from pipeline.extract.index.spans import DocumentIndex, Place, finder, words
from pipeline.values.base import DIGIT

_FILLED = re.compile(r":\s*\S*\d|\d{3}")  # A caption with a value of its own heads nothing below it.
_FAR = 300  # So deep into a cell it is running text, and looking back to its start would take quadratic time.
_MOST_CELLS = 20  # How far to the left a caption is looked for.
_ENDS_IN_A_CODE = re.compile(r"(?:\d[./-]?){3}\d\s*$")
_TAILS = {
    "date": re.compile(r"(?: [^\W\d]+){1,2}\.(?: |$)| [^:;,.%\d]{0,30}\d+(?:[.,]\d+)? ?% ?[^\W\d]+"),
    "number": re.compile(r" [^\W\d]+\)$"),
}
_DECIMAL = re.compile(r"\d[.,]\d\d(?!\d)(?!\s*%)")


class Caption(NamedTuple):
    """Folded words, without numbers and currencies."""

    before: str = ""
    nth: int = 0
    """How many values of its kind stand between those words and this one."""
    above: str = ""
    depth: int = 0
    """How many other values stand between that heading and this one."""
    more: bool = False
    """Others follow below it."""
    after: str = ""
    """What follows in the cell and speaks of it: a sentence's verb, a rate's terms, or "VAT" in "(with 8.00 VAT)"."""


def caption(index: DocumentIndex, span: Span, kind: str) -> Caption:
    if span.start > _FAR:
        return Caption(words(index.cell(span.place).text[span.start - 60 : span.start]))
    before, nth, own = _before(index, span, kind)
    if own and not nth:
        tail = _TAILS[kind].match(index.cell(span.place).text, span.end) if kind in _TAILS else None
        return Caption(before, after=words(tail[0]) if tail else "")
    place, depth = _above(index, span)
    above = _with_first_line(index, place) if place else ""
    if not before and (listed := _listed(index, span.line)):
        return Caption(listed)
    return Caption(before, nth, above, depth)


def _before(index: DocumentIndex, span: Span, kind: str) -> tuple[str, int, bool]:
    """The nearest words to the left, how many values stand between, and whether they are in the value's own cell."""
    nth = 0
    for cell_no in range(span.cell, max(span.cell - _MOST_CELLS, -1), -1):
        text = index.cell((span.line, cell_no)).text
        end = span.start if cell_no == span.cell else len(text)
        between, passed, end = _between_values(index, text, end, kind)
        nth += passed
        if between is not None:
            return between, nth, cell_no == span.cell
        if found := words(text[:end]):
            found = _with_its_beginning(index, (span.line, cell_no), found, kind)
            if len(found) > 1 or cell_no == 0 or not found.isascii():  # A lone letter is a tax code or a sign.
                return found, nth, cell_no == span.cell
    return "", nth, False


def _between_values(index: DocumentIndex, text: str, end: int, kind: str) -> tuple[str | None, int, int]:
    """Leftwards from `end`: the words after another value if there are any, the values passed, and where it got to."""
    others = [] if kind == "text" else values.find(finder(kind), text, index.conventions)
    passed = 0
    if kind == "date" and all(other.end > end for other in others) and _ENDS_IN_A_CODE.search(text[:end]):
        passed = 1  # The caption belongs to the code between.
    for other in sorted(others, key=lambda found: (-found.end, found.start)):
        if other.end > end:
            continue
        gap = text[other.end : end]
        # Between two dates, what stands before a comma still speaks of the first.
        if between := (kind == "date" and words(gap.rpartition(", ")[2])) or words(gap):
            # A bare number is often part of the caption ("Tax code 2 total"); an amount or a date ends it.
            closes = kind not in ("number", "identifier") or _DECIMAL.search(text[other.start : other.end + 2])
            return between if closes else words(text[:end]), passed, end
        passed, end = passed + 1, other.start
    return None, passed, end


def _with_its_beginning(index: DocumentIndex, place: Place, found: str, kind: str) -> str:
    """Words in brackets or a very short word only go on from those to the left."""
    (line, cell_no), text = place, index.cell(place).text
    if cell_no and (text.startswith("(") or (1 < len(found) < 4 and found.isascii() and kind != "number")):
        found = " ".join([*index.wording[line][max(cell_no - 2, 0) : cell_no], found]).strip()
    return found


def _above(index: DocumentIndex, span: Span) -> tuple[Place | None, int]:
    alone = span.text == index.cell(span.place).text
    box = span.box._replace(left=span.box.left - 0.01 * alone, right=span.box.right + 0.01 * alone)
    column = [boxed] if (boxed := _boxed(index, span)) else index.column(span.place, -1, reach=3, box=box)
    for depth, place in zip(range(5), column, strict=False):
        text = index.cell(place).text
        if len(words(text)) > 2 and not _DECIMAL.search(text) and not _FILLED.search(text):
            return (place, depth) if text.count(" ") < 7 else (None, 0)
    return None, 0


def _boxed(index: DocumentIndex, span: Span) -> Place | None:
    """In a row of boxes each caption stands top left, and its value may stand far right."""
    cells, heads = index.lines[span.line].cells, index.lines[span.line - 1].cells
    if not span.line or not 2 < len(cells) == len(heads) or any(DIGIT.search(head.text) for head in heads):
        return None
    edges = [edge for head, cell in zip(heads, cells, strict=True) for edge in (head.box.left, cell.box.right - 0.005)]
    close = 0 < span.box.top - heads[span.cell].box.top < 2 * (span.box.bottom - span.box.top)
    return (span.line - 1, span.cell) if close and index.aligned and edges == sorted(edges) else None


def _with_first_line(index: DocumentIndex, place: Place) -> str:
    """A heading may be wrapped over two lines."""
    heading = words(index.cell(place).text)
    upper = next(index.column(place, -1, reach=0.5), None) if index.aligned else None
    if upper and len(index.lines[place[0]].cells) > 2 and not re.search(r"[\d:]", text := index.cell(upper).text):
        return f"{words(text)} {heading}".strip()
    return heading


def _listed(index: DocumentIndex, line: int) -> str:
    """Where a block of captions is followed by a block of as many values, the caption in the same position."""

    def bare(i: int) -> bool | None:
        if not (0 <= i < len(index.lines) and len(index.lines[i].cells) == 1):
            return None
        return len(words(index.lines[i].text)) < 2

    if not bare(line):
        return ""
    first = last = line
    while line - first < 12 and bare(first - 1):
        first -= 1
    while last - line < 12 and bare(last + 1):
        last += 1
    count = last - first + 1
    listed = count > 1 and all(bare(i) is False for i in range(first - count, first))
    return words(index.lines[line - count].text) if listed else ""


def beside(index: DocumentIndex, place: Place) -> Place | None:
    """The cell that a cell holding only a caption speaks of: the next to its right, or the one below."""
    line, cell_no = place
    own, *rest = index.lines[line].cells[cell_no:]
    below = next(index.column(place, 1, reach=2.5), None)
    skipped = next((k for k, cell in enumerate(rest) if not cell.text.endswith(":")), None)
    if skipped is None:
        return below
    right = (line, cell_no + 1 + skipped)
    if not index.aligned:
        near = (
            own.text.endswith(":") or below is None or len(index.lines[below[0]].cells) != len(index.lines[line].cells)
        )
    else:
        stacked = below is not None and index.cell(below).text.endswith(":")
        near = stacked or rest[0].box.left - own.box.right < (0.22 if own.text.endswith(":") else 0.11)
    return right if near or below is None else below


def shown(index: DocumentIndex, span: Span, fit: Callable[[str], float]) -> str:
    """A value with its caption, as one short line of a prompt. `fit` chooses between one to the left and one above."""
    cells = index.lines[span.line].cells
    text = cells[span.cell].text
    own = text[max(span.start - 70, 0) : span.end + 30]
    if words(text[: span.start]):
        return own
    left = next(((span.line, k) for k in reversed(range(span.cell)) if len(words(cells[k].text)) > 1), None)
    places = [place for place in (left, _above(index, span)[0]) if place]
    fitting = [place for place in places if fit(words(index.cell(place).text)) > 0]
    places = fitting or [place for place in places if beside(index, place) == span.place] or places
    return f"{' '.join(index.cell(place).text[-80:].rstrip(': ') for place in places)}: {own}" if places else own
