"""Each column's type. It follows from the schema alone, so that it is the same every night."""

import datetime as dt
from decimal import Decimal
from typing import Any

import polars as pl
from pydantic import AwareDatetime

from pipeline.schema import Field

PRECISION, SCALE = 38, 12
NUMBER = r"^-?[0-9]+(\.[0-9]+)?$"
_SCALARS: dict[str, type] = {"integer": int, "bool": bool, "date": dt.date, "datetime": dt.datetime, "time": dt.time}


def scalar(field: Field) -> type:
    """The Python type that a leaf's values have."""
    if field.kind == "number":
        return Decimal if issubclass(field.type, Decimal) else float
    if field.kind == "choice":
        kinds = {type(choice) for choice in field.choices}
        if kinds == {int, float}:
            return float
        return kinds.pop() if kinds in ({int}, {float}, {bool}, {Decimal}) else str
    return _SCALARS.get(field.kind, str)


def as_text(field: Field) -> pl.DataType:
    """The field's nesting, with text at every leaf."""
    if field.item:
        return pl.List(as_text(field.item))
    return pl.Struct({child.name: as_text(child) for child in field.children}) if field.children else pl.String()


def typed(field: Field, text: pl.Expr) -> pl.Expr:
    """A column of `as_text(field)` in its type. A value that does not `fit` is rounded where that helps, else null."""
    if field.item:
        return text.list.eval(typed(field.item, pl.element()))
    if field.children:
        members = pl.struct(typed(f, text.struct.field(f.name)).alias(f.name) for f in field.children)
        return pl.when(text.is_not_null()).then(members)
    kind = scalar(field)
    if kind is Decimal:
        return text.cast(pl.Decimal(PRECISION, _declared(field)), strict=False)
    if kind is dt.datetime:
        zoned = text.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f%#z", time_unit="us", time_zone="UTC", strict=False)
        if field.type is AwareDatetime:
            return zoned
        plain = text.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f", time_unit="us", strict=False)
        return pl.coalesce(zoned.dt.replace_time_zone(None), plain)
    if kind is dt.date:
        return text.str.to_date("%Y-%m-%d", strict=False)
    if kind is dt.time:
        return text.str.to_time("%H:%M:%S%.f", strict=False)
    if kind is bool:
        return pl.when(text.is_in(["true", "false"])).then(text == "true")
    return text if kind is str else text.cast(pl.Int64 if kind is int else pl.Float64, strict=False)


def fits(field: Field, text: pl.Expr) -> pl.Expr:
    """Whether a leaf's type holds the value exactly."""
    held = typed(field, text).is_not_null()
    if scalar(field) is Decimal:
        held &= ~text.str.contains(rf"\.[0-9]{{{_declared(field)}}}0*[1-9]")
    return text.is_null() | held


def _declared(field: Field) -> int:
    """The `decimal_places` that the schema gives, on the field or within its Optional."""
    marks: list[Any] = [mark for given in field.metadata for mark in (given, *getattr(given, "metadata", ()))]
    return next((m.decimal_places for m in marks if getattr(m, "decimal_places", None) is not None), SCALE)
