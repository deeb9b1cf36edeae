"""The population that spot checks speak of, the draws from it, and people's verdicts."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import orjson

from pipeline.store.database import to_json
from pipeline.store.entry import Entry
from pipeline.store.records import Store

_WAITING = "draw NOT NULL AND record NOT NULL AND NOT EXISTS (SELECT 1 FROM verdicts WHERE drawn = population.n)"


class Draw(NamedTuple):
    n: int
    last: int
    whole: bool
    rate: float


class Drawn(NamedTuple):
    n: int
    record: str | None
    """None once the record is forgotten or replaced."""
    schema: str
    draw: int
    ticket: float
    confidence: float | None
    wrong: list[str] | None
    """The fields that any of its verdicts found wrong. None without a verdict."""


class Extent(NamedTuple):
    """One schema's rows in a part of the population."""

    schema: str
    rows: int
    first: str
    last: str
    """When they were accepted."""


def draws(store: Store) -> list[Draw]:
    return list(map(Draw._make, store.db.execute("SELECT n, last, whole, rate FROM draws ORDER BY n")))


def covered(store: Store) -> int:
    """The last row that a draw has covered, or 0."""
    return store.value("SELECT max(last) FROM draws") or 0


def newcomers(store: Store) -> list[int]:
    """The rows that no draw has covered."""
    return store.column("SELECT n FROM population WHERE n > ? ORDER BY n", covered(store))


def set_tickets(store: Store, tickets: Iterable[tuple[float, int]]) -> None:
    store.db.executemany("UPDATE population SET ticket = ? WHERE n = ?", tickets)


def lowest_tickets(store: Store, after: int, count: int) -> list[float]:
    """Of the rows after this one that are not drawn."""
    query = "SELECT ticket FROM population WHERE n > ? AND draw IS NULL ORDER BY ticket LIMIT ?"
    return store.column(query, after, count)


def add_draw(store: Store, rate: float, *, whole: bool) -> int:
    """Draw the rows whose ticket is at most `rate`. Gives how many there were."""
    before = covered(store)
    last = max(before, store.value("SELECT max(n) FROM population") or 0)
    n = store.db.execute("INSERT INTO draws VALUES (NULL, ?, ?, ?)", (last, whole, rate)).lastrowid
    query = """UPDATE population SET draw = ?,
        (fields, confidence) = (SELECT fields, confidence FROM records WHERE id = record)
        WHERE n > ? AND draw IS NULL AND ticket <= ?"""
    return store.db.execute(query, (n, 0 if whole else before, rate)).rowcount


def waiting(store: Store) -> list[str]:
    """The ids of the drawn records that have no verdict, in the order in which to check them."""
    return store.column(f"SELECT record FROM population WHERE {_WAITING} ORDER BY draw, ticket")


def waiting_numbers(store: Store) -> list[int]:
    """Their row numbers in `records`, in the same order."""
    query = f"SELECT (SELECT n FROM records WHERE id = record) FROM population WHERE {_WAITING} ORDER BY draw, ticket"
    return store.column(query)


def is_waiting(store: Store, id: str) -> bool:
    return bool(store.value(f"SELECT 1 FROM population WHERE record = ? AND {_WAITING}", id))


def drawn(store: Store) -> list[Drawn]:
    """In the order in which to check them."""
    wrong: dict[int, list[str]] = {}
    for n, names in store.db.execute("SELECT drawn, wrong FROM verdicts"):
        wrong[n] = sorted({*wrong.get(n, []), *orjson.loads(names)})
    query = "SELECT n, record, schema, draw, ticket, confidence FROM population WHERE draw NOT NULL ORDER BY 4, 5"
    return [Drawn._make([*row, wrong.get(row[0])]) for row in store.db.execute(query)]


def extents(store: Store, after: int, last: int) -> list[Extent]:
    query = """SELECT schema, count(*), min(accepted_at), max(accepted_at) FROM population
        WHERE n > ? AND n <= ? GROUP BY schema"""
    return list(map(Extent._make, store.db.execute(query, (after, last))))


def less_confident(store: Store, schema: str, after: int, last: int, limits: Sequence[float]) -> tuple[int, ...]:
    """For each limit, how many of these rows were accepted with a confidence below it."""
    query = f"""SELECT {", ".join("count(iif(given < ?, 1, NULL))" for _ in limits)} FROM (
        SELECT iif(draw IS NULL, r.confidence, p.confidence) AS given
        FROM population p LEFT JOIN records r ON id = record
        WHERE p.schema = ? AND p.n > ? AND p.n <= ?)"""
    return tuple(store.db.execute(query, (*limits, schema, after, last)).fetchone())


def as_drawn(store: Store, id: str) -> tuple[str, dict[str, Any]] | None:
    """The schema and the values that a record had when it was drawn. None if it never was."""
    row = store.db.execute("SELECT schema, fields FROM population WHERE record = ? AND draw NOT NULL", (id,)).fetchone()
    return (row[0], orjson.loads(row[1])) if row else None


def add_verdict(store: Store, id: str, wrong: list[str]) -> None:
    """It belongs to the record's last edit."""
    query = """INSERT INTO verdicts SELECT n, (SELECT max(n) FROM edits WHERE record = :id AND before NOT NULL), :wrong
        FROM population WHERE record = :id"""
    store.db.execute(query, {"id": id, "wrong": to_json(wrong)})


def drop_undone(store: Store, id: str) -> None:
    """Remove the record's verdicts whose edits were undone."""
    query = """DELETE FROM verdicts WHERE drawn = (SELECT n FROM population WHERE record = :id)
        AND edit IN (SELECT n FROM edits WHERE record = :id AND before IS NULL)"""
    store.db.execute(query, {"id": id})


def confirmed(store: Store) -> Iterator[Entry]:
    """The accepted records of which a person gave or confirmed a value."""
    return store.entries("status = 'accepted' AND reviewed")


def shares_source(store: Store, entry: Entry) -> bool:
    """Whether the record is one of several in its file."""
    return len(store.ids("hash = ? AND part = ?", entry.hash, entry.part)) > 1


def size(store: Store) -> int:
    return store.value("SELECT count(*) FROM population")  # type: ignore[no-any-return]
