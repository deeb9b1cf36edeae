"""A line as a table sees it: its values and phrases, and what the schema's words say about them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from rapidfuzz import fuzz, process

from pipeline.document import Document
from pipeline.schema import Field
from pipeline.schema.markers import Labels, Totals
from pipeline.values import Conventions, find, fold
from pipeline.values.base import DIGIT

FRACTION = re.compile(r"\d[.,]\d")
_GARBLED = re.compile(r"\d|^\w*[.,][OoIlS]")
_LETTER = re.compile(r"[^\W\d_]")
_WORD = re.compile(r"[^\W\d_]{3,}|[^\W\x00-\u2fff]+")


class Piece(NamedTuple):
    """A phrase, or one value with the sign and unit around it."""

    line: int
    cell: int
    left: float
    right: float
    text: str
    kind: str
    start: int
    end: int
    """The value's offsets in its cell."""
    values: tuple[Any, ...]


def pieces(document: Document, line: int, conventions: Conventions) -> list[Piece]:
    cells = document.lines[line].cells
    found = [
        piece
        for index, cell in enumerate(cells)
        for piece in cut(document, line, index, [0, len(cell.text) + 1], conventions)
    ]
    for index, piece in enumerate(found[:-1]):
        if piece.kind == "number" and (space := cells[piece.cell].text.find(" ", piece.start, piece.end)) > 0:
            # `2 150,00` is two figures where their product follows.
            parts = cut(document, line, piece.cell, [piece.start, space + 1, piece.end + 1], conventions)
            terms = [part.values[0] for part in parts if part.kind == "number"]
            if len(terms) == 2 and any(terms[0] * terms[1] in later.values for later in found[index + 1 :]):
                return [*found[:index], *parts, *found[index + 1 :]]
    return found


def cut(document: Document, line: int, index: int, starts: list[int], conventions: Conventions) -> list[Piece]:
    """The pieces of a cell, which is first cut before each of the words at `starts`."""
    found, cells = [], document.lines[line].cells
    cell = cells[index]
    for at, stop in pairwise(starts):
        for left, right, kind, start, end, values in _split(cell.text[at : stop - 1], conventions, cell is cells[-1]):
            box = cell.box if right - left == len(cell.text) else cell.slice(at + left, at + right)
            text = cell.text[at + left : at + right]
            found.append(Piece(line, index, box.left, box.right, text, kind, at + start, at + end, values))
    return found


@lru_cache(maxsize=8192)
def _split(text: str, conventions: Conventions, last: bool) -> list[tuple[Any, ...]]:
    """The values that a cell ends in, after the phrase that it starts with."""
    phrase = [(0, len(text), "text", 0, len(text), ())]
    if not DIGIT.search(text) or (_WORD.search(text) and not _may_end_in_value(text)):
        return phrase if any(map(str.isalnum, text)) else []
    found = [(f.start, f.end, "number", f.values) for f in find("number", text, conventions)]
    if not any(end - start >= len(text) - 2 for start, end, *_ in found) or "%" in text:
        found[:0] = [(f.start, f.end, k, f.values) for k in ("percent", "date") for f in find(k, text, conventions)]
    chosen: list[tuple[int, int, str, tuple[Any, ...]]] = []
    for value in sorted(found, key=lambda value: (value[0], -value[1])):
        if not chosen or value[0] >= chosen[-1][1]:
            chosen.append(value)
    tail: list[tuple[Any, ...]] = []
    edge = len(text)
    for start, end, kind, values in reversed(chosen):
        unit = text[end:edge]
        if len(unit.split()) > 2 or len(unit) > 14 or _GARBLED.search(unit) or (tail and " " not in unit):
            break
        tail.append((start, end + len(unit.rstrip()), kind, start, end, values))
        edge = start
    tail.reverse()
    head = text[:edge].strip()
    if not _LETTER.search(head) or head in "xX" or (len(head) <= 4 and find("currency", head, conventions)):
        return [(0, *tail[0][1:]), *tail[1:]] if tail and not DIGIT.search(head) else phrase
    if (last or len(tail) > 1) and any(v[2] == "number" and FRACTION.search(text, v[3], v[4]) for v in tail):
        return [(0, len(head), "text", 0, len(head), ()), *tail]
    return phrase


def _may_end_in_value(text: str) -> bool:
    return bool(DIGIT.search(text[-15:]) and (DIGIT.search(text[:14]) or FRACTION.search(text)))


class Words:
    """The words of one row model. `captions` are known column headings by field."""

    def __init__(self, item: Field, captions: Iterable[tuple[str, str]] = ()) -> None:
        self.labels: dict[str, dict[str, float]] = {}
        for field in item.leaves:
            markers: list[Labels] = field.markers(Labels)
            for labels in markers:
                for weight, words in ((1.0, labels.weak), (2.0, labels.words), (-9.0, labels.never)):
                    for word in words:
                        self.labels.setdefault(fold(word), {})[field.path] = weight
        for path, caption in captions:  # Word by word, as a heading may be stacked over several lines.
            for word in caption.split():
                self.labels.setdefault(word, {}).setdefault(path, 1.0)
        self.labels.pop("", None)
        self.longest = max((label.count(" ") + 1 for label in self.labels), default=1)
        self.texts = [field.path for field in item.leaves if field.kind == "text"]
        totals: list[Totals] = item.declared(Totals)
        self.totals = tuple(f"{fold(word)} " for marker in totals for word in marker.words)
        self.skip = {part for marker in totals for word in marker.skip for part in fold(word).split()}
        self.scores = lru_cache(maxsize=4096)(self._scores)
        self.mark = lru_cache(maxsize=4096)(self._mark)

    def _scores(self, caption: str, slips: bool = False) -> dict[str, float]:
        """How well a heading names each field. A label inside a longer label does not count."""
        words, scores, reach = fold(caption).split(), dict[str, float](), 0
        for start in range(len(words)):
            for end in range(min(len(words), start + self.longest), max(start, reach), -1):
                if label := self.labels.get(" ".join(words[start:end])):
                    reach = end
                    for path, weight in label.items():
                        old, new = scores.get(path, 0), weight + 0.4 * (end - start) / len(words)
                        scores[path] = min(old, new) if min(old, new) < 0 else max(old, new)
                    break
        if slips and not scores and len(caption) > 4:
            near = process.extractOne(" ".join(words), self.labels.keys(), scorer=fuzz.ratio, score_cutoff=80)
            return self.labels[near[0]] if near else {}
        return scores

    def named(self, line: Iterable[Piece]) -> list[set[str]]:
        """The fields that each heading among these pieces may name."""
        scores = (self.scores(piece.text) for piece in line if len(piece.text) < 60)
        return [paths for each in scores if (paths := {path for path in each if each[path] > 0})]

    def _mark(self, text: str) -> str:
        """`total` or `skip` where a phrase is the caption of a row that is no item."""
        words = [word for word in fold(text).split() if not DIGIT.search(word)]
        long = [word for word in words if len(word) > 2 or not word.isascii()]
        if long and long[0] in self.skip and all(word in self.skip for word in long):
            return "skip"
        return "total" if f"{' '.join(words)} ".startswith(self.totals) else ""
