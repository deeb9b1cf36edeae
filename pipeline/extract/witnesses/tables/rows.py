"""Which lines of a grid are rows, and what each holds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import chain, pairwise
from math import prod

from pipeline.document import Box, Span
from pipeline.extract.witnesses.tables.grid import Column, Grid
from pipeline.extract.witnesses.tables.pieces import FRACTION, Piece
from pipeline.extract.witnesses.tables.regions import Regions
from pipeline.schema import Field
from pipeline.schema.markers import Product
from pipeline.values import parse
from pipeline.values.base import DIGIT

NUMERIC = ("number", "integer")
Roles = dict[str, Column]
_CENT = Decimal("0.011")


def number(cell: Sequence[Piece] | None) -> Decimal | None:
    return next((piece.values[0] for piece in reversed(cell or ()) if piece.kind == "number"), None)


class Rows:
    """A grid read with one choice of roles. A row is known by its anchor: the line of its key figure."""

    def __init__(self, sheet: Regions, grid: Grid, item: Field, roles: Roles, product: Product | None) -> None:
        self.sheet, self.grid, self.item, self.roles, self.product = sheet, grid, item, roles, product
        mapped = [f for f in item.leaves if f.path in roles]
        numeric = [f for f in mapped if f.kind in NUMERIC]
        self.key = product.equals if product else next((f.path for f in reversed(numeric) if f.required), None)
        self.terms = [roles[f.path] for f in numeric if f.path != self.key]
        self.texts = [roles[f.path] for f in mapped if f.kind == "text"]
        if product and all(path in roles for path in product.terms):
            columns = [roles[path] for path in (*product.terms, product.equals)]
            for line in grid.body:
                self._align(line, columns)
                if grid.ragged or not sheet.document.exact:
                    self._mend(line, columns)
        self.doubted: list[int] = []
        """Lines taken for totals only because they equal the sum above them."""
        self.subtotals: set[int] = set()
        """The sections that end in their own sum."""
        self.sections = self._figures(roles[self.key]) if self.key else [self._phrases()]
        self.extent = self._extents(sorted(chain(self.doubted, *self.sections)))
        self._read: dict[int, dict[str, Span | None]] = {}

    @staticmethod
    def multiplies(terms: Sequence[Decimal | None], result: Decimal | None) -> bool:
        known = [term for term in terms if term is not None]
        if not result or len(known) < len(terms):
            return False
        return abs(abs(prod(known, start=Decimal(1))) - abs(result)) <= _CENT + abs(result) / 2000

    def choices(self) -> Iterator[tuple[float, bool, list[int]]]:
        """Sets of rows that may be the table: a merit, whether their sum is printed, and their anchors."""
        first, *later = self.sections
        if not first or not self.key:
            yield from [(min(len(first), 10) / 10, False, first)] if first else []
            return
        column, lines = self.roles[self.key], self.sheet.lines
        more = (rows for at, rows in enumerate(later, 1) if at in self.subtotals or any(map(self._proven, rows)))
        usual = [*first, *chain(*more)]
        indent = {line: lines[line][0].left for line in usual}
        margin = min(indent.values()) + 0.005
        options = [usual, [line for line in usual if self._full(line)], [r for r in usual if indent[r] <= margin]]
        options += [[line for rows in self.sections[:end] for line in rows] for end in (1, 2, 3, len(self.sections))]
        if self.doubted:
            options.append(sorted([*first, self.doubted[0], *chain(*later[:1])]))
        seen = []
        for rank, rows in enumerate(options):
            if rows and rows not in seen:
                seen.append(rows)
                total = sum(number(column.cells.get(line)) or 0 for line in rows)
                around = lines[rows[-1] + 1 : rows[-1] + 80] + (lines[: rows[0]][-80:] if len(rows) > 1 else [])
                below = (piece for line in around for piece in line if piece.kind == "number")
                summed = bool(total) and any(abs(abs(p.values[0]) - abs(total)) <= 2 * _CENT for p in below)
                if summed or rank < 2:
                    telling = len(rows) > 1 or (0 in self.subtotals and self._proven(rows[0]))
                    yield summed * (3 if telling else 1.5) + min(len(rows), 10) / 10 - 0.4 * rank, summed, rows

    def taken(self, rows: list[int]) -> set[int]:
        repeats = [line for line in self.grid.repeats if line < rows[-1]]
        return {
            *self.grid.header,
            *repeats,
            *(line for row in rows for line in self.extent[row]),
            *(self.sheet.lines[row][-1].line for row in rows),
        }

    def read(self, line: int) -> dict[str, Span | None]:
        if line not in self._read:
            self._read[line] = {field.path: self._cell(field, line) for field in self.item.leaves}
        return self._read[line]

    def _full(self, line: int) -> bool:
        return bool(self.terms) and all(number(column.cells.get(line)) is not None for column in self.terms)

    def _proven(self, line: int) -> bool:
        if not (self.product and all(path in self.roles for path in self.product.terms)):
            return self._full(line) and any(line in column.cells for column in self.texts)
        *terms, result = (number(self.roles[p].cells.get(line)) for p in (*self.product.terms, self.product.equals))
        return self.multiplies(terms, result)

    def _align(self, line: int, columns: list[Column]) -> None:
        """In a tall row the result may be centred, and so stand a line off the terms that multiply to it."""
        *terms, result = columns
        if line not in result.cells:
            values = [number(column.cells.get(line)) for column in terms]
            for other in (line + 1, line - 1):
                if self.multiplies(values, number(result.cells.get(other))) and not self._full(other):
                    result.cells[line] = result.cells.pop(other)
                    return

    def _mend(self, line: int, columns: list[Column]) -> None:
        """OCR breaks a figure in two or loses its decimal mark. Its digits stand if the product needs just those."""
        values = [number(column.cells.get(line)) for column in columns]
        if None in values or self.multiplies(values[:-1], values[-1]):
            return
        for index, column in enumerate(columns):
            piece = column.cells[line][-1]
            text = self.sheet.document.lines[piece.line].cells[piece.cell].text
            start = len(text[: piece.end].rstrip("0123456789., "))
            figure = text[start : piece.end].strip()
            usual = (p.values[0] for r in self.grid.sample for p in column.cells.get(r, ()) if p.kind == "number")
            scale = min((value.as_tuple().exponent for value in usual), default=0)
            if figure.isdigit() or " " in figure:
                value = Decimal("".join(filter(str.isdecimal, figure)) or 0).scaleb(scale).copy_sign(piece.values[0])
                mended = [*values[:index], value, *values[index + 1 :]]
                if self.multiplies(mended[:-1], mended[-1]):
                    column.cells[line] = [piece._replace(start=piece.end - len(figure), values=(value,))]
                    return

    def _figures(self, key: Column) -> list[list[int]]:
        """Anchors, in sections that end at a total."""
        sheet, sections = self.sheet, [list[int]()]
        sample = [key.cells[line][-1].text for line in self.grid.sample if line in key.cells]
        fractions = 2 * sum(bool(FRACTION.search(text)) for text in sample) > len(sample)
        running = part = Decimal(0)
        for line in self.grid.body:
            cell, full, rows = key.cells.get(line), self._full(line), sections[-1]
            value = number(cell)
            if value is None and not full and not sheet.counts[line] and len(sheet.lines[line]) < 2:
                continue
            mark = "total" if sheet.breaks(line) else "" if self._proven(line) else sheet.mark(line)
            if mark == "total" and full and len(self.terms) > 1:
                mark = ""
            if full and rows and value == part and sheet.mark(line) == "total":
                mark = "total"  # It sums up each column, so under a lone row it multiplies as that does.
            # An unknown word for "total", unless it could as well be a second item at the same price.
            repeats = value and value in (running, part) and not full
            if repeats and not mark and (len(rows) != 1 or self._full(rows[0])):
                mark = "total"
                self.doubted.append(line)
            if mark == "total" and rows:
                if value == part:
                    self.subtotals.add(len(sections) - 1)
                sections.append([])
                part = Decimal(0)
            if mark or (value is None and not (full and (len(self.terms) > 1 or cell))):
                continue
            if not value and len(sheet.lines[line]) == 1:
                continue  # A spreadsheet's unused row.
            figures = (piece.text for piece in sheet.lines[line] if piece.kind == "number")
            if fractions and value and not self._proven(line) and not any(map(FRACTION.search, figures)):
                continue  # A page number, a postcode or a telephone number.
            rows.append(line)
            running, part = running + (value or 0), part + (value or 0)
        return sections

    def _phrases(self) -> list[int]:
        """Anchors where there is no key figure: lines that fill most columns, until the table's shape is lost."""
        rows: list[int] = []
        first = min(self.roles.values(), key=lambda column: column.left)
        typed = [self.roles[f.path] for f in self.item.leaves if f.kind != "text" and f.path in self.roles]
        for previous, line in pairwise([-1, *self.grid.body]):
            gap = self.sheet.gap(previous, line) if rows else 0
            count = sum(line in column.cells for column in self.roles.values())
            dated = any(DIGIT.search(piece.text) for column in typed for piece in column.cells.get(line, ()))
            if 2.5 < gap < 99 and count < len(self.roles):
                break
            if count > 1 and (
                dated or count == len(self.roles) or (line in first.cells and 2 * count > len(self.roles))
            ):
                rows.append(line)
        return rows

    def _extents(self, anchors: list[int]) -> dict[int, list[int]]:
        """The lines of each row. Text hangs below its figures, unless the first row's starts above them."""
        sheet, extent = self.sheet, {line: [line] for line in anchors}
        if not anchors:
            return extent
        body = set(self.grid.body) - set(anchors)

        def run(line: int, step: int) -> list[int]:
            lines, reach = [], 0.95 if sheet.is_typed(line) else 1.5
            while line + step in body and sheet.gap(*sorted((line, line + step))) < reach:
                line += step
                if sheet.mark(line) == "total" or (
                    self.key and line in self.roles[self.key].cells and sheet.counts[line]
                ):
                    break
                lines.append(line)
            return [each for each in lines[:1] if self._wraps(each)] if self.grid.ragged else lines

        def bare(line: int) -> bool:
            return not any(line in column.cells for column in self.texts)

        top = anchors[0]
        lead = [line for line in run(top, -1) if not bare(line)]
        rises = lead and (bare(top) or (not sheet.is_typed(top) and sheet.gap(top - 1, top) < 0.3))
        for previous, line in pairwise([-1, *anchors]):
            above = run(line, -1)[::-1] if rises or (bare(line) and not bare(top)) else []
            if above and above[0] == previous + 1 and previous >= 0:
                gaps = [round(sheet.gap(each - 1, each), 1) for each in (*above, line)]
                widest = [i for i, gap in enumerate(gaps) if gap == max(gaps)]
                above = above[widest[0 if bare(line) else -1] :]
            extent[line][:0] = above
            body -= set(above)
        for line in anchors:
            extent[line] += run(line, 1)
        return extent

    def _wraps(self, line: int) -> bool:
        """Without geometry only the wording shows that a line goes on from the one before, or leads to the next."""
        this, last = (" ".join(p.text for c in self.texts for p in c.cells.get(n, ())) for n in (line, line - 1))
        unfinished = (
            last.endswith(("-", ",")) or last.count("(") > last.count(")") or (this[:1].islower() and "@" not in this)
        )
        return unfinished or (not any(line + 1 in column.cells for column in self.texts) and self._full(line + 1))

    def _cell(self, field: Field, anchor: int) -> Span | None:
        column, document = self.roles.get(field.path), self.sheet.document
        if column is None:
            return None
        if field.kind in NUMERIC:
            lines = [anchor] if self.grid.ragged else [anchor, *self.extent[anchor]]
            found = (p for line in lines for p in column.cells.get(line, ())[::-1] if p.kind in ("number", "percent"))
            piece = next(found, None)
            return piece and document.span(piece.line, piece.cell, piece.start, piece.end, piece.values)
        pieces = []
        for line in self.extent[anchor]:
            own = column.cells.get(line, [])
            pieces += own
            if own and line != anchor:  # Figures at the end of a wrapped line are part of its text.
                pieces += [
                    p
                    for p in self.sheet.lines[line]
                    if p.cell == own[-1].cell
                    and p.start >= own[-1].end
                    and not any(p in c.cells.get(line, ()) for c in self.roles.values())
                ]
        if not pieces and field.required and field.kind == "text" and len(self.texts) == 1:
            pieces = [piece for piece in self.sheet.lines[anchor] if piece.kind == "text"][:1]
        if not pieces:
            return None
        text = " ".join(piece.text.strip("| ") for piece in pieces)  # OCR reads a ruled line as a bar.
        values = (text,)
        if field.kind in ("date", "datetime", "time", "currency"):
            values = parse(field.kind, text, self.sheet.conventions) or parse(
                field.kind, pieces[0].text, self.sheet.conventions
            )
        spans = [document.span(p.line, p.cell, p.start, p.end) for p in pieces]
        box = Box.around(span.box for span in spans)
        return replace(spans[0], text=text, box=box, values=values) if values else None
