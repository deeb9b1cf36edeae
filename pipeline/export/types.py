"""Each column's type. It follows from the schema, and gives way only to a value that it would change."""

import datetime as dt
from collections import defaultdict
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


class Types:
    def __init__(self) -> None:
        self._misfits: set[Field] = set()
        self._digits: dict[Field, tuple[int, int]] = defaultdict(lambda: (0, 0))

    def see(self, field: Field, values: pl.Series) -> None:
        """Note what some of a leaf's values need."""
        kind, values = scalar(field), values.drop_nulls()
        if kind is str or values.is_empty():
            return
        if kind is not Decimal:
            fits = not pl.select(self._parsed(field, pl.lit(values))).to_series().has_nulls()
        elif fits := values.str.contains(NUMBER).all():
            parts = values.str.split_exact(".", 1).struct.unnest()
            whole, places = parts[:, 0].str.strip_chars_start("-0"), parts[:, 1].str.strip_chars_end("0")
            before, after = self._digits[field]
            self._digits[field] = before, after = max(before, _longest(whole)), max(after, _longest(places))
            fits = before + after <= PRECISION
        if not fits:
            self._misfits.add(field)

    def typed(self, field: Field, text: pl.Expr) -> pl.Expr:
        """A column of `as_text(field)` in the type that holds all that was seen."""
        if field.item:
            return text.list.eval(self.typed(field.item, pl.element()))
        if field.children:
            members = pl.struct(self.typed(f, text.struct.field(f.name)).alias(f.name) for f in field.children)
            return pl.when(text.is_not_null()).then(members)
        return text if field in self._misfits else self._parsed(field, text)

    def _parsed(self, field: Field, text: pl.Expr) -> pl.Expr:
        """Null where a value does not fit."""
        kind = scalar(field)
        if kind is Decimal:
            before, after = self._digits[field]
            return text.cast(pl.Decimal(PRECISION, min(max(_declared(field), after), PRECISION - before)))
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


def _declared(field: Field) -> int:
    """The `decimal_places` that the schema gives, on the field or within its Optional."""
    marks: list[Any] = [mark for given in field.metadata for mark in (given, *getattr(given, "metadata", ()))]
    return next((m.decimal_places for m in marks if getattr(m, "decimal_places", None) is not None), SCALE)


def _longest(texts: pl.Series) -> int:
    return int(texts.str.len_bytes().max() or 0)  # type: ignore[arg-type]
