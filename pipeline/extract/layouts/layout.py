"""One layout: its rules, how it replays them, and how a reading teaches it."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pipeline import values
from pipeline.document import Document, Span
from pipeline.extract import hunches
from pipeline.extract.case import Case, Claim, agree
from pipeline.extract.labels import ENOUGH
from pipeline.extract.layouts.locators import Heading, Locator, Surveyor, heading
from pipeline.extract.parties.names import is_name
from pipeline.extract.people import revive
from pipeline.extract.sheet import Sheet, same, words
from pipeline.schema import Field

MODEL, AUDIT, PROOF, XML, PERSON = range(1, 6)
TEACHERS = {MODEL: "the model", AUDIT: "an audit", PROOF: "labels or sums", XML: "XML", PERSON: "a person"}

_MOST_VOTES, _MOST_RULES, _MOST_SENDERS = 8, 60, 200
_PROVEN = 3  # Documents from which a rule stands against a guessed caption.
_SIGNS = re.compile(r"(?:@|www\.)[\w.-]+\w|\b[A-Z]{2} ?\d{2}[\dA-Z ]{6,30}\d\b|(?:\+|\()\d[\d ()./-]{7,}\d")
_CODED = re.compile(r"(?:^|  )([^\W\d][^\d:]{1,30}?)(?:: +|  )[\w/#-]*\d[\w/-]*(?=$|  )")
_PLACED = ("caption", "near", "only", "among")
_NUMERIC_DATE = re.compile(r"(\d\d?)[./-](\d\d?)[./-]\d{2,4}")


@dataclass
class Rule:
    locator: Locator
    votes: dict[str, int]
    """By document and sender: its teacher's standing, negative where the rule gave another value."""

    @property
    def standing(self) -> int:
        return max(map(abs, self.votes.values()))

    @property
    def support(self) -> int:
        """How many documents bear it out, or 0 while it is not to be used. Only its best teachers count."""
        votes, standing = list(self.votes.values()), self.standing
        pro, con = votes.count(standing), votes.count(-standing)
        return sum(vote > 0 for vote in votes) if pro > 2 * con and pro >= (2 if standing == MODEL else 1) else 0

    def voted(self, document: str, vote: int) -> "Rule":
        votes = sorted((self.votes | {document: vote}).items(), key=lambda pair: abs(pair[1]))
        return Rule(self.locator, dict(votes[-_MOST_VOTES:]))


def _lasting(sign: str) -> bool:
    """Not a period in brackets or a serial number, which change from one document to the next."""
    if sign[0].isupper():
        return any(values.check_digits(kind, sign.replace(" ", "")) for kind in ("iban", "tax_id"))
    return sign[0] != "(" or not values.find("date", sign)


def sender_of(document: Document) -> str:
    """Tells senders apart by the addresses and numbers they print, or else, with a "?", by their first words."""
    signs = sorted(set(filter(_lasting, _SIGNS.findall(document.text[:3000] + document.text[-3000:]))))
    opening = document.lines[0].cells[0].text if document.lines else ""
    return f"{zlib.crc32(repr(signs or opening).encode()):x}" + ("" if signs else "?")


