"""Judge waiting records again, with no model, once the weights or `min_confidence` have changed."""

from collections.abc import Callable, Collection
from dataclasses import replace

from pipeline.record import MIN_CONFIDENCE
from pipeline.run.holds.checker import Holds, is_well_read
from pipeline.run.process import spellings
from pipeline.run.process.processor import adopt, hints_for, waiting
from pipeline.run.process.stages import Job, process
from pipeline.run.registry import Registry, announce
from pipeline.schema import Schema
from pipeline.settings import Settings
from pipeline.store import Entry, Store, learning
from pipeline.store.entry import fingerprint


def standard(store: Store, settings: Settings, schema: Schema) -> str:
    """Stands for the weights and the bar that a record would be judged by now."""
    return fingerprint(settings.min_confidence, learning.bases(store, schema.name))


def rejudge(
    store: Store,
    settings: Settings,
    schema: Schema,
    *,
    skip: Collection[str] = (),
    limit: int | None = None,
    in_time: Callable[[], bool] = lambda: True,
) -> list[str]:
    """Gives the records whose values or state changed. Accepted and held ones are left alone."""
    now, name = standard(store, settings, schema), f"judged:{schema.name}"
    if store.get(name, fingerprint(MIN_CONFIDENCE, {})) == now:
        return []
    ids = [id for id in learning.waiting(store, schema.name, schema.version) if id not in skip]
    holds, registry = Holds(store, settings), Registry(store, [schema.name] if settings.layouts else [])
    changed = []
    for count, entry in enumerate(filter(None, map(store.entry, ids))):
        if count == limit or not in_time():
            now = "unfinished"
            break
        changed += _judge(holds, registry, schema, entry)
    with store.transaction():
        store.put(name, now)
        if changed:  # They may have taught their layouts.
            announce(store)
    return changed


def _judge(holds: Holds, registry: Registry, schema: Schema, entry: Entry) -> list[str]:
    """The judgement is dropped if it has a new question for the model: a better scorer must not cost more calls."""
    store, settings = holds.store, holds.settings
    old, document = replace(entry), store.document(entry.id)
    if document is None or is_well_read(entry) or old.reading.notes.get("unsorted"):
        return []
    registry.refresh()
    hints = hints_for(store, entry, schema, settings, entry.reading)
    outcome = process(Job(document, [schema], hints, schema, max_rows=settings.max_rows), registry.layouts, None)
    was_open = bool(old.reading.notes.get("open"))
    if outcome.crashed or outcome.schema is None or (outcome.open and not was_open):
        return []
    if old.reading.notes.get("cover"):
        outcome.reading.notes["cover"] = True
    with store.transaction():
        if store.revision(entry.id) != entry.revision:
            return []
        spellings.apply(store, schema, entry, outcome.reading)
        adopt(entry, schema, outcome.reading, waiting(entry, document, outcome.reading, settings))
        if was_open and not outcome.open:  # It has had no vote in its layout yet.
            registry.learn(entry, document, schema)
        if same := (entry.verdict, entry.reading.fields) == (old.verdict, old.reading.fields):
            entry.revision -= 1  # Someone who has it open sees what is stored, so their save must not be refused.
        others = holds.save(entry, schema)
    return others if same else [entry.id, *others]
