"""Web pages and the bodies of mails. Nothing is fetched and no script runs."""

from lxml import etree

from pipeline.document import Document
from pipeline.read.css import erase_unseen
from pipeline.read.markup import Dialect, Element
from pipeline.read.source import Source
from pipeline.read.text import decode, from_text

_BLOCKS = (
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form "
    "h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p section summary td th tr ul"
)
_UNSEEN = {"head", "script", "style", "template", "svg", "datalist"}


def read(source: Source) -> Document:
    return from_text(to_text(decode(source.data)))


def to_text(html: str) -> str:
    # Without `huge_tree` the parser silently stops at the first large embedded picture.
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True)
    root = etree.fromstring(html.encode(errors="replace") or b" ", parser)
    if root is None:
        return ""
    erase_unseen(root)
    if (body := root.find("body")) is not None:
        body.attrib.pop("hidden", "")  # A page that hides all of itself waits for a script to show it.
    return _HTML.text(root)


def _instead(tag: str, element: Element) -> str | None:
    if tag in _UNSEEN or element.get("hidden") is not None:
        return ""
    if tag == "br":
        return "\n"
    if tag == "pre":
        return "\n" + "".join(element.itertext()).replace(" ", "\xa0") + "\n"
    if tag == "option":
        return None if element.get("selected") is not None else ""
    if tag == "input":
        kind = element.get("type", "text").lower()
        if kind in ("checkbox", "radio"):
            return " [x] " if element.get("checked") is not None else " [ ] "
        return "" if kind in ("hidden", "password", "submit", "button") else f" {element.get('value', '')} "
    return None


_HTML = Dialect(
    blocks=frozenset(_BLOCKS.split()),
    table="table",
    row="tr",
    cells=frozenset(["td", "th"]),
    instead=_instead,
    spans=lambda cell: (cell.get("colspan"), cell.get("rowspan")),
)
