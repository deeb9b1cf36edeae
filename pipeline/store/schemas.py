"""The schemas that an OUT has used."""

from collections.abc import Iterable
from typing import NamedTuple

from pipeline.store.database import Database


class StoredSchema(NamedTuple):
    name: str
    version: str
    source: str
    """Empty for a schema that was given as a Python class."""
    path: str
    model: str


def save(store: Database, schemas: Iterable[StoredSchema]) -> None:
    store.db.executemany("REPLACE INTO schemas VALUES (?, ?, ?, ?, ?)", schemas)


def load(store: Database, name: str) -> StoredSchema:
    query = "SELECT name, version, source, path, class FROM schemas WHERE name = ?"
    return StoredSchema(*store.db.execute(query, (name,)).fetchone())
