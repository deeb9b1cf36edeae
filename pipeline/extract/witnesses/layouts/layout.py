"""One layout: its marks, its rules and its senders, and how a reading teaches it."""

import re
from dataclasses import dataclass, field
from typing import Any

from pipeline import values
from pipeline.document import Document, Span
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.spans import agree, same
from pipeline.extract.witnesses.corrections import revive
from pipeline.extract.witnesses.layouts.locators import Locator, ValueLocator
from pipeline.extract.witnesses.layouts.rules import (
    PERSON,
    PROOF,
    XML,
    Given,
    Rule,
    absence_refuted,
    count_alike,
    follow,
    sender_of,
)
from pipeline.schema import Field

_MOST_RULES, _MOST_SENDERS = 60, 200
_NUMERIC_DATE = re.compile(r"(\d\d?)[./-](\d\d?)[./-]\d{2,4}")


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

    def learn(
        self,
        page: ValueLocator,
        document: str,
        target: Field,
        stored: Any,
        spans: list[Span],
        teacher: int,
        favoured: bool,
    ) -> bool:
        """Count a document for the rules that give its value and against the others. True if a rule rose or fell.

        `favoured`: the page's own signs had pointed to this value, but too faintly.
        """
        value, _ = revive(page.index, target, stored)
        old = self.rules.get(target.path, [])
        known = [rule.locator for rule in old]
        locators = self._locators(page, target, stored, spans, teacher, favoured)
        fresh = [Rule(new, {}) for i, new in enumerate(locators) if new not in known + locators[:i]]
        refuted = absence_refuted(page, target, old)
        rules = []
        for rule in old + fresh:
            given = follow(page, target, rule.locator, Given(value if favoured else None))
            vote = _vote(rule, _bearing(given, target, stored, spans, teacher), value, teacher, refuted)
            if vote == rule.votes.get(document) == PERSON:
                return False  # Read again, an old lesson must not vote down a later one.
            if vote or rule.votes:
                rules.append(rule.voted(document, vote) if vote else rule)
        self.rules = self.rules | {target.path: sorted(rules, key=lambda r: (-r.teacher, -r.support))[:_MOST_RULES]}
        return _in_force(old) != _in_force(rules) and (teacher != PROOF or not _in_force(old) <= _in_force(rules))

    def _locators(
        self, page: ValueLocator, target: Field, stored: Any, spans: list[Span], teacher: int, favoured: bool
    ) -> list[Locator]:
        """Each way to say where this document has the value."""
        kind = guessed_captions.kind(target)
        if stored is None:
            return [["absent", count_alike(page.index, kind)]]
        unprinted = not spans and teacher >= XML and _senders_own(target)
        if unprinted and "?" not in (sender := sender_of(page.index.document)):
            return [["constant", stored, sender]]
        locators = [locator for span in spans for locator in page.propose(span, kind, self.static)]
        return [*locators, ["favourite"]] if favoured else locators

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
    return {(repr(rule.locator), rule.teacher) for rule in rules if rule.support and rule.teacher != PROOF}


def _senders_own(target: Field) -> bool:
    return (target.role or "").startswith(("sender", "currency"))


def _bearing(given: Given | None, target: Field, stored: Any, spans: list[Span], teacher: int) -> Given | None:
    """A typed name that the page does not print says nothing against a rule that finds the printed one."""
    unprinted = teacher == PERSON and target.kind == "text" and stored is not None and not spans
    return None if unprinted and given and given.span else given


def _vote(rule: Rule, given: Given | None, value: Any, teacher: int, absence_refuted: bool) -> int:
    """The teacher where the rule gave the value, its negative where it gave another, and 0 where that says nothing."""
    if given is None:
        return 0
    readings = given.span.values if given.span else ()
    if same(given.value, value) or value in readings or (teacher < XML and agree(given.value, value)):
        return teacher
    return -teacher if rule.votes and not (rule.locator[0] == "absent" and absence_refuted) else 0
