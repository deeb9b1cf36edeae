"""What a page shows of each value, whatever field it is for: the words around it, its shape, its place, its sums.

There is no word list here. Which of these features matter is learned for each field.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import combinations
from statistics import median
from typing import Any, NamedTuple

from pipeline import values
from pipeline.document import Span
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.captions import caption
from pipeline.extract.index.money import has_decimals
from pipeline.extract.index.spans import DocumentIndex, squeeze
from pipeline.schema import Field
from pipeline.values.base import DIGIT

_END_LINES = 100  # Of a long document only so many lines at each end are looked at, beside what a witness names.
_MOST_WORDS = 10  # Of one text value.
_MOST_CUTS = 3  # A text value may run over this many of the places at which one could end.
_MOST_AMOUNTS = 40  # Among more, something always adds up.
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
    """A category is printed nowhere, so its features are the document's words outside running text."""
    lines = (_line_words(index, line) for line in sorted(_end_lines(index)))
    words = {word for line in lines if len(line) <= _LINE_WORDS for word in line if word.isalpha()}
    return {key(c): Printed(c, [], {f"is {c}", *(f"is {c}, and has {word}" for word in words)}) for c in choices}


def _values(index: DocumentIndex, kind: str) -> dict[Any, Printed]:
    """Each distinct value of a kind, with the features of all the places that print it."""
    lines = _end_lines(index)
    found: dict[Any, Printed] = {}
    for span in _phrases(index, lines) if kind == "text" else (s for s in index.spans(kind) if s.line in lines):
        seen = {*_context(index, span, kind), *_place(index, span), *_form(index, span, kind)}
        for value, sign in _signed(span.value):
            entry = found.setdefault(key(value), Printed(value, [], set()))
            entry.spans.append(span)
            entry.features.update(seen, sign)
    for entry, feature in _relations(list(found.values()), kind):
        entry.features.add(feature)
    return found


def _signed(value: Any) -> Iterator[tuple[Any, list[str]]]:
    """A debit is often printed with a minus that the record does not want."""
    yield value, []
    if isinstance(value, Decimal) and value < 0:
        yield -value, ["without its sign"]


def _phrases(index: DocumentIndex, lines: set[int]) -> Iterator[Span]:
    """Each cell, and the runs of words between its captions, numbers and codes."""
    for line, cell in index.places:
        tokens = list(_WORD.finditer(index.lines[line].cells[cell].text)) if line in lines else []
        cuts = [k for k in range(len(tokens) + 1) if k in (0, len(tokens)) or _cut(tokens[k - 1][0], tokens[k][0])]
        for nth, first in enumerate(cuts):
            for last in cuts[nth + 1 :]:
                near = last in cuts[nth + 1 : nth + 1 + _MOST_CUTS] or last == len(tokens)
                if near and last - first <= _MOST_WORDS:
                    span = index.document.span(line, cell, tokens[first].start(), tokens[last - 1].end())
                    if len(squeeze(span.text)) > 1 and not span.text.endswith(":"):
                        yield span


def _cut(left: str, right: str) -> bool:
    return left[-1] in ":," or bool(_CODE.search(left) or _CODE.search(right)) or left.isupper() != right.isupper()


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
    above, below = (_line_words(index, span.line + step) for step in (-1, 1))
    yield from _pieces("line above has", above[:_LINE_WORDS])
    yield from (f"line below has {word}" for word in below[:_LINE_WORDS])
    # Where text has lost its columns, a heading may still stand as many words from the line's start or end.
    yield from (f"in turn under {word}" for word in (*above[len(before) :][:1], *above[::-1][len(after) :][:1]))


def _line_words(index: DocumentIndex, line: int) -> tuple[str, ...]:
    return _words(index.lines[line].text[:120]) if 0 <= line < len(index.lines) else ("nothing",)


def _place(index: DocumentIndex, span: Span) -> Iterator[str]:
    yield f"in fifth {5 * span.line // len(index.lines) + 1} of the text"
    yield f"within {scale(span.line + 1)} lines of the top"
    yield f"ends in quarter {min(int(4 * span.box.right), 3) + 1} of the width"
    if span.text == index.cell(span.place).text:
        yield "fills its cell"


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
    elif kind != "date":
        yield f"{len(span.text) if ' ' not in span.text else 'spaced'} characters"
        yield f"{min(len(span.text.split()), _CONTEXT_WORDS)} words"
        yield f"begins {span.text[:2]}"
        yield f"begins like {_shape(span.text[:3])}"
        yield from (f"has {word}" for word in _words(span.text))
    for other in {"number": ("date", "time", "percent"), "text": ("date", "currency")}.get(kind, ()):
        for found in values.find(other, index.cell(span.place).text, index.conventions):
            if found.start <= span.start and span.end <= found.end:
                yield f"is part of a {other}"
    if kind == "date" and any(values.find("time", cell.text) for cell in index.lines[span.line].cells):
        yield "beside a time"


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
    if amounts:
        yield from _arithmetic(found, amounts[-_MOST_AMOUNTS:])


def _ranked(entries: list[Printed], order: str) -> Iterator[tuple[Printed, str]]:
    return ((entry, f"{order} {rank}") for rank, entry in enumerate(entries[:_RANKS], 1))


def _tallest(found: list[Printed]) -> list[Printed]:
    """The whole cells that are printed larger than most, largest first."""

    def height(entry: Printed) -> float:
        return entry.spans[0].box.bottom - entry.spans[0].box.top

    whole = [entry for entry in found if "fills its cell" in entry.features]
    usual = median(map(height, whole)) if whole else 0
    return sorted((entry for entry in whole if height(entry) > _LARGER * usual), key=height, reverse=True)


def _arithmetic(found: list[Printed], amounts: list[Printed]) -> Iterator[tuple[Printed, str]]:
    """Which amounts add up or multiply to which, in whole cents."""
    cents = {round(entry.value * 100): entry for entry in amounts}
    for small, large in combinations(sorted(filter(None, cents)), 2):
        if small + large in cents:
            yield cents[small + large], "is a sum"
            yield cents[large], "is the larger term of a sum"
            yield cents[small], "is the smaller term of a sum"
    yield from _products(found, amounts, cents)


def _products(found: list[Printed], amounts: list[Printed], cents: dict[int, Printed]) -> Iterator[tuple[Printed, str]]:
    counts = [entry for entry in found if entry.value > 1 and not has_decimals(entry.value)][:_MOST_AMOUNTS]
    factors = [(entry, float(entry.value)) for entry in (*amounts, *counts) if entry.value != 1]
    for (a, x), (b, y) in combinations(factors, 2):
        exact = round(x * y * 100)
        product = cents.get(exact) or cents.get(exact - 1) or cents.get(exact + 1)
        if product and product.value > 1 and product is not a and product is not b:
            yield from ((product, "is a product"), (a, "is a factor"), (b, "is a factor"))
