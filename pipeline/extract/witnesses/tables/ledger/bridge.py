"""The proof of a statement: its rows lead from one printed balance to the next."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import pairwise

from pipeline.document import Document
from pipeline.extract.witnesses.tables.ledger import signs
from pipeline.extract.witnesses.tables.ledger.lines import Figure, LedgerLine
from pipeline.extract.witnesses.tables.ledger.patterns import Posting, is_named_balance
from pipeline.extract.witnesses.tables.ledger.signs import AS_PRINTED, SOLVED, Signing

# How much speaks for an amount being a balance.
UNNAMED, PLACED, NAMED, NAMED_EXACTLY = 0, 1, 2, 3
"""Nothing; its place next to the rows, or a neighbour's caption; its own caption; and one for that very balance."""

THOUSAND = 1000
OPENINGS_TRIED = 12
"""The likeliest amounts that are tried as an account's opening balance."""
MOST_FAILURES = 40
"""After so many printed balances in a row that the rows do not lead to, they never will."""
STEPS, STEPS_PER_LINE = 5000, 40
"""What all walks over one reading may cost. So a statement that has no proof takes time in step with its length."""
FALSE_STARTS = 6
"""How many dated amounts before an account's rows may be passed by, such as a summary's."""


@dataclass
class Account:
    """A run of rows between two balances."""

    opening: Figure | None
    """None where only the first row's running balance implies it."""
    closing: Figure | None = None
    rows: list[tuple[Posting, Decimal]] = field(default_factory=list)
    balances: set[Figure] = field(default_factory=set)
    """The printed balances that the rows lead to."""
    end: int = -1
    """The place in the walk's order at which it closed."""
    support: int = 0
    ambiguous: bool = False
    """Other signs would do as well."""


@dataclass
class Bridge:
    accounts: list[Account]
    signing: Signing
    newest_first: bool
    ambiguous: bool = False

    @property
    def rows(self) -> list[tuple[Posting, Decimal]]:
        """With their signed amounts, in the order of the page."""
        return sorted((row for account in self.accounts for row in account.rows), key=lambda row: row[0].line.index)

    @property
    def merit(self) -> tuple[int, int]:
        """The more lines it explains the better, and then the better its balances are named."""
        explained = {entry.line.index for account in self.accounts for entry, _ in account.rows}
        explained |= {figure.line for account in self.accounts for figure in account.balances if figure.is_balance}
        explained |= {account.opening.line for account in self.accounts if account.opening and account.opening.caption}
        return len(explained), min(account.support for account in self.accounts)


def bridge(document: Document, lines: list[LedgerLine], entries: list[Posting], solving: bool) -> Bridge | None:
    """The best proof of some of the entries, with the signs that the page gives or with solved ones."""
    if solving and not _may_be_solved(entries):
        return None
    found = []
    directions = _directions(entries)
    sections = signs.sections(entries, lines, falling=len(directions) > 1)
    for newest_first in directions:
        route = _Route(lines, entries, sections, newest_first)
        for signing in [SOLVED] if solving else signs.signings(document, entries, lines):
            if accounts := route.accounts(signing):
                found.append(Bridge(accounts, signing, newest_first, any(each.ambiguous for each in accounts)))
    if not found:
        return None
    best = max(found, key=lambda each: each.merit)
    if best.signing is not AS_PRINTED:
        best.ambiguous |= any(each.merit == best.merit and each.rows != best.rows for each in found)
    return best


def _may_be_solved(entries: list[Posting]) -> bool:
    """Solving would make something of any reading, so it is for those that use each row's figures and see no minus."""
    rows = [entry for entry in entries if not is_named_balance(entry)]
    if any(entry.amount.sign < 0 and not entry.amount.doubtful_sign for entry in rows):
        return False
    unused = sum(len({figure.size for figure in entry.line.figures} - {0}) > 1 and not entry.balance for entry in rows)
    return 2 * unused < len(rows)


