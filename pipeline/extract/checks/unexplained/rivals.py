"""Printed values that the record does not use, and that could be a field's in place of the one that it has."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby, pairwise

from pipeline import values
from pipeline.document import Span
from pipeline.extract.checks.amount_due import balance_sums
from pipeline.extract.checks.unexplained.leftover import Leftover
from pipeline.extract.commerce.parties.blocks import POSTCODE, nameable
from pipeline.extract.commerce.parties.names import ruled_out, shaped
from pipeline.extract.context import Context
from pipeline.extract.evidence import Candidate, Decision
from pipeline.extract.index.captions import caption
from pipeline.extract.index.money import CENTS, has_decimals
from pipeline.extract.index.spans import DocumentIndex, alike, distinct
from pipeline.extract.index.vocabulary import NEARLY, STRONG, WEAK
from pipeline.extract.witnesses.labels import ENOUGH
from pipeline.extract.witnesses.sums import running
from pipeline.extract.witnesses.tables.products import multiplies
from pipeline.schema import Field
from pipeline.values import cldr
from pipeline.values.base import DIGIT

_MOST = 3  # Rivals of one field that are named.
_LISTED = 3  # Lines within which the next account of a list stands.
_ROW = 3  # Lines that a row of a table may take.
_SENTENCE = 6  # Words.
_LETTERHEAD = 6  # Lines.
_FEWEST_AMOUNTS = 2  # Lines with an amount, from which a page could be a document of its own.


def find(context: Context) -> Iterator[Leftover]:
    for path, held in context.decisions.items():
        field = context.schema.fields[path]
        if field.kind == "iban" and held.value:
            yield from _accounts(context, field, held)
        elif held.span and not held.final and (rivals := distinct(_rivals(context, field, held.span))[:_MOST]):
            words = " ".join([path, *(" ".join(context.index.wording[span.line]) for span in rivals)])
            plain = _may_be_the_due_date(context, field, held.span, rivals)
            yield Leftover("value", path, tuple(rivals), words, plain=plain, answered="model" in held.by and not plain)
    yield from _balances(context)
    yield from _pages(context)


def _rivals(context: Context, field: Field, own: Span) -> Iterator[Span]:
    if field.role == "sender":
        return _names(context, field, own)
    if field.role in ("amount", "date") and field.marked:
        spans = _as_well_captioned(context, field, own)
    elif field.kind in ("number", "date") and not field.marked:
        spans = _same_caption(context, field, own)
    else:
        spans = []
    return (span for span in spans if not _accounted_for(context, span, own))


def _as_well_captioned(context: Context, field: Field, own: Span) -> list[Span]:
    """Or captioned at all, where the value's own caption has a strange word in it."""
    candidates = (context.candidates if field.role == "date" else context.captioned).get(field.path, ())
    best = _caption_score(candidates, own)
    least = ENOUGH if field.role == "date" and _has_a_strange_word(best) else max(best, ENOUGH)
    return [span for span, score in candidates if score >= least]


def _caption_score(candidates: Sequence[Candidate], own: Span) -> float:
    return max((score for span, score in candidates if own.value in span.values), default=0)


def _has_a_strange_word(score: float) -> bool:
    return WEAK < score < STRONG - NEARLY / 4


def _may_be_the_due_date(context: Context, field: Field, own: Span, rivals: list[Span]) -> bool:
    """The record has none, and its date follows a rival. A strange word may say "due", and a model misses it too."""
    due = context.schema.role("deadline")
    if field.role != "date" or not due or context.values.get(due.path) is not None:
        return False
    strange = _has_a_strange_word(_caption_score(context.candidates.get(field.path, ()), own))
    return strange and any(rival.value < own.value for rival in rivals)


def _same_caption(context: Context, field: Field, own: Span) -> list[Span]:
    """On other lines with just the same words."""
    index, words = context.index, context.index.wording[own.line]
    alike_lines = [line for line, other in enumerate(index.wording) if other == words and line != own.line]
    return [span for line in alike_lines if any(words) for span in index.within((line, own.cell), field.kind)[-1:]]


def _accounted_for(context: Context, rival: Span, own: Span) -> bool:
    """The record holds it, or it is a part of the field's amount."""
    held = [each.value for each in context.decisions.values()]
    held += [span.value for each in context.decisions.values() for span in each.cells.values()]
    if not isinstance(rival.value, Decimal):
        return any(value in held for value in rival.values)
    if not rival.value or any(value in held or -value in held for value in rival.values):
        return True
    if has_decimals(own.value) and not has_decimals(rival.value):
        return True  # A count or a code.
    return _is_a_part(context, rival, own)


