"""What a row model's words say about a phrase: the field that it heads, or that it marks a total."""

from collections.abc import Iterable
from functools import lru_cache

from rapidfuzz import fuzz, process

from pipeline.extract.witnesses.tables.pieces import Piece
from pipeline.schema import Field
from pipeline.schema.markers import Labels, Product, Totals
from pipeline.values import fold
from pipeline.values.base import DIGIT
from pipeline.words import joined, listed

# Where a row model declares no Totals, a row must say nothing else to be no item: "Total nitrogen" is one.
_TOTALS = ("any_total", "subtotal", "closing_balance")
_SKIPPED = Totals(skip=joined("carried", "page", "page_of"))

WEAK, PROPER = 1.0, 2.0
"""What each kind of label adds to a column's score."""
RULED_OUT = -9.0
"""More than any labels can make up for."""
COVERAGE = 0.4
"""Added for a label that is the whole heading. It parts equals, and never lifts a weak label over a proper one."""
ALIKE = 80
"""From this similarity, of 100, a heading is a label with a slip in it."""
SHORT_WORD = 4
"""A slip in a word no longer than this makes another word."""
LONGEST_HEADING = 60
"""Characters. A longer phrase is prose."""


class Headings:
    """The words of one row model. `captions` are known column headings by field."""

    def __init__(self, item: Field, captions: Iterable[tuple[str, str]] = ()) -> None:
        self.labels = _labels(item, captions)
        self.longest = max((label.count(" ") + 1 for label in self.labels), default=1)
        self.texts = [field.path for field in item.leaves if field.kind == "text"]
        self.multiplied = bool(item.declared(Product))
        totals: list[Totals] = item.declared(Totals) or [_SKIPPED]
        self.whole_totals = set() if item.declared(Totals) else {fold(word) for key in _TOTALS for word in listed(key)}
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
                        old, new = scores.get(path, 0), weight + COVERAGE * (end - start) / len(words)
                        scores[path] = min(old, new) if min(old, new) < 0 else max(old, new)
                    break
        if slips and not scores and len(caption) > SHORT_WORD:
            near = process.extractOne(" ".join(words), self.labels.keys(), scorer=fuzz.ratio, score_cutoff=ALIKE)
            return self.labels[near[0]] if near else {}
        return scores

    def named(self, line: Iterable[Piece]) -> list[set[str]]:
        """The fields that each heading among these pieces may name."""
        scores = (self.scores(piece.text) for piece in line if len(piece.text) < LONGEST_HEADING)
        return [paths for each in scores if (paths := {path for path in each if each[path] > 0})]

    def _mark(self, text: str) -> str:
        """`total` or `skip` where a phrase is the caption of a row that is no item."""
        words = [word for word in fold(text).split() if not DIGIT.search(word)]
        long = [word for word in words if len(word) > 2 or not word.isascii()]
        if long and all(word in self.skip for word in long):
            return "skip"
        phrase = " ".join(words)
        return "total" if phrase in self.whole_totals or f"{phrase} ".startswith(self.totals) else ""


headings_of = lru_cache(maxsize=256)(Headings)


def _labels(item: Field, captions: Iterable[tuple[str, str]]) -> dict[str, dict[str, float]]:
    """For each folded label, its weight by field."""
    labels: dict[str, dict[str, float]] = {}
    for field in item.leaves:
        markers: list[Labels] = field.markers(Labels)
        for marker in markers:
            for weight, words in ((WEAK, marker.weak), (PROPER, marker.words), (RULED_OUT, marker.never)):
                for word in words:
                    labels.setdefault(fold(word), {})[field.path] = weight
    for path, caption in captions:  # Word by word, as a heading may be stacked over several lines.
        for word in caption.split():
            labels.setdefault(word, {}).setdefault(path, WEAK)
    labels.pop("", None)
    return labels
