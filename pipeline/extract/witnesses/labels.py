"""The labels witness: a value of the field's kind, under a caption that the schema declares."""

import re
from collections.abc import Hashable
from decimal import Decimal
from functools import cache

from pipeline import values
from pipeline.document import Span
from pipeline.extract.case import Case, Claim, Option
from pipeline.extract.index.captions import Caption, caption
from pipeline.extract.index.spans import DocumentIndex, distinct, overlap, same, squeeze, words
from pipeline.extract.index.vocabulary import FAINT, NEVER, STRONG, WEAK, Vocabulary
from pipeline.schema import Field, Schema
from pipeline.schema.markers import Labels, Sum, Titles, When

PARSED = ("number", "integer", "date", "datetime", "time", "identifier", "iban", "tax_id", "currency")
ENOUGH = 1.6
"""The score from which a caption supports its value."""
MARGIN = 0.55
"""How far ahead of any other value it must be."""

_TITLE_LINES = 30


@cache
def vocabulary(schema: Schema, kind: str) -> Vocabulary:
    return Vocabulary(
        {path: f.markers(Labels) for path, f in schema.fields.items() if f.kind == kind}, exact=kind == "text"
    )


@cache
def alone(labels: Labels) -> Vocabulary:
    return Vocabulary({labels: [labels]})


def fit(vocabulary: Vocabulary, owner: Hashable, seen: Caption, kind: str) -> float:
    """A caption counts for less the further it stands from its value."""
    trailing = 0 if kind == "identifier" else 2
    before = vocabulary.scores(seen.before, trailing).get(owner, 0)
    above = vocabulary.scores(seen.above, trailing).get(owner, 0)
    if kind not in ("number", "integer"):  # Only numbers come in rows and columns under one caption.
        before, above = (0 if seen.nth else before), (0 if seen.depth else above)
    elif seen.depth and seen.before and not seen.nth:  # A row with one number has its own caption.
        above = 0
    after = vocabulary.scores(seen.after, 0).get(owner, 0)
    if (before == NEVER and not (seen.nth and above > 0)) or (above == NEVER and before <= 0) or after == NEVER:
        return NEVER
    after = 0 if vocabulary.scores(seen.before) else after
    share = 0.4 if before == NEVER else 0.6 if seen.more else 1
    return max(before - 0.7 * bool(seen.nth), (above - 0.3) * share, after - 0.3, 0)


def gather(case: Case) -> None:
    """Score every Span for each marked field of its kind."""
    cited = _cited_titles(case)
    for kind in PARSED:
        fields = [field for field in case.schema.fields.values() if field.marked and field.kind == kind]
        seen = [(span, c, _most(c, kind, cited)) for span, c in _captions(case, kind)] if fields else []
        known = vocabulary(case.schema, kind)
        for field in fields:
            options = [
                Option(span, NEVER if case.barred(field, span.value) else min(fit(known, field.path, c, kind), most))
                for span, c, most in seen
            ]
            case.captioned[field.path] = case.rank(field, _longest(case.sheet, options, kind))


def _titled(case: Case, field: Field) -> tuple[When, Span] | None:
    return next(((when, span) for when in field.markers(When) if (span := title(case, when.titles))), None)


def _cited_titles(case: Case) -> tuple[set[str], set[str]]:
    """Where the document has a `When` title: those titles, and the schema's others, which name what it cites."""
    found = (_titled(case, field) for field in case.schema.fields.values())
    own = {squeeze(word) for titled in found if titled for word in titled[0].titles}
    return own, {squeeze(word) for marker in case.schema.declared(Titles) for word in marker.words if own} - own


def _most(seen: Caption, kind: str, titles: tuple[set[str], set[str]]) -> float:
    """On a credit note, "invoice date" is no better a caption than "date"."""
    own, cited = (any(word in squeeze(seen.before or seen.above) for word in words) for words in titles)
    return WEAK if cited and not own and kind != "number" else STRONG


def _captions(case: Case, kind: str) -> list[tuple[Span, Caption]]:
    """The Spans of a kind that are no part of something else."""
    sheet, spans = case.sheet, case.sheet.spans(kind)
    rows = [row for tables in case.tables.values() for table in tables[:1] for row in table.rows]
    tabled = {span.line for row in rows for span in row.values() if span}
    if kind == "identifier":
        spans = [span for span in spans if span.line not in tabled and not _is_amount(sheet, span)]
        spans = [span for span in spans if " " not in span.text or not values.find("date", span.text)]
    elif kind == "tax_id":
        spans = [span for span in spans if not any(overlap(span, iban) for iban in sheet.within(span.place, "iban"))]
    if kind != "number":
        return [(span, caption(sheet, span, kind)) for span in spans]
    seen = [(span, caption(sheet, span, kind)) for span in spans if span.line not in tabled]
    # Several numbers after one caption have an equal claim to it. Of several under one, the last is their total.
    followed = {(span.line, c.before) for span, c in seen if c.nth}
    last = {c.above: span.line for span, c in seen if c.depth and (c.nth or not c.before)}
    seen = [
        (span, c._replace(nth=int((span.line, c.before) in followed), more=0 < last.get(c.above, 0) - span.line < 5))
        for span, c in seen
    ]
    # A table's cells are its own, but a lone row may be the totals too, if a sum says so.
    return seen + [(span, Caption()) for span in spans if span.line in tabled and len(rows) == 1]


