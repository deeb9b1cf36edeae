"""Whether a rule is sure of its own claim. Later witnesses build only on what is, and the scorer weighs the answer."""

from collections.abc import Callable
from functools import partial

from pipeline.extract.evidence import Claim
from pipeline.extract.witnesses.labels import ENOUGH, SLIGHT
from pipeline.problems import Reason, reason
from pipeline.schema import Field

_LEAD = 0.55  # How far a value's score must be ahead of any other's.
_LABEL_LEAD = 0.95  # A label within a sentence may speak of another document, so it does not beat a plain weak one.


def weakness(field: Field, claim: Claim) -> Reason | None:
    """Why the claim is not enough by itself, or None where it is."""
    rule = _RULES[claim.witness]
    return claim.flaw or (rule(field, claim) if rule and claim.features else None)


def _shown(claim: Claim) -> object:
    return claim.span.text if claim.span else claim.value


def _scored(field: Field, claim: Claim, lead: float = _LEAD) -> Reason | None:
    facts = claim.features
    if facts["rival_score"] > 0 and facts["lead"] < lead:
        return reason("close_rival", value=_shown(claim), rival=claim.rival)
    return None if facts["caption_score"] >= ENOUGH else reason("weak_support", value=_shown(claim))


def _summed(field: Field, claim: Claim) -> Reason | None:
    """Sums coincide, so it takes a caption or a second proof, and no solution nearly as good with another value."""
    facts = claim.features
    if facts["included_tax"]:
        return None
    if claim.rival and facts["lead"] < _LEAD:
        return reason("close_rival", value=claim.value, rival=claim.rival)
    grounds = facts["proofs"] + (facts["caption_score"] > SLIGHT)
    if not (facts["caption_score"] >= ENOUGH or facts["anchored"] or grounds > 1):
        return reason("weak_support", value=claim.value)
    return reason("unproved_amount", value=claim.value) if facts["unproved"] else None


def _address(field: Field, claim: Claim) -> Reason | None:
    whole = claim.features["postcode"] or 1 < claim.features["lines"] < 6
    return None if whole else reason("incomplete_address", value=_shown(claim))


_RULES: dict[str, Callable[[Field, Claim], Reason | None] | None] = {
    "person": None,
    "xml": None,
    "title": None,
    "table": None,
    "standard": None,
    "layout": None,  # A layout makes no claim that `replay.py` does not believe.
    "labels": partial(_scored, lead=_LABEL_LEAD),
    "party": _scored,
    "currency": _scored,
    "address": _address,
    "sums": _summed,
    "model": None,
}
