"""What people confirmed, as a truth file for `eval` and `teach`."""

from pathlib import Path
from typing import Any

from pipeline.export.atomic import replacing
from pipeline.store import Entry, Store, spot_checks
from pipeline.store.database import to_json


def write_truth(store: Store, path: Path, schema: str | None = None) -> tuple[int, int]:
    """Gives how many records were written, and how many were left out because a file's name does not identify them."""
    written = left_out = 0
    with store.transaction(write=False), replacing(path) as file:
        for entry in spot_checks.confirmed(store):
            if schema not in (None, entry.schema) or not (fields := _vouched_for(entry)):
                continue
            if spot_checks.shares_source(store, entry):
                left_out += 1
            else:
                file.write(to_json({"file": entry.source, "schema": entry.schema, "fields": fields}).encode() + b"\n")
                written += 1
    return written, left_out


def _vouched_for(entry: Entry) -> dict[str, Any]:
    """The values that a person gave or confirmed. One cell of a list does not vouch for the list."""
    return _within(entry.reading.fields, "", entry.fixed)


def _within(values: dict[str, Any], prefix: str, fixed: dict[str, Any]) -> dict[str, Any]:
    kept = {}
    for name, value in values.items():
        if prefix + name in fixed:
            kept[name] = value
        elif isinstance(value, dict) and (inner := _within(value, f"{prefix}{name}.", fixed)):
            kept[name] = inner
    return kept
