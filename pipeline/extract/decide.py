"""The one place that decides: each field takes its likeliest value, the checks veto, and what is too unsure is doubted.

A record is accepted when nothing vetoes it and its confidence, the product of its fields', reaches `min_confidence`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import prod

from pipeline.document import Span
from pipeline.extract.checks import CHECKS
from pipeline.extract.checks.ambiguous import two_readings
from pipeline.extract.checks.draft import Draft
from pipeline.extract.commerce import tax
from pipeline.extract.context import Context
from pipeline.extract.evidence import Decision, Veto, objections
from pipeline.extract.hearing import weigh
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.money import has_decimals
from pipeline.extract.index.spans import agree, overlap
from pipeline.extract.score import scorer
from pipeline.extract.score.options import REST, Option
from pipeline.extract.score.scorer import Scored
from pipeline.extract.witnesses.layouts import replay
from pipeline.problems import Reason, reason
from pipeline.record import Problem
from pipeline.schema import Field
from pipeline.schema.markers import Sum
from pipeline.values.base import DIGIT

_BORNE_OUT = 0.5  # The probability from which the page alone is a second witness beside the model.
_EXACT_SHARE = 0.25  # Of the doubt that a record may have, how much may lie with its numbers, dates and codes.
_BY = ("scorer",)
_CATEGORIES = ("bool", "choice")
_SURE_SENDER = 0.9  # The probability from which the scorer alone may name the sender.
_RIVAL = 0.1  # The share of the doubt that another value must have to be worth naming.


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
    confidence: float


def judge(context: Context) -> Judgement:
    """`context` holds what the witnesses said. The Judgement's own holds the decisions."""
    chosen = {path: _choose(context, field) for path, field in context.schema.fields.items()}
    context = replace(context, decisions=chosen)
    draft = _checked(_with(context, tax.signed_like_the_total(context)))
    context = draft.context
    unsure = too_unsure(context, context.hints.min_confidence)
    context = _with(context, {path: _doubted(context.schema.fields[path], context.decisions[path]) for path in unsure})
    doubts = [held.doubt.about(path) for path, held in context.decisions.items() if held.doubt]
    empty = {doubt["field"] for doubt in doubts if draft.values[doubt["field"] or ""] is None}  # Each doubt says why.
    doubts += objections(context.vetoes, "conflict")
    invalid = [problem for problem in objections(context.vetoes, "invalid") if problem["field"] not in empty]
    illegible = [veto.path for veto in context.vetoes if veto.effect == "illegible" and veto.path]
    warnings, confidence = objections(context.vetoes, "warning"), _together(context.decisions)
    return Judgement(replace(draft, context=context), doubts, doubts + invalid, warnings, illegible, confidence)


def _checked(context: Context) -> Draft:
    """The draft whose context has every check's vetoes."""
    draft = Draft.of(context)
    for check in CHECKS:
        for veto in list(check(draft)):
            context = _vetoed(context, veto)
        draft = draft if context.decisions is draft.context.decisions else Draft.of(context)
    return replace(draft, context=context)


def _choose(context: Context, field: Field) -> Decision:
    held = context.decisions.get(field.path)
    if held and held.confidence is not None:
        return held
    if held is None and field.marked and not field.required and context.from_xml:
        return Decision(None, None, _BY, confidence=1)  # What neither XML nor a rule gives is not there.
    ranking = scorer.ranked(context, field)
    if field.item:
        return replace(held or Decision(None, None, _BY), confidence=ranking[0].probability)
    ranking = [each for each in ranking if not _far_fetched(field, each)]
    if not (field.marked or context.hints.weights.added(context.schema, field)):
        ranking = _answer_before_absence(ranking)
    if ranking[0].option.value is REST:
        return Decision(None, None, _BY, confidence=0)
    return _likeliest(context, field, ranking)


def _far_fetched(field: Field, scored: Scored) -> bool:
    """For a marked field, an unlikely value that no witness names is worse than none."""
    option = scored.option
    unnamed = option.value is not REST and "unnamed" in option.page and not option.by
    return field.marked and unnamed and scored.probability < _BORNE_OUT


def _answer_before_absence(ranking: list[Scored]) -> list[Scored]:
    """A page cannot show that a worked-out value is absent, so the model's stands, with its low confidence."""
    answer = next((each for each in ranking if each.option.model), None)
    if answer is None or ranking[0].option.value is not None:
        return ranking
    return [answer, *(each for each in ranking if each is not answer)]


