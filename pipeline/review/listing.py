"""The queue: records by layout, with the corrections that settle the most records first."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field

from pipeline.errors import UsageError
from pipeline.record import Status, value_at
from pipeline.review import search
from pipeline.run.audit.drawing import MOST_WAITING
from pipeline.run.learn.order import doubted, typical_first
from pipeline.run.stored_schemas import stored_schema
from pipeline.schema import Schema
from pipeline.store import Store, spot_checks
from pipeline.store import review as queries
from pipeline.store.review import Group, ListedRecord

ROWS = 8
"""Shown of each group at first."""
_RANKED = 50
"""The least sure records of a group, among which the most typical are shown first."""
_SENDERS_IN_TITLE = 3
_STATUSES = {
    "queue": ["review", "retry"],
    "held": ["review"],
    "contradicted": ["accepted"],
    "spot_checks": [],
    "all": [],
}


class Filter(BaseModel):
    state: Status | Literal["queue", "held", "contradicted", "spot_checks", "all"] = "queue"
    schema_name: str = ""
    text: str = Field("", max_length=200)
    groups: int = Field(25, gt=0)
    rows: dict[str, int] = {}
    """How many to show of the groups that a person has unfolded."""


def listing(store: Store, given: Sequence[Schema], wanted: Filter) -> dict[str, Any]:
    statuses = _STATUSES.get(wanted.state, [wanted.state])
    members = queries.grouped(store, statuses, wanted.schema_name, search.terms(wanted.text), only=wanted.state)
    drawn = spot_checks.waiting_numbers(store)
    about = {"counts": queries.status_counts(store) | {"spot_checks": len(drawn)}, "schemas": store.schema_names()}
    if wanted.state == "spot_checks":
        return about | _spot_checks(store, given, drawn, members, wanted)
    # A record with no layout teaches no other, so those come last however many they are.
    order = sorted(members, key=lambda group: (group[1] is None, -len(members[group])))
    shown = order[: wanted.groups]
    return about | {
        "total": sum(map(len, members.values())),
        "groups": [_group(store, given, group, members[group], wanted) for group in shown],
        "more": len(order) - len(shown),
    }


def _spot_checks(
    store: Store, given: Sequence[Schema], drawn: list[int], members: Mapping[Group, list[int]], wanted: Filter
) -> dict[str, Any]:
    """One list in the order of the draw, so that whoever stops early has checked a random sample."""
    schemas = {n: name for (name, _), numbers in members.items() for n in numbers}
    matching = [n for n in drawn if n in schemas]
    shown = matching[: max(wanted.rows.get("spot_checks", 0), MOST_WAITING)]
    records = {record.n: record for record in queries.listed(store, shown)}
    columns = {name: _columns(store, name, given) for name in {schemas[n] for n in shown}}
    rows = [_row(records[n], columns[schemas[n]]) for n in shown]
    group = {"key": "spot_checks", "title": "Check from the top", "schema": None, "count": len(matching), "rows": rows}
    return {"total": len(matching), "groups": [group] if rows else [], "more": 0}


def _group(store: Store, given: Sequence[Schema], group: Group, numbers: list[int], wanted: Filter) -> dict[str, Any]:
    name, layout = group
    key = f"{name or ''}/{layout or ''}"
    limit = max(wanted.rows.get(key, 0), ROWS)
    records = typical_first(queries.listed(store, numbers[: max(limit, _RANKED)]), lambda record: record.problems)
    columns = _columns(store, name, given)
    rows = [_row(record, columns) for record in records[:limit]]
    return {"key": key, "title": _title(group, rows), "schema": name, "count": len(numbers), "rows": rows}


def _columns(store: Store, name: str | None, given: Sequence[Schema]) -> dict[str, str]:
    """The path of each value that a row shows."""
    if name is None:
        return {}
    try:
        schema = stored_schema(store, name, given)
    except UsageError:  # Opening a record says why its schema does not load.
        return {}
    return _shown_paths(schema)


def _shown_paths(schema: Schema) -> dict[str, str]:
    def of_kind(*kinds: str) -> list[str]:
        return [path for path, field in schema.fields.items() if field.kind in kinds]

    key = schema.key.fields if schema.key else ()
    guesses = {  # For a schema without Roles. Its total is likely to come after its other amounts.
        "sender": of_kind("text"),
        "number": sorted(of_kind("identifier"), key=lambda path: path not in key),
        "date": of_kind("date", "datetime"),
        "amount": of_kind("number")[::-1],
    }
    guessed = {name: paths[0] for name, paths in guesses.items() if paths}
    return guessed | {name: field.path for name in guesses if (field := schema.role(name))}


def _row(record: ListedRecord, columns: Mapping[str, str]) -> dict[str, Any]:
    return {
        "id": record.id,
        "source": record.source,
        "page": next(iter(record.pages), 1),
        "status": record.status,
        "doubted": doubted(record.problems),
        "clash": bool(record.clash),
        "held": record.status == "review" and any("hold" in problem for problem in record.problems),
        **{name: value_at(record.fields, path) for name, path in columns.items()},
    }


def _title(group: Group, rows: list[dict[str, Any]]) -> str:
    name, layout = group
    if layout is None:
        return "No shared layout" if name else "No schema"
    senders = Counter(str(row["sender"]) for row in rows if row.get("sender"))
    return " · ".join(sender for sender, _ in senders.most_common(_SENDERS_IN_TITLE)) or f"Like {rows[0]['source']}"
