"""Find accepted records by their values. Fields are indexed from the first time that a hold searches by them."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic_core import to_jsonable_python

from pipeline.errors import SchemaError
from pipeline.record import value_at
from pipeline.run.process.differences import comparable
from pipeline.schema import Schema
from pipeline.store import Store, changes, holds
from pipeline.store.entry import fingerprint

Kinds = dict[str, str]
"""The fields of one index: each path with its kind."""


def topic_of(store: Store, schema: Schema, equal: Mapping[str, object]) -> str | None:
    """What `holds.matches` finds these values under. None if a value is empty."""
    fields = {path: schema.fields.get(path) for path in sorted(equal)}
    if not fields or not all(field and not field.item for field in fields.values()):
        usable = ", ".join(path for path, field in schema.fields.items() if not field.item)
        raise SchemaError(f"To find a record of {schema.model.__name__}, give one or more of {usable}.")
    kinds: Kinds = {path: field.kind for path, field in fields.items() if field}
    update(store)
    indexes = store.get("holds:indexes", {})
    if kinds not in indexes.setdefault(schema.model.__name__, []):
        indexes[schema.model.__name__].append(kinds)
        store.put("holds:indexes", indexes)
        store.put("holds:indexed", changes.cursor(store))
        for name in holds.schemas_of(store, schema.model.__name__):
            holds.add_matches(store, _matches(store, name, schema.model.__name__, [kinds], 0))
    return _topic(schema.model.__name__, kinds, to_jsonable_python(equal))


def update(store: Store) -> None:
    """Bring the indexes up to date, which makes due the holds that looked for a record that came, changed or went."""
    since, now = store.get("holds:indexed"), changes.cursor(store)
    if since in (None, now):
        return
    holds.drop_matches(store, since)
    for model, indexes in store.get("holds:indexes").items():
        for name in holds.schemas_of(store, model):
            holds.add_matches(store, _matches(store, name, model, indexes, since))
    store.put("holds:indexed", now)


def _matches(store: Store, name: str, model: str, indexes: list[Kinds], since: int) -> Iterator[tuple[str, int]]:
    for n, fields in holds.accepted_values(store, name, since):
        for kinds in indexes:
            if topic := _topic(model, kinds, {path: value_at(fields, path) for path in kinds}):
                yield topic, n


def _topic(model: str, kinds: Kinds, values: Mapping[str, Any]) -> str | None:
    texts = [comparable(values[path], kind) for path, kind in kinds.items()]
    return fingerprint(model, kinds, texts) if all(texts) else None
