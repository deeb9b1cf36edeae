"""Read one document: the cheap witnesses, then the model for what is open, then the judge."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pipeline import values
from pipeline.document import Document, Span
from pipeline.extract import embedded, equations, hunches, labels, parties, people, rows, sums
from pipeline.extract.asking import Asker
from pipeline.extract.captions import caption
from pipeline.extract.case import Case, Claim, Hints
from pipeline.extract.judge import judge, plain
from pipeline.extract.layouts import Layouts
from pipeline.extract.sheet import Sheet, overlap
from pipeline.extract.tables import find_tables
from pipeline.extract.vocabulary import WEAK
from pipeline.llm.model import Model
from pipeline.record import Evidence, Problem, Reading
from pipeline.schema import Field, Schema

_WITNESSES: tuple[Callable[[Case], None], ...] = (
    rows.gather,
    labels.gather,
    labels.testify,
    sums.testify,
    rows.testify,
    parties.testify,
    labels.currency,
    embedded.compare,
)
_NO_HINTS = Hints()


def investigate(document: Document, schema: Schema, layouts: Layouts | None, hints: Hints) -> Case:
    """All that can be known without a model."""
    layout = layouts.match(document) if layouts is not None else None
    conventions = values.conventions(document.text, hints.locale, layout.conventions(document) if layout else None)
    case = Case(Sheet(document, conventions), schema, hints, notes={"layout": layout.id} if layout else {})
    people.testify(case)
    embedded.testify(case)
    for path, columns in layout.columns.items() if layout else ():
        if path in schema.fields and (
            tables := find_tables(document, schema.fields[path], conventions, columns=columns)
        ):
            case.tables[path] = tables
    for witness in _WITNESSES:
        witness(case)
    if layout:
        layout.testify(case)
    return case


def extract(
    document: Document, schema: Schema, layouts: Layouts | None, model: Model | None, hints: Hints = _NO_HINTS
) -> Reading:
    """Accepted if it has no problems. Without a model, `notes["open"]` says whether one would have been asked."""
    case = investigate(document, schema, layouts, hints)
    previous = hints.previous or Reading()
    basis = f"{zlib.crc32(document.text.encode(errors='replace')):x} {len(hints.images)}"
    answers = previous.notes.get("answers", {})
    fresh = bool(answers) and (previous.notes.get("basis") != basis or (model and model.name != previous.model))
    asker = Asker(case, model, {} if fresh else dict(answers))
    audited = _withhold(case) if hints.audit else {}
    if wanted := _worth_asking(case):
        asker.first(wanted)
        for retry in (asker.again, asker.whole):
            if problems := _answerable(case):
                retry(problems)
    for path, claim in audited.items():
        if not case.sure(path):
            case.claims[path] = claim
    reading = _conclude(case)
    if reading.problems and asker.failure:
        reading.problems.append({"field": None, "message": asker.failure})
    if asker.unasked and not reading.problems:
        reading.problems.append({"field": None, "message": "Some fields have yet to be read by a model."})
    reading.notes |= {"answers": asker.answers, "basis": basis} if asker.answers else {}
    reading.notes |= {"open": True} if asker.unasked else {}
    reading.model = model.name if model and asker.usage.model_calls else previous.model
    if fresh and 0 < len(previous.problems) < len(reading.problems) and previous.notes.get("schema") == schema.version:
        reading = replace(previous)  # Another attempt that did worse leaves the best values as they were.
    for name, count in vars(asker.usage).items():
        setattr(reading, name, getattr(previous, name) + count)
    return reading


def _withhold(case: Case) -> dict[str, Claim]:
    """For an audit, take back what rests on rules that only the model taught."""
    case.notes["audit"] = True
    alone = [path for path in case.notes.get("replayed", ()) if case.claims[path].by == ["layout"]]
    return {path: case.claims.pop(path) for path in alone}


def _worth_asking(case: Case) -> list[Field]:
    """Where the schema's labels found all that is required, their silence about the rest means that it is absent."""
    schema = case.schema
    needed = [f for f in schema.fields.values() if f.required and f.kind in labels.PARSED]
    stated = any("xml" in claim.by for claim in case.claims.values())

    def worth(field: Field) -> bool:
        claim = case.claims.get(field.path)
        if claim and claim.final:
            return False
        if not field.marked or field.required:
            return True
        if stated:
            return False
        if field.item and not claim and any(leaf.kind == "number" and leaf.required for leaf in field.item.leaves):
            known = [claim.span for claim in case.claims.values() if claim.span]  # Rows need amounts to be made of.
            return any("." in str(s.value) for s in case.sheet.spans("number") if all(s.line != k.line for k in known))
        if claim or field.item or field.kind in ("bool", "choice"):
            return True
        akin = [other for other in needed if other.kind == field.kind] or needed
        understood = bool(akin) and all(case.sure(other.path) for other in akin)
        taken = [claim.span for claim in case.claims.values() if claim.span]
        free = [span for span in labels.choices(case, field) if all(span.values != other.values for other in taken)]
        if field.kind == "text":
            return bool(free) or not understood
        tabled = {line for tables in case.tables.values() for table in tables[:1] for line in table.lines}
        if field.kind == "date" and any(
            s.line not in tabled
            and case.sheet.cell((s.line, s.cell)).text == s.text
            and not caption(case.sheet, s, "date").before
            for s in free
        ):
            return True  # A date that stands alone may have lost its caption.
        return bool(free) and (not understood or case.keyed(field))

    wanted = [field for field in case.open() if worth(field)]
    # A faint caption beside an optional code or amount is worth a line in a request, but no request of its own.
    minor = [f for f in wanted if f.marked and f.kind in ("identifier", "number") and not (f.required or case.keyed(f))]
    return wanted if len(minor) < len(wanted) or any(_captioned(case, field) for field in minor) else []


