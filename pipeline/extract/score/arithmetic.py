"""Which of a page's amounts add up or multiply to which, as features. All is reckoned in whole cents."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations, groupby

from pipeline.extract.index.money import has_decimals

STARTS = "starts a calculation"

_MOST_AMOUNTS = 40  # Among more, something always adds up.
_MOST_STEPS = 7  # Amounts that may stand between the start of a calculation and its result.

Found = Iterator[tuple[Decimal, str]]


def features(numbers: Sequence[Decimal]) -> Found:
    """For a page's numbers, in reading order and without their signs."""
    amounts = [number for number in numbers if number and has_decimals(number)]
    cents = {_cents(amount): amount for amount in list(dict.fromkeys(amounts))[-_MOST_AMOUNTS:]}
    counts = [number for number in dict.fromkeys(numbers) if number > 1 and not has_decimals(number)]
    factors = {*cents.values(), *counts[:_MOST_AMOUNTS]}
    yield from _sums(cents)
    yield from _products([number for number in dict.fromkeys(numbers) if number in factors], cents)
    yield from _calculations([amount for amount, _ in groupby(amounts)][-2 * _MOST_AMOUNTS :])


def _cents(amount: Decimal) -> int:
    return round(amount * 100)


def _sums(cents: dict[int, Decimal]) -> Found:
    for small, large in combinations(sorted(filter(None, cents)), 2):
        if small + large in cents:
            yield cents[small + large], "is a sum"
            yield cents[large], "is the larger term of a sum"
            yield cents[small], "is the smaller term of a sum"


def _products(numbers: list[Decimal], cents: dict[int, Decimal]) -> Found:
    for (a, x), (b, y) in combinations([(number, float(number)) for number in numbers if number != 1], 2):
        exact = round(x * y * 100)
        product = cents.get(exact) or cents.get(exact - 1) or cents.get(exact + 1)
        if product and product > 1 and product not in (a, b):
            yield from ((product, "is a product"), (a, "is a factor"), (b, "is a factor"))
            yield from ((a, "is the first factor"), (b, "is the second factor"))


def _calculations(amounts: list[Decimal]) -> Found:
    """An amount, then smaller ones that are all added to it or all taken from it, and then the result."""
    cents, starts, results = list(map(_cents, amounts)), set(), []
    for end, result in enumerate(cents):
        changes = {0}
        for start in reversed(range(max(end - _MOST_STEPS - 1, 0), end)):
            change = abs(result - cents[start])
            if change in changes and 0 < change < min(result, cents[start]):
                starts.add(amounts[start])
                results.append(amounts[end])
            changes |= {each + cents[start] for each in changes}
    yield from ((amount, STARTS) for amount in starts)
    yield from ((amount, "ends a calculation") for amount in results)
    if final := [amount for amount in results if amount not in starts]:
        yield max(final), "ends the largest calculation"
