"""Rows of text at columns, and the Documents that they become as plain text, as a PDF, or as a scan."""

import random
from dataclasses import replace
from itertools import zip_longest

from benchmarks.invoices import write_pdf
from pipeline.document import Document
from pipeline.read import from_text, read
from pipeline.settings import Settings

Row = list[tuple[int, str]]
"""Texts at their columns. At a negative column, the text ends there."""

PAGE_BREAK: Row = [(0, "\f")]
_MISREAD = {"o": "0", "O": "0", "l": "1", "i": "l", "e": "c", "m": "rn", "t": "f", "T": "I", "a": "o"}


def block(lines: list[str], column: int = 0) -> list[Row]:
    return [[(column, line)] for line in lines]


def beside(left: list[Row], right: list[Row]) -> list[Row]:
    return [one + other for one, other in zip_longest(left, right, fillvalue=[])]


def captioned(pairs: list[tuple[str, str]], column: int, *, stacked: bool, colon: bool) -> list[Row]:
    """Values beside their captions, or under them in threes."""
    if not stacked:
        return [[(column, caption + ":" * colon), (column + 24, value)] for caption, value in pairs]
    rows: list[Row] = []
    for start in range(0, len(pairs), 3):
        three = list(enumerate(pairs[start : start + 3]))
        rows += [[(30 * n, caption) for n, (caption, _) in three], [(30 * n, value) for n, (_, value) in three], []]
    return rows


def misread(caption: str, chance: random.Random) -> str:
    """As OCR may give it: one caption in four has a wrong letter. Values stay whole, so that the truth is printed."""
    places = [at for at, char in enumerate(caption) if char in _MISREAD]
    if not places or chance.random() > 0.25:
        return caption
    at = chance.choice(places)
    return caption[:at] + _MISREAD[caption[at]] + caption[at + 1 :]


def as_text(rows: list[Row], *, columns: bool = True) -> Document:
    """Without `columns`, one space stands between the texts, as in what is copied from a PDF."""
    lines = []
    for row in rows:
        line = ""
        for column, text in row:
            start = column if column >= 0 else -column - len(text)
            line = (line + "  " if line else "").ljust(start) + text if columns else f"{line} {text}".lstrip(" ")
        lines.append(line)
    return from_text("\n".join(lines))


def as_scan(rows: list[Row]) -> Document:
    return Document([replace(page, origin="scan") for page in as_text(rows).pages])


def as_pdf(rows: list[Row]) -> Document:
    """Through a real PDF and the real reader. Text that the standard fonts lack gives plain text instead."""
    pages: list[list[tuple[float, float, str]]] = [[]]
    y = 800
    for row in rows:
        if row is PAGE_BREAK:
            pages.append([])
            y = 800
            continue
        pages[-1] += [
            (30 + 5.6 * abs(column) - (4.3 * len(text) if column < 0 else 0), y, text) for column, text in row
        ]
        y -= 12
    try:
        data = write_pdf(pages, "Helvetica", 8)
    except UnicodeEncodeError:
        return as_text(rows)
    document = read(data, "generated.pdf", Settings())[0].document
    assert document is not None
    return document
