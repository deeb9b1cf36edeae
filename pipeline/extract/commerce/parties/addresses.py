"""What is printed with a party's name: its postal address, and the recipient's tax number."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from pipeline import values
from pipeline.document import Span
from pipeline.extract.commerce.parties.blocks import POSTCODE, SEPARATOR, addressable, stack
from pipeline.extract.commerce.parties.names import shaped
from pipeline.extract.extras import captioned
from pipeline.extract.extras.known import ExtraValue, KnownRecord, legible
from pipeline.extract.index.captions import caption
from pipeline.extract.index.spans import FOOTER, DocumentIndex, Place, alike, folded_words, overlap, squeeze
from pipeline.extract.witnesses.labels import ENOUGH
from pipeline.schema import Field
from pipeline.values import cldr

_MOST_SIGHTINGS = 6  # Of one name. More are the heads and feet of further pages.
_MOST_LINES = 5  # From a name down to its town.
_BLOCK_LINES = 9  # From a name down to the last of its numbers.
_HEADING_LINES = 2  # From a name up to the caption of its block, past a contact's name.
_LEGAL_FORM = 14  # Characters, as in " GmbH & Co. KG".
_TITLES = folded_words("invoice_title")
_ELSEWHERE = folded_words("delivery") | folded_words("other_address")
_OF_THE_RECIPIENT = folded_words("customer")


def of_sender(known: KnownRecord, field: Field) -> ExtraValue | None:
    return _address(known, "sender", "recipient")


def of_recipient(known: KnownRecord, field: Field) -> ExtraValue | None:
    return _address(known, "recipient", "sender")


def _address(known: KnownRecord, role: str, other: str) -> ExtraValue | None:
    """The address after the party's name, with commas between its lines. None if its name heads two different ones."""
    index = known.index
    names = (name for name in _sightings(known, role) if not _sent_elsewhere(index, name))
    found = [parts for name in names if (parts := _on_its_line(index, name) or _below(known, name, role, other))]
    postcodes = {squeeze(re.sub(r"\D", "", _postcode(parts))) for parts in found}
    if len(postcodes) != 1:
        return None
    parts = _from_the_street(max(found, key=len))
    if not all(legible(index, part) for part in parts):
        return None
    text = ", ".join(part.text.strip(" ,") for part in parts)
    return ExtraValue(text, replace(index.join(parts), values=(text,)), "page")


def _from_the_street(parts: list[Span]) -> list[Span]:
    """Without the contacts and departments before the street. If no line has a number, the street is the last."""
    numbered = [at for at, part in enumerate(parts) if any(map(str.isdigit, part.text))]
    return parts[numbered[0] if numbered[1:] else max(numbered[0] - 1, 0) :]


def _postcode(parts: list[Span]) -> str:
    return [code[0] for part in parts for code in POSTCODE.finditer(part.text)][-1]


def _sightings(known: KnownRecord, role: str) -> list[Span]:
    name = known.of_role(role)
    return known.index.locate("text", name)[:_MOST_SIGHTINGS] if name else []


def _sent_elsewhere(index: DocumentIndex, name: Span) -> bool:
    """The name stands with a caption such as "Ship to" or "Remit to"."""
    around = [*stack(index, name.place, -1, _HEADING_LINES), *stack(index, name.place, 1, 1)]
    left = [cell.text for cell in index.lines[name.line].cells[: name.cell][-1:] if cell.text.endswith(":")]
    captions = [index.cell(name.place).text[: name.start], *left, *(index.cell(place).text for place in around)]
    return any(_says(text, _ELSEWHERE) for text in captions if not any(map(str.isdigit, text)))


def _says(text: str, phrases: Iterable[str]) -> bool:
    folded = f" {values.fold(text)} "
    return any(f" {phrase} " in folded for phrase in phrases)


def _ends_the_name(rest: str) -> bool:
    """What follows a name is at most a legal form and a registration number in brackets."""
    rest = re.sub(r"\(.*\)", "", rest)
    return len(rest) <= _LEGAL_FORM and not any(map(str.isdigit, rest))


