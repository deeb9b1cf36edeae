"""A statement's rows and their signs: proved if they can be, and else the likeliest, with the reason for doubt."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from pipeline.document import Document
from pipeline.extract.witnesses.tables.ledger import leftovers, signs
from pipeline.extract.witnesses.tables.ledger.bridge import Bridge, bridge
from pipeline.extract.witnesses.tables.ledger.captions import says
from pipeline.extract.witnesses.tables.ledger.lines import Figure, LedgerLine, ledger_lines, notations
from pipeline.extract.witnesses.tables.ledger.patterns import Posting, header, likeliest, proposals
from pipeline.extract.witnesses.tables.table import about_line
from pipeline.problems import Reason, reason
from pipeline.values import Conventions


@dataclass(frozen=True)
class Ledger:
    lines: list[LedgerLine]
    rows: list[tuple[Posting, Decimal]]
    proof: Bridge | None
    doubt: Reason | None

    @property
    def states_balances(self) -> bool:
        """It prints an opening and a closing balance, or several rows lead to a balance."""
        named = {figure.caption for line in self.lines for figure in line.figures}
        return {"opening", "closing"} <= named or bool(self.proof and len(self.proof.rows) > 1)

    @property
    def stated(self) -> dict[str, Figure]:
        """The first amount that is called an opening balance, and the last that is called a closing one."""
        named = [figure for line in self.lines for figure in line.figures if figure.is_balance and not figure.nearby]
        first, last = ([figure for figure in named if figure.caption == name] for name in ("opening", "closing"))
        return {figure.caption: figure for figure in first[:1] + last[-1:]}

    @property
    def header(self) -> list[str]:
        return header(self.lines, self.rows[0][0])


def read_ledger(document: Document, conventions: Conventions) -> Ledger | None:
    """The first reading that is proved and leaves nothing unexplained. Printed signs go before solved ones."""
    partial: list[tuple[list[Posting], Ledger]] = []
    guess = None
    for lines in _readings(document, conventions):
        if guess is None and _is_empty(empty := Ledger(lines, [], None, None)):
            return empty
        for entries, ledger in _proved(document, lines):
            if ledger.doubt is None:
                return ledger
            partial.append((entries, ledger))
        guess = guess or _unproved(document, lines)
    if not partial:
        return guess
    entries, best = max(partial, key=lambda each: len(each[1].rows))
    if guess is None or 2 * len(best.rows) >= len(guess.rows):
        return _with_leftovers(document, entries, best)
    return replace(guess, doubt=guess.doubt or best.doubt)


def _is_empty(ledger: Ledger) -> bool:
    """Nothing was booked: it opens and closes with one balance, and prints no other amount."""
    balances = {signs.AS_PRINTED.of_balance(figure) for figure in ledger.stated.values()}
    others = (figure for line in ledger.lines for figure in line.figures if figure.size and not figure.is_balance)
    return len(ledger.stated) == 2 and len(balances) == 1 and not any(others)


def _readings(document: Document, conventions: Conventions) -> Iterator[list[LedgerLine]]:
    """The lines in each notation, unless it misses dated amounts that an earlier one finds."""
    most = 0
    for notation in notations(document, conventions):
        lines = ledger_lines(document, conventions, notation)
        dated = sum(bool(line.days and line.figures) for line in lines)
        if dated >= most:
            most = dated
            yield lines


def _proved(document: Document, lines: list[LedgerLine]) -> Iterator[tuple[list[Posting], Ledger]]:
    proposed = list(proposals(lines))
    for solving in (False, True):
        for entries in sorted(proposed, key=_carries_dates) if solving else proposed:
            if proof := bridge(document, lines, entries, solving):
                doubt = next(leftovers.doubts(document, lines, entries, proof), None)
                yield entries, Ledger(lines, proof.rows, proof, doubt)


def _carries_dates(entries: list[Posting]) -> bool:
    return any(entry.carried for entry in entries)


def _with_leftovers(document: Document, entries: list[Posting], ledger: Ledger) -> Ledger:
    """For the person who reviews it, the rows that are proved and the dated ones that are not."""
    used = leftovers.used_lines(ledger.proof) if ledger.proof else set()
    shapes = {entry.line.shape for entry, _ in ledger.rows}
    signed = _guessed(document, ledger.lines, leftovers.likely_rows(entries))
    rest = (entry for entry in signed if entry.line.index not in used and entry.line.shape in shapes)
    rows = ledger.rows + [(entry, signed[entry]) for entry in rest if not entry.carried or entry.balance]
    return replace(ledger, rows=sorted(rows, key=lambda row: row[0].line.index))


def _unproved(document: Document, lines: list[LedgerLine]) -> Ledger | None:
    rows = leftovers.likely_rows(likeliest(lines))
    if not rows:
        return None
    ledger = Ledger(lines, list(_guessed(document, lines, rows).items()), None, None)
    return replace(ledger, doubt=_unproved_doubt(document, ledger))


def _guessed(document: Document, lines: list[LedgerLine], rows: list[Posting]) -> dict[Posting, Decimal]:
    """Each amount with its printed sign, else that of its running balance's change, else its column's or its words'."""
    sides = signs.columns(document, rows, lines)
    headings = signs.left_sign(header(lines, rows[0])) if rows else 0
    by_words = headings and not any(row.amount.sign < 0 for row in rows)
    signed, previous = {}, None
    for row in rows:
        balance = signs.AS_PRINTED.of_balance(row.balance) if row.balance else None
        sign = sides.get(row.amount, 0) * (headings or -1) or (signs.by_words(row) if by_words else 1)
        if balance is not None and previous is not None:
            sign = -1 if balance < previous else 1
        signed[row] = row.amount.size * (row.amount.sign or sign)
        previous = balance
    return signed


def _unproved_doubt(document: Document, ledger: Ledger) -> Reason | None:
    """A list without balances needs no proof if it is plain: a date and an amount in each row, and no other amount."""
    rows = {entry.line for entry, _ in ledger.rows}
    if any(figure.is_balance for line in ledger.lines if line not in rows for figure in line.figures):
        return reason("balances_differ")
    amounts = {entry.amount for entry, _ in ledger.rows if entry.line.days}
    for line in ledger.lines:
        if any(figure.size and figure.caption != "total" and figure not in amounts for figure in line.figures):
            return about_line("row_left_out", document, line.index)
    return reason("signs_unclear") if _lacks_signs(document, ledger) else None


def _lacks_signs(document: Document, ledger: Ledger) -> bool:
    """No amount has a minus, though its headings, its title or its columns show that money goes both ways."""
    if any(entry.amount.sign < 0 for entry, _ in ledger.rows):
        return False
    headed = bool(signs.left_sign(ledger.header))
    return headed or says("statement_title", document.text) or any(amount < 0 for _, amount in ledger.rows)
