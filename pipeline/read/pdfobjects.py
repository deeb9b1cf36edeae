"""What a PDF page is drawn with: its runs of text, filled shapes, rules and pictures, in the order of drawing."""

import ctypes
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, cast

import pypdfium2
import pypdfium2.raw as pdfium

Rectangle = tuple[float, float, float, float]
"""Left, bottom, right and top, as PDF has them."""

# A page with more than this share in pictures may be a scan, and a picture of the larger share is the whole page.
SCAN_SHARE, PAGE_SHARE = 0.25, 0.8
_THICKEST_RULE = 4.5  # In points. pdfium's bounds of a stroke are twice its width.
_RECTANGLE_POINTS = 5
_UNPAINTED = (pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.FPDF_TEXTRENDERMODE_CLIP)
_OPAQUE = 255
_EVERYWHERE: Rectangle = (-1e9, -1e9, 1e9, 1e9)


class TextRun(NamedTuple):
    """One piece of text, drawn in one go."""

    handle: Any
    bounds: Rectangle
    order: int
    shade: float
    """From 0 for black to 1 for white."""
    painted: bool
    doubtful: bool
    """It is see-through, outlined, clipped or on a layer, so only drawing the page tells whether it shows."""


class Fill(NamedTuple):
    bounds: Rectangle
    order: int
    shade: float | None
    """None for a picture or a gradient."""
    solid: bool
    """An opaque rectangle, which fills its bounds."""


class Layers(NamedTuple):
    """What a file's bytes tell of its layers. pdfium tells nothing, and most files have none."""

    possible: bool
    on_groups: bool
    """A whole group of objects is on one. That is noted beside its stream, and so is never compressed."""

    @classmethod
    def of(cls, data: bytes) -> "Layers":
        possible = b"/OCProperties" in data or b"/ObjStm" in data
        return cls(possible, possible and bool(re.search(rb"/OC\s*(?:\d+\s+\d+\s+R|<<)", data)))


class _Frame(NamedTuple):
    """What a group of objects hands down to them."""

    matrix: pypdfium2.PdfMatrix | None = None
    clip: Rectangle = _EVERYWHERE
    doubtful: bool = False

    def on_page(self, bounds: Rectangle) -> Rectangle:
        if not (m := self.matrix):
            return bounds
        if m.b or m.c or m.a < 0 or m.d < 0:
            return cast(Rectangle, m.on_rect(*bounds))
        return bounds[0] * m.a + m.e, bounds[1] * m.d + m.f, bounds[2] * m.a + m.e, bounds[3] * m.d + m.f


