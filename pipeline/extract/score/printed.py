"""What a page shows of each value, whatever field it is for: the words around it, its shape, its place, its sums.

There is no word list here. Which of these features matter is learned for each field.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import islice, takewhile
from statistics import median
from typing import Any, NamedTuple

from pipeline import values
from pipeline.document import Span
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.captions import caption
from pipeline.extract.index.money import has_decimals
from pipeline.extract.index.spans import DocumentIndex, squeeze
from pipeline.extract.score import arithmetic
from pipeline.schema import Field
from pipeline.values.base import DIGIT

_END_LINES = 100  # Of a long document only so many lines at each end are looked at, beside what a witness names.
_MOST_WORDS = 10  # Of one text value.
_MOST_LINES = 4
_MOST_CUTS = 3  # A text value may run over this many of the places at which one could end.
_RANKS = 4
_LARGER = 1.1  # OCR boxes of one type size differ by less.
_CONTEXT_WORDS = 5
_LINE_WORDS = 8
_LETTERS = re.compile(r"[^\W\d_]{4,}")
_WORD = re.compile(r"\S+")
_CODE = re.compile(r"\d|^[A-Z]{3}$")


class Printed(NamedTuple):
    value: Any
    spans: list[Span]
    features: set[str]


def key(value: Any) -> Any:
    """Equal for one value in any spelling."""
    return squeeze(value) or value if isinstance(value, str) else value


def values_for(index: DocumentIndex, field: Field) -> dict[Any, Printed]:
    """What the page offers for a field, by `key`."""
    if field.kind in ("bool", "choice"):
        return _categories(index, field.choices or (True, False))
    if field.item:
        return {}
    kind = guessed_captions.kind(field)
    if kind not in index.described:
        index.described[kind] = _values(index, kind)
    described: dict[Any, Printed] = index.described[kind]
    return described


def _end_lines(index: DocumentIndex) -> set[int]:
    lines = range(len(index.lines))
    return {*lines[:_END_LINES], *lines[-_END_LINES:]}


def _categories(index: DocumentIndex, choices: Sequence[Any]) -> dict[Any, Printed]:
    """A category has no place, so its features are the document's words."""
    lines = _end_lines(index)
    return {key(c): Printed(c, [], {f"is {c}"}.union(*(_for_category(index, at, c) for at in lines))) for c in choices}


def _for_category(index: DocumentIndex, line: int, choice: Any) -> set[str]:
    """What one line shows for a category. Of running text, only its first words count."""
    words = _line_words(index, line)
    words = tuple(filter(str.isalpha, words if len(words) <= _LINE_WORDS else words[:_CONTEXT_WORDS]))
    named = {"its name is printed"} if values.fold(str(choice)) in words else set()
    return named | {f"is {choice}, and {piece}" for piece in _pieces("has", words)}


def _values(index: DocumentIndex, kind: str) -> dict[Any, Printed]:
    """Each distinct value of a kind, with the features of all the places that print it."""
    lines = _end_lines(index)
    found: dict[Any, Printed] = {}
    spans = list(_phrases(index, lines)) if kind == "text" else [s for s in index.spans(kind) if s.line in lines]
    described = [(span, describe(index, span, kind)) for span in spans]
    for span, seen in [*described, *(_blocks(index, lines) if kind == "text" else ())]:
        for value, sign in _signed(span.value):
            entry = found.setdefault(key(value), Printed(value, [], set()))
            entry.spans.append(span)
            entry.features.update(seen, sign)
    for entry, feature in _relations(list(found.values()), kind):
        entry.features.add(feature)
    if kind in ("number", "integer"):
        for value, feature in arithmetic.features([abs(span.value) for span in spans]):
            found[value].features.add(feature)
    return found


def describe(index: DocumentIndex, span: Span, kind: str) -> set[str]:
    """What one place shows of its value."""
    return {*_context(index, span, kind), *_place(index, span), *_form(index, span, kind)}


def _signed(value: Any) -> Iterator[tuple[Any, list[str]]]:
    """A debit is often printed with a minus that the record does not want."""
    yield value, []
    if isinstance(value, Decimal) and value < 0:
        yield -value, ["without its sign"]


