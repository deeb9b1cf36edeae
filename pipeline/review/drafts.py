"""What saving a person's typing would give. Nothing here is stored."""

from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any

from pipeline.errors import UsageError
from pipeline.extract import correct
from pipeline.extract.witnesses.sums import equations
from pipeline.record import Problem, Reading, value_at
from pipeline.review.messages import for_page
from pipeline.review.workspace import OpenRecord
from pipeline.run.holds import set_aside_objections
from pipeline.schema import Schema
from pipeline.values import parse
from pipeline.values.typed import parse_typed

_MAY_BE_AMBIGUOUS = ("number", "date", "datetime", "currency")


def in_order(record: OpenRecord, typed: Mapping[str, str]) -> dict[str, str]:
    """Each path that the page typed at, with the path that `correct` must get for it, in the order to give them.

    The page's rows keep their numbers while others come and go. So new rows close ranks, and removals come last,
    from the end. What was typed into a removed row, and a new row with nothing in it, are left out.
    """
    stored = record.values(record.reading)
    cells = sorted((_cell(record.schema, path), path) for path in typed)
    gone = {(table, row) for (table, row, cell), path in cells if table and not cell and not typed[path].strip()}
    edits, removals = {}, []
    new: dict[str, dict[int, int]] = {}
    for (table, row, cell), path in cells:
        length = len(stored.get(table) or ())
        if (table, row) in gone:
            removals += [path] if row < length and not cell else []
        elif not table or row < length:
            edits[path] = path
        elif typed[path].strip():
            rows = new.setdefault(table, {})
            edits[path] = f"{table}.{rows.setdefault(row, length + len(rows))}.{cell}".rstrip(".")
    return edits | {path: path for path in reversed(removals)}


def preview(record: OpenRecord, typed: Mapping[str, str]) -> dict[str, Any]:
    """`errors` are the typed values that cannot be saved. The rest is judged without them."""
    reading, errors = _corrected(record, typed)
    set_aside_objections(reading, record.schema, record.released)
    usable = {path: text for path, text in typed.items() if path not in errors}
    paths = in_order(record, usable)
    values = record.values(reading)
    gone = {path for path in paths if _is_row(record.schema, path) and not usable[path].strip()}
    rows = _saved_rows(record.schema, record.values(record.reading), paths, gone)
    on_page = {saved: row for row, saved in rows.items()}

    def shown(problem: Problem) -> dict[str, Any]:
        path = problem["field"] or ""
        seen = reading.evidence.get(path)
        unanswered = seen and "person" not in seen["by"] and seen["text"]
        meanings = _meanings(record, path, unanswered, parse) if unanswered else ()
        return for_page(problem, meanings) | {"field": _moved(record.schema, path, on_page) or None}

    return {
        "errors": [
            for_page({"field": path, "message": message}, _meanings(record, path, typed[path], parse_typed))
            for path, message in errors.items()
        ],
        "problems": [shown(problem) for problem in reading.problems],
        "warnings": [shown(warning) for warning in reading.warnings],
        "sums": _sums(record, values),
        "typed": {
            path: _place(record, reading, to)
            | {"value": _value(record.schema, values, _moved(record.schema, path, rows))}
            for path, to in paths.items()
            if path not in gone
        },
    }


def _corrected(record: OpenRecord, typed: Mapping[str, str]) -> tuple[Reading, dict[str, str]]:
    """The reading with all the typing that can be used, and by path why the rest cannot."""
    usable, errors = dict(typed), dict[str, str]()
    while paths := in_order(record, usable):
        given = {to: usable[path] for path, to in paths.items()}
        try:
            return correct(record.document, record.schema, record.reading, given, record.hints)[0], errors
        except UsageError as error:
            if (bad := next((path for path, to in paths.items() if str(error).startswith(f"{to}=")), None)) is None:
                raise
            errors[bad] = (
                str(error).removeprefix(f"{paths[bad]}=") if usable.pop(bad).strip() else "It may not be empty."
            )
    return record.reading, errors


def _meanings(record: OpenRecord, path: str, text: str, parser: Callable[..., tuple[Any, ...]]) -> tuple[Any, ...]:
    """What a text may mean in a field of a kind that can be ambiguous."""
    field = record.schema.field(path)
    if field is None or field.kind not in _MAY_BE_AMBIGUOUS:
        return ()
    return parser(field.kind, text, record.index.conventions)


def balancing_values(record: OpenRecord, path: str) -> set[Decimal]:
    """The values of a field that would make a failed equation hold."""
    found = set()
    for equation in _sums(record, record.values(record.reading)):
        *parts, whole = terms = [(term["path"], Decimal(term["amount"])) for term in equation["terms"]]
        gap = whole[1] - sum(amount for _, amount in parts)
        if not equation["holds"] and (amount := dict(terms).get(path)) is not None:
            found.add(amount - gap if path == whole[0] else amount + gap)
    return found


def _cell(schema: Schema, path: str) -> tuple[str, int, str]:
    """A path's list, row and column. The list is empty for a field of its own."""
    table = next((name for name, field in schema.fields.items() if field.item and path.startswith(f"{name}.")), "")
    row, _, cell = path[len(table) + 1 :].partition(".")
    return (table, int(row), cell) if table and row.isdecimal() else ("", 0, "")


def _is_row(schema: Schema, path: str) -> bool:
    table, _, cell = _cell(schema, path)
    return bool(table) and not cell


def _saved_rows(schema: Schema, stored: Mapping[str, Any], typed: Iterable[str], gone: set[str]) -> dict[str, str]:
    """Each row that stays, by its path on the page, with the path that it has once it is saved."""
    cells, moves = [_cell(schema, path) for path in typed], dict[str, str]()
    for table in {table for table, _, _ in cells if table}:
        numbers = {*range(len(stored.get(table) or ())), *(row for name, row, _ in cells if name == table)}
        staying = [path for row in sorted(numbers) if (path := f"{table}.{row}") not in gone]
        moves |= {path: f"{table}.{saved}" for saved, path in enumerate(staying)}
    return moves


def _moved(schema: Schema, path: str, moves: Mapping[str, str]) -> str:
    table, row, cell = _cell(schema, path)
    return f"{moves[f'{table}.{row}']}.{cell}".rstrip(".") if f"{table}.{row}" in moves else path


def _value(schema: Schema, values: Mapping[str, Any], path: str) -> Any:
    table, row, cell = _cell(schema, path)
    item = value_at(values.get(table), str(row)) if table else values.get(path)
    return item.get(cell) if isinstance(item, dict) else item


def _place(record: OpenRecord, reading: Reading, path: str) -> dict[str, Any]:
    seen = reading.evidence.get(path)
    was = record.reading.evidence.get(path)
    return {"page": seen["page"], "box": seen["box"]} if seen and seen is not was else {}


def _sums(record: OpenRecord, values: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Of each group of alternatives the one that holds, else the first that has all of its terms."""
    shown = []
    for group in equations.groups(record.schema):
        held = {each: equations.holds(record.index, record.schema, values, each) for each in group if each.must}
        equation = next((each for wanted in (True, False) for each in held if held[each] is wanted), None)
        if equation:
            totals = [sum(equations.amounts(record.schema, values, path), Decimal(0)) for path in equation.paths]
            gap = equations.gap(equation, totals)
            terms = [{"path": path, "amount": f"{total:f}"} for path, total in zip(equation.paths, totals, strict=True)]
            terms = [term | {"sign": "−"} if term["path"] in equation.subtracted else term for term in terms]
            shown.append({"terms": terms, "holds": held[equation], "gap": f"{abs(gap):f}" if gap else None})
    return shown
