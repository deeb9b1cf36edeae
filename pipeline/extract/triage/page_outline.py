"""A page's head and its totals, told by their figures alone, so in any language."""

import re
from functools import cached_property
from itertools import accumulate, combinations, takewhile

from rapidfuzz.distance import Levenshtein

from pipeline import values
from pipeline.document import Document
from pipeline.extract.index.money import PRICE
from pipeline.extract.triage.type_signals import TOP, words_of

_NUMBER = re.compile(r"\d+(?:[.,']\d+| \d{3}\b)*")
_FIGURE = re.compile(r"\d[\d.,:/-]+\d")  # Of three characters or more, which a page's number is not.
_CLOSING = 10  # Priced lines at the end of a page, among which its totals stand.
_FEWEST_LINES = 3  # Of a head that opens a document: a name, an address and a date.
_SAME_HEAD = 0.6  # The share of words that two heads of one form have in common. The rest may be the customer's.


class PageOutline:
    def __init__(self, page: Document) -> None:
        self.page = page

    @cached_property
    def head(self) -> list[str]:
        """The lines above the first price."""
        return list(takewhile(lambda text: not PRICE.search(text), (line.text for line in self.page.lines[:TOP])))

    @cached_property
    def amounts(self) -> list[int]:
        """The last number of each priced line, in its smallest unit."""
        priced = (line.text for line in self.page.lines if PRICE.search(line.text))
        return [int(re.sub(r"\D", "", _NUMBER.findall(text)[-1])[:18]) for text in priced]

    @cached_property
    def totals(self) -> set[int]:
        """The closing amounts that are the sum of two others, or of a run of those just above."""
        amounts, found = self.amounts, set()
        pairs = {a + b for a, b in combinations(filter(None, amounts[-_CLOSING:]), 2)}
        for at in range(max(len(amounts) - _CLOSING, 0), len(amounts)):
            if amounts[at] and (amounts[at] in pairs or amounts[at] in accumulate(reversed(amounts[:at]))):
                found.add(amounts[at])
        return found

    @cached_property
    def moments(self) -> set[str]:
        """The dates and times in the head."""
        return {str(each.values) for text in self.head for kind in ("date", "time") for each in values.find(kind, text)}

    @property
    def opens(self) -> bool:
        """It has a head of several lines, and a date."""
        dated = any(values.find("date", line.text) for line in self.page.lines)
        return len(self.head) >= _FEWEST_LINES and dated

    def continues(self, before: "PageOutline") -> bool:
        """One of the two prints the other's total, as a carried sum, a summary or a payment slip does."""
        return self._is_carried_to(before) or before._is_carried_to(self)

    def same_form(self, other: "PageOutline") -> bool:
        """The two heads have mostly the same words, and each a number or a date that the other lacks."""
        ours, theirs = ({word for text in page.head for word in words_of(text)} for page in (self, other))
        mirrored = len(ours & theirs) > _SAME_HEAD * max(len(ours), len(theirs))
        return mirrored and self._adds_a_figure(other) and other._adds_a_figure(self)

    def other_moment(self, other: "PageOutline") -> bool:
        return bool(self.moments - other.moments and other.moments - self.moments)

    def _is_carried_to(self, other: "PageOutline") -> bool:
        """The other page repeats all its totals, or adds to the largest. Two receipts may share the cash given."""
        totals = self.totals or set(self.amounts[-1:])
        largest = max(totals, default=0)
        return largest in other.amounts and (totals <= set(other.amounts) or largest < max(other.amounts))

    def _adds_a_figure(self, other: "PageOutline") -> bool:
        """In a scan, one character may be misread."""
        slack = 0 if self.page.exact and other.page.exact else 1
        theirs = _FIGURE.findall("\n".join(other.head))
        ours = _FIGURE.findall("\n".join(self.head))
        return any(all(Levenshtein.distance(figure, near) > slack for near in theirs) for figure in ours)
