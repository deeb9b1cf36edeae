"""The one place that decides: only here does a field get its value, and only here is a doubt set or cleared.

`weigh` takes in what witnesses found, `judge` runs the checks on the result, and `reopen` doubts what a failed check
implicates. Each returns something new and changes nothing.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from pipeline.extract import support
from pipeline.extract.checks import CHECKS
from pipeline.extract.checks.ambiguous import ambiguity
from pipeline.extract.checks.draft import Draft
from pipeline.extract.commerce import tax
from pipeline.extract.context import Context, Witness
from pipeline.extract.evidence import (
    Claim,
    Decision,
    Finding,
    Ranking,
    TableReadings,
    UsuallyPrinted,
    Veto,
    WeighedClaim,
    Withdrawal,
    objections,
)
from pipeline.extract.index.spans import agree, overlap
from pipeline.extract.witnesses.sums import equations
from pipeline.problems import Reason, reason
from pipeline.record import Problem
from pipeline.schema import Field
from pipeline.schema.markers import Sum

_BEYOND_QUESTION = ("person", "xml")
_NOT_AN_ANSWER = ("model_none_offered", "model_not_in_excerpt")  # The question was at fault, not the model.


class Precedence(NamedTuple):
    name: str
    applies: Callable[[Decision, Decision], bool]
    result: Callable[[Decision, Decision], Decision]


def _united(*witnesses: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(witnesses))


def _merged(held: Decision, new: Decision) -> Decision:
    """Witnesses that agree add up, and one that is sure clears the other's doubt."""
    both = replace(held, by=_united(*held.by, *new.by), span=held.span or new.span, cells=held.cells or new.cells)
    if held.final or not held.doubt:
        return both
    return replace(both, doubt=new.doubt, final=new.final)


def _disputed(held: Decision, new: Decision) -> Decision:
    return replace(held, doubt=reason("witnesses_disagree", first=held, second=new))


PRECEDENCE = (
    Precedence("agrees with an earlier claim", lambda held, new: agree(held.value, new.value), _merged),
    Precedence("yields to a final value", lambda held, new: held.final, lambda held, new: held),
    Precedence("disputes a sure value", lambda held, new: not held.doubt and not new.doubt, _disputed),
    Precedence("yields to a sure value", lambda held, new: not held.doubt, lambda held, new: held),
    Precedence("replaces a doubtful value", lambda held, new: not new.doubt or new.final, lambda held, new: new),
    Precedence("replaces a doubtful absence", lambda held, new: held.value is None, lambda held, new: new),
    Precedence("yields to an earlier value", lambda held, new: True, lambda held, new: held),
)
"""What a new claim does to the value that a field holds. The first row that applies counts."""


def weigh(context: Context, findings: Iterable[Finding]) -> Context:
    """The context with these findings taken in, in order."""
    for found in findings:
        match found:
            case Claim():
                context = _weigh_claim(context, found)
            case Ranking(path, candidates, by_caption_alone):
                captioned = {**context.captioned, path: candidates} if by_caption_alone else context.captioned
                context = replace(context, candidates={**context.candidates, path: candidates}, captioned=captioned)
            case TableReadings(path, tables):
                context = replace(context, tables={**context.tables, path: tables})
            case UsuallyPrinted(path):
                context = replace(context, usually_printed=context.usually_printed | {path})
            case Withdrawal(path):
                context = replace(_without(context, path), withdrawals=(*context.withdrawals, found))
            case Veto():
                context = replace(context, vetoes=(*context.vetoes, found))
    return context


def hear(context: Context, witnesses: Iterable[Witness]) -> Context:
    """The context after these witnesses, of which each sees what those before it found."""
    for witness in witnesses:
        context = weigh(context, witness(context))
    return context


def in_turn(context: Context, steps: Iterable[Witness]) -> list[Finding]:
    """The findings of a witness that works in steps, of which each rests on what those before it found."""
    findings: list[Finding] = []
    for step in steps:
        found = list(step(context))
        context = weigh(context, found)
        findings += found
    return findings


def _weigh_claim(context: Context, claim: Claim) -> Context:
    field, held = context.schema.fields[claim.path], context.decisions.get(claim.path)
    new = _alone(field, claim)
    if held and new.model_doubted:
        held = replace(held, model_doubted=True)
    if claim.features.get("superseded"):
        outcome, decision = "yields to another part of the text", held
    elif claim.witness != "person" and context.barred(field, claim.value):
        outcome, decision = "is the recipient's or your own", held
    elif held is None:
        outcome, decision = "is the first claim", new
    else:
        row = next(row for row in PRECEDENCE if row.applies(held, new))
        outcome, decision = row.name, row.result(held, new)
    decisions = {**context.decisions, claim.path: decision} if decision else context.decisions
    return replace(context, decisions=decisions, claims=(*context.claims, WeighedClaim(claim, new.doubt, outcome)))


def _alone(field: Field, claim: Claim) -> Decision:
    """What a claim would decide if it were the only one."""
    if claim.witness in _BEYOND_QUESTION:
        return Decision(claim.value, claim.span, claim.by, final=True)
    weak, ambiguous = support.weakness(field, claim), ambiguity(claim)
    return Decision(
        claim.value,
        claim.span,
        (*claim.by, "labels") if not weak and support.helped_by_caption(claim) else claim.by,
        doubt=ambiguous or weak,
        final=bool(ambiguous and not weak),  # The place is right, and no witness can say how to read it.
        cells=claim.cells,
        columns=claim.table.columns if claim.table else None,
        model_doubted=claim.witness == "model" and weak is not None and weak.code not in _NOT_AN_ANSWER,
    )


def _with(context: Context, changed: Mapping[str, Decision]) -> Context:
    return replace(context, decisions={**context.decisions, **changed}) if changed else context


