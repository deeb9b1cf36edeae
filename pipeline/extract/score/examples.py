"""What one document teaches about one field."""

from collections.abc import Iterable
from typing import NamedTuple


class Example(NamedTuple):
    """Plain JSON data, so that it can be stored with its record and forgotten with it."""

    names: list[str]
    """Of the features."""
    candidates: list[list[int]]
    """Each candidate's features, by their place in `names`."""
    right: list[int]
    """The candidates that hold the true value."""

    @classmethod
    def of(cls, features: Iterable[Iterable[str]], right: Iterable[int]) -> "Example":
        numbers: dict[str, int] = {}
        candidates = [[numbers.setdefault(name, len(numbers)) for name in sorted(own)] for own in features]
        return cls(list(numbers), candidates, list(right))
