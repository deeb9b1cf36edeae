"""The rows of a `list[Model]` field, from the page's geometry."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import permutations
from typing import Any

from rapidfuzz import fuzz

from pipeline.document import Document, Span
from pipeline.extract.tables.grid import Column, Grid, Sheet
from pipeline.extract.tables.pieces import Words
from pipeline.extract.tables.rows import NUMERIC, Roles, Rows, number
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
    sheet = Sheet(document, words, conventions, figures)
    ranked: list[tuple[float, bool, Table]] = []
    for grids in (sheet.headed, sheet.bare)[: 1 + figures]:
        for grid in grids():
            for score, by, roles in _roles(sheet, grid, item, product, given):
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
    sheet = Sheet(document, _words(item, ()), conventions, figures)
    grids = [grid for grid in sheet.headed(labelled=False) if len(_filled(grid)) > 1]
    grids = grids or [grid for grid in sheet.bare() if len(grid.sample) > 1 and len(_filled(grid)) > 1]
    offered: dict[str, str | int] = {}
    shown = []
    for grid in sorted(grids, key=lambda grid: -len(grid.sample) * len(_filled(grid)) ** 2)[:3]:
        shown.append("Table:")
        for column in (c for c in grid.columns if c.caption or c in _filled(grid)):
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


def _filled(grid: Grid) -> list[Column]:
    return [c for c in grid.columns if any(line in c.cells for line in grid.sample)]


def _name(grid: Grid, column: Column) -> str | int:
    if column.caption and sum(c.caption == column.caption for c in _filled(grid)) <= 1:
        return column.caption
    return sum(c.left < column.left for c in _filled(grid))


def _roles(
    sheet: Sheet, grid: Grid, item: Field, product: Product | None, given: dict[str, Any]
) -> Iterator[tuple[float, str, Roles]]:
    """Ways to give each field a column, with a score and what speaks for it. Nothing may, and then a sum must."""
    filled = _filled(grid)
    values = {c: [number(c.cells.get(line)) for line in grid.sample] for c in grid.columns}
    share = {c: sum(value is not None for value in values[c]) / len(grid.sample) for c in grid.columns}
    letters = {c: sum(x.isalpha() for r in grid.body[:40] for p in c.cells.get(r, ()) for x in p.text) for c in values}

    def label(path: str, column: Column) -> float:
        if isinstance(given.get(path), int):
            return 3.0 if column in filled[given[path] :][:1] else -9.0
        if path in given:
            alike = fuzz.ratio(given[path], column.caption)
            return 2 + alike / 50 if alike >= 80 or fuzz.token_set_ratio(given[path], column.caption) == 100 else -9.0
        return sheet.words.scores(column.caption, True).get(path, 0.0)

    starts: list[tuple[float, str, Roles]] = [(0.0, "", {})]
    if product:
        starts = []
        numeric = [c for c in filled if share[c]][-8:]
        text = max(grid.columns, key=letters.__getitem__).left
        for target in (c for c in numeric if share[c] >= 0.5 and label(product.equals, c) >= 0):
            roles, proof = _terms(product, target, text, [c for c in numeric if c is not target], values, label)
            score = 4 * proof + share[target] + 0.1 * numeric.index(target) + sum(map(label, roles, roles.values()))
            if proof or label(product.equals, target) or target in numeric[-2:]:
                starts.append((score, "sums" if proof > 0.5 else "", roles))
        starts.sort(key=lambda start: -start[0])
        terms = [
            column for _, by, roles in starts[:1] if by for path, column in roles.items() if path != product.equals
        ]
        starts = [start for start in starts if start[2][product.equals] not in terms][:3]
    for score, by, roles in starts:
        rest = [f for f in item.leaves if not (product and f.path in (*product.terms, product.equals))]
        pairs = [(label(f.path, c), c in filled, letters[c], f.path, c) for f in rest for c in grid.columns]
        for weight, *_, path, column in sorted(pairs, key=lambda pair: (pair[0] > 0 and pair[1], pair[0], pair[2]))[
            ::-1
        ]:
            if weight > 0 and path not in roles and column not in roles.values():
                roles[path] = column
                score += weight
        missing = [f for f in item.leaves if f.required and f.path not in roles]
        free = [c for c in grid.columns if c not in roles.values() and letters[c]]
        if len(missing) == 1 and missing[0].kind == "text" and missing[0].path not in given and free and product:
            roles[missing.pop().path] = max(free, key=lambda c: (c in filled and share[c] < 0.5, letters[c]))
        named = sum(label(path, column) > 0 for path, column in roles.items())
        if not missing and (product or named > 1):
            sure = named > 1 and (not product or label(product.equals, roles[product.equals]) > 0)
            yield score, "labels" if sure else by, roles


def _terms(
    product: Product,
    target: Column,
    text: float,
    others: list[Column],
    values: dict[Column, list[Decimal | None]],
    label: Callable[[str, Column], float],
) -> tuple[Roles, float]:
    """The columns that best multiply to `target`, and the share of rows in which they do.

    Without a heading or a product, whole numbers between the main phrase (at `text`) and `target` are the first term.
    """
    best: tuple[float, Roles, float] = (0.0, {}, 0.0)
    for chosen in permutations([*others, *[None] * len(product.terms)], len(product.terms)):
        roles = {path: column for path, column in zip(product.terms, chosen, strict=True) if column}
        labels = [label(path, column) for path, column in roles.items()]
        proof = 0.0
        if None not in chosen:
            rows = zip(values[target], *(values[c] for c in roles.values()), strict=True)
            proof = sum(Rows.multiplies(terms, result) for result, *terms in rows) / len(values[target])
        first, last = chosen[0], chosen[-1]
        # Either order multiplies. The first term is usually a count: whole, and printed first.
        whole = first is not None and all(v is None or v == v.to_integral_value() for v in values[first])
        counted = (
            first
            and whole
            and text < first.left < target.left
            and [*roles.values()] == others[-1:]
            and 1 in values[first]
            and not first.caption
        )
        if not roles or (proof < 0.3 and min(labels) <= 0 and not counted):
            continue
        order = first is not None and last is not None and first.left < last.left
        score = 4 * proof + sum(labels) + 0.2 * whole + 0.1 * order + 1e-3 * sum(map(others.index, roles.values()))
        best = max(best, (score, roles, proof), key=lambda entry: entry[0])
    return best[1] | {product.equals: target}, best[2]
