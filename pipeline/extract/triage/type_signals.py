"""What a glance at a document shows of a schema. It runs on every document, so it parses as few values as it can."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from pipeline import values
from pipeline.document import Document, Line
from pipeline.extract.index.money import AMOUNT
from pipeline.extract.index.spans import squeeze
from pipeline.extract.index.vocabulary import STRONG, Vocabulary
from pipeline.extract.witnesses.labels import PARSED
from pipeline.schema import Field, Schema
from pipeline.schema.markers import Labels, Shape, Titles

CAPTION, HEADING = 1, 2
TOP = 30  # Lines. A title or a document's number stands no lower than this.

_LEADS_ON = re.compile(r"(?i):|(?:#|\bn[or°º]?\.?|\bnumber)$")
_PHRASE = 60  # Characters. A longer cell is a sentence, and neither a title nor a caption.
_PRICE_LENGTH = 16  # Characters. A cell this long holds more than an amount and its currency.
_LARGER_TYPE = 1.3  # Times the height of the line's smallest cell. OCR's boxes of one size vary by less.
_HEADING_SCORE = STRONG - 0.3  # A title with one other word at most, as each costs it 0.2.
_CAPTION_SCORE = STRONG - 0.5  # With two at most.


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
        self._fields = _fields_by_label(schema)
        keys = schema.key.fields if schema.key else ()
        captions = {label for label, fields in self._fields.items() if all(f.path not in keys for f in fields)}
        self._captions = captions - set(map(squeeze, own + never))
        self._starts = _prefixes([*self._fields, *self._typical])

    def titles(self, document: Document) -> tuple[Title, Title]:
        """The schema's own title and a look-alike's: of each the first of the best rank, down to an own heading."""
        best = {"own": Title(), "never": Title()}
        for index, line in enumerate(document.lines[:TOP]):
            for owner, title in () if itemised(line) else self._titles_on(line, index):
                if title.rank > best[owner].rank:
                    best[owner] = title
            if best["own"].rank == HEADING:
                break
        return best["own"], best["never"]

    def _titles_on(self, line: Line, index: int) -> Iterator[tuple[str, Title]]:
        """Each title on the line, after "own" or "never"."""
        for at, cell in enumerate(line.cells):
            said = words_of(cell.text) if len(cell.text) <= _PHRASE else ()
            joined = "".join(said)
            if not self._any_title.search(joined) or joined in self._captions:
                continue
            is_label = joined in self._fields or joined.removesuffix(said[-1]) in self._fields
            for owner, score in self._titles.scores(" ".join(said)).items():
                if score > _CAPTION_SCORE:
                    rank = HEADING if score > _HEADING_SCORE and _stands_alone(line, at) else CAPTION
                    yield str(owner), Title(rank, index, cell.text, is_label)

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
        """How many of the schema's typical words and shapes the document prints."""
        cells = (cell for line in document.lines for cell in line.cells)
        said = self._typical.intersection(phrase for cell in cells for phrase in self._phrases(cell.text))
        return len(said) + sum(bool(shape.search(document.text)) for shape in self._shapes)

    def _phrases(self, text: str) -> Iterator[str]:
        """Each run of the text's words, squeezed, that a label starts with."""
        said = words_of(text)
        for start, phrase in enumerate(said, 1):
            while phrase in self._starts:
                yield phrase
                phrase += said[start] if start < len(said) else "."
                start += 1


signs = cache(Signs)


def _fields_by_label(schema: Schema) -> dict[str, list[Field]]:
    fields = defaultdict(list)
    for field in schema.core.fields.values():
        for marker in field.markers(Labels):
            for word in marker.words + marker.weak:
                fields[squeeze(word)].append(field)
    return fields


def _prefixes(labels: list[str]) -> set[str]:
    return {label[:end] for label in labels for end in range(1, len(label) + 1)}


def holds(text: str, field: Field) -> bool:
    """Whether a value of the field's kind is printed in the text."""
    kind = "number" if field.kind == "integer" else field.kind
    return kind not in PARSED or bool(kind == "number" and AMOUNT.search(text)) or bool(values.find(kind, text))


def prints_its_values(document: Document, schema: Schema) -> bool:
    """Whether the schema has numbers, dates or codes, and the document prints the required kinds, or else all."""
    fields = (leaf for field in schema.core.fields.values() for leaf in (field.item or field).leaves)
    parsed = [field for field in fields if field.kind in PARSED]
    return bool(parsed) and all(holds(document.text, field) for field in [f for f in parsed if f.required] or parsed)


def itemised(line: Line) -> bool:
    """It ends in a price, so what it names is an item and not this document."""
    return len(line.cells) > 1 and len(last := line.cells[-1].text) < _PRICE_LENGTH and bool(AMOUNT.search(last))


def _stands_alone(line: Line, at: int) -> bool:
    """Not a column's heading or a caption with its value."""
    cell, *rest = line.cells[at:]
    heights = [other.box.bottom - other.box.top for other in line.cells]
    valued = _LEADS_ON.search(cell.text) or any(re.match(r"[:#]|\S*\d", other.text) for other in rest[:1])
    among_columns = len(line.cells) > 2
    return heights[at] > _LARGER_TYPE * min(heights) or not (among_columns or valued)
