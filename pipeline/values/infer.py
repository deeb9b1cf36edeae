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
"""All but dates are judged by this many characters at each end of a document."""
_SURE = 12
"""The weight of one amount that can be nothing else, and of three numbers with two decimals."""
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

    # A currency says where a document is from only if it is one country's.
    home = [currency[:2]] if currency and cldr.currency_of(currency[:2]) == currency and currency not in _SHARED else []
    usual = [cldr.of_country(country) for country in {*countries, *home}]
    spoken = [cldr.of_locale(language)] if language and language != "en" else []
    orders = {each.order for each in usual + spoken}
    if places.EUROPEAN.search(ends) and orders <= {"MDY"}:
        orders.add("DMY")
    if spoken and currency not in (None, "USD"):  # Language and money outweigh one address in the United States.
        orders.discard("MDY")
    elif currency == "EUR" and orders <= {"MDY"}:
        orders.add("DMY")
    marks = {each.decimal for each in usual + spoken}
    if language == "en" and "," in marks:  # English written on the continent goes either way.
        marks.add(".")
    elif not marks and (currency == "USD" or (language == "en" and currency != "EUR")):
        marks = {"."}
    shown, hinted = _own_marks(ends, signs, currency)
    return Conventions(
        decimal=_first(_known(given.decimal), shown, _known(learned.decimal), marks | hinted),
        order=_first(_known(given.order), _own_orders(text, orders), _known(learned.order), orders),
        currency=currency,
        country=_first(_known(given.country), countries.intersection(home), countries, _known(learned.country), home),
        language=given.language or language,
        rivals=" ".join(codes) if len(codes) > 1 else "",
    )


def _own_marks(text: str, signs: list[currencies.Sign], currency: str | None) -> tuple[set[Mark], set[Mark]]:
    """The decimal marks that amounts show, and those only hinted at: 1.2 may be a version, and 8.30 a time."""
    priced = {edge for sign in signs for edge in (sign.start - 1, sign.start, sign.end, sign.end + 1)}
    votes: Counter[Mark] = Counter()
    unclear = set()
    for match in _SEPARATED.finditer(text):
        options = numbers.readings(digits := match[1])
        if len(options) == 1:
            sure = re.search(r"[.,']\d{3}[.,]\d\d?$", digits) or not priced.isdisjoint(match.span(1))
            votes[next(iter(options))] += _SURE if sure else 4 if digits[-3:-2] in (".", ",") else 1
        elif len(set(options.values())) > 1:
            unclear.add("." in digits)
    most = max(votes.values(), default=0)
    marks = {mark for mark, count in votes.items() if 3 * count > most}
    if most >= _SURE:
        return marks, set()
    places = -cldr.minor_unit(currency).adjusted()
    if len(unclear) == 1 and (places in (0, 3) or (currency and not votes)):  # 1.250 is then as the currency has it.
        return {"." if (places == 3) == unclear.pop() else ","}, set()
    return set(), marks


def _own_orders(text: str, usual: set[Order | None]) -> set[Order]:
    """What the dates with one reading show, of those that are written like the dates with several."""
    shown: dict[tuple[str, bool], set[Order]] = {}
    unclear = set()
    for match in dates.NUMERIC.finditer(text):
        if text[match.start() - 1 : match.start()].isalpha():  # Perhaps an article's code.
            continue
        form = (match["mark"], len(match["a"]) == 4)
        options = {order: value for order, value in dates.readings(match).items() if 1970 <= value.year < 2050}
        if not form[1] and (form[0] == "." or usual.isdisjoint((None, "YMD"))) and usual != {"YMD"}:
            options.pop("YMD", None)
        if len(options) == 1:
            shown.setdefault(form, set()).update(options)
        elif len(set(options.values())) > 1 and not form[1]:
            unclear.add(form)
    if {order for form, orders in shown.items() if form[1] for order in orders} == {"YDM"} and not unclear:
        return {"YDM"}
    alike = {
        order for form, orders in shown.items() if not form[1] and (form in unclear or not unclear) for order in orders
    }
    # A day-first date in another spelling decides nothing, but it does cast doubt on an American reading.
    doubted = usual == {"MDY"} and any("DMY" in orders for form, orders in shown.items() if not form[1])
    return alike or ({"DMY", "MDY"} if doubted else set())


def _known(value: T | None) -> list[T]:
    return [value] if value else []


def _first(*evidence: Iterable[T | None]) -> T | None:
    return next((_only(said) for source in evidence if (said := set(source))), None)


def _only(values: Iterable[T]) -> T | None:
    first, *others = values
    return None if others else first
