"""Ways to say where a value is printed, as JSON lists. A layout keeps those that its documents bear out."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from rapidfuzz import fuzz

from pipeline.document import Span
from pipeline.extract.index.captions import beside, caption
from pipeline.extract.index.spans import DocumentIndex, Place, same, words
from pipeline.extract.witnesses.layouts.parts import Part, cut, led_parts, parts

Locator = list[Any]

_ANCHORS = 3


class Heading(NamedTuple):
    text: str
    reach: int
    """How many lines above the value it may stand."""
    column: bool = False
    """Other values stand between, so it is no caption of this one alone."""


def heading(locator: Locator) -> Heading | None:
    """The caption that a locator goes by."""
    match locator:
        case ["caption", str(text), *_] | ["near", text, 0, *_]:
            return Heading(text, 0)
        case ["within", [text, _, _]]:
            return Heading(words(text), 0)
        case ["beside", text, _]:
            return Heading(text, 2)
        case ["caption", None, _, text, depth, *_]:
            return Heading(text, 3 + depth, column=depth > 0)
    return None


class ValueLocator:
    """Makes and follows locators on one document. `static` are the words that its layout always prints."""

    def __init__(self, index: DocumentIndex, static: Collection[str]) -> None:
        self.index, self.static = index, static
        self._measured = index.document.pages[0].origin != "text"

    @cached_property
    def _cells(self) -> dict[str, list[Place]]:
        """By the words before any colon."""
        cells = defaultdict(list)
        for place in self.index.places:
            cells[words(self.index.cell(place).text.partition(":")[0])].append(place)
        return cells

    def propose(self, span: Span, kind: str) -> Iterator[Locator]:
        """Locators that may lead to this Span."""
        positions: list[int | Part]
        if kind == "text":
            positions = self._extents(span)
            yield ["known", span.text, span.line]
            yield from (["beside", text, each] for text in self._captions_of(span) for each in positions)
            if not any(isinstance(each, int) for each in positions):
                cell = self.index.cell(span.place).text
                yield from (["within", part] for part in led_parts(cell, span.start, span.end))
        else:
            own = self.index.within(span.place, kind)
            positions = [position := own.index(span) if span in own else 0]
            yield from self._by_caption(span, kind, position)
            yield from self._by_shape(span, kind)
        for text, anchor in self._anchors(span):
            yield from (["near", text, *self._offset(anchor, span.place), each] for each in positions)

    def _extents(self, span: Span) -> list[int | Part]:
        """How to take this text from its cell: whole, with so many cells below it, or as a part."""
        more = self._further_lines(span)
        if more or ((whole := self._text(span.place, 0)) and same(whole.text, span.text)):
            return [more]
        return list(parts(self.index.cell(span.place).text, span.start, span.end))

    def _further_lines(self, span: Span) -> int:
        """Over how many cells below its first some text goes on."""
        words_left = len(span.text.split()) - len(self.index.cell(span.place).text[span.start :].split())
        lines = 0
        for other in self.index.column(span.place, 1):
            if words_left <= 0:
                break
            lines, words_left = lines + 1, words_left - len(self.index.cell(other).text.split())
        return lines

    def _captions_of(self, span: Span) -> Iterator[str]:
        for text, (first, *_) in self._cells.items():
            near = 0 <= span.line - first[0] < 3
            if text and (first == span.place or (near and beside(self.index, first) == span.place)):
                yield text

    def _by_caption(self, span: Span, kind: str, position: int) -> Iterator[Locator]:
        seen, spaces = caption(self.index, span, kind), _spaces(span, kind)
        for which in (0, -1):  # The first such place, and the last.
            if seen.before:
                yield ["caption", seen.before, seen.nth, None, None, spaces, which]
            if seen.above:
                yield ["caption", None, position, seen.above, seen.depth, spaces, which]
            if seen.before and seen.above:
                yield ["caption", seen.before, seen.nth, seen.above, None, spaces, which]

    def _by_shape(self, span: Span, kind: str) -> Iterator[Locator]:
        shape = _shape(span.text)
        if kind != "number":
            yield ["only", shape]
        if kind == "date" and 1 < len(dates := self._shaped(kind, shape)) < 5 and span in dates:
            yield ["among", shape, dates.index(span), len(dates)]

    def _anchors(self, span: Span) -> list[tuple[str, Place]]:
        """The nearest static cells. The cell just before counts too: it may be a caption that most documents lack."""
        anchors = [
            (text, first)
            for text, (first, *_) in self._cells.items()
            if first != span.place and (text in self.static or (text and first == (span.line, span.cell - 1)))
        ]
        nearest = sorted(anchors, key=lambda pair: abs(pair[1][0] - span.line))[:_ANCHORS]
        return [
            (t, at) for t, at in nearest if self.index.lines[at[0]].page == span.page and abs(at[0] - span.line) < 6
        ]

    def _offset(self, anchor: Place, place: Place) -> list[float]:
        if not self._measured:
            return [place[0] - anchor[0], place[1], len(self.index.lines[place[0]].cells) - place[1]]
        start, box = self.index.cell(anchor).box, self.index.cell(place).box
        return [round(distance, 3) for distance in (box.top - start.top, box.left - start.left, box.right - start.left)]

    def follow(self, locator: Locator, kind: str) -> Span | None:
        how, *rest = locator
        found: Span | None = getattr(self, f"_{how}")(kind, *rest)
        return found

    def heads(self, caption: Heading, span: Span) -> bool:
        """Whether a caption is printed near a value. Outside a born-digital PDF it may be misread."""
        seen = (" ".join(line) for line in self.index.wording[max(span.line - caption.reach, 0) : span.line + 1])
        least = 100 if self.index.document.pages[0].origin == "pdf" else 75
        return any(fuzz.partial_ratio(caption.text, line.ljust(len(caption.text))) >= least for line in seen)

    def _known(self, kind: str, text: str, line: int) -> Span | None:
        """One sender's name, where this document prints it too."""
        return next((span for span in self.index.locate(kind, text) if abs(span.line - line) < 3), None)

    def _within(self, kind: str, part: Part) -> Span | None:
        return next(filter(None, (self._text(place, part) for place in self.index.places)), None)

    def _beside(self, kind: str, text: str, more: int | Part) -> Span | None:
        if not (places := self._cells.get(text)):
            return None
        if self.index.cell(places[0]).text.partition(":")[2].strip():
            return self._text(places[0], more)
        other = beside(self.index, places[0])
        return self._text(other, more) if other else None

    def _text(self, place: Place, more: int | Part) -> Span | None:
        text = self.index.cell(place).text
        if not isinstance(more, int):
            return self.index.document.span(*place, *ends) if (ends := cut(text, more)) else None
        rest = text.partition(": ")[2] or text
        below = [
            self.index.document.span(*other) for other, _ in zip(self.index.column(place, 1), range(more), strict=False)
        ]
        return (
            None
            if text.endswith(":")
            else self.index.join([self.index.document.span(*place, len(text) - len(rest)), *below])
        )

    def _caption(
        self, kind: str, before: str | None, nth: int, above: str | None, depth: int | None, spaces: int, which: int
    ) -> Span | None:
        wanted = (before, above, depth)
        for line in self._lines_near(before, above, depth)[:: which or 1]:
            for cell_no in range(len(self.index.lines[line].cells)):
                for position, span in enumerate(self.index.within((line, cell_no), kind)):
                    seen = caption(self.index, span, kind)
                    actual = (seen.before, seen.above, seen.depth)
                    fits = all(want is None or want == got for want, got in zip(wanted, actual, strict=True))
                    if fits and nth == (position if before is None else seen.nth) and _spaces(span, kind) == spaces:
                        return span
        return None

    def _lines_near(self, before: str | None, above: str | None, depth: int | None) -> list[int]:
        """The lines on which a value with such a caption can stand, found by the caption's last word."""
        key = (before or above or "").rpartition(" ")[2]
        lines = [i for i, seen in enumerate(self.index.wording) if any(key in text for text in seen)]
        reach = 3 + (depth or 0) if before is None else 2
        return sorted({line + step for line in lines for step in range(reach) if line + step < len(self.index.lines)})

    def _shaped(self, kind: str, shape: str) -> list[Span]:
        return [span for span in self.index.spans(kind) if _shape(span.text) == shape]

    def _only(self, kind: str, shape: str) -> Span | None:
        spans = self._shaped(kind, shape)
        return spans[0] if len({span.values for span in spans}) == 1 else None

    def _among(self, kind: str, shape: str, position: int, count: int) -> Span | None:
        """It outlasts captions that OCR has garbled."""
        spans = self._shaped(kind, shape)
        return spans[position] if len(spans) == count else None

    def _near(self, kind: str, text: str, down: float, left: float, right: float, position: Any) -> Span | None:
        if not (anchors := self._cells.get(text)):
            return None
        index, anchor = self.index, anchors[0]
        for line in range(max(anchor[0] - 8, 0), min(anchor[0] + 9, len(index.lines))):
            for cell_no in (
                range(len(index.lines[line].cells)) if index.lines[line].page == index.lines[anchor[0]].page else ()
            ):
                y, x, end = self._offset(anchor, (line, cell_no))
                if abs(y - down) < 0.006 and (min if self._measured else max)(abs(x - left), abs(end - right)) < 0.012:
                    if kind == "text":
                        return self._text((line, cell_no), position)
                    return next(iter(index.within((line, cell_no), kind)[position:]), None)
        return None


def _spaces(span: Span, kind: str) -> int:
    """Tells an identifier from the longer one that the finder also makes of it and its neighbour."""
    return span.text.count(" ") if kind == "identifier" else 0


def _shape(text: str) -> str:
    return re.sub(r"[^\W\d]", "a", re.sub(r"\d", "9", text))


def describe(locator: Locator) -> str:
    match locator:
        case ["caption", before, _, above, *_]:
            return " and ".join(f'{side} "{text}"' for side, text in (("after", before), ("under", above)) if text)
        case ["beside" | "near" as how, text, *_]:
            return f'{how} "{text}"'
        case ["within", [before, _, after]]:
            return f'between "{before}" and "{after}"' if after else f'after "{before}"'
        case ["favourite"]:
            return "the name that the page's own signs favour"
        case ["only", shape]:
            return f"the only value shaped {shape}"
        case ["among", shape, position, count]:
            return f"number {position + 1} of the {count} values shaped {shape}"
        case ["known", text, _]:
            return f'"{text}", where it is printed'
        case ["constant", value, _]:
            return f'"{value}", for one sender'
        case ["blank", *_]:
            return "empty, unless more is printed"
    return "never printed"
