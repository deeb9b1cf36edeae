"""A spreadsheet's number as its format shows it.

Two things depend on the viewer's country, and are written so that nobody can misread them: a date is ISO, and
thousands are not grouped.
"""

import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

_TOKEN = re.compile(r'"[^"]*"?|\[[^\]]*\]|[\\_*].|General|[Ee][+-]|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d*\.?\d+)\]")
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_DIGITS = ("0", "#", "?")
_GENERAL = Context(prec=10, rounding=ROUND_HALF_UP)  # What a cell with no format shows of a fraction.
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)  # Room for the largest float.
_LAST_DAY = 2_957_000  # Near the end of the year 9999.
EPOCH_1900, EPOCH_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)

# The formats that a file names by number alone. Their currency sign is the viewer's, and so says nothing.
BUILT_IN = (
    {1: "0", 2: "0.00", 3: "0", 4: "0.00", 9: "0%", 10: "0.00%", 46: "[h]:mm"}
    | dict.fromkeys([5, 6, 37, 38, 41, 42], "0")
    | dict.fromkeys([7, 8, 39, 40, 43, 44], "0.00")
    | dict.fromkeys([*range(14, 18), *range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd")
    | dict.fromkeys([*range(18, 22), *range(32, 36), 45, 47], "h:mm")
    | {22: "yyyy-mm-dd h:mm"}
)


def shown(value: float | str, code: str, epoch: datetime = EPOCH_1900) -> str:
    sections = _sections(code or "General")
    if isinstance(value, str):
        tokens = next((each for each in sections if "@" in each), sections[3] if len(sections) > 3 else ("@",))
        return "".join(value if token == "@" else _literal(token) for token in tokens)
    number = Decimal(f"{value:.15g}")  # A spreadsheet keeps 15 digits; the rest is noise.
    tokens, signed = _section_for(number, sections)
    if letters := {token.lower().strip("[]")[:1] for token in tokens if re.fullmatch(r"(?i)[ymdhs]|\[[hms]+\]", token)}:
        return _moment(value, letters, tokens, epoch) if 0 <= value < _LAST_DAY else _general(number)
    text = _number(abs(number), tokens).strip()
    return f"-{text}" if signed and number < 0 and re.search("[1-9]", text) else text


@lru_cache(256)
def _sections(code: str) -> list[tuple[str, ...]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return [tuple(section) for section in sections]


def _section_for(number: Decimal, sections: list[tuple[str, ...]]) -> tuple[tuple[str, ...], bool]:
    """Its tokens, and whether a minus sign must be added. A section that only turns red needs one in plain text."""
    if any(_CONDITION.fullmatch(token) for token in sections[0]):
        return next((each for each in sections if _applies(number, each)), ("General",)), True
    if number < 0 and len(sections) > 1 and "@" not in sections[1]:
        return sections[1], list(map(_literal, _printing(sections[1]))) == list(map(_literal, _printing(sections[0])))
    return sections[2 if number == 0 and len(sections) > 2 and "@" not in sections[2] else 0], True


def _printing(tokens: tuple[str, ...]) -> list[str]:
    return [token for token in tokens if _literal(token).strip()]


def _applies(number: Decimal, tokens: tuple[str, ...]) -> bool:
    conditions = filter(None, map(_CONDITION.fullmatch, tokens))
    return all(_COMPARE.get(each[1], operator.ne)(number, Decimal(each[2])) for each in conditions)


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    return {'"': token.strip('"'), "\\": token[1:], "_": " ", "*": " ", "[": ""}.get(token[0], token)


def _general(number: Decimal) -> str:
    rounded = number if abs(number) >= 10**8 else _GENERAL.plus(number)
    return f"{rounded.normalize():f}"


def _number(number: Decimal, tokens: tuple[str, ...]) -> str:
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(_general(number) if token.lower() in ("general", "@") else _literal(token) for token in tokens)
    if any(token.upper() in ("E+", "E-") for token in tokens) or ("/" in tokens and "?" in tokens):
        return _general(number)
    point = tokens.index(".") if "." in tokens else places[-1] + 1
    thousands = len(re.match(",*", "".join(tokens[places[-1] + 1 :]))[0])  # type: ignore[index]
    number = number.scaleb(2 * tokens.count("%") - 3 * thousands)
    decimals = sum(place > point for place in places)
    whole, _, fraction = f"{_ROUNDING.quantize(number, Decimal(1).scaleb(-decimals)):f}".partition(".")
    before = _filled(whole.lstrip("0")[::-1], tokens[:point][::-1])[::-1]
    after = _filled(fraction.rstrip("0"), tokens[point:])
    text = "".join(before + after)
    return re.sub(r"(?<!\d)\.(?=\d)", "0.", text) if not before or not before[-1] else text


def _filled(digits: str, tokens: tuple[str, ...]) -> list[str]:
    """Digits and tokens both run outwards from the decimal point. The last place takes the digits that are left."""
    last = max((index for index, token in enumerate(tokens) if token in _DIGITS), default=-1)
    pieces = [digits[::-1]] if last < 0 else []
    for index, token in enumerate(tokens):
        if token in _DIGITS:
            taken, digits = (digits[::-1], "") if index == last else (digits[:1], digits[1:])
            pieces.append(taken or ("0" if token == "0" else ""))
        elif token != "," and (token != "." or digits or "0" in tokens):
            pieces.append(_literal(token))
    return pieces


def _moment(days: float, letters: set[str], tokens: tuple[str, ...], epoch: datetime) -> str:
    seconds = round(days * 86400)
    if letters & {"y", "d"} or letters == {"m"}:
        moment = epoch + timedelta(seconds=seconds)
        return moment.isoformat(" ").removesuffix(" 00:00:00") if "h" in letters else moment.date().isoformat()
    elapsed = any(token.lower().startswith("[h") for token in tokens)
    hours = seconds // 3600 if elapsed else seconds // 3600 % 24
    return f"{hours:02}:{seconds // 60 % 60:02}" + (f":{seconds % 60:02}" if "s" in letters else "")
