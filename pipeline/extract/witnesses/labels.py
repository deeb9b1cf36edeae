"""The labels witness: a value of the field's kind, under a caption that the schema declares."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal
from functools import cache

from pipeline import values
from pipeline.document import Span
from pipeline.extract.commerce import cited_documents
from pipeline.extract.context import Context
from pipeline.extract.evidence import Candidate, Claim, Ranking, best_first, features
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.captions import Caption, caption
from pipeline.extract.index.money import has_decimals, looks_like_money
from pipeline.extract.index.spans import DocumentIndex, distinct, overlap, same
from pipeline.extract.index.vocabulary import NEVER, WEAK, Vocabulary
from pipeline.schema import Field, Schema
from pipeline.schema.markers import Labels, Sum, Titles, When

PARSED = ("number", "integer", "date", "datetime", "time", "identifier", "iban", "tax_id", "currency")
ENOUGH = 1.6
"""The score from which a caption supports its value."""
SLIGHT = 0.6
"""The score from which it counts at all."""

_TITLE_LINES = 30
_NOT_FIRST = 0.7  # What a caption loses where another value stands between it and this one,
_NOT_BEFORE = 0.3  # and where it stands above or after its value.
_ROW_RULED_OUT = 0.4  # The share left of a heading's score where the row's own caption rules the value out,
_NOT_LAST = 0.6  # and where more values follow under it, of which the last is their total.
_TOTAL_WITHIN = 5  # Lines within which that last value stands.


@cache
def vocabulary(schema: Schema, kind: str) -> Vocabulary:
    return Vocabulary(
        {path: f.markers(Labels) for path, f in schema.fields.items() if f.kind == kind}, exact=kind == "text"
    )


@cache
def alone(labels: Labels) -> Vocabulary:
    return Vocabulary({labels: [labels]})


def fit(vocabulary: Vocabulary, owner: Hashable, seen: Caption, kind: str) -> float:
    """How well a caption fits one owner's Labels. It counts for less the further it stands from its value."""
    before, above = _before_and_above(vocabulary, owner, seen, kind)
    after = vocabulary.scores(seen.after, 0).get(owner, 0)
    if (before == NEVER and not (seen.nth and above > 0)) or (above == NEVER and before <= 0) or after == NEVER:
        return NEVER
    after = 0 if vocabulary.scores(seen.before) else after
    share = _ROW_RULED_OUT if before == NEVER else _NOT_LAST if seen.more else 1
    return max(before - _NOT_FIRST if seen.nth else before, (above - _NOT_BEFORE) * share, after - _NOT_BEFORE, 0)


def _before_and_above(vocabulary: Vocabulary, owner: Hashable, seen: Caption, kind: str) -> tuple[float, float]:
    trailing = 0 if kind == "identifier" else 2
    before = vocabulary.scores(seen.before, trailing).get(owner, 0)
    above = vocabulary.scores(seen.above, trailing).get(owner, 0)
    if kind not in ("number", "integer"):  # Only numbers come in rows and columns under one caption.
        return (0 if seen.nth else before), (0 if seen.depth else above)
    if seen.depth and seen.before and not seen.nth:  # A row with one number has its own caption.
        return before, 0
    return before, above


def gather(context: Context) -> Iterator[Ranking]:
    """Every Span, scored for each marked field of its kind."""
    titled = (_titled(context, field) for field in context.schema.fields.values())
    titles = cited_documents.titles(context.schema, [found[0] for found in titled if found])
    for kind in PARSED:
        if not (fields := [field for field in context.schema.fields.values() if field.marked and field.kind == kind]):
            continue
        seen = [(span, c, cited_documents.highest_score(c, kind, titles)) for span, c in _captions(context, kind)]
        known = vocabulary(context.schema, kind)
        for field in fields:
            scored = [
                Candidate(
                    span, NEVER if context.barred(field, span.value) else min(fit(known, field.path, c, kind), most)
                )
                for span, c, most in seen
            ]
            yield Ranking(field.path, best_first(_longest(context.index, scored, kind)), by_caption_alone=True)


