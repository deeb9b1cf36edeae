"""One reading of a table."""

from dataclasses import dataclass, field
from typing import Any

from pipeline.document import Document, Span
from pipeline.problems import Reason, reason

QUOTED = 80
"""Characters of a line that a message shows."""


@dataclass(frozen=True)
class Table:
    rows: list[dict[str, Span | None]]
    columns: dict[str, Any]
    """JSON for `find_tables`. Under "fields", each field's heading, or its column's place where it has none."""
    by: str
    """What fixed the roles: labels, sums, balances, page, layout or model."""
    lines: set[int]
    """The lines that its headings and rows take."""
    left_out: dict[int, str] = field(default_factory=dict)
    """The other lines in and just under it, each with the reason in a few words."""
    doubt: Reason | None = None
    """Why it may be wrong or incomplete."""
    balances: dict[str, Span] = field(default_factory=dict)
    """Of a statement, the `opening` and `closing` balance that its rows bridge."""
    accounts: int = 1
    """Of a statement, how many runs of rows have an opening balance of their own."""


def about_line(code: str, document: Document, line: int) -> Reason:
    """A doubt that quotes a line."""
    return reason(code, page=document.lines[line].page, text=document.lines[line].text[:QUOTED])
