"""Values that contradict a record's own, and wait for a person's word."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import orjson

from pipeline.record import Evidence
from pipeline.store.database import to_json
from pipeline.store.entry import Entry
from pipeline.store.records import Store

_JOINED = "FROM contradictions c CROSS JOIN records r USING (n)"
_PROPOSE = """REPLACE INTO contradictions SELECT n, :path, :value, 'null', :id FROM records
    WHERE +schema = :schema AND verdict = 'accepted' AND id != :id
    AND json_type(fixed, '$."' || :path || '"') IS NULL"""


class Proposal(NamedTuple):
    path: str
    value: Any
    evidence: Evidence | None


def replace(store: Store, id: str, proposals: Iterable[Proposal]) -> None:
    """Note what reading the record again gave, in place of what the last time gave."""
    n = store.value("SELECT n FROM records WHERE id = ?", id)
    store.db.execute("DELETE FROM contradictions WHERE n = ? AND cause IS NULL", (n,))
    rows = [(n, path, to_json(value), to_json(evidence)) for path, value, evidence in proposals]
    store.db.executemany("INSERT OR IGNORE INTO contradictions VALUES (?, ?, ?, ?, NULL)", rows)


def propose_empty(store: Store, entry: Entry, path: str) -> None:
    """To the records of the entry's layout and sender that have a value at the path."""
    query = f"{_PROPOSE} AND layout = :layout AND sender IS :sender AND json_extract(fields, '$.' || :path) NOT NULL"
    store.db.execute(query, vars(entry) | {"path": path, "value": "null", "layout": entry.reading.layout})


def propose_spelling(store: Store, entry: Entry, path: str, old: str, layout: str | None) -> None:
    """To the records that have the `old` text at the path, within the layout if one is given."""
    query = f"{_PROPOSE} AND json_extract(fields, '$.' || :path) = :old AND (:layout IS NULL OR layout = :layout)"
    given = {"path": path, "value": to_json(entry.fixed[path]), "old": old, "layout": layout}
    store.db.execute(query, vars(entry) | given)


def withdraw(store: Store, cause: str, paths: Collection[str]) -> None:
    """Drop what a record's corrections of these paths proposed."""
    query = "DELETE FROM contradictions WHERE cause = ? AND path IN (SELECT value FROM json_each(?))"
    store.db.execute(query, (cause, to_json(list(paths))))


def of_siblings(store: Store, entry: Entry) -> dict[str, list[Proposal]]:
    """By record, what follows from the entry's corrections, or from the rule that contradicts the entry itself."""
    query = f"""SELECT r.id, c.path, c.value, c.evidence {_JOINED} WHERE (c.cause IS NULL OR c.cause = :id) AND n IN (
        SELECT n {_JOINED} WHERE c.cause = :id OR r.id = :id OR r.schema = :schema AND r.layout IS :layout AND (
            json_type(:fixed, '$."' || c.path || '"') NOT NULL OR c.path IN (SELECT c.path {_JOINED} WHERE r.id = :id)
        )
    ) ORDER BY n"""
    given = {"id": entry.id, "schema": entry.schema, "layout": entry.reading.layout, "fixed": to_json(entry.fixed)}
    found = defaultdict(list)
    for id, path, value, evidence in store.db.execute(query, given):
        found[id].append(Proposal(path, orjson.loads(value), orjson.loads(evidence)))
    return dict(found)


def dismiss(store: Store, id: str, paths: Collection[str]) -> None:
    where = "n = (SELECT n FROM records WHERE id = ?) AND path IN (SELECT value FROM json_each(?))"
    store.db.execute(f"DELETE FROM contradictions WHERE {where}", (id, to_json(list(paths))))


def listed(store: Store) -> dict[str, dict[str, Any]]:
    """Of each accepted record that is contradicted, the new values by path."""
    found: dict[str, dict[str, Any]] = defaultdict(dict)
    for id, path, value in store.db.execute(f"SELECT r.id, c.path, c.value {_JOINED} WHERE +status = 'accepted'"):
        found[id][path] = orjson.loads(value)
    return dict(found)


def count(store: Store) -> int:
    return int(store.value(f"SELECT count(DISTINCT n) {_JOINED} WHERE +status = 'accepted'"))


def cause_of(store: Store, id: str) -> str | None:
    """The record whose `siblings` would change this one: a corrected one, or itself. None if nothing contradicts it."""
    cause: str | None = store.value(f"SELECT coalesce(c.cause, r.id) {_JOINED} WHERE r.id = ?", id)
    return cause


def applied_with(store: Store, cause: str) -> list[str]:
    """The records whose last edit that can be undone was the `siblings` of this one."""
    query = """SELECT record FROM edits e WHERE action = 'siblings' AND json_extract(details, '$.of') = ?
        AND n = (SELECT max(n) FROM edits WHERE record = e.record AND before NOT NULL) ORDER BY n"""
    return store.column(query, cause)
