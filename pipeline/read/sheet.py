"""Spreadsheets. Each visible sheet is a page, and a cell is what it shows."""

from collections import defaultdict
from collections.abc import Iterable
from importlib import import_module
from typing import NamedTuple

from pipeline.document import Document
from pipeline.errors import UnreadableError
from pipeline.read.archive import office, refuse_locked_office
from pipeline.read.grid import spanned_table, squeezed
from pipeline.read.source import Source
from pipeline.read.text import from_text

_MOST_PLACES = 5_000_000
"""Rows times columns that hold anything. The page is text in which each of them takes room."""


class Sheet(NamedTuple):
    cells: Iterable[tuple[int, int, str]]
    """Row, column and text."""
    header: str = ""
    footer: str = ""


def read(source: Source) -> Document:
    refuse_locked_office(source)
    kind = "xls"
    if source.data.startswith(b"PK"):
        names = office(source).namelist()
        if "xl/workbook.bin" in names:
            raise UnreadableError("is a binary workbook, whose hidden cells Rowmill cannot tell. Save it as XLSX.")
        kind = "ods" if "content.xml" in names else "xlsx"
    pages = []
    for sheet in import_module(f"{__package__}.{kind}").sheets(source):
        pages.append("\n\n".join(filter(None, [sheet.header, _table(sheet.cells), sheet.footer])))
        source.limits.check("max_pages", len(pages), "sheets")
    return from_text("\f".join(pages))


def _table(cells: Iterable[tuple[int, int, str]]) -> str:
    """Empty columns take no room and empty rows one line, so a far cell costs no more than a near one."""
    rows: dict[int, dict[int, str]] = defaultdict(dict)
    columns: set[int] = set()
    for y, x, text in cells:
        if text.strip():
            rows[y][x] = squeezed(text)
            columns.add(x)
            if len(rows) * len(columns) > _MOST_PLACES:
                raise UnreadableError(f"has a sheet of over {_MOST_PLACES:,} cells. Save the part that matters alone.")
    place = {x: index for index, x in enumerate(sorted(columns))}
    lines: list[list[tuple[str, int, int]]] = []
    for y in sorted(rows):
        if lines and y - 1 not in rows:
            lines.append([])
        lines.append([(text, place[x], 1) for x, text in sorted(rows[y].items())])
    return spanned_table(lines)
