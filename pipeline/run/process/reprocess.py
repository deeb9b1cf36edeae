"""Read stored records again: for a changed schema, a changed layout, a person's wish, or with a slower attempt."""

import logging
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pipeline.document import Document
from pipeline.errors import UnreadableError
from pipeline.extract import next_attempt
from pipeline.extract.attempts import Attempt
from pipeline.llm.model import Model
from pipeline.read import render
from pipeline.record import Usage
from pipeline.run.executors.prefetch import Reader
from pipeline.run.executors.scheduler import Task
from pipeline.run.process import duplicates
from pipeline.run.process.processor import Processor, Step
from pipeline.run.process.stages import Outcome, split_stack
from pipeline.schema import Schema
from pipeline.store import Entry, backlog, files
from pipeline.store.packing import pack

log = logging.getLogger(__name__)

MAX_IMAGES = 4
"""Each page's picture takes up much of a small context window."""
ROUNDS = 3
"""Reading a layout's records again may retire another rule. What is still stale after these waits for the next run."""


def _own_part(entry: Entry, parts: list[Document], schema: Schema) -> Document:
    """The one that prints the record's number, or else the first."""
    places = (entry.reading.evidence.get(path) for path in reversed(schema.key.fields if schema.key else ()))
    page = next((seen["page"] for seen in places if seen and seen["page"]), None)
    return next((part for part in parts if any(each.number == page for each in part.pages)), parts[0])


