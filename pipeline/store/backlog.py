"""The stored records that a run has to read again, by the reason. Each list has the oldest first."""

import os
from collections.abc import Collection

from pipeline.store.holds import HELD
from pipeline.store.records import Store


def of_other_version(store: Store, schema: str, version: str) -> list[str]:
    return store.ids("+schema = ? AND version != ? AND NOT rejected", schema, version)


def of_other_context(store: Store, context: str, schemas: Collection[str], path: str) -> list[str]:
    """Records from within `path` that other schemas or settings left unsettled."""
    where = f"""context != ? AND NOT rejected AND verdict != 'failed'
        AND (verdict != 'accepted' OR NOT {_of(schemas)}) AND (path = ? OR instr(path, ?) = 1)"""
    return store.ids(where, context, *schemas, path, path.rstrip(os.sep) + os.sep)


def set_context(store: Store, id: str, context: str) -> None:
    store.db.execute("UPDATE records SET context = ? WHERE id = ?", (context, id))


def stale(store: Store, schemas: Collection[str]) -> list[str]:
    """Their layout changed after they were read."""
    return store.ids(f"stale AND NOT rejected AND +{_of(schemas)}", *schemas)


def in_retry(store: Store, schemas: Collection[str]) -> list[str]:
    return store.ids(f"status = 'retry' AND {_of(schemas)}", *schemas)


def waiting_for_model(store: Store, schemas: Collection[str]) -> list[str]:
    """They were read without a model, and need one."""
    where = f"""status IN ('retry', 'duplicate') AND verdict = 'retry' AND {_of(schemas)}
        AND (SELECT json_extract(notes, '$.open') FROM details WHERE details.n = records.n)"""
    return store.ids(where, *schemas)


def queued(store: Store) -> list[str]:
    """Unreadable files too, but not what waits only because its key clashes, or it is held."""
    return store.ids(f"status IN ('retry', 'review', 'failed') AND verdict != 'accepted' AND NOT ({HELD})")


def everything(store: Store) -> list[str]:
    return store.ids("NOT rejected")


def schema_names(store: Store, *, only_queued: bool) -> list[str | None]:
    return store.column("SELECT DISTINCT schema FROM records WHERE NOT ? OR status IN ('retry', 'review')", only_queued)


def _of(schemas: Collection[str]) -> str:
    return f"schema IN ({', '.join('?' * len(schemas))})"
