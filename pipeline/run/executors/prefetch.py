"""Extract new documents ahead of their turn, in other processes, with the result that their turn would give.

A worker gets only the layouts that its document matches. If those have changed by the document's turn, the result is
thrown away. So records never depend on how many workers there are, or on which is quicker. Workers ask no model.
"""

import logging
import os
import pickle
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple, Protocol, TypeVar

import orjson

from pipeline.document import Document
from pipeline.extract import Hints, Layouts
from pipeline.extract.witnesses.layouts.layout import Layout
from pipeline.read import Part
from pipeline.read.workers import process_pool
from pipeline.run.process.stages import Job, Outcome, process
from pipeline.run.registry import Excerpt, Registry
from pipeline.schema import Schema

T = TypeVar("T")

log = logging.getLogger(__name__)

MAX_PROCESSES = 4
"""More would wait for the one writer."""

Result = tuple[str | None, Outcome]
"""The schema's name, and the outcome without the schema."""


def extract_task(schemas: bytes, document: Document, hints: Hints, excerpt: Excerpt) -> Result:
    layouts = {schema: _layouts(id, data) for schema, id, data in excerpt}
    outcome = process(Job(document, _unpickled(schemas), hints), layouts, None)
    return outcome.schema.name if outcome.schema else None, replace(outcome, schema=None)


@cache
def _unpickled(schemas: bytes) -> list[Schema]:
    return pickle.loads(schemas)  # type: ignore[no-any-return]


class _Matched(Layouts):
    """The one layout that the run's own process has found for a document."""

    def match(self, document: Document) -> Layout:
        return next(iter(self._layouts.values()))


@lru_cache(maxsize=512)
def _layouts(id: str, data: bytes) -> Layouts:
    return _Matched([(id, orjson.loads(data))])


class Reader(Protocol):
    def submit(self, data: bytes, name: str, *, ocr: bool = False) -> Future[list[Part]]: ...


class Extractors(Protocol):
    @property
    def width(self) -> int:
        """How many files, and how many documents, to have under way."""

    @property
    def warm_up(self) -> int:
        """Fewer documents than this are not worth starting workers for."""

    def pickled(self, schemas: list[Schema]) -> bytes:
        """The schemas in a form that these workers can load."""

    def extract(self, schemas: bytes, document: Document, hints: Hints, excerpt: Excerpt) -> Future[Result]: ...


class Processes:
    """Extractors on this machine."""

    width, warm_up = 16, 200

    def __init__(self) -> None:
        self._pool: Any = None

    def pickled(self, schemas: list[Schema]) -> bytes:
        return pickle.dumps(schemas)

    def extract(self, *arguments: Any) -> Future[Result]:
        self._pool = self._pool or process_pool(min(os.cpu_count() or 1, MAX_PROCESSES))
        return self._pool.schedule(extract_task, arguments)  # type: ignore[no-any-return]

    def close(self) -> None:
        if self._pool:
            self._pool.stop()
            self._pool.join()


class Start(NamedTuple):
    result: Future[Result]
    excerpt: Excerpt
    changes: int


def _schema_raised(outcome: Outcome) -> bool:
    """A validator may open a file, or import a module, that only the run's own machine has."""
    return any(problem.get("code") == "schema_error" for problem in outcome.reading.problems)


class Prefetcher:
    def __init__(self, extractors: Extractors, schemas: list[Schema], registry: Registry) -> None:
        self.width, self._extractors, self._schemas, self._registry = extractors.width, extractors, schemas, registry
        self._usable = all(schema.source for schema in schemas)  # A class from a running program cannot be sent.
        self._seen = 0

    @cached_property
    def _pickled(self) -> bytes:
        return self._extractors.pickled(self._schemas)

    def expect(self, files: int) -> None:
        """Where there will be enough documents for workers, even the first go to them."""
        if files > self._extractors.warm_up:
            self._seen += self._extractors.warm_up

    def start(self, job: Job) -> Start | None:
        self._seen += 1
        if not self._usable or self._seen <= self._extractors.warm_up:
            return None
        if job.max_rows and len(job.document.lines) > job.max_rows:
            return None  # It may have to be refused, which only this process does.
        excerpt = self._registry.excerpt(job.document)
        document = replace(job.document)  # Without its cached text, and safe to pickle in another thread.
        result = self._try(lambda: self._extractors.extract(self._pickled, document, job.hints, excerpt))
        return Start(result, excerpt, self._registry.changes) if result else None

    def finish(self, job: Job, start: Start | None) -> Outcome | None:
        """None where the job must be done here. That includes an error, which a worker's machine may have caused."""
        if not (start and self._usable):
            return None
        if start.changes != self._registry.changes and start.excerpt != self._registry.excerpt(job.document):
            return None
        name, outcome = self._try(start.result.result) or (None, None)
        if outcome is None or outcome.crashed or _schema_raised(outcome):
            return None
        return replace(outcome, schema=next((schema for schema in job.schemas if schema.name == name), None))

    def _try(self, call: Callable[[], T]) -> T | None:
        try:
            return call()
        except Exception as error:
            self._usable = False
            log.warning("A worker failed (%s). Extraction goes on in this process.", getattr(error, "cause", error))
            return None
