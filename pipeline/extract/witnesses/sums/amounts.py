"""The printed amounts that each term of an equation may be, and a choice among them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from pipeline.document import Span
from pipeline.extract.context import Context
from pipeline.extract.evidence import Candidate, Ranking, best_first
from pipeline.extract.index.money import has_decimals
from pipeline.extract.witnesses.labels import ENOUGH, SLIGHT
from pipeline.extract.witnesses.sums import equations
from pipeline.extract.witnesses.tables import Table
from pipeline.schema.markers import Labels

Term = str | Labels

PROOF, ECHO = 3.0, 2.0
"""What a solution earns for three numbers that add up, and for two that are equal."""

_GIVEN = 9  # The score of a value from a person or the XML, beyond any caption's.
_STANDS_IN = 0.3  # Enough to count as named, and too little to count as captioned.
_CAPTIONED_AGAIN = 0.3  # For the second and the third place that prints a value under a caption.
_LATER_READING = 0.5  # What a table's reading loses for each better one.
_MOST_PARTS = 4


@dataclass(frozen=True)
class Amount:
    value: Decimal
    score: float
    spans: Sequence[Span] = ()
    table: Table | None = None

    @property
    def named(self) -> bool:
        return self.score > 0 or self.table is not None


Domain = dict[Decimal, Amount]


@dataclass(frozen=True)
class Solution:
    score: float = 0
    taken: Mapping[Term, Amount] = field(default_factory=dict)
    proofs: tuple[tuple[Term, ...], ...] = ()


def gather(context: Context) -> Iterator[Ranking]:
    """A field is often printed only as another that equals it, as a total is where nothing has been paid."""
    ranked = dict(context.candidates)
    for equation in (equation for group in equations.marked_groups(context.schema) for equation in group):
        path, *others = map(str, equation.terms)
        if len(others) == 1 and path in ranked and len(equations.adjustments(context.index, equation)) == 1:
            equal = {span for span, score in ranked.get(others[0], ()) if score >= ENOUGH}
            ranked[path] = lifted = best_first(
                Candidate(span, max(score, _STANDS_IN) if span in equal else score) for span, score in ranked[path]
            )
            yield Ranking(path, lifted)


def domain(context: Context, term: Term) -> Domain:
    """What a term may be, likeliest first."""
    if isinstance(term, Labels):
        printed = equations.captioned(context.index, term)
        # Tills print a payment with a minus, and a rounding with any sign or none.
        negated = [Candidate(replace(span, values=(-span.value,)), score) for span, score in printed if span.value < 1]
        return _likeliest_first(_by_value(printed + negated))
    if term not in context.schema.fields:
        return _column_totals(context, term)
    if given := context.final(term):
        return {} if given.value is None else {given.value: Amount(given.value, _GIVEN)}
    return _likeliest_first(_by_value(_with_parts(context.candidates[term])))


def _by_value(candidates: list[Candidate]) -> list[Amount]:
    places: dict[Decimal, list[Candidate]] = {}
    for candidate in candidates:
        for value in candidate.span.values:
            places.setdefault(value, []).append(candidate)
    amounts = []
    for value, printed in places.items():
        score = printed[0].score
        for again in printed[1:3]:
            score += _CAPTIONED_AGAIN if again.score > SLIGHT else 0
        amounts.append(Amount(value, score, [span for span, _ in printed]))
    return amounts


def _likeliest_first(amounts: list[Amount]) -> Domain:
    """Beside amounts with decimals, a bare number is more likely a count or a code."""
    bare = {amount.value for amount in amounts if not amount.value.as_tuple().exponent}
    bare = bare if len(bare) < len(amounts) else set()
    ordered = sorted(amounts, key=lambda a: (-max(a.score, 0), a.value in bare, -abs(a.value)))
    halved = (replace(a, score=a.score / 2) if a.value and a.score > 0 and a.value in bare else a for a in ordered)
    return {amount.value: amount for amount in halved if amount.value or amount.named}


def _with_parts(candidates: Sequence[Candidate]) -> list[Candidate]:
    """A value may be printed only in parts on neighbouring lines, as a tax is at several rates."""
    captioned = sorted((span for span, score in candidates if score > 0), key=lambda span: (span.cell, span.end))
    last = {span.line: span for span in captioned}
    wholes = list(_sums_of_runs({line: span for line, span in last.items() if has_decimals(span.value)}))
    return [c for c in candidates if c.score >= 0] + wholes + [c for c in candidates if c.score < 0]


def _sums_of_runs(by_line: dict[int, Span]) -> Iterator[Candidate]:
    for first, span in by_line.items():
        run = [span]
        while len(run) < _MOST_PARTS and first + len(run) in by_line:
            run.append(by_line[first + len(run)])
            text = " + ".join(part.text for part in run)
            yield Candidate(replace(span, text=text, values=(sum(part.value for part in run),)), 0)


def _column_totals(context: Context, column: str) -> Domain:
    path = context.schema.holder(column) or ""
    if given := context.final(path):
        cells = equations.amounts(context.schema, {path: given.value}, column)
        return {sum(cells, Decimal(0)): Amount(sum(cells, Decimal(0)), 1)} if cells else {}
    totals: Domain = {}
    for rank, table in enumerate(context.tables.get(path, ())):
        if cells := [span.value for row in table.rows if (span := row.get(column[len(path) + 1 :]))]:
            total = sum(cells, Decimal(0))
            totals.setdefault(total, Amount(total, -_LATER_READING * rank, table=table))
    return totals
