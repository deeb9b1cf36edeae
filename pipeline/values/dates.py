"""Dates, in digits or with the month's name."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

from pipeline import words
from pipeline.values import cldr
from pipeline.values.base import Conventions, Found, Order

_YEAR = r"(?:19|20)\d\d"
# OCR glues a time to a year, and neither an hour nor an amount is a year.
_END = r"(?:(?=\d\d?:\d\d)|(?![\d%]|:\d\d(?![\d:])|[.,]\d\d?(?![\d./:-])))"
NUMERIC = re.compile(
    rf"(?<!\d)(?P<a>{_YEAR}|\d\d?) ?(?P<mark>[./-]) ?(?P<b>\d\d?) ?(?P=mark) ?(?P<c>{_YEAR}|\d\d?){_END}"
)
_MARKED = re.compile(r"(?<!\d)(令和|平成|民國)? ?(\d{1,4}|元) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일号]?")
_ERAS = {"令和": 2018, "平成": 1988, "民國": 1911}
_BUDDHIST_YEAR = re.compile(r"(?<!\d)25[4-9]\d(?!\d)")
_BUDDHIST_ERA = 543
_FIRST_BUDDHIST_YEAR = 2007  # It is written 50. Two digits below that are a year of this century.
_SPELLED = re.compile(rf"(?<!\d)(\d\d?) (?:tháng|thg) (\d\d?),? (?:năm )?({_YEAR})", re.I)
_SPACED = re.compile(rf"(?<![\d.,])(?<!\d )(\d\d) (\d\d) ({_YEAR})(?! ?\d(?!\d?:)|[.,]\d)")
_COMPACT = re.compile(r"(?<![\w./-])(199\d|20[0-4]\d)(\d\d)(\d\d)(?=T\d\d|(?![\w/-]|[.,]\d))")

_LETTER = r"(?-i:[^\x00-@\[-`{-\xbf])"  # Unlike \w, this takes the vowel signs of Indic scripts.
_MONTH = rf"(?<!{_LETTER})(?![a-z]{{2}}(?!{_LETTER}))(?P<month>{_LETTER}{{2,20}}+)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|er|re|ste|de|e|\.?[º°]|o)?"
_GAP = r"[ ,./-]{0,3}"
_OF = r"(?:(?:day )?of |del? |d')?"
_ANY_YEAR = rf"(?P<year>{_YEAR}|'?\d\d(?!:)){_END}"
_DAY_FIRST = rf"(?<!\d)(?<!\d[.,:]){_DAY}{_GAP}{_OF}{_MONTH}"
_MONTH_FIRST = rf"{_MONTH}{_GAP}(?:the )?{_DAY}"
_NAMED = [
    re.compile(rf"{_DAY_FIRST}{_GAP}{_OF}{_ANY_YEAR}", re.I),
    re.compile(rf"{_MONTH_FIRST}(?:[ ,./-]{{1,3}}|(?<=\D)|(?=')|(?<=\d\d)(?={_YEAR})){_ANY_YEAR}", re.I),
    re.compile(rf"(?<!\d)(?P<year>{_YEAR}){_GAP}(?:m\. )?{_MONTH_FIRST}{_END}", re.I),
    re.compile(rf"(?<!\d)(?P<year>{_YEAR})\. gada {_DAY_FIRST}", re.I),
]
_HAS_NAME = re.compile(rf"\d\.?[º°]?{_GAP}{_LETTER}|{_LETTER}{_GAP}\d\d?\D{{1,5}}\d\d")
_TO = rf"\.? ?(?:-|~|{words.either('date_range')}) ?"
_RANGE_STARTS = [
    re.compile(rf"(?P<date>{start}){_TO}$", re.I)
    for start in (_DAY_FIRST, _MONTH_FIRST, r"(?<![\d./])(?P<day>\d\d?)\.(?P<number>\d\d?)\.", rf"(?<![\w./:-]){_DAY}")
]
_DAYS_OF_A_MONTH = re.compile(
    rf"(?P<date>{_MONTH_FIRST}){_TO}(?P<last>(?P<to>\d\d?)\w{{0,2}},? (?P<year>{_YEAR}))", re.I
)
_MISREAD_MONTHS = {"Ju1": "Jul", "0ct": "Oct", "0CT": "OCT", "N0v": "Nov", "N0V": "NOV", "0ec": "Dec"}
"""OCR takes a letter for a digit where digits stand around it. Else Ju1/15/2017 would be in January."""
_MISREAD_MONTH = re.compile("|".join(_MISREAD_MONTHS))
_SHORTEST = len("1.1.24")
_TO_REACH = len(" through ")
_RANGE_REACH = 40  # Characters before a range's last date, which hold its first with the month spelled out.
FIRST_YEAR = 1970
"""A year of two digits lies in the hundred from this one, since documents are seldom older."""


def find_dates(text: str, conventions: Conventions) -> list[Found]:
    found = printed_dates(text, conventions)
    for match in _COMPACT.finditer(text):
        found += _found(*match.span(), [_date(*match.groups())])
    return found


def printed_dates(text: str, conventions: Conventions) -> list[Found]:
    """Those that can be nothing else, unlike 20180304."""
    if len(text) < _SHORTEST:
        return []
    if conventions.country == "TH":
        return _in_thailand(text, conventions)
    return _in_the_common_era(text, conventions)


def _in_thailand(text: str, conventions: Conventions) -> list[Found]:
    """Both eras are in use there. The year 2569 is 2026, and so is 69, but 26 is not 2526."""
    common = _BUDDHIST_YEAR.sub(lambda year: str(int(year[0]) - _BUDDHIST_ERA), text)
    found = []
    for start, end, days in _in_the_common_era(common, conventions):
        short = not re.search(_YEAR, common[start:end])
        found += _found(start, end, (_from_two_buddhist_digits(day) if short else day for day in days))
    return found


def _from_two_buddhist_digits(day: date) -> date | None:
    year = 2500 + day.year % 100 - _BUDDHIST_ERA
    return _date(str(year), day.month, str(day.day)) if year >= _FIRST_BUDDHIST_YEAR else day


def _in_the_common_era(text: str, conventions: Conventions) -> list[Found]:
    text = _MISREAD_MONTH.sub(lambda month: _MISREAD_MONTHS[month[0]], text)
    found = list(_in_digits(text, conventions))
    if _HAS_NAME.search(text):
        found += _named(text, conventions, found)
    return found + [start for last in found if last.start > 1 for start in _range_start(text, last, conventions)]


def readings(match: re.Match[str]) -> dict[Order, date]:
    """What a NUMERIC match means in each order that gives a date."""
    a, b, c, mark = match.group("a", "b", "c", "mark")
    before, after = match.string[max(match.start() - 2, 0) : match.start()], match.string[match.end() : match.end() + 2]
    chained = any(side[:1] == mark and side[1:].isdigit() for side in (before[::-1], after))
    if chained and (mark == "." or len(a + c) < 5):  # A telephone number, or a section of a text.
        return {}
    options: dict[Order, date | None]
    if len(a) == 4:
        options = {"YMD": _date(a, b, c), "YDM": _date(a, c, b)}
    elif len(c) < 4 and ((mark == "-" and " " in match[0]) or (mark == "/" and re.fullmatch(r"\w/", before))):
        options = {}
    else:
        options = {"DMY": _date(c, b, a), "MDY": _date(c, a, b), "YMD": _date(a, b, c)}
    return {order: value for order, value in options.items() if value}


def _in_digits(text: str, conventions: Conventions) -> Iterator[Found]:
    position = 0
    while match := NUMERIC.search(text, position):
        found = _found(*match.span(), _choose(match, conventions))
        position = match.end() if found else match.end("a")
        yield from found
    for match in _SPACED.finditer(text):
        first, second, year = match.groups()
        both = {"DMY": _date(year, second, first), "MDY": _date(year, first, second)}
        chosen = both.get(conventions.order or "")
        yield from _found(*match.span(), [chosen] if chosen else both.values())
    if not text.isascii() or "thg" in text:
        for match in _MARKED.finditer(text):
            era, year, month, day = match.groups()
            year = str(_ERAS[era] + int(year.replace("元", "1"))) if era else year.strip("元")
            yield from _found(match.start(1 if era else 2), match.end(), [_date(year, month, day)])
        for match in _SPELLED.finditer(text):
            yield from _found(*match.span(), [_date(*reversed(match.groups()))])


def _choose(match: re.Match[str], conventions: Conventions) -> list[date]:
    """What a NUMERIC match may mean in this document. With points it is day-first, unless the document says not."""
    options, order, dotted = readings(match), conventions.order, match["mark"] == "."
    if order in options and not (dotted and order == "MDY"):
        return [options[order]]
    if len(match["a"]) == 4:
        return list(options.values())[:1]
    if dotted and order != "MDY" and "DMY" in options:
        return [options["DMY"]]
    if not order and _year_may_lead(conventions):
        return list(options.values())
    year_last = [value for each, value in options.items() if each != "YMD"]
    return year_last or (list(options.values()) if len(match["c"]) == 2 else [])


def _year_may_lead(conventions: Conventions) -> bool:
    """The document's country puts the year first or has no one order, or nothing says where it comes from."""
    if conventions.country:
        return cldr.of_country(conventions.country).order in (None, "YMD")
    return not (conventions.language or conventions.currency)


