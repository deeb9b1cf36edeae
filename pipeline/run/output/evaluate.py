"""Compare records with a file of true values."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from rapidfuzz import fuzz

from pipeline.errors import UsageError
from pipeline.record import Record
from pipeline.run.process.duplicates import comparable
from pipeline.schema import Field, Schema


@dataclass
class Score:
    documents: int = 0
    accepted: int = 0
    """Duplicates count as accepted."""
    accepted_wrong: int = 0
    """Accepted, with a labelled field outside the lists wrong or missing."""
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


def load_truth(path: Path) -> list[dict[str, Any]]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise UsageError(f"{path} cannot be read: {error}. Name a UTF-8 file of JSON Lines.") from error
    truth = []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                row = json.loads(line)
                truth.append({"file": str(row["file"]), "fields": dict(row["fields"])})
        except (ValueError, KeyError, TypeError):
            raise UsageError(f'Line {number} of {path} must be like {{"file": "a.pdf", "fields": {{…}}}}.') from None
    if not truth:
        raise UsageError(f"{path} is empty. Give it a line for each document.")
    return truth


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
    if a == b or field.kind != "text" or not (a and b):
        return a == b
    if a.startswith(b) and len(b) >= 8 and not a[len(b)].isdigit():
        return True
    if list(filter(str.isdigit, a)) != list(filter(str.isdigit, b)):
        return False
    short, long = sorted((a, b), key=len)
    return (len(short) >= 0.6 * len(long) and short in long) or fuzz.ratio(a, b) >= 90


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
        ordered = sorted(schemas, key=lambda schema: not record or schema.name != record.schema)
        columns = {column.path: column for schema in reversed(ordered) for column in schema.columns}
        fields, wrong = record.reading.fields if record else {}, False
        for name, want in row["fields"].items():
            if (column := columns.get(name)) is None:
                result.unscored += [] if name in result.unscored else [name]
                continue
            got = fields.get(name)
            if column.item:
                hits = _matches(column.item, got or [], want or [])
                result.labelled[name] += len(want or [])
                result.right[name] += hits
                result.extra[name] += len(got or []) - hits
                right = hits == len(want or []) == len(got or [])
            else:
                right = bool(fields) and same(column, got, want)
                result.labelled[name] += 1
                result.right[name] += right
                wrong |= not right
            if not right:
                status = record.status if record else "missing"
                result.misses.append({"file": row["file"], "status": status, "field": name, "got": got, "want": want})
        result.documents += 1
        if record and record.status in ("accepted", "duplicate"):
            result.accepted += 1
            result.accepted_wrong += wrong
            result.no_model += not record.reading.model_calls
    return result


def _matches(item: Field, got: list[Any], want: list[Any]) -> int:
    left = list(got)
    for wanted in want:
        if (index := next((i for i, each in enumerate(left) if same(item, each, wanted)), None)) is not None:
            del left[index]
    return len(got) - len(left)