def _phrases(index: DocumentIndex, lines: set[int]) -> Iterator[Span]:
    """Each cell, and the runs of words between its captions, numbers and codes."""
    for line, cell in index.places:
        tokens = list(_WORD.finditer(index.lines[line].cells[cell].text)) if line in lines else []
        edges = (0, 1, len(tokens))  # The first word may be a caption that has no colon.
        cuts = [k for k in range(len(tokens) + 1) if k in edges or _cut(tokens[k - 1][0], tokens[k][0])]
        for nth, first in enumerate(cuts):
            for last in cuts[nth + 1 :]:
                near = last in cuts[nth + 1 : nth + 1 + _MOST_CUTS] or last == len(tokens)
                if near and last - first <= _MOST_WORDS:
                    span = index.document.span(line, cell, tokens[first].start(), tokens[last - 1].end())
                    if _is_whole(span.text):
                        yield span


def _is_whole(text: str) -> bool:
    """It neither begins nor ends within a caption or a bracket."""
    return len(squeeze(text)) > 1 and ":" not in (text[0], text[-1]) and text.count("(") == text.count(")")


def _blocks(index: DocumentIndex, lines: set[int]) -> Iterator[tuple[Span, set[str]]]:
    """Short cells that stand one below the other, as an address's do, with the features of both ends."""
    short = {
        place for place in index.places if place[0] in lines and len(index.cell(place).text.split()) <= _LINE_WORDS
    }
    for place in sorted(short):
        below = takewhile(short.__contains__, islice(index.column(place, 1), _MOST_LINES - 1))
        parts = [index.document.span(*each) for each in (place, *below)]
        top = {*_place(index, parts[0]), *_above(index, parts[0].line), *_edges(_words(parts[0].text))}
        for count in range(2, len(parts) + 1):
            span, last = index.join(parts[:count]), parts[count - 1]
            bottom = {*_below(index, last.line), *(f"last line has {word}" for word in _words(last.text))}
            inner = {f"has {word}" for word in _words(span.text)} | {f"{count} lines", f"ends like {_shape(last.text)}"}
            yield span, {f"block, {name}" for name in top | bottom | inner} | {"block"}


def _cut(left: str, right: str) -> bool:
    marked = left[-1] in ":,)" or right[0] == "(" or _CODE.search(left) or _CODE.search(right)
    return bool(marked) or left.isupper() != right.isupper()


@lru_cache(maxsize=16384)
def _words(text: str) -> tuple[str, ...]:
    return tuple(word for token in text.split() for word in _token(token))


@lru_cache(maxsize=16384)
def _token(token: str) -> tuple[str, ...]:
    """Its folded words. What varies between documents stands for its sort: `<number>`, `<code of 12>`, `<currency>`."""
    bare = token.strip("()[]:;,./")
    if not DIGIT.search(token):
        currency = len(bare) <= 3 and not bare.islower() and values.parse("currency", bare)
        return ("<currency>",) if currency else tuple(values.fold(token).split())
    words = _LETTERS.findall(token)
    code = bare.isalnum() and not bare.isdigit() and not words
    return (*map(values.fold, words), f"<code of {len(bare)}>" if code else "<number>")


@lru_cache(maxsize=16384)
def _pieces(side: str, words: tuple[str, ...]) -> tuple[str, ...]:
    """A word's beginning and end count too, for inflections, compounds and OCR's slips."""
    long = [word for word in words if len(word) > 3 and word.isalpha()]
    return (*(f"{side} {w}" for w in words), *(f"{side} {w[:4]}-" for w in long), *(f"{side} -{w[-4:]}" for w in long))


def _context(index: DocumentIndex, span: Span, kind: str) -> Iterator[str]:
    cells = index.lines[span.line].cells
    before = _words(" ".join([*(c.text for c in cells[: span.cell]), cells[span.cell].text[: span.start]])[-80:])
    after = _words(" ".join([cells[span.cell].text[span.end :], *(c.text for c in cells[span.cell + 1 :])])[:80])
    yield f"right after {before[-1] if before else 'nothing'}"
    yield f"right before {after[0] if after else 'nothing'}"
    yield from _pieces("after", before[-_CONTEXT_WORDS:])
    yield from (f"before {word}" for word in after[:3])
    if kind != "text":
        seen = caption(index, span, kind)
        yield f"caption {seen.before}"
        yield from _pieces("under", tuple(seen.above.split()))
    yield from (*_above(index, span.line), *_below(index, span.line))
    above = _line_words(index, span.line - 1)
    # Where text has lost its columns, a heading may still stand as many words from the line's start or end.
    yield from (f"in turn under {word}" for word in (*above[len(before) :][:1], *above[::-1][len(after) :][:1]))


def _above(index: DocumentIndex, line: int) -> tuple[str, ...]:
    return _pieces("line above has", _line_words(index, line - 1)[:_LINE_WORDS])


