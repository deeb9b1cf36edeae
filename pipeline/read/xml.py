"""XML. The bytes go on for a witness that knows the vocabulary, and the text is there for the others."""

from lxml import etree

from pipeline.document import Document
from pipeline.read.markup import Element, name
from pipeline.read.source import Container, Source
from pipeline.read.text import from_text
from pipeline.read.xml_batches import split

# Text this long with no space in it is an embedded file.
_LONGEST_WORD = 1000


def read(source: Source) -> Document | Container:
    root = parse(source.data.lstrip())
    if invoices := split(root):
        return Container(None, invoices)
    return Document(from_text("\n".join(_lines(root, 0))).pages, [source.data])


def parse(data: bytes) -> Element:
    # `huge_tree` admits an embedded file of more than 10 MB. No entity is expanded either way.
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True))


def _lines(element: Element, depth: int) -> list[str]:
    """Each element's name, text and attributes, indented under its parent's name."""
    text = " ".join([element.text or "", *(child.tail or "" for child in element)]).split()
    if sum(map(len, text)) > _LONGEST_WORD and len(text[0]) >= 60:
        text = []
    attributes = [f"{key} {value}" for key, value in element.items() if not key.startswith("{")]
    inner = [line for child in element if name(child) for line in _lines(child, depth + 1)]
    if not (text or attributes or inner):
        return []
    return [" " * depth + "  ".join([name(element), " ".join(text), *attributes]), *inner]
