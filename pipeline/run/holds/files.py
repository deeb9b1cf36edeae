"""The files that holds read. When one changes, only the holds that would now get another answer are run again."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from pipeline.errors import RowmillError, UsageError
from pipeline.read.csv import rows_of
from pipeline.read.text import decode
from pipeline.run.process.differences import comparable
from pipeline.store import Store, holds
from pipeline.store.entry import fingerprint
from pipeline.store.files import hash_of
from pipeline.store.holds import FileQuery

Row = dict[str, str]


class DataFile:
    """A file as it was at one moment."""

    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        self.path, self.digest, self.text = path, hash_of(data), decode(data)
        self._indexes: dict[tuple[str, ...], dict[tuple[str, ...], list[Row]]] = {}

    def rows(self, equal: Row) -> list[Row]:
        """Those whose cells are these values, which are `comparable` already. An empty value matches nothing."""
        columns = tuple(equal)
        if columns not in self._indexes:
            index = defaultdict(list)
            for row in self._table(columns):
                index[tuple(comparable(row[column], "text") for column in columns)].append(row)
            self._indexes[columns] = index
        found = self._indexes[columns].get(tuple(equal.values()), []) if all(equal.values()) else []
        return [dict(row) for row in found]

    def question(self, asked: Row | None) -> FileQuery:
        answer = self.digest if asked is None else self.rows(asked)
        return FileQuery(fingerprint(str(self.path), asked, answer), str(self.path), self.digest, asked)

    def _table(self, columns: tuple[str, ...]) -> list[Row]:
        """The rows below the first that names these columns, as a title may stand above it."""
        lines = iter([cell.strip() for cell in line] for line in rows_of(self.text) if any(line))
        for line in lines:
            headings = ["_".join(cell.casefold().split()) for cell in line]
            if set(columns) <= set(headings):
                return [dict.fromkeys(headings, "") | dict(zip(headings, cells, strict=False)) for cells in lines]
        raise UsageError(f"{self.path} has no row of headings with {' and '.join(columns) or 'any column'}.")


class DataFiles:
    """Each file is parsed once for as long as it stays the same."""

    def __init__(self) -> None:
        self._open: dict[Path, tuple[tuple[int, int], DataFile]] = {}

    def get(self, path: Path) -> DataFile:
        if not path.is_file():
            raise UsageError(f"There is no file {path}.")
        stat = path.stat()
        stamp = stat.st_mtime_ns, stat.st_size
        if path not in self._open or self._open[path][0] != stamp:
            self._open[path] = stamp, DataFile(path)
        return self._open[path][1]

    def notice_changes(self, store: Store) -> None:
        """A file that cannot be read just now, as on a share that is away, changes nothing."""
        answered = defaultdict(list)
        for path, digest in holds.files_asked(store):
            answered[path].append(digest)
        for path, digests in answered.items():
            with suppress(OSError, RowmillError):
                file = self.get(Path(path))
                old = [q for digest in digests if digest != file.digest for q in holds.questions(store, path, digest)]
                if old:
                    outdated = [q.topic for q in old if file.question(q.asked).topic != q.topic]
                    holds.file_changed(store, path, file.digest, outdated)
