"""Notice that a JSON answer has begun to repeat itself, while it is being written."""

import re
from collections import Counter
from dataclasses import dataclass, field

_FEWEST_COPIES = 3  # Of a list's item. A second one is a slip, from which a model often recovers.
_UNPRINTED_COPIES = 8  # Of an item of which the prompt prints nothing, so that it cannot say how many there are.
_VALUES = re.compile(r'"((?:[^"\\]|\\.)*)"(\s*:)?|(\d[\d.]*)')
_SHORTEST_VALUE = 3  # Characters. A shorter one is in any prompt many times over.
_LOOP = re.compile(r"(.{1,80}?)\1{3,}", re.DOTALL)
_SHORTEST_LOOP, _WINDOW = 60, 400  # Characters of a text that repeat, and that are searched for that.
_CHECK_EVERY = 20  # Characters of a text.


@dataclass
class _Open:
    """A list or an object that is being written."""

    closer: str
    start: int
    """Of its current item."""
    sound: int
    """Where its last new item ended."""
    copies: Counter[str] = field(default_factory=Counter)


class RepetitionWatch:
    """Documents repeat themselves too, so only what the answer says more often than the prompt counts."""

    def __init__(self, prompt: str) -> None:
        self._prompt, self._text = prompt, ""
        self._open: list[_Open] = []
        self._string: int | None = None
        """Where the text began that is being written."""
        self._escaped = False

    def feed(self, piece: str) -> str | None:
        """Once the answer repeats itself: all before that, closed as JSON. Its last value is the one that was cut."""
        start = len(self._text)
        self._text += piece
        for at, char in enumerate(piece, start):
            sound = self._outside_text(at, char) if self._string is None else self._in_text(at, char, self._string)
            if sound is not None:
                return sound + "".join(each.closer for each in reversed(self._open))
        return None

    def _outside_text(self, at: int, char: str) -> str | None:
        if char == '"':
            self._string = at + 1
        elif char in "[{":
            self._open.append(_Open("]" if char == "[" else "}", at + 1, at + 1))
        elif char in "]}" and self._open:
            self._open.pop()
        elif char == "," and self._open and self._open[-1].closer == "]":
            return self._after_item(self._open[-1], at)
        return None

    def _after_item(self, items: _Open, end: int) -> str | None:
        item, items.start = " ".join(self._text[items.start : end].split()), end + 1
        items.copies[item] += 1
        if items.copies[item] == 1:
            items.sound = end
        elif items.copies[item] >= _FEWEST_COPIES and items.copies[item] > self._printed(item):
            return self._text[: items.sound]
        return None

    def _printed(self, item: str) -> int:
        """How often the prompt may hold this item: as often as it prints the commonest of its values."""
        values = (text or number for text, is_key, number in _VALUES.findall(item) if not is_key)
        counts = [self._prompt.count(value) for value in values if len(value) >= _SHORTEST_VALUE]
        return max(counts, default=0) or _UNPRINTED_COPIES

    def _in_text(self, at: int, char: str, start: int) -> str | None:
        escaped, self._escaped = self._escaped, char == "\\" and not self._escaped
        if char == '"' and not escaped:
            self._string = None
        elif at - start >= _SHORTEST_LOOP and (at - start) % _CHECK_EVERY == 0:
            loops = _LOOP.finditer(self._text, max(start, at - _WINDOW), at)
            if loop := next((m for m in loops if len(m[0]) >= _SHORTEST_LOOP and m[0] not in self._prompt), None):
                kept = self._text[: loop.end(1)]
                return re.sub(r"\\+(?:u\w{0,3})?$", "", kept).rstrip() + '"'  # Without half of an escape.
        return None
