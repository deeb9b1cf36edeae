"""Text files, in which a Markdown table is read as the columns that it stands for."""

import re

from pipeline.document import Document
from pipeline.errors import UnreadableError
from pipeline.read.grid import table
from pipeline.read.source import EMPTY, Source
from pipeline.read.text import decode, from_text

_RULE = re.compile(r"\|?(:?-+:?\|)+(:?-+:?)?")  # The line under the headings, without its spaces.
_BAR = re.compile(r"(?<!\\)\|")


def read(source: Source) -> Document:
    document = from_text(with_tables_aligned(decode(source.data)))
    if not document.lines:
        raise UnreadableError(EMPTY)
    return document


def with_tables_aligned(text: str) -> str:
    lines = text.split("\n")
    done, start = [], 0
    while start < len(lines):
        end = _table_end(lines, start)
        done.append(table(map(_cells, [lines[start], *lines[start + 2 : end]])) if end else lines[start])
        start = end or start + 1
    return "\n".join(done)


def _table_end(lines: list[str], start: int) -> int | None:
    """Where the table ends whose headings are at `start`, if they are."""
    if not (_is_row(lines[start]) and start + 1 < len(lines) and _is_rule(lines[start + 1])):
        return None
    return next((at for at in range(start + 2, len(lines)) if not _is_row(lines[at])), len(lines))


def _is_row(line: str) -> bool:
    return "|" in line and "\f" not in line and not _is_rule(line)


def _is_rule(line: str) -> bool:
    return "|" in line and bool(_RULE.fullmatch("".join(line.split())))


def _cells(row: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in _BAR.split(row.strip().removeprefix("|"))]
