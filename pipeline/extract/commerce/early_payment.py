"""A discount for paying early has its own amount and its own date. Neither is what the document asks for."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from pipeline.extract.context import Context
from pipeline.extract.evidence import Candidate, Ranking, best_first
from pipeline.extract.index.spans import DocumentIndex
from pipeline.extract.index.vocabulary import NEVER
from pipeline.extract.witnesses.labels import ENOUGH
from pipeline.extract.witnesses.sums import equations

_HIGHEST_RATE = 10  # Percent. More than that is a deposit or an instalment, which may well be what is due.


def gather(context: Context) -> Iterator[Ranking]:
    """Rule out, for every field, an amount that is a total less the rate on its line, where that line has a term."""
    if not (total := context.schema.role("amount")) or not (deadline := context.schema.role("deadline")):
        return
    totals = {span.value for span, score in context.candidates.get(total.path, ()) if score >= ENOUGH}
    lines = {span.line for span in context.index.spans("percent") if 0 < span.value <= _HIGHEST_RATE}
    offers = {line: amounts for line in lines if (amounts := _discounted(context.index, line, totals))}
    if not offers:
        return
    for field in context.unfixed(["number"]):
        ranked = context.candidates[field.path]
        out = (Candidate(s, NEVER if s.value in offers.get(s.line, ()) else score) for s, score in ranked)
        yield Ranking(field.path, best_first(out))
    yield _without_early_dates(context, deadline.path, offers)


def _without_early_dates(context: Context, path: str, lines: Iterable[int]) -> Ranking:
    """The earliest date on an offer's line ends the offer, and is not when the total is due."""
    dates = [context.index.on_line(line, "date") for line in lines]
    early = {min(spans, key=lambda span: span.value) for spans in dates if spans}
    ranked = context.candidates.get(path, ())
    return Ranking(path, best_first(Candidate(s, NEVER if s in early else score) for s, score in ranked))


def _discounted(index: DocumentIndex, line: int, totals: set[Decimal]) -> set[Decimal]:
    """The line's amounts that are a total less its rate. It needs a term: a date, or a count of days."""
    numbers = [span.value for span in index.on_line(line, "number")]
    if not (index.on_line(line, "date") or any(number.as_tuple().exponent == 0 for number in numbers)):
        return set()
    less = [total * (1 - span.value / 100) for span in index.on_line(line, "percent") for total in totals if span.value]
    room = equations.slack(index, 1)
    return {number for number in numbers if any(abs(number - each) <= room for each in less)}
