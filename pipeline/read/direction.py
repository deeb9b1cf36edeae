"""Hebrew and Arabic, from the order in which they stand on the page to the order in which they are read."""

from itertools import groupby
from unicodedata import bidirectional

from pipeline.document import RIGHT_TO_LEFT


def spelled(shown: str) -> str:
    """A word whose letters are given from left to right, as it is typed."""
    if not RIGHT_TO_LEFT.search(shown):
        return shown
    from bidi import get_display

    return str(get_display(shown, base_dir="R"))  # Within one word, the reordering undoes itself.


def reading_order(words: list[str]) -> list[int]:
    """The indexes of a right-to-left phrase's words, which are given from left to right.

    A stretch that starts with a Latin word, such as a name or an IBAN, keeps its order.
    """
    stretches: list[list[int]] = []
    for backwards, group in groupby(range(len(words)), lambda index: bool(RIGHT_TO_LEFT.search(words[index]))):
        indexes = list(group)
        latin = (at for at, index in enumerate(indexes) if not backwards and "L" in map(bidirectional, words[index]))
        start = next(latin, len(indexes))
        stretches += [*([index] for index in indexes[:start]), indexes[start:]]
    return [index for stretch in reversed(stretches) for index in stretch]
