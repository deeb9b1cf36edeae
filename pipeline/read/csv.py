"""CSV with commas, semicolons or tabs."""

import csv
import io
import re
from collections import Counter

from pipeline.document import Document
from pipeline.read.grid import table
from pipeline.read.source import Source
from pipeline.read.text import decode, from_text


def read(source: Source) -> Document:
    return from_text(table(rows_of(decode(source.data))))


def rows_of(text: str) -> list[list[str]]:
    if hint := re.match(r'"?sep=(.)"?\r?\n', text):  # Excel's own way to name the delimiter.
        delimiter, text = hint[1], text[hint.end() :]
    else:
        delimiter = max("\t;|,", key=lambda delimiter: _fit(text[:20_000], delimiter))
    return _rows(text, delimiter)


def _rows(text: str, delimiter: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True))


def _fit(sample: str, delimiter: str) -> int:
    """How many rows it splits. Commas inside numbers do not count, and csv.Sniffer gives up at a title row."""
    if delimiter == "," and re.search(r"[;\t]", sample):
        sample = re.sub(r"(?<=\d),(?=\d)", "", sample)
    lengths = Counter(len(row) for row in _rows(sample, delimiter) if len(row) > 1)
    return lengths.total() + max(lengths.values(), default=0)
