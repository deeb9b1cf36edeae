"""Word files, with their headers, footers, text boxes and notes."""

import re

from pipeline.document import Document
from pipeline.errors import UnreadableError
from pipeline.read import xml
from pipeline.read.archive import office
from pipeline.read.markup import Dialect, Element, attribute
from pipeline.read.source import Source
from pipeline.read.text import from_text
from pipeline.read.wordstyles import WordStyles

# Properties, field codes, tracked deletions, and the second copy of a text box that is kept for old readers.
_UNSEEN = ("pPr", "rPr", "instrText", "del", "moveFrom", "Fallback", "positionH", "positionV", "sizeRelH", "sizeRelV")
_INSTEAD = dict.fromkeys(_UNSEEN, "") | {"tab": "\xa0\t", "ptab": "\xa0\t", "cr": "\n", "noBreakHyphen": "-"}


def read(source: Source) -> Document:
    archive = office(source)
    names = [
        name
        for part in ("header", "document", "footnotes", "endnotes", "footer")
        for name in sorted(archive.namelist())
        if re.fullmatch(rf"word/{part}\d*\.xml", name)
    ]
    if not names:
        raise UnreadableError("holds no Word document. Give it the extension of what it is.")
    parts = [xml.parse(archive.read(name)) for name in names]
    has_styles = "word/styles.xml" in archive.namelist()
    styles = WordStyles(xml.parse(archive.read("word/styles.xml")) if has_styles else None, parts)
    for part in parts:
        styles.erase_unread(part)
    # The first page's header is often the same as the others'.
    texts = dict.fromkeys(map(_WORD.text, parts))
    return from_text("\n\n".join(filter(None, texts)))


def _instead(tag: str, element: Element) -> str | None:
    if tag == "t":
        return (element.text or "").replace("  ", "\xa0\xa0")
    if tag == "textpath":  # A watermark.
        return f"\n{element.get('string', '')}\n"
    if tag == "br":
        return "\f" if attribute(element, "type") == "page" else "\n"
    return _INSTEAD.get(tag)


_WORD = Dialect(
    blocks=frozenset(["p"]),
    table="tbl",
    row="tr",
    cells=frozenset(["tc"]),
    instead=_instead,
    spans=lambda cell: (attribute(cell.find("{*}tcPr/{*}gridSpan"), "val"), None),
)
