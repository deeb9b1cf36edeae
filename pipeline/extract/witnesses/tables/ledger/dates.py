"""The dates in a statement's lines. A narrow column may break one over two or three lines."""

import re
from dataclasses import dataclass, field

from pipeline import words
from pipeline.extract.witnesses.tables.years import Day, with_year, without_year
from pipeline.values import Conventions, find, fold
from pipeline.values.base import DIGIT
from pipeline.values.typed import weekdays

_LETTER = re.compile(r"[^\W\d_]")
_BEFORE_A_DATE = re.compile(r"\W*(?:(?:\d{1,4}\.?|(?P<word>[^\W\d_]{2,})[.,]?) +)?")
_BETWEEN_DATES = re.compile(r"[ /|;,(]*")
_TORN_DAY = re.compile(r"([0-3]) (\d[./]\d\d[./]\d{4})")
_WHOLE = re.compile(r"\d\d([./-])\d\d\1(?:19|20)\d\d")
_DAY_AND_MONTH = re.compile(r"(?<= )\d\d(?:\.\d\d\.?|/\d\d)(?= )")
_YEARS = re.compile(r"((?:19|20)\d\d)(?: +(?:19|20)\d\d)?(?= |$)")
CODE_LETTERS = 3
"""A word this short before a date may be a weekday in any language, or a row's code."""
YEAR_REACH = 2
"""Lines under a date's day and month, in which its year may stand."""


@dataclass
class Dated:
    days: list[Day] = field(default_factory=list)
    end: int = 0
    """Where the dates, or the parts of one, that the line starts with end."""
    leads: bool = False
    period: bool = False


def of_lines(texts: list[str], conventions: Conventions, amount: re.Pattern[str]) -> list[Dated]:
    """One for each text. `amount` matches an amount as the document writes it."""
    found = [_of_line(text, conventions, amount) if DIGIT.search(text) else Dated() for text in texts]
    for index, text in enumerate(texts[:-1]):
        if text.strip().isdecimal() and not found[index + 1].leads:
            _join_month(text, texts[index + 1], found[index : index + 2], conventions)
    for index, dated in enumerate(found):
        if dated.leads and not dated.days[0].dates:
            below = slice(index + 1, index + 1 + YEAR_REACH)
            _join_year(dated, texts[below], found[below])
    return found


def _join_month(day: str, below: str, lines: list[Dated], conventions: Conventions) -> None:
    """A day alone on its line goes with the name of a month that starts the next."""
    if _LETTER.match(below) and (both := without_year(f"{day} {below}", 0, conventions)):
        end = both.end - len(day) - 1
        lines[0].end = len(day)
        lines[1].days, lines[1].end, lines[1].leads = [both._replace(end=end), *lines[1].days], end, True


def _join_year(dated: Dated, texts: list[str], below: list[Dated]) -> None:
    """A year that starts a line is that of the date above."""
    for text, other in zip(texts, below, strict=True):
        if other.leads:
            return
        if match := _YEARS.match(text):
            dated.days[0], other.end = with_year(dated.days[0], int(match[1])), match.end()
            return


def _of_line(text: str, conventions: Conventions, amount: re.Pattern[str]) -> Dated:
    leading = _leading(text, conventions, amount)
    end = leading[-1].end if leading else 0
    days = leading + _later(text, end, conventions)
    if len(days) < 2:
        days = sorted(days + _before_amount(text, days, conventions, amount))
    between = text[days[0].end : days[1].start].strip().casefold() if leading and len(days) > 1 else ""
    period = between in ("-", *words.listed("date_range"))
    return Dated(days, end, bool(leading) and not (period and not amount.search(text, days[1].end)), period)


def _leading(text: str, conventions: Conventions, amount: re.Pattern[str]) -> list[Day]:
    """The one or two dates that a line starts with."""
    if (torn := _TORN_DAY.match(text)) and (found := find("date", torn[1] + torn[2], conventions)):
        apart = find("date", torn[2], conventions)
        return [Day(0, torn.end(), tuple(dict.fromkeys(found[0].values + (apart[0].values if apart else ()))))]
    first = _day_at(text, 0, conventions) or _day_at(text, _after_prefix(text, conventions), conventions)
    if first is None or _may_be_amount(text, first, amount):
        return []
    gap = _BETWEEN_DATES.match(text, first.end)
    second = _day_at(text, gap.end() if gap else first.end, conventions)
    return [first, second] if second and not _may_be_amount(text, second, amount) else [first]


def _after_prefix(text: str, conventions: Conventions) -> int:
    """Where a line goes on after a row's number or a day of the week."""
    match = _BEFORE_A_DATE.match(text)
    word = (match and match["word"]) or ""
    return match.end() if match and (len(word) <= CODE_LETTERS or fold(word) in weekdays(conventions.language)) else 0


def _day_at(text: str, at: int, conventions: Conventions) -> Day | None:
    """With its year if it has one. In `13 Jun 14 Jun` and `01.06. 12 roses`, what follows is no year."""
    if (whole := _WHOLE.match(text, at)) and (found := find("date", whole[0], conventions)):
        return Day(at, whole.end(), found[0].values)  # Also where the next cell is glued to it.
    bare = without_year(text, at, conventions)
    full = next((found for found in find("date", text, conventions) if found.start == at), None)
    if full is None:
        return bare
    if bare and text[bare.end : bare.end + 1] == " ":
        in_digits, long_year = not _LETTER.search(text, at, bare.end), text[full.end - 4 : full.end].isdigit()
        if long_year and (not in_digits or _YEARS.match(text, full.end - 4)):
            return Day(*full)
        if in_digits or "  " in text[bare.end : full.end] or _names_month(text, bare.end + 1, conventions):
            return bare
    return Day(*full)


def _names_month(text: str, at: int, conventions: Conventions) -> bool:
    day = without_year(text, at, conventions)
    return bool(day and _LETTER.search(text, at, day.end))


def _may_be_amount(text: str, day: Day, amount: re.Pattern[str]) -> bool:
    """`12.05` is a date only where an amount follows it."""
    return bool(not day.dates and amount.fullmatch(text, day.start, day.end) and not amount.search(text, day.end))


def _later(text: str, after: int, conventions: Conventions) -> list[Day]:
    """Whole dates further on in a line. A row of eight digits there is more often a reference."""
    days: list[Day] = []
    for found in find("date", text, conventions):
        part = text[found.start : found.end]
        if found.start >= (days[-1].end if days else after) and not (part.isdigit() or _is_bare_and_number(part)):
            days.append(Day(*found))
    return days


def _is_bare_and_number(date: str) -> bool:
    """Such as `04.03. 20` from `04.03. 20,00`."""
    day, _, rest = date.partition(" ")
    return bool(_DAY_AND_MONTH.match(f" {day} ", 1) and rest and not _YEARS.match(rest))


def _before_amount(text: str, known: list[Day], conventions: Conventions, amount: re.Pattern[str]) -> list[Day]:
    """The dates without a year further on in a line, if the last of them stands just before an amount."""
    places = [match.span() for match in _DAY_AND_MONTH.finditer(text) if not amount.fullmatch(match[0])]
    places = [(start, end) for start, end in places if not any(day.start <= start < day.end for day in known)]
    if not places or not amount.match(text[places[-1][1] :].lstrip()):
        return []
    days = (without_year(text, start, conventions) for start, _ in places[len(known) - 2 :])
    return [day for day in days if day]
