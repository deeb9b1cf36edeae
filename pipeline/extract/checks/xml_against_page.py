"""A page that shows one amount or account while the XML holds another is how invoices are forged."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from pipeline.document import Span
from pipeline.extract.checks.draft import Draft
from pipeline.extract.commerce import self_billing
from pipeline.extract.context import Context
from pipeline.extract.evidence import Candidate, Decision, Veto
from pipeline.extract.index.money import CENTS
from pipeline.extract.index.spans import same, same_company, squeeze
from pipeline.extract.index.vocabulary import NEARLY, NEVER, STRONG, WEAK
from pipeline.extract.witnesses.labels import title
from pipeline.extract.witnesses.tables.products import multiplies
from pipeline.problems import reason
from pipeline.schema import Field
from pipeline.schema.markers import Product, Shape, Titles, When

_LETTERHEAD = 40  # Cells in which the parties are named.
_MOST_ROWS = 5


def check(draft: Draft) -> Iterator[Veto]:
    context = draft.context
    if all(page.origin == "text" for page in context.index.document.pages):
        return
    for path, held in context.decisions.items():
        field, candidates = context.schema.fields[path], context.candidates.get(path, ())
        if held.by[0] == "xml" and candidates and field.kind != "text" and _differs(field, held, candidates):
            span, score = candidates[0]
            code = "xml_differs" if score > 0 or field.kind != "number" else "xml_not_printed"
            yield Veto(path, reason(code, value=held.value, page=span.page, printed=span.text), "conflict")
        elif held.by[0] == "xml" and (printed := _contradiction(context, field, held)):
            yield Veto(
                path, reason("xml_differs", value=printed[0], page=printed[1].page, printed=printed[1].text), "conflict"
            )


def _contradiction(context: Context, field: Field, held: Decision) -> tuple[object, Span] | None:
    """What the XML holds, and what the page prints in its place: a title, a party's name, or a row's amount."""
    if field.markers(When):
        span = _other_title(context, field, held)
    elif field.role in ("sender", "recipient") and held.value and not held.span:
        span = _other_name(context, field, held.value)
    else:
        return _other_row(context, field, held.value) if field.item and held.value else None
    return (held.value, span) if span else None


def _other_title(context: Context, field: Field, held: Decision) -> Span | None:
    """An invoice with a negative total is a credit note by another name, and a self-billed one may have its title."""
    total = context.values.get(amount.path) if (amount := context.schema.role("amount")) else None
    if (total or 0) < 0 or self_billing.mention(context):
        return None
    titled = {getattr(when.value, "value", when.value): title(context, when.titles) for when in field.markers(When)}
    if held.value not in titled:
        return next(filter(None, titled.values()), None)
    own = (title(context, marker.words) for marker in context.schema.declared(Titles))
    return None if titled[held.value] else next(filter(None, own), None)


def _other_name(context: Context, field: Field, name: str) -> Span | None:
    """A company that the XML does not hold, on a page that lacks even the first word of the XML's name."""
    text = squeeze(context.index.document.text)
    if any(squeeze(word) in text for word in name.split()[:1]):
        return None
    held = [each.value for each in context.decisions.values() if each.final and isinstance(each.value, str)]
    cells = (context.index.document.span(*place) for place in context.index.places[:_LETTERHEAD])
    names = (span for span in cells if any(re.match(shape.pattern, span.text) for shape in field.markers(Shape)))
    return next((span for span in names if not any(same_company(span.text, other) for other in held if other)), None)


def _other_row(context: Context, field: Field, rows: list[dict[str, Any]]) -> tuple[object, Span] | None:
    """A row's amount that no page prints, and the one that stands beside its description."""
    index = context.index
    printed = {abs(value) for span in index.spans("number") for value in span.values}
    for rule in field.item.declared(Product) if field.item else ():
        missing = [row for row in rows if row.get(rule.equals) and abs(row[rule.equals]) not in printed]
        if _with_tax(context, [row[rule.equals] for row in missing], printed):
            continue
        for row in missing[:_MOST_ROWS]:
            if beside := _amounts_beside(context, row):
                return row[rule.equals], beside[-1]
    return None


def _amounts_beside(context: Context, row: dict[str, Any]) -> list[Span]:
    """On the lines that print one of the row's texts."""
    index = context.index
    names = (span for value in row.values() if isinstance(value, str) for span in index.locate("text", value))
    return [span for name in names for span in index.on_line(name.line, "number") if CENTS.search(span.text)]


def _with_tax(context: Context, amounts: list[Decimal], printed: set[Decimal]) -> bool:
    """The page prints its rows with tax, where the XML holds them without."""
    rates = {1 + span.value / 100 for span in context.index.spans("percent")}
    return any(multiplies([amount, rate], each) for amount in amounts[:1] for rate in rates for each in printed)


def _differs(field: Field, held: Decision, candidates: Sequence[Candidate]) -> bool:
    own = (held.value, -held.value) if field.kind == "number" else (held.value,)  # Credit notes differ in sign.
    agreeing = [score for span, score in candidates if any(same(a, b) for a in span.values for b in own)]
    best = candidates[0].score
    if field.role == "amount":
        return max(agreeing, default=NEVER) < min(best, WEAK) - NEARLY
    if field.kind in ("iban", "currency"):
        return best >= 0 and not agreeing
    return best > STRONG - NEARLY and not agreeing and not held.span
