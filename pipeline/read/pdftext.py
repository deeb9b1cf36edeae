"""The words of a PDF page's text layer."""

import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Iterator

import pypdfium2
import pypdfium2.raw as pdfium

from pipeline.read.lines import Word, clean

_WORD = re.compile(r"[^\s\x00]+")


def words(page: pypdfium2.PdfPage) -> dict[int, list[Word]]:
    """By the quarter turns counter-clockwise at which they are written, each in the frame where it stands upright."""
    layer = page.get_textpage()
    handle, crop, rect = layer.raw, page.get_bbox(), pdfium.FS_RECTF()
    loose_box, angle = pdfium.FPDFText_GetLooseCharBox, pdfium.FPDFText_GetCharAngle
    text = _text(layer)

    def pieces(start: int, end: int, turn: int) -> Iterator[Word]:
        # Two calls a word, not one a letter: this is most of the time that a page takes.
        loose_box(handle, start, rect)
        left, top, right, bottom = upright(rect.left, rect.bottom, rect.right, rect.top, crop, turn)
        if end - start > 1:
            loose_box(handle, end - 1, rect)
            last = upright(rect.left, rect.bottom, rect.right, rect.top, crop, turn)
            height = bottom - top
            if abs(last[3] - bottom) > 0.5 * height or not 0 <= last[0] - left < 1.1 * height * (end - start - 1):
                middle = (start + end) // 2  # No space in the text, but the letters stand apart.
                yield from pieces(start, middle, turn)
                yield from pieces(middle, end, turn)
                return
            right = last[2]
        if bottom > top and (word := clean(text[start:end]).replace(" ", "")):
            yield word, left, top, right, bottom

    found: dict[int, list[Word]] = defaultdict(list)
    for match in _WORD.finditer(text):
        start, end = match.span()
        turn = round(-angle(handle, start) * 2 / math.pi) % 4
        found[turn] += pieces(start, end, turn)
    layer.close()
    return found


def upright(
    left: float, bottom: float, right: float, top: float, crop: tuple[float, float, float, float], turn: int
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


def _text(layer: pypdfium2.PdfTextPage) -> str:
    """One character for each of pdfium's indexes."""
    count = layer.count_chars()
    buffer = (ctypes.c_ushort * (2 * count + 1))()
    written = pdfium.FPDFText_GetText(layer.raw, 0, count, buffer) - 1
    text = bytes(buffer)[: 2 * max(written, 0)].decode("utf-16-le", "replace")
    if len(text) != count:
        text = "".join([chr(min(pdfium.FPDFText_GetUnicode(layer.raw, i), 0x10FFFF)) for i in range(count)])
    # These are pdfium's marks for a hyphen at the end of a line.
    return text.replace("\ufffe", "-").replace("\x02", "-")
