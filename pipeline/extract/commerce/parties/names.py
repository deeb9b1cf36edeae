"""Text under a caption, and what in it is a name."""

import re
from collections.abc import Hashable, Iterator
from functools import cache, lru_cache
from itertools import takewhile

from pipeline.document import Span
from pipeline.extract.case import Case, Option
from pipeline.extract.commerce.parties.blocks import SEPARATOR, is_street, nameable, stack
from pipeline.extract.index.captions import beside
from pipeline.extract.index.spans import DocumentIndex, Place, words
from pipeline.extract.index.vocabulary import NEVER, STRONG, WEAK
from pipeline.extract.witnesses.labels import ENOUGH, PARSED, titles, vocabulary
from pipeline.schema import Field, Schema
from pipeline.schema.markers import Shape, Titles

_COLON = re.compile(r"[:：]\s*")
_BRANCH = re.compile(r" [A-ZÀ-Þ][^\W\d]+")  # One more word after a legal form.
_LONGEST_CAPTION = 5
_NAME = frozenset({"name", "nom", "nombre", "nome", "naam", "firma", "company", "attn"})
_NAME |= {"company name", "firmenname", "denominazione", "razon social", "raison sociale"}


def scores(case: Case, text: str, trailing: int = 0) -> dict[Hashable, float]:
    return vocabulary(case.schema, "text").scores(words(text), trailing)


def shaped(field: Field, text: str) -> re.Match[str] | None:
    return next((match for shape in field.markers(Shape) if (match := _search(shape.pattern, text))), None)


@lru_cache(maxsize=4096)
def _search(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text[:300])


@cache
def _title_words(schema: Schema) -> tuple[str, ...]:
    return tuple(word for marker in schema.declared(Titles) for word in marker.words)


def ruled_out(case: Case, text: str) -> bool:
    """A title, a caption, or text with one of the sender's `never` words, unless a well-shaped name opens it."""
    sender = case.schema.role("sender")
    if sender and (match := shaped(sender, text)):
        return match.start() > 0 and scores(case, text[: match.end()], 9).get(sender.path) == NEVER
    if sender and scores(case, text, 9).get(sender.path) == NEVER:
        return True
    fits = (vocabulary(case.schema, kind).scores(words(text), 0) for kind in ("text", *PARSED))
    is_title = bool(titles(_title_words(case.schema)).scores(words(text)))
    return is_title or any(score == WEAK or score > STRONG - 0.5 for fit in fits for score in fit.values())


def is_name(case: Case, field: Field, span: Span) -> bool:
    return nameable(trim(case.sheet, field, span).text) and not ruled_out(case, span.text)


def trim(sheet: DocumentIndex, field: Field, span: Span) -> Span:
    """The name within some text: what has the field's Shape, else what stands before an address or a number."""
    start, end = 0, len(span.text)
    if match := shaped(field, span.text):
        start, end = match.span()
        in_sentence = end == len(span.text) and span.text[:start].strip()[-1:].islower()
        end -= bool(in_sentence and re.search(r" \w+\.$", match[0]))  # That full stop is the sentence's.
        begun = _begun(sheet, span, bool(match.groupdict().get("wrapped"))) if not span.start + start else None
        if begun and nameable(sheet.cell(begun).text):
            return sheet.join([sheet.document.span(*begun), sheet.document.span(*span.place, 0, end)])
    elif field.role and re.search(r"[\d,@|]", span.text):
        end = len(re.split(r"\s*\((?=.*\d)", SEPARATOR.split(span.text)[0])[0]) or end
    return (
        span
        if end - start == len(span.text)
        else sheet.document.span(*span.place, span.start + start, span.start + end)
    )


def _begun(sheet: DocumentIndex, span: Span, wrapped: bool) -> Place | None:
    """The cell in which a name began: just to the left, where OCR has cut it in two, or else above."""
    if span.cell and (wrapped or not sheet.document.exact):
        left = (span.line, span.cell - 1)
        if span.box.left - sheet.cell(left).box.right < 3 * (span.box.right - span.box.left) / len(span.text):
            return left
    return next(sheet.column(span.place, -1), None) if wrapped else None


