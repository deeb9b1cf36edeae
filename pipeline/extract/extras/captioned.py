"""The extra fields that need only their Labels: a value after a caption, or a column under a heading."""

import re
from collections.abc import Iterator
from functools import cache

from pipeline.document import Span
from pipeline.extract.evidence import Candidate, best_first
from pipeline.extract.extras.known import ExtraValue, KnownRecord, legible
from pipeline.extract.index.captions import beside, caption
from pipeline.extract.index.spans import DocumentIndex, Place, overlap, same, words
from pipeline.extract.index.vocabulary import NEARLY, STRONG, WEAK, Vocabulary
from pipeline.extract.witnesses.labels import fit
from pipeline.schema import Field
from pipeline.schema.markers import Labels, Shape

_LINES_BELOW = 2  # How far under its caption a value may stand.
_HEADING_LINES = 5  # How far above a table's first row its headings may stand.
_GOES_ON = re.compile(r" ?[-/]? ?\w*\d")  # More of a code follows.
_CODE_START = re.compile(r"(?<!\S)(?:[A-Z]{1,4} )?\S*\d")
_ITEM_CODE = re.compile(r"(?:\d{1,3} (?=[A-Z]))?(?P<code>(?:[A-Z]{1,4} (?=\d))?\w[\w./+-]*)")
"""It need hold no digit. The row's number may stand so close that it shares the cell."""
_COUNTING_STEPS = (1, 10)  # By which rows are numbered.


@cache
def vocabulary(field: Field) -> Vocabulary:
    return Vocabulary({field.path: field.markers(Labels)}, exact=True)


def _score(field: Field, wording: str) -> float:
    return vocabulary(field).scores(wording, 0).get(field.path, 0)


def _labelled(index: DocumentIndex, field: Field) -> list[Place]:
    return vocabulary(field).cells(index, field.path)


def value(known: KnownRecord, field: Field) -> ExtraValue | None:
    """The value with the field's best caption, unless another's is about as good."""
    found = (each for each in _candidates(known, field) if each.score >= WEAK and has_shape(field, each.span.text))
    if not (ranked := best_first(found)):
        return None
    best = ranked[0].span
    least = STRONG - NEARLY if ranked[0].score >= STRONG - NEARLY else WEAK
    rivalled = any(score >= least and not same(span.value, best.value) for span, score in ranked)
    return None if rivalled or not legible(known.index, best) else ExtraValue(best.value, best)


def _candidates(known: KnownRecord, field: Field) -> list[Candidate]:
    """The values with a caption that fits. Numbers, dates and codes that another field holds are left out."""
    if field.kind == "text":
        return list(_texts(known.index, field))
    others = (path for path, other in known.schema.fields.items() if other.kind == field.kind and other is not field)
    taken = [known.values[path] for path in others if known.values.get(path) is not None]
    return [each for each in parsed(known, field) if not any(same(str(each.span.value), str(held)) for held in taken)]


def parsed(known: KnownRecord, field: Field) -> Iterator[Candidate]:
    """Each value of the field's kind near one of its Labels, with its caption's score."""
    index = known.index
    near = {line + down for line, _ in _labelled(index, field) for down in range(_LINES_BELOW + 1)}
    for line in sorted(near.intersection(range(len(index.lines))) - known.row_lines):
        for cell in range(len(index.lines[line].cells)):
            spans = index.within((line, cell), field.kind)
            for span in (span for span in spans if field.kind != "identifier" or _is_whole_code(index, span)):
                yield Candidate(span, fit(vocabulary(field), field.path, caption(index, span, field.kind), field.kind))


