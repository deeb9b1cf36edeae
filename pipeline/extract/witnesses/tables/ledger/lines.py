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
from pipeline.extract.witnesses.tables.ledger import dates
from pipeline.extract.witnesses.tables.ledger.captions import Caption, caption, says
from pipeline.extract.witnesses.tables.years import Day
from pipeline.values import Conventions, minor_unit
from pipeline.values.base import DIGIT, Mark, plain
from pipeline.values.currencies import sign_pattern
from pipeline.values.numbers import readings

LETTER = re.compile(r"[^\W\d_]")
_ENDS_IN_CENTS = re.compile(r"\d([.,])\d\d(?![.,]?\d)\D{0,6}$")
_GROUPED = re.compile(r"\d[.,']\d{3}[.,]\d\d(?!\d)")
_SPACED = re.compile(r"(?<![\d.,])\d{1,3} \d{3}(?!\d)")

LONGEST_CAPTION = 70
"""Characters. A longer phrase is prose."""


class Notation(NamedTuple):
    """How a document writes its amounts."""

    decimal: Mark
    decimals: int | None
    """None where it varies, as in a spreadsheet. An amount then fills its cell, or has a currency."""
    spaced: bool
    """A space may group digits."""
    letters_first: bool
    """Letters such as S and H stand before the amount."""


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
    period: bool = False
    """It starts with the two dates of a period."""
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
    lettered = re.findall(rf"\b(?:{_letters()}) +\d[\d.,' ]*[.,]\d\d\b", document.text)
    letters_first = 2 * len(lettered) > marks.total()
    return [Notation(decimal, decimals, spaced, letters_first) for decimals in dict.fromkeys((usual, 2, None))]


def ledger_lines(document: Document, conventions: Conventions, notation: Notation) -> list[LedgerLine]:
    """One for each line of the document."""
    texts = [plain(line.text) for line in document.lines]
    dated = dates.of_lines(texts, conventions, _amount_pattern(notation))
    lines = [_line(index, text, dated[index], notation) for index, text in enumerate(texts)]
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


def _line(index: int, text: str, dated: dates.Dated, notation: Notation) -> LedgerLine:
    line = LedgerLine(index, dated.days, dated.leads, dated.period)
    if not (dated.days or DIGIT.search(text)):
        line.phrases = [(0, len(text), " ".join(text.split()))]
        return line
    taken = [(0, dated.end), *((day.start, day.end) for day in line.days)]
    for match in _amount_pattern(notation).finditer(_blanked(text, taken)):
        if figure := _figure(index, match, notation):
            line.figures.append(figure)
            taken.append(match.span())
    for match in re.finditer(r"[^\0 ](?:[^\0]*[^\0 ])?", _blanked(text, taken)):
        if any(map(str.isalnum, match[0])):
            line.phrases.append((*match.span(), " ".join(match[0].split())))
    _caption_figures(line)
    return line


def _blanked(text: str, places: list[tuple[int, int]]) -> str:
    for start, end in places:
        text = text[:start] + "\0" * (end - start) + text[end:]
    return text


def _letters() -> str:
    return f"{words.either('debit_mark')}|{words.either('credit_mark')}"


@cache
def _amount_pattern(notation: Notation) -> re.Pattern[str]:
    money, letters = sign_pattern(), _letters()
    first = letters if notation.letters_first else "(?!)"
    group = "[" + (".'" if notation.decimal == "," else ",'") + (" ]" if notation.spaced else "]")
    after_no = "".join(rf"(?<!\b(?i:{re.escape(word)})\. )" for word in words.listed("code_word"))  # Nr. 3 100,00
    whole = rf"{after_no}\d{{1,3}}(?:{group}\d{{3}}){{1,5}}|\d\d?(?:,\d\d){{1,4}},\d{{3}}|\d{{1,15}}"
    point = re.escape(notation.decimal)
    fraction = {None: rf"(?:{point}\d{{1,3}})?", 0: ""}.get(notation.decimals, rf"{point}\d{{{notation.decimals}}}")
    return re.compile(
        rf"(?:\b(?P<first>{first}) +)?(?:(?<![\w-])(?P<before>[-+(] ?))?(?P<money>{money} ?(?P<inner>[-+] ?)?)?"
        rf"(?<![\d.,/:])(?P<digits>(?:{whole}){fraction})(?![\d/:]|[.,]\d| ?%)"
        rf"(?P<glued>[-+](?![\w]))?(?: {{0,2}}{money}(?! ?[-+]?\d))?(?P<bracket> ?\))?"
        rf"(?: {{0,2}}(?P<letters>(?i:{letters}))\.?(?=$|  | [-+]?\d)|(?(before)(?!)|(?P<after> [-+](?= |$)|  [-+]$)))?"
    )


def _figure(line: int, match: re.Match[str], notation: Notation) -> Figure | None:
    size = readings(match["digits"]).get(notation.decimal)
    before, after = match.string[: match.start()], match.string[match.end() :]
    alone = (not before.strip("\0 ") or before.endswith("  ")) and (not after or after.startswith("  "))
    if size is None or not _is_amount(match, notation, alone):
        return None
    sign, mark = _sign(match)
    figure = Figure(line, *match.span("digits"), size, sign, mark != mark.strip() and "-" in mark, alone)
    rest = match["digits"].partition(" ")[2]
    if rest[:1] not in ("", "0") and match.start() == figure.start and before.strip() and not before.endswith("  "):
        figure.surplus = size - readings(rest)[notation.decimal]
    return figure


def _is_amount(match: re.Match[str], notation: Notation, alone: bool) -> bool:
    """Without fixed decimals, it takes more to tell an amount from any other number."""
    if notation.decimals is None:
        return alone or bool(match["money"] or re.match(f" ?{sign_pattern()}", match.string[match.end("digits") :]))
    return notation.decimals > 0 or not LETTER.search(match.string, match.end())


def _sign(match: re.Match[str]) -> tuple[int, str]:
    """An amount's sign, and the mark that gives it."""
    if letters := match["letters"] or match["first"]:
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
