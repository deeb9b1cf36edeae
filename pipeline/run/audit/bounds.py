"""The exact (Clopper-Pearson) upper bound on a share."""

import math
from bisect import bisect_left

RISK = 0.05
"""The chance that the true share is above the bound."""
_MOST_CHECKS = 10**9
"""Where the search for a number of checks ends. No store has as many records."""


def upper_bound(wrong: int, checked: int, risk: float = RISK) -> float:
    if wrong >= checked:
        return 1.0
    if not wrong:  # The usual case, which spares every run and `status` the loading of SciPy.
        return 1 - math.pow(risk, 1 / checked)
    from scipy.special import betaincinv

    return float(betaincinv(wrong + 1, checked - wrong, 1 - risk))


def bound_among(rows: int, wrong: int, checked: int, risk: float = RISK) -> float:
    """Of so many rows, no more can be wrong than those that were found wrong and those that were not checked."""
    return min(upper_bound(wrong, checked, risk), (wrong + max(rows - checked, 0)) / rows)


def checks_needed(rows: int, wrong: int, checked: int, wanted: float) -> int:
    """How many more checks bring the bound down to `wanted`, if all of them are right."""
    return bisect_left(range(_MOST_CHECKS), True, key=lambda more: bound_among(rows, wrong, checked + more) <= wanted)


def rounded_up(bound: float) -> float:
    """To a tenth of a percent. Rounded down, it would no longer be a bound."""
    return min(math.ceil(round(bound * 1000, 6)) / 1000, 1.0)
