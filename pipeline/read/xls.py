"""The sheets of a workbook of Excel 97 to 2003."""

import io
from collections.abc import Iterator
from typing import Any

import xlrd

from pipeline.read.look import WHITE, Colour, Look
from pipeline.read.numberformat import BUILT_IN, EPOCH_1900, EPOCH_1904, shown
from pipeline.read.sheet import Sheet
from pipeline.read.source import Source

_TWIPS = 20  # In a point.


def sheets(source: Source) -> Iterator[Sheet]:
    book = xlrd.open_workbook(file_contents=source.data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    return (Sheet(_cells(book, sheet)) for sheet in book.sheets() if not sheet.visibility)


def _cells(book: Any, sheet: Any) -> Iterator[tuple[int, int, str]]:
    rows = {y for y, row in sheet.rowinfo_map.items() if row.hidden}
    columns = {x for x, column in sheet.colinfo_map.items() if column.hidden or not column.width}
    for y in set(range(sheet.nrows)) - rows:
        for x, kind in enumerate(sheet.row_types(y)):
            if kind not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK) and x not in columns:
                yield y, x, _text(book, sheet.cell(y, x))


def _text(book: Any, cell: Any) -> str:
    style = book.xf_list[cell.xf_index]
    font, fill = book.font_list[style.font_index], style.background
    ground = {0: WHITE, 1: _colour(book, fill.pattern_colour_index)}.get(fill.fill_pattern)
    if not Look(_colour(book, font.colour_index), ground, font.height / _TWIPS, struck=bool(font.struck_out)).counts:
        return ""
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return str(bool(cell.value)).upper()
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, ""))
    code = BUILT_IN.get(style.format_key) or book.format_map[style.format_key].format_str
    return shown(cell.value, code, EPOCH_1904 if book.datemode else EPOCH_1900)


def _colour(book: Any, index: int) -> Colour | None:
    channels = book.colour_map.get(index)
    return tuple(channel / 255 for channel in channels) if channels else None
