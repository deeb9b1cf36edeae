"""The tables witness, for lists of models."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from pipeline.extract.context import Context
from pipeline.extract.evidence import Claim, TableReadings, features
from pipeline.extract.witnesses.sums import equations
from pipeline.extract.witnesses.tables import Table, find_tables
from pipeline.schema import Field, Schema
from pipeline.schema.markers import Sum


def fields(schema: Schema) -> list[Field]:
    return [field for field in schema.fields.values() if field.item and field.item.kind == "object"]


def gather(context: Context) -> Iterator[TableReadings]:
    for field in fields(context.schema):
        if not context.final(field.path):
            find = partial(find_tables, context.index.document, field, context.index.conventions)
            learned = context.layout.columns.get(field.path) if context.layout else None
            yield TableReadings(field.path, tuple(find() or (find(columns=learned) if learned else ())))


def testify(context: Context) -> Iterator[Claim]:
    """Where no sum chose among the readings of a table, the first stands, and the checks test it."""
    for field in fields(context.schema):
        if field.path not in context.decisions and (tables := context.tables.get(field.path)):
            yield claim(field.path, best(context, field, tables))


def best(context: Context, field: Field, tables: Sequence[Table]) -> Table:
    """The first reading with which a Sum holds, else the first."""
    schema = context.schema
    about = [s for s in schema.declared(Sum) if field.path in map(schema.holder, s.paths)]
    for table in tables:
        values = context.values | {field.path: _rows(table)}
        if any(equations.holds(context.index, schema, values, equation) for equation in about):
            return table
    return tables[0]


def claim(path: str, table: Table, *, summed: bool = False) -> Claim:
    cells = {f"{i}.{name}": span for i, row in enumerate(table.rows) for name, span in row.items() if span}
    by = (table.by, "sums") if summed and table.by != "sums" else (table.by,)
    facts = features(rows=len(table.rows), proofs=summed)
    return Claim(path, "table", _rows(table), None, by, facts, cells=cells, table=table)


def _rows(table: Table) -> list[dict[str, Any]]:
    return [{path: span and span.value for path, span in row.items()} for row in table.rows]
