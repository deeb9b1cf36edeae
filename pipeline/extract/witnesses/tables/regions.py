"""A document's lines in pieces, and the stretches of them that may be tables."""

from pipeline.document import Document
from pipeline.extract.index.money import FRACTION
from pipeline.extract.witnesses.tables.grid import Grid
from pipeline.extract.witnesses.tables.headings import Headings
from pipeline.extract.witnesses.tables.pieces import Piece, pieces, whole_cells
from pipeline.extract.witnesses.tables.single_spaced import recut
from pipeline.values import Conventions

# The space between two lines, in heights of a line.
OVERLAPPING = -0.1
"""Below this, they are parts of one line that are set at different heights."""
TOUCHING = 0.4
"""Below this, they may be one row."""
CLOSE = 0.7
"""Up to this, they are one block."""
BLANK_LINE = 0.95
PAGE_BREAK = 99

FULL_ROW = 3
"""A line with this many numbers, such as a quantity, a price and an amount, is no mere total."""
ROW_REACH, FULL_ROW_REACH = 4, 12
"""How many lines under a row the next may stand. A full row is known again after a long description."""
HEADER_REACH = 4
"""The most lines by which a header goes on, up or down."""
STACKED_LENGTH = 30
"""Characters. A longer phrase next to a header is a title or a description."""
FAR_RIGHT = 0.2
"""Of the page's width: a lone word this far right of the first heading starts no row."""


