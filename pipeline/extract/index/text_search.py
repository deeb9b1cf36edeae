"""Find where a text is printed, whatever its case, spacing and punctuation."""

import re
from collections.abc import Iterator
from itertools import compress, count, pairwise

_MOST_LETTERS = 400  # A longer text is no value that a page prints.
_MOST_BETWEEN = 4  # Spaces and punctuation marks between two of its letters.
_GOES_ON = re.compile("[0-9a-zà-ž]", re.IGNORECASE)  # Not the scripts that put no space between words.
_HEAD, _TAIL = re.compile(r"[^\w\s]*"), re.compile(r"[^\w\s]*$")


def _letters(text: str) -> str:
    """Its letters and digits in one case. Each stays one character, which `casefold` does not promise."""
    lower = "".join(filter(str.isalnum, text)).replace("İ", "i").lower()
    return lower.replace("ı", "i").replace("ſ", "s").replace("ς", "σ").replace("µ", "μ")


class TextSearch:
    def __init__(self, printed: str) -> None:
        self._printed, self._letters = printed, _letters(printed)
        self._offsets = list(compress(count(), map(str.isalnum, printed)))

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        """Each start and end. They take in the punctuation that the text starts or ends with, where it is printed."""
        wanted, done = _letters(text), 0
        if not 0 < len(wanted) <= _MOST_LETTERS:
            return
        head, tail = _HEAD.findall(text)[0], _TAIL.findall(text)[0]
        at = self._letters.find(wanted)
        while at >= 0:
            offsets = self._offsets[at : at + len(wanted)]
            start, end = offsets[0], offsets[-1] + 1
            if start >= done and self._stands_alone(offsets):
                start -= len(head) if self._printed.endswith(head, done, start) else 0
                done = end + len(tail) if self._printed.startswith(tail, end) else end
                yield start, done
            at = self._letters.find(wanted, at + 1)

    def _stands_alone(self, offsets: list[int]) -> bool:
        """These letters stand together, and are no part of a longer word."""
        before = offsets[0] > 0 and _GOES_ON.match(self._printed, offsets[0] - 1)
        if before or _GOES_ON.match(self._printed, offsets[-1] + 1):
            return False
        return all(right - left - 1 <= _MOST_BETWEEN for left, right in pairwise(offsets))
