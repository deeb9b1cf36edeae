"""A beam search for the printed amounts that satisfy a schema's equations. Captions and proofs make the score."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import product

from pipeline.document import Span
from pipeline.extract.commerce import tax
from pipeline.extract.context import Context
from pipeline.extract.index.money import has_decimals
from pipeline.extract.index.spans import overlap
from pipeline.extract.witnesses.labels import ENOUGH, SLIGHT
from pipeline.extract.witnesses.sums import equations
from pipeline.extract.witnesses.sums.amounts import ECHO, PROOF, Amount, Domain, Solution, Term
from pipeline.schema.markers import Sum

_BEAM = 40
_CAPTIONED, _LARGEST = 6, 10  # How many amounts with a caption, and without one, are tried for a term.
# The more freedom a proof takes, the likelier it is chance. These are what each kind of freedom costs.
_ADJUSTMENT, _ROUNDING = 0.4, 0.6
_UNNAMED_IN_PROOF, _UNNAMED_IN_ECHO, _SEVERAL_UNNAMED = 0.6, 1, 1.5


def solutions(context: Context, groups: list[list[Sum]], domains: Mapping[Term, Domain]) -> list[Solution]:
    """Best first. There is always one, which may take nothing."""
    found = [Solution()]
    for group in groups:
        proved = [
            rated
            for solution, equation in product(found, group)
            for new in _prove(context, domains, solution, equation)
            if (rated := tax.with_rates(context, new))
        ]
        found = [*sorted(proved + found[:-1], key=lambda s: -s.score)[:_BEAM], Solution()]
    for term, domain in domains.items():
        if term in context.schema.fields:
            filled = (new for old in found for new in _fill(old, term, domain))
            found = sorted(filled, key=lambda s: -s.score)[: 4 * _BEAM]
    return found


def _prove(context: Context, domains: Mapping[Term, Domain], known: Solution, equation: Sum) -> Iterator[Solution]:
    """Try the likely amounts for all terms but one, and look that one up."""
    terms, adjustments = equation.terms, equations.adjustments(context.index, equation)
    pools = [{known.taken[t].value: known.taken[t]} if t in known.taken else domains[t] for t in terms]
    if not all(pools):
        return
    free = _term_to_look_up(pools)
    errors = _rounding_errors(context, pools) if equation.must else [Decimal(0)]
    negated, zero = terms[free] in (terms[-1], *equation.subtracted), Decimal(0)
    for others in product(*(_likely(pool) for i, pool in enumerate(pools) if i != free)):
        totals = [amount.value for amount in others]
        totals.insert(free, zero)
        wanted = -equations.gap(equation, totals) if negated else equations.gap(equation, totals)
        if all(amount.named for amount in others):
            matches = list(_near(context, others, pools[free], wanted, adjustments, errors))
        else:
            matches = [(pools[free][wanted], 0)] if wanted in pools[free] else []
        for found, cost in matches:
            if new := _extended(context, known, equation, [*others[:free], found, *others[free:]], cost):
                yield new


def _term_to_look_up(pools: list[Domain]) -> int:
    """The last one that is still open. Of three or more, never the result."""
    eligible = range(len(pools) - 1 if len(pools) > 2 else len(pools))
    return max(reversed(eligible), key=lambda i: len(pools[i]) > 1)


def _near(
    context: Context,
    others: Sequence[Amount],
    pool: Domain,
    wanted: Decimal,
    adjustments: dict[Decimal, int],
    errors: list[Decimal],
) -> Iterator[tuple[Amount, float]]:
    """For each adjustment, the amount that fits with the least rounding, and what that costs."""
    for offset, count in adjustments.items():
        for error in errors:
            found = pool.get(wanted + offset + error)
            if found and (found.named or not count):
                terms = (amount.value for amount in (*others, found) if amount.spans)
                if not equations.plays_two_roles(context.index, offset, terms):
                    yield found, _ADJUSTMENT * count + (_ROUNDING if error else 0)
                break


def _rounding_errors(context: Context, pools: list[Domain]) -> list[Decimal]:
    """Smallest first."""
    unit = equations.slack(context.index, 1)
    tables = [amount.table for pool in pools if len(pool) < 9 for amount in pool.values() if amount.table]
    most = int(equations.slack(context.index, max((len(table.rows) for table in tables), default=1)) / unit)
    return [unit * k for k in sorted(range(-most, most + 1), key=abs)]


def _likely(pool: Domain) -> list[Amount]:
    named = [amount for amount in pool.values() if amount.score > 0]
    return named[:_CAPTIONED] + [amount for amount in pool.values() if amount.score <= 0][:_LARGEST]


def _extended(context: Context, known: Solution, equation: Sum, amounts: list[Amount], cost: float) -> Solution | None:
    """The solution with one more equation that holds, or None where it holds only by chance."""
    pairs = zip(equation.terms, amounts, strict=True)
    new: dict[Term, Amount] = {term: a for term, a in pairs if term not in known.taken and isinstance(term, str)}
    unnamed = {term: amount for term, amount in new.items() if not amount.named and amount.spans}
    three = sum(bool(amount.value) for amount in amounts) > 2
    if _trivial(amounts, three, bool(unnamed)) or _fills_optional(context, unnamed, amounts):
        return None
    if len(equation.paths) < len(amounts) and _backwards(amounts):
        return None
    score = known.score + sum(amount.score for amount in new.values()) + (PROOF if three else ECHO) - cost
    return Solution(score - _unnamed_cost(len(unnamed), three), {**known.taken, **new}, (*known.proofs, equation.terms))


def _unnamed_cost(count: int, three: bool) -> float:
    if not count:
        return 0
    return (_SEVERAL_UNNAMED if count > 1 else 0) + (_UNNAMED_IN_PROOF if three else _UNNAMED_IN_ECHO)


def _trivial(amounts: list[Amount], three: bool, unnamed: bool) -> bool:
    """It begins or ends with zero, uses a printed number twice, or only doubles an amount."""
    if not (amounts[-1].value and amounts[0].value):
        return True
    doubled = unnamed and amounts[0].value == amounts[1].value
    return three and (doubled or not _apart([amount.spans for amount in amounts if amount.spans]))


def _fills_optional(context: Context, unnamed: dict[Term, Amount], amounts: list[Amount]) -> bool:
    """An optional field is not filled by an echo, against its caption, or by another kind of number."""
    optional = (amount for term, amount in unnamed.items() if not context.schema.fields[str(term)].required)
    return any(len(amounts) == 2 or a.score < 0 or _form(a.value) != _form(amounts[-1].value) for a in optional)


def _backwards(amounts: list[Amount]) -> bool:
    """Where signs are open, only their order tells the result from a term."""
    first, last = ([span.line for span in amounts[end].spans] for end in (0, -1))
    return bool(first and last and min(first) >= max(last)) or (amounts[0].value < 0) != (amounts[-1].value < 0)


def _form(value: Decimal) -> tuple[bool, bool]:
    return value < 0, has_decimals(value)


def _apart(printed: list[Sequence[Span]]) -> bool:
    """A printed number plays one role."""
    picks = product(*(spans[:3] for spans in printed))
    return any(not any(overlap(a, b) for i, a in enumerate(pick) for b in pick[:i]) for pick in picks)


def _fill(solution: Solution, path: Term, domain: Domain) -> Iterator[Solution]:
    """A field that no equation reached takes a captioned amount, or none."""
    yield solution
    if path not in solution.taken:
        for amount in [amount for amount in domain.values() if amount.score > SLIGHT][:3]:
            used = [a.spans for a in solution.taken.values() if a.spans and a.value == amount.value]
            if amount.score >= ENOUGH or _apart([*used, amount.spans]):
                yield Solution(solution.score + amount.score, {**solution.taken, path: amount}, solution.proofs)