def _likeliest(context: Context, field: Field, ranking: list[Scored]) -> Decision:
    best = ranking[0]
    value, span, by = best.option.value, best.option.span, tuple(best.option.by) or _BY
    if scorer.is_summary(field, best.option):
        return Decision(value, span, by)
    confidence = sum(each.probability for each in ranking if scorer.one_name(field, each.option.value, value))
    final = (span and two_readings(span)) or _unconfirmed(context, field, best)
    doubt = final or _unfounded(field, best.option, context.decisions.get(field.path))
    doubt = doubt or _guessed(context, field, best) or _overlooked(context, field, best.option)
    rival = _rival(field, ranking, confidence)
    return Decision(value, span, by, doubt, final=bool(final), confidence=confidence, rival=rival)


def _unfounded(field: Field, option: Option, favourite: Decision | None) -> Reason | None:
    """A marked value must be printed. One that fails a sum, or that sure rules dispute, needs the model too."""
    if option.model:
        unprinted = not (option.span or option.value is None or field.kind in _CATEGORIES)
        lone = field.marked and option.by == ["model"]
        return reason("model_not_printed", value=option.value) if lone and unprinted else None
    if "sums, unproved" in option.page:
        return reason("unproved_amount", value=option.value)
    doubt = favourite.doubt if favourite else None
    return doubt if doubt and doubt.code == "witnesses_disagree" else None


def _guessed(context: Context, field: Field, best: Scored) -> Reason | None:
    """Until a field has been taught, a guess needs a second witness.

    That is a caption which only resembles a plain field's name, or a sender that nothing is sure of.
    """
    option = best.option
    if option.value is None or option.model or context.hints.weights.added(context.schema, field):
        return None
    guess = field.role == "sender" and _unsure_sender(context, field, best) if field.marked else not option.by
    return reason("only_guessed", value=option.span.text if option.span else option.value) if guess else None


def _unsure_sender(context: Context, field: Field, best: Scored) -> bool:
    """Where no recipient has been found, the one address on the page may be theirs, however likely it looks."""
    if (sure := context.sure(field.path)) and agree(sure.value, best.option.value):
        return False
    recipient = context.schema.role("recipient")
    return best.probability < _SURE_SENDER or bool(recipient and not context.values.get(recipient.path))


def _overlooked(context: Context, field: Field, option: Option) -> Reason | None:
    """A field that a layout's documents have left empty needs a look once one of them prints something new."""
    new = replay.newly_printed(context, field) if option.value is None and not option.model else None
    return reason("missed_value", value=new.text) if new else None


def _unconfirmed(context: Context, field: Field, best: Scored) -> Reason | None:
    """A person confirms what rests on the model alone and has a rival, where a layout would repeat a mistake.

    So too where the server gives no probabilities, without which a model's wrong answers look like its right ones.
    """
    option, span = best.option, best.option.span
    if doubt := _asked_enough(context, field, option):
        return doubt
    if _borne_out(best) or not (span and option.model and _has_a_rival(context, field, span)):
        return None
    if context.layout and len(context.layout.documents) > 1:
        return reason("unconfirmed_layout", value=span.text)
    return reason("model_unscored", value=span.text) if "model, probability unknown" in option.model else None


def _asked_enough(context: Context, field: Field, option: Option) -> Reason | None:
    """On the layout's other documents the model stayed unsure, or went against what the page suggests here."""
    if field.marked or not (answer := replay.replayed_answer(context, field)):
        return None
    if option.by == ["layout"] and answer.features["unsure"]:
        return reason("unconfirmed_layout", value=option.span.text if option.span else "empty")
    if answer.span and option.span and not (option.by or context.hints.weights.added(context.schema, field)):
        return reason("close_rival", value=option.span.text, rival=answer.span.text)
    return None


def _borne_out(best: Scored) -> bool:
    known_to_the_page = best.option.described or "unnamed" not in best.option.page
    return (known_to_the_page and best.without_the_model >= _BORNE_OUT) or "favourite of the rules" in best.option.page


