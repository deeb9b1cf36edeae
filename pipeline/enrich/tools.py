"""A typed function as a tool: the schema that a model sees, and the types of what goes in and comes out."""

import hashlib
import inspect
import json
import typing
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Protocol, overload

from pydantic import BaseModel, ConfigDict, PydanticUserError, TypeAdapter, create_model

from pipeline.document import Document
from pipeline.errors import RowmillError, SchemaError


class NoResultError(RowmillError):
    """Raised by a tool to say why there is no answer. Asking again would not change it."""


class UnavailableError(RowmillError):
    """Raised by a tool that has no answer now, whatever its arguments. The look-up is queued for retry."""


class Cache(Protocol):
    def get(self, key: str) -> str | None: ...

    def put(self, key: str, value: str) -> None: ...


class MemoryCache(dict[str, str]):
    def put(self, key: str, value: str) -> None:
        self[key] = value


class Tool:
    """Made by `@tool`. It can still be called as the function it was."""

    def __init__(
        self,
        function: Callable[..., Any],
        side_effects: bool,
        cache: bool,
        reads: Sequence[Path],
        timeout: float | None,
    ) -> None:
        self.function, self.side_effects, self.cache, self.timeout = function, side_effects, cache, timeout
        self.name, self.description = function.__name__, inspect.getdoc(function) or ""
        self.reads = [Path(path) for path in reads]
        hints = typing.get_type_hints(function, include_extras=True)
        parameters = inspect.signature(function).parameters.values()
        _check_signature(function, hints)
        self.document = next((p.name for p in parameters if hints[p.name] is Document), None)
        """The parameter that is given the record's document, and that no model sees."""
        fields: dict[str, Any] = {
            p.name: (hints[p.name], ... if p.default is p.empty else p.default)
            for p in parameters
            if p.name != self.document
        }
        self.returns = hints["return"]
        try:
            self.arguments: type[BaseModel] = create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)
            self.result: TypeAdapter[Any] = TypeAdapter(self.returns)
            self._parameters = _plain(schema := self.arguments.model_json_schema(), schema.get("$defs", {}))
        except (PydanticUserError, RecursionError) as error:
            raise SchemaError(f"The tool {self.name} has a type that JSON cannot carry: {error}") from error
        self.needed = [name for name, info in self.arguments.model_fields.items() if not _takes_none(info.annotation)]
        """The arguments that cannot be None."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def schema(self, hide: Collection[str] = ()) -> dict[str, Any]:
        """The function schema for a model, without the arguments in `hide`."""
        properties = {name: node for name, node in self._parameters["properties"].items() if name not in hide}
        required = [name for name in self._parameters.get("required", ()) if name not in hide]
        parameters = {"type": "object", "properties": properties, "required": required}
        function = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}

    def version(self) -> str:
        """Changes with the function's code and types, and with the files that it reads."""
        try:
            files = [hashlib.sha256(path.read_bytes()).hexdigest() for path in self.reads]
        except OSError as error:
            raise SchemaError(f"The tool {self.name} cannot read its file: {error}. Correct `reads`.") from error
        code = inspect.unwrap(self.function).__code__
        constants = [value for value in code.co_consts if isinstance(value, str | int | float)]
        return digest(self.schema(), repr(self.returns), code.co_code.hex(), code.co_names, constants, files)


@overload
def tool(function: Callable[..., Any], /) -> Tool: ...
@overload
def tool(
    *, side_effects: bool = ..., cache: bool = ..., reads: Sequence[Path] = ..., timeout: float | None = ...
) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(
    function: Callable[..., Any] | None = None,
    /,
    *,
    side_effects: bool = False,
    cache: bool = False,
    reads: Sequence[Path] = (),
    timeout: float | None = 30,
) -> Tool | Callable[[Callable[..., Any]], Tool]:
    """Make a typed function with a docstring into a tool.

    With `side_effects` it needs a person's consent, and runs once for the same arguments. With `cache` its results are
    kept in the store. When a file in `reads` changes, records are enriched again. It runs in a thread of its own, which
    is given up after `timeout` seconds; with None, it runs in the caller's.
    """
    make = partial(Tool, side_effects=side_effects, cache=cache, reads=reads, timeout=timeout)
    return make(function) if function else make


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:32]


def _check_signature(function: Callable[..., Any], hints: dict[str, Any]) -> None:
    parameters = inspect.signature(function).parameters.values()
    named = all(p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) for p in parameters)
    if inspect.iscoroutinefunction(function) or not named:
        raise SchemaError(
            f"The tool {function.__name__} must be a plain function with named parameters, and not async."
        )
    missing = [f"a type for {name}" for name in (*(p.name for p in parameters), "return") if name not in hints]
    if not inspect.getdoc(function):
        missing.append("a docstring")
    if missing:
        raise SchemaError(f"The tool {function.__name__} needs {' and '.join(missing)}.")


def _takes_none(hint: Any) -> bool:
    return hint is Any or type(None) in typing.get_args(hint)


_RESTATED = ("format", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "default")


def _plain(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """A JSON schema without references, titles or needless unions, which servers drop and small models misread."""
    node = {key: value for key, value in node.items() if key not in ("title", "$defs", "discriminator")}
    if reference := node.pop("$ref", None):
        return _plain(definitions[reference.rpartition("/")[2]] | node, definitions)
    if union := node.pop("anyOf", None) or node.pop("oneOf", None):
        options = [option for option in union if option.get("type") != "null"]
        if _is_one_type(options):
            return _plain(options[0] | node, definitions)
        node["anyOf"] = [_plain(option, definitions) for option in options]
    if "const" in node:
        node["enum"] = [node.pop("const")]
    return _with_limits_described(_with_plain_parts(node, definitions))


def _with_plain_parts(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "properties" in node:
        node["properties"] = {name: _plain(child, definitions) for name, child in node["properties"].items()}
    for key in ("items", "additionalProperties"):
        if isinstance(node.get(key), dict):
            node[key] = _plain(node[key], definitions)
    return node


def _is_one_type(options: list[dict[str, Any]]) -> bool:
    """Pydantic gives a Decimal as a number or a string."""
    return len(options) == 1 or [option.get("type") for option in options] == ["number", "string"]


def _with_limits_described(node: dict[str, Any]) -> dict[str, Any]:
    """Ollama passes on only a property's type, items, enum and description."""
    if facts := ", ".join(f"{key}: {node[key]}" for key in _RESTATED if node.get(key) is not None):
        node["description"] = f"{node.get('description', '')} ({facts})".strip()
    return node
