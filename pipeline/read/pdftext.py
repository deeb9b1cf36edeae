"""The words of a PDF page's text layer."""

import ctypes
import math
import re
from bisect import bisect
from collections import defaultdict
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from pipeline.document import RIGHT_TO_LEFT, Box, Cell
from pipeline.read.direction import spelled
from pipeline.read.lines import Word, arrange, clean, mended
from pipeline.read.pdfannots import Annotations
from pipeline.read.pdfhidden import Visibility
from pipeline.read.pdfobjects import Drawing, Rectangle, address, holds

_WORD = re.compile(r"[^\s\x00]+")
_CLUSTERED = re.compile("[\u0900-\u0eff\u1000-\u109f\u1780-\u17ff]")  # Devanagari, Thai and their kin.
_DIAGONAL = -1
"""In place of a turn, for stamps and watermarks. These words keep PDF's own rectangle."""
# In quarter turns. A stamp slants by more than the first; the OCR layer of a skewed scan by up to the second.
_SLANT, _SCAN_SLANT = 0.05, 0.15
_TINY = 0.003  # Of the page's longer side, or of A4's if that is less: type of about 2 points.
_A4 = 842
# A line strikes a word out between these shares of its height, from the top. An underline lies at 0.85.
_STRIKE_FROM, _STRIKE_TO = 0.35, 0.68
_TALLEST_STRIKE_BAND = 15  # In points: between those shares, in type of 40 points.
_LETTER_GAP = 0.2  # Of the height. Letters that stand further apart belong to two words.


class Layer(NamedTuple):
    text: str
    """As pdfium gives it, less what is hidden, with nothing cleaned away."""
    words: list[Word]
    """Those that run the same way as most, on the page that is turned to make them upright."""
    others: list[list[Cell]]
    """Lines that run another way, and comments."""
    turn: int
    crop: Rectangle

    @property
    def lines(self) -> list[list[Cell]]:
        return arrange(self.words, *self.upright(self.crop)[2:]) + self.others

    def upright(self, rectangle: Rectangle) -> Box:
        """In the frame of `words`."""
        return Box(*_upright(*rectangle, self.crop, self.turn))

    def overlay(self, text: str, rectangle: Rectangle) -> list[Cell]:
        sides = zip(self.upright(rectangle), self.upright(self.crop)[2:] * 2, strict=True)
        return [Cell(text, Box(*(min(max(side / whole, 0), 1) for side, whole in sides)), overlay=True)]


