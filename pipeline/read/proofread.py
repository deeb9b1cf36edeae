"""A second look at the figures on a page, where one wrong character makes another value."""

import re
from statistics import fmean

from rapidfuzz.distance import Levenshtein

from pipeline.read.ocr_models import Array, Models, Recognition, View, folded

_CLEAR = 0.98  # Below this a figure is read again,
_SURE = 0.9  # and below this it stays unsure.
_VIEWS = (View(stretch=1.4), View(stretch=1.15, blur=1.3))
_FIGURE = re.compile(r"(?<!\S)\S*\d\S*")
_REPEATED = re.compile(r"(?=\w{5}|\d{3})\w*?(\w)\1")
_NO_FIGURE = re.compile(r"[^\d.,/]")
_AMOUNT = re.compile(r"\d([.,])\d\d$")
_BROKEN_AMOUNT = re.compile(r"\D{0,4}\d+([ -])\d\d")


def proofread(models: Models, pixels: Array, lines: Array) -> list[Recognition]:
    """Read every line, and go on to other views of it while one of its figures is unclear."""
    seen = [[reading] for reading in models.read(pixels, lines)]
    # The network loses one of `0000` in narrow print and stays sure, so repeated digits always get a second view.
    again = [index for index, (first,) in enumerate(seen) if _unclear(first) or _repeats(first)]
    for view in _VIEWS:
        for index, reading in zip(again, models.read(pixels, lines[again], view), strict=True):
            seen[index].append(reading)
        again = [index for index in again if _unclear(agreed(seen[index]))]
    return [agreed(readings) if len(readings) > 1 else readings[0] for readings in seen]


def agreed(readings: list[Recognition]) -> Recognition:
    """The first reading with the figures that all of them support best, and their mean odds."""
    rivals: dict[str, Recognition] = {}
    for reading in (reading for reading in readings if reading.text.strip()):
        votes = zip(*(_votes(reading, other) for other in readings), strict=True)
        rivals.setdefault(_NO_FIGURE.sub("", reading.text), reading._replace(odds=list(map(fmean, votes))))
    return min(rivals.values(), key=lambda reading: sum(1 - odds for odds in _printed(reading)))


def sure_from(readings: list[Recognition]) -> float:
    """The odds from which a character counts as sure. The worse the page, the less they mean, until none are enough."""
    marks = [odds for reading in readings for odds in _printed(reading)]
    return _SURE + 0.6 * sum(odds < _SURE for odds in marks) / max(len(marks), 1)


def _printed(reading: Recognition) -> list[float]:
    return [odds for char, odds in zip(reading.text, reading.odds, strict=True) if char != " "]


def _unclear(reading: Recognition) -> bool:
    return any(min(reading.odds[slice(*figure.span())]) < _CLEAR for figure in _FIGURE.finditer(reading.text))


def _repeats(reading: Recognition) -> bool:
    return any(map(_REPEATED.search, _FIGURE.findall(reading.text)))


def _votes(reading: Recognition, other: Recognition) -> list[float]:
    """The other's odds for each character. Zero where it reads another one, or sees one more beside it."""
    votes = [0.0] * len(reading.text)
    steps = Levenshtein.opcodes(folded(reading.text), folded(other.text))
    for step in steps:
        if step.tag == "equal":
            votes[step.src_start : step.src_end] = other.odds[step.dest_start : step.dest_end]
    for step in steps:
        if step.tag == "insert" and other.text[step.dest_start : step.dest_end].strip():
            votes[max(step.src_start - 1, 0)] = 0
    return votes


def with_points(readings: list[Recognition], lines: Array) -> list[Recognition]:
    """In a column of amounts, `28 90` and `28-90` have a faint decimal point. It is put back, as an unsure character.

    `lines` are the corners of each reading on the upright page.
    """
    ends = lines[:, 2]
    marks = [(end, found[1]) for end, r in zip(ends, readings, strict=True) if (found := _AMOUNT.search(r.text))]
    mended = []
    for (text, places, odds), (x, y), height in zip(readings, ends, ends[:, 1] - lines[:, 1, 1], strict=True):
        if broken := _BROKEN_AMOUNT.fullmatch(text):
            near = (mark for end, mark in marks if abs(end[0] - x) < height and abs(end[1] - y) < 5 * height)
            if mark := next(near, None):
                at = broken.start(1)
                text, odds = text[:at] + mark + text[at + 1 :], [*odds[:at], 0.5, *odds[at + 1 :]]
        mended.append(Recognition(text, places, odds))
    return mended
