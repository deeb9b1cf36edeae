"""One person's edit of one record, and what follows from it for the layout's other records."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import asdict, replace
from typing import Any

from pipeline import extract
from pipeline.document import Document
from pipeline.errors import UsageError
from pipeline.export import Summary
from pipeline.problems import problem
from pipeline.record import Reading, value_at
from pipeline.run.holds import Holds, releasable
from pipeline.run.holds.rerun import rerun
from pipeline.run.learn.stage import learn_and_rejudge
from pipeline.run.process import duplicates, exported, spellings
from pipeline.run.process.differences import put_at
from pipeline.run.process.enrichment import EnrichmentStage
from pipeline.run.process.matching import set_keys
from pipeline.run.process.processor import adopt, hints_for, waiting
from pipeline.run.process.stages import Job, Outcome, process
from pipeline.run.registry import Registry, announce, drop_layout
from pipeline.run.stored_schemas import keep_schemas, stored_schema
from pipeline.schema import Schema
from pipeline.settings import Settings
from pipeline.store import Entry, Store, contradictions, edits, keys, layouts
from pipeline.store.contradictions import Proposal

_UNDONE = ("schema", "version", "verdict", "rejected", "not_duplicate", "confirmed_duplicate", "fixed", "released")
"""With its reading, what undoing an edit puts back."""
_UNPROVED = frozenset(("model", "scorer", "layout", "page"))
"""The witnesses whose values teach a layout little or nothing until a person accepts them."""


def document_of(store: Store, entry: Entry) -> Document:
    if (document := store.document(entry.id)) is None:
        raise UsageError(f"{entry.source} could not be read, so it has no fields. Mend the file, or forget it.")
    return document


def starting_point(store: Store, settings: Settings, entry: Entry, document: Document, schema: Schema) -> Reading:
    """What an edit starts from. A record that this schema has not read is read now, without a model."""
    if entry.verdict != "skipped" and entry.version == schema.version:
        return entry.reading
    return _by_rules(store, entry, document, schema, settings, _registry(store, settings, schema)).reading


def as_unread(entry: Entry) -> Entry:
    """A copy of the entry without what its schema found or people set, for another schema to start from."""
    return replace(entry, schema=None, version=None, verdict="skipped", fixed={}, reading=entry.reading.spent())


class Editor:
    """`edit`, `reject` and `undo` are for one short transaction; what follows takes its own."""

    def __init__(self, store: Store, settings: Settings, given: Sequence[Schema], who: str) -> None:
        self.store, self.settings, self.given, self.who = store, settings, given, who
        self.holds = Holds(store, settings)
        self.changed: list[str] = []
        self.applied: list[str] = []
        """The siblings that were given the correction, or had it taken back."""
        self.schema: Schema | None = None
        self.layouts: set[str] = set()
        """Those of `schema` that the edit taught."""

    def edit(
        self,
        entry: Entry,
        values: Mapping[str, str],
        *,
        accept: bool,
        not_duplicate: bool,
        read_as: Schema | None = None,
    ) -> None:
        before, old = _state(entry), entry.reading.fields
        document = document_of(self.store, entry)
        schema = self._switch_schema(entry, read_as) if read_as else self._schema_of(entry)
        entry.rejected = False
        if not_duplicate:
            entry.not_duplicate, entry.confirmed_duplicate = True, False
        fixed = dict(entry.fixed)
        if values or accept or entry.verdict == "skipped":
            self._set_values(entry, document, schema, values, accept=accept)
            self._teach(entry, document, schema, before)
        paths = [path for path in entry.fixed if path not in fixed or entry.fixed[path] != fixed[path]]
        changes = {path: [value_at(old, path), entry.fixed[path]] for path in paths}
        switched = before["schema"] not in (None, schema.name)
        actions = {f"as-{schema.name}": switched, "correct": values, "accept": accept, "not-duplicate": not_duplicate}
        self._save(entry, " ".join(name for name, given in actions.items() if given), changes, before)

    def siblings(self, entry: Entry, *, apply: bool) -> None:
        """Give the records that the entry's corrections contradict their new values, or else leave them for good."""
        schema = self._schema_of(entry)
        for id, proposals in contradictions.of_siblings(self.store, entry).items():
            if apply and (other := self.store.entry(id)):
                self._take(other, schema, proposals, of=entry.id)
            contradictions.dismiss(self.store, id, [each.path for each in proposals])
        changes = (change for edit in self.store.history(entry.id) for change in edit["changes"].items())
        if apply and (cleared := [path for path, (old, _) in changes if old and entry.fixed.get(path, old) is None]):
            entry.reading.notes["cleared"] = cleared
            self._teach(entry, document_of(self.store, entry), schema, {})

    def reject(self, entry: Entry) -> None:
        """An unreadable file is dismissed, and keeps the reason why it could not be read."""
        before = _state(entry)
        if self.store.document(entry.id):
            entry.reading.problems = [problem("rejected", who=self.who)]
        elif not entry.rejected:
            entry.reading.problems.insert(0, problem("dismissed", who=self.who))
        entry.rejected, entry.verdict, entry.stale = True, "skipped", False
        self._save(entry, "reject", {}, before)

    def confirm_duplicate(self, entry: Entry) -> None:
        """It stays a duplicate for as long as an accepted record has its key."""
        if entry.verdict in ("skipped", "failed") or not duplicates.resembles_another(self.store, entry):
            raise UsageError(f"No other accepted record has the key of {entry.source}, so it repeats none.")
        before = _state(entry)
        entry.not_duplicate, entry.confirmed_duplicate = False, True
        keys.unsettle(self.store, entry.id)
        self._save(entry, "duplicate", {}, before)

    def release(self, entry: Entry, reason: str) -> None:
        """Lift the holds that the record shows. Its values are not vouched for, so nothing learns from them."""
        if not reason.strip():
            raise UsageError("Give the reason for the release. The history keeps it.")
        if not (found := entry.schema and releasable(entry, self._schema_of(entry))):
            raise UsageError(f"{entry.source} is not held, so there is nothing to release.")
        before = _state(entry)
        entry.released = [*entry.released, *found]
        self._save(entry, "release", {}, before, reason=reason.strip(), holds=list(found.values()))

    def undo(self, entry: Entry) -> None:
        if (last := edits.take_back_last(self.store, entry.id)) is None:
            raise UsageError(f"{entry.source} has no edit to undo.")
        changes, before = {path: pair[::-1] for path, pair in last[0].items()}, last[1]
        if entry.not_duplicate and not before["not_duplicate"]:  # It must face the other records' keys again.
            keys.unsettle(self.store, entry.id)
        before.setdefault("confirmed_duplicate", False)  # An edit from before there were such things.
        before.setdefault("released", [])
        vars(entry).update({name: before[name] for name in _UNDONE}, enriched={}, enriched_by=None)
        entry.reading = Reading(**before["reading"])
        set_keys(entry, self._schema_of(entry) if entry.schema else None)
        spellings.undo(self.store, entry)
        contradictions.withdraw(self.store, entry.id, changes)
        self._save(entry, "undo", changes, None)
        for other in filter(None, map(self.store.entry, reversed(contradictions.applied_with(self.store, entry.id)))):
            if changes.keys() & self.store.history(other.id)[-1]["changes"].keys():
                self.undo(other)
                self.applied.append(other.id)
        if "layout" in before:
            self._unlearn(*before["layout"])

    def follow(self, id: str, *, only: Iterable[str] | None = None, learn: bool = True) -> None:
        """Read the layouts' other records again. Look-ups that need no model follow at once, the others next run."""
        if self.schema:
            self._reread(self.schema, self._stale(self.schema, id) if only is None else only, cause=id)
            self.changed += learn_and_rejudge(self.store, self.settings, self.schema) if learn else []
        self.changed += rerun(self.holds, self.given, Summary())
        with suppress(UsageError):
            enriching = EnrichmentStage(self.store, self.settings, [self.schema] if self.schema else [], None)
            enriching.enrich(filter({id, *self.applied, *self.changed}.__contains__, enriching.pending()), Summary())

    def others(self, id: str) -> list[str]:
        """The records that changed beside this one."""
        return [other for other in dict.fromkeys(self.applied + self.changed) if other != id]

    def _set_values(
        self, entry: Entry, document: Document, schema: Schema, values: Mapping[str, str], *, accept: bool
    ) -> None:
        start = starting_point(self.store, self.settings, entry, document, schema)
        if accept:
            raw = start.notes.get("raw", {})  # As they were before validation, which must not run twice on them.
            entry.fixed = {path: raw.get(path, value_at(start.fields, path)) for path in schema.fields} | entry.fixed
        hints = hints_for(self.store, entry, schema, self.settings, start)
        vouched = _confirmed(schema, start) if accept else start
        reading, typed = extract.correct(document, schema, vouched, dict(values), hints)
        entry.fixed |= typed
        adopt(entry, schema, reading)
        contradictions.withdraw(self.store, entry.id, values)
        for field in (schema.fields[path] for path in values if path in schema.fields):
            if field.kind == "text":
                spellings.learn(self.store, entry, field, start)
            if entry.fixed[field.path] is None and value_at(start.fields, field.path) is not None and not field.item:
                self._note_cleared(entry, field.path, start)

    def _note_cleared(self, entry: Entry, path: str, start: Reading) -> None:
        """A value under its own caption was read rightly, so clearing it teaches nothing until it is applied to all."""
        if path in start.evidence and "labels" in start.evidence[path]["by"]:
            entry.reading.notes["cleared"] = [other for other in entry.reading.notes["cleared"] if other != path]
        if path not in _doubted(start):
            contradictions.propose_empty(self.store, entry, path)

    def _teach(self, entry: Entry, document: Document, schema: Schema, before: dict[str, Any]) -> None:
        """`before` gains the layout as it was, for undoing."""
        data = _registry(self.store, self.settings, schema).learn(entry, document, schema)
        if layout := entry.reading.layout:
            before["layout"] = [schema.name, layout, data]
            self.layouts.add(layout)
            announce(self.store)

    def _take(self, entry: Entry, schema: Schema, proposals: list[Proposal], *, of: str) -> None:
        """Only an emptied field becomes a person's value. Nobody has seen the others on this record's page."""
        before, old, document = _state(entry), entry.reading, document_of(self.store, entry)
        reading = deepcopy(old)
        for path, value, evidence in (each for each in proposals if each.value is not None):
            put_at(reading.fields, path, value)
            reading.notes.get("raw", {}).pop(path, None)
            reading.evidence |= {path: evidence} if evidence else {}
        emptied = {each.path: "" for each in proposals if each.value is None}
        hints = hints_for(self.store, entry, schema, self.settings, reading)
        reading, typed = extract.correct(document, schema, reading, emptied, hints)
        entry.fixed |= typed
        adopt(entry, schema, reading)
        self._save(entry, "siblings", exported.changed_values(schema, old, reading), before, of=of)
        self.applied.append(entry.id)

    def _stale(self, schema: Schema, id: str) -> Iterator[str]:
        for accepted in (False, True):  # A person is waiting for the queued ones.
            yield from layouts.stale_ids(self.store, schema.name, self.layouts, id, accepted=accepted)

    def _reread(self, schema: Schema, ids: Iterable[str], *, cause: str) -> None:
        """A record that would now need the model stays stale, for the next run."""
        registry = _registry(self.store, self.settings, schema)
        for entry in filter(None, map(self.store.entry, ids)):
            if not entry.stale or entry.rejected or entry.schema != schema.name:
                continue  # It was saved since it was listed.
            if entry.reading.notes.get("unsorted"):
                continue  # It may be no document of this schema, whatever its layout has learned.
            document = document_of(self.store, entry)
            outcome = _by_rules(self.store, entry, document, schema, self.settings, registry)
            with self.store.transaction():
                if self.store.revision(entry.id) == entry.revision:
                    self._keep(entry, document, schema, outcome, edits.last(self.store, cause))

    def _keep(self, entry: Entry, document: Document, schema: Schema, outcome: Outcome, edit: int | None) -> None:
        """A record that this very edit let through is in no export yet, so it may still change.

        So may one that an edit let through which has been undone.
        """
        before, old = (entry.status, entry.reading.fields), entry.reading
        undone = not entry.fixed and edits.is_undone(self.store, old.notes.get("released_by"))
        spellings.apply(self.store, schema, entry, outcome.reading)
        entry.stale = outcome.open
        protected = not (undone or entry.id in self.changed) and exported.is_protected(self.store, entry, schema)
        if not (protected and exported.keep_row(self.store, entry, schema, outcome.reading)):
            adopt(entry, schema, outcome.reading, waiting(entry, document, outcome.reading, self.settings))
            entry.stale = outcome.open
            if edit and not protected and entry.verdict == "accepted":
                entry.reading.notes["released_by"] = edit
            self.changed += self.holds.save(entry, schema)
            if undone:
                exported.note_change(self.store, entry, schema, old)
            self.changed += [entry.id] * ((entry.status, entry.reading.fields) != before)

    def _unlearn(self, name: str, layout: str, data: str | None) -> None:
        """Put the layout back as it was, and teach it again what people's other corrections still say."""
        self.schema = schema = stored_schema(self.store, name, self.given)
        drop_layout(self.store, name, layout)
        if data:
            layouts.save(self.store, name, layout, data)
        registry = _registry(self.store, self.settings, schema)
        for other in filter(None, map(self.store.entry, layouts.corrected_ids(self.store, name, layout))):
            registry.learn(other, document_of(self.store, other), schema)
        layouts.mark_stale(self.store, name, layout)
        self.layouts.add(layout)

    def _save(
        self, entry: Entry, action: str, changes: dict[str, Any], before: dict[str, Any] | None, **details: Any
    ) -> None:
        # The edit comes first, as comparing reads the history.
        edits.add(self.store, entry.id, self.who, action, changes, before, **details)
        self.changed += self.holds.save(entry, self.schema)

    def _switch_schema(self, entry: Entry, schema: Schema) -> Schema:
        """Make the entry ready to be read as this schema, which the store need not know yet."""
        if schema.name not in self.store.schema_names():
            keep_schemas(self.store, [schema])
        if entry.schema not in (None, schema.name):
            vars(entry).update(vars(as_unread(entry)))
        self.schema = schema
        return schema

    def _schema_of(self, entry: Entry) -> Schema:
        names = [entry.schema] if entry.schema else [schema.name for schema in self.given] or self.store.get("schemas")
        if len(names) > 1:
            raise UsageError(f"{entry.source} was skipped. Say what it is with --schema {' or '.join(names)}.")
        if names[0] not in self.store.schema_names():
            raise UsageError(f"{self.store.out} has no schema {names[0]}. Run `rowmill extract` with it first.")
        self.schema = stored_schema(self.store, names[0], self.given)
        duplicates.keep_roles(self.store, self.schema)  # No run may have been made since an upgrade.
        return self.schema


