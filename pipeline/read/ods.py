"""The sheets of an OpenDocument spreadsheet, which stores each cell's text as it is shown."""

from collections.abc import Iterable, Iterator

from pipeline.read.archive import office
from pipeline.read.markup import Element, attribute, name
from pipeline.read.odfstyles import seen_parts
from pipeline.read.odt import OPEN_DOCUMENT
from pipeline.read.sheet import Sheet
from pipeline.read.source import Source

_MOST = {"columns": 16_384, "rows": 1_048_576}


def sheets(source: Source) -> Iterator[Sheet]:
    content = seen_parts(office(source))[0]
    hidden = {
        attribute(style, "name")
        for style in content.iter("{*}style")
        if attribute(style.find("{*}table-properties"), "display") == "false"
    }
    return (Sheet(_cells(table)) for table in content.iter("{*}table") if attribute(table, "style-name") not in hidden)


def _cells(table: Element) -> Iterator[tuple[int, int, str]]:
    columns = _placed(table.iter("{*}table-column"), "columns")
    hidden = {x for column, places in columns if _is_hidden(column) for x in places}
    for row, ys in _placed(table.iter("{*}table-row"), "rows"):
        if _is_hidden(row):
            continue
        seen = [
            (x, text) for cell, xs in _placed(row, "columns") if (text := _text(cell)) for x in xs if x not in hidden
        ]
        yield from ((y, x, text) for y in (ys if seen else []) for x, text in seen)


def _placed(elements: Iterable[Element], unit: str) -> Iterator[tuple[Element, range]]:
    """Each with the rows or columns that it stands for."""
    places = range(0)
    for element in elements:
        count = int(attribute(element, f"number-{unit}-repeated") or 1)
        places = range(places.stop, min(places.stop + count, _MOST[unit]))
        yield element, places


def _is_hidden(line: Element) -> bool:
    return attribute(line, "visibility") in ("collapse", "filter")


def _text(cell: Element) -> str:
    if name(cell) != "table-cell":
        return ""  # It lies under a merged one.
    text, day = OPEN_DOCUMENT.text(cell).strip(), attribute(cell, "date-value")
    if day and (text or not len(cell)):
        return day.removesuffix("T00:00:00").replace("T", " ") if ":" in text else day[:10]
    return text if len(cell) else attribute(cell, "value") or ""
