"""A schema's columns as plain data, so that exporting runs none of its code."""

import datetime as dt
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

import pydantic

from pipeline.schema import Field, Schema
from pipeline.schema.fields import examine
from pipeline.schema.markers import Role
from pipeline.store import Store

_TYPES: tuple[Any, ...] = (pydantic.AwareDatetime, bool, int, float, Decimal, dt.datetime, dt.date, dt.time, str)
"""All that a column's type depends on. A subclass stands before its base."""
_BY_NAME = {kind.__name__: kind for kind in _TYPES}


def keep_columns(store: Store, schema: Schema) -> None:
    store.put(f"fields:{schema.name}", [_dump(column) for column in schema.columns])


def stored_columns(store: Store, name: str) -> Schema | None:
    """A schema that is good for exporting alone. None in a store from before columns were kept."""
    dumped = store.get(f"fields:{name}")
    return _schema(name, [_load(column) for column in dumped]) if dumped else None


def inferred_columns(store: Store, name: str, parquet: Path) -> Schema:
    """The columns that the records have, typed as in the last Parquet file. Without one, dates and amounts are text."""
    import polars as pl

    rows = [record.reading.fields for record in store.records(["accepted"], name)]
    types = dict(pl.from_dicts(rows, infer_schema_length=None, strict=False).schema) if rows else {}
    known = pl.read_parquet_schema(parquet) if parquet.is_file() else {}
    return _schema(name, [_from_polars(column, known.get(column, kind)) for column, kind in types.items()])


def _schema(name: str, columns: list[Field]) -> Schema:
    return Schema(name, Field("", "object", pydantic.BaseModel, children=tuple(columns)), "", "")


def _dump(field: Field) -> dict[str, Any]:
    marks = [mark for given in field.metadata for mark in (given, *getattr(given, "metadata", ()))]
    return {
        "path": field.path,
        "kind": field.kind,
        "type": _type_name(field.type),
        "nullable": field.nullable,
        "role": field.role,
        "places": next((m.decimal_places for m in marks if getattr(m, "decimal_places", None) is not None), None),
        "choices": [[_type_name(type(choice)), str(choice)] for choice in field.choices],
        "children": [_dump(child) for child in field.children],
        "item": _dump(field.item) if field.item else None,
    }


def _load(dumped: dict[str, Any]) -> Field:
    role = [Role(dumped["role"])] if dumped["role"] else []
    return Field(
        dumped["path"],
        dumped["kind"],
        _BY_NAME[dumped["type"]],
        dumped["nullable"],
        metadata=(*role, pydantic.Field(decimal_places=dumped["places"])),
        choices=tuple(_choice(*choice) for choice in dumped["choices"]),
        children=tuple(map(_load, dumped["children"])),
        item=_load(dumped["item"]) if dumped["item"] else None,
    )


def _type_name(kind: Any) -> str:
    return next((base.__name__ for base in _TYPES if isinstance(kind, type) and issubclass(kind, base)), "str")


def _choice(kind: str, text: str) -> Any:
    return text == "True" if kind == "bool" else _BY_NAME[kind](text) if kind in ("int", "float", "Decimal") else text


def _from_polars(path: str, kind: Any) -> Field:
    import polars as pl

    if isinstance(kind, pl.List):
        return Field(path, "list", list, item=_from_polars("", kind.inner))
    if isinstance(kind, pl.Struct):
        children = (_from_polars(f"{path}.{each.name}".lstrip("."), each.dtype) for each in kind.fields)
        return Field(path, "object", dict, children=tuple(children))
    scalar = pydantic.AwareDatetime if getattr(kind, "time_zone", None) else _BY_NAME[_type_name(kind.to_python())]
    return replace(examine(scalar, path), metadata=(pydantic.Field(decimal_places=getattr(kind, "scale", None)),))
