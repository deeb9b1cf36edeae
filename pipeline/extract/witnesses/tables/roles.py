"""Which column of a grid holds which field."""

from collections.abc import Iterator, Sequence
from itertools import chain, permutations
from typing import Any, NamedTuple

from rapidfuzz import fuzz

from pipeline.extract.index.money import looks_like_money
from pipeline.extract.witnesses.tables.grid import Column, Grid
from pipeline.extract.witnesses.tables.headings import ALIKE, PROPER, RULED_OUT
from pipeline.extract.witnesses.tables.products import multiplies
from pipeline.extract.witnesses.tables.regions import Regions
from pipeline.extract.witnesses.tables.rows import Roles
from pipeline.schema import Field
from pipeline.schema.markers import Product

# Scores, on the scale of the labels' weights in `headings`.
GIVEN_PLACE = 3.0
"""A column that the model or a layout gave by its place outweighs any label."""
MULTIPLIES = 4
"""A product that holds in every row is worth two proper labels."""
# These only part equals. A result is usually printed last, and a count is whole and printed before its price.
# A price has two decimals as the result has, and a count has fewer.
RESULT_FURTHER_RIGHT = 0.1
WHOLE_COUNT = 0.2
COUNT_FIRST = 0.1
PRICE_IN_CENTS = 0.15
TERM_FURTHER_RIGHT = 1e-3

MOST = 0.5
"""The share of the sampled rows that decides what a column is."""
SOME = 0.3
"""A product that holds in a smaller share of the rows may hold by chance."""
# Limits on the search, whose cost grows with the cube of the columns.
NUMERIC_COLUMNS = 8
RESULTS_TRIED = 3
LINES_COUNTED = 40


class Assignment(NamedTuple):
    score: float
    by: str
    """What speaks for it: labels or sums. Nothing may, and then a printed total must."""
    roles: Roles


def assignments(
    regions: Regions, grid: Grid, item: Field, product: Product | None, given: dict[str, Any]
) -> Iterator[Assignment]:
    """Ways to give each field a column."""
    matcher = _Matcher(regions, grid, given)
    for start in matcher.products(product) if product else [Assignment(0.0, "", {})]:
        if assignment := matcher.complete(start, item, product):
            yield assignment


