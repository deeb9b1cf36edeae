"""One layout: its marks, its rules and its senders, and how a reading teaches it."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pipeline import values
from pipeline.document import Document, Span
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.spans import agree, same
from pipeline.extract.witnesses.corrections import revive
from pipeline.extract.witnesses.layouts.absence import count_alike, filled_captions
from pipeline.extract.witnesses.layouts.locators import Locator, ValueLocator
from pipeline.extract.witnesses.layouts.rules import (
    ABSENCES,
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

_MOST_RULES, _MOST_SENDERS = 60, 200
_NUMERIC_DATE = re.compile(r"(\d\d?)[./-](\d\d?)[./-]\d{2,4}")


class Taught(NamedTuple):
    """One document's value of one field."""

    stored: Any
    spans: list[Span]
    """The places that print it."""
    teacher: int
    favoured: bool = False
    """The page's own signs had pointed to this value, but too faintly."""
    unsure: bool = False
    """It stayed in doubt although the model was asked."""
    left_blank: bool = False
    """A person left it empty, which is not saying that what the layout prints for it is wrong."""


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
    explained: dict[str, dict[str, Any]] = field(default_factory=dict)
    """What each sender's accepted documents have printed beside their values."""

    @property
    def core(self) -> set[str]:
        return {mark for mark, count in self.marks.items() if count > 0.6 * len(self.documents)}

    @property
    def static(self) -> set[str]:
        return {mark.partition("@")[0] for mark in self.core}

    def conventions(self, document: Document) -> values.Conventions | None:
        known: dict[str, Any] | None = self.senders.get(sender_of(document)) if self.senders else None
        return values.Conventions(**known) if known else None

    def learn(self, page: ValueLocator, document: str, target: Field, taught: Taught) -> bool:
        """Count a document for the rules that give its value and against the others. True if a rule rose or fell."""
        value, _ = revive(page.index, target, taught.stored)
        old = self.rules.get(target.path, [])
        known = [rule.locator for rule in old]
        locators = _locators(page, target, taught)
        fresh = [Rule(new, {}) for i, new in enumerate(locators) if new not in known + locators[:i]]
        refuted = absence_refuted(page, target, old)
        rules = []
        for rule in old + fresh:
            given = follow(page, target, rule.locator, Given(value if taught.favoured else None))
            vote = _vote(rule, _bearing(rule, given, target, taught), value, taught.teacher, refuted)
            if vote == rule.votes.get(document) == PERSON:
                return False  # Read again, an old lesson must not vote down a later one.
            if vote or rule.votes:
                rules.append(rule.voted(document, vote, unsure=taught.unsure) if vote else rule)
        self.rules = self.rules | {target.path: sorted(rules, key=lambda r: (-r.teacher, -r.support))[:_MOST_RULES]}
        before, after = _in_force(old), _in_force(rules)
        return before != after and (taught.teacher != PROOF or not before <= after)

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


def _locators(page: ValueLocator, target: Field, taught: Taught) -> list[Locator]:
    """Each way to say where this document has the value."""
    index, kind = page.index, guessed_captions.kind(target)
    if taught.stored is None:
        how = "blank" if taught.left_blank else "absent"
        return [[how, count_alike(index, kind), sorted(filled_captions(index, target))]]
    unprinted = not taught.spans and taught.teacher >= XML and _senders_own(target)
    if unprinted and "?" not in (sender := sender_of(index.document)):
        return [["constant", taught.stored, sender]]
    locators = [locator for span in taught.spans for locator in page.propose(span, kind)]
    return [*locators, ["favourite"]] if taught.favoured else locators


def _in_force(rules: list[Rule]) -> set[tuple[str, int, bool]]:
    return {(repr(rule.locator), rule.teacher, rule.sure) for rule in rules if rule.support and rule.teacher != PROOF}


def _senders_own(target: Field) -> bool:
    return (target.role or "").startswith(("sender", "currency"))


def _bearing(rule: Rule, given: Given | None, target: Field, taught: Taught) -> Given | None:
    """A typed name that the page does not print says nothing against a rule that finds the printed one.

    Leaving a field empty and saying that it is not printed are separate lessons, each with its own rules.
    """
    if taught.stored is None:
        return given if taught.left_blank == (rule.locator[0] == "blank") else None
    unprinted = taught.teacher == PERSON and target.kind == "text" and taught.stored is not None and not taught.spans
    return None if unprinted and given and given.span else given


def _vote(rule: Rule, given: Given | None, value: Any, teacher: int, absence_refuted: bool) -> int:
    """The teacher where the rule gave the value, its negative where it gave another, and 0 where that says nothing."""
    if given is None:
        return 0
    readings = given.span.values if given.span else ()
    if same(given.value, value) or value in readings or (teacher < XML and agree(given.value, value)):
        return teacher
    return -teacher if rule.votes and not (rule.locator[0] in ABSENCES and absence_refuted) else 0
