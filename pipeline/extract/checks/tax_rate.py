"""A tax must be its printed rate of something that the page prints. A `Rate` marker switches this on."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations

from pipeline.document import Span
from pipeline.extract.checks.draft import Draft
from pipeline.extract.evidence import Veto
from pipeline.extract.index.spans import DocumentIndex
from pipeline.extract.witnesses.sums import equations
from pipeline.problems import reason
from pipeline.schema.markers import Rate, Sum

_MOST_EXEMPT = 3  # Rows that may bear no tax, or be the only ones that do. With more, some choice always fits.
_MOST_ROWS = 20
_CELLS_APART = 2


def check(draft: Draft) -> Iterator[Veto]:
    """Only where the tax has one rate in its caption. A rate elsewhere may be that of some of the rows."""
    context, index = draft.context, draft.context.index
    for rule in context.schema.declared(Rate):
        held = context.decisions.get(rule.part)
        if draft.values.get(rule.part) is None and not (held and held.final):
            yield from _left_out(draft, rule)
        if not (held and held.span and held.value) or held.final or " + " in held.span.text:
            continue
        rate = _own_rate(index, held.span)
        if rate is not None and not _fits(draft, rule, abs(held.value), rate):
            yield Veto(rule.part, reason("rate_fails", value=held.span.text, rate=rate), "conflict")


def _left_out(draft: Draft, rule: Rate) -> Iterator[Veto]:
    """A record without a tax must add up without one."""
    schema, untaxed = draft.context.schema, {**draft.values, rule.part: 0}
    for equation in schema.declared(Sum):
        taxed = equation.must and equation.terms[:-1] == (rule.of, rule.part)
        if taxed and equations.holds(draft.context.index, schema, untaxed, equation) is False:
            yield Veto(
                rule.part, reason("sum_fails", equation=equations.explain(schema, untaxed, equation)), "conflict"
            )


def _own_rate(index: DocumentIndex, tax: Span) -> Decimal | None:
    """The line's only rate, if no other caption and at most the taxed amount stand between it and the tax."""
    rates = index.on_line(tax.line, "percent")
    if len(rates) != 1 or not 0 <= tax.cell - rates[0].cell <= _CELLS_APART:
        return None
    return None if any(index.wording[tax.line][rates[0].cell + 1 : tax.cell]) else abs(rates[0].value)


def _fits(draft: Draft, rule: Rate, tax: Decimal, rate: Decimal) -> bool:
    schema, index = draft.context.schema, draft.context.index
    sums = [each for each in schema.declared(Sum) if rule.of in each.paths]
    columns = {path for each in sums for path in each.paths if path not in schema.fields}
    rows = [amount for column in columns for amount in equations.amounts(schema, draft.values, column)]
    room = equations.slack(index, 1) * max(len(rows), 2)  # Tax may be rounded row by row.
    bases = _bases(draft, rule, sums, rows)
    return any(abs(abs(base) * rate / share - tax) <= room for base in bases for share in (100, 100 + rate))


def _bases(draft: Draft, rule: Rate, sums: list[Sum], rows: list[Decimal]) -> Iterator[Decimal]:
    """What may have been taxed, with or without the tax in it. The likeliest come first."""
    index = draft.context.index
    wholes = [*equations.amounts(draft.context.schema, draft.values, rule.of), sum(rows, Decimal(0))]
    yield from wholes
    yield from (span.value for span in index.spans("number"))
    yield from (whole + more for whole in wholes for each in sums for more in equations.adjustments(index, each))
    for count in range(1, _MOST_EXEMPT + 1):
        for chosen in combinations(rows[:_MOST_ROWS], count):
            part = sum(chosen, Decimal(0))
            yield from (part, *(whole - part for whole in wholes))
