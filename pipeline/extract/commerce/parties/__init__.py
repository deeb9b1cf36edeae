"""The witness for printed text: who sent the document, to whom, and whose numbers and address it prints."""

from functools import partial
from itertools import takewhile

from pipeline.document import Span
from pipeline.extract.case import Case, Option
from pipeline.extract.commerce.parties import details, names, roles
from pipeline.extract.commerce.parties.blocks import Block, blocks, stack
from pipeline.extract.index.spans import DocumentIndex, Place, alike
from pipeline.extract.witnesses.labels import ENOUGH, decide
from pipeline.schema import Field


def testify(case: Case) -> None:
    fields = case.unfixed(["text", "identifier", "iban", "tax_id"])
    sender, recipient = case.schema.role("sender"), case.schema.role("recipient")
    if not any(field.kind == "text" or field.role for field in fields):
        return
    zones: dict[Field | None, set[Place]] = {sender: set(), recipient: set(), None: set()}
    found = list(blocks(case.sheet, partial(names.ruled_out, case), case.tabled)) if sender or recipient else []
    for field in (field for field in fields if field.kind == "text"):
        options = list(names.captioned(case, field, zones.setdefault(field, set())))
        if recipient and field in (sender, recipient):
            options = [roles.aside(case, field, option, found) for option in options]
        if (claim := decide(case.rank(field, _companies_first(field, options)))) and field is not sender:
            case.propose(field.path, claim)
    if sender and sender in fields and not _told(case, sender):
        _propose(case, sender, roles.senders(case, sender, found, zones[recipient]))
    if recipient and recipient in fields and not case.sure(recipient.path):
        _propose(case, recipient, case.options[recipient.path] + roles.recipients(case, recipient, found))
    captioned = zones[sender] | zones[recipient]
    for party in (sender, recipient):
        if party and (claim := case.sure(party.path)) and claim.value:
            zones[party] |= _zone(case.sheet, found, claim.value, captioned)
    for field in fields:
        if field.role == "sender_detail" and (claim := details.number(case, field, zones[sender], zones[recipient])):
            case.propose(field.path, claim)
        if field.role == "sender_address" and (claim := details.address(case, field)):
            case.propose(field.path, claim)


def reconsider(case: Case) -> None:
    """Once the model has said who the sender is, it is plain whose the other address and the numbers are."""
    if (sender := case.schema.role("sender")) and _told(case, sender):
        address = case.schema.role("sender_address")
        if address and (claim := case.claims.get(address.path)) and claim.by == ["page"]:
            del case.claims[address.path]  # It was looked for under another name.
        testify(case)


def _told(case: Case, field: Field) -> bool:
    return (claim := case.sure(field.path)) is not None and "model" in claim.by


def _propose(case: Case, field: Field, options: list[Option]) -> None:
    options = case.rank(field, _companies_first(field, options))
    rivals = [option for option in options if not alike(option.span.text, options[0].span.text)]
    if claim := decide(options[:1] + rivals, "page"):
        case.propose(field.path, claim)


def _companies_first(field: Field, options: list[Option]) -> list[Option]:
    """A department gives way to its company, where that is a candidate too: "Alder Billing" to "Alder Ltd"."""
    companies = [span for span, score in options if score >= ENOUGH and names.shaped(field, span.text)]

    def company(span: Span) -> Span:
        own = (other for other in companies if roles.kin(other.text, span.text))
        return span if names.shaped(field, span.text) else next(own, span)

    return [Option(company(span), score) for span, score in options]


def _zone(sheet: DocumentIndex, found: list[Block], name: str, captioned: set[Place]) -> set[Place]:
    """The cells that belong with a name, down to the next party's."""
    places = {place for block in found if any(alike(name, span.text) for span in block.names) for place in block.places}
    others = captioned | {span.place for block in found for span in block.names} - places
    for span in sheet.locate("text", name)[:6]:
        places |= {span.place, *takewhile(lambda place: place not in others, stack(sheet, span.place, 1, 6))}
    return places - captioned
