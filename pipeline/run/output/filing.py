"""Copy each accepted record's document to a path that is made from its fields.

No file is ever overwritten, and only `forget` deletes one: a copy may be the last that there is of its document.
"""

import logging
import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TypedDict

from pipeline.errors import UnreadableError, UsageError
from pipeline.export.atomic import not_written
from pipeline.export.filing_names import NameTemplate
from pipeline.export.target import Feed
from pipeline.permissions import file_mode, make_file, make_folder
from pipeline.read.excerpt import excerpt
from pipeline.read.parts import PartFinder
from pipeline.read.source import Limits
from pipeline.record import Record
from pipeline.schema import Schema
from pipeline.settings import Settings
from pipeline.store import Entry, Store, files
from pipeline.store.entry import fingerprint

log = logging.getLogger(__name__)

FILED = "filed"
"""The folder in OUT, unless `file_in` names another."""


class _Copy(TypedDict):
    wanted: str
    """Its path by the template, with no suffix."""
    path: str
    hash: str


class FilingTarget:
    """With `force` it looks at every record, and makes again the copies that are missing."""

    def __init__(self, store: Store, settings: Settings, *, force: bool) -> None:
        self._store, self._force, self._limits = store, force, Limits.of(settings)
        self._text, self._folder = settings.file_as or "", _folder(settings)
        self._template = NameTemplate(self._text)
        self._opened: dict[str, PartFinder] = {}
        """The last original, by its hash. An archive's thousand records follow each other."""

    def update(self, feed: Feed) -> list[Path]:
        store, state = self._store, fingerprint(self._text, str(self._folder))
        if lacking := self._template.lacking(_names(feed.schema, feed.enriched)):
            log.warning(
                "%s is not filed: it has no field %s, which --file-as names. %s", feed.name, lacking[0], _ADVICE
            )
            return []
        last = store.get(f"filing:{feed.name}", {})
        since = last["cursor"] if last.get("state") == state and not self._force else 0
        with feed.steady():
            cursor = feed.cursor()
            wanted = {record.id: self._wanted(record) for record in feed.records(since)}
        unfiled = [id for id, path in wanted.items() if not self._file(id, path)]
        with store.transaction():
            store.put(f"filing:{feed.name}", {"state": state, "cursor": cursor})
        if unfiled:
            log.warning("Not filed: %d of %s. Remove the cause, then run `rowmill export`.", len(unfiled), feed.name)
        return [self._folder] if self._folder.is_dir() else []

    def _wanted(self, record: Record) -> Path:
        own = {"record_id": record.id, "schema": record.schema}
        return self._folder / self._template.path(own | record.enriched | record.reading.fields)

    def _file(self, id: str, wanted: Path) -> bool:
        """False if the document is not to be had. A copy that a correction has outdated is moved to its new name."""
        copy: _Copy | None = self._store.get(f"filed:{id}")
        if copy and copy["wanted"] == str(wanted) and _is_there(copy):
            return True
        if (entry := self._store.entry(id)) is None:
            return True
        _refuse_inbox(self._folder, entry, self._store.out)
        try:
            earlier = _unchanged(copy)
            data, suffix = (earlier.read_bytes(), earlier.suffix) if earlier else self._document(entry)
            path = self._write(id, wanted, suffix, data)
            if earlier and not earlier.samefile(path):
                self._remove_outdated(earlier)
        except UnreadableError as error:
            log.warning("%s was not filed. %s", id, error)
            return False
        except OSError as error:
            raise not_written(f"A copy in {self._folder}", error) from error
        return True

    def _remove_outdated(self, path: Path) -> None:
        """A copy in a folder that the settings no longer name is the user's own file now."""
        if top := next(filter(path.is_relative_to, (self._folder, self._store.out.resolve())), None):
            _remove(path, top)

    def _document(self, entry: Entry) -> tuple[bytes, str]:
        if entry.hash not in self._opened:
            if (data := files.original(self._store, entry)) is None:
                raise UnreadableError(f"{entry.name} has been moved or changed since it was read.")
            self._opened = {entry.hash: PartFinder(data, entry.name, self._limits)}
        return excerpt(self._opened[entry.hash], entry.part, entry.pages)

    def _write(self, id: str, wanted: Path, suffix: str, data: bytes) -> Path:
        """The name is noted and then taken before the bytes go there, so an interruption leaves no second copy."""
        if not wanted.parent.resolve().is_relative_to(self._folder):
            raise UnreadableError(f"A link leads its folder out of {self._folder}.")
        make_folder(wanted.parent)
        noted: _Copy | None = self._store.get(f"filed:{id}")
        for number in count(1):
            path = wanted.with_name(f"{wanted.name}{f' ({number})' if number > 1 else ''}{suffix}")
            free = not (path.exists() or path.is_symlink())
            own = noted is not None and noted["path"] == str(path)
            if free or (own and path.is_file() and path.read_bytes() in (b"", data)):
                break
        with self._store.transaction():
            self._store.put(f"filed:{id}", _Copy(wanted=str(wanted), path=str(path), hash=files.hash_of(data)))
        path.touch(file_mode(path.parent), exist_ok=not free)
        _fill(path, path.with_name(f".{id}.tmp"), data)
        return path


