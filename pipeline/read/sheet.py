"""Spreadsheets. Each visible sheet is a page."""

import io
import re
import zipfile
from datetime import date, datetime, time
from decimal import Decimal

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from pipeline.document import Document
from pipeline.read import xml
from pipeline.read.archive import office, refuse_locked_office
from pipeline.read.grid import table
from pipeline.read.markup import attribute
from pipeline.read.source import Source
from pipeline.read.text import from_text

_HEADER_FOOTER = re.compile(rb"<headerFooter\b[^>]*(?<!/)>.*?</headerFooter>", re.DOTALL)
_HEADER_CODE = re.compile(r'&("[^"]*"|\d+|K[0-9A-Fa-f+-]{6}|.)')


def read(source: Source) -> Document:
    refuse_locked_office(source)
    margins = _margins(office(source)) if source.data.startswith(b"PK") else {}
    book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
    source.limits.check("max_pages", len(book.sheets_metadata), "sheets")
    pages = []
    for sheet in book.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible:
            rows = book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python()
            header, footer = margins.get(sheet.name, ("", ""))
            pages.append("\n\n".join(filter(None, [header, table(map(_text, row) for row in rows), footer])))
    return from_text("\f".join(pages))


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{Decimal(f'{value:.15g}'):f}"  # A spreadsheet keeps 15 digits; the rest is noise.
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _margins(archive: zipfile.ZipFile) -> dict[str, tuple[str, str]]:
    """The printed header and footer of each sheet of an XLSX file, where a sender's details often stand."""
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    targets = {link.get("Id"): link.get("Target", "") for link in xml.parse(archive.read("xl/_rels/workbook.xml.rels"))}
    margins = {}
    for sheet in xml.parse(archive.read("xl/workbook.xml")).iter("{*}sheet"):
        target = targets.get(attribute(sheet, "id"), "")
        path = target[1:] if target.startswith("/") else f"xl/{target}"
        if path in archive.namelist() and (found := _HEADER_FOOTER.search(archive.read(path))):
            both = xml.parse(found[0])
            header, footer = (_HEADER_CODE.sub(_code, both.findtext(part, "")) for part in ("oddHeader", "oddFooter"))
            margins[sheet.get("name", "")] = header, footer
    return margins


def _code(match: re.Match[str]) -> str:
    return {"&": "&", "L": "\n", "C": "\n", "R": "\n"}.get(match[1], "")
