"""How a schema's author writes a hold: a business rule that keeps a well-read record out of the exports."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Protocol, TypeVar, overload

from pydantic import BaseModel

from pipeline.errors import SchemaError

M = TypeVar("M", bound=BaseModel)


class HoldContext(Protocol):
    """What a hold may look at beside its record. The hold is run again when an answer that it got here changes."""

    @property
    def lookups(self) -> Mapping[str, Any]:
        """The columns of the look-ups that the schema's holds name. They are None where there is no result."""

    def find(self, model: type[M], /, **equal: object) -> list[M]:
        """The other accepted records of this model that have these values, oldest first. None equals nothing."""

    def rows(self, file: str | Path, /, **equal: object) -> list[dict[str, str]]:
        """The rows of a CSV file that have these values. A relative path starts beside the hold's own file."""

    def text(self, file: str | Path, /) -> str:
        """All of a file of any other format."""


Method = Callable[[Any, HoldContext], str | Iterable[str] | None]
F = TypeVar("F", bound=Method)


@dataclass(frozen=True)
class HoldRule:
    function: Method
    lookups: tuple[str, ...]
    once: bool


@overload
def hold(function: F, /) -> F: ...
@overload
def hold(*, lookups: Sequence[str] = (), once: bool = False) -> Callable[[F], F]: ...
def hold(function: F | None = None, /, *, lookups: Sequence[str] = (), once: bool = False) -> F | Callable[[F], F]:
    """Mark a method of a schema's model as a hold. It returns its reason or yields several, and None lets a record by.

    `lookups` names the look-ups whose results it needs. With `once`, an exported record is not checked again unless
    its own values change.
    """

    def mark(method: F) -> F:
        if not inspect.isfunction(method) or len(inspect.signature(method).parameters) != 2:
            raise SchemaError(f"{getattr(method, '__name__', method)} cannot be a hold. Give it (self, context).")
        vars(method)["hold"] = HoldRule(method, (lookups,) if isinstance(lookups, str) else tuple(lookups), once)
        return method

    return mark(function) if function else mark


@cache
def rules_of(model: type[BaseModel]) -> dict[str, HoldRule]:
    """The holds of a model and its bases, by name."""
    members = {name: member for base in reversed(model.__mro__) for name, member in vars(base).items()}
    marks = {name: vars(member).get("hold") for name, member in members.items() if inspect.isfunction(member)}
    return {name: mark for name, mark in marks.items() if isinstance(mark, HoldRule)}
