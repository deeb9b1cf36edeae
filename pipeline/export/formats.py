"""The formats of records. Each names its files, and says how to write each."""

import codecs
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from typing import BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from pipeline.export.dataset import Dataset
from pipeline.export.dialect import FORMULA, NEGATIVE
from pipeline.export.tables import FlatTable
from pipeline.export.types import NUMBER, scalar, typed
from pipeline.export.workbook import write_workbook
from pipeline.settings import Settings

Files = list[tuple[str, Callable[[BinaryIO], object]]]

FORMATS: dict[str, Callable[[Dataset, Settings], Files]] = {
    "parquet": lambda data, _: [(f"{data.name}.parquet", partial(_parquet, data))],
    "csv": lambda data, settings: [
        (f"{table.name}.csv", partial(_csv, data, table, settings.delimiter, settings.decimal_comma))
        for table in data.tables
    ],
    "jsonl": lambda data, _: [(f"{data.name}.jsonl", lambda file: file.writelines(data.lines()))],
    "xlsx": lambda data, _: [(f"{data.name}.xlsx", partial(write_workbook, data))],
}


def _parquet(data: Dataset, file: BinaryIO) -> None:
    columns = [typed(field, pl.col(field.name)).alias(field.name) for field in (*data.columns, data.unfit)]

    def batches(*_: object) -> Iterator[pl.DataFrame]:
        return (frame.select(columns) for frame in data.frames())

    try:
        register_io_source(batches, schema=data.empty().select(columns).schema).sink_parquet(file, row_group_size=16384)
    except pl.exceptions.ComputeError as error:  # How Polars reports a full disk here.
        raise OSError(str(error).rpartition("IO error: ")[2]) from error


def _csv(data: Dataset, table: FlatTable, separator: str, decimal_comma: bool, file: BinaryIO) -> None:
    cells = []
    for name, field in table.columns.items():
        text = pl.col(name)
        cell = pl.when(text.str.contains(FORMULA) & ~text.str.contains(NEGATIVE)).then("'" + text)
        if decimal_comma and scalar(field) in (Decimal, float):
            cell = cell.when(text.str.contains(NUMBER)).then(text.str.replace(".", ",", literal=True))  # type: ignore[assignment]
        cells.append(cell.otherwise(text).alias(name))
    write = partial(pl.DataFrame.write_csv, separator=separator, line_terminator="\r\n")
    file.write(codecs.BOM_UTF8 + write(table.rows(data.empty())).encode())  # Without the mark Excel garbles accents.
    for frame in data.frames():
        file.write(write(table.rows(frame).select(cells), include_header=False).encode())
