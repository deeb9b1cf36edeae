"""The look of text in an OpenDocument file, be it a letter or a spreadsheet."""

import re
import zipfile

from pipeline.read import xml
from pipeline.read.look import WHITE, Look, erase_unread, hex_colour
from pipeline.read.markup import Element, attribute, name

_LONGEST_CHAIN = 20  # Of styles based on each other. A damaged file may have a ring.
_SHAPES = ("frame", "custom-shape", "rect")


def seen_parts(archive: zipfile.ZipFile) -> list[Element]:
    """`content.xml`, then `styles.xml` if there is one, without the text that is hidden or struck out."""
    parts = [xml.parse(archive.read(path)) for path in ("content.xml", "styles.xml") if path in archive.namelist()]
    if not parts:
        raise ValueError("it has no content")
    # A picture or a shape that lies in the background may be dark.
    backdrop = any(part.xpath('boolean(//@*[local-name()="run-through"][.="background"])') for part in parts)
    for part in parts:
        styles = _Styles([parts[-1], part])
        erase_unread(part, styles.restyle, Look(ground=None if backdrop else WHITE))
    return parts


class _Styles:
    def __init__(self, parts: list[Element]) -> None:
        self._styles = {attribute(style, "name"): style for part in parts for style in part.iter("{*}style")}
        self._known: dict[str, dict[str, str]] = {}

    def restyle(self, element: Element, look: Look) -> Look:
        tag, key = name(element), attribute(element, "style-name")
        if tag in _SHAPES:
            return look._replace(ground=None)
        if attribute(element, "display") == "none" or (tag == "hidden-text" and _is(element, "is-hidden")):
            return look._replace(hidden=True)
        return _with(self._properties(key), look) if key else look

    def _properties(self, key: str) -> dict[str, str]:
        if key not in self._known:
            found: dict[str, str] = {}
            style = self._styles.get(key)
            for _ in range(_LONGEST_CHAIN):
                if style is None:
                    break
                found = {k.rpartition("}")[2]: value for group in style for k, value in group.items()} | found
                style = self._styles.get(attribute(style, "parent-style-name") or "")
            self._known[key] = found
        return self._known[key]


def _is(element: Element, flag: str) -> bool:
    return attribute(element, flag) == "true"


def _with(style: dict[str, str], look: Look) -> Look:
    size = re.fullmatch(r"(\d*\.?\d+)pt", style.get("font-size", ""))
    strike = style.get("text-line-through-style")
    colour = None if style.get("use-window-font-color") == "true" else hex_colour(style.get("color")) or look.colour
    fill = style.get("fill-color") if style.get("fill") == "solid" else style.get("background-color")
    return Look(
        colour=colour,
        ground=hex_colour(fill) or look.ground,
        size=float(size[1]) if size else look.size,
        hidden=look.hidden or style.get("display") in ("none", "false"),
        struck=strike != "none" if strike else look.struck,
    )
