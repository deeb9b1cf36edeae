"""Records' look-ups, and the cache of the tools' results."""

from collections.abc import Iterable
from typing import Any

from pipeline.store.database import to_json
from pipeline.store.records import Store


def cached(store: Store, key: str) -> str | None:
    return store.value("SELECT value FROM cache WHERE key = ?", key)  # type: ignore[no-any-return]


def cache(store: Store, items: Iterable[tuple[str, str]]) -> None:
    store.db.executemany("REPLACE INTO cache VALUES (?, ?)", items)


def erase_results(store: Store) -> None:
    """Empty the cache. A side effect loses its result, but stays on record so that it is not repeated unasked."""
    store.db.execute("DELETE FROM cache WHERE key NOT GLOB 'done:*' OR value = '{}'")
    store.db.execute("UPDATE cache SET value = ?", (to_json({"started": True}),))


def pending(store: Store, schema: str, version: str) -> list[str]:
    """The accepted records that this version of the look-ups has not finished."""
    return store.ids("status = 'accepted' AND schema = ? AND enriched_by IS NOT ?", schema, version)


def accepted_fields(store: Store, id: str) -> tuple[str, str] | None:
    """The schema and the fields, as JSON text, of a record that is still accepted."""
    query = "SELECT schema, fields FROM records WHERE id = ? AND status = 'accepted'"
    return store.db.execute(query, (id,)).fetchone()  # type: ignore[no-any-return]


def add_usage(store: Store, id: str, calls: int, prompt_tokens: int, output_tokens: int) -> None:
    query = """UPDATE records SET lookup_calls = lookup_calls + ?, lookup_prompt_tokens = lookup_prompt_tokens + ?,
        lookup_output_tokens = lookup_output_tokens + ? WHERE id = ?"""
    store.db.execute(query, (calls, prompt_tokens, output_tokens, id))


def save(store: Store, id: str, fields: str, columns: dict[str, Any], version: str | None, trace: list[Any]) -> None:
    """Keep the result, unless the record no longer has the `fields` that were looked up."""
    query = "UPDATE records SET enriched = ?, enriched_by = ? WHERE id = ? AND fields = ? RETURNING n"
    for n in store.column(query, to_json(columns), version, id, fields):
        store.db.execute("UPDATE details SET trace = ? WHERE n = ?", (to_json(trace), n))
