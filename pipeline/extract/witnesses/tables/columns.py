"""A grid's columns: by where its cells stand, or by their order where they do not line up."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from pipeline.extract.witnesses.tables.grid import Column, Grid
from pipeline.extract.witnesses.tables.pieces import Piece, cut
from pipeline.extract.witnesses.tables.regions import FULL_ROW, Regions
from pipeline.values import fold
from pipeline.values.base import DIGIT

_DECIMALS = re.compile(r"\d[.,]\d")

LAST_PLACE = 999
"""Where cells do not line up, the place of the last figure in a line."""
MOST_COLUMNS = 40
"""No table has more, and scattered words would otherwise make one each."""
# Enough rows to show a table's usual shape, at a cost that does not grow with its length.
ROWS_LOOKED_AT = 24
ROWS_SAMPLED = 12
END_GAP = 2
"""Heights of a line. So much space ends a table that has no figures."""
ALIGNED = 0.004
"""Of the page's width, about half a letter: edges this near are one edge."""
EQUAL_GAPS = 1e-3
"""Of the page's width. Gaps that differ by less were typed as separators, and align nothing."""
PHRASE_LETTERS = 5
"""With this many letters a piece is a phrase, and not a code or a unit."""


def arranged(regions: Regions, grids: list[Grid]) -> list[Grid]:
    """Those that have rows, with their columns."""
    return [grid for grid in grids if _arrange(regions, grid)]


def _arrange(regions: Regions, grid: Grid) -> bool:
    rows = _first_rows(regions, grid)
    if not rows:
        return False
    grid.sample = _typical(regions, rows)
    grid.ragged = _ragged(regions, grid, regions.is_typed(rows[0]))
    if grid.ragged:
        _by_order(regions, grid)
    else:
        _by_place(regions, grid)
        _caption_by_place(regions, grid)
    grid.columns.sort(key=lambda column: column.left)
    for column in grid.columns:
        column.caption = fold(column.caption)
    return True


def _first_rows(regions: Regions, grid: Grid) -> list[int]:
    """The lines that may be rows, down to the first total."""
    rows: list[int] = []
    for line in grid.body:
        mark = regions.mark(line) if regions.counts[line] < FULL_ROW else ""
        if regions.breaks(line):
            mark = "total"
        ends = mark == "total" or (not regions.figures and regions.gap(line - 1, line) > END_GAP)
        if len(rows) >= ROWS_LOOKED_AT or (rows and ends):
            break
        if not mark and (regions.counts[line] if regions.figures else len(regions.lines[line]) > 1):
            rows.append(line)
    return rows


def _typical(regions: Regions, rows: list[int]) -> list[int]:
    """The rows with the usual count of numbers first, a high count weighing more, and none with under half of it."""
    counts = regions.counts
    shapes = Counter(counts[line] for line in rows)
    ranked = sorted(rows, key=lambda line: (-shapes[counts[line]] * counts[line] ** 2, -len(regions.lines[line])))
    return [line for line in ranked if 2 * counts[line] >= counts[ranked[0]]][:ROWS_SAMPLED]


def _ragged(regions: Regions, grid: Grid, typed: bool) -> bool:
    cells = [regions.document.lines[line].cells for line in grid.header[:1] + grid.sample]
    gaps = [b.box.left - a.box.right for line in cells for a, b in pairwise(line)]
    return not gaps or (typed and (max(gaps) - min(gaps) < EQUAL_GAPS or _askew(regions, grid)))


def _askew(regions: Regions, grid: Grid) -> bool:
    """Typed by hand: each row has a piece for each heading, but they do not stand under them."""
    heads = regions.lines[grid.header[0]] if len(grid.header) == 1 else []
    rows = [regions.lines[line] for line in grid.sample]
    if len(heads) < FULL_ROW or any(len(row) != len(heads) for row in rows):
        return False
    return any(a.right <= b.left or b.right <= a.left for row in rows for a, b in zip(row, heads, strict=True))


def _by_place(regions: Regions, grid: Grid) -> None:
    """Put each piece in the column that it stands in. The sampled rows go first, and give no column two pieces."""
    columns = grid.columns
    for line in dict.fromkeys(grid.sample + grid.body):
        sampled = line in grid.sample
        for piece in _fitted(regions, line, columns):
            free = [column for column in columns if not (sampled and line in column.cells)]
            best = max(free, key=lambda column: _fit(column, piece), default=None)
            if best is None or _overlap(best, piece) < -ALIGNED:
                if len(columns) >= MOST_COLUMNS:
                    continue
                best = Column(piece.left, piece.right)
                columns.append(best)
            best.cells.setdefault(line, []).append(piece)


def _caption_by_place(regions: Regions, grid: Grid) -> None:
    """Give each word of the header to the column under it."""
    filled = grid.filled or grid.columns
    sparse = [column for column in grid.columns if column not in filled]
    loose = []
    for head in regions.heads(grid.header):
        under = _under(head, filled)
        if not under:
            loose.append(head)
            under = _under(head, sparse)[:1]
        if under:
            _share_words(regions, head, under)
    _attach_loose(loose, filled)
    if not regions.document.exact:  # OCR may have missed a whole column of lone digits.
        grid.columns += [Column(head.left, head.right, head.text) for head in loose if not _under(head, grid.columns)]


def _under(piece: Piece, columns: list[Column]) -> list[Column]:
    return [column for column in columns if _overlap(column, piece) > 0]


