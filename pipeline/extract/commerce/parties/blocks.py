"""Names and addresses as letters print them: a name, then a street, then a town with its postcode."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile

from pipeline import values
from pipeline.document import Span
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


def addressable(sheet: DocumentIndex, text: str) -> bool:
    """It could be a line of an address."""
    if ":" in text or _CONTACT.search(POSTCODE.sub(" ", text)) or len(text) > 130 or re.search(r"\d[.,]\d\d\b|%", text):
        return False
    return not any(
        not text[found.start : found.end].isdigit() and found.end - found.start > 7
        for found in values.find("date", text, sheet.conventions)
    )


def stack(sheet: DocumentIndex, place: Place, step: int, most: int = 7) -> list[Place]:
    """The cells that go on above or below a cell, flush or centred with it."""
    box = sheet.cell(place).box

    def flush(other: Place) -> bool:
        to = sheet.cell(other).box
        return (
            min(abs(to.left - box.left), abs(to.right - box.right), abs(to.left + to.right - box.left - box.right) / 4)
            < 0.02
        )

    reach = 0.5 if sheet.document.pages[0].origin == "text" else 2.8
    column = sheet.column(place, step, reach)
    return [other for other, _ in zip(takewhile(flush, column), range(most), strict=False)]


def blocks(sheet: DocumentIndex, skip: Callable[[str], bool], tabled: set[int]) -> Iterator[Block]:
    """`skip` knows the titles and captions that are no names."""
    ends = {sheet.lines[0].page, sheet.lines[-1].page} if sheet.lines else set()
    returns: set[Place] = set()  # A return address may stand flush above the recipient's.
    for place in sheet.places:
        text = sheet.cell(place).text
        if sheet.lines[place[0]].page not in ends or not (code := POSTCODE.search(text)):
            continue
        if name := _inline(sheet, place, code.start(), skip):
            returns.add(name.place)
            yield Block([name], [place], place[0], inline=True)
            continue
        if not addressable(sheet, text) or skip(text):
            continue
        below = stack(sheet, place, 1)
        # An address with a way to get in touch is a party's, though it stands beside a table's rows.
        aside = any(_CONTACT.search(sheet.cell(other).text) for other in below[:3])
        above = stack(sheet, place, -1)
        above = above if aside else list(takewhile(lambda other: other[0] not in tabled, above))
        above = list(takewhile(lambda up: up not in returns and not POSTCODE.search(sheet.cell(up).text), above))
        texts = [sheet.cell(other).text for other in above]
        streets = [k for k, upper in enumerate(texts) if addressable(sheet, upper) and not _unnumbered(upper)]
        start = streets[0] + 1 if streets and streets[0] < 3 else 0
        while start in streets or (start < len(texts) and texts[start].endswith(",")):
            start += 1
        runs = groupby(above[start:], lambda up: nameable(line := sheet.cell(up).text) and not skip(line))
        names = next((list(run) for named, run in runs if named), [])
        yield Block(
            [sheet.document.span(*other) for other in reversed(names[:3])],
            [*above, place, *below],
            place[0],
        )


def _inline(sheet: DocumentIndex, place: Place, town: int, skip: Callable[[str], bool]) -> Span | None:
    """The name that opens an address on one line. The separators may be cells of their own."""
    line, first = place
    cells = sheet.lines[line].cells
    while first > 1 and SEPARATOR.fullmatch(f" {cells[first - 1].text} "):
        first -= 2
    lead = " ".join([*(cell.text for cell in cells[first : place[1]]), sheet.cell(place).text[:town]])
    head, marks = SEPARATOR.split(lead)[0], SEPARATOR.findall(lead)
    shouted = head.isupper() and marks[:1] == [", "]  # A till's address line, which lists districts.
    if len(marks) < 2 or shouted or not nameable(head) or not _unnumbered(head) or skip(head):
        return None
    return sheet.document.span(line, first, 0, min(len(head), len(cells[first].text)))


def _unnumbered(text: str) -> bool:
    """A digit within a word, or a registration number in brackets, does not make a name a street."""
    return not re.search(r"(?<![^\W\d_])\d|\d(?![^\W\d_])", re.sub(r"\(.*?\)", "", text))
