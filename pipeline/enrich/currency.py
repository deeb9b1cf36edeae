"""Amounts in another currency, at the European Central Bank's reference rate."""

import datetime as dt
import functools
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field

from pipeline.enrich.lookup import Lookup
from pipeline.enrich.tools import Cache, NoResultError, Tool, UnavailableError, digest, tool
from pipeline.enrich.web import Day, Service
from pipeline.errors import UsageError
from pipeline.schema import Schema
from pipeline.settings import Settings

ROLES = {"amount": "amount", "currency": "currency", "day": "date"}
SENDS = "For a day after the bundled rates end, a currency code and that day go to Frankfurter."

Code = Annotated[
    str,
    Field(pattern="^[A-Z]{3}$"),
    BeforeValidator(lambda value: value.strip().upper() if isinstance(value, str) else value),
]

_DAY = dt.timedelta(days=1)
_EXACT, _SHOWN = Context(prec=60), Context(prec=10)


class Conversion(BaseModel):
    total_converted: Decimal
    converted_to: str
    rate: Decimal
    rate_date: dt.date
    rate_source: str


class SignedConversion(Conversion):
    signed_total_converted: Decimal


class _Quote(BaseModel):
    date: dt.date
    base: str
    quote: str
    rate: Decimal = Field(gt=0)


def make_lookup(schema: Schema, convert: Tool, bind: dict[str, str]) -> Lookup:
    """Where the schema has the amount with its true sign too, as `signed_total` beside `total`, so has the result."""
    signed = f"signed_{bind['amount']}"
    if signed not in (column.path for column in schema.columns):
        return Lookup("currency", convert, bind=bind)

    @tool(timeout=None)
    def convert_currency(amount: Decimal, currency: Code, day: Day, signed_amount: Decimal) -> SignedConversion:
        """Convert an amount of money, and give it the sign with which it counts in a sum."""
        done = convert(amount, currency, day)
        return SignedConversion(**dict(done), signed_total_converted=done.total_converted.copy_sign(signed_amount))

    return Lookup("currency", convert_currency, bind=bind | {"signed_amount": signed})


def make_tool(settings: Settings, cache: Cache) -> Tool:
    from pipeline.values import minor_unit

    target, rates = settings.to.strip().upper(), _Rates(settings, cache)
    if target != "EUR" and target not in _history().currencies:
        current = sorted(code for code, bounds in _history().bounds.items() if bounds.last_date == _history_end())
        raise UsageError(f"The ECB has no rates for {settings.to}. Give --to one of {', '.join(current)}.")

    @tool(timeout=None)
    def convert_currency(
        amount: Annotated[Decimal, Field(description="The amount of money")],
        currency: Annotated[Code, Field(description="The three-letter code of its currency")],
        day: Day,
        to: Annotated[Code, Field(description="The currency to convert to")] = target,
    ) -> Conversion:
        """Convert an amount of money to another currency at a day's exchange rate."""
        if currency == to:
            one, other, used, source = Decimal(1), Decimal(1), day, "same currency"
        else:
            one, other, used, source = rates.per_euro(currency, to, day)
        exact = _EXACT.divide(_EXACT.multiply(amount, other), one)
        return Conversion(
            total_converted=exact.quantize(minor_unit(to), ROUND_HALF_UP, _EXACT),
            converted_to=to,
            rate=_SHOWN.divide(other, one) + 0,  # Adding 0 spells 1E+2 as 100.
            rate_date=used,
            rate_source=source,
        )

    return convert_currency


class _Rates:
    def __init__(self, settings: Settings, cache: Cache) -> None:
        self._service = Service("Frankfurter", settings.frankfurter_url, "frankfurter_url")
        self._cache, self._url = cache, settings.frankfurter_url

    def per_euro(self, one: str, other: str, day: dt.date) -> tuple[Decimal, Decimal, dt.date, str]:
        """What a euro cost in each currency on the last working day up to `day`; that day; and who says so."""
        if day > dt.date.today():
            raise UnavailableError(f"There is no rate yet for {day}, which is in the future.")
        if day < (first := _history().bounds["USD"].first_date):
            raise NoResultError(f"There is no rate for {day}: the ECB's rates begin on {first}.")
        while day > _history_end() and not is_working_day(day):
            day -= _DAY
        if day > _history_end():
            return self._fetch(one, day), self._fetch(other, day), day, "ECB via Frankfurter"
        while _bundled("USD", day) is None:  # The dollar is quoted on every working day.
            day -= _DAY
        first_rate, second_rate = _bundled(one, day), _bundled(other, day)
        if first_rate is None or second_rate is None:
            raise NoResultError(f"The ECB has no rate for {one if first_rate is None else other} on {day}.")
        return first_rate, second_rate, day, "ECB"

    def _fetch(self, code: str, day: dt.date) -> Decimal:
        """Always against the euro, since Frankfurter rounds the rates that it derives."""
        if code == "EUR":
            return Decimal(1)
        if kept := self._cache.get(key := f"rate:{code}:{day}:{digest(self._url)}"):
            return Decimal(kept)
        params = {"date": day.isoformat(), "providers": "ECB"}
        try:
            found = self._service.get(f"/v2/rate/EUR/{code}", params, _Quote, absent=(404, 422))
        except NoResultError as error:
            raise NoResultError(f"There is no rate for {code} on {day}. {error}") from None
        if (found.base, found.quote, found.date) != ("EUR", code, day):  # It carries an older rate forward.
            raise UnavailableError(
                f"The ECB's rate for {code} on {day} is not there yet: "
                f"Frankfurter offers {found.base[:3]}/{found.quote[:3]} of {found.date}."
            )
        self._cache.put(key, str(found.rate))
        return found.rate


def is_working_day(day: dt.date) -> bool:
    """By the calendar that the ECB has kept since 2002."""
    closed = (day.month, day.day) in ((1, 1), (5, 1), (12, 25), (12, 26)) or (day - _easter(day.year)).days in (-2, 1)
    return day.weekday() < 5 and not closed


def _easter(year: int) -> dt.date:
    """The Sunday after the church's first full moon of spring."""
    century, cycle = year // 100, year % 19
    days = (19 * cycle + 15 + century - century // 4 - (8 * century + 13) // 25) % 30
    moon = dt.date(year, 3, 21) + _DAY * (days - (days == 29 or (days == 28 and cycle > 10)))
    return moon + _DAY * (7 - moon.isoweekday() % 7)


@functools.cache
def _history() -> Any:
    from currency_converter import CurrencyConverter

    return CurrencyConverter(decimal=True)  # Its fallbacks stay off: they interpolate, and have no age limit.


def _history_end() -> dt.date:
    end: dt.date = _history().bounds["USD"].last_date
    return end


def _bundled(code: str, day: dt.date) -> Decimal | None:
    from currency_converter import RateNotFoundError

    try:
        return Decimal(_history().convert(1, "EUR", code, day))
    except (RateNotFoundError, ValueError):
        return None
