"""The queue: records by layout, with the corrections that settle the most records first."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

import orjson
from pydantic import BaseModel, Field

from pipeline.errors import UsageError
from pipeline.record import Status, value_at
from pipeline.run.registry import stored_schema
from pipeline.schema import Schema
from pipeline.store import Store
from pipeline.store.database import to_json

ROWS = 8
"""Shown of each group at first."""
_WEIGHED = 50
"""The oldest records of a group, among which the most typical are shown first."""
_SEARCHED = ("source", "id", "fields", "problems")


class Filter(BaseModel):
    state: Status | Literal["queue", "all"] = "queue"
    schema_name: str = ""
    text: str = Field("", max_length=200)
    groups: int = Field(25, gt=0)
    rows: dict[str, int] = {}
    """How many to show of the groups that a person has unfolded."""


def listing(store: Store, given: Sequence[Schema], wanted: Filter) -> dict[str, Any]:
    members = _members(store, wanted)
    # A record with no layout teaches no other, so those come last however many they are.
    order = sorted(members, key=lambda key: (key[1] is None, -len(members[key]), members[key][0]))
    shown = order[: wanted.groups]
    return {
        "total": sum(map(len, members.values())),
        "counts": dict(store.db.execute("SELECT status, count(*) FROM records GROUP BY 1")),
        "schemas": store.schema_names(),
        "groups": [_group(store, given, *key, members[key], wanted) for key in shown],
        "more": len(order) - len(shown),
    }


def _members(store: Store, wanted: Filter) -> dict[tuple[str | None, str | None], list[int]]:
    """Without a text to look for, this reads one index and no record."""
    states = {"queue": ["review", "retry"], "all": []}.get(wanted.state, [wanted.state])
    tests = [(f"status IN ({', '.join('?' * len(states))})", states)] if states else []
    tests += [("schema = ?", [wanted.schema_name])] if wanted.schema_name else []
    for word in wanted.text.split():
        pattern = "%" + re.sub(r"[%_^]", r"^\g<0>", word) + "%"
        anywhere = " OR ".join(f"{column} LIKE ? ESCAPE '^'" for column in _SEARCHED)
        tests.append((f"({anywhere})", [pattern] * len(_SEARCHED)))
    query = f"""SELECT schema, layout, json_group_array(n) FROM records
        WHERE {" AND ".join(test for test, _ in tests) or "1"} GROUP BY status, schema, layout"""
    members = defaultdict[tuple[str | None, str | None], list[int]](list)
    for schema, layout, numbers in store.db.execute(query, [value for _, values in tests for value in values]):
        members[schema, layout] += orjson.loads(numbers)
    return {key: sorted(numbers) for key, numbers in members.items()}


def _group(
    store: Store, given: Sequence[Schema], name: str | None, layout: str | None, numbers: list[int], wanted: Filter
) -> dict[str, Any]:
    key = f"{name or ''}/{layout or ''}"
    limit = max(wanted.rows.get(key, 0), ROWS)
    query = """SELECT id, source, pages, status, clash, problems, fields FROM records
        WHERE n IN (SELECT value FROM json_each(?)) ORDER BY n"""
    found = store.db.execute(query, (to_json(numbers[: max(limit, _WEIGHED)]),)).fetchall()
    doubted = {row[0]: list(dict.fromkeys(p["field"] for p in orjson.loads(row[5]) if p["field"])) for row in found}
    shared = Counter(path for paths in doubted.values() for path in paths)
    found.sort(key=lambda row: -sum(shared[path] - 1 for path in doubted[row[0]]))
    roles = {}
    with suppress(UsageError):  # Opening a record says why its schema does not load.
        if schema := name and stored_schema(store, name, given):
            roles = {role: field.path for role in ("sender", "amount") if (field := schema.role(role))}
    rows = [
        {"id": id, "source": source, "page": next(iter(orjson.loads(pages)), 1), "status": status}
        | {"doubted": doubted[id], "clash": bool(clash)}
        | {role: value_at(orjson.loads(fields), path) for role, path in roles.items()}
        for id, source, pages, status, clash, _, fields in found[:limit]
    ]
    senders = [str(sender) for sender, _ in Counter(row.get("sender") for row in rows).most_common() if sender]
    sender = " · ".join(senders[:3])
    title = (sender or f"Like {rows[0]['source']}") if layout else "No shared layout" if name else "No schema"
    return {"key": key, "title": title, "schema": name, "count": len(numbers), "rows": rows}
