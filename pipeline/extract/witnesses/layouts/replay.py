"""The layout witness: what a layout's rules give for a new document, and when they are not believed."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple

from pipeline.document import Span
from pipeline.extract.commerce.parties.names import is_name
from pipeline.extract.context import Context
from pipeline.extract.evidence import Claim, Decision, Finding, UsuallyPrinted, Withdrawal, features
from pipeline.extract.hearing import in_turn
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.spans import agree, words
from pipeline.extract.witnesses.labels import ENOUGH
from pipeline.extract.witnesses.layouts.absence import filled_captions
from pipeline.extract.witnesses.layouts.locators import Heading, ValueLocator, heading
from pipeline.extract.witnesses.layouts.rules import (
    ABSENCES,
    MODEL,
    PERSON,
    PROOF,
    XML,
    Given,
    Rule,
    absence_refuted,
    follow,
    sender_of,
)
from pipeline.schema import Field

_PROVEN = 3  # Documents from which a rule stands against a guessed caption.
_OF_ONE_MIND = 0.75  # The share of the rules' weight that a value needs.
_PLACED = ("caption", "near", "only", "among")
_WEIGHTS = {
    "known": 40,
    "constant": 40,
    "caption": 4,
    "beside": 4,
    "within": 4,
    "favourite": 4,
    "near": 1,
    "only": 0.5,
    "among": 0.5,
    "absent": 0.1,
    "blank": 0.1,
}


class _Replay(NamedTuple):
    """What the rules of one teacher agree on."""

    given: Given
    teacher: int
    rules: list[Rule]
    share: float
    """Their part of the weight of all that teacher's rules that give anything."""


def testify(context: Context) -> list[Finding]:
    """Field by field, as a value that one field has taken is no other's."""
    if (layout := context.layout) is None:
        return []
    page, fields = ValueLocator(context.index, layout.static), context.schema.fields
    known = ((fields[path], rules) for path, rules in layout.rules.items() if path in fields)
    return in_turn(context, [partial(_replay_field, page, target, rules) for target, rules in known])


def _replay_field(page: ValueLocator, target: Field, rules: list[Rule], context: Context) -> Iterator[Finding]:
    held, sure = context.decisions.get(target.path), context.sure(target.path)
    if sure and sure.final:
        return
    live = _worth_following(context, target, rules)
    if any(rule.locator[0] == "caption" for rule in live):
        yield UsuallyPrinted(target.path)
    replays = _replays(page, target, live, _favourite(context, held), _captions(page.static, target, live))
    replay = next((each for each in replays if not _outranked(context, target, live, each.teacher, each.given)), None)
    if replay and not _stray(page.static, context, target, rules, replay.given):
        yield from _claim(context, target, live, replay)


def _worth_following(context: Context, target: Field, rules: list[Rule]) -> list[Rule]:
    """Beside a sure witness, not what labels, sums or the model taught, except for a name.

    That a person left the field empty elsewhere counts only where no witness has a value.
    """
    least = PROOF if context.hints.ask_again else MODEL
    if context.sure(target.path) and target.kind != "text":
        least = XML
    found = target.marked and (context.values.get(target.path) is not None or _captioned(context, target))
    return [r for r in rules if r.support and r.teacher >= least and not (found and r.locator[0] == "blank")]


def _captioned(context: Context, target: Field) -> bool:
    return any(candidate.score >= ENOUGH for candidate in context.candidates.get(target.path, ()))


def _claim(context: Context, target: Field, rules: list[Rule], replay: _Replay) -> Iterator[Finding]:
    held, given = context.decisions.get(target.path), replay.given
    if replay.teacher < PERSON and _contradicted(context, target, given):
        return
    if target.kind == "currency" and held and held.span:
        return  # A printed currency outranks every lesson.
    if held and held.value != given.value:
        if held.final:
            yield Withdrawal(target.path, "It was ambiguous, and the layout has another value.")
        elif replay.teacher == PERSON and _overrules(context, target, rules, held, given):
            yield Withdrawal(target.path, "A person has taught the layout otherwise.", by_a_person=True)
    facts = features(
        teacher=replay.teacher,
        support=max(rule.support for rule in replay.rules),
        share=replay.share,
        from_the_model=replay.teacher == MODEL,
        unsure=not any(rule.sure for rule in replay.rules),
    )
    yield Claim(target.path, "layout", given.value, given.span, ("layout",), facts)


def _captions(static: Collection[str], target: Field, rules: list[Rule]) -> list[Heading]:
    """The captions that the rules go by, if one of them is the field's own and not just what stood beside it.

    An optional field's is taken for its own from the first document, as most of the others may lack it.
    """
    most = max((rule.support for rule in rules), default=0)
    enough = 2 if target.required else 1
    named = [(seen, rule.support) for rule in rules if (seen := heading(rule.locator))]
    for column in (False, True):
        known = {seen: support for seen, support in named if seen.column == column}
        if any(seen.text in static or support == most >= enough for seen, support in known.items()):
            return list(known)
    return []