class _Matcher:
    """What a grid's columns hold and are called."""

    def __init__(self, regions: Regions, grid: Grid, given: dict[str, Any]) -> None:
        self.headings, self.columns, self.filled, self.given = regions.headings, grid.columns, grid.filled, given
        self.numbers = {column: [column.number(line) for line in grid.sample] for column in grid.columns}
        self.numeric_share = {
            column: sum(number is not None for number in numbers) / len(numbers)
            for column, numbers in self.numbers.items()
        }
        self.letters = {column: _letters(column, grid.body[:LINES_COUNTED]) for column in grid.columns}

    def label(self, path: str, column: Column) -> float:
        """How well a column's heading or place names a field."""
        name = self.given.get(path)
        if isinstance(name, int):
            return GIVEN_PLACE if column in self.filled[name:][:1] else RULED_OUT
        if name is None:
            return self.headings.scores(column.caption, True).get(path, 0.0)
        alike = fuzz.ratio(name, column.caption)
        if alike >= ALIKE or fuzz.token_set_ratio(name, column.caption) == 100:
            return PROPER + PROPER * alike / 100
        return RULED_OUT

    def products(self, product: Product) -> list[Assignment]:
        """The best few choices of columns for a product. A term of the best is the result of no other."""
        numeric = [column for column in self.filled if self.numeric_share[column]][-NUMERIC_COLUMNS:]
        found = [each for result in numeric if (each := self._with_result(product, result, numeric))]
        found.sort(key=lambda each: -each.score)
        if found and found[0].by:
            terms = [column for path, column in found[0].roles.items() if path != product.equals]
            found = [each for each in found if each.roles[product.equals] not in terms]
        return found[:RESULTS_TRIED]

    def _with_result(self, product: Product, result: Column, numeric: list[Column]) -> Assignment | None:
        label = self.label(product.equals, result)
        if self.numeric_share[result] < MOST or label < 0:
            return None
        terms, proof = self._terms(product, result, [column for column in numeric if column is not result])
        if not (proof or label or result in numeric[-2:]):
            return None
        roles = terms | {product.equals: result}
        score = MULTIPLIES * proof + self.numeric_share[result] + RESULT_FURTHER_RIGHT * numeric.index(result)
        return Assignment(score + sum(map(self.label, roles, roles.values())), "sums" if proof > MOST else "", roles)

    def _terms(self, product: Product, result: Column, others: list[Column]) -> tuple[Roles, float]:
        """The columns that best multiply to `result`, and the share of rows in which they do."""
        best: tuple[float, Roles, float] = (0.0, {}, 0.0)
        for chosen in permutations([*others, *[None] * len(product.terms)], len(product.terms)):
            roles = {path: column for path, column in zip(product.terms, chosen, strict=True) if column}
            if not roles:
                continue
            labels = [self.label(path, column) for path, column in roles.items()]
            proof = 0.0 if None in chosen else self._share_multiplying(list(roles.values()), result)
            if proof >= SOME or min(labels) > 0 or self._is_bare_count(chosen, result, others):
                score = self._with_habits(MULTIPLIES * proof + sum(labels), chosen, others)
                score += PRICE_IN_CENTS * self._only_price_has_cents(chosen, result)
                best = max(best, (score, roles, proof), key=lambda entry: entry[0])
        return best[1], best[2]

    def _share_multiplying(self, terms: list[Column], result: Column) -> float:
        rows = zip(self.numbers[result], *(self.numbers[column] for column in terms), strict=True)
        return sum(multiplies(factors, value) for value, *factors in rows) / len(self.numbers[result])

    def _with_habits(self, score: float, terms: Sequence[Column | None], others: list[Column]) -> float:
        """The score, with a little for what is usual, since either order multiplies."""
        first, last = terms[0], terms[-1]
        if first and self._is_whole(first):
            score += WHOLE_COUNT
        if first and last and first.left < last.left:
            score += COUNT_FIRST
        return score + TERM_FURTHER_RIGHT * sum(others.index(column) for column in terms if column)

    def _only_price_has_cents(self, terms: Sequence[Column | None], result: Column) -> bool:
        if terms[0] is None or terms[-1] is None:
            return False
        count, *money = (list(filter(None, self.numbers[column])) for column in (terms[0], terms[-1], result))
        return all(map(looks_like_money, chain(*money))) and not any(map(looks_like_money, count))

    def _is_whole(self, column: Column) -> bool:
        return all(number is None or number == number.to_integral_value() for number in self.numbers[column])

    def _is_bare_count(self, terms: Sequence[Column | None], result: Column, others: list[Column]) -> bool:
        """Without a heading or a product, whole numbers between the main phrase and the result are the first term."""
        first = terms[0]
        if first is not others[-1] or first.caption or any(terms[1:]):
            return False
        phrase = max(self.columns, key=self.letters.__getitem__)
        return phrase.left < first.left < result.left and self._is_whole(first) and 1 in self.numbers[first]

    def complete(self, start: Assignment, item: Field, product: Product | None) -> Assignment | None:
        """With columns for the fields outside the product, unless a required one has none."""
        multiplied = (*product.terms, product.equals) if product else ()
        score, by, roles = self._by_labels(start, [leaf for leaf in item.leaves if leaf.path not in multiplied])
        roles |= self._lost_count(product, roles) if product else {}
        missing = [leaf for leaf in item.leaves if leaf.required and leaf.path not in roles]
        if product and len(missing) == 1 and (column := self._wordiest(missing[0], roles)):
            roles[missing.pop().path] = column
        if missing:
            return None
        if self._named(roles, product):
            return Assignment(score, "labels", roles)
        return Assignment(score, by, roles) if product else None

    def _lost_count(self, product: Product, roles: Roles) -> Roles:
        """For a product that lacks only its first term, the column under its heading in which OCR found nothing."""
        first, *others = product.terms
        if first in roles or not all(path in roles for path in others):
            return {}
        empty = (column for column in self.columns if not column.cells and self.label(first, column) > 0)
        return next(({first: column} for column in empty), {})

    def _named(self, roles: Roles, product: Product | None) -> bool:
        """Whether headings name several of the columns, and among them the product's result."""
        named = [path for path, column in roles.items() if self.label(path, column) > 0]
        return len(named) > 1 and (not product or product.equals in named)

    def _by_labels(self, start: Assignment, fields: list[Field]) -> Assignment:
        """Filled columns go first, then the best labels, then the columns with most letters, then required fields."""
        score, roles = start.score, dict(start.roles)
        used = [column for column in self.columns if column.cells]
        pairs = [(self.label(field.path, column), field, column) for field in fields for column in used]
        pairs.sort(key=lambda pair: (pair[2] in self.filled, pair[0], self.letters[pair[2]], pair[1].required))
        for weight, field, column in reversed(pairs):
            if weight > 0 and field.path not in roles and column not in roles.values():
                roles[field.path] = column
                score += weight
        return Assignment(score, start.by, roles)

    def _wordiest(self, field: Field, roles: Roles) -> Column | None:
        """For a text field that no heading names, the free column with most letters."""
        if field.kind != "text" or field.path in self.given:
            return None
        free = [column for column in self.columns if column not in roles.values() and self.letters[column]]
        return max(
            free,
            key=lambda column: (column in self.filled and self.numeric_share[column] < MOST, self.letters[column]),
            default=None,
        )


def _letters(column: Column, lines: list[int]) -> int:
    return sum(map(str.isalpha, "".join([piece.text for line in lines for piece in column.cells.get(line, ())])))
