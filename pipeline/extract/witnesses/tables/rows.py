"""Which lines of a grid are rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain, pairwise

from pipeline.extract.index.money import FRACTION
from pipeline.extract.witnesses.tables.grid import Column, Grid
from pipeline.extract.witnesses.tables.products import CENT, mend, multiplies, restore
from pipeline.extract.witnesses.tables.regions import PAGE_BREAK, Regions
from pipeline.schema import Field
from pipeline.schema.markers import Product
from pipeline.values.base import DIGIT

NUMERIC = ("number", "integer")
Roles = dict[str, Column]

# The merit of a choice of rows, on the scale of the scores in `roles`.
SUMMED = 3
"""Their sum is printed."""
REPEATED = 1.5
"""A lone row's amount is printed again, which says less."""
LESS_USUAL = 0.4
"""Taken off for each more usual choice."""
MANY_ROWS = 10
"""Up to this count, each row adds a little."""

UNSUMMED_CHOICES = 2
"""Only the most usual choices are offered without a printed sum."""
SUM_REACH = 80
"""How many lines from the rows their sum may stand: about a page."""
INDENT = 0.005
"""Of the page's width. A row that starts further in than this may be a detail of the row above."""
SHAPE_LOST = 2.5
"""Heights of a line. After so much space, only a line that fills every column is a row."""
LINES_UNDER = 3
"""How many lines under the last row are listed as left out: its totals stand there."""


@dataclass
class _Section:
    """Rows up to a total."""

    rows: list[int] = field(default_factory=list)
    total: Decimal = Decimal(0)
    summed: bool = False
    """The total that ends it is its own sum."""


