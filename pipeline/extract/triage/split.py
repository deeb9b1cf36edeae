"""Where one document of a stack ends and the next begins."""

import re
from collections.abc import Sequence
from functools import cached_property

from pipeline import values, words
from pipeline.document import Document, Page
from pipeline.extract.index.captions import caption
from pipeline.extract.index.spans import DocumentIndex, squeeze
from pipeline.extract.index.vocabulary import STRONG
from pipeline.extract.triage.page_outline import PageOutline
from pipeline.extract.triage.type_signals import HEADING, TOP, itemised, signs, words_of
from pipeline.extract.witnesses.labels import ENOUGH, fit, vocabulary
from pipeline.schema import Field, Schema

_NUMBERING = re.compile(
    rf"(?:\b(?:{words.either('page')})[.: ]*|^(?=\d+ ?(?:/|of) ?\d+$))(\d{{1,3}})"
    rf"(?: *(?:/|{words.either('page_of')}) *(\d{{1,3}}))?(?!\S)",
    re.IGNORECASE,
)
_MISREAD = str.maketrans("oilsb", "01158")
_HEADER, _FOOTER = 12, 8  # Lines at the top and the bottom of a page, where its number is printed.
_LETTERHEAD = 5  # Lines at the top, where a sender prints its name and address.
_SHORTEST_WORD = 3  # Letters. Shorter words are in every letterhead.
_SAME_LETTERHEAD = 0.5  # The share of its words that recur. The rest may be the customer's, or misread.
_HINTS_IF_WHOLE, _HINTS_IF_PART = 1, 3  # It takes more to start a document with a page that lacks a sum or a date.


class _Page:
    """What one page shows of a schema: its number, letterhead, title and key."""

    def __init__(self, page: Page, schema: Schema) -> None:
        self.document, self.schema = Document([page]), schema
        self.outline, lines = PageOutline(self.document), self.document.lines
        found = (match for line in lines[:_HEADER] + lines[-_FOOTER:] if (match := _NUMBERING.search(line.text)))
        numbers = ((int(match[1]), int(match[2] or 0)) for match in found)
        self.number, self.of = max(numbers, key=lambda pair: pair[0] <= pair[1], default=(0, 0))
        head = (word for line in lines[:_LETTERHEAD] for word in words_of(line.text))
        self.letterhead = {word for word in head if len(word) >= _SHORTEST_WORD}
        self.title, other = signs(schema).titles(self.document)
        self.headed = self.title.rank == HEADING
        self.attached = other.rank == HEADING and other.line < self.title.line

    @cached_property
    def keys(self) -> dict[str, float]:
        """The values that the top of the page captions as the key's identifier, with their scores."""
        if (field := key_identifier(self.schema)) is None:
            return {}
        index, labels = DocumentIndex(self.document, values.Conventions()), vocabulary(self.schema.core, field.kind)
        places = (at for at in index.places if at[0] < TOP and not itemised(index.lines[at[0]]))
        spans = (span for place in places for span in index.within(place, field.kind))
        scored = ((fit(labels, field.path, caption(index, span, field.kind), field.kind), span) for span in spans)
        return {_plain(span.text): score for score, span in sorted(scored, key=lambda pair: pair[0]) if score >= ENOUGH}

    @property
    def key(self) -> str:
        return max(self.keys, key=self.keys.__getitem__, default="")

    @cached_property
    def kinds(self) -> set[str]:
        """Of the values that it prints under the schema's labels."""
        return {field.kind for field in signs(self.schema).labelled(self.document)}

    @cached_property
    def typical(self) -> int:
        return signs(self.schema).typical(self.document)

    @property
    def whole(self) -> bool:
        """It has a labelled sum and a labelled date, so it could be a document by itself."""
        return {"number", "date"} <= self.kinds

    @property
    def closed(self) -> bool:
        """It adds up to a total, or prints one under the schema's label."""
        return bool(self.outline.totals) or "number" in self.kinds


def split(document: Document, schemas: Sequence[Schema]) -> list[Document]:
    """A page stays with the document before it unless it shows that it begins another."""
    known = [schema for schema in schemas if schema.key or all(map(schema.role, ("sender", "date", "amount")))]
    if not known or document.xml or not (starts := _first_pages(document, known)):
        return [document]
    parts: list[list[Page]] = [[]]
    for page in document.pages:
        if page.number in starts:
            parts.append([])
        parts[-1].append(page)
    return [Document(pages) for pages in parts]


