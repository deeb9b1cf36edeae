"""What a witness may look at: the document, the schema, and all that earlier witnesses found. It is read-only."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pipeline.extract.evidence import Candidate, Decision, Finding, Veto, WeighedClaim, Withdrawal
from pipeline.extract.index.spans import DocumentIndex, alike, same
from pipeline.extract.index.vocabulary import WEAK
from pipeline.extract.score.weights import Weights
from pipeline.record import MIN_CONFIDENCE, Reading
from pipeline.schema import Field, Schema

if TYPE_CHECKING:
    from pipeline.extract.score.scorer import Scored
    from pipeline.extract.witnesses.layouts.layout import Layout
    from pipeline.extract.witnesses.tables import Table

_PLAINLY_PRINTED = WEAK + 0.3  # A score above this takes a proper caption, not just a weak one.


@dataclass(frozen=True)
class Hints:
    locale: str | None = None
    own: Sequence[str] = ()
    """The user's own names and numbers, which are never the sender's."""
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """What a person said, by path."""
    previous: Reading | None = None
    images: Sequence[bytes] = ()
    ask_again: bool = False
    """Ask the model even for what it has taught the layout."""
    min_confidence: float = MIN_CONFIDENCE
    weights: Weights = field(default_factory=Weights)


@dataclass(frozen=True)
class Context:
    """`hearing.weigh` gives the next Context from this one and some findings."""

    index: DocumentIndex
    schema: Schema
    hints: Hints
    layout: "Layout | None" = None
    candidates: Mapping[str, Sequence[Candidate]] = field(default_factory=dict)
    """Best first. Those that are ruled out score below zero."""
    captioned: Mapping[str, Sequence[Candidate]] = field(default_factory=dict)
    """The same by their captions alone, before other witnesses weighed them."""
    tables: Mapping[str, Sequence["Table"]] = field(default_factory=dict)
    usually_printed: frozenset[str] = frozenset()
    claims: tuple[WeighedClaim, ...] = ()
    """Every claim that was made, in order, the losers too."""
    withdrawals: tuple[Withdrawal, ...] = ()
    vetoes: tuple[Veto, ...] = ()
    decisions: Mapping[str, Decision] = field(default_factory=dict)

    def changed(self, **parts: Any) -> "Context":
        """As `dataclasses.replace`, whose checks cost more than weighing a finding does."""
        new, own = object.__new__(Context), vars(self)
        vars(new).update({name: own[name] for name in self.__dataclass_fields__}, **parts)
        return new

    @cached_property
    def table_lines(self) -> frozenset[int]:
        return frozenset(line for tables in self.tables.values() for table in tables[:1] for line in table.lines)

    @cached_property
    def rankings(self) -> dict[str, list["Scored"]]:
        """Kept here by the scorer, as one field's ranking looks at others'."""
        return {}

    @property
    def values(self) -> dict[str, Any]:
        return {path: decision.value for path, decision in self.decisions.items()}

    @property
    def from_xml(self) -> bool:
        return any("xml" in decision.by for decision in self.decisions.values())

    def sure(self, path: str) -> Decision | None:
        decision = self.decisions.get(path)
        return decision if decision and not decision.doubt else None

    def final(self, path: str) -> Decision | None:
        decision = self.decisions.get(path)
        return decision if decision and decision.final else None

    def unfixed(self, kinds: Iterable[str]) -> list[Field]:
        """The marked fields of some kinds on which a witness may still speak."""
        return [f for f in self.schema.fields.values() if f.marked and f.kind in kinds and not self.final(f.path)]

    def matters(self, field: Field) -> bool:
        """It may not be left empty for want of certainty: it is required, in the key, or plainly printed."""
        captioned = any(best.score > _PLAINLY_PRINTED for best in self.candidates.get(field.path, ())[:1])
        return field.required or self.keyed(field) or captioned or field.role == "currency"

    def keyed(self, field: Field) -> bool:
        """It names the document, so a record that lacks it by mistake is wrong, not just incomplete."""
        return self.schema.key is not None and field.path in self.schema.key.fields

    def barred(self, field: Field, value: Any) -> bool:
        """The recipient's name and the user's own are never the sender's."""
        if not isinstance(value, str) or not (field.role or "").startswith("sender"):
            return False
        recipient = self.schema.role("recipient")
        known = self.sure(recipient.path) if recipient else None
        names = [*self.hints.own, *([known.value] if known and known.value else [])]
        return any((alike if field.kind == "text" else same)(value, name) for name in names)


Witness = Callable[[Context], Iterable[Finding]]
