"""What is done to one document. No disk and no database, and all but the model can be pickled."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace

import orjson

from pipeline.document import Document
from pipeline.errors import ServerError
from pipeline.extract import Classification, Hints, Layouts, classify, extract, split
from pipeline.extract.index.money import AMOUNT
from pipeline.extract.triage.type_signals import HEADING, signs
from pipeline.llm.model import Model
from pipeline.problems import problem
from pipeline.record import Reading, add_usage
from pipeline.schema import Schema

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    document: Document
    schemas: list[Schema]
    hints: Hints
    schema: Schema | None = None
    """Where it is settled, the document is not classified again."""
    name: str = ""
    """The record's id and source, for the log."""
    max_rows: int | None = None


@dataclass
class Outcome:
    schema: Schema | None
    """None for a document that fits no schema. The reading's problem says why."""
    reading: Reading
    open: bool = False
    """A model would have been asked."""
    crashed: bool = False
    """The reading was cut short, by an error or a limit. It teaches nothing, and gets no further attempt."""
    generation: int = 0
    """Of the layouts that it rests on."""


def process(job: Job, layouts: Mapping[str, Layouts], model: Model | None) -> Outcome:
    """Classify and extract. Raises only ServerError: any other fault costs this document alone."""
    found, previous = Classification(job.schema), job.hints.previous
    try:
        if job.schema is None:
            found = classify(job.document, job.schemas, model)
            previous = _after_classifying(previous, found, model)
        if found.schema is None:
            return Outcome(None, replace(usage_only(previous), problems=[problem("no_schema", cause=found.reason)]))
        if rows := _too_many_rows(job, found.schema):
            problems = [problem("too_many_rows", rows=rows, limit=job.max_rows, schema=found.schema.name)]
            return Outcome(found.schema, replace(usage_only(previous), problems=problems), crashed=True)
        hints = replace(job.hints, previous=previous)
        reading = extract(job.document, found.schema, layouts.get(found.schema.name), model, hints)
        return _outcome(found.schema, reading, found, has_model=model is not None)
    except ServerError:
        raise
    except Exception as error:
        log.debug("Extraction raised an error.", exc_info=True)
        problems = [problem("crashed", cause=f"{type(error).__name__}: {error}")]
        return Outcome(found.schema or job.schemas[0], replace(usage_only(previous), problems=problems), crashed=True)


def _too_many_rows(job: Job, schema: Schema) -> int:
    """The lines with an amount, if they are past the limit. A document that calls itself the schema's may have any."""
    document = job.document
    if job.max_rows is None or len(document.lines) <= job.max_rows or document.xml:
        return 0
    rows = sum(bool(AMOUNT.search(line.text)) for line in document.lines)
    return rows if rows > job.max_rows and signs(schema).titles(document)[0].rank != HEADING else 0


def _after_classifying(previous: Reading | None, found: Classification, model: Model | None) -> Reading | None:
    """The reading to go on from, with what classifying cost."""
    if not (model and found.model_calls):
        return previous
    spent = replace(usage_only(previous), model=model.name)
    add_usage(spent, found)
    return spent


def _outcome(schema: Schema, reading: Reading, found: Classification, *, has_model: bool) -> Outcome:
    if reading.notes.get("stray"):
        return Outcome(None, replace(reading.spent(), problems=[problem("other_type", schema=schema.name)]))
    if found.open and not has_model:  # The likeliest schema gives its best values meanwhile.
        reading.notes["open"] = reading.notes["unsorted"] = True
        reading.problems.insert(0, problem("type_unknown", cause=found.reason))
    orjson.dumps(reading)  # What cannot be stored must fail here, and not in the transaction.
    return Outcome(schema, reading, not has_model and bool(reading.notes.get("open")))


def split_stack(document: Document, schemas: list[Schema]) -> list[Document]:
    """A stack's documents."""
    try:
        return split(document, schemas) or [document]
    except Exception:
        log.debug("Splitting raised an error.", exc_info=True)
        return [document]


def usage_only(reading: Reading | None) -> Reading:
    return reading.spent() if reading else Reading()
