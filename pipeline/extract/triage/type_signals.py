"""What a glance at a document shows of a schema. It runs on every document, so it parses as few values as it can."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from pipeline import values
from pipeline.document import Document, Line
from pipeline.extract.index.spans import squeeze
from pipeline.extract.index.vocabulary import STRONG, Vocabulary
from pipeline.extract.witnesses.labels import PARSED
from pipeline.schema import Field, Schema
from pipeline.schema.markers import Labels, Shape, Titles

AMOUNT = re.compile(r"(?<![\d.,/])\d{1,3}(?:\d*[.,]\d\d|(?:[.,']\d{3})+(?:[.,]\d\d)?)(?![\d%]|[.,/-]\d)")
CAPTION, HEADING = 1, 2
TOP = 30  # Lines.

_LEADS_ON = re.compile(r"(?i):|(?:#|\bn[or°º]?\.?|\bnumber)$")
_PHRASE = 60  # Characters. A longer cell is a sentence, and neither a title nor a caption.


class Title(NamedTuple):
    """`rank` is HEADING where it stands by itself, CAPTION where it may only introduce a value, and 0 for none."""

    rank: int = 0
    line: int = TOP
    text: str = ""
    label: bool = False
    """It is also a field's label, so the schema's own documents may print it."""


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    return tuple(filter(str.isalpha, values.fold(text).split()))


class Signs:
    """A schema's titles, its fields' labels, and the typical Labels and Shapes in its ClassVars."""

    def __init__(self, schema: Schema) -> None:
        own = [word for marker in schema.declared(Titles) for word in marker.words]
        never = [word for marker in schema.declared(Titles) for word in marker.never]
        self.titled, self._own = bool(own), list(map(squeeze, own))
        self._titles = Vocabulary({"own": [Labels(*own)], "never": [Labels(*never)]})
        self._any_title = re.compile("|".join(map(squeeze, own + never)) or "(?!)")
        self._typical = {squeeze(word) for marker in schema.declared(Labels) for word in marker.words}
        self._shapes = [re.compile(shape.pattern) for shape in schema.declared(Shape)]
        self._fields: dict[str, list[Field]] = defaultdict(list)
        for field in schema.fields.values():
            labels: list[Labels] = field.markers(Labels)
            for word in (word for marker in labels for word in marker.words + marker.weak):
                self._fields[squeeze(word)].append(field)
        keys = schema.key.fields if schema.key else ()
        self._captions = {word for word, fields in self._fields.items() if all(f.path not in keys for f in fields)}
        self._captions -= set(map(squeeze, own + never))
        self._starts = {word[:end] for word in (*self._fields, *self._typical) for end in range(1, len(word) + 1)}

    def titles(self, document: Document) -> tuple[Title, Title]:
        """The schema's own title and a look-alike's: of each the first of the best rank, down to an own heading."""
        best = {"own": Title(), "never": Title()}
        for index, line in enumerate(document.lines[:TOP]):
            for at, cell in enumerate(() if itemised(line) else line.cells):
                said = words_of(cell.text) if len(cell.text) <= _PHRASE else ()
                if self._any_title.search(joined := "".join(said)) and joined not in self._captions:
                    label = not self._fields.keys().isdisjoint([joined, joined.removesuffix(said[-1])])
                    for owner, score in self._titles.scores(" ".join(said)).items():
                        rank = HEADING if score > STRONG - 0.3 and _stands_alone(line, at) else CAPTION
                        if score > STRONG - 0.5 and rank > best[str(owner)].rank:
                            best[str(owner)] = Title(rank, index, cell.text, label)
            if best["own"].rank == HEADING:
                break
        return best["own"], best["never"]

    def named(self, document: Document) -> bool:
        """Whether one of the schema's own titles occurs anywhere, if only in passing."""
        said = {"".join(words_of(cell.text)) for line in document.lines for cell in line.cells} - self._captions
        return any(title in text for text in said for title in self._own)

    def labelled(self, document: Document) -> Iterator[Field]:
        """Each field with a label before or above a value of its kind, once. From the end, where sums are."""
        seen, below = set(), ""
        for line in reversed(document.lines):
            for cell in line.cells:
                for phrase in self._phrases(cell.text) if len(cell.text) <= _PHRASE else ():
                    for field in self._fields.get(phrase, ()):
                        if field not in seen and (holds(line.text, field) or holds(below, field)):
                            seen.add(field)
                            yield field
            below = line.text

    def typical(self, document: Document) -> int:
        cells = (cell for line in document.lines for cell in line.cells)
        said = self._typical.intersection(phrase for cell in cells for phrase in self._phrases(cell.text))
        return len(said) + sum(bool(shape.search(document.text)) for shape in self._shapes)

    def _phrases(self, text: str) -> Iterator[str]:
        said = words_of(text)
        for start, phrase in enumerate(said, 1):
            while phrase in self._starts:
                yield phrase
                phrase += said[start] if start < len(said) else "."
                start += 1


signs = cache(Signs)


def holds(text: str, field: Field) -> bool:
    """Whether a value of the field's kind is printed in the text."""
    kind = "number" if field.kind == "integer" else field.kind
    return kind not in PARSED or bool(kind == "number" and AMOUNT.search(text)) or bool(values.find(kind, text))


def itemised(line: Line) -> bool:
    """It ends in a price, so what it names is an item and not this document."""
    return len(line.cells) > 1 and len(last := line.cells[-1].text) < 16 and bool(AMOUNT.search(last))


def _stands_alone(line: Line, at: int) -> bool:
    """Not a column's heading or a caption with its value."""
    cell, *rest = line.cells[at:]
    heights = [other.box.bottom - other.box.top for other in line.cells]
    valued = _LEADS_ON.search(cell.text) or any(re.match(r"[:#]|\S*\d", other.text) for other in rest[:1])
    return heights[at] > 1.3 * min(heights) or not (len(heights) > 2 or valued)
