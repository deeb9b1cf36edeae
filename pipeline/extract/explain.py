"""How a document was read, as plain data: each field's candidates, what each witness claimed, and what was decided."""

from typing import Any, TypedDict

from pipeline.document import Document, Span
from pipeline.extract.conclusion import conclude, evidence
from pipeline.extract.context import Context, Hints
from pipeline.extract.engine import consult, investigate
from pipeline.extract.evidence import WeighedClaim
from pipeline.extract.extras import filling
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.captions import caption
from pipeline.extract.model.asking import Asker
from pipeline.extract.score import scorer
from pipeline.extract.score.options import Option
from pipeline.extract.validation import plain
from pipeline.extract.witnesses.labels import PARSED
from pipeline.extract.witnesses.layouts import Layouts
from pipeline.record import Problem, Reading, value_at
from pipeline.schema import Field, Schema

_MOST_OPTIONS, _MOST_FEATURES = 8, 5


class CandidateShown(TypedDict):
    text: str
    page: int
    score: float
    """Below zero where it is ruled out."""
    caption: str


class ClaimShown(TypedDict):
    witness: str
    value: Any
    features: dict[str, float]
    doubt: str | None
    """Why it would not be enough by itself."""
    outcome: str


class OptionShown(TypedDict):
    value: Any
    probability: float
    weights: dict[str, float]
    """The features that count most for or against it."""


class TableShown(TypedDict):
    columns: dict[str, str | int]
    """Each field's heading, or its column's place from 0."""
    by: str
    rows: list[dict[str, str | None]]
    """As printed."""
    left_out: list[tuple[str, str]]
    """Each line's text, and why it is no row."""


class FieldShown(TypedDict):
    value: Any
    by: list[str]
    confidence: float | None
    options: list[OptionShown]
    """Likeliest first. What their probabilities leave is that of any other value."""
    candidates: list[CandidateShown]
    claims: list[ClaimShown]
    withdrawn: list[str]
    """Why earlier claims were taken back."""
    table: TableShown | None


class Explanation(TypedDict):
    confidence: float | None
    fields: dict[str, FieldShown]
    problems: list[Problem]
    warnings: list[Problem]


def explain(document: Document, schema: Schema, layouts: Layouts | None, hints: Hints) -> Explanation:
    """The document read again with the answers that `hints.previous` has stored. No model is asked."""
    answers = dict(hints.previous.notes.get("answers", {})) if hints.previous else {}
    context, judgement = consult(Asker(None, answers), investigate(document, schema, layouts, hints))
    reading = filling.fill(context.index, schema, conclude(judgement), hints.fixed)
    fields = {path: _field(context, reading, field) for path, field in schema.fields.items()}
    return {
        "confidence": reading.confidence,
        "fields": fields,
        "problems": reading.problems,
        "warnings": reading.warnings,
    }


def _field(context: Context, reading: Reading, field: Field) -> FieldShown:
    seen = reading.evidence.get(field.path) or evidence(None, ["page"], None)  # An empty extra has none.
    candidates = context.candidates.get(field.path, ())
    unscored = field.item or field.extra or {"person", "xml"} & set(seen["by"])
    scored = [] if unscored else scorer.ranked(context, field)[:-1]
    return {
        "value": value_at(reading.fields, field.path),
        "by": seen["by"],
        "confidence": seen["confidence"],
        "options": [_option(context, field, option, share) for option, share, _ in scored[:_MOST_OPTIONS]],
        "candidates": [
            {"text": span.text, "page": span.page, "score": round(score, 2), "caption": _caption(context, field, span)}
            for span, score in candidates
        ],
        "claims": [_claim(field, weighed) for weighed in context.claims if weighed.claim.path == field.path],
        "withdrawn": [withdrawal.cause for withdrawal in context.withdrawals if withdrawal.path == field.path],
        "table": _table(context, field),
    }


def _option(context: Context, field: Field, option: Option, probability: float) -> OptionShown:
    weights = context.hints.weights
    vectors = [weights.start(context.schema, field, printed=option.described), weights.added(context.schema, field)]
    worth = {name: round(scorer.worth([name], vectors), 1) for name in sorted(option.page | option.model)}
    heaviest = sorted(filter(worth.__getitem__, worth), key=lambda name: -abs(worth[name]))[:_MOST_FEATURES]
    return {
        "value": plain(field, option.value),
        "probability": round(probability, 4),
        "weights": {name: worth[name] for name in heaviest},
    }


def _caption(context: Context, field: Field, span: Span) -> str:
    """The words before and above a number, a date or a code, as Labels are matched against them."""
    if (kind := guessed_captions.kind(field)) not in PARSED:
        return ""
    seen = caption(context.index, span, kind)
    return ", ".join(f'{side} "{text}"' for side, text in (("after", seen.before), ("under", seen.above)) if text)


def _claim(field: Field, weighed: WeighedClaim) -> ClaimShown:
    claim = weighed.claim
    return {
        "witness": claim.witness,
        "value": plain(field, claim.value),
        "features": {name: round(fact, 4) for name, fact in claim.features.items()},
        "doubt": weighed.doubt.message if weighed.doubt else None,
        "outcome": weighed.outcome,
    }


def _table(context: Context, field: Field) -> TableShown | None:
    """The last table that a witness claimed for a list."""
    claims = (weighed.claim for weighed in reversed(context.claims) if weighed.claim.path == field.path)
    if (table := next((claim.table for claim in claims if claim.table), None)) is None:
        return None
    leaves = [leaf.path for leaf in field.item.leaves] if field.item else []
    return {
        "columns": {path: table.columns["fields"][path] for path in leaves if path in table.columns["fields"]},
        "by": table.by,
        "rows": [{path: span.text if span else None for path, span in row.items()} for row in table.rows],
        "left_out": [(context.index.lines[line].text, cause) for line, cause in sorted(table.left_out.items())],
    }
