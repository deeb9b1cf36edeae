"""Text that is only part of its cell, as the name in "Tenant: Ana Tan (flat 4)", known by what stands beside it."""

import re
from collections.abc import Iterator
from typing import Any

Part = list[Any]
"""What stands before the text, how often that came earlier in the cell, and what follows. Either side may be empty."""

_TOKEN = r"[^\W\d]+|[^\w\s]"
_BEFORE = re.compile(rf"(?:{_TOKEN})(?=\s*$)")
_LEAD = re.compile(rf"(?:(?:{_TOKEN})\s*){{1,4}}$")
_AFTER = re.compile(rf"\s*({_TOKEN})(\s*[^\W\d]+)?")
_REACH = 60  # Characters before the text in which its lead is looked for.


def parts(cell: str, start: int, end: int) -> Iterator[Part]:
    """The ways to cut `cell[start:end]` from its cell. There are none where a number stands right beside it."""
    before = _BEFORE.search(cell, max(start - _REACH, 0), start)
    if before or not cell[:start].strip():
        opening = before[0] if before else ""
        earlier = len(_pattern(opening).findall(cell, 0, start)) - 1 if opening else 0
        yield from ([opening, earlier, closing] for closing in _closings(cell, end))


def led_parts(cell: str, start: int, end: int) -> Iterator[Part]:
    """The same by the last few words before the text, which find it in any cell."""
    lead = _LEAD.search(cell, max(start - _REACH, 0), start)
    if lead and sum(map(str.isalpha, lead[0])) > 3:
        yield from ([lead[0].strip(), 0, closing] for closing in _closings(cell, end))


def _closings(cell: str, end: int) -> list[str]:
    """The next word or mark, alone and with the word after it."""
    if after := _AFTER.match(cell, end):
        return list(dict.fromkeys([after[1], after[0].strip()]))
    return [] if cell[end:].strip() else [""]


def cut(cell: str, part: Part) -> tuple[int, int] | None:
    """Where the text starts and ends in this cell."""
    opening, earlier, closing = part
    starts = [match.end() for match in _pattern(opening).finditer(cell)] if opening else [0]
    if earlier >= len(starts):
        return None
    start = len(cell) - len(cell[starts[earlier] :].lstrip())
    closed = _pattern(closing).search(cell, start) if closing else None
    if closing and not closed:
        return None
    end = len(cell[: closed.start() if closed else None].rstrip())
    return (start, end) if start < end else None


def _pattern(text: str) -> re.Pattern[str]:
    """A word matches only as a whole."""
    return re.compile(r"(?<!\w)" * text[0].isalpha() + re.escape(text) + r"(?!\w)" * text[-1].isalpha())
