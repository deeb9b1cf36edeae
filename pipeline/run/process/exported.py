"""An exported row keeps its values when its document is read again. What contradicts them is listed for a person."""

from copy import deepcopy

from pipeline.record import Reading, Usage, value_at
from pipeline.run.process import duplicates
from pipeline.run.process.differences import Changes, put_at, unchanged
from pipeline.run.process.matching import set_keys
from pipeline.schema import Schema
from pipeline.schema.load import is_built_in
from pipeline.store import Entry, Store, contradictions, edits, keys, schemas
from pipeline.store.contradictions import Proposal


def note_upgrade(store: Store, schema: Schema) -> None:
    """Call it before the schema is stored. A new version that the user did not write came with Rowmill."""
    if schema.name in store.schema_names() and (old := schemas.load(store, schema.name)).version != schema.version:
        ours = is_built_in(schema.path) or (schema.source and schema.source == old.source)
        store.put(f"upgraded:{schema.name}", [*store.get(f"upgraded:{schema.name}", []), old.version] if ours else [])


def is_protected(store: Store, entry: Entry, schema: Schema) -> bool:
    """It is a row, or the duplicate that would take a row's place, and the user has not changed its schema since."""
    same_schema = entry.version == schema.version or entry.version in store.get(f"upgraded:{schema.name}", [])
    return entry.schema == schema.name and same_schema and keys.has_passed(store, entry.id)


def keep_row(store: Store, entry: Entry, schema: Schema, reading: Reading, packed: bytes | None = None) -> bool:
    """Store a protected entry with the values that it has. False, and nothing is saved, if the reading agrees."""
    changes = changed_values(schema, entry.reading, reading)
    if not (changes or reading.problems):
        contradictions.replace(store, entry.id, [])
        return False
    sure = [path for path in _sure_paths(schema, reading) if path not in entry.fixed]
    if entry.version != schema.version:
        # Extras are found from the other values, so they would not fit a row that keeps different ones.
        new = [path for path in sure if path not in changes and not (changes and schema.fields[path].extra)]
        _add_new_fields(entry.reading, schema, reading, new)
        entry.version = schema.version
        set_keys(entry, schema)
        keys.save_keys(store, entry)
    vars(entry.reading).update({name: getattr(reading, name) for name in vars(Usage())})
    if reading.notes.get("answers") and "basis" in reading.notes:
        entry.reading.notes.update({"answers": reading.notes["answers"], "basis": reading.notes["basis"]})
    entry.verdict = "accepted"
    duplicates.save(store, entry, packed)
    proposals = [Proposal(path, changes[path][1], reading.evidence.get(path)) for path in sure if path in changes]
    contradictions.replace(store, entry.id, proposals)
    return True


def note_change(store: Store, entry: Entry, schema: Schema | None, before: Reading) -> None:
    """Add to the history of an exported record that was read anew at the user's wish, if its row changed or went."""
    changes = changed_values(schema, before, entry.reading) if schema else {}
    if changes or entry.status != "accepted":
        action = "read again" if entry.status == "accepted" else f"read again, now {entry.status}"
        edits.add(store, entry.id, "rowmill", action, changes, None)
    contradictions.replace(store, entry.id, [])


def changed_values(schema: Schema, old: Reading, new: Reading) -> Changes:
    """Of the fields that the old reading has."""
    pairs = {
        field: [value_at(old.fields, path), value_at(new.fields, path)]
        for path, field in schema.fields.items()
        if path.partition(".")[0] in old.fields
    }
    return {field.path: pair for field, pair in pairs.items() if not unchanged(field, *pair)}


def _sure_paths(schema: Schema, reading: Reading) -> list[str]:
    """In a reading with problems, a field that nothing was found for may only be waiting for the model."""
    doubted = {(problem["field"] or "").partition(".")[0] for problem in reading.problems}
    found = (path for path in schema.fields if path in reading.evidence or not reading.problems)
    return [path for path in found if path.partition(".")[0] not in doubted]


def _add_new_fields(own: Reading, schema: Schema, reading: Reading, paths: list[str]) -> None:
    """Give a reading the schema's present columns. New ones are empty, unless they are among `paths`."""
    own.fields = {field.path: own.fields.get(field.path, [] if field.item else None) for field in schema.columns}
    for path in paths:
        if (value := value_at(reading.fields, path)) is not None:
            put_at(own.fields, path, deepcopy(value))
            own.evidence = {at: seen for at, seen in reading.evidence.items() if at == path} | own.evidence
