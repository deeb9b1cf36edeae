"""Find the document that each row of known values speaks of, and each value on its pages."""

import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path, PurePosixPath
from typing import Any

from pipeline import values
from pipeline.document import Document
from pipeline.errors import UnreadableError
from pipeline.extract.index.spans import DocumentIndex
from pipeline.extract.validation import flatten
from pipeline.extract.witnesses.corrections import revive
from pipeline.read import Part
from pipeline.run.executors.prefetch import Reader
from pipeline.run.ingest import scan
from pipeline.run.learn.examples import teachable
from pipeline.run.learn.truth import TruthRow
from pipeline.run.process.stages import split_stack
from pipeline.schema import Field, Schema
from pipeline.settings import Settings
from pipeline.store import Entry, File, files

_AHEAD = 8


@dataclass
class LabelledDocument:
    """A document with the values that are known for it."""

    id: str
    source: str
    sender: str
    document: Document
    values: dict[str, Any]
    """By path."""
    missing: list[str] = field(default_factory=list)
    """The paths of those that its pages do not print."""
    printed: int = 0
    """How many of them its pages do print."""


def _folded(name: str) -> PurePosixPath:
    return PurePosixPath(unicodedata.normalize("NFC", name).casefold())


class FileFinder:
    """Knows a file by its path within the folder, else by its name, else by that without the extension."""

    def __init__(self, root: Path, out: Path) -> None:
        self._named: dict[str, list[File]] = defaultdict(list)
        for file in scan.scan(root, out):
            for name in {_folded(file.source).name, _folded(file.source).stem}:
                self._named[name].append(file)

    def find(self, name: str) -> list[File]:
        """The files that fit best. The name may be of a part within one, as `mail.eml/a.pdf` is."""
        wanted = _folded(name)
        for path in (wanted, *wanted.parents):
            named = [file for file in self._named.get(path.name, ()) if path is wanted or path.suffix]
            exact = [file for file in named if _folded(file.source) == path]
            within = [file for file in named if f"/{path}".endswith(f"/{_folded(file.source)}")]
            deepest = sorted(within, key=lambda file: -len(file.source))[:1]
            bare = [file for file in named if _folded(file.source).with_suffix("") == path]
            if found := exact or deepest or bare or named:
                return found
        return self._named.get(wanted.stem, [])

    def source(self, name: str) -> str:
        """The name as a record has it. One that is of a part, or fits no single file, stays as it is."""
        found = self.find(name)
        return found[0].source if len(found) == 1 and _folded(found[0].source) not in _folded(name).parents else name


class TruthMatcher:
    def __init__(self, schema: Schema, settings: Settings, readers: Reader) -> None:
        self.schema, self.settings, self.readers = schema, settings, readers
        self.skipped: list[str] = []
        """A message for each row or value that teaches nothing."""

    def by_file(self, finder: FileFinder, rows: Iterable[TruthRow]) -> dict[File, list[TruthRow]]:
        found = defaultdict(list)
        for row in rows:
            match finder.find(row.file):
                case [file]:
                    found[file].append(row)
                case []:
                    self.skipped.append(f"{row.file} is not in the folder.")
                case [first, second, *_]:
                    self.skipped.append(f"{row.file} may be {first.source} or {second.source}. Give it in full.")
        return found

    def match(self, wanted: Iterable[tuple[File, list[TruthRow]]]) -> Iterator[LabelledDocument]:
        """The next files are read in another process meanwhile."""
        ahead: deque[tuple[File, list[TruthRow], str, Future[list[Part]]]] = deque()
        for file, rows in wanted:
            try:
                if (data := scan.load(file, self.settings.max_bytes)) is None:
                    raise UnreadableError(f"{file.source} was moved or changed while it was read.")
                ahead.append((file, rows, files.hash_of(data), self.readers.submit(data, file.source)))
            except UnreadableError as error:
                self.skipped.append(str(error))
            if len(ahead) > _AHEAD:
                yield from self._match(*ahead.popleft())
        for each in ahead:
            yield from self._match(*each)

    def _match(
        self, file: File, rows: list[TruthRow], hash: str, parts: Future[list[Part]]
    ) -> Iterator[LabelledDocument]:
        """In a stack, a mail or an archive, a row goes with the document that prints most of its values."""
        if not (documents := self._documents(file, hash, parts.result())):
            self.skipped.append(parts.result()[0].error or f"{file.source} has no pages to learn from.")
            return
        for row in rows:
            named = [each for each in documents if _folded(each[0].source) == _folded(row.file)]
            known = max((self._located(row, *each) for each in named or documents), key=lambda each: each.printed)
            if len(known.missing) > known.printed + 1:
                self.skipped.append(f"{known.source} prints few of its row's values. Is the row for another file?")
            else:
                yield known

    def merged(self, found: Iterable[LabelledDocument]) -> list[LabelledDocument]:
        """One for each document. A value on which its rows disagree is left out."""
        first: dict[str, LabelledDocument] = {}
        disputed: dict[tuple[str, str], None] = {}
        for known in found:
            kept = first.setdefault(known.id, known)
            disputed |= {(kept.id, p): None for p, value in known.values.items() if kept.values.get(p, value) != value}
            kept.values, kept.missing = known.values | kept.values, list(dict.fromkeys(kept.missing + known.missing))
        for id, path in disputed:
            del first[id].values[path]
            self.skipped.append(f"The rows for {first[id].source} disagree on {path}, so it was left out.")
        return list(first.values())

    def _documents(self, file: File, hash: str, parts: list[Part]) -> list[tuple[Entry, Document]]:
        return [
            (Entry(hash, part.name, [page.number for page in each.pages], file.path, _source(file, part.name)), each)
            for part in parts
            if part.document and part.document.lines
            for each in split_stack(part.document, [self.schema])
        ]

    def _located(self, row: TruthRow, entry: Entry, document: Document) -> LabelledDocument:
        given = {field.path: value for field, value in teachable(self.schema, _by_path(self.schema, row.fields))}
        index = DocumentIndex(document, values.conventions(document.text, self.settings.locale))
        fields = [self.schema.fields[path] for path, value in given.items() if value is not None]
        printed = {f.path: _is_printed(index, f, given[f.path]) for f in fields if f.kind not in ("bool", "choice")}
        missing = [path for path, found in printed.items() if not found]
        return LabelledDocument(
            entry.id, entry.source, row.sender, document, given, missing, len(printed) - len(missing)
        )


def _source(file: File, part: str) -> str:
    return f"{file.source}/{part}" if part else file.source


def _by_path(schema: Schema, fields: Mapping[str, Any]) -> dict[str, Any]:
    """Only the values that are given."""
    return {path: value for path, value in flatten(schema.root, fields).items() if _is_given(fields, path)}


def _is_given(fields: Any, path: str) -> bool:
    name, _, rest = path.partition(".")
    return fields is None or (name in fields and (not rest or _is_given(fields[name], rest)))


def _is_printed(index: DocumentIndex, field: Field, stored: Any) -> bool:
    """An amount may be printed with a minus, and a name with a letter or two changed."""
    value, spans = revive(index, field, stored)
    if spans:
        return True
    if isinstance(value, Decimal):
        return bool(index.locate(field.kind, -value))
    return field.kind == "text" and not any(map(str.isdigit, value)) and index.nearest(value) is not None