def _titled(context: Context, field: Field) -> tuple[When, Span] | None:
    return next(((when, span) for when in field.markers(When) if (span := title(context, when.titles))), None)


def _captions(context: Context, kind: str) -> list[tuple[Span, Caption]]:
    """The Spans of a kind that are no part of something else."""
    if kind == "number":
        return _number_captions(context)
    index = context.index
    spans = _identifiers(context) if kind == "identifier" else index.spans(kind)
    if kind in ("iban", "currency"):
        spans = outside_transactions(context, kind, spans)
    elif kind == "tax_id":
        spans = [span for span in spans if not any(overlap(span, iban) for iban in index.within(span.place, "iban"))]
    return [(span, caption(index, span, kind)) for span in spans]


def _identifiers(context: Context) -> list[Span]:
    """Those outside a table's rows that are neither an amount nor a date."""
    index, in_rows = context.index, _lines_of(_table_rows(context))
    spans = [span for span in index.spans("identifier") if span.line not in in_rows and not _is_amount(index, span)]
    return [span for span in spans if " " not in span.text or not values.find("date", span.text)]


def outside_transactions(context: Context, kind: str, spans: Sequence[Span]) -> list[Span]:
    """In a statement's rows an account is the other party's, and a currency is foreign unless each row prints it."""
    for table in (table for tables in context.tables.values() for table in tables if table.by in ("balances", "page")):
        printed = Counter(span.value for span in spans if span.line in table.lines)
        own = {value for value, count in printed.items() if count >= len(table.rows) and kind == "currency"}
        spans = [span for span in spans if span.line not in table.lines or span.value in own]
    return list(spans)


def _table_rows(context: Context) -> list[dict[str, Span | None]]:
    return [row for tables in context.tables.values() for table in tables[:1] for row in table.rows]


def _lines_of(rows: list[dict[str, Span | None]]) -> set[int]:
    return {span.line for row in rows for span in row.values() if span}


def _number_captions(context: Context) -> list[tuple[Span, Caption]]:
    spans, rows = context.index.spans("number"), _table_rows(context)
    in_rows = _lines_of(rows)
    seen = [(span, caption(context.index, span, "number")) for span in spans if span.line not in in_rows]
    # Several numbers after one caption have an equal claim to it. Of several under one, the last is their total.
    followed = {(span.line, c.before) for span, c in seen if c.nth}
    last = {c.above: span.line for span, c in seen if c.depth and (c.nth or not c.before)}

    def among_others(span: Span, c: Caption) -> Caption:
        more = 0 < last.get(c.above, 0) - span.line < _TOTAL_WITHIN
        return c._replace(nth=int((span.line, c.before) in followed), more=more)

    # A table's cells are its own, but a lone row may be the totals too, if a sum says so.
    lone_row = [(span, Caption()) for span in spans if span.line in in_rows] if len(rows) == 1 else []
    return [(span, among_others(span, c)) for span, c in seen] + lone_row


def _is_amount(index: DocumentIndex, span: Span) -> bool:
    """Two decimals make an amount, unless what stands before them is a year: 2026.14 may be a serial number."""
    numbers = index.within(span.place, "number")[:50]
    amounts = (n for n in numbers if looks_like_money(n.value) and not re.match(r"20\d\d\.", n.text))
    return any(amount.start <= span.start and span.end <= amount.end for amount in amounts)


def _longest(index: DocumentIndex, candidates: list[Candidate], kind: str) -> list[Candidate]:
    """Of overlapping readings a caption means one: the longest."""
    kept: list[Candidate] = []
    for span, score in sorted(candidates, key=lambda c: (c.span.line, c.span.cell, c.span.start, -c.span.end)):
        if kind == "identifier" and _runs_on(index, span):
            continue
        if kind == "identifier" and len(span.text) == 1 and 0 < score <= WEAK:
            score = 0  # A page, a series or a copy, more likely than what a title names.
        whole = next((other for other in kept[-4:] if overlap(other.span, span)), None)
        if whole and kind == "number":
            kept.append(Candidate(span, min(score, 0)))
        elif whole is None or score > max(whole.score, 0):
            kept.append(Candidate(span, score))
    return kept


