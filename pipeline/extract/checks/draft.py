"""What a check is given."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pipeline.extract.context import Context
from pipeline.extract.evidence import Decision
from pipeline.extract.validation import Validation, plain, validate


@dataclass(frozen=True)
class Draft:
    """A record that has yet to pass its checks."""

    context: Context
    values: Mapping[str, Any]
    """JSON, by path."""

    @classmethod
    def of(cls, context: Context) -> "Draft":
        fields = context.schema.fields
        return cls(context, {path: plain(fields[path], value) for path, value in context.values.items()})

    @cached_property
    def validation(self) -> Validation:
        return validate(self.context.schema, self.values)

    @property
    def stated(self) -> dict[str, Decision]:
        """The decisions that give a value, or an absence that a person or the model has stated."""
        decisions = self.context.decisions.items()
        return {path: held for path, held in decisions if held.value is not None or held.by[0] in ("person", "model")}