class Regions:
    """A document's lines in pieces. `figures`: the rows looked for hold numbers."""

    def __init__(self, document: Document, headings: Headings, conventions: Conventions, figures: bool) -> None:
        self.document, self.headings, self.conventions, self.figures = document, headings, conventions, figures
        cut = pieces if figures else whole_cells
        rows = recut(document, conventions) if figures and headings.multiplied else {}
        self.lines = [rows.get(line) or cut(document, line, conventions) for line in range(len(document.lines))]
        self.counts = [sum(piece.kind == "number" for piece in line) for line in self.lines]
        self.typed = {page.number for page in document.pages if page.origin == "text"}
        for line in range(1, len(self.lines)):
            if self.counts[line - 1] > 1 and self.counts[line] and self.gap(line - 1, line) < TOUCHING:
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
        return (b.top - a.bottom) / max(a.bottom - a.top, b.bottom - b.top, 1e-6) if page == other else PAGE_BREAK

    def page(self, line: int) -> int:
        return self.document.lines[line].page

    def is_typed(self, line: int) -> bool:
        return self.page(line) in self.typed

    def mark(self, line: int) -> str:
        """`total` or `skip` where a line's caption says that it is no item."""
        marks = [self.headings.mark(piece.text) for piece in self.lines[line] if piece.kind == "text"]
        if "total" in marks:
            return "total"
        return "skip" if marks and all(marks) else ""

    def breaks(self, line: int) -> bool:
        """Whether a line looks like the header of another table."""
        wide = len(self.lines[line]) > FULL_ROW
        return self.figures and wide and self._wordy(line) and self.gap(line - 1, line) > CLOSE

    def headed(self, labelled: bool = True) -> list[Grid]:
        """Each header with the lines under it. Unless `labelled`, any line of several phrases may be a header."""
        grids: list[Grid] = []
        taken = -1
        for line in range(len(self.lines)):
            if line <= taken:
                continue
            grid = grids[-1] if grids else None
            header = self._header(line, grid, labelled)
            if header and header[0] > taken:
                if not (grid and self._close(grid, header, self.page(line), self.page(taken))):
                    grids.append(Grid(header))
                taken = header[-1]
            elif grid:
                grid.body.append(line)
        return grids

    def _close(self, grid: Grid, header: list[int], page: int, last_header_page: int) -> bool:
        """End a grid's body above a header, and say whether that is its own header again, so that it goes on."""
        again = self._fields(header) == self._fields(grid.header)
        opens_page = again and last_header_page < page
        while grid.body and (grid.body[-1] >= header[0] or (opens_page and self.page(grid.body[-1]) == page)):
            grid.body.pop()  # The header's upper lines, or the letterhead of a later page.
        if again:
            grid.repeats += header
        return again

    def bare(self) -> list[Grid]:
        """Runs of lines that end in figures, whatever stands above them."""
        grids: list[Grid] = []
        no_row = last = -FULL_ROW_REACH - 1
        for line, count in enumerate(self.counts):
            if self._priced(line):
                if line - last > (FULL_ROW_REACH if count >= FULL_ROW else ROW_REACH) or self._opens(line, grids[-1]):
                    if count == 1 and line and self.counts[line - 1]:
                        continue  # More of a block of totals.
                    grids.append(Grid(self._header_above(line)))
                last = line
            if line - last <= FULL_ROW_REACH:
                grids[-1].body.append(line)
                if self.mark(line) == "total" and count < FULL_ROW:
                    last = no_row
        return grids

    def _priced(self, line: int) -> bool:
        """Whether a line has several numbers or one with decimals, and is no total."""
        return (self.counts[line] > 1 or self._has_decimals(line)) and not self.mark(line)

    def _has_decimals(self, line: int) -> bool:
        return any(FRACTION.search(piece.text) for piece in self.lines[line] if piece.kind == "number")

    def _opens(self, line: int, above: Grid) -> bool:
        """Whether a full row with decimals follows a run of a few whole numbers, such as two postcodes."""
        if self.counts[line] < FULL_ROW or not self._has_decimals(line):
            return False
        return not any(self.counts[other] >= FULL_ROW or self._has_decimals(other) for other in above.body)

    def _header_above(self, line: int) -> list[int]:
        """The line above a first row, if it has no number, and a phrase for each of the row's."""
        if line and not self.counts[line - 1] and len(self.lines[line - 1]) >= max(self.counts[line], 2):
            return [line - 1]
        return []

    def heads(self, header: list[int]) -> list[Piece]:
        return [piece for line in header for piece in self.lines[line]]

    def _fields(self, header: list[int]) -> set[str]:
        """The fields that a header names, or else its phrases."""
        heads = self.heads(header)
        return set().union(*self.headings.named(heads)) or {head.text for head in heads}

    def _header(self, line: int, above: Grid | None, labelled: bool) -> list[int]:
        """The lines of the header that this line belongs to."""
        if not self._wordy(line):
            return []
        several = len(self.lines[line]) > 1
        if not labelled and not self.figures:
            return [line] if several and not self._goes_on(line, above) else []
        if not (self.headings.named(self.lines[line]) if labelled else several):
            return []
        header = [line, *self._stack(line, -1), *self._stack(line, 1)]
        if self._spread(header) and (not labelled or self._names_several(header)):
            return sorted(header)
        return []

    def _goes_on(self, line: int, above: Grid | None) -> bool:
        """Rows without figures look like headers, so only a gap starts a new table."""
        if above is None or self.gap(line - 1, line) >= BLANK_LINE:
            return False
        return len(self.lines[line - 1]) > 1 or len(above.body) > 1

    def _stack(self, line: int, step: int) -> list[int]:
        """The lines by which a header goes on, up or down."""
        lines: list[int] = []
        near = line
        while len(lines) < HEADER_REACH and self._wordy(near + step) and self._stacked(near, near + step, line):
            near += step
            lines.append(near)
        return lines

    def _spread(self, header: list[int]) -> bool:
        """Whether its phrases stand beside each other, and not merely one above another."""
        first, *others = self.heads(header)
        return not others or any(head.left > first.right or head.right < first.left for head in others)

    def _names_several(self, header: list[int]) -> bool:
        heads = self.heads(header)
        if len(heads) == 1:  # Headings a single space apart. A phrase may use two of their words by chance.
            enough = sum(bool(self.headings.scores(word)) for word in heads[0].text.split()) > 2
        else:
            enough = len(self.headings.named(heads)) > 1
        return enough and len(self._fields(header)) > 1

    def _wordy(self, line: int) -> bool:
        if not 0 <= line < len(self.lines):
            return False
        return all(piece.kind in ("text", "percent") for piece in self.lines[line]) and bool(self.lines[line])

    def _stacked(self, near: int, other: int, core: int) -> bool:
        """Whether a line is more of a header, and not a title above it or the start of a row."""
        gap, line = self.gap(*sorted((near, other))), self.lines[other]
        if gap > CLOSE or any(len(piece.text) > STACKED_LENGTH for piece in line):
            return False
        beside = line[-1].left > self.lines[core][0].right
        labels_needed = 1 if beside and self.figures else 2
        if gap < OVERLAPPING or len(self.headings.named(line)) >= labels_needed:
            return True
        aside = line[-1].left > self.lines[core][0].right + FAR_RIGHT or (beside and len(line) > 1)
        return self.figures and aside and (other > near or not self.is_typed(other))
