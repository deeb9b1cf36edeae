"""Read one document and store its record. Every kind of reading in a run goes through here."""

import time
from collections.abc import Callable, Generator, Iterable
from dataclasses import replace
from itertools import takewhile
from typing import Any

from pipeline.document import Document
from pipeline.extract import Hints, next_attempt
from pipeline.llm.model import Model
from pipeline.problems import problem
from pipeline.record import Reading, Status
from pipeline.run.executors.prefetch import Extractors, Prefetcher, Start
from pipeline.run.executors.scheduler import Task, drive
from pipeline.run.holds import Holds
from pipeline.run.learn.weights import load_weights
from pipeline.run.output.progress import Progress
from pipeline.run.process import duplicates, exported, spellings
from pipeline.run.process.limits import LimitedModel
from pipeline.run.process.matching import set_keys
from pipeline.run.process.stages import Job, Outcome, process
from pipeline.run.registry import Registry
from pipeline.schema import Schema
from pipeline.settings import Settings
from pipeline.store import Entry, Store
from pipeline.store.entry import fingerprint

Step = Generator[Callable[[], Any], Any, Outcome]
"""A part of a Task that ends with an outcome."""


def hints_for(store: Store, entry: Entry, schema: Schema | None, settings: Settings, previous: Reading | None) -> Hints:
    """A person's value for a field that the schema no longer has stays in the store, in case the field returns."""
    fixed = {path: value for path, value in entry.fixed.items() if schema and schema.field(path)}
    return Hints(
        locale=settings.locale,
        own=tuple(settings.own),
        fixed=fixed,
        previous=previous,
        min_confidence=settings.min_confidence,
        weights=load_weights(store),
    )


def waiting(entry: Entry, document: Document, reading: Reading, settings: Settings) -> Status:
    """Where a reading with problems goes. Whether the model can see is found out only when its attempt is due."""
    fallback = bool(settings.fallback_model)
    more = next_attempt(document, reading, entry.tried, vision=lambda: True, fallback=fallback)
    return "retry" if reading.notes.get("open") or (more and entry.verdict != "review") else "review"


def adopt(entry: Entry, schema: Schema | None, reading: Reading, queue: Status = "review") -> None:
    """Make this the entry's reading. `queue` is its state if it has problems."""
    name = schema.name if schema else None
    if (reading.fields, name) != (entry.reading.fields, entry.schema):
        entry.enriched, entry.enriched_by = {}, None
    if name == entry.schema:
        reading.layout = reading.layout or entry.reading.layout
    if schema and (held := entry.reading.notes.get("held")):
        reading.problems = [each for each in reading.problems if each["message"] != held]
        reading.notes["held"] = held
        if not entry.fixed:
            queue = queue if reading.problems else "review"
            reading.problems.append(problem("held", cause=held))
    entry.verdict = "skipped" if schema is None else queue if reading.problems else "accepted"
    entry.schema, entry.version, entry.reading, entry.stale = name, schema.version if schema else None, reading, False
    set_keys(entry, schema)


