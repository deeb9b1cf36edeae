"""The printed amounts that each term of an equation may be."""

from dataclasses import dataclass, field, replace
from decimal import Decimal

from pipeline.document import Span
from pipeline.extract.case import Case, Option
from pipeline.extract.witnesses.labels import ENOUGH
from pipeline.extract.witnesses.sums import equations
from pipeline.extract.witnesses.tables import Table
from pipeline.schema.markers import Labels, Sum

Term = str | Labels


@dataclass
class Amount:
    value: Decimal
    score: float
    spans: list[Span] = field(default_factory=list)
    table: Table | None = None

    @property
    def named(self) -> bool:
        return self.score > 0 or self.table is not None


def stand_in(case: Case, equation: Sum) -> None:
    """A field is often printed only as another that equals it, as a total is where nothing has been paid."""
    path, *others = map(str, equation.terms)
    if len(others) == 1 and path in case.options and len(equations.adjustments(case.sheet, equation)) == 1:
        same = {span for span, score in case.options.get(others[0], ()) if score >= ENOUGH}
        lifted = (Option(span, max(score, 0.3) if span in same else score) for span, score in case.options[path])
        case.rank(case.schema.fields[path], lifted)


def candidates(case: Case, term: Term) -> dict[Decimal, Amount]:
    """What a term may be, likeliest first."""
    if isinstance(term, Labels):
        options = equations.captioned(case.sheet, term)
        # Tills print a payment with a minus, and a rounding with any sign or none.
        options += [Option(replace(span, values=(-span.value,)), score) for span, score in options if span.value < 1]
    elif term not in case.schema.fields:
        return _columns(case, term)
    elif (claim := case.claims.get(term)) and claim.final:
        return {} if claim.value is None else {claim.value: Amount(claim.value, 9)}
    else:
        options = _with_parts(case.options[term])
    domain: dict[Decimal, Amount] = {}
    for span, score in options:
        for value in span.values:
            amount = domain.setdefault(value, Amount(value, score))
            amount.score += 0.3 * (0 < len(amount.spans) < 3 and score > 0.6)  # Captioned again.
            amount.spans.append(span)
    cents = any(value.as_tuple().exponent != 0 for value in domain)
    order = sorted(
        domain.values(), key=lambda a: (-max(a.score, 0), cents and not a.value.as_tuple().exponent, -abs(a.value))
    )
    for amount in order:  # Beside amounts with cents, a bare number is more likely a count or a code.
        if cents and amount.value and not amount.value.as_tuple().exponent and amount.score > 0:
            amount.score /= 2
    return {amount.value: amount for amount in order if amount.value or amount.named}


def _with_parts(options: list[Option]) -> list[Option]:
    """A value may be printed only in parts on neighbouring lines, as a tax is at several rates."""
    last = {o.span.line: o for o in sorted(options, key=lambda o: (o.span.cell, o.span.end)) if o.score > 0}
    last = {line: option for line, option in last.items() if "." in str(option.span.value)}
    wholes = []
    for first in last:
        run = [last[first].span]
        while len(run) < 4 and first + len(run) in last:
            run.append(last[first + len(run)].span)
            text = " + ".join(span.text for span in run)
            wholes.append(Option(replace(run[0], text=text, values=(sum(span.value for span in run),)), 0))
    return [o for o in options if o.score >= 0] + wholes + [o for o in options if o.score < 0]


def _columns(case: Case, column: str) -> dict[Decimal, Amount]:
    path = case.schema.holder(column) or ""
    if (claim := case.claims.get(path)) and claim.final:
        cells = equations.amounts(case.schema, {path: claim.value}, column)
        return {sum(cells, Decimal(0)): Amount(sum(cells, Decimal(0)), 1)} if cells else {}
    domain: dict[Decimal, Amount] = {}
    for rank, table in enumerate(case.tables.get(path, ())):
        if cells := [span.value for row in table.rows if (span := row.get(column[len(path) + 1 :]))]:
            total = sum(cells, Decimal(0))
            domain.setdefault(total, Amount(total, -0.5 * rank, table=table))
    return domain
