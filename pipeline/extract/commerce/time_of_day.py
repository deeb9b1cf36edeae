"""The time at which a receipt was printed."""

from pipeline.document import Span
from pipeline.extract.extras import captioned
from pipeline.extract.extras.known import ExtraValue, KnownRecord, legible
from pipeline.schema import Field


def of_the_date(known: KnownRecord, field: Field) -> ExtraValue | None:
    """The one time on the line of the document's date, else the one with a caption. Opening hours come in pairs."""
    date = known.schema.role("date")
    place = known.place(date.path) if date else None
    beside = _times(known, place[0]) if place else []
    if len(beside) == 1:
        return ExtraValue(beside[0].value, beside[0], "page") if legible(known.index, beside[0]) else None
    found = captioned.value(known, field)
    return found if found and found.span and len(_times(known, found.span.line)) == 1 else None


def _times(known: KnownRecord, line: int) -> list[Span]:
    cells = range(len(known.index.lines[line].cells))
    return [span for cell in cells for span in known.index.within((line, cell), "time")]