_ADVICE = "Correct it, or give a field for each schema, as in {seller_name|merchant}."


def check_filing(settings: Settings, schemas: Sequence[Schema], inbox: Path) -> None:
    """Raises UsageError before any document is read, where no schema could be filed as asked."""
    if not settings.file_as:
        return
    _refuse_within(_folder(settings), inbox, settings.out)
    lacking = [NameTemplate(settings.file_as).lacking(_names(schema, ())) for schema in schemas]
    if all(lacking) and not settings.enrich:  # A look-up's columns are not known yet.
        raise UsageError(f"{schemas[0].name} has no field {lacking[0][0]}, which --file-as names. {_ADVICE}")


def forget_copy(store: Store, id: str) -> None:
    """Delete a record's copy if it is in OUT and as we made it. Any other is the user's own file now."""
    if copy := store.get(f"filed:{id}"):
        path, out = Path(copy["path"]).resolve(), store.out.resolve()
        if path.is_relative_to(out) and _unchanged(copy):
            _remove(path, out)
        elif path.exists():
            log.warning("Its filed copy %s is still there. Delete it if it must go too.", path)
        store.put(f"filed:{id}", None)


def _folder(settings: Settings) -> Path:
    return (settings.file_in or settings.out / FILED).resolve()


def _names(schema: Schema, enriched: Collection[str]) -> set[str]:
    leaves = (leaf for column in schema.columns for leaf in column.leaves)
    return {"record_id", "schema", *enriched, *(leaf.path for leaf in leaves if not leaf.item)}


def _refuse_inbox(folder: Path, entry: Entry, out: Path) -> None:
    _refuse_within(folder, Path(entry.path).parents[len(Path(entry.name).parts) - 1], out)


def _refuse_within(folder: Path, inbox: Path, out: Path) -> None:
    if folder.is_relative_to(inbox.resolve()) and not folder.is_relative_to(out.resolve()):
        raise UsageError(f"--file-in {folder} lies within {inbox}, so each copy would be read again. Give another.")


def _is_there(copy: _Copy) -> bool:
    """An empty file is a name that was taken just before an interruption."""
    return (path := Path(copy["path"])).is_file() and path.stat().st_size > 0


def _unchanged(copy: _Copy | None) -> Path | None:
    """Its path, unless someone has moved it or written on it."""
    if copy and _is_there(copy) and files.hash_of(Path(copy["path"]).read_bytes()) == copy["hash"]:
        return Path(copy["path"]).resolve()
    return None


def _fill(path: Path, draft: Path, data: bytes) -> None:
    """In one step. Unlike `replacing` it does not list the folder, which may hold many thousands of copies."""
    make_file(draft)
    with draft.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _remove(path: Path, top: Path) -> None:
    """With the folders that it leaves empty, which bear its fields' values."""
    path.unlink()
    with suppress(OSError):
        for folder in path.parents[: len(path.relative_to(top).parts) - 1]:
            folder.rmdir()
