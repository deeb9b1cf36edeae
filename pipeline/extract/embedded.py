"""The e-invoice witness: values from the document's XML, held against what its pages print."""

from pipeline.extract.case import Case, Claim
from pipeline.extract.einvoice import Xml, from_xml
from pipeline.extract.sheet import same
from pipeline.extract.vocabulary import STRONG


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
        field = case.schema.fields[path]
        if claim.by[0] != "xml" or not (field.kind == "iban" or field.role == "amount"):
            continue
        options = case.options.get(path, [])
        if field.kind == "iban":
            options = [option for option in options if option.score >= 0]
        elif options and options[0].score > STRONG - 0.5:
            options = [option for option in options if option.score > 0]
        signs = (claim.value,) if field.kind == "iban" else (claim.value, -claim.value)
        if options and not any(same(value, own) for span, _ in options for value in span.values for own in signs):
            span = options[0].span
            message = f"The XML holds {claim.value}, but page {span.page} prints {span.text}."
            case.conflicts.append({"field": path, "message": message})
