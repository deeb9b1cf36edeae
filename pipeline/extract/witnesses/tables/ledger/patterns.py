"""Which lines of a statement may be its rows, and which of a row's figures is its amount."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from pipeline.extract.witnesses.tables.ledger.captions import caption
from pipeline.extract.witnesses.tables.ledger.lines import Figure, LedgerLine

LONGEST_ROW = 12
"""Lines. An amount further than this from a date does not belong to it."""
SHAPES_TRIED = 3
HALF_A_YEAR = 6
"""Months. Two rows that seem further apart have New Year between them."""
HEADER_LINES = 6
"""How far above the first row its headings may stand."""


class Posting(NamedTuple):
    """A line that may be a transaction."""

    line: LedgerLine
    dated: LedgerLine
    """The line with its date: its own, a neighbour, or an earlier row's."""
    carried: bool
    """Its date is an earlier row's."""
    amount: Figure
    balance: Figure | None
    may_be_balance: bool
    """Its caption or its shape is not that of a transaction."""


class _Row(NamedTuple):
    line: LedgerLine
    dated: LedgerLine
    carried: bool = False


Pick = Callable[[LedgerLine], tuple[Figure, Figure | None]]


def proposals(lines: list[LedgerLine]) -> Iterator[list[Posting]]:
    """Each distinct way to read the rows. Of two that bridge the balances, the earlier leaves less out."""
    seen = set()
    for rows in _patterns(lines):
        picks = [_before_balance, _in_cells_before_balance, *(() if _show_balances(rows) else (_last, _first))]
        for pick in picks if rows else ():
            entries = _entries(rows, pick)
            key = tuple((entry.amount, entry.balance, entry.dated) for entry in entries)
            if key not in seen:
                seen.add(key)
                yield entries


def header(lines: list[LedgerLine], first: Posting) -> list[str]:
    """The lines without amounts just above the first row, nearest first."""
    above = lines[max(first.line.index - HEADER_LINES, 0) : first.line.index]
    return [line.text for line in reversed(above) if not line.figures]


def _show_balances(rows: list[_Row]) -> bool:
    """Whether the last figures of some two rows differ by one's amount, as running balances do."""
    pairs = pairwise(_with_balance(row.line.figures) for row in rows)
    return any(
        first.size and second.size and abs(after.size - before.size) in (first.size, second.size)
        for (first, before), (second, after) in pairs
        if before and after and first.size != before.size
    )


def likeliest(lines: list[LedgerLine]) -> list[Posting]:
    """The rows by their looks alone: of the patterns in which each has its own date, the one that finds most."""
    dated = [_Row(line, line) for line in lines if line.days and line.ends_in_amount]
    rows = max(_amount_above_date(lines), _first_amount_after_date(lines), key=len)
    rows = dated if 2 * len(rows) < len(dated) else rows
    mostly_balanced = 2 * sum(len(row.line.figures) > 1 for row in rows) > len(rows)
    return _entries(rows, _before_balance if mostly_balanced else _last) if rows else []


def _patterns(lines: list[LedgerLine]) -> Iterator[list[_Row]]:
    yield _amount_above_date(lines)
    yield _date_carried_down(_in_sequence(lines))
    yield _first_amount_after_date(_in_sequence(lines))
    yield [_Row(line, line) for line in lines if line.leads and line.figures]
    dated = [line for line in lines if line.days and line.figures]
    yield [_Row(line, line) for line in dated]
    for shape, _ in Counter(line.shape for line in dated).most_common(SHAPES_TRIED):
        yield [_Row(line, line) for line in dated if line.shape == shape]
    yield _amount_above_date(lines, worded=True)


def _in_sequence(lines: list[LedgerLine]) -> list[LedgerLine]:
    """Without the lone dates that do not lie between those of the rows around them: they are part of a description."""
    strays = set()
    for above, below in pairwise(line for line in lines if line.leads and line.figures):
        first, last = sorted(line.days[0].in_year for line in (above, below))
        if last[0] - first[0] <= HALF_A_YEAR:
            lone = (line for line in lines[above.index + 1 : below.index] if line.leads and not line.worded)
            strays |= {line for line in lone if not first <= line.days[0].in_year <= last}
    return [line for line in lines if line not in strays]


