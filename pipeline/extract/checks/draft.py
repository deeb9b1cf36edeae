"""What a check is given."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pipeline.extract.context import Context
from pipeline.extract.evidence import Veto
from pipeline.extract.validation import Validation, plain, validate
from pipeline.problems import Reason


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

    def fault(self, reason: Reason, path: str, *others: str) -> Veto:
        """A fault of some fields' values. Once a person has given them all it is the document's own, and a warning."""
        schema, fixed = self.context.schema, self.context.hints.fixed
        vouched = all(schema.holder(each) in fixed for each in (path, *others))
        return Veto(path, reason, "warning" if vouched else "invalid")

    @cached_property
    def validation(self) -> Validation:
        return validate(self.context.schema, self.values)
