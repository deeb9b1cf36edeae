"""A picture to a Page: find the lines, turn them upright, read them."""

import math
import re
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw

from pipeline.document import Page
from pipeline.errors import RowmillError, UnreadableError
from pipeline.read import scripts
from pipeline.read.image import turned
from pipeline.read.lines import Word, arrange, clean
from pipeline.read.ocr_models import Array, Models, Recognition, load_models
from pipeline.read.proofread import proofread, sure_from, with_points
from pipeline.read.tesseract import SCRIPTS
from pipeline.read.unread import is_unread

_LEAST_CONFIDENCE = 0.5
_SURELY_UPRIGHT = 0.95
_LEAST_SKEW = 0.2
# Shares of a page's lines that the network could not read. From the first, and two lines, another script is tried.
# From the second, the page is refused if none fits. Of 63 worn Latin receipts, none reached the first.
_MAY_BE_OTHER_SCRIPT, _UNREADABLE = 0.1, 0.3


def page(picture: Image.Image, number: int) -> Page:
    models, pixels = load_models(), np.asarray(picture)
    lines = models.find(pixels)
    if not len(lines):
        return Page(number, [], "ocr")
    angle = _skew(lines)
    lines = _facing(lines, angle)
    if _upside_down(models, pixels, lines):
        angle, lines = angle + 180, np.roll(lines, 2, axis=1)
    readings, unread = _read(models, pixels, lines)
    script = _other_script(pixels, lines, unread, number) or scripts.vietnamese(readings)
    if script and script.upside_down:
        angle, lines = angle + 180, np.roll(lines, 2, axis=1)
        readings, unread = _read(models, pixels, lines)
    angle = round((angle + 180) % 360 - 180, 2)

    width, height = turned(Image.new("1", picture.size), angle).size
    upright = _turn(lines - np.divide(picture.size, 2), angle) + np.divide((width, height), 2)
    readings = with_points(readings, upright)
    by_line = _words_by_line(readings, upright, unread, other_script=bool(script))
    for index, found in enumerate(scripts.read(pixels, lines, script.language) if script else []):
        if scripts.is_better(found, readings[index], whole=not unread[index]):
            by_line[index] = scripts.words(found, readings[index], upright[index])
    words = [word for line in by_line for word in line]
    return Page(number, arrange(words, width, height), "ocr", angle if words else 0.0)


def _read(models: Models, pixels: Array, lines: Array) -> tuple[list[Recognition], list[bool]]:
    """Each line's reading, and whether part of the line is missing from it."""
    readings = proofread(models, pixels, lines)
    return readings, [is_unread(pixels, corners, reading) for corners, reading in zip(lines, readings, strict=True)]


def _other_script(pixels: Array, lines: Array, unread: list[bool], number: int) -> scripts.Script | None:
    if sum(unread) < max(_MAY_BE_OTHER_SCRIPT * len(lines), 2):
        return None
    script = scripts.identify(pixels, lines[unread])
    if not script and sum(unread) >= _UNREADABLE * len(lines):
        raise UnreadableError(
            f"has text on page {number} that OCR cannot read. It reads clear print in Latin, Chinese, Japanese, "
            f"{', '.join(SCRIPTS)}. Get a sharper scan, or a PDF with text."
        )
    return script


def _words_by_line(
    readings: list[Recognition], upright: Array, unread: list[bool], *, other_script: bool
) -> list[list[Word]]:
    """Nothing is sure in a line of which part is missing."""
    # What the network makes of another script says nothing about the print's quality.
    telling = [reading for reading, partly in zip(readings, unread, strict=True) if not (other_script and partly)]
    sure = sure_from([reading for reading in telling if reading.confidence >= _LEAST_CONFIDENCE])
    return [
        list(_words(corners, reading, math.inf if partly else sure)) if reading.confidence >= _LEAST_CONFIDENCE else []
        for corners, reading, partly in zip(upright, readings, unread, strict=True)
    ]


