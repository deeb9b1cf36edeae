"""A stretch of lines that may be a table."""

from dataclasses import dataclass, field
from decimal import Decimal

from pipeline.extract.witnesses.tables.pieces import Piece


@dataclass(eq=False)
class Column:
    left: float
    right: float
    caption: str = ""
    cells: dict[int, list[Piece]] = field(default_factory=dict)
    """By line."""

    def number(self, line: int) -> Decimal | None:
        """The last number in a line's cell."""
        numbers: list[Decimal] = [piece.values[0] for piece in self.cells.get(line, ()) if piece.kind == "number"]
        return numbers[-1] if numbers else None


@dataclass
class Grid:
    header: list[int]
    body: list[int] = field(default_factory=list)
    repeats: list[int] = field(default_factory=list)
    """The header's lines on later pages."""
    sample: list[int] = field(default_factory=list)
    """Some lines that are very likely rows."""
    columns: list[Column] = field(default_factory=list)
    ragged: bool = False
    """Its cells do not line up, so that only their order tells their columns."""

    @property
    def filled(self) -> list[Column]:
        """The columns in which a sampled line has a cell."""
        return [column for column in self.columns if any(line in column.cells for line in self.sample)]

    def name(self, column: Column) -> str | int:
        """A column's heading, or its place among the filled ones where it has no heading of its own."""
        if column.caption and sum(other.caption == column.caption for other in self.filled) <= 1:
            return column.caption
        return sum(other.left < column.left for other in self.filled)