def _amount_above_date(lines: list[LedgerLine], worded: bool = False) -> list[_Row]:
    """An amount on a line of its own, or after some words, and under it the line that starts with its date."""
    rows, found = [], False
    for line, below in zip(lines, [*lines[1:], lines[-1]], strict=True):
        if line.leads and line.figures:
            rows.append(_Row(line, line))
        elif line.ends_in_amount and (worded or not line.worded) and below.leads and not below.figures:
            rows.append(_Row(line, below))
            found = True
    return rows if found else []


def _first_amount_after_date(lines: list[LedgerLine]) -> list[_Row]:
    """A date starts a row, and its amount stands on that line or a later one."""
    rows, waiting = [], None
    for line in lines:
        if line.leads and line.figures:
            rows.append(_Row(line, line))
            waiting = None
        elif line.leads:
            waiting = waiting if waiting and line.index == waiting.index + 1 and not line.worded else line
        elif waiting and line.ends_in_amount and line.index - waiting.index <= LONGEST_ROW:
            rows += [] if _is_sum(line) else [_Row(line, waiting)]
            waiting = None
    return rows


def _date_carried_down(lines: list[LedgerLine]) -> list[_Row]:
    """Only the first row of each day prints the date."""
    rows: list[_Row] = []
    dated = None
    for line in lines:
        if line.leads:
            dated = line
        undated = line.ends_in_amount and not _is_sum(line) and any(figure.size for figure in line.figures)
        if dated and line.figures and (line.leads or undated):
            own = len(line.days) >= len(dated.days)
            rows.append(_Row(line, line) if own else _Row(line, dated, bool(rows) and rows[-1].dated is dated))
    return rows


def _is_sum(line: LedgerLine) -> bool:
    """The header above a row may say "balance", but not "closing balance"."""
    exact = ("opening", "closing")
    return any(figure.caption in exact or (figure.caption and not figure.nearby) for figure in line.figures)


def _entries(rows: list[_Row], pick: Pick) -> list[Posting]:
    usual_dates = Counter(len(row.dated.days) for row in rows).most_common(1)[0][0]
    picked = [pick(row.line) for row in rows]
    mostly_balanced = 2 * sum(balance is not None for _, balance in picked) > len(rows)
    entries = []
    for row, (amount, balance) in zip(rows, picked, strict=True):
        odd = row.carried or len(row.dated.days) < usual_dates or mostly_balanced
        entries.append(Posting(*row, amount, balance, balance is None and (odd or is_named_balance(row))))
    return entries


def is_named_balance(row: _Row | Posting) -> bool:
    """Whether a row's own words call it a balance."""
    return caption(row.line.text or row.dated.text) not in ("", "total")


def _with_balance(figures: list[Figure]) -> tuple[Figure, Figure | None]:
    if len(figures) == 1:
        return figures[0], None
    return _nonzero(figures[-2::-1]), figures[-1]


def _before_balance(line: LedgerLine) -> tuple[Figure, Figure | None]:
    return _with_balance(line.figures)


def _in_cells_before_balance(line: LedgerLine) -> tuple[Figure, Figure | None]:
    """An amount within a description, such as one in a foreign currency, does not count."""
    return _with_balance([figure for figure in line.figures if figure.alone] or line.figures[-1:])


def _last(line: LedgerLine) -> tuple[Figure, Figure | None]:
    return _nonzero(line.figures[::-1]), None


def _first(line: LedgerLine) -> tuple[Figure, Figure | None]:
    return _nonzero(line.figures), None


def _nonzero(figures: list[Figure]) -> Figure:
    """Some banks print 0.00 in the column that a row does not use."""
    return next((figure for figure in figures if figure.size), figures[0])
