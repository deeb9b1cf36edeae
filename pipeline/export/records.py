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

    written, faults = [], []
    with Dataset(_stem(schema.name), schema, enriched) as dataset:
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


def record_files(schema: Schema, settings: Settings) -> list[str]:
    """The names that `write_records` will write."""
    from pipeline.export.dataset import Dataset
    from pipeline.export.formats import FORMATS

    dataset = Dataset(_stem(schema.name), schema, {})
    return [name for format in settings.formats for name, _ in FORMATS[format](dataset, settings)]


def _stem(name: str) -> str:
    return f"{name}_records" if name.casefold() == "queue" else name
