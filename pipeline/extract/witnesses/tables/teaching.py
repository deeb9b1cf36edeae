"""Which columns a person's rows came from, so that the sender's next table is read the same way."""

from collections.abc import Mapping, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

from pipeline.document import Document
from pipeline.extract.witnesses.tables.grid import Column, Grid
from pipeline.extract.witnesses.tables.naming import likely_grids
from pipeline.extract.witnesses.tables.search import find_tables
from pipeline.schema import Field
from pipeline.values import Conventions, fold

AGREEING = 0.6
"""The share of a field's values that its column must print. A person may also have mended a cell or two."""


def columns_of(
    document: Document, field: Field, conventions: Conventions, rows: Sequence[Mapping[str, Any]]
) -> dict[str, Any] | None:
    """The `columns` by which `find_tables` gives as many rows as these, each field from the column that prints it."""
    for grid in likely_grids(document, field.item, conventions) if field.item else ():
        names: dict[str, str | int] = {}
        for leaf in field.item.leaves if field.item else ():
            column = _column(grid, [row[leaf.path] for row in rows if row.get(leaf.path) is not None])
            if column and grid.name(column) not in names.values():
                names[leaf.path] = grid.name(column)
        columns = {"fields": names, "corrected": True}
        tables = find_tables(document, field, conventions, columns=columns) if names else []
        if any(len(table.rows) == len(rows) for table in tables):
            return columns
    return None


def _column(grid: Grid, values: list[Any]) -> Column | None:
    counts = {column: sum(_prints(column, value) for value in values) for column in grid.columns}
    best = max(counts, key=counts.__getitem__)
    return best if values and counts[best] >= AGREEING * len(values) else None


def _prints(column: Column, value: Any) -> bool:
    """`value` is as JSON holds it. Text may go on in further lines."""
    text, number = fold(str(value)), _number(value)
    for piece in (piece for cell in column.cells.values() for piece in cell):
        if piece.values and any(each == number or str(each) == value for each in piece.values):
            return True
        if not piece.values and f"{text} ".startswith(f"{fold(piece.text)} "):
            return True
    return False


def _number(value: Any) -> Decimal | None:
    try:
        return Decimal(str(value))
    except InvalidOperation:
        return None
