"""Whether a claim's features are enough to believe it by itself. `decide.py` applies the answer."""

from collections.abc import Callable
from functools import partial

from pipeline.extract.evidence import Claim
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.guessed_captions import FITTING, NEAR_TIE
from pipeline.extract.witnesses.labels import ENOUGH, PARSED, SLIGHT
from pipeline.problems import Reason, reason
from pipeline.schema import Field

CERTAIN = 0.98
"""From this probability the model may give a name that the page's own signs speak against."""
CONFIDENT = 0.9
"""From here the model's word alone supports a number, a date or an identifier."""
LIKELY = 0.5
"""And from here a name, a category or an absence."""
FORCED = 0.05
"""Below this the grammar chose, not the model."""

_LEAD = 0.55  # How far a value's score must be ahead of any other's.
_LABEL_LEAD = 0.95  # A label within a sentence may speak of another document, so it does not beat a plain weak one.
_OUTCLASSED = 1.5  # No probability makes up for a caption that scores so much less than another value's.
_CONTENDER = 0.6  # The share of the best name's score from which another name is a serious candidate.


def weakness(field: Field, claim: Claim) -> Reason | None:
    """Why the claim is not enough by itself, or None where it is."""
    rule = _RULES[claim.witness]
    return claim.flaw or (rule(field, claim) if rule and claim.features else None)


def helped_by_caption(claim: Claim) -> bool:
    """Whether a believed answer of the model's needed its caption to be believed."""
    facts = claim.features
    return claim.witness == "model" and facts.get("caption_score", 0) > 0 and facts["probability"] < CONFIDENT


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


def _answered(field: Field, claim: Claim) -> Reason | None:
    if field.item:
        return None
    if claim.value is None:
        return _absent_answer(field, claim)
    if field.kind in ("choice", "bool"):
        return _unsure_below(LIKELY, claim)
    if claim.span is None and (field.marked or guessed_captions.kind(field) == "identifier"):
        return reason("model_not_printed", value=claim.value)
    return _marked_answer(field, claim) if field.marked else _plain_answer(field, claim)


def _unsure_below(least: float, claim: Claim) -> Reason | None:
    return None if claim.features["probability"] >= least else reason("model_unsure", value=_shown(claim))


def _absent_answer(field: Field, claim: Claim) -> Reason | None:
    facts = claim.features
    if field.required:
        return reason("missing")
    if facts["probability"] < FORCED and not field.marked:
        return reason("model_forced_absence")
    if facts["probability"] < CONFIDENT and facts["keyed"]:
        return reason("model_unsure_absence")
    if facts["probability"] < CONFIDENT and facts["best_caption_score"] >= (ENOUGH if field.marked else FITTING):
        return reason("model_missed_caption", value=claim.rival)
    if facts["excerpt"] and (not field.marked or facts["keyed"] or facts["stage"] > 0):
        return reason("model_not_in_excerpt")
    return None


def _marked_answer(field: Field, claim: Claim) -> Reason | None:
    score, best = claim.features["caption_score"], claim.features["best_caption_score"]
    if score < 0:
        return reason("model_ruled_out", value=_shown(claim))
    if field.kind != "text":
        return _unsure_below(float("inf") if best - score > _OUTCLASSED else CONFIDENT, claim)
    if claim.features["agrees"]:
        return _unsure_below(FORCED, claim)
    if score > _CONTENDER * best:
        return _unsure_below((LIKELY + CONFIDENT) / 2, claim)
    return _unsure_below(CERTAIN if best else CONFIDENT, claim)


def _plain_answer(field: Field, claim: Claim) -> Reason | None:
    facts, kind = claim.features, guessed_captions.kind(field)
    probability, score, best = facts["probability"], facts["caption_score"], facts["best_caption_score"]
    # A word that happens to stand before a value in a sentence is less of a caption than one on a form.
    if score >= max(best - NEAR_TIE, FITTING) and probability >= (FORCED if facts["set_apart"] else LIKELY):
        return None
    if probability < FORCED and kind != "text":
        return _unsure_below(FORCED, claim)
    insists = probability >= CONFIDENT and facts["stage"] > 0
    if best > max(score + NEAR_TIE, FITTING) and facts["best_set_apart"] and not insists:
        return reason("model_worse_caption", value=_shown(claim), rival=claim.rival)
    if kind in PARSED:
        return _unsure_below(CONFIDENT, claim)
    return _unsure_below(FORCED, claim) if best > FITTING else None


_RULES: dict[str, Callable[[Field, Claim], Reason | None] | None] = {
    "person": None,
    "xml": None,
    "title": None,
    "table": None,
    "layout": None,  # A layout makes no claim that `replay.py` does not believe.
    "labels": partial(_scored, lead=_LABEL_LEAD),
    "party": _scored,
    "currency": _scored,
    "address": _address,
    "sums": _summed,
    "model": _answered,
}
