"""What a proof leaves unexplained: a statement is believed only when nothing is left that could be a row."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise

from pipeline.document import Document
from pipeline.extract.witnesses.tables.ledger.bridge import Account, Bridge
from pipeline.extract.witnesses.tables.ledger.captions import says
from pipeline.extract.witnesses.tables.ledger.lines import Figure, LedgerLine
from pipeline.extract.witnesses.tables.ledger.patterns import Posting, is_named_balance
from pipeline.extract.witnesses.tables.ledger.signs import SOLVED
from pipeline.extract.witnesses.tables.table import about_line
from pipeline.problems import Reason, reason

SECOND_LINE = 1
"""So many lines under the last row may still be its own."""


def doubts(document: Document, lines: list[LedgerLine], entries: list[Posting], proof: Bridge) -> Iterator[Reason]:
    """Why the rows of a proof may not be all, or not be right."""
    for code, found in (
        ("row_left_out", _like_rows(lines, entries, proof)),
        ("row_left_out", _dated_amounts(lines, proof)),
        ("row_left_out", _among_rows(lines, proof)),
        ("row_left_out", _with_running_balances(lines, proof)),
        ("rows_missing", _loose_ends(lines, proof)),
        ("balance_unreached", _unreached(lines, proof)),
        ("balance_unreached", _beyond_open_ends(lines, proof)),
    ):
        yield from (about_line(code, document, line) for line in found)
    if proof.ambiguous:
        yield reason("signs_unclear")


def used_lines(proof: Bridge) -> set[int]:
    """The lines of its rows and of its balances."""
    balances = {figure.line for account in proof.accounts for figure in (*account.balances, account.opening) if figure}
    return balances | {entry.line.index for entry, _ in proof.rows}


def _like_rows(lines: list[LedgerLine], entries: list[Posting], proof: Bridge) -> Iterator[int]:
    """Lines before, between and after the accounts that are shaped like a row."""
    explained = used_lines(proof).union(*(range(first, last) for first, last in _extents(proof)))
    shapes = {(entry.line.shape, entry.dated.shape) for entry, _ in proof.rows if not entry.carried}
    dated = {entry.line: entry.dated for entry in entries if not entry.carried}
    for line in (line for line in lines if line.figures and line.index not in explained and not line.period):
        date_line = dated.get(line, line)
        if (line.shape, date_line.shape) in shapes and _may_be_row(line, date_line):
            yield line.index


def _may_be_row(line: LedgerLine, date_line: LedgerLine) -> bool:
    """A caption explains a lone amount, but not one beside a running balance: that is a row's description."""
    with_balance = date_line.leads and len(line.figures) > 1
    return (line.worded or date_line.worded) and (with_balance or _has_unnamed(line, {Decimal(0)}))


def _dated_amounts(lines: list[LedgerLine], proof: Bridge) -> Iterator[int]:
    """Lines of any shape that start with a date and have words and an amount.

    Where the rows too start with dates, such a line may be a row's second line, or repeat an amount in an annex.
    """
    explained, repeated = used_lines(proof), {Decimal(0)}
    if any(entry.dated.leads for entry, _ in proof.rows):
        explained.update(line for first, last in _extents(proof) for line in range(first, last + SECOND_LINE + 1))
        repeated.update(abs(amount) for _, amount in proof.rows)
    for line in lines:
        if line.leads and line.worded and line.index not in explained and _has_unnamed(line, repeated):
            yield from () if line.period else (line.index,)


def _with_running_balances(lines: list[LedgerLine], proof: Bridge) -> Iterator[int]:
    """Lines that are no rows, though their last figure is that of the line before, changed by their amount."""
    rows = {entry.line for entry, _ in proof.rows}
    paired = [line for line in lines if len(line.figures) > 1 and not any(each.caption for each in line.figures)]
    for above, line in pairwise(paired):
        amount, balance = (figure.size for figure in line.figures[-2:])
        if line not in rows and amount and amount != balance and abs(balance - above.figures[-1].size) == amount:
            yield line.index


def _has_unnamed(line: LedgerLine, besides: set[Decimal]) -> bool:
    return not any(figure.caption for figure in line.figures) and any(f.size not in besides for f in line.figures)


def _extents(proof: Bridge) -> Iterator[tuple[int, int]]:
    for account in proof.accounts:
        rows = [entry.line.index for entry, _ in account.rows]
        yield min(rows), max(rows)


