"""Learn weights from examples: a softmax over each example's candidates, kept near the weights that it starts from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, count, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize
from scipy.sparse import csr_array
from threadpoolctl import ThreadpoolController

from pipeline.extract.score.examples import Example
from pipeline.extract.score.features import is_support

SPREAD = 2.0
"""How far a weight is expected to lie from where it starts. Less learns slower, and more is too sure."""
CARELESS = 0.01
"""The share of examples that may be labelled wrongly. One that contradicts all the others then counts for little."""

_LEAST_SPREAD = 0.35
_MOST_STEPS = 100
_NEGLIGIBLE = 0.01  # Smaller weights are left out, which keeps the stored ones few.
_THREADS = ThreadpoolController()

Array = NDArray[np.float64]


class _Matrix(NamedTuple):
    names: list[str]
    features: Any
    """Sparse: a row for each candidate, a column for each name."""
    starts: NDArray[np.int64]
    """The first row of each example."""
    right: Array


def fit(
    examples: Sequence[Example],
    starts: Sequence[Array],
    spread: float | None = SPREAD,
    base: Mapping[str, float] | None = None,
    counts: Sequence[float] = (),
) -> dict[str, float]:
    """The weights to add, where each example's candidates start with these `scores`.

    Given the `base` that they are added to, no feature that is support ends below zero. `counts` says how much each
    example counts, where that is not 1. With no `spread`, each feature gets its own.
    """
    if not examples:
        return {}
    matrix = _matrix(examples)
    offsets, times = np.concatenate(starts), np.array(counts) if counts else np.ones(len(examples))
    variance = (spread or _spreads(matrix, times)) ** 2

    def objective(change: Array) -> tuple[float, Array]:
        loss, slopes = _loss(matrix, offsets + matrix.features @ change, times)
        return loss + float(change @ (change / variance)) / 2, matrix.features.T @ slopes + change / variance

    options = {"maxiter": _MOST_STEPS, "ftol": 1e-5}
    least = [min(-base.get(name, 0), 0) if base is not None and is_support(name) else -np.inf for name in matrix.names]
    with _THREADS.limit(limits=1):  # On a busy machine, threads that wait for each other are ten times slower.
        found = minimize(
            objective, np.zeros(len(least)), jac=True, method="L-BFGS-B", bounds=Bounds(least), options=options
        )
    pairs = zip(matrix.names, found.x.tolist(), strict=True)
    return {name: round(weight, 3) for name, weight in pairs if abs(weight) >= _NEGLIGIBLE}


def scores(example: Example, weights: Mapping[str, float]) -> Array:
    """Of each candidate."""
    worth = np.fromiter(map(weights.get, example.names, repeat(0.0)), np.float64)
    rows = np.repeat(np.arange(len(example.sizes)), example.sizes)
    own = np.bincount(rows, worth[_flat(example)], len(example.sizes)).astype(np.float64)
    return own + np.array(example.starts) if example.starts else own


def _flat(example: Example) -> NDArray[np.int32]:
    return np.array(example.features, np.int32)


def _matrix(examples: Sequence[Example]) -> _Matrix:
    numbers: dict[str, int] = defaultdict(count().__next__)
    columns = [np.fromiter(map(numbers.__getitem__, example.names), np.int32)[_flat(example)] for example in examples]
    ends = np.cumsum([0, *chain.from_iterable(example.sizes for example in examples)])
    features = csr_array((np.ones(ends[-1]), np.concatenate(columns), ends), (len(ends) - 1, len(numbers)))
    starts = np.cumsum([0, *(len(example.sizes) for example in examples)])[:-1]
    right = np.zeros(len(ends) - 1)
    right[[start + row for start, example in zip(starts, examples, strict=True) for row in example.right]] = 1
    return _Matrix(list(numbers), features, starts, right)


def _spreads(matrix: _Matrix, times: Array) -> Array:
    """The wider, the more steadily a feature goes with the right candidates or with the wrong ones."""
    rows = np.arange(len(matrix.right))
    sizes = np.diff(matrix.starts, append=len(rows))
    lead = (matrix.right - np.repeat(1 / np.maximum(sizes - 1, 1), sizes)) * np.repeat(times, sizes)
    by_example = csr_array((lead, rows, np.append(matrix.starts, len(rows)))) @ matrix.features
    steadiness: Array = abs(by_example.sum(0)) / np.sqrt(by_example.multiply(by_example).sum(0) + 1)
    return _LEAST_SPREAD * (1 + 2 * steadiness)


def _loss(matrix: _Matrix, scores: Array, times: Array) -> tuple[float, Array]:
    """The negative log likelihood of the right candidates, and its slope by each candidate's score."""
    sizes = np.diff(matrix.starts, append=len(scores))
    odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, matrix.starts), sizes))
    shares = odds / np.repeat(np.add.reduceat(odds, matrix.starts), sizes)
    right = np.add.reduceat(shares * matrix.right, matrix.starts)
    likelihood = (1 - CARELESS) * right + CARELESS / sizes
    slopes = np.repeat(times * (1 - CARELESS) / likelihood, sizes) * shares * (np.repeat(right, sizes) - matrix.right)
    return float(-times @ np.log(likelihood)), slopes
