"""Work out how a document writes its values."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from pipeline.values import cldr, currencies, dates, numbers, places
from pipeline.values.base import Conventions, Mark, Order, plain

T = TypeVar("T")

_SEPARATED = re.compile(r"(?<![\d.,'/:-])-?(\d++(?:[.,']\d++)++)(?![/:]\d|\.\d|-\d| ?(?:Uhr|[ap]m))")
_SAMPLE = 12_000
"""Addresses are looked for in this many characters at each end of a document."""
_SHARED = ("USD", "EUR")


def conventions(text: str, locale: str | None = None, learned: Conventions | None = None) -> Conventions:
    """By `locale`, else the document's own values, else `learned` from its sender, else where it comes from.

    The first of these that says anything decides, and where it says two things the answer is None.
    """
    text, learned = plain(text), learned or Conventions()
    given = cldr.of_locale(locale) if locale else Conventions()
    ends = text if len(text) <= 2 * _SAMPLE else f"{text[:_SAMPLE]}\n{text[-_SAMPLE:]}"
    language = places.language(ends)
    countries = places.countries(ends, language)
    signs = list(currencies.signs(ends))
    codes = currencies.of_document(signs, learned.currency, [given.country] if given.country else countries)
    currency = _only(codes) if codes else learned.currency

    # A currency says where a document is from only if it is one country's, and was not itself a guess.
    home = [currency[:2]] if currency and cldr.currency_of(currency[:2]) == currency and currency not in _SHARED else []
    usual = [cldr.of_country(country) for country in {*countries, *home}]
    spoken = [cldr.of_locale(language)] if language and language != "en" else []
    orders = {each.order for each in usual + spoken}
    if currency == "EUR":
        orders |= {"DMY"} if orders <= {"MDY"} else set()
    marks = {each.decimal for each in usual or spoken} or ({"."} if language == "en" and currency != "EUR" else set())
    if language == "en" and marks == {","}:  # English written on the continent goes either way.
        marks = set()
    return Conventions(
        decimal=_first([given.decimal] if locale else [], _own_marks(text, currency), _known(learned.decimal), marks),
        order=_first(_known(given.order), _own_orders(text, orders), _known(learned.order), orders),
        currency=currency,
        country=_first(
            _known(given.country), [c for c in countries if c in home], countries, _known(learned.country), home
        ),
        language=given.language or language,
        rivals=" ".join(codes) if len(codes) > 1 else "",
    )


def _own_marks(text: str, currency: str | None) -> set[Mark]:
    votes: Counter[Mark] = Counter()
    unclear: Counter[Mark] = Counter()
    for digits in _SEPARATED.findall(text):
        options = numbers.readings(digits)
        if len(options) == 1:  # Times, versions and section numbers seldom have two decimals and a group.
            votes[next(iter(options))] += (
                3 if re.search(r"[.,']\d{3}[.,]", digits) else 2 if digits[-3:-2] in ".," else 1
            )
        elif len(set(options.values())) > 1:
            unclear["." if "." in digits else ","] += 1
    if votes:
        return {mark for mark, count in votes.items() if 3 * count > max(votes.values())}
    if currency and len(unclear) == 1:  # With no decimals anywhere, 1.250 is as the currency has it.
        mark, places = next(iter(unclear)), -cldr.minor_unit(currency).adjusted()
        if places in (0, 3):
            return {mark if places == 3 else "," if mark == "." else "."}
    return set()


def _own_orders(text: str, usual: set[Order | None]) -> set[Order]:
    """What the dates with one reading show, of those that are written like the dates with several."""
    shown: dict[tuple[str, bool], set[Order]] = {}
    unclear = set()
    for match in dates.NUMERIC.finditer(text):
        form = (match["mark"], len(match["a"]) == 4)
        options = {order: value for order, value in dates.readings(match).items() if 1970 <= value.year < 2050}
        if not form[1] and "YMD" not in usual:
            options.pop("YMD", None)
        if len(options) == 1:
            shown.setdefault(form, set()).update(options)
        elif len(set(options.values())) > 1 and not form[1]:
            unclear.add(form)
    if {order for form, orders in shown.items() if form[1] for order in orders} == {"YDM"} and not unclear:
        return {"YDM"}
    return {
        order for form, orders in shown.items() if not form[1] and (form in unclear or not unclear) for order in orders
    }


def _known(value: T | None) -> list[T]:
    return [value] if value else []


def _first(*evidence: Iterable[T | None]) -> T | None:
    return next((_only(said) for source in evidence if (said := set(source))), None)


def _only(values: Iterable[T]) -> T | None:
    first, *others = values
    return None if others else first
