"""Tell who sent a document. A sender is one identity across spellings, known by name, tax number and account."""

import re
from collections import defaultdict
from typing import Any

from pipeline.record import value_at
from pipeline.schema import Schema
from pipeline.store import Entry, Store, keys, spellings
from pipeline.store import senders as stored
from pipeline.store.entry import fingerprint
from pipeline.values import names
from pipeline.values.accounts import compact

_DIFFERENT_DIGITS = 3
"""A number with fewer is a placeholder, such as 000000000, which many senders print."""


def keep_paths(store: Store, schema: Schema) -> None:
    """Note which fields speak of the sender, and find the senders of records that were stored without."""
    details = [f for f in schema.fields.values() if f.role == "sender_detail" and f.kind in ("tax_id", "iban")]
    paths = {field.path: str(field.kind) for field in details}
    paths |= {field.path: "name"} if (field := schema.role("sender")) else {}
    if paths != store.get(f"sender:{schema.name}", {}):
        store.put(f"sender:{schema.name}", paths)
        for entry in keys.of_schema(store, schema.name):
            entry.sender = identify(store, entry)
            remember(store, entry)


def identify(store: Store, entry: Entry) -> str | None:
    """The id of the entry's sender, which may be a new one. None if its values say nothing of a sender."""
    return next(iter(possible(store, entry)), None)


def possible(store: Store, entry: Entry) -> list[str]:
    """Each sender that it may be from, the likeliest first. Its name may be one's, and its account another's."""
    marks = _marks(store, entry)
    return [*_matches(store, entry, marks), fingerprint(marks)] if marks else []


def remember(store: Store, entry: Entry) -> None:
    """Call it once the entry is stored. A doubtful reading must not tie one sender's number to another's name."""
    stored.save(store, entry.id, entry.sender, _marks(store, entry) if entry.verdict == "accepted" else [])


def _matches(store: Store, entry: Entry, marks: list[str]) -> list[str]:
    """The known senders that these marks point to, the likeliest first.

    The same name or tax number is enough. A name's stem or an account alone is enough only if no other tax number
    speaks against it: Alder Ltd need not be Alder GmbH, and a factoring company collects for many.
    """
    found = [(mark.partition(":")[0], known) for mark in marks if (known := stored.first_with(store, mark, entry.id))]
    kinds = defaultdict(set)
    for kind, known in found:
        kinds[known.sender].add(kind)
    has_tax_id = any(mark.startswith("tax_id:") for mark in marks)
    return [
        known.sender
        for kind, known in found
        if kind in ("name", "tax_id") or len(kinds[known.sender]) > 1 or not (has_tax_id and known.has_tax_id)
    ]


def _marks(store: Store, entry: Entry) -> list[str]:
    """What the entry's values say of its sender, the most telling first."""
    values = _values(store, entry.schema, entry.reading.fields)
    printed = [name for typed in values["name"] for name in spellings.printed_as(store, typed)]
    kinds = {
        "name": map(names.spelling, values["name"]),
        "tax_id": (re.sub(r"^[A-Z]{2}", "", _number(value)) for value in values["tax_id"]),  # Often without a country.
        "stem": map(names.stem, values["name"] + printed),
        "iban": map(_number, values["iban"]),
    }
    return list(dict.fromkeys(f"{kind}:{mark}" for kind, marks in kinds.items() for mark in marks if mark))


def _values(store: Store, schema: str | None, fields: dict[str, Any]) -> dict[str, list[str]]:
    values = defaultdict(list)
    for path, kind in store.get(f"sender:{schema}", {}).items():
        if value := value_at(fields, path):
            values[kind].append(str(value))
    return values


def _number(text: str) -> str:
    return compact(text) if len(set(filter(str.isdigit, text))) >= _DIFFERENT_DIGITS else ""
