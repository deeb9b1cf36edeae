"""How much of a line the OCR network could not read.

It passes over letters that it does not know without losing confidence, so its odds do not tell. The ink does.
"""

import re
from itertools import pairwise

import numpy as np

from pipeline.read.ocr_models import Array, Recognition, cut_out

_GREEK = re.compile("[\u0370-\u03ff]")  # It knows some of these letters, and drops the others.
_WIDEST_STEP = 1.0  # In heights of the line, between the middles of two letters that follow each other.
_EDGE = 0.3  # Of the line's contrast. A step in brightness of this much is the edge of a stroke.
_LETTER_ROWS = 0.3  # Of the line's height. Dots, dashes and rules have edges in fewer rows than letters.
_WORD = 1.5  # In heights of the line.
_POOR = 0.7  # A line read with less confidence is mostly wrong.


def is_unread(pixels: Array, corners: Array, reading: Recognition) -> bool:
    """Whether a word's worth of the line is missing from the reading. A row of stars is often read badly."""
    return "*" not in reading.text and _unread_length(pixels, corners, reading) >= _WORD


def _unread_length(pixels: Array, corners: Array, reading: Recognition) -> float:
    """In heights of the line, which is about two letters."""
    across, down = (float(np.linalg.norm(corners[i] - corners[0])) for i in (1, 3))
    length = across / max(down, 1)
    if len(_GREEK.findall(reading.text)) > 1 or (reading.text.strip() and reading.confidence < _POOR):
        return length
    places = [place * length for char, place in zip(reading.text, reading.places, strict=True) if char != " "]
    gaps = [(start, end) for start, end in pairwise([0, *places, length]) if end - start > _WIDEST_STEP]
    if not gaps:
        return 0
    grey = cut_out(pixels, corners).mean(axis=2)
    edges = abs(grey[:, 2:] - grey[:, :-2]) > _EDGE * np.ptp(grey)
    half, scale = _WIDEST_STEP / 2, grey.shape[1] / length
    middles = (np.arange(start + 1.5 * half, end - half, half) for start, end in gaps)
    windows = (edges[:, round((x - half / 2) * scale) : round((x + half / 2) * scale)] for xs in middles for x in xs)
    return half * sum(bool(window.any(axis=1).mean() > _LETTER_ROWS) for window in windows)
