"""The sums witness: which printed numbers satisfy the schema's equations.

A solution scores its captions and its proofs. Sums coincide, so a value is sure only with a caption or a second proof,
and only where no solution nearly as good gives the field another value.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import product

from pipeline.document import Span
from pipeline.extract.case import Case, Claim
from pipeline.extract.index.spans import overlap
from pipeline.extract.index.vocabulary import STRONG
from pipeline.extract.witnesses import line_items
from pipeline.extract.witnesses.labels import ENOUGH, MARGIN
from pipeline.extract.witnesses.sums import equations
from pipeline.extract.witnesses.sums.amounts import Amount, Term, candidates, stand_in
from pipeline.schema.markers import Rate, Sum

_BEAM, _CAPTIONED, _LARGEST = 40, 6, 10
_PROOF, _ECHO = 3.0, 2.0  # Three numbers that add up, and two that are equal.


@dataclass(frozen=True)
class _Solution:
    score: float = 0
    taken: dict[Term, Amount] = field(default_factory=dict)
    proofs: tuple[tuple[Term, ...], ...] = ()


def testify(case: Case) -> None:
    groups = [[s for s in group if _marked(case, s)] for group in equations.groups(case.schema)]
    for equation in (equation for group in groups for equation in group):
        stand_in(case, equation)
    terms = dict.fromkeys(term for group in groups for equation in group for term in equation.terms)
    domains = {term: candidates(case, term) for term in terms}
    solutions = [_Solution()]
    for group in groups:
        proved = [
            rated
            for solution in solutions
            for equation in group
            for new in _prove(case, domains, solution, equation)
            if (rated := _with_rates(case, new))
        ]
        solutions = [*sorted(proved + solutions[:-1], key=lambda s: -s.score)[:_BEAM], _Solution()]
    fields = [term for term in terms if isinstance(term, str) and term in case.schema.fields]
    for path in fields:
        solutions = sorted((s for old in solutions for s in _fill(old, path, domains[path])), key=lambda s: -s.score)
        solutions = solutions[: 4 * _BEAM]
    best = solutions[0]
    included = _included(case, best)
    for term, amount in best.taken.items():
        if term in fields and amount.spans:
            claim = _claim(str(term), solutions)
            faint = amount.score < STRONG - 0.4
            if included and term == included.part:
                claim.doubt, claim.by = "", list(dict.fromkeys([*claim.by, "sums"]))
            elif included and term == included.of and faint:
                claim = Claim(None, None, ["sums"])
            elif faint and any(_unexplained(s, term, best, domains) for group in groups for s in group):
                claim.doubt = claim.doubt or f"The amounts printed around {claim.value} do not lead to it."
            case.propose(str(term), claim)
        elif amount.table:
            path = case.schema.holder(str(term)) or ""
            case.propose(path, line_items.claim(amount.table, "sums"))


def _unexplained(equation: Sum, term: Term, best: _Solution, domains: dict[Term, dict[Decimal, Amount]]) -> bool:
    """All that the equation needs is printed, so it should have proved the field."""
    proofs = [proof for proof in best.proofs if term in proof]
    if equation.paths == [term]:
        return not proofs and len(equation.terms) > 2 and all(any(domains[t]) for t in equation.terms)
    rivals = [best.taken.get(t) for t in equation.terms if t != term]
    printed = all(rival and rival.value and rival.score >= ENOUGH for rival in rivals)
    unproved = equation.terms not in proofs and all(len(proof) == 2 for proof in proofs)
    return term == equation.terms[0] and not equation.must and printed and unproved


def _included(case: Case, best: _Solution) -> Rate | None:
    """A share whose rate fits the total less itself, as where prices include tax and no net amount is printed."""
    for rate, equation in product(case.schema.declared(Rate), case.schema.declared(Sum)):
        if equation.terms[:-1] == (rate.of, rate.part) and equation.terms not in best.proofs:
            of, part, whole = (best.taken.get(term) for term in equation.terms)
            # Or the amount before it already is the total, but for such as shipping.
            full = of and whole and whole.value - of.value in equations.adjustments(case.sheet, equation)
            if part and whole and part.value and (full or _rated(case, part.value, whole.value - part.value)):
                return None if of and _rated(case, part.value, of.value) else rate
    return None


def _marked(case: Case, equation: Sum) -> bool:
    return all(field.marked for path in equation.paths if (field := case.schema.field(path)))


def _prove(
    case: Case, domains: dict[Term, dict[Decimal, Amount]], known: _Solution, equation: Sum
) -> Iterator[_Solution]:
    """Try the likely amounts for all terms but one, and look that one up."""
    terms, made = equation.terms, equations.adjustments(case.sheet, equation)
    pools = [{known.taken[t].value: known.taken[t]} if t in known.taken else domains[t] for t in terms]
    free = max(reversed(range(len(terms) - (len(terms) > 2))), key=lambda i: len(pools[i]) > 1)
    tried = [_likely(pool) for i, pool in enumerate(pools) if i != free]
    errors = _errors(case, pools, equations.slack(case.sheet, 1))
    for picked in product(*tried):
        others = list(picked)
        rest = sum((amount.value for amount in others[: len(terms) - 2 + (free == len(terms) - 1)]), Decimal(0))
        wanted = rest if free == len(terms) - 1 else others[-1].value - rest
        loose = all(amount.named for amount in others)
        for offset, count in made.items() if loose else [(Decimal(0), 0)]:
            for error in errors if loose and equation.must else (0,):
                found = pools[free].get(wanted + offset + error)
                if found and (found.named or not count):
                    amounts = [*others[:free], found, *others[free:]]
                    if new := _solution(case, known, equation, amounts, 0.4 * count + 0.6 * bool(error)):
                        yield new
                    break


def _errors(case: Case, pools: list[dict[Decimal, Amount]], unit: Decimal) -> list[Decimal]:
    tables = [amount.table for pool in pools if len(pool) < 9 for amount in pool.values() if amount.table]
    most = int(equations.slack(case.sheet, max((len(table.rows) for table in tables), default=1)) / unit)
    return [unit * k for k in sorted(range(-most, most + 1), key=abs)]


def _likely(pool: dict[Decimal, Amount]) -> list[Amount]:
    named = [amount for amount in pool.values() if amount.score > 0]
    return named[:_CAPTIONED] + [amount for amount in pool.values() if amount.score <= 0][:_LARGEST]


def _solution(case: Case, known: _Solution, equation: Sum, amounts: list[Amount], cost: float) -> _Solution | None:
    pairs = dict(zip(equation.terms, amounts, strict=True))
    new: dict[Term, Amount] = {
        term: amount for term, amount in pairs.items() if term not in known.taken and isinstance(term, str)
    }
    three = sum(bool(amount.value) for amount in amounts) > 2
    printed = [amount.spans for amount in amounts if amount.spans]
    unnamed = [term for term, amount in new.items() if not amount.named and amount.spans]
    if (
        not (amounts[-1].value and amounts[0].value)
        or (three and not _apart(printed))
        or (unnamed and amounts[0].value == amounts[1].value and three)
    ):
        return None
    optional = [new[term] for term in unnamed if not case.schema.fields[str(term)].required]
    if any(len(amounts) == 2 or a.score < 0 or _form(a.value) != _form(amounts[-1].value) for a in optional):
        return None  # An optional field is not filled by an echo, against its caption, or by another kind of number.
    # Where signs are open, only their order tells the result from a term.
    first, last = ([span.line for span in amounts[end].spans] for end in (0, -1))
    backwards = (first and last and min(first) >= max(last)) or (amounts[0].value < 0) != (amounts[-1].value < 0)
    if len(equation.paths) < len(amounts) and backwards:
        return None
    score = known.score + sum(amount.score for amount in new.values()) + (_PROOF if three else _ECHO) - cost
    score -= 1.5 * (len(unnamed) > 1) + (0.6 if three else 1) * bool(unnamed)
    return _Solution(score, {**known.taken, **new}, (*known.proofs, equation.terms))


def _form(value: Decimal) -> tuple[bool, bool]:
    return value < 0, "." in str(value)


def _apart(printed: list[list[Span]]) -> bool:
    """A printed number plays one role."""
    picks = product(*(spans[:3] for spans in printed))
    return any(not any(overlap(a, b) for i, a in enumerate(pick) for b in pick[:i]) for pick in picks)


def _with_rates(case: Case, solution: _Solution) -> _Solution | None:
    """None where a share has neither a caption nor its rate: any charge would fill the same gap."""
    for rate in case.schema.declared(Rate):
        part, whole, proof = solution.taken.get(rate.part), solution.taken.get(rate.of), (rate.part, rate.of)
        if part and part.value and proof not in solution.proofs:
            if whole and _rated(case, part.value, whole.value):
                solution = replace(solution, score=solution.score + _ECHO, proofs=(*solution.proofs, proof))
            elif not part.named and " + " not in part.spans[0].text:
                return None
    return solution


def _rated(case: Case, part: Decimal, whole: Decimal) -> bool:
    room = equations.slack(case.sheet, 4)
    return bool(part) and any(abs(whole * span.value / 100 - part) <= room for span in case.sheet.spans("percent"))


def _fill(solution: _Solution, path: str, domain: dict[Decimal, Amount]) -> Iterator[_Solution]:
    """A field that no equation reached takes a captioned amount, or none."""
    yield solution
    if path not in solution.taken:
        for amount in [amount for amount in domain.values() if amount.score > 0.6][:3]:
            used = [a.spans for a in solution.taken.values() if a.spans and a.value == amount.value]
            if amount.score >= ENOUGH or _apart([*used, amount.spans]):
                yield _Solution(solution.score + amount.score, solution.taken | {path: amount}, solution.proofs)


def _claim(path: str, solutions: list[_Solution]) -> Claim:
    best = solutions[0]
    amount = best.taken[path]
    span = amount.spans[0] if amount.spans else None
    proofs = [proof for proof in best.proofs if path in proof]
    others = [[best.taken[t] for t in proof if t != path and isinstance(t, str)] for proof in proofs if len(proof) > 2]
    anchored = any(all(other.score > 0.6 or other.table for other in rest) for rest in others)
    supported = amount.score >= ENOUGH or anchored or len(proofs) + (amount.score > 0.6) > 1
    doubt = "" if supported else f"Its best candidate is {amount.value}, but too little supports that."
    rival = next((s for s in solutions if path in s.taken and s.taken[path].value != amount.value), None)
    if rival and best.score - rival.score < MARGIN:
        doubt = f"It may be {amount.value} or {rival.taken[path].value}."
    if span and proofs:
        span = replace(span, values=(amount.value,))  # The equation says which decimal mark is meant.
    by = ["labels"] * (amount.score > 0.6) + ["sums"] * bool(proofs)
    return Claim(amount.value, span, by, doubt)
