"""The e-invoice witness: values from the document's XML, held against what its pages print."""

from pipeline.extract.case import Case, Claim
from pipeline.extract.index.spans import same
from pipeline.extract.index.vocabulary import NEVER, STRONG, WEAK
from pipeline.extract.index.xml_paths import Xml, from_xml


def testify(case: Case) -> None:
    document = case.sheet.document
    stated = from_xml(document, case.schema)
    printed = any(page.origin != "text" for page in document.pages)
    for path, field in case.schema.fields.items():
        if path in stated:
            spans = case.sheet.locate(field.kind, stated[path])
            case.propose(
                path,
                Claim(stated[path], spans[-1 if field.kind == "number" else 0] if spans else None, ["xml"], final=True),
            )
        elif stated and not printed and field.markers(Xml) and not field.required:
            case.propose(path, Claim(None, None, ["xml"], final=True))  # There is no page that could add to it.


def compare(case: Case) -> None:
    """A page that shows one amount or account while the XML holds another is how invoices are forged."""
    if all(page.origin == "text" for page in case.sheet.document.pages):
        return
    for path, claim in case.claims.items():
        field, options = case.schema.fields[path], case.options.get(path, [])
        if claim.by[0] != "xml" or not options or field.kind == "text":
            continue
        own = (claim.value, -claim.value) if field.kind == "number" else (claim.value,)  # Credit notes differ in sign.
        agreeing = [score for span, score in options if any(same(a, b) for a in span.values for b in own)]
        span, best = options[0]
        if field.role == "amount":
            differs = max(agreeing, default=NEVER) < min(best, WEAK) - 0.4
        elif field.kind in ("iban", "currency"):
            differs = best >= 0 and not agreeing
        else:
            differs = best > STRONG - 0.4 and not agreeing and not claim.span
        if differs:
            printed = (
                f"page {span.page} prints {span.text}" if best > 0 or field.kind != "number" else "no page prints it"
            )
            message = f"The XML holds {claim.value}, but {printed}."
            case.conflicts.append({"field": path, "message": message})
