"""Text under a caption, and what in it is a name."""

import re
from collections.abc import Hashable, Iterator
from functools import cache, lru_cache
from itertools import pairwise, starmap, takewhile
from typing import NamedTuple

from pipeline.document import Span
from pipeline.extract.commerce.parties.blocks import SEPARATOR, is_street, nameable, stack
from pipeline.extract.context import Context
from pipeline.extract.evidence import Candidate
from pipeline.extract.index.captions import beside
from pipeline.extract.index.spans import DocumentIndex, Place, folded_words, overlap, words
from pipeline.extract.index.vocabulary import NEVER, STRONG, WEAK
from pipeline.extract.witnesses.labels import ENOUGH, PARSED, titles, vocabulary
from pipeline.schema import Field, Schema
from pipeline.schema.markers import Shape, Titles
from pipeline.values.cldr import country_names

_COLON = re.compile(r"[:：]\s*")
_BRANCH = re.compile(r" [A-ZÀ-Þ][^\W\d]+")  # One more word after a legal form.
_ABBREVIATION = re.compile(r" [A-ZÀ-ÞĀ-Ž][^\W\d]{1,3}\.")  # The rest of a legal form that we know only in part.
_FIRST_CODE = re.compile(r":| \S*\d")
_FULL_DATE = 8  # Characters. Fewer may be part of a name, as in "Studio 1.2.24".
_LONGEST_CAPTION = 5
_NAME = folded_words("name_caption")


def scores(context: Context, text: str, trailing: int = 0) -> dict[Hashable, float]:
    return vocabulary(context.schema, "text").scores(words(text), trailing)


def shaped(field: Field, text: str) -> re.Match[str] | None:
    for shape in field.markers(Shape):
        if match := _search(shape.pattern, text):
            return match
    return None


@lru_cache(maxsize=4096)
def _search(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text[:300])


@cache
def _title_words(schema: Schema) -> tuple[str, ...]:
    return tuple(word for marker in schema.declared(Titles) for word in marker.words)


@cache
def _countries() -> frozenset[str]:
    return frozenset(map(words, country_names(None)))


def ruled_out(context: Context, text: str) -> bool:
    """A title, a caption, a country, or text with a `never` word of the sender, unless a well-shaped name opens it."""
    if words(text) in _countries():
        return True
    sender = context.schema.role("sender")
    if sender and (match := shaped(sender, text)):
        return match.start() > 0 and scores(context, text[: match.end()], 9).get(sender.path) == NEVER
    if sender and scores(context, text, 9).get(sender.path) == NEVER:
        return True
    fits = (vocabulary(context.schema, kind).scores(words(text), 0) for kind in ("text", *PARSED))
    is_title = bool(titles(_title_words(context.schema)).scores(words(text)))
    return is_title or any(score == WEAK or score > STRONG - 0.5 for fit in fits for score in fit.values())


def is_name(context: Context, field: Field, span: Span) -> bool:
    return nameable(trim(context.index, field, span).text) and not ruled_out(context, span.text)


def trim(index: DocumentIndex, field: Field, span: Span) -> Span:
    """The name within some text: what has the field's Shape, else what stands before an address or a number."""
    start, end = 0, len(span.text)
    if match := shaped(field, span.text):
        start, end = match.span()
        end = len(span.text) if _ABBREVIATION.fullmatch(span.text, end) else end
        in_sentence = end == len(span.text) and span.text[:start].strip()[-1:].islower()
        end -= bool(in_sentence and re.search(r" \w+\.$", match[0]))  # That full stop is the sentence's.
        begun = _begun(index, span, bool(match.groupdict().get("wrapped"))) if not span.start + start else None
        if begun and nameable(index.cell(begun).text):
            return index.join([index.document.span(*begun), index.document.span(*span.place, 0, end)])
    elif field.role and re.search(r"[\d,@|]", span.text):
        end = len(re.split(r"\s*\((?=.*\d)", SEPARATOR.split(span.text)[0])[0]) or end
    elif field.role and not index.document.exact and span.text == index.cell(span.place).text:
        return _with_its_other_words(index, span)
    return (
        span
        if end - start == len(span.text)
        else index.document.span(*span.place, span.start + start, span.start + end)
    )


def _with_its_other_words(index: DocumentIndex, span: Span) -> Span:
    """OCR cuts a name in wide letters at each space."""
    cells = [index.document.span(span.line, at) for at in range(len(index.lines[span.line].cells))]
    whole = index.join(cells)
    return whole if all(starmap(close, pairwise(cells))) and nameable(whole.text) else span


def close(left: Span, right: Span) -> bool:
    """Less than three letters apart."""
    return right.box.left - left.box.right < 3 * (right.box.right - right.box.left) / len(right.text)


def _begun(index: DocumentIndex, span: Span, wrapped: bool) -> Place | None:
    """The cell in which a name began: just to the left, where OCR has cut it in two, or else above."""
    if span.cell and (wrapped or not index.document.exact):
        left = (span.line, span.cell - 1)
        if close(index.document.span(*left), span):
            return left
    return next(index.column(span.place, -1), None) if wrapped else None


class CaptionedText(NamedTuple):
    score: float
    own: Span | None
    """What follows the caption in its own cell."""
    block: list[Place]
    """The cells that the caption speaks of, top first."""