def _alone_under_its_caption(context: Context, field: Field, own: Span) -> bool:
    """Its caption suits a plain field best, and what shares that is another field's, as the end of a period is."""
    if field.marked or not (candidates := context.candidates.get(field.path)):
        return False
    least = max(candidates[0].score - guessed_captions.NEAR_TIE, guessed_captions.FITTING)
    best = [span for span, score in candidates if score >= least]
    others = [weighed.claim.value for weighed in context.claims if weighed.claim.path != field.path]
    free = {span.value for span in best if not overlap(span, own)}.difference(own.values)
    return any(overlap(span, own) for span in best) and all(value in others for value in free)


def _has_a_rival(context: Context, field: Field, own: Span) -> bool:
    """Another value of its kind, and for money other money."""
    if _alone_under_its_caption(context, field, own):
        return False
    if (kind := guessed_captions.kind(field)) == "text":
        return True
    others = [span for span in context.index.spans(kind) if span.values != own.values and not overlap(span, own)]
    if kind == "number" and has_decimals(own.value):
        return any(has_decimals(span.value) for span in others)
    return bool(others)


def _rival(field: Field, ranking: list[Scored], confidence: float) -> str:
    value = ranking[0].option.value
    others = (each for each in ranking[:-1] if not scorer.one_name(field, each.option.value, value))
    second = next(others, None)
    if second is None or second.option.value is None or second.probability < _RIVAL * (1 - confidence):
        return ""
    return second.option.span.text if second.option.span else str(second.option.value)


def too_unsure(context: Context, bar: float) -> list[str]:
    """The fields that keep a record from being accepted. A wrong number costs more than a name, so has a higher bar."""
    fields, decisions = context.schema.fields, context.decisions
    exact = {path: held for path, held in decisions.items() if _is_exact(fields[path], held.value)}
    return list(dict.fromkeys([*_below(exact, 1 - _EXACT_SHARE * (1 - bar)), *_below(decisions, bar)]))


def _is_exact(field: Field, value: object) -> bool:
    """A number, a date, a category or a code, as against words, a list or an absence."""
    words = field.kind == "text" and (" " in str(value) or not DIGIT.search(str(value)))
    return not (words or field.item or value is None)


def _below(decisions: Mapping[str, Decision], bar: float) -> list[str]:
    """The fewest fields that keep these below the bar, least sure first.

    The others leave half of the allowed doubt to spare, so that settling these lifts the record and its like over it.
    """
    rest = dict(decisions)
    found: list[str] = []
    while rest and _together(rest) < ((1 + bar) / 2 if found else bar):
        found.append(min(rest, key=lambda path: _together({path: rest[path]})))
        del rest[found[-1]]
    return found


def _together(decisions: Mapping[str, Decision]) -> float:
    return prod(held.confidence for held in decisions.values() if held.confidence is not None)


def _doubted(field: Field, held: Decision) -> Decision:
    return held if held.doubt else replace(held, doubt=_why_unsure(field, held))


def _why_unsure(field: Field, held: Decision) -> Reason:
    if held.value is None and field.required:
        return reason("missing")
    if field.item:
        return reason("unsure_rows" if held.value else "unsure_absence")
    if held.value is None:
        return reason("missed_value", value=held.rival) if held.rival else reason("unsure_absence")
    shown = held.span.text if held.span else held.value
    if held.rival:
        return reason("close_rival", value=shown, rival=held.rival)
    printed = held.span or field.kind in _CATEGORIES or "model" not in held.by
    return reason("weak_support" if printed else "model_not_printed", value=shown)


def _with(context: Context, changed: Mapping[str, Decision]) -> Context:
    return replace(context, decisions={**context.decisions, **changed}) if changed else context


def _vetoed(context: Context, veto: Veto) -> Context:
    if veto.path and veto.effect in ("doubt", "illegible"):
        held = context.decisions[veto.path]
        context = _with(context, {veto.path: replace(held, doubt=veto.reason, final=veto.effect == "illegible")})
    return weigh(context, [veto])


def implicated(judgement: Judgement) -> Iterator[tuple[str, Problem]]:
    """Each problem with each field that may be its cause: its own, or any term of a sum that leads to its own."""
    schema, values = judgement.draft.context.schema, judgement.draft.values
    for problem in judgement.problems:
        at = problem["field"]
        own = [path for path in schema.fields if at is None or f"{at}.".startswith(f"{path}.")]
        failed = problem.get("code") == "sum_fails"
        sums = [equation for equation in schema.declared(Sum) if failed and at == equation.paths[-1]]
        terms = [path for equation in sums for path in equation.paths if values.get(path) is not None]
        yield from ((path, problem) for path in own + terms)
