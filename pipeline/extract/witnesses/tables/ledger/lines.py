"""A statement's lines as dates, signed amounts and the words between them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

from pipeline import words
from pipeline.document import Document, Span
from pipeline.extract.witnesses.tables.ledger.captions import Caption, caption, says
from pipeline.extract.witnesses.tables.years import Day, without_year
from pipeline.values import Conventions, find, minor_unit
from pipeline.values.base import DIGIT, Mark, plain
from pipeline.values.currencies import sign_pattern
from pipeline.values.numbers import readings

LETTER = re.compile(r"[^\W\d_]")
_BEFORE_A_DATE = re.compile(r"\W*(?:(?:\d{1,4}\.?|[^\W\d_]{2,3}[.,]?) +)?")  # A row's number, or a day of the week.
_BETWEEN_DATES = re.compile(r"[ /|;,(]*")
_TORN_DAY = re.compile(r"([0-3]) (\d[./]\d\d[./]\d{4})")
_ENDS_IN_CENTS = re.compile(r"\d([.,])\d\d(?![.,]?\d)\D{0,6}$")
_GROUPED = re.compile(r"\d[.,']\d{3}[.,]\d\d(?!\d)")
_SPACED = re.compile(r"(?<![\d.,])\d{1,3} \d{3}(?!\d)")

LONGEST_CAPTION = 70
"""Characters. A longer phrase is prose."""


class Notation(NamedTuple):
    """How a document writes its amounts."""

    decimal: Mark
    decimals: int | None
    """None where it varies, as in a spreadsheet. Only a number that fills its cell is then an amount."""
    spaced: bool
    """A space may group digits."""


@dataclass(eq=False)
class Figure:
    """A printed amount."""

    line: int
    start: int
    end: int
    """The offsets of its digits in the line's text."""
    size: Decimal
    sign: int
    """0 where none is printed."""
    doubtful_sign: bool
    """Its dash stands apart, and so may be an empty cell or a separator."""
    alone: bool
    """It fills its cell."""
    caption: Caption = ""
    nearby: bool = False
    """Its caption is that of a neighbouring line."""
    overdrawn: bool = False
    surplus: Decimal = Decimal(0)
    """Its first group of digits, where that may end the text instead: 12000 in `Cafe 12 250,00`."""

    @property
    def is_balance(self) -> bool:
        return self.caption not in ("", "total")


@dataclass(eq=False)
class LedgerLine:
    index: int
    days: list[Day] = field(default_factory=list)
    leads: bool = False
    """It starts with a date."""
    figures: list[Figure] = field(default_factory=list)
    phrases: list[tuple[int, int, str]] = field(default_factory=list)
    """What stands between its dates and amounts, with the offsets."""

    @property
    def text(self) -> str:
        return " ".join(phrase for *_, phrase in self.phrases)

    @property
    def worded(self) -> bool:
        return bool(LETTER.search(self.text))

    @property
    def ends_in_amount(self) -> bool:
        return bool(self.figures) and not any(start > self.figures[-1].start for start, *_ in self.phrases)

    @property
    def shape(self) -> str:
        """Its dates (D), words (W) and amounts (A) in order, with a run of words or of amounts as one."""
        parts = [(day.start, "D") for day in self.days] + [(figure.start, "A") for figure in self.figures]
        parts += [(start, "W") for start, _, phrase in self.phrases if LETTER.search(phrase)]
        return re.sub(r"([WA])\1+", r"\1", "".join(kind for _, kind in sorted(parts)))


def notations(document: Document, conventions: Conventions) -> list[Notation]:
    """The ways in which the document may write its amounts, likeliest first."""
    marks = Counter(match[1] for line in document.lines if (match := _ENDS_IN_CENTS.search(line.text)))
    decimal: Mark = conventions.decimal or "."
    if marks:
        decimal = "," if marks[","] > marks["."] else "."
    usual = -minor_unit(conventions.currency).adjusted()
    spaced = bool(_SPACED.search(plain(document.text)) and not _GROUPED.search(document.text))
    return [Notation(decimal, decimals, spaced) for decimals in dict.fromkeys((usual, 2, None))]


