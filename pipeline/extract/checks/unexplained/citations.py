"""The numbers by which a document may cite another, as a credit note does with "Relates to invoice 17"."""

from collections.abc import Iterator
from functools import cache

from pipeline.document import Span
from pipeline.extract.checks.unexplained.leftover import Leftover
from pipeline.extract.commerce import cited_documents
from pipeline.extract.context import Context
from pipeline.extract.index.captions import caption
from pipeline.extract.index.spans import overlap, squeeze
from pipeline.extract.triage.split import key_identifier
from pipeline.extract.triage.type_signals import TOP
from pipeline.schema import Field, Schema
from pipeline.schema.markers import Labels, When


def cited(context: Context, value: str | None = None) -> dict[Span, str]:
    """The numbers at the top, each with a caption that names the usual type of document in words that are no label.

    A number that also stands under a label is the document's own. With `value`, only that number is looked at.
    """
    schema, index = context.schema, context.index
    titles = cited_documents.titles(schema, (when for field in schema.fields.values() for when in field.markers(When)))
    found, own = {}, set()
    for span in _numbers_at_the_top(context, value):
        seen = caption(index, span, "identifier")
        words = seen.before or seen.above
        if seen.nth or seen.depth or not cited_documents.names_another(words, titles):
            continue
        if squeeze(words) in _labels(schema):
            own.add(span.value)
        else:
            found[span] = words
    return {span: words for span, words in found.items() if span.value not in own}


def _numbers_at_the_top(context: Context, value: str | None) -> Iterator[Span]:
    number = key_identifier(context.schema)
    for span, _ in context.candidates.get(number.path, ()) if number else ():
        wanted = span.line < TOP and value in (None, span.value)
        if wanted and not any(overlap(span, day) for day in context.index.within(span.place, "date")):
            yield span


@cache
def _labels(schema: Schema) -> set[str]:
    markers = (marker for field in schema.fields.values() for marker in field.markers(Labels))
    return {squeeze(word) for marker in markers for word in (*marker.words, *marker.weak)}


def taken_for_own(context: Context) -> Iterator[Leftover]:
    """Such a number as the record's own, on a document of another type or after a number of its own."""
    number, fields = key_identifier(context.schema), context.schema.fields.values()
    held = context.decisions.get(number.path) if number else None
    typed = any(context.values.get(field.path) == when.value for field in fields for when in field.markers(When))
    if number and held and held.value and not held.final:
        for span, words in cited(context, held.value).items():
            if typed or _follows_a_bare_number(context, number, span):
                yield Leftover("citation", number.path, (span,), words, plain=True)


def _follows_a_bare_number(context: Context, number: Field, own: Span) -> bool:
    """An unused one whose whole caption is the last word of a label, such as "No"."""
    endings = {squeeze(label.split()[-1]) for labels in number.markers(Labels) for label in labels.words}
    spans = (span for span, _ in context.candidates[number.path] if span.place < own.place)
    unused = (span for span in spans if span.value not in context.values.values())
    return any(squeeze(caption(context.index, span, "identifier").before) in endings for span in unused)
