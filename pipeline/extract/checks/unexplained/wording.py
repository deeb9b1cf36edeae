"""Words that may say that the document is not what it was read as: stamps, titles and remarks."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from statistics import median
from typing import NamedTuple

from pipeline import values
from pipeline.document import Cell
from pipeline.extract.checks.unexplained import citations, suppliers
from pipeline.extract.checks.unexplained.leftover import Kind, Leftover
from pipeline.extract.commerce import self_billing
from pipeline.extract.context import Context
from pipeline.extract.index.money import PRICE
from pipeline.extract.index.spans import Place, folded_words, squeeze
from pipeline.extract.triage.split import key_identifier
from pipeline.extract.triage.type_signals import HEADING, TOP, Title, signs
from pipeline.schema import Field, Schema
from pipeline.schema.markers import Labels, Titles, When
from pipeline.values import cldr
from pipeline.values.base import DIGIT

_SHORT = 4  # Words. A title or a stamp has no more, and a sentence has.
_TELLING = 4  # Letters. A shorter word of a title, such as "de", says nothing by itself.
_OUTCOME = 2  # Words, as in "payment declined".
_LARGE = 1.3  # Times the page's usual height, from which type stands out.
_AS_LARGE = 0.95  # Times the title's height, from which other words are as loud.
_MOST_HEADINGS = 6
_MOST_LINES = 150  # Remarks are looked for in so many. A longer document is prose, or goes on with its terms.
_FRAMED = re.compile(r"([*#!])\1.*\w.*\1\1|\[.*\]")
_TRANSLATED = re.compile(
    r"^[^\0-\u024f]+ ?/ ?\w+$|^\w+ ?/ ?[^\0-\u024f]+$"
)  # One word, and the same in another script.
_VOIDING, _REPLACING = folded_words("voiding"), folded_words("replacing")
_CAPITALS = 0.5  # The share of a page's cells in capitals, above which those say nothing.


class _Words(NamedTuple):
    """What a schema's own documents say, folded."""

    known: frozenset[str]
    """Each word of its titles, its captions and the harmless marks."""
    harmless: frozenset[str]
    denial: re.Pattern[str]
    title: re.Pattern[str]


@cache
def _words(schema: Schema) -> _Words:
    own = _folded(marker.words for marker in schema.declared(Titles))
    others = _folded(marker.never for marker in schema.declared(Titles))
    fields = [leaf for field in schema.fields.values() for leaf in (field, *(field.item.leaves if field.item else ()))]
    claimed = _folded(when.titles for field in fields for when in field.markers(When))
    labels = [*schema.declared(Labels), *(marker for field in fields for marker in field.markers(Labels))]
    captions = _folded((*marker.words, *marker.weak) for marker in labels)
    harmless = _each_word(folded_words("harmless_mark"))
    title = re.compile(rf"\b{_any(own - claimed)}\b")
    return _Words(_each_word(own | captions) | harmless, harmless, _denial(own - claimed, others), title)


def _folded(groups: Iterable[Iterable[str]]) -> set[str]:
    return {values.fold(phrase) for group in groups for phrase in group}


def _each_word(phrases: Iterable[str]) -> frozenset[str]:
    return frozenset(word for phrase in phrases for word in phrase.split())


def _denial(plain: set[str], others: set[str]) -> re.Pattern[str]:
    """Finds one of the `plain` titles denied, voided, or within the title of another kind of document."""
    title, void = _any(plain), _any(word for word in _VOIDING if " " not in word)
    denials = (
        rf"{_any(folded_words('negation'))}(?: \w+){{0,2}} {title}",
        rf"{title}(?: \w+){{0,4}} {void}|{void}(?: \w+)? {title}|^{void}(?: \w+)?$",
        _any(phrase for phrase in _VOIDING if " " in phrase),
        _any(other for other in others if any(word in other for word in plain)),  # Such as "pro forma invoice".
    )
    return re.compile(rf"\b(?:{'|'.join(denials)})\b")


def _any(phrases: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(phrases))) or '(?!)'})"


def _typed(schema: Schema) -> Field | None:
    return next((field for field in schema.fields.values() if field.markers(When)), None)


