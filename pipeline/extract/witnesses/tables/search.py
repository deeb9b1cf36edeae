"""The likely readings of a document's table, ranked."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from pipeline.document import Document
from pipeline.extract.witnesses.tables.cells import Cells
from pipeline.extract.witnesses.tables.columns import arranged
from pipeline.extract.witnesses.tables.grid import Grid
from pipeline.extract.witnesses.tables.headings import headings_of
from pipeline.extract.witnesses.tables.regions import Regions
from pipeline.extract.witnesses.tables.repeats import names_parts, read_repeats
from pipeline.extract.witnesses.tables.roles import assignments
from pipeline.extract.witnesses.tables.rows import NUMERIC, Roles, Rows
from pipeline.extract.witnesses.tables.table import Table
from pipeline.schema import Field
from pipeline.schema.markers import Product
from pipeline.values import Conventions

MOST_READINGS = 8
"""The sums try each one, and the more they try the likelier that one fits by chance."""


class _Ranked(NamedTuple):
    score: float
    summed: bool
    """The sum of its rows is printed."""
    table: Table


def find_tables(
    document: Document, field: Field, conventions: Conventions, *, columns: dict[str, Any] | None = None
) -> list[Table]:
    """A few distinct readings, best first. `columns` are those of an earlier Table, or the model's."""
    item = field.item
    if item is None or item.kind != "object":
        return []
    known = (columns or {}).get("fields", {})
    given = {leaf.path: known[leaf.path] for leaf in item.leaves if leaf.path in known}
    by = (columns or {}).get("by", "layout")
    if names_parts(given):
        return read_repeats(document, item, conventions, given, by)
    search = _Search(item, given, by)
    return _distinct(search.readings(document, conventions))[:MOST_READINGS]


class _Search:
    """A search for rows of `item`. `given` holds the columns that `given_by` has named."""

    def __init__(self, item: Field, given: dict[str, Any], given_by: str) -> None:
        self.item, self.given, self.given_by = item, given, given_by
        self.product = next(iter(item.declared(Product)), None)
        self.headings = headings_of(item, tuple((path, name) for path, name in given.items() if isinstance(name, str)))

    def readings(self, document: Document, conventions: Conventions) -> list[_Ranked]:
        """Tables under headings, and if none of those adds up, runs of figures too."""
        if not (self.given or self.headings.labels or self.product):
            return []
        figures = any(leaf.kind in NUMERIC and (leaf.required or self.product) for leaf in self.item.leaves)
        regions = Regions(document, self.headings, conventions, figures)
        ranked: list[_Ranked] = []
        self._add(regions, regions.headed(), ranked)
        if figures and not any(reading.summed for reading in ranked):
            self._add(regions, regions.bare(), ranked)
        return ranked

    def _add(self, regions: Regions, grids: list[Grid], ranked: list[_Ranked]) -> None:
        for grid in arranged(regions, grids):
            for named, reading in self._of_grid(regions, grid):
                if named or _believable(reading.table, ranked):
                    ranked.append(reading)

    def _of_grid(self, regions: Regions, grid: Grid) -> Iterator[tuple[bool, _Ranked]]:
        """Each reading of a grid, and whether headings or a product named its columns."""
        for score, by, roles in assignments(regions, grid, self.item, self.product, self.given):
            columns = {"fields": {path: grid.name(column) for path, column in roles.items()}}
            source = self.given_by if self.given else by or "sums"
            first, *beside = (Rows(regions, grid, self.item, each, self.product) for each in _side_by_side(grid, roles))
            cells = Cells(first)
            more = [(Cells(rows), anchors) for rows in beside for *_, anchors in islice(rows.choices(), 1)]
            for merit, summed, anchors in first.choices():
                if summed or by:
                    parts = [(cells, anchors), *more]
                    rows = [row for part, lines in parts for row in part.table(lines)]
                    taken = {line for part, lines in parts for line in part.lines(lines)}
                    table = Table(rows, columns, source, taken, first.left_out(taken))
                    yield bool(by), _Ranked(score + merit, summed, table)


def _side_by_side(grid: Grid, roles: Roles) -> list[Roles]:
    """The roles in each copy of a table whose headings all come again further right. Usually there is just one."""
    captions = Counter(column.caption for column in grid.columns if column.caption)
    if len(set(captions.values())) != 1 or not all(column.caption for column in roles.values()):
        return [roles]
    copies = [[other for other in grid.columns if other.caption == column.caption] for column in roles.values()]
    if len({columns[0] for columns in copies}) < len(roles):
        return [roles]
    return [dict(zip(roles, columns, strict=True)) for columns in zip(*copies, strict=True)]


def _believable(table: Table, others: list[_Ranked]) -> bool:
    """Some figures always add up. They are no table without words, or beside one that has headings and rows."""
    worded = any(char.isalpha() for span in table.rows[0].values() if span for char in span.text)
    return worded and not any(other.table.by == "labels" and len(other.table.rows) > 1 for other in others)


def _distinct(ranked: list[_Ranked]) -> list[Table]:
    """Best first, and of those that copy the same places only one."""
    distinct: dict[object, Table] = {}
    for *_, table in sorted(ranked, key=lambda reading: -reading.score):
        places = tuple(span and (span.line, span.cell, span.start) for row in table.rows for span in row.values())
        distinct.setdefault(places, table)
    return list(distinct.values())
