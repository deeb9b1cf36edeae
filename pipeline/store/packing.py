"""A Document as compact bytes: deflated JSON, with positions as whole numbers."""

import json
import zlib
from typing import Any

from pipeline.document import Box, Cell, Document, Page

_SCALE = 1_000_000


def pack(document: Document) -> bytes:
    pages = [
        [page.number, page.origin, page.angle, [[_flat(cell) for cell in line] for line in page.lines]]
        for page in document.pages
    ]
    xml = [each.decode("latin-1") for each in document.xml]
    return zlib.compress(json.dumps([pages, xml], separators=(",", ":")).encode(), 3)


def unpack(data: bytes) -> Document:
    pages, xml = json.loads(zlib.decompress(data))
    return Document(
        [
            Page(number, [[_cell(*cell) for cell in line] for line in lines], origin, angle)
            for number, origin, angle, lines in pages
        ],
        [each.encode("latin-1") for each in xml],
    )


def _flat(cell: Cell) -> list[object]:
    text = [cell.text, *cell.unsure] if cell.unsure else cell.text
    places = [round(x * _SCALE) for x in (*cell.box, *cell.edges)]
    return [text, *places, 1] if cell.overlay else [text, *places]  # Places come in pairs, so one more is a flag.


def _cell(head: str | list[Any], *numbers: int) -> Cell:
    text, unsure = (head, []) if isinstance(head, str) else (head[0], head[1:])
    overlay = len(numbers) % 2
    places = [number / _SCALE for number in numbers[: len(numbers) - overlay]]
    return Cell(text, Box(*places[:4]), tuple(places[4:]), tuple(unsure), bool(overlay))