def _leftover(context: Context, kind: Kind, places: list[Place]) -> Leftover:
    """About the document's type, or else its first field."""
    index, typed = context.index, _typed(context.schema)
    spans = tuple(index.document.span(*place) for place in places)
    words = " ".join(_said(context, place) for place in places).split()
    plain = len(words) <= _SHORT and not _VOIDING.isdisjoint(words)
    if kind == "title":
        plain = plain or _hints_at_another_type(context, words)
        words = _words(context.schema).title.sub("", " ".join(words)).split()
    path = typed.path if typed else next(iter(context.schema.fields))
    return Leftover(kind, path, spans, " ".join(words), tied=kind == "title" and typed is not None, plain=plain)


def _hints_at_another_type(context: Context, words: list[str]) -> bool:
    """As "credit advice" does, on a document that was read as an invoice."""
    typed = _typed(context.schema)
    others = [when for when in typed.markers(When) if when.value != context.values.get(typed.path)] if typed else []
    telling = _each_word(_folded(when.titles for when in others)).intersection(words)
    return any(len(word) >= _TELLING and not _words(context.schema).title.search(word) for word in telling)


def _said(context: Context, place: Place) -> str:
    """A cell's words without its months, so that they are the same next time."""
    return _without_months(context.index.wording[place[0]][place[1]], context.index.conventions)


@lru_cache(maxsize=8192)
def _without_months(words: str, conventions: values.Conventions) -> str:
    return " ".join(word for word in words.split() if not cldr.month(word, conventions, any_language=False))


def _strange(context: Context, place: Place, known: frozenset[str]) -> bool:
    """It has a word of substance that is neither known nor in one of the record's values."""
    words = [word for word in _said(context, place).split() if word not in known and len(word.encode()) > 2]
    held = [squeeze(value) for value in context.values.values() if isinstance(value, str)] if words else []
    return any(not any(word in value for value in held) for word in words)


def stamps(context: Context) -> Iterator[Leftover]:
    """What is laid over the page, or framed as in `*** VOID ***`, and gave the record nothing."""
    index, words = context.index, _words(context.schema)
    for place in index.places:
        cell = index.cell(place)
        if not (cell.overlay or (_FRAMED.fullmatch(cell.text) and _is_a_mark(context, place))):
            continue
        known = words.harmless if cell.overlay else words.known
        taken_in = _ends_the_address(context, cell) and not known.issuperset(_said(context, place).split())
        if place not in _used(context) and (taken_in or _strange(context, place, known)):
            yield _leftover(context, "stamp", [place])


def _ends_the_address(context: Context, cell: Cell) -> bool:
    """An address takes in the line below it, whatever that says, so it explains no mark there."""
    field = context.schema.role("sender_address")
    return field is not None and str(context.values.get(field.path)).endswith(cell.text)


def outcomes(context: Context) -> Iterator[Leftover]:
    """A till says in a word or two, in capitals on a line of their own, that a sale is a return or has failed."""
    schema, index = context.schema, context.index
    total = context.decisions.get(field.path) if (field := schema.role("amount")) else None
    if _typed(schema) or not (schema.declared(Titles) and total and total.span and index.document.exact):
        return
    priced = [line for line, each in enumerate(index.lines) if PRICE.search(each.text)]
    items = range(min(priced, default=total.span.line), total.span.line)
    own, _ = signs(schema).titles(index.document)
    known, taken = _words(schema).known, {*_used(context), _title_place(context, own)}
    for place in _in_capitals(context, list(_short(context))):
        said = _said(context, place).split()
        if place in taken or place[0] in items or len(said) > _OUTCOME or known.issuperset(said):
            continue
        if _is_a_strange_mark(context, place):
            yield _leftover(context, "stamp", [place])


def _is_a_strange_mark(context: Context, place: Place) -> bool:
    cell = context.index.cell(place)
    strange = _strange(context, place, _words(context.schema).known) or _ends_the_address(context, cell)
    return strange and _is_a_mark(context, place) and not _is_a_name(context, cell.text)


