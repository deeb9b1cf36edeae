"""Validate a record although its schema's own validators object, so that a person can release an objection."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import SchemaValidator

_WITH_AN_INNER_TYPE = ("function-before", "function-after", "function-wrap")
_objections: ContextVar[list[str]] = ContextVar("objections")


def despite_objections(model: type[BaseModel], data: bytes) -> tuple[BaseModel, list[str]]:
    """The record, and what its validators said against it. Types and constraints still raise ValidationError."""
    objections: list[str] = []
    _objections.set(objections)
    return _tolerant_validator(model).validate_json(data, by_name=True, by_alias=False), objections


@cache
def _tolerant_validator(model: type[BaseModel]) -> SchemaValidator:
    return SchemaValidator(_tolerant(model.__pydantic_core_schema__))


def _tolerant(node: Any) -> Any:
    """A copy of a Pydantic core schema, in which a validator that objects notes that and leaves the value alone."""
    if isinstance(node, list | tuple):
        return type(node)(map(_tolerant, node))
    if not isinstance(node, dict):
        return node
    kind = node.get("type")
    kept = ("default", "metadata", "serialization") if isinstance(kind, str) else ()  # Else it maps fields' names.
    copy = {key: value if key in kept else _tolerant(value) for key, value in node.items()}
    if kind == "model":  # Pydantic would use the class's finished validator, and a deferred subclass has none.
        copy["cls"] = type(node["cls"].__name__, (node["cls"],), {"model_config": ConfigDict(defer_build=True)})
    if kind in _WITH_AN_INNER_TYPE and _is_the_authors(function := node["function"]["function"]):
        copy["function"]["function"] = _noting(function, wraps=kind == "function-wrap")
    return copy


def _is_the_authors(function: Callable[..., Any]) -> bool:
    """Pydantic builds some types and constraints from validators too."""
    module = getattr(getattr(function, "func", function), "__module__", None) or ""
    return module.partition(".")[0] not in ("pydantic", "pydantic_core")


def _noting(function: Callable[..., Any], *, wraps: bool) -> Callable[..., Any]:
    def validator(value: Any, *rest: Any) -> Any:
        try:
            return function(value, *rest)
        except ValidationError:
            raise
        except (ValueError, AssertionError) as error:
            _objections.get().append(f"Assertion failed, {error}" if isinstance(error, AssertionError) else str(error))
            return rest[0](value) if wraps else value

    return validator
