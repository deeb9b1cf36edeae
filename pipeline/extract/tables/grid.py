"""Stretches of a document that may be tables, and their columns."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from pipeline.document import Document
from pipeline.extract.tables.pieces import DIGIT, FRACTION, Piece, Words, pieces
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

    def gap(self, above: int, below: int) -> float:
        """The space between two lines, in heights of a line."""
        (page, upper), (other, lower) = self.document.lines[above], self.document.lines[below]
        a, b = upper[0].box, lower[0].box
        return (b.top - a.bottom) / max(a.bottom - a.top, b.bottom - b.top, 1e-6) if page == other else 99

    def is_typed(self, line: int) -> bool:
        return self.document.lines[line].page in self.typed

    def mark(self, line: int) -> str:
        marks = [self.words.mark(piece.text) for piece in self.lines[line] if piece.kind == "text"]
        if "total" in marks:
            return "total"
        return "skip" if marks and all(marks) else ""

    def headed(self, labelled: bool = True) -> Iterator[Grid]:
        """Each header with the lines under it. Unless `labelled`, any line of several phrases may be a header."""
        grids: list[Grid] = []
        line = 0
        while line < len(self.lines):
            header = self._header(line, grids[-1] if grids else None, labelled)
            if header and grids:
                grid, page = grids[-1], self.document.lines[line].page
                again = self._heading(header) == self._heading(grid.header)
                while grid.body and grid.body[-1] >= header[0]:
                    grid.body.pop()
                if again and grid.body and self.document.lines[grid.body[0]].page < page == self._opens(grid, line):
                    while self.document.lines[grid.body[-1]].page == page:
                        grid.body.pop()  # The letterhead of a later page.
                if again:
                    grid.repeats += header
                    line = header[-1] + 1
                    continue
            if header:
                grids.append(Grid(header))
            elif grids:
                grids[-1].body.append(line)
            line = (header[-1] if header else line) + 1
        return filter(self._arrange, grids)

    def bare(self) -> Iterator[Grid]:
        """Runs of lines that end in figures, whatever stands above them."""
        grids: list[Grid] = []
        last = -99
        for line, count in enumerate(self.counts):
            numbers = [piece.text for piece in self.lines[line] if piece.kind == "number"]
            if (count > 1 or (count and FRACTION.search(numbers[0]))) and not self.mark(line):
                if line - last > (12 if count > 2 else 4):
                    above = line and not self.counts[line - 1] and len(self.lines[line - 1]) > max(count, 2) - 1
                    grids.append(Grid([line - 1] if above else []))
                last = line
            if line - last <= 12:
                grids[-1].body.append(line)
                last = -99 if self.mark(line) == "total" and count < 3 else last
        return filter(self._arrange, grids)

    def _opens(self, grid: Grid, line: int) -> int | None:
        """The page of a repeated header, if it is the first one there."""
        page = self.document.lines[line].page
        return None if grid.repeats and self.document.lines[grid.repeats[-1]].page == page else page

    def _heading(self, header: list[int]) -> set[str]:
        return self.words.named(all_ := [p for line in header for p in self.lines[line]]) or {p.text for p in all_}

    def _header(self, line: int, open_: Grid | None, labelled: bool) -> list[int]:
        """The lines of the header that this line belongs to."""
        if not self._wordy(line):
            return []
        if not labelled:
            goes_on = open_ and self.gap(line - 1, line) < 0.95 and len(self.lines[line - 1]) > 1
            wrapped = open_ and self.gap(line - 1, line) < 0.95 and len(open_.body) > 1
            return [line] if len(self.lines[line]) > 1 and not (goes_on or wrapped) else []
        if not (named := self.words.named(self.lines[line])):
            return []
        header = [line]
        for step in (-1, 1):
            near = line
            while abs(near - line) < 4 and self._wordy(near + step) and self._stacked(near, near + step, line):
                near += step
                header.append(near)
                named = named | self.words.named(self.lines[near])
        heads = sum(len(self.lines[each]) for each in header)
        return sorted(header) if len(named) > (1 if heads > 1 else 2) else []

    def _wordy(self, line: int) -> bool:
        if not 0 <= line < len(self.lines):
            return False
        return all(p.kind in ("text", "percent") for p in self.lines[line]) and bool(self.lines[line])

    def _stacked(self, near: int, other: int, core: int) -> bool:
        """Whether a line is more of a header, and not a title above it or the start of a row."""
        gap, line = self.gap(*sorted((near, other))), self.lines[other]
        if gap > 0.7 or any(len(piece.text) > 30 for piece in line):
            return False
        if gap < -0.1 or len(self.words.named(line)) > (line[0].left <= self.lines[core][0].right):
            return True
        aside = line[-1].left > self.lines[core][0].right + 0.2
        return self.figures and aside and (other > near or not self.is_typed(other))

    def _arrange(self, grid: Grid) -> bool:
        """Find the columns. False if there are no rows."""
        rows: list[int] = []
        for line in grid.body:
            mark = self.mark(line) if self.counts[line] < 3 else ""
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
        grid.ragged = not gaps or (self.is_typed(rows[0]) and max(gaps) - min(gaps) < 1e-3)
        (self._by_order if grid.ragged else self._by_place)(grid)
        grid.columns.sort(key=lambda column: column.left)
        for column in grid.columns:
            column.caption = fold(column.caption)
        return True

    def _by_place(self, grid: Grid) -> None:
        columns = grid.columns
        for line in dict.fromkeys(grid.sample + grid.body):
            seed = line in grid.sample
            for piece in self.lines[line]:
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
                main = max(range(first, stop), key=lambda i: sum(map(str.islower, row[i].text)) or i / 99, default=0)
                places = [i - main for i in range(len(row))]
                if figures := [i for i, piece in enumerate(row) if i > main and DIGIT.search(piece.text)]:
                    places[figures[-1]] = _LAST
            for place, piece in zip(places, row, strict=True):
                columns.setdefault(place, Column(place, place)).cells[line] = [piece]
        named = [bool(self.words.named([head])) for head in heads]
        main = named.index(True) if self.figures and any(named) else 0
        for index, head in enumerate(heads):
            place = _LAST if self.figures and head is heads[-1] else index - main
            if place in columns:
                columns[place].caption = head.text
        grid.columns += columns.values()


def _overlap(column: Column, piece: Piece) -> float:
    """Negative when they are apart."""
    return min(column.right, piece.right) - max(column.left, piece.left)


def _fit(column: Column, piece: Piece) -> tuple[bool, float]:
    edge = min(abs(column.left - piece.left), abs(column.right - piece.right))
    return _overlap(column, piece) >= -0.004, -edge
