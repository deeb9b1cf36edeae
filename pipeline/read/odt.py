"""OpenDocument text, with its headers and footers."""

from pipeline.document import Document
from pipeline.read.archive import office
from pipeline.read.markup import Dialect, Element, attribute
from pipeline.read.odfstyles import seen_parts
from pipeline.read.source import Source
from pipeline.read.text import from_text

_UNSEEN = ("annotation", "tracked-changes", "binary-data", "automatic-styles", "desc")
_INSTEAD = dict.fromkeys(_UNSEEN, "") | {"tab": "\xa0\t", "line-break": "\n"}


def read(source: Source) -> Document:
    content, *styles = seen_parts(office(source))
    headers, footers = (
        [each for root in styles for each in root.iter(f"{{*}}{part}", f"{{*}}{part}-first")]
        for part in ("header", "footer")
    )
    parts = [*headers, content, *footers]
    return from_text("\n\n".join(filter(None, dict.fromkeys(map(OPEN_DOCUMENT.text, parts)))))


def _instead(tag: str, element: Element) -> str | None:
    if tag == "s":
        return "\xa0" * min(int(attribute(element, "c") or 1), 200)
    return _INSTEAD.get(tag)


OPEN_DOCUMENT = Dialect(
    blocks=frozenset(["p", "h"]),
    table="table",
    row="table-row",
    # A merged cell is followed by a covered one for each place that it hides.
    cells=frozenset(["table-cell", "covered-table-cell"]),
    instead=_instead,
    spans=lambda cell: (attribute(cell, "number-columns-repeated"), None),
)
