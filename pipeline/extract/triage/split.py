"""Where one document of a stack ends and the next begins."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from pipeline import values
from pipeline.document import Document, Page
from pipeline.extract.case import Case
from pipeline.extract.index.captions import caption
from pipeline.extract.index.spans import DocumentIndex, squeeze
from pipeline.extract.index.vocabulary import STRONG
from pipeline.extract.triage.type_signals import HEADING, TOP, itemised, signs, words_of
from pipeline.extract.witnesses.labels import ENOUGH, fit, vocabulary
from pipeline.schema import Field, Schema

_PAGE = r"\b(?:page|seite|blatt|p[aá]g(?:ina)?|blad|folha|hoja|str(?:ana|ona)?|sida|side|sivu|oldal|sayfa)"
_NUMBERING = re.compile(
    rf"(?:{_PAGE}[.: ]*|^(?=\d+ ?(?:/|of) ?\d+$))(\d{{1,3}})"
    r"(?: *(?:/|of|von|sur|de|di|van|ze?|a[vf]) *(\d{1,3}))?(?!\S)",
    re.IGNORECASE,
)
_MISREAD = str.maketrans("oilsb", "01158")


class _Page:
    def __init__(self, page: Page, schema: Schema) -> None:
        self.document, self.schema = Document([page]), schema
        lines = self.document.lines
        found = (match for line in lines[:12] + lines[-8:] if (match := _NUMBERING.search(line.text)))
        numbers = ((int(match[1]), int(match[2] or 0)) for match in found)
        self.number, self.of = max(numbers, key=lambda pair: pair[0] <= pair[1], default=(0, 0))
        self.letterhead = {word for line in lines[:5] for word in words_of(line.text) if len(word) > 2}
        self.title, other = signs(schema).titles(self.document)
        self.attached = other.rank == HEADING and other.line < self.title.line

    @cached_property
    def keys(self) -> dict[str, float]:
        """The values that the top of the page captions as the key's identifier, with their scores."""
        if (field := _identifier(self.schema)) is None:
            return {}
        sheet, labels = DocumentIndex(self.document, values.Conventions()), vocabulary(self.schema, field.kind)
        places = (at for at in sheet.places if at[0] < TOP and not itemised(sheet.lines[at[0]]))
        spans = (span for place in places for span in sheet.within(place, field.kind))
        scored = ((fit(labels, field.path, caption(sheet, span, field.kind), field.kind), span) for span in spans)
        return {_plain(span.text): score for score, span in sorted(scored, key=lambda pair: pair[0]) if score >= ENOUGH}

    @property
    def key(self) -> str:
        return max(self.keys, key=self.keys.__getitem__, default="")

    @cached_property
    def kinds(self) -> set[str]:
        """Of the values that it prints under the schema's labels."""
        return {field.kind for field in signs(self.schema).labelled(self.document)}


def split(document: Document, schemas: Sequence[Schema]) -> list[Document]:
    """A page stays with the document before it unless it shows that it begins another."""
    keyed = [schema for schema in schemas if schema.key]
    if not keyed or document.xml or len(printed := [page for page in document.pages if page.lines]) < 2:
        return [document]
    first = last = [_Page(printed[0], schema) for schema in keyed]
    starts = set()
    for page in printed[1:]:
        views = [_Page(page, schema) for schema in keyed]
        if any(map(_begins, views, first, last)):
            starts.add(page.number)
            first = views
        last = views
    parts: list[list[Page]] = [[]]
    for page in document.pages:
        parts += [[]] if page.number in starts else []
        parts[-1].append(page)
    return [Document(pages) for pages in parts] if starts else [document]


def _begins(page: _Page, first: _Page, last: _Page) -> bool:
    """`first` and `last` are the pages at either end of the document so far."""
    if page.attached:
        return False
    follows = page.number > 1 and (page.of > 0 or page.number == last.number + 1)
    headed = page.title.rank == HEADING
    same_head = len(page.letterhead & (first.letterhead | last.letterhead)) > 0.5 * len(page.letterhead)
    if follows:  # A print run may number its pages right through.
        renewed = headed and same_head and page.document.exact and first.key not in _plain(page.document.text)
        return renewed and bool(page.keys)
    restarts = page.number == 1 and (last.number > 0 or not same_head)
    whole = {"number", "date"} <= page.kinds
    if first.key in page.keys:
        # Another sender's document with the same number, a copy, or a document of another kind that cites this one.
        again = restarts and first.number == 1 and page.title.rank >= first.title.rank
        other = not same_head or words_of(page.title.text) != words_of(first.title.text)
        return (again and "date" in page.kinds) or (headed and whole and other and "number" in first.kinds)
    if page.keys and first.keys:
        return restarts or headed or same_head or (whole and (page.title.rank > 0 or page.keys[page.key] == STRONG))
    if same_head and not restarts:
        return False
    # Without two keys to compare it takes more, and most for a page that lacks a sum or a date.
    hints = page.title.rank + restarts + bool(page.keys) + (0 < last.of == last.number) - (last.number < last.of)
    return hints >= (1 if whole else 3)


def testify(case: Case) -> None:
    """What could not be cut apart, such as two documents on a page, must not pass as the first of them."""
    named, amount = _identifier(case.schema), case.schema.role("amount")
    if (
        named
        and amount
        and named.path not in case.hints.fixed
        and (twins := _twins(case, named))
        and _twins(case, amount)
    ):
        message = (
            f"It prints {' and '.join(twins)}, and several amounts, so it may be several documents. Save each alone."
        )
        case.conflicts.append({"field": named.path, "message": message})


def _twins(case: Case, field: Field) -> list[str]:
    """Different values under one and the same fitting caption."""
    seen: dict[str, dict[object, str]] = defaultdict(dict)
    for span, score in case.captioned.get(field.path, ()):
        if score >= ENOUGH and (found := caption(case.sheet, span, field.kind)).before and not found.nth:
            seen[found.before][span.value] = span.text
    return next(([*texts.values()][:3] for texts in seen.values() if len(texts) > 1), [])


def _identifier(schema: Schema) -> Field | None:
    fields = (schema.fields.get(path) for path in (schema.key.fields if schema.key else ()))
    return next((field for field in fields if field and field.kind in ("identifier", "integer")), None)


def _plain(text: str) -> str:
    return squeeze(text).translate(_MISREAD)
