"""The look that a web page's own styles give its text, on a wide screen."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import cssselect
import tinycss2
from lxml import etree
from tinycss2.color3 import RGBA, parse_color

from pipeline.read.look import WHITE, Colour, Look, erase_unread
from pipeline.read.markup import Element

Style = dict[str, str]

_MATTERS = re.compile(
    "display|visibility|opacity|color|background.*|font(-size)?|text-(decoration.*|indent)|overflow.*"
    "|(max-)?(height|width)|position|(margin-)?(left|top)"
)
_OTHER_MEDIA = re.compile(r"max-(device-)?width|print|dark|speech")
_LENGTH = re.compile(r"(?<![\w.])(-?\d*\.?\d+)(px|pt|r?em|%)?")
_POINTS = {"px": 0.75, "pt": 1, "rem": 12}
_OFF_SCREEN = -700  # Points.
_LEAST_OPACITY = 0.04
_STRUCK_TAGS = ("s", "del", "strike")
_ATTRIBUTES = {"color": "color", "text": "color", "bgcolor": "background-color", "background": "background-image"}
_INLINE = (1000, 0, 0)  # Above any selector's specificity.


def erase_unseen(root: Element) -> None:
    styles = _styles(root)
    for element, style in styles.items():
        if _is_gone(style):
            element.set("hidden", "")
        elif style.get("visibility") == "hidden" and element.tag == "input":
            element.set("type", "hidden")
    # A style sheet that we do not fetch may colour the background.
    linked = any("stylesheet" in link.get("rel", "").lower() for link in root.iter("link"))
    erase_unread(
        root,
        lambda element, look: _restyle(element, styles.get(element, {}), look),
        Look(ground=None if linked else WHITE),
    )


def _styles(root: Element) -> dict[Element, Style]:
    """Each element's own properties, after the cascade."""
    found: dict[Element, list[tuple[bool, tuple[int, ...], str, str]]] = defaultdict(list)
    for element in root.iter(etree.Element):
        given = [(False, (), _ATTRIBUTES[key], value) for key, value in element.items() if key in _ATTRIBUTES]
        inline = [(important, _INLINE, *rest) for important, *rest in _declarations(element.get("style", ""))]
        found[element] += [*given, *inline]  # type: ignore[list-item]
    for sheet in root.iter("style"):
        if not _OTHER_MEDIA.search(sheet.get("media", "")):
            for selector, declarations in _rules(tinycss2.parse_stylesheet(sheet.text or "")):
                for element in _matches(root, selector):
                    found[element] += [(top, selector.specificity(), key, value) for top, key, value in declarations]
    return {
        element: {key: value for _, _, key, value in sorted(declared, key=lambda each: each[:2])}
        for element, declared in found.items()
    }


def _rules(rules: list[Any]) -> Iterator[tuple[cssselect.Selector, list[tuple[bool, str, str]]]]:
    for rule in rules:
        if rule.type == "at-rule" and rule.lower_at_keyword == "media" and rule.content:
            if not _OTHER_MEDIA.search(tinycss2.serialize(rule.prelude)):
                yield from _rules(tinycss2.parse_rule_list(rule.content))
        elif rule.type == "qualified-rule" and (declarations := _declarations(rule.content)):
            with suppress(cssselect.SelectorError):  # A browser skips a rule that it cannot parse, too.
                selectors = cssselect.parse(tinycss2.serialize(rule.prelude))
                yield from ((selector, declarations) for selector in selectors if not selector.pseudo_element)


def _matches(root: Element, selector: cssselect.Selector) -> list[Element]:
    try:
        return list(root.xpath(cssselect.HTMLTranslator().selector_to_xpath(selector)))
    except (cssselect.SelectorError, etree.XPathError):
        return []


def _declarations(block: Any) -> list[tuple[bool, str, str]]:
    """Whether each is important, its property and its value."""
    return [
        (each.important, each.lower_name, tinycss2.serialize(each.value).strip().lower())
        for each in (tinycss2.parse_blocks_contents(block) if block else [])
        if each.type == "declaration" and _MATTERS.fullmatch(each.lower_name)
    ]


def _is_gone(style: Style) -> bool:
    """Whether it and all within it is out of sight."""
    if not style:
        return False

    def points(*keys: str) -> list[float]:
        return [length for key in keys if (length := _points(style.get(key, ""), 12)) is not None]

    cut = any(style.get(key) in ("hidden", "clip") for key in ("overflow", "overflow-x", "overflow-y"))
    return (
        style.get("display") == "none"
        or any(opacity < _LEAST_OPACITY for opacity in points("opacity"))
        or (cut and any(side <= 1 for side in points("height", "max-height", "width", "max-width")))
        or any(offset < _OFF_SCREEN for offset in points("left", "top", "margin-left", "margin-top", "text-indent"))
    )


def _restyle(element: Element, style: Style, look: Look) -> Look:
    if element.tag in _STRUCK_TAGS:
        look = look._replace(struck=True)
    if element.tag == "a":
        look = look._replace(colour=None)
    if not style:
        return look
    ground = _ground(style, look.ground)
    size = _points(style.get("font-size", ""), look.size)
    if size is None and style.keys() & {"font", "font-size"}:
        size = Look().size
    return Look(
        colour=_colour(style["color"], ground or WHITE) if "color" in style else look.colour,
        ground=ground,
        size=look.size if size is None else size,
        hidden=style["visibility"] in ("hidden", "collapse") if "visibility" in style else look.hidden,
        struck=look.struck or "line-through" in style.get("text-decoration", style.get("text-decoration-line", "")),
    )


def _ground(style: Style, behind: Colour | None) -> Colour | None:
    if style.get("position") in ("absolute", "fixed"):
        behind = None  # It may lie over anything.
    for key, value in style.items():
        if key in ("background", "background-color", "background-image") and value != "none":
            behind = _colour(value, behind)
            if key == "background-image":
                return None
    return behind


def _colour(value: str, behind: Colour | None) -> Colour | None:
    """As it appears on `behind`. None for a picture, a variable or whatever else is no plain colour."""
    parsed = parse_color(value)
    if not isinstance(parsed, RGBA):
        return None
    *channels, alpha = parsed
    if alpha == 1:
        return tuple(channels)
    return behind and tuple(alpha * own + (1 - alpha) * back for own, back in zip(channels, behind, strict=True))


def _points(value: str, inherited: float) -> float | None:
    if not (found := _LENGTH.fullmatch(value)):
        return None
    units = _POINTS | {"em": inherited, "%": inherited / 100}
    return float(found[1]) * units.get(found[2], 1)