def _without(context: Context, path: str) -> Context:
    return replace(context, decisions={other: held for other, held in context.decisions.items() if other != path})


def restore(context: Context, withheld: Mapping[str, Decision]) -> Context:
    """The context with the values that an audit took back, except where the model has given a sure one."""
    return _with(context, {path: decision for path, decision in withheld.items() if not context.sure(path)})


@dataclass(frozen=True)
class Judgement:
    """What the record would be if no more were asked."""

    draft: Draft
    doubts: list[Problem]
    """They stand until a person gives their field."""
    problems: list[Problem]
    """The doubts, and what is invalid."""
    warnings: list[Problem]
    illegible: list[str]


def judge(context: Context) -> Judgement:
    """The decisions as a whole: what the sums prove, which guesses are dropped, and what the checks veto."""
    context = _with(context, tax.signed_like_the_total(context))
    for equation in context.schema.declared(Sum):
        context = _with(context, _proved(context, equation))
    context = _drop_guesses(_with(context, dict(_used_twice(context))))
    draft = Draft.of(context)
    for check in CHECKS:
        for veto in list(check(draft)):
            context = _vetoed(context, veto)
        draft = draft if context.decisions is draft.context.decisions else Draft.of(context)
    return _judgement(context, draft)


def _judgement(context: Context, draft: Draft) -> Judgement:
    doubts = [held.doubt.about(path) for path, held in context.decisions.items() if held.doubt]
    empty = {doubt["field"] for doubt in doubts if draft.values[doubt["field"] or ""] is None}
    doubts += objections(context.vetoes, "conflict")
    invalid = [
        problem for problem in objections(context.vetoes, "invalid") if problem["field"] not in empty
    ]  # Its doubt says why.
    illegible = [problem["field"] or "" for problem in objections(context.vetoes, "illegible")]
    return Judgement(draft, doubts, doubts + invalid, objections(context.vetoes, "warning"), illegible)


def _proved(context: Context, equation: Sum) -> dict[str, Decision]:
    """Where three printed amounts add up and one of them is sure, that supports the model's choice of the others."""
    found = ((path, context.decisions.get(path)) for path in equation.paths)
    terms = {path: term for path, term in found if term and term.value and term.span}
    unsure = [term for term in terms.values() if term.doubt]
    if len(terms) < 3 or not 0 < len(unsure) < len(terms) or any(t.by[0] != "model" or t.final for t in unsure):
        return {}
    if not equations.holds(context.index, context.schema, context.values, equation):
        return {}
    return {path: replace(term, doubt=None, by=_united(*term.by, "sums")) for path, term in terms.items()}


def _used_twice(context: Context) -> Iterator[tuple[str, Decision]]:
    """A caption cannot support an unsure model in giving one printed value for two fields."""
    kinds = {path: field.kind for path, field in context.schema.fields.items() if field.kind in ("number", "date")}
    spans = {path: held.span for path, held in context.decisions.items() if held.span and path in kinds}
    for path, span in spans.items():
        held = context.decisions[path]
        if held.by != ("model", "labels") or held.doubt:
            continue
        twin = next((other for other in spans if other != path and overlap(span, spans[other])), None)
        if twin and len(context.index.locate(kinds[path], held.value)) == 1:
            yield path, replace(held, doubt=reason("value_used_twice", value=span.text, other=twin))


def _dispensable(context: Context, path: str) -> bool:
    field = context.schema.fields[path]
    return field.marked and not field.item and not context.matters(field)


def _left_empty(context: Context, path: str, doubt: Reason) -> Context:
    warning = Veto(path, reason("left_empty", cause=doubt.message), "warning")
    return weigh(_without(context, path), [warning] if context.decisions[path].span else [])


def _drop_guesses(context: Context) -> Context:
    """Small models fill optional fields, so a guess that nothing supports is no value."""
    for path, held in context.decisions.items():
        if held.doubt and not (held.final or held.contested) and _dispensable(context, path):
            context = _left_empty(context, path, held.doubt)
    return context


def _vetoed(context: Context, veto: Veto) -> Context:
    if veto.path and veto.effect == "illegible" and _dispensable(context, veto.path):
        return _left_empty(context, veto.path, veto.reason)
    if veto.path and veto.effect in ("doubt", "illegible"):
        context = _with(context, {veto.path: replace(context.decisions[veto.path], doubt=veto.reason)})
    return weigh(context, [veto])


def reopen(context: Context, judgement: Judgement) -> Context:
    """The context with doubt cast on each implicated value that rests on one word: the model's, or a layout's.

    What OCR may have misread becomes final, as no question can make the print clearer.
    """
    context = _with(context, {path: replace(context.decisions[path], final=True) for path in judgement.illegible})
    for path, problem in implicated(judgement):
        held = context.decisions.get(path)
        if held is None or held.final or held.doubt:
            continue
        if held.by[0] == "model" or (held.by == ("layout",) and problem["field"] is not None):
            doubt, contested = Reason(problem["code"], problem["message"]), held.contested or held.value is not None
            context = _with(context, {path: replace(held, doubt=doubt, contested=contested)})
    return context


def implicated(judgement: Judgement) -> Iterator[tuple[str, Problem]]:
    """Each problem with each field that may be its cause: its own, or any term of a sum that leads to its own."""
    schema, stated = judgement.draft.context.schema, judgement.draft.stated
    for problem in judgement.problems:
        at = problem["field"]
        own = [path for path in schema.fields if at is None or f"{at}.".startswith(f"{path}.")]
        sums = [equation for equation in schema.declared(Sum) if equation.must and at == equation.paths[-1]]
        terms = [path for equation in sums for path in equation.paths if path in stated]
        yield from ((path, problem) for path in own + terms)
