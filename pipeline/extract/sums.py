"""The sums witness: which printed numbers satisfy the schema's equations.

A solution scores its captions and its proofs. Sums coincide, so a value is sure only with a caption or a second proof,
and only where no solution nearly as good gives the field another value.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import product

from pipeline.document import Span
from pipeline.extract import equations, rows
from pipeline.extract.case import Case, Claim, Option
from pipeline.extract.labels import ENOUGH, MARGIN
from pipeline.extract.sheet import overlap
from pipeline.extract.tables import Table
from pipeline.extract.vocabulary import STRONG
from pipeline.schema.markers import Labels, Rate, Sum

Term = str | Labels

_BEAM, _CAPTIONED, _LARGEST = 40, 6, 10
_PROOF, _ECHO = 3.0, 2.0  # Three numbers that add up, and two that are equal.


@dataclass
class _Amount:
    value: Decimal
    score: float
    spans: list[Span] = field(default_factory=list)
    table: Table | None = None

    @property
    def named(self) -> bool:
        return self.score > 0 or self.table is not None


@dataclass(frozen=True)
class _Solution:
    score: float = 0
    taken: dict[Term, _Amount] = field(default_factory=dict)
    proofs: tuple[tuple[Term, ...], ...] = ()


def testify(case: Case) -> None:
    groups = [[s for s in group if _marked(case, s)] for group in equations.groups(case.schema)]
    for equation in (equation for group in groups for equation in group):
        _stand_in(case, equation)
    terms = dict.fromkeys(term for group in groups for equation in group for term in equation.terms)
    domains = {term: _domain(case, term) for term in terms}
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
            case.propose(path, rows.claim(amount.table, "sums"))


def _stand_in(case: Case, equation: Sum) -> None:
    """A field is often printed only as another that equals it, as a total is where nothing has been paid."""
    if len(equation.terms) == 2 and len(equations.adjustments(case.sheet, equation)) == 1:
        own, other = (case.options.get(str(term), []) for term in equation.terms)
        same = {span for span, score in other if score >= ENOUGH}
        own[:] = sorted((Option(s, max(x, 0.3) if s in same else x) for s, x in own), key=lambda o: -o.score)


def _unexplained(equation: Sum, term: Term, best: _Solution, domains: dict[Term, dict[Decimal, _Amount]]) -> bool:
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
            if part and whole and _rated(case, part.value, whole.value - part.value):
                return None if of and _rated(case, part.value, of.value) else rate
    return None


def _marked(case: Case, equation: Sum) -> bool:
    return all(field.marked for path in equation.paths if (field := case.schema.field(path)))


def _domain(case: Case, term: Term) -> dict[Decimal, _Amount]:
    """What a term may be, likeliest first."""
    if isinstance(term, Labels):
        options = equations.captioned(case.sheet, term)
        # Tills print a payment with a minus, and a rounding with any sign or none.
        options += [Option(replace(span, values=(-span.value,)), score) for span, score in options if span.value < 1]
    elif term not in case.schema.fields:
        return _columns(case, term)
    elif (claim := case.claims.get(term)) and claim.final:
        return {} if claim.value is None else {claim.value: _Amount(claim.value, 9)}
    else:
        options = _with_parts(case.options[term])
    domain: dict[Decimal, _Amount] = {}
    for span, score in options:
        for value in span.values:
            amount = domain.setdefault(value, _Amount(value, score))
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


def _columns(case: Case, column: str) -> dict[Decimal, _Amount]:
    path = case.schema.holder(column) or ""
    if (claim := case.claims.get(path)) and claim.final:
        cells = equations.amounts(case.schema, {path: claim.value}, column)
        return {sum(cells, Decimal(0)): _Amount(sum(cells, Decimal(0)), 1)} if cells else {}
    domain: dict[Decimal, _Amount] = {}
    for rank, table in enumerate(case.tables.get(path, ())):
        if cells := [span.value for row in table.rows if (span := row.get(column[len(path) + 1 :]))]:
            total = sum(cells, Decimal(0))
            domain.setdefault(total, _Amount(total, -0.3 * rank, table=table))
    return domain


def _prove(
    case: Case, domains: dict[Term, dict[Decimal, _Amount]], known: _Solution, equation: Sum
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


def _errors(case: Case, pools: list[dict[Decimal, _Amount]], unit: Decimal) -> list[Decimal]:
    tables = [amount.table for pool in pools if len(pool) < 9 for amount in pool.values() if amount.table]
    most = int(equations.slack(case.sheet, max((len(table.rows) for table in tables), default=1)) / unit)
    return [unit * k for k in sorted(range(-most, most + 1), key=abs)]


def _likely(pool: dict[Decimal, _Amount]) -> list[_Amount]:
    named = [amount for amount in pool.values() if amount.score > 0]
    return named[:_CAPTIONED] + [amount for amount in pool.values() if amount.score <= 0][:_LARGEST]


def _solution(case: Case, known: _Solution, equation: Sum, amounts: list[_Amount], cost: float) -> _Solution | None:
    pairs = dict(zip(equation.terms, amounts, strict=True))
    new: dict[Term, _Amount] = {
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


def _fill(solution: _Solution, path: str, domain: dict[Decimal, _Amount]) -> Iterator[_Solution]:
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
