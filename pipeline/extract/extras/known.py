"""What the finders of extra fields are given, and what they return."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any

from pipeline.document import Span
from pipeline.extract.index.spans import DocumentIndex, Place
from pipeline.record import Evidence
from pipeline.schema import Field, Schema

_PLACES = 4  # To which the edges of a box are stored.


@dataclass(frozen=True)
class ExtraValue:
    value: Any
    span: Span | None = None
    by: str = "labels"
    cells: Mapping[str, Span] = field(default_factory=dict)
    """Of a list, by path within it: `0.amount`."""


@dataclass(frozen=True)
class KnownRecord:
    """A record as it is stored, so that its extras can be found again after a correction."""

    index: DocumentIndex
    schema: Schema
    values: Mapping[str, Any]
    """JSON, by path. It holds the extras that were found before this one."""
    evidence: Mapping[str, Evidence]
    _rows: dict[str, list[list[Place]]] = field(default_factory=dict, init=False)

    def of_role(self, role: str) -> Any:
        return self.values.get(own.path) if (own := self.schema.role(role)) else None

    def place(self, path: str) -> Place | None:
        """The cell in which a value is printed."""
        seen = self.evidence.get(path)
        if not (seen and seen["page"] and (box := seen["box"])):
            return None
        level = self._by_height.get((seen["page"], box[1]), ())
        return next((place for place in level if round(self.index.cell(place).box.right, _PLACES) > box[0]), None)

    def row_places(self, table: Field) -> list[list[Place]]:
        """For each row of a list, the cells of its numbers."""
        if table.path not in self._rows:
            self._rows[table.path] = self._find_rows(table)
        return self._rows[table.path]

    def _find_rows(self, table: Field) -> list[list[Place]]:
        numbers = [leaf.path for leaf in table.item.leaves if leaf.kind != "text"] if table.item else []
        rows = range(len(self.values.get(table.path) or ()))
        return [[place for name in numbers if (place := self.place(f"{table.path}.{row}.{name}"))] for row in rows]

    @cached_property
    def row_lines(self) -> frozenset[int]:
        """The lines that the rows of the record's tables take."""
        tables = (self.row_places(table) for table in self.schema.core.fields.values() if table.item)
        return frozenset(line for rows in tables for places in rows for line, _ in places)

    @cached_property
    def _by_height(self) -> dict[tuple[int, float], list[Place]]:
        level = defaultdict(list)
        for place in self.index.places:
            level[self.index.lines[place[0]].page, round(self.index.cell(place).box.top, _PLACES)].append(place)
        return level


def amount(stored: Any) -> Decimal | None:
    """A number as a record holds it."""
    return None if stored is None else Decimal(str(stored))


def legible(index: DocumentIndex, span: Span) -> bool:
    """It has one reading, and our OCR is sure of each of its characters."""
    return len(span.values) == 1 and not any(span.start <= at < span.end for at in index.cell(span.place).unsure)
