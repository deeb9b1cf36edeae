"""The path under which a record's document is filed, from a template such as `{seller_name}/{issue_date}.pdf`."""

import datetime as dt
import re
import unicodedata
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath
from string import Formatter
from typing import Any

from pathvalidate import sanitize_filename

from pipeline.errors import UsageError
from pipeline.record import value_at

MISSING = "unknown"
VALUE_BYTES, NAME_BYTES = 80, 200
"""A long value must leave room for the others, and a name for a suffix within the 255 that disks allow."""


class NameTemplate:
    """`{a|b}` is the first of two fields that has a value. `{issue_date:%Y/%m}` formats a date."""

    def __init__(self, text: str) -> None:
        if PurePosixPath(path := text.replace("\\", "/")).is_absolute() or re.search(r"^\w:|^~|(^|/)\.\.(/|$)", path):
            raise UsageError(f"--file-as {text} leads out of its folder. Give the folder with --file-in.")
        try:
            # A copy has the suffix of what it is, whatever the template says.
            pieces = list(Formatter().parse(re.sub(r"\.[A-Za-z]{2,4}$", "", path)))
        except ValueError as error:
            raise UsageError(f"--file-as {text} cannot be read: {error}. Put each field in braces.") from None
        self._pieces = [(literal, names.split("|") if names else [], form or "") for literal, names, form, _ in pieces]
        if not any(names for _, names, _ in self._pieces):
            raise UsageError(f"--file-as {text} names no field. Give one such as {{seller_name}}/{{invoice_number}}.")

    def lacking(self, fields: Collection[str]) -> list[str]:
        """The places in the template that none of these fields can fill."""
        return ["|".join(names) for _, names, _ in self._pieces if names and not any(n in fields for n in names)]

    def path(self, values: Mapping[str, Any]) -> PurePosixPath:
        """Relative and with no suffix. A value adds no folder, and every name is one that any system takes."""
        text = "".join(literal + _filled(values, names, form) for literal, names, form in self._pieces)
        return PurePosixPath(*(_name(step, NAME_BYTES) for step in text.split("/") if step))


def _filled(values: Mapping[str, Any], names: list[str], form: str) -> str:
    if not names:
        return ""
    value = next((value for name in names if (value := value_at(values, name)) not in (None, "")), MISSING)
    if form and re.match(r"\d{4}-\d\d-\d\d", str(value)):
        return dt.datetime.fromisoformat(value).strftime(form)
    return _name(str(value), VALUE_BYTES)


def _name(text: str, limit: int) -> str:
    """A leading dot would hide the file, and an invisible mark can make a name read backwards."""
    words = " ".join(unicodedata.normalize("NFC", text).split())
    shown = "".join(character for character in words if character.isprintable())
    cut = shown.encode()[:limit].decode(errors="ignore").strip(". ")
    return str(sanitize_filename(cut, "-", platform="universal")) or MISSING
