"""The sums witness: the amounts of the best solution to the schema's equations, each with its proofs and its lead."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from pipeline.extract.commerce import tax
from pipeline.extract.context import Context
from pipeline.extract.evidence import Claim, features
from pipeline.extract.index.vocabulary import NEARLY, STRONG
from pipeline.extract.witnesses import line_items
from pipeline.extract.witnesses.labels import ENOUGH, SLIGHT
from pipeline.extract.witnesses.sums import equations, running, search
from pipeline.extract.witnesses.sums.amounts import Amount, Domain, Solution, Term, domain
from pipeline.schema.markers import Sum


def testify(context: Context) -> Iterator[Claim]:
    groups = equations.marked_groups(context.schema)
    sums = [equation for group in groups for equation in group]
    domains = {term: domain(context, term) for term in dict.fromkeys(t for equation in sums for t in equation.terms)}
    solutions = search.solutions(context, groups, domains)
    yield from _claims(context, sums, domains, solutions)


def _claims(
    context: Context, sums: list[Sum], domains: Mapping[Term, Domain], solutions: list[Solution]
) -> Iterator[Claim]:
    best = solutions[0]
    included = tax.included_in_prices(context, best)
    for term, amount in best.taken.items():
        path, faint = str(term), amount.score < STRONG - NEARLY
        if amount.table:
            yield line_items.claim(context.schema.holder(path) or "", amount.table, summed=True)
        elif path not in context.schema.fields or not amount.spans:
            continue
        elif included and path == included.of and faint:
            yield Claim(path, "sums", None, None, ("sums",))  # The prices include tax, so no net amount is printed.
        else:
            unproved = faint and any(_unproved(equation, path, best, domains) for equation in sums)
            unproved = unproved and not _ends_a_running_sum(context, amount, sums, domains)
            yield _claim(path, solutions, included_tax=bool(included and path == included.part), unproved=unproved)


def _unproved(equation: Sum, path: str, best: Solution, domains: Mapping[Term, Domain]) -> bool:
    """All that the equation needs is printed, so it should have proved the field."""
    proofs = [proof for proof in best.proofs if path in proof]
    if equation.paths == [path]:
        return not proofs and len(equation.terms) > 2 and all(any(domains[t]) for t in equation.terms)
    if path != equation.terms[0] or equation.must or equation.terms in proofs:
        return False
    return _others_captioned(equation, path, best) and all(len(proof) == 2 for proof in proofs)


def _ends_a_running_sum(context: Context, amount: Amount, sums: list[Sum], domains: Mapping[Term, Domain]) -> bool:
    """The lines lead to it from a captioned subtotal, in more steps than an equation has."""
    subtotals = (each.terms[0] for each in sums if not isinstance(each.terms[0], str))
    starts = (span for term in subtotals for start in domains[term].values() for span in start.spans)
    return any(running.leads_to(context.index, start, span) for start in starts for span in amount.spans)


def _others_captioned(equation: Sum, path: str, best: Solution) -> bool:
    others = (best.taken.get(term) for term in equation.terms if term != path)
    return all(other and other.value and other.score >= ENOUGH for other in others)


def _anchored(path: str, best: Solution) -> bool:
    """It is in a sum whose other terms all have a caption or are columns."""
    sums = (proof for proof in best.proofs if path in proof and len(proof) > 2)
    others = ([best.taken[term] for term in proof if term != path and isinstance(term, str)] for proof in sums)
    return any(all(other.score > SLIGHT or other.table for other in rest) for rest in others)


def _claim(path: str, solutions: list[Solution], *, included_tax: bool, unproved: bool) -> Claim:
    best = solutions[0]
    amount, proofs = best.taken[path], sum(path in proof for proof in best.proofs)
    rival = next((s for s in solutions if path in s.taken and s.taken[path].value != amount.value), None)
    # An equation says which decimal mark is meant.
    span = replace(amount.spans[0], values=(amount.value,)) if proofs else amount.spans[0]
    by = ["labels"] if amount.score > SLIGHT else []
    if proofs or included_tax:
        by.append("sums")
    facts = features(
        caption_score=amount.score,
        proofs=proofs,
        anchored=_anchored(path, best),
        lead=best.score - (rival.score if rival else 0),
        included_tax=included_tax,
        unproved=unproved,
    )
    return Claim(path, "sums", amount.value, span, tuple(by), facts, str(rival.taken[path].value) if rival else "")
