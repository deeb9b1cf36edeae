"""Times of day, alone or beside a date."""

import re
from datetime import datetime, time, timedelta, timezone

from pipeline.values.base import Conventions, Found, blank
from pipeline.values.dates import find_dates, printed_dates

_HALF = r"[ap]\.? ?m\b\.?"
_TIME = re.compile(
    r"(?:(?P<early>午前|上午|오전|午後|下午|오후) ?)?(?<!\d)(?<!\d[:.,])(?P<hour>[0-2]?\d)"
    rf"(?:(?::|h|時|\.(?=\d\d ?(?:Uhr|uur|{_HALF})))(?P<minute>[0-5]\d)分?(?::(?P<second>[0-5]\d)(?:\.\d{{1,9}})?)?"
    rf"(?!\d|[.,]\d)|(?= ?(?:{_HALF}|Uhr\b)))(?: ?(?P<half>{_HALF}))?",
    re.I,
)
_HAS_TIME = re.compile(r"\d(?:[:h時]\d| ?(?:[ap]\.? ?m|uhr|uur))", re.I)
_BETWEEN = re.compile(r"[ ,.T@-]{0,3}(?:\w{1,3}(?: las)? )?")
_ZONE = re.compile(r"Z\b| ?(?:UTC|GMT)\b(?![+-])|(?: ?UTC| ?GMT)?([+-])(0\d|1[0-4]):?([0-5]\d)(?![\d:])")
_REACH = 12  # Characters between a date and its time, enough for what _BETWEEN takes.


def find_times(text: str, conventions: Conventions) -> list[Found]:
    return clock_times(blank(text, printed_dates(text, conventions))) if _HAS_TIME.search(text) else []


def clock_times(text: str) -> list[Found]:
    """In text whose dates are struck out."""
    found = []
    for match in _TIME.finditer(text) if _HAS_TIME.search(text) else ():
        hour, half = int(match["hour"]), (match["half"] or match["early"] or "").lower()
        if half and hour <= 12:
            afternoon = half.startswith(("p", "午後", "下午", "오후"))
            hour = hour % 12 + (12 if afternoon else 0)
        if hour < 24:
            found.append(Found(*match.span(), (time(hour, int(match["minute"] or 0), int(match["second"] or 0)),)))
    return found


def find_datetimes(text: str, conventions: Conventions) -> list[Found]:
    times = find_times(text, conventions)
    starts, ends = {clock.start: clock for clock in times}, {clock.end: clock for clock in times}
    found = []
    for day in find_dates(text, conventions) if times else ():
        after = [starts[at] for at in range(day.end, day.end + _REACH) if at in starts]
        before = [ends[at] for at in range(day.start, day.start - _REACH, -1) if at in ends]
        for clock in after[:1] + before[:1]:
            if _BETWEEN.fullmatch(text, min(day.end, clock.end), max(day.start, clock.start)):
                zone, end = _zone(text, clock)
                values = tuple(datetime.combine(value, clock.values[0], zone) for value in day.values)
                found.append(Found(min(day.start, clock.start), max(day.end, end), values))
                break
    return found


def _zone(text: str, clock: Found) -> tuple[timezone | None, int]:
    match = _ZONE.match(text, clock.end)
    if not match or (match[0][0] == "-" and text.count(":", clock.start, clock.end) < 2):  # 09:00-12:00 is a range.
        return None, clock.end
    offset = timedelta(hours=int(match[2] or 0), minutes=int(match[3] or 0))
    return timezone(-offset if match[1] == "-" else offset), match.end()
