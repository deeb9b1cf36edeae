"""Find and parse the values printed in a text. A new kind is one finder and one line in `_FINDERS`."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import Any

from pipeline.values.accounts import check_digits, compact, find_ibans, find_tax_ids
from pipeline.values.base import DIGIT, Conventions, Found, blank, fold, plain
from pipeline.values.cldr import minor_unit
from pipeline.values.currencies import find_currencies, parse_currency
from pipeline.values.dates import find_dates
from pipeline.values.identifiers import find_identifiers
from pipeline.values.infer import conventions
from pipeline.values.numbers import find_numbers, find_percents
from pipeline.values.times import find_datetimes, find_times

__all__ = ["Conventions", "Found", "check_digits", "conventions", "find", "fold", "minor_unit", "parse"]

_FINDERS: dict[str, Callable[[str, Conventions], list[Found]]] = {
    "number": find_numbers,
    "percent": find_percents,
    "date": find_dates,
    "datetime": find_datetimes,
    "time": find_times,
    "currency": find_currencies,
    "identifier": find_identifiers,
    "iban": find_ibans,
    "tax_id": find_tax_ids,
}
_PLAIN_FORMS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "number": (r"[+-]?\d{1,24}(?:\.\d{1,24})?(?:[eE][+-]?\d\d?)?", Decimal),
    "date": (r"\d{4}-\d\d-\d\d", date.fromisoformat),
    "datetime": (r"\d{4}-\d\d-\d\d(?:T.+)?", datetime.fromisoformat),
    "time": (r"\d\d:\d\d(?::\d\d(?:\.\d+)?)?", time.fromisoformat),
}
_UNKNOWN = Conventions()
_MOST_TRIED = 8  # Values in an answer. The one that holds all its digits is among the first, and each try copies it.
_ANY_TAX_ID = re.compile(r"(?=.*\d{3})[A-Z\d&]{5,20}")  # Not every country's form is known.
_BESIDE = {"date": ("time", "datetime"), "time": ("date",)}
"""The kinds whose digits may stand beside a value in an answer."""


def find(kind: str, text: str, conventions: Conventions = _UNKNOWN) -> list[Found]:
    """The values of a kind in one cell's text, left to right. Of those that start together, the longest is first."""
    if kind != "currency" and not DIGIT.search(text):
        return []
    return list(_find(kind, text, conventions))


@lru_cache(maxsize=32768)
def _find(kind: str, text: str, conventions: Conventions) -> tuple[Found, ...]:
    found = _FINDERS[kind](plain(text), conventions)
    return tuple(sorted(dict.fromkeys(found), key=lambda each: (each.start, -each.end)) if len(found) > 1 else found)


def parse(kind: str, text: str, conventions: Conventions = _UNKNOWN) -> tuple[Any, ...]:
    """What a whole answer may mean, in the plain spelling (first) or the page's. Words may stand around the value."""
    text = plain(text).strip()
    if kind == "currency":
        return parse_currency(text, conventions)
    if kind == "identifier":
        return (bare,) if (bare := text.lstrip("#№: ").rstrip(".,;: ")) else ()
    values = []
    if kind in _PLAIN_FORMS and re.fullmatch(_PLAIN_FORMS[kind][0], text):
        with suppress(ValueError):
            values.append(_PLAIN_FORMS[kind][1](text))
        if kind != "number" and not (values and kind == "date" and conventions.order == "YDM"):
            return tuple(values)
    return tuple(dict.fromkeys([*values, *_as_printed(kind, text, conventions)]))


def _as_printed(kind: str, text: str, conventions: Conventions) -> tuple[Any, ...]:
    """The meanings of the first value that accounts for all of the text's digits."""
    found = find(kind, text.upper() if kind in ("iban", "tax_id") else text, conventions)
    if kind in ("number", "percent") and not found:
        found = find("percent" if kind == "number" else "number", text, conventions)
    beside = [each for other in _BESIDE.get(kind, ()) for each in find(other, text, conventions)]
    for each in found[:_MOST_TRIED]:
        if not DIGIT.search(blank(text, [each, *beside])):
            return each.values
    if kind == "tax_id" and _ANY_TAX_ID.fullmatch(compact(text)):
        return (compact(text),)
    return ()
