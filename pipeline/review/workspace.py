"""The OUT under review, and a record of it as a person is shown it."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pipeline import values
from pipeline.document import Document
from pipeline.errors import UsageError
from pipeline.extract import Hints
from pipeline.extract.index.spans import DocumentIndex
from pipeline.extract.validation import raw_values
from pipeline.record import Reading
from pipeline.run.edit.edits import as_unread, document_of, starting_point
from pipeline.run.options import load_schemas, opened
from pipeline.run.process.processor import hints_for
from pipeline.run.stored_schemas import stored_schema
from pipeline.schema import BUILT_IN, Schema, load_schema
from pipeline.settings import Settings
from pipeline.store import Entry, Store


class MissingError(UsageError):
    """The store holds no such thing."""


@dataclass
class OpenRecord:
    """What a correction of a record would start from."""

    document: Document
    schema: Schema
    reading: Reading
    hints: Hints
    released: Sequence[str]
    """The keys of the holds and objections that a person has released."""

    @cached_property
    def index(self) -> DocumentIndex:
        return DocumentIndex(self.document, values.conventions(self.document.text, self.hints.locale))

    def values(self, reading: Reading) -> dict[str, Any]:
        """By path, as they were before the schema's validators ran. These are what accepting confirms."""
        return raw_values(self.schema, reading)


class Workspace:
    """`specs` and `options` are the command's. Each request opens the store for itself."""

    def __init__(self, out: Path | None, specs: Sequence[str] = (), options: Mapping[str, Any] = {}) -> None:
        self.specs, self.options, self.given = list(specs), dict(options), load_schemas(specs)
        with opened(out, options) as (store, _):
            self.out = store.out

    def open(self) -> AbstractContextManager[tuple[Store, Settings]]:
        return opened(self.out, self.options)

    def add_password(self, password: str) -> None:
        """For as long as the page is served. It is written nowhere."""
        with self.open() as (_, settings):
            self.options["password"] = [*(known.get_secret_value() for known in settings.password), password]

    def schema_of(self, store: Store, entry: Entry, chosen: str | None) -> Schema:
        """The one that a person chose, else the record's own, else the last run's first."""
        stored = store.schema_names()
        name = chosen or entry.schema or next(iter(store.get("schemas", [])), stored[0])
        if name not in (names := schema_names(store)):
            raise MissingError(f"{self.out} has no schema {name}. Choose one of {', '.join(names)}.")
        return stored_schema(store, name, self.given) if name in stored else load_schema(name)

    def open_record(self, store: Store, settings: Settings, entry: Entry, chosen: str | None) -> OpenRecord:
        document, schema = document_of(store, entry), self.schema_of(store, entry, chosen)
        if entry.schema not in (None, schema.name):
            entry = as_unread(entry)
        reading = starting_point(store, settings, entry, document, schema)
        # Holds are no doubts about the values, and have a notice of their own.
        reading = replace(reading, problems=[problem for problem in reading.problems if "hold" not in problem])
        hints = hints_for(store, entry, schema, settings, reading)
        return OpenRecord(document, schema, reading, hints, entry.released)


def schema_names(store: Store) -> list[str]:
    """What a record may be read as: the schemas that this OUT has used, and then the other built-in ones."""
    return list(dict.fromkeys([*store.schema_names(), *sorted(file.stem for file in BUILT_IN.glob("[!_]*.py"))]))


def entry_of(store: Store, id: str) -> Entry:
    if (entry := store.entry(id)) is None:
        raise MissingError(f"There is no record {id} in {store.out}. It may have been forgotten; choose another.")
    return entry
