"""A table is accepted only when every line that looks like one of its rows is in it, or is explained."""

from collections.abc import Iterator
from itertools import chain

from pipeline.document import Span
from pipeline.extract.checks.draft import Draft
from pipeline.extract.context import Context
from pipeline.extract.evidence import Decision, Veto
from pipeline.extract.index.money import has_decimals
from pipeline.extract.index.spans import overlap
from pipeline.extract.witnesses.tables.completeness import (
    multiplying_lines,
    outside_pattern,
    possible_rows,
    rows_left_out,
)
from pipeline.extract.witnesses.tables.ledger import find_transactions
from pipeline.extract.witnesses.tables.table import about_line
from pipeline.problems import Reason, reason
from pipeline.schema import Field
from pipeline.schema.markers import Product, Sum

_VOUCHED = {"person", "xml", "balances", "page"}  # The last two are a statement's rows, which have a stricter check.


def check(draft: Draft) -> Iterator[Veto]:
    """Whether a list that a Sum adds up lacks a row is left to that, unless it is empty."""
    context = draft.context
    summed = {context.schema.holder(path) for each in context.schema.declared(Sum) if each.must for path in each.paths}
    for path, held in context.decisions.items():
        field = context.schema.fields[path]
        if held.doubt or not _VOUCHED.isdisjoint(held.by):
            continue
        faults = chain(_against_product(context, field, held), () if path in summed else _faults(context, field, held))
        if fault := next(faults, None):
            yield Veto(path, fault, "conflict")


def _against_product(context: Context, field: Field, held: Decision) -> Iterator[Reason]:
    """Rows are printed and the list is empty, or a row lacks a term and has not been read whole."""
    index, item = context.index, field.item
    if item is None or not (product := next(iter(item.declared(Product)), None)):
        return
    if not held.value:
        for line in multiplying_lines(index.document, index.conventions, item):
            yield about_line("row_left_out", index.document, line)
    for number, row in enumerate(held.value or ()):
        result = held.cells.get(f"{number}.{product.equals}")
        if result and any(row.get(term) is None for term in product.terms):
            cells = [span for leaf in item.leaves if (span := held.cells.get(f"{number}.{leaf.path}"))]
            if _leaves_a_figure(context, result, cells):
                yield about_line("row_unread", index.document, result.line)


def _leaves_a_figure(context: Context, result: Span, cells: list[Span]) -> bool:
    """On a line without columns, where nothing shows that the figure belongs to one which the schema lacks."""
    if len(context.index.lines[result.line].cells) > 1:
        return False
    figures = (span for span in context.index.on_line(result.line, "number") if has_decimals(span.value))
    return any(
        abs(span.value) not in (0, abs(result.value)) and not any(overlap(span, cell) for cell in cells)
        for span in figures
    )


def _faults(context: Context, field: Field, held: Decision) -> Iterator[Reason]:
    if field.item is None or field.item.kind != "object":
        return
    if held.by[0] == "model":
        yield from _miscounted(context, field, len(held.value or ()))
    others = {span.line for other in context.decisions.values() if other is not held for span in _spans(other)}
    if not held.value and (field.required or (held.by[0] == "model" and not field.marked)):
        yield from _beside_empty_list(context, field.item, others, required=field.required)
    for line in _left_out(context, field.item, held):
        if line not in others:
            yield about_line("row_left_out", context.index.document, line)


def _miscounted(context: Context, field: Field, count: int) -> Iterator[Reason]:
    statement = find_transactions(context.index.document, field, context.index.conventions)
    if statement and statement.by == "balances" and len(statement.rows) != count:
        yield reason("row_count", count=count, printed=len(statement.rows))


def _beside_empty_list(context: Context, item: Field, others: set[int], *, required: bool) -> Iterator[Reason]:
    """Where the list may be empty, a block that gave another field its value is a form and no table."""
    document = context.index.document
    for lines in possible_rows(document, context.index.conventions, item):
        if others.isdisjoint(lines[:1] if required else lines):
            yield about_line("row_left_out", document, lines[0])


def _left_out(context: Context, item: Field, held: Decision) -> Iterator[int]:
    document, conventions, taken = context.index.document, context.index.conventions, context.table_lines
    rows: dict[str, list[Span]] = {}
    for at, span in held.cells.items():
        rows.setdefault(at.partition(".")[0], []).append(span)
    yield from rows_left_out(document, conventions, item, list(rows.values()), taken)
    yield from outside_pattern(document, conventions, item, {span.line for span in held.cells.values()}, taken)


def _spans(held: Decision) -> list[Span]:
    return [held.span] if held.span else list(held.cells.values())
