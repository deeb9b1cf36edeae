"""Numbers and percentages, as Decimals with the printed scale."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache

from pipeline.values.base import Conventions, Found, Mark, blank
from pipeline.values.currencies import sign_pattern
from pipeline.values.dates import printed_dates
from pipeline.values.identifiers import find_ibans
from pipeline.values.times import clock_times

_CHUNK = re.compile(r"(?:(?<![\w.,)\0])[.,](?=\d{1,4}(?![\d]|[.,]\d)))?\d+(?:[.,']\d+)*")
_GROUP = re.compile(r"\d{2,3}(?:[.,]\d+)?")
_FORMS: dict[Mark, re.Pattern[str]] = {
    mark: re.compile(
        rf"(\d{{0,24}}|[1-9]\d{{0,2}}([{other}' ])(?:\d{{3}}\2){{0,5}}\d{{3}}|[1-9]\d?(?:{lakh}\d\d){{1,5}}{lakh}\d{{3}})"
        rf"(?:[{mark}](\d{{1,24}}))?"
    )
    for mark, other, lakh in ((".", ",", ","), (",", ".", "[.]"))
}
_PERCENT = re.compile(r" ?(?:%|(?:per ?cent|prozent|procent|pour ?cent|por ciento)\b)", re.I)
_WHOLE = re.compile(r"[.,](?:-{1,2}|=)(?!\d)")
_CODE_BEFORE = re.compile(r"[A-Za-z][\d/_-]*$")
_MAY_HIDE = re.compile(r"\d\D+\d|[A-Za-z]{2}\d\d|\d ?(?:[ap]\.?m|uhr)", re.I)
_REACH = 16


def find_numbers(text: str, conventions: Conventions) -> list[Found]:
    return [found for found, percent in _scan(text, conventions) if not percent]


def find_percents(text: str, conventions: Conventions) -> list[Found]:
    """19 % is 19."""
    if "%" not in text and not _PERCENT.search(text):
        return []
    return [found for found, percent in _scan(text, conventions) if percent]


@lru_cache(maxsize=8192)
def readings(digits: str) -> dict[Mark, Decimal]:
    """What unsigned digits and separators mean with each decimal mark that makes sense of them."""
    matches = {mark: match for mark, form in _FORMS.items() if (match := form.fullmatch(digits))}
    return {mark: Decimal(re.sub(r"\D", "", m[1]) + "." + (m[3] or "")) for mark, m in matches.items()}


def _values(digits: str, decimal: Mark | None) -> tuple[Decimal, ...]:
    options = readings(digits)
    return (options[decimal],) if decimal in options else tuple(dict.fromkeys(options.values()))


def _scan(text: str, conventions: Conventions) -> Iterator[tuple[Found, bool]]:
    if _CHUNK.fullmatch(text) and (values := _values(text, conventions.decimal)):
        yield Found(0, len(text), values), False
        return
    if _MAY_HIDE.search(text):
        text = blank(text, printed_dates(text, conventions) + find_ibans(text, conventions))
        text = blank(text, clock_times(text))
    for start, end in _candidates(text):
        values = _values(text[start:end], conventions.decimal)
        if not values:
            continue
        percent = _PERCENT.match(text, end)
        if percent or (
            text[start - 1 : start] == "%" and not text[max(start - 3, 0) : start - 1].strip()[-1:].isalnum()
        ):
            first, last, negative = _signed(text, start, percent.end() if percent else end)
            yield Found(first, last, _negated(values) if negative else values), True
        elif not _in_a_code(text, start, end):
            whole = _WHOLE.match(text, end)
            first, last, negative = _signed(text, start, whole.end() if whole else end)
            yield Found(first, last, _negated(values) if negative else values), False


def _candidates(text: str) -> Iterator[tuple[int, int]]:
    """Each run of digits, and before it each longer one that takes spaces for thousands separators."""
    chunks = [match.span() for match in _CHUNK.finditer(text)]
    for index, (start, end) in enumerate(chunks):
        ends = [end]
        for left, right in chunks[index + 1 : index + 7]:
            if text[ends[-1] : left] != " " or not _GROUP.fullmatch(text, left, right):
                break
            ends.append(right)
        yield from ((start, last) for last in reversed(ends))


def _negated(values: tuple[Decimal, ...]) -> tuple[Decimal, ...]:
    return tuple(value.copy_negate() if value else value for value in values)


def _in_a_code(text: str, start: int, end: int) -> bool:
    """The 2026 of RE-2026-0417 is no number, but that of RM2026 is, and so is an amount that OCR glued to a word."""
    before = text[max(start - _REACH, 0) : start]
    if not text[start:end].isdigit() or not _CODE_BEFORE.search(before):
        return False
    return not _patterns()[0].search(before)


@cache
def _patterns() -> tuple[re.Pattern[str], ...]:
    money = sign_pattern()
    return (
        re.compile(rf"(?:{money}-?|(?<![A-Za-z])[xX])$"),
        re.compile(rf"(?:(?<![\w%\0)-])|(?P<led>{money}))(?P<dash>-)(?P<space> ?)(?:{money} ?)?$"),
        re.compile(rf"(?: ?{money})?(?:(?P<space> ?)-(?![\w(-]| ?(?:{money} ?)?[\d\0])|(?: ?(?:CR|Cr)\b))"),
        re.compile(rf"\( ?(?P<money>{money} ?)?$"),
        re.compile(rf"(?P<money> ?{money})? ?\)"),
        re.compile(rf" ?(?:{money})?[ *]*"),
        re.compile(rf"\d(?: ?{money}|%)? ?$|\0 ?$"),
    )


def _signed(text: str, start: int, end: int) -> tuple[int, int, bool]:
    """The number's extent with its sign, and whether that is a minus."""
    reach = max(start - _REACH, 0)
    around = text[reach : end + _REACH]
    if "-" not in around and "(" not in around and "CR" not in around and "Cr" not in around:
        return start, end, False
    _, leading, trailing, opening, closing, only_money, after_a_value = _patterns()
    fraction = not text[start:end].isdigit()
    if dash := leading.search(text, reach, start):
        at = dash.start("dash")
        if dash["space"]:  # Only with nothing but the amount around it is this no separator and no bullet.
            lead = text[max(at - _REACH, 0) : at].rpartition(":")[2]
            minus = only_money.fullmatch(lead) and only_money.fullmatch(text, end)
        else:
            minus = not (dash["led"] and after_a_value.search(text, max(at - _REACH, 0), at))
        if minus:
            return at, end, True
    if sign := trailing.match(text, end):
        last = only_money.fullmatch(text, sign.end())
        if (last and fraction) if sign["space"] else (last or fraction):
            return start, sign.end(), True
    if (left := opening.search(text, reach, start)) and (right := closing.match(text, end)) and text[end - 1] != "%":
        alone = only_money.fullmatch(text, 0, left.start()) and only_money.fullmatch(text, right.end())
        in_prose = re.match(r"[ ,;]*[a-z]{2}", text[right.end() : right.end() + _REACH])
        if alone or ((fraction or left["money"] or right["money"]) and not in_prose):
            return left.start(), right.end(), True
    return start, end, False
