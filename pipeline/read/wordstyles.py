"""The look of a Word file's text, from its own properties and its styles."""

from collections.abc import Iterator

from pipeline.read.look import WHITE, Colour, Look, erase_unread, hex_colour
from pipeline.read.markup import Element, attribute, name

_SHAPE_BEHIND = '//*[@behindDoc="1" or contains(@style, "z-index:-")][not(*[local-name()="textpath"])]'
_OFF = ("0", "false", "off")
_LONGEST_CHAIN = 20  # Of styles based on each other. A damaged file may have a ring.


class WordStyles:
    def __init__(self, styles: Element | None, parts: list[Element]) -> None:
        self._styles = {attribute(s, "styleId"): s for s in ([] if styles is None else styles.iter("{*}style"))}
        self._page = Look(ground=None if any(map(_has_backdrop, parts)) else WHITE)

    def erase_unread(self, part: Element) -> None:
        erase_unread(part, self._restyle, self._page)

    def _restyle(self, element: Element, look: Look) -> Look:
        tag = name(element)
        if tag == "txbxContent":
            return Look(ground=None, hidden=look.hidden)
        if tag not in ("r", "p", "tc", "tbl"):
            return look
        own = element.find(f"{{*}}{tag}Pr")
        if own is None:
            return look
        for style in reversed(list(self._chain(attribute(own.find(f"{{*}}{tag}Style"), "val")))):
            if tag == "tbl":  # Its style shades cells by their place.
                look = look._replace(ground=None) if style.find(".//{*}shd") is not None else look
            else:
                look = _with(style.find("{*}rPr"), _with(style.find("{*}pPr"), look))
        return _with(own, look)

    def _chain(self, key: str | None) -> Iterator[Element]:
        for _ in range(_LONGEST_CHAIN):
            if key is None or (style := self._styles.get(key)) is None:
                return
            yield style
            key = attribute(style.find("{*}basedOn"), "val")


def _has_backdrop(part: Element) -> bool:
    """Whether the page is coloured, or a shape may lie behind its text."""
    colours = [hex_colour(attribute(background, "color")) for background in part.findall("{*}background")]
    behind = part.xpath(_SHAPE_BEHIND)
    return bool(behind) or any(colour != WHITE for colour in colours)


def _with(properties: Element | None, look: Look) -> Look:
    for each in [] if properties is None else properties:
        tag, value = name(each), attribute(each, "val") or ""
        if tag == "vanish":
            look = look._replace(hidden=value not in _OFF)
        elif tag == "strike" or (tag == "dstrike" and value not in _OFF):
            look = look._replace(struck=value not in _OFF)
        elif tag == "sz" and value.isdecimal():
            look = look._replace(size=int(value) / 2)
        elif tag == "color":
            look = look._replace(colour=hex_colour(value))
        elif tag in ("shd", "highlight"):
            look = look._replace(ground=_ground(each, look.ground))
    return look


def _ground(shading: Element, behind: Colour | None) -> Colour | None:
    pattern = attribute(shading, "val")
    if pattern in ("clear", "nil", "none", None):
        return hex_colour(attribute(shading, "fill")) or behind
    return {"white": WHITE, "black": (0, 0, 0)}.get(pattern or "")