def _runs_on(index: DocumentIndex, span: Span) -> bool:
    """An identifier with spaces or in brackets counts only if it ends its cell."""
    text = index.cell(span.place).text
    return span.end < len(text) and (" " in span.text or text[span.start - 1 : span.end + 1] == f"({span.text})")


def best_claim(field: Field, candidates: Sequence[Candidate], witness: str, by: str) -> list[Claim]:
    """The claim for the first candidate, with its lead over the next other value. Empty where none counts at all."""
    if not candidates or candidates[0].score < SLIGHT:
        return []
    (span, score), *rest = candidates
    rival = next((other for other in rest if not same(other.span.value, span.value)), None)
    rival_text, rival_score = (rival.span.text, rival.score) if rival else ("", 0)
    facts = features(caption_score=score, rival_score=rival_score, lead=score - rival_score)
    return [Claim(field.path, witness, span.value, span, (by,), facts, rival_text)]


def testify(context: Context) -> Iterator[Claim]:
    summed = {path for equation in context.schema.declared(Sum) for path in equation.paths}
    for field in context.unfixed(set(PARSED) - {"currency"}):
        if field.path not in summed and field.role != "sender_detail":  # Those have witnesses of their own.
            yield from best_claim(field, context.candidates[field.path], "labels", "labels")
    for field in context.unfixed(["choice", "bool"]):
        if field.markers(When):
            yield _by_title(context, field)


def _by_title(context: Context, field: Field) -> Claim:
    """The value of the `When` whose title the document has, or else the field's default."""
    default = field.info.default if field.info and not field.info.is_required() else None
    when, span = _titled(context, field) or (When(default), None)
    titled = span or any(title(context, marker.words) for marker in context.schema.declared(Titles))
    facts = features(titled=bool(titled))
    return Claim(field.path, "title", getattr(when.value, "value", when.value), span, ("labels",), facts)


@cache
def titles(names: tuple[str, ...]) -> Vocabulary:
    return Vocabulary({"title": [Labels(weak=",".join(names))]}, exact=True)


def title(context: Context, names: tuple[str, ...]) -> Span | None:
    """A cell near the top that says one of these and little else, on a line with no amount, and in no table."""
    index, scores = context.index, titles(names).scores
    for line, cell in index.phrases:
        if line >= _TITLE_LINES:
            break
        says_it = scores(index.wording[line][cell]).get("title", 0) > 0
        if says_it and line not in context.table_lines:
            numbers = values.find("number", index.lines[line].text, index.conventions)
            if not any(looks_like_money(found.values[0]) for found in numbers):
                return index.document.span(line, cell)
    return None


def amounts_first(span: Span) -> tuple[bool, Decimal]:
    """Without captions, large amounts come before postcodes and counts."""
    return not has_decimals(span.value), -abs(span.value)


def choices(context: Context, field: Field) -> list[Span]:
    """One Span for each value that the field might take, likeliest first."""
    possible = [candidate for candidate in context.candidates.get(field.path, ()) if candidate.score >= 0]
    if field.kind == "number":
        possible.sort(key=lambda candidate: (-candidate.score, amounts_first(candidate.span)))
    spans = [candidate.span for candidate in possible]
    if (held := context.decisions.get(field.path)) and held.span:
        spans.insert(0, held.span)
    return distinct(spans)


def guess(context: Context) -> Iterator[Ranking]:
    """Rank the values whose captions resemble each plain field's name and description."""
    for field in context.schema.fields.values():
        if not (field.marked or context.final(field.path)):
            yield Ranking(field.path, guessed_captions.candidates(context.index, field))
