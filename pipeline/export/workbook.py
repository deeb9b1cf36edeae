"""One workbook, with a sheet for each table. A value is a number or a date only where Excel keeps it unchanged."""

import datetime as dt
import io
import re
import tempfile
from contextlib import suppress
from decimal import Decimal
from functools import cache
from typing import Any, BinaryIO

from pipeline.export.dataset import Dataset
from pipeline.export.tables import Table, free_name
from pipeline.export.types import NUMBER, scalar

MAX_ROWS, MAX_CHARACTERS, MAX_DIGITS = 1_048_576, 32_767, 15
_CUT = " [cut: too long for a cell]"
_NUMBER = re.compile(NUMBER)
_MOMENTS: dict[Any, str] = {dt.date: "yyyy-mm-dd", dt.datetime: "yyyy-mm-dd hh:mm:ss", dt.time: "hh:mm:ss"}


def write_workbook(data: Dataset, file: BinaryIO) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    packed = io.BytesIO()  # A ZipFile that meets a full disk prints a traceback when it is collected.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = Workbook(packed, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheets = _Sheets(book)
        for table in data.tables:
            sheets.add(table, data)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
    file.write(packed.getbuffer())


class _Sheets:
    def __init__(self, book: Any) -> None:
        self._book = book
        self._names = {"history"}  # Excel keeps this name for itself.
        self._format = cache(lambda code: book.add_format({"num_format": code}))
        self._bold = book.add_format({"bold": True, "bottom": 1})

    def add(self, table: Table, data: Dataset) -> None:
        kinds = [scalar(field) for field in table.columns.values()]
        sheet, row = self._start(table), 0
        for frame in data.frames():
            for values in table.rows(frame).iter_rows():
                if row == MAX_ROWS - 1:
                    sheet, row = self._start(table), 0
                row += 1
                for column, text in enumerate(values):
                    if text is not None:
                        self._write(sheet, row, column, kinds[column], text)

    def _start(self, table: Table) -> Any:
        name, number = re.sub(r"[\[\]:*?/\\']", "_", table.name)[-31:], 1
        while name.casefold() in self._names:
            number += 1
            name = f"{name.split(' (')[0][:25]} ({number})"
        sheet = self._book.add_worksheet(free_name(name, self._names))
        sheet.freeze_panes(1, 0)
        for column, (title, field) in enumerate(table.columns.items()):
            sheet.set_column(column, column, max(len(title) + 2, 22 if scalar(field) in (str, dt.datetime) else 13))
            sheet.write_string(0, column, title, self._bold)
        return sheet

    def _write(self, sheet: Any, row: int, column: int, kind: Any, text: str) -> Any:
        if kind in (Decimal, float, int) and _NUMBER.fullmatch(text):
            whole, _, places = text.partition(".")
            if kind is float:
                return sheet.write_number(row, column, float(text))
            if len((whole + places.rstrip("0")).lstrip("-0")) <= MAX_DIGITS and len(places) <= 30:
                return sheet.write_number(row, column, float(text), self._format(f"0.{'0' * len(places)}".rstrip(".")))
        elif kind is bool and text in ("true", "false"):
            return sheet.write_boolean(row, column, text == "true")
        elif kind in _MOMENTS:
            with suppress(ValueError):
                moment = kind.fromisoformat(text)
                # Excel has no zones, and its calendar is wrong before March 1900.
                if not getattr(moment, "tzinfo", None) and (kind is dt.time or text >= "1900-03"):
                    return sheet.write_datetime(row, column, moment, self._format(_MOMENTS[kind]))
        if len(text) > MAX_CHARACTERS:
            text = text[: MAX_CHARACTERS - len(_CUT)] + _CUT
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup.
            return sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], self._format("@"))
        return sheet.write_string(row, column, text, self._format("@"))
