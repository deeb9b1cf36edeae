"""One reading of a table."""

from dataclasses import dataclass, field
from typing import Any

from pipeline.document import Span


@dataclass(frozen=True)
class Table:
    rows: list[dict[str, Span | None]]
    columns: dict[str, Any]
    """JSON for `find_tables`. Under "fields", each field's heading, or its column's place where it has none."""
    by: str
    """What fixed the roles: labels, sums, layout or model."""
    lines: set[int]
    """The lines that its headings and rows take."""
    left_out: dict[int, str] = field(default_factory=dict)
    """The other lines in and just under it, each with the reason in a few words."""
