"""Remove records, or layouts, with all that OUT holds of them."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

from pipeline.errors import UsageError
from pipeline.run import duplicates, exports
from pipeline.run.library import drop_layout, mark_stale
from pipeline.run.options import Specs, load_schemas, opened
from pipeline.run.session import LOGS
from pipeline.store import Entry, Store, files

log = logging.getLogger(__name__)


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
                    _erase(store, entry)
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


def find_layout(store: Store, start: str) -> tuple[str, str]:
    """The schema and id of the layout whose id is, or starts with, what a person typed. `SCHEMA/ID` is exact."""
    query = "SELECT schema, id FROM layouts WHERE instr(id, ?) = 1 OR schema || '/' || id = ?"
    found: list[tuple[str, str]] = store.db.execute(query, (start, start)).fetchall()
    found = [row for row in found if row[1] == start] or found
    if not found:
        raise UsageError(f"There is no layout {start} in {store.out}. `rowmill layouts` shows the ids.")
    if len(found) > 1:
        raise UsageError(f"{len(found)} layouts start with {start}. Give one in full, as {'/'.join(found[0])}.")
    return found[0]


def forget_layout(store: Store, schema: str, layout: str) -> None:
    """The next run reads its records again."""
    with store.transaction():
        drop_layout(store, schema, layout)
        mark_stale(store, schema, layout)


def _erase(store: Store, entry: Entry) -> None:
    duplicates.remove(store, entry)
    files.forget_file(store, entry.hash)
    store.db.execute("DELETE FROM originals WHERE hash = ?", (entry.hash,))
    store.db.execute("DELETE FROM cache")  # Nothing tells which look-ups were this record's.
    layout = entry.reading.layout
    if entry.schema and layout and not store.ids("layout = ? AND +schema = ?", layout, entry.schema):
        drop_layout(store, entry.schema, layout)


def _erase_from_logs(out: Path, entries: list[Entry]) -> None:
    marks = {mark for entry in entries for mark in (entry.id, f" {entry.name} ")}
    for path in (out / LOGS).glob("*.log"):
        lines = path.read_text(encoding="utf-8", errors="replace").splitlines(keepends=True)
        kept = [line for line in lines if not any(mark in line for mark in marks)]
        if len(kept) < len(lines):
            path.write_text("".join(kept), encoding="utf-8")
