"""One record for the page: its form, its words, its pictures and the values that can be pointed at."""

import re
import threading
from contextlib import suppress
from decimal import Decimal
from typing import Any

from pipeline.document import Box, Cell, Page, Span
from pipeline.errors import UnreadableError
from pipeline.extract import Explanation, candidates, explain
from pipeline.extract.index.spans import distinct, finder
from pipeline.extract.validation import plain
from pipeline.read import render
from pipeline.review.comparison import compared_values
from pipeline.review.drafts import balancing_values, preview
from pipeline.review.effects import contradictions_of
from pipeline.review.messages import for_page, is_locked
from pipeline.review.workspace import MissingError, OpenRecord, Workspace, entry_of, schema_names
from pipeline.run.edit.edits import document_of
from pipeline.run.holds import releasable
from pipeline.run.registry import load_layouts
from pipeline.schema import Field
from pipeline.store import Entry, Store, contradictions, files, spot_checks
from pipeline.store import review as queries
from pipeline.values.typed import parse_typed, unmistakable

_UNPARSED = ("text", "bool", "choice", "list", "object")
_PICTURES_KEPT = 16
_UNREADABLE: dict[str, Any] = {
    "schema": None,
    "schemas": [],
    "pages": [],
    "fields": [],
    "holds": [],
    "values": {},
    "evidence": {},
    "verdict": {"problems": [], "warnings": [], "errors": [], "sums": [], "typed": {}},
}


def record_view(workspace: Workspace, id: str, chosen: str | None = None) -> dict[str, Any]:
    with workspace.open() as (store, settings), store.transaction(write=False):
        entry = entry_of(store, id)
        reasons = entry.reading.problems if entry.status in ("failed", "skipped") else []
        view = {name: getattr(entry, name) for name in ("id", "source", "status", "revision", "rejected")} | {
            "notices": [for_page(problem) for problem in reasons],
            "locked": entry.status == "failed" and any(map(is_locked, reasons)),
            "history": store.history(id),
            "spot_check": spot_checks.is_waiting(store, id),
            "undoable": queries.can_undo(store, id),
        }
        if not queries.has_document(store, id):
            return view | _UNREADABLE
        record = workspace.open_record(store, settings, entry, chosen)
        cause = contradictions.cause_of(store, id)
        return view | {
            "schema": record.schema.name,
            "schemas": schema_names(store),
            "pages": [_page(page) for page in record.document.pages],
            "fields": [_field(field) for field in record.schema.fields.values()],
            "values": record.values(record.reading),
            "evidence": record.reading.evidence,
            "confidence": record.reading.confidence,
            "verdict": preview(record, {}),
            "holds": list(releasable(entry, record.schema).values()),
            "contradicted": contradictions_of(store, cause) if cause else None,
            "duplicate": _duplicate(store, entry, record),
        }


def explanation(workspace: Workspace, id: str, chosen: str | None = None) -> Explanation:
    """As `rowmill explain` gives it, but for the schema that the page shows the record in."""
    with workspace.open() as (store, settings), store.transaction(write=False):
        record = workspace.open_record(store, settings, entry_of(store, id), chosen)
        layouts = load_layouts(store, record.schema.name) if settings.layouts else None
    return explain(record.document, record.schema, layouts, record.hints)


def choices(record: OpenRecord, path: str) -> dict[str, Any]:
    """`likely` is what the keyboard goes through. `printed` is every place where a click means a whole value."""
    if (field := record.schema.field(path)) is None:
        raise MissingError(f"{record.schema.name} has no field {path}.")
    likely = candidates(record.document, record.schema, path, record.hints)
    printed = [] if field.kind in _UNPARSED else record.index.spans(field.kind)
    if path not in record.schema.fields:
        likely = _own_row_first(record, path, [*likely, *printed])
    if field.kind in ("number", "integer"):
        balancing = balancing_values(record, path)
        likely, printed = (_whole_numbers(record, spans, balancing) for spans in ([*likely, *printed], printed))
        likely = _balancing_first(distinct(likely), balancing)
    return {
        "likely": [_candidate(record, field, span, value) for span in likely for value in span.values],
        "printed": [
            _candidate(record, field, span, span.value) if len(span.values) == 1 else _place(span)
            for span in (*likely, *printed)
        ],
    }


def _own_row_first(record: OpenRecord, path: str, spans: list[Span]) -> list[Span]:
    """For a cell: each value once, by its distance in lines from the cell, or else from another cell of its row."""
    evidence, row = record.reading.evidence, path.rpartition(".")[0]
    near = (evidence[at] for at in (path, *evidence) if at in evidence and at.rpartition(".")[0] == row)
    if (seen := next(((each["page"], each["box"]) for each in near if each["page"] and each["box"]), None)) is None:
        return distinct(spans)
    page, (_, top, right, bottom) = seen

    def distance(span: Span) -> tuple[int, int, float]:
        return abs(span.page - page), round(abs(span.box[1] - top) / ((bottom - top) or 1)), abs(span.box[2] - right)

    return distinct(sorted(spans, key=distance))


def _whole_numbers(record: OpenRecord, spans: list[Span], balancing: set[Decimal]) -> list[Span]:
    """Without the 057,36 of 48 057,36. A part that mends an equation stays: 2 150,00 may be a quantity and a price."""

    def is_part(span: Span) -> bool:
        others = record.index.within(span.place, "number")
        return any(o.start <= span.start and span.end <= o.end and len(o.text) > len(span.text) for o in others)

    return [span for span in spans if not is_part(span) or not balancing.isdisjoint(span.values)]


def _balancing_first(spans: list[Span], balancing: set[Decimal]) -> list[Span]:
    """What mends an equation, then what has as many decimals as the likeliest."""
    return sorted(spans, key=lambda span: (balancing.isdisjoint(span.values), _decimals(span) != _decimals(spans[0])))


def _candidate(record: OpenRecord, field: Field, span: Span, value: Any) -> dict[str, Any]:
    """Its `text` goes into the field: as it is printed, unless typing that would not give just this value."""
    kind = finder(field.kind)
    clear = kind in (*_UNPARSED, "identifier") or parse_typed(kind, span.text, record.index.conventions) == (value,)
    return _place(span) | {"value": plain(field, value), "text": span.text if clear else unmistakable(value)}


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
    """The record with the same key: its pages, and its values beside this one's."""
    other = store.entry(entry.duplicate_of or entry.clash or "")
    if other is None or other.schema != record.schema.name:
        return None
    return {
        "id": other.id,
        "source": other.source,
        "pages": [_page(page) for page in document_of(store, other).pages],
        "values": compared_values(record.schema, entry, other),
    }
