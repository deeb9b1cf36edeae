"""A grid's columns: by where its cells stand, or by their order where they do not line up."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from pipeline.extract.witnesses.tables.grid import Column, Grid
from pipeline.extract.witnesses.tables.pieces import Piece, cut
from pipeline.extract.witnesses.tables.regions import Regions
from pipeline.values import fold
from pipeline.values.base import DIGIT

_LAST = 999
"""Where cells do not line up, the place of the last figure in a line."""
_MOST_COLUMNS = 40


def arranged(sheet: Regions, grids: list[Grid]) -> list[Grid]:
    """Those that have rows, with their columns."""
    return [grid for grid in grids if _arrange(sheet, grid)]


def _arrange(sheet: Regions, grid: Grid) -> bool:
    rows: list[int] = []
    for line in grid.body:
        mark = "total" if sheet.breaks(line) else sheet.mark(line) if sheet.counts[line] < 3 else ""
        if len(rows) >= 24 or (rows and (mark == "total" or (not sheet.figures and sheet.gap(line - 1, line) > 2))):
            break
        if not mark and (sheet.counts[line] if sheet.figures else len(sheet.lines[line]) > 1):
            rows.append(line)
    if not rows:
        return False
    shapes = Counter(sheet.counts[line] for line in rows)
    grid.sample = sorted(rows, key=lambda r: (-shapes[sheet.counts[r]] * sheet.counts[r] ** 2, -len(sheet.lines[r])))
    grid.sample = [line for line in grid.sample if 2 * sheet.counts[line] >= sheet.counts[grid.sample[0]]][:12]
    cells = [sheet.document.lines[line].cells for line in grid.header[:1] + grid.sample]
    gaps = [b.box.left - a.box.right for line in cells for a, b in pairwise(line)]
    grid.ragged = not gaps or (sheet.is_typed(rows[0]) and (max(gaps) - min(gaps) < 1e-3 or _askew(sheet, grid)))
    (_by_order if grid.ragged else _by_place)(sheet, grid)
    grid.columns.sort(key=lambda column: column.left)
    for column in grid.columns:
        column.caption = fold(column.caption)
    return True


def _askew(sheet: Regions, grid: Grid) -> bool:
    """Typed by hand: each row has a piece for each heading, but they do not stand under them."""
    heads = sheet.lines[grid.header[0]] if len(grid.header) == 1 else []
    rows = [sheet.lines[line] for line in grid.sample]
    if len(heads) < 3 or any(len(row) != len(heads) for row in rows):
        return False
    return any(a.right <= b.left or b.right <= a.left for row in rows for a, b in zip(row, heads, strict=True))


def _by_place(sheet: Regions, grid: Grid) -> None:
    columns = grid.columns
    for line in dict.fromkeys(grid.sample + grid.body):
        seed = line in grid.sample
        for piece in _fitted(sheet, line, columns):
            free = [c for c in columns if not (seed and line in c.cells)]
            best = max(free, key=lambda c: _fit(c, piece), default=None)
            if best is None or _overlap(best, piece) < -0.004:
                if len(columns) >= _MOST_COLUMNS:
                    continue
                columns.append(best := Column(piece.left, piece.right))
            best.cells.setdefault(line, []).append(piece)
    filled = grid.filled or columns
    later = [c for c in columns if c not in filled]
    heads = [piece for line in grid.header for piece in sheet.lines[line]]
    loose = []
    for head in heads:
        under = [c for c in filled if _overlap(c, head) > 0] or [c for c in later if _overlap(c, head) > 0][:1]
        if not any(c in filled for c in under):
            loose.append(head)
        start, cell = head.start, sheet.document.lines[head.line].cells[head.cell]
        for word in head.text.split() if under else ():
            box = cell.slice(start, start + len(word))
            word_place = head._replace(left=box.left, right=box.right)
            max(under, key=lambda c: _overlap(c, word_place)).caption += f" {word}"
            start += len(word) + 1
    for column in filled:  # A heading set left or centred may not reach figures that are set right.
        if loose and not column.caption:
            head = max(loose, key=lambda h: _overlap(column, h))
            if max((c for c in filled if not c.caption), key=lambda c: _overlap(c, head)) is column:
                column.caption = " ".join(h.text for h in loose if h.left < head.right and head.left < h.right)
                loose.remove(head)


def _fitted(sheet: Regions, line: int, columns: list[Column]) -> Iterator[Piece]:
    """A row's pieces. One that runs on into a column where the row has nothing else is cut at its edge."""
    row = sheet.lines[line]
    for piece in row:
        crossed = [c for c in columns if _overlap(c, piece) > 0] if sheet.counts[line] and " " in piece.text else []
        if len(crossed) < 2:
            yield piece
            continue
        crossed = [c for c in crossed if sum(_overlap(c, other) > 0 for other in row) == 1]
        cell = sheet.document.lines[piece.line].cells[piece.cell]
        start = cell.text.rfind(piece.text, 0, piece.start + len(piece.text))
        starts, at = [start], start
        for before, word in pairwise(piece.text.split(" ")):
            at += len(before) + 1
            box = cell.slice(at, at + len(word))
            if any(
                abs(c.left - box.left) < 0.004 or (DIGIT.search(word) and abs(c.right - box.right) < 0.004)
                for c in crossed
            ):
                starts.append(at)
        yield from cut(
            sheet.document, piece.line, piece.cell, [*starts, start + len(piece.text) + 1], sheet.conventions
        )


def _by_order(sheet: Regions, grid: Grid) -> None:
    """Cells that do not line up are counted from the line's main phrase, and the last figure from the end."""
    heads = max((sheet.lines[line] for line in grid.header), key=len, default=[])
    columns: dict[int, Column] = {}
    for line in grid.body:
        row = sheet.lines[line]
        if not sheet.figures:
            places = list(range(len(row)))
        else:
            first = next((i for i, piece in enumerate(row) if piece.kind == "text"), 0)
            stop = next((i for i, piece in enumerate(row) if i > first and piece.kind != "text"), len(row))
            main = max(range(first, stop), key=lambda i: (min(sum(map(str.isalpha, row[i].text)), 5), i), default=0)
            places = [i - main for i in range(len(row))]
            if figures := [i for i, piece in enumerate(row) if i > main and DIGIT.search(piece.text)]:
                places[figures[-1]] = _LAST
        for place, piece in zip(places, row, strict=True):
            columns.setdefault(place, Column(place, place)).cells[line] = [piece]
    scores = [sheet.words.scores(head.text, True) for head in heads]
    named = [any(each.get(path, 0) > 0 for path in sheet.words.texts) for each in scores]
    main = 0
    if sheet.figures:
        before = (place for place, column in columns.items() if grid.sample[0] in column.cells)
        main = named.index(True) if any(named) else -min(0, *before)
    for index, head in enumerate(heads):
        place = _LAST if sheet.figures and head is heads[-1] else index - main
        if place in columns and len(heads) > 1:
            columns[place].caption = head.text
    grid.columns += columns.values()


def _overlap(column: Column, piece: Piece) -> float:
    """Negative when they are apart."""
    return min(column.right, piece.right) - max(column.left, piece.left)


def _fit(column: Column, piece: Piece) -> tuple[bool, float]:
    edge = min(abs(column.left - piece.left), abs(column.right - piece.right))
    return _overlap(column, piece) >= -0.004, -edge
