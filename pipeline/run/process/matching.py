"""How a record relates to the stored ones: it repeats one, replaces one, or resembles one too closely to let pass."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from functools import cached_property
from typing import Any, Literal, NamedTuple

from rapidfuzz.distance import Levenshtein

from pipeline import values
from pipeline.document import Document
from pipeline.problems import CLASHES
from pipeline.record import value_at
from pipeline.run.process import senders
from pipeline.run.process.differences import Changes, agree, by_path, comparable, in_words, other_rows
from pipeline.schema import Field, Schema
from pipeline.store import Entry, Store, keys
from pipeline.store.entry import fingerprint
from pipeline.store.packing import unpack
from pipeline.values import names

_MISREAD = str.maketrans("oil", "011")
_FIGURE = re.compile(r"\d+(?:[.,:/-]\d+)*")
_SERIAL = re.compile(r"\d:\d\d|\d{5}")
"""A time or a long number, which two purchases of the same things do not share."""
_HALF_A_YEAR = timedelta(days=183)
"""Within it, a number that comes again in the new year is more likely a corrected document's."""
_YEAR = re.compile(r"20[0-4]\d")
_KEYS = 2
"""Raise it when `set_keys` changes, so that stored records get their keys anew."""
_ROW = re.compile(r"\.\d+(?=\.|$)")


class Match(NamedTuple):
    other: Entry
    relation: Literal["repeats", "replaces", "clashes"]
    cause: str | None = None
    """Of a clash, in words."""


def key_part(fields: dict[str, Any], field: Field, path: str) -> str:
    """As `comparable`, but a break between digits counts: 1-11 is not 11-1, while A-17 is A17."""
    return _part(value_at(fields, path), field.kind)


def _part(value: Any, kind: str) -> str:
    if value is None or kind not in ("identifier", "text"):
        return comparable(value, kind)
    text = names.without_legal_form(str(value)) if kind == "text" else str(value)
    groups = re.split(r"(?<=\d)[\W_]+(?=\d)", unicodedata.normalize("NFKC", text))
    return "-".join(comparable(piece, kind) for piece in groups)


def set_keys(entry: Entry, schema: Schema | None) -> None:
    """`key` leaves out the sender, who is compared by identity. Without a number, the day and the amount stand in."""
    entry.key = entry.whole_key = None
    if schema is None:
        return
    fields, marker = entry.reading.fields, schema.key
    own, also = (_parts(fields, schema, marker.fields), _parts(fields, schema, marker.also)) if marker else ({}, {})
    if own and all(own.values()):
        number = {f: _lenient(part, f.kind) for f, part in own.items() if f.role != "sender"}
        priced = any(f.role == "amount" for f in also)
        entry.key = fingerprint(schema.name, [_serial(n, f.kind) if priced else n for f, n in number.items()])
        whole = fingerprint(schema.name, list(number.values()), list(also.values()))
        entry.whole_key = whole if all(also.values()) else None
    elif all(parts := [f and key_part(fields, f, f.path) for f in map(schema.role, ("sender", "date", "amount"))]):
        entry.key = fingerprint(schema.name, "no number", parts[1:])


def _parts(fields: dict[str, Any], schema: Schema, paths: Iterable[str]) -> dict[Field, str]:
    return {field: key_part(fields, field, path) for path in paths if (field := schema.field(path))}


def _lenient(part: str, kind: str) -> str:
    """A-017 and A-O17 meet A-17, so that a person is shown the difference."""
    if kind != "identifier":
        return part
    digits = re.sub(r"[oil]+(?=\d)|(?<=\d)[oil]+", lambda match: match[0].translate(_MISREAD), part)
    return re.sub(r"(?<!\d)0+(?=\d)", "", digits)


def _serial(number: str, kind: str) -> str:
    """Without its letters and its year, which a copy may leave out or move: INV-87, 87/2026 and 2026/87 are all 87."""
    digits = [group for group in re.findall(r"\d+", number) if not _YEAR.fullmatch(group)]
    return "-".join(digits) if digits and kind == "identifier" else number


def outline(schema: Schema) -> dict[str, Any]:
    """What comparing needs of a schema, whose code is not always at hand. Of a list, only the numbers count."""
    kinds = {path: field.kind for path, field in schema.core.fields.items() if not field.item}
    for path, field in schema.core.fields.items():
        cells = [leaf for leaf in field.item.leaves if leaf.kind in ("number", "integer")] if field.item else []
        kinds |= {f"{path}.{leaf.path}".rstrip("."): leaf.kind for leaf in cells}
    roles = {role: f.path for role in ("sender", "date", "deadline", "amount") if (f := schema.role(role))}
    return {"kinds": kinds, "roles": roles, "key": list(schema.key.fields if schema.key else ()), "keys": _KEYS}