def _is_whole_code(index: DocumentIndex, span: Span) -> bool:
    """Of overlapping readings it is the one that leaves no digits over. A date or a time is no part of a code."""
    moments = [m for kind in ("date", "time") for m in index.within(span.place, kind) if not m.text.isdigit()]
    if any(overlap(span, other) and (" " in span.text or span.end <= other.end) for other in moments):
        return False
    if any(
        other.start < span.start < other.end and " " in other.text for other in index.within(span.place, "identifier")
    ):
        return False
    return not _GOES_ON.match(index.cell(span.place).text, span.end) or span.end + 1 in (m.start for m in moments)


def has_shape(field: Field, text: str) -> bool:
    return all(re.search(shape.pattern, text) for shape in field.markers(Shape))


def _texts(index: DocumentIndex, field: Field) -> Iterator[Candidate]:
    """What follows a caption in its cell, or else stands in the cell that it speaks of."""
    for place in _labelled(index, field):
        text = index.cell(place).text
        head, colon, rest = text.partition(":")
        if not colon and (code := _CODE_START.search(text)):
            head, rest = text[: code.start()], text[code.start() :]
        score, rest = _score(field, words(head)), rest.strip()
        if rest:
            yield Candidate(index.document.span(*place, len(text) - len(rest)), score)
        elif (other := beside(index, place)) and ":" not in index.cell(other).text:
            yield Candidate(index.document.span(*other), score)


def column(known: KnownRecord, table: Field, field: Field) -> list[ExtraValue | None]:
    """For each row, the value that fills the cell under the field's heading."""
    cells = cells_under_heading(known, table, field)
    found = [_filling(known.index, field, place) if place else None for place in cells]
    texts = [each.span.text for each in found if each and each.span]
    counted = ([step * (row + 1) for row in range(len(texts))] for step in _COUNTING_STEPS)
    if field.kind == "identifier" and all(map(str.isdecimal, texts)) and list(map(int, texts)) in counted:
        return [None] * len(cells)
    return found


def _filling(index: DocumentIndex, field: Field, place: Place) -> ExtraValue | None:
    whole = index.document.span(*place)
    if field.kind == "identifier":
        code = _ITEM_CODE.fullmatch(whole.text)
        spans = [index.document.span(*place, *code.span("code"))] if code else []
    else:
        spans = (
            [whole] if field.kind == "text" else [s for s in index.within(place, field.kind) if s.text == whole.text]
        )
    return next((ExtraValue(span.value, span) for span in spans if legible(index, span)), None)


def cells_under_heading(known: KnownRecord, table: Field, field: Field) -> list[Place | None]:
    """For each row, its cell in the field's column, unless one of its numbers was read from there."""
    rows = known.row_places(table)
    heading = _heading(known.index, table, field, next((places[0][0] for places in rows if places), 0))
    cells = [_under(known.index, heading, places[0][0]) if heading and places else None for places in rows]
    return [None if cell in places else cell for cell, places in zip(cells, rows, strict=True)]


def _heading(index: DocumentIndex, table: Field, field: Field, first_row: int) -> Place | None:
    """The field's best label on a line that also heads one of the table's main columns."""
    main = [leaf for leaf in (table.item or table).leaves if not leaf.extra]
    scored = [
        (score, (line, at))
        for line in range(max(first_row - _HEADING_LINES, 0), first_row)
        for at, wording in enumerate(index.wording[line])
        if (score := _score(field, wording)) >= WEAK
        and any(_score(leaf, text) > 0 or words(leaf.name) == text for leaf in main for text in index.wording[line])
    ]
    return max(scored)[1] if scored else None


def _under(index: DocumentIndex, heading: Place, line: int) -> Place | None:
    """The one cell of a line that stands under this heading and under no other."""
    headings, cells = index.lines[heading[0]].cells, index.lines[line].cells
    if not index.aligned:
        return (line, heading[1]) if len(cells) == len(headings) else None
    covered = [
        [at for at, head in enumerate(headings) if head.box.left < cell.box.right and cell.box.left < head.box.right]
        for cell in cells
    ]
    return (line, covered.index([heading[1]])) if covered.count([heading[1]]) == 1 else None
