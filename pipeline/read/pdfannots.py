"""A PDF page's annotations: form fields, stamps, text boxes, comments and strokes through text."""

import ctypes
from dataclasses import dataclass, field
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from pipeline.read.pdfobjects import Rectangle

_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)


@dataclass
class Annotations:
    drawn: bool = False
    """Some have an appearance, which flattening makes part of the page."""
    ticks: list[tuple[bool, Rectangle]] = field(default_factory=list)
    """Check boxes and radio buttons, whose marks are drawings and not text."""
    overlays: list[Rectangle] = field(default_factory=list)
    """Where text boxes and stamps lie."""
    stamps: list[Rectangle] = field(default_factory=list)
    comments: list[tuple[str, Rectangle]] = field(default_factory=list)
    """Text that a viewer shows, but that is in no appearance."""
    struck: list[Rectangle] = field(default_factory=list)


def annotations(pdf: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> Annotations:
    found = Annotations()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        kind = pdfium.FPDFAnnot_GetSubtype(annotation)
        if pdfium.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            pdfium.FPDFAnnot_SetFlags(annotation, pdfium.FPDF_ANNOT_FLAG_HIDDEN)  # The one flag that flattening heeds.
        elif kind == pdfium.FPDF_ANNOT_WIDGET:
            found.drawn = True
            if pdf.formenv and pdfium.FPDFAnnot_GetFormFieldType(pdf.formenv, annotation) in _TICKED:
                found.ticks.append((bool(pdfium.FPDFAnnot_IsChecked(pdf.formenv, annotation)), _bounds(annotation)))
        elif kind not in (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP):
            _add_markup(found, annotation, kind)
        pdfium.FPDFPage_CloseAnnot(annotation)
    return found


def _add_markup(found: Annotations, annotation: Any, kind: int) -> None:
    bounds, text = _bounds(annotation), _string(annotation, b"Contents")
    drawn = bool(pdfium.FPDFAnnot_HasKey(annotation, b"AP"))
    found.drawn |= drawn
    if kind == pdfium.FPDF_ANNOT_STRIKEOUT:
        found.struck += _marked(annotation) or [bounds]
    elif kind == pdfium.FPDF_ANNOT_STAMP and drawn:
        found.stamps.append(bounds)
    elif kind == pdfium.FPDF_ANNOT_STAMP:
        text = text or _string(annotation, b"Name")
    if drawn and kind in (pdfium.FPDF_ANNOT_FREETEXT, pdfium.FPDF_ANNOT_STAMP, pdfium.FPDF_ANNOT_WATERMARK):
        found.overlays.append(bounds)
    if text.strip() and not (drawn and kind == pdfium.FPDF_ANNOT_FREETEXT):
        found.comments.append((text, bounds))


def _bounds(annotation: Any) -> Rectangle:
    pdfium.FPDFAnnot_GetRect(annotation, rect := pdfium.FS_RECTF())
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    return left, bottom, right, top


def _marked(annotation: Any) -> list[Rectangle]:
    """The pieces of lines that were selected."""
    found, quad = [], pdfium.FS_QUADPOINTSF()
    for index in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
        pdfium.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        found.append((min(xs), min(ys), max(xs), max(ys)))
    return found


def _string(annotation: Any, key: bytes) -> str:
    size = pdfium.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    pdfium.FPDFAnnot_GetStringValue(annotation, key, buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")
