"""The seam between the store and the places that are kept equal to its accepted records: files, a database, a filing.

A new kind of export is a class with `update`, and one line in `run.output.exports.targets`.
"""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

from pipeline.record import Record
from pipeline.schema import Schema


class Feed(Protocol):
    """One schema's accepted records, and what became of them after a cursor. 0 is the cursor before the first."""

    @property
    def name(self) -> str: ...

    @property
    def schema(self) -> Schema: ...

    @property
    def enriched(self) -> Mapping[str, Any]:
        """The types of the columns in each record's `enriched`: of its look-ups, its mail, and how it is known."""

    @property
    def origin(self) -> str:
        """Tells this store from any other, whose cursors mean something else."""

    def steady(self) -> AbstractContextManager[None]:
        """Within it, the answers below are of one moment."""

    def cursor(self) -> int: ...

    def count(self) -> int: ...

    def records(self, since: int = 0) -> Iterable[Record]:
        """Those that came or changed."""

    def withdrawn(self, since: int) -> Iterable[str]:
        """The ids of those that went."""


class Target(Protocol):
    def update(self, feed: Feed) -> list[Path]:
        """Catch up with the feed, and give the files to tell the user of. After an interruption, it is called again."""
