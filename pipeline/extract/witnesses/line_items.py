"""The tables witness, for lists of models."""

from functools import partial

from pipeline.extract.case import Case, Claim, ambiguity
from pipeline.extract.witnesses.sums import equations
from pipeline.extract.witnesses.tables import Table, find_tables
from pipeline.schema import Field
from pipeline.schema.markers import Sum


def fields(case: Case) -> list[Field]:
    return [field for field in case.schema.fields.values() if field.item and field.item.kind == "object"]


def gather(case: Case) -> None:
    for field in fields(case):
        known = case.claims.get(field.path)
        if not (known and known.final):
            find = partial(find_tables, case.sheet.document, field, case.sheet.conventions)
            learned = case.columns.get(field.path)
            case.tables[field.path] = find() or (find(columns=learned) if learned else [])


def testify(case: Case) -> None:
    """Where no sum chose among the readings of a table, the first stands, and the judge checks it."""
    for field in fields(case):
        if field.path not in case.claims and (tables := case.tables.get(field.path)):
            case.propose(field.path, claim(best(case, field, tables)))


def best(case: Case, field: Field, tables: list[Table]) -> Table:
    known = {path: claim.value for path, claim in case.claims.items()}
    about = [s for s in case.schema.declared(Sum) if field.path in map(case.schema.holder, s.paths)]
    for table in tables:
        values = known | {field.path: claim(table).value}
        if any(equations.holds(case.sheet, case.schema, values, equation) for equation in about):
            return table
    return tables[0]


def claim(table: Table, *by: str) -> Claim:
    cells = {f"{i}.{path}": span for i, row in enumerate(table.rows) for path, span in row.items() if span}
    doubt = next(filter(None, map(ambiguity, cells.values())), "")
    rows = [{path: span and span.value for path, span in row.items()} for row in table.rows]
    return Claim(rows, None, list(dict.fromkeys((table.by, *by))), doubt, bool(doubt), cells, table.columns)
