"""A statement's transactions as a Table of a row model's fields."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import groupby, pairwise

from pipeline.document import Box, Document, Span
from pipeline.extract.witnesses.tables import years
from pipeline.extract.witnesses.tables.ledger import descriptions, fields, leftovers
from pipeline.extract.witnesses.tables.ledger.captions import says, search
from pipeline.extract.witnesses.tables.ledger.lines import Figure, LedgerLine, span
from pipeline.extract.witnesses.tables.ledger.patterns import Posting
from pipeline.extract.witnesses.tables.ledger.proofs import Ledger, read_ledger
from pipeline.extract.witnesses.tables.ledger.signs import AS_PRINTED
from pipeline.extract.witnesses.tables.table import Table
from pipeline.problems import Reason, reason
from pipeline.schema import Field
from pipeline.values import Conventions, fold

_MASKED_CARD = re.compile(r"[Xx*•]{4}[ -]?\d{4}\b")


def find_transactions(document: Document, field: Field, conventions: Conventions) -> Table | None:
    """The rows, if the field is a list of dated amounts and the document has some. Fields of other kinds stay empty.

    A list that is no statement comes back only if it is plain, and not in doubt: there are other readers for it.
    """
    if field.item is None or not fields.parts(field.item):
        return None
    ledger = read_ledger(document, conventions)
    if ledger and not ledger.rows:
        return Table([], {}, "balances", set(), balances=_stated(document, ledger))
    if ledger is None:
        return None
    statement = fields.has_two_ways(field.item) or len(ledger.stated) > 1
    believed = not ledger.doubt or ledger.states_balances
    if statement or (believed and not any(_has_more_columns(document, entry) for entry, _ in ledger.rows)):
        return _Copier(document, conventions, field.item, ledger).table()
    return None


def _has_more_columns(document: Document, entry: Posting) -> bool:
    """Then only their names can say which a field means, as in a time sheet or the plan of a loan."""
    figures = [figure for figure in entry.line.figures if figure.size and figure not in (entry.amount, entry.balance)]
    parts = len(entry.line.days) + len(entry.line.figures) + 1
    return any(figure.alone for figure in figures) or len(document.lines[entry.line.index].cells) > parts


def _stated(document: Document, ledger: Ledger) -> dict[str, Span]:
    """The opening and closing balance by their captions alone."""
    return {
        name: span(document, figure.line, figure.start, figure.end, (AS_PRINTED.of_balance(figure),))
        for name, figure in ledger.stated.items()
    }


class _Copier:
    def __init__(self, document: Document, conventions: Conventions, item: Field, ledger: Ledger) -> None:
        self.document, self.conventions, self.item, self.ledger = document, conventions, item, ledger
        self.parts, self.proof = fields.parts(item), ledger.proof
        self.entries = [entry for entry, _ in ledger.rows]
        self.balance_lines = leftovers.used_lines(self.proof) if self.proof else set()
        self.extents = descriptions.extents(document, ledger.lines, self.entries, self.balance_lines)
        self.taken = {line for extent in self.extents for line in extent} | {e.dated.index for e in self.entries}
        self.turn = -1 if self._prints_debt_as_positive() and says("card_debt", document.text) else 1

    def table(self) -> Table:
        booked, valued = self._dates()
        rows = []
        for index, (read, amount) in enumerate(self.ledger.rows):
            entry = read if abs(amount) == read.amount.size else self._shortened(read)
            cells = self._amounts(entry, amount * self.turn if amount else amount)
            cells |= {"date": booked[index], "value_date": valued[index]}
            cells["description"] = self._description(entry, self.extents[index])
            rows.append({leaf.path: self._cell(leaf, cells) for leaf in self.item.leaves})
        doubt = self.ledger.doubt or next(self._doubts(booked), None)
        by = "balances" if self.proof and not self.ledger.doubt else "page"
        return Table(rows, {}, by, self.taken, self._left_out(), doubt, self._balances(), self._accounts())

    def _accounts(self) -> int:
        if self.proof is None or self.ledger.doubt:
            return 1
        ends = ((one.closing, other.opening) for one, other in pairwise(self.proof.accounts))
        return 1 + sum(bool(closing and opening and closing.size != opening.size) for closing, opening in ends)

    def _shortened(self, entry: Posting) -> Posting:
        """The row with its amount's first group of digits given back to its text."""
        figure, text = entry.amount, self.document.lines[entry.line.index].text
        end = figure.start + len(text[figure.start : figure.end].split()[0])
        amount = replace(figure, start=end + 1)
        phrases = sorted([*entry.line.phrases, (figure.start, end, text[figure.start : end])])
        figures = [amount if each is figure else each for each in entry.line.figures]
        line = replace(entry.line, phrases=phrases, figures=figures)
        return entry._replace(line=line, dated=line if entry.dated is entry.line else entry.dated, amount=amount)

    def _cell(self, leaf: Field, cells: dict[str, Span | None]) -> Span | None:
        part, amount = self.parts.get(leaf.path, ""), cells["amount"]
        if amount and part == "direction":
            return replace(amount, values=(fields.direction(leaf, amount.value < 0),))
        if amount and part == "amount" and "direction" in self.parts.values() and not fields.is_signed(self.item):
            return replace(amount, values=(abs(amount.value),))
        if amount and part in ("paid_out", "paid_in") and cells[part] is None and leaf.required:
            return replace(amount, values=(Decimal(0),))
        return cells.get(part)

    def _prints_debt_as_positive(self) -> bool:
        """Whether it may, where the schema asks which way the money went: nothing but a minus marks an amount."""
        if not fields.has_two_ways(self.item) or self.proof is None or self.proof.signing.balances < 0:
            return False
        ends = (self.proof.accounts[0].opening, self.proof.accounts[-1].closing)
        return any(figure and figure.size and not figure.sign for figure in ends)

    def _doubts(self, booked: list[Span | None]) -> Iterator[Reason]:
        for entry, cell in zip(self.entries, booked, strict=True):
            if cell is None:
                day = entry.dated.days[0]
                page, line = self.document.lines[entry.dated.index].page, self.document.lines[entry.dated.index]
                yield reason("year_unknown", text=line.text[day.start : day.end], page=page)
        if self.turn > 0 and self._prints_debt_as_positive() and self._may_be_card():
            yield reason("signs_unclear")

    def _may_be_card(self) -> bool:
        """A card's rows are mostly charges. If these are positive, it prints what is owed."""
        head = "\n".join(line.text for line in self.document.lines[: self.entries[0].line.index])
        mostly_positive = 2 * sum(amount > 0 for _, amount in self.ledger.rows) > len(self.entries)
        return mostly_positive and (says("card_statement", head) or bool(_MASKED_CARD.search(head)))

    def _amounts(self, entry: Posting, amount: Decimal) -> dict[str, Span | None]:
        signed = span(self.document, entry.amount.line, entry.amount.start, entry.amount.end, (amount,))
        size = replace(signed, values=(abs(amount),))
        return {
            "amount": signed,
            "paid_out": size if amount < 0 else None,
            "paid_in": None if amount < 0 else size,
            "balance": self._balance(entry.balance) if entry.balance else None,
        }

    def _balance(self, figure: Figure) -> Span:
        value = self.proof.signing.of_balance(figure) if self.proof else figure.size * (figure.sign or 1)
        return span(self.document, figure.line, figure.start, figure.end, (value * self.turn if value else value,))

    def _balances(self) -> dict[str, Span]:
        if self.proof is None or self.ledger.doubt:
            return _stated(self.document, self.ledger) if self.ledger.doubt else {}
        ends = {"opening": self.proof.accounts[0].opening, "closing": self.proof.accounts[-1].closing}
        return {name: self._balance(figure) for name, figure in ends.items() if figure}

    def _dates(self) -> tuple[list[Span | None], list[Span | None]]:
        """Each row's booking date, and its value date if it prints a second."""
        first = self._column([(entry.dated, entry.dated.days[0]) for entry in self.entries])
        seconds = [_second_date(entry) for entry in self.entries]
        if 2 * sum(each is not None for each in seconds) <= len(seconds):  # They are in descriptions, not in a column.
            return first, [None] * len(first)
        second = self._column(seconds)
        if self._value_date_is_first():
            return [late or early for early, late in zip(first, second, strict=True)], first
        return first, second

    def _value_date_is_first(self) -> bool:
        """Whether the headings name the value date, and after it another date."""
        for text in map(fold, self.ledger.header):
            if (value := search("value_date", text)) and search("booking_date", text):
                return not says("booking_date", text[: value.start()]) and says("booking_date", text[value.end() :])
        return False

    def _column(self, cells: Sequence[tuple[LedgerLine, years.Day] | None]) -> list[Span | None]:
        printed = [cell for cell in cells if cell]
        found = years.completed([day for _, day in printed], self.document, self.conventions, self.taken, self._period)
        spans = {
            (line, day): span(self.document, line.index, day.start, day.end, self._in_sequence(dates))
            for (line, day), dates in zip(printed, found, strict=True)
            if dates
        }
        return [spans.get(cell) if cell else None for cell in cells]

    def _in_sequence(self, dates: tuple[date, ...]) -> tuple[date, ...]:
        """Of the readings of an ambiguous date, those between the dates of the balances, if any is."""
        within = tuple(each for each in dates if any(first <= each <= last for first, last in self._period))
        return within or dates

    @cached_property
    def _period(self) -> list[years.Period]:
        """From the opening balance's date to the closing one's, or else what the rows' own whole dates span."""
        ends = (self.proof.accounts[0].opening, self.proof.accounts[-1].closing) if self.proof else (None, None)
        first, last = (_whole_dates([self.ledger.lines[end.line].days]) if end else [] for end in ends)
        if first and last and min(first) < max(last):
            return [years.Period(min(first), max(last))]
        dates = _whole_dates([entry.dated.days for entry in self.entries])
        return [years.Period(min(dates), max(dates))] if dates else []

    def _description(self, entry: Posting, extent: list[int]) -> Span:
        """Its words, but for those of its dates and amounts. A row without any has an empty one."""
        spans = []
        for index in extent:
            line = entry.line if index == entry.line.index else self.ledger.lines[index]
            if line in (entry.line, entry.dated):
                spans += [span(self.document, index, start, end, ()) for start, end in _beside_values(line, entry)]
            elif line.phrases:
                start, length = line.phrases[0][0], len(self.document.lines[index].text)
                spans.append(span(self.document, index, start, length, ()))
        text = " ".join(" ".join(each.text for each in spans).split())
        if not spans:
            spans = [span(self.document, entry.amount.line, entry.amount.start, entry.amount.start, ())]
        return replace(spans[0], text=text, box=Box.around(each.box for each in spans), values=(text,))

    def _left_out(self) -> dict[int, str]:
        reasons = {}
        for line in self.ledger.lines:
            if line.figures and line.index not in self.taken:
                named = any(figure.caption for figure in line.figures)
                other = "a total or a balance" if named else "an amount outside the rows"
                reasons[line.index] = "a balance that the rows lead to" if line.index in self.balance_lines else other
        return reasons