def _is_a_part(context: Context, rival: Span, own: Span) -> bool:
    """It is a step on the way to the field's amount, the tax that this includes, or a note on one of its rows."""
    index, gap = context.index, abs(abs(own.value) - abs(rival.value))
    if any(abs(span.value) == gap for span in index.spans("number") if span != rival):
        return True
    rates = (abs(span.value) for span in index.on_line(rival.line, "percent"))
    if any(multiplies([own.value, rate / (100 + rate)], rival.value) for rate in rates):
        return True
    near = [line for line in context.table_lines if abs(line - rival.line) <= _ROW]
    among_rows = min(near, default=rival.line) < rival.line < max(near, default=rival.line)
    return (among_rows and abs(rival.value) < abs(own.value)) or running.leads_to(index, rival, own)


def _names(context: Context, field: Field, own: Span) -> Iterator[Span]:
    """A name right after the address, where the one above it has nothing but its place to show for it."""
    index = context.index
    if context.schema.role("recipient") or shaped(field, own.text) or "labels" in context.decisions[field.path].by:
        return
    for line in range(own.line + 2, min(_LETTERHEAD, len(index.lines))):
        above, span = index.lines[line - 1].text, index.document.span(line, 0)
        closed = any(code.end() >= len(above) for code in POSTCODE.finditer(above))
        if closed and len(index.lines[line].cells) == 1 and nameable(span.text) and not ruled_out(context, span.text):
            country = span.text.lower() in cldr.country_names(index.conventions.language)
            if span.text[0].isalpha() and " " in span.text and not (country or alike(span.text, own.text)):
                yield span


def _accounts(context: Context, field: Field, held: Decision) -> Iterator[Leftover]:
    """Accounts in a plain list are as good as each other. One with other words, or apart, may replace the rest.

    One that was laid over the page, or came in its mail, is how payments are diverted, so a person must see it.
    """
    index = context.index
    possible = [span for span, score in context.candidates.get(field.path, ()) if score >= 0]
    accounts = sorted((s for s in possible if values.check_digits("iban", s.value)), key=lambda span: span.place)
    others = distinct(span for span in accounts if span.value != held.value)
    if not others:
        return
    first = distinct(accounts)
    added = any(index.cell(span.place).overlay for span in first)
    if added or not _in_a_plain_list(index, first):
        words = " ".join(sorted(span.value for span in first))
        yield Leftover("account", field.path, tuple(others[:_MOST]), words, tied=True, plain=added)


def _in_a_plain_list(index: DocumentIndex, accounts: list[Span]) -> bool:
    between = range(accounts[0].line, accounts[-1].line + 1)
    together = len(between) <= _LISTED * len(accounts)
    prose = any(words.count(" ") >= _SENTENCE for line in between for words in index.wording[line])
    return together and not prose and len({caption(index, span, "iban").before for span in accounts}) == 1


def _balances(context: Context) -> Iterator[Leftover]:
    """The sum goes on in the two lines below the total, whatever their captions, and the record has no amount due."""
    held = context.values
    for equation in balance_sums(context.schema):
        total, due = context.decisions.get(equation.paths[0]), equation.paths[-1]
        if not (total and total.span) or held.get(due) is not None:
            continue
        for step, result in pairwise(_unused_amounts(context, total.span)):
            if step.value and abs(abs(total.value) - abs(result.value)) == abs(step.value):
                words = " ".join([due, *context.index.wording[result.line]])
                yield Leftover("value", due, (result,), words, plain=True)


def _unused_amounts(context: Context, total: Span) -> list[Span]:
    """The last amount of each of the next two lines, or the last two where they stand under their captions.

    With a rate, an amount is a tax or a discount for paying early. One that equals the total may be its payment.
    """
    index = context.index
    lines = range(total.line + 1, min(total.line + 3, len(index.lines)))
    printed = [
        found for line in lines if not index.on_line(line, "percent") and (found := index.on_line(line, "number"))
    ]
    last = [spans[-1] for spans in printed] if len(printed) != 1 else printed[0][-2:]
    held = [value for value in context.values.values() if value != total.value]
    return [span for span in last if abs(span.value) not in held]


def _pages(context: Context) -> Iterator[Leftover]:
    """A page with amounts that prints nothing of the record's, not even its number."""
    index, total = context.index, context.schema.role("amount")
    if not total or len(index.document.pages) < 2 or context.final(total.path):
        return
    used = {span.page for held in context.decisions.values() for span in (held.span, *held.cells.values()) if span}
    for page, numbers in groupby(range(len(index.lines)), lambda line: index.lines[line].page):
        lines = list(numbers)
        if page in used or sum(bool(CENTS.search(index.lines[line].text)) for line in lines) < _FEWEST_AMOUNTS:
            continue
        if page not in _pages_that_repeat(context, total):
            head = next((line for line in lines if not DIGIT.search(index.lines[line].cells[0].text)), lines[0])
            yield Leftover("page", total.path, (index.document.span(head, 0),), f"page {index.wording[head][0]}")


def _pages_that_repeat(context: Context, total: Field) -> set[int]:
    """Those that print the record's total, or one of its identifiers."""
    known = ((context.schema.fields[path], held.value) for path, held in context.decisions.items() if held.value)
    telling = ((field.kind, value) for field, value in known if field is total or field.kind == "identifier")
    return {span.page for kind, value in telling for span in context.index.locate(kind, value)}
