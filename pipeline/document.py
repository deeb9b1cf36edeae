"""What every reader returns, and places in it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
"""A letter of Hebrew, Arabic or a script like them. Their digits run from left to right."""


class Box(NamedTuple):
    """Fractions of the upright page, from its top left."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))


class Cell(NamedTuple):
    """A phrase: words that stand no more than about a space apart, joined by single spaces."""

    text: str
    box: Box
    edges: tuple[float, ...] = ()
    """Where each word in turn starts and ends, if the reader knows. A right-to-left word starts at its right."""
    unsure: tuple[int, ...] = ()
    """The offsets of the characters that our own OCR may have misread."""
    overlay: bool = False
    """It was laid over the page: a stamp, a diagonal watermark, an annotation or a comment."""

    def slice(self, start: int, end: int) -> Box:
        """The box of `text[start:end]`."""
        left, right = self._x(start), self._x(end)
        if right < left:
            left, right = right, left
        return Box(left, self.box.top, right, self.box.bottom)

    def _x(self, offset: int) -> float:
        text, (left, _, right, _), edges, _, _ = self
        if edges:
            word = 0
            if " " in text:
                word, start = text.count(" ", 0, offset), text.rfind(" ", 0, offset) + 1
                text, offset = text[start:].partition(" ")[0], offset - start
            left, right = edges[2 * word], edges[2 * word + 1]
        return left + (right - left) * offset / (len(text) or 1)


Origin = Literal["text", "pdf", "scan", "ocr"]
"""A format with no picture, a born-digital PDF page, someone else's OCR layer on a scan, or our own OCR."""


@dataclass(frozen=True)
class Page:
    number: int
    """From 1, in the file that it came from."""
    lines: list[list[Cell]]
    """Top to bottom, each left to right. No line and no cell is empty."""
    origin: Origin = "text"
    angle: float = 0.0
    """Degrees counter-clockwise by which the page's picture was turned to stand upright."""


class Line(NamedTuple):
    page: int
    cells: list[Cell]

    @property
    def text(self) -> str:
        return "  ".join([cell.text for cell in self.cells])


@dataclass(frozen=True, slots=True)
class Span:
    """A place in a Document, and what is printed there."""

    line: int
    """Index into `Document.lines`."""
    cell: int
    start: int
    end: int
    """Offsets in the cell's text. Text that goes on in other cells is placed by its first."""
    text: str
    page: int
    box: Box
    values: tuple[Any, ...] = ()
    """What it parses to. More than one means that it is ambiguous."""

    @property
    def value(self) -> Any:
        return self.values[0]

    @property
    def place(self) -> tuple[int, int]:
        return self.line, self.cell


@dataclass(frozen=True)
class Document:
    pages: list[Page]
    xml: list[bytes] = field(default_factory=list)
    """XML that the file is, or that it carries as attachments."""

    @cached_property
    def lines(self) -> list[Line]:
        return [Line(page.number, cells) for page in self.pages for cells in page.lines]

    @cached_property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def exact(self) -> bool:
        """No character of it is an OCR's guess."""
        return all(page.origin in ("text", "pdf") for page in self.pages)

    def span(self, line: int, cell: int, start: int = 0, end: int | None = None, values: tuple[Any, ...] = ()) -> Span:
        """Part of a cell, or all of it. Without `values`, its value is its text."""
        page, cells = self.lines[line]
        end = len(cells[cell].text) if end is None else end
        text = cells[cell].text[start:end]
        return Span(line, cell, start, end, text, page, cells[cell].slice(start, end), values or (text,))
