"""Records that share a key, a document or a path: the queries behind duplicates and clashes."""

from collections.abc import Iterator
from typing import NamedTuple

from pipeline.store.database import to_json
from pipeline.store.entry import Entry
from pipeline.store.records import Store

_COMPARED = 100
"""The newest records that one record is compared with. It keeps a day's thousand tickets of one price quick."""
_OWN_N = "coalesce((SELECT n FROM records WHERE id = :id), 9e18)"


class Standing(NamedTuple):
    accepted: bool = False
    key: str | None = None
    whole_key: str | None = None
    clash: str | None = None
    sender: str | None = None


def standing(store: Store, id: str) -> Standing:
    """How a record stands among the others as it is stored now."""
    query = "SELECT status = 'accepted', key, whole_key, clash, sender FROM records WHERE id = ?"
    return Standing(*store.db.execute(query, (id,)).fetchone() or ())


def has_passed(store: Store, id: str) -> bool:
    """It is exported, or is so but for being another's duplicate."""
    return bool(store.value("SELECT 1 FROM records WHERE id = ? AND verdict = 'accepted' AND clash IS NULL", id))


def same_document(store: Store, entry: Entry) -> str | None:
    """The first accepted record with the very same pages."""
    query = """SELECT id FROM records INDEXED BY records_digest
        WHERE digest = ? AND status = 'accepted' AND schema = ? AND id != ? ORDER BY n LIMIT 1"""
    return next(iter(store.column(query, entry.digest, entry.schema, entry.id)), None)


def successor(store: Store, entry: Entry) -> str | None:
    """The record of the file that was saved over the entry's, unless that was rejected or forgotten."""
    query = "SELECT id FROM records WHERE id = ? AND verdict != 'skipped'"
    return next(iter(store.column(query, entry.replaced_by)), None) if entry.replaced_by else None


def rivals(store: Store, entry: Entry, senders: list[str] | None) -> list[str]:
    """The records with the entry's key that it may repeat: of these senders if any are given, or equal in all else.

    Only a record whose own reading passed can be the first, so a doubtful reading never hides a good one. Of two that
    wait only for a clash the older is the first, so that they never point to each other.
    """
    query = f"""SELECT id FROM (
        SELECT id, n, status FROM records INDEXED BY records_key WHERE key = :key AND id != :id
        AND (:any OR sender IN (SELECT value FROM json_each(:senders)) OR whole_key = :whole_key)
        AND (status = 'accepted' OR verdict = 'accepted' AND clash NOT NULL
            AND (:verdict != 'accepted' OR n < {_OWN_N}))
        ORDER BY n DESC LIMIT {_COMPARED}
    ) ORDER BY status != 'accepted', n"""
    given = vars(entry) | {"any": senders is None, "senders": to_json(senders or [])}
    return [id for (id,) in store.db.execute(query, given)]


def earlier_versions(store: Store, entry: Entry) -> list[str]:
    """The records of the bytes that the entry's path held before."""
    query = f"""SELECT id FROM records INDEXED BY records_hash WHERE part = :part AND hash = (
        SELECT hash FROM records INDEXED BY records_path WHERE path = :path AND n < coalesce(
            (SELECT min(n) FROM records WHERE hash = :hash AND part = :part), 9e18
        ) AND hash != :hash ORDER BY n DESC LIMIT 1
    ) AND schema = :schema AND status IN ('accepted', 'review', 'retry') ORDER BY n DESC LIMIT {_COMPARED}"""
    return [id for (id,) in store.db.execute(query, vars(entry))]


def is_older(store: Store, other: Entry, entry: Entry) -> bool:
    query = f"SELECT 1 FROM records WHERE id = :other AND n < {_OWN_N}"
    return store.db.execute(query, {"id": entry.id, "other": other.id}).fetchone() is not None


def affected(store: Store, entry: Entry, old_key: str | None) -> Iterator[Entry]:
    """The records whose state may change when the entry becomes accepted, or stops being so."""
    where = """n IN (
        SELECT n FROM records WHERE key = ?1 UNION SELECT n FROM records WHERE key = ?2
        UNION SELECT n FROM records WHERE digest = ?3 UNION SELECT n FROM records WHERE duplicate_of = ?4
        UNION SELECT n FROM records WHERE clash = ?4
    ) AND +status != 'accepted' AND id != ?4"""
    return store.entries(where, old_key, entry.key, entry.digest, entry.id)


def followers(store: Store, entry: Entry) -> Iterator[Entry]:
    """The records that are, or may become, the entry's duplicates."""
    where = """n IN (
        SELECT n FROM records WHERE key = ?1 AND whole_key IS ?2 UNION SELECT n FROM records WHERE duplicate_of = ?3
        UNION SELECT n FROM records WHERE clash = ?3
    ) AND +status != 'accepted' AND id != ?3"""
    return store.entries(where, entry.key, entry.whole_key, entry.id)


def pointing_to(store: Store, entry: Entry) -> Iterator[Entry]:
    """The records that repeat the entry, or clash with it."""
    where = "n IN (SELECT n FROM records WHERE duplicate_of = ?1 UNION SELECT n FROM records WHERE clash = ?1)"
    return store.entries(where, entry.id)


def duplicates_of(store: Store, entry: Entry) -> Iterator[Entry]:
    return store.entries("duplicate_of = ?", entry.id)


def of_schema(store: Store, schema: str) -> Iterator[Entry]:
    return store.entries("schema = ?", schema)


def save_keys(store: Store, entry: Entry) -> None:
    store.db.execute("UPDATE records SET (key, whole_key) = (:key, :whole_key) WHERE id = :id", vars(entry))


def save_status(store: Store, entry: Entry) -> None:
    """Without a new revision, as its own reading is the same."""
    query = """UPDATE records SET (status, duplicate_of, clash, clash_cause, replaced_by)
        = (:status, :duplicate_of, :clash, :clash_cause, :replaced_by) WHERE id = :id"""
    store.db.execute(query, vars(entry))


def unsettle(store: Store, id: str) -> None:
    """Have the record's next saving compare it with the others again."""
    store.db.execute("UPDATE records SET whole_key = '' WHERE id = ?", (id,))
