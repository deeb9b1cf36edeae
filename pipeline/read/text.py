"""Plain text. Boxes come from line and column numbers."""

import re
import unicodedata

from pipeline.document import Box, Cell, Document, Page
from pipeline.errors import UnreadableError
from pipeline.read.lines import clean

_CELL = re.compile(r"\S+(?: \S+)*")
_MAYBE_WIDE = re.compile("[^\0-\u10ff]")
# A short text sits at the top left of a page of this size, as it would on paper.
_COLUMNS, _ROWS = 80, 60


def decode(data: bytes) -> str:
    import chardet

    found = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1, prefer_superset=True
    )
    if not found["encoding"]:
        raise UnreadableError("is not text, nor any other kind that Rowmill reads. Save it as PDF or UTF-8 text.")
    return data.decode(found["encoding"], "replace")


def from_text(text: str) -> Document:
    """Cells end at a tab or two spaces, and pages at a form feed."""
    pages = clean(text).rstrip().split("\f")
    return Document([Page(number, _lines(page)) for number, page in enumerate(pages, 1)])


def width(text: str) -> int:
    """In columns of a fixed-width font."""
    if text.isascii():
        return len(text)
    return len(text) + sum(unicodedata.east_asian_width(char) in "WF" for char in _MAYBE_WIDE.findall(text))


def _lines(page: str) -> list[list[Cell]]:
    rows = [_cells(row) for row in page.rstrip().splitlines()]
    across = max([_COLUMNS, *(row[-1][2] for row in rows if row)])
    down = max(_ROWS, len(rows))
    return [
        [Cell(text, Box(left / across, y / down, right / across, (y + 1) / down)) for text, left, right in row]
        for y, row in enumerate(rows)
        if row
    ]


def _cells(row: str) -> list[tuple[str, int, int]]:
    if "\t" not in row and width(row) == len(row):
        return [(match[0], *match.span()) for match in _CELL.finditer(row)]
    cells, column, end = [], 0, 0
    for match in _CELL.finditer(row):
        gap = row[end : match.start()]
        column += len((" " * (column % 8) + gap).expandtabs()) - column % 8 if "\t" in gap else width(gap)
        right = column + width(match[0])
        cells.append((match[0], column, right))
        column, end = right, match.end()
    return cells
