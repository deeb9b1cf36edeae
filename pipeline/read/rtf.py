"""Rich Text Format."""

import re

from striprtf.striprtf import rtf_to_text

from pipeline.document import Document
from pipeline.read.grid import table
from pipeline.read.look import WHITE, Colour, Look
from pipeline.read.source import Source
from pipeline.read.text import from_text

# striprtf flattens tables and drops headers and footers, so their control words are swapped for marks first.
_START, _CELL, _ROW = "\ue000", "\ue001", "\ue002"
_MARKS = {"trowd": _START, "intbl": _START, "cell": _CELL, "row": _ROW, "page": "\f"}
_CONTROL = re.compile(r"\\\\|\\(trowd|intbl|cell|row|page|(?:header|footer)[lrf]?)(?![a-z]) ?")
_TABLE = re.compile(f"(?:{_START}[^{_ROW}]*{_ROW}\\s*)+")
_TOKEN = re.compile(r"\\([a-z]+)(-?\d+)? ?|\\'..|\\.|[{}]|[^\\{}]+", re.DOTALL)
_COLOURS = re.compile(r"\\colortbl([^}]*)")
_RGB = re.compile(r"\\red(\d+)\s*\\green(\d+)\s*\\blue(\d+)")
_CHARACTERS = (None, "u", "emdash", "endash", "bullet", "lquote", "rquote", "ldblquote", "rdblquote")


def read(source: Source) -> Document:
    if not source.data.lstrip().startswith(b"{\\rtf"):
        raise ValueError("it does not start as one")
    rtf = _CONTROL.sub(_mark, _seen(source.data.decode("cp1252", "replace")))
    text = rtf_to_text(rtf, errors="replace")  # type: ignore[no-untyped-call]
    # A character beyond 16 bits is written as its two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    body, end, rest = text.rpartition(_ROW)
    return from_text(
        (_TABLE.sub(_table, body + end) + rest).translate({ord(_START): "", ord(_CELL): "  ", ord(_ROW): "\n"})
    )


def _seen(rtf: str) -> str:
    """Without the text that is hidden, deleted or struck out."""
    entries = found[1].split(";") if (found := _COLOURS.search(rtf)) else []
    colours = {
        number: tuple(int(channel) / 255 for channel in rgb.groups())
        for number, rgb in enumerate(map(_RGB.search, entries))
        if rgb
    }
    # Shapes, and the shading of cells and paragraphs, are not followed: where there are any, the ground is not known.
    page = Look(ground=None if re.search(r"\\(?:shp|background|(?:cl|tr)?cbpat[1-9])", rtf) else WHITE)
    looks, kept = [page], []
    for token in _TOKEN.finditer(rtf):
        if token[0] == "{":
            looks.append(looks[-1])
        elif token[0] == "}":
            looks = looks[:-1] or looks
        elif token[1] not in _CHARACTERS:
            looks[-1] = page if token[1] == "plain" else _with(token[1], int(token[2] or 1), looks[-1], colours)
        elif token[0] != "\\*" and not looks[-1].counts:
            kept.append("{}")  # It still ends the control word before it.
            continue
        kept.append(token[0])
    return "".join(kept)


def _with(word: str, number: int, look: Look, colours: dict[int, Colour]) -> Look:
    if word in ("v", "deleted"):
        return look._replace(hidden=bool(number))
    if word in ("strike", "striked"):
        return look._replace(struck=bool(number))
    if word in ("highlight", "cb", "chcbpat"):
        return look._replace(ground=colours.get(number))
    if word == "cf":
        return look._replace(colour=colours.get(number))
    return look._replace(size=number / 2) if word == "fs" and number else look


def _mark(control: re.Match[str]) -> str:
    return "{" + _MARKS.get(control[1], "") + "}" if control[1] else control[0]


def _table(match: re.Match[str]) -> str:
    rows = match[0].replace(_START, "").split(_ROW)[:-1]
    return "\n" + table(row.split(_CELL) for row in rows) + "\n"
