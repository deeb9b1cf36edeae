"""One record for the page: its form, its words, its pictures and the values that can be pointed at."""

import re
import threading
from contextlib import suppress
from typing import Any

from pipeline.document import Box, Cell, Page, Span
from pipeline.errors import UnreadableError
from pipeline.extract import candidates
from pipeline.extract.validation import flatten, plain
from pipeline.read import render
from pipeline.review.drafts import balancing_values, preview
from pipeline.review.workspace import MissingError, OpenRecord, Workspace, entry_of
from pipeline.schema import Field
from pipeline.store import Entry, Store, files
from pipeline.store import review as queries

_UNPARSED = ("text", "bool", "choice", "list", "object")
_PICTURES_KEPT = 16


def record_view(workspace: Workspace, id: str, chosen: str | None = None) -> dict[str, Any]:
    with workspace.open() as (store, settings), store.transaction(write=False):
        entry = entry_of(store, id)
        view = {name: getattr(entry, name) for name in ("id", "source", "status", "revision", "rejected")} | {
            "notices": [] if entry.status not in ("failed", "skipped") else entry.reading.problems,
            "history": store.history(id),
            "undoable": queries.can_undo(store, id),
            "schemas": [] if entry.schema or entry.verdict == "failed" else store.schema_names(),
        }
        if entry.verdict == "failed":
            empty: dict[str, Any] = {"problems": [], "warnings": [], "errors": [], "sums": [], "typed": {}}
            return view | {"schema": None, "pages": [], "fields": [], "values": {}, "evidence": {}, "verdict": empty}
        record = workspace.open_record(store, settings, entry, chosen)
        return view | {
            "schema": record.schema.name,
            "pages": [_page(page) for page in record.document.pages],
            "fields": [_field(field) for field in record.schema.fields.values()],
            "values": record.values(record.reading),
            "evidence": record.reading.evidence,
            "verdict": preview(record, {}),
            "duplicate": _duplicate(store, entry, record),
        }


def choices(record: OpenRecord, path: str) -> dict[str, Any]:
    """`likely` is what the keyboard goes through. `printed` is every place where a click means a whole value."""
    if (field := record.schema.field(path)) is None:
        raise MissingError(f"{record.schema.name} has no field {path}.")
    likely = candidates(record.document, record.schema, path, record.hints)
    if likely and field.kind == "number":  # What mends an equation, then what is written like the likeliest.
        balancing, places = balancing_values(record, path), _decimals(likely[0])
        likely.sort(key=lambda span: (balancing.isdisjoint(span.values), _decimals(span) != places))
    printed = [] if field.kind in _UNPARSED else record.index.spans(field.kind)
    return {
        "likely": [
            _place(span) | {"value": plain(field, value)} | ({"text": str(value)} if len(span.values) > 1 else {})
            for span in likely
            for value in span.values
        ],
        "printed": [_place(span) for span in (*likely, *printed)],
    }


class PageImages:
    """The last few are kept, so that the page can ask for the next document's ahead of time."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._lock = workspace, threading.Lock()  # PDFium takes one thread at a time.
        self._kept: dict[tuple[object, ...], bytes] = {}

    def get(self, id: str, number: int, size: int) -> bytes | None:
        """None where the page has no picture, or the file is gone, changed or locked."""
        with self._workspace.open() as (store, settings):
            entry, document = entry_of(store, id), store.document(id)
            page = next((page for page in (document.pages if document else ()) if page.number == number), None)
            if page is None:
                raise MissingError(f"{entry.source} has no page {number}.")
            key = (id, number, page.angle, size)
            with self._lock, suppress(UnreadableError):
                if key not in self._kept and (data := files.original(store, entry)):
                    picture = render(data, entry.name, entry.part, page, settings, size=size)
                    self._kept = dict([*self._kept.items(), (key, picture or b"")][-_PICTURES_KEPT:])
            return self._kept.get(key) or None


def _field(field: Field) -> dict[str, Any]:
    return {
        "path": field.path,
        "kind": field.kind,
        "description": field.description,
        "choices": ["true", "false"] if field.kind == "bool" else [str(choice) for choice in field.choices],
        "columns": [_field(leaf) for leaf in field.item.leaves] if field.item else None,
    }


def _page(page: Page) -> dict[str, Any]:
    lines = [[_words(cell) for cell in line] for line in page.lines]
    return {"number": page.number, "pictured": page.origin != "text", "lines": lines}


def _words(cell: Cell) -> list[tuple[str, list[float]]]:
    return [(word[0], _rounded(cell.slice(*word.span()))) for word in re.finditer("[^ ]+", cell.text)]


def _decimals(span: Span) -> int:
    return len(str(span.value).partition(".")[2])


def _place(span: Span) -> dict[str, Any]:
    return {"text": span.text, "page": span.page, "box": _rounded(span.box)}


def _rounded(box: Box) -> list[float]:
    return [round(edge, 6) for edge in box]


def _duplicate(store: Store, entry: Entry, record: OpenRecord) -> dict[str, Any] | None:
    """The record with the same key, and its values where they differ."""
    if (other := store.entry(entry.duplicate_of or entry.clash or "")) is None:
        return None
    ours, theirs = (flatten(record.schema.root, each.reading.fields) for each in (entry, other))
    differs = {path: value for path, value in theirs.items() if value != ours[path] and not isinstance(value, list)}
    return {"id": other.id, "source": other.source, "differs": differs}