@dataclass
class Layout:
    id: str
    marks: dict[str, int] = field(default_factory=dict)
    """Captions, with how many of `documents` print each."""
    documents: list[str] = field(default_factory=list)
    rules: dict[str, list[Rule]] = field(default_factory=dict)
    columns: dict[str, dict[str, Any]] = field(default_factory=dict)
    senders: dict[str, dict[str, str]] = field(default_factory=dict)
    """Each sender's conventions."""
    replays: int = 0

    @property
    def core(self) -> set[str]:
        return {mark for mark, count in self.marks.items() if count > 0.6 * len(self.documents)}

    @property
    def static(self) -> set[str]:
        return {mark.partition("@")[0] for mark in self.core}

    def conventions(self, document: Document) -> values.Conventions | None:
        known: dict[str, Any] | None = self.senders.get(sender_of(document)) if self.senders else None
        return values.Conventions(**known) if known else None

    def testify(self, case: Case) -> None:
        surveyor = Surveyor(case.sheet)
        for path, rules in self.rules.items():
            target, known = case.schema.fields.get(path), case.claims.get(path)
            # Rules that labels and sums taught only stand in for them, where a caption is misread.
            least = XML if known and not known.doubt else MODEL
            live = [rule for rule in rules if rule.support and rule.standing >= least]
            if target is None or (known and known.final and not known.doubt):
                continue
            if any(rule.locator[0] == "caption" for rule in live):
                case.printed.add(path)
            replays = _replays(surveyor, target, live, _favourite(case, known), self._captions(live))
            standing, claim = next((r for r in replays if not _outranked(case, target, live, *r)), (0, None))
            if claim is None or self._stray(case, target, rules, claim):
                continue
            if standing < PERSON and _contradicted(case, target, claim):
                continue
            if target.kind == "currency" and known and known.span:
                continue  # A printed currency outranks every lesson.
            differs = known is not None and known.value != claim.value
            if (
                known
                and differs
                and (known.final or (standing == PERSON and _overrules(case, target, live, known, claim)))
            ):
                del case.claims[path]
            case.propose(path, claim)
            if standing == MODEL and path in case.claims:
                case.replayed.append(path)

    def _captions(self, rules: list[Rule]) -> list[Heading]:
        """The captions that the rules go by, if one of them is the field's own and not just what stood beside it."""
        most = max((rule.support for rule in rules), default=0)
        named = [(seen, rule.support) for rule in rules if (seen := heading(rule.locator))]
        for column in (False, True):
            known = {seen: support for seen, support in named if seen.column == column}
            if any(seen.text in self.static or support == most > 1 for seen, support in known.items()):
                return list(known)
        return []

    def _stray(self, case: Case, target: Field, rules: list[Rule], claim: Claim) -> bool:
        """Where a name is missing, its place holds whatever came next: a caption of the layout, or a street."""
        if (
            hunches.kind(target) != "text"
            or not claim.span
            or any(r.locator[:2] == ["known", claim.value] for r in rules)
        ):
            return False
        party = target.role in ("sender", "recipient")
        return words(claim.value) in self.static or (party and not is_name(case, target, claim.span))

    def learn(
        self,
        surveyor: Surveyor,
        document: str,
        target: Field,
        stored: Any,
        spans: list[Span],
        standing: int,
        favoured: bool,
    ) -> bool:
        """Count a document for the rules that give its value and against the others. True if a rule rose or fell.

        `favoured`: the page's own signs had pointed to this value, but too faintly.
        """
        sheet, kind = surveyor.sheet, hunches.kind(target)
        value, _ = revive(sheet, target, stored)
        taught = Claim(value, None, [])
        old = self.rules.get(target.path, [])
        locators = [locator for span in spans for locator in surveyor.propose(span, kind, self.static)]
        locators += [["favourite"]] if favoured else []
        if value is None:
            locators = [["absent", _count(sheet, kind)]]
        elif (
            not spans and standing >= XML and _senders_own(target) and "?" not in (sender := sender_of(sheet.document))
        ):
            locators = [["constant", stored, sender]]
        known = [rule.locator for rule in old]
        fresh = [Rule(new, {}) for i, new in enumerate(locators) if new not in known + locators[:i]]
        captioned = _captioned(surveyor, target, old)
        rules = []
        for rule in old + fresh:
            given = _follow(surveyor, target, rule.locator, taught if favoured else Claim(None, None, []))
            right = given is not None and (
                same(given.value, value) or value in _readings(given) or (standing < XML and agree(given, taught))
            )
            if right:
                rule = rule.voted(document, MODEL if standing == AUDIT else standing)
            elif given and rule.votes and not (rule.locator[0] == "absent" and captioned):
                rule = rule.voted(document, -standing)
            rules += [rule] if rule.votes else []
        self.rules = self.rules | {target.path: sorted(rules, key=lambda r: (-r.standing, -r.support))[:_MOST_RULES]}
        return _in_force(old) != _in_force(rules) and (standing != PROOF or not _in_force(old) <= _in_force(rules))

    def learn_conventions(self, document: Document, kind: str, text: str, stored: Any, told: bool) -> bool:
        """From a value that can be read in one way only, or that a person or the XML has `told`."""
        found = {}
        if (date := _NUMERIC_DATE.fullmatch(text)) and int(date[1]) != int(date[2]) and isinstance(stored, str):
            if (told or max(int(date[1]), int(date[2])) > 12) and stored[8:10].isdigit():
                found = {int(date[1]): {"order": "DMY"}, int(date[2]): {"order": "MDY"}}.get(int(stored[8:10]), {})
        elif mark := re.fullmatch(r"[\d\s.,']+([.,])\d\d", text):
            found = {"decimal": mark[1]} if str(stored).replace(".", "").isdigit() else {}
        elif told and kind == "currency":
            found = {"currency": stored}  # What this sender means by a sign such as $.
        if not found:
            return False
        sender = sender_of(document)
        known = self.senders.get(sender, {})
        self.senders = dict([*self.senders.items(), (sender, known | found)][-_MOST_SENDERS:])
        return known | found != known


