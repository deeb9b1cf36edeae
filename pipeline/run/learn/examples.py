"""Make examples of the stored records' known values: people's, XML's, and those that a sum proved.

A value that was accepted on the word of the scorer, a layout or the model never becomes one.
"""

import logging
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from pipeline.document import Document
from pipeline.extract import Hints
from pipeline.extract.context import Context
from pipeline.extract.engine import consult, investigate
from pipeline.extract.model.asking import Asker
from pipeline.extract.score import teaching
from pipeline.extract.score.examples import Example
from pipeline.extract.validation import raw_values
from pipeline.run.learn.weights import MOST_DOCUMENTS, load_weights, pack, stored_field
from pipeline.schema import Field, Schema
from pipeline.settings import Settings
from pipeline.store import Entry, Store, learning
from pipeline.store.learning import Origin, Teacher

log = logging.getLogger(__name__)

_OF_A_LAYOUT = 3
"""Documents that teach through XML or a sum. The layout's others would say the same, and cost time."""

Examples = dict[str, list[Example]]
"""Of one document, by path."""


def page_alone(document: Document, schema: Schema, settings: Settings) -> Context:
    """The document as a new sender's would be seen: with no layout, no XML and none of its known values."""
    hints = Hints(locale=settings.locale, own=tuple(settings.own))
    return investigate(replace(document, xml=[]), schema, None, hints)


def teachable(schema: Schema, known: Mapping[str, Any]) -> Iterator[tuple[Field, Any]]:
    """The single values among these. Lists are read from tables, and nothing required is rightly absent."""
    for path, field in schema.core.fields.items():
        if path in known and not field.item and not (field.required and known[path] is None):
            yield field, known[path]


def save(store: Store, schema: Schema, origin: Origin, examples: Examples) -> None:
    rows = [(*stored_field(schema, schema.fields[path])[1:], pack(some)) for path, some in examples.items()]
    learning.replace_examples(store, origin, rows)


def collect(store: Store, settings: Settings, schema: Schema, read: Collection[str] = ()) -> None:
    """From the verdicts that are new, and from XML and sums in the records that were just `read`."""
    ids = learning.new_verdicts(store, schema.name, MOST_DOCUMENTS) + _unattended(store, schema, read)
    for entry in filter(None, map(store.entry, ids)):
        teacher, examples = _examples_of(store, settings, schema, entry)
        with store.transaction():
            if store.revision(entry.id) == entry.revision:
                sender = entry.reading.layout or entry.sender or entry.id
                save(store, schema, Origin(entry.id, entry.source, sender, teacher, schema.name), examples)
                learning.verdict_learned(store, entry.id)


def _unattended(store: Store, schema: Schema, read: Collection[str]) -> list[str]:
    """A few records of each layout, until the schema has as many as a fit can use."""
    taught, chosen = Counter(learning.unattended_documents(store, schema.name)), []
    room = max(MOST_DOCUMENTS - taught.total(), 0)
    for id, layout in learning.with_xml_or_proof(store, schema.name, read) if read and room else ():
        if taught[layout] < _OF_A_LAYOUT:
            taught[layout] += 1
            chosen.append(id)
    return chosen[:room]


def _examples_of(store: Store, settings: Settings, schema: Schema, entry: Entry) -> tuple[Teacher, Examples]:
    teaches = entry.fixed or any(any(_witnessed(schema, entry, witness)) for witness in ("xml", "sums"))
    document = store.document(entry.id) if teaches else None
    if document is None or not document.lines:
        return Teacher.XML, {}
    try:
        context = page_alone(document, schema, settings)
        if entry.fixed:
            return Teacher.PERSON, _of_a_verdict(store, context, entry)
        if stated := _of_xml(context, entry):
            return Teacher.XML, stated
        return Teacher.PROOF, _of_proofs(context, entry)
    except Exception:  # As in reading, a fault costs this document alone.
        log.debug("%s  Learning from it raised an error.", entry.id, exc_info=True)
        return Teacher.PERSON, {}


def _of_a_verdict(store: Store, context: Context, entry: Entry) -> Examples:
    """Where the page prints each value, and whether the model had it right."""
    last = {path: edit["action"] for edit in store.history(entry.id) for path in edit["changes"]}
    # One verdict that was applied to forty siblings is still one verdict.
    seen = {path: value for path, value in entry.fixed.items() if last.get(path) != "siblings"}
    known = list(teachable(context.schema, seen))
    examples = {field.path: [teaching.example(context, field, seen)] for field, _ in known}
    if answers := entry.reading.notes.get("answers"):
        # At the highest bar every field is open, so each stored answer is heard.
        hints = replace(context.hints, min_confidence=1, weights=load_weights(store))
        answered, _ = consult(Asker(None, dict(answers)), replace(context, hints=hints))
        for field, value in known:
            examples[field.path] += filter(None, [teaching.model_example(answered, field, value)])
    return examples


def _of_xml(context: Context, entry: Entry) -> Examples:
    """XML holds much that its pages do not print, so only what they print teaches."""
    printed = {field.path: value for field, value in _witnessed(context.schema, entry, "xml")}
    return {path: [teaching.example(context, context.schema.fields[path], printed)] for path in printed}


def _of_proofs(context: Context, entry: Entry) -> Examples:
    """The captions that the schema does not know, of amounts that the sums settle without the scorer."""
    return {
        field.path: [teaching.caption_example(context, field, value)]
        for field, value in _witnessed(context.schema, entry, "sums")
        if teaching.is_proved(context, field, value)
    }


def _witnessed(schema: Schema, entry: Entry, witness: str) -> Iterator[tuple[Field, Any]]:
    """The printed values that this witness was the first to give."""
    reading = entry.reading
    for field, value in teachable(schema, raw_values(schema, reading)):
        seen = reading.evidence.get(field.path)
        if seen and seen["text"] and seen["by"][:1] == [witness]:
            yield field, value
