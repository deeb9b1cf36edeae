"""The exact (Clopper-Pearson) upper bound on a share."""

import math
from bisect import bisect_left

RISK = 0.05
"""The chance that the true share is above the bound."""
_MOST_CHECKS = 10**9
"""Where the search for a number of checks ends. No store has as many records."""


def upper_bound(wrong: int, checked: int, risk: float = RISK) -> float:
    from scipy.special import betaincinv

    return float(betaincinv(wrong + 1, checked - wrong, 1 - risk)) if wrong < checked else 1.0


def checks_needed(wrong: int, checked: int, wanted: float) -> int:
    """How many more checks bring the bound down to `wanted`, if all of them are right."""
    return bisect_left(range(_MOST_CHECKS), True, key=lambda more: upper_bound(wrong, checked + more) <= wanted)


def rounded_up(bound: float) -> float:
    """To a tenth of a percent. Rounded down, it would no longer be a bound."""
    return min(math.ceil(round(bound * 1000, 6)) / 1000, 1.0)
