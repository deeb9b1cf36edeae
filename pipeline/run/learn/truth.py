"""Read a file of known values: JSON Lines, or a CSV file or workbook with a `file` column."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from pipeline.errors import UnreadableError, UsageError
from pipeline.extract.index.spans import squeeze
from pipeline.read import tables
from pipeline.read.text import decode
from pipeline.run.learn.typed_values import TypedValue, ValueReader
from pipeline.schema import Field, Schema
from pipeline.settings import Settings

_FILE_HEADINGS = ("file", "filename", "source")  # The last is what Rowmill's own exports call it.
_SENDER_HEADINGS = ("sender", "layout")
_ABSENT = ("null", "none", "-", "–", "—")


class TruthRow(NamedTuple):
    file: str
    fields: dict[str, Any]
    """As a record has them. One that is left out is not known, and None is absent."""
    sender: str
    """Empty unless the file names one."""


@dataclass
class Truth:
    rows: list[TruthRow] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    """A message for each value that was left out, as it is not of its field's type."""


def load_truth(path: Path, schemas: Sequence[Schema], settings: Settings) -> Truth:
    """Values are read as people type them. Raises UsageError where one could mean two things."""
    columns = {column.name: column for schema in reversed(schemas) for column in schema.columns}
    try:
        data = path.read_bytes()
        is_table = tables.is_workbook(data) or not _is_json(path, decode(data))
        found = list(_table_rows(path, data, columns, settings) if is_table else _json_rows(path, decode(data)))
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}. Name JSON Lines, CSV or a workbook.") from error
    except UnreadableError as error:
        raise UsageError(f"{path} {error}") from error
    if not found:
        raise UsageError(f"{path} is empty. Give it a line for each document.")
    cells = [cell for where, row in found for cell in _cells(where, row.fields, columns)]
    reader = ValueReader(cells, settings.locale, plain_numbers=not is_table or tables.is_workbook(data))
    unreadable = [message for cell in cells if (message := reader.convert(cell))]
    return Truth([row._replace(file=row.file.strip().replace("\\", "/")) for _, row in found], unreadable)


def _is_json(path: Path, text: str) -> bool:
    return path.suffix.lower() in (".jsonl", ".ndjson", ".json") or text.lstrip("\ufeff \t\r\n").startswith("{")


def _json_rows(path: Path, text: str) -> Iterator[tuple[str, TruthRow]]:
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if line := line.strip("\ufeff\x1a \t"):
            try:
                given = json.loads(line)
                sender = next((str(given[name]) for name in _SENDER_HEADINGS if given.get(name)), "")
                yield f"Line {number} of {path}", TruthRow(str(given["file"]), dict(given["fields"]), sender)
            except (ValueError, KeyError, TypeError, AttributeError):
                example = '{"file": "a.pdf", "fields": {…}}'
                raise UsageError(f"Line {number} of {path} must be like {example}.") from None


def _table_rows(
    path: Path, data: bytes, columns: Mapping[str, Field], settings: Settings
) -> Iterator[tuple[str, TruthRow]]:
    """From each sheet that has a `file` column. What stands above its headings is a title."""
    sheets, found = tables.read(data, settings), False
    for place, sheet in enumerate(sheets, 1):
        where = f"sheet {place} of {path}" if len(sheets) > 1 else str(path)
        top = next((number for number, cells in sheet.items() if _file_column(cells) is not None), None)
        if top is not None:
            found = True
            yield from _sheet_rows(where, {n: cells for n, cells in sheet.items() if n > top}, sheet[top], columns)
    if any(sheets) and not found:
        raise UsageError(f"{path} has no column named file. Add one that holds the name of each row's document.")


def _file_column(cells: tables.Cells) -> int | None:
    """A row of headings has at least one more."""
    headed = {squeeze(text): x for x, text in cells.items()} if len(cells) > 1 else {}
    return next((headed[name] for name in _FILE_HEADINGS if name in headed), None)


def _sheet_rows(
    where: str, sheet: tables.Rows, headings: tables.Cells, columns: Mapping[str, Field]
) -> Iterator[tuple[str, TruthRow]]:
    at = _file_column(headings) or 0
    paths = _paths(where, {x: text for x, text in headings.items() if x != at}, columns)
    senders = [x for name in _SENDER_HEADINGS for x, text in headings.items() if squeeze(text) == name]
    for number, cells in _naming_files(sheet, headings, at):
        sender = next((cells[x] for x in senders if x in cells), "")
        yield f"Row {number} of {where}", TruthRow(cells[at], _nested(cells, paths), sender)


def _nested(cells: tables.Cells, paths: Mapping[int, list[str]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for x in (x for x in paths if x in cells):
        *parents, name = paths[x]
        holder = fields
        for parent in parents:
            holder = holder.setdefault(parent, {})
        holder[name] = None if cells[x].casefold() in _ABSENT else cells[x]
    return fields


def _naming_files(sheet: tables.Rows, headings: tables.Cells, at: int) -> list[tuple[int, tables.Cells]]:
    """The rows that have a file in column `at`, with their numbers."""
    rows = [(number, cells) for number, cells in sheet.items() if at in cells and cells != headings and len(cells) > 1]
    if len(rows) > 1 and [cells for _, cells in rows if not PurePosixPath(cells[at]).suffix] == [rows[-1][1]]:
        rows.pop()  # The one row that names no file is the last: it holds the totals.
    return rows


def _paths_by_name(leaves: Sequence[Field]) -> dict[str, str]:
    """A field's own path outranks another field's label."""
    known = {squeeze(name): leaf.path for leaf in leaves for name in _names(leaf) if name}
    return known | {squeeze(leaf.path): leaf.path for leaf in leaves}


def _paths(where: str, headings: tables.Cells, columns: Mapping[str, Field]) -> dict[int, list[str]]:
    """The steps to each column's field: `Trade date` is `trade_date`. Other headings stay, to be named as unused."""
    leaves = [leaf for column in columns.values() for leaf in column.leaves if not leaf.item]
    known = _paths_by_name(leaves)
    places = defaultdict(list)
    for x, text in headings.items():
        places[known.get(squeeze(text))].append(x)
    others = places.pop(None, [])
    if not places:
        names = ", ".join(leaf.path for leaf in leaves)
        raise UsageError(f"No column of {where} is named for a field. Give them these headings: {names}.")
    if twice := next((path for path, xs in places.items() if len(xs) > 1), None):
        raise UsageError(f"Two columns of {where} are named {twice}. Rename or remove one.")
    unused = {x: [f"column {headings[x]}"] for x in others if squeeze(headings[x]) not in _SENDER_HEADINGS}
    return {xs[0]: str(path).split(".") for path, xs in places.items()} | unused


def _names(leaf: Field) -> Iterable[str | None]:
    return (leaf.info.alias, leaf.info.title) if leaf.info else ()


def _cells(where: str, holder: dict[str, Any], known: Mapping[str, Field]) -> Iterator[TypedValue]:
    """Each single value, within nested objects and lists too."""
    for name, value in holder.items():
        if (column := known.get(name)) is None:
            continue
        inner = column.item or column
        for each in value if column.item and isinstance(value, list) else [value]:
            if isinstance(each, dict):
                yield from _cells(where, each, {child.name: child for child in inner.children})
        if isinstance(value, str | int | float) and not (column.item or column.children):
            yield TypedValue(where, column, holder)
