"""PDF."""

import pypdfium2

from pipeline.document import Document, Page
from pipeline.read import pdftext
from pipeline.read.lines import arrange


def read(data: bytes) -> Document:
    pages = []
    with pypdfium2.PdfDocument(data) as pdf:
        for number, page in enumerate(pdf, 1):
            words = pdftext.words(page)
            turn = max(words, key=lambda turn: len(words[turn]), default=0)
            x0, y0, x1, y1 = page.get_bbox()
            size = (y1 - y0, x1 - x0) if turn % 2 else (x1 - x0, y1 - y0)
            pages.append(Page(number, arrange(words[turn], *size), "pdf"))
    return Document(pages)
