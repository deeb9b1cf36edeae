"""The rows of a `list[Model]` field, from the page's geometry."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pipeline.document import Document, Span
from pipeline.extract.witnesses.tables.columns import arranged
from pipeline.extract.witnesses.tables.grid import Column, Grid
from pipeline.extract.witnesses.tables.pieces import Words
from pipeline.extract.witnesses.tables.regions import Regions
from pipeline.extract.witnesses.tables.roles import assignments
from pipeline.extract.witnesses.tables.rows import NUMERIC, Rows
from pipeline.schema import Field
from pipeline.schema.markers import Product
from pipeline.values import Conventions

__all__ = ["Table", "find_tables", "name_columns"]

_words = lru_cache(maxsize=256)(Words)


@dataclass(frozen=True)
class Table:
    rows: list[dict[str, Span | None]]
    columns: dict[str, Any]
    """JSON for `find_tables`. Under "fields", each field's heading, or its column's place where it has none."""
    by: str
    """What fixed the roles: labels, sums, layout or model."""
    lines: set[int]


def find_tables(
    document: Document, field: Field, conventions: Conventions, *, columns: dict[str, Any] | None = None
) -> list[Table]:
    """A few distinct readings, best first."""
    item = field.item
    if item is None or item.kind != "object":
        return []
    given = {f.path: columns["fields"][f.path] for f in item.leaves if columns and f.path in columns.get("fields", ())}
    words = _words(item, tuple((path, name) for path, name in given.items() if isinstance(name, str)))
    product = next(iter(item.declared(Product)), None)
    if not (given or words.labels or product):
        return []
    figures = any(f.kind in NUMERIC and (f.required or product) for f in item.leaves)
    sheet = Regions(document, words, conventions, figures)
    ranked: list[tuple[float, bool, Table]] = []
    for grids in (sheet.headed, sheet.bare)[: 1 + figures]:
        for grid in arranged(sheet, grids()):
            for score, by, roles in assignments(sheet, grid, item, product, given):
                rows = Rows(sheet, grid, item, roles, product)
                names = {"fields": {path: _name(grid, column) for path, column in roles.items()}}
                for merit, summed, lines in rows.choices():
                    if summed or by:
                        source = (columns or {}).get("by", "layout") if given else by or "sums"
                        table = Table([rows.read(line) for line in lines], names, source, rows.taken(lines))
                        if by or _believable(table, ranked):
                            ranked.append((score + merit, summed, table))
        if any(summed for _, summed, _ in ranked):
            break
    distinct: dict[object, Table] = {}
    for *_, table in sorted(ranked, key=lambda entry: -entry[0]):
        places = tuple(span and (span.line, span.cell, span.start) for row in table.rows for span in row.values())
        distinct.setdefault(places, table)
    return list(distinct.values())[:8]


def _believable(table: Table, others: list[tuple[float, bool, Table]]) -> bool:
    """Some figures always add up. They are no table without words, or beside one that has headings and rows."""
    worded = any(char.isalpha() for span in table.rows[0].values() if span for char in span.text)
    return worded and not any(other.by == "labels" and len(other.rows) > 1 for *_, other in others)


def name_columns(
    document: Document,
    field: Field,
    conventions: Conventions,
    ask: Callable[[str, dict[str, Any]], dict[str, Any] | None],
) -> dict[str, Any] | None:
    """Ask once which column holds each field. The result is `columns` for `find_tables`."""
    item = field.item
    if item is None or item.kind != "object":
        return None
    figures = any(f.kind in NUMERIC and f.required for f in item.leaves)
    sheet = Regions(document, _words(item, ()), conventions, figures)
    grids = [grid for grid in arranged(sheet, sheet.headed(labelled=False)) if len(grid.filled) > 1]
    grids = grids or [grid for grid in arranged(sheet, sheet.bare()) if len(grid.sample) > 1 and len(grid.filled) > 1]
    offered: dict[str, str | int] = {}
    shown = []
    for grid in sorted(grids, key=lambda grid: -len(grid.sample) * len(grid.filled) ** 2)[:3]:
        shown.append("Table:")
        for column in (c for c in grid.columns if c.caption or c in grid.filled):
            name = _name(grid, column)
            offered[key := name if isinstance(name, str) else f"column {name + 1}"] = name
            cells = [column.cells[line][0].text[:40] for line in sorted(column.cells)[:2]]
            shown.append(f"{json.dumps(key, ensure_ascii=False)}: {json.dumps(cells, ensure_ascii=False)}")
    if not offered:
        return None
    wanted = [f"{f.path}: {f.description}" if f.description else f.path for f in item.leaves]
    question = f"Which column holds each field of {field.description or field.name}? Give null if none does."
    properties = {f.path: {"enum": [*offered, None]} for f in item.leaves}
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    answer = ask("\n".join([question, "Fields:", *wanted, *shown]), schema) or {}
    fields = {path: offered[str(answer[path])] for path in properties if str(answer.get(path)) in offered}
    return {"fields": fields, "by": "model"} if fields else None


def _name(grid: Grid, column: Column) -> str | int:
    if column.caption and sum(c.caption == column.caption for c in grid.filled) <= 1:
        return column.caption
    return sum(c.left < column.left for c in grid.filled)
