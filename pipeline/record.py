"""What was read from a document, and the record that keeps it. Everything here is plain JSON data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

Status = Literal["accepted", "retry", "review", "duplicate", "skipped", "failed"]


class Problem(TypedDict):
    field: str | None
    message: str


class Evidence(TypedDict):
    page: int | None
    box: list[float] | None
    text: str | None
    by: list[str]
    """The witnesses for the value: person, xml, layout, labels, sums, page, model."""


@dataclass
class Reading:
    fields: dict[str, Any] = field(default_factory=dict)
    """The best values so far, by field name. Decimals and dates are strings."""
    evidence: dict[str, Evidence] = field(default_factory=dict)
    """By path: `total`, `seller.name`, `lines.0.amount`."""
    problems: list[Problem] = field(default_factory=list)
    """Why it cannot be accepted. With none, it is."""
    warnings: list[Problem] = field(default_factory=list)
    layout: str | None = None
    notes: dict[str, Any] = field(default_factory=dict)
    """What extraction keeps for the next reading of this document, such as the model's answers."""
    model: str | None = None
    model_calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0


@dataclass
class Record:
    id: str
    source: str
    pages: list[int]
    schema: str | None
    status: Status
    reading: Reading
    enriched: dict[str, Any] = field(default_factory=dict)
    duplicate_of: str | None = None

    def reasons(self) -> list[str]:
        """Each problem in words, with its field unless it names that itself."""
        problems = [(problem["field"], problem["message"]) for problem in self.reading.problems]
        return [f"{name}: {message}" if name and name not in message else message for name, message in problems]

    def listed(self) -> dict[str, Any]:
        """A line of `rowmill list --json`."""
        return {k: v for k, v in (vars(self) | vars(self.reading)).items() if k not in ("reading", "notes")}


def value_at(value: Any, path: str) -> Any:
    """The value at a path such as `lines.0.amount`, or None."""
    for step in path.split("."):
        if isinstance(value, list) and step.isdigit():
            value = value[int(step)] if int(step) < len(value) else None
        else:
            value = value.get(step) if isinstance(value, Mapping) else None
    return value
