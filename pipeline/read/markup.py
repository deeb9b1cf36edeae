"""A tree of paragraphs and tables to text. HTML, DOCX and ODT differ only in their names for these."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from lxml import etree

from pipeline.read.grid import spanned_table

Element = etree._Element

# Stands for "start a new line, unless this is the start of one".
_BREAK = "\uffff"
_BREAKS = re.compile(f"[ {_BREAK}]*{_BREAK} *")
_MOST_COLUMNS = 1000


@dataclass(frozen=True)
class Dialect:
    """Tags are named without their namespace."""

    blocks: frozenset[str]
    table: str
    row: str
    cells: frozenset[str]
    instead: Callable[[str, Element], str | None]
    """The text that stands for a whole element: a tab, a line break, or nothing at all. None to look inside."""
    spans: Callable[[Element], tuple[str | None, str | None]]
    """How many columns and rows a cell covers."""

    def text(self, root: Element) -> str:
        pieces: list[str] = []
        self._inside(root, pieces)
        text = re.sub("(?<= ) +", "", "".join(pieces).replace(f"\n{_BREAK}", _BREAK))
        return _BREAKS.sub("\n", text).strip("\n ").replace("\n ", "\n")

    def _inside(self, element: Element, pieces: list[str]) -> None:
        pieces.append(_collapsed(element.text))
        for child in element:
            tag = name(child)
            if (text := self.instead(tag, child) if tag else "") is not None:
                pieces.append(text)
            elif tag == self.table:
                # As non-breaking spaces, its padding survives the collapsing of white space around it.
                pieces += [_BREAK, self._table(child).replace(" ", "\xa0"), _BREAK]
            elif tag in self.blocks:
                pieces.append(_BREAK)
                self._inside(child, pieces)
                pieces.append(_BREAK)
            else:
                self._inside(child, pieces)
            pieces.append(_collapsed(child.tail))

    def _table(self, table: Element) -> str:
        rows: list[list[tuple[str, int, int]]] = []
        loose: list[str] = []
        free_from: dict[int, int] = {}
        for y, row in enumerate(self._among(table, frozenset([self.row]), loose)):
            cells, x = [], 0
            for cell in self._among(row, self.cells, loose):
                across, down = (_count(span) for span in self.spans(cell))
                while free_from.get(x, 0) > y:
                    x += 1
                cells.append((self.text(cell), x, across))
                if down > 1:
                    free_from |= dict.fromkeys(range(x, x + across), y + down)
                x += across
            rows.append(cells)
        return "\n".join([*filter(None, loose), spanned_table(rows)])

    def _among(self, parent: Element, tags: frozenset[str], loose: list[str]) -> Iterator[Element]:
        """Rows or cells, however they are wrapped. Text beside them, such as a caption, goes to `loose`."""
        for child in parent:
            tag = name(child)
            if not tag or self.instead(tag, child) is not None:
                continue
            if tag in tags:
                yield child
            elif tag == self.table:
                loose.append(self._table(child))
            elif any(name(inner) in tags for inner in child.iterdescendants()):
                yield from self._among(child, tags, loose)
            else:
                loose.append(self.text(child))


def name(element: Element) -> str:
    """Empty for a comment or an entity."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Element | None, wanted: str) -> str | None:
    items = element.items() if element is not None else ()
    return next((value for key, value in items if key.rpartition("}")[2] == wanted), None)


def _collapsed(text: str | None) -> str:
    return re.sub(r"[ \t\r\n\f]+", " ", text) if text else ""


def _count(span: str | None) -> int:
    return min(max(int(span), 1), _MOST_COLUMNS) if span and span.isdecimal() else 1
