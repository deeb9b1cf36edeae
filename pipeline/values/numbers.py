"""Numbers and percentages, as Decimals with the printed scale."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache

from pipeline import words
from pipeline.values.accounts import find_ibans
from pipeline.values.base import Conventions, Found, Mark, blank
from pipeline.values.currencies import sign_pattern
from pipeline.values.dates import printed_dates
from pipeline.values.times import clock_times

_CHUNK = re.compile(r"(?:(?<![\w.,)\0])[.,](?=\d{1,4}(?![\d]|[.,]\d)))?\d+(?:[.,']\d+)*")
_GROUP = re.compile(r"\d{2,3}(?:[.,]\d+)?")
_GROUPED = (
    r"[1-9]\d{0,2}(?P<gap>[G' ])(?:\d{3}(?P=gap)){0,5}\d{3}|[1-9]\d?(?:[G]\d\d){1,5}[G]\d{3}"  # Threes, or lakhs.
)
_GROUP_MARKS: dict[Mark, str] = {".": ",", ",": "."}
_FORMS = {
    mark: re.compile(rf"(\d{{0,24}}|{_GROUPED.replace('G', group)})(?:[{mark}](\d{{1,24}}))?")
    for mark, group in _GROUP_MARKS.items()
}
_SCALES = {
    "thousand": 3, "million": 6, "millions": 6, "millionen": 6, "mio": 6, "billion": 9, "bn": 9, "mrd": 9,
    "lakh": 5, "lakhs": 5, "crore": 7, "crores": 7, "万": 4, "萬": 4, "만": 4, "億": 8, "亿": 8,
}  # fmt: skip
_SCALE = re.compile(rf" ?({'|'.join(_SCALES)})(?![a-z\d])", re.I | re.A)
_TORN = re.compile(r"(?<![\d.,'] )(?<![\d.,'])(\d[\d,]{0,20}(?:\. | \.)\d\d|^\d{1,9}(?:, | ,)\d\d)$")
_PERCENT = re.compile(rf" ?(?:%|(?:{words.either('percent')})\b)", re.I)
_WHOLE = re.compile(r"[.,](?:-{1,2}|=)(?!\d)")
_CODE_BEFORE = re.compile(r"[A-Za-z][\d/_-]*$")
_MAY_HIDE = re.compile(r"\d\D+\d|[A-Za-z]{2}\d\d|\d ?(?:[ap]\.?m|uhr)", re.I)
_MAY_BE_NEGATIVE = re.compile(r"[-(]|C[Rr]")
_PROSE = re.compile(r"[ ,;]{0,3}[a-z][a-z ]|\.(?: |$)")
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
    torn = _TORN.search(text, max(len(text) - 30, 0))  # OCR puts a space beside the decimal mark.
    for start, end in [*([torn.span()] if torn else []), *_candidates(text)]:
        digits = text[start:end]
        percent, whole = _PERCENT.match(text, end), _WHOLE.match(text, end)
        decimal: Mark | None = ("," if whole[0][0] == "," else ".") if whole else conventions.decimal
        values = _values(digits.replace(" ", "") if torn and torn[0] == digits else digits, decimal)
        leading_percent = (
            text[start - 1 : start] == "%" and not text[max(start - 3, 0) : start - 1].strip()[-1:].isdigit()
        )
        if not values or (not percent and _in_a_code(text, start, end)):
            continue
        if scale := _SCALE.match(text, end):
            scaled = tuple(Decimal(f"{value.scaleb(_SCALES[scale[1].lower()]):f}") for value in values)
            yield _with_sign(text, start, scale.end(), scaled), False
        suffix = percent or whole
        yield _with_sign(text, start, suffix.end() if suffix else end, values), bool(percent) or leading_percent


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


def _with_sign(text: str, start: int, end: int, values: tuple[Decimal, ...]) -> Found:
    if extent := _minus(text, start, end):
        return Found(*extent, tuple(value.copy_negate() if value else value for value in values))
    return Found(start, end, values)


def _in_a_code(text: str, start: int, end: int) -> bool:
    """The 2026 of RE-2026-0417 is no number, but that of RM2026 is, and so is an amount that OCR glued to a word."""
    before = text[max(start - _REACH, 0) : start]
    if not text[start:end].isdigit() or not _CODE_BEFORE.search(before):
        return False
    return not _signs().glued.search(before)


class _Signs:
    """What may stand around a number. A currency may come between it and its sign."""

    def __init__(self, money: str) -> None:
        self.glued = re.compile(rf"(?:{money}|(?<![A-Za-z])[xX])$")
        self.leading = re.compile(rf"(?:(?<![\w%\0)-])|(?P<led>{money}))(?P<dash>-)(?P<space> ?)(?:{money} ?)?$")
        self.trailing = re.compile(rf"(?: ?{money})?(?:(?P<space> ?)-(?![\w(-]| ?(?:{money} ?)?[\d\0])| ?C[Rr]\b)")
        self.opening = re.compile(rf"\( ?(?P<money>{money} ?)?$")
        self.closing = re.compile(rf"(?P<money> ?{money})? ?\)")
        self.nothing = re.compile(rf" ?(?:{money})?[ *]*")
        self.amount = re.compile(rf"\d ?{money}$")


@cache
def _signs() -> _Signs:
    return _Signs(sign_pattern())


def _minus(text: str, start: int, end: int) -> tuple[int, int] | None:
    """The extent of a number with its sign, if that is a minus in any notation."""
    reach = max(start - _REACH, 0)
    if not _MAY_BE_NEGATIVE.search(text, reach, end + _REACH):
        return None
    signs, fraction = _signs(), not text[start:end].isdigit()
    if dash := signs.leading.search(text, reach, start):
        at = dash.start("dash")
        lead = text[max(at - _REACH, 0) : at]
        if dash["space"]:  # Only with nothing but the amount around it is this no separator and no bullet.
            if signs.nothing.fullmatch(lead.rpartition(":")[2]) and signs.nothing.fullmatch(text, end):
                return at, end
        elif not (dash["led"] and signs.amount.search(lead)):  # 10€-20€ is a range.
            return at, end
    if sign := signs.trailing.match(text, end):
        last = signs.nothing.fullmatch(text, sign.end())
        if (last and fraction) if sign["space"] else (last or fraction):
            return start, sign.end()
    if (left := signs.opening.search(text, reach, start)) and (right := signs.closing.match(text, end)):
        alone = signs.nothing.fullmatch(text, 0, left.start()) and signs.nothing.fullmatch(text, right.end())
        in_prose = _PROSE.match(text, right.end())
        if text[end - 1] != "%" and (alone or ((fraction or left["money"] or right["money"]) and not in_prose)):
            return left.start(), right.end()
    return None
