"""What was read from a document, and the record that keeps it. Everything here is plain JSON data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, Protocol, TypedDict

Status = Literal["accepted", "retry", "review", "duplicate", "skipped", "failed"]


MIN_CONFIDENCE = 0.7
"""Numbers, dates and codes then need 0.925 together, and most lie far above that. docs/benchmarks.md has the errors."""


class Problem(TypedDict):
    field: str | None
    message: str
    code: NotRequired[str]
    """A key of `problems.WORDING`. Problems that were stored before there were codes have none."""


class Evidence(TypedDict):
    page: int | None
    box: list[float] | None
    text: str | None
    by: list[str]
    """The witnesses for the value: person, xml, layout, labels, sums, page, model, or the scorer alone."""
    confidence: NotRequired[float | None]
    """The probability that the value is right. None for a summary, and missing in records from before it existed."""


class NewText(TypedDict):
    """What a document prints that its sender's earlier ones did not, as checksums."""

    sender: str
    keys: dict[str, str]
    """Each with the field whose value it is tied to, or with nothing."""
    remarks: bool
    """Some of it is a remark."""


class Mail(TypedDict):
    """The mail that a document came in. Each value is None if the mail does not give it."""

    sender: str | None
    subject: str | None
    date: str | None
    """When it was sent, in ISO form with the sender's offset from UTC."""


class Notes(TypedDict, total=False):
    """What is kept for the next reading of a document."""

    schema: str
    """The version of the schema that it was read with."""
    answers: dict[str, Any]
    """The model's, by stage and field, so that reading it again asks only what is new."""
    basis: int
    """A checksum of the text to which the answers belong."""
    open: bool
    """A model would have been asked, and there was none."""
    unsorted: bool
    """Only a model can say whether it is a document of the schema, and there was none."""
    cover: bool
    """It is the body of a mail with attachments, which has a record only if it fits a schema."""
    stray: bool
    """The model is sure that this is no document of the schema."""
    doubts: list[Problem]
    """The problems that stand until a person gives their field."""
    illegible: list[str]
    """The fields that OCR may have misread."""
    raw: dict[str, Any]
    """The values that validation changed, as they were before it."""
    new_text: NewText
    """For the layout to remember once the record is accepted."""
    cleared: list[str]
    """The fields that a person emptied."""
    columns: dict[str, dict[str, Any]]
    """For each table, which column holds each field."""
    released_by: int
    """The number of another record's edit, which let this one out of the queue."""
    held: str
    """A reason for review that lies outside the document. Only a person's edit lifts it."""


class Counted(Protocol):
    """Anything that says what it cost in requests to a model."""

    @property
    def model_calls(self) -> int: ...
    @property
    def prompt_tokens(self) -> int: ...
    @property
    def output_tokens(self) -> int: ...


@dataclass
class Usage:
    model_calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0


def add_usage(total: Counted, more: Counted, *, less: Counted | None = None) -> None:
    """Add the counters of `more` to those of `total`. `less` is the part of `more` that was counted before."""
    for name in vars(Usage()):
        setattr(total, name, getattr(total, name) + getattr(more, name) - getattr(less or Usage(), name))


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
    notes: Notes = field(default_factory=Notes)
    model: str | None = None
    model_calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0
    confidence: float | None = None
    """The probability that every value is right."""

    def spent(self) -> "Reading":
        """A reading that holds only what this one has cost, so that none of its answers is used again."""
        empty = Reading(model=self.model)
        add_usage(empty, self)
        return empty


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
    mail: Mail | None = None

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