def _named(text: str, conventions: Conventions, taken: list[Found]) -> list[Found]:
    """The dates with a month's name that overlap neither each other nor those `taken`. A full year wins a clash."""
    options = [*_with_month_and_year(text, conventions), *_days_of_a_month(text, conventions)]
    used, kept = {offset for found in taken for offset in range(found.start, found.end)}, []
    for _, found in sorted(options, key=lambda option: (-option[0], option[1].start)):
        if used.isdisjoint(offsets := range(found.start, found.end)):
            used.update(offsets)
            kept.append(found)
    return kept


def _with_month_and_year(text: str, conventions: Conventions) -> Iterator[tuple[int, Found]]:
    """Each date such as `5 March 24`, after the number of its year's digits."""
    for pattern in _NAMED:
        position = 0
        while match := pattern.search(text, position):
            year, day = match["year"].lstrip("'"), match["day"]
            sure = len(year) == 4 and _date(year, 1, day) is not None and f" {match['month']}" in match[0]
            months = [] if _no_year(match) else cldr.month(match["month"], conventions, any_language=sure)
            values = [_date(year, month, day) for month in months]
            if conventions.order == "YMD" and len(year) == 2 and pattern is _NAMED[0]:
                values += [_date(day, month, year) for month in months]
            for found in _found(*match.span(), values):
                yield len(year), found
            position = match.end("month")