def layer(page: pypdfium2.PdfPage, drawing: Drawing, notes: Annotations) -> Layer:
    """The text that shows and is not struck out."""
    visibility, crop = Visibility(page, drawing), drawing.crop
    text_page = page.get_textpage()
    text = _shown(text_page, visibility)
    words = _Words(text_page, text, drawing, notes).by_turn()
    text_page.close()
    diagonal = words.pop(_DIAGONAL, [])
    main = max(words, key=lambda turn: len(words[turn]), default=page.get_rotation() // 90)
    found = Layer(text, _not_struck(words.pop(main, []), drawing, notes, main), [], main, crop)
    found.words.extend(Word("[x]" if ticked else "[_]", *found.upright(bounds)) for ticked, bounds in notes.ticks)
    for turn, others in words.items():
        for line in arrange(others, *_upright(*crop, crop, turn)[2:]):
            found.others.extend([c._replace(box=_turned(c.box, (main - turn) % 4), edges=())] for c in line)
    if diagonal:
        bounds = Box.around(Box(*word[1:5]) for word in diagonal)
        found.others.append(found.overlay(" ".join(word.text for word in diagonal), bounds))
    for comment, place in notes.comments:
        lines = (" ".join(clean(line).split()) for line in comment.splitlines())
        found.others.extend(found.overlay(line, place) for line in lines if line)
    return found


def _shown(text_page: pypdfium2.PdfTextPage, visibility: Visibility) -> str:
    """The page's text, with a space for each letter that does not show."""
    text, handle = _text(text_page), text_page.raw
    if not (partial := visibility.partial):
        return text
    letters = list(text)
    for match in _WORD.finditer(text):
        start, end = match.span()
        if {address(pdfium.FPDFText_GetTextObject(handle, index)) for index in (start, end - 1)} & partial:
            for index in range(start, end):
                run = address(pdfium.FPDFText_GetTextObject(handle, index))
                whole = not text[index].isalnum()
                if run in partial and not visibility.shows(run, text_page.get_charbox(index), whole=whole):
                    letters[index] = " "
            if " " in letters[start:end] and not any(map(str.isalnum, letters[start:end])):
                letters[start:end] = " " * (end - start)  # What is left of a row of dots that runs behind a value.
    return "".join(letters)


def _not_struck(words: list[Word], drawing: Drawing, notes: Annotations, turn: int) -> list[Word]:
    struck: set[Word] = set()
    for marked in notes.struck:
        bounds = _upright(*marked, drawing.crop, turn)
        struck.update(word for word in words if holds(bounds, word[1:5]) and not word.overlay)
    if drawing.rules and not drawing.recognised:
        by_height = sorted(words, key=_strike_from)
        starts = [_strike_from(word) for word in by_height]
        for rule in drawing.rules:
            left, top, right, bottom = _upright(*rule, drawing.crop, turn)
            end = bisect(starts, y := (top + bottom) / 2)
            near = by_height[bisect(starts, y - _TALLEST_STRIKE_BAND) : end]
            struck.update(_struck_by(left, right, [w for w in near if y < w.top + _STRIKE_TO * (w.bottom - w.top)]))
    return [word for word in words if word not in struck] if struck else words


def _strike_from(word: Word) -> float:
    return word.top + _STRIKE_FROM * (word.bottom - word.top)


def _struck_by(left: float, right: float, level: list[Word]) -> list[Word]:
    """The words under a line, if one end is at theirs and the other not far. A table's rule runs on and on."""
    under = [word for word in level if min(right, word.right) - max(left, word.left) > 0.7 * (word.right - word.left)]
    if not under:
        return []
    box = Box.around(Box(*word[1:5]) for word in under)
    ends = sorted((box.left - left, right - box.right))
    height = box.bottom - box.top
    return under if ends[0] < height and ends[1] < max(height, (box.right - box.left) / 2) else []


def _turned(box: Box, turns: int) -> Box:
    for _ in range(turns):
        box = Box(1 - box.bottom, box.left, 1 - box.top, box.right)
    return box


class _Words:
    def __init__(self, text_page: pypdfium2.PdfTextPage, text: str, drawing: Drawing, notes: Annotations) -> None:
        self._page, self._handle, self._text, self._crop = text_page, text_page.raw, text, drawing.crop
        self._rect, self._matrix = pdfium.FS_RECTF(), pdfium.FS_MATRIX()
        self._slant = _SCAN_SLANT if drawing.recognised else _SLANT
        left, bottom, right, top = drawing.crop
        self._tiny = 0 if drawing.recognised else _TINY * min(max(right - left, top - bottom), _A4)
        added = drawing.runs[drawing.last_start :] if notes.overlays else []
        self._overlays = {address(run.handle) for run in added if any(holds(o, run.bounds) for o in notes.overlays)}

    def by_turn(self) -> dict[int, list[Word]]:
        """By the quarter turns counter-clockwise at which they are written, each in the frame where it is upright."""
        found: dict[int, list[Word]] = defaultdict(list)
        two_way = not self._text.isascii() and RIGHT_TO_LEFT.search(self._text)
        if clustered := not self._text.isascii() and _CLUSTERED.search(self._text):
            self._text = re.sub(f"(?<={_CLUSTERED.pattern}) (?={_CLUSTERED.pattern})", self._true_space, self._text)
        for match in _WORD.finditer(self._text):
            start, end = match.span()
            # Slanted italics have an angle too; the matrix tells the baseline's.
            turn = self._turn(start) if pdfium.FPDFText_GetCharAngle(self._handle, start) else 0
            if turn == _DIAGONAL:
                words = self._diagonal(start, end)
            elif clustered and _CLUSTERED.search(match[0]):
                words = self._whole(start, end, turn)
            elif two_way:
                words = self._by_letter(start, end, turn)
            elif len(words := self._pieces(start, end, turn)) > 1:
                words = mended(words)
            if self._overlays and address(pdfium.FPDFText_GetTextObject(self._handle, start)) in self._overlays:
                words = [word._replace(overlay=True) for word in words]
            if words:
                found[turn] += words
        return found

    def _turn(self, index: int) -> int:
        pdfium.FPDFText_GetMatrix(self._handle, index, self._matrix)
        quarters = math.atan2(self._matrix.b, self._matrix.a) * 2 / math.pi
        if pdfium.FPDFText_GetFontSize(self._handle, index) < 0:  # A negative size turns the letters round.
            quarters += 2
        return _DIAGONAL if abs(quarters - round(quarters)) > self._slant else round(quarters) % 4

    def _diagonal(self, start: int, end: int) -> list[Word]:
        bounds = Box.around(Box(*self._page.get_charbox(index, loose=True)) for index in (start, end - 1))
        text = clean(self._text[start:end])
        seen = holds(self._crop, bounds) and bounds.bottom - bounds.top > self._tiny
        return [Word(text, *bounds)] if text and seen else []

    def _box(self, index: int, turn: int) -> tuple[float, float, float, float]:
        pdfium.FPDFText_GetLooseCharBox(self._handle, index, rect := self._rect)
        return _upright(rect.left, rect.bottom, rect.right, rect.top, self._crop, turn)

    def _pieces(self, start: int, end: int, turn: int) -> list[Word]:
        # Two calls a word, not one a letter: this is most of the time that a page takes.
        left, top, right, bottom = self._box(start, turn)
        height = bottom - top
        if end - start > 1:
            last = self._box(end - 1, turn)
            if abs(last[3] - bottom) > 0.5 * height or not 0 <= last[0] - left < 1.1 * height * (end - start - 1):
                middle = (start + end) // 2  # No space in the text, but the letters stand apart.
                return self._pieces(start, middle, turn) + self._pieces(middle, end, turn)
            right = last[2]
        word = clean(self._text[start:end]).replace(" ", "")
        return [Word(word, left, top, right, bottom)] if word and height > self._tiny else []

    def _true_space(self, space: re.Match[str]) -> str:
        """After a cluster of signs, pdfium adds a space that stands at the cluster's start. It gets no width."""
        index = space.start()
        before, added, after = (Box(*self._box(index + step, 0)) for step in (-1, 0, 1))
        # The cluster's box lacks its last vowel, which is wider in Thai.
        vowel = (1.2 if self._text[index - 1] >= "\u0e00" else 0.6) * (before.bottom - before.top)
        return "\u200b" if added.left < before.left and after.left - before.right < vowel else " "

    def _whole(self, start: int, end: int, turn: int) -> list[Word]:
        """The signs of a cluster stand above, below and before each other, so their places do not part words."""
        box = Box.around(Box(*self._box(index, turn)) for index in range(start, end))
        return [Word(clean(self._text[start:end]), *box)] if box.bottom - box.top > self._tiny else []

    def _by_letter(self, start: int, end: int, turn: int) -> list[Word]:
        """pdfium reorders right-to-left text only in part, so the letters' places decide."""
        letters = [Word(self._text[index], *self._box(index, turn)) for index in reversed(range(start, end))]
        words: list[Word] = []
        for letter in sorted(letters, key=lambda letter: letter.left + letter.right):
            height = letter.bottom - letter.top
            if words and letter.left - words[-1].right < _LETTER_GAP * height:
                words[-1] = words[-1]._replace(text=words[-1].text + letter.text, right=letter.right)
            elif height > self._tiny:
                words.append(letter)
        typed = (word._replace(text=clean(spelled(word.text)).replace(" ", "")) for word in words)
        return [word for word in typed if word.text]


def _upright(
    left: float, bottom: float, right: float, top: float, crop: Rectangle, turn: int
) -> tuple[float, float, float, float]:
    """A PDF rectangle as left, top, right and bottom, once the page is turned clockwise `turn` times."""
    x0, y0, x1, y1 = crop
    if turn == 0:
        return left - x0, y1 - top, right - x0, y1 - bottom
    if turn == 1:
        return bottom - y0, left - x0, top - y0, right - x0
    if turn == 2:
        return x1 - right, bottom - y0, x1 - left, top - y0
    return y1 - top, x1 - right, y1 - bottom, x1 - left


def _text(text_page: pypdfium2.PdfTextPage) -> str:
    """One character for each of pdfium's indexes."""
    count = text_page.count_chars()
    buffer = (ctypes.c_ushort * (2 * count + 1))()
    written = pdfium.FPDFText_GetText(text_page.raw, 0, count, buffer) - 1
    text = bytes(buffer)[: 2 * max(written, 0)].decode("utf-16-le", "replace")
    if len(text) != count:
        text = "".join([chr(min(pdfium.FPDFText_GetUnicode(text_page.raw, i), 0x10FFFF)) for i in range(count)])
    # These are pdfium's marks for a hyphen at the end of a line.
    return text.replace("\ufffe", "-").replace("\x02", "-")
