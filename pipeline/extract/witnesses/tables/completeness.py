"""Lines that look like a table's rows and are not among them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from itertools import combinations, groupby

from pipeline import words
from pipeline.document import Document, Span
from pipeline.extract.index.money import has_decimals
from pipeline.extract.witnesses.tables.headings import Headings, headings_of
from pipeline.extract.witnesses.tables.naming import likely_grids
from pipeline.extract.witnesses.tables.pieces import Piece, pieces
from pipeline.extract.witnesses.tables.products import multiplies
from pipeline.extract.witnesses.tables.regions import FULL_ROW, Regions
from pipeline.extract.witnesses.tables.repeats import find_repeats
from pipeline.schema import Field
from pipeline.values import Conventions, fold, parse

SHAPES_COMPARED = 12
"""Enough rows to show which cells may be blank."""
FLUSH = 0.012
"""Of the page's width, about a letter: cells with edges or middles this near stand in one column."""
FILLED = 0.75
"""The share of a row's cells that a line must match. Others may be blank."""
NARROW = 2
"""Rows of so few cells look like any caption with its value, so totals and what follows them are not taken for rows."""
SHORTEST_RUN = 3
"""Two lines are often punctuated alike by chance, as a telephone and a fax number are."""

_FIGURE = re.compile(r"\b\d+(?:[.,]\d+)*\b")
_PHRASE = re.compile(r"\w+(?:[ '-]\w+)*")


