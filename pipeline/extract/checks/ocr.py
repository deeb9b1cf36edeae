"""Whether our own OCR can be trusted for a value. A model reads the same text, so its word counts for nothing here."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from itertools import product
from typing import Any

from pipeline import values
from pipeline.document import Span
from pipeline.extract.checks.draft import Draft
from pipeline.extract.context import Context
from pipeline.extract.evidence import Decision, Veto
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.money import CENTS
from pipeline.extract.witnesses.labels import ENOUGH, PARSED
from pipeline.extract.witnesses.sums import equations
from pipeline.extract.witnesses.tables.products import multiplies
from pipeline.problems import Reason, reason
from pipeline.schema import Field
from pipeline.schema.markers import Product, Sum

_TELLING_DIGITS = 3  # A shorter number is printed twice by chance.


def check(draft: Draft) -> Iterator[Veto]:
    context, known = draft.context, draft.context.values
    scanned = {page.number for page in context.index.document.pages if page.origin == "ocr"}
    for path, held in context.decisions.items():
        field, spans = context.schema.fields[path], [held.span] if held.span else held.cells.values()
        if held.doubt or {"person", "xml"} & set(held.by) or not any(span.page in scanned for span in spans):
            continue
        faults = _cell_faults(context, field, held, known) if field.item else _faults(context, field, held, known)
        if fault := next(faults, None):
            yield Veto(path, fault, "illegible")


def _faults(context: Context, field: Field, held: Decision, known: dict[str, Any]) -> Iterator[Reason]:
    span, kind = held.span, guessed_captions.kind(field)
    if span is None or held.value is None or kind not in PARSED or kind == "currency":
        return
    sums = _sums(context, field.path)
    if "balances" in held.by:
        return
    if held.value in _results(context, sums, field.path, known) or values.check_digits(kind, str(held.value)):
        return
    if not _clear(context, kind, span) or _lone_minus(context, span):
        yield _unclear(span)
    if (sums or field.role == "amount") and _lacks_cents(context, span):
        yield reason("ocr_lost_point", value=span.text)
    for result in _results(context, _differences(sums), field.path, known):
        for rival in context.index.locate(kind, result):
            yield reason("ocr_rival", value=span.text, rival=rival.text)


def _differences(sums: list[Sum]) -> list[Sum]:
    """Captions are misread too, and then the wrong amount wins. Only a difference tells, as a sum may lack terms."""
    return [equation for equation in sums if not equation.must and equation.paths == [equation.terms[0]]]


def _cell_faults(context: Context, field: Field, held: Decision, known: dict[str, Any]) -> Iterator[Reason]:
    @cache
    def adds_up(column: str) -> bool:
        results = _results(context, _sums(context, column), column, known)
        return any(result == sum(equations.amounts(context.schema, known, column)) for result in results)

    for at, span in held.cells.items():
        row, _, name = at.partition(".")
        leaf = context.schema.field(f"{field.path}.{at}")
        if leaf and leaf.kind in PARSED and _unsure(context, span):
            proved = name and (adds_up(f"{field.path}.{name}") or _multiplies(field, held.value[int(row)], name))
            proved = proved or ("balances" in held.by and leaf.kind == "number")
            if not (proved or _clear(context, leaf.kind, span)):
                yield _unclear(span)


def _unclear(span: Span) -> Reason:
    return reason("ocr_unclear", value=span.text, page=span.page)


def _clear(context: Context, kind: str, span: Span) -> bool:
    """Each character was read surely, here or where the value is printed again."""
    if not _unsure(context, span):
        return True
    again = context.index.locate(kind, span.value) if sum(map(str.isdigit, span.text)) >= _TELLING_DIGITS else []
    alike = [_unsure(context, other) for other in again if other.text == span.text]
    return not _unsure(context, span).intersection(*alike) or any(not _unsure(context, other) for other in again)


def _unsure(context: Context, span: Span) -> set[int]:
    """By offset in the Span. Whatever stands before an amount's last two digits can only be its point."""
    unsure = {at - span.start for at in context.index.cell(span.place).unsure if span.start <= at < span.end}
    cents = isinstance(span.value, Decimal) and CENTS.search(span.text)
    return unsure - {cents.start() + 1} if cents else unsure


def _lone_minus(context: Context, span: Span) -> bool:
    """The page's only negative amount, which it prints without a sign too. The minus may be a speck or a rule."""
    if not (isinstance(span.value, Decimal) and span.value < 0 and context.index.locate("number", -span.value)):
        return False
    return not any(
        other != span and other.value < 0 and CENTS.search(other.text) for other in context.index.spans("number")
    )


def _lacks_cents(context: Context, span: Span) -> bool:
    return bool(span.value) and span.text.lstrip("-").isdigit() and len(CENTS.findall(context.index.document.text)) > 2


def _multiplies(field: Field, row: dict[str, Any], name: str) -> bool:
    """A zero is borne out by another on the other side of the equation."""
    rules = field.item.declared(Product) if field.item else ()
    for rule in (rule for rule in rules if name in (*rule.terms, rule.equals)):
        terms, result = [row[term] for term in rule.terms], row[rule.equals]
        if multiplies(terms, result) or (row[name] == result == 0 and 0 in terms):
            return True
    return False


def _sums(context: Context, path: str) -> list[Sum]:
    return [equation for equation in context.schema.declared(Sum) if path in equation.paths]


def _results(context: Context, sums: list[Sum], path: str, known: dict[str, Any]) -> Iterator[Decimal]:
    """What a field or a column comes to by each Sum, to the cent. A mere echo of one other amount proves nothing."""
    for equation in sums:
        own = len(equations.amounts(context.schema, known, path))
        pools = [
            [
                [candidate.span.value]
                for candidate in equations.captioned(context.index, term)[:4]
                if candidate.score >= ENOUGH
            ]
            if not isinstance(term, str)
            else [[Decimal(0)] if term == path else equations.amounts(context.schema, known, term)]
            for term in equation.terms
        ]
        for terms, (offset, count) in product(product(*pools), equations.adjustments(context.index, equation).items()):
            if all(terms) and own + count + sum(bool(amount) for term in terms for amount in term) > 2:
                gap = equations.gap(equation, [sum(term, Decimal(0)) for term in terms]) - offset
                yield -gap if path in (equation.terms[-1], *equation.subtracted) else gap
