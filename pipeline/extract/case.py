"""One document being read: what the witnesses have said so far."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pipeline.document import Span
from pipeline.extract.index.spans import DocumentIndex, alike, same
from pipeline.extract.index.vocabulary import WEAK
from pipeline.extract.witnesses.tables import Table
from pipeline.record import Problem, Reading
from pipeline.schema import Field, Schema


@dataclass(frozen=True)
class Hints:
    locale: str | None = None
    own: Sequence[str] = ()
    """The user's own names and numbers, which are never the sender's."""
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """What a person said, by path."""
    previous: Reading | None = None
    images: Sequence[bytes] = ()
    audit: bool = False


class Option(NamedTuple):
    """A Span that a field might take, and how well its caption fits."""

    span: Span
    score: float


@dataclass
class Claim:
    value: Any
    span: Span | None
    by: list[str]
    doubt: str = ""
    """Why it is not well supported. Empty where it is."""
    final: bool = False
    """Nothing that is read later can change it."""
    cells: dict[str, Span] = field(default_factory=dict)
    """Of a list, by path within it: `0.amount`."""
    columns: dict[str, Any] | None = None
    """Of a table, which column holds each field."""
    unsure: bool = False
    """The model was asked, and not believed."""
    contested: bool = False
    """It was believed until a check failed. The fault may lie in another value, so leaving it out mends nothing."""

    def __str__(self) -> str:
        shown = "nothing" if self.value is None else self.span.text if self.span else str(self.value)
        return f"{shown} (by {' and '.join(self.by)}{f', page {self.span.page}' if self.span else ''})"


@dataclass
class Case:
    sheet: DocumentIndex
    schema: Schema
    hints: Hints
    claims: dict[str, Claim] = field(default_factory=dict)
    options: dict[str, list[Option]] = field(default_factory=dict)
    """Best first. Those that are ruled out score below zero."""
    captioned: dict[str, list[Option]] = field(default_factory=dict)
    """The same by their captions alone, before other witnesses weighed them."""
    tables: dict[str, list[Table]] = field(default_factory=dict)
    layout: str | None = None
    columns: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    """What the layout knows of each table."""
    printed: set[str] = field(default_factory=set)
    """The fields that the layout's other documents print."""
    replayed: list[str] = field(default_factory=list)
    """The fields given by rules that only the model taught."""
    stray: bool = False
    """The model is sure that this is no document of the schema."""
    conflicts: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def open(self) -> list[Field]:
        return [f for path, f in self.schema.fields.items() if path not in self.claims or self.claims[path].doubt]

    def unfixed(self, kinds: Iterable[str]) -> list[Field]:
        """The marked fields of some kinds on which a witness may still speak."""
        fields = (f for f in self.schema.fields.values() if f.marked and f.kind in kinds)
        return [f for f in fields if f.path not in self.claims or not self.claims[f.path].final]

    @property
    def tabled(self) -> set[int]:
        """The lines that tables take."""
        return {line for tables in self.tables.values() for table in tables[:1] for line in table.lines}

    def rank(self, field: Field, options: Iterable[Option]) -> list[Option]:
        self.options[field.path] = sorted(options, key=lambda option: -option.score)
        return self.options[field.path]

    def matters(self, field: Field) -> bool:
        """It may not be left empty for want of certainty: it is required, in the key, or plainly printed."""
        captioned = any(option.score > WEAK + 0.3 for option in self.options.get(field.path, ())[:1])
        return field.required or self.keyed(field) or captioned or field.role == "currency"

    def keyed(self, field: Field) -> bool:
        """It names the document, so a record that lacks it by mistake is wrong, not just incomplete."""
        return self.schema.key is not None and field.path in self.schema.key.fields

    def sure(self, path: str) -> Claim | None:
        claim = self.claims.get(path)
        return claim if claim and not claim.doubt else None

    def barred(self, field: Field, value: Any) -> bool:
        """The recipient's name and the user's own are never the sender's."""
        if not isinstance(value, str) or not (field.role or "").startswith("sender"):
            return False
        recipient = self.schema.role("recipient")
        claim = self.sure(recipient.path) if recipient else None
        names = [*self.hints.own, *([claim.value] if claim and claim.value else [])]
        return any((alike if field.kind == "text" else same)(value, name) for name in names)

    def propose(self, path: str, claim: Claim) -> None:
        """Witnesses that agree add up, a sure one replaces a doubtful one, and two sure ones that differ make doubt."""
        known = self.claims.get(path)
        if claim.span and not claim.final and (doubt := ambiguity(claim.span)):
            claim.final, claim.doubt = not claim.doubt, doubt
        if "person" not in claim.by and self.barred(self.schema.fields[path], claim.value):
            return
        if known is None:
            self.claims[path] = claim
        elif agree(known, claim):
            known.by = list(dict.fromkeys(known.by + claim.by))
            known.span, known.cells = known.span or claim.span, known.cells or claim.cells
            if not known.final:
                known.doubt, known.final = known.doubt and claim.doubt, claim.final and bool(known.doubt)
        elif known.final:
            return
        elif known.doubt and (not claim.doubt or claim.final or known.value is None):
            self.claims[path] = claim
        elif not known.doubt and not claim.doubt:
            known.doubt = f"The witnesses disagree: {known} against {claim}."


def ambiguity(span: Span) -> str:
    """Empty where it can be read in one way only."""
    if len(span.values) < 2:
        return ""
    readings = " or ".join(map(str, span.values))
    return f"{span.text} may be {readings}, and nothing in the document says which. Give --locale."


def agree(a: Claim, b: Claim) -> bool:
    names = isinstance(a.value, str) and isinstance(b.value, str) and not any(map(str.isdigit, a.value + b.value))
    return alike(a.value, b.value) if names else same(a.value, b.value)
