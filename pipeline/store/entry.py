"""A record with all that the store knows of it."""

import hashlib
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pipeline.record import Mail, Reading, Status


def fingerprint(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:16]


class File(NamedTuple):
    path: str
    """Absolute."""
    source: str
    """From the folder that was given, with forward slashes."""
    size: int
    mtime: int
    """In nanoseconds. -1 for a file that was not opened, so that each run looks at it again."""


@dataclass
class Entry:
    hash: str
    part: str
    pages: list[int]
    path: str
    source: str
    id: str = ""
    schema: str | None = None
    version: str | None = None
    """Of the schema."""
    context: str | None = None
    """Stands for the schemas and settings that it was last read with."""
    verdict: Status = "retry"
    """Its state when taken alone. `status` is that, unless it meets another record's key."""
    status: Status = "retry"
    revision: int = 0
    """Counts its savings. 0 until the first."""
    stale: bool = False
    """Its layout changed after it was read."""
    rejected: bool = False
    not_duplicate: bool = False
    confirmed_duplicate: bool = False
    """A person said that it repeats the record that has its key, although they differ."""
    digest: str | None = None
    """Of its Document, by which the same attachment is known in two mails."""
    sender: str | None = None
    """The same for all records of one sender, however its name is spelled."""
    key: str | None = None
    whole_key: str | None = None
    duplicate_of: str | None = None
    clash: str | None = None
    """The record that has the same key, but is not the same document."""
    clash_cause: str | None = None
    replaced_by: str | None = None
    """The record of the corrected file that was saved over its own."""
    enriched_by: str | None = None
    enriched: dict[str, Any] = field(default_factory=dict)
    tried: list[str] = field(default_factory=list)
    """The further attempts that were made."""
    fixed: dict[str, Any] = field(default_factory=dict)
    """People's values, by path."""
    released: list[str] = field(default_factory=list)
    """The keys of the holds and objections that people have released."""
    mail: Mail | None = None
    reading: Reading = field(default_factory=Reading)

    def __post_init__(self) -> None:
        if not self.id:  # It starts with a letter, so that no spreadsheet takes it for a number.
            code = fingerprint(self.hash, self.part, self.pages)
            self.id = "abcdef"[int(code, 16) % 6] + code[1:]

    @property
    def name(self) -> str:
        """The source of its file, without the part."""
        return self.source.removesuffix(f"/{self.part}") if self.part else self.source

    @property
    def edited(self) -> bool:
        return bool(self.fixed or self.released or self.rejected or self.not_duplicate or self.confirmed_duplicate)
