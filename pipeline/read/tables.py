"""A CSV file or a workbook as rows of cells, for data that is a table and no document."""

from typing import TYPE_CHECKING

from pipeline.errors import UnreadableError
from pipeline.read import csv, sheet
from pipeline.read.source import Limits, Source
from pipeline.read.text import decode

if TYPE_CHECKING:
    from pipeline.settings import Settings

Cells = dict[int, str]
"""By column. Empty ones are left out."""
Rows = dict[int, Cells]
"""By the number that a spreadsheet shows for each."""


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0"))


def read(data: bytes, settings: "Settings") -> list[Rows]:
    """Each visible sheet. The message of an UnreadableError starts at the verb."""
    try:
        if is_workbook(data):
            sheets = [list(each.cells) for each in sheet.sheets(Source(data, Limits.of(settings)))]
        else:
            sheets = [
                [(y, x, text) for y, row in enumerate(csv.rows_of(decode(data)), 1) for x, text in enumerate(row)]
            ]
    except UnreadableError:
        raise
    except Exception as error:  # Each library has its own errors for a broken file.
        raise UnreadableError(f"is no table that Rowmill can read ({error}). Save it again as CSV or XLSX.") from error
    return [_rows(cells) for cells in sheets]


def _rows(cells: list[tuple[int, int, str]]) -> Rows:
    rows: Rows = {}
    for y, x, text in sorted(cells):
        if text.strip():
            rows.setdefault(y, {})[x] = text.strip()
    return rows
