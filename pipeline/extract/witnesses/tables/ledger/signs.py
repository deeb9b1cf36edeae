"""Which way each amount goes: by its mark, by its column, or as the balances need."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import combinations, islice, pairwise
from math import comb, gcd, hypot

from pipeline.document import Box, Document
from pipeline.extract.witnesses.tables.ledger.captions import says, search
from pipeline.extract.witnesses.tables.ledger.lines import Figure, LedgerLine, span
from pipeline.extract.witnesses.tables.ledger.patterns import Posting, header
from pipeline.values import fold

_UNITS = 1000
"""No currency has more than three decimals."""
MOST_UNKNOWN = 10
"""Signs solved at once. Each doubles the work, and the sums that fit by chance."""
FEW_UNKNOWN = 4
"""So few signs are solved however small or round the amounts are."""
MOST_BY_WORDS, MOST_TURNED = 40, 2
"""More rows than MOST_UNKNOWN start from the signs that their words suggest, of which a few may be wrong."""
CHANCE = 0.005
"""The most that may be left to chance: the share of all sums in reach that some choice of signs makes."""


@dataclass(frozen=True)
class Signing:
    """One way to read the amounts that have no printed sign."""

    name: str
    rows: int
    """Their sign in a row. 0 leaves it to be solved."""
    balances: int = 1
    by_column: dict[Figure, int] = field(default_factory=dict)

    def of_row(self, figure: Figure) -> int:
        if figure.doubtful_sign and not self.rows:
            return 0
        return figure.sign or self.by_column.get(figure, self.rows)

    def of_balance(self, figure: Figure) -> Decimal:
        sign = figure.sign or (-1 if figure.overdrawn else self.by_column.get(figure, self.balances))
        return figure.size * sign if figure.size else figure.size


AS_PRINTED = Signing("printed", 1)
SOLVED = Signing("solved", 0)


def signings(document: Document, entries: list[Posting], lines: list[LedgerLine]) -> Iterator[Signing]:
    """Those that need no solving."""
    yield AS_PRINTED
    signs = {entry.amount.sign for entry in entries}
    if 0 in signs and -1 not in signs and (1 in signs or _marks_credit(lines)):
        yield Signing("credits marked", -1)
    if signs == {0, 1}:
        yield Signing("credits marked", -1, balances=-1)
    if sides := columns(document, entries, lines):
        headed = left_sign(header(lines, entries[0]))
        for left in (headed,) if headed else (-1, 1):
            yield Signing("columns", 1, by_column={figure: side * left for figure, side in sides.items()})


def left_sign(headings: list[str]) -> int:
    """The sign of the left column, if a line has headings for both money out and money in, and else 0."""
    for text in map(fold, headings):
        if (out := search("money_out", text)) and (paid_in := search("money_in", text)):
            return -1 if out.start() < paid_in.start() else 1
    return 0


def _marks_credit(lines: list[LedgerLine]) -> bool:
    return any(figure.sign > 0 and figure.is_balance for line in lines for figure in line.figures)


def columns(document: Document, entries: list[Posting], lines: list[LedgerLine]) -> dict[Figure, int]:
    """1 for the amounts in the left of two columns and -1 for those in the right, or nothing if there are not two."""
    amounts = _unsigned(entries)
    boxes = sorted(_box(document, figure) for figure in amounts if figure.alone)
    gaps = _gaps(boxes)
    if len(gaps) != 1:
        return {}
    left, right = boxes[0].left, max(box.right for box in boxes)
    sides = {}
    for figure in (figure for line in lines for figure in line.figures if figure.alone):
        box = _box(document, figure)
        if box.right > left and box.left < right:
            sides[figure] = 1 if box.left + box.right < 2 * gaps[0] else -1
    for figure in amounts:  # A long description may run into its amount.
        sides.setdefault(figure, 1 if _box(document, figure).right < gaps[0] else -1)
    return sides


def _unsigned(entries: list[Posting]) -> list[Figure]:
    return [entry.amount for entry in entries if not entry.amount.sign and not entry.may_be_balance]


def _gaps(boxes: list[Box]) -> list[float]:
    """The middle of each space that none of the boxes, which are sorted, reaches into."""
    edge, gaps = 0.0, []
    for before, after in pairwise(boxes):
        edge = max(edge, before.right)
        if after.left > edge:
            gaps.append((edge + after.left) / 2)
    return gaps


def _box(document: Document, figure: Figure) -> Box:
    return span(document, figure.line, figure.start, figure.end, ()).box


def solve(entries: Sequence[Posting], sections: dict[LedgerLine, int], target: Decimal) -> list[list[int]]:
    """The signs by which the amounts add up to `target`: no way, one, or two of several.

    Too many rows to try each are taken in groups that go one way: a section, or descriptions that start alike.
    """
    if abs(target) > sum(entry.amount.size for entry in entries):
        return []
    keys: list[Callable[[Posting], Hashable]] = []
    if len({sections[entry.line] for entry in entries}) <= FEW_UNKNOWN:
        keys.append(lambda entry: sections[entry.line])
    if len(entries) <= MOST_UNKNOWN:
        keys.append(lambda entry: entry.line)
    keys += [lambda entry: _first_words(entry.line, entry.dated)[:1], lambda e: _first_words(e.line, e.dated)[:2]]
    for key in keys:
        if ways := _by_groups(entries, key, target):
            return ways
    return _near_words(entries, target) if len(entries) <= MOST_BY_WORDS else []


def by_words(entry: Posting) -> int:
    """The likelier sign of a row that prints none. Most rows are payments."""
    return 1 if says("money_in", entry.line.text or entry.dated.text) else -1


def _near_words(entries: Sequence[Posting], target: Decimal) -> list[list[int]]:
    """The signs that the rows' words suggest, with as many of them turned as leaves little to chance."""
    likely = [by_words(entry) for entry in entries]
    amounts = {index: int(e.amount.size * _UNITS) * likely[index] for index, e in enumerate(entries) if e.amount.size}
    surplus, sizes = sum(amounts.values()) - int(target * _UNITS), tuple(map(abs, amounts.values()))
    most = max((count for count in range(MOST_TURNED + 1) if _is_rare(comb(len(sizes), count), sizes)), default=-1)
    choices = (turned for count in range(most + 1) for turned in combinations(amounts, count))
    ways = (turned for turned in choices if 2 * sum(amounts[index] for index in turned) == surplus)
    return [[-sign if index in turned else sign for index, sign in enumerate(likely)] for turned in islice(ways, 2)]


