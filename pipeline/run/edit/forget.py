"""Remove records, with all that OUT holds of them."""

import logging
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pipeline.errors import UsageError
from pipeline.run.options import Specs, load_schemas, opened
from pipeline.run.output import exports
from pipeline.run.output.run_files import LOGS
from pipeline.run.process import duplicates
from pipeline.run.process.duplicates import comparable
from pipeline.run.registry import Registry, drop_layout, stored_schema
from pipeline.schema import Schema
from pipeline.store import Entry, Store, files
from pipeline.store.database import to_json

log = logging.getLogger(__name__)

_TEACHERS = 20
"""Beside those that people corrected, the records from which a layout is learned anew."""


def forget_records(out: str | Path | None, ids: Sequence[str], *, schema: Specs = None) -> list[str]:
    """Gives the paths that still hold their files. A run that meets those reads them again."""
    with opened(out) as (store, settings):
        given, paths, gone = load_schemas(schema), [], []
        with store.transaction():
            for id, entry in {id: store.find(id) for id in ids}.items():
                if copy := id.partition("-")[2]:
                    query = "DELETE FROM files WHERE n = ? AND hash = ? AND copy RETURNING path"
                    if not (found := store.column(query, copy, entry.hash)):
                        raise UsageError(f"There is no record {id} in {store.out}. `rowmill list` shows the ids.")
                    paths += found
                else:
                    paths += store.column("SELECT path FROM files WHERE hash = ?", entry.hash)
                    _erase(store, entry, given)
                    gone.append(entry)
        if gone:
            _erase_from_logs(store.out, gone)
            shutil.rmtree(store.out / exports.CHANGES, ignore_errors=True)
        for name in {entry.schema for entry in gone if entry.schema}:
            exports.remove_tables(store, name)
        exports.write_tables(store, settings, given)
        exports.write_overview(store, settings)
        if not store.scrub():
            log.warning("%s is open elsewhere. Its log keeps the old pages until that program closes it.", store.path)
    return [path for path in paths if Path(path).exists()]


def _erase(store: Store, entry: Entry, given: Sequence[Schema]) -> None:
    duplicates.remove(store, entry)
    files.forget_file(store, entry.hash)
    store.db.execute("DELETE FROM originals WHERE hash = ?", (entry.hash,))
    # Nothing tells which look-ups were this record's. A side effect loses its result, but is not repeated unasked.
    store.db.execute("DELETE FROM cache WHERE key NOT GLOB 'done:*' OR value = '{}'")
    store.db.execute("UPDATE cache SET value = ?", (to_json({"started": True}),))
    if entry.schema and entry.reading.layout:
        _erase_from_layout(store, entry, entry.schema, entry.reading.layout, given)


def _erase_from_layout(store: Store, entry: Entry, name: str, layout: str, given: Sequence[Schema]) -> None:
    """A layout keeps phrases and senders' names. One that holds a value of this record alone is learned anew."""
    siblings = "layout = ? AND +schema = ?"
    edits = f"record IN (SELECT id FROM records WHERE {siblings})"
    store.db.execute(f"UPDATE edits SET before = json_remove(before, '$.layout') WHERE {edits}", (layout, name))
    held = comparable(store.value("SELECT data FROM layouts WHERE schema = ? AND id = ?", name, layout), "text")
    shared = f"SELECT 1 FROM records WHERE {siblings} AND instr(fields, ?)"
    others = store.ids(siblings, layout, name)
    if others and not any(
        len(text := comparable(value, "text")) > 3
        and text in held
        and not store.value(shared, layout, name, to_json(value))
        for value in entry.reading.fields.values()
    ):
        return
    drop_layout(store, name, layout)
    teachers = [*others[:_TEACHERS], *store.ids(f"{siblings} AND fixed != '{{}}'", layout, name)]
    registry, learned = Registry(store, [name]), None
    with suppress(UsageError):  # Without the schema's code, the next documents teach it.
        for other in filter(None, map(store.entry, dict.fromkeys(teachers))):
            if not other.rejected and (document := store.document(other.id)):
                other.reading.layout = learned
                registry.learn(other, document, stored_schema(store, name, given))
                learned = other.reading.layout
    store.db.execute(f"UPDATE records SET layout = ? WHERE {siblings}", (learned, layout, name))


def _erase_from_logs(out: Path, entries: list[Entry]) -> None:
    marks = {mark for entry in entries for mark in (entry.id, f" {entry.name} ")}
    for path in (out / LOGS).glob("*.log"):
        lines = path.read_text(encoding="utf-8", errors="replace").splitlines(keepends=True)
        kept = [line for line in lines if not any(mark in line for mark in marks)]
        if len(kept) < len(lines):
            path.write_text("".join(kept), encoding="utf-8")
