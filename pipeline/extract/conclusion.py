"""From the witnesses' Claims to a Reading."""

from dataclasses import replace
from decimal import Decimal
from typing import Any, cast

from pipeline import values
from pipeline.document import Span
from pipeline.extract import ocr_doubts
from pipeline.extract.case import Case, Claim
from pipeline.extract.index.spans import overlap
from pipeline.extract.validation import changed, judge, plain
from pipeline.extract.witnesses.sums import equations
from pipeline.record import Evidence, Notes, Problem, Reading
from pipeline.schema.markers import Rate, Sum


def conclude(case: Case) -> Reading:
    """The case is left as it is, but that a claim which OCR may have misread becomes final."""
    schema, claims = case.schema, {path: replace(claim) for path, claim in case.claims.items()}
    _unbracket(case, claims)
    _prove(case, claims)
    _one_role_each(case, claims)
    warnings = case.warnings + _drop_guesses(case, claims) + _check_digits(case, claims)
    illegible = ocr_doubts.doubt(case, claims, warnings)
    raw = {path: plain(schema.fields[path], claim.value) for path, claim in claims.items()}
    verdict = judge(case.sheet, schema, raw, case.hints.fixed)
    doubts: list[Problem] = [{"field": path, "message": claim.doubt} for path, claim in claims.items() if claim.doubt]
    said = {doubt["field"] for doubt in doubts if raw[doubt["field"] or ""] is None}  # No need to say it is missing.
    doubts += case.conflicts
    notes: dict[str, Any] = {
        "schema": schema.version,
        "audit": case.hints.audit,
        "replayed": case.replayed,
        "stray": case.stray,
        "doubts": doubts,
        "illegible": illegible,
        "raw": changed(schema, raw, verdict.fields),
        "columns": {path: claim.columns for path, claim in claims.items() if claim.columns},
    }
    stated = {
        path: claim for path, claim in claims.items() if claim.value is not None or claim.by[0] in ("person", "model")
    }
    seen = {path: evidence(claim.span, claim.by) for path, claim in stated.items()}
    seen |= {
        f"{path}.{at}": evidence(span, claim.by) for path, claim in stated.items() for at, span in claim.cells.items()
    }
    problems = doubts + [problem for problem in verdict.problems if problem["field"] not in said]
    kept = {name: note for name, note in notes.items() if note}
    return Reading(verdict.fields, seen, problems, warnings + verdict.warnings, case.layout, cast(Notes, kept))


def evidence(span: Span | None, by: list[str]) -> Evidence:
    if span is None:
        return {"page": None, "box": None, "text": None, "by": by}
    return {"page": span.page, "box": [round(edge, 4) for edge in span.box], "text": span.text, "by": by}


def _unbracket(case: Case, claims: dict[str, Claim]) -> None:
    """An included share is often printed in brackets. They are a minus only where a sum or the amount says so."""
    amount = claims.get(field.path) if (field := case.schema.role("amount")) else None
    for rate in case.schema.declared(Rate):
        part = claims.get(rate.part)
        bracketed = part and part.span and part.span.text.startswith("(") and not {"sums", "person", "xml"} & {*part.by}
        if part and bracketed and amount and amount.value:
            part.value = part.value.copy_sign(Decimal(amount.value))


def _prove(case: Case, claims: dict[str, Claim]) -> None:
    """Where three printed amounts add up and one of them is sure, that supports the model's choice of the others."""
    known = {path: claim.value for path, claim in claims.items()}
    for equation in case.schema.declared(Sum):
        terms = [claim for path in equation.paths if (claim := claims.get(path)) and claim.value and claim.span]
        unsure = [term for term in terms if term.doubt]
        chosen = 0 < len(unsure) < len(terms) > 2 and all(term.by[0] == "model" and not term.final for term in unsure)
        if chosen and equations.holds(case.sheet, case.schema, known, equation):
            for term in terms:
                term.doubt, term.by = "", list(dict.fromkeys([*term.by, "sums"]))


def _one_role_each(case: Case, claims: dict[str, Claim]) -> None:
    """A caption cannot support an unsure model in giving one printed value for two fields."""
    fields = case.schema.fields
    spans = {
        path: claim.span for path, claim in claims.items() if claim.span and fields[path].kind in ("number", "date")
    }
    for path, span in spans.items():
        claim = claims[path]
        twin = next((other for other in spans if other != path and overlap(span, spans[other])), None)
        if twin and claim.by == ["model", "labels"] and len(case.sheet.locate(fields[path].kind, claim.value)) == 1:
            claim.doubt = claim.doubt or f"{span.text} was given for {twin} too."


def _drop_guesses(case: Case, claims: dict[str, Claim]) -> list[Problem]:
    """Small models fill optional fields, so a guess that nothing supports is no value."""
    warnings: list[Problem] = []
    for path, claim in list(claims.items()):
        field = case.schema.fields[path]
        if claim.doubt and field.marked and not (field.item or claim.final or claim.contested or case.matters(field)):
            del claims[path]
            warnings += [{"field": path, "message": f"Left empty. {claim.doubt}"}] if claim.span else []
    return warnings


def _check_digits(case: Case, claims: dict[str, Claim]) -> list[Problem]:
    """On exact text a wrong check digit is the document's fault. In OCR it may be ours."""
    warnings: list[Problem] = []
    for path, claim in claims.items():
        kind = case.schema.fields[path].kind
        if claim.value and kind in ("iban", "tax_id") and values.check_digits(kind, claim.value) is False:
            if case.sheet.document.exact or claim.final:
                warnings.append({"field": path, "message": f"{claim.value} has a wrong check digit."})
            else:
                claim.doubt = f"{claim.value} has a wrong check digit, so it may be misread."
    return warnings
