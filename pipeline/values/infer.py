"""Work out how a document writes its values."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from pipeline.values import cldr, currencies, dates, numbers, places
from pipeline.values.base import Conventions, Mark, Order, plain

T = TypeVar("T")

_SEPARATED = re.compile(r"(?<![\d.,'/:-])-?(\d++(?:[.,']\d++)++)(?![/:]\d|\.\d|-\d| ?(?:Uhr|[ap]m))")
_SAMPLE = 12_000
"""All but dates are judged by this many characters at each end of a document."""
_SURE, _TWO_DECIMALS, _OTHER = 12, 4, 1
"""Votes for a decimal mark. One amount that can be nothing else counts as three numbers with two decimals."""
_RIVAL = 3
"""A second decimal mark stands if the first has less than this many times its votes."""
_LIKELY_YEARS = range(dates.FIRST_YEAR, 2050)
"""An order that gives a year outside these is not the document's."""
_SHARED = ("USD", "EUR")
"""Currencies that are used far beyond their own countries."""
_DOLLARS_NAMED = 5  # The commonest, which a message offers.


class _Form(NamedTuple):
    """How a date is written in digits."""

    mark: str
    year_first: bool


def conventions(text: str, locale: str | None = None, learned: Conventions | None = None) -> Conventions:
    """By the document's own values, else `locale`, else `learned` from its sender, else where it comes from.

    The first of these that says anything decides, and where it says two things the answer is the locale's or None.
    For a document that points only to other countries, the locale comes last.
    """
    text, learned = plain(text), learned or Conventions()
    given = cldr.of_locale(locale) if locale else Conventions()
    ends = text if len(text) <= 2 * _SAMPLE else f"{text[:_SAMPLE]}\n{text[-_SAMPLE:]}"
    language = places.language(ends)
    countries = places.countries(ends, language)
    local = Conventions() if given.country and countries and given.country not in countries else given
    signs = list(currencies.signs(ends))
    likely = _currencies(signs, learned.currency, countries, given.country)
    codes, placed = likely, countries.union(_known(given.country))
    if _is_a_bare_dollar(likely, signs, {learned.currency, *map(cldr.currency_of, placed)}):
        likely, codes = _bare_dollars(signs, ends, language, placed=bool(placed))
    currency = _first(likely, _known(learned.currency))

    home = _home(currency)
    usual = [cldr.of_country(country) for country in {*countries, *home}]
    if language not in (None, "en"):
        usual.append(cldr.of_locale(language))
    orders, marks = _usual_orders(usual, ends, language, currency), _usual_marks(usual, language, currency)
    shown, hinted = _own_marks(ends, signs, currency)
    return Conventions(
        decimal=_first(shown, _known(local.decimal), _known(learned.decimal), marks | hinted) or given.decimal,
        order=_first(_own_orders(text, orders), _known(local.order), _known(learned.order), orders) or given.order,
        currency=_first(codes, _known(learned.currency)),
        country=_first(_known(local.country), countries.intersection(home), countries, _known(learned.country), home),
        language=local.language or language,
        rivals=" ".join(codes) if len(codes) > 1 else "",
    )


def _currencies(
    signs: list[currencies.Sign], learned: str | None, countries: set[str], given: str | None
) -> tuple[str, ...]:
    """`given` is the locale's country, which decides unless the document's own countries settle it."""
    own = currencies.of_document(signs, learned, countries)
    settled = len(own) == 1 and countries and given not in countries
    return own if settled or not given else currencies.of_document(signs, learned, [given])


def _is_a_bare_dollar(codes: tuple[str, ...], signs: list[currencies.Sign], known: set[str | None]) -> bool:
    """USD is only the sign's commonest meaning. `known` are the currencies of the sender and the countries."""
    return codes == ("USD",) and "USD" not in known and not any(sign.codes == codes for sign in signs)