def _is_a_mark(context: Context, framed: Place) -> bool:
    """Below the total a shop frames its greetings too, so there it has to be as short as a payment's outcome is.

    Above a negative total it announces the refund, which a schema without a type holds by the sign alone.
    """
    total = context.decisions.get(field.path) if (field := context.schema.role("amount")) else None
    if not (total and total.span and context.index.document.exact) or framed[0] in context.table_lines:
        return False
    words = _said(context, framed).split()
    if framed[0] >= total.span.line:
        return len(words) <= _OUTCOME and not context.index.cell(framed).text.startswith("[")
    return total.value >= 0 or _typed(context.schema) is not None or not _VOIDING.isdisjoint(words)


def _used(context: Context) -> set[Place]:
    decisions = context.decisions.values()
    return {span.place for held in decisions for span in (held.span, *held.cells.values()) if span}


def titles(context: Context) -> Iterator[Leftover]:
    """A title with a strange word in it or beside it. Or, where the title gives the type, the lack of a known one."""
    schema, index, typed = context.schema, context.index, _typed(context.schema)
    held = context.decisions.get(typed.path) if typed else None
    if not schema.declared(Titles) or (held and "xml" in held.by):
        return
    own, _ = signs(schema).titles(index.document)
    title = _title_place(context, own)
    if title and (typed or own.rank == HEADING):
        places = _with_its_neighbours(context, title, heading=own.rank == HEADING)
    elif typed:
        places = _headings(context)
    else:
        return
    strange = _strange_among(context, places)
    if strange and (index.document.exact or not title):  # OCR makes strange words of its own.
        yield _leftover(context, "title", strange[:_MOST_HEADINGS])


def _with_its_neighbours(context: Context, title: Place, *, heading: bool) -> list[Place]:
    """A title that only says the same in two scripts is left out."""
    beside = [place for place in _as_loud(context, title, heading=heading) if place != title]
    return beside if _TRANSLATED.search(context.index.cell(title).text) else [title, *beside]


def _title_place(context: Context, own: Title) -> Place | None:
    """A caption stands in for a heading, except on a document that cites another: it may speak of that one."""
    if own.rank == HEADING or (own.rank and not citations.cited(context)):
        return _place_of(context, own.line, own.text)
    return None


def _place_of(context: Context, line: int, text: str) -> Place | None:
    return next(((line, at) for at, cell in enumerate(context.index.lines[line].cells) if cell.text == text), None)


def _strange_among(context: Context, places: Iterable[Place]) -> list[Place]:
    return [place for place in dict.fromkeys(places) if _strange(context, place, _words(context.schema).known)]


def _short(context: Context) -> Iterator[Place]:
    """The few words by themselves, on the first page and in no table."""
    index = context.index
    for line, cell in index.places:
        if index.lines[line].page != index.lines[0].page:
            return
        found = index.cell((line, cell))
        apart = line not in context.table_lines and not found.overlay
        if apart and found.text.count(" ") < _SHORT and not (DIGIT.search(found.text) or found.text.endswith(":")):
            yield line, cell


def _height(cell: Cell) -> float:
    return cell.box.bottom - cell.box.top


def _large(context: Context) -> float:
    return _LARGE * median(_height(line.cells[0]) for line in context.index.lines[:_MOST_LINES])


def _in_capitals(context: Context, places: list[Place]) -> list[Place]:
    """Those alone on their lines, on a page that is otherwise in small letters."""
    lines = context.index.lines
    if sum(line.cells[0].text.isupper() for line in lines[:TOP]) > _CAPITALS * len(lines[:TOP]):
        return []
    return [(i, j) for i, j in places if i < TOP and len(lines[i].cells) == 1 and lines[i].cells[j].text.isupper()]


def _as_loud(context: Context, title: Place, *, heading: bool) -> list[Place]:
    """Words in larger type than the title's, and those down to it that are as large, or in capitals.

    Capitals count only right beside a `heading`. A title that is no heading may be a mere caption.
    """
    index, short = context.index, list(_short(context))
    height, large = _height(index.cell(title)), _large(context)
    upper = [place for place in short if place[0] <= title[0] + 1]
    loud = [place for place in short if _height(index.cell(place)) >= max(large, _LARGE * height)]
    loud += [place for place in upper if _height(index.cell(place)) >= max(large, _AS_LARGE * height)]
    return loud + _in_capitals(context, [place for place in upper if not heading or place[0] >= title[0] - 1])