def _in_force(rules: list[Rule]) -> set[tuple[str, int]]:
    return {(repr(rule.locator), rule.standing) for rule in rules if rule.support and rule.standing != PROOF}


def _senders_own(target: Field) -> bool:
    return (target.role or "").startswith(("sender", "currency"))


def _readings(claim: Claim) -> tuple[Any, ...]:
    return claim.span.values if claim.span else ()


def _count(sheet: Sheet, kind: str) -> int:
    """How many values the document has that might be of this kind. For a code or a text, its captioned codes."""
    if kind in ("identifier", "text"):
        return len({words(match[1]) for line in sheet.lines[:60] for match in _CODED.finditer(line.text)})
    return 0 if kind in ("number", "integer", "currency") else len({span.values for span in sheet.spans(kind)})


def _follow(surveyor: Surveyor, target: Field, locator: Locator, favourite: Claim | None) -> Claim | None:
    sheet, kind = surveyor.sheet, hunches.kind(target)
    match locator:
        case ["favourite"]:
            return Claim(favourite.value, favourite.span, ["layout"]) if favourite else None
        case ["absent", most]:  # A document with more such values than its teachers had may well print the field.
            return Claim(None, None, ["layout"]) if _count(sheet, kind) <= most else None
        case ["constant", value, sender]:
            return Claim(value, None, ["layout"]) if sender == sender_of(sheet.document) else None
    span = surveyor.follow(locator, kind)
    return Claim(span.value, span, ["layout"]) if span else None


def _favourite(case: Case, known: Claim | None) -> Claim | None:
    """The name that the page points to, unless it may still be the recipient's."""
    recipient = case.schema.role("recipient")
    return known if known and known.by == ["page"] and (recipient is None or case.sure(recipient.path)) else None


def _replays(
    surveyor: Surveyor, target: Field, rules: list[Rule], favourite: Claim | None, captions: list[Heading]
) -> Iterator[tuple[int, Claim]]:
    """What the rules of each standing give, best-taught first, until some are not nearly of one mind.

    Where a field is left out, its place holds the next one. So a field with `captions` is found only near one of them.
    """
    if any(rule.locator[0] == "absent" for rule in rules) and _captioned(surveyor, target, rules):
        rules = [rule for rule in rules if rule.locator[0] != "absent"]
    for standing in sorted({rule.standing for rule in rules}, reverse=True):
        backers: dict[object, list[Rule]] = defaultdict(list)
        claims: dict[object, Claim] = {}
        for rule in rules:
            if rule.standing == standing and (claim := _follow(surveyor, target, rule.locator, favourite)):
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


def _captioned(surveyor: Surveyor, target: Field, rules: list[Rule]) -> bool:
    """A caption that is borne out has a value, so the field is not absent whatever other documents taught."""
    own = (rule.locator for rule in rules if rule.support and (seen := heading(rule.locator)) and seen.reach <= 3)
    return any(_follow(surveyor, target, locator, None) for locator in own)


def _weight(rules: list[Rule]) -> float:
    """Rules of one kind tend to fail together, so a caption and a place count for more than two of either."""
    return sum(r.support**2 * _WEIGHTS[r.locator[0]] for r in rules) * len({r.locator[0] for r in rules})


def _outranked(case: Case, target: Field, rules: list[Rule], standing: int, claim: Claim) -> bool:
    """Another value's caption suits a plain field better. A few documents may have taught a coincidence."""
    if target.marked or claim.span is None or (standing == PERSON and _taught_here(case, rules)):
        return False
    if any(list(rule.votes.values()).count(standing) >= _PROVEN for rule in rules if rule.standing == standing):
        return False
    guesses = hunches.hunches(case.sheet, target)
    best = [span for span, score in guesses if score >= max(guesses[0].score - 0.06, hunches.FITTING)]
    return bool(best) and not any(agree(claim, Claim(span.value, span, [])) for span in best)


def _taught_here(case: Case, rules: list[Rule]) -> bool:
    sender = sender_of(case.sheet.document)
    return any(key.endswith(sender) and vote == PERSON for rule in rules for key, vote in rule.votes.items())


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


def _contradicted(case: Case, target: Field, claim: Claim) -> bool:
    """By a caption that rules the value out or gives it to another field, or that has a value said to be absent."""
    options = case.options.get(target.path, []) if target.marked else []
    if claim.value is None:
        return any(o.score >= ENOUGH for o in options) if target.marked else bool(hunches.hunches(case.sheet, target))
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
