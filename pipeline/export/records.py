"""Write one schema's records in each format asked for."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pipeline.errors import StoreError
from pipeline.export.atomic import replacing
from pipeline.record import Record
from pipeline.schema import Schema
from pipeline.settings import Settings


def write_records(
    out: Path, schema: Schema, records: Iterable[Record], settings: Settings, enriched: Mapping[str, Any] = {}
) -> list[Path]:
    """Go through `records` once. A file that cannot be written does not stop the others; one error names them all."""
    from pipeline.export.dataset import Dataset
    from pipeline.export.formats import FORMATS

    stem = f"{schema.name}_records" if schema.name.casefold() == "queue" else schema.name
    written, faults = [], []
    with Dataset(stem, schema, enriched) as dataset:
        files = [file for name in dict.fromkeys(settings.formats) for file in FORMATS[name](dataset, settings)]
        dataset.load(records)
        for name, write in files:
            try:
                with replacing(out / name) as file:
                    write(file)
                written.append(out / name)
            except StoreError as error:
                faults.append(str(error))
    if faults:
        raise StoreError("\n".join(faults))
    return written