class Drawing:
    def __init__(self, page: pypdfium2.PdfPage, layers: Layers) -> None:
        self.crop: Rectangle = page.get_bbox()
        self.runs: list[TextRun] = []
        self.fills: list[Fill] = []
        self.rules: list[Rectangle] = []
        self.pictures: list[Fill] = []
        self.paths = 0
        self.last_start = 0
        """The index of the first run in the page's last object, which holds annotations once they are flattened."""
        self._layers, self._order = layers, 0
        self._sides, self._to_sides = _four(ctypes.c_float)
        self._channels, self._to_channels = _four(ctypes.c_uint)
        handle, frame = page.raw, _Frame()
        for index in range(pdfium.FPDFPage_CountObjects(handle)):
            self.last_start = len(self.runs)
            self._add(pdfium.FPDFPage_GetObject(handle, index), frame)
        self.pictured = sum(self.share(picture.bounds) for picture in self.pictures)
        """The share of the page that pictures cover."""
        self.recognised = self.pictured > SCAN_SHARE and 2 * self._unseen() > len(self.runs)
        """Most of the text is invisible or lies under a picture: it is an OCR's guess."""

    def share(self, bounds: Rectangle) -> float:
        return area(common(bounds, self.crop)) / (area(self.crop) or 1)

    def _unseen(self) -> int:
        cover = max((each.order for each in self.pictures if self.share(each.bounds) > PAGE_SHARE), default=0)
        return sum(run.order < cover or not run.painted for run in self.runs)

    def _add(self, thing: Any, frame: _Frame) -> None:
        # This runs for each object of each page, so it makes few calls and reuses their buffers.
        self._order += 1
        kind = pdfium.FPDFPageObj_GetType(thing)
        if kind == pdfium.FPDF_PAGEOBJ_FORM:
            self._add_group(thing, frame)
            return
        pdfium.FPDFPageObj_GetBounds(thing, *self._to_sides)
        bounds: Any = tuple(self._sides)
        if frame.matrix:
            bounds = frame.on_page(bounds)
        if kind == pdfium.FPDF_PAGEOBJ_TEXT:
            self._add_run(thing, bounds, frame)
        elif kind == pdfium.FPDF_PAGEOBJ_PATH:
            self._add_path(thing, bounds, frame)
        else:
            self.fills.append(fill := Fill(common(bounds, _clip(thing, frame)), self._order, None, solid=False))
            if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                self.pictures.append(fill)

    def _add_group(self, group: Any, outer: _Frame) -> None:
        pdfium.FPDFPageObj_GetMatrix(group, raw := pdfium.FS_MATRIX())
        matrix = pypdfium2.PdfMatrix.from_raw(raw)
        doubtful = outer.doubtful or self._layers.on_groups or not self._paint(group)[1] or _on_layer(group)
        frame = _Frame(matrix.multiply(outer.matrix) if outer.matrix else matrix, _clip(group, outer), doubtful)
        for index in range(pdfium.FPDFFormObj_CountObjects(group)):
            self._add(pdfium.FPDFFormObj_GetObject(group, index), frame)

    def _add_run(self, thing: Any, bounds: Rectangle, frame: _Frame) -> None:
        mode = pdfium.FPDFTextObj_GetTextRenderMode(thing)
        shade, opaque = self._paint(thing)
        doubtful = frame.doubtful or not opaque or mode == pdfium.FPDF_TEXTRENDERMODE_STROKE
        doubtful = doubtful or (self._layers.possible and _on_layer(thing))
        if (clip := _clip(thing, frame)) is not _EVERYWHERE:
            # A line that runs over the end of its box is read whole, since half a value would be a wrong one.
            left, bottom, right, top = common(bounds, clip)
            doubtful = doubtful or right <= left or 2 * (top - bottom) < bounds[3] - bounds[1]
        self.runs.append(TextRun(thing, bounds, self._order, shade, mode not in _UNPAINTED, doubtful))

    def _add_path(self, thing: Any, bounds: Rectangle, frame: _Frame) -> None:
        self.paths += 1
        width, height = bounds[2] - bounds[0], bounds[3] - bounds[1]
        if height < _THICKEST_RULE:
            if width > _THICKEST_RULE:
                self.rules.append(bounds)
        elif width > _THICKEST_RULE:
            pdfium.FPDFPath_GetDrawMode(thing, filled := ctypes.c_int(), ctypes.c_int())
            points = pdfium.FPDFPath_CountSegments(thing)
            if filled.value:
                shade, opaque = self._paint(thing)
                solid = opaque and points <= _RECTANGLE_POINTS and not frame.doubtful
                self.fills.append(Fill(common(bounds, _clip(thing, frame)), self._order, shade, solid))
            elif points == 2:  # A stroke as thick as a marker pen's.
                self.fills.append(Fill(bounds, self._order, None, solid=False))

    def _paint(self, thing: Any) -> tuple[float, bool]:
        """Its shade, and whether it is opaque. What has no colour of its own is black."""
        if not pdfium.FPDFPageObj_GetFillColor(thing, *self._to_channels):
            return 0, True
        red, green, blue, alpha = self._channels
        return (0.3 * red + 0.59 * green + 0.11 * blue) / 255, alpha == _OPAQUE


def _four(kind: Any) -> tuple[memoryview, list[Any]]:
    """Room for four numbers, and a pointer to each."""
    numbers = (kind * 4)()
    pointers = [ctypes.pointer(kind.from_buffer(numbers, index * ctypes.sizeof(kind))) for index in range(4)]
    return memoryview(numbers).cast("B").cast(kind._type_), pointers


def common(one: Rectangle, other: Rectangle) -> Rectangle:
    return max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])


def area(bounds: Rectangle) -> float:
    return max(bounds[2] - bounds[0], 0) * max(bounds[3] - bounds[1], 0)


def holds(outer: Rectangle, inner: Rectangle) -> bool:
    """Whether the middle of `inner` lies in `outer`."""
    return outer[0] <= (inner[0] + inner[2]) / 2 <= outer[2] and outer[1] <= (inner[1] + inner[3]) / 2 <= outer[3]


def address(handle: Any) -> int:
    """An object's identity, as each call gives a new pointer to it. Zero for no object."""
    return ctypes.addressof(handle.contents) if handle else 0


def _clip(thing: Any, frame: _Frame) -> Rectangle:
    """The bounds outside which it is not drawn. pdfium has already dropped a plain clip that cuts nothing off."""
    clip, bounds = pdfium.FPDFPageObj_GetClipPath(thing), frame.clip
    for path in range(pdfium.FPDFClipPath_CountPaths(clip)):
        if points := list(_points(clip, path)):
            xs, ys = zip(*points, strict=True)
            bounds = common(bounds, frame.on_page((min(xs), min(ys), max(xs), max(ys))))
    return bounds


def _points(clip: Any, path: int) -> Iterator[tuple[float, float]]:
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(pdfium.FPDFClipPath_CountPathSegments(clip, path)):
        pdfium.FPDFPathSegment_GetPoint(pdfium.FPDFClipPath_GetPathSegment(clip, path, index), x, y)
        yield x.value, y.value


def _on_layer(thing: Any) -> bool:
    for index in range(pdfium.FPDFPageObj_CountMarks(thing)):
        name = (ctypes.c_ushort * 3)()  # A longer name is not written.
        pdfium.FPDFPageObjMark_GetName(pdfium.FPDFPageObj_GetMark(thing, index), name, 6, ctypes.c_ulong())
        if bytes(name) == b"O\0C\0\0\0":
            return True
    return False
