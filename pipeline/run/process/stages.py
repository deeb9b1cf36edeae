"""What is done to one document. No disk and no database, and all but the model can be pickled."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace

import orjson

from pipeline.document import Document
from pipeline.errors import ServerError
from pipeline.extract import Hints, Layouts, classify, extract, split
from pipeline.llm.model import Model
from pipeline.record import Problem, Reading
from pipeline.schema import Schema

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    document: Document
    schemas: list[Schema]
    hints: Hints
    schema: Schema | None = None
    """Where it is settled, the document is not classified again."""


@dataclass
class Outcome:
    schema: Schema | None
    """None for a document that fits no schema. The reading's problem says why."""
    reading: Reading
    open: bool = False
    """A model would have been asked."""
    crashed: bool = False


def process(job: Job, layouts: Mapping[str, Layouts], model: Model | None) -> Outcome:
    """Classify and extract. Raises only ServerError: any other fault costs this document alone."""
    schema, previous = job.schema, job.hints.previous
    try:
        if schema is None:
            verdict = classify(job.document, job.schemas, model)
            schema, spent = verdict.schema, usage_only(previous)
            spent.model_calls += verdict.model_calls
            spent.prompt_tokens += verdict.prompt_tokens
            spent.output_tokens += verdict.output_tokens
            if verdict.model_calls and model:
                spent.model = model.name
            if schema is None or (verdict.open and model is None):
                spent.problems = [{"field": None, "message": verdict.reason}]
                return Outcome(None, spent, verdict.open and model is None)
            if verdict.model_calls:
                previous = spent
        reading = extract(job.document, schema, layouts.get(schema.name), model, replace(job.hints, previous=previous))
        if reading.notes.get("stray"):
            problem: Problem = {"field": None, "message": f"The model says that it is no {schema.name}."}
            return Outcome(None, replace(usage_only(reading), problems=[problem]))
        orjson.dumps(reading)  # What cannot be stored must fail here, and not in the transaction.
        return Outcome(schema, reading, model is None and bool(reading.notes.get("open")))
    except ServerError:
        raise
    except Exception as error:
        log.debug("Extraction raised an error.", exc_info=True)
        message = f"Reading it raised {type(error).__name__}: {error}. Check the schema's validators, then retry it."
        reading = replace(usage_only(previous), problems=[{"field": None, "message": message}])
        return Outcome(schema or job.schemas[0], reading, crashed=True)


def split_stack(document: Document, schemas: list[Schema]) -> list[Document]:
    """A stack's documents."""
    try:
        return split(document, schemas) or [document]
    except Exception:
        log.debug("Splitting raised an error.", exc_info=True)
        return [document]


def usage_only(reading: Reading | None) -> Reading:
    """Only what a reading has cost, so that none of its answers is used again."""
    if reading is None:
        return Reading()
    return Reading(
        model=reading.model,
        model_calls=reading.model_calls,
        prompt_tokens=reading.prompt_tokens,
        output_tokens=reading.output_tokens,
    )