class Reprocessor:
    def __init__(self, processor: Processor, readers: Reader, fallback: Model | None) -> None:
        self.processor, self.store, self.readers, self.fallback = processor, processor.store, readers, fallback

    def outdated(self, root: Path | None) -> None:
        """Records of a schema that changed, and those from `root` that other schemas or settings may now settle."""
        processor = self.processor
        ids = [
            id
            for schema in processor.schemas
            for id in backlog.of_other_version(self.store, schema.name, schema.version)
        ]
        if root:
            ids += backlog.of_other_context(
                self.store, processor.context, processor.by_name, files.printable(str(root))
            )
        self._each(list(dict.fromkeys(ids)), "Updating", self._update)

    def from_scratch(self, ids: list[str], *, ask_again: bool) -> None:
        """With none of the earlier answers. `ask_again` asks the model even what it has taught a layout."""
        self.processor.retried.update(ids)
        self._each(ids, "Retrying", partial(self._redo, fresh=True, ask_again=ask_again))

    def waiting(self, *, only_new: bool) -> None:
        """Records that need the model. Each is first read by rules again, as an earlier answer may have taught them."""
        ids = backlog.waiting_for_model(self.store, self.processor.by_name)
        ids = [id for id in ids if id in self.processor.progress.done or not only_new]
        if ids and self.processor.model:
            log.info("Waiting for the model, which %d of the stored documents need%s.", len(ids), "s" * (len(ids) == 1))
            self._each(ids, "Asking the model", self._ask)

    def stale(self) -> None:
        for _ in range(ROUNDS):
            ids = backlog.stale(self.store, self.processor.by_name)
            self._each(ids, "Reading again", self._reread)

    def further_attempts(self) -> None:
        ids = backlog.in_retry(self.store, self.processor.by_name)
        self._each(ids, "Trying harder", self._attempts)

    def _each(self, ids: list[str], title: str, task: Callable[[Entry, Document], Task]) -> None:
        def tasks() -> Iterator[Task]:
            for id in self.processor.progress.each(ids, len(ids), title):
                if (entry := self.store.entry(id)) and (document := self.store.document(id)):
                    yield task(entry, document)

        self.processor.drive(tasks())

    def _ask(self, entry: Entry, document: Document) -> Task:
        job = self.processor.job(entry, document, entry.reading if entry.reading.model_calls else None)
        outcome = yield from self.processor.read(job)
        self.processor.keep(entry, document, outcome)

    def _update(self, entry: Entry, document: Document) -> Task:
        schema = self.processor.by_name.get(entry.schema or "")
        if schema is None and entry.edited:
            return  # A person's values belong to the schema that they were given for.
        parts = [document] if entry.edited else split_stack(document, self.processor.schemas)
        if schema and self.processor.protects(entry):
            yield from self._upgrade(entry, parts, schema)
        elif len(parts) > 1 and (schema or entry.verdict != "accepted"):
            yield from self._divide(entry, parts)
        else:
            yield from self._redo(entry, document, fresh=schema is None or schema.version != entry.version)

    def _redo(self, entry: Entry, document: Document, *, fresh: bool, ask_again: bool = False) -> Task:
        job = self.processor.job(
            entry, document, entry.reading.spent() if fresh else entry.reading, ask_again=ask_again
        )
        if len(self.processor.schemas) > 1 and entry.verdict != "accepted" and not entry.edited:
            job = replace(job, schema=None, hints=replace(job.hints, previous=entry.reading.spent()))
        outcome = yield from self.processor.read(job)
        if outcome.schema is None and entry.schema and entry.schema not in self.processor.by_name:
            # None of this run's schemas wants it, so it stays a record of the one that did.
            backlog.set_context(self.store, entry.id, self.processor.context)
            return
        entry.verdict, entry.tried = "retry", [] if fresh else [a for a in entry.tried if a != "fallback"]
        self.processor.keep(entry, document, outcome)

    def _divide(self, whole: Entry, parts: list[Document]) -> Task:
        """A stack that was stored before any schema had a key to split it by."""
        read = yield from self._read_parts(whole, parts)
        with self.store.transaction():
            if self.store.revision(whole.id) == whole.revision:
                data = files.original(self.store, whole)
                duplicates.remove(self.store, whole)
                for entry, part, outcome in read:
                    self.processor.keep(entry, part, outcome, packed=pack(part), data=data)

    def _upgrade(self, entry: Entry, parts: list[Document], schema: Schema) -> Task:
        """An exported record is read by rules and its stored answers. Of a stack, it keeps the part with its number."""
        own = _own_part(entry, parts, schema)
        others = yield from self._read_parts(entry, [part for part in parts if part is not own])
        outcome = self.processor.by_rules(self.processor.job(entry, own, entry.reading))
        with self.store.transaction():
            if self.store.revision(entry.id) == entry.revision:
                entry.pages, data = [each.number for each in own.pages], others and files.original(self.store, entry)
                self.processor.keep(entry, own, outcome, learn=False, packed=pack(own) if others else None)
                for other, part, read in others:
                    self.processor.keep(other, part, read, packed=pack(part), data=data or None)

    def _read_parts(
        self, whole: Entry, parts: list[Document]
    ) -> Generator[Callable[[], Any], Any, list[tuple[Entry, Document, Outcome]]]:
        read = []
        for part in parts:
            entry = Entry(whole.hash, whole.part, [page.number for page in part.pages], whole.path, whole.source)
            entry.mail = whole.mail
            read.append((entry, part, (yield from self.processor.read(self.processor.job(entry, part, None)))))
        return read

    def _reread(self, entry: Entry, document: Document) -> Task:
        outcome = yield from self.processor.read(self.processor.job(entry, document, entry.reading))
        # A document must not vote twice, so only new answers teach.
        self.processor.keep(entry, document, outcome, learn=outcome.reading.model_calls > entry.reading.model_calls)

    def _attempts(self, entry: Entry, document: Document) -> Task:
        processor, model = self.processor, self.processor.model
        while entry.status == "retry" and not entry.reading.notes.get("open") and processor.in_time():
            attempt = next_attempt(
                document,
                entry.reading,
                entry.tried,
                vision=lambda: model is None or model.vision,
                fallback=bool(processor.settings.fallback_model),
            )
            if attempt is None or attempt in entry.tried:
                self._give_up(entry)
                return
            if model is None and attempt != "ocr":
                return
            seen = (self._ocr(entry) if attempt == "ocr" else None) or document
            outcome = yield from self._attempt(attempt, entry, seen, new_text=seen is not document)
            if outcome.open:
                return  # The new text needs the model, so the attempt is left for a run that has one.
            revision = entry.revision
            entry.tried.append(attempt)
            document = self._keep_better(entry, document, outcome, seen)
            if entry.revision == revision:
                return  # A person was quicker.

    def _attempt(self, attempt: Attempt, entry: Entry, document: Document, *, new_text: bool) -> Step:
        """The reading that it gives, or the present one where it cannot be made."""
        processor = self.processor
        if new_text:
            return (yield from processor.read(processor.job(entry, document, entry.reading.spent())))
        if attempt == "image" and processor.model and (images := self._images(entry, document)):
            job = processor.job(entry, document, entry.reading, images=images)
            return (yield from processor.ask(job, processor.model))
        if attempt == "fallback" and self.fallback:
            return (yield from processor.ask(processor.job(entry, document, entry.reading.spent()), self.fallback))
        return Outcome(processor.by_name[entry.schema or ""], entry.reading, generation=processor.registry.generation)

    def _keep_better(self, entry: Entry, document: Document, new: Outcome, seen: Document) -> Document:
        """Store the reading with fewer problems, at the cost of both. Gives the document that it was read from."""
        if not new.crashed and len(new.reading.problems) < len(entry.reading.problems):
            self.processor.keep(entry, seen, new, packed=None if seen is document else pack(seen))
            return seen
        vars(entry.reading).update({name: getattr(new.reading, name) for name in vars(Usage())})
        old = Outcome(self.processor.by_name[entry.schema or ""], entry.reading, generation=new.generation)
        self.processor.keep(entry, document, old, learn=False)
        return document

    def _give_up(self, entry: Entry) -> None:
        with self.store.transaction():
            if (current := self.store.entry(entry.id)) and current.revision == entry.revision:
                current.verdict = "review"
                duplicates.save(self.store, current)
                self.processor.progress.note(current)

    def _ocr(self, entry: Entry) -> Document | None:
        if (data := files.original(self.store, entry)) is None:
            return None
        with self.processor.progress.timing("read"):
            parts = self.readers.submit(data, entry.name, ocr=True).result()
        whole = next((part.document for part in parts if part.name == entry.part), None)
        pages = [page for page in whole.pages if page.number in entry.pages] if whole else []
        return Document(pages, whole.xml) if whole and any(page.lines for page in pages) else None

    def _images(self, entry: Entry, document: Document) -> list[bytes]:
        """The first pages and the last, which is where totals stand."""
        if (data := files.original(self.store, entry)) is None:
            return []
        pages = document.pages[:-1][: MAX_IMAGES - 1] + document.pages[-1:]
        # The part may be locked now, or be stored under a name that the readers no longer give it.
        with self.processor.progress.timing("read"), suppress(UnreadableError):
            return [
                image
                for page in pages
                if (image := render(data, entry.name, entry.part, page, self.processor.settings))
            ]
        return []