class Matcher:
    """Compares one entry with the stored records. `packed` is its Document, where that is not stored yet."""

    def __init__(self, store: Store, entry: Entry, packed: bytes | None = None) -> None:
        self.store, self.entry, self.packed = store, entry, packed
        known = store.get(f"outline:{entry.schema}", {})
        self.kinds: dict[str, str] = known.get("kinds", {})
        self.roles: dict[str, str] = known.get("roles", {})
        self.key: list[str] = known.get("key", [])

    def matches(self) -> Iterator[Match]:
        """Those with an accepted record come first, the oldest first."""
        by_sender = self.roles.get("sender") in self.key or not self._numbered
        rivals = keys.rivals(self.store, self.entry, self._senders if by_sender else None)
        earlier = keys.earlier_versions(self.store, self.entry)
        for other in filter(None, map(self.store.entry, dict.fromkeys([*rivals, *earlier]))):
            match = self._by_key(other, by_sender) if other.id in rivals else None
            if self._saved_over(other) and not (match and match.relation == "repeats"):
                match = self._by_file(other) or match
            if match:
                yield match

    def _by_key(self, other: Entry, by_sender: bool) -> Match | None:
        changes = self._differences(other)
        if not self._numbered:
            return self._by_page(other, changes)
        if not self._same_number(other):
            return _clash(other, "number", changes) if self._renumbered_copy(other, changes) else None
        if self._numbering_restarted(other, changes):
            return None
        if by_sender and not self._same_sender(other):
            # Another name with the same number, day and amount is more often a renamed sender than chance.
            if any(self.kinds.get(path) == "tax_id" for path in changes) and self.roles["sender"] in changes:
                return None
        elif self.roles.get("sender") in self.key:
            changes.pop(self.roles["sender"], None)
        if changes or not self.entry.whole_key or self.entry.whole_key != other.whole_key:
            return _clash(other, "key", changes)
        return Match(other, "repeats")

    def _number(self, entry: Entry) -> list[str]:
        kinds = {path: self.kinds.get(path, "text") for path in self.key if path != self.roles.get("sender")}
        return [_lenient(_part(value_at(entry.reading.fields, path), kind), kind) for path, kind in kinds.items()]

    def _same_number(self, other: Entry) -> bool:
        return self.entry.key == other.key and self._number(self.entry) == self._number(other)

    def _renumbered_copy(self, other: Entry, changes: Changes) -> bool:
        """With the same serial number, it has the same sender, type, day and amount. A-17 and B-17 are two series."""
        ours, theirs = (re.sub(r"[\d-]", "", "".join(self._number(each))) for each in (self.entry, other))
        telling = self.roles.get("date"), self.roles.get("amount")
        differs = any(path in telling or self.kinds.get(path) == "choice" for path in changes)
        return self._same_sender(other) and not differs and (ours in theirs or theirs in ours)

    def _numbering_restarted(self, other: Entry, changes: Changes) -> bool:
        """Many senders count anew each year. A correction or a reminder repeats the total, an order or a row."""
        days = changes.get(self.roles.get("date", ""))
        if not (days and all(days) and self.roles.get("amount") in changes):
            return False
        old, new = (date.fromisoformat(day[:10]) for day in days)
        theirs = by_path(other.reading.fields)
        cited = (path for path, kind in self.kinds.items() if kind == "identifier" and path not in self.key)
        same_order = any(theirs.get(path) and self._values.get(path) and path not in changes for path in cited)
        apart = old.year != new.year and abs(new - old) > _HALF_A_YEAR
        return apart and not same_order and other_rows(self.entry.reading.fields, other.reading.fields)

    def _by_page(self, other: Entry, changes: Changes) -> Match | None:
        """With no number, the times and other figures on the page tell a second purchase from a second copy."""
        ours, theirs = self._document, self.store.document(other.id)
        if ours is None or theirs is None:
            return None
        changes.pop(self.roles.get("sender", ""), None)
        own, others = (set(_FIGURE.findall(document.text)) for document in (ours, theirs))
        if own <= others or others <= own:
            sure = not changes and any(map(_SERIAL.search, own & others))
            return Match(other, "repeats") if sure else _clash(other, "purchase", changes)
        apart = _other_times(ours, theirs) or (ours.exact and theirs.exact)
        return None if apart and not self._shares_a_number(other, changes) else _clash(other, "purchase", changes)

    def _by_file(self, other: Entry) -> Match | None:
        """A corrected file keeps its sender, its date, and its number or its amount. A scanner reuses names too."""
        changes = self._differences(other)
        if not self._same_sender(other) or not self._same_occasion(other, changes):
            return None
        changes.pop(self.roles.get("sender", ""), None)
        if self._numbered and not self._same_number(other) and self.roles.get("amount") in changes:
            return None
        grave = other.fixed or any(self.kinds.get(path) in ("iban", "choice") for path in changes)
        if self._numbered and not grave and (self._same_number(other) or self._only_renumbered(changes)):
            return Match(other, "replaces")
        return _clash(other, "file", changes)

    def _same_occasion(self, other: Entry, changes: Changes) -> bool:
        """It has the same date or, in a schema without one, mostly the same values."""
        if day := self.roles.get("date"):
            return day not in changes and self._values.get(day) is not None
        theirs = by_path(other.reading.fields)
        shared = [path for path in self.kinds if None not in (self._values.get(path), theirs.get(path))]
        return 2 * len(changes) < len(shared)

    def _only_renumbered(self, changes: Changes) -> bool:
        """Nothing differs but the number, and what repeats it, such as a payment reference."""
        numbers = [comparable(self._values.get(path), "text") for path in self.key if self.kinds.get(path) != "text"]
        changed = [comparable(new, "text") for _, new in changes.values()]
        return bool(changed) and all(any(number in value for number in numbers) for value in changed)

    def _shares_a_number(self, other: Entry, changes: Changes) -> bool:
        theirs = by_path(other.reading.fields)
        paths = [p for p, kind in self.kinds.items() if kind == "identifier" and self._values.get(p) and theirs.get(p)]
        return bool(paths) and changes.keys().isdisjoint(paths)

    def _differences(self, other: Entry) -> Changes:
        """A value that only one has is no difference, unless it is a new account or a new day to pay."""
        theirs, changes = by_path(other.reading.fields), {}
        for path, value in self._values.items():
            kind = self.kinds.get(_ROW.sub("", path))
            if value is None or kind is None or (kind in ("number", "integer") and self._doubts_amounts(other)):
                continue
            if (old := theirs.get(path)) is None:
                differs = kind == "iban" or path == self.roles.get("deadline")
            else:
                differs = not agree(old, value, kind)
            if differs and not any(agree(read, value, kind) for read in self._before_edits(other, path)):
                changes[path] = [old, value]
        return changes

    def _doubts_amounts(self, other: Entry) -> bool:
        """Its key and total match, and its sums do not add up: a bad copy of a good document."""
        failing = any(each.get("code") == "sum_fails" for each in self.entry.reading.problems)
        return failing and self.entry.whole_key is not None and self.entry.whole_key == other.whole_key

    def _before_edits(self, other: Entry, path: str) -> list[Any]:
        """What was read before a person changed it, which a copy of the document will read again."""
        edits = self.store.history(other.id) if path in other.fixed else []
        return [edit["changes"][path][0] for edit in edits if edit["changes"].get(path, [None])[0] is not None]

    def _same_sender(self, other: Entry) -> bool:
        return other.sender == self.entry.sender or other.sender in self._senders

    def _saved_over(self, other: Entry) -> bool:
        same_place = (other.path, other.part) == (self.entry.path, self.entry.part) and other.hash != self.entry.hash
        return same_place and keys.is_older(self.store, other, self.entry)

    @cached_property
    def _senders(self) -> list[str]:
        return senders.possible(self.store, self.entry)

    @cached_property
    def _values(self) -> dict[str, Any]:
        return by_path(self.entry.reading.fields)

    @cached_property
    def _numbered(self) -> bool:
        if not self.kinds:  # A store from before there were outlines has no other keys.
            return self.entry.key is not None
        return bool(self.key) and all(value_at(self.entry.reading.fields, path) is not None for path in self.key)

    @cached_property
    def _document(self) -> Document | None:
        return unpack(self.packed) if self.packed else self.store.document(self.entry.id)


def _clash(other: Entry, cause: str, changes: Changes) -> Match:
    return Match(other, "clashes", CLASHES[cause] + (f". Here {in_words(changes)}" if changes else ""))


def _other_times(one: Document, other: Document) -> bool:
    """Each prints a time that the other does not, even if OCR misread one digit."""
    first, second = (
        {f"{found.values[0]:%H%M}" for line in document.lines for found in values.find("time", line.text)}
        for document in (one, other)
    )
    return all(
        any(all(Levenshtein.distance(time, near) > 1 for near in theirs) for time in own)
        for own, theirs in ((first, second), (second, first))
    )