def _second_date(entry: Posting) -> tuple[LedgerLine, years.Day] | None:
    """A row's other date, where no text parts it from the first, or from the amount."""
    line, first = entry.line if entry.line.days else entry.dated, entry.dated.days[0]
    for day in line.days[line is entry.dated :]:
        amount = entry.amount.start if line is entry.line else None
        for other in (first.start if line is entry.dated else None, amount):
            if other is not None and not any(
                min(day.start, other) < at < max(day.start, other) for at, *_ in line.phrases
            ):
                return line, day
    return None


def _beside_values(line: LedgerLine, entry: Posting) -> Iterator[tuple[int, int]]:
    """The offsets of a row's text. Other dates and amounts within it are part of it."""
    own = _own_values(line, entry)
    places = [phrase[:2] for phrase in line.phrases] + [(day.start, day.end) for day in line.days]
    places += [(each.start, each.end) for each in line.figures if each.start in own or (each.size and not each.alone)]
    for is_value, group in groupby(sorted(places), key=lambda place: place[0] in own):
        run = list(group)
        if not is_value:
            yield run[0][0], run[-1][1]


def _own_values(line: LedgerLine, entry: Posting) -> set[int]:
    """Where a row's dates, amount and balance start in one of its lines."""
    figures = {figure.start for figure in (entry.amount, entry.balance) if figure and figure.line == line.index}
    dates = ((entry.dated, entry.dated.days[0]), _second_date(entry))
    return figures | {day.start for day in line.days if (line, day) in dates}


def _whole_dates(lines: list[list[years.Day]]) -> list[date]:
    return [day.dates[0] for days in lines for day in days if len(day.dates) == 1]
