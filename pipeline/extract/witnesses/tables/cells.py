"""Which lines each row takes, and what its cells hold."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from pipeline.document import Box, Span
from pipeline.extract.witnesses.tables import years
from pipeline.extract.witnesses.tables.grid import Column
from pipeline.extract.witnesses.tables.pieces import Piece
from pipeline.extract.witnesses.tables.regions import BLANK_LINE
from pipeline.extract.witnesses.tables.rows import NUMERIC, Rows
from pipeline.schema import Field
from pipeline.values import parse

PARSED = ("date", "datetime", "time", "currency")
# In heights of a line.
PRINTED_REACH = 1.5
"""Print spaces its lines more freely than typing does, so a row's text goes on across a wider gap."""
CENTRED = 0.3
"""Text this near above a row's figures is set around them."""


class Cells:
    """The contents of a grid's rows."""

    def __init__(self, rows: Rows) -> None:
        self.rows, self.regions, self.grid = rows, rows.regions, rows.grid
        anchors = rows.anchors
        self.extent = {line: [line] for line in anchors}
        """The lines of each row."""
        self._free = set(self.grid.body) - set(anchors)
        self._read: dict[int, dict[str, Span | None]] = {}
        if anchors:
            self._extend(anchors)

    def table(self, anchors: list[int]) -> list[dict[str, Span | None]]:
        """The rows at these anchors."""
        rows = [self._row(anchor) for anchor in anchors]
        for field in self.rows.item.leaves:
            if field.kind == "date" and field.path in self.rows.roles:
                rows = [row | {field.path: day} for row, day in zip(rows, self._dates(field, anchors), strict=True)]
        return rows

    def _dates(self, field: Field, anchors: list[int]) -> list[Span | None]:
        """A column's dates, with the year that the document implies. A required or leading one carries down."""
        column, regions = self.rows.roles[field.path], self.regions
        cells = {anchor: self._row(anchor)[field.path] for anchor in anchors}
        printed = {anchor: pieces[0] for anchor in anchors if (pieces := self._pieces(column, anchor))}
        bare = {
            anchor: day
            for anchor, piece in printed.items()
            if not cells[anchor] and (day := years.without_year(piece.text, 0, regions.conventions))
        }
        found = years.completed(list(bare.values()), regions.document, regions.conventions, self.lines(anchors))
        for anchor, dates in zip(bare, found, strict=True):
            piece = printed[anchor]
            cells[anchor] = regions.document.span(piece.line, piece.cell, values=dates) if dates else None
        if field.required or column.left == min(other.left for other in self.rows.roles.values()):
            for above, anchor in pairwise(anchors):
                cells[anchor] = cells[anchor] if anchor in printed else cells[above]
        return list(cells.values())

    def _row(self, anchor: int) -> dict[str, Span | None]:
        if anchor not in self._read:
            self._read[anchor] = {field.path: self._cell(field, anchor) for field in self.rows.item.leaves}
        return self._read[anchor]

    def lines(self, anchors: list[int]) -> set[int]:
        """The lines that these rows and their headers take."""
        return {
            *self.grid.header,
            *(line for line in self.grid.repeats if line < anchors[-1]),
            *(line for anchor in anchors for line in self.extent[anchor]),
            *(self.regions.lines[anchor][-1].line for anchor in anchors),
        }

    def _extend(self, anchors: list[int]) -> None:
        """Text hangs below its figures, unless the first row's starts above them, or a row has none beside them."""
        has_text, rises = self.rows.has_text, self._rises(anchors[0])
        for previous, line in pairwise([-1, *anchors]):
            if rises or (has_text(anchors[0]) and not has_text(line)):
                above = self._above(line, previous)
                self.extent[line][:0] = above
                self._free -= set(above)
        for line in anchors:
            self.extent[line] += self._run(line, 1)

    def _rises(self, top: int) -> bool:
        """Whether the first row's text starts above its figures."""
        if not any(map(self.rows.has_text, self._run(top, -1))):
            return False
        centred = not self.regions.is_typed(top) and self.regions.gap(top - 1, top) < CENTRED
        return centred or not self.rows.has_text(top)

    def _above(self, anchor: int, previous: int) -> list[int]:
        """A row's lines above its anchor. Where they reach the previous row, the widest gap parts the two."""
        above = self._run(anchor, -1)[::-1]
        if previous < 0 or above[:1] != [previous + 1]:
            return above
        gaps = [round(self.regions.gap(line - 1, line), 1) for line in (*above, anchor)]
        widest = [index for index, gap in enumerate(gaps) if gap == max(gaps)]
        return above[widest[-1 if self.rows.has_text(anchor) else 0] :]

    def _run(self, line: int, step: int) -> list[int]:
        """The free lines that go on from a line, up or down, until a gap, a total or another amount."""
        regions, key = self.regions, self.rows.key
        lines, reach = [], BLANK_LINE if regions.is_typed(line) else PRINTED_REACH
        while line + step in self._free and regions.gap(*sorted((line, line + step))) < reach:
            line += step
            if regions.mark(line) == "total" or (key and line in key.cells and regions.counts[line]):
                break
            if regions.mark(line) and not self.rows.multiplied:  # Only an invoice's line may go on with "incl. VAT".
                break
            lines.append(line)
        return list(filter(self._wraps, lines[:1])) if self.grid.ragged else lines

    def _wraps(self, line: int) -> bool:
        """Without geometry only the wording shows that a line goes on from the one before, or leads to the next."""
        this, last = self._text(line), self._text(line - 1)
        unfinished = last.endswith(("-", ",")) or last.count("(") > last.count(")")
        continues = this[:1].islower() and "@" not in this
        return unfinished or continues or (not self.rows.has_text(line + 1) and self.rows.full(line + 1))

    def _text(self, line: int) -> str:
        return " ".join(piece.text for column in self.rows.texts for piece in column.cells.get(line, ()))

    def _cell(self, field: Field, anchor: int) -> Span | None:
        column = self.rows.roles.get(field.path)
        if column is None:
            return None
        if field.kind in NUMERIC:
            return self._figure(column, anchor) or self._blank(field, column, anchor)
        pieces = self._pieces(column, anchor)
        if not pieces and field.required and field.kind == "text" and len(self.rows.texts) == 1:
            pieces = [piece for piece in self.regions.lines[anchor] if piece.kind == "text"][:1]
        return self._joined(field, pieces) if pieces else None

    def _figure(self, column: Column, anchor: int) -> Span | None:
        """Where only their order tells the columns, the rate in `Rebate 10% -7.00` is not the row's price."""
        factors = self.rows.factors
        short = self.grid.ragged and column in factors and any(anchor not in each.cells for each in factors)
        for line in [anchor] if self.grid.ragged else [anchor, *self.extent[anchor]]:
            for piece in reversed(column.cells.get(line, ())):
                if piece.kind == "number" or (piece.kind == "percent" and not short):
                    return self.regions.document.span(piece.line, piece.cell, piece.start, piece.end, piece.values)
        return None

    def _blank(self, field: Field, column: Column, anchor: int) -> Span | None:
        """A blank cell where a number is required is zero, unless OCR or ragged columns may have lost the number."""
        document, last = self.regions.document, self.regions.lines[anchor][-1]
        sure = document.exact and not (self.rows.multiplied or self.grid.ragged)
        if sure and field.required and anchor not in column.cells:
            return document.span(last.line, last.cell, last.end, last.end, (Decimal(0),))
        return None

    def _pieces(self, column: Column, anchor: int) -> list[Piece]:
        """A row's pieces in a column. Figures at the end of a wrapped line are part of its text."""
        pieces = []
        for line in self.extent[anchor]:
            own = column.cells.get(line, [])
            pieces += own
            if own and line == anchor:
                pieces += self._strays(own[-1], anchor)
            elif own:
                rest = (p for p in self.regions.lines[line] if p.cell == own[-1].cell and p.start >= own[-1].end)
                pieces += [piece for piece in rest if not self._has_role(piece, line)]
        return pieces

    def _strays(self, last: Piece, line: int) -> Iterator[Piece]:
        """The phrases after a cell that a wide space parted from it, and that stand in no column of the table."""
        row = self.regions.lines[line]
        for piece in row[row.index(last) + 1 :] if last in row and not self.grid.ragged else ():
            column = next((each for each in self.grid.columns if piece in each.cells.get(line, ())), None)
            if piece.kind != "text" or column is None or column.caption or column in self.rows.roles.values():
                return
            if sum(anchor in column.cells for anchor in self.grid.sample) > 1 or len(self.grid.sample) == 1:
                return
            yield piece

    def _has_role(self, piece: Piece, line: int) -> bool:
        return any(piece in column.cells.get(line, ()) for column in self.rows.roles.values())

    def _joined(self, field: Field, pieces: list[Piece]) -> Span | None:
        """One Span for the pieces of a cell, unless they hold no value of the field's kind."""
        text = " ".join(piece.text.strip("| ") for piece in pieces)  # OCR reads a ruled line as a bar.
        values, conventions = (text,), self.regions.conventions
        if field.kind in PARSED:
            values = parse(field.kind, text, conventions) or parse(field.kind, pieces[0].text, conventions)
        spans = [self.regions.document.span(piece.line, piece.cell, piece.start, piece.end) for piece in pieces]
        box = Box.around(span.box for span in spans)
        return replace(spans[0], text=text, box=box, values=values) if values else None
