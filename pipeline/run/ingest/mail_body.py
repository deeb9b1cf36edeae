"""Whether a mail's body is a document of its own, or only a note about its attachments."""

from collections.abc import Sequence

from pipeline.document import Document
from pipeline.run.executors.scheduler import Task
from pipeline.run.process import duplicates
from pipeline.run.process.processor import HELD, Processor
from pipeline.run.process.stages import Outcome, process
from pipeline.schema import Schema
from pipeline.store import Entry, parts
from pipeline.store.packing import pack


def read_cover(
    processor: Processor, entry: Entry, document: Document, data: bytes, unread: Sequence[str], alone: bool
) -> Task:
    """`unread` names its attachments that are broken or locked. A body that is `alone` is listed whatever it is."""
    store = processor.store
    doubt = f"The attachment {', '.join(unread)} cannot be read" if unread else None
    if stored := parts.first_of_part(store, entry):
        if stored.edited or stored.reading.notes.get(HELD) in (None, _reason(doubt)):
            return
        with store.transaction():  # It stood in for an attachment that was locked.
            duplicates.remove(store, stored)
    attached = [_numbers(each, processor.by_name.get(each.schema or "")) for each in parts.attachments(store, entry)]
    job = processor.job(entry, document, None)
    if attached:  # An ordinary note must cost no model call.
        processor.registry.refresh()
        if not _apart(entry, process(job, processor.registry.layouts, None), attached):
            return
    outcome, generation = yield from processor.read(job)
    if attached and (outcome.reading.problems or not _apart(entry, outcome, attached)):
        return
    if not all(attached):
        doubt = doubt or "An attachment has no number to tell it from this"
    if outcome.schema and (held := _reason(doubt)):
        entry.reading.notes[HELD] = held
    if outcome.schema or alone:
        processor.keep(entry, document, outcome, generation, packed=pack(document), data=data)


def _reason(doubt: str | None) -> str | None:
    return doubt and f"{doubt}, and the mail's body may be only a note about it. Accept or reject the body."


def _apart(entry: Entry, outcome: Outcome, attached: Sequence[list[str]]) -> bool:
    body = Entry(entry.hash, entry.part, entry.pages, entry.path, entry.source, reading=outcome.reading)
    duplicates.set_keys(body, outcome.schema)
    return bool(body.whole_key) and _numbers(body, outcome.schema) not in attached


def _numbers(entry: Entry, schema: Schema | None) -> list[str]:
    """The key's identifiers, where it has some: a note often spells the sender's name in another way."""
    fields = {path: f for path in schema.key.fields if (f := schema.field(path))} if schema and schema.key else {}
    fields = {path: f for path, f in fields.items() if f.kind == "identifier"} or fields
    numbers = [duplicates.key_part(entry.reading.fields, f, path) for path, f in fields.items()]
    return numbers if all(numbers) else []
