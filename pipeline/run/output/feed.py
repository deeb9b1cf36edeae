"""The store's side of `export.target.Feed`."""

import datetime as dt
import secrets
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from decimal import Decimal
from functools import cached_property

from pydantic import AwareDatetime

from pipeline.record import Problem, Record
from pipeline.schema import Schema
from pipeline.store import Store, changes

_TYPES = {kind.__name__: kind for kind in (str, bool, int, float, Decimal, dt.date, dt.datetime, dt.time)}
_MAIL: dict[str, type] = {"mail_sender": str, "mail_subject": str, "mail_date": AwareDatetime}
_HOW_KNOWN: dict[str, type] = {"confidence": float, "reviewed": bool, "warnings": str}


class StoreFeed:
    """`columns` gives the schema. It is called only if a target has something to write."""

    def __init__(self, store: Store, name: str, columns: Callable[[], Schema]) -> None:
        self._store, self.name, self._columns = store, name, columns

    @cached_property
    def schema(self) -> Schema:
        return self._columns()

    @property
    def enriched(self) -> Mapping[str, type]:
        stored = self._store.get(f"columns:{self.name}", {})
        looked_up = {column: _TYPES.get(kind, str) for column, kind in stored.items()}
        mail = {column: kind for column, kind in _MAIL.items() if column not in looked_up}
        return looked_up | mail | self._how_known()

    def _how_known(self) -> dict[str, type]:
        """These columns step aside for a look-up's."""
        taken = self._store.get(f"columns:{self.name}", {})
        return {f"_{column}" if column in taken else column: kind for column, kind in _HOW_KNOWN.items()}

    @property
    def origin(self) -> str:
        return str(self._store.get("origin"))

    def steady(self) -> AbstractContextManager[None]:
        return self._store.transaction(write=False)

    def cursor(self) -> int:
        return changes.cursor(self._store)

    def count(self) -> int:
        return changes.accepted(self._store, self.name)

    def records(self, since: int = 0) -> Iterable[Record]:
        how_known = self._how_known()
        for record in self._store.records(["accepted"], self.name, since=since):
            if mail := record.mail:
                record.enriched = {f"mail_{name}": value for name, value in mail.items()} | record.enriched
            warnings = " | ".join(_with_field(warning) for warning in record.reading.warnings) or None
            values = *changes.confidence_and_review(self._store, record.id), warnings
            record.enriched |= zip(how_known, values, strict=True)
            yield record

    def withdrawn(self, since: int) -> Iterable[str]:
        return (id for id, name in changes.withdrawn(self._store, since) if name == self.name)


def _with_field(warning: Problem) -> str:
    return f"{warning['field']}: {warning['message']}" if warning["field"] else warning["message"]


def keep_origin(store: Store) -> None:
    """Give the store the name by which a database knows it, if it has none."""
    with store.transaction():
        store.put("origin", store.get("origin") or secrets.token_hex(8))
