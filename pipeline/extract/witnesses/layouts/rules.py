"""A rule of a layout: where it finds a value, who taught it, and which documents bear it out."""

import re
import zlib
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from pipeline import values
from pipeline.document import Document, Span
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.spans import DocumentIndex, words
from pipeline.extract.witnesses.layouts.locators import Locator, ValueLocator, heading
from pipeline.schema import Field

_MOST_VOTES = 8
MODEL, PROOF, XML, PERSON = 1, 3, 4, 5  # As they are stored. Votes of -2 in old layouts keep their rules out of use.
TEACHERS = {MODEL: "the model", PROOF: "labels or sums", XML: "XML", PERSON: "a person"}
_SIGNS = re.compile(r"(?:@|www\.)[\w.-]+\w|\b[A-Z]{2} ?\d{2}[\dA-Z ]{6,30}\d\b|(?:\+|\()\d[\d ()./-]{7,}\d")
_CODED = re.compile(r"(?:^|  )([^\W\d][^\d:]{1,30}?)(?:: +|  )[\w/#-]*\d[\w/-]*(?=$|  )")


@dataclass(frozen=True)
class Rule:
    locator: Locator
    votes: dict[str, int]
    """By document and sender: its teacher, from MODEL to PERSON, negative where the rule gave another value."""

    @cached_property
    def teacher(self) -> int:
        """The best that has spoken for or against it."""
        return max(map(abs, self.votes.values()))

    @cached_property
    def support(self) -> int:
        """By how many documents it is more right than wrong, or 0 while its best teachers say not to use it."""
        votes, teacher = list(self.votes.values()), self.teacher
        pro, con = votes.count(teacher), votes.count(-teacher)
        # Two people outweigh the slip of a third.
        borne_out = pro > con if teacher == PERSON else pro > 2 * con and pro >= (2 if teacher == MODEL else 1)
        return max(sum(1 if vote > 0 else -1 for vote in votes), 1) if borne_out else 0

    def dump(self) -> dict[str, Any]:
        return {"locator": self.locator, "votes": self.votes}

    def voted(self, document: str, vote: int) -> "Rule":
        votes = sorted((self.votes | {document: vote}).items(), key=lambda pair: abs(pair[1]))
        return Rule(self.locator, dict(votes[-_MOST_VOTES:]))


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


def count_alike(index: DocumentIndex, kind: str) -> int:
    """How many values the document has that might be of this kind. For a code or a text, its captioned codes."""
    if kind in ("identifier", "text"):
        return len({words(match[1]) for line in index.lines[:60] for match in _CODED.finditer(line.text)})
    return 0 if kind in ("number", "integer", "currency") else len({span.values for span in index.spans(kind)})


class Given(NamedTuple):
    """What a rule gives for a document. A value of None says that it is not printed."""

    value: Any
    span: Span | None = None


def follow(page: ValueLocator, target: Field, locator: Locator, favourite: Given | None) -> Given | None:
    index, kind = page.index, guessed_captions.kind(target)
    match locator:
        case ["favourite"]:
            return favourite
        case ["absent", most]:  # A document with more such values than its teachers had may well print the field.
            return Given(None) if count_alike(index, kind) <= most else None
        case ["constant", value, sender]:
            return Given(value) if sender == sender_of(index.document) else None
    span = page.follow(locator, kind)
    return Given(span.value, span) if span else None


def absence_refuted(page: ValueLocator, target: Field, rules: list[Rule]) -> bool:
    """Some rule says that the field is not printed, but a caption that is borne out has a value."""
    own = (rule.locator for rule in rules if rule.support and (seen := heading(rule.locator)) and not seen.column)
    absent = any(rule.locator[0] == "absent" for rule in rules)
    return absent and any(follow(page, target, locator, None) for locator in own)
