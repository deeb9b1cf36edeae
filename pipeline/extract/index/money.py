"""Whether a number or some text looks like money. All that assumes an amount to have decimals is here."""

import re
from decimal import Decimal

CENTS = re.compile(r"\d[.,]\d\d(?![.,]?\d)")
"""The last digit, the mark and the two decimals of an amount in some text. A date such as 12.03.2024 has none."""
FRACTION = re.compile(r"\d[.,]\d")
"""Any decimals in the text of a number, such as those of a price or a weight."""
AMOUNT = re.compile(r"(?<![\d.,/])\d{1,3}(?:\d*[.,]\d\d|(?:[.,']\d{3})+(?:[.,]\d\d)?)(?![\d%]|[.,/-]\d)")
"""A whole amount in some text, with two decimals or with groups of thousands."""
PRICE = re.compile(
    rf"{AMOUNT.pattern}|[$£¥\u20a0-\u20bf] ?\d|(?:  |: )[1-9][\d ]{{1,9}}(?:[.,]-|[^\d\s,.)]{{1,3}}\.?)$", re.MULTILINE
)
"""An AMOUNT, or a whole number with a currency's sign: ₩900, 8 000 Ft."""


def looks_like_money(value: Decimal) -> bool:
    """It is printed with exactly two decimals."""
    return value.as_tuple().exponent == -2


def has_decimals(value: Decimal) -> bool:
    """It is printed with any decimals, unlike a count, a year or a postcode."""
    return "." in str(value)
