"""Whether a mail's body is a document of its own, or only a note about its attachments."""

from collections.abc import Sequence

from pipeline.document import Document
from pipeline.run.process import duplicates, matching
from pipeline.run.process.processor import Processor
from pipeline.run.process.stages import Outcome
from pipeline.schema import Schema
from pipeline.store import Entry, Store, parts
from pipeline.store.packing import pack


def read_cover(
    processor: Processor, entry: Entry, document: Document, data: bytes, unread: Sequence[str], alone: bool
) -> None:
    """`unread` names its attachments that are broken or locked. A body that is `alone` is listed whatever it is."""
    attached = [
        _numbers(each, processor.by_name.get(each.schema or "")) for each in parts.attachments(processor.store, entry)
    ]
    held = _reason(unread, attached)
    if not _make_way(processor.store, entry, held):
        return
    outcome = processor.by_rules(processor.job(entry, document, None))
    if attached and not _apart(entry, outcome, attached):
        return
    if outcome.schema and held:
        entry.reading.notes["held"] = held
    if outcome.open and not alone:
        outcome.reading.notes["cover"] = True
    if outcome.schema or alone:
        processor.keep(entry, document, outcome, packed=pack(document), data=data)


def _make_way(store: Store, entry: Entry, held: str | None) -> bool:
    """Whether the body is to be read. One that was held for a reason that is gone is removed first."""
    if (stored := parts.first_of_part(store, entry)) is None:
        return True
    if stored.edited or stored.reading.notes.get("held") in (None, held):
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
