"""Whether a mail's body is a document of its own, or only a note about its attachments."""

import re
from collections.abc import Iterable, Sequence

from pipeline.document import Document
from pipeline.extract.index.money import AMOUNT, PRICE
from pipeline.run.process import duplicates, matching
from pipeline.run.process.differences import comparable
from pipeline.run.process.processor import Processor
from pipeline.run.process.stages import Outcome
from pipeline.schema import Schema
from pipeline.store import Entry, Store, parts
from pipeline.store.packing import pack

_NUMBER = re.compile(r"\d+(?:[.,' ]\d+)*")
_SAYS_MORE = (
    "The mail's body prints values that its attachments do not, so it may be a document of its own. "
    "Accept or reject the body."
)


def read_cover(
    processor: Processor, entry: Entry, document: Document, data: bytes, unread: Sequence[str], alone: bool
) -> None:
    """`unread` names its attachments that are broken or locked. A body that is `alone` is listed whatever it is."""
    store = processor.store
    attachments = list(parts.attachments(store, entry))
    attached = _attached_numbers(processor, attachments)
    held = _reason(unread, attached)
    if not _make_way(store, entry, held):
        return
    outcome = processor.by_rules(processor.job(entry, document, None))
    if attached and not _apart(entry, outcome, attached):
        if not _says_more(document, outcome, filter(None, (store.document(each.id) for each in attachments))):
            return
        held = held or _SAYS_MORE
    if outcome.schema and held:
        entry.reading.notes["held"] = held
    if outcome.open and not alone and not _prices(document):  # One with a price is listed even if it fits no schema.
        outcome.reading.notes["cover"] = True
    if outcome.schema or alone:
        processor.keep(entry, document, outcome, packed=pack(document), data=data)


def _says_more(body: Document, outcome: Outcome, attachments: Iterable[Document]) -> bool:
    """It fits a schema, and has an amount, or else a value that rules are sure of, which no attachment prints."""
    if outcome.schema is None:
        return False
    documents = list(attachments)
    if outcome.schema.role("amount"):
        return bool(_prices(body).difference(*map(_prices, documents)))
    printed = comparable("".join(document.text for document in documents), "text")
    found = (seen["text"] for seen in outcome.reading.evidence.values() if "labels" in seen["by"])
    return any(comparable(text, "text") not in printed for text in found)


def _prices(document: Document) -> set[str]:
    """The digits of each amount, without the zeros at its end, as a note may leave out the cents."""
    lines = (line.text for line in document.lines if PRICE.search(line.text))
    numbers = (found for text in lines for found in AMOUNT.findall(text) or _NUMBER.findall(text)[-1:])
    return {re.sub(r"\D", "", number).rstrip("0") for number in numbers} - {""}


def _attached_numbers(processor: Processor, attachments: Iterable[Entry]) -> list[list[str]]:
    return [_numbers(each, processor.by_name.get(each.schema or "")) for each in attachments]


def _make_way(store: Store, entry: Entry, held: str | None) -> bool:
    """Whether the body is to be read. One that was held for a reason that is gone is removed first."""
    if (stored := parts.first_of_part(store, entry)) is None:
        return True
    if stored.edited or stored.reading.notes.get("held") in (None, held, _SAYS_MORE):
        return False
    with store.transaction():
        duplicates.remove(store, stored)
    return True


def _reason(unread: Sequence[str], attached: Sequence[list[str]]) -> str | None:
    """Why a person must look at the body, if it becomes a record."""
    if unread:
        doubt = f"The attachment {', '.join(unread)} cannot be read"
    elif not all(attached):
        doubt = "An attachment has no number to tell it from this"
    else:
        return None
    return f"{doubt}, and the mail's body may be only a note about it. Accept or reject the body."


def _apart(entry: Entry, outcome: Outcome, attached: Sequence[list[str]]) -> bool:
    """Whether rules alone show it to be another document than those attached. An ordinary note costs no model call."""
    if outcome.reading.notes.get("unsorted") or (outcome.reading.problems and not outcome.open):
        return False
    body = Entry(entry.hash, entry.part, entry.pages, entry.path, entry.source, reading=outcome.reading)
    matching.set_keys(body, outcome.schema)
    return bool(body.whole_key) and _numbers(body, outcome.schema) not in attached


def _numbers(entry: Entry, schema: Schema | None) -> list[str]:
    """The key's identifiers, where it has some: a note often spells the sender's name in another way."""
    fields = {path: f for path in schema.key.fields if (f := schema.field(path))} if schema and schema.key else {}
    fields = {path: f for path, f in fields.items() if f.kind == "identifier"} or fields
    numbers = [matching.key_part(entry.reading.fields, f, path) for path, f in fields.items()]
    return numbers if all(numbers) else []
