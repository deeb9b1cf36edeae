"""How well a caption fits each set of Labels."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz import fuzz, process

from pipeline.extract.index.spans import squeeze
from pipeline.schema.markers import Labels

STRONG, WEAK, FAINT, NEVER = 3.0, 2.0, 1.0, -1.0

_COMPOUND = 8  # A label this long also matches the end of a compound word.
_LAST_WORDS = 10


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

    def _scores(self, caption: str, trailing: int = 2) -> dict[Hashable, float]:
        """By owner, from NEVER to STRONG. At most `trailing` other words may follow the label."""
        tokens = caption.split()[-_LAST_WORDS:]
        ends = list(accumulate(map(len, tokens)))
        hits = self._hits(text := "".join(tokens), ends)
        scores: dict[Hashable, float] = {}
        for hit in hits:
            longer = [h for h in hits if h.start <= hit.start and hit.end <= h.end and h[:2] != hit[:2]]
            if hit.tier == NEVER:
                if not any(h.owner == hit.owner and h.tier != NEVER for h in longer):
                    scores[hit.owner] = NEVER
            elif scores.get(hit.owner) != NEVER and not any(h.tier != NEVER for h in longer):
                own = [h for h in hits if h.owner == hit.owner and h.tier != NEVER]
                pairs = zip(tokens, ends, strict=True)
                rest = [end > hit.end for token, end in pairs if all(_outside(token, end, h) for h in own)]
                taken = bool(rest) and any(h.tier == STRONG and h.owner != hit.owner for h in hits)
                if sum(rest) > trailing or (hit.tier == WEAK and (len(rest) > 2 or taken)):
                    continue
                strange = len(rest) + (hit.start not in (0, *ends) and text.isascii())  # A compound's head is a word.
                score = STRONG - 0.2 * strange if hit.tier == STRONG else WEAK - 0.6 * len(rest)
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
        match = process.extractOne(text, self._long, scorer=fuzz.ratio, score_cutoff=88) if len(text) >= 6 else None
        return {owner: max(tier - 1, NEVER) for owner, tier in self._owners[match[0]]} if match else {}


def _outside(token: str, end: int, hit: _Hit) -> bool:
    """A word of substance that the label does not cover."""
    return len(token) > 2 and (end <= hit.start or end - len(token) >= hit.end)
