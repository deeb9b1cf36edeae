"""Which module reads which file. A format is one module with a `read(source)`, and one line here."""

import io
import re
import zipfile
from importlib import import_module
from pathlib import PurePosixPath
from types import ModuleType
from typing import NamedTuple

from pipeline.errors import UnreadableError


class Format(NamedTuple):
    module: str
    label: str
    suffixes: str
    start: bytes | None = None
    """A pattern for its first bytes. Content counts before the name, which is often wrong or missing."""
    member: str | None = None
    """For a format that is a ZIP inside, a file that it always holds."""


_PICTURE = rb"\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]|GIF8[79]a|RIFF....WEBP|BM....\0{4}|....ftyp(hei|mif1|msf1|avif)"

FORMATS = [
    Format("pdf", "PDF", ".pdf", rb"\s*%PDF-"),
    Format("image", "picture", ".png .jpg .jpeg .webp .heic .heif .avif .tif .tiff .gif .bmp", _PICTURE),
    Format("docx", "Word file", ".docx .docm", member="word/document.xml"),
    Format("sheet", "spreadsheet", ".xlsx .xlsm .xlsb .xls .ods", member="xl/workbook.xml"),
    Format("odt", "OpenDocument text", ".odt"),
    Format("rtf", "RTF file", ".rtf", rb"\{\\rtf"),
    Format("html", "web page", ".html .htm .xhtml", rb"(?i)(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype )?html"),
    Format("xml", "XML file", ".xml .xsig", rb"(\xef\xbb\xbf)?<\?xml(?!.*<svg)"),
    Format("signed", "signed file", ".p7m", rb"0.{1,5}\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02"),
    Format("eml", "mail", ".eml", rb"(Return-Path|Received|Delivered-To|MIME-Version): .*\nMessage-I[Dd]: "),
    Format("msg", "Outlook mail", ".msg"),
    Format("archive", "ZIP archive", ".zip"),
    Format("csv", "CSV file", ".csv .tsv"),
    Format("markdown", "text file", ".txt .text .md"),
]


def identify(data: bytes, name: str) -> Format:
    suffix = PurePosixPath(name).suffix.lower()
    named = next((kind for kind in FORMATS if suffix in kind.suffixes.split()), None)
    for kind in FORMATS:
        if kind.start and re.match(kind.start, data[:8192], re.DOTALL):
            return kind
    if not named and data.startswith(b"PK\3\4") and zipfile.is_zipfile(io.BytesIO(data)):
        members = zipfile.ZipFile(io.BytesIO(data)).namelist()
        named = next((kind for kind in FORMATS if kind.member in members), None)
    if named:
        return named
    if not suffix:
        return FORMATS[-1]
    raise UnreadableError(f"is of a kind that Rowmill does not read ({suffix}). Save it as PDF, DOCX, XLSX or text.")


def module(kind: Format) -> ModuleType:
    return import_module(f"{__package__}.{kind.module}")
