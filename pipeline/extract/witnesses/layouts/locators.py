"""Ways to say where a value is printed, as JSON lists. A layout keeps those that its documents bear out."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from rapidfuzz import fuzz

from pipeline.document import Span
from pipeline.extract.index.captions import beside, caption
from pipeline.extract.index.spans import DocumentIndex, Place, words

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
        case ["beside", text, _]:
            return Heading(text, 2)
        case ["caption", None, _, text, depth, *_]:
            return Heading(text, 3 + depth, column=depth > 0)
    return None


class ValueLocator:
    """Makes and follows locators on one document."""

    def __init__(self, sheet: DocumentIndex) -> None:
        self.sheet = sheet
        self._measured = sheet.document.pages[0].origin != "text"

    @cached_property
    def _cells(self) -> dict[str, list[Place]]:
        """By the words before any colon."""
        cells = defaultdict(list)
        for place in self.sheet.places:
            cells[words(self.sheet.cell(place).text.partition(":")[0])].append(place)
        return cells

    def propose(self, span: Span, kind: str, static: Collection[str]) -> Iterator[Locator]:
        """Locators that may lead to this Span. `static` are the words that the layout always prints."""
        sheet, place = self.sheet, span.place
        if kind == "text":
            yield ["known", span.text, span.line]
            extra = len(span.text.split()) - len(sheet.cell(place).text[span.start :].split())
            more = 0
            for other in sheet.column(place, 1):
                more, extra = more + (extra > 0), extra - len(sheet.cell(other).text.split())
            for text, places in self._cells.items():
                if text and (
                    places[0] == place or (0 <= span.line - places[0][0] < 3 and beside(sheet, places[0]) == place)
                ):
                    yield ["beside", text, more]
            position = more
        else:
            seen = caption(sheet, span, kind)
            own = sheet.within(place, kind)
            position = own.index(span) if span in own else 0
            for which in (0, -1):
                if seen.before:
                    yield ["caption", seen.before, seen.nth, None, None, _spaces(span, kind), which]
                if seen.above:
                    yield ["caption", None, position, seen.above, seen.depth, _spaces(span, kind), which]
                if seen.before and seen.above:
                    yield ["caption", seen.before, seen.nth, seen.above, None, _spaces(span, kind), which]
            if kind != "number":
                yield ["only", _shape(span.text)]
            if kind == "date" and 1 < len(dates := self._shaped(kind, _shape(span.text))) < 5 and span in dates:
                yield ["among", _shape(span.text), dates.index(span), len(dates)]
        # The cell just before may be the caption of a field that most of the layout's documents leave out.
        anchors = [
            (text, places[0])
            for text, places in self._cells.items()
            if places[0] != place and (text in static or (text and places[0] == (span.line, span.cell - 1)))
        ]
        for text, anchor in sorted(anchors, key=lambda pair: abs(pair[1][0] - span.line))[:_ANCHORS]:
            if sheet.lines[anchor[0]].page == span.page and abs(anchor[0] - span.line) < 6:
                yield ["near", text, *self._offset(anchor, place), position]

    def _offset(self, anchor: Place, place: Place) -> list[float]:
        if not self._measured:
            return [place[0] - anchor[0], place[1], len(self.sheet.lines[place[0]].cells) - place[1]]
        start, box = self.sheet.cell(anchor).box, self.sheet.cell(place).box
        return [round(distance, 3) for distance in (box.top - start.top, box.left - start.left, box.right - start.left)]

    def follow(self, locator: Locator, kind: str) -> Span | None:
        how, *rest = locator
        found: Span | None = getattr(self, f"_{how}")(kind, *rest)
        return found

    def heads(self, caption: Heading, span: Span) -> bool:
        """Whether a caption is printed near a value. Outside a born-digital PDF it may be misread."""
        seen = (" ".join(line) for line in self.sheet.wording[max(span.line - caption.reach, 0) : span.line + 1])
        least = 100 if self.sheet.document.pages[0].origin == "pdf" else 75
        return any(fuzz.partial_ratio(caption.text, line.ljust(len(caption.text))) >= least for line in seen)

    def _known(self, kind: str, text: str, line: int) -> Span | None:
        """One sender's name, where this document prints it too."""
        return next((span for span in self.sheet.locate(kind, text) if abs(span.line - line) < 3), None)

    def _beside(self, kind: str, text: str, more: int) -> Span | None:
        if not (places := self._cells.get(text)):
            return None
        if self.sheet.cell(places[0]).text.partition(":")[2].strip():
            return self._text(places[0], more)
        other = beside(self.sheet, places[0])
        return self._text(other, more) if other else None

    def _text(self, place: Place, more: int) -> Span | None:
        text = self.sheet.cell(place).text
        rest = text.partition(": ")[2] or text
        below = [
            self.sheet.document.span(*other) for other, _ in zip(self.sheet.column(place, 1), range(more), strict=False)
        ]
        return (
            None
            if text.endswith(":")
            else self.sheet.join([self.sheet.document.span(*place, len(text) - len(rest)), *below])
        )

    def _caption(
        self, kind: str, before: str | None, nth: int, above: str | None, depth: int | None, spaces: int, which: int
    ) -> Span | None:
        sheet, key = self.sheet, (before or above or "").rpartition(" ")[2]
        lines = [i for i, seen in enumerate(sheet.wording) if any(key in text for text in seen)]
        reach = range(2 + (depth or 0)) if before is None else range(1)
        near = sorted(
            {line + step for line in lines for step in (*reach, reach[-1] + 1) if line + step < len(sheet.lines)}
        )
        for line in near[:: which or 1]:
            for index in range(len(sheet.lines[line].cells)):
                for position, span in enumerate(sheet.within((line, index), kind)):
                    seen = caption(sheet, span, kind)
                    wanted = (before, above, depth)
                    actual = (seen.before, seen.above, seen.depth)
                    fits = all(want is None or want == got for want, got in zip(wanted, actual, strict=True))
                    if fits and nth == (position if before is None else seen.nth) and _spaces(span, kind) == spaces:
                        return span
        return None

    def _shaped(self, kind: str, shape: str) -> list[Span]:
        return [span for span in self.sheet.spans(kind) if _shape(span.text) == shape]

    def _only(self, kind: str, shape: str) -> Span | None:
        spans = self._shaped(kind, shape)
        return spans[0] if len({span.values for span in spans}) == 1 else None

    def _among(self, kind: str, shape: str, index: int, count: int) -> Span | None:
        """It outlasts captions that OCR has garbled."""
        spans = self._shaped(kind, shape)
        return spans[index] if len(spans) == count else None

    def _near(self, kind: str, text: str, down: float, left: float, right: float, position: int) -> Span | None:
        if not (anchors := self._cells.get(text)):
            return None
        sheet, anchor = self.sheet, anchors[0]
        for line in range(max(anchor[0] - 8, 0), min(anchor[0] + 9, len(sheet.lines))):
            for index in (
                range(len(sheet.lines[line].cells)) if sheet.lines[line].page == sheet.lines[anchor[0]].page else ()
            ):
                y, x, end = self._offset(anchor, (line, index))
                if abs(y - down) < 0.006 and (min if self._measured else max)(abs(x - left), abs(end - right)) < 0.012:
                    if kind == "text":
                        return self._text((line, index), position)
                    return next(iter(sheet.within((line, index), kind)[position:]), None)
        return None


def _spaces(span: Span, kind: str) -> int:
    """Tells an identifier from the longer one that the finder also makes of it and its neighbour."""
    return span.text.count(" ") if kind == "identifier" else 0


def _shape(text: str) -> str:
    return re.sub(r"[^\W\d]", "a", re.sub(r"\d", "9", text))


def describe(locator: Locator) -> str:
    match locator:
        case ["caption", before, _, above, *_]:
            return " and ".join([f'after "{before}"'] * bool(before) + [f'under "{above}"'] * bool(above))
        case ["beside" | "near" as how, text, *_]:
            return f'{how} "{text}"'
        case ["favourite"]:
            return "the name that the page's own signs favour"
        case ["only", shape]:
            return f"the only value shaped {shape}"
        case ["among", shape, index, count]:
            return f"number {index + 1} of the {count} values shaped {shape}"
        case ["known", text, _]:
            return f'"{text}", where it is printed'
        case ["constant", value, _]:
            return f'"{value}", for one sender'
    return "never printed"
