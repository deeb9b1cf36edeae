"""A date must be one that such a document can have, and a due date must follow the document's own."""

from collections.abc import Iterator
from datetime import date, timedelta

from pipeline.extract.checks.draft import Draft
from pipeline.extract.evidence import Veto
from pipeline.problems import reason
from pipeline.schema import Field

_ANY_YEARS = range(1800, 2200)  # Outside these a year is of another calendar, or a slip.
_FIRST_YEAR = 1990  # Of a document's own date. Books are not kept for longer.
_AHEAD = timedelta(days=366)  # Rent and subscriptions are billed up to a year before their date.
_LONGEST_TERM = timedelta(days=3 * 366)  # Retentions fall due after two or three years.


def check(draft: Draft) -> Iterator[Veto]:
    schema = draft.context.schema
    for field in schema.fields.values():
        if (day := _day(draft, field)) and not _plausible(field, day):
            yield draft.fault(reason("implausible_date", value=day), field.path)
    own, due = schema.role("date"), schema.role("deadline")
    if not (own and due):
        return
    issued, deadline = _day(draft, own), _day(draft, due)
    if issued and deadline and not timedelta(0) <= deadline - issued <= _LONGEST_TERM:
        yield draft.fault(reason("due_date_does_not_follow", value=deadline, issued=issued), due.path, own.path)


def _day(draft: Draft, field: Field) -> date | None:
    if field.kind not in ("date", "datetime"):
        return None
    try:
        return date.fromisoformat(str(draft.values.get(field.path))[:10])
    except ValueError:
        return None


def _plausible(field: Field, day: date) -> bool:
    if field.role == "date":
        return day.year >= _FIRST_YEAR and day <= date.today() + _AHEAD
    return day.year in _ANY_YEARS