class Processor:
    def __init__(
        self,
        store: Store,
        settings: Settings,
        schemas: list[Schema],
        model: Model | None,
        progress: Progress,
        extractors: Extractors,
    ) -> None:
        self.store, self.settings, self.schemas, self.model, self.progress = store, settings, schemas, model, progress
        self.by_name = {schema.name: schema for schema in schemas}
        self.registry = Registry(store, self.by_name if settings.layouts else ())
        self.holds = Holds(store, settings)
        self.prefetcher = Prefetcher(extractors, schemas, self.registry)
        versions = sorted((schema.name, schema.version) for schema in schemas)
        self.context = fingerprint(versions, settings.locale, settings.own, settings.fallback_model)
        self._deadline = time.monotonic() + (settings.max_time or float("inf"))
        self._begun = False
        self.new_rows: set[str] = set()
        """The records that got their values in this run, and so are in no export yet."""
        self.retried: set[str] = set()
        """The records that the user asked to have read anew."""

    def in_time(self, _: object = None) -> bool:
        """Ask only when there is more to do. The first piece of work is always done, so that every run gets on."""
        begun, self._begun = self._begun, True
        if begun and time.monotonic() > self._deadline:
            self.progress.summary.stopped = "The time limit was reached. The next run goes on from here."
            return False
        return True

    def drive(self, tasks: Iterable[Task]) -> None:
        drive(takewhile(self.in_time, tasks), lambda: getattr(self.model, "concurrency", 1), self.progress.waited)

    def job(self, entry: Entry, document: Document, previous: Reading | None, **hints: Any) -> Job:
        unsorted = entry.reading.notes.get("unsorted") and not entry.edited
        schema = None if unsorted else self.by_name.get(entry.schema or "")
        given = replace(hints_for(self.store, entry, schema, self.settings, previous), **hints)
        return Job(document, self.schemas, given, schema, f"{entry.id}  {entry.source}", self.settings.max_rows)

    def by_rules(self, job: Job, start: Start | None = None) -> Outcome:
        """All that can be read without a model."""
        self.registry.refresh()
        generation = self.registry.generation
        with self.progress.timing("extract"):
            outcome = self.prefetcher.finish(job, start) or process(job, self.registry.layouts, None)
        return replace(outcome, generation=generation)

    def read(self, job: Job) -> Step:
        """By rules if that settles it, or if the run has no model. Else with the model."""
        if self.model is None:
            return self.by_rules(replace(job, hints=replace(job.hints, ask_again=False)))
        outcome = self.by_rules(job)
        if not outcome.open:
            return outcome
        job = replace(job, schema=None if outcome.reading.notes.get("unsorted") else outcome.schema)
        return (yield from self.ask(job, self.model))

    def ask(self, job: Job, model: Model) -> Step:
        def work() -> Outcome:
            with self.progress.timing("model"):
                limited = LimitedModel(model, job.document, self.settings)
                return limited.judged(process(job, self.registry.layouts, limited))

        self.registry.refresh()
        generation = self.registry.generation
        with self.progress.asking(job.name):
            outcome: Outcome = yield work
        used = self.progress.summary.model
        self.progress.count_usage(job.hints.previous, outcome.reading, main=model is self.model)
        if self.progress.summary.model != used:
            self.store.put("model", self.progress.summary.model)
        return replace(outcome, generation=generation)

    def protects(self, entry: Entry) -> bool:
        """Whether reading the entry again must leave its values as they are."""
        schema = self.by_name.get(entry.schema or "")
        free = entry.id in self.new_rows or entry.id in self.retried
        return bool(schema and not free and exported.is_protected(self.store, entry, schema))

    def keep(
        self,
        entry: Entry,
        document: Document,
        outcome: Outcome,
        *,
        learn: bool = True,
        packed: bytes | None = None,
        data: bytes | None = None,
    ) -> None:
        """Store a reading with what it teaches, unless a person changed or forgot the record meanwhile.

        One that waits for the model only joins its layout for now, as a document must not vote twice.
        """
        with self.progress.timing("store"), self.store.transaction():
            if self.store.revision(entry.id) != entry.revision:
                return
            if outcome.schema:
                spellings.apply(self.store, outcome.schema, entry, outcome.reading)
            if not (self.protects(entry) and self._keep_row(entry, outcome, packed)):
                self._replace(entry, document, outcome, learn, packed, data)

    def _note_change(self, entry: Entry, schema: Schema | None, before: Reading, status: Status | None) -> None:
        if status not in ("accepted", "duplicate"):
            self.new_rows.add(entry.id)
        elif status == "accepted" and entry.id not in self.new_rows:
            exported.note_change(self.store, entry, schema, before)

    def _keep_row(self, entry: Entry, outcome: Outcome, packed: bytes | None) -> bool:
        entry.context, stale, entry.stale = self.context, entry.stale, False
        if kept := exported.keep_row(self.store, entry, self.by_name[entry.schema or ""], outcome.reading, packed):
            self.progress.note(entry)
        entry.stale = stale and not kept
        return kept

    def _replace(
        self, entry: Entry, document: Document, outcome: Outcome, learn: bool, packed: bytes | None, data: bytes | None
    ) -> None:
        before, status = entry.reading, self.store.status(entry.id)
        if entry.reading.notes.get("cover") and not entry.edited:
            if outcome.schema is None:
                duplicates.remove(self.store, entry)
                return
            outcome.reading.notes["cover"] = True
        self.registry.refresh()
        outdated = outcome.generation != self.registry.generation or (entry.stale and outcome.reading is entry.reading)
        queue = "review" if outcome.crashed else waiting(entry, document, outcome.reading, self.settings)
        adopt(entry, outcome.schema, outcome.reading, queue)
        entry.context = self.context
        if outcome.schema and learn and not (outcome.crashed or entry.reading.notes.get("unsorted")):
            self.registry.learn(entry, document, outcome.schema, marks_only=outcome.open)
            # The answer that completes a rule is the first of a series, and must be doubted with the rest of it.
            outdated |= "answers" in entry.reading.notes and outcome.generation != self.registry.generation
        entry.stale = outdated and not outcome.open and bool(entry.reading.layout)
        self.holds.save(entry, outcome.schema, packed, data)
        self._note_change(entry, outcome.schema, before, status)
        self.progress.note(entry)
