"""Compare records with a file of true values."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from rapidfuzz import fuzz

from pipeline.record import Record
from pipeline.run.process.differences import comparable
from pipeline.schema import Field, Schema

_FIRST_LINE = 8
"""A label of this many characters may be the first line of a longer value. A shorter one would match by chance."""
_CONTAINED = 0.6
"""The share of a text that a part must cover, as a name does without its legal form."""
_ALIKE = 90
"""Of 100. OCR slips in about one letter in ten."""


@dataclass
class Score:
    documents: int = 0
    accepted: int = 0
    """Duplicates count as accepted."""
    accepted_wrong: int = 0
    """Accepted, with a labelled value or list wrong or missing."""
    no_model: int = 0
    labelled: Counter[str] = field(default_factory=Counter)
    right: Counter[str] = field(default_factory=Counter)
    """By field. A list counts its items."""
    extra: Counter[str] = field(default_factory=Counter)
    """For each list, the items found that match no label."""
    misses: list[dict[str, Any]] = field(default_factory=list)
    unscored: list[str] = field(default_factory=list)
    """Labelled fields that no schema has."""

    @property
    def accuracy(self) -> float:
        """Over the fields that are not lists."""
        names = [name for name in self.labelled if name not in self.extra]
        return sum(self.right[name] for name in names) / max(sum(self.labelled[name] for name in names), 1)

    def of(self, name: str) -> float:
        """The share that is right; for a list, the F1 of its items."""
        right, labelled = self.right[name], self.labelled[name]
        total = labelled + right + self.extra[name] if name in self.extra else 2 * labelled
        return 2 * right / total if total else 1.0


def same(field: Field, got: Any, want: Any) -> bool:
    """Numbers by value, codes without case and punctuation, and text loosely: a label may be only its first line."""
    if got is None or want is None:
        return got is want
    if field.item:
        return isinstance(want, list) and len(got) == len(want) == _matches(field.item, got, want)
    if field.children:
        known = {child.name: child for child in field.children}
        return isinstance(want, dict) and all(same(known[k], got.get(k), v) for k, v in want.items() if k in known)
    a, b = comparable(got, field.kind), comparable(want, field.kind)
    return a == b or (field.kind == "text" and bool(a and b) and _same_text(a, b))


def _same_text(got: str, want: str) -> bool:
    if got.startswith(want) and len(want) >= _FIRST_LINE and not got[len(want)].isdigit():
        return True
    if list(filter(str.isdigit, got)) != list(filter(str.isdigit, want)):
        return False
    short, long = sorted((got, want), key=len)
    return (len(short) >= _CONTAINED * len(long) and short in long) or fuzz.ratio(got, want) >= _ALIKE


def score(truth: Iterable[Mapping[str, Any]], records: Iterable[Record], schemas: Sequence[Schema]) -> Score:
    """A line of the truth goes with the record whose source it names, else with one of the same file stem."""
    found: dict[str, list[Record]] = defaultdict(list)
    stems: dict[str, list[Record]] = defaultdict(list)
    for each in sorted(records, key=lambda record: record.schema is None):
        path = PurePosixPath(each.source)
        for holder in (path, *path.parents):  # A mail is named by its own file.
            found[str(holder)].append(each)
        stems[path.stem].append(each)
    result = Score()
    for row in truth:
        record = next(iter(found[row["file"]] or stems[PurePosixPath(row["file"]).stem]), None)
        _score_document(result, row, record, schemas)
    return result


def _score_document(result: Score, row: Mapping[str, Any], record: Record | None, schemas: Sequence[Schema]) -> None:
    columns, wrong = _columns(record, schemas), False
    fields, status = (record.reading.fields, record.status) if record else ({}, "missing")
    for name, want in row["fields"].items():
        if name not in columns:
            result.unscored += [] if name in result.unscored else [name]
        elif not _score_field(result, columns[name], fields, want):
            wrong = True
            miss = {"file": row["file"], "status": status, "field": name, "got": fields.get(name), "want": want}
            result.misses.append(miss)
    result.documents += 1
    if record and status in ("accepted", "duplicate"):
        result.accepted += 1
        result.accepted_wrong += wrong
        result.no_model += not record.reading.model_calls


def _columns(record: Record | None, schemas: Sequence[Schema]) -> dict[str, Field]:
    """Where schemas share a name, the record's own schema has the say."""
    ordered = sorted(schemas, key=lambda schema: not record or schema.name != record.schema)
    return {column.path: column for schema in reversed(ordered) for column in schema.columns}


def _score_field(result: Score, column: Field, fields: Mapping[str, Any], want: Any) -> bool:
    """Whether it is right."""
    name, got = column.path, fields.get(column.path)
    if column.item:
        got, want = got or [], want or []
        hits = _matches(column.item, got, want)
        result.labelled[name] += len(want)
        result.right[name] += hits
        result.extra[name] += len(got) - hits
        return hits == len(want) == len(got)
    right = bool(fields) and same(column, got, want)
    result.labelled[name] += 1
    result.right[name] += right
    return right


def _matches(item: Field, got: list[Any], want: list[Any]) -> int:
    left = list(got)
    for wanted in want:
        if (index := next((i for i, each in enumerate(left) if same(item, each, wanted)), None)) is not None:
            del left[index]
    return len(got) - len(left)