class Rows:
    """A grid read with one choice of roles. A row is known by its anchor: the line of its key figure."""

    def __init__(self, regions: Regions, grid: Grid, item: Field, roles: Roles, product: Product | None) -> None:
        self.regions, self.grid, self.item, self.roles = regions, grid, item, roles
        mapped = [leaf for leaf in item.leaves if leaf.path in roles]
        key = _key_field(mapped, product)
        self.key = roles[key] if key else None
        self.terms = [roles[leaf.path] for leaf in mapped if leaf.kind in NUMERIC and leaf.path != key]
        self.texts = [roles[leaf.path] for leaf in mapped if leaf.kind == "text"]
        self.needed = [roles[leaf.path] for leaf in mapped if leaf.required and leaf.path != key]
        self.multiplied = product is not None
        self.factors = _product_columns(product, roles)
        """The product's terms and then its result, if each has a column."""
        if self.factors:
            self._repair()
        self.doubted: list[int] = []
        """Lines taken for totals only because they equal the sum above them."""
        self.reasons: dict[int, str] = {}
        """Why a line is no row."""
        self.sections = self._by_figures(self.key) if self.key else [_Section(self._by_phrases())]

    @property
    def anchors(self) -> list[int]:
        """Every line that some choice takes for a row."""
        return sorted(chain(self.doubted, *(section.rows for section in self.sections)))

    def choices(self) -> Iterator[tuple[float, bool, list[int]]]:
        """Sets of rows that may be the table: a merit, whether their sum is printed, and their anchors."""
        first = self.sections[0]
        if not first.rows:
            return
        if not self.key:
            yield _size_merit(first.rows), False, first.rows
            return
        seen = []
        for rank, rows in enumerate(self._selections()):
            if not rows or rows in seen:
                continue
            seen.append(rows)
            if self._sum_is_printed(rows, self.key):
                telling = len(rows) > 1 or (first.summed and self._proven(rows[0]))
                yield (SUMMED if telling else REPEATED) + _size_merit(rows) - LESS_USUAL * rank, True, rows
            elif rank < UNSUMMED_CHOICES:
                yield _size_merit(rows) - LESS_USUAL * rank, False, rows

    def left_out(self, taken: set[int]) -> dict[int, str]:
        """The lines of the grid that are not `taken`, down to just under the last that is, each with the reason."""
        last, anchors = max(taken) + LINES_UNDER, set(self.anchors)
        return {
            line: self.reasons.get(line, "a row of another reading" if line in anchors else "not shaped like a row")
            for line in self.grid.body
            if line <= last and line not in taken
        }

    def _selections(self) -> list[list[int]]:
        """The usual rows; those without their details; the first few sections; and those with a doubted total."""
        first, *later = self.sections
        more = (section.rows for section in later if section.summed or any(map(self._proven, section.rows)))
        usual = [*first.rows, *chain(*more)]
        indent = {line: self.regions.lines[line][0].left for line in usual}
        margin = min(indent.values()) + INDENT
        selections = [usual, list(filter(self.full, usual)), [line for line in usual if indent[line] <= margin]]
        for end in (1, 2, 3, len(self.sections)):
            selections.append([line for section in self.sections[:end] for line in section.rows])
        if self.doubted:
            selections.append(sorted([*first.rows, self.doubted[0], *(later[0].rows if later else ())]))
        return selections

    def _sum_is_printed(self, rows: list[int], key: Column) -> bool:
        total, lines = sum(key.number(line) or 0 for line in rows), self.regions.lines
        around = lines[rows[-1] + 1 : rows[-1] + SUM_REACH]
        if len(rows) > 1:
            around += lines[: rows[0]][-SUM_REACH:]
        numbers = (piece.values[0] for line in around for piece in line if piece.kind == "number")
        return bool(total) and any(abs(abs(number) - abs(total)) <= 2 * CENT for number in numbers)

    def full(self, line: int) -> bool:
        """Whether a line has a number in each numeric column beside the key."""
        return bool(self.terms) and all(column.number(line) is not None for column in self.terms)

    def has_text(self, line: int) -> bool:
        return any(line in column.cells for column in self.texts)

    def _proven(self, line: int) -> bool:
        if not self.factors:
            return self.full(line) and self.has_text(line)
        *terms, result = (column.number(line) for column in self.factors)
        return multiplies(terms, result)

    def _repair(self) -> None:
        document = self.regions.document
        for line in self.grid.body:
            self._align(line)
            if not document.exact and not self.regions.mark(line):
                restore(line, self.factors)
            if self.grid.ragged or not document.exact:
                mend(document, self.grid, line, self.factors)

    def _align(self, line: int) -> None:
        """In a tall row the result may be centred, and so stand a line off the terms that multiply to it."""
        *terms, result = self.factors
        if line not in result.cells:
            values = [column.number(line) for column in terms]
            for other in (line + 1, line - 1):
                if multiplies(values, result.number(other)) and not self.full(other):
                    result.cells[line] = result.cells.pop(other)
                    return

    def _by_figures(self, key: Column) -> list[_Section]:
        """Anchors, in sections that end at a total."""
        sections, running = [_Section()], Decimal(0)
        fractions = self._mostly_fractions(key)
        for line in self.grid.body:
            if not (self.regions.counts[line] or len(self.regions.lines[line]) > 1 or self._has_figure(line, key)):
                continue
            value, section = key.number(line), sections[-1]
            mark = self._mark(line, value, section)
            if not mark and self._repeats_sum(line, value, section, running):
                mark = "total"
                self.doubted.append(line)
            if mark == "total" and section.rows:
                section.summed = value == section.total
                sections.append(_Section())
            if reason := _MARKS.get(mark) or self._objection(line, key, fractions):
                self.reasons[line] = reason
            else:
                section.rows.append(line)
                section.total += value or 0
                running += value or 0
        return sections

    def _has_figure(self, line: int, key: Column) -> bool:
        return key.number(line) is not None or self.full(line)

    def _mostly_fractions(self, key: Column) -> bool:
        sample = [key.cells[line][-1].text for line in self.grid.sample if line in key.cells]
        return 2 * sum(bool(FRACTION.search(text)) for text in sample) > len(sample)

    def _mark(self, line: int, value: Decimal | None, section: _Section) -> str:
        """`total` or `skip` by the line's caption, unless its figures show it to be an item."""
        mark, full = self.regions.mark(line), self.full(line)
        if mark == "total" and full and section.rows and value == section.total:
            return "total"  # It sums up each column, so under a lone row it multiplies as that does.
        if self.regions.breaks(line):
            mark = "total"
        elif self.multiplied and self._proven(line):
            return ""
        return "" if mark == "total" and full and len(self.terms) > 1 and self.multiplied else mark

    def _repeats_sum(self, line: int, value: Decimal | None, section: _Section, running: Decimal) -> bool:
        """An unknown word for "total", unless it could as well be a second item at the same price."""
        if not value or value not in (running, section.total) or self.full(line) or self._fills_cells(line):
            return False
        if any(piece.kind == "date" for column in self.roles.values() for piece in column.cells.get(line, ())):
            return False
        return len(section.rows) != 1 or self.full(section.rows[0])

    def _objection(self, line: int, key: Column, fractions: bool) -> str:
        """Why a line that is no total is still no row, if it is none."""
        value, pieces = key.number(line), self.regions.lines[line]
        if value is None and not self._lacks_only(key, line):
            return "no amount"
        if not value and len(pieces) == 1:
            return "an unused row"
        figures = (piece.text for piece in pieces if piece.kind == "number")
        shaped = self._proven(line) or self._fills_cells(line)
        if fractions and value and not shaped and not any(map(FRACTION.search, figures)):
            return "a whole number among amounts"  # A page number, a postcode or a telephone number.
        return ""

    def _lacks_only(self, key: Column, line: int) -> bool:
        """Whether a line without a key figure is a row even so: its other figures are there, or all its other cells."""
        return (self.full(line) and (len(self.terms) > 1 or line in key.cells)) or self._fills_cells(line)

    def _fills_cells(self, line: int) -> bool:
        """Whether, in a table without arithmetic, a line has several cells beside the key, and each required one."""
        aligned = not (self.multiplied or self.grid.ragged)
        filled = {column for column in self.roles.values() if column is not self.key and line in column.cells}
        return aligned and len(filled) > 1 and filled.issuperset(self.needed)

    def _by_phrases(self) -> list[int]:
        """Anchors where there is no key figure: lines that fill most columns, until the table's shape is lost."""
        rows: list[int] = []
        for previous, line in pairwise([-1, *self.grid.body]):
            gap = self.regions.gap(previous, line) if rows else 0
            count = sum(line in column.cells for column in self.roles.values())
            if SHAPE_LOST < gap < PAGE_BREAK and count < len(self.roles):
                break
            if count > 1 and self._starts_row(line, count):
                rows.append(line)
        return rows

    def _starts_row(self, line: int, count: int) -> bool:
        """Whether a line with cells in `count` columns is a row, and not more of the one above."""
        first = min(self.roles.values(), key=lambda column: column.left)
        if count == len(self.roles) or (line in first.cells and 2 * count > len(self.roles)):
            return True
        typed = [self.roles[leaf.path] for leaf in self.item.leaves if leaf.kind != "text" and leaf.path in self.roles]
        return any(DIGIT.search(piece.text) for column in typed for piece in column.cells.get(line, ()))


_MARKS = {"total": "a total", "skip": "a tax, a carried sum or a page number"}


def _key_field(mapped: list[Field], product: Product | None) -> str | None:
    """The field whose figure makes a line a row: the product's result, or else the last required number."""
    if product:
        return product.equals
    return next((leaf.path for leaf in reversed(mapped) if leaf.kind in NUMERIC and leaf.required), None)


def _product_columns(product: Product | None, roles: Roles) -> list[Column]:
    if product and all(path in roles for path in product.terms):
        return [roles[path] for path in (*product.terms, product.equals)]
    return []


def _size_merit(rows: list[int]) -> float:
    return min(len(rows), MANY_ROWS) / MANY_ROWS
