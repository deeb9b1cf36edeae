"""The number of the invoice that a credit note cites."""

from pipeline.extract.extras import captioned
from pipeline.extract.extras.known import ExtraValue, KnownRecord
from pipeline.schema import Field
from pipeline.schema.markers import When


def number(known: KnownRecord, field: Field) -> ExtraValue | None:
    """On a document with a `When` title and a number of its own, another number that is captioned as an invoice's."""
    schema, values = known.schema, known.values
    titled = any(
        values.get(path) == getattr(when.value, "value", when.value)
        for path, other in schema.fields.items()
        for when in other.markers(When)
    )
    numbered = all(values.get(path) is not None for path in (schema.key.fields if schema.key else ()))
    return captioned.value(known, field) if titled and numbered else None
