"""The words of a PDF page's text layer."""

import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from pipeline.document import Box, Cell
from pipeline.read.lines import Word, arrange, clean, mended

_WORD = re.compile(r"[^\s\x00]+")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_DIAGONAL = -1
"""In place of a turn, for stamps and watermarks. These words keep PDF's own rectangle, of their first letter."""


Rectangle = tuple[float, float, float, float]
"""Left, bottom, right and top, as PDF has them."""
Tick = tuple[bool, Rectangle]


class Layer(NamedTuple):
    text: str
    """As pdfium gives it, with nothing cleaned away."""
    lines: list[list[Cell]]
    angle: float


def layer(page: pypdfium2.PdfPage, ticks: list[Tick]) -> Layer:
    """The page is turned so that most of its text is upright. Text that runs another way comes last."""
    text_page = page.get_textpage()
    crop: Rectangle = page.get_bbox()
    text = _text(text_page)
    words = _words(text_page, text, crop)
    text_page.close()
    diagonal = words.pop(_DIAGONAL, [])
    main = max(words, key=lambda turn: len(words[turn]), default=page.get_rotation() // 90)
    size = _upright(*crop, crop, main)[2:]
    words[main] += [Word("[x]" if ticked else "[_]", *_upright(*rectangle, crop, main)) for ticked, rectangle in ticks]
    lines = arrange(words.pop(main), *size)
    for turn, others in words.items():
        for line in arrange(others, *_upright(*crop, crop, turn)[2:]):
            lines += [[Cell(cell.text, _turned(cell.box, (main - turn) % 4))] for cell in line]
    if diagonal:
        sides = Box.around(Box(*_upright(*word[1:5], crop, main)) for word in diagonal)
        box = Box(*(min(max(side / whole, 0), 1) for side, whole in zip(sides, size * 2, strict=True)))
        lines.append([Cell(" ".join(word.text for word in diagonal), box)])
    return Layer(text, lines, float((page.get_rotation() - 90 * main) % 360))


def ticks(pdf: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> list[Tick]:
    """A form's check boxes and radio buttons, whose marks are drawings and not text."""
    found, rect = [], pdfium.FS_RECTF()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        field = pdfium.FPDFPage_GetAnnot(page, index)
        kind = pdfium.FPDFAnnot_GetFormFieldType(pdf.formenv, field)
        if kind in (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON):
            pdfium.FPDFAnnot_GetRect(field, rect)
            ticked = bool(pdfium.FPDFAnnot_IsChecked(pdf.formenv, field))
            found.append((ticked, (rect.left, rect.bottom, rect.right, rect.top)))
        pdfium.FPDFPage_CloseAnnot(field)
    return found


def _turned(box: Box, turns: int) -> Box:
    for _ in range(turns):
        box = Box(1 - box.bottom, box.left, 1 - box.top, box.right)
    return box


def _words(text_page: pypdfium2.PdfTextPage, text: str, crop: Rectangle) -> dict[int, list[Word]]:
    """By the quarter turns counter-clockwise at which they are written, each in the frame where it stands upright."""
    handle, rect, matrix = text_page.raw, pdfium.FS_RECTF(), pdfium.FS_MATRIX()
    loose_box, angle = pdfium.FPDFText_GetLooseCharBox, pdfium.FPDFText_GetCharAngle

    def pieces(start: int, end: int, turn: int) -> Iterator[Word]:
        # Two calls a word, not one a letter: this is most of the time that a page takes.
        loose_box(handle, start, rect)
        left, top, right, bottom = _upright(rect.left, rect.bottom, rect.right, rect.top, crop, turn)
        if end - start > 1:
            loose_box(handle, end - 1, rect)
            last = _upright(rect.left, rect.bottom, rect.right, rect.top, crop, turn)
            height = bottom - top
            if last[0] < left and _RIGHT_TO_LEFT.search(text, start, end):
                left, last = last[0], (left, top, right, bottom)
            if abs(last[3] - bottom) > 0.5 * height or not 0 <= last[0] - left < 1.1 * height * (end - start - 1):
                middle = (start + end) // 2  # No space in the text, but the letters stand apart.
                yield from pieces(start, middle, turn)
                yield from pieces(middle, end, turn)
                return
            right = last[2]
        if bottom > top and (word := clean(text[start:end]).replace(" ", "")):
            yield Word(word, left, top, right, bottom)

    found: dict[int, list[Word]] = defaultdict(list)
    for match in _WORD.finditer(text):
        start, end = match.span()
        quarters = 0.0
        if angle(handle, start):  # Slanted italics have an angle too; the matrix tells the baseline's.
            pdfium.FPDFText_GetMatrix(handle, start, matrix)
            quarters = math.atan2(matrix.b, matrix.a) * 2 / math.pi
        if abs(quarters - round(quarters)) > 0.15:
            if word := clean(match[0]):
                found[_DIAGONAL].append(Word(word, *text_page.get_charbox(start)))
            continue
        words = list(pieces(start, end, turn := round(quarters) % 4))
        found[turn] += mended(words) if len(words) > 1 else words
    return found


def _upright(
    left: float, bottom: float, right: float, top: float, crop: Rectangle, turn: int
) -> tuple[float, float, float, float]:
    """A PDF rectangle as left, top, right and bottom, once the page is turned clockwise `turn` times."""
    x0, y0, x1, y1 = crop
    if turn == 0:
        return left - x0, y1 - top, right - x0, y1 - bottom
    if turn == 1:
        return bottom - y0, left - x0, top - y0, right - x0
    if turn == 2:
        return x1 - right, bottom - y0, x1 - left, top - y0
    return y1 - top, x1 - right, y1 - bottom, x1 - left


def _text(text_page: pypdfium2.PdfTextPage) -> str:
    """One character for each of pdfium's indexes."""
    count = text_page.count_chars()
    buffer = (ctypes.c_ushort * (2 * count + 1))()
    written = pdfium.FPDFText_GetText(text_page.raw, 0, count, buffer) - 1
    text = bytes(buffer)[: 2 * max(written, 0)].decode("utf-16-le", "replace")
    if len(text) != count:
        text = "".join([chr(min(pdfium.FPDFText_GetUnicode(text_page.raw, i), 0x10FFFF)) for i in range(count)])
    # These are pdfium's marks for a hyphen at the end of a line.
    return text.replace("\ufffe", "-").replace("\x02", "-")