def _first_pages(document: Document, schemas: list[Schema]) -> set[int]:
    """The numbers of the pages that begin a further document of any of the schemas."""
    printed = [page for page in document.pages if page.lines]
    if len(printed) < 2:
        return set()
    first = last = [_Page(printed[0], schema) for schema in schemas]
    starts = set()
    for page in printed[1:]:
        views = [_Page(page, schema) for schema in schemas]
        if any(_begins(*pages) for pages in zip(views, first, last, strict=True) if _speaks_for(pages[1], first)):
            starts.add(page.number)
            first = views
        last = views
    return starts


def _speaks_for(view: _Page, views: list[_Page]) -> bool:
    """Less begins a new receipt than a new invoice. So a schema without a key must fit a numbered document best."""
    return bool(view.schema.key) or all(view.typical > other.typical for other in views if other.keys)


def _begins(page: _Page, first: _Page, last: _Page) -> bool:
    """Whether the page begins another document. `first` and `last` are the pages at either end of the one so far."""
    if page.attached:
        return _has_its_own_total(page, last)
    same_head = len(page.letterhead & (first.letterhead | last.letterhead)) > _SAME_LETTERHEAD * len(page.letterhead)
    if page.number > 1 and (page.of > 0 or page.number == last.number + 1):
        return same_head and _is_next_of_a_print_run(page, first)
    restarts = page.number == 1 and (last.number > 0 or not same_head)
    if first.key in page.keys:
        return (restarts and _is_copy(page, first)) or _only_shares_the_key(page, first, same_head)
    return _begins_without_the_key(page, first, last, same_head, restarts) or _is_complete(page, first, last, same_head)


def _has_its_own_total(page: _Page, last: _Page) -> bool:
    """Each adds up to a total that the other does not print. Together, one's total could be taken for the other's."""
    return bool(page.outline.totals and last.outline.totals) and not page.outline.continues(last.outline)


def _is_complete(page: _Page, first: _Page, last: _Page, same_head: bool) -> bool:
    """The document so far has its total, and the page opens another: by its title, or as the same form filled anew."""
    if last.number < last.of or (first.key and first.key in _plain(page.document.text)) or not last.closed:
        return False
    if page.headed and not first.title.rank and page.outline.opens:
        return True
    apart = not page.outline.continues(last.outline)
    if page.outline.same_form(first.outline):
        return (apart and page.closed) or page.outline.other_moment(first.outline)
    # A shop's receipt has no more to show than its own name, date and total.
    return not (page.schema.key or same_head) and apart and page.closed and page.outline.opens


def _is_next_of_a_print_run(page: _Page, first: _Page) -> bool:
    """A print run may number its pages right through, with a new title and key on each document."""
    return page.headed and page.document.exact and first.key not in _plain(page.document.text) and bool(page.keys)


def _is_copy(page: _Page, first: _Page) -> bool:
    return first.number == 1 and page.title.rank >= first.title.rank and "date" in page.kinds


def _only_shares_the_key(page: _Page, first: _Page, same_head: bool) -> bool:
    """It is another sender's document with the same number, or one of another kind that cites this one."""
    differs = not same_head or words_of(page.title.text) != words_of(first.title.text)
    return page.headed and page.whole and differs and "number" in first.kinds


def _begins_without_the_key(page: _Page, first: _Page, last: _Page, same_head: bool, restarts: bool) -> bool:
    """Another key needs one more sign of a new document. Without two keys to compare, it takes more."""
    if page.keys and first.keys:
        clearly_keyed = page.title.rank > 0 or page.keys[page.key] == STRONG
        return restarts or page.headed or same_head or (page.whole and clearly_keyed)
    if same_head and not restarts:
        return False
    ended, goes_on = 0 < last.of == last.number, last.number < last.of
    hints = page.title.rank + restarts + bool(page.keys) + ended - goes_on
    return hints >= (_HINTS_IF_WHOLE if page.whole else _HINTS_IF_PART)


def key_identifier(schema: Schema) -> Field | None:
    fields = (schema.fields.get(path) for path in (schema.key.fields if schema.key else ()))
    return next((field for field in fields if field and field.kind in ("identifier", "integer")), None)


def _plain(text: str) -> str:
    return squeeze(text).translate(_MISREAD)
