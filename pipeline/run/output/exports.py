"""Keep OUT's files, the user's database and the filing in step with the store."""

import csv
import logging
from codecs import getwriter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path

from filelock import FileLock

from pipeline.database_url import DatabaseUrl
from pipeline.errors import RowmillError, StoreError, UsageError
from pipeline.export import write_queue, write_records, write_report
from pipeline.export.atomic import replacing
from pipeline.export.queue import QUEUED
from pipeline.export.records import record_files
from pipeline.export.target import Feed, Target
from pipeline.permissions import file_mode, make_folder
from pipeline.run import trust
from pipeline.run.output.columns import inferred_columns, stored_columns
from pipeline.run.output.feed import StoreFeed, keep_origin
from pipeline.run.output.filing import FilingTarget
from pipeline.run.output.overview import gather
from pipeline.run.stored_schemas import stored_schema
from pipeline.schema import Schema
from pipeline.settings import Settings
from pipeline.store import Store, changes, schemas
from pipeline.store.entry import fingerprint

log = logging.getLogger(__name__)

CHANGES = "changes"
"""The folder in OUT for `export --since`."""


def export_lock(store: Store) -> FileLock:
    """A run and a correction take turns, so that the later state is the one that stays in the files."""
    return FileLock(store.out / ".export.lock", is_singleton=True, mode=file_mode(store.out))


def targets(store: Store, settings: Settings, *, force: bool) -> dict[str, Target]:
    """Those that the settings ask for, by the words that messages use for them."""
    for name, value in settings.remembered().items():
        if name in ("db", "file_as", "file_in"):
            trust.add_destination(store.out, name, value)
    chosen: dict[str, Target] = {"files": _FilesTarget(store, settings, force=force)}
    if settings.database:
        chosen["tables"] = _database(store, settings.database)
    if settings.file_as:
        chosen["filed copies"] = FilingTarget(store, settings, force=force)
    return chosen


def write_tables(store: Store, settings: Settings, given: Sequence[Schema] = (), *, force: bool = False) -> list[Path]:
    """Bring each target up to date with each schema. One that cannot be written does not stop the others."""
    written: list[Path] = []
    faults: list[RowmillError] = []
    with export_lock(store):
        feeds = _feeds(store, given)
        for (label, target), feed in product(targets(store, settings, force=force).items(), feeds):
            try:
                written += target.update(feed)
            except (StoreError, UsageError) as error:
                if force or isinstance(error, StoreError):
                    faults.append(error)
                else:
                    log.warning("The %s of %s are out of date. %s", label, feed.name, error)
    if faults:
        raise type(faults[0])("\n".join(dict.fromkeys(map(str, faults))))
    return list(dict.fromkeys(written))


def update_earlier_databases(store: Store, settings: Settings, given: Sequence[Schema] = ()) -> None:
    """A forgotten record must also leave the databases that the settings no longer name. One may be gone for good."""
    with export_lock(store):
        for url in map(DatabaseUrl, store.get("databases", [])):
            if url.is_gone() or (settings.database and settings.database.public == url.public):
                continue
            if not trust.covers_destination(store.out, "db", url.public):
                log.warning("%s may still hold what was forgotten. Give it to `rowmill export --db`.", url.public)
                continue
            try:
                for feed in _feeds(store, given):
                    _database(store, url).update(feed)
            except StoreError as error:
                log.warning("A database may still hold what was forgotten. %s", error)


def write_overview(store: Store, settings: Settings) -> list[Path]:
    """The queue and the report."""
    with export_lock(store), store.transaction(write=False):
        queue = write_queue(store.out, store.records(QUEUED), settings)
        return [queue, write_report(store.out, gather(store))]


def write_changes(store: Store, settings: Settings, since: int, given: Sequence[Schema] = ()) -> tuple[list[Path], int]:
    """The rows that came or changed after a cursor, the ids of those that went, and the next cursor."""
    folder, written = store.out / CHANGES, []
    make_folder(folder)
    with export_lock(store), store.transaction(write=False):
        cursor = changes.cursor(store)
        if not 0 <= since <= cursor:
            raise UsageError(f"{since} is not a cursor of {store.out}, whose last is {cursor}. Start again from 0.")
        for feed in _feeds(store, given):
            written += write_records(folder, feed.schema, feed.records(since), settings, feed.enriched)
        with replacing(path := folder / "withdrawn.csv") as file:
            writer = csv.writer(getwriter("utf-8")(file), delimiter=settings.delimiter)
            writer.writerow(["record_id", "schema"])
            writer.writerows(changes.withdrawn(store, since))
    return [*written, path], cursor


