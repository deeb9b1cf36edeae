"""A row's own arithmetic, such as quantity times price, and the slips of print and OCR that it sets right."""

from collections.abc import Sequence
from decimal import Decimal
from math import prod

from pipeline.document import Document
from pipeline.extract.witnesses.tables.grid import Column, Grid

CENT = Decimal("0.011")
"""A cent, and a little, so that a difference of just one passes."""
PRICE_ROUNDING = Decimal("0.0005")
"""The share by which a product may be off, since a price is often printed rounded."""


def multiplies(terms: Sequence[Decimal | None], result: Decimal | None) -> bool:
    known = [term for term in terms if term is not None]
    if not result or len(known) < len(terms):
        return False
    return abs(abs(prod(known, start=Decimal(1))) - abs(result)) <= CENT + abs(result) * PRICE_ROUNDING


def restore(line: int, columns: list[Column]) -> None:
    """OCR often passes over a lone digit. It is put back as the first term, if the product needs just one there."""
    first, *others = columns
    values = [value for column in others if (value := column.number(line))]
    if line in first.cells or len(values) < len(others):
        return
    *terms, result = values
    digit = next((digit for digit in map(Decimal, range(1, 10)) if multiplies([digit, *terms], result)), None)
    if digit:
        beside = others[0].cells[line][0]
        first.cells[line] = [beside._replace(text="", kind="number", end=beside.start, values=(digit,))]


def mend(document: Document, grid: Grid, line: int, columns: list[Column]) -> None:
    """OCR breaks a figure in two or loses its decimal mark. Its digits stand if the product needs just those.

    `columns` are the terms, and then the result.
    """
    values = [column.number(line) for column in columns]
    if None in values or multiplies(values[:-1], values[-1]):
        return
    for index, column in enumerate(columns):
        piece = column.cells[line][-1]
        text = document.lines[piece.line].cells[piece.cell].text
        start = len(text[: piece.end].rstrip("0123456789., "))
        figure = text[start : piece.end].strip()
        if figure.isdigit() or " " in figure:
            digits = Decimal("".join(filter(str.isdecimal, figure)) or 0)
            value = digits.scaleb(_usual_exponent(grid, column)).copy_sign(piece.values[0])
            mended = [*values[:index], value, *values[index + 1 :]]
            if multiplies(mended[:-1], mended[-1]):
                column.cells[line] = [piece._replace(start=piece.end - len(figure), values=(value,))]
                return


def _usual_exponent(grid: Grid, column: Column) -> int:
    """-2 for a column of figures with two decimals."""
    numbers = (piece for line in grid.sample for piece in column.cells.get(line, ()) if piece.kind == "number")
    return min((piece.values[0].as_tuple().exponent for piece in numbers), default=0)