def _directions(entries: list[Posting]) -> list[bool]:
    """Whether the newest row may be the first. Dates that fall say so, and where none differ, running balances may."""
    days = [entry.dated.days[0].in_year for entry in entries]
    rises, falls = sum(a < b for a, b in pairwise(days)), sum(a > b for a, b in pairwise(days))
    if falls > rises or (falls == rises and any(entry.balance for entry in entries)):
        return [False, True]
    return [False]


class _Route:
    """The lines that have amounts, from the oldest row to the newest."""

    def __init__(
        self, lines: list[LedgerLine], entries: list[Posting], sections: dict[LedgerLine, int], newest_first: bool
    ) -> None:
        self.entries, self.sections = {entry.line: entry for entry in entries}, sections
        self.has_minus = any(entry.amount.sign < 0 for entry in entries)
        self.leniencies = (False, True) if any(entry.may_be_balance for entry in entries) else (False,)
        self.lines = [line for line in lines if line.figures]
        if newest_first:
            first, last = self.lines.index(entries[0].line), self.lines.index(entries[-1].line) + 1
            self.lines = self.lines[last:] + self.lines[first:last][::-1] + self.lines[:first]
        self.places = [place for place, line in enumerate(self.lines) if line in self.entries]
        self.steps = 0
        """How many more rows the walks may add up, or try signs for."""
        self.place = {line.index: place for place, line in enumerate(self.lines)}

    def accounts(self, signing: Signing) -> list[Account]:
        """Each takes as many rows as it can, and the next starts where it closed."""
        accounts: list[Account] = []
        done, false_starts, self.steps = -1, 0, STEPS + STEPS_PER_LINE * len(self.lines)
        for place in self.places:
            if place <= done or self.steps < 0:
                continue
            if account := self._account(signing, done + 1, place, not accounts, bool(false_starts)):
                accounts += [] if accounts and _is_annex(account, accounts[-1]) else [account]
                done, false_starts = account.end, 0
            elif (false_starts := false_starts + 1) > FALSE_STARTS:
                break
        return accounts

    def _account(self, signing: Signing, since: int, start: int, first: bool, late: bool) -> Account | None:
        """The best account whose first row is at `start`."""
        entry = self.entries[self.lines[start]]
        walks = [
            _Walk(self, signing, opening, support, lenient).run(since, start + (opening is entry.amount))
            for opening, support in self._openings(since, start, first, late)
            for lenient in self.leniencies
        ]
        found = [account for account in walks if account.rows]
        if not found:
            return None
        best = max(found, key=lambda account: (account.end, account.support))
        if signing is SOLVED:
            rivals = (other for other in found if (other.end, other.support) == (best.end, best.support))
            best.ambiguous |= any(other.rows != best.rows for other in rivals)
        return best

    def _openings(self, since: int, start: int, first: bool, late: bool) -> list[tuple[Figure | None, int]]:
        """The amounts that may be the balance before a row, each with what speaks for it."""
        entry = self.entries[self.lines[start]]
        if entry.may_be_balance and is_named_balance(entry) and entry.amount.caption == "opening":
            return [(entry.amount, NAMED_EXACTLY)]
        found: list[tuple[Figure | None, int]] = []
        if entry.may_be_balance:
            found.append((entry.amount, NAMED if is_named_balance(entry) else PLACED))
        found += self._stated(range(since, start), start - 1)
        if first:
            found += self._stated(range(self.places[-1] + 1, len(self.lines)), -1)
        if late or not first:
            found = [each for each in found if each[0] and each[0].is_balance]
        elif entry.balance:
            found.append((None, PLACED))
        return sorted(found, key=lambda each: -each[1])[:OPENINGS_TRIED]

    def _stated(self, places: range, beside_rows: int) -> Iterator[tuple[Figure, int]]:
        for place in places:
            for figure in self.lines[place].figures:
                if figure.caption != "closing" or figure.nearby:
                    yield figure, _support(figure, "opening", place == beside_rows)


