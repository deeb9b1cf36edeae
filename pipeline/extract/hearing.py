"""Hear the witnesses in turn, and keep the value that their rules favour so far.

A later witness builds on an earlier one: the currency stands beside the total, and the recipient is not the sender. The
favourite is one more piece of evidence for the scorer, which has the last word. Only a person and XML are final.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from pipeline.extract import support
from pipeline.extract.checks.ambiguous import ambiguity
from pipeline.extract.context import Context, Witness
from pipeline.extract.evidence import (
    WITHDRAWN,
    Claim,
    Decision,
    Finding,
    Ranking,
    TableReadings,
    UsuallyPrinted,
    Veto,
    WeighedClaim,
    Withdrawal,
)
from pipeline.extract.index.spans import agree
from pipeline.problems import reason
from pipeline.schema import Field

_BEYOND_QUESTION = ("person", "xml")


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
"""What a new claim does to the value that the rules favour. The first row that applies counts."""


def weigh(context: Context, findings: Iterable[Finding]) -> Context:
    """The context with these findings taken in, in order."""
    for found in findings:
        match found:
            case Claim():
                context = _weigh_claim(context, found)
            case Ranking(path, candidates, by_caption_alone):
                captioned = {**context.captioned, path: candidates} if by_caption_alone else context.captioned
                context = context.changed(candidates={**context.candidates, path: candidates}, captioned=captioned)
            case TableReadings(path, tables):
                context = context.changed(tables={**context.tables, path: tables})
            case UsuallyPrinted(path):
                context = context.changed(usually_printed=context.usually_printed | {path})
            case Withdrawal():
                context = _withdraw(context, found)
            case Veto():
                context = context.changed(vetoes=(*context.vetoes, found))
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


def _withdraw(context: Context, withdrawal: Withdrawal) -> Context:
    path = withdrawal.path
    return context.changed(
        decisions={other: held for other, held in context.decisions.items() if other != path},
        claims=tuple(each._replace(outcome=WITHDRAWN) if each.claim.path == path else each for each in context.claims),
        withdrawals=(*context.withdrawals, withdrawal),
    )


def _weigh_claim(context: Context, claim: Claim) -> Context:
    field, held = context.schema.fields[claim.path], context.decisions.get(claim.path)
    new = _alone(field, claim)
    if claim.features.get("superseded"):
        outcome, decision = "yields to another part of the text", held
    elif (claim.witness == "model" and not field.item) or (claim.taught_by_the_model and context.sure(claim.path)):
        outcome, decision = "is left to the scorer", held
    elif claim.witness != "person" and context.barred(field, claim.value):
        outcome, decision = "is the recipient's or your own", held
    elif held is None or claim.features.get("corrects"):
        outcome, decision = "is the first claim", new
    else:
        row = next(row for row in PRECEDENCE if row.applies(held, new))
        outcome, decision = row.name, row.result(held, new)
    decisions = {**context.decisions, claim.path: decision} if decision else context.decisions
    return context.changed(decisions=decisions, claims=(*context.claims, WeighedClaim(claim, new.doubt, outcome)))


def _alone(field: Field, claim: Claim) -> Decision:
    """What a claim would decide if it were the only one."""
    if claim.witness in _BEYOND_QUESTION:
        return Decision(claim.value, claim.span, claim.by, final=True, confidence=1)
    weak, ambiguous = support.weakness(field, claim), ambiguity(claim)
    return Decision(
        claim.value,
        claim.span,
        claim.by,
        doubt=ambiguous or weak,
        final=bool(ambiguous and not weak),  # The place is right, and no witness can say how to read it.
        cells=claim.cells,
        columns=claim.table.columns if claim.table else None,
    )
