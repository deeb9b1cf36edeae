"""What a schema's author wants looked up: a tool, where its arguments come from, and the columns it gives."""

import dataclasses
import datetime as dt
import json
import types
import typing
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any

from pydantic import BaseModel

from pipeline.document import Document
from pipeline.enrich.tools import Tool
from pipeline.errors import SchemaError
from pipeline.record import value_at
from pipeline.schema import Schema

_TYPES = (bool, int, float, Decimal, dt.datetime, dt.date, dt.time)  # A subclass stands before its base.
_LINE = 120
"""Characters of a field or a line that a model is shown."""


@dataclass(frozen=True)
class Lookup:
    """Declared in a ClassVar of a schema's model, and turned on by its name in `--enrich`.

    `bind` maps arguments to the fields that fill them. Without `ask`, that is all and no model is used. With it, a
    model is given that instruction, the fields in `show` (by default all but lists) and the document's `top` lines; it
    chooses the other arguments, and may call `helpers` first. The columns are the fields of what `tool` returns.
    """

    name: str
    tool: Tool
    _: KW_ONLY
    bind: Mapping[str, str] = field(default_factory=dict)
    ask: str = ""
    show: Sequence[str] | None = None
    top: int = 0
    helpers: Sequence[Tool] = ()

    def __post_init__(self) -> None:
        if not self.name.replace("-", "_").isidentifier():
            raise SchemaError(f"A look-up cannot be named {self.name!r}. Use one word, as --enrich takes it.")
        if not all(isinstance(tool, Tool) for tool in self.tools):
            raise SchemaError(f"The look-up {self.name} is given a plain function. Put @tool above it.")
        known = {name for tool in self.tools for name in tool.arguments.model_fields}
        if unknown := ", ".join(name for name in self.bind if name not in known):
            raise SchemaError(f"The look-up {self.name} binds {unknown}, but {self.tool.name} has no such argument.")
        unbound = ", ".join(self.tool.schema(hide=self.bind)["function"]["parameters"]["required"])
        if unbound and not self.ask:
            raise SchemaError(f"The look-up {self.name} has no value for {unbound}. Add it to `bind`, or give `ask`.")

    @property
    def tools(self) -> tuple[Tool, ...]:
        return (self.tool, *self.helpers)

    @cached_property
    def columns(self) -> dict[str, type]:
        """A result without named fields is one column, named as the look-up is."""
        return {name: _column_type(hint) for name, hint in (self._parts or {self.name: self.tool.returns}).items()}

    @cached_property
    def _parts(self) -> dict[str, Any]:
        returns = _bare(self.tool.returns)
        if isinstance(returns, type) and issubclass(returns, BaseModel):
            computed = {name: info.return_type for name, info in returns.model_computed_fields.items()}
            return {name: info.annotation for name, info in returns.model_fields.items()} | computed
        named = dataclasses.is_dataclass(returns) or hasattr(returns, "_fields") or hasattr(returns, "__total__")
        return typing.get_type_hints(returns) if named else {}  # A dataclass, a NamedTuple or a TypedDict.

    def check(self, schema: Schema) -> None:
        known = {*schema.fields, *(column.path for column in schema.columns)}
        if unknown := ", ".join(path for path in (*self.bind.values(), *(self.show or ())) if path not in known):
            raise SchemaError(f"The look-up {self.name} names {unknown}, but {schema.name} has no such field.")

    def cells(self, result: Any) -> dict[str, Any]:
        """The columns' values, copied from the tool's result."""
        if not isinstance(result, dict) or not self._parts:
            result = dict(zip(self.columns, result if self._parts else [result], strict=False))
        return {name: _cell(result.get(name), kind) for name, kind in self.columns.items()}

    def prompt(self, schema: Schema, fields: Mapping[str, Any], document: Document | None) -> str:
        paths = [path for path, f in schema.core.fields.items() if not f.item] if self.show is None else self.show
        shown = [(path, value) for path in paths if (value := value_at(fields, path)) is not None]
        record = "\n".join(f"{path}: {' '.join(str(value).split())[: 4 * _LINE]}" for path, value in shown)
        top = "\n".join(line.text[:_LINE] for line in document.lines[: self.top]) if document else ""
        parts = [top and f'Top of the document:\n"""\n{top}\n"""', record and f"Record:\n{record}", self.ask]
        return "\n\n".join(filter(None, parts))


def _bare(hint: Any) -> Any:
    """A type without its annotations and its None."""
    origin, args = typing.get_origin(hint), [arg for arg in typing.get_args(hint) if arg is not types.NoneType]
    wrapped = origin is Annotated or (origin in (typing.Union, types.UnionType) and len(args) == 1)
    return _bare(args[0]) if wrapped else hint


def _column_type(hint: Any) -> type:
    bare = _bare(hint)
    return next((kind for kind in _TYPES if isinstance(bare, type) and issubclass(bare, kind)), str)


def _cell(value: Any, kind: type) -> Any:
    return json.dumps(value, ensure_ascii=False) if kind is str and not isinstance(value, str | None) else value