def _share_words(regions: Regions, head: Piece, columns: list[Column]) -> None:
    start, cell = head.start, regions.document.lines[head.line].cells[head.cell]
    for word in head.text.split():
        box = cell.slice(start, start + len(word))
        place = head._replace(left=box.left, right=box.right)
        max(columns, key=lambda column: _overlap(column, place)).caption += f" {word}"
        start += len(word) + 1


def _attach_loose(loose: list[Piece], columns: list[Column]) -> None:
    """A heading set left or centred may not reach figures that are set right. It goes to the nearest bare column."""
    for column in columns:
        if not loose or column.caption:
            continue
        head = max(loose, key=lambda each: _overlap(column, each))
        if max((other for other in columns if not other.caption), key=lambda other: _overlap(other, head)) is column:
            column.caption = " ".join(each.text for each in loose if each.left < head.right and head.left < each.right)
            loose.remove(head)


def _fitted(regions: Regions, line: int, columns: list[Column]) -> Iterator[Piece]:
    """A row's pieces. One that runs on into a column where the row has nothing else is cut at its edge."""
    row = regions.lines[line]
    for piece in row:
        crossed = _under(piece, columns) if regions.counts[line] and " " in piece.text else []
        if len(crossed) < 2:
            yield piece
        else:
            free = [column for column in crossed if sum(_overlap(column, other) > 0 for other in row) == 1]
            yield from _cut_at_edges(regions, piece, free)


def _cut_at_edges(regions: Regions, piece: Piece, columns: list[Column]) -> list[Piece]:
    """The piece, cut before each word that starts where a column does, and each figure that ends where one does."""
    cell = regions.document.lines[piece.line].cells[piece.cell]
    start = cell.text.rfind(piece.text, 0, piece.start + len(piece.text))
    starts, at = [start], start
    for before, word in pairwise(piece.text.split(" ")):
        at += len(before) + 1
        box = cell.slice(at, at + len(word))
        flush_left = any(abs(column.left - box.left) < ALIGNED for column in columns)
        flush_right = any(abs(column.right - box.right) < ALIGNED for column in columns)
        if flush_left or (flush_right and DIGIT.search(word)):
            starts.append(at)
    return cut(regions.document, piece.line, piece.cell, [*starts, start + len(piece.text) + 1], regions.conventions)


def _by_order(regions: Regions, grid: Grid) -> None:
    """Cells that do not line up are counted from the line's main phrase, and the last figure from the end."""
    columns: dict[int, Column] = {}
    shapes = Counter(_figures(regions.lines[line]) for line in grid.sample)
    usual = next((shape for shape, count in shapes.items() if 2 * count > len(grid.sample)), ())
    for line in grid.body:
        row = regions.lines[line]
        places = _shifted(_places(row), _figures(row), usual) if regions.figures else range(len(row))
        for place, piece in zip(places, row, strict=True):
            columns.setdefault(place, Column(place, place)).cells.setdefault(line, []).append(piece)
    heads = max((regions.lines[line] for line in grid.header), key=len, default=[])
    if len(heads) > 1:
        main = _main_heading(regions, heads, columns, grid.sample[0]) if regions.figures else 0
        for index, head in enumerate(heads):
            place = LAST_PLACE if regions.figures and head is heads[-1] else index - main
            if place in columns:
                columns[place].caption = head.text
    grid.columns += columns.values()


def _places(row: list[Piece]) -> list[int]:
    """Each piece's distance from the main phrase: the last real one among the row's first run of texts."""
    first = next((index for index, piece in enumerate(row) if piece.kind == "text"), 0)
    stop = next((index for index, piece in enumerate(row) if index > first and piece.kind != "text"), len(row))
    letters = [min(sum(map(str.isalpha, piece.text)), PHRASE_LETTERS) for piece in row]
    main = max(range(first, stop), key=lambda index: (letters[index], index), default=0)
    places = [index - main for index in range(len(row))]
    if figures := [index for index, piece in enumerate(row) if index > main and DIGIT.search(piece.text)]:
        places[figures[-1]] = LAST_PLACE
    return places


def _figures(row: list[Piece]) -> tuple[tuple[str, bool], ...]:
    """For each piece after the main phrase, its kind and whether it has decimals."""
    after = (piece for piece, place in zip(row, _places(row), strict=True) if place > 0)
    return tuple((piece.kind, bool(_DECIMALS.search(piece.text))) for piece in after)


def _shifted(places: list[int], figures: tuple[object, ...], usual: tuple[object, ...]) -> list[int]:
    """Figures before those that a row usually has, as in `Cable 5 m  4  1.50  6.00`, are part of its main phrase."""
    surplus = len(figures) - len(usual)
    if surplus <= 0 or len(usual) < 2 or figures[surplus:] != usual or figures[: len(usual)] == usual:
        return places
    return [max(place - surplus, 0) if 0 < place < LAST_PLACE else place for place in places]


def _main_heading(regions: Regions, heads: list[Piece], columns: dict[int, Column], row: int) -> int:
    """Which heading is that of the main phrase: the one that names a text field, or else as in a typical row."""
    for index, head in enumerate(heads):
        scores = regions.headings.scores(head.text, True)
        if any(scores.get(path, 0) > 0 for path in regions.headings.texts):
            return index
    return -min(0, *(place for place, column in columns.items() if row in column.cells))


def _overlap(column: Column, piece: Piece) -> float:
    """Negative when they are apart."""
    return min(column.right, piece.right) - max(column.left, piece.left)


def _fit(column: Column, piece: Piece) -> tuple[bool, float]:
    edge = min(abs(column.left - piece.left), abs(column.right - piece.right))
    return _overlap(column, piece) >= -ALIGNED, -edge
