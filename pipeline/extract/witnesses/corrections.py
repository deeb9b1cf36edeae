"""A person as a witness. Nothing overrules what they said."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

from pipeline import values
from pipeline.document import Document, Span
from pipeline.errors import UsageError
from pipeline.extract import conclusion
from pipeline.extract.checks import CHECKS
from pipeline.extract.checks.draft import Draft
from pipeline.extract.context import Context, Hints
from pipeline.extract.evidence import Claim, objections
from pipeline.extract.extras import filling
from pipeline.extract.index.spans import DocumentIndex, finder
from pipeline.extract.validation import changed, plain, raw_values
from pipeline.record import Evidence, Problem, Reading
from pipeline.schema import Field, Schema
from pipeline.values.typed import parse_typed, unmistakable

_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


def testify(context: Context) -> Iterator[Claim]:
    for path, fixed in context.hints.fixed.items():
        if field := context.schema.fields.get(path):
            value, spans = revive(context.index, field, fixed)
            yield Claim(path, "person", value, spans[0] if spans else None, ("person",))


def revive(index: DocumentIndex, field: Field, stored: Any) -> tuple[Any, list[Span]]:
    """A stored JSON value as a parsed one, with the places that print it."""
    if stored is None or field.kind in ("list", "bool", "choice"):
        return stored, []
    kind = finder(field.kind)
    parsed = values.parse(kind, str(stored)) if kind in ("number", "date", "datetime", "time") else ()
    value = parsed[0] if parsed else stored
    return value, index.locate(field.kind, value) if parsed or kind not in ("number", "date") else []


def correct(
    document: Document, schema: Schema, reading: Reading, typed: Mapping[str, str], hints: Hints
) -> tuple[Reading, dict[str, Any]]:
    """Judge a reading again with what a person typed. Also returns all of their values, for `Hints.fixed`.

    `lines.0.amount` sets a cell, a row one past the end is added, and an empty `lines.0` removes that row.
    """
    index = DocumentIndex(document, values.conventions(document.text, hints.locale))
    raw = deepcopy(raw_values(schema, reading))
    fixed, evidence = dict(hints.fixed), dict(reading.evidence)
    cleared = list(reading.notes.get("cleared", ()))
    for path, text in typed.items():
        top = schema.holder(path)
        field = schema.field(path)
        if top is None or field is None:
            raise UsageError(f"{schema.name} has no field {path}. Its fields are {', '.join(schema.fields)}.")
        value, span = _parse(index, field, path, text.strip())
        if value is None and raw.get(path) is not None:
            cleared.append(path)
        raw[top] = _put(raw.get(top), path[len(top) + 1 :], value, path)
        fixed[top] = raw[top]
        evidence |= {top: conclusion.evidence(None, ["person"], 1), path: conclusion.evidence(span, ["person"], 1)}
        evidence = _without(evidence, top, path) if value is None else evidence
    draft = Draft(Context(index, schema, replace(hints, fixed=fixed)), raw)
    for at, error in draft.validation.errors:
        if at and at in typed:
            raise UsageError(f"{at}={typed[at]} is not valid: {error.message}")
    checked = _checked_again(replace(reading, evidence=evidence, notes=reading.notes | {"cleared": cleared}), draft)
    return filling.fill(index, schema, checked, fixed), fixed


def _checked_again(reading: Reading, draft: Draft) -> Reading:
    """The reading with the draft's values, and without the doubts and warnings about what a person has now given."""
    fields, fixed = draft.validation.fields, draft.context.hints.fixed
    vetoes = [veto for check in CHECKS for veto in check(draft)]
    invalid, warnings = objections(vetoes, "invalid"), objections(vetoes, "warning")
    doubts = [doubt for doubt in reading.notes.get("doubts", ()) if doubt["field"] not in fixed]
    kept = [warning for warning in reading.warnings if warning["field"] not in fixed]
    return replace(
        reading,
        fields=fields,
        confidence=conclusion.record_confidence(draft.context.schema, reading.evidence),
        problems=doubts + _not_among(invalid, doubts),
        warnings=_not_among(kept, warnings) + warnings,
        notes=reading.notes | {"doubts": doubts, "raw": changed(draft.context.schema, draft.values, fields)},
    )


def _not_among(problems: list[Problem], others: list[Problem]) -> list[Problem]:
    """Told apart by field and wording, as stored problems may have no code."""
    known = {(other["field"], other["message"]) for other in others}
    return [problem for problem in problems if (problem["field"], problem["message"]) not in known]


def _parse(index: DocumentIndex, field: Field, path: str, text: str) -> tuple[Any, Span | None]:
    if not text:
        return None, None
    if field.kind in ("object", "list"):
        raise UsageError(f"{path} holds several values. Set one of them, as in {path}.0…=VALUE, or leave it empty.")
    if field.kind in ("bool", "choice"):
        known = _TRUTH if field.kind == "bool" else {str(choice).casefold(): choice for choice in field.choices}
        if text.casefold() not in known:
            raise UsageError(f"{path}={text} is not valid. Give one of {', '.join(known)}.")
        return known[text.casefold()], None
    if field.kind in ("text", "identifier"):
        return text, next(iter(index.locate(field.kind, text)), None)
    kind = finder(field.kind)
    meant = parse_typed(kind, text, index.conventions)
    printed = [value for value in meant if index.locate(field.kind, value)]
    if len(meant := printed or meant) != 1:  # type: ignore[assignment]
        cause = (
            f"may be {' or '.join(map(unmistakable, meant))}. Type one of those"
            if meant
            else f"is not a {kind.replace('_', ' ')}"
        )
        raise UsageError(f"{path}={text} {cause}.")
    return plain(field, meant[0]), next(iter(index.locate(field.kind, meant[0])), None)


def _without(evidence: Mapping[str, Evidence], top: str, path: str) -> dict[str, Evidence]:
    """The evidence once a list is emptied or a row removed. The rows below it move up, and keep their places."""
    gone = path.removeprefix(f"{top}.")
    if path != top and not gone.isdecimal():  # Only a cell was emptied.
        return dict(evidence)
    kept = {}
    for at, seen in evidence.items():
        row, dot, cell = at.removeprefix(f"{top}.").partition(".")
        if not at.startswith(f"{top}."):
            kept[at] = seen
        elif gone.isdecimal() and row.isdecimal() and int(row) != int(gone):
            kept[f"{top}.{int(row) - (int(row) > int(gone))}{dot}{cell}"] = seen
    return kept


def _put(items: Any, within: str, value: Any, path: str) -> Any:
    if not within:
        return value
    row, _, cell = within.partition(".")
    items = list(items or ())
    if not row.isdigit() or int(row) > len(items):
        raise UsageError(f"{path} names no row. Rows count from 0, and row {len(items)} is the next new one.")
    old = items[int(row)] if int(row) < len(items) else {}
    items[int(row) : int(row) + 1] = [old | {cell: value}] if cell else [] if value is None else [value]
    return items