def _on_its_line(index: DocumentIndex, name: Span) -> list[Span]:
    """As in a footer: the name, a street and a town, with separators between them."""
    text = index.cell(name.place).text
    marks = list(SEPARATOR.finditer(text, name.end))
    if not marks or not _ends_the_name(text[name.end : marks[0].start()]):
        return []
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    parts = [index.document.span(*name.place, mark.end(), end) for mark, end in zip(marks, ends, strict=True)]
    return _down_to_the_town(index, parts)


def _below(known: KnownRecord, name: Span, role: str, other: str) -> list[Span]:
    """The address under a name that ends its cell, unless another company or a title stands within it."""
    index, field, others = known.index, known.schema.role(role), known.of_role(other)
    if not _ends_the_name(index.cell(name.place).text[name.end :]):
        return []
    lines = [index.document.span(*place) for place in stack(index, name.place, 1)]
    lines = [span for span in lines if squeeze(span.text) not in squeeze(name.text) or span is not lines[0]]
    parts = _down_to_the_town(index, lines)

    def strange(part: Span) -> bool:
        company = (field and shaped(field, part.text)) or (others and alike(others, part.text))
        return bool(company) or _says(part.text, _TITLES) or part.line in known.row_lines

    return [] if any(map(strange, parts)) else parts


def _down_to_the_town(index: DocumentIndex, lines: list[Span]) -> list[Span]:
    """The lines of an address: at least a street and a town with its postcode, and then the country."""
    run: list[Span] = []
    for span in lines:
        if not addressable(index, span.text) or not any(map(str.isalnum, span.text)):
            break
        run.append(span)
    towns = [at for at, span in enumerate(run[:_MOST_LINES]) if POSTCODE.search(span.text)]
    if not towns:
        return []
    # A house number may look like a postcode, as in 1200 Main Street, so the town is the last of adjacent ones.
    town = towns[1] if towns[1:] and towns[0] == 0 and towns[1] <= 2 else towns[0]
    if town == 0 and not re.search(r"\d.*[,·•|].*\d", run[0].text):
        return []
    countries = cldr.country_names(None)
    return run[: town + 1] + [span for span in run[town + 1 : town + 2] if span.text.lower() in countries]


def recipients_number(known: KnownRecord, field: Field) -> ExtraValue | None:
    """A tax number that is not the sender's, and that the recipient's block prints or a caption gives to it."""
    index, block = known.index, set(_block(known))
    spans = [span for span, score in captioned.parsed(known, field) if score >= ENOUGH and _is_free(known, span)]
    numbers = [span for span in spans if span.place in block or _given_to_the_recipient(index, span)]
    if len({span.value for span in numbers}) != 1:
        return None
    valid = values.check_digits(field.kind, numbers[0].value)
    sure = valid or (index.document.exact if valid is False else legible(index, numbers[0]))
    return ExtraValue(numbers[0].value, numbers[0]) if sure else None


def _is_free(known: KnownRecord, span: Span) -> bool:
    """It is none of the sender's numbers, with or without a country's prefix, and no part of a longer one."""
    senders = (known.values.get(path) for path, field in known.schema.fields.items() if field.role == "sender_detail")
    number = squeeze(span.value)
    if any(number in own or own in number for own in map(squeeze, filter(None, senders))):
        return False
    others = (other for kind in ("iban", "tax_id") for other in known.index.within(span.place, kind))
    return not any(overlap(span, other) and len(other.text) > len(span.text) for other in others)


def _given_to_the_recipient(index: DocumentIndex, span: Span) -> bool:
    seen = caption(index, span, "tax_id")
    return not _OF_THE_RECIPIENT.isdisjoint((seen.before or seen.above).split())


def _block(known: KnownRecord) -> Iterator[Place]:
    """The cells under the recipient's name, each with the one after it if it is a caption."""
    index, sender = known.index, known.of_role("sender")
    for name in _sightings(known, "recipient"):
        for line, at in stack(index, name.place, 1, _BLOCK_LINES):
            cell = index.cell((line, at))
            if (sender and alike(sender, cell.text)) or line in known.row_lines or cell.box.top > FOOTER:
                break
            yield line, at
            if not any(map(str.isdigit, cell.text)):
                yield line, at + 1