def _stray(static: Collection[str], context: Context, target: Field, rules: list[Rule], given: Given) -> bool:
    """Where a name is missing, its place holds whatever came next: a caption of the layout, or a street."""
    if (
        guessed_captions.kind(target) != "text"
        or not given.span
        or any(r.locator[:2] == ["known", given.value] for r in rules)
    ):
        return False
    party = target.role in ("sender", "recipient")
    return words(given.value) in static or (party and not is_name(context, target, given.span))


def _favourite(context: Context, held: Decision | None) -> Given | None:
    """The name that the page points to, unless it may still be the recipient's."""
    recipient = context.schema.role("recipient")
    if held and held.by == ("page",) and (recipient is None or context.sure(recipient.path)):
        return Given(held.value, held.span)
    return None


def _replays(
    page: ValueLocator, target: Field, rules: list[Rule], favourite: Given | None, captions: list[Heading]
) -> Iterator[_Replay]:
    """What the rules of each teacher give, best-taught first, until some are not nearly of one mind."""
    if absence_refuted(page, target, rules):
        rules = [rule for rule in rules if rule.locator[0] not in ABSENCES]
    for teacher in sorted({rule.teacher for rule in rules}, reverse=True):
        backers: dict[object, list[Rule]] = defaultdict(list)
        first: dict[object, Given] = {}
        for rule in (rule for rule in rules if rule.teacher == teacher):
            if (given := follow(page, target, rule.locator, favourite)) and _in_place(page, rule, given, captions):
                backers[given.value].append(rule)
                first.setdefault(given.value, given)
        if weights := {value: _weight(agreed) for value, agreed in backers.items()}:
            best, total = max(weights, key=weights.__getitem__), sum(weights.values())
            if weights[best] < _OF_ONE_MIND * total:
                return
            yield _Replay(first[best], teacher, backers[best], weights[best] / total)


def _in_place(page: ValueLocator, rule: Rule, given: Given, captions: list[Heading]) -> bool:
    """Where a field is left out, its place holds the next one. So one with `captions` is found only near those."""
    if not (given.span and captions and rule.locator[0] in _PLACED):
        return True
    return any(page.heads(caption, given.span) for caption in captions)


def _weight(rules: list[Rule]) -> float:
    """Rules of one kind tend to fail together, so a caption and a place count for more than two of either."""
    return sum(r.support**2 * _WEIGHTS[r.locator[0]] for r in rules) * len({r.locator[0] for r in rules})


def _outranked(context: Context, target: Field, rules: list[Rule], teacher: int, given: Given) -> bool:
    """Another value's caption suits a plain field better. A few documents may have taught a coincidence."""
    if target.marked or given.span is None or (teacher == PERSON and _taught_here(context, rules)):
        return False
    if any(list(rule.votes.values()).count(teacher) >= _PROVEN for rule in rules if rule.teacher == teacher):
        return False
    guesses = guessed_captions.candidates(context.index, target)
    best = [
        span
        for span, score in guesses
        if score >= max(guesses[0].score - guessed_captions.NEAR_TIE, guessed_captions.FITTING)
    ]
    return bool(best) and not any(agree(given.value, span.value) for span in best)


def _taught_here(context: Context, rules: list[Rule]) -> bool:
    sender = sender_of(context.index.document)
    return any(key.endswith(sender) and vote == PERSON for rule in rules for key, vote in rule.votes.items())


def _contradicted(context: Context, target: Field, given: Given) -> bool:
    """By a caption that rules the value out or gives it to another field, or that has a value said to be absent."""
    if given.value is None:
        return target.marked and _captioned(context, target)
    candidates = context.candidates.get(target.path, []) if target.marked else []
    others = (other for path, other in context.decisions.items() if path != target.path and not other.doubt)
    taken = given.span is not None and any(other.span == given.span and other.by != ("layout",) for other in others)
    return taken or any(candidate.score < 0 and candidate.span == given.span for candidate in candidates)


def _overrules(context: Context, target: Field, rules: list[Rule], held: Decision, given: Given) -> bool:
    """A person's lesson yields to review where the page is plain: a printed code, or another sender's caption."""
    if held.doubt or held.value is None or target.kind == "text":
        return True
    if given.value is not None and given.span is None:
        return False
    own = (candidate for candidate in context.candidates.get(target.path, ()) if candidate.span == held.span)
    return _taught_here(context, rules) or all(candidate.score < ENOUGH for candidate in own)


def replayed_answer(context: Context, target: Field) -> Claim | None:
    """What the layout has from the model alone, unless the model has spoken on this document too."""
    claims = [weighed.claim for weighed in context.claims if weighed.claim.path == target.path]
    answered = any(claim.witness == "model" for claim in claims)
    return None if answered else next((claim for claim in claims if claim.taught_by_the_model), None)


def newly_printed(context: Context, target: Field) -> Span | None:
    """A possible value under a caption that had none in the layout's documents in which the field was empty."""
    layout = context.layout
    rules = [rule for rule in layout.rules.get(target.path, ()) if rule.support] if layout else []
    known = [rule.locator[2] for rule in rules if rule.locator[0] in ABSENCES and rule.locator[2:]]
    if not (layout and known):
        return None
    printed = filled_captions(context.index, target, layout.static)
    return next((span for key, span in printed.items() if all(key not in each for each in known)), None)
