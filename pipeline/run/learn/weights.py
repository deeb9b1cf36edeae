"""Fit a schema's weights to the stored examples, and load them for reading."""

import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import orjson

from pipeline.extract.score import teaching
from pipeline.extract.score.examples import Example
from pipeline.extract.score.weights import Vector, Weights, group
from pipeline.schema import Field, Schema
from pipeline.store import Store, learning
from pipeline.store.database import to_json
from pipeline.store.entry import fingerprint
from pipeline.store.learning import StoredField

FEWEST_DOCUMENTS = 3
"""With fewer, nothing could outvote a careless verdict. Those teach their own layouts only."""
MOST_DOCUMENTS = 300
"""That one field's weights are fitted to, from all senders in turn. It bounds the time of a fit."""

_loaded: dict[str | None, Weights] = {}


class _Learned(dict[str, dict[str, Vector]]):
    """Weights by schema and path. They go to a worker with each document, so they are packed and unpacked once."""

    def __init__(self, packed: bytes) -> None:
        super().__init__(orjson.loads(zlib.decompress(packed)))
        self._packed = packed

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpacked, (self._packed,)


@lru_cache(maxsize=1)
def _unpacked(packed: bytes) -> _Learned:
    return _Learned(packed)


def load_weights(store: Store) -> Weights:
    """As they are now: a person's verdict may change them while a run goes on."""
    if (weights := _loaded.get(learning.weights_token(store))) is None:
        learned: dict[str, dict[str, Vector]] = {}
        with store.transaction(write=False):
            token = learning.weights_token(store)
            for schema, path, data in learning.all_weights(store):
                learned.setdefault(schema, {})[path] = orjson.loads(data)
        weights = Weights(_unpacked(zlib.compress(orjson.dumps(learned))))
        _loaded.clear()
        _loaded[token] = weights
    return weights


def stored_field(schema: Schema, field: Field) -> StoredField:
    """Examples apply for as long as the field keeps its path, its type and its categories."""
    return StoredField(schema.name, field.path, fingerprint(group(field), sorted(map(str, field.choices))))


def pack(examples: Sequence[Example]) -> bytes:
    return zlib.compress(orjson.dumps(list(map(tuple, examples))), 1)


def unpack(data: bytes) -> list[Example]:
    return [Example(*each) for each in orjson.loads(zlib.decompress(data))]


def fitted(schema: Schema, field: Field, documents: Sequence[tuple[str, Sequence[Example]]]) -> Mapping[str, float]:
    """What these documents, each as its sender and its examples, add to a field's shipped weights."""
    if len(documents) < FEWEST_DOCUMENTS:
        return {}
    examples = [(sender, each) for sender, some in documents for each in some]
    return teaching.learn(field, examples, Weights().start(schema, field))


def refit(store: Store, schema: Schema) -> None:
    """Fit the fields whose examples have changed. No lock is held meanwhile, so nobody waits for it."""
    known = learning.bases(store, schema.name)
    wanted = {path: basis for path, field in schema.fields.items() if (basis := _basis(store, schema, field))}
    for path in known.keys() - wanted.keys():
        with store.transaction():
            learning.delete_weights(store, schema.name, path)
    for path in (path for path in wanted if wanted[path] != known.get(path)):
        field = schema.fields[path]
        stored = learning.examples(store, stored_field(schema, field), MOST_DOCUMENTS)
        weights = fitted(schema, field, [(sender, unpack(data)) for sender, data in stored])
        with store.transaction():
            if _basis(store, schema, field) == wanted[path]:  # One of them may have been forgotten since.
                learning.save_weights(store, schema.name, path, wanted[path], to_json(weights))


def _basis(store: Store, schema: Schema, field: Field) -> str | None:
    """Stands for a field's examples and for the shipped weights that they add to. None without examples."""
    count, newest = learning.example_state(store, stored_field(schema, field))
    return fingerprint(count, newest, sorted(Weights().start(schema, field).items())) if count else None