def ledger_lines(document: Document, conventions: Conventions, notation: Notation) -> list[LedgerLine]:
    """One for each line of the document."""
    lines = [_line(index, plain(line.text), conventions, notation) for index, line in enumerate(document.lines)]
    for line in lines:
        for figure in line.figures:
            if not figure.caption and not (line.leads and line.worded):
                _borrow_caption(figure, line, lines)
    return lines


def span(document: Document, line: int, start: int, end: int, values: tuple[Any, ...]) -> Span:
    """The Span at some offsets in a line's text."""
    text, offset = document.lines[line].text[start:end], 0
    for index, cell in enumerate(document.lines[line].cells):
        if start < offset + len(cell.text):
            inside = document.span(line, index, max(start - offset, 0), min(end - offset, len(cell.text)), values)
            return inside if inside.text == text else replace(inside, text=text)
        offset += len(cell.text) + 2
    raise IndexError(start)


def _line(index: int, text: str, conventions: Conventions, notation: Notation) -> LedgerLine:
    line = LedgerLine(index)
    if not DIGIT.search(text):
        line.phrases = [(0, len(text), " ".join(text.split()))]
        return line
    leading = _leading_days(text, conventions, notation)
    line.leads = bool(leading)
    line.days = leading + _later_days(text, leading[-1].end if leading else 0, conventions)
    if leading and _is_period(line.days, text):
        line.leads = False
    taken = [(day.start, day.end) for day in line.days] + [(0, day.end) for day in leading[-1:]]
    for match in _amount_pattern(notation).finditer(_blanked(text, taken)):
        if figure := _figure(index, match, notation):
            line.figures.append(figure)
            taken.append(match.span())
    for match in re.finditer(r"[^\0 ](?:[^\0]*[^\0 ])?", _blanked(text, taken)):
        if any(map(str.isalnum, match[0])):
            line.phrases.append((*match.span(), " ".join(match[0].split())))
    _caption_figures(line)
    return line


def _is_period(days: list[Day], text: str) -> bool:
    """Two dates with a dash or a word such as "to" between them."""
    between = text[days[0].end : days[1].start].strip().casefold() if len(days) > 1 else ""
    return between in ("-", *words.listed("date_range")) and not _ENDS_IN_CENTS.search(text, days[1].end)


def _blanked(text: str, places: list[tuple[int, int]]) -> str:
    for start, end in places:
        text = text[:start] + "\0" * (end - start) + text[end:]
    return text


def _leading_days(text: str, conventions: Conventions, notation: Notation) -> list[Day]:
    """The one or two dates that a line starts with."""
    if (torn := _TORN_DAY.match(text)) and (found := find("date", torn[1] + torn[2], conventions)):
        apart = find("date", torn[2], conventions)
        return [Day(0, torn.end(), tuple(dict.fromkeys(found[0].values + (apart[0].values if apart else ()))))]
    prefix = _BEFORE_A_DATE.match(text)
    first = _day_at(text, 0, conventions) or (_day_at(text, prefix.end(), conventions) if prefix else None)
    if first is None or _may_be_amount(text, first, notation):
        return []
    second = _day_at(text, _next_word(text, first.end), conventions)
    return [first, second] if second and not _may_be_amount(text, second, notation) else [first]


def _next_word(text: str, at: int) -> int:
    gap = _BETWEEN_DATES.match(text, at)
    return gap.end() if gap else at


def _day_at(text: str, at: int, conventions: Conventions) -> Day | None:
    """With its year if it has one. In `13 Jun 14 Jun` and `01.06. 12 roses`, what follows is no year."""
    bare = without_year(text, at, conventions)
    full = next((found for found in find("date", text, conventions) if found.start == at), None)
    if full is None:
        return bare
    if bare and text[bare.end : bare.end + 1] == " " and not text[full.end - 4 : full.end].isdigit():
        in_digits = not LETTER.search(text, at, bare.end)
        if in_digits or "  " in text[bare.end : full.end] or _names_month(text, bare.end + 1, conventions):
            return bare
    return Day(*full)


def _names_month(text: str, at: int, conventions: Conventions) -> bool:
    day = without_year(text, at, conventions)
    return bool(day and LETTER.search(text, at, day.end))


def _may_be_amount(text: str, day: Day, notation: Notation) -> bool:
    """`12.05` is a date only where an amount follows it."""
    pattern = _amount_pattern(notation)
    return bool(not day.dates and pattern.fullmatch(text, day.start, day.end) and not pattern.search(text, day.end))


