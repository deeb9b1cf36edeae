"""Whether our own OCR can be trusted for a value. A model reads the same text, so its word counts for nothing here."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from itertools import product
from typing import Any

from pipeline import values
from pipeline.document import Span
from pipeline.extract.case import Case, Claim
from pipeline.extract.index import guessed_captions
from pipeline.extract.witnesses.labels import ENOUGH, PARSED
from pipeline.extract.witnesses.sums import equations
from pipeline.extract.witnesses.tables.rows import Rows
from pipeline.record import Problem
from pipeline.schema import Field
from pipeline.schema.markers import Product, Sum

_TELLING_DIGITS = 3  # A shorter number is printed twice by chance.
_CENTS = re.compile(r"\d[.,]\d\d(?![.,]?\d)")


def doubt(case: Case, claims: dict[str, Claim], warnings: list[Problem]) -> list[str]:
    """Doubt the claims that may be misread, or drop those that do not matter. Returns the paths of the doubted.

    The case's own claims to those paths become final, as no question can make the print clearer.
    """
    scanned = {page.number for page in case.sheet.document.pages if page.origin == "ocr"}
    known, doubted = {path: claim.value for path, claim in claims.items()}, []
    for path, claim in list(claims.items()):
        field, spans = case.schema.fields[path], [claim.span] if claim.span else claim.cells.values()
        if claim.doubt or {"person", "xml"} & set(claim.by) or not any(span.page in scanned for span in spans):
            continue
        faults = _cell_faults(case, field, claim, known) if field.item else _faults(case, field, claim, known)
        if not (fault := next(faults, "")):
            continue
        if field.marked and not (field.item or case.matters(field)):
            del claims[path]
            warnings.append({"field": path, "message": f"Left empty. {fault}"})
        else:
            claim.doubt, case.claims[path].final = fault, True
            doubted.append(path)
    return doubted


def _faults(case: Case, field: Field, claim: Claim, known: dict[str, Any]) -> Iterator[str]:
    span, kind = claim.span, guessed_captions.kind(field)
    if span is None or claim.value is None or kind not in PARSED or kind == "currency":
        return
    sums = _sums(case, field.path)
    if claim.value in _results(case, sums, field.path, known) or values.check_digits(kind, str(claim.value)):
        return
    if not _clear(case, kind, span):
        yield _unclear(span)
    if (sums or field.role == "amount") and _lacks_cents(case, span):
        yield f"{span.text} has no decimals, unlike the other amounts, so OCR may have lost its point."
    # Captions are misread too, and then the wrong amount wins. Only a difference tells, as a sum may lack terms.
    differences = [equation for equation in sums if not equation.must and equation.paths == [equation.terms[0]]]
    for result in _results(case, differences, field.path, known):
        for rival in case.sheet.locate(kind, result):
            yield f"It may be {span.text}, but the amounts around it lead to {rival.text}."


def _cell_faults(case: Case, field: Field, claim: Claim, known: dict[str, Any]) -> Iterator[str]:
    @cache
    def adds_up(column: str) -> bool:
        results = _results(case, _sums(case, column), column, known)
        return any(result == sum(equations.amounts(case.schema, known, column)) for result in results)

    for at, span in claim.cells.items():
        row, _, name = at.partition(".")
        leaf = case.schema.field(f"{field.path}.{at}")
        if leaf and leaf.kind in PARSED and _unsure(case, span):
            proved = name and (adds_up(f"{field.path}.{name}") or _multiplies(field, claim.value[int(row)], name))
            if not (proved or _clear(case, leaf.kind, span)):
                yield _unclear(span)


def _unclear(span: Span) -> str:
    return f"OCR is not sure of {span.text} (page {span.page}), and nothing else in the document bears it out."


def _clear(case: Case, kind: str, span: Span) -> bool:
    """Each character was read surely, here or where the value is printed again."""
    if not _unsure(case, span):
        return True
    again = case.sheet.locate(kind, span.value) if sum(map(str.isdigit, span.text)) >= _TELLING_DIGITS else []
    alike = [_unsure(case, other) for other in again if other.text == span.text]
    return not _unsure(case, span).intersection(*alike) or any(not _unsure(case, other) for other in again)


def _unsure(case: Case, span: Span) -> set[int]:
    """By offset in the Span. Whatever stands before an amount's last two digits can only be its point."""
    unsure = {at - span.start for at in case.sheet.cell(span.place).unsure if span.start <= at < span.end}
    cents = isinstance(span.value, Decimal) and _CENTS.search(span.text)
    return unsure - {cents.start() + 1} if cents else unsure


def _lacks_cents(case: Case, span: Span) -> bool:
    return bool(span.value) and span.text.lstrip("-").isdigit() and len(_CENTS.findall(case.sheet.document.text)) > 2


def _multiplies(field: Field, row: dict[str, Any], name: str) -> bool:
    return any(
        name in (*rule.terms, rule.equals) and Rows.multiplies([row[term] for term in rule.terms], row[rule.equals])
        for rule in (field.item.declared(Product) if field.item else ())
    )


def _sums(case: Case, path: str) -> list[Sum]:
    return [equation for equation in case.schema.declared(Sum) if path in equation.paths]


def _results(case: Case, sums: list[Sum], path: str, known: dict[str, Any]) -> Iterator[Decimal]:
    """What a field or a column comes to by each Sum, to the cent. A mere echo of one other amount proves nothing."""
    for equation in sums:
        own = len(equations.amounts(case.schema, known, path))
        pools = [
            [[option.span.value] for option in equations.captioned(case.sheet, term)[:4] if option.score >= ENOUGH]
            if not isinstance(term, str)
            else [[Decimal(0)] if term == path else equations.amounts(case.schema, known, term)]
            for term in equation.terms
        ]
        for terms, (offset, count) in product(product(*pools), equations.adjustments(case.sheet, equation).items()):
            if all(terms) and own + count + sum(bool(amount) for term in terms for amount in term) > 2:
                *parts, whole = (sum(term, Decimal(0)) for term in terms)
                gap = whole - sum(parts) - offset
                yield -gap if equation.terms[-1] == path else gap
