"""What witnesses and checks return, and what is decided from it. All of it is frozen."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from pipeline.document import Span
from pipeline.problems import Reason
from pipeline.record import Problem

if TYPE_CHECKING:
    from pipeline.extract.witnesses.tables import Table


class Candidate(NamedTuple):
    """A Span that a field might take, and how well its caption and its place fit."""

    span: Span
    score: float


def best_first(candidates: Iterable[Candidate]) -> tuple[Candidate, ...]:
    return tuple(sorted(candidates, key=lambda candidate: -candidate.score))


def features(**facts: float) -> Mapping[str, float]:
    """A frozen mapping for `Claim.features`, in which True is 1."""
    return MappingProxyType({name: float(fact) for name, fact in facts.items()})


@dataclass(frozen=True)
class Claim:
    """One witness's value for one field, with the facts that bear on it. It does not say whether they are enough."""

    path: str
    witness: str
    """Which kind of evidence this is, and so which features it has. `support.py` lists them."""
    value: Any
    """None says that the document does not give the field."""
    span: Span | None
    by: tuple[str, ...]
    """The witnesses as a record's evidence names them: person, xml, layout, labels, sums, page, model."""
    features: Mapping[str, float] = field(default_factory=features)
    rival: str = ""
    """The value that came closest, as a message shows it."""
    flaw: Reason | None = None
    """What is wrong with the statement itself, such as an answer that cannot be parsed."""
    cells: Mapping[str, Span] = field(default_factory=dict)
    """Of a list, by path within it: `0.amount`."""
    table: "Table | None" = None
    """Of a list, the table that it was read from."""

    @property
    def taught_by_the_model(self) -> bool:
        """It comes from layout rules that rest on the model's word alone."""
        return bool(self.features.get("from_the_model"))


@dataclass(frozen=True)
class Ranking:
    """A field's candidates, best first. Those that are ruled out score below zero. It replaces the earlier one."""

    path: str
    candidates: tuple[Candidate, ...]
    by_caption_alone: bool = False


@dataclass(frozen=True)
class TableReadings:
    """The ways in which a list's rows can be read, best first."""

    path: str
    tables: tuple["Table", ...]


@dataclass(frozen=True)
class UsuallyPrinted:
    """The layout's other documents print this field under a caption."""

    path: str


@dataclass(frozen=True)
class Withdrawal:
    """What was claimed for a field so far rested on something that has turned out to be false."""

    path: str
    cause: str
    by_a_person: bool = False


@dataclass(frozen=True)
class Veto:
    """An objection that holds however well the values are supported."""

    path: str | None
    reason: Reason
    effect: Literal["doubt", "illegible", "conflict", "invalid", "warning"]
    """`doubt`: the field's value is doubted, and the model may be asked for another.

    `illegible`: the same, but no question helps.
    `conflict`: the record is queued until a person gives that field.
    `invalid`: it is queued while its values stay as they are. The check runs again after every correction.
    `warning`: it is noted, and queues nothing.
    """


def objections(vetoes: Iterable[Veto], effect: str) -> list[Problem]:
    """The vetoes with one effect, as a record states them."""
    return [veto.reason.about(veto.path) for veto in vetoes if veto.effect == effect]


Finding = Claim | Ranking | TableReadings | UsuallyPrinted | Withdrawal | Veto


WITHDRAWN = "is withdrawn"


class WeighedClaim(NamedTuple):
    claim: Claim
    doubt: Reason | None
    """Why it would not be enough by itself."""
    outcome: str
    """The name of the row of `hearing.PRECEDENCE` that applied."""


@dataclass(frozen=True)
class Decision:
    """A field's value: the one that the rules favour while witnesses are heard, and then the one that is decided."""

    value: Any
    span: Span | None
    by: tuple[str, ...]
    doubt: Reason | None = None
    final: bool = False
    """Nothing that is read later can change it."""
    cells: Mapping[str, Span] = field(default_factory=dict)
    columns: dict[str, Any] | None = None
    confidence: float | None = None
    """The probability that it is right. None until it is scored, and for a summary in the model's own words."""
    rival: str = ""
    """The value that came closest, as a message shows it."""

    def __str__(self) -> str:
        shown = "nothing" if self.value is None else self.span.text if self.span else str(self.value)
        return f"{shown} (by {' and '.join(self.by)}{f', page {self.span.page}' if self.span else ''})"
