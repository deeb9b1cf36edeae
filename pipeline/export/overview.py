"""What the report shows, as plain data."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from pipeline.export.summary import Summary
from pipeline.measurement import Measurement

DAYS = 30
"""The totals are of the records that came in this many days, up to the last run."""
MOST_LISTED = 25
"""Of each list. The report is read and mailed, and queue.csv has every record."""


@dataclass
class Total:
    count: int = 0
    amounts: dict[str, Decimal] = field(default_factory=lambda: defaultdict(Decimal))
    """By currency, which is empty where none was read."""
    unpriced: int = 0
    """How many have no amount."""

    def add(self, amount: Decimal | None, currency: str) -> None:
        self.count += 1
        if amount is None:
            self.unpriced += 1
        else:
            self.amounts[currency] += amount


@dataclass
class Accepted:
    """One schema's accepted records. Schemas are never added up, since an order and its invoice are the same money."""

    schema: str
    last_run: dict[str, Total] = field(default_factory=lambda: defaultdict(Total))
    currencies: dict[str, Total] = field(default_factory=lambda: defaultdict(Total))
    suppliers: list[tuple[str, Total]] = field(default_factory=list)
    """The largest first."""


class ReportLine(NamedTuple):
    schema: str | None
    source: str
    since: str
    supplier: str | None
    amount: Decimal | None
    currency: str
    reasons: list[str]


@dataclass
class Listing:
    """Documents that need attention, oldest first."""

    lines: list[ReportLine] = field(default_factory=list)
    schemas: dict[str | None, Total] = field(default_factory=lambda: defaultdict(Total))
    reasons: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, lines: Iterable[ReportLine]) -> "Listing":
        listing = cls()
        for line in lines:
            listing.add(line)
        return listing

    @property
    def count(self) -> int:
        return sum(total.count for total in self.schemas.values())

    def add(self, line: ReportLine) -> None:
        self.schemas[line.schema].add(line.amount, line.currency)
        self.reasons.update(line.reasons)
        if len(self.lines) < MOST_LISTED:
            self.lines.append(line)


@dataclass
class Overview:
    headline: Summary | None = None
    """The last run over a folder."""
    runs: list[Summary] = field(default_factory=list)
    """Oldest first."""
    came: dict[str, int] = field(default_factory=dict)
    """The records of the last `DAYS`, by state."""
    accepted: list[Accepted] = field(default_factory=list)
    waiting: Listing = field(default_factory=Listing)
    held: Listing = field(default_factory=Listing)
    unreadable: Listing = field(default_factory=Listing)
    warned: Listing = field(default_factory=Listing)
    measurement: Measurement = field(default_factory=Measurement)