def captioned(context: Context, field: Field) -> Iterator[CaptionedText]:
    """Text after or under one of the field's Labels."""
    for place in context.index.phrases:
        score, own = _caption(context, field, place)
        if score and (first := place if own else _first_cell(context, place)):
            below = takewhile(lambda other: not _opens_block(context, other), stack(context.index, first, 1, 9))
            yield CaptionedText(score, own, [first, *below])


def _first_cell(context: Context, caption: Place) -> Place | None:
    """Where the text begins that a cell holding only a caption speaks of."""
    index, right = context.index, (caption[0], caption[1] + 1)
    if (first := beside(index, caption)) is None:
        return None
    if right[1] < len(index.lines[caption[0]].cells) and _is_caption(context, first, right):
        return right
    if first == right and _opens_block(context, right):  # Two headings side by side.
        return next(index.column(caption, 1), caption)
    return first


def governed(index: DocumentIndex, text: CaptionedText) -> list[Place]:
    """The block's cells, and the values to the right of those that are captions."""
    captions = ((line, at) for line, at in text.block if index.cell((line, at)).text.endswith(":"))
    return text.block + [(line, at + 1) for line, at in captions if index.lines[line].cells[at + 1 :]]


def name_in(context: Context, field: Field, text: CaptionedText) -> Candidate | None:
    """What some captioned text gives for the field."""
    index = context.index
    spans = _lines_of(context, field, text)
    spans = _party_names(context, field, spans) if field.role else spans
    if not spans or context.barred(field, spans[0].text):
        return None
    line, name = spans[0], trim(index, field, spans[0])
    whole = name.place == line.place and name.start == line.start and _BRANCH.fullmatch(line.text, len(name.text))
    return Candidate(line if whole else name, text.score)


def _lines_of(context: Context, field: Field, text: CaptionedText) -> list[Span]:
    if not text.own:
        return [span for place in text.block[:4] if (span := _entry(context.index, place))]
    if not (field.role and _is_another_value(context, field, text.own)):
        return [text.own]
    # The columns are lost, so the name opens the next line, and only its Shape shows where it ends.
    below = (context.index.document.span(*place) for place in text.block[1:2])
    return [span for span in below if (match := shaped(field, span.text)) and not match.start()]


def _is_another_value(context: Context, field: Field, text: Span) -> bool:
    """What would be the name runs into a date, or is a caption and its value: "Customer: Payment due May 29"."""
    if shaped(field, text.text):
        return False
    name = trim(context.index, field, text)
    dated = any(overlap(name, day) and len(day.text) >= _FULL_DATE for day in context.index.within(text.place, "date"))
    words_before = _FIRST_CODE.split(name.text)[0]
    return dated or (words_before != name.text and ruled_out(context, words_before))


def _party_names(context: Context, field: Field, lines: list[Span]) -> list[Span]:
    """The names above the street. A company comes before its contact."""
    above = takewhile(lambda span: shaped(field, span.text) or not is_street(span.text), lines)
    names = [span for span in above if shaped(field, span.text) or is_name(context, field, span)]
    return [span for span in names[:2] if shaped(field, span.text)] or names


def _caption(context: Context, field: Field, place: Place) -> tuple[float, Span | None]:
    """How well a cell opens with one of the field's Labels, and the rest of the cell. 0 where it does not."""
    index, text = context.index, context.index.cell(place).text
    if colon := _COLON.search(text):
        head, least = text[: colon.start()], ENOUGH
    elif match := shaped(field, text):
        lead = " ".join(text.split()[:2])  # The Shape may take in a caption, as in "Sold By Alder Ltd".
        if match.start() < len(lead) < match.end() - 5 and scores(context, lead).get(field.path) == STRONG:
            return STRONG, index.document.span(*place, len(lead) + 1)
        head, least = text[: match.start()], WEAK + 0.1
    else:
        head, least = text if words(text).count(" ") < _LONGEST_CAPTION else "", ENOUGH if "/" in text else WEAK
    score = scores(context, head).get(field.path, 0)
    heading = score <= WEAK and not colon and len(index.lines[place[0]].cells) > 3  # As "from" is in a timetable.
    if score < least or heading or re.search(r"\d{3}", head):
        return 0, None
    if colon:
        return score, index.document.span(*place, colon.end()) if colon.end() < len(text) else None
    return score, trim(index, field, index.document.span(*place)) if head != text else None


def _is_caption(context: Context, below: Place, right: Place) -> bool:
    """In a list of captions and values, the cell below a caption is the next caption."""
    return (
        below != right
        and ruled_out(context, context.index.cell(below).text)
        and not ruled_out(context, context.index.cell(right).text)
    )


def _opens_block(context: Context, place: Place) -> bool:
    return STRONG in scores(context, context.index.cell(place).text.partition(":")[0]).values()


def _entry(index: DocumentIndex, place: Place) -> Span | None:
    """A line of a block. One with a caption of its own counts only if that says "name"."""
    line, cell_no = place
    text, following = [*(cell.text for cell in index.lines[line].cells[cell_no : cell_no + 2]), ""][:2]
    head, colon, rest = (part.strip() for part in text.partition(":"))
    if not colon and not following.startswith(":"):
        return index.document.span(*place)
    if head and words(head) not in _NAME:
        return None
    if rest:
        return index.document.span(*place, len(text) - len(rest))
    value = following.lstrip(": ")
    return index.document.span(line, cell_no + 1, len(following) - len(value)) if value else None
