"""Which lines say what a transaction was."""

from pipeline.document import Document
from pipeline.extract.witnesses.tables.ledger.captions import caption
from pipeline.extract.witnesses.tables.ledger.lines import LedgerLine
from pipeline.extract.witnesses.tables.ledger.patterns import LONGEST_ROW, Posting

GAP = 0.95
"""Heights of a line. So much space ends a row."""
OUTDENT = 0.01
"""Of the page's width. A line that starts this much left of a row's text is no part of it."""


def extents(document: Document, lines: list[LedgerLine], rows: list[Posting], stops: set[int]) -> list[list[int]]:
    """The lines of each row. Its text goes on under its amount, unless the amount is on a row's last line.

    Where no row or balance follows closely, what does follow may be a footer, so it gets no more than other rows have.
    """
    stops = stops | {line.index for row in rows for line in (row.line, row.dated)}
    amount_last = any(row.line.index > row.dated.index and row.dated.worded and not row.carried for row in rows)
    if amount_last and all(row.line.worded for row in rows):
        return [[*_run(document, lines, row.line.index, -1, stops)[0][::-1], *_own(row)] for row in rows]
    runs = [_run(document, lines, max(_own(row)), 1, stops) for row in rows]
    usual = max((len(run) for run, closed in runs if closed), default=0)
    return [_own(row) + (run if closed else run[:usual]) for row, (run, closed) in zip(rows, runs, strict=True)]


def _own(row: Posting) -> list[int]:
    if row.carried or (row.dated.index < row.line.index and not row.dated.worded and row.line.worded):
        return [row.line.index]
    first, last = sorted((row.line.index, row.dated.index))
    return list(range(first, last + 1))


def _run(document: Document, lines: list[LedgerLine], start: int, step: int, stops: set[int]) -> tuple[list[int], bool]:
    """The lines that go on from one, up or down, and whether something shows that the row ends there."""
    run: list[int] = []
    margin = _text_margin(document, lines[start])
    for index in range(start + step, start + step * LONGEST_ROW, step):
        if not 0 <= index < len(lines) or document.lines[index].page != document.lines[start].page:
            break
        named = any(figure.caption and not figure.nearby for figure in lines[index].figures)
        named = named or caption(lines[index].text) in ("opening", "closing")
        outdented = not lines[index].leads and document.lines[index].cells[0].box.left < margin - OUTDENT
        if index in stops or named or outdented or _is_apart(document, *sorted((index, index - step))):
            return run, True
        run.append(index)
    return run, False


def _text_margin(document: Document, line: LedgerLine) -> float:
    """Where a row's text starts, if it has a column of its own."""
    cells = document.lines[line.index].cells
    worded = [cell for cell in cells if line.phrases and cell.text.startswith(line.phrases[0][2][:8])]
    return worded[0].box.left if worded else 0.0


def _is_apart(document: Document, above: int, below: int) -> bool:
    upper, lower = document.lines[above].cells[0].box, document.lines[below].cells[0].box
    return lower.top - upper.bottom > GAP * (upper.bottom - upper.top)
