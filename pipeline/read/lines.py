"""Words with boxes, in any order, to lines of cells. PDF text and OCR both come through here."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from pipeline.document import RIGHT_TO_LEFT, Box, Cell
from pipeline.read.direction import reading_order

_INVISIBLE = re.compile(
    r"\x1b\[[\d;]*m|"  # A terminal's colours.
    ".\u0336|"  # A letter that is struck out.
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\ud800-\udfff]"
)
_LIGATURE = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]")  # And the shapes that Arabic letters take in a word.
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u205f]")


def clean(text: str) -> str:
    """One spelling for text that looks the same: composed accents, plain spaces, nothing invisible."""
    if text.isascii() and text.isprintable():
        return text
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), _INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", _ODD_SPACE.sub(" ", text))


class Word(NamedTuple):
    """Its sides are on the upright page, in any one unit."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    unsure: tuple[int, ...] = ()
    overlay: bool = False

    def glued(self, end: "Word") -> "Word":
        unsure = (*self.unsure, *(len(self.text) + offset for offset in end.unsure))
        return end._replace(text=self.text + end.text, left=self.left, unsure=unsure)


@dataclass(slots=True)
class _Phrase:
    words: list[Word]
    left: float
    top: float
    right: float
    bottom: float

    def take(self, word: Word, *, glue: bool = False) -> bool:
        """Add the word if it carries this phrase on. With `glue`, one that touches it ends its last word."""
        text, left, top, right, bottom, _, overlay = word
        last = self.words[-1]
        if overlay != last.overlay:
            return False
        height = min(bottom - top, self.bottom - self.top)
        gap = left - self.right
        if gap < -0.3 * height or min(bottom, self.bottom) - max(top, self.top) < 0.7 * height:
            return False
        # In a fixed-width font a space is as wide as a letter.
        letter = (right - left + self.right - last.left) / (len(text) + len(last.text))
        if gap > max(0.55 * height, min(1.2 * letter, 0.8 * height)):
            return False
        if glue and abs(gap) < 0.06 * height:
            self.words[-1] = last.glued(word)
        else:
            self.words.append(word)
        self.top, self.right, self.bottom = min(top, self.top), right, max(bottom, self.bottom)
        return True

    def cell(self, width: float, height: float) -> Cell:
        words = _unspaced(self.words) if len(self.words) > 3 and len(self.words[0].text) == 1 else self.words
        edges = tuple([round(x / width, 4) for word in words for x in (word.left, word.right)])
        top, bottom = round(self.top / height, 4), round(self.bottom / height, 4)
        box = Box(max(edges[0], 0), max(top, 0), min(edges[-1], 1), min(bottom, 1))
        text = " ".join([word.text for word in words])
        if not text.isascii() and RIGHT_TO_LEFT.search(text):
            words = [_from_its_start(words[index]) for index in reading_order([word.text for word in words])]
            text = " ".join([word.text for word in words])
            edges = tuple([round(x / width, 4) for word in words for x in (word.left, word.right)])
        unsure, start = [], 0
        for word in words:
            unsure += [start + offset for offset in word.unsure]
            start += len(word.text) + 1
        return Cell(text, box, edges, tuple(unsure), words[0].overlay)


def _from_its_start(word: Word) -> Word:
    return word._replace(left=word.right, right=word.left) if RIGHT_TO_LEFT.search(word.text) else word


def arrange(words: Iterable[Word], width: float, height: float) -> list[list[Cell]]:
    lines = []
    shown = (w for w in words if 0 <= w.left + w.right <= 2 * width and 0 <= w.top + w.bottom <= 2 * height)
    for row in _rows(_phrases(shown)):
        phrases = _joined(row) if len(row) > 1 else row
        lines.append([phrase.cell(width, height) for phrase in phrases])
    return lines


def mended(pieces: Iterable[Word]) -> list[Word]:
    """Pieces of words, joined again where they touch."""
    return [word for phrase in _phrases(pieces, glue=True) for word in phrase.words]


def _unspaced(words: list[Word]) -> list[Word]:
    """A heading set as `T A X  I N V O I C E`, as the words that it spells."""
    if not all(len(word.text.rstrip(":.")) <= 1 and not word.text.isdigit() for word in words):
        return words
    gaps = [after.left - before.right for before, after in pairwise(words)]
    usual, joined = median(gaps), words[:1]
    for gap, word in zip(gaps, words[1:], strict=True):
        if gap > 1.5 * usual:
            joined.append(word)
        else:
            joined[-1] = joined[-1].glued(word)
    return joined


def _phrases(words: Iterable[Word], *, glue: bool = False) -> list[_Phrase]:
    phrases: list[_Phrase] = []
    for word in words:
        if not (phrases and phrases[-1].take(word, glue=glue)):
            phrases.append(_Phrase([word], word.left, word.top, word.right, word.bottom))
    return phrases


def _rows(phrases: list[_Phrase]) -> list[list[_Phrase]]:
    rows: list[list[_Phrase]] = []
    top = bottom = 0.0
    for phrase in sorted(phrases, key=lambda phrase: phrase.top + phrase.bottom):
        height = phrase.bottom - phrase.top
        if rows and min(bottom, phrase.bottom) - max(top, phrase.top) > 0.5 * min(height, bottom - top):
            rows[-1].append(phrase)
            if height >= 0.8 * (bottom - top):
                continue  # The smallest print sets a row's band, so a tall heading cannot tie two rows together.
        else:
            rows.append([phrase])
        top, bottom = phrase.top, phrase.bottom
    return rows


def _joined(row: list[_Phrase]) -> list[_Phrase]:
    """Left to right, with neighbours that were drawn apart joined, and what is printed twice kept once."""
    row.sort(key=attrgetter("left"))
    phrases = row[:1]
    for phrase in row[1:]:
        last = phrases[-1]
        if phrase.left < last.right:
            phrase.words = [word for word in phrase.words if not _repeats(word, last)]
        if phrase.words and last.take(phrase.words[0], glue=True):
            last.words += phrase.words[1:]
            last.right = phrase.right
        elif phrase.words:
            phrases.append(phrase)
    return phrases


def _repeats(word: Word, phrase: _Phrase) -> bool:
    near = 0.2 * (word.bottom - word.top)
    return any(word.text == other.text and abs(word.left - other.left) < near for other in phrase.words)
