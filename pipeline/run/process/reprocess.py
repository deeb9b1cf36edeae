"""Read stored records again: for a changed schema, a changed layout, a person's wish, or with a slower attempt."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pipeline.document import Document
from pipeline.errors import UnreadableError
from pipeline.extract import next_attempt
from pipeline.llm.model import Model
from pipeline.read import render
from pipeline.run.executors.prefetch import Reader
from pipeline.run.executors.scheduler import Task
from pipeline.run.process import duplicates
from pipeline.run.process.processor import Processor
from pipeline.run.process.stages import Outcome, split_stack, usage_only
from pipeline.store import Entry, backlog, files
from pipeline.store.packing import pack

MAX_IMAGES = 4
ROUNDS = 3
"""Reading a layout's records again may retire another rule. What is still stale after these waits for the next run."""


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

    def from_scratch(self, ids: list[str], *, audit: bool) -> None:
        """With none of the earlier answers. `audit` asks the model even what a layout knows."""
        self._each(ids, "Retrying", lambda entry, document: self._redo(entry, document, fresh=True, audit=audit))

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

    def _update(self, entry: Entry, document: Document) -> Task:
        schema = self.processor.by_name.get(entry.schema or "")
        if schema is None and entry.edited:
            return  # A person's values belong to the schema that they were given for.
        parts = [document] if entry.edited else split_stack(document, self.processor.schemas)
        if len(parts) > 1 and (schema or entry.verdict != "accepted"):
            yield from self._divide(entry, parts)
        else:
            yield from self._redo(entry, document, fresh=schema is None or schema.version != entry.version)

    def _redo(self, entry: Entry, document: Document, *, fresh: bool, audit: bool = False) -> Task:
        job = self.processor.job(entry, document, usage_only(entry.reading) if fresh else entry.reading, audit=audit)
        if len(self.processor.schemas) > 1 and entry.verdict != "accepted" and not entry.edited:
            job = replace(job, schema=None, hints=replace(job.hints, previous=usage_only(entry.reading)))
        outcome, generation = yield from self.processor.read(job)
        if outcome.schema is None and entry.schema and entry.schema not in self.processor.by_name:
            # None of this run's schemas wants it, so it stays a record of the one that did.
            backlog.set_context(self.store, entry.id, self.processor.context)
            return
        entry.verdict, entry.tried = "retry", [] if fresh else [a for a in entry.tried if a != "fallback"]
        self.processor.keep(entry, document, outcome, generation)

    def _divide(self, whole: Entry, parts: list[Document]) -> Task:
        """A stack that was stored before any schema had a key to split it by."""
        read = []
        for part in parts:
            entry = Entry(whole.hash, whole.part, [page.number for page in part.pages], whole.path, whole.source)
            read.append((entry, part, *(yield from self.processor.read(self.processor.job(entry, part, None)))))
        with self.store.transaction():
            if self.store.revision(whole.id) == whole.revision:
                data = files.original(self.store, whole)
                duplicates.remove(self.store, whole)
                for entry, part, outcome, generation in read:
                    self.processor.keep(entry, part, outcome, generation, packed=pack(part), data=data)

    def _reread(self, entry: Entry, document: Document) -> Task:
        outcome, generation = yield from self.processor.read(self.processor.job(entry, document, entry.reading))
        # A document must not vote twice, so only new answers teach.
        self.processor.keep(
            entry, document, outcome, generation, learn=outcome.reading.model_calls > entry.reading.model_calls
        )

    def _attempts(self, entry: Entry, document: Document) -> Task:
        processor = self.processor
        while entry.status == "retry" and processor.in_time():
            attempt = next_attempt(
                document,
                entry.reading,
                entry.tried,
                vision=lambda: processor.model.vision,
                fallback=bool(self.fallback),
            )
            if attempt is None or attempt in entry.tried:
                self._give_up(entry)
                return
            before, seen, job = entry.reading, document, None
            if attempt == "ocr" and (fresh := self._ocr(entry)):
                seen, job = fresh, processor.job(entry, fresh, usage_only(before))
            elif attempt == "image" and (images := self._images(entry, document)):
                job = processor.job(entry, document, before, images=images)
            elif attempt == "fallback":
                job = processor.job(entry, document, usage_only(before))
            outcome, generation = Outcome(processor.by_name[entry.schema or ""], before), processor.registry.generation
            better = False
            if job:
                model = self.fallback if attempt == "fallback" and self.fallback else processor.model
                new, generation = yield from processor.read(job) if attempt == "ocr" else processor.ask(job, model)
                if better := not new.crashed and len(new.reading.problems) < len(before.problems):
                    outcome = new
                else:
                    for cost in ("model_calls", "prompt_tokens", "output_tokens"):
                        setattr(before, cost, getattr(new.reading, cost))
            packed = pack(seen) if better and seen is not document else None
            document, revision = seen if better else document, entry.revision
            entry.tried.append(attempt)
            processor.keep(entry, document, outcome, generation, learn=better, packed=packed)
            if entry.revision == revision:
                return  # A person was quicker.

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
