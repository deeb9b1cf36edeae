"""One schema's records, set aside on disk in batches so that each format can go through them in flat memory."""

import json
import struct
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

import orjson
import polars as pl

from pipeline.errors import SchemaError, StoreError
from pipeline.export.atomic import not_written
from pipeline.export.tables import flatten, free_name
from pipeline.export.types import as_text, fits, scalar
from pipeline.record import Record
from pipeline.schema import Field, Schema
from pipeline.schema.fields import examine

BATCH_BYTES = 4_000_000
_SIZE = struct.Struct("Q")
UNFIT = "unfit_values"
_ABOUT = {"record_id": str, "source": str, "pages": list[int], "model": str}


class Dataset:
    def __init__(self, name: str, schema: Schema, enriched: Mapping[str, Any]) -> None:
        self.name = name
        taken = {field.name.casefold() for field in schema.columns}
        self._about = [examine(kind, free_name(name, taken)) for name, kind in _ABOUT.items()]
        self._enriched = {name: _column(kind, free_name(name, taken)) for name, kind in enriched.items()}
        self._fields = [field.name for field in schema.columns]
        self.columns = (*self._about, *schema.columns, *self._enriched.values())
        self.tables = flatten(name, self.columns, keys=self._about[:2], pages=self._about[2])
        self.unfit = examine(str, free_name(UNFIT, taken))
        """In the formats with typed columns: as JSON, the values that theirs do not hold exactly."""
        self._text = {column.name: as_text(column) for column in self.columns}

    def __enter__(self) -> Self:
        try:
            self._spool = tempfile.TemporaryFile()  # It has no name, so even a killed run leaves nothing.
        except OSError as error:
            raise not_written(f"The working copy of {self.name}", error) from error
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # Closing flushes, and the disk may still be full.
            self._spool.close()

    def load(self, records: Iterable[Record]) -> None:
        names, batch = [column.name for column in self.columns], bytearray()
        for record in records:
            about = record.id, record.source, record.pages, record.reading.model
            values = *about, *map(record.reading.fields.get, self._fields), *map(record.enriched.get, self._enriched)
            batch += _line(dict(zip(names, values, strict=True)))
            if len(batch) >= BATCH_BYTES:
                self._keep(bytes(batch))
                batch.clear()
        if batch:
            self._keep(bytes(batch))

    def lines(self) -> Iterator[bytes]:
        """Each batch as JSON Lines."""
        return self._parts(0)

    def frames(self) -> Iterator[pl.DataFrame]:
        """Each batch with the schema's nesting and the column `unfit`, and every value as text."""
        return map(pl.read_ipc, self._parts(1))

    def empty(self) -> pl.DataFrame:
        return pl.DataFrame(schema={**self._text, self.unfit.name: pl.String})

    def _keep(self, lines: bytes) -> None:
        try:
            frame = pl.read_ndjson(lines, schema=self._text)
        except pl.exceptions.PolarsError as error:
            raise StoreError(
                f"Some {self.name} records no longer fit their schema. Run `rowmill extract` to read them again."
            ) from error
        frame = frame.with_columns(self._unfit_values(frame))
        try:
            for part in (lines, frame.write_ipc(None, compression="lz4").getvalue()):
                self._spool.write(_SIZE.pack(len(part)) + part)
            self._spool.flush()
        except OSError as error:
            raise not_written(f"The working copy of {self.name} in {tempfile.gettempdir()}", error) from error

    def _unfit_values(self, frame: pl.DataFrame) -> pl.Series:
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for table in self.tables:
            rows = table.rows(frame)
            typed = {name: f for name, f in table.columns.items() if scalar(f) is not str and name not in table.key}
            for fitting in rows.select(fits(field, pl.col(name)).alias(name) for name, field in typed.items()):
                for id, *positions, value in rows.filter(~fitting).select(*table.key, fitting.name).iter_rows():
                    place = [table.name, *positions] if positions else []
                    found[id][".".join([*place, fitting.name])] = value
        texts = [json.dumps(found[id], ensure_ascii=False) if id in found else None for id in frame.to_series()]
        return pl.Series(self.unfit.name, texts, pl.String)

    def _parts(self, which: int) -> Iterator[bytes]:
        self._spool.seek(0)
        while size := self._spool.read(_SIZE.size):
            lines = self._spool.read(*_SIZE.unpack(size))
            frame = self._spool.read(*_SIZE.unpack(self._spool.read(_SIZE.size)))
            yield (lines, frame)[which]


def _column(kind: Any, name: str) -> Field:
    """A tool may give a result that has no column type. It is kept as text."""
    try:
        return examine(kind, name)
    except SchemaError:
        return replace(examine(str), path=name)


def _line(row: dict[str, Any]) -> bytes:
    try:
        return orjson.dumps(row, default=str, option=orjson.OPT_APPEND_NEWLINE)
    except TypeError:  # An integer past 64 bits, or a file name that is not Unicode. JSON readers cope with neither.
        text = json.dumps(row, default=str, ensure_ascii=False).encode(errors="replace")
        return _line(json.loads(text, parse_int=lambda digits: digits if len(digits) > 18 else int(digits)))
