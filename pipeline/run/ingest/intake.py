"""New files: read ahead in other processes, split into documents, and noted as done with their last record."""

import hashlib
import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial

from pipeline.document import Document
from pipeline.errors import UnreadableError
from pipeline.problems import problem
from pipeline.read import Part
from pipeline.record import Reading
from pipeline.run.executors.prefetch import Reader, Start
from pipeline.run.ingest import scan
from pipeline.run.ingest.mail_body import read_cover
from pipeline.run.process.processor import Processor
from pipeline.run.process.stages import Job, split_stack
from pipeline.settings import Settings
from pipeline.store import Entry, File, Store, files
from pipeline.store import parts as stored_parts
from pipeline.store.entry import fingerprint
from pipeline.store.packing import pack

log = logging.getLogger(__name__)

AHEAD_BYTES = 64_000_000
"""Of files that are held in memory ahead of their turn."""


def reading_limits(store: Store, settings: Settings) -> str:
    """Changes with the settings that can make an unreadable file readable."""
    later = {"max_rows", "max_model_calls", "max_model_seconds"}  # They limit what follows the reading.
    names = {name for name in Settings.model_fields if name.startswith("max_")} - later
    limits = settings.model_dump(include=names)
    passwords = sorted(password.get_secret_value() for password in settings.password)
    # Sixteen bits show that the passwords changed, and are too few to tell what they are.
    salt = ascii(store.get("salt")).encode()
    trace = hashlib.pbkdf2_hmac("sha256", ascii(passwords).encode(), salt, 50_000, 2) if passwords else None
    return fingerprint(limits | {"max_time": None}, trace)


@dataclass
class Arrival:
    file: File
    hash: str
    data: bytes
    parts: Future[list[Part]]
    copies: list[File] = field(default_factory=list)
    covers: list[Part] = field(default_factory=list)
    left: int = 0
    """Documents of it that are not stored yet."""
    changed: bool = False

    def entry(self, part: Part, document: Document | None) -> Entry:
        pages = [page.number for page in document.pages] if document else []
        source = f"{self.file.source}/{part.name}" if part.name else self.file.source
        return Entry(self.hash, part.name, pages, files.printable(self.file.path), source, mail=part.mail)


def _weight(arrivals: Iterable[Arrival]) -> int:
    return sum(len(arrival.data) for arrival in arrivals)


def _pages(entry: Entry) -> list[tuple[str, int]]:
    """XML has no pages, and counts as page 0."""
    return [(entry.part, page) for page in entry.pages or [0]]