def _days_of_a_month(text: str, conventions: Conventions) -> Iterator[tuple[int, Found]]:
    """Both dates of `March 5-18, 2024`, each after the number of its year's digits."""
    for match in _DAYS_OF_A_MONTH.finditer(text):
        for month in cldr.month(match["month"], conventions, any_language=False)[:1]:
            for group, day in (("date", match["day"]), ("last", match["to"])):
                for found in _found(*match.span(group), [_date(match["year"], month, day)]):
                    yield len(match["year"]), found


def _no_year(match: re.Match[str]) -> bool:
    """The last two digits of `Oct 1 - Oct 31`, `Mar 5-18`, `May 5, 10 am` and `May 12.50` are no year."""
    if len(match["year"]) != 2:
        return False
    first, second = sorted((match.span("day"), match.span("month")))
    early, late = match.string[first[1] : second[0]], match.string[second[1] : match.start("year")]
    hour = re.match(r" ?(?:[ap]\.?m\b|h\b|Uhr)", match.string[match.end() : match.end() + 5], re.I)
    amount = late in (".", ",") and late != early and match.start("day") > match.start("month")
    return bool(hour) or amount or ("-" in early) != ("-" in late) or " -" in early + late


def _range_start(text: str, last: Found, conventions: Conventions) -> list[Found]:
    """The first date of `July 1 - July 31, 2014`, which takes what it lacks from the last."""
    if len(last.values) > 1 or not re.search(rf"{_TO}$", text[max(last.start - _TO_REACH, 0) : last.start], re.I):
        return []
    end: date = last.values[0]
    for pattern in _RANGE_STARTS:
        if match := pattern.search(text, max(last.start - _RANGE_REACH, 0), last.start):
            parts = match.groupdict()
            if "month" in parts:
                months = cldr.month(parts["month"], conventions, any_language=False)
            elif "number" in parts:
                months = [int(parts["number"])]
            else:  # A day alone needs a day-first date to lean on, or every `2 - 03/04/2026` would be a range.
                leans = re.match(rf"\d\d?\D{{0,3}} {_LETTER}", text[last.start : last.end]) or "." in match[0]
                months = [end.month] if leans and int(parts["day"]) < end.day else []
            starts = [_date(str(end.year - (month > end.month)), month, parts["day"]) for month in months]
            if found := _found(*match.span("date"), starts):
                return found
    return []


def _date(year: str, month: str | int, day: str) -> date | None:
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    try:
        full_year = int(year) if len(year) == 4 else FIRST_YEAR + (int(year) - FIRST_YEAR) % 100
        return date(full_year, int(month), int(day))
    except ValueError:
        return None


def _found(start: int, end: int, values: Iterable[date | None]) -> list[Found]:
    distinct = tuple(dict.fromkeys(value for value in values if value))
    return [Found(start, end, distinct)] if distinct else []
