"""Read one document: the cheap witnesses, then the model for what is open, then the checks."""

import zlib
from dataclasses import replace

from pipeline import values
from pipeline.document import Document, Span
from pipeline.extract.checks import unexplained
from pipeline.extract.checks.unexplained import memory
from pipeline.extract.commerce import currency, dates, early_payment, parties, prices, tax
from pipeline.extract.conclusion import conclude
from pipeline.extract.context import Context, Hints, Witness
from pipeline.extract.decide import Judgement, judge
from pipeline.extract.extras import filling
from pipeline.extract.hearing import hear, weigh
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.spans import DocumentIndex, distinct
from pipeline.extract.model import open_fields
from pipeline.extract.model.asking import Asker
from pipeline.extract.witnesses import corrections, labels, line_items, standards, xml
from pipeline.extract.witnesses.layouts import Layouts, replay
from pipeline.extract.witnesses.sums import amounts, solver
from pipeline.llm.model import Model
from pipeline.problems import problem
from pipeline.record import Reading, add_usage
from pipeline.schema import Field, Schema

_NO_HINTS = Hints()


WITNESSES: tuple[Witness, ...] = (
    corrections.testify,
    xml.testify,
    line_items.gather,
    labels.gather,
    labels.guess,
    dates.gather,
    early_payment.gather,
    tax.gather,
    labels.testify,
    standards.testify,
    amounts.gather,
    solver.testify,
    line_items.testify,
    prices.testify,
    parties.testify,
    currency.testify,
    replay.testify,
    memory.testify,
)
"""Those that need no model, in the order in which they are heard. A new witness is one module and a line here."""


def investigate(document: Document, schema: Schema, layouts: Layouts | None, hints: Hints) -> Context:
    """All that can be known without a model."""
    layout = layouts.match(document) if layouts is not None else None
    conventions = values.conventions(document.text, hints.locale, layout.conventions(document) if layout else None)
    context = Context(DocumentIndex(document, conventions), schema.core, hints, layout)
    return hear(context, WITNESSES)


def extract(
    document: Document, schema: Schema, layouts: Layouts | None, model: Model | None, hints: Hints = _NO_HINTS
) -> Reading:
    """Accepted if it has no problems. Without a model, `notes["open"]` says whether one would have been asked."""
    previous = hints.previous or Reading()
    afresh = _afresh(document, previous, model, hints)
    asker = Asker(model, {} if afresh else dict(previous.notes.get("answers", {})))
    context = investigate(document, schema, layouts, hints)
    reading = filling.fill(context.index, schema, read_with(asker, context)[0], hints.fixed)
    reading.model = model.name if model and asker.usage.model_calls else previous.model
    if afresh and 0 < len(previous.problems) < len(reading.problems) and previous.notes["schema"] == schema.version:
        reading = replace(previous)  # Another attempt that did worse leaves the best values as they were.
    else:
        add_usage(reading, previous)
    add_usage(reading, asker.usage)
    return reading


def _basis(document: Document) -> int:
    return zlib.crc32(document.text.encode(errors="replace"))


def _afresh(document: Document, previous: Reading, model: Model | None, hints: Hints) -> bool:
    """Whether the stored answers are of no use, as they belong to another text, model or kind of request."""
    if "basis" not in previous.notes:
        return False
    other_model = bool(model and previous.model and model.name != previous.model)
    return previous.notes["basis"] != _basis(document) or other_model or bool(hints.images)


def read_with(asker: Asker, context: Context) -> tuple[Reading, Judgement]:
    """The reading once the model has been asked what is open, and the judgement that it was made from."""
    context, judgement = consult(asker, context)
    reading = conclude(judgement)
    if asker.stray:
        reading.notes["stray"] = True
    unexplained.settle(judgement.draft.context, reading, asker.explain)
    if reading.problems and asker.failure:
        reading.problems.append(asker.failure.about(None))
    if asker.unasked:
        reading.notes["open"] = True
        reading.problems = reading.problems or [problem("model_needed")]
    if asker.answers:
        reading.notes.update({"answers": asker.answers, "basis": _basis(context.index.document)})
    return reading, judgement


def consult(asker: Asker, context: Context) -> tuple[Context, Judgement]:
    """The context with the model's answers about what was open, and its judgement."""
    judgement = judge(context)
    if wanted := open_fields.first_questions(judgement):
        context = _ask_first(asker, context, wanted)
        judgement = judge(context)
        if findings := parties.reconsider(judgement.draft.context):
            context = weigh(context, findings)
            judgement = judge(context)
    for retry in (asker.again, asker.whole):
        problems = {} if asker.unasked else open_fields.mendable(judgement)
        if problems and (findings := retry(context, problems)):
            context = weigh(context, findings)
            judgement = judge(context)
    if wanted and open_fields.unrecognised(judgement.draft.context) and (vetoes := asker.belongs(context)):
        context = weigh(context, vetoes)
        judgement = judge(context)
    return context, judgement


def _ask_first(asker: Asker, context: Context, wanted: list[Field]) -> Context:
    """A table needs only its columns named. All else is asked for in one request."""
    rest = []
    for field in wanted:
        if field in line_items.fields(context.schema) and (table := asker.table(context, field)):
            context = weigh(context, table)
        else:
            rest.append(field)
    return weigh(context, asker.first(context, rest))


def candidates(document: Document, schema: Schema, path: str, hints: Hints = _NO_HINTS) -> list[Span]:
    """The printed values that a field might take, likeliest first."""
    context, field = investigate(document, schema, None, replace(hints, fixed={})), schema.field(path)
    if field is None:
        return []
    if field.marked:
        likely = labels.choices(context, field)
    else:
        likely = [span for span, _ in guessed_captions.candidates(context.index, field)]
    kind = guessed_captions.kind(field)
    return distinct([*likely, *(context.index.spans(kind) if kind in labels.PARSED else ())])