def _is_amount(sheet: DocumentIndex, span: Span) -> bool:
    """Two decimals make an amount, unless what stands before them is a year: 2026.14 may be a serial number."""
    numbers = sheet.within(span.place, "number")[:50]
    amounts = (n for n in numbers if n.value.as_tuple().exponent == -2 and not re.match(r"20\d\d\.", n.text))
    return any(amount.start <= span.start and span.end <= amount.end for amount in amounts)


def _longest(sheet: DocumentIndex, options: list[Option], kind: str) -> list[Option]:
    """Of overlapping readings a caption means one: the longest, but a spaced identifier only if it ends its cell."""
    kept: list[Option] = []
    for option in sorted(options, key=lambda o: (o.span.line, o.span.cell, o.span.start, -o.span.end)):
        span = option.span
        text = sheet.cell(span.place).text
        if (
            kind == "identifier"
            and span.end < len(text)
            and (" " in span.text or text[span.start - 1 : span.end + 1] == f"({span.text})")
        ):
            continue
        whole = next((other for other in kept[-4:] if overlap(other.span, span)), None)
        if kind == "identifier" and len(span.text) == 1 and 0 < option.score <= WEAK:
            option = option._replace(score=0)  # A page, a series or a copy, more likely than what a title names.
        if whole is None or kind == "number" or option.score > max(whole.score, 0):
            kept.append(option._replace(score=min(option.score, 0)) if whole and kind == "number" else option)
    return kept


def decide(options: list[Option], by: str = "labels", margin: float = MARGIN) -> Claim | None:
    """The best option, doubtful unless it is well ahead of every other value."""
    if not options or options[0].score < FAINT * 0.6:
        return None
    (span, score), *rest = options
    rival = next((other for other in rest if not same(other.span.value, span.value)), None)
    doubt = "" if score >= ENOUGH else f"Its best candidate is {span.text}, but too little supports that."
    if rival and rival.score > 0 and score - rival.score < margin:
        doubt = f"It may be {span.text} or {rival.span.text}."
    return Claim(span.value, span, [by], doubt)


def testify(case: Case) -> None:
    summed = {path for equation in case.schema.declared(Sum) for path in equation.paths}
    for field in case.unfixed(set(PARSED) - {"currency"}):
        elsewhere = field.path in summed or field.role == "sender_detail"
        # A label within a sentence may speak of another document, so it does not beat a plain weak one.
        if not elsewhere and (claim := decide(case.options[field.path], margin=0.95)):
            case.propose(field.path, claim)
    for field in case.unfixed(["choice", "bool"]):
        if field.markers(When):
            when, span = _titled(case, field) or (When(None), None)
            case.propose(field.path, Claim(getattr(when.value, "value", when.value), span, ["labels"]))


@cache
def titles(names: tuple[str, ...]) -> Vocabulary:
    return Vocabulary({"title": [Labels(weak=",".join(names))]}, exact=True)


def title(case: Case, names: tuple[str, ...]) -> Span | None:
    """A cell near the top that says one of these and little else, on a line with no amount, and in no table."""
    sheet = case.sheet
    for line, index in sheet.places:
        if line >= _TITLE_LINES:
            break
        if titles(names).scores(words(sheet.cell((line, index)).text)).get("title", 0) > 0 and line not in case.tabled:
            numbers = values.find("number", sheet.lines[line].text, sheet.conventions)
            if not any(found.values[0].as_tuple().exponent == -2 for found in numbers):
                return sheet.document.span(line, index)
    return None


def amounts_first(span: Span) -> tuple[bool, Decimal]:
    """Without captions, large amounts come before postcodes and counts."""
    return "." not in str(span.value), -abs(span.value)


def choices(case: Case, field: Field) -> list[Span]:
    """One Span for each value that the field might take, likeliest first."""
    options = [option for option in case.options.get(field.path, ()) if option.score >= 0]
    if field.kind == "number":
        options.sort(key=lambda option: (-option.score, amounts_first(option.span)))
    spans = [option.span for option in options]
    if (claim := case.claims.get(field.path)) and claim.span:
        spans.insert(0, claim.span)
    return distinct(spans)
