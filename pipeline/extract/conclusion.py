"""From a Judgement to a Reading."""

from collections.abc import Sequence
from typing import cast

from pipeline.document import Span
from pipeline.extract.decide import Judgement
from pipeline.extract.validation import changed
from pipeline.record import Evidence, Notes, Reading


def conclude(judgement: Judgement) -> Reading:
    draft, context = judgement.draft, judgement.draft.context
    fields, stated = draft.validation.fields, draft.stated
    notes = Notes(
        schema=context.schema.version,
        audit=context.hints.audit,
        doubts=judgement.doubts,
        illegible=judgement.illegible,
        raw=changed(context.schema, draft.values, fields),
        columns={path: held.columns for path, held in context.decisions.items() if held.columns},
    )
    seen = {path: evidence(held.span, held.by) for path, held in stated.items()}
    for path, held in stated.items():
        seen |= {f"{path}.{at}": evidence(span, held.by) for at, span in held.cells.items()}
    kept = cast(Notes, {name: note for name, note in notes.items() if note})
    layout = context.layout.id if context.layout else None
    return Reading(fields, seen, list(judgement.problems), list(judgement.warnings), layout, kept)


def evidence(span: Span | None, by: Sequence[str]) -> Evidence:
    if span is None:
        return {"page": None, "box": None, "text": None, "by": list(by)}
    return {"page": span.page, "box": [round(edge, 4) for edge in span.box], "text": span.text, "by": list(by)}
