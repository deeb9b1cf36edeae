"""PDF: the text layer where it can be trusted, else OCR, page by page."""

import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import pypdfium2
import pypdfium2.raw as pdfium

from pipeline.document import Document, Page
from pipeline.errors import UnreadableError
from pipeline.read import pdftext
from pipeline.read.source import Limits, Source

if TYPE_CHECKING:
    from PIL.Image import Image

# pdfium must never run on two threads at once, even for different files.
_PDFIUM = threading.RLock()
# A scan may carry this many words of real text: a received stamp, a fax header, a page number.
_STAMP_WORDS = 40


def read(source: Source) -> Document:
    with _open(source) as pdf:
        source.limits.check("max_pages", len(pdf), "pages")
        return Document([_page(pdf, index, source) for index in range(len(pdf))], list(_xml(pdf, source.limits)))


def picture(source: Source, number: int, size: int) -> "Image":
    with _open(source) as pdf:
        return _draw(pdf[number - 1], size)


@contextmanager
def _open(source: Source) -> Iterator[pypdfium2.PdfDocument]:
    with _PDFIUM:
        pdf = _unlock(source)
        try:
            pdf.init_forms()
            yield pdf
        finally:
            pdf.close()


def _unlock(source: Source) -> pypdfium2.PdfDocument:
    for password in (None, *source.limits.password):
        try:
            return pypdfium2.PdfDocument(source.data, password=password)
        except pypdfium2.PdfiumError as error:
            if error.err_code == pdfium.FPDF_ERR_SECURITY:
                raise UnreadableError("is locked with a certificate or DRM. Print it to a new PDF.") from error
            if error.err_code != pdfium.FPDF_ERR_PASSWORD:
                raise ValueError("its pages cannot be found; it may be cut short") from error
    raise source.limits.locked()


def _page(pdf: pypdfium2.PdfDocument, index: int, source: Source) -> Page:
    page = pdf[index]
    try:
        ticks = pdftext.ticks(pdf, page) if pdf.formenv else []
        if pdf.formenv and pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY) == pdfium.FLATTEN_SUCCESS:
            page.close()  # What was typed into the fields is ordinary text once the page is loaded again.
            page = pdf[index]
        if not source.ocr and (found := _text_layer(page, index + 1, ticks)):
            return found
        from pipeline.read import image, ocr

        width, height = page.get_size()
        # By area, so that a long till roll keeps its width.
        stretch = (max(width, height) / min(width, height) / 1.4) ** 0.5
        return ocr.page(_draw(page, round(image.OCR_SIDE * min(max(stretch, 1), 4))), index + 1)
    finally:
        page.close()


def _text_layer(page: pypdfium2.PdfPage, number: int, ticks: list[pdftext.Tick]) -> Page | None:
    layer = pdftext.layer(page, ticks)
    ink = _Ink(page)
    words = sum(cell.text.count(" ") + 1 for line in layer.lines for cell in line)
    if _garbage(layer.text):
        return None
    if words < _STAMP_WORDS and not ink.hidden_text and (ink.pictured > 0.25 or ink.paths > 300):
        return None
    if not words and (ink.pictured or ink.paths):
        return None
    return Page(number, layer.lines, "scan" if ink.hidden_text else "pdf", layer.angle)


def _garbage(text: str) -> bool:
    """A font with no map to Unicode gives control characters, private ones, or a soup of punctuation."""
    marks = "".join(text.split())
    if not marks:
        return False
    odd = letters = 0
    for char in set(marks):
        kind = unicodedata.category(char)
        if kind in ("Cc", "Co", "Cn") or char == "\ufffd":
            odd += marks.count(char)
        elif kind[0] in "LMN":
            letters += marks.count(char)
    rules = sum(marks.count(char) for char in "._-=*─")
    return odd > 0.1 * len(marks) or letters < 0.5 * (len(marks) - rules)


class _Ink:
    """What a page is drawn with."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        width, height = page.get_size()
        self.pictured = 0.0
        """The share of the page that pictures cover."""
        self.paths = 0
        self._texts: list[object] = []
        self._covered = 0
        self._matrix = pdfium.FS_MATRIX()
        get, handle = pdfium.FPDFPage_GetObject, page.raw
        self._add([get(handle, i) for i in range(pdfium.FPDFPage_CountObjects(handle))], 1 / (width * height))
        self.hidden_text = self.pictured > 0.25 and 2 * self._hidden() > len(self._texts)
        """Most of the text is invisible or lies under a picture: it is an OCR's guess."""

    def _add(self, things: list[object], scale: float) -> None:
        for thing, kind in zip(things, map(pdfium.FPDFPageObj_GetType, things), strict=True):
            if kind == pdfium.FPDF_PAGEOBJ_TEXT:
                self._texts.append(thing)
            elif kind == pdfium.FPDF_PAGEOBJ_PATH:
                self.paths += 1
            elif pdfium.FPDFPageObj_GetMatrix(thing, m := self._matrix):
                area = abs(m.a * m.d - m.b * m.c) * scale
                if kind == pdfium.FPDF_PAGEOBJ_FORM:
                    count = pdfium.FPDFFormObj_CountObjects(thing)
                    self._add([pdfium.FPDFFormObj_GetObject(thing, i) for i in range(count)], area)
                else:
                    self.pictured += area
                    if area > 0.8:
                        self._covered = len(self._texts)

    def _hidden(self) -> int:
        modes = map(pdfium.FPDFTextObj_GetTextRenderMode, self._texts[self._covered :])
        return self._covered + sum(mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE for mode in modes)


def _draw(page: pypdfium2.PdfPage, size: int) -> "Image":
    bitmap = page.render(scale=size / max(page.get_size()), rev_byteorder=True)
    image: Image = bitmap.to_pil().convert("RGB")
    bitmap.close()
    return image


def _xml(pdf: pypdfium2.PdfDocument, limits: Limits) -> Iterator[bytes]:
    for index in range(pdf.count_attachments()):
        with suppress(pypdfium2.PdfiumError):  # A broken attachment leaves the pages as good as they were.
            data = bytes(pdf.get_attachment(index).get_data())
            limits.check("max_unpacked_bytes", len(data), "bytes when unpacked")
            if data[:200].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
                yield data
