"""The queries of the review page."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import orjson

from pipeline.record import Problem, Status
from pipeline.store.database import to_json
from pipeline.store.holds import HELD
from pipeline.store.records import Store

Group = tuple[str | None, str | None]
"""A schema and a layout."""

_SUBSETS = {
    "held": f"SELECT n FROM records INDEXED BY records_held WHERE {HELD}",
    "contradicted": "SELECT n FROM contradictions",
}


class ListedRecord(NamedTuple):
    """What the page's list needs of a record."""

    n: int
    id: str
    source: str
    status: Status
    clash: str | None
    pages: list[int]
    problems: list[Problem]
    fields: dict[str, Any]


def grouped(
    store: Store, statuses: Sequence[str], schema: str, terms: Sequence[Sequence[str]], *, only: str = ""
) -> dict[Group, list[int]]:
    """The row numbers of the records that match. Records and groups are least sure first. It reads only indexes.

    A record's search text must hold one text of each of the `terms`. `only` may name one of the `_SUBSETS`.
    """
    tests = [(f"status IN ({', '.join('?' * len(statuses))})", list(statuses))] if statuses else []
    if only in _SUBSETS:
        tests.append((f"+n IN ({_SUBSETS[only]})", []))
    if schema:
        tests.append(("schema = ?", [schema]))
    if terms:
        holds = " AND ".join(f"({' OR '.join(['instr(text, ?)'] * len(term)) or 0})" for term in terms)
        tests.append((f"+n IN (SELECT n FROM search WHERE {holds})", [text for term in terms for text in term]))
    query = f"""SELECT schema, layout, json_group_array(json_array(coalesce(confidence, 0), n))
        FROM records INDEXED BY records_review
        WHERE {" AND ".join(test for test, _ in tests) or "1"} GROUP BY status, schema, layout"""
    groups = defaultdict[Group, list[list[Any]]](list)
    for name, layout, numbers in store.db.execute(query, [value for _, values in tests for value in values]):
        groups[name, layout] += orjson.loads(numbers)
    return _least_sure_first(groups)


def _least_sure_first(groups: dict[Group, list[list[Any]]]) -> dict[Group, list[int]]:
    """From each record's confidence and row number."""
    ranked = {group: sorted(pairs) for group, pairs in groups.items()}
    return {group: [n for _, n in ranked[group]] for group in sorted(ranked, key=lambda group: ranked[group][0])}


def listed(store: Store, numbers: Sequence[int]) -> list[ListedRecord]:
    """The records with these row numbers, the least sure first."""
    query = """SELECT n, id, source, status, clash, pages, problems, fields FROM records
        WHERE n IN (SELECT value FROM json_each(?)) ORDER BY coalesce(confidence, 0), n"""
    rows = store.db.execute(query, (to_json(numbers),))
    return [ListedRecord._make([*row[:5], *map(orjson.loads, row[5:])]) for row in rows]


def unindexed(store: Store) -> list[int]:
    """The row numbers of the records that have no search text."""
    if store.value("SELECT (SELECT count(*) FROM records) = (SELECT count(*) FROM search)"):
        return []
    return store.column("SELECT n FROM records INDEXED BY records_review WHERE n NOT IN (SELECT n FROM search)")


def index(store: Store, texts: Iterable[tuple[int, str]]) -> None:
    store.db.executemany("REPLACE INTO search VALUES (?, ?)", texts)


def waiting_ids(store: Store) -> set[str]:
    """The records that are not accepted, and that a person's save may release."""
    return set(store.column("SELECT id FROM records WHERE status IN ('retry', 'review', 'duplicate')"))


def sources_and_statuses(store: Store, ids: Sequence[str]) -> list[tuple[str, str, Status]]:
    """The id, source and state of those that are still stored, oldest first."""
    query = "SELECT id, source, status FROM records WHERE id IN (SELECT value FROM json_each(?)) ORDER BY n"
    return store.db.execute(query, (to_json(ids),)).fetchall()


def ids_of_file(store: Store, hash: str) -> list[str]:
    return store.ids("hash = ?", hash)


def status_counts(store: Store) -> dict[str, int]:
    """Records by state. Unlike `Store.counts`, it leaves copies of files out, as the list does."""
    return dict(store.db.execute("SELECT status, count(*) FROM records GROUP BY 1"))


def change_marker(store: Store) -> str:
    """A text that changes when a record is added or edited, or an exported row changes."""
    query = "SELECT (SELECT max(n) FROM records), (SELECT max(n) FROM edits), (SELECT max(seq) FROM changes)"
    return str(store.db.execute(query).fetchone())


def has_document(store: Store, id: str) -> bool:
    return bool(store.value("SELECT 1 FROM documents JOIN records USING (n) WHERE id = ?", id))


def can_undo(store: Store, id: str) -> bool:
    return bool(store.value("SELECT 1 FROM edits WHERE record = ? AND before NOT NULL", id))
