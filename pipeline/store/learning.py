"""The examples that an OUT learns from, and the weights that were fitted to them."""

import secrets
from collections.abc import Collection, Iterable
from enum import IntEnum
from itertools import product
from typing import NamedTuple

from pipeline.store.database import to_json
from pipeline.store.records import Store


class Teacher(IntEnum):
    """Where an example's value comes from, the least trusted first. The migration's triggers know these numbers."""

    PROOF = 1
    XML = 2
    TABLE = 3
    PERSON = 4


class Origin(NamedTuple):
    document: str
    source: str
    sender: str
    teacher: Teacher
    schema: str


class StoredField(NamedTuple):
    schema: str
    path: str
    kind: str
    """Examples of another kind are from a time when the schema gave this path another type."""


_OF_FIELD = "schema = ? AND path = ? AND kind = ?"


def replace_examples(store: Store, origin: Origin, examples: Iterable[tuple[str, str, bytes]]) -> None:
    """Each is a path, a kind and the data. What the same teacher said of that field and document before is dropped."""
    query = "REPLACE INTO examples VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
    store.db.executemany(query, [(*origin, *example) for example in examples])


def withdraw(store: Store, schema: str, documents: Iterable[str], paths: Iterable[str]) -> None:
    """Drop what earlier tables said of these fields of these documents."""
    query = "DELETE FROM examples WHERE document = ? AND path = ? AND schema = ? AND teacher = ?"
    store.db.executemany(query, [(*pair, schema, Teacher.TABLE) for pair in product(documents, paths)])


def examples(store: Store, field: StoredField, limit: int) -> list[tuple[str, bytes]]:
    """The sender and data of at most one a document: people's first, from each sender in turn, the newest first."""
    query = f"""WITH
        best AS (SELECT n, sender, max(teacher) AS teacher FROM examples WHERE {_OF_FIELD} GROUP BY document),
        ranked AS (SELECT *, row_number() OVER (PARTITION BY sender ORDER BY teacher DESC, n DESC) AS turn FROM best),
        chosen AS (SELECT n FROM ranked ORDER BY teacher < ?, turn, n DESC LIMIT ?)
        SELECT sender, data FROM examples WHERE n IN chosen ORDER BY document"""
    return store.db.execute(query, (*field, Teacher.TABLE, limit)).fetchall()


def example_state(store: Store, field: StoredField) -> tuple[int, int | None]:
    """How many examples a field has, and the number of the newest. Any change to them changes this."""
    return store.db.execute(f"SELECT count(*), max(n) FROM examples WHERE {_OF_FIELD}", field).fetchone()  # type: ignore[no-any-return]


def new_verdicts(store: Store, schema: str, limit: int) -> list[str]:
    query = "SELECT id FROM verdicts_to_learn CROSS JOIN records USING (n) WHERE +schema = ? ORDER BY n DESC LIMIT ?"
    return store.column(query, schema, limit)


def verdict_learned(store: Store, id: str) -> None:
    store.db.execute("DELETE FROM verdicts_to_learn WHERE n = (SELECT n FROM records WHERE id = ?)", (id,))


def with_xml_or_proof(store: Store, schema: str, ids: Collection[str]) -> list[tuple[str, str]]:
    """The id and layout of the accepted records among these that have a value from XML, or from sums alone."""
    query = """SELECT id, layout FROM records JOIN details USING (n)
        WHERE id IN (SELECT value FROM json_each(?)) AND +schema = ? AND +status = 'accepted' AND +layout NOT NULL
        AND fixed = '{}' AND (instr(evidence, '"by":["xml"') OR instr(evidence, '"by":["sums"'))
        AND id NOT IN (SELECT document FROM examples) ORDER BY n"""
    return store.db.execute(query, (to_json(list(ids)), schema)).fetchall()


def unattended_documents(store: Store, schema: str) -> dict[str, int]:
    """By sender, how many documents have taught through XML or a sum."""
    query = "SELECT sender, count(DISTINCT document) FROM examples WHERE schema = ? AND teacher < ? GROUP BY 1"
    return dict(store.db.execute(query, (schema, Teacher.TABLE)))


def taught_documents(store: Store, source: str) -> list[str]:
    """Those that a table has named by this file."""
    query = "SELECT DISTINCT document FROM examples WHERE teacher = ? AND (source = ? OR instr(source, ?) = 1)"
    return store.column(query, Teacher.TABLE, source, f"{source}/")


def erase(store: Store, document: str) -> set[str]:
    """Drop its examples, and the weights that may hold its words. Gives their schemas."""
    names = set(store.column("DELETE FROM examples WHERE document = ? RETURNING schema", document))
    for name in names:
        for path in bases(store, name):
            delete_weights(store, name, path)
    return names


def bases(store: Store, schema: str) -> dict[str, str]:
    """By path, what each field's weights were fitted to."""
    return dict(store.db.execute("SELECT path, basis FROM weights WHERE schema = ? ORDER BY path", (schema,)))


def all_weights(store: Store) -> list[tuple[str, str, str]]:
    """Each one's schema, path and data."""
    return store.db.execute("SELECT schema, path, data FROM weights").fetchall()


def weights_token(store: Store) -> str | None:
    """Changes with any weight, and is never the same in two stores whose weights differ."""
    return store.get("weights")  # type: ignore[no-any-return]


def save_weights(store: Store, schema: str, path: str, basis: str, data: str) -> None:
    store.db.execute("REPLACE INTO weights VALUES (?, ?, ?, ?)", (schema, path, basis, data))
    store.put("weights", secrets.token_hex())


def delete_weights(store: Store, schema: str, path: str) -> None:
    store.db.execute("DELETE FROM weights WHERE schema = ? AND path = ?", (schema, path))
    store.put("weights", secrets.token_hex())


def waiting(store: Store, schema: str, version: str) -> list[str]:
    """The records that another judgement might accept, those nearest to it first."""
    query = """SELECT id FROM records WHERE status IN ('retry', 'review') AND schema = ? AND version = ?
        AND verdict != 'accepted' AND NOT rejected ORDER BY confidence DESC, n"""
    return store.column(query, schema, version)
