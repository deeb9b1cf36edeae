"""Tax: a printed rate that bears it out, prices that include it, and its sign. A `Rate` marker switches this on."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import product

from pipeline.extract.context import Context
from pipeline.extract.evidence import Candidate, Decision, Ranking, best_first
from pipeline.extract.index.vocabulary import NEVER
from pipeline.extract.witnesses.sums import equations
from pipeline.extract.witnesses.sums.amounts import ECHO, Solution
from pipeline.schema.markers import Rate, Sum

_ROUNDED_ROWS = 4  # Tax may be rounded row by row, so a rate gets the slack of this many.


def gather(context: Context) -> Iterator[Ranking]:
    """On a line whose only rate is 0%, an amount is what was taxed, and not the tax."""
    for path in (rate.part for rate in context.schema.declared(Rate) if rate.part in context.candidates):
        rates = context.index.spans("percent")
        if lines := {span.line for span in rates if not span.value} - {span.line for span in rates if span.value}:
            ranked = context.candidates[path]
            out = (Candidate(span, NEVER if span.value and span.line in lines else score) for span, score in ranked)
            yield Ranking(path, best_first(out))


def fits_a_printed_rate(context: Context, tax: Decimal, net: Decimal) -> bool:
    room = equations.slack(context.index, _ROUNDED_ROWS)
    return bool(tax) and any(abs(net * span.value / 100 - tax) <= room for span in context.index.spans("percent"))


def with_rates(context: Context, solution: Solution) -> Solution | None:
    """The solution with each fitting rate as a proof.

    None where the tax has neither a caption nor its rate, as any charge would fill the same gap.
    """
    for rate in context.schema.declared(Rate):
        tax, net, proof = solution.taken.get(rate.part), solution.taken.get(rate.of), (rate.part, rate.of)
        if tax and tax.value and proof not in solution.proofs:
            if net and fits_a_printed_rate(context, tax.value, net.value):
                solution = replace(solution, score=solution.score + ECHO, proofs=(*solution.proofs, proof))
            elif not tax.named and " + " not in tax.spans[0].text:
                return None
    return solution


def included_in_prices(context: Context, solution: Solution) -> Rate | None:
    """The Rate whose tax fits the total less itself, as where prices include tax and no net amount is printed."""
    for rate, equation in product(context.schema.declared(Rate), context.schema.declared(Sum)):
        if equation.terms[:-1] != (rate.of, rate.part) or equation.terms in solution.proofs:
            continue
        net, tax, total = (solution.taken.get(term) for term in equation.terms)
        if not (tax and total and tax.value):
            continue
        # Or the amount before the tax already is the total, but for such as shipping.
        gross = net and total.value - net.value in equations.adjustments(context.index, equation)
        if gross or fits_a_printed_rate(context, tax.value, total.value - tax.value):
            return None if net and fits_a_printed_rate(context, tax.value, net.value) else rate
    return None


def signed_like_the_total(context: Context) -> dict[str, Decision]:
    """Each tax in brackets, with the total's sign. Included tax is often printed so, and is then no minus."""
    total = context.decisions.get(field.path) if (field := context.schema.role("amount")) else None
    if not (total and total.value):
        return {}
    taxes = ((rate.part, context.decisions.get(rate.part)) for rate in context.schema.declared(Rate))
    return {
        path: replace(tax, value=tax.value.copy_sign(Decimal(total.value)))
        for path, tax in taxes
        if tax and tax.span and tax.span.text.startswith("(") and not {"sums", "person", "xml"} & {*tax.by}
    }
