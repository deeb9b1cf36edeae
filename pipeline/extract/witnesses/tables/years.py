"""Dates as the rows of a table print them, often without a year, and the year that the document implies."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from pipeline.document import Document
from pipeline.values import Conventions, cldr, find

_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_IN_DIGITS = re.compile(r"(?P<a>\d\d?)(?P<mark>[./-])(?P<b>\d\d?)\.?(?![\d%]|[.,/-]\d)")
_NAMED = (
    re.compile(rf"(?P<day>\d\d?)(?:st|nd|rd|th|er)?[ ./-]{{0,2}}(?:de )?{_NAME}(?![^\W\d_])"),
    re.compile(rf"{_NAME} {{0,2}}(?P<day>\d\d?)(?:st|nd|rd|th)?(?![\d%]|[.,]\d)"),
    re.compile(r"(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일]"),
)
_YEAR = re.compile(r"(?<![\d.,-])(?:19|20)\d\d(?![\d]|[.,]\d)")
_LEAP_YEAR = 2000

SLACK = timedelta(days=45)
"""How far outside its period a row may be dated: a card payment is booked some days after it was made."""
YEAR = timedelta(days=365)
LONGEST_JOINER = 14
"""Characters between the two dates of a period, as in " through "."""


class Day(NamedTuple):
    """A printed date, at some offsets in a text."""

    start: int
    end: int
    dates: tuple[date, ...] = ()
    """What it may be, where it has a year."""
    day_first: tuple[int, int] | None = None
    month_first: tuple[int, int] | None = None
    """Its month and day in each order, where it has no year."""

    @property
    def in_year(self) -> tuple[int, int]:
        """Its likeliest month and day."""
        return (self.dates[0].month, self.dates[0].day) if self.dates else self.day_first or self.month_first or (0, 0)


class Period(NamedTuple):
    first: date
    last: date


def without_year(text: str, at: int, conventions: Conventions) -> Day | None:
    """The day and month that start at an offset, whatever follows them."""
    if match := _IN_DIGITS.match(text, at):
        a, b = int(match["a"]), int(match["b"])
        day = Day(at, match.end(), (), _valid(b, a), None if match["mark"] == "." else _valid(a, b))
        return day if day.day_first or day.month_first else None
    for pattern in _NAMED:
        if match := pattern.match(text, at):
            name = match.groupdict().get("name")
            months = cldr.month(name, conventions, any_language=False) if name else [int(match["month"])]
            if months and (both := _valid(months[0], int(match["day"]))):
                return Day(at, match.end(), (), both, both)
    return None


def with_year(day: Day, year: int) -> Day:
    """A date that lacked its year, in each order that it may have."""
    dates = (_in_year(year, order) for order in (day.day_first, day.month_first) if order)
    return day._replace(dates=tuple(dict.fromkeys(each for each in dates if each)))


def _valid(month: int, day: int) -> tuple[int, int] | None:
    return (month, day) if _in_year(_LEAP_YEAR, (month, day)) else None


def _in_year(year: int, month_and_day: tuple[int, int]) -> date | None:
    with suppress(ValueError):
        return date(year, *month_and_day)
    return None


def completed(
    days: Sequence[Day], document: Document, conventions: Conventions, rows: set[int], known: Iterable[Period] = ()
) -> list[tuple[date, ...]]:
    """What each of a column's dates may be. None of it, or several, where the document does not say.

    The year is that of the first period that the dates fit: a `known` one, or else one printed outside the `rows`.
    """
    bare = [day for day in days if not day.dates]
    if not bare:
        return [day.dates for day in days]
    orders = _orders(bare, conventions)
    readings: list[list[date]] = []
    for periods in ([*known], *_printed_periods(document, conventions, rows)):
        for slack in (timedelta(0), SLACK):
            fitted = (_fitted(order, period, slack) for period in periods for order in orders)
            readings = readings or [reading for reading in fitted if reading]
    options = (tuple(dict.fromkeys(each)) for each in zip(*readings, strict=True))
    return [day.dates or next(options, ()) for day in days]


def _orders(days: list[Day], conventions: Conventions) -> list[list[tuple[int, int]]]:
    """The column's months and days in each order that suits them all. The document's own order decides between two."""
    day_first = [day.day_first for day in days if day.day_first]
    month_first = [day.month_first for day in days if day.month_first]
    possible = [order for order in (day_first, month_first) if len(order) == len(days)]
    if len(possible) > 1 and conventions.order:
        return [month_first if conventions.order in ("MDY", "YMD") else day_first]
    return possible


def _fitted(days: list[tuple[int, int]], period: Period, slack: timedelta) -> list[date]:
    """The days as dates within a period, or nothing. Where two years fit, the one nearer to the row above."""
    fitted: list[date] = []
    years = range(period.first.year - 1, period.last.year + 2)
    for day in days:
        dates = (_in_year(year, day) for year in years)
        within = [each for each in dates if each and period.first - slack <= each <= period.last + slack]
        if not within:
            return []
        previous = fitted[-1] if fitted else period.first
        fitted.append(min(within, key=lambda each: (each < previous - SLACK, abs(each - previous))))
    return fitted


def _printed_periods(document: Document, conventions: Conventions, rows: set[int]) -> list[list[Period]]:
    """The most telling first: periods, the time just before a date, the year before it, and a year alone."""
    head = [line.text for line in document.lines[: min(rows, default=0)]]
    periods = [period for text in head for period in _periods_in(text, conventions)]
    others = (line.text for index, line in enumerate(document.lines) if index not in rows)
    dates = _dates_in(head, conventions) or _dates_in(others, conventions)
    years = {int(year) for text in head for year in _YEAR.findall(text)}
    return [
        list(dict.fromkeys(periods)),
        [Period(last - SLACK, last) for last in dates],
        [Period(last - YEAR + timedelta(days=1), last) for last in dates],
        [Period(date(year, 1, 1), date(year, 12, 31)) for year in sorted(years)],
    ]


def _periods_in(text: str, conventions: Conventions) -> list[Period]:
    found = find("date", text, conventions)
    if len(found) < 2 or found[1].start - found[0].end > LONGEST_JOINER:
        return []
    return [
        Period(first, last) for first in found[0].values for last in found[1].values if first <= last <= first + YEAR
    ]


def _dates_in(texts: Iterable[str], conventions: Conventions) -> list[date]:
    found = (each for text in texts for each in find("date", text, conventions))
    return list(dict.fromkeys(value for each in found for value in each.values))