def _among_rows(lines: list[LedgerLine], proof: Bridge) -> Iterator[int]:
    """Amounts among the rows that the sum cannot vouch for: two that may cancel, or any where signs were solved."""
    used, amounts = used_lines(proof), {entry.line.index: abs(amount) for entry, amount in proof.rows}
    for first, last in _extents(proof):
        seen: dict[Decimal, Figure] = {}
        above = Decimal(0)
        for line in lines[first : last + 1]:
            if line.index in amounts:
                above = amounts[line.index]
            elif line.index in used:
                yield from [line.index] if _is_row_with_balance(line) else []
            elif line.ends_in_amount and _has_unnamed(line, {Decimal(0), above}):
                figure = line.figures[-1]
                unproved = proof.signing is SOLVED and (figure.alone or line.leads)
                if unproved or _may_cancel(figure, seen.setdefault(figure.size, figure)):
                    yield line.index


def _is_row_with_balance(line: LedgerLine) -> bool:
    return len({figure.size for figure in line.figures}) > 1 and not any(figure.caption for figure in line.figures)


def _may_cancel(figure: Figure, twin: Figure) -> bool:
    return figure is not twin and (figure.sign != twin.sign or (figure.alone and figure.end != twin.end))


def _beyond_open_ends(lines: list[LedgerLine], proof: Bridge) -> Iterator[int]:
    """Any amount outside the rows, where no balance is stated at an end: it may be the one that they fail to reach.

    Running balances cannot show that the first or the last row is missing.
    """
    if _has_stated_ends(lines, proof):
        return
    explained = _ends_and_totals(proof)
    reached = {figure.size for account in proof.accounts for figure in account.balances}
    row_dates = {entry.dated for entry, _ in proof.rows}
    for line in _around_accounts(lines, proof):
        if line.ends_in_amount:
            daily_balance = line.days and line.figures[-1].size in reached
            if not daily_balance and line.figures[-1].size not in explained:
                yield line.index
        elif _is_row_with_unread_amount(line) and line not in row_dates:
            yield line.index


def _around_accounts(lines: list[LedgerLine], proof: Bridge) -> list[LedgerLine]:
    inside = {line for first, last in _extents(proof) for line in range(first, last + 1)}
    return [line for line in lines if line.index not in inside]


def _is_row_with_unread_amount(line: LedgerLine) -> bool:
    return line.leads and line.worded and line.text[-1].isdigit()


def _has_stated_ends(lines: list[LedgerLine], proof: Bridge) -> bool:
    stated = {figure.size for figure in _outside_rows(lines, proof)}
    return stated >= _openings(proof) | _closings(proof)


def _outside_rows(lines: list[LedgerLine], proof: Bridge) -> list[Figure]:
    rows = {entry.line for entry, _ in proof.rows}
    return [figure for line in lines if line not in rows for figure in line.figures]


def _ends_and_totals(proof: Bridge) -> set[Decimal]:
    """The balances at its ends, and the sums of money out and of money in, all without signs."""
    amounts = [amount for _, amount in proof.rows]
    paid_in = sum((amount for amount in amounts if amount > 0), Decimal(0))
    return {Decimal(0), paid_in, paid_in - sum(amounts), *_openings(proof), *_closings(proof)}


def _openings(proof: Bridge) -> set[Decimal]:
    return {_opening_size(account, proof) for account in proof.accounts}


def _closings(proof: Bridge) -> set[Decimal]:
    return {account.closing.size for account in proof.accounts if account.closing}


def _opening_size(account: Account, proof: Bridge) -> Decimal:
    entry, amount = account.rows[0]
    if account.opening or not entry.balance:
        return account.opening.size if account.opening else Decimal(0)
    return abs(proof.signing.of_balance(entry.balance) - amount)


def _loose_ends(lines: list[LedgerLine], proof: Bridge) -> Iterator[int]:
    """A sum that is carried from or to a page that is not there."""
    for figure in (proof.accounts[0].opening, proof.accounts[-1].closing):
        if figure and figure.caption == "carried" and not figure.nearby:
            yield figure.line
    for before, after in pairwise(proof.accounts):
        if before.closing and after.opening and before.closing.size != after.opening.size:
            ends = (before.closing, after.opening)
            yield from (figure.line for figure in ends if says("carried", lines[figure.line].text))


def _unreached(lines: list[LedgerLine], proof: Bridge) -> Iterator[int]:
    """An opening or closing balance, where the rows reach none that is called so."""
    stated = [figure for figure in _outside_rows(lines, proof) if not figure.nearby]
    for kind, reached in (("opening", _openings(proof)), ("closing", _closings(proof))):
        named = [figure for figure in stated if figure.caption == kind]
        if named and not any(figure.size in reached for figure in named):
            yield named[0].line


def likely_rows(entries: list[Posting]) -> list[Posting]:
    """Without a proof: all but those that are called a balance."""
    return [entry for entry in entries if entry.balance or not is_named_balance(entry)]