def _below(index: DocumentIndex, line: int) -> Iterator[str]:
    return (f"line below has {word}" for word in _line_words(index, line + 1)[:_LINE_WORDS])


def _line_words(index: DocumentIndex, line: int) -> tuple[str, ...]:
    return _words(index.lines[line].text[:120]) if 0 <= line < len(index.lines) else ("nothing",)


def _place(index: DocumentIndex, span: Span) -> Iterator[str]:
    yield f"in fifth {5 * span.line // len(index.lines) + 1} of the text"
    yield f"within {scale(span.line + 1)} lines of the top"
    yield f"ends in quarter {min(int(4 * span.box.right), 3) + 1} of the width"
    if span.text == index.cell(span.place).text:
        yield "fills its cell"
    elif ":" in span.text:
        yield "holds a colon"


@lru_cache(maxsize=16384)
def _shape(text: str) -> str:
    """`Aa 9.9` for "Total 12.50"."""
    classes = ("9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in text)
    return re.sub(r"(.)\1+", r"\1", "".join(classes))[:12]


def scale(count: int) -> int:
    """The next power of two."""
    return 1 << max(count - 1, 0).bit_length()


def _form(index: DocumentIndex, span: Span, kind: str) -> Iterator[str]:
    yield f"shaped {_shape(span.text)}"
    if isinstance(span.value, Decimal):
        yield f"{-int(span.value.as_tuple().exponent)} decimals"
        yield f"{max(span.value.adjusted() + 1, 0)} digits"
        text = index.cell(span.place).text
        yield from ["touches a letter"] if any(text[at : at + 1].isalpha() for at in (span.start - 1, span.end)) else ()
    elif kind != "date":
        yield f"{len(span.text) if ' ' not in span.text else 'spaced'} characters"
        yield f"{min(len(span.text.split()), _CONTEXT_WORDS)} words"
        yield f"begins {span.text[:2]}"
        yield f"begins like {_shape(span.text[:3])}"
        yield from (f"has {word}" for word in _words(span.text))
        yield from (*_edges(_words(span.text)), _case(span.text)) if kind == "text" else ()
    for other in {"number": ("date", "time", "percent"), "text": ("date", "currency")}.get(kind, ()):
        for found in values.find(other, index.cell(span.place).text, index.conventions):
            if found.start <= span.start and span.end <= found.end:
                yield f"is part of a {other}"
    if kind == "date" and any(values.find("time", cell.text) for cell in index.lines[span.line].cells):
        yield "beside a time"


def _case(text: str) -> str:
    """Names are in capitals or capitalised, and sentences are not."""
    words = [word for word in text.split() if word[0].isalpha()]
    small = sum(word[0].islower() for word in words)
    return "in capitals" if text.isupper() else "capitalised" if 2 * small < len(words) else "in small letters"


def _edges(words: tuple[str, ...]) -> Iterator[str]:
    yield from (f"first has {word}" for word in words[:1])
    yield from (f"last has {word}" for word in words[-1:])


def _relations(found: list[Printed], kind: str) -> Iterator[tuple[Printed, str]]:
    """How each value stands among the others."""
    for entry in found:
        yield entry, f"printed up to {scale(len({span.line for span in entry.spans}))} times"
    if kind == "text":
        yield from _ranked(_tallest(found), "tallest")
        return
    amounts = [e for e in found if isinstance(e.value, Decimal) and e.value > 0 and has_decimals(e.value)]
    peers = amounts or found
    yield from _ranked(peers, "first")
    yield from _ranked(sorted(peers, key=lambda entry: -entry.spans[-1].line), "last")
    if amounts or kind == "date":
        by_size = sorted(peers, key=lambda entry: entry.value)
        yield from (*_ranked(by_size, "smallest"), *_ranked(by_size[::-1], "largest"))


def _ranked(entries: list[Printed], order: str) -> Iterator[tuple[Printed, str]]:
    return ((entry, f"{order} {rank}") for rank, entry in enumerate(entries[:_RANKS], 1))


def _tallest(found: list[Printed]) -> list[Printed]:
    """The whole cells that are printed larger than most, largest first."""

    def height(entry: Printed) -> float:
        return entry.spans[0].box.bottom - entry.spans[0].box.top

    whole = [entry for entry in found if "fills its cell" in entry.features]
    usual = median(map(height, whole)) if whole else 0
    return sorted((entry for entry in whole if height(entry) > _LARGER * usual), key=height, reverse=True)
