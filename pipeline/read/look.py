"""How text is set in a format that has no picture, and whether a person would read it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from pipeline.read.markup import Element

Colour = tuple[float, ...]
"""Red, green and blue, from 0 to 1."""

WHITE: Colour = (1, 1, 1)
_LEAST_CONTRAST = 0.04  # The palest watermarks that are meant to be read have twice this.
_TINY = 2  # Points.


class Look(NamedTuple):
    colour: Colour | None = None
    """None where the viewer chooses one that shows."""
    ground: Colour | None = WHITE
    """None where it is a picture, or not known."""
    size: float = 11
    hidden: bool = False
    struck: bool = False

    @property
    def counts(self) -> bool:
        """It shows, and is not struck out."""
        if self.hidden or self.struck or self.size <= _TINY:
            return False
        if self.colour is None or self.ground is None:
            return True
        return any(abs(ink - paper) > _LEAST_CONTRAST for ink, paper in zip(self.colour, self.ground, strict=True))


def hex_colour(text: str | None) -> Colour | None:
    """From `RRGGBB`, after a `#` or an alpha. None for anything else, such as `auto`."""
    found = re.fullmatch(r"(?:#|[0-9a-f]{2})?([0-9a-f]{6})", text or "", re.IGNORECASE)
    return tuple(channel / 255 for channel in bytes.fromhex(found[1])) if found else None


def erase_unread(root: Element, restyle: Callable[[Element, Look], Look], outermost: Look) -> None:
    """Empty the text that does not count. `restyle` gives an element's look from its parent's."""
    waiting = [(root, outermost)]
    while waiting:
        element, inherited = waiting.pop()
        look = restyle(element, inherited)
        if not look.counts:
            element.text = None
            for child in element:
                child.tail = None
        waiting += [(child, look) for child in element if isinstance(child.tag, str)]
