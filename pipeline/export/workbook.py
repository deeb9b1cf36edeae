"""One workbook, with a sheet for each table. A value is a number or a date only where Excel keeps it unchanged.

XlsxWriter makes the workbook with its headings. It takes cells one by one, which is slow, so Polars spells the rows.
"""

import datetime as dt
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from decimal import Decimal
from io import BytesIO
from typing import IO, BinaryIO, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl

from pipeline.export.dataset import Dataset
from pipeline.export.tables import FlatTable, free_name
from pipeline.export.types import NUMBER, scalar

MAX_ROWS, MAX_CHARACTERS, MAX_DIGITS, MAX_PLACES = 1_048_576, 32_767, 15, 30
_CUT = " [cut: too long for a cell]"
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {
    chr(code): f"_x{code:04X}_" for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)
}
_DAY_ZERO, _FIRST_RIGHT_DAY = dt.datetime(1899, 12, 30), dt.datetime(1900, 3, 1)
_MOMENTS: dict[type, tuple[str, str]] = {  # Excel's format, and the value as a whole timestamp.
    dt.date: ("yyyy-mm-dd", "{}T00:00:00"),
    dt.datetime: ("yyyy-mm-dd hh:mm:ss", "{}"),
    dt.time: ("hh:mm:ss", "1899-12-30T{}"),
}
_STYLES = ["General", "@", *(code for code, _ in _MOMENTS.values())]
_STYLES += [f"{0:.{places}f}" for places in range(MAX_PLACES + 1)]
"""A cell names its format by its place here."""


class _Sheet(NamedTuple):
    table: FlatTable
    rows: IO[bytes]
    height: int


def write_workbook(data: Dataset, file: BinaryIO) -> None:
    packed = BytesIO()  # A ZipFile that meets a full disk prints a traceback when it is collected.
    with ExitStack() as stack:
        sheets = [sheet for table in data.tables for sheet in _sheets(table, data, stack)]
        bodies = {f"xl/worksheets/sheet{number}.xml": sheet.rows for number, sheet in enumerate(sheets, 1)}
        with ZipFile(_frame(sheets)) as frame, ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as book:
            for name in frame.namelist():
                xml, rows = frame.read(name), bodies.get(name)
                if rows is None:
                    book.writestr(name, xml)
                    continue
                with book.open(name, "w", force_zip64=rows.tell() > 2 * 10**9) as part:
                    part.write(xml[: xml.index(b"</row>")] + b"</row>")
                    rows.seek(0)
                    shutil.copyfileobj(rows, part)
                    part.write(xml[xml.index(b"</sheetData>") :])
    file.write(packed.getbuffer())


def _frame(sheets: list[_Sheet]) -> BytesIO:
    """The workbook without its records."""
    from xlsxwriter import Workbook

    taken = {"history"}  # Excel keeps this name for itself.
    with Workbook(packed := BytesIO(), {"in_memory": True}) as book:
        for index, code in enumerate(_STYLES[1:], 1):
            book.add_format({"num_format": code, "xf_index": index})
        bold = book.add_format({"bold": True, "bottom": 1, "xf_index": len(_STYLES)})
        for table, _, height in sheets:
            name, number = re.sub(r"[\[\]:*?/\\']", "_", table.name)[-31:], 1
            while name.casefold() in taken:
                number += 1
                name = f"{name.split(' (')[0][:25]} ({number})"
            sheet = book.add_worksheet(free_name(name, taken))
            sheet.freeze_panes(1, 0)
            sheet.write_blank(height, 0, None, bold)  # Some readers stop at the size that a sheet declares.
            for column, (title, field) in enumerate(table.columns.items()):
                sheet.set_column(column, column, max(len(title) + 2, 22 if scalar(field) in (str, dt.datetime) else 13))
                sheet.write_string(0, column, title, bold)
    return packed


def _sheets(table: FlatTable, data: Dataset, stack: ExitStack) -> Iterator[_Sheet]:
    """A table's rows as XML, in a temporary file for each sheet that they fill."""

    def new_file() -> IO[bytes]:
        return stack.enter_context(tempfile.TemporaryFile())

    row, file, height = _row(table), new_file(), 0
    for frame in data.frames():
        rows = table.rows(frame)
        while rows.height:
            if height == MAX_ROWS - 1:
                yield _Sheet(table, file, height)
                file, height = new_file(), 0
            run = rows.head(MAX_ROWS - 1 - height).with_row_index("$row", height + 2).cast({"$row": pl.String})
            file.write(run.lazy().select(row.str.join()).collect(engine="in-memory").item().encode())
            rows, height = rows.slice(run.height), height + run.height
    yield _Sheet(table, file, height)


def _row(table: FlatTable) -> pl.Expr:
    from xlsxwriter.utility import xl_col_to_name

    cells = [
        pl.format(f'<c r="{xl_col_to_name(index)}{{}}" {{}}</c>', "$row", _cell(pl.col(name), scalar(field)))
        for index, (name, field) in enumerate(table.columns.items())
    ]
    return pl.concat_str(pl.format('<row r="{}">', "$row"), *cells, pl.lit("</row>"), ignore_nulls=True)


def _cell(text: pl.Expr, kind: type) -> pl.Expr:
    """What follows a cell's address, or null for an empty one."""
    if kind is bool:
        fits, cell = text.is_in(["true", "false"]), pl.format('t="b"><v>{}</v>', (text == "true").cast(pl.Int8))
    elif kind is float:
        fits, cell = text.str.contains(NUMBER), pl.format('s="0"><v>{}</v>', text)
    elif kind in (Decimal, int):
        whole, places = (text.str.split_exact(".", 1).struct[part].fill_null("") for part in (0, 1))
        digits = (whole + places.str.strip_chars_end("0")).str.strip_chars_start("-0").str.len_bytes()
        fits = text.str.contains(NUMBER) & (digits <= MAX_DIGITS) & (places.str.len_bytes() <= MAX_PLACES)
        cell = pl.format('s="{}"><v>{}</v>', places.str.len_bytes() + _STYLES.index("0"), text)
    elif kind in _MOMENTS:
        # Excel has no zones, and a value with one does not parse here. Its calendar is wrong before March 1900.
        code, stamp = _MOMENTS[kind]
        moment = pl.format(stamp, text).str.to_datetime("%Y-%m-%dT%H:%M:%S%.f", time_unit="us", strict=False)
        fits = moment >= (_DAY_ZERO if kind is dt.time else _FIRST_RIGHT_DAY)
        days = (moment - _DAY_ZERO).dt.total_microseconds() / 86_400e6
        cell = pl.format(f's="{_STYLES.index(code)}"><v>{{}}</v>', days)
    else:
        return _text(text)
    return pl.when(fits).then(cell).otherwise(_text(text))


def _text(text: pl.Expr) -> pl.Expr:
    short = text.str.head(MAX_CHARACTERS - len(_CUT)) + _CUT
    text = pl.when(text.str.len_chars() > MAX_CHARACTERS).then(short).otherwise(text)
    escaped = text.str.replace_all("_x[0-9A-Fa-f]{4}_", "_x005F$0").str.replace_many(_ESCAPES)
    return pl.format(f's="{_STYLES.index("@")}" t="inlineStr"><is><t xml:space="preserve">{{}}</t></is>', escaped)
