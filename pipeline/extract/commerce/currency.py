"""The witness for a currency."""

from collections.abc import Iterator

from pipeline.document import Span
from pipeline.extract.context import Context
from pipeline.extract.evidence import Candidate, Claim, Finding, Ranking, best_first
from pipeline.extract.index.vocabulary import WEAK
from pipeline.extract.witnesses.labels import best_claim, outside_transactions

_USUAL, _BESIDE_THE_TOTAL, _WITH_THE_TOTAL = 1, 2, 3  # Each is a clear lead over the one before.


def testify(context: Context) -> Iterator[Finding]:
    """The currency beside the amount, else the only one printed, else the one that is captioned as such."""
    amount = context.schema.role("amount")
    total = context.decisions.get(amount.path) if amount else None
    for field in context.unfixed(["currency"]):
        ranked = best_first(
            _scored(context, each, total.span if total else None) for each in context.candidates[field.path]
        )
        yield Ranking(field.path, ranked)
        yield from best_claim(field, ranked, "currency", "page") or [
            Claim(field.path, "currency", None, None, ("page",))
        ]
    yield from _of_statement(context)


def _of_statement(context: Context) -> Iterator[Claim]:
    """A plain `currency: str` needs no model where a proved statement names just one for its account."""
    field = context.schema.fields.get("currency")
    if field is None or field.marked or field.kind != "text" or context.final(field.path):
        return
    if any("balances" in held.by for held in context.decisions.values()):
        spans = outside_transactions(context, "currency", context.index.spans("currency"))
        if len({value for span in spans for value in span.values}) == 1:
            yield from best_claim(field, [Candidate(spans[0], WEAK + _USUAL + _WITH_THE_TOTAL)], "currency", "page")


def _scored(context: Context, candidate: Candidate, total: Span | None) -> Candidate:
    span, score = candidate.span, WEAK + max(candidate.score, 0) / 2
    if span.value == context.index.conventions.currency:
        score += _USUAL
    if total and total.line == span.line and abs(total.cell - span.cell) <= 1:
        score += _WITH_THE_TOTAL if total.cell == span.cell else _BESIDE_THE_TOTAL
    return Candidate(span, score)
