"""queue.csv: every record that did not become a row, and why."""

import codecs
import csv
import re
from collections.abc import Iterable
from pathlib import Path

from pipeline.export.atomic import replacing
from pipeline.export.dialect import FORMULA, NEGATIVE
from pipeline.record import Record
from pipeline.settings import Settings

QUEUED = ("review", "retry", "failed", "skipped")
"""The most pressing first."""


def write_queue(out: Path, records: Iterable[Record], settings: Settings) -> Path:
    path = out / "queue.csv"
    with replacing(path) as file:
        writer = csv.writer(codecs.getwriter("utf-8-sig")(file, "replace"), delimiter=settings.delimiter)
        writer.writerow(["record_id", "source", "pages", "schema", "status", "problems"])
        for record in records:
            if record.status in QUEUED:
                pages, problems = " ".join(map(str, record.pages)), " | ".join(record.reasons())
                writer.writerow(map(_text, [record.id, record.source, pages, record.schema, record.status, problems]))
    return path


def _text(text: str | None) -> str | None:
    return f"'{text}" if text and re.search(FORMULA, text) and not re.fullmatch(NEGATIVE, text) else text
