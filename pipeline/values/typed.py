"""Parse what a person typed. Unlike a model's answer, all of it must be the value: 1OO is a slip, and not 1."""

import re
from decimal import Decimal
from functools import cache
from typing import Any

from pipeline.values import find, minor_unit, parse
from pipeline.values.accounts import compact
from pipeline.values.base import Conventions, Found, blank, fold, plain
from pipeline.values.numbers import readings

_NUMERIC = ("number", "percent")
_BESIDE = {"number": "currency", "date": "time", "time": "date"}
"""By kind, the one other value that may be typed with it, as in `12.50 EUR`."""
_ALSO_WRITTEN_AS = {"number": "percent", "percent": "number", "date": "datetime"}
_PLAIN_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_ISO_TIME = re.compile(r"(\d{4}-\d\d-\d\d)?(T?\d\d:\d\d[\d:.]*(Z|[+-][\d:]+)?)?")
_THREE_DIGITS_AFTER_A_MARK = re.compile(r"\D*(\d{1,3}[.,]\d{3})\D*")


def parse_typed(kind: str, text: str, conventions: Conventions) -> tuple[Any, ...]:
    """What the text may mean: nothing if a part of it would be dropped, and several values if it is ambiguous."""
    text = plain(text).strip()
    meant = parse(kind, text, conventions)
    if not meant or not _is_whole(kind, text, conventions):
        return ()
    return _with_thousands(text, meant, conventions) if kind == "number" else meant


def unmistakable(value: Any) -> str:
    """A value as text that has one meaning. Three decimals get a fourth, lest they be taken for thousands."""
    return re.sub(r"(\.\d{3})$", r"\g<1>0", str(value))


def _is_whole(kind: str, text: str, conventions: Conventions) -> bool:
    if kind in ("identifier", "currency") or (_PLAIN_NUMBER if kind in _NUMERIC else _ISO_TIME).fullmatch(text):
        return True
    if kind in ("iban", "tax_id"):
        return any(compact(text) == compact(value) for value in parse(kind, text, conventions))
    found = [each for name in (kind, _ALSO_WRITTEN_AS.get(kind)) if name for each in find(name, text, conventions)]
    beside = find(_BESIDE[kind], text, conventions)[:1] if kind in _BESIDE else []
    return any(_is_filler(kind, _rest(text, [each, *beside]), conventions) for each in found)


def _rest(text: str, found: list[Found]) -> str:
    return blank(text, found).replace("\0", " ")


def _is_filler(kind: str, rest: str, conventions: Conventions) -> bool:
    """Whether what stands around a value adds nothing to it. Beside a date, that is punctuation and the weekday."""
    if kind in _NUMERIC:
        return rest.strip() in ("", "+", ".")
    return not fold(rest) or fold(rest) in weekdays(conventions.language)


@cache
def weekdays(language: str | None) -> set[str]:
    """Their folded names, long and short, in English and in a language."""
    from babel.dates import get_day_names

    locales = {"en", language or "en"}
    names = [get_day_names(width, locale=locale) for locale in locales for width in ("wide", "abbreviated")]
    return {fold(name) for days in names for name in days.values()}


def _with_thousands(text: str, meant: tuple[Decimal, ...], conventions: Conventions) -> tuple[Decimal, ...]:
    """1.491 may be 1491 whatever the document's decimal mark is, unless its currency has three decimals."""
    match = _THREE_DIGITS_AFTER_A_MARK.fullmatch(text)
    if match is None or len(meant) > 1 or minor_unit(conventions.currency) == Decimal("0.001"):
        return meant
    both = [value.copy_sign(meant[0]) for value in readings(match[1]).values()]
    has_decimals = meant[0].as_tuple().exponent != 0
    return tuple(dict.fromkeys([*meant, *both])) if has_decimals else meant
