"""What babel knows of languages, countries and currencies, loaded piece by piece when first needed."""

import pickle
import re
from collections import defaultdict
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from pipeline.errors import UsageError
from pipeline.values.base import Conventions, Mark, Order, fold, plain

COMMON = ("en", "de", "fr", "es", "it", "nl", "pt")
"""Languages whose month and country names are looked for in every document."""

_OTHER_MONTHS = {"sept": 9, "mrz": 3, "maerz": 3, "janner": 1, "jaenner": 1, "feber": 2, "setiembre": 9, "aou": 8}
_YEAR_FIRST = ("CN", "HU", "JP", "KR", "TW")
_NO_ONE_ORDER = ("CA", "PH")  # Both day-first and month-first dates are in daily use.
_ENGLISH_IN_TRADE = ("AE", "BD", "BH", "EG", "HK", "IN", "JO", "KE", "KW", "LK", "MY", "OM", "PK", "QA", "SA", "SG")
_OLDEST_KEPT = 2014  # Books are kept for about ten years, so older currencies are on no document.


def _global(key: Any) -> Any:
    from babel.core import get_global

    return get_global(key)


@cache
def _names(language: str) -> tuple[dict[str, set[int]], dict[str, str]]:
    """A language's months and countries. Its file is read directly: babel would keep all of it, merged, for good."""
    from babel import localedata

    data = pickle.loads(Path(localedata.resolve_locale_filename(language)).read_bytes())
    months = defaultdict(set)
    for widths in data.get("months", {}).values():
        for width in ("wide", "abbreviated"):
            if isinstance(names := widths.get(width), dict):
                for number, name in names.items():
                    months[fold(name).removeprefix("de ").removeprefix("d ")].add(number)
    for name in [name for name in months if " " in name]:  # One month's name may be a word of another's.
        for word in months.keys() & name.split():
            months[word] |= months[name]
    return dict(months), data.get("territories", {})


@cache
def _months(languages: tuple[str, ...]) -> dict[str, set[int]]:
    months: dict[str, set[int]] = defaultdict(set)
    for language in languages:
        for name, numbers in _names(language)[0].items():
            months[name] |= numbers
    return dict(months)


@cache
def _languages() -> tuple[str, ...]:
    from babel import localedata

    return tuple(name for name in localedata.locale_identifiers() if re.fullmatch(r"[a-z]{2,3}(_[A-Z][a-z]{3})?", name))


@cache
def _spoken(language: str | None, country: str | None) -> tuple[str, ...]:
    from babel import localedata

    regional = [name for name in [f"{language}_{country}"] if language and country and localedata.exists(name)]
    official = [name for name, (_, status) in _global("territory_languages").get(country, {}).items() if status]
    return (*regional, *(name for name in _languages() if name in official or name.partition("_")[0] == language))


def month(word: str, conventions: Conventions, *, any_language: bool) -> list[int]:
    """The months that a word may name. Loading every language is slow, so that comes last."""
    name = fold(word).removeprefix("ב")  # Hebrew glues "in" to the name.
    numbers = _months(COMMON).get(name, {_OTHER_MONTHS[name]} if name in _OTHER_MONTHS else set())
    if conventions.language not in (None, *COMMON) or (not numbers and conventions.country):
        numbers = numbers | _months(_spoken(conventions.language, conventions.country)).get(name, set())
    if not numbers and any_language and conventions.language not in COMMON:
        numbers = _months(_languages()).get(name, set())
    return sorted(numbers)


@cache
def country_names(language: str | None) -> dict[str, str]:
    """Lower-case name to code."""
    languages = (*COMMON, language) if language else COMMON
    names = {name.lower(): code for each in languages for code, name in _names(each)[1].items()}
    return {name: code for name, code in names.items() if currency_of(code)}


@cache
def currency_of(country: str | None) -> str | None:
    history = _global("territory_currencies").get(country, ())
    current = [(start or (), code) for code, start, end, tender in history if tender and not end]
    return max(current)[1] if current else None


@cache
def currency_codes() -> frozenset[str]:
    """Those in use, or withdrawn lately enough to be on a document that is still kept."""
    histories = _global("territory_currencies").values()
    return frozenset(
        code
        for history in histories
        for code, _, end, tender in history
        if tender and (not end or end[0] >= _OLDEST_KEPT)
    )


@cache
def minor_unit(currency: str | None) -> Decimal:
    """The smallest amount of a currency: 0.01 for most, and for one that is not known."""
    fractions = _global("currency_fractions")
    return Decimal(1).scaleb(-fractions.get(currency, fractions["DEFAULT"])[0])


@cache
def of_locale(name: str) -> Conventions:
    from babel import Locale, UnknownLocaleError

    try:
        locale = Locale.parse(name.replace("-", "_"))
    except (ValueError, UnknownLocaleError) as error:
        raise UsageError(f"{name} is not a known locale. Give a language and a country, such as de_DE.") from error
    mark: Mark = "," if plain(locale.number_symbols["latn"]["decimal"]) == "," else "."
    pattern = re.sub("'.*?'", "", locale.date_formats["short"].pattern)
    orders: dict[str, Order] = {"dMy": "DMY", "Mdy": "MDY", "yMd": "YMD", "ydM": "YDM"}
    order = orders.get("".join(dict.fromkeys(re.findall("[yMd]", pattern))))
    if order == "YMD" and "yy" not in pattern and locale.territory not in _YEAR_FIRST:
        order = None  # A taste for ISO dates says nothing of how 03/04/26 is meant.
    return Conventions(mark, order, None, locale.territory, locale.language)


@cache
def of_country(country: str) -> Conventions:
    from babel import localedata

    if country in _ENGLISH_IN_TRADE:
        return Conventions(".", "DMY")
    language = _global("likely_subtags").get(f"und_{country}", "en").partition("_")[0]
    known = [name for name in (f"{language}_{country}", f"en_{country}", language) if localedata.exists(name)]
    usual = of_locale(known[0]) if known else Conventions()
    order = "YMD" if country in _YEAR_FIRST else None if country in _NO_ONE_ORDER else usual.order
    return Conventions(None if country == "ZA" else usual.decimal, order)
