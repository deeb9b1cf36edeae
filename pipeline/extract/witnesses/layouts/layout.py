"""One layout: its marks, its rules and its senders, and how a reading teaches it."""

import re
from dataclasses import dataclass, field
from typing import Any

from pipeline import values
from pipeline.document import Document, Span
from pipeline.extract.case import Claim, agree
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.spans import same
from pipeline.extract.witnesses.corrections import revive
from pipeline.extract.witnesses.layouts.locators import ValueLocator
from pipeline.extract.witnesses.layouts.rules import (
    AUDIT,
    MODEL,
    PERSON,
    PROOF,
    XML,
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

    def learn(
        self,
        surveyor: ValueLocator,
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
        sheet, kind = surveyor.sheet, guessed_captions.kind(target)
        value, _ = revive(sheet, target, stored)
        taught = Claim(value, None, [])
        old = self.rules.get(target.path, [])
        locators = [locator for span in spans for locator in surveyor.propose(span, kind, self.static)]
        locators += [["favourite"]] if favoured else []
        if value is None:
            locators = [["absent", count_alike(sheet, kind)]]
        elif (
            not spans and standing >= XML and _senders_own(target) and "?" not in (sender := sender_of(sheet.document))
        ):
            locators = [["constant", stored, sender]]
        known = [rule.locator for rule in old]
        fresh = [Rule(new, {}) for i, new in enumerate(locators) if new not in known + locators[:i]]
        refuted = absence_refuted(surveyor, target, old)
        rules = []
        for rule in old + fresh:
            given = follow(surveyor, target, rule.locator, taught if favoured else Claim(None, None, []))
            right = given is not None and (
                same(given.value, value) or value in _readings(given) or (standing < XML and agree(given, taught))
            )
            if right and rule.votes.get(document) == standing == PERSON:
                return False  # Read again, an old lesson must not vote down a later one.
            if right:
                rule = rule.voted(document, MODEL if standing == AUDIT else standing)
            elif given and rule.votes and not (rule.locator[0] == "absent" and refuted):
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