def check() -> str:
    picture = Image.new("RGB", (320, 96), "white")
    ImageDraw.Draw(picture).text((20, 24), "Test 1234", "black", font_size=40)
    if not any("1234" in cell.text for line in page(picture, 1).lines for cell in line):
        raise RowmillError("was misread by OCR. Install rapidocr and onnxruntime again.")
    return " and ".join(load_models().names)


def _sides(lines: Array) -> tuple[Array, Array]:
    return lines[:, 1] - lines[:, 0], lines[:, 3] - lines[:, 0]


def _skew(lines: Array) -> float:
    """Degrees counter-clockwise that make most of the text level, though perhaps upside down."""
    across, down = _sides(lines)
    lengths = np.linalg.norm([across, down], axis=2)
    along = np.where((lengths[0] >= lengths[1])[:, None], across, down)
    angles = np.degrees(np.arctan2(along[:, 1], along[:, 0]))
    weights = (lengths.max(axis=0) / np.maximum(lengths.min(axis=0), 1) - 1) ** 2 + 1e-6
    # Angles repeat every half turn, so take the median around their rough mean.
    rough = np.degrees(np.angle((weights * np.exp(2j * np.radians(angles))).sum())) / 2
    offsets = (angles - rough + 90) % 180 - 90
    angle = float(rough + np.quantile(offsets, 0.5, weights=weights, method="inverted_cdf"))
    square = round(angle / 90) * 90.0
    return square if abs(angle - square) < _LEAST_SKEW else angle


def _turn(points: Array, angle: float) -> Array:
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    result: Array = points @ np.array([[cos, -sin], [sin, cos]])
    return result


def _facing(lines: Array, angle: float) -> Array:
    """Each line's corners from the one that is its top left once the page is turned."""
    upright = _turn(lines, angle)
    sides = np.roll(upright, -1, axis=1) - upright
    rightward = sides[:, :, 0] / np.maximum(np.linalg.norm(sides, axis=2), 1)
    return np.stack(
        [np.roll(corners, -start, axis=0) for corners, start in zip(lines, rightward.argmax(axis=1), strict=True)]
    )


def _upside_down(models: Models, pixels: Array, lines: Array) -> bool:
    across, down = np.linalg.norm(_sides(lines), axis=2)
    # Lines of about a dozen letters tell as much as long ones, and cost less.
    sample = lines[np.argsort(abs(across / np.maximum(down, 1) - 7))[:6]]

    def confidence(lines: Array) -> float:
        return float(np.mean([reading.confidence for reading in models.read(pixels, lines)]))

    as_is = confidence(sample)
    return as_is < _SURELY_UPRIGHT and confidence(np.roll(sample, 2, axis=1)) > as_is


def _words(corners: Array, reading: Recognition, sure: float) -> Iterator[Word]:
    (left, start_y), (right, end_y) = ((corners[0] + corners[3]) / 2).tolist(), ((corners[1] + corners[2]) / 2).tolist()
    # The outline that was found has a margin around the letters.
    height, middle = 0.8 * float(np.linalg.norm(corners[3] - corners[0])), (start_y + end_y) / 2
    places = [left + place * (right - left) for place in reading.places]
    spans = [match.span() for match in re.finditer(r"\S+", reading.text)]
    pitches = [places[i + 1] - places[i] for start, end in spans for i in range(start, end - 1)]
    half = (sum(pitches) / len(pitches) if pitches else 0.5 * height) / 2

    def reach(to_next_letter: float) -> float:
        """From the middle of a word's outer letter to its edge. Places are rough, so one space is kept narrow."""
        return half if to_next_letter > 5.2 * half else max(to_next_letter / 2 - 0.15 * height, 0)

    for index, (start, end) in enumerate(spans):
        before = places[start] - places[spans[index - 1][1] - 1] if index else math.inf
        after = places[spans[index + 1][0]] - places[end - 1] if index + 1 < len(spans) else math.inf
        first, last = places[start] - reach(before), places[end - 1] + reach(after)
        if text := clean(reading.text[start:end]):
            unsure = tuple(offset for offset, odds in enumerate(reading.odds[start:end]) if odds < sure)
            yield Word(text, max(first, left), middle - height / 2, min(last, right), middle + height / 2, unsure)
