"""The passages of a long running text that bear on a field, ranked by BM25 against its name and description."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from pipeline import values
from pipeline.extract.evidence import Claim
from pipeline.extract.index.spans import DocumentIndex, folded_words, squeeze
from pipeline.extract.model.replies import tokens
from pipeline.schema import Field
from pipeline.schema.markers import Labels

LONG = 1500
"""Tokens from which a running text is shown in passages. A shorter one would save too little."""

_SENTENCE = 12  # Words from which a cell is running text.
_PROSE_SHARE = 0.7  # Of the characters. Forms and tables have less in such cells, and are not read by passage.
_OPENING = 260  # Tokens. A text begins by saying what it is, between whom and from when.
_SHORTEST, _LONGEST = 60, 420  # Characters of a passage. A shorter one is a heading, and joins the next.
_PER_FIELD = 2  # Passages that are shown at first,
_RUNNER_UP = 0.7  # of which each has at least this share of the best one's score.
_STEM = 4  # Letters that "law", "governs" and "term" share with "laws", "governing" and "terminate", but for an s.
_K1, _B = 1.2, 0.75  # BM25's usual constants.
_FULL_STOP = re.compile(r"(?<=[^\W\d]{2}[a-zß-ÿ][.!?])\s+(?=[\W\dA-ZÀ-Þ])|(?<=[\d)”\"]\.)\s+(?=[\dA-ZÀ-Þ])|(?<=。)")
_FILLERS = folded_words("filler") | folded_words("frequent") | folded_words("general_word")
_DURATIONS = folded_words("duration")
_DURATION = "<duration>"
_GAP = "\n[…]\n"


def _stems(text: str) -> list[str]:
    """A period may be given in any unit, so all units are one word."""
    words = (word for word in values.fold(text).split() if len(word) > 2 and word not in _FILLERS)
    return [_DURATION if word in _DURATIONS else word.removesuffix("s")[:_STEM] for word in words]


@cache
def _query(field: Field) -> frozenset[str]:
    labels = (word for marker in field.markers(Labels) for word in marker.words)
    return frozenset(_stems(" ".join([re.sub(r"[_.]", " ", field.path), field.description, *labels])))


class Passage(NamedTuple):
    text: str
    stems: Counter[str]


class Passages:
    """One document's. The first is its opening."""

    def __init__(self, index: DocumentIndex) -> None:
        self._index = index
        texts = list(_split(index.document.text))
        opening = sum(size <= _OPENING for size in accumulate(map(tokens, texts[:_OPENING]))) + 1
        self.all = [Passage(text, Counter(_stems(text))) for text in ["\n".join(texts[:opening]), *texts[opening:]]]
        self._holding = Counter(stem for passage in self.all for stem in passage.stems)
        self._usual = sum(passage.stems.total() for passage in self.all) / len(self.all) or 1

    def best(self, fields: Iterable[Field]) -> list[int]:
        """The opening, and each field's best passages. A list is not ranked: its name is on every page."""
        chosen = {0}
        for field in (field for field in fields if not field.item):
            scores = {at: self._score(field, at) for at in self.possible(field) if at}
            ranked = sorted(scores, key=lambda at: -scores[at])[:_PER_FIELD]
            chosen.update(at for at in ranked if scores[at] >= _RUNNER_UP * scores[ranked[0]] > 0)
        return sorted(chosen)

    def possible(self, field: Field) -> list[int]:
        """The passages that could hold the field's value. A date or a period shows, but any may hold a text."""
        if field.kind in ("date", "datetime", "time", "iban", "tax_id"):
            found = (values.find(field.kind, p.text.replace("\n", " "), self._index.conventions) for p in self.all)
            return [at for at, printed in enumerate(found) if printed]
        timed = field.kind in ("number", "integer") and _DURATION in _query(field) and self._holding[_DURATION]
        return [at for at, passage in enumerate(self.all) if not timed or _DURATION in passage.stems]

    def settles(self, field: Field, claim: Claim) -> bool:
        """Whether an answer from the best passages will do. A list does only if the opening names all its items."""
        if not field.item:
            return claim.value is not None or claim.flaw is not None
        items = [squeeze(span.text) for span in claim.cells.values()]
        printed = bool(items) and len(items) == len(claim.value)
        return printed and all(item in squeeze(self.all[0].text) for item in items)

    def rest(self, fields: Iterable[Field]) -> list[int]:
        """The passages that could hold one of these fields, and that were not among its best."""
        return sorted({at for field in fields for at in {*self.possible(field)} - {*self.best([field])}})

    def text(self, chosen: Sequence[int]) -> str:
        """With a mark where something is left out."""
        joints = ("\n" if at - 1 in chosen else _GAP if at else "" for at in chosen)
        return "".join(joint + self.all[at].text for joint, at in zip(joints, chosen, strict=True)).lstrip()

    def _score(self, field: Field, at: int) -> float:
        stems, count = self.all[at].stems, len(self.all)
        length = 1 - _B + _B * stems.total() / self._usual
        return sum(
            math.log(1 + (count - self._holding[stem] + 0.5) / (self._holding[stem] + 0.5))
            * stems[stem] * (_K1 + 1) / (stems[stem] + _K1 * length)
            for stem in _query(field)
        )  # fmt: skip


def is_long_prose(index: DocumentIndex) -> bool:
    text = index.document.text
    running = sum(len(cell.text) for line in index.lines for cell in line.cells if cell.text.count(" ") >= _SENTENCE)
    return running >= _PROSE_SHARE * len(text) and tokens(text[: 8 * LONG]) >= LONG


def _split(text: str) -> Iterator[str]:
    """Sentences, each with its heading. A very long one is cut between words, into parts of about equal length."""
    pending = ""
    for sentence in _FULL_STOP.split(text):
        pending = f"{pending} {sentence}".strip()
        if len(pending) >= _SHORTEST:
            words, parts = pending.split(" "), math.ceil(len(pending) / _LONGEST)
            size = math.ceil(len(words) / parts)
            yield from (" ".join(words[at : at + size]) for at in range(0, len(words), size))
            pending = ""
    yield from [pending] if pending else ()