def _bare_dollars(
    signs: list[currencies.Sign], text: str, language: str | None, *, placed: bool
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The dollars that are likely, which bear on how numbers are written, and those that are possible.

    It is the US dollar alone only on a page that shows something American. `placed` says that a country is known.
    """
    dollars, orders = (
        next(sign.codes for sign in signs if "USD" in sign.codes)[:_DOLLARS_NAMED],
        _own_orders(text, {"MDY"}),
    )
    if not placed and (language not in (None, "en") or places.NOT_AMERICAN.search(text) or orders == {"DMY"}):
        return dollars, dollars
    return ("USD",), ("USD",) if orders == {"MDY"} or places.AMERICAN.search(text) else dollars


def _home(currency: str | None) -> list[str]:
    """The country that a currency points to, if it is one country's alone."""
    if currency and currency not in _SHARED and cldr.currency_of(currency[:2]) == currency:
        return [currency[:2]]
    return []


def _usual_orders(usual: list[Conventions], text: str, language: str | None, currency: str | None) -> set[Order | None]:
    """The orders of dates where the document comes from. `usual` is what its countries and its language do."""
    orders = {each.order for each in usual}
    if not (usual or language or currency):
        orders.add(None)  # Any order may be meant.
    if places.EUROPEAN.search(text) and orders <= {"MDY"}:
        orders.add("DMY")
    if language not in (None, "en") and currency not in (None, "USD"):
        orders.discard("MDY")  # Language and money outweigh one address in the United States.
    elif currency == "EUR" and orders <= {"MDY"}:
        orders.add("DMY")
    return orders


def _usual_marks(usual: list[Conventions], language: str | None, currency: str | None) -> set[Mark | None]:
    """The decimal marks where the document comes from."""
    marks = {each.decimal for each in usual}
    either_way = language == "en" and "," in marks  # As English is written on the continent.
    anglophone = currency == "USD" or (language == "en" and currency != "EUR")
    if either_way or (anglophone and not marks):
        marks.add(".")
    return marks


def _own_marks(text: str, signs: list[currencies.Sign], currency: str | None) -> tuple[set[Mark], set[Mark]]:
    """The decimal marks that amounts show, and those only hinted at: 1.2 may be a version, and 8.30 a time."""
    votes, unclear = _votes(text, signs)
    most = max(votes.values(), default=0)
    marks = {mark for mark, count in votes.items() if _RIVAL * count > most}
    if most >= _SURE:
        return marks, set()
    decimals = -cldr.minor_unit(currency).adjusted()
    if len(unclear) == 1 and (decimals in (0, 3) or (currency and not votes)):  # 1.250 is then as the currency has it.
        other: Mark = "," if "." in unclear else "."
        return (unclear if decimals == 3 else {other}), set()
    return set(), marks


def _votes(text: str, signs: list[currencies.Sign]) -> tuple[Counter[Mark], set[Mark]]:
    """The votes of the numbers with one reading, and the separators of those with two, such as 1.250."""
    priced = {edge for sign in signs for edge in (sign.start - 1, sign.start, sign.end, sign.end + 1)}
    votes: Counter[Mark] = Counter()
    unclear: set[Mark] = set()
    for match in _SEPARATED.finditer(text):
        options = numbers.readings(digits := match[1])
        if len(options) == 1:
            votes[next(iter(options))] += _weight(digits, priced=not priced.isdisjoint(match.span(1)))
        elif len(set(options.values())) > 1:
            unclear.add("." if "." in digits else ",")
    return votes, unclear


def _weight(digits: str, priced: bool) -> int:
    if priced or re.search(r"[.,']\d{3}[.,]\d\d?$", digits):
        return _SURE
    return _TWO_DECIMALS if digits[-3:-2] in (".", ",") else _OTHER


def _own_orders(text: str, usual: set[Order | None]) -> set[Order]:
    """What the dates with one reading show, of those that are written like the dates with several."""
    shown, unclear = _dates_by_form(text, usual)
    if not unclear and {order for form, order in shown if form.year_first} == {"YDM"}:
        return {"YDM"}
    others = [(form, order) for form, order in shown if not form.year_first]
    if alike := {order for form, order in others if form in unclear or not unclear}:
        return alike
    # A day-first date in another spelling decides nothing, but it does cast doubt on an American reading.
    doubted = usual == {"MDY"} and "DMY" in (order for _, order in others)
    return {"DMY", "MDY"} if doubted else set()


def _dates_by_form(text: str, usual: set[Order | None]) -> tuple[set[tuple[_Form, Order]], set[_Form]]:
    """The form and the order of the dates with one reading, and the forms of those with several."""
    shown: set[tuple[_Form, Order]] = set()
    unclear = set()
    for match in dates.NUMERIC.finditer(text):
        if text[match.start() - 1 : match.start()].isalpha():  # Perhaps an article's code.
            continue
        form = _Form(match["mark"], len(match["a"]) == 4)
        options = {order: value for order, value in dates.readings(match).items() if value.year in _LIKELY_YEARS}
        if not _may_start_with_the_year(form, usual):
            options.pop("YMD", None)
        if len(options) == 1:
            shown.add((form, next(iter(options))))
        elif len(set(options.values())) > 1 and not form.year_first:
            unclear.add(form)
    return shown, unclear


def _may_start_with_the_year(form: _Form, usual: set[Order | None]) -> bool:
    """Two digits at the start may be a year where that is usual or nothing is. With points, where nothing else is."""
    possible = not usual.isdisjoint((None, "YMD"))
    return form.year_first or usual == {"YMD"} or (form.mark != "." and possible)


def _known(value: T | None) -> list[T]:
    return [value] if value else []


def _first(*evidence: Iterable[T | None]) -> T | None:
    return next((_only(said) for source in evidence if (said := set(source))), None)


def _only(values: Iterable[T]) -> T | None:
    first, *others = values
    return None if others else first
