"""The sheets of an Excel workbook. Libraries give either no hidden rows or a cell for every empty place."""

import posixpath
import re
import zipfile
from collections.abc import Iterator

from pipeline.read import xml
from pipeline.read.archive import office
from pipeline.read.look import WHITE, Colour, Look, hex_colour
from pipeline.read.markup import Element, attribute
from pipeline.read.numberformat import BUILT_IN, EPOCH_1900, EPOCH_1904, shown
from pipeline.read.sheet import Sheet
from pipeline.read.source import Source

_HEADER_CODE = re.compile(r'&("[^"]*"|\d+|K[0-9A-Fa-f+-]{6}|.)')
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_PLACE = re.compile(r"[A-Z]{1,3}")
_LAST_COLUMN = 16_384
_LEAST_WIDTH, _LEAST_HEIGHT = 0.5, 2  # In characters and in points. A narrower column or a lower row shows nothing.
_SHADING = ("tableParts", "conditionalFormatting", "picture")  # These colour cells beyond their own styles.
_BLACK: Colour = (0, 0, 0)
_NAMED_COLOURS = {("theme", "0"): WHITE, ("theme", "1"): _BLACK, ("indexed", "1"): WHITE, ("indexed", "9"): WHITE}


def sheets(source: Source) -> Iterator[Sheet]:
    archive = office(source)
    book = _Workbook(archive)
    for sheet in book.root.iter("{*}sheet"):
        if sheet.get("state", "visible") == "visible":
            _, path = book.links[attribute(sheet, "id") or ""]
            root = xml.parse(archive.read(path))
            header, footer = (
                _HEADER_CODE.sub(_code, root.findtext(f"{{*}}headerFooter/{{*}}{part}", ""))
                for part in ("oddHeader", "oddFooter")
            )
            yield Sheet(book.cells(root), header, "\n".join(filter(None, [*_text_boxes(archive, path), footer])))


class _Workbook:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.root = xml.parse(archive.read("xl/workbook.xml"))
        self.links = _links(archive, "xl/workbook.xml")
        parts = {kind: path for kind, path in self.links.values() if path in archive.namelist()}
        self._strings = list(xml.parse(archive.read(parts["sharedStrings"]))) if "sharedStrings" in parts else []
        self._styles = _styles(xml.parse(archive.read(parts["styles"]))) if "styles" in parts else {}
        self._epoch = EPOCH_1904 if _is(attribute(self.root.find("{*}workbookPr"), "date1904")) else EPOCH_1900

    def cells(self, sheet: Element) -> Iterator[tuple[int, int, str]]:
        hidden = {
            x
            for group in sheet.iterfind("{*}cols/{*}col")
            if _is_hidden(group, "width", _LEAST_WIDTH)
            for x in range(int(group.get("min", 1)), min(int(group.get("max", 1)), _LAST_COLUMN) + 1)
        }
        shaded = any(sheet.find(f"{{*}}{tag}") is not None for tag in _SHADING)
        y = 0
        for row in sheet.iterfind("{*}sheetData/{*}row"):
            x, y = 0, int(row.get("r", y + 1))
            for cell in [] if _is_hidden(row, "ht", _LEAST_HEIGHT) else row.iterfind("{*}c"):
                x = _column(cell.get("r", "")) or x + 1
                if len(cell) and x not in hidden:
                    code, look = self._styles.get(cell.get("s", "0"), ("General", Look()))
                    yield y, x, self._text(cell, code, look._replace(ground=None) if shaded else look)

    def _text(self, cell: Element, code: str, look: Look) -> str:
        kind, value = cell.get("t", "n"), cell.findtext("{*}v", "")
        if kind == "inlineStr" or (kind == "s" and value):
            text = _string(self._strings[int(value)] if kind == "s" else cell.find("{*}is"), look)
            return text and shown(text, code)
        if not (value and look.counts):
            return ""
        if kind == "b":
            return str(_is(value)).upper()
        if kind == "d":
            return value.removesuffix("Z").removesuffix("T00:00:00").replace("T", " ")
        return shown(float(value) if kind == "n" else value, code, self._epoch)


def _links(archive: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """The kind and the path of each part that this one refers to, by id."""
    folder, file = posixpath.split(part)
    if (path := f"{folder}/_rels/{file}.rels") not in archive.namelist():
        return {}
    return {
        link.get("Id", ""): (
            posixpath.basename(link.get("Type", "")),
            posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))[1:],
        )
        for link in xml.parse(archive.read(path))
    }


def _text_boxes(archive: zipfile.ZipFile, sheet: str) -> Iterator[str]:
    for kind, path in _links(archive, sheet).values():
        if kind == "drawing" and path in archive.namelist():
            for shape in xml.parse(archive.read(path)).iter("{*}sp"):
                if not _is(attribute(shape.find(".//{*}cNvPr"), "hidden")):
                    yield from ("".join(t.text or "" for t in line.iter("{*}t")) for line in shape.iter("{*}p"))


def _styles(root: Element) -> dict[str, tuple[str, Look]]:
    """The number format and the look of each style, by its number."""
    own = root.iterfind("{*}numFmts/{*}numFmt")
    codes = BUILT_IN | {int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in own}
    fonts = dict(enumerate(root.iterfind("{*}fonts/{*}font")))
    grounds = dict(enumerate(map(_ground, root.iterfind("{*}fills/{*}fill"))))
    return {
        str(number): (
            codes.get(int(style.get("numFmtId", 0)), "General"),
            _look(fonts.get(int(style.get("fontId", 0))), grounds.get(int(style.get("fillId", 0)), WHITE)),
        )
        for number, style in enumerate(root.iterfind("{*}cellXfs/{*}xf"))
    }


def _look(font: Element | None, ground: Colour | None) -> Look:
    if font is None:
        return Look(ground=ground)
    strike = font.find("{*}strike")
    size = float(attribute(font.find("{*}sz"), "val") or Look().size)
    return Look(_colour(font.find("{*}color")), ground, size, struck=strike is not None and _is(strike.get("val", "1")))


def _ground(fill: Element) -> Colour | None:
    if (pattern := fill.find("{*}patternFill")) is None:
        return None
    kind = pattern.get("patternType", "none")
    return WHITE if kind == "none" else _colour(pattern.find("{*}fgColor")) if kind == "solid" else None


def _colour(colour: Element | None) -> Colour | None:
    if colour is None or float(colour.get("tint", 0)):
        return None
    named = (_NAMED_COLOURS[item] for item in colour.items() if item in _NAMED_COLOURS)
    return hex_colour(colour.get("rgb")) or next(named, None)


def _string(string: Element | None, look: Look) -> str:
    """Its runs that count. A run with a font of its own takes nothing from the cell's."""
    pieces = []
    for run in [] if string is None else [string, *string.iterfind("{*}r")]:
        font = run.find("{*}rPr")
        if (look if font is None else _look(font, look.ground)).counts:
            pieces.append(run.findtext("{*}t", ""))
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), "".join(pieces))


def _column(place: str) -> int:
    letters = found[0] if (found := _PLACE.match(place)) else ""
    return sum((ord(letter) - ord("A") + 1) * int(26**power) for power, letter in enumerate(reversed(letters)))


def _is_hidden(line: Element, size: str, least: float) -> bool:
    return _is(line.get("hidden")) or float(line.get(size, least)) < least


def _is(flag: str | None) -> bool:
    return flag in ("1", "true")


def _code(match: re.Match[str]) -> str:
    return {"&": "&", "L": "\n", "C": "\n", "R": "\n"}.get(match[1], "")
