"""What a person does to a record. The command line and the review page both come here, even while a run goes on."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from itertools import product
from pathlib import Path
from typing import Any

import orjson

from pipeline import extract
from pipeline.document import Document
from pipeline.errors import StoreError, UsageError
from pipeline.record import Reading, Record, value_at
from pipeline.run import duplicates, exports
from pipeline.run.enriching import Enriching
from pipeline.run.library import Library, announce, drop_layout, mark_stale, stored_schema
from pipeline.run.mill import adopt, hints_for, waiting
from pipeline.run.options import Specs, load_schemas, opened
from pipeline.run.session import user
from pipeline.run.stages import Job, process
from pipeline.schema import Schema
from pipeline.settings import Settings
from pipeline.store import Entry, Store
from pipeline.store.database import to_json

_UNDONE = ("schema", "version", "verdict", "rejected", "not_duplicate", "key", "whole_key", "fixed")
"""With its reading, what undoing an edit puts back."""


class ConflictError(UsageError):
    """The record changed after it was shown. Show it again."""


@dataclass
class Correction:
    record: Record
    revision: int
    changed: list[str] = field(default_factory=list)
    """The other records whose values or state changed."""
    export_error: str | None = None
    """The correction is stored, but a file could not be written."""
    layouts: list[str] = field(default_factory=list)
    """Those that it taught."""
    schema: str | None = None
    """Whose layouts they are."""


def correct_record(
    out: str | Path | None,
    id: str,
    values: Mapping[str, str] = {},
    *,
    accept: bool = False,
    reject: bool = False,
    not_duplicate: bool = False,
    undo: bool = False,
    revision: int | None = None,
    who: str | None = None,
    schema: Specs = None,
    follow: bool = True,
    export: bool = True,
) -> Correction:
    """Set fields to `values`, typed as they are printed, and read the layout's other records again without a model.

    `accept` vouches for all other values as they stand, `reject` says that it is no such document, and `undo` takes
    back the record's last edit. With `revision`, a record that has changed since is refused. Without `follow` the
    caller must call `follow_up`, and without `export`, `refresh_exports`.
    """
    editing = bool(values or accept or not_duplicate)
    if editing + reject + undo != 1:
        raise UsageError("Give FIELD=VALUE, --accept or --not-duplicate; or --reject alone; or --undo alone.")
    with opened(out) as (store, settings):
        desk = Desk(store, settings, load_schemas(schema), who or user())
        with store.transaction():
            entry = store.find(id)
            if "-" in id:
                raise UsageError(f"{id} is a copy of the file of {entry.id}, byte for byte. Correct that record.")
            if revision not in (None, entry.revision):
                raise ConflictError(f"{entry.source} has changed since you opened it. Look at it again.")
            if undo:
                desk.undo(entry)
            elif reject:
                desk.reject(entry)
            else:
                desk.edit(entry, values, accept=accept, not_duplicate=not_duplicate)
        if follow:
            desk.reread()
            desk.enrich(entry.id)
        changed = [other for other in dict.fromkeys(desk.changed) if other != entry.id]
        correction = Correction(store.record(entry.id), store.find(entry.id).revision, changed)
        correction.schema, correction.layouts = desk.taught()
    if export:
        correction.export_error = refresh_exports(out, schema)
    return correction


def follow_up(out: str | Path | None, correction: Correction, schema: Specs = None) -> list[str]:
    """The slow part of a correction that was made without `follow`. Gives all the other records that it changed."""
    with opened(out) as (store, settings):
        desk = Desk(store, settings, load_schemas(schema), user())
        desk.resume(correction)
        desk.reread()
        desk.enrich(correction.record.id)
    return [other for other in dict.fromkeys(desk.changed) if other != correction.record.id]


def refresh_exports(out: str | Path | None, schema: Specs = None) -> str | None:
    """Write the files that are out of date. Gives the reason if one could not be."""
    with opened(out) as (store, settings):
        try:
            exports.write_tables(store, settings, load_schemas(schema))
            exports.write_overview(store, settings)
        except StoreError as error:
            return str(error)
    return None


class Desk:
    """One person's edit. `edit`, `reject` and `undo` are for one short transaction; what follows takes its own."""

    def __init__(self, store: Store, settings: Settings, given: Sequence[Schema], who: str) -> None:
        self.store, self.settings, self.given, self.who = store, settings, given, who
        self.changed: list[str] = []
        self._schema: Schema | None = None
        self._layouts: set[str] = set()

    def edit(self, entry: Entry, values: Mapping[str, str], *, accept: bool, not_duplicate: bool) -> None:
        before, old = _state(entry), entry.reading.fields
        document, schema = self._document(entry), self._schema_of(entry)
        entry.rejected, entry.not_duplicate = False, bool(entry.not_duplicate or not_duplicate)
        fixed = dict(entry.fixed)
        if values or accept or entry.verdict == "skipped":
            library, reading = self._library(schema), entry.reading
            if entry.verdict == "skipped" or entry.version != schema.version:
                reading = self._read(entry, document, library, reading)[0]
            if accept:
                raw = reading.notes.get("raw", {})  # As they were before validation, which must not run twice on them.
                seen = {path: raw.get(path, value_at(reading.fields, path)) for path in schema.fields}
                entry.fixed = seen | entry.fixed
            hints = hints_for(entry, schema, self.settings, reading)
            reading, typed = extract.correct(document, schema, reading, dict(values), hints)
            entry.fixed |= typed
            adopt(entry, schema, reading)
            data = library.learn(entry, document, schema)
            if layout := entry.reading.layout:
                before["layout"] = [schema.name, layout, data]
                self._layouts.add(layout)
                announce(self.store)
        paths = [path for path in entry.fixed if path not in fixed or entry.fixed[path] != fixed[path]]
        changes = {path: [value_at(old, path), entry.fixed[path]] for path in paths}
        actions = {"correct": values, "accept": accept, "not-duplicate": not_duplicate}
        self._save(entry, " ".join(name for name, given in actions.items() if given), changes, before)

    def reject(self, entry: Entry) -> None:
        before = _state(entry)
        entry.reading.problems = [{"field": None, "message": f"{self.who} rejected it as not such a document."}]
        self._document(entry)
        entry.rejected, entry.verdict, entry.stale = True, "skipped", False
        self._save(entry, "reject", {}, before)

    def undo(self, entry: Entry) -> None:
        query = "SELECT n, changes, before FROM edits WHERE record = ? AND before NOT NULL ORDER BY n DESC"
        if (row := self.store.db.execute(query, (entry.id,)).fetchone()) is None:
            raise UsageError(f"{entry.source} has no edit to undo.")
        before, changes = orjson.loads(row[2]), {path: pair[::-1] for path, pair in orjson.loads(row[1]).items()}
        self.store.db.execute("UPDATE edits SET before = NULL WHERE n = ?", (row[0],))
        if entry.not_duplicate and not before["not_duplicate"]:  # It must face the other records' keys again.
            self.store.db.execute("UPDATE records SET whole_key = '' WHERE id = ?", (entry.id,))
        vars(entry).update({name: before[name] for name in _UNDONE}, enriched={}, enriched_by=None)
        entry.reading = Reading(**before["reading"])
        self._save(entry, "undo", changes, None)
        if entry.schema:
            self._schema_of(entry)
        if "layout" in before:
            self._unlearn(*before["layout"])

    def taught(self) -> tuple[str | None, list[str]]:
        return self._schema.name if self._schema else None, sorted(self._layouts)

    def resume(self, correction: Correction) -> None:
        self.changed, self._layouts = list(correction.changed), set(correction.layouts)
        self._schema = stored_schema(self.store, correction.schema, self.given) if correction.schema else None

    def reread(self) -> None:
        """A record that would now need the model stays stale, for the next run."""
        if not (self._schema and self._layouts):
            return
        schema, library = self._schema, self._library(self._schema)
        where = "layout = ? AND +schema = ? AND stale AND NOT rejected AND (+status = 'accepted') = ?"
        for accepted, layout in product((False, True), self._layouts):  # A person is waiting for the queued ones.
            for entry in self.store.entries(where, layout, schema.name, accepted):
                before, document = (entry.status, entry.reading.fields), self._document(entry)
                reading, open = self._read(entry, document, library, entry.reading)
                with self.store.transaction():
                    if self.store.value("SELECT revision FROM records WHERE id = ?", entry.id) == entry.revision:
                        adopt(entry, schema, reading, waiting(entry, document, reading, self.settings))
                        entry.stale = open
                        self.changed += duplicates.save(self.store, entry)
                        self.changed += [entry.id] * ((entry.status, entry.reading.fields) != before)

    def enrich(self, id: str) -> None:
        """Look-ups that need no model follow the new values at once, and the others with the next run."""
        if self._schema:
            with suppress(UsageError):
                enriching = Enriching(self.store, self.settings, [self._schema], None)
                enriching.enrich(filter({id, *self.changed}.__contains__, enriching.pending()))

    def _unlearn(self, name: str, layout: str, data: str | None) -> None:
        """Put the layout back as it was, and teach it again what people's other corrections still say."""
        self._schema = schema = stored_schema(self.store, name, self.given)
        drop_layout(self.store, name, layout)
        if data:
            self.store.db.execute("INSERT INTO layouts VALUES (?, ?, ?)", (name, layout, data))
        library = self._library(schema)
        for other in self.store.entries("layout = ? AND +schema = ? AND fixed != '{}' AND NOT rejected", layout, name):
            library.learn(other, self._document(other), schema)
        mark_stale(self.store, name, layout)
        self._layouts.add(layout)

    def _read(self, entry: Entry, document: Document, library: Library, previous: Reading) -> tuple[Reading, bool]:
        schema = self._schema_of(entry)
        library.refresh()
        job = Job(document, [schema], hints_for(entry, schema, self.settings, previous), schema)
        outcome = process(job, library.layouts, None)
        return outcome.reading, outcome.open

    def _save(self, entry: Entry, action: str, changes: dict[str, Any], before: dict[str, Any] | None) -> None:
        self.changed += duplicates.save(self.store, entry)
        at = datetime.now().astimezone().isoformat(timespec="seconds")
        row = entry.id, at, self.who, action, to_json(changes), before and to_json(before)
        self.store.db.execute("INSERT INTO edits VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)

    def _library(self, schema: Schema) -> Library:
        return Library(self.store, [schema.name] if self.settings.layouts else [])

    def _document(self, entry: Entry) -> Document:
        if (document := self.store.document(entry.id)) is None:
            raise UsageError(f"{entry.source} could not be read, so it has no fields. Mend the file, or forget it.")
        return document

    def _schema_of(self, entry: Entry) -> Schema:
        names = [entry.schema] if entry.schema else [schema.name for schema in self.given] or self.store.get("schemas")
        if len(names) > 1:
            raise UsageError(f"{entry.source} was skipped. Say what it is with --schema {' or '.join(names)}.")
        if not self.store.value("SELECT 1 FROM schemas WHERE name = ?", names[0]):
            raise UsageError(f"{self.store.out} has no schema {names[0]}. Run `rowmill extract` with it first.")
        self._schema = stored_schema(self.store, names[0], self.given)
        return self._schema


def _state(entry: Entry) -> dict[str, Any]:
    return {name: value for name, value in asdict(entry).items() if name in (*_UNDONE, "reading")}
