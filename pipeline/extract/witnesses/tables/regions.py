"""A document's lines in pieces, and the stretches of them that may be tables."""

from pipeline.document import Document
from pipeline.extract.witnesses.tables.grid import Grid
from pipeline.extract.witnesses.tables.pieces import FRACTION, Words, pieces
from pipeline.values import Conventions


class Regions:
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

    def headed(self, labelled: bool = True) -> list[Grid]:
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
        return grids

    def bare(self) -> list[Grid]:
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
        return grids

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
