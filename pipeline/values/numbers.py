"""Numbers and percentages, as Decimals with the printed scale."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache

from pipeline import words
from pipeline.values.accounts import find_ibans
from pipeline.values.base import FIGURE, Conventions, Found, Mark, blank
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
_REACH = 16  # Characters beside a number, in which its sign, its currency or the rest of its code can stand.
_TORN_REACH = 30  # Characters from the end of a text, which hold the longest amount that _TORN takes.
_MORE_GROUPS = 6  # Of thousands after the first, as many as _GROUPED takes.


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
    """Each number outside dates, times and IBANs, and whether it is a percentage."""
    if _CHUNK.fullmatch(text) and (values := _values(text, conventions.decimal)):
        yield Found(0, len(text), values), False
        return
    if _MAY_HIDE.search(text) and not FIGURE.fullmatch(text):
        text = blank(text, printed_dates(text, conventions) + find_ibans(text, conventions))
        text = blank(text, clock_times(text))
    torn = _TORN.search(text, max(len(text) - _TORN_REACH, 0))  # OCR puts a space beside the decimal mark.
    places = list(_candidates(text))
    for start, end in [torn.span(), *places] if torn else places:
        digits = text[start:end]
        if torn and torn[0] == digits:
            digits = digits.replace(" ", "")
        yield from _read(text, start, end, digits, conventions.decimal)


def _read(text: str, start: int, end: int, digits: str, decimal: Mark | None) -> Iterator[tuple[Found, bool]]:
    """The number at this place, and whether it is a percentage. With a word such as "million", scaled first."""
    percent, whole = _PERCENT.match(text, end), _WHOLE.match(text, end)
    if whole:  # The mark of 1.250,- is the decimal one.
        decimal = "," if whole[0][0] == "," else "."
    values = _values(digits, decimal)
    if not values or (not percent and _in_a_code(text, start, end)):
        return
    if scale := _SCALE.match(text, end):
        scaled = tuple(Decimal(f"{value.scaleb(_SCALES[scale[1].lower()]):f}") for value in values)
        yield _with_sign(text, start, scale.end(), scaled), False
    if suffix := percent or whole:
        end = suffix.end()
    yield _with_sign(text, start, end, values), bool(percent) or _after_a_percent_sign(text, start)


def _after_a_percent_sign(text: str, start: int) -> bool:
    """As in the Turkish %18, where the sign is not that of a number before it."""
    return text[start - 1 : start] == "%" and not text[max(start - 3, 0) : start - 1].strip()[-1:].isdigit()


def _candidates(text: str) -> Iterator[tuple[int, int]]:
    """Each run of digits, and before it each longer one that takes spaces for thousands separators."""
    chunks = [match.span() for match in _CHUNK.finditer(text)]
    for index, (start, end) in enumerate(chunks):
        ends = [end]
        for left, right in chunks[index + 1 : index + 1 + _MORE_GROUPS]:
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
    if not _MAY_BE_NEGATIVE.search(text, max(start - _REACH, 0), end + _REACH):
        return None
    return _leading_minus(text, start, end) or _trailing_minus(text, start, end) or _brackets(text, start, end)


def _leading_minus(text: str, start: int, end: int) -> tuple[int, int] | None:
    """As in -5.00, -$5.00 and $-5.00."""
    signs = _signs()
    if not (dash := signs.leading.search(text, max(start - _REACH, 0), start)):
        return None
    at = dash.start("dash")
    lead = text[max(at - _REACH, 0) : at]
    if dash["space"]:  # Only with nothing but the amount around it is this no separator and no bullet.
        alone = signs.nothing.fullmatch(lead.rpartition(":")[2]) and signs.nothing.fullmatch(text, end)
        return (at, end) if alone else None
    in_a_range = dash["led"] and signs.amount.search(lead)  # 10€-20€
    return None if in_a_range else (at, end)


def _trailing_minus(text: str, start: int, end: int) -> tuple[int, int] | None:
    """As in 5.00- and 5.00 CR. The number has a separator or ends the text, and both if a space follows it."""
    signs = _signs()
    if not (sign := signs.trailing.match(text, end)):
        return None
    last, separated = signs.nothing.fullmatch(text, sign.end()), not text[start:end].isdigit()
    negative = (last and separated) if sign["space"] else (last or separated)
    return (start, sign.end()) if negative else None


def _brackets(text: str, start: int, end: int) -> tuple[int, int] | None:
    """As in (5.00), but not around a percentage or an aside in a sentence."""
    signs = _signs()
    left, right = signs.opening.search(text, max(start - _REACH, 0), start), signs.closing.match(text, end)
    if not (left and right) or text[end - 1] == "%":
        return None
    alone = signs.nothing.fullmatch(text, 0, left.start()) and signs.nothing.fullmatch(text, right.end())
    money = not text[start:end].isdigit() or left["money"] or right["money"]
    negative = alone or (money and not _PROSE.match(text, right.end()))
    return (left.start(), right.end()) if negative else None
