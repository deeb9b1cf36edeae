"""The tables witness, for lists of models."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pipeline.extract.context import Context
from pipeline.extract.evidence import Claim, Finding, TableReadings, Veto, Withdrawal, features
from pipeline.extract.witnesses.sums import equations
from pipeline.extract.witnesses.tables import Table, find_tables
from pipeline.extract.witnesses.tables.ledger import balance_named, find_transactions, unread
from pipeline.schema import Field, Schema
from pipeline.schema.markers import Sum


def fields(schema: Schema) -> list[Field]:
    return [field for field in schema.fields.values() if field.item and field.item.kind == "object"]


def gather(context: Context) -> Iterator[Finding]:
    """Each list's readings. A statement's rows have only one, and are claimed at once."""
    for field in fields(context.schema):
        if context.final(field.path):
            continue
        tables = _readings(context, field)
        statement = _transactions(context, field, tables)
        yield TableReadings(field.path, (statement,) if statement else tuple(tables))
        if statement:
            yield from _stated(field, statement)


def testify(context: Context) -> Iterator[Finding]:
    """Where no sum chose among the readings of a table, the first stands, and the checks test it."""
    for field in fields(context.schema):
        if field.path not in context.decisions and (tables := context.tables.get(field.path)):
            yield claim(field.path, best(context, field, tables))
        for table in context.tables.get(field.path, ()):
            yield from _balances(context, table)


def with_columns(context: Context, field: Field, columns: dict[str, Any] | None) -> list[Finding]:
    """What is found once the model has named the columns. Nothing, where they give no table."""
    index = context.index
    tables = find_tables(index.document, field, index.conventions, columns=columns) if columns else []
    if statement := _transactions(context, field, tables):
        return [TableReadings(field.path, (statement,)), *_stated(field, statement), *_balances(context, statement)]
    if not tables:
        return []
    return [TableReadings(field.path, tuple(tables)), claim(field.path, best(context, field, tables))]


def _readings(context: Context, field: Field) -> list[Table]:
    """By the columns that a person's correction taught, else by headings and sums, else by those of the layout."""
    find = partial(find_tables, context.index.document, field, context.index.conventions)
    learned = context.layout.columns.get(field.path) if context.layout else None
    if learned and learned.get("corrected"):
        return find(columns=learned) or find()
    return find() or (find(columns=learned) if learned else [])


def _transactions(context: Context, field: Field, tables: Sequence[Table]) -> Table | None:
    """The rows as a statement's, with the fields that no transaction has from a table of the same rows."""
    statement = find_transactions(context.index.document, field, context.index.conventions)
    if statement is None or field.item is None:
        return None
    if tables and statement.by == "page" and not statement.doubt:
        return None  # Headings say more than a list that nothing proves.
    others = unread(field.item)
    if not others or (not tables and all(leaf.marked and not leaf.required for leaf in others)):
        return statement
    return _joined(statement, tables, [*others, *(leaf for leaf in field.item.leaves if leaf.kind == "text")])


def _joined(statement: Table, tables: Sequence[Table], leaves: list[Field]) -> Table | None:
    table = next((table for table in tables if len(table.rows) == len(statement.rows)), None)
    if table is None:
        return None
    pairs = zip(statement.rows, table.rows, strict=True)
    rows = [row | {leaf.path: more[leaf.path] for leaf in leaves} for row, more in pairs]
    return replace(statement, rows=rows, columns=table.columns)


def _stated(field: Field, statement: Table) -> Iterator[Finding]:
    yield claim(field.path, statement)
    if statement.doubt:
        yield Veto(field.path, statement.doubt, "conflict")


def _balances(context: Context, table: Table) -> Iterator[Finding]:
    """The opening and closing balance of a statement, with their signs. Rows in doubt have a veto already."""
    for field in context.schema.fields.values() if table.balances else ():
        span = table.balances.get(balance_named(field) or "")
        if span is None or context.final(field.path):
            continue
        if context.values.get(field.path, span.value) != span.value:
            yield Withdrawal(field.path, "the rows lead to another balance")
        proof = features(
            caption_score=0,
            proofs=0 if table.doubt else len(table.rows),
            anchored=True,
            included_tax=False,
            unproved=False,
        )
        yield Claim(field.path, "sums", span.value, span, ("labels",) if table.doubt else ("balances",), proof)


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
