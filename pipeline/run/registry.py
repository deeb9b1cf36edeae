"""The layouts that an OUT knows."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import orjson

from pipeline.document import Document
from pipeline.errors import UsageError
from pipeline.schema import Schema
from pipeline.store import Entry, Store
from pipeline.store import layouts as stored_layouts
from pipeline.store.database import to_json

if TYPE_CHECKING:
    from pipeline.extract import Layouts

Excerpt = tuple[tuple[str, str, bytes], ...]
"""The schema, id and data of each layout that one document matches."""


class Registry:
    """Layouts in memory, kept in step with the store, which a person's correction may change at any moment."""

    def __init__(self, store: Store, names: Iterable[str]) -> None:
        self._store, self._names = store, list(names)
        self._loaded: int | None = None
        self.layouts: dict[str, Layouts] = {}
        self.generation = 0
        """Rises when readings that are under way may rest on a rule that no longer holds."""
        self.changes = 0
        """Rises with every change to a layout."""
        self._excerpts: dict[tuple[str, str], bytes] = {}

    def refresh(self) -> None:
        if (saved := self._store.get("layouts", 0)) != self._loaded:
            self.layouts = {name: load_layouts(self._store, name) for name in self._names}
            self._loaded, self.generation = saved, self.generation + 1
            self._excerpts, self.changes = {}, self.changes + 1

    def excerpt(self, document: Document) -> Excerpt:
        """All of the layouts that reading this document depends on."""
        self.refresh()
        found = [(name, layout.id) for name, layouts in self.layouts.items() if (layout := layouts.match(document))]
        for name, id in found:
            if (name, id) not in self._excerpts:
                self._excerpts[name, id] = orjson.dumps(self.layouts[name].dump(id))
        return tuple((*key, self._excerpts[key]) for key in found)

    def learn(self, entry: Entry, document: Document, schema: Schema, *, marks_only: bool = False) -> str | None:
        """Learn from the entry's reading, in the caller's transaction. Gives the layout's stored data from before."""
        self.refresh()
        if (layouts := self.layouts.get(schema.name)) is None:
            return None
        if (lesson := layouts.learn(document, schema, entry.reading, marks_only=marks_only)) is None:
            return None
        where = schema.name, lesson.layout
        before = stored_layouts.load(self._store, *where)
        if lesson.changed or lesson.reread:
            data = layouts.dump(lesson.layout)
            stored_layouts.save(self._store, *where, to_json(data))
            self._excerpts[where], self.changes = orjson.dumps(data), self.changes + 1
        if lesson.reread:
            stored_layouts.mark_stale(self._store, *where)
            self.generation += 1
        return before


def load_layouts(store: Store, schema: str) -> "Layouts":
    from pipeline.extract import Layouts

    return Layouts((id, orjson.loads(data)) for id, data in stored_layouts.load_all(store, schema))


def announce(store: Store) -> None:
    """Have a run that is going on load the layouts again before it uses or stores one."""
    store.put("layouts", store.get("layouts", 0) + 1)


def drop_layout(store: Store, schema: str, layout: str) -> None:
    stored_layouts.delete(store, schema, layout)
    announce(store)


def find_layout(store: Store, start: str) -> tuple[str, str]:
    """The schema and id of the layout whose id is, or starts with, what a person typed. `SCHEMA/ID` is exact."""
    found = stored_layouts.matching(store, start)
    found = [row for row in found if row[1] == start] or found
    if not found:
        raise UsageError(f"There is no layout {start} in {store.out}. `rowmill layouts` shows the ids.")
    if len(found) > 1:
        raise UsageError(f"{len(found)} layouts start with {start}. Give one in full, as {'/'.join(found[0])}.")
    return found[0]


def forget_layout(store: Store, schema: str, layout: str) -> None:
    """The next run reads its records again."""
    with store.transaction():
        drop_layout(store, schema, layout)
        stored_layouts.mark_stale(store, schema, layout)
