"""One question to the model: which column holds which field."""

import json
from collections.abc import Callable
from typing import Any

from pipeline.document import Document
from pipeline.extract.witnesses.tables.columns import arranged
from pipeline.extract.witnesses.tables.grid import Grid
from pipeline.extract.witnesses.tables.headings import headings_of
from pipeline.extract.witnesses.tables.regions import Regions
from pipeline.extract.witnesses.tables.repeats import Repeats, find_repeats
from pipeline.extract.witnesses.tables.rows import NUMERIC
from pipeline.schema import Field
from pipeline.values import Conventions

Ask = Callable[[str, dict[str, Any]], dict[str, Any] | None]

# The model reads slowly, so it is shown no more than tells the columns apart.
SHOWN_TABLES = 3
SHOWN_CELLS = 2
SHOWN_CHARACTERS = 40
LONGEST_HEADER = 120


def name_columns(document: Document, field: Field, conventions: Conventions, ask: Ask) -> dict[str, Any] | None:
    """The `columns` for `find_tables`, as the model names them."""
    item = field.item
    if item is None or item.kind != "object":
        return None
    offered, shown = _offer(document, item, conventions)
    if not offered:
        return None
    wanted = [f"{leaf.path}: {leaf.description}" if leaf.description else leaf.path for leaf in item.leaves]
    question = f"Which column holds each field of {field.description or field.name}? Give null if none does."
    properties = {leaf.path: {"enum": [*offered, None]} for leaf in item.leaves}
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    answer = ask("\n".join([question, "Fields:", *wanted, *shown]), schema) or {}
    fields = {path: offered[str(answer[path])] for path in properties if str(answer.get(path)) in offered}
    return {"fields": fields, "by": "model"} if fields else None


def likely_grids(document: Document, item: Field, conventions: Conventions) -> list[Grid]:
    """The largest few, whatever their headings say."""
    figures = any(leaf.kind in NUMERIC and leaf.required for leaf in item.leaves)
    regions = Regions(document, headings_of(item, ()), conventions, figures)
    grids = [grid for grid in arranged(regions, regions.headed(labelled=False)) if len(grid.filled) > 1]
    if not grids:
        grids = [grid for grid in arranged(regions, regions.bare()) if len(grid.sample) > 1 and len(grid.filled) > 1]
    return sorted(grids, key=lambda grid: -len(grid.sample) * len(grid.filled) ** 2)[:SHOWN_TABLES]


def _offer(document: Document, item: Field, conventions: Conventions) -> tuple[dict[str, str | int], list[str]]:
    """Each column's name by what the model is to call it, and the lines that show the columns to it."""
    grids, repeats = likely_grids(document, item, conventions), find_repeats(document, item, conventions)
    if repeats and all(grid.ragged and len(grid.filled) < len(repeats.columns) for grid in grids):
        return _offer_parts(document, repeats)
    return _offer_columns(grids)


def _offer_columns(grids: list[Grid]) -> tuple[dict[str, str | int], list[str]]:
    offered: dict[str, str | int] = {}
    shown = []
    for grid in grids:
        shown.append("Table:")
        for column in grid.columns:
            if not column.cells or not (column.caption or column in grid.filled):
                continue
            name = grid.name(column)
            key = name if isinstance(name, str) else f"column {name + 1}"
            offered[key] = name
            shown.append(_shown(key, [column.cells[line][0].text for line in sorted(column.cells)]))
    return offered, shown


def _offer_parts(document: Document, repeats: Repeats) -> tuple[dict[str, str | int], list[str]]:
    """The lines above the first row may be its headings."""
    first, height = min(repeats.lines), len({span.line for span in repeats.rows[0]})
    above = " ".join(line.text for line in document.lines[max(first - height, 0) : first])
    shown = [_shown(name, [span.text for span in spans]) for name, spans in repeats.columns.items()]
    return {name: name for name in repeats.columns}, [f"Table: {above[:LONGEST_HEADER]}", *shown]


def _shown(name: str, cells: list[str]) -> str:
    some = [cell[:SHOWN_CHARACTERS] for cell in cells[:SHOWN_CELLS]]
    return f"{json.dumps(name, ensure_ascii=False)}: {json.dumps(some, ensure_ascii=False)}"
