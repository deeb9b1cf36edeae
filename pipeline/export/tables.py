"""Nested records as flat tables: one for the records, and one for each list."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import polars as pl

from pipeline.export.types import scalar
from pipeline.schema import Field

Step = Callable[[pl.LazyFrame], pl.LazyFrame]
Column = tuple[str, Field, pl.Expr]
_ITEM = "$item"


@dataclass(frozen=True)
class FlatTable:
    name: str
    columns: dict[str, Field]
    steps: tuple[Step, ...]
    key: tuple[str, ...]
    """The columns that tell its rows apart: the record's id, and in a list's table the positions."""

    def rows(self, batch: pl.DataFrame) -> pl.DataFrame:
        """This table's part of a batch, every value as text."""
        frame = batch.lazy()
        for step in self.steps:
            frame = step(frame)
        rows = frame.collect(engine="in-memory")
        return rows.with_columns(_plain(rows[name]) for name, field in self.columns.items() if scalar(field) is Decimal)


def flatten(name: str, fields: Sequence[Field], *, keys: Sequence[Field], pages: Field) -> list[FlatTable]:
    """`keys` are repeated in each list's table."""
    # Pages are joined by spaces, as a spreadsheet reads 1-2 as a date and 1,2 as a number.
    joined = pages.name, Field(pages.name, "text", str), pl.col(pages.name).list.join(" ")
    columns = [c for f in fields for c in ([joined] if f is pages else _leaves(f.name, f, pl.col(f.name)))]
    names: set[str] = set()
    return [
        replace(table, name=free_name(table.name, names))
        for table in _tables(name, (), [], columns, [(key.name, key, pl.col(key.name)) for key in keys])
    ]


def free_name(name: str, taken: set[str]) -> str:
    """Take `name`, after as many underscores as it needs. Case does not count, as in SQL and on many disks."""
    while name.casefold() in taken:
        name = f"_{name}"
    taken.add(name.casefold())
    return name


def _tables(
    name: str, steps: tuple[Step, ...], keys: list[Column], columns: list[Column], inherited: list[Column]
) -> Iterator[FlatTable]:
    taken = {column[0].casefold() for column in columns}
    shown = [(free_name(n, taken), f, e) for n, f, e in keys] + [column for column in columns if not column[1].item]
    key = (shown[0][0], *(n for n, f, _ in shown[: len(keys)] if f.kind == "integer"))
    chosen = (*steps, lambda rows: rows.select(e.alias(n) for n, _, e in shown))
    yield FlatTable(name, {n: f for n, f, _ in shown}, chosen, key)
    for path, field, values in columns:
        if field.item:
            yield from _list_tables(f"{name}_{path.replace('.', '_')}", steps, inherited, path, field, values)


def _list_tables(
    name: str, steps: tuple[Step, ...], outer: list[Column], path: str, field: Field, values: pl.Expr
) -> Iterator[FlatTable]:
    steps += (lambda rows: rows.select(*(e.alias(f"${i}") for i, (_, _, e) in enumerate(outer)), values.alias(_ITEM)),)
    keys = [(n, f, pl.col(f"${i}")) for i, (n, f, _) in enumerate(outer)]
    while field.item:  # A list of lists has a position for each level.
        depth = sum(f.kind == "integer" for _, f, _ in keys)
        position = f"position_{depth + 1}" if depth else "position"
        steps += (_explode(f"${len(keys)}"),)
        keys.append((position, Field(position, "integer", int), pl.col(f"${len(keys)}")))
        field = field.item
    columns = _leaves("" if field.children else path.rpartition(".")[2], field, pl.col(_ITEM))
    yield from _tables(name, steps, keys, list(columns), keys)


def _explode(position: str) -> Step:
    length = pl.col(_ITEM).list.len()
    return lambda rows: (
        rows.filter(length > 0)
        .with_columns(pl.int_ranges(1, length + 1).alias(position))
        .explode(_ITEM, position)
        .cast({position: pl.String})
    )


def _leaves(path: str, field: Field, values: pl.Expr) -> Iterator[Column]:
    if not field.children:
        yield path, field, values
    for child in field.children:
        yield from _leaves(f"{path}.{child.name}".lstrip("."), child, values.struct.field(child.name))


def _plain(values: pl.Series) -> pl.Series:
    """Python spells 0.0000001 as 1E-7."""
    odd = values.filter(values.str.contains(r"^-?[0-9.]+[eE][+-]?[0-9]{1,3}$")).unique()
    return values.replace({text: f"{Decimal(text):f}" for text in odd}) if len(odd) else values
