"""The queries of the report. Times are in UTC, as `2026-03-01T02:00:00Z`."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import orjson

from pipeline.problems import CLASHES, problem
from pipeline.record import Problem, Status
from pipeline.store.records import Store


class OverviewRow(NamedTuple):
    schema: str | None
    status: Status
    source: str
    at: str
    sender: str | None
    """Its id."""
    fields: dict[str, Any]
    problems: list[Problem]
    warnings: list[Problem]


def last_extraction(store: Store) -> dict[str, Any] | None:
    """The summary of the last run over a folder."""
    query = "SELECT summary FROM runs WHERE json_extract(summary, '$.retry') IS NOT 1 ORDER BY n DESC LIMIT 1"
    return orjson.loads(summary) if (summary := store.value(query)) else None


def counts(store: Store, since: str) -> dict[str, int]:
    """The records that came since then, by state."""
    query = "SELECT status, count(*) FROM arrivals CROSS JOIN records USING (n) WHERE at >= ? GROUP BY 1"
    return dict(store.db.execute(query, (since,)))


def accepted_values(store: Store, schema: str, since: str, paths: Sequence[str | None]) -> Iterator[tuple[Any, ...]]:
    """Of each accepted record that came since then, oldest first: when, its sender's id, and these values."""
    values = ", ".join("json_extract(fields, ?)" for _ in paths)
    query = f"""SELECT at, sender, {values} FROM arrivals CROSS JOIN records USING (n)
        WHERE at >= ? AND status = 'accepted' AND schema = ? ORDER BY n"""
    return store.db.execute(query, [*(path and f"$.{path}" for path in paths), since, schema])


def unsettled(store: Store) -> Iterator[OverviewRow]:
    """What waits or could not be read, oldest first."""
    return _arrivals(store, "records CROSS JOIN arrivals", "status IN ('review', 'retry', 'failed')")


def with_warnings(store: Store, since: str) -> Iterator[OverviewRow]:
    where = "at >= ? AND status = 'accepted' AND warnings != '[]'"
    return _arrivals(store, "arrivals CROSS JOIN records", where, since)


def _arrivals(store: Store, tables: str, where: str, *arguments: str) -> Iterator[OverviewRow]:
    query = f"""SELECT schema, status, source, at, sender, fields, problems, warnings, id, clash
        FROM {tables} USING (n) WHERE {where} ORDER BY n"""
    for *row, id, clash in store.db.execute(query, arguments):
        arrival = OverviewRow._make([*row[:5], *map(orjson.loads, row[5:])])
        if clash:
            arrival.problems.append(problem("key_clash", other=clash, id=id, cause=CLASHES["key"]))
        yield arrival
