"""A rule of a layout: where it finds a value, who taught it, and which documents bear it out."""

import re
import zlib
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from pipeline import values
from pipeline.document import Document, Span
from pipeline.extract.index import guessed_captions
from pipeline.extract.witnesses.layouts.absence import count_alike, filled_captions
from pipeline.extract.witnesses.layouts.locators import Locator, ValueLocator, heading
from pipeline.schema import Field

_MOST_VOTES = 8
MODEL, PROOF, XML, PERSON = 1, 3, 4, 5  # As they are stored. Votes of -2 in old layouts keep their rules out of use.
TEACHERS = {MODEL: "the model", PROOF: "labels or sums", XML: "XML", PERSON: "a person"}
_SIGNS = re.compile(r"(?:@|www\.)[\w.-]+\w|\b[A-Z]{2} ?\d{2}[\dA-Z ]{6,30}\d\b|(?:\+|\()\d[\d ()./-]{7,}\d")
_SURE_ANSWERS, _UNSURE_ANSWERS = 2, 3  # Documents on which the model must agree for a rule to be followed.
ABSENCES = ("absent", "blank")
"""The model or a person has said that the field is not printed, or a person has only left it empty."""


@dataclass(frozen=True)
class Rule:
    locator: Locator
    votes: dict[str, int]
    """By document and sender: its teacher, from MODEL to PERSON, negative where the rule gave another value."""
    unsure: list[str] = field(default_factory=list)
    """Of those documents, the ones whose value stayed in doubt although the model was asked."""

    @cached_property
    def teacher(self) -> int:
        """The best that has spoken for or against it."""
        return max(map(abs, self.votes.values()))

    @cached_property
    def support(self) -> int:
        """By how many documents it is more right than wrong, or 0 while its best teachers say not to use it."""
        votes, teacher = list(self.votes.values()), self.teacher
        pro, con = votes.count(teacher), votes.count(-teacher)
        unsure = sum(self.votes[document] > 0 for document in self.unsure)
        # Two people outweigh the slip of a third.
        borne_out = pro > con if teacher == PERSON else pro > 2 * con and (self.sure or unsure >= _UNSURE_ANSWERS)
        return max(sum(1 if vote > 0 else -1 for vote in votes), 1) if borne_out else 0

    @property
    def sure(self) -> bool:
        """A rule that is not only spares the question: its values wait for a person."""
        answers = sum(vote == MODEL and document not in self.unsure for document, vote in self.votes.items())
        return self.teacher > MODEL or answers >= _SURE_ANSWERS

    def dump(self) -> dict[str, Any]:
        return {"locator": self.locator, "votes": self.votes} | ({"unsure": self.unsure} if self.unsure else {})

    def voted(self, document: str, vote: int, *, unsure: bool = False) -> "Rule":
        votes = dict(sorted((self.votes | {document: vote}).items(), key=lambda pair: abs(pair[1]))[-_MOST_VOTES:])
        return Rule(self.locator, votes, [key for key in votes if (unsure if key == document else key in self.unsure)])


def _lasting(sign: str) -> bool:
    """Not a period in brackets or a serial number, which change from one document to the next."""
    if sign[0].isupper():
        return any(values.check_digits(kind, sign.replace(" ", "")) for kind in ("iban", "tax_id"))
    return sign[0] != "(" or not values.find("date", sign)


@lru_cache(maxsize=1)
def _signs(text: str) -> list[str]:
    """Each field of a document asks for its sender."""
    return sorted(set(filter(_lasting, _SIGNS.findall(text))))


def sender_of(document: Document) -> str:
    """Tells senders apart by the addresses and numbers they print, or else, with a "?", by their first words."""
    signs = _signs(document.text[:3000] + document.text[-3000:])
    opening = document.lines[0].cells[0].text if document.lines else ""
    return f"{zlib.crc32(repr(signs or opening).encode()):x}" + ("" if signs else "?")


class Given(NamedTuple):
    """What a rule gives for a document. A value of None says that it is not printed."""

    value: Any
    span: Span | None = None


def follow(page: ValueLocator, target: Field, locator: Locator, favourite: Given | None) -> Given | None:
    index, kind = page.index, guessed_captions.kind(target)
    match locator:
        case ["favourite"]:
            return favourite
        case ["absent" | "blank", most, *known]:  # With more such values than its teacher had, it may be printed.
            new = known and filled_captions(index, target, page.static).keys() - set(known[0])
            return None if new or count_alike(index, kind) > most else Given(None)
        case ["constant", value, sender]:
            return Given(value) if sender == sender_of(index.document) else None
    span = page.follow(locator, kind)
    return Given(span.value, span) if span else None


def absence_refuted(page: ValueLocator, target: Field, rules: list[Rule]) -> bool:
    """Some rule says that the field is not printed, but a caption that is borne out has a value."""
    own = (rule.locator for rule in rules if rule.support and (seen := heading(rule.locator)) and not seen.column)
    absent = any(rule.locator[0] in ABSENCES for rule in rules)
    return absent and any(follow(page, target, locator, None) for locator in own)
