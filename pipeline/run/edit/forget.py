"""Remove records, with all that OUT holds of them."""

import logging
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pipeline.errors import UsageError
from pipeline.run.learn.weights import refit
from pipeline.run.options import Specs, load_schemas, opened
from pipeline.run.output import exports, filing
from pipeline.run.output.run_files import LOGS
from pipeline.run.process import duplicates
from pipeline.run.process.differences import comparable
from pipeline.run.registry import Registry, drop_layout
from pipeline.run.stored_schemas import stored_schema
from pipeline.schema import Schema
from pipeline.store import Entry, Store, files, layouts, learning, lookups

log = logging.getLogger(__name__)

_TELLING_LENGTH = 4
"""A shorter value turns up in a layout's data by chance."""
_TEACHERS = 20
"""Beside those that people corrected, the records from which a layout is learned anew."""


def forget_records(out: str | Path | None, ids: Sequence[str], *, schema: Specs = None) -> list[str]:
    """Gives the paths that still hold their files. A run that meets those reads them again."""
    with opened(out) as (store, settings):
        given, paths, gone = load_schemas(schema), [], []
        with store.transaction():
            schemas, ids = _erase_taught_files(store, ids)
            for id, entry in {id: store.find(id) for id in ids}.items():
                if copy := id.partition("-")[2]:
                    if not (found := files.forget_copy(store, entry.hash, copy)):
                        raise UsageError(f"There is no record {id} in {store.out}. `rowmill list` shows the ids.")
                    paths += found
                else:
                    paths += files.paths_of(store, entry.hash)
                    schemas |= learning.erase(store, entry.id)
                    _erase(store, entry, given)
                    gone.append(entry)
        _refit(store, schemas, given)
        if gone:
            _erase_from_logs(store.out, gone)
            shutil.rmtree(store.out / exports.CHANGES, ignore_errors=True)
        for name in {entry.schema for entry in gone if entry.schema}:
            exports.remove_tables(store, name)
        try:
            exports.update_earlier_databases(store, settings, given)
            exports.write_tables(store, settings, given)
        finally:  # A database that is down must not keep the record in the queue, the report or the store's log.
            exports.write_overview(store, settings)
            if not store.scrub():
                log.warning(
                    "%s is open elsewhere. Its log keeps the old pages until that program closes it.", store.path
                )
    return [path for path in paths if Path(path).exists()]


def _erase_taught_files(store: Store, names: Sequence[str]) -> tuple[set[str], list[str]]:
    """Gives the schemas that they taught, and the names that are of no such file."""
    taught = {name: learning.taught_documents(store, name) for name in names}
    schemas = {schema for found in taught.values() for each in found for schema in learning.erase(store, each)}
    return schemas, [name for name in names if not taught[name]]


def _refit(store: Store, names: set[str], given: Sequence[Schema]) -> None:
    for name in names:
        with suppress(UsageError):  # Without the schema's code, the next run fits its weights.
            refit(store, stored_schema(store, name, given))


def _erase(store: Store, entry: Entry, given: Sequence[Schema]) -> None:
    duplicates.remove(store, entry)
    filing.forget_copy(store, entry.id)
    files.forget_file(store, entry.hash)
    files.forget_original(store, entry.hash)
    lookups.erase_results(store)  # Nothing tells which look-ups were this record's.
    if entry.schema and entry.reading.layout:
        _erase_from_layout(store, entry, entry.schema, entry.reading.layout, given)


def _erase_from_layout(store: Store, entry: Entry, name: str, layout: str, given: Sequence[Schema]) -> None:
    """A layout keeps phrases and senders' names. One that holds a value of this record alone is learned anew."""
    layouts.erase_from_edits(store, name, layout)
    held = comparable(layouts.load(store, name, layout), "text")
    others = layouts.record_ids(store, name, layout)
    if others and not any(
        len(text := comparable(value, "text")) >= _TELLING_LENGTH
        and text in held
        and not layouts.any_record_holds(store, name, layout, value)
        for value in entry.reading.fields.values()
    ):
        return
    drop_layout(store, name, layout)
    teachers = [*others[:_TEACHERS], *layouts.corrected_ids(store, name, layout)]
    registry, learned = Registry(store, [name]), None
    with suppress(UsageError):  # Without the schema's code, the next documents teach it.
        for other in filter(None, map(store.entry, dict.fromkeys(teachers))):
            if not other.rejected and (document := store.document(other.id)):
                other.reading.layout = learned
                registry.learn(other, document, stored_schema(store, name, given))
                learned = other.reading.layout
    layouts.move_records(store, name, layout, learned)


def _erase_from_logs(out: Path, entries: list[Entry]) -> None:
    marks = {mark for entry in entries for mark in (entry.id, f" {entry.name} ")}
    for path in (out / LOGS).glob("*.log"):
        lines = path.read_text(encoding="utf-8", errors="replace").splitlines(keepends=True)
        kept = [line for line in lines if not any(mark in line for mark in marks)]
        if len(kept) < len(lines):
            path.write_text("".join(kept), encoding="utf-8")
