"""Where a text or a currency stands among the record's other values: a name before a code, a currency by a total."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pipeline.document import Span
from pipeline.extract.context import Context
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.spans import overlap
from pipeline.schema import Field

_LANDMARKS = ("number", "integer", "date", "identifier", "iban")
_LINES = {-2: "two lines above", -1: "a line above", 1: "a line below", 2: "two lines below"}
_MOST_PLACES = 4  # A value that is printed more often, such as 1, marks no place.

Places = Mapping[str, Sequence[Span]]
"""By path, where a field's value is printed."""


def of(context: Context, field: Field) -> list[Field]:
    """The fields by whose places this one's can be told. They have no such neighbours themselves."""
    wanted = guessed_captions.kind(field) in ("text", "currency")
    return [other for other in context.schema.fields.values() if wanted and guessed_captions.kind(other) in _LANDMARKS]


def places(context: Context, known: Mapping[str, Any]) -> Places:
    found = {}
    for path, value in known.items():
        kind = guessed_captions.kind(context.schema.fields[path])
        signed = (value, -value) if kind in ("number", "integer") else (value,)
        found[path] = [span for each in dict.fromkeys(signed) for span in context.index.locate(kind, each)]
    return {path: spans for path, spans in found.items() if len(spans) <= _MOST_PLACES}


def features(spans: Sequence[Span], others: Places) -> Iterator[str]:
    for path, theirs in others.items():
        for own, other in ((own, other) for own in spans for other in theirs):
            if overlap(own, other):
                yield from ("holds another field", f"holds the field {path}")
            elif own.line == other.line:
                yield from (f"near the field {path}", f"{_on_the_line(own, other)} the field {path}")
            elif own.line - other.line in _LINES:
                yield from (f"near the field {path}", f"{_LINES[own.line - other.line]} the field {path}")


def _on_the_line(own: Span, other: Span) -> str:
    first, second = sorted((own, other), key=lambda span: (span.cell, span.start))
    touching = second.start - first.end <= 3 if first.cell == second.cell else second.cell - first.cell == 1
    return f"{'just ' if touching else ''}{'left' if first is own else 'right'} of"