def _captioned(case: Case, field: Field) -> bool:
    return any(option.score > WEAK + 0.3 for option in case.options.get(field.path, ())[:1])


def _answerable(case: Case) -> dict[str, str]:
    """The problems that another answer might mend, by field."""
    found: dict[str, str] = {}
    reading = _conclude(replace(case, claims={path: replace(claim) for path, claim in case.claims.items()}))
    for problem in reading.problems:
        at = problem["field"]
        paths = [path for path in case.schema.fields if at is None or f"{at}.".startswith(f"{path}.")]
        paths += [
            p for group in equations.groups(case.schema) for s in group if s.must and at == s.paths[-1] for p in s.paths
        ]
        for path in paths:
            claim = case.claims.get(path)
            if claim is None or claim.final or path in found:
                continue
            if claim.by[0] == "model" or (claim.by == ["layout"] and at is not None):
                claim.doubt = claim.doubt or problem["message"]
            if claim.doubt:
                found[path] = claim.doubt
        found |= {path: problem["message"] for path in paths if path == at and path not in case.claims}
    return found


def _conclude(case: Case) -> Reading:
    schema, claims = case.schema, case.claims
    _prove(case)
    warnings = list(case.warnings)
    for path, claim in list(claims.items()):
        field = schema.fields[path]
        if (
            claim.doubt
            and field.marked
            and not (field.required or field.item or _captioned(case, field) or case.keyed(field) or claim.final)
        ):
            del claims[path]  # Small models fill optional fields, so a guess that nothing supports is no value.
            warnings += [{"field": path, "message": f"Left empty. {claim.doubt}"}] if claim.span else []
        elif claim.value and field.kind in ("iban", "tax_id") and values.check_digits(field.kind, claim.value) is False:
            message = f"{claim.value} has a wrong check digit."
            if case.sheet.document.exact or claim.final:
                warnings.append({"field": path, "message": message})
            else:
                claim.doubt = f"{message} It may be misread."
    raw = {path: plain(schema.fields[path], claim.value) for path, claim in claims.items()}
    verdict = judge(case.sheet, schema, raw, people.confirmed(case))
    doubts: list[Problem] = [{"field": path, "message": claim.doubt} for path, claim in claims.items() if claim.doubt]
    doubts += case.conflicts
    doubted = {doubt["field"] for doubt in doubts}
    problems = doubts + [
        p for p in verdict.problems if p["field"] not in doubted or raw.get(p["field"] or "") is not None
    ]
    notes: dict[str, Any] = {"schema": schema.version} | {
        k: v for k, v in case.notes.items() if k in ("audit", "replayed")
    }
    notes |= {"doubts": doubts} if doubts else {}
    notes |= {"raw": changed} if (changed := people.changed(schema, raw, verdict.fields)) else {}
    notes |= {"columns": columns} if (columns := {p: c.columns for p, c in claims.items() if c.columns}) else {}
    evidence = {
        path: _evidence(c.span, c.by)
        for path, c in claims.items()
        if c.value is not None or c.by[0] in ("person", "model")
    }
    evidence |= {f"{path}.{at}": _evidence(span, c.by) for path, c in claims.items() for at, span in c.cells.items()}
    return Reading(verdict.fields, evidence, problems, warnings + verdict.warnings, case.notes.get("layout"), notes)


def _prove(case: Case) -> None:
    """A Sum of three printed amounts that holds supports the model's choice of them. One Span fills one field."""
    claims = case.claims
    known = {path: claim.value for path, claim in claims.items()}
    for equation in (equation for group in equations.groups(case.schema) for equation in group):
        terms = [claims[path] for path in equation.paths if path in claims and claims[path].value and claims[path].span]
        if (
            len(terms) > 2
            and any(t.doubt for t in terms)
            and any(not t.doubt for t in terms)
            and not any(t.final for t in terms)
        ):
            if all(t.by[0] == "model" or not t.doubt for t in terms) and equations.holds(
                case.sheet, case.schema, known, equation
            ):
                for term in terms:
                    term.doubt, term.by = "", list(dict.fromkeys([*term.by, "sums"]))
    placed = [(p, c) for p, c in claims.items() if c.span and case.schema.fields[p].kind in ("number", "date")]
    for path, claim in placed:
        for other, rival in placed:
            if other != path and claim.by[0] == "model" and not claim.doubt and claim.span and rival.span:
                once = len(case.sheet.locate(case.schema.fields[path].kind, claim.value)) == 1
                if once and overlap(claim.span, rival.span) and "labels" in claim.by and not case.notes.get("warned"):
                    claim.doubt = f"{claim.span.text} was given for {other} too."


def _evidence(span: Span | None, by: list[str]) -> Evidence:
    if span is None:
        return {"page": None, "box": None, "text": None, "by": by}
    return {"page": span.page, "box": [round(edge, 4) for edge in span.box], "text": span.text, "by": by}


def candidates(document: Document, schema: Schema, path: str, hints: Hints = _NO_HINTS) -> list[Span]:
    """The printed values that a field might take, likeliest first."""
    case, field = investigate(document, schema, None, replace(hints, fixed={})), schema.field(path)
    if field is None:
        return []
    likely = labels.choices(case, field) if field.marked else [o.span for o in hunches.hunches(case.sheet, field)]
    rest = case.sheet.spans(kind) if (kind := hunches.kind(field)) in labels.PARSED else []
    first: dict[object, Span] = {}
    for span in (*likely, *rest):
        first.setdefault(span.values, span)
    return list(first.values())
