"""The witness that reads a document's XML. Which element holds which field is the schema's business."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from functools import cache
from typing import Any

from pipeline.document import Document
from pipeline.errors import SchemaError
from pipeline.extract.index.xml_functions import FUNCTIONS
from pipeline.schema import Field, Schema
from pipeline.schema.markers import Marker

_DECIMALS = 10  # Of a price per 3 units, which has no end. More would change no amount of a line.


class Xml(Marker):
    """Where XML holds the field: XPaths without namespaces, of which the first to give a usable value wins.

    On a list they select its items, and the paths of an item's fields start there. `codes` turns what is found into
    the field's value, with the key "*" for every other code. A number is divided by what `per` selects, if anything.
    """

    def __init__(self, *paths: str, codes: Mapping[str, object] | None = None, per: str | None = None) -> None:
        self.paths, self.codes, self.per = paths, codes, per


def from_xml(document: Document, schema: Schema) -> dict[str, Any]:
    """Values by path, from whichever of the document's XML files holds the most. What it lacks is left out."""
    if not document.xml or not any(field.markers(Xml) for field in schema.root.leaves):
        return {}
    return max((_fields(root, schema.root) for root in _roots(document)), key=len, default={})


def xml_values(document: Document, field: Field) -> list[Any]:
    """All that the field's paths select, of which `from_xml` takes the first."""
    return [value for root in _roots(document) for value in _values(root, field)]


def xml_amounts(document: Document, markers: Sequence[Xml]) -> list[Decimal]:
    """The amount that each marker selects, of those that select one."""
    fields = [Field("", "number", Decimal, metadata=(marker,)) for marker in markers]
    found = (next(_values(root, field), None) for root in (_roots(document) if fields else ()) for field in fields)
    return [amount for amount in found if amount is not None]


def _roots(document: Document) -> list[Any]:
    return [root for data in document.xml if (root := _parse(data)) is not None]


def _parse(data: bytes) -> Any:
    from lxml import etree

    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        huge_tree=True,  # An attachment within the XML is one long text.
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError:
        return None
    if next(root.iter(etree.Entity), None) is not None:  # Left unresolved, it would be a silent hole in a value.
        return None
    for element in root.iter(etree.Element):
        element.tag = str(element.tag).rpartition("}")[2]
    return root


def _fields(node: Any, parent: Field) -> dict[str, Any]:
    return {field.path: value for field in parent.leaves if (value := next(_values(node, field), None)) is not None}


def _values(node: Any, field: Field) -> Iterator[Any]:
    markers: list[Xml] = field.markers(Xml)
    for marker in markers:
        for path in marker.paths:
            matches = _select(node, path)
            if field.item is None:
                yield from (value for match in matches if (value := _value(match, field, marker, node)) is not None)
            elif field.item.kind == "object":
                if any(rows := [_fields(match, field.item) for match in matches if not isinstance(match, str)]):
                    yield rows
            elif items := [item for match in matches if (item := _value(match, field.item, marker, node)) is not None]:
                yield items


def _select(node: Any, path: str) -> list[Any]:
    """Elements and strings."""
    from lxml import etree

    try:
        result = _compiled(path)(node)
    except etree.XPathError as error:
        raise SchemaError(
            f"Xml({path!r}) is not a valid XPath: {error}. Write it without namespace prefixes."
        ) from error
    if isinstance(result, float):  # From sum() or count(). Fifteen digits leave out the noise of binary fractions.
        return [f"{result:.15g}"]
    return result if isinstance(result, list) else [str(result)]


@cache
def _compiled(path: str) -> Any:
    from lxml import etree

    return etree.XPath(path, smart_strings=False, regexp=False, extensions=FUNCTIONS)


def _value(match: Any, field: Field, marker: Xml, node: Any) -> Any:
    """None for what is empty or not of the field's kind."""
    text = _text(match)
    if not text:
        return None
    if marker.codes is not None:
        return marker.codes.get(text, marker.codes.get("*"))
    if field.kind == "choice":
        return next((choice for choice in field.choices if str(choice) == text), None)
    try:
        value = _CONVERTERS.get(field.kind, str)(text)
        divisors = [_number(base) for each in _select(node, marker.per) if (base := _text(each))] if marker.per else []
        if divisors and divisors[0] not in (0, 1):
            value /= divisors[0]
            value = round(value, _DECIMALS) if value.as_tuple().exponent < -_DECIMALS else Decimal(f"{value:f}")
    except (ValueError, ArithmeticError):
        return None
    return value


def _text(match: Any) -> str:
    return " ".join((match if isinstance(match, str) else "".join(match.itertext())).split())


def _shaped(pattern: str, text: str) -> str:
    if match := re.fullmatch(pattern, text):
        return match[match.lastindex or 0]
    raise ValueError(text)


def _number(text: str) -> Decimal:
    return Decimal(_shaped(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d\d?)?", text))


def _compact(text: str) -> str:
    return re.sub(r"[\W_]", "", text).upper()


_CONVERTERS: dict[str, Callable[[str], Any]] = {
    "number": _number,
    "integer": lambda text: int(_shaped(r"([+-]?\d+)(?:\.0*)?", text)),
    "date": lambda text: date.fromisoformat(_shaped(r"(\d{4}-\d\d-\d\d|\d{8})[\dTZ:.+-]*", text)),
    "datetime": lambda text: datetime.fromisoformat(re.sub(r"^(\d{8})(?=\d)", r"\1T", text)),
    "time": time.fromisoformat,
    "bool": lambda text: {"true": True, "1": True, "false": False, "0": False}.get(text.lower()),
    "currency": lambda text: _shaped("[A-Z]{3}", text.upper()),
    "iban": lambda text: _shaped(r"(?:IBAN)?([A-Z]{2}\d\d[A-Z\d]{11,30})", _compact(text)),
    "tax_id": lambda text: _shaped(r".*\d.*", _compact(text)),
}