def _headings(context: Context) -> list[Place]:
    """What stands out at the top, or if nothing strange does, any few words there."""
    short, least = [place for place in _short(context) if place[0] < TOP], _large(context)
    loud = [place for place in short if _height(context.index.cell(place)) >= least] + _in_capitals(context, short)
    return loud if _strange_among(context, loud) else short


def denials(context: Context) -> Iterator[Leftover]:
    """A remark that denies or voids one of the schema's titles: "this is not an invoice"."""
    if not context.schema.declared(Titles):
        return
    denial = _words(context.schema).denial
    for line, cells in enumerate(context.index.wording[:_MOST_LINES]):
        if line not in context.table_lines:
            places = [(line, at) for at, words in enumerate(cells) if _denies(denial, words)]
            yield from (_leftover(context, "remark", [place]) for place in places)


@lru_cache(maxsize=8192)
def _denies(denial: re.Pattern[str], words: str) -> bool:
    return bool(denial.search(words))


def replacements(context: Context) -> Iterator[Leftover]:
    """A line by which the document replaces one with another number. That one may be exported, and be paid as well.

    A credit note cancels its invoice by its sign, and a document with the same number meets it as a duplicate.
    """
    index, typed, number = context.index, _typed(context.schema), key_identifier(context.schema)
    if not number or (typed and any(context.values.get(typed.path) == when.value for when in typed.markers(When))):
        return
    own = squeeze(str(context.values.get(number.path)))
    for line, cells in enumerate(index.wording[:_MOST_LINES]):
        for at, words in enumerate(cells):
            if _REPLACING.isdisjoint(words.split()) or not _words(context.schema).title.search(words):
                continue
            cited = {squeeze(span.text) for span in index.on_line(line, number.kind) if DIGIT.search(span.text)}
            if cited - {own}:
                span = index.document.span(line, at)
                yield Leftover("replacement", number.path, (span,), index.lines[line].text, plain=True)


def self_billed(context: Context) -> Iterator[Leftover]:
    """The buyer wrote it, so its letterhead and its title mislead."""
    sender, typed = context.schema.role("sender"), _typed(context.schema)
    if not (sender and context.schema.role("recipient")):
        return
    span = self_billing.mention(context)
    held = context.decisions.get(sender.path)
    if span and held and "xml" not in held.by and not suppliers.names_the_supplier(context):
        yield Leftover("self_billing", sender.path, (span,), "self-billed", tied=True, plain=True)
    if typed and (span := suppliers.open_title(context, typed)):
        yield Leftover(
            "self_billing", typed.path, (span,), f"self-billed {squeeze(span.text)[:10]}", tied=True, plain=True
        )


def remarks(context: Context) -> Iterator[Leftover]:
    """Each sentence. And where the record has a sender and its rows, any other text that heads no value and is none."""
    index, used = context.index, _used(context)
    if not index.document.exact or len(index.lines) > _MOST_LINES:
        return
    held = {line for line, _ in used}
    all_is_placed = context.table_lines and context.schema.role("sender")
    for line, (_, cells) in enumerate(index.lines):
        if line in context.table_lines:
            continue
        by_itself = all_is_placed and line not in held and not DIGIT.search(cells[-1].text)
        for at, words in enumerate(index.wording[line]):
            text = cells[at].text
            if (_is_a_sentence(text, words) or (by_itself and len(words) > 2)) and not _is_a_name(context, text):
                yield _leftover(context, "remark", [(line, at)])


def _is_a_name(context: Context, text: str) -> bool:
    """It is just a country, or a party's name once more."""
    parties = (context.values.get(field.path) for field in map(context.schema.role, ("sender", "recipient")) if field)
    return text in parties or text.lower() in cldr.country_names(context.index.conventions.language)


def _is_a_sentence(text: str, words: str) -> bool:
    """In capitals and with a digit, it is more likely an article's name."""
    return words.count(" ") >= _SHORT and not (text.isupper() and DIGIT.search(text))