def remove_tables(store: Store, name: str) -> None:
    """Every file that was ever written for a schema, in any format."""
    with export_lock(store):
        for file in store.get(f"exported:{name}", {}).get("ever", []):
            if (path := store.out / file).is_file():
                path.unlink()


def check_first_export(store: Store, settings: Settings, schema: Schema) -> None:
    """Stop before any work is done if the schema's files are in OUT, but did not come from this store."""
    if store.get(f"exported:{schema.name}") is None:
        _refuse_to_overwrite(store, schema.name, record_files(schema, settings))


def _refuse_to_overwrite(store: Store, name: str, files: list[str]) -> None:
    """Once the database is lost, the exports are the only copy of its records."""
    last = store.get(f"exported:{name}", {})
    ours = {*last.get("files", []), *last.get("ever", [])}
    if others := [file for file in files if file not in ours and (store.out / file).is_file()]:
        raise StoreError(
            f"{store.out} holds {', '.join(others)}, which its {store.path.name} did not write, so nothing was "
            f"overwritten. If {store.path.name} was deleted, restore it from a backup. To start again, move those "
            "files away, or name another folder with --out."
        )


def _columns(store: Store, name: str, given: Sequence[Schema]) -> Schema:
    """A schema to export with. It needs no stored code."""
    if schema := next((schema for schema in given if schema.name == name), None) or stored_columns(store, name):
        return schema
    with suppress(UsageError):  # Rowmill 0.1.0 kept no columns.
        return stored_schema(store, name)
    parquet = store.out / f"{name}.parquet"
    if not parquet.is_file():
        log.warning("The dates and amounts of %s are exported as text. Give --schema to have their types.", name)
    return inferred_columns(store, name, parquet)


def _feeds(store: Store, given: Sequence[Schema]) -> list[Feed]:
    return [StoreFeed(store, name, partial(_columns, store, name, given)) for name in store.schema_names()]


def _database(store: Store, url: DatabaseUrl) -> Target:
    """Its address is noted once it has been reached and before it is written to, so that `forget` finds it."""
    from pipeline.export.database import DatabaseTarget

    def note() -> None:
        with store.transaction():
            store.put("databases", sorted({*store.get("databases", []), url.public}))

    keep_origin(store)
    return DatabaseTarget(url, note)


class _FilesTarget:
    """A schema's files are written whole, where they are out of date or with `force`."""

    def __init__(self, store: Store, settings: Settings, *, force: bool) -> None:
        self._store, self._settings, self._force = store, settings, force

    def update(self, feed: Feed) -> list[Path]:
        store, settings, name = self._store, self._settings, feed.name
        last = store.get(f"exported:{name}", {})
        paths = [store.out / file for file in last.get("files", [])]
        if not self._force and last.get("state") == fingerprint(_state(store, settings, feed), _stamps(paths)):
            return paths
        # The names are noted first, so that `forget` finds the files of an export that fails or is killed partway.
        names = record_files(feed.schema, settings)
        _refuse_to_overwrite(store, name, names)
        noted = {"files": names, "ever": sorted({*last.get("ever", []), *names})}
        if noted["ever"] != last.get("ever"):
            with store.transaction():
                store.put(f"exported:{name}", noted)
        with feed.steady():
            state = _state(store, settings, feed)
            paths = write_records(store.out, feed.schema, feed.records(), settings, feed.enriched)
        with store.transaction():
            store.put(f"exported:{name}", noted | {"state": fingerprint(state, _stamps(paths))})
        return paths


def _state(store: Store, settings: Settings, feed: Feed) -> str:
    return fingerprint(
        changes.last_of(store, feed.name),
        schemas.load(store, feed.name).version,
        feed.enriched,
        (settings.formats, settings.delimiter, settings.decimal_comma),
    )


def _stamps(paths: list[Path]) -> list[int | None]:
    return [path.stat().st_mtime_ns if path.exists() else None for path in paths]
