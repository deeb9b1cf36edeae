"""The e-invoice witness: values from the document's XML. `checks/xml_against_page.py` holds them against its pages."""

from collections.abc import Iterator

from pipeline.extract.context import Context
from pipeline.extract.evidence import Claim
from pipeline.extract.index.xml_paths import Xml, from_xml


def testify(context: Context) -> Iterator[Claim]:
    document = context.index.document
    stated = from_xml(document, context.schema)
    printed = any(page.origin != "text" for page in document.pages)
    for path, field in context.schema.fields.items():
        if path in stated:
            spans = context.index.locate(field.kind, stated[path])
            span = spans[-1 if field.kind == "number" else 0] if spans else None
            yield Claim(path, "xml", stated[path], span, ("xml",))
        elif stated and not printed and field.markers(Xml) and not field.required:
            yield Claim(path, "xml", None, None, ("xml",))  # There is no page that could add to it.