def _later_days(text: str, after: int, conventions: Conventions) -> list[Day]:
    """Whole dates further on in a line. A row of eight digits there is more often a reference."""
    days: list[Day] = []
    for found in find("date", text, conventions):
        if found.start >= (days[-1].end if days else after) and not text[found.start : found.end].isdigit():
            days.append(Day(*found))
    return days


@cache
def _amount_pattern(notation: Notation) -> re.Pattern[str]:
    money, letters = sign_pattern(), f"{words.either('debit_mark')}|{words.either('credit_mark')}"
    group = "[" + (".'" if notation.decimal == "," else ",'") + (" ]" if notation.spaced else "]")
    whole = rf"\d{{1,3}}(?:{group}\d{{3}}){{1,5}}|\d\d?(?:,\d\d){{1,4}},\d{{3}}|\d{{1,15}}"
    point = re.escape(notation.decimal)
    fraction = {None: rf"(?:{point}\d{{1,3}})?", 0: ""}.get(notation.decimals, rf"{point}\d{{{notation.decimals}}}")
    return re.compile(
        rf"(?:(?<![\w-])(?P<before>[-+(] ?))?(?:{money} ?(?P<inner>[-+] ?)?)?"
        rf"(?<![\d.,/:])(?P<digits>(?:{whole}){fraction})(?![\d/:]|[.,]\d| ?%)"
        rf"(?P<glued>[-+](?![\w]))?(?: {{0,2}}{money}(?! ?[-+]?\d))?(?P<bracket> ?\))?"
        rf"(?: {{0,2}}(?P<letters>(?i:{letters}))\.?(?=$|  | [-+]?\d)|(?(before)(?!)|(?P<after> [-+](?= |$)|  [-+]$)))?"
    )


def _figure(line: int, match: re.Match[str], notation: Notation) -> Figure | None:
    size = readings(match["digits"]).get(notation.decimal)
    before, after = match.string[: match.start()], match.string[match.end() :]
    alone = (not before.strip("\0 ") or before.endswith("  ")) and (not after or after.startswith("  "))
    if size is None or (notation.decimals is None and not alone) or (notation.decimals == 0 and LETTER.search(after)):
        return None
    sign, mark = _sign(match)
    figure = Figure(line, *match.span("digits"), size, sign, mark != mark.strip() and "-" in mark, alone)
    rest = match["digits"].partition(" ")[2]
    if rest[:1] not in ("", "0") and match.start() == figure.start and before.strip() and not before.endswith("  "):
        figure.surplus = size - readings(rest)[notation.decimal]
    return figure


def _sign(match: re.Match[str]) -> tuple[int, str]:
    """An amount's sign, and the mark that gives it."""
    if letters := match["letters"]:
        return -1 if letters.casefold() in map(str.casefold, words.listed("debit_mark")) else 1, letters
    for mark in match.group("glued", "inner", "before", "after"):
        if mark and ("(" not in mark or match["bracket"]):
            return 1 if "+" in mark else -1, mark
    return 0, ""


def _caption_figures(line: LedgerLine) -> None:
    """An amount's caption is the words since the amount before it, or after it where it starts the line."""
    previous = -1
    for figure in line.figures:
        own = " ".join(phrase for start, _, phrase in line.phrases if previous < start < figure.start)
        if not own and previous < 0:
            own = line.text
        if len(own) <= LONGEST_CAPTION:
            figure.caption = caption(own)
            figure.overdrawn = figure.is_balance and says("overdrawn", own)
        previous = figure.start


def _borrow_caption(figure: Figure, line: LedgerLine, lines: list[LedgerLine]) -> None:
    for other in _neighbours(line, lines):
        if not other.figures and len(other.text) <= 2 * LONGEST_CAPTION and (named := caption(other.text)):
            figure.caption, figure.nearby = named, True
            return


def _neighbours(line: LedgerLine, lines: list[LedgerLine]) -> Iterator[LedgerLine]:
    """The line above, and for an amount on a line of its own also the line below."""
    yield from lines[max(line.index - 1, 0) : line.index]
    if not line.worded:
        yield from lines[line.index + 1 : line.index + 2]