def rows_left_out(
    document: Document, conventions: Conventions, item: Field, rows: Sequence[Sequence[Span]], taken: Collection[int]
) -> Iterator[int]:
    """`rows` are the cells of each row, and `taken` the lines that headings and wrapped text explain."""
    mains = sorted(main for main in map(_main_line, rows) if main is not None)
    if not mains:
        return
    lines = [pieces(document, line, conventions) for line in range(len(document.lines))]
    shapes = [lines[main] for main in mains[:: max(len(mains) // SHAPES_COMPARED, 1)]]
    sums, headings = _column_sums([lines[main] for main in mains]), headings_of(item, ())
    closed_page = None
    for index in _unexplained(lines, rows, mains, taken):
        line, page = lines[index], document.lines[index].page
        if _is_total(line, sums, headings):
            closed_page = page if index > mains[-1] else None
        elif (len(line) > NARROW or closed_page != page) and any(_is_like(line, shape) for shape in shapes):
            yield index


def outside_pattern(
    document: Document, conventions: Conventions, item: Field, used: set[int], taken: Collection[int]
) -> Iterator[int]:
    """In text without columns, the lines in and among the repeating rows that no cell has `used`."""
    repeats = find_repeats(document, item, conventions)
    if repeats is None or used.isdisjoint(repeats.lines):
        return
    yield from (row[0].line for row in repeats.rows if used.isdisjoint(span.line for span in row))
    columns = ([parse("number", span.text, conventions) for span in spans] for spans in repeats.columns.values())
    sums = {sum(values[0] for values in column) for column in columns if all(column)}
    for line in set(repeats.strays).difference(used, taken):
        if sums.isdisjoint(parse("number", document.lines[line].text.split()[-1], conventions)):
            yield line


def possible_rows(document: Document, conventions: Conventions, item: Field) -> Iterator[list[int]]:
    """The lines of each table of several rows that has a column for each required field, whatever its headings say."""
    needed = sum(leaf.required for leaf in item.leaves)
    for grid in likely_grids(document, item, conventions):
        if len(grid.sample) > 1 and len(grid.filled) >= needed:
            yield sorted({*grid.sample, *grid.body})
    if (repeats := find_repeats(document, item, conventions)) and len(repeats.columns) >= needed:
        yield sorted(repeats.lines)
    yield from _punctuated_alike(document, max(needed, NARROW))


def multiplying_lines(document: Document, conventions: Conventions, item: Field) -> Iterator[int]:
    """The lines with words, and with an amount at their end that two of their other numbers multiply to."""
    regions = Regions(document, headings_of(item, ()), conventions, figures=True)
    for index, line in enumerate(regions.lines):
        if regions.counts[index] >= FULL_ROW and not regions.mark(index) and any(not each.values for each in line):
            *terms, result = (piece.values[0] for piece in line if piece.kind == "number")
            if has_decimals(result) and any(multiplies(pair, result) for pair in combinations(terms, 2)):
                yield index


def _punctuated_alike(document: Document, needed: int) -> Iterator[list[int]]:
    """Runs of lines such as `Gasket;12` or `- Gasket: 12`, whose cells only punctuation sets apart."""
    shapes = [_PHRASE.sub("a", _FIGURE.sub("#", line.text)).replace(" ", "") for line in document.lines]
    for shape, group in groupby(range(len(shapes)), key=shapes.__getitem__):
        run, cells = list(group), shape.count("a") + shape.count("#")
        if len(run) >= SHORTEST_RUN and cells >= needed and not set(shape).isdisjoint("#|;"):
            yield run


def _unexplained(
    lines: list[list[Piece]], rows: Sequence[Sequence[Span]], mains: list[int], taken: Collection[int]
) -> Iterator[int]:
    """From the header on, if there is one. Wrapped text explains a line only if that holds no value of its own."""
    used = {span.line for cells in rows for span in cells if not isinstance(span.value, str)}.union(mains)
    headed = any(line < mains[0] for line in taken)
    for index in range(mains[0] if headed else 0, len(lines)):
        if index not in used and (index not in taken or any(piece.values for piece in lines[index])):
            yield index


def _main_line(cells: Sequence[Span]) -> int | None:
    """The line that has most of a row's cells, if any has several."""
    return next((line for line, count in Counter(span.line for span in cells).most_common(1) if count > 1), None)


def _column_sums(rows: list[list[Piece]]) -> set[Decimal]:
    """Of the first number of each row, the second and so on, counted from either end."""
    sums: dict[int, Decimal] = {}
    for row in rows if len(rows) > 1 else ():
        numbers = [piece.values[0] for piece in row if piece.kind == "number"]
        for place, number in [*enumerate(numbers), *enumerate(numbers, -len(numbers))]:
            sums[place] = sums.get(place, Decimal(0)) + number
    return set(sums.values()) - {Decimal(0)}


def _is_total(line: list[Piece], sums: set[Decimal], headings: Headings) -> bool:
    texts = [piece.text for piece in line if piece.kind == "text"]
    numbers = [piece.values[0] for piece in line if piece.kind == "number"]
    if any(map(headings.mark, texts[:1])) or (numbers and sums.issuperset(numbers)):
        return True
    totals = tuple(f"{fold(word)} " for word in words.listed("totals_row"))
    return len(line) <= NARROW and any(f"{fold(text)} ".startswith(totals) for text in texts)


def _is_like(line: list[Piece], row: list[Piece]) -> bool:
    """It has the row's kinds of value in the row's order, or most of the row's cells in their places."""
    valued = sum(piece.kind != "text" for piece in row)
    if len(row) > NARROW and valued > 1 and [piece.kind for piece in line] == [piece.kind for piece in row]:
        return True
    matched = [piece for piece in line if any(_stands_as(piece, cell) for cell in row)]
    enough = len(matched) >= max(int(FILLED * len(row)), NARROW) and len(matched) >= FILLED * len(line)
    return enough and (any(piece.kind != "text" for piece in matched) if valued else len(matched) == len(row))


def _stands_as(piece: Piece, cell: Piece) -> bool:
    offsets = (
        piece.left - cell.left,
        piece.right - cell.right,
        (piece.left + piece.right - cell.left - cell.right) / 2,
    )
    return piece.kind == cell.kind and min(map(abs, offsets)) < FLUSH
