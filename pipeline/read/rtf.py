"""Rich Text Format."""

import re

from striprtf.striprtf import rtf_to_text

from pipeline.document import Document
from pipeline.read.grid import table
from pipeline.read.source import Source
from pipeline.read.text import from_text

# striprtf flattens tables and drops headers and footers, so their control words are swapped for marks first.
_START, _CELL, _ROW = "\ue000", "\ue001", "\ue002"
_MARKS = {"trowd": _START, "intbl": _START, "cell": _CELL, "row": _ROW, "page": "\f"}
_CONTROL = re.compile(r"\\\\|\\(trowd|intbl|cell|row|page|(?:header|footer)[lrf]?)(?![a-z]) ?")
_TABLE = re.compile(f"(?:{_START}[^{_ROW}]*{_ROW}\\s*)+")


def read(source: Source) -> Document:
    if not source.data.lstrip().startswith(b"{\\rtf"):
        raise ValueError("it does not start as one")
    rtf = _CONTROL.sub(_mark, source.data.decode("cp1252", "replace"))
    text = rtf_to_text(rtf, errors="replace")  # type: ignore[no-untyped-call]
    # A character beyond 16 bits is written as its two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    body, end, rest = text.rpartition(_ROW)
    return from_text(
        (_TABLE.sub(_table, body + end) + rest).translate({ord(_START): "", ord(_CELL): "  ", ord(_ROW): "\n"})
    )


def _mark(control: re.Match[str]) -> str:
    return "{" + _MARKS.get(control[1], "") + "}" if control[1] else control[0]


def _table(match: re.Match[str]) -> str:
    rows = match[0].replace(_START, "").split(_ROW)[:-1]
    return "\n" + table(row.split(_CELL) for row in rows) + "\n"
