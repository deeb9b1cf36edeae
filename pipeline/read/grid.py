"""A table as text whose columns line up, so that its cells get boxes as if it were printed."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, zip_longest

from pipeline.read.lines import clean
from pipeline.read.text import width

GAP = 3
# Longer text is wrapped, or one essay in a cell would pad every row of the table.
_WIDEST = 240


def table(rows: Iterable[Iterable[str]]) -> str:
    """For cells that hold plain values, in which a run of spaces means no more than one."""
    return spanned_table([(squeezed(text), column, 1) for column, text in enumerate(row) if text] for row in rows)


def spanned_table(rows: Iterable[Iterable[tuple[str, int, int]]]) -> str:
    """Each cell is its text, its first column and how many columns it covers. The text may be a table itself."""
    grid = [[(lines, column, span) for text, column, span in row if (lines := _lines(text))] for row in rows]
    needs: dict[tuple[int, int], int] = defaultdict(int)
    for row in grid:
        for lines, column, span in row:
            needs[span, column] = max(needs[span, column], GAP + max(map(width, lines)))
    widths = [0] * max((column + span for span, column in needs), default=0)
    for (span, column), need in sorted(needs.items()):
        widths[column] += max(0, need - sum(widths[column : column + span]))
    starts = [0, *accumulate(widths)]

    printed = []
    for row in grid:
        for texts in zip_longest(*(lines for lines, _, _ in row), fillvalue="") if row else [()]:
            line, end = "", 0
            for text, (_, column, _) in zip(texts, row, strict=True):
                line += " " * (starts[column] - end) + text
                end = starts[column] + width(text)
            printed.append(line.rstrip())
    return "\n".join(printed)


def squeezed(text: str) -> str:
    return "\n".join([" ".join(line.split()) for line in text.splitlines()])


def _lines(text: str) -> list[str]:
    lines = [line.rstrip() for line in clean(text).expandtabs().splitlines() if line.strip()]
    return [piece for line in lines for piece in (textwrap.wrap(line, _WIDEST) if len(line) > _WIDEST else [line])]
