"""Spreadsheets. Each visible sheet is a page, and a cell is what it shows."""

from collections import defaultdict
from collections.abc import Iterable
from importlib import import_module
from typing import NamedTuple

from pipeline.document import Document
from pipeline.errors import UnreadableError
from pipeline.read.archive import office, refuse_locked_office
from pipeline.read.grid import GAP, spanned_table, squeezed
from pipeline.read.source import Source
from pipeline.read.text import from_text

# A page is text whose columns line up, so a cell takes room even when it is empty. These keep it under a gigabyte.
_MOST_CELLS, _MOST_CHARACTERS = 1_000_000, 50_000_000


class Sheet(NamedTuple):
    cells: Iterable[tuple[int, int, str]]
    """Row, column and text."""
    header: str = ""
    footer: str = ""


def read(source: Source) -> Document:
    pages = []
    for sheet in sheets(source):
        pages.append("\n\n".join(filter(None, [sheet.header, _table(sheet.cells), sheet.footer])))
        source.limits.check("max_pages", len(pages), "sheets")
    return from_text("\f".join(pages))


def sheets(source: Source) -> Iterable[Sheet]:
    refuse_locked_office(source)
    kind = "xls"
    if source.data.startswith(b"PK"):
        names = office(source).namelist()
        if "xl/workbook.bin" in names:
            raise UnreadableError("is a binary workbook, whose hidden cells Rowmill cannot tell. Save it as XLSX.")
        kind = "ods" if "content.xml" in names else "xlsx"
    found: Iterable[Sheet] = import_module(f"{__package__}.{kind}").sheets(source)
    return found


def _table(cells: Iterable[tuple[int, int, str]]) -> str:
    """Empty columns take no room and empty rows one line, so a far cell costs no more than a near one."""
    rows: dict[int, dict[int, str]] = defaultdict(dict)
    widths: dict[int, int] = defaultdict(int)
    across = 0
    for count, (y, x, text) in enumerate(cell for cell in cells if cell[2].strip()):
        rows[y][x] = squeezed(text)
        wider = max(len(text) + GAP - widths[x], 0)
        widths[x] += wider
        across += wider
        if count >= _MOST_CELLS or len(rows) * across > _MOST_CHARACTERS:
            raise UnreadableError("has a sheet that is too large to be one document. Save the part that matters alone.")
    place = {x: index for index, x in enumerate(sorted(widths))}
    lines: list[list[tuple[str, int, int]]] = []
    for y in sorted(rows):
        if lines and y - 1 not in rows:
            lines.append([])
        lines.append([(text, place[x], 1) for x, text in sorted(rows[y].items())])
    return spanned_table(lines)
