"""The layout witness: what a layout's rules give for a new document, and when they are not believed."""

from collections import defaultdict
from collections.abc import Iterator

from pipeline.extract.case import Case, Claim, agree
from pipeline.extract.commerce.parties.names import is_name
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.spans import words
from pipeline.extract.witnesses.labels import ENOUGH
from pipeline.extract.witnesses.layouts.layout import Layout
from pipeline.extract.witnesses.layouts.locators import Heading, ValueLocator, heading
from pipeline.extract.witnesses.layouts.rules import MODEL, PERSON, XML, Rule, absence_refuted, follow, sender_of
from pipeline.schema import Field

_PROVEN = 3  # Documents from which a rule stands against a guessed caption.
_PLACED = ("caption", "near", "only", "among")
_WEIGHTS = {
    "known": 40,
    "constant": 40,
    "caption": 4,
    "beside": 4,
    "favourite": 4,
    "near": 1,
    "only": 0.5,
    "among": 0.5,
    "absent": 0.1,
}


def testify(case: Case, layout: Layout) -> None:
    surveyor, static = ValueLocator(case.sheet), layout.static
    for path, rules in layout.rules.items():
        target, known = case.schema.fields.get(path), case.claims.get(path)
        # Rules that labels and sums taught only stand in for them, where a caption is misread.
        least = XML if known and not known.doubt else MODEL
        live = [rule for rule in rules if rule.support and rule.standing >= least]
        if target is None or (known and known.final and not known.doubt):
            continue
        if any(rule.locator[0] == "caption" for rule in live):
            case.printed.add(path)
        replays = _replays(surveyor, target, live, _favourite(case, known), _captions(static, live))
        standing, claim = next((r for r in replays if not _outranked(case, target, live, *r)), (0, None))
        if claim is None or _stray(static, case, target, rules, claim):
            continue
        if standing < PERSON and _contradicted(case, target, claim):
            continue
        if target.kind == "currency" and known and known.span:
            continue  # A printed currency outranks every lesson.
        differs = known is not None and known.value != claim.value
        if known and differs and (known.final or (standing == PERSON and _overrules(case, target, live, known, claim))):
            del case.claims[path]
        case.propose(path, claim)
        if standing == MODEL and path in case.claims:
            case.replayed.append(path)


def _captions(static: set[str], rules: list[Rule]) -> list[Heading]:
    """The captions that the rules go by, if one of them is the field's own and not just what stood beside it."""
    most = max((rule.support for rule in rules), default=0)
    named = [(seen, rule.support) for rule in rules if (seen := heading(rule.locator))]
    for column in (False, True):
        known = {seen: support for seen, support in named if seen.column == column}
        if any(seen.text in static or support == most > 1 for seen, support in known.items()):
            return list(known)
    return []


def _stray(static: set[str], case: Case, target: Field, rules: list[Rule], claim: Claim) -> bool:
    """Where a name is missing, its place holds whatever came next: a caption of the layout, or a street."""
    if (
        guessed_captions.kind(target) != "text"
        or not claim.span
        or any(r.locator[:2] == ["known", claim.value] for r in rules)
    ):
        return False
    party = target.role in ("sender", "recipient")
    return words(claim.value) in static or (party and not is_name(case, target, claim.span))


def _favourite(case: Case, known: Claim | None) -> Claim | None:
    """The name that the page points to, unless it may still be the recipient's."""
    recipient = case.schema.role("recipient")
    return known if known and known.by == ["page"] and (recipient is None or case.sure(recipient.path)) else None


def _replays(
    surveyor: ValueLocator, target: Field, rules: list[Rule], favourite: Claim | None, captions: list[Heading]
) -> Iterator[tuple[int, Claim]]:
    """What the rules of each standing give, best-taught first, until some are not nearly of one mind.

    Where a field is left out, its place holds the next one. So a field with `captions` is found only near one of them.
    """
    if absence_refuted(surveyor, target, rules):
        rules = [rule for rule in rules if rule.locator[0] != "absent"]
    for standing in sorted({rule.standing for rule in rules}, reverse=True):
        backers: dict[object, list[Rule]] = defaultdict(list)
        claims: dict[object, Claim] = {}
        for rule in rules:
            if rule.standing == standing and (claim := follow(surveyor, target, rule.locator, favourite)):
                placed = claim.span if captions and rule.locator[0] in _PLACED else None
                if placed and not any(surveyor.heads(caption, placed) for caption in captions):
                    continue
                backers[claim.value].append(rule)
                claims.setdefault(claim.value, claim)
        if weights := {value: _weight(agreed) for value, agreed in backers.items()}:
            best = max(weights, key=weights.__getitem__)
            if weights[best] < 0.75 * sum(weights.values()):
                return
            yield standing, claims[best]


def _weight(rules: list[Rule]) -> float:
    """Rules of one kind tend to fail together, so a caption and a place count for more than two of either."""
    return sum(r.support**2 * _WEIGHTS[r.locator[0]] for r in rules) * len({r.locator[0] for r in rules})


def _outranked(case: Case, target: Field, rules: list[Rule], standing: int, claim: Claim) -> bool:
    """Another value's caption suits a plain field better. A few documents may have taught a coincidence."""
    if target.marked or claim.span is None or (standing == PERSON and _taught_here(case, rules)):
        return False
    if any(list(rule.votes.values()).count(standing) >= _PROVEN for rule in rules if rule.standing == standing):
        return False
    guesses = guessed_captions.hunches(case.sheet, target)
    best = [span for span, score in guesses if score >= max(guesses[0].score - 0.06, guessed_captions.FITTING)]
    return bool(best) and not any(agree(claim, Claim(span.value, span, [])) for span in best)


def _taught_here(case: Case, rules: list[Rule]) -> bool:
    sender = sender_of(case.sheet.document)
    return any(key.endswith(sender) and vote == PERSON for rule in rules for key, vote in rule.votes.items())


def _contradicted(case: Case, target: Field, claim: Claim) -> bool:
    """By a caption that rules the value out or gives it to another field, or that has a value said to be absent."""
    options = case.options.get(target.path, []) if target.marked else []
    if claim.value is None:
        return (
            any(o.score >= ENOUGH for o in options)
            if target.marked
            else bool(guessed_captions.hunches(case.sheet, target))
        )
    others = (other for path, other in case.claims.items() if path != target.path and not other.doubt)
    taken = claim.span is not None and any(other.span == claim.span and other.by != ["layout"] for other in others)
    return taken or any(option.score < 0 and option.span == claim.span for option in options)


def _overrules(case: Case, target: Field, rules: list[Rule], known: Claim, claim: Claim) -> bool:
    """A person's lesson yields to review where the page is plain: a printed code, or another sender's caption."""
    if known.doubt or known.value is None or target.kind == "text":
        return True
    if claim.value is not None and claim.span is None:
        return False
    own = (option for option in case.options.get(target.path, ()) if option.span == known.span)
    return _taught_here(case, rules) or all(option.score < ENOUGH for option in own)
