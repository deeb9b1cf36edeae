"""Stretches of a document that may be tables, and their columns."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from pipeline.document import Document
from pipeline.extract.tables.pieces import DIGIT, FRACTION, Piece, Words, cut, pieces
from pipeline.values import Conventions, fold

_LAST = 999
"""Where cells do not line up, the place of the last figure in a line."""
_MOST_COLUMNS = 40


@dataclass(eq=False)
class Column:
    left: float
    right: float
    caption: str = ""
    cells: dict[int, list[Piece]] = field(default_factory=dict)
    """By line."""


@dataclass
class Grid:
    header: list[int]
    body: list[int] = field(default_factory=list)
    repeats: list[int] = field(default_factory=list)
    """The header's lines on later pages."""
    sample: list[int] = field(default_factory=list)
    """Some lines that are very likely rows."""
    columns: list[Column] = field(default_factory=list)
    ragged: bool = False


class Sheet:
    """A document's lines in pieces. `figures`: the rows looked for hold numbers."""

    def __init__(self, document: Document, words: Words, conventions: Conventions, figures: bool) -> None:
        self.document, self.words, self.conventions, self.figures = document, words, conventions, figures
        self.lines = [pieces(document, line, conventions) for line in range(len(document.lines))]
        self.counts = [sum(piece.kind == "number" for piece in line) for line in self.lines]
        self.typed = {page.number for page in document.pages if page.origin == "text"}
        for line in range(1, len(self.lines)):
            if self.counts[line - 1] > 1 and self.counts[line] and self.gap(line - 1, line) < 0.4:
                self._lift(line)

    def _lift(self, line: int) -> None:
        """Figures that are set a line lower than the rest of their row join it."""
        upper, lower = self.lines[line - 1 : line + 1]
        if lower[0].left > upper[-1].right and all(piece.kind != "text" for piece in lower):
            self.lines[line - 1 : line + 1] = upper + lower, []
            self.counts[line - 1 : line + 1] = self.counts[line - 1] + self.counts[line], 0

    def gap(self, above: int, below: int) -> float:
        """The space between two lines, in heights of a line."""
        (page, upper), (other, lower) = self.document.lines[above], self.document.lines[below]
        a, b = upper[0].box, lower[0].box
        return (b.top - a.bottom) / max(a.bottom - a.top, b.bottom - b.top, 1e-6) if page == other else 99

    def page(self, line: int) -> int:
        return self.document.lines[line].page

    def is_typed(self, line: int) -> bool:
        return self.page(line) in self.typed

    def mark(self, line: int) -> str:
        marks = [self.words.mark(piece.text) for piece in self.lines[line] if piece.kind == "text"]
        if "total" in marks:
            return "total"
        return "skip" if marks and all(marks) else ""

    def breaks(self, line: int) -> bool:
        """Whether a line looks like the header of another table."""
        return self.figures and len(self.lines[line]) > 3 and self._wordy(line) and self.gap(line - 1, line) > 0.7

    def headed(self, labelled: bool = True) -> Iterator[Grid]:
        """Each header with the lines under it. Unless `labelled`, any line of several phrases may be a header."""
        grids: list[Grid] = []
        taken = -1
        for line in range(len(self.lines)):
            if line <= taken:
                continue
            grid = grids[-1] if grids else None
            header = self._header(line, grid, labelled)
            if not header or header[0] <= taken:
                if grid:
                    grid.body.append(line)
                continue
            again = grid and self._heading(header) == self._heading(grid.header)
            page = self.page(line)
            opens_page = again and self.page(taken) < page
            while (
                grid and grid.body and (grid.body[-1] >= header[0] or (opens_page and self.page(grid.body[-1]) == page))
            ):
                grid.body.pop()  # The header's upper lines, or the letterhead of a later page.
            if grid and again:
                grid.repeats += header
            else:
                grids.append(Grid(header))
            taken = header[-1]
        return filter(self._arrange, grids)

    def bare(self) -> Iterator[Grid]:
        """Runs of lines that end in figures, whatever stands above them."""
        grids: list[Grid] = []
        last = -99
        for line, count in enumerate(self.counts):
            numbers = [piece.text for piece in self.lines[line] if piece.kind == "number"]
            if (count > 1 or (count and FRACTION.search(numbers[0]))) and not self.mark(line):
                if line - last > (12 if count > 2 else 4):
                    if count < 2 and line and self.counts[line - 1]:
                        continue  # More of a block of totals.
                    above = line and not self.counts[line - 1] and len(self.lines[line - 1]) > max(count, 2) - 1
                    grids.append(Grid([line - 1] if above else []))
                last = line
            if line - last <= 12:
                grids[-1].body.append(line)
                last = -99 if self.mark(line) == "total" and count < 3 else last
        return filter(self._arrange, grids)

    def _heading(self, header: list[int]) -> set[str]:
        heads = [piece for line in header for piece in self.lines[line]]
        return set().union(*self.words.named(heads)) or {head.text for head in heads}

    def _header(self, line: int, open_: Grid | None, labelled: bool) -> list[int]:
        """The lines of the header that this line belongs to."""
        if not self._wordy(line):
            return []
        if not labelled and not self.figures:  # Rows look like headers here, so only a gap starts a new table.
            goes_on = open_ and self.gap(line - 1, line) < 0.95 and (len(self.lines[line - 1]) > 1 or open_.body[1:])
            return [line] if len(self.lines[line]) > 1 and not goes_on else []
        if not (self.words.named(self.lines[line]) if labelled else len(self.lines[line]) > 1):
            return []
        header = [line]
        for step in (-1, 1):
            near = line
            while abs(near - line) < 4 and self._wordy(near + step) and self._stacked(near, near + step, line):
                near += step
                header.append(near)
        heads = [piece for each in header for piece in self.lines[each]]
        named, fields = self.words.named(heads), self._heading(header)
        if len(heads) == 1:  # Headings a single space apart, or a phrase that merely uses their words.
            words = heads[0].text.split()
            named = [fields] * (sum(bool(self.words.scores(word)) for word in words) - 1)
        wide = len(heads) == 1 or any(head.left > heads[0].right or head.right < heads[0].left for head in heads)
        return sorted(header) if wide and (not labelled or (len(named) > 1 and len(fields) > 1)) else []

    def _wordy(self, line: int) -> bool:
        if not 0 <= line < len(self.lines):
            return False
        return all(p.kind in ("text", "percent") for p in self.lines[line]) and bool(self.lines[line])

    def _stacked(self, near: int, other: int, core: int) -> bool:
        """Whether a line is more of a header, and not a title above it or the start of a row."""
        gap, line = self.gap(*sorted((near, other))), self.lines[other]
        if gap > 0.7 or any(len(piece.text) > 30 for piece in line):
            return False
        beside = line[-1].left > self.lines[core][0].right
        if gap < -0.1 or len(self.words.named(line)) > (not (beside and self.figures)):
            return True
        aside = line[-1].left > self.lines[core][0].right + 0.2 or (beside and len(line) > 1)
        return self.figures and aside and (other > near or not self.is_typed(other))

    def _arrange(self, grid: Grid) -> bool:
        """Find the columns. False if there are no rows."""
        rows: list[int] = []
        for line in grid.body:
            mark = "total" if self.breaks(line) else self.mark(line) if self.counts[line] < 3 else ""
            if len(rows) >= 24 or (rows and (mark == "total" or (not self.figures and self.gap(line - 1, line) > 2))):
                break
            if not mark and (self.counts[line] if self.figures else len(self.lines[line]) > 1):
                rows.append(line)
        if not rows:
            return False
        shapes = Counter(self.counts[line] for line in rows)
        grid.sample = sorted(rows, key=lambda r: (-shapes[self.counts[r]] * self.counts[r] ** 2, -len(self.lines[r])))
        grid.sample = [line for line in grid.sample if 2 * self.counts[line] >= self.counts[grid.sample[0]]][:12]
        cells = [self.document.lines[line].cells for line in grid.header[:1] + grid.sample]
        gaps = [b.box.left - a.box.right for line in cells for a, b in pairwise(line)]
        grid.ragged = not gaps or (self.is_typed(rows[0]) and (max(gaps) - min(gaps) < 1e-3 or self._askew(grid)))
        (self._by_order if grid.ragged else self._by_place)(grid)
        grid.columns.sort(key=lambda column: column.left)
        for column in grid.columns:
            column.caption = fold(column.caption)
        return True

    def _askew(self, grid: Grid) -> bool:
        """Typed by hand: each row has a piece for each heading, but they do not stand under them."""
        heads = self.lines[grid.header[0]] if len(grid.header) == 1 else []
        rows = [self.lines[line] for line in grid.sample]
        if len(heads) < 3 or any(len(row) != len(heads) for row in rows):
            return False
        return any(a.right <= b.left or b.right <= a.left for row in rows for a, b in zip(row, heads, strict=True))

    def _by_place(self, grid: Grid) -> None:
        columns = grid.columns
        for line in dict.fromkeys(grid.sample + grid.body):
            seed = line in grid.sample
            for piece in self._fitted(line, columns):
                free = [c for c in columns if not (seed and line in c.cells)]
                best = max(free, key=lambda c: _fit(c, piece), default=None)
                if best is None or _overlap(best, piece) < -0.004:
                    if len(columns) >= _MOST_COLUMNS:
                        continue
                    columns.append(best := Column(piece.left, piece.right))
                best.cells.setdefault(line, []).append(piece)
        filled = [c for c in columns if any(line in c.cells for line in grid.sample)] or columns
        later = [c for c in columns if c not in filled]
        heads = [piece for line in grid.header for piece in self.lines[line]]
        loose = []
        for head in heads:
            under = [c for c in filled if _overlap(c, head) > 0] or [c for c in later if _overlap(c, head) > 0][:1]
            if not any(c in filled for c in under):
                loose.append(head)
            start, cell = head.start, self.document.lines[head.line].cells[head.cell]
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

    def _fitted(self, line: int, columns: list[Column]) -> Iterator[Piece]:
        """A row's pieces. One that runs on into a column where the row has nothing else is cut at its edge."""
        row = self.lines[line]
        for piece in row:
            crossed = [c for c in columns if _overlap(c, piece) > 0] if self.counts[line] and " " in piece.text else []
            if len(crossed) < 2:
                yield piece
                continue
            crossed = [c for c in crossed if sum(_overlap(c, other) > 0 for other in row) == 1]
            cell = self.document.lines[piece.line].cells[piece.cell]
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
                self.document, piece.line, piece.cell, [*starts, start + len(piece.text) + 1], self.conventions
            )

    def _by_order(self, grid: Grid) -> None:
        """Cells that do not line up are counted from the line's main phrase, and the last figure from the end."""
        heads = max((self.lines[line] for line in grid.header), key=len, default=[])
        columns: dict[int, Column] = {}
        for line in grid.body:
            row = self.lines[line]
            if not self.figures:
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
        scores = [self.words.scores(head.text, True) for head in heads]
        named = [any(each.get(path, 0) > 0 for path in self.words.texts) for each in scores]
        main = (
            0
            if not self.figures
            else named.index(True)
            if any(named)
            else -min(0, *(p for p in columns if grid.sample[0] in columns[p].cells))
        )
        for index, head in enumerate(heads):
            place = _LAST if self.figures and head is heads[-1] else index - main
            if place in columns and len(heads) > 1:
                columns[place].caption = head.text
        grid.columns += columns.values()


def _overlap(column: Column, piece: Piece) -> float:
    """Negative when they are apart."""
    return min(column.right, piece.right) - max(column.left, piece.left)


def _fit(column: Column, piece: Piece) -> tuple[bool, float]:
    edge = min(abs(column.left - piece.left), abs(column.right - piece.right))
    return _overlap(column, piece) >= -0.004, -edge
