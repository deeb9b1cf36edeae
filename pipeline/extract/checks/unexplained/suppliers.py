"""Whether a page that the buyer may have written says who is to be paid."""

from pipeline.document import Span
from pipeline.extract.commerce.parties import names
from pipeline.extract.commerce.self_billing import mention
from pipeline.extract.context import Context
from pipeline.extract.index.spans import folded_words
from pipeline.extract.index.vocabulary import NEARLY, STRONG
from pipeline.extract.witnesses.labels import title
from pipeline.schema import Field
from pipeline.words import listed

_TITLES, _INVOICE = listed("self_billing_title"), folded_words("invoice_title")


def names_the_supplier(context: Context) -> bool:
    """The sender's name stands under a caption, and is not just the one at the top."""
    field = context.schema.role("sender")
    held = context.decisions.get(field.path) if field else None
    if not (field and held and held.span):
        return False
    texts = (text for text in names.captioned(context, field) if text.score >= STRONG - NEARLY)
    return any(held.span.place in text.block for text in texts)


def open_title(context: Context, typed: Field) -> Span | None:
    """The title that gave the type, where it may as well mean self-billing.

    Unless the page says so, that takes a supplier who is named as one, a positive total, and no invoice that is cited.
    """
    span = title(context, _TITLES)
    if span is None or "xml" in context.decisions[typed.path].by:
        return None
    total = context.values.get(amount.path) if (amount := context.schema.role("amount")) else None
    cites = any(word in words for cells in context.index.wording for words in cells for word in _INVOICE)
    return span if mention(context) or ((total or 0) > 0 and not cites and names_the_supplier(context)) else None
