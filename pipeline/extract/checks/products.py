"""A row's Product must hold, unless the page prints what makes the difference, such as a discount or a tax rate."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations
from math import prod
from typing import NamedTuple

from pipeline.document import Span
from pipeline.extract.checks.draft import Draft
from pipeline.extract.context import Context
from pipeline.extract.evidence import Veto
from pipeline.extract.index.spans import overlap
from pipeline.extract.witnesses.tables.products import multiplies
from pipeline.problems import reason
from pipeline.schema.markers import Product

_PER_THOUSAND = 1000  # A price for tonnes or for a thousand pieces seldom says so in digits.
_NOTE_LINES = 3  # Below a row, in which its discount may be printed.
_MOST_NUMBERS = 12  # Of a row's other numbers. With more, some pair always fits.


class Row(NamedTuple):
    path: str
    number: int
    """From 0."""
    rule: Product
    terms: list[Decimal]
    result: Decimal
    cells: list[Span]


def check(draft: Draft) -> Iterator[Veto]:
    if row := next((row for row in departing_rows(draft.context) if not _explained(draft.context, row)), None):
        shown = " × ".join(map(str, row.terms))
        yield Veto(row.path, reason("product_fails", row=row.number + 1, terms=shown, result=row.result), "conflict")


def departing_rows(context: Context) -> Iterator[Row]:
    """The printed rows that have all of a Product's numbers, and do not multiply."""
    for path, held in context.decisions.items():
        item = context.schema.fields[path].item
        if not item or {"person", "xml"} & set(held.by):
            continue
        for rule in item.declared(Product):
            names = (*rule.terms, rule.equals)
            for number, row in enumerate(held.value or ()):
                *terms, result = figures = [row.get(name) for name in names]
                if all(isinstance(each, Decimal) and each for each in figures) and not multiplies(terms, result):
                    cells = [span for name in names if (span := held.cells.get(f"{number}.{name}"))]
                    yield Row(path, number, rule, terms, result, cells)


def _explained(context: Context, row: Row) -> bool:
    made, result = abs(prod(row.terms, start=Decimal(1))), abs(row.result)
    refund = row.result < 0 < min(row.terms)  # As of the unused part of a subscription.
    if abs(made - result) <= _rounding(row.terms) or (refund and result < made):
        return True
    beside = _other_numbers(context, row)
    changed = [made + sign * each * units for each in beside for sign in (1, -1) for units in (1, row.terms[0])]
    changed += [row.terms[0] * each for each in beside]  # The row prints a second price, after its discount.
    changed += [made * factor for factor in _factors(context, row, beside)]
    return any(multiplies([each], result) for each in changed)


def _factors(context: Context, row: Row, beside: list[Decimal]) -> list[Decimal]:
    """A further term, a number of units that the price is for, the row's own rates, and any rate of tax."""
    units = [*beside, Decimal(_PER_THOUSAND), *([Decimal(100)] if per_hundred(context, row) else [])]
    taxes = [1 + rate / 100 for rate in {abs(span.value) for span in context.index.spans("percent")}]
    rates = [1 + sign * each / 100 for each in beside if each < 100 for sign in (1, -1)]
    rates += [*taxes[:_MOST_NUMBERS], *(1 / tax for tax in taxes[:_MOST_NUMBERS])]
    return [*beside, *(1 / each for each in units), *rates, *(a * b for a, b in combinations(rates, 2))]


def per_hundred(context: Context, row: Row) -> bool:
    """The price is a percentage, or the row or the table's heading prints a 100 of its own."""
    index = context.index
    lines = {*(cell.line for cell in row.cells), *sorted(context.table_lines)[:2]}
    hundreds = (span for line in lines for span in index.on_line(line, "number") if span.text == "100")
    percent = any("%" in index.cell(cell.place).text for cell in row.cells)
    return percent or any(not any(overlap(span, cell) for cell in row.cells) for span in hundreds)


def _rounding(terms: list[Decimal]) -> Decimal:
    """By how much the product may be off, as each term with decimals may have been rounded to them."""
    whole = abs(prod(terms, start=Decimal(1)))
    steps = ((term, Decimal(1).scaleb(int(term.as_tuple().exponent))) for term in terms if term % 1)
    return sum((whole / abs(term) * step / 2 for term, step in steps), Decimal(0))


def _other_numbers(context: Context, row: Row) -> list[Decimal]:
    """Those on the row's lines and in the notes under it, down to the next row."""
    if not row.cells:
        return []
    index, first, last = context.index, min(c.line for c in row.cells), max(c.line for c in row.cells)
    following = context.decisions[row.path].cells.get(f"{row.number + 1}.{row.rule.equals}")
    end = min(following.line if following else len(index.lines), last + 1 + _NOTE_LINES)
    lines = [line for line in range(first, end) if line <= last or line in context.table_lines]
    spans = (span for line in lines for span in (*index.on_line(line, "number"), *index.on_line(line, "percent")))
    others = (abs(span.value) for span in spans if span.value and not any(overlap(span, c) for c in row.cells))
    return list(dict.fromkeys(others))[:_MOST_NUMBERS]
