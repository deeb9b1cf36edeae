"""A stretch of lines that may be a table."""

from dataclasses import dataclass, field

from pipeline.extract.witnesses.tables.pieces import Piece


@dataclass(eq=False)
class Column:
    left: float
    right: float
    caption: str = ""
    cells: dict[int, list[Piece]] = field(default_factory=dict)
    """By line."""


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

    @property
    def filled(self) -> list[Column]:
        """The columns in which a sampled line has a cell."""
        return [column for column in self.columns if any(line in column.cells for line in self.sample)]
