"""What one document teaches about one field."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple


class Example(NamedTuple):
    """Plain JSON data, so that it can be stored with its record and forgotten with it."""

    names: list[str]
    """Of the features."""
    features: Sequence[int]
    """Those of one candidate after another, by their place in `names`."""
    sizes: list[int]
    """How many of them each candidate has."""
    right: list[int]
    """The candidates that hold the true value."""
    starts: Sequence[float] = ()
    """For an example about the model: each candidate's score by the page, before this document taught anything."""

    @classmethod
    def of(cls, features: Iterable[Iterable[str]], right: Iterable[int]) -> "Example":
        candidates = list(map(sorted, features))
        names = list(dict.fromkeys(chain.from_iterable(candidates)))
        numbers = map({name: place for place, name in enumerate(names)}.__getitem__, chain.from_iterable(candidates))
        return cls(names, list(numbers), list(map(len, candidates)), list(right))
