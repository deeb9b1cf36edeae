"""Names and addresses as letters print them: a name, then a street, then a town with its postcode."""

import re
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from itertools import groupby, islice, takewhile

from pipeline import values
from pipeline.document import Span
from pipeline.extract.index.money import AMOUNT, CENTS
from pipeline.extract.index.spans import DocumentIndex, Place

_TOWN = r"[^\W\d_]{2}"
_NUMERIC_CODE = r"(?:[A-Z]{1,2}[- ])?(?:\d{4,6}|\d{3} \d\d|\d\d-\d{3}|\d{4,5}-\d{3}|\d{4} ?[A-Z]{2})"
POSTCODE = re.compile(
    rf"(?:^|(?<=[\s,·•|])){_NUMERIC_CODE}[ ,] ?{_TOWN}|(?<!\S)\d{{5}}[A-Z][a-z]{{2}}"  # Before its town,
    rf"|{_TOWN}[.,]? +\d{{4,6}}(?:-\d{{4}})?(?:$|,| {_TOWN})"  # after it,
    r"|\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}\b|\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b|〒 ?\d{3}"  # or plain from its own form.
)
DOMAIN = re.compile(r"(?i)(?:@|www\.|https?://)(?:[\w-]+\.)*?([\w-]{3,})\.(?:com?\.)?[a-z]{2,}(?![\w.-]*\w)")
SEPARATOR = re.compile(r"\s[-–−|/]\s|\s?[·•●∙▪|]\s?|,\s")
_LEADS_ON = re.compile(r" [a-zà-ÿ]{1,2}$")  # As an unknown caption does: "Adressé à".
_CAPTION_WORDS = 3
_CONTACT = re.compile(r"@|www\.|https?:|(?:\d[ ()./-]{0,3}){7}\d")


@dataclass
class Block:
    names: list[Span]
    """The lines above the street, top first."""
    places: list[Place]
    town: int
    """The line with the postcode."""
    inline: bool = False
    """All on one line, as in a footer or above an envelope's window."""


def nameable(text: str) -> bool:
    letters, digits = sum(map(str.isalpha, text)), sum(map(str.isdigit, text))
    if not 2 < len(text) < 70 or ":" in text or _CONTACT.search(text) or POSTCODE.search(text):
        return False
    lower = sum(word[0].islower() for word in text.split())
    sentence = lower > 2 or (lower > 1 and text[-1] in ".!?") or bool(_LEADS_ON.search(text))
    return not (sentence or is_street(text)) and letters >= max(3, 3 * digits) and len(text.split()) < 9


def is_street(text: str) -> bool:
    return bool(re.match(r"\d+[a-z]?,? \S+ \S", text)) and not text.isupper()


def addressable(index: DocumentIndex, text: str) -> bool:
    """It could be a line of an address."""
    if ":" in text or _CONTACT.search(POSTCODE.sub(" ", text)) or len(text) > 130 or re.search(r"\d[.,]\d\d\b|%", text):
        return False
    return not any(
        not text[found.start : found.end].isdigit() and found.end - found.start > 7
        for found in values.find("date", text, index.conventions)
    )


def stack(index: DocumentIndex, place: Place, step: int, most: int = 7) -> list[Place]:
    """The cells that go on above or below a cell, flush or centred with it, as far as the totals."""
    box = index.cell(place).box

    def flush(other: Place) -> bool:
        to = index.cell(other).box
        return (
            min(abs(to.left - box.left), abs(to.right - box.right), abs(to.left + to.right - box.left - box.right) / 4)
            < 0.02
        )

    reach = 0.5 if index.document.pages[0].origin == "text" else 2.8
    column = index.column(place, step, reach)
    return list(islice(takewhile(lambda other: flush(other) and not _is_a_total(index, other), column), most))


def _is_a_total(index: DocumentIndex, place: Place) -> bool:
    """The line ends in an amount, with no more than a short caption from this cell on."""
    line, at = place
    last = index.lines[line].cells[-1].text
    short = " ".join(index.wording[line][at:]).strip().count(" ") < _CAPTION_WORDS
    return short and len(index.lines[line].cells) - at <= 2 and bool(CENTS.search(last) and AMOUNT.search(last))


def blocks(index: DocumentIndex, skip: Callable[[str], bool], table_lines: Container[int]) -> Iterator[Block]:
    """The addresses on the first and the last page. `skip` knows the titles and captions that are no names."""
    ends = {index.lines[0].page, index.lines[-1].page} if index.lines else set()
    returns: set[Place] = set()  # A return address may stand flush above the recipient's.
    for place in index.phrases:
        text = index.cell(place).text
        if index.lines[place[0]].page not in ends or not (code := POSTCODE.search(text)):
            continue
        if name := _inline(index, place, code.start(), skip):
            returns.add(name.place)
            yield Block([name], [place], place[0], inline=True)
        elif addressable(index, text) and not skip(text):
            below = stack(index, place, 1)
            # An address with a way to get in touch is a party's, though it stands beside a table's rows.
            contact = any(_CONTACT.search(index.cell(other).text) for other in below[:3])
            above = _above_town(index, place, returns, () if contact else table_lines)
            yield Block(_names(index, above, skip), [*above, place, *below], place[0])


def _above_town(index: DocumentIndex, town: Place, returns: set[Place], table_lines: Container[int]) -> list[Place]:
    """The cells upwards from a town, until a table or another address."""

    def belongs(place: Place) -> bool:
        return place[0] not in table_lines and place not in returns and not POSTCODE.search(index.cell(place).text)

    return list(takewhile(belongs, stack(index, town, -1)))


def _names(index: DocumentIndex, above: list[Place], skip: Callable[[str], bool]) -> list[Span]:
    """Up to three lines above the street, top first."""
    texts = [index.cell(place).text for place in above]
    streets = [k for k, text in enumerate(texts) if addressable(index, text) and not _unnumbered(text)]
    start = streets[0] + 1 if streets and streets[0] < 3 else 0
    while start in streets or (start < len(texts) and texts[start].endswith(",")):
        start += 1
    runs = groupby(above[start:], lambda up: nameable(line := index.cell(up).text) and not skip(line))
    names = next((list(run) for named, run in runs if named), [])
    return [index.document.span(*place) for place in reversed(names[:3])]


def _inline(index: DocumentIndex, place: Place, town: int, skip: Callable[[str], bool]) -> Span | None:
    """The name that opens an address on one line. The separators may be cells of their own."""
    line, first = place
    cells = index.lines[line].cells
    while first > 1 and SEPARATOR.fullmatch(f" {cells[first - 1].text} "):
        first -= 2
    lead = " ".join([*(cell.text for cell in cells[first : place[1]]), index.cell(place).text[:town]])
    head, marks = SEPARATOR.split(lead)[0], SEPARATOR.findall(lead)
    shouted = head.isupper() and marks[:1] == [", "]  # A till's address line, which lists districts.
    if len(marks) < 2 or shouted or not nameable(head) or not _unnumbered(head) or skip(head):
        return None
    return index.document.span(line, first, 0, min(len(head), len(cells[first].text)))


def _unnumbered(text: str) -> bool:
    """A digit within a word, or a registration number in brackets, does not make a name a street."""
    return not re.search(r"(?<![^\W\d_])\d|\d(?![^\W\d_])", re.sub(r"\(.*?\)", "", text))
