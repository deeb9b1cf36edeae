"""What the spot checks show, as plain data and in words."""

import datetime as dt
from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass
class Threshold:
    """What a higher `min_confidence` would have done."""

    min_confidence: float
    reviews: int
    """The accepted rows that would have waited for a person."""
    caught: int
    """The rows that spot checks found wrong, among these."""


@dataclass
class PeriodFigure:
    """One schema's rows of one period, within which every row was as likely to be drawn."""

    schema: str
    first: str
    last: str
    """When the first and the last of them were accepted, in ISO 8601."""
    rows: int
    checked: int
    wrong: int
    skipped: int
    """Drawn, and then passed over, forgotten or replaced without a verdict. The bound takes them to be wrong."""
    error_at_most: float
    fields: dict[str, int]
    """How many of the checked rows had each field wrong."""
    more_checks: int
    """How many more, if all are right, bring the bound down to the wanted one."""
    thresholds: list[Threshold] = field(default_factory=list)

    def period(self) -> str:
        first, last = day(self.first), day(self.last)
        return f"on {first}" if first == last else f"from {first} to {last}"

    def sentence(self) -> str:
        skipped = f", {self.skipped:,} skipped and taken to be wrong" if self.skipped else ""
        return (
            f"{self.checked:,} checked, {self.wrong:,} wrong{skipped}: with 95% confidence at most "
            f"{self.error_at_most:.1%} of accepted rows are wrong. This covers the {self.rows:,} "
            f"that Rowmill accepted {self.period()}."
        )


@dataclass
class Measurement:
    accepted: int = 0
    waiting: list[str] = field(default_factory=list)
    """The ids of the drawn records, in the order in which to check them."""
    checked: int = 0
    wrong: int = 0
    error_at_most: float = 1.0
    """With 95% confidence, of the `covered` rows of all schemas."""
    skipped: int = 0
    covered: int = 0
    """The rows of the periods that have a check."""
    uncovered: int = 0
    """The rows that no person has seen, and of which no figure speaks."""
    figures: list[PeriodFigure] = field(default_factory=list)
    """By schema, the latest period first."""

    def summary(self) -> dict[str, Any]:
        """With a count for `waiting`, as no summary names a record."""
        return asdict(self) | {"waiting": len(self.waiting)}

    def latest(self, count: int) -> list[PeriodFigure]:
        """At most this many periods of each schema."""
        schemas = [figure.schema for figure in self.figures]
        return [figure for at, figure in enumerate(self.figures) if at - schemas.index(figure.schema) < count]


def day(moment: str) -> str:
    """In this machine's time."""
    local = dt.datetime.fromisoformat(moment).astimezone()
    return f"{local.day} {local:%b %Y}"