def _is_annex(account: Account, before: Account) -> bool:
    """Whether it only shows how a row of the account before came about, as a settlement of interest and fees does."""
    same_end = account.closing and before.closing and account.closing.size == before.closing.size != 0
    return bool(same_end) and sum(amount for _, amount in account.rows) in {amount for _, amount in before.rows}


def _support(figure: Figure, wanted: str, beside_rows: bool) -> int:
    if figure.is_balance and not figure.nearby:
        return NAMED_EXACTLY if figure.caption == wanted else NAMED
    return PLACED if figure.is_balance or (beside_rows and not figure.caption) else UNNAMED


class _Walk:
    """One try at adding up the rows from an opening balance.

    If `lenient`, a row that may be a balance is taken for one where it equals the sum so far.
    """

    def __init__(self, route: _Route, signing: Signing, opening: Figure | None, support: int, lenient: bool) -> None:
        self.route, self.signing, self.lenient = route, signing, lenient
        self.account, self.opening_support = Account(opening), support
        self.balance = signing.of_balance(opening) if opening else None
        """The last proved balance, with those of the pending rows whose signs are known."""
        self.pending: list[Posting] = []
        self.unknown: list[Posting] = []
        self.summary: dict[Decimal, Figure] = {}
        """The amounts above the rows that may be their closing balance."""
        self.failures = 0

    def run(self, since: int, start: int) -> Account:
        lines, entries = self.route.lines, self.route.entries
        for line in lines[since:start]:
            self._remember(line)
        for place in range(start, len(lines)):
            entry = entries.get(lines[place])
            self.route.steps -= 1
            if entry is None:
                self._other(lines[place], place)
            if (entry and not self._row(entry, place)) or self.failures > MOST_FAILURES or self.route.steps < 0:
                break
            if entry and self.pending and (place + 1 == len(lines) or lines[place + 1] not in entries):
                self._close_by_summary(place)
        return self.account

    def _remember(self, line: LedgerLine) -> None:
        for figure in line.figures:
            if self._may_close(figure) and figure not in self.account.balances:
                value = self.signing.of_balance(figure)
                known = self.summary.get(value)
                if known is None or _support(figure, "closing", False) >= _support(known, "closing", False):
                    self.summary[value] = figure

    def _may_close(self, figure: Figure) -> bool:
        """A closing balance is printed after the opening one, unless its caption says what it is."""
        opening, place = self.account.opening, self.route.place
        if opening is None or figure.caption == "closing":
            return figure is not opening
        return (place[figure.line], figure.start) > (place[opening.line], opening.start) and figure.caption != "opening"

    def _row(self, entry: Posting, place: int) -> bool:
        """Take a row, and say whether the walk can go on."""
        if self._close_by_row(entry, place):
            return True
        sign = self.signing.of_row(entry.amount)
        if self.balance is None:
            guessed = self.signing is AS_PRINTED and not (entry.amount.sign or self.route.has_minus)
            if guessed or not (sign and entry.balance):
                return False
            self.balance = self.signing.of_balance(entry.balance) - sign * entry.amount.size
        self.pending.append(entry)
        self.balance += sign * entry.amount.size
        if not sign:
            self.unknown.append(entry)
        return entry.balance is None or self._close(entry.balance, NAMED, place)

    def _close_by_row(self, entry: Posting, place: int) -> bool:
        """Try a row's amount as the balance that the rows before it reach, and say whether it is."""
        if not (entry.may_be_balance and (self.lenient or entry.amount.caption == "closing")):
            return False
        named = is_named_balance(entry)
        return (named or not self.unknown) and self._close(entry.amount, NAMED if named else PLACED, place)

    def _other(self, line: LedgerLine, place: int) -> None:
        """Look for a balance in a line that is no row."""
        beside_rows = self.route.lines[place - 1] in self.route.entries
        for figure in sorted(line.figures, key=lambda each: not each.is_balance):
            support = _support(figure, "closing", beside_rows)
            among_rows = self.route.places[0] < place < self.route.places[-1]
            if (among_rows or self._may_close(figure)) and self._close(figure, support, place):
                break
        self._remember(line)

    def _close_by_summary(self, place: int) -> None:
        if self.unknown:
            figures = [figure for figure in self.summary.values() if figure.is_balance][-OPENINGS_TRIED:]
        else:
            figures = [self.summary[self.balance]] if self.balance in self.summary else []
        for figure in sorted(figures, key=lambda each: -_support(each, "closing", False)):
            if self._close(figure, _support(figure, "closing", False), place):
                return

    def _close(self, figure: Figure, support: int, place: int) -> bool:
        """Prove the pending rows by a printed amount, if they lead to it."""
        account, value = self.account, self.signing.of_balance(figure)
        if self.balance is None or figure is account.opening or not self._is_credible(figure, support):
            return False
        solved = self._solved(value - self.balance)
        if solved is None:
            self.route.steps -= len(self.unknown)
            self.failures += figure.is_balance or len(self.unknown) > signs.MOST_BY_WORDS
            return False
        self.failures = 0 if self.pending else self.failures
        self._note_closing(figure, support, place)
        for entry in self.pending:
            account.rows.append((entry, solved.get(entry, entry.amount.size * self.signing.of_row(entry.amount))))
        account.balances.add(figure)
        self.balance, self.pending, self.unknown = value, [], []
        self.summary = {key: each for key, each in self.summary.items() if each is not figure and each.is_balance}
        return True

    def _note_closing(self, figure: Figure, support: int, place: int) -> None:
        """The amount that proves the last rows closes the account, unless it is printed again with a better name."""
        account, both = self.account, self.opening_support + support
        if self.pending:
            account.closing, account.support, account.end = figure, both, place
        elif account.rows and support > PLACED and figure.caption != "opening":
            if both >= account.support:
                account.closing, account.support = figure, both
            if self.route.lines[place] in self.route.entries:
                account.end = place

    def _is_credible(self, figure: Figure, support: int) -> bool:
        """Sums coincide, so the less the page says about the signs, the more it must say about the balances."""
        opening, begun = self.account.opening, bool(self.account.rows)
        if not self.pending or (len(self.pending) == 1 and figure is self.pending[0].balance):
            return True
        weaker = support if begun else min(support, self.opening_support)
        if self.unknown:
            return weaker >= PLACED and figure.caption != "total"
        if opening and not opening.size and not begun:  # From zero, any total would do.
            return opening.is_balance or support >= NAMED
        return weaker >= PLACED or begun or (self.signing is AS_PRINTED and len(self.pending) > 1)

    def _solved(self, gap: Decimal) -> dict[Posting, Decimal] | None:
        """The amounts that the pending rows must have to fill a gap, where these are not as first read."""
        if self.unknown:
            ways = self._signed(self.unknown, gap) or self._signed([*map(_shortened, self.unknown)], gap)
        elif not gap:
            return {}
        else:
            ways = [] if gap % THOUSAND else signs.shortenings(self.pending, self.signing, gap)
        self.account.ambiguous |= len(ways) > 1
        return ways[0] if ways else None

    def _signed(self, entries: list[Posting], gap: Decimal) -> list[dict[Posting, Decimal]]:
        """The ways to fill a gap with the amounts of `entries`, which stand for the rows whose signs are unknown."""
        return [
            {row: entry.amount.size * sign for row, entry, sign in zip(self.unknown, entries, way, strict=True)}
            for way in signs.solve(entries, self.route.sections, gap)
        ]


def _shortened(entry: Posting) -> Posting:
    """With its amount's first digits left to its text, if they may belong there."""
    return entry._replace(amount=replace(entry.amount, size=entry.amount.size - entry.amount.surplus))
