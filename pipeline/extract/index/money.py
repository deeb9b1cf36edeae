"""Whether a number or some text looks like money. All that assumes an amount to have decimals is here."""

import re
from decimal import Decimal

CENTS = re.compile(r"\d[.,]\d\d(?![.,]?\d)")
"""The last digit, the mark and the two decimals of an amount in some text. A date such as 12.03.2024 has none."""
FRACTION = re.compile(r"\d[.,]\d")
"""Any decimals in the text of a number, such as those of a price or a weight."""


def looks_like_money(value: Decimal) -> bool:
    """It is printed with exactly two decimals."""
    return value.as_tuple().exponent == -2


def has_decimals(value: Decimal) -> bool:
    """It is printed with any decimals, unlike a count, a year or a postcode."""
    return "." in str(value)
