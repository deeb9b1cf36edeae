"""The witnesses for printed text: who sent the document, to whom, and whose numbers and address it prints."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import takewhile

from pipeline.document import Span
from pipeline.extract.commerce.parties import details, names, roles
from pipeline.extract.commerce.parties.blocks import Block, blocks, stack
from pipeline.extract.context import Context, Witness
from pipeline.extract.evidence import Candidate, Finding, Ranking, Withdrawal, best_first
from pipeline.extract.hearing import in_turn
from pipeline.extract.index.spans import Place, alike, same_company
from pipeline.extract.witnesses.labels import ENOUGH, best_claim
from pipeline.schema import Field


def testify(context: Context) -> list[Finding]:
    """Captioned text first, then the sender, the recipient and the sender's details. Each narrows down the next."""
    fields = context.unfixed(["text", "identifier", "iban", "tax_id"])
    if not any(field.kind == "text" or field.role for field in fields):
        return []
    page = _Parties(context, fields)
    captioned: list[Witness] = [partial(page.captioned_text, field) for field in page.captioned]
    return in_turn(context, [*captioned, page.sender_name, page.recipient_name, page.sender_details])


def reconsider(context: Context) -> list[Finding]:
    """Once the model has said who the sender is, it is plain whose the other address and the numbers are."""
    if not (sender := context.schema.role("sender")) or not _named_by_the_model(context, sender):
        return []
    return in_turn(context, [_withdraw_address, partial(_withdraw_recipient, sender), testify])


def _withdraw_address(context: Context) -> Iterator[Withdrawal]:
    address = context.schema.role("sender_address")
    held = context.decisions.get(address.path) if address else None
    if address and held and not held.final and (held.by == ("page",) or held.value is None):
        yield Withdrawal(address.path, "It was looked for under another name.")


def _withdraw_recipient(sender: Field, context: Context) -> Iterator[Withdrawal]:
    recipient = context.schema.role("recipient")
    held = context.decisions.get(recipient.path) if recipient else None
    if recipient and held and held.value and not held.final and alike(held.value, context.values[sender.path] or ""):
        yield Withdrawal(recipient.path, "It is the sender's name.")


def _named_by_the_model(context: Context, field: Field) -> bool:
    return (held := context.sure(field.path)) is not None and "model" in held.by


class _Parties:
    """A document's address blocks and captioned text, found once, and the witnesses that share them."""

    def __init__(self, context: Context, fields: list[Field]) -> None:
        self.fields = fields
        self.sender, self.recipient = context.schema.role("sender"), context.schema.role("recipient")
        self.blocks: list[Block] = []
        if self.sender or self.recipient:
            self.blocks = list(blocks(context.index, partial(names.ruled_out, context), context.table_lines))
        self.captioned = {field: list(names.captioned(context, field)) for field in fields if field.kind == "text"}

    def captioned_text(self, field: Field, context: Context) -> Iterator[Finding]:
        found = [name for text in self.captioned[field] if (name := names.name_in(context, field, text))]
        if self.recipient and field in (self.sender, self.recipient):
            found = [roles.third_party(context, field, candidate, self.blocks) for candidate in found]
        ranked = _companies_first(field, found)
        yield Ranking(field.path, ranked)
        if field is not self.sender:
            yield from best_claim(field, ranked, "party", "labels")

    def sender_name(self, context: Context) -> Iterator[Finding]:
        if (field := self.sender) and field in self.fields and not _named_by_the_model(context, field):
            addressed = self._under_caption(context, self.recipient)
            yield from _best_name(field, roles.senders(context, field, self.blocks, addressed))

    def recipient_name(self, context: Context) -> Iterator[Finding]:
        if (field := self.recipient) and field in self.fields and not context.sure(field.path):
            yield from _best_name(
                field, [*context.candidates[field.path], *roles.recipients(context, field, self.blocks)]
            )

    def sender_details(self, context: Context) -> Iterator[Finding]:
        cells_of = cache(partial(self._cells_of, context))
        for field in self.fields:
            if field.role == "sender_detail":
                yield from details.number(context, field, cells_of(self.sender), cells_of(self.recipient))
            elif field.role == "sender_address":
                yield from details.address(context, field)

    def _under_caption(self, context: Context, party: Field | None) -> set[Place]:
        texts = self.captioned.get(party, ()) if party else ()
        return {place for text in texts for place in names.governed(context.index, text)}

    def _cells_of(self, context: Context, party: Field | None) -> set[Place]:
        """The cells under a party's caption, and those that belong with its name, down to the next party's."""
        own = self._under_caption(context, party)
        if not (party and (held := context.sure(party.path)) and held.value):
            return own
        captioned = self._under_caption(context, self.sender) | self._under_caption(context, self.recipient)
        its_blocks = (block for block in self.blocks if any(alike(held.value, span.text) for span in block.names))
        places = {place for block in its_blocks for place in block.places}
        others = captioned | (self._name_cells - places)
        for span in context.index.locate("text", held.value)[:6]:
            places |= {
                span.place,
                *takewhile(lambda place: place not in others, stack(context.index, span.place, 1, 6)),
            }
        return own | (places - captioned)

    @cached_property
    def _name_cells(self) -> set[Place]:
        return {span.place for block in self.blocks for span in block.names}


def _best_name(field: Field, candidates: Sequence[Candidate]) -> Iterator[Finding]:
    ranked = _companies_first(field, candidates)
    rivals = [candidate for candidate in ranked if not alike(candidate.span.text, ranked[0].span.text)]
    yield Ranking(field.path, ranked)
    yield from best_claim(field, [*ranked[:1], *rivals], "party", "page")


def _companies_first(field: Field, candidates: Sequence[Candidate]) -> tuple[Candidate, ...]:
    """Best first. A department gives way to its company, if that is a candidate: "Alder Billing" to "Alder Ltd"."""
    companies = [span for span, score in candidates if score >= ENOUGH and names.shaped(field, span.text)]

    def company(span: Span) -> Span:
        own = (other for other in companies if same_company(other.text, span.text))
        return span if names.shaped(field, span.text) else next(own, span)

    return best_first(Candidate(company(span), score) for span, score in candidates)
