"""PDF: the text layer where it can be trusted, else OCR, page by page."""

import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import pypdfium2
import pypdfium2.raw as pdfium

from pipeline.document import Document, Origin, Page
from pipeline.errors import UnreadableError
from pipeline.read import pdfpictures, pdftext
from pipeline.read.pdfannots import annotations
from pipeline.read.pdfobjects import SCAN_SHARE, Drawing, Layers
from pipeline.read.source import Limits, Source

if TYPE_CHECKING:
    from PIL.Image import Image

# pdfium must never run on two threads at once, even for different files.
_PDFIUM = threading.RLock()
# A scan may carry this many words of real text: a received stamp, a fax header, a page number.
_STAMP_WORDS = 40
_OUTLINED_TEXT = 300  # Paths. A page with more, and few words, has its letters drawn as shapes.


def read(source: Source) -> Document:
    with open_pdf(source) as pdf:
        source.limits.check("max_pages", len(pdf), "pages")
        if _is_xfa(pdf):
            raise UnreadableError("is an XFA form, which only Adobe Reader shows. Print it to a new PDF from there.")
        layers = Layers.of(source.data)
        pages = [_page(pdf, index, source, layers) for index in range(len(pdf))]
        return Document(pages, list(_xml(pdf, source.limits)))


def picture(source: Source, number: int, size: int) -> "Image":
    with open_pdf(source) as pdf:
        return _draw(pdf[number - 1], size)


@contextmanager
def open_pdf(source: Source) -> Iterator[pypdfium2.PdfDocument]:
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


def _is_xfa(pdf: pypdfium2.PdfDocument) -> bool:
    """Whether the form exists only as XFA. Its one ordinary page then asks for another viewer."""
    kind = pdf.get_formtype()
    if kind == pdfium.FORMTYPE_XFA_FOREGROUND:
        return len(pdf) == 1 and not pdfium.FPDFPage_GetAnnotCount(pdf[0])
    return bool(kind == pdfium.FORMTYPE_XFA_FULL)


def _page(pdf: pypdfium2.PdfDocument, index: int, source: Source, layers: Layers) -> Page:
    page = pdf[index]
    try:
        notes = annotations(pdf, page)
        if notes.drawn and pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY) == pdfium.FLATTEN_SUCCESS:
            page.close()  # Fields and annotations are ordinary text once the page is loaded again.
            page = pdf[index]
        drawing = Drawing(page, layers)
        layer = pdftext.layer(page, drawing, notes)
        if source.ocr or not _is_whole(layer, drawing):
            return _scanned(pdf, index, layer)
        pictured = pdfpictures.lines(page, layer, drawing, notes)
        guessed = any(not line[0].overlay for line in pictured)
        origin: Origin = "scan" if drawing.recognised else "ocr" if guessed else "pdf"
        angle = float((page.get_rotation() - 90 * layer.turn) % 360)
        return Page(index + 1, pdfpictures.merged(layer.lines, pictured), origin, angle)
    finally:
        page.close()


def _is_whole(layer: pdftext.Layer, drawing: Drawing) -> bool:
    """Whether the text layer can stand for the page."""
    words = len(layer.words) + sum(line[0].text.count(" ") + 1 for line in layer.others if not line[0].overlay)
    drawn = drawing.pictured > SCAN_SHARE or drawing.paths > _OUTLINED_TEXT
    if words < _STAMP_WORDS and drawn and not drawing.recognised:
        return False
    return not _garbage(layer.text) and bool(words or not (drawing.pictured or drawing.paths))


def _scanned(pdf: pypdfium2.PdfDocument, index: int, layer: pdftext.Layer) -> Page:
    from pipeline.read import image, ocr

    page = pdf[index]  # Loaded again, with all of its text in place.
    width, height = page.get_size()
    # By area, so that a long till roll keeps its width.
    stretch = (max(width, height) / min(width, height) / 1.4) ** 0.5
    found = ocr.page(_draw(page, round(image.OCR_SIDE * min(max(stretch, 1), 4))), index + 1)
    page.close()
    found.lines.extend(line for line in layer.others if line[0].overlay and not _garbage(line[0].text))
    return found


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
