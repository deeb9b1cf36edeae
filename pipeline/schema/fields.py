"""A Pydantic model's fields, examined once."""

import builtins
import datetime as dt
import enum
import types
import typing
import uuid
from collections import abc
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any, Literal, TypeVar

import pydantic
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from pipeline.errors import SchemaError
from pipeline.schema.markers import As, Extra, Kind, Labels, Role, When

T = TypeVar("T")

_KINDS: dict[type | tuple[type, ...], Kind] = {  # A subclass stands before its base.
    bool: "bool",
    int: "integer",
    (Decimal, float): "number",
    (
        dt.datetime,
        pydantic.NaiveDatetime,
        pydantic.AwareDatetime,
        pydantic.PastDatetime,
        pydantic.FutureDatetime,
    ): "datetime",
    (dt.date, pydantic.PastDate, pydantic.FutureDate): "date",
    dt.time: "time",
    (str, uuid.UUID, pydantic.EmailStr, pydantic.AnyUrl): "text",
}


@dataclass(frozen=True, eq=False)
class Field:
    path: str
    """`total`, `seller.name`; within a list's item, from the item: `amount`."""
    kind: Kind
    type: Any
    nullable: bool = False
    info: FieldInfo | None = None
    metadata: tuple[Any, ...] = ()
    choices: tuple[Any, ...] = ()
    children: tuple["Field", ...] = ()
    """Of an object."""
    item: "Field | None" = None
    """Of a list."""

    @cached_property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def description(self) -> str:
        return (self.info and (self.info.description or self.info.title)) or ""

    @cached_property
    def required(self) -> bool:
        return not self.nullable and (self.info is None or self.info.is_required())

    @cached_property
    def marked(self) -> bool:
        """The author says that it is printed, so rules may settle it without the model."""
        own = any(isinstance(marker, As | Labels | When) for marker in self.metadata)
        return own or (self.item is not None and any(leaf.marked for leaf in self.item.leaves))

    @cached_property
    def extra(self) -> bool:
        return bool(self.markers(Extra))

    def without_extras(self) -> "Field":
        """This very field where it holds none."""
        children = tuple(child.without_extras() for child in self.children if not child.extra)
        item = self.item and self.item.without_extras()
        return self if (children, item) == (self.children, self.item) else replace(self, children=children, item=item)

    @cached_property
    def leaves(self) -> tuple["Field", ...]:
        """The fields within, nested objects flattened. A list is one leaf."""
        return tuple(leaf for child in self.children for leaf in child.leaves) if self.kind == "object" else (self,)

    @cached_property
    def with_defaults(self) -> frozenset[str]:
        """The names of an object's fields that have a default."""
        return frozenset(child.name for child in self.children if child.info and not child.info.is_required())

    @cached_property
    def role(self) -> str | None:
        return next((role.name for role in self.markers(Role)), None)

    def markers(self, kind: builtins.type[T]) -> list[T]:
        if kind not in self._markers:
            self._markers[kind] = [marker for marker in self.metadata if isinstance(marker, kind)]
        return self._markers[kind]

    def declared(self, kind: builtins.type[T]) -> list[T]:
        """What an object's model holds in its ClassVars, alone or in lists."""
        return [value for value in self._class_values if isinstance(value, kind)]

    @cached_property
    def _markers(self) -> dict[builtins.type, list[Any]]:
        return {}

    @cached_property
    def _class_values(self) -> list[Any]:
        values = [getattr(self.type, name, None) for name in sorted(getattr(self.type, "__class_vars__", ()))]
        return [each for value in values for each in (value if isinstance(value, list | tuple) else [value])]


def examine(annotation: Any, path: str = "", where: str = "", within: tuple[type, ...] = ()) -> Field:
    """Describe a type, or refuse it by the name `where`."""
    origin, args = typing.get_origin(annotation), typing.get_args(annotation)
    if alias := getattr(annotation, "__supertype__", None) or getattr(annotation, "__value__", None):
        return examine(alias, path, where, within)
    if origin is Annotated:
        return _annotate(examine(args[0], path, where, within), args[1:])
    if origin in (typing.Union, types.UnionType):
        return _union(args, path, where, within)
    if origin is Literal:
        choices = tuple(getattr(arg, "value", arg) for arg in args if arg is not None)
        return Field(path, "choice", annotation, nullable=None in args, choices=choices)
    if _is_list(origin, args):
        return Field(path, "list", annotation, item=examine(args[0], "", where, within))
    if origin is None and isinstance(annotation, type) and (field := _class(annotation, path, where, within)):
        return field
    raise SchemaError(
        f"{where} has the type {getattr(annotation, '__name__', annotation)}, which cannot be extracted. Use text, a "
        "number, a date or time, bool, an Enum or Literal, a model, or a list of one of these."
    )


def _is_list(origin: Any, args: tuple[Any, ...]) -> bool:
    """Whether the type holds any number of items of one type."""
    return bool(args) and (origin in (list, set, frozenset, abc.Sequence) or (origin is tuple and args[1:] == (...,)))


def _union(members: tuple[Any, ...], path: str, where: str, within: tuple[type, ...]) -> Field:
    options = [examine(member, path, where, within) for member in members if member is not types.NoneType]
    nullable = len(options) < len(members) or any(option.nullable for option in options)
    return replace(_one_of(options, where), nullable=nullable)


def _class(annotation: type, path: str, where: str, within: tuple[type, ...]) -> Field | None:
    """An Enum, a model or a simple value. None for any other class."""
    if issubclass(annotation, enum.Enum):
        return Field(path, "choice", annotation, choices=tuple(member.value for member in annotation))
    if issubclass(annotation, BaseModel):
        return _model(annotation, path, where, within)
    kinds = (kind for bases, kind in _KINDS.items() if issubclass(annotation, bases))
    return next((Field(path, kind, annotation) for kind in kinds), None)


def _model(model: type[BaseModel], path: str, where: str, within: tuple[type, ...]) -> Field:
    if model in within:
        raise SchemaError(f"{where} holds its own model again, so it has no fixed columns. Use a flat list instead.")
    if not model.model_fields or issubclass(model, pydantic.RootModel):
        raise SchemaError(f"{where} has no named fields. Give the model at least one.")
    children = []
    for name, info in model.model_fields.items():
        child = examine(info.annotation, f"{path}.{name}".lstrip("."), f"{where}.{name}", (*within, model))
        children.append(child := replace(_annotate(child, info.metadata), info=info))
        if child.extra and (info.is_required() or child.kind == "object"):
            raise SchemaError(f"{where}.{name} is marked Extra, so it must be a value or a list, and have a default.")
    return Field(path, "object", model, children=tuple(children))


def _annotate(field: Field, metadata: abc.Sequence[Any]) -> Field:
    kind = next((m.kind for m in metadata if isinstance(m, As) and m.kind), field.kind)
    return replace(field, kind=kind, metadata=(*field.metadata, *metadata))


def _one_of(options: list[Field], where: str) -> Field:
    kinds = {option.kind for option in options}
    if kinds == {"choice"}:
        return replace(options[0], choices=tuple(choice for option in options for choice in option.choices))
    if len(options) > 1 and not kinds <= {"integer", "number"}:
        raise SchemaError(f"{where} may be one of several types, but a column has one. Choose one, or one and None.")
    return max(options, key=lambda option: option.kind == "number")
