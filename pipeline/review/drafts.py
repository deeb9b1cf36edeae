"""What saving a person's typing would give. Nothing here is stored."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from pipeline.errors import UsageError
from pipeline.extract import correct, equations
from pipeline.record import Problem, Reading, value_at
from pipeline.review.office import Subject
from pipeline.schema import Schema


def in_order(subject: Subject, typed: Mapping[str, str]) -> dict[str, str]:
    """Each path that the page typed at, with the path that `correct` must get for it, in the order to give them.

    The page's rows keep their numbers while others come and go. So new rows close ranks, and removals come last,
    from the end. What was typed into a removed row, and a new row with nothing in it, are left out.
    """
    stored = subject.values(subject.reading)
    cells = sorted((_cell(subject.schema, path), path) for path in typed)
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


def preview(subject: Subject, typed: Mapping[str, str]) -> dict[str, Any]:
    """`errors` are the typed values that cannot be saved. The rest is judged without them."""
    usable, errors = dict(typed), list[Problem]()
    reading = subject.reading
    while paths := in_order(subject, usable):
        given = {to: usable[path] for path, to in paths.items()}
        try:
            reading, _ = correct(subject.document, subject.schema, subject.reading, given, subject.hints)
            break
        except UsageError as error:
            if (bad := next((path for path, to in paths.items() if str(error).startswith(f"{to}=")), None)) is None:
                raise
            message = str(error).removeprefix(f"{paths[bad]}=")
            errors.append({"field": bad, "message": message if usable.pop(bad).strip() else "It may not be empty."})
    values = subject.values(reading)
    gone = [path for path in paths if not usable[path].strip() and _is_row(subject.schema, path)]
    return {
        "errors": errors,
        "problems": reading.problems,
        "warnings": reading.warnings,
        "sums": _sums(subject, values),
        "typed": {
            path: _place(subject, reading, to) | {"value": _understood(subject.schema, values, to, gone)}
            for path, to in paths.items()
            if path not in gone
        },
    }


def mends(subject: Subject, path: str) -> set[Decimal]:
    """The values of a field that would make a failed equation hold."""
    found = set()
    for equation in _sums(subject, subject.values(subject.reading)):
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


def _understood(schema: Schema, values: Mapping[str, Any], path: str, gone: list[str]) -> Any:
    """What was made of the typing at a path. Its row has moved up by those that are `gone` above it."""
    table, row, cell = _cell(schema, path)
    if not table:
        return values.get(path)
    above = sum(name == table and other < row for name, other, _ in (_cell(schema, each) for each in gone))
    item = value_at(values.get(table), str(row - above))
    return item.get(cell) if isinstance(item, dict) else item


def _place(subject: Subject, reading: Reading, path: str) -> dict[str, Any]:
    seen = reading.evidence.get(path)
    was = subject.reading.evidence.get(path)
    return {"page": seen["page"], "box": seen["box"]} if seen and seen is not was else {}


def _sums(subject: Subject, values: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Of each group of alternatives the one that holds, else the first that has all of its terms."""
    shown = []
    for group in equations.groups(subject.schema):
        held = {each: equations.holds(subject.sheet, subject.schema, values, each) for each in group if each.must}
        equation = next((each for wanted in (True, False) for each in held if held[each] is wanted), None)
        if equation:
            totals = [sum(equations.amounts(subject.schema, values, path), Decimal(0)) for path in equation.paths]
            gap = totals[-1] - sum(totals[:-1])
            terms = [{"path": path, "amount": f"{total:f}"} for path, total in zip(equation.paths, totals, strict=True)]
            shown.append({"terms": terms, "holds": held[equation], "gap": f"{abs(gap):f}" if gap else None})
    return shown
