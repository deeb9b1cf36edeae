"""The queries of the review page."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson

from pipeline.record import Problem, Status
from pipeline.store.database import to_json
from pipeline.store.records import Store

_SEARCHED = ("source", "id", "fields", "problems")

Group = tuple[str | None, str | None]
"""A schema and a layout."""


class ListedRecord(NamedTuple):
    """What the page's list needs of a record."""

    id: str
    source: str
    status: Status
    clash: str | None
    pages: list[int]
    problems: list[Problem]
    fields: dict[str, Any]


def grouped(store: Store, statuses: Sequence[str], schema: str, words: Sequence[str]) -> dict[Group, list[int]]:
    """The row numbers of the records that match, oldest first. Without `words`, this reads one index and no record."""
    tests = [(f"status IN ({', '.join('?' * len(statuses))})", list(statuses))] if statuses else []
    if schema:
        tests.append(("schema = ?", [schema]))
    for word in words:
        pattern = "%" + re.sub(r"[%_^]", r"^\g<0>", word) + "%"
        anywhere = " OR ".join(f"{column} LIKE ? ESCAPE '^'" for column in _SEARCHED)
        tests.append((f"({anywhere})", [pattern] * len(_SEARCHED)))
    query = f"""SELECT schema, layout, json_group_array(n) FROM records
        WHERE {" AND ".join(test for test, _ in tests) or "1"} GROUP BY status, schema, layout"""
    groups = defaultdict[Group, list[int]](list)
    for name, layout, numbers in store.db.execute(query, [value for _, values in tests for value in values]):
        groups[name, layout] += orjson.loads(numbers)
    return {group: sorted(numbers) for group, numbers in groups.items()}


def listed(store: Store, numbers: Sequence[int]) -> list[ListedRecord]:
    """The records with these row numbers, oldest first."""
    query = """SELECT id, source, status, clash, pages, problems, fields FROM records
        WHERE n IN (SELECT value FROM json_each(?)) ORDER BY n"""
    rows = store.db.execute(query, (to_json(numbers),))
    return [
        ListedRecord(id, source, status, clash, *map(orjson.loads, rest)) for id, source, status, clash, *rest in rows
    ]


def status_counts(store: Store) -> dict[str, int]:
    """Records by state. Unlike `Store.counts`, it leaves copies of files out, as the list does."""
    return dict(store.db.execute("SELECT status, count(*) FROM records GROUP BY 1"))


def change_marker(store: Store) -> str:
    """A text that changes when a record is added or edited, or an exported row changes."""
    query = "SELECT (SELECT max(n) FROM records), (SELECT max(n) FROM edits), (SELECT max(seq) FROM changes)"
    return str(store.db.execute(query).fetchone())


def stale_count(store: Store, *, at_most: int) -> int:
    """How many records wait to be read again."""
    return int(store.value("SELECT count(*) FROM (SELECT 1 FROM records WHERE stale LIMIT ?)", at_most))


def can_undo(store: Store, id: str) -> bool:
    return bool(store.value("SELECT 1 FROM edits WHERE record = ? AND before NOT NULL", id))
