"""Held records, and what decides when a record's holds are run again."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, cast

import orjson

from pipeline.record import Problem, Reading
from pipeline.store.database import to_json
from pipeline.store.entry import Entry
from pipeline.store.records import Store

HELD = """status = 'review' AND instr(problems, '"hold":')"""
"""As in the index `records_held`. Within a JSON string a quote is escaped, so only the key of a Hold matches."""


class Hold(Problem):
    """A problem that a person can release."""

    hold: str
    """The rule's name."""
    key: str
    """Stands for the rule and what it objects to. A release covers one key."""
    since: str
    """ISO 8601."""


class FileQuery(NamedTuple):
    """What a hold asked of a file."""

    topic: str
    """Stands for the question and its answer."""
    path: str
    digest: str
    asked: dict[str, str] | None
    """The values that rows must have, or None for the whole text."""


class Before(NamedTuple):
    """A record as it is stored, while its next revision is checked."""

    exported: dict[str, Any] | None = None
    """Its values, if they are in the exports and no release of theirs is being taken back."""
    holds: tuple[Hold, ...] = ()


def open_holds(reading: Reading) -> list[Hold]:
    return [cast(Hold, problem) for problem in reading.problems if "hold" in problem]


def count(store: Store) -> int:
    return int(store.value(f"SELECT count(*) FROM records INDEXED BY records_held WHERE {HELD}"))


def before(store: Store, entry: Entry) -> Before:
    query = "SELECT status, fields, problems, released FROM records WHERE id = ? AND +schema = ?"
    if (row := store.db.execute(query, (entry.id, entry.schema)).fetchone()) is None:
        return Before()
    fields, problems, released = map(orjson.loads, row[1:])
    exported = row[0] == "accepted" and set(released) <= set(entry.released)
    return Before(fields if exported else None, tuple(open_holds(Reading(problems=problems))))


def newest_of_sender(store: Store, entry: Entry, sender: str, limit: int) -> list[tuple[str, dict[str, Any]]]:
    """The id and values of the sender's last other accepted records of the entry's schema."""
    query = """SELECT id, fields FROM records INDEXED BY records_sender
        WHERE sender = ? AND status = 'accepted' AND schema = ? AND id != ? ORDER BY n DESC LIMIT ?"""
    rows = store.db.execute(query, (sender, entry.schema, entry.id, limit))
    return [(id, orjson.loads(fields)) for id, fields in rows]


def passed_duplicates(store: Store, id: str) -> Iterator[Entry]:
    return store.entries("duplicate_of = ? AND +verdict = 'accepted'", id)


def due(store: Store) -> list[tuple[str, str | None]]:
    """The id and schema of each record whose holds have to be run again, oldest first."""
    return store.db.execute("SELECT id, schema FROM holds_due CROSS JOIN records USING (id) ORDER BY n").fetchall()


def set_schema_due(store: Store, schema: str, *, all_passed: bool) -> None:
    """The held records, and with `all_passed` those too that are not."""
    query = f"INSERT OR IGNORE INTO holds_due SELECT id FROM records WHERE schema = ? AND ({HELD} {{}})"
    store.db.execute(query.format("OR verdict = 'accepted'" if all_passed else ""), (schema,))


def watch(store: Store, id: str, topics: Iterable[str], questions: Iterable[FileQuery], *, again: bool) -> None:
    """Replace what a record's holds depend on. With `again` they stay due, as one of them could not be run."""
    store.db.execute("DELETE FROM hold_watches WHERE id = ?", (id,))
    store.db.executemany("INSERT INTO hold_watches VALUES (?, ?)", [(topic, id) for topic in topics])
    rows = [(*question[:3], to_json(question.asked)) for question in questions]
    store.db.executemany("INSERT OR IGNORE INTO hold_questions VALUES (?, ?, ?, ?)", rows)
    store.db.execute(
        "INSERT OR IGNORE INTO holds_due VALUES (?)" if again else "DELETE FROM holds_due WHERE id = ?", (id,)
    )


def files_asked(store: Store) -> list[tuple[str, str]]:
    """Each path, with each digest that it had when it answered."""
    return store.db.execute("SELECT DISTINCT path, digest FROM hold_questions").fetchall()


def questions(store: Store, path: str, digest: str) -> list[FileQuery]:
    rows = store.db.execute("SELECT topic, asked FROM hold_questions WHERE path = ? AND digest = ?", (path, digest))
    return [FileQuery(topic, path, digest, orjson.loads(asked)) for topic, asked in rows]


def file_changed(store: Store, path: str, digest: str, outdated: Iterable[str]) -> None:
    """The `outdated` topics have another answer now, and the file's others the same."""
    query = "INSERT OR IGNORE INTO holds_due SELECT id FROM hold_watches WHERE topic = ?"
    store.db.executemany(query, [(topic,) for topic in outdated])
    store.db.execute("UPDATE hold_questions SET digest = ? WHERE path = ?", (digest, path))


def matches(store: Store, topic: str) -> Iterator[str]:
    """The ids of the records that answer it, oldest first."""
    query = "SELECT id FROM hold_matches m CROSS JOIN records USING (n) WHERE topic = ? ORDER BY m.n"
    return (id for (id,) in store.db.execute(query, (topic,)))


def accepted_values(store: Store, schema: str, since: int = 0) -> Iterator[tuple[int, dict[str, Any]]]:
    """The row number and values of each accepted record, or of those that came or changed after a cursor."""
    query = """SELECT n, fields FROM changes c CROSS JOIN records r USING (id)
        WHERE c.schema = ?1 AND seq > ?2 AND +r.schema = ?1 AND +status = 'accepted'"""
    return ((n, orjson.loads(fields)) for n, fields in store.db.execute(query, (schema, since)))


def add_matches(store: Store, rows: Iterable[tuple[str, int]]) -> None:
    store.db.executemany("INSERT OR IGNORE INTO hold_matches VALUES (?, ?)", rows)


def drop_matches(store: Store, since: int) -> None:
    """Those of the records that changed or went after a cursor."""
    query = "DELETE FROM hold_matches WHERE n IN (SELECT n FROM changes CROSS JOIN records USING (id) WHERE seq > ?)"
    store.db.execute(query, (since,))


def looked_up(store: Store, id: str, basis: str) -> dict[str, Any] | None:
    results = store.value("SELECT results FROM hold_lookups WHERE id = ? AND basis = ?", id, basis)
    return results and orjson.loads(results)  # type: ignore[no-any-return]


def save_lookups(store: Store, id: str, basis: str, results: dict[str, Any]) -> None:
    query = "REPLACE INTO hold_lookups SELECT id, ?, ? FROM records WHERE id = ?"
    store.db.execute(query, (basis, to_json(results), id))


def schemas_of(store: Store, model: str) -> list[str]:
    """The stored schemas whose model has this name."""
    return store.column("SELECT name FROM schemas WHERE class = ?", model)


def is_due(store: Store, id: str) -> bool:
    return bool(store.value("SELECT 1 FROM holds_due WHERE id = ?", id))