class Intake:
    """A file counts as known only once all its records are stored, and a record that is there is never added again.

    So a run may end at any moment, even within an archive of a thousand invoices, and the next adds just the rest.
    No model is asked here. A document that needs one is stored in `retry`, and holds back no other.
    """

    def __init__(self, processor: Processor, readers: Reader, limits: str) -> None:
        self.processor, self.store, self.readers, self.limits = processor, processor.store, readers, limits
        self._open: dict[str, Arrival] = {}
        """The new records that the model should check."""
        self.undecided: list[File] = []
        """Mails with an attachment that waits for the model. What their body is can be told only after that."""

    def steps(self, found: Iterable[File]) -> Iterator[Callable[[], None]]:
        """A call for each document, in the files' order. They are begun ahead, but none waits for a later file."""
        begun: deque[Callable[[], None]] = deque()
        for arrival in self._arrivals(found):
            while begun and (not arrival.parts.done() or _weight(self._open.values()) > AHEAD_BYTES):
                yield begun.popleft()
            for task in self._unpack(arrival):
                begun.append(task)
                if len(begun) > self.processor.prefetcher.width:
                    yield begun.popleft()
        yield from begun

    def _arrivals(self, found: Iterable[File]) -> Iterator[Arrival]:
        ahead: deque[Arrival] = deque()
        for file in found:
            if arrival := self._arrive(file):
                ahead.append(arrival)
            while len(ahead) > self.processor.prefetcher.width or _weight(ahead) > AHEAD_BYTES:
                yield ahead.popleft()
        yield from ahead

    def _arrive(self, file: File) -> Arrival | None:
        try:
            data = scan.load(file, self.processor.settings.max_bytes)
        except UnreadableError as error:
            hash, path = f"unopened:{fingerprint(file.path)}", files.printable(file.path)
            with self.store.transaction():
                self._fail(Entry(hash, "", [], path, file.source), str(error))
                files.sight(self.store, file._replace(mtime=-1), hash)
                files.finish(self.store, hash, self.limits)
            return None
        if data is None:
            return None
        hash = files.hash_of(data)
        if hash in self._open:
            self._open[hash].copies.append(file)
        elif files.known_bytes(self.store, hash, self.limits):
            with self.store.transaction():
                self._sight(file, hash)
        else:
            self._open[hash] = Arrival(file, hash, data, self.readers.submit(data, file.source))
            return self._open[hash]
        return None

    def _unpack(self, arrival: Arrival) -> Iterator[Callable[[], None]]:
        with self.processor.progress.timing("read"):
            parts = arrival.parts.result()
        arrival.covers = [part for part in parts if part.cover and part.document]
        new = self._new_documents(arrival, parts)
        arrival.left = len(new)
        for entry, document in new:
            job = self.processor.job(entry, document, None)
            yield partial(self._document, arrival, entry, job, self.processor.prefetcher.start(job))
        if not new:
            yield partial(self._empty, arrival)

    def _new_documents(self, arrival: Arrival, parts: list[Part]) -> list[tuple[Entry, Document]]:
        """Those with no page that an earlier run has stored."""
        taken = {page for entry in stored_parts.readable(self.store, arrival.hash) for page in _pages(entry)}
        with self.processor.progress.timing("split"):
            found = [
                (arrival.entry(part, document), document)
                for part in parts
                if part.document and not part.cover
                for document in split_stack(part.document, self.processor.schemas)
            ]
        return [(entry, document) for entry, document in found if taken.isdisjoint(_pages(entry))]

    def _document(self, arrival: Arrival, entry: Entry, job: Job, start: Start | None) -> None:
        outcome = self.processor.by_rules(job, start)
        packed = pack(job.document)
        entry.digest = files.digest_of(packed)
        arrival.left -= 1
        if self._changed(arrival):
            return
        with self.store.transaction():
            # XML has no pages, so its record would have the id of its earlier failure.
            stored_parts.delete_failure(self.store, entry.id)
            self.processor.keep(entry, job.document, outcome, packed=packed, data=arrival.data)
            if not (arrival.left or arrival.covers):
                self._finish(arrival)
        if not arrival.left and arrival.covers:
            self._covers(arrival)

    def _empty(self, arrival: Arrival) -> None:
        if not self._changed(arrival):
            self._covers(arrival)

    def _covers(self, arrival: Arrival) -> None:
        parts = arrival.parts.result()
        for cover in sorted(arrival.covers, key=lambda cover: -len(cover.name)):
            assert cover.document
            entry, prefix = arrival.entry(cover, cover.document), f"{cover.name}/" if cover.name else ""
            unread = [part.name for part in parts if part.document is None and part.name.startswith(prefix)]
            read_cover(self.processor, entry, cover.document, arrival.data, unread, len(parts) == 1)
        with self.store.transaction():
            self._finish(arrival)

    def _finish(self, arrival: Arrival) -> None:
        parts = arrival.parts.result()
        failures = [(arrival.entry(part, None), part.error) for part in parts if part.document is None]
        failing = {entry.id for entry, _ in failures}
        for id in set(stored_parts.failed_ids(self.store, arrival.hash)) - failing:
            self.store.delete(id)
        for entry, error in failures:
            # A part that was read before, with a password that is no longer given, keeps its records.
            if not stored_parts.was_read(self.store, entry):
                self._fail(entry, error or f"{entry.source} cannot be read.")
        for file in (arrival.file, *arrival.copies):
            self._sight(file, arrival.hash)
        if arrival.covers and self._attachment_waits(arrival):
            self.undecided.append(arrival.file)
        else:
            files.finish(self.store, arrival.hash, self.limits)
        del self._open[arrival.hash]

    def _attachment_waits(self, arrival: Arrival) -> bool:
        bodies = {cover.name for cover in arrival.covers}
        entries = stored_parts.readable(self.store, arrival.hash)
        return any(e.verdict == "retry" and e.reading.notes.get("open") and e.part not in bodies for e in entries)

    def _changed(self, arrival: Arrival) -> bool:
        if not arrival.changed and scan.still_changing(arrival.file):
            arrival.changed = True
            del self._open[arrival.hash]
        return arrival.changed

    def _sight(self, file: File, hash: str) -> None:
        if files.sight(self.store, file, hash):
            self.processor.progress.copies += stored_parts.count_fitting(self.store, hash)
            for id in stored_parts.failed_ids(self.store, hash):
                log.warning("%s  failed     %s is a copy of a file that cannot be read.", id, file.source)

    def _fail(self, entry: Entry, message: str) -> None:
        entry.verdict = entry.status = "failed"
        entry.reading = Reading(problems=[problem("unreadable", cause=message)])
        self.store.save(entry)
        self.processor.progress.note(entry)
