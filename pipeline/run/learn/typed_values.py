"""Turn the values in a file of known values, typed as people type them, into those that a record holds."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from pipeline import values
from pipeline.errors import UsageError
from pipeline.extract.index.spans import finder, squeeze
from pipeline.extract.validation import plain
from pipeline.schema import Field
from pipeline.values import cldr
from pipeline.values.typed import parse_typed, unmistakable

_PARSED = ("number", "date", "datetime", "time", "currency")
_TRUTH = {"true": True, "yes": True, "y": True, "1": True, "false": False, "no": False, "n": False, "0": False}
_PLAIN_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d\d?)?")
_AS_TEXT = re.compile(r'="(.*)"')  # How a CSV file keeps a spreadsheet from dropping leading zeros.


class TypedValue(NamedTuple):
    where: str
    field: Field
    holder: dict[str, Any]
    """Has the value under the field's name."""

    @property
    def text(self) -> str:
        text = " ".join(unicodedata.normalize("NFC", str(self.holder[self.field.name])).split())
        return match[1] if (match := _AS_TEXT.fullmatch(text)) else text


class ValueReader:
    """The decimal mark and the order of day and month come from a value's column, else all columns, else the locale.

    With `plain_numbers`, as in JSON and workbooks, a point is a decimal point unless the values show otherwise.
    """

    def __init__(self, cells: Sequence[TypedValue], locale: str | None, *, plain_numbers: bool) -> None:
        columns = defaultdict(list)
        for cell in cells:
            if finder(cell.field.kind) in ("number", "date", "datetime"):
                columns[cell.field].append(cell.text)
        usual = cldr.of_locale(locale) if locale else values.Conventions()
        usual = usual._replace(decimal=".") if plain_numbers else usual
        self._whole = _shown([text for texts in columns.values() for text in texts], usual)
        self._columns = {field: _shown(texts, self._whole) for field, texts in columns.items()}

    def convert(self, cell: TypedValue) -> str | None:
        """Put what the cell means in its place. One that means nothing is removed, and the reason given."""
        field, text = cell.field, cell.text
        if not isinstance(cell.holder[field.name], str) and field.kind in ("number", "integer", "bool"):
            return None
        meant = self._meanings(field, text)
        if len(meant) > 1:
            readings = " or ".join(map(unmistakable, meant))
            raise UsageError(
                f"{cell.where} has {field.name} {text}, which may be {readings}. Write it as one of those."
            )
        if meant:
            cell.holder[field.name] = plain(field, meant[0])
            return None
        del cell.holder[field.name]
        wanted = f"one of {', '.join(map(str, field.choices))}" if field.choices else f"a {field.kind}"
        return f"{cell.where} has {field.name} {text}, which is not {wanted}, so it was left out." if text else None

    def _meanings(self, field: Field, text: str) -> tuple[Any, ...]:
        kind, conventions = finder(field.kind), self._columns.get(field, self._whole)
        if kind in ("bool", "choice"):
            return _choices(field, kind, text)
        if kind not in _PARSED:
            return (text,) if text else ()
        if kind == "number" and conventions.decimal == "." and _PLAIN_NUMBER.fullmatch(text):
            return values.parse(kind, text)[:1]
        meant = parse_typed(kind, text, conventions)
        # A record's own spelling is always offered too, but here the column has said what a mark means.
        by_the_column = [each.values for each in values.find(kind, text, conventions)] if len(meant) > 1 else []
        return by_the_column[0] if by_the_column and kind == "number" and conventions.decimal else meant


def _shown(texts: list[str], otherwise: values.Conventions) -> values.Conventions:
    shown = values.conventions("\n".join(texts))
    return otherwise._replace(decimal=shown.decimal or otherwise.decimal, order=shown.order or otherwise.order)


def _choices(field: Field, kind: str, text: str) -> tuple[Any, ...]:
    """The choice or truth value that the text names."""
    known = _TRUTH if kind == "bool" else {squeeze(choice): choice for choice in field.choices}
    exact = [choice for choice in field.choices if str(choice) == text]
    return tuple(exact or [known[name] for name in (squeeze(text),) if name in known])
