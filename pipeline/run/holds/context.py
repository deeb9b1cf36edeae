"""One record as its holds see it. What they look at is noted, so that they are run again when it changes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, cast

from pydantic import BaseModel

from pipeline.extract.validation import as_model, raw_values
from pipeline.run.holds import search
from pipeline.run.holds.files import DataFile, DataFiles
from pipeline.run.process.differences import comparable
from pipeline.schema import Schema, load_schema
from pipeline.schema.holds import M
from pipeline.store import Entry, Store, holds
from pipeline.store.holds import Before, FileQuery


@dataclass
class StoreContext:
    """A `HoldContext`, with what the built-in holds need beside."""

    store: Store
    entry: Entry
    schema: Schema
    own: list[str]
    before: Before
    files: DataFiles
    folder: Path = Path()
    """That of the hold that is running."""
    lookups: Mapping[str, Any] = field(default_factory=dict)
    topics: set[str] = field(default_factory=set)
    questions: list[FileQuery] = field(default_factory=list)

    def find(self, model: type[M], /, **equal: object) -> list[M]:
        schema = _schema_of(model)
        return [cast(M, instance(schema, other)) for other in self.others(schema, equal)]

    def rows(self, file: str | Path, /, **equal: object) -> list[dict[str, str]]:
        asked = {column.casefold(): comparable(value, "text") for column, value in equal.items()}
        return self._ask(file, asked).rows(asked)

    def text(self, file: str | Path, /) -> str:
        return self._ask(file, None).text

    def others(self, schema: Schema, equal: Mapping[str, object]) -> Iterator[Entry]:
        if topic := search.topic_of(self.store, schema, equal):
            self.topics.add(topic)
            ids = (id for id in holds.matches(self.store, topic) if id != self.entry.id)
            yield from filter(None, map(self.store.entry, ids))

    def _ask(self, name: str | Path, asked: dict[str, str] | None) -> DataFile:
        file = self.files.get(self.folder / Path(name).expanduser())
        self.questions.append(file.question(asked))
        self.topics.add(self.questions[-1].topic)
        return file


def instance(schema: Schema, entry: Entry) -> BaseModel:
    """The record as an object of its model."""
    return as_model(schema, raw_values(schema, entry.reading))


@cache
def _schema_of(model: type[BaseModel]) -> Schema:
    return load_schema(model)
