"""Read one document: the cheap witnesses, then the model for what is open, then the judge."""

import zlib
from collections.abc import Callable
from dataclasses import replace

from pipeline import values
from pipeline.document import Document, Span
from pipeline.extract.case import Case, Hints
from pipeline.extract.commerce import currency, dates, parties
from pipeline.extract.conclusion import conclude
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.spans import DocumentIndex, distinct
from pipeline.extract.model import open_fields
from pipeline.extract.model.asking import Asker
from pipeline.extract.triage import split
from pipeline.extract.witnesses import corrections, labels, line_items, xml
from pipeline.extract.witnesses.layouts import Layouts, replay
from pipeline.extract.witnesses.sums import solver
from pipeline.llm.model import Model
from pipeline.record import Reading, add_usage
from pipeline.schema import Schema

_WITNESSES: tuple[Callable[[Case], None], ...] = (
    corrections.testify,
    xml.testify,
    line_items.gather,
    labels.gather,
    dates.gather,
    labels.testify,
    solver.testify,
    line_items.testify,
    parties.testify,
    currency.testify,
    xml.compare,
    split.testify,
)
_NO_HINTS = Hints()


def investigate(document: Document, schema: Schema, layouts: Layouts | None, hints: Hints) -> Case:
    """All that can be known without a model."""
    layout = layouts.match(document) if layouts is not None else None
    conventions = values.conventions(document.text, hints.locale, layout.conventions(document) if layout else None)
    case = Case(DocumentIndex(document, conventions), schema, hints)
    if layout:
        case.layout, case.columns = layout.id, layout.columns
    for witness in _WITNESSES:
        witness(case)
    if layout:
        replay.testify(case, layout)
    return case


def extract(
    document: Document, schema: Schema, layouts: Layouts | None, model: Model | None, hints: Hints = _NO_HINTS
) -> Reading:
    """Accepted if it has no problems. Without a model, `notes["open"]` says whether one would have been asked."""
    case, previous = investigate(document, schema, layouts, hints), hints.previous or Reading()
    basis = zlib.crc32(document.text.encode(errors="replace"))
    other_model = bool(model and previous.model and model.name != previous.model)
    afresh = "basis" in previous.notes and (previous.notes["basis"] != basis or other_model or bool(hints.images))
    asker = Asker(case, model, {} if afresh else dict(previous.notes.get("answers", {})))
    _consult(case, asker)
    reading = conclude(case)
    if reading.problems and asker.failure:
        reading.problems.append({"field": None, "message": asker.failure})
    if asker.unasked:
        reading.notes["open"] = True
        reading.problems = reading.problems or [{"field": None, "message": "A model has yet to read some fields."}]
    if asker.answers:
        reading.notes |= {"answers": asker.answers, "basis": basis}
    reading.model = model.name if model and asker.usage.model_calls else previous.model
    if afresh and 0 < len(previous.problems) < len(reading.problems) and previous.notes["schema"] == schema.version:
        reading = replace(previous)  # Another attempt that did worse leaves the best values as they were.
    else:
        add_usage(reading, previous)
    add_usage(reading, asker.usage)
    return reading


def _consult(case: Case, asker: Asker) -> None:
    """An audit takes back what rests on rules that only the model taught, and restores what is not refuted."""
    audited = [path for path in case.replayed if case.hints.audit and case.claims[path].by == ["layout"]]
    withheld = {path: case.claims.pop(path) for path in audited}
    if wanted := open_fields.first_questions(case):
        asker.first(wanted)
        parties.reconsider(case)
    case.claims |= {path: claim for path, claim in withheld.items() if not case.sure(path)}
    for retry in (asker.again, asker.whole) if wanted or case.layout else ():
        if not (problems := open_fields.reopen(case)) or asker.unasked:
            break
        retry(problems)
    if wanted and open_fields.unrecognised(case):
        asker.belongs()


def candidates(document: Document, schema: Schema, path: str, hints: Hints = _NO_HINTS) -> list[Span]:
    """The printed values that a field might take, likeliest first."""
    case, field = investigate(document, schema, None, replace(hints, fixed={})), schema.field(path)
    if field is None:
        return []
    likely = (
        labels.choices(case, field) if field.marked else [o.span for o in guessed_captions.hunches(case.sheet, field)]
    )
    return distinct(
        [*likely, *(case.sheet.spans(kind) if (kind := guessed_captions.kind(field)) in labels.PARSED else ())]
    )