def _by_groups(entries: Sequence[Posting], key: Callable[[Posting], Hashable], target: Decimal) -> list[list[int]]:
    groups: dict[Hashable, int] = defaultdict(int)
    for entry in entries:
        if entry.amount.size:
            groups[key(entry)] += int(entry.amount.size * _UNITS)
        if len(groups) > MOST_UNKNOWN:
            return []
    sizes, bits = tuple(groups.values()), {name: 1 << index for index, name in enumerate(groups)}
    ways = _sums(sizes).get(int(target * _UNITS), []) if _is_telling(sizes) else []
    return [[-1 if way & bits.get(key(entry), 0) else 1 for entry in entries] for way in ways[:2]]


def _first_words(line: LedgerLine, dated: LedgerLine) -> tuple[str, ...]:
    return tuple(word for word in fold(line.text or dated.text).split() if word.isalpha())


def _is_telling(sizes: tuple[int, ...]) -> bool:
    """Whether it would say much if some choice of signs gave a certain sum."""
    return len(sizes) <= FEW_UNKNOWN or _is_rare(2 ** len(sizes), sizes)


def _is_rare(choices: int, sizes: tuple[int, ...]) -> bool:
    """Whether so many choices of signs reach few of the sums that these sizes span."""
    return bool(sizes) and choices <= CHANCE * 2 * hypot(*sizes) / gcd(*sizes)


@lru_cache(maxsize=256)
def _sums(sizes: tuple[int, ...]) -> dict[int, list[int]]:
    """Each sum that signs can make, with the ways to make it: a bit for each size that is negative."""
    totals = [sum(sizes)]
    for size in sizes:
        totals += [total - 2 * size for total in totals]
    ways = defaultdict(list)
    for way, total in enumerate(totals):
        ways[total].append(way)
    return ways


def shortenings(entries: Sequence[Posting], signing: Signing, gap: Decimal) -> list[dict[Posting, Decimal]]:
    """The ways to fill a gap by leaving the first digits of some amounts to their texts, each with the new amounts."""
    longer = [entry for entry in entries if entry.amount.surplus]
    choices: Iterable[Sequence[Posting]] = [longer]
    if len(longer) <= MOST_UNKNOWN:
        choices = (each for count in range(len(longer)) for each in combinations(longer, count + 1))
    return [
        {entry: (entry.amount.size - entry.amount.surplus) * signing.of_row(entry.amount) for entry in chosen}
        for chosen in choices
        if chosen and sum(entry.amount.surplus * signing.of_row(entry.amount) for entry in chosen) == -gap
    ]


def sections(entries: list[Posting], lines: list[LedgerLine], falling: bool) -> dict[LedgerLine, int]:
    """A number for each row's section. One ends at a total, or where the dates start again."""
    numbers, number = {entries[0].line: 0}, 0
    for above, entry in pairwise(entries):
        between = lines[above.line.index + 1 : entry.line.index]
        totalled = any(figure.caption == "total" for line in between for figure in line.figures)
        days = above.dated.days[0].in_year, entry.dated.days[0].in_year
        number += totalled or (days[0] < days[1] if falling else days[0] > days[1])
        numbers[entry.line] = number
    return numbers
