"""Which column of a grid holds which field."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import permutations
from typing import Any

from rapidfuzz import fuzz

from pipeline.extract.witnesses.tables.grid import Column, Grid
from pipeline.extract.witnesses.tables.regions import Regions
from pipeline.extract.witnesses.tables.rows import Roles, Rows, number
from pipeline.schema import Field
from pipeline.schema.markers import Product


def assignments(
    sheet: Regions, grid: Grid, item: Field, product: Product | None, given: dict[str, Any]
) -> Iterator[tuple[float, str, Roles]]:
    """Ways to give each field a column, with a score and what speaks for it. Nothing may, and then a sum must."""
    filled = grid.filled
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
        terms = [c for _, by, roles in starts[:1] if by for path, c in roles.items() if path != product.equals]
        starts = [start for start in starts if start[2][product.equals] not in terms][:3]
    for score, by, roles in starts:
        rest = [f for f in item.leaves if not (product and f.path in (*product.terms, product.equals))]
        pairs = [(label(f.path, c), c in filled, letters[c], f.path, c) for f in rest for c in grid.columns]
        pairs.sort(key=lambda pair: (pair[0] > 0 and pair[1], pair[0], pair[2]))
        for weight, *_, path, column in reversed(pairs):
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
