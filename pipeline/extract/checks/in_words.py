"""An amount in words must be one that the page also prints in figures."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache

from pipeline import values
from pipeline.extract.checks.draft import Draft
from pipeline.extract.evidence import Veto
from pipeline.extract.index.spans import DocumentIndex, Place, folded_words
from pipeline.problems import reason
from pipeline.values import number_words
from pipeline.words import by_language

_LONGEST = 200  # Characters. A longer text is prose.
_BEFORE = 2  # Words between a caption and the number, as in "US dollars".
_AFTER = 6  # Words after an amount that stands by itself: its currency, its cents, "only".
_LEADING = {word for key in ("money_word", "before_words") for each in folded_words(key) for word in each.split()}
_DURATIONS = folded_words("duration")
_LEAST = 10  # A smaller number is as often an article or a count.


def check(draft: Draft) -> Iterator[Veto]:
    index, total = draft.context.index, draft.context.schema.role("amount")
    held = draft.context.decisions.get(total.path) if total else None
    if not (total and held and held.value is not None) or "person" in held.by:
        return
    for place in _naming_money(index):
        if max(readings := set(_amounts(index, place)), default=0) < _LEAST:
            continue
        printed = [held.value, *(value for span in index.spans("number") for value in span.values)]
        if not any(_agree(abs(value), reading) for value in printed for reading in readings):
            yield Veto(total.path, reason("words_differ", written=max(readings), value=held.value), "conflict")
            return


def _naming_money(index: DocumentIndex) -> list[Place]:
    return sorted(place for words, places in index.by_wording.items() if _may_be_money(words) for place in places)


@lru_cache(maxsize=8192)
def _may_be_money(words: str) -> bool:
    return any(phrase in f" {words} " for key in ("in_words", "money_word") for _, phrase in _phrases(key))


def _agree(figure: Decimal, written: Decimal) -> bool:
    """The words often round the cents, or leave them to figures."""
    return figure == written if written % 1 else abs(figure - written) < 1


def _amounts(index: DocumentIndex, place: Place) -> Iterator[Decimal]:
    """What a cell's words may mean. They may go on in the next cell or line."""
    words = f" {index.wording[place[0]][place[1]]} "
    if len(words) > _LONGEST:
        return
    for language, caption in _phrases("in_words"):
        if caption in words:
            texts = (f" {values.fold(text)} ".partition(caption)[2] for text in _continued(index, place))
            yield from _readings(texts, language)
    for language, name in _phrases("money_word"):
        if name in words and language in ("en", index.conventions.language) and _by_itself(words, language):
            yield from _readings(_continued(index, place), language)
            yield from _readings(_begun(index, place), language)


def _by_itself(words: str, language: str) -> bool:
    """Nothing stands before it but a currency or a total's caption, unlike a fee in the terms."""
    written = number_words.find(words, language)
    return bool(written and _LEADING.issuperset(written.before) and len(written.after) <= _AFTER)


def _readings(texts: Iterator[str], language: str) -> Iterator[Decimal]:
    for text in texts:
        written = number_words.find(text, language)
        if written and len(written.before) <= _BEFORE and _DURATIONS.isdisjoint(written.after[:1]):
            yield from written.readings


def _continued(index: DocumentIndex, place: Place) -> Iterator[str]:
    """The cell by itself, with the next cell, and with each cell of the next line."""
    line, at = place
    own = index.cell(place).text
    following = [
        *index.lines[line].cells[at + 1 : at + 2],
        *(c for each in index.lines[line + 1 : line + 2] for c in each.cells),
    ]
    return iter([own, *(f"{own} {cell.text[:_LONGEST]}" for cell in following)])


def _begun(index: DocumentIndex, place: Place) -> Iterator[str]:
    """The cell after each cell of the line before."""
    above = index.lines[place[0] - 1].cells if place[0] else ()
    return (f"{cell.text[-_LONGEST:]} {index.cell(place).text}" for cell in above)


@cache
def _phrases(key: str) -> list[tuple[str, str]]:
    """Each with its language, folded and between spaces."""
    return [(language, f" {values.fold(each)} ") for language, phrases in by_language(key).items() for each in phrases]
