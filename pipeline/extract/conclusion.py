"""From a Judgement to a Reading."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import TYPE_CHECKING, cast

from pipeline.document import Span
from pipeline.extract.validation import changed
from pipeline.record import Evidence, Notes, Reading
from pipeline.schema import Schema

if TYPE_CHECKING:
    from pipeline.extract.decide import Judgement

_PLACES = 4


def conclude(judgement: "Judgement") -> Reading:
    draft, context = judgement.draft, judgement.draft.context
    fields = draft.validation.fields
    notes = Notes(
        schema=context.schema.version,
        doubts=judgement.doubts,
        illegible=judgement.illegible,
        raw=changed(context.schema, draft.values, fields),
        columns={path: held.columns for path, held in context.decisions.items() if held.columns},
    )
    seen = {}
    for path, held in context.decisions.items():
        seen[path] = evidence(held.span, held.by, held.confidence)
        seen |= {f"{path}.{at}": evidence(span, held.by, held.confidence) for at, span in held.cells.items()}
    kept = cast(Notes, {name: note for name, note in notes.items() if note})
    layout = context.layout.id if context.layout else None
    problems, warnings = list(judgement.problems), list(judgement.warnings)
    return Reading(fields, seen, problems, warnings, layout, kept, confidence=record_confidence(context.schema, seen))


def evidence(span: Span | None, by: Sequence[str], confidence: float | None) -> Evidence:
    return {
        "page": span.page if span else None,
        "box": [round(edge, _PLACES) for edge in span.box] if span else None,
        "text": span.text if span else None,
        "by": list(by),
        "confidence": None if confidence is None else round(confidence, _PLACES),
    }


def record_confidence(schema: Schema, seen: Mapping[str, Evidence]) -> float | None:
    """The product of its fields'. None for a record that was read before there were confidences."""
    if any("confidence" not in seen.get(path, {}) for path in schema.core.fields):
        return None
    known = (seen[path]["confidence"] for path in schema.core.fields)
    return round(prod(confidence for confidence in known if confidence is not None), _PLACES)
