"""What is worth a question to the model."""

from pipeline.document import Span
from pipeline.extract.case import Case
from pipeline.extract.conclusion import conclude
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.captions import caption
from pipeline.extract.index.spans import overlap
from pipeline.extract.witnesses import labels
from pipeline.schema import Field
from pipeline.schema.markers import Sum, Titles


def first_questions(case: Case) -> list[Field]:
    wanted = [field for field in case.open() if _worth_asking(case, field)]
    # A faint caption beside an optional code or amount is worth a key in a request, but no request of its own.
    minor = [f for f in wanted if f.marked and f.kind in ("identifier", "number") and not case.matters(f)]
    return wanted if len(minor) < len(wanted) else []


def _worth_asking(case: Case, field: Field) -> bool:
    claim = case.claims.get(field.path)
    if claim and claim.final:
        return False
    if not field.marked or field.required:
        return True
    if any("xml" in other.by for other in case.claims.values()):
        return False  # What neither the XML nor a caption gives is not there.
    if claim or field.kind in ("bool", "choice"):
        return True
    taken = [other.span for other in case.claims.values() if other.span]
    if field.item:
        priced = any(leaf.kind == "number" and leaf.required for leaf in field.item.leaves)
        amounts = (span for span in case.sheet.spans("number") if "." in str(span.value))
        return not priced or any(all(span.line != other.line for other in taken) for span in amounts)
    free = [span for span in labels.choices(case, field) if all(span.values != other.values for other in taken)]
    if field.kind == "text":
        return bool(free) or not _understood(case, field)
    strays = field.kind == "date" and any(_stands_alone(case, span) for span in free)
    return bool(free) and (strays or case.keyed(field) or not _understood(case, field))


def _understood(case: Case, field: Field) -> bool:
    """Labels that found all that is required speak the document's language, so their silence means absence."""
    needed = [other for other in case.schema.fields.values() if other.required and other.kind in labels.PARSED]
    akin = [other for other in needed if other.kind == field.kind] or needed
    return bool(akin) and all((claim := case.sure(other.path)) and "layout" not in claim.by for other in akin)


def _stands_alone(case: Case, span: Span) -> bool:
    """Such a value may have lost its caption."""
    alone = span.line not in case.tabled and case.sheet.cell(span.place).text == span.text
    return alone and not caption(case.sheet, span, "date").before


def unrecognised(case: Case) -> bool:
    """No title, caption, layout or person has shown that the document is of the schema's kind."""
    return not case.schema.declared(Titles) and not any(_borne_out(case, path) for path in case.claims)


def _borne_out(case: Case, path: str) -> bool:
    claim = case.claims[path]
    if "person" in claim.by or (claim.value is not None and set(claim.by) - {"model", "labels", "page"}):
        return True
    captioned = (span for span, score in case.options.get(path, ()) if score >= guessed_captions.FITTING)
    return any(
        claim.span and overlap(span, claim.span) and guessed_captions.set_apart(case.sheet, span) for span in captioned
    )


def reopen(case: Case) -> dict[str, str]:
    """The problems that another answer might mend, by field. A failed check casts doubt on what rests on one word."""
    found: dict[str, str] = {}
    sums = [equation for equation in case.schema.declared(Sum) if equation.must]
    reading = conclude(case)
    for problem in reading.problems:
        at, message = problem["field"], problem["message"]
        paths = [path for path in case.schema.fields if at is None or f"{at}.".startswith(f"{path}.")]
        terms = [path for equation in sums if at == equation.paths[-1] for path in equation.paths]
        for path in paths + [path for path in terms if path in reading.evidence]:
            claim = case.claims.get(path)
            if claim is None:
                found |= {path: message} if path == at else {}
            elif not claim.final:
                if claim.by[0] == "model" or (claim.by == ["layout"] and at is not None):
                    claim.contested = claim.contested or (not claim.doubt and claim.value is not None)
                    claim.doubt = claim.doubt or message
                found |= {path: claim.doubt} if claim.doubt else {}
    return found