def _doubted(reading: Reading) -> set[str]:
    return {problem["field"] for problem in reading.problems if problem["field"] and "hold" not in problem}


def _confirmed(schema: Schema, reading: Reading) -> Reading:
    """With a person as the witness of each value that was doubted or is unproved, as if they had typed it."""
    evidence = deepcopy(reading.evidence)
    for path, seen in evidence.items():
        seen["confidence"] = 1
        field = schema.core.fields.get(path)
        if field and not field.item and _UNPROVED.issuperset(seen["by"]):
            seen["by"] = ["person", *seen["by"]]
    for path in _doubted(reading) & evidence.keys():
        evidence[path]["by"] = ["person"]
    return replace(reading, evidence=evidence)


def _state(entry: Entry) -> dict[str, Any]:
    return {name: value for name, value in asdict(entry).items() if name in (*_UNDONE, "reading")}


def _registry(store: Store, settings: Settings, schema: Schema) -> Registry:
    return Registry(store, [schema.name] if settings.layouts else [])


def _by_rules(
    store: Store, entry: Entry, document: Document, schema: Schema, settings: Settings, registry: Registry
) -> Outcome:
    registry.refresh()
    job = Job(document, [schema], hints_for(store, entry, schema, settings, entry.reading), schema)
    return process(job, registry.layouts, None)
