"""Which text of a PDF page does not show.

Colours and bounds clear nearly all text. The rest is put to the test: the page is drawn with it and without it, and
what changes no pixel is hidden, whatever the means.
"""

import math
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from pipeline.read.pdfobjects import PAGE_SHARE, Drawing, Fill, Rectangle, TextRun, address, holds

_CLEAR_CONTRAST = 0.2  # Text whose shade is this far from its background's needs no test.
_LEAST_CHANGE = 10  # Of 255. The palest watermarks that are meant to be read change a pixel by twice this.
_PIXELS_PER_POINT = 1.5  # Enough for the full stop of small print.
_MOST_PIXELS = 4_000_000
_MOST_PASSES = 4  # Runs that overlap are tested in separate passes, each of which draws the page.
_MOST_PAIRS = 4_000_000  # Of a run and a fill. Beyond this, drawing costs less than comparing them.
_FAR_AWAY = 1e6


class Visibility:
    """Moves the runs that do not show at all off the page, and answers for the letters of those that may in part."""

    def __init__(self, page: pypdfium2.PdfPage, drawing: Drawing) -> None:
        self._page = page
        self._shown: dict[int, NDArray[np.bool_]] = {}
        self._patches: dict[int, list[Rectangle]] = {}
        if drawing.recognised:
            self._find_patches(drawing)
            return
        _remove(run for run in drawing.runs if not run.painted and not _describes_picture(run, drawing))
        if suspects := _suspects([run for run in drawing.runs if run.painted], drawing.fills):
            self._test(suspects, drawing.crop)

    @property
    def partial(self) -> set[int]:
        """The addresses of the runs whose letters must be asked about."""
        return self._shown.keys() | self._patches.keys()

    def shows(self, run: int, letter: Rectangle, *, whole: bool) -> bool:
        """Unless `whole`, only the letter's middle counts, as a patch often leaves its top or tail uncovered."""
        if run in self._patches:
            return not any(holds(patch, letter) for patch in self._patches[run])
        return bool(self._shown[run][self._pixels(letter, 0 if whole else 0.25)].any())

    def _find_patches(self, drawing: Drawing) -> None:
        """An OCR layer never shows, but it stands for the scan, and so is hidden where a box is laid over that."""
        scan = max(picture.order for picture in drawing.pictures if drawing.share(picture.bounds) > 0)
        if patches := [fill for fill in drawing.fills if fill.solid and fill.order > scan]:
            for run in drawing.runs:
                over = [patch.bounds for patch in patches if patch.order > run.order or not run.painted]
                self._patches[address(run.handle)] = over

    def _test(self, suspects: list[TextRun], crop: Rectangle) -> None:
        bounds = np.array([run.bounds for run in suspects]).clip(crop[:2] * 2, crop[2:] * 2)
        left, bottom, right, top = np.append(bounds[:, :2].min(axis=0) - 1, bounds[:, 2:].max(axis=0) + 1).tolist()
        self._corner = left, top
        self._scale = min(_PIXELS_PER_POINT, math.sqrt(_MOST_PIXELS / ((right - left) * (top - bottom))))
        self._size = math.ceil((right - left) * self._scale), math.ceil((top - bottom) * self._scale)
        _switch(suspects, on=False)
        without = self._draw(crop)
        for runs in self._passes(suspects):
            _switch(runs, on=True)
            drawn = self._draw(crop)
            red, green, blue = (np.maximum(drawn, without) - np.minimum(drawn, without)).transpose(2, 0, 1)[:3]
            shown = np.maximum(np.maximum(red, green), blue) >= _LEAST_CHANGE
            _switch(runs, on=False)
            self._shown |= {address(run.handle): shown for run in runs if shown[self._pixels(run.bounds)].any()}
        _switch(suspects, on=True)
        _remove(run for run in suspects if address(run.handle) not in self._shown)

    def _passes(self, suspects: list[TextRun]) -> list[list[TextRun]]:
        passes: list[list[TextRun]] = [[] for _ in range(_MOST_PASSES)]
        taken = np.zeros((_MOST_PASSES, *self._size[::-1]), bool)
        for run in suspects:
            pixels = self._pixels(run.bounds, 0.25)
            free = next((index for index in range(_MOST_PASSES) if not taken[index][pixels].any()), -1)
            taken[free][pixels] = True
            passes[free].append(run)
        return [runs for runs in passes if runs]

    def _pixels(self, bounds: Rectangle, margin: float = 0) -> tuple[slice, slice]:
        """The rows and columns of `bounds`, less a share of its height at the top and the bottom."""
        (x, y), (left, bottom, right, top) = self._corner, bounds
        inset = margin * (top - bottom)
        rows, columns = (
            slice(max(math.floor(start * self._scale), 0), max(math.ceil(end * self._scale), 0))
            for start, end in ((y - top + inset, y - bottom - inset), (left - x, right - x))
        )
        return rows, columns

    def _draw(self, crop: Rectangle) -> NDArray[Any]:
        """The tested part of the page, not rotated."""
        bitmap = pypdfium2.PdfBitmap.new_native(*self._size, pdfium.FPDFBitmap_BGRx)
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, *self._size)
        (x, y), (left, bottom, right, top) = self._corner, crop
        place = (round(side * self._scale) for side in (left - x, y - top, right - left, top - bottom))
        pdfium.FPDF_RenderPageBitmap(bitmap, self._page, *place, -self._page.get_rotation() // 90 % 4, 0)
        pixels: NDArray[Any] = bitmap.to_numpy().copy()
        bitmap.close()
        return pixels


def _suspects(runs: list[TextRun], fills: list[Fill]) -> list[TextRun]:
    """The runs that something is drawn over, or that may not stand out from what is under them."""
    if not fills or not runs:
        return [run for run in runs if run.doubtful or run.shade > 1 - _CLEAR_CONTRAST]
    if len(runs) * len(fills) > _MOST_PAIRS:
        return runs
    left, bottom, right, top = np.fromiter(chain(*[run.bounds for run in runs]), float).reshape(-1, 4).T[:, :, None]
    order = np.array([run.order for run in runs])[:, None]
    x0, y0, x1, y1, fill_order = np.array([(*fill.bounds, fill.order) for fill in fills]).T
    middle = (bottom + top) / 2
    meets = (x0 < right) & (left < x1) & (y0 < middle) & (middle < y1)
    covered = (meets & (fill_order > order)).any(axis=1).tolist()
    uppermost = np.where(meets, np.arange(len(fills)), -1).max(axis=1).tolist()
    return [
        run
        for run, is_covered, under in zip(runs, covered, uppermost, strict=True)
        if run.doubtful or is_covered or not _stands_out(run, fills[under] if under >= 0 else None)
    ]


def _stands_out(run: TextRun, ground: Fill | None) -> bool:
    """A picture is taken to be pale, as a letterhead is."""
    on_white = run.shade < 1 - _CLEAR_CONTRAST
    if ground is None or ground.shade is None:
        return on_white
    within = ground.solid and ground.bounds[0] <= run.bounds[0] and run.bounds[2] <= ground.bounds[2]
    return abs(run.shade - ground.shade) > _CLEAR_CONTRAST and (on_white or within)


def _describes_picture(run: TextRun, drawing: Drawing) -> bool:
    """Invisible text on a picture, other than the page's background, is that picture's OCR layer."""
    return any(holds(each.bounds, run.bounds) and drawing.share(each.bounds) < PAGE_SHARE for each in drawing.pictures)


def _switch(runs: list[TextRun], *, on: bool) -> None:
    for run in runs:
        pdfium.FPDFPageObj_SetIsActive(run.handle, on)


def _remove(runs: Iterable[TextRun]) -> None:
    # Left in place, even switched off, it would make pdfium drop a visible copy of it as a repeat.
    for run in runs:
        pdfium.FPDFPageObj_Transform(run.handle, 1, 0, 0, 1, _FAR_AWAY, _FAR_AWAY)