def captioned(case: Case, field: Field, zone: set[Place]) -> Iterator[Option]:
    """Text after or under one of the field's Labels. `zone` gathers the cells that such a caption governs."""
    sheet = case.sheet
    for place in sheet.places:
        score, own = _caption(case, field, place)
        first = None if not score else place if own else beside(sheet, place)
        if first is None:
            continue
        right = (place[0], place[1] + 1)
        if not own and right[1] < len(sheet.lines[place[0]].cells) and _is_caption(case, first, right):
            first = right
        elif not own and first == right and _opens_block(case, right):  # Two headings side by side.
            first = next(sheet.column(place, 1), place)
        block = [first, *stack(sheet, first, 1, 9)]
        block = block[: next((k for k, other in enumerate(block) if k and _opens_block(case, other)), None)]
        valued = (
            (i, j + 1) for i, j in block if sheet.cell((i, j)).text.endswith(":") and sheet.lines[i].cells[j + 1 :]
        )
        zone.update(block, valued)
        spans = [own] if own else [span for other in block[:4] if (span := _entry(sheet, other))]
        if field.role:
            spans = list(takewhile(lambda span: shaped(field, span.text) or not is_street(span.text), spans))
            spans = [span for span in spans if shaped(field, span.text) or is_name(case, field, span)]
            spans = [span for span in spans[:2] if shaped(field, span.text)] or spans  # A company before its contact.
        if spans and not case.barred(field, spans[0].text):
            name = trim(sheet, field, spans[0])
            whole = name.start == spans[0].start and _BRANCH.fullmatch(spans[0].text, len(name.text))
            yield Option(spans[0] if whole and name.place == spans[0].place else name, score)


def _caption(case: Case, field: Field, place: Place) -> tuple[float, Span | None]:
    """How well a cell opens with one of the field's Labels, and the rest of the cell. 0 where it does not."""
    sheet, text = case.sheet, case.sheet.cell(place).text
    if colon := _COLON.search(text):
        head, least = text[: colon.start()], ENOUGH
    elif match := shaped(field, text):
        lead = " ".join(text.split()[:2])  # The Shape may take in a caption, as in "Sold By Alder Ltd".
        if match.start() < len(lead) < match.end() - 5 and scores(case, lead).get(field.path) == STRONG:
            return STRONG, sheet.document.span(*place, len(lead) + 1)
        head, least = text[: match.start()], WEAK + 0.1
    else:
        head, least = text if words(text).count(" ") < _LONGEST_CAPTION else "", ENOUGH if "/" in text else WEAK
    score = scores(case, head).get(field.path, 0)
    heading = score <= WEAK and not colon and len(sheet.lines[place[0]].cells) > 3  # As "from" is in a timetable.
    if score < least or heading or re.search(r"\d{3}", head):
        return 0, None
    if colon:
        return score, sheet.document.span(*place, colon.end()) if colon.end() < len(text) else None
    return score, trim(sheet, field, sheet.document.span(*place)) if head != text else None


def _is_caption(case: Case, below: Place, right: Place) -> bool:
    """In a list of captions and values, the cell below a caption is the next caption."""
    return (
        below != right
        and ruled_out(case, case.sheet.cell(below).text)
        and not ruled_out(case, case.sheet.cell(right).text)
    )


def _opens_block(case: Case, place: Place) -> bool:
    return STRONG in scores(case, case.sheet.cell(place).text.partition(":")[0]).values()


def _entry(sheet: DocumentIndex, place: Place) -> Span | None:
    """A line of a block. One with a caption of its own counts only if that says "name"."""
    line, index = place
    text, following = [*(cell.text for cell in sheet.lines[line].cells[index : index + 2]), ""][:2]
    head, colon, rest = (part.strip() for part in text.partition(":"))
    if not colon and not following.startswith(":"):
        return sheet.document.span(*place)
    if head and words(head) not in _NAME:
        return None
    if rest:
        return sheet.document.span(*place, len(text) - len(rest))
    value = following.lstrip(": ")
    return sheet.document.span(line, index + 1, len(following) - len(value)) if value else None
