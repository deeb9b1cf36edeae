"""How well a caption fits each set of Labels."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz import fuzz, process

from pipeline.extract.index.spans import MISREAD, DocumentIndex, Place, squeeze
from pipeline.schema.markers import Labels

STRONG, WEAK, FAINT, NEVER = 3.0, 2.0, 1.0, -1.0
NEARLY = 0.4
"""What a score may lack and still count as of that tier: two strange words, or a place above its value."""

_COMPOUND = 8  # A label this long also matches the end of a compound word.
_LAST_WORDS = 10
_ANYWHERE = _LAST_WORDS - 1  # So many words may follow a label while cells are only being sifted.
_STRANGE_WORD, _STRANGE_WORD_IF_WEAK = 0.2, 0.6  # What a caption loses for each word beside its label.


class _Hit(NamedTuple):
    start: int
    end: int
    owner: Hashable
    tier: float


class Vocabulary:
    """Labels that compete for captions: "due date" takes a caption from "date"."""

    def __init__(self, labels: Mapping[Hashable, Sequence[Labels]], *, exact: bool = False) -> None:
        """Unless `exact`, a caption that OCR has slightly misread counts too, for less."""
        self._owners: dict[str, list[tuple[Hashable, float]]] = defaultdict(list)
        for owner, sets in labels.items():
            for one in sets:
                for tier, texts in ((STRONG, one.words), (WEAK, one.weak), (NEVER, one.never)):
                    for text in texts:
                        self._owners[squeeze(text)].append((owner, tier))
        self._long = [label for label in self._owners if len(label) >= 6 and not exact]
        self._longest = max(map(len, self._owners), default=0)
        self.scores = lru_cache(maxsize=8192)(self._scores)

    def cells(self, index: DocumentIndex, owner: Hashable) -> list[Place]:
        """The cells that hold one of an owner's labels anywhere. Few do, so nothing else need be looked at."""
        scores = self.scores
        found = [places for text, places in index.by_wording.items() if scores(text, _ANYWHERE).get(owner, 0) > 0]
        return sorted(place for places in found for place in places)

    def _scores(self, caption: str, trailing: int = 2) -> dict[Hashable, float]:
        """By owner, from NEVER to STRONG. At most `trailing` other words may follow the label."""
        tokens = caption.split()[-_LAST_WORDS:]
        ends = list(accumulate(map(len, tokens)))
        hits = self._hits(text := "".join(tokens), ends)
        scores: dict[Hashable, float] = {}
        for hit in hits:
            longer = [h.owner for h in hits if h.tier != NEVER and _contains(h, hit)]
            if hit.tier == NEVER:
                if hit.owner not in longer:
                    scores[hit.owner] = NEVER
            elif scores.get(hit.owner) != NEVER and not longer:
                score = _score(hit, hits, tokens, ends, trailing)
                if score is not None:
                    scores[hit.owner] = max(score, scores.get(hit.owner, 0))
        return scores or self._misread(text)

    def _hits(self, text: str, ends: list[int]) -> list[_Hit]:
        edges = {0, *ends} | {i + side for i, char in enumerate(text) if char >= "\u2e80" for side in (0, 1)}
        return [
            _Hit(start, end, owner, tier)
            for end in edges
            for start in range(max(end - self._longest, 0), end)
            if start in edges or end - start >= _COMPOUND
            for owner, tier in self._owners.get(text[start:end], ())
        ]

    def _misread(self, text: str) -> dict[Hashable, float]:
        match = (
            process.extractOne(text, self._long, scorer=fuzz.ratio, score_cutoff=MISREAD) if len(text) >= 6 else None
        )
        return {owner: max(tier - 1, NEVER) for owner, tier in self._owners[match[0]]} if match else {}


def _contains(longer: _Hit, hit: _Hit) -> bool:
    return longer.start <= hit.start and hit.end <= longer.end and longer[:2] != hit[:2]


def _score(hit: _Hit, hits: list[_Hit], tokens: list[str], ends: list[int], trailing: int) -> float | None:
    """What a label is worth among the caption's other words. None where they make it a caption of something else."""
    own = [h for h in hits if h.owner == hit.owner and h.tier != NEVER]
    others = [end for token, end in zip(tokens, ends, strict=True) if all(_outside(token, end, h) for h in own)]
    if sum(end > hit.end for end in others) > trailing:
        return None
    if hit.tier == WEAK:
        return _weak_score(hit, hits, len(others))
    return STRONG - _STRANGE_WORD * len(others)


def _weak_score(hit: _Hit, hits: list[_Hit], others: int) -> float | None:
    taken = others > 0 and any(h.tier == STRONG and h.owner != hit.owner for h in hits)
    return None if others > 2 or taken else WEAK - _STRANGE_WORD_IF_WEAK * others


def _outside(token: str, end: int, hit: _Hit) -> bool:
    """A word of substance that the label does not cover."""
    return len(token) > 2 and (end <= hit.start or end - len(token) >= hit.end)
