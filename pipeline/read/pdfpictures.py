"""Text in the pictures on a PDF page of ordinary text: a pasted bill, a stamp, a patch."""

from collections.abc import Iterator

import pypdfium2
import pypdfium2.raw as pdfium

from pipeline.document import Box, Cell
from pipeline.errors import UnreadableError
from pipeline.read.pdfannots import Annotations
from pipeline.read.pdfobjects import PAGE_SHARE, Drawing, Fill, Rectangle, common, holds
from pipeline.read.pdftext import Layer

# A picture may be a bill if it has these shares of the page's area and height. A letterhead is lower.
_BILL_AREA, _BILL_HEIGHT = 0.1, 0.2
_BACKGROUND_WORDS = 10  # A picture with so many words on it is their background, or has been through OCR.
_STAMPED_WIDTH = 30  # Points of text, about an amount. A picture that is drawn over more is a stamp or a patch.
_LEAST_PIXELS = 16
_MOST_PICTURES = 6  # A page with more is a catalogue, and only the largest are read.


def lines(page: pypdfium2.PdfPage, layer: Layer, drawing: Drawing, notes: Annotations) -> list[list[Cell]]:
    """What OCR reads in them. Most pages have no such picture, and cost nothing."""
    wanted = sorted(set(_unread(layer, drawing, notes)), key=lambda each: (-drawing.share(each[0]), each))
    for run in drawing.runs if wanted else []:
        pdfium.FPDFPageObj_SetIsActive(run.handle, False)
    return [line for bounds, overlay in wanted[:_MOST_PICTURES] for line in _read(page, layer, bounds, overlay=overlay)]


def merged(printed: list[list[Cell]], pictured: list[list[Cell]]) -> list[list[Cell]]:
    """A picture's lines stay together, at its height on the page. Those of a stamp come last."""
    if not (flat := [line for line in pictured if not line[0].overlay]):
        return printed + pictured
    at = next((index for index, line in enumerate(printed) if line[0].box.top > flat[0][0].box.top), len(printed))
    return printed[:at] + flat + printed[at:] + [line for line in pictured if line[0].overlay]


def _unread(layer: Layer, drawing: Drawing, notes: Annotations) -> Iterator[tuple[Rectangle, bool]]:
    """The pictures that may hold text which the layer lacks, each with whether it lies over the page."""
    for stamp in notes.stamps:
        if not any(holds(stamp, run.bounds) for run in drawing.runs[drawing.last_start :]):
            yield stamp, True
    for picture in [] if drawing.recognised else drawing.pictures:
        if any(holds(stamp, picture.bounds) for stamp in notes.stamps):
            continue
        if drawing.share(picture.bounds) < PAGE_SHARE and _lies_over_text(picture, drawing):
            yield picture.bounds, True
        elif _may_be_bill(picture.bounds, layer, drawing):
            yield picture.bounds, False


def _lies_over_text(picture: Fill, drawing: Drawing) -> bool:
    earlier = (run.bounds for run in drawing.runs if run.order < picture.order)
    level = (bounds for bounds in earlier if picture.bounds[1] < (bounds[1] + bounds[3]) / 2 < picture.bounds[3])
    covered = (common(bounds, picture.bounds) for bounds in level)
    return sum(max(right - left, 0) for left, _, right, _ in covered) > _STAMPED_WIDTH


def _may_be_bill(bounds: Rectangle, layer: Layer, drawing: Drawing) -> bool:
    box = layer.upright(bounds)
    tall = box.bottom - box.top > _BILL_HEIGHT * layer.upright(layer.crop).bottom
    large = tall and drawing.share(bounds) > _BILL_AREA
    return large and sum(holds(box, word[1:5]) for word in layer.words) < _BACKGROUND_WORDS


def _read(page: pypdfium2.PdfPage, layer: Layer, bounds: Rectangle, *, overlay: bool) -> list[list[Cell]]:
    from pipeline.read import image, ocr

    *_, width, height = layer.upright(layer.crop)
    left, top, right, bottom = layer.upright(common(bounds, layer.crop))
    scale = image.OCR_SIDE / max(width, height)
    if min(right - left, bottom - top) * scale < _LEAST_PIXELS:
        return []
    margins, rotation = (left, height - bottom, width - right, top), (90 * layer.turn - page.get_rotation()) % 360
    picture = page.render(scale=scale, rotation=rotation, crop=margins, rev_byteorder=True).to_pil().convert("RGB")

    def x(share: float) -> float:
        return (left + share * (right - left)) / width

    def y(share: float) -> float:
        return (top + share * (bottom - top)) / height

    def placed(cell: Cell) -> Cell:
        box = Box(x(cell.box.left), y(cell.box.top), x(cell.box.right), y(cell.box.bottom))
        return cell._replace(box=box, edges=tuple(map(x, cell.edges)), overlay=overlay)

    try:
        found = ocr.page(picture, 1).lines
    except UnreadableError:  # It may be a signature or a photo, so the rest of the page is still read.
        return [layer.overlay("[a picture with text that OCR cannot read]", bounds)]
    return [[placed(cell) for cell in line] for line in found]
