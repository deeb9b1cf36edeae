"""Whether a schema's Sums hold for given amounts."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cache
from itertools import combinations, product
from operator import mul
from typing import Any

from pipeline import values
from pipeline.extract.evidence import Candidate
from pipeline.extract.index.captions import caption
from pipeline.extract.index.spans import DocumentIndex
from pipeline.extract.index.xml_paths import Xml, xml_amounts
from pipeline.extract.witnesses.labels import alone, fit
from pipeline.schema import Schema
from pipeline.schema.markers import Labels, Sum

_AMONG = (16, 10, 5, 4)
"""From how many printed amounts one, two, three or four may be taken. With more, something always adds up."""


@cache
def groups(schema: Schema) -> list[list[Sum]]:
    """Each a list of alternatives."""
    named: dict[object, list[Sum]] = {}
    for equation in schema.declared(Sum):
        named.setdefault(equation.name or id(equation), []).append(equation)
    return list(named.values())


@cache
def marked_groups(schema: Schema) -> list[list[Sum]]:
    """The same with only those Sums whose fields are all marked as printed, and so may be searched for."""
    return [
        [each for each in group if all(field.marked for path in each.paths if (field := schema.field(path)))]
        for group in groups(schema)
    ]


def captioned(index: DocumentIndex, labels: Labels) -> list[Candidate]:
    """The amounts printed under some Labels, best first."""
    if labels not in index.captioned:
        index.captioned[labels] = _captioned(index, labels)
    return index.captioned[labels]


def _captioned(index: DocumentIndex, labels: Labels) -> list[Candidate]:
    """The lines are sifted first, as few have such a caption."""
    named = {line for line, _ in alone(labels).cells(index, labels)}
    found = [
        Candidate(span, fit(alone(labels), labels, caption(index, span, "number"), "number"))
        for line, seen in enumerate(index.wording)
        if line in named or (line - 1 in named and len(seen) > 2)
        for cell_no in range(len(seen))
        for span in index.within((line, cell_no), "number")
    ]
    return sorted((candidate for candidate in found if candidate.score > 0), key=lambda candidate: -candidate.score)


def adjustments(index: DocumentIndex, equation: Sum) -> dict[Decimal, int]:
    """Each amount that the printed adjustments can make, with how many of them it takes."""
    markers = tuple(equation.adjust)
    if markers not in index.adjustments:
        index.adjustments[markers] = _adjustments(index, markers)
    return index.adjustments[markers]


def _adjustments(index: DocumentIndex, markers: tuple[object, ...]) -> dict[Decimal, int]:
    return _combined([(amount, -amount) for amount, _ in _printed_adjustments(index, markers)])


def _printed_adjustments(index: DocumentIndex, markers: Sequence[object]) -> list[tuple[Decimal, int]]:
    """Each amount, with the sign that its caption gives it, or 0."""
    found = [
        (each, labels.sign) for labels in markers if isinstance(labels, Labels) for each in captioned(index, labels)
    ]
    # The lines in order of score, and of each its last amount.
    last = {each.span.line: each.span for each, _ in sorted(found, key=lambda pair: -pair[0].score)}
    last |= {
        each.span.line: each.span for each, _ in sorted(found, key=lambda pair: (pair[0].span.cell, pair[0].span.end))
    }
    signs = {line: {sign for each, sign in found if each.span.line == line} for line in last}
    stated = xml_amounts(index.document, [marker for marker in markers if isinstance(marker, Xml)])
    printed = [(span.value, sum(signs[line])) for line, span in last.items()]
    return [(amount, sign) for amount, sign in (*((amount, 0) for amount in stated), *printed) if amount]


def _combined(amounts: list[tuple[Decimal, ...]]) -> dict[Decimal, int]:
    """What some of the amounts come to, each with any of its values."""
    made = {Decimal(0): 0}
    for count, among in enumerate(_AMONG, 1):
        for chosen in combinations(amounts[:among], count):
            for signed in product(*chosen):
                made.setdefault(sum(signed, Decimal(0)), count)
    return made


def _as_captioned(index: DocumentIndex, equation: Sum, terms: list[list[Decimal]]) -> dict[Decimal, int]:
    """The adjustments, where a discount can only lower the result and a charge only raise it, unless it has a minus.

    One that is a row too may have to be taken out again. Documents with a negative result print signs either way.
    """
    rows = {abs(amount) for term in terms if len(term) > 1 for amount in term}
    free = sum(terms[-1]) < 0
    return _combined(
        [
            (amount, -amount) if free or not sign or abs(amount) in rows else (min(amount, sign * amount),)
            for amount, sign in _printed_adjustments(index, equation.adjust)
        ]
    )


def plays_two_roles(index: DocumentIndex, adjustment: Decimal, terms: Iterable[Decimal]) -> bool:
    """The adjustment is one of the terms, and only one line ends in it."""
    if not adjustment or index.document.xml or all(abs(term) != abs(adjustment) for term in terms):
        return False
    last = {span.line: abs(span.value) for span in index.spans("number")}
    return sum(value == abs(adjustment) for value in last.values()) < 2


def slack(index: DocumentIndex, rows: int) -> Decimal:
    """What rounding can explain: one minor unit, or as the errors of many rows add up, a few."""
    return values.minor_unit(index.conventions.currency) * max(1, round(rows**0.5))


def amounts(schema: Schema, fields: Mapping[str, Any], path: str) -> list[Decimal]:
    """The field's value or the column's, from values by path. None of it where there is none."""
    if path in schema.fields:
        found = [fields.get(path)]
    else:
        table = schema.holder(path) or ""
        found = [row.get(path[len(table) + 1 :]) for row in fields.get(table) or ()]
    return [Decimal(str(value)) for value in found if value is not None]


def holds(index: DocumentIndex, schema: Schema, fields: Mapping[str, Any], equation: Sum) -> bool | None:
    """None where a term is missing."""
    terms = [amounts(schema, fields, term) if isinstance(term, str) else [] for term in equation.terms]
    filled = {schema.holder(str(term)) for term, found in zip(equation.terms, terms, strict=True) if found}
    # A column may be blank in every row, as money paid in is where all was paid out.
    if not all(isinstance(term, str) and schema.holder(term) in filled for term in equation.terms):
        return None
    missing, room = gap(equation, [sum(term, Decimal(0)) for term in terms]), slack(index, max(map(len, terms)))
    if abs(missing) <= room:
        return True
    singles = [term[0] for term in terms if len(term) == 1]
    fitting = (amount for amount in _as_captioned(index, equation, terms) if abs(missing - amount) <= room)
    return any(not plays_two_roles(index, amount, singles) for amount in fitting)


@cache
def _signs(equation: Sum) -> list[int]:
    return equation.signs


def gap(equation: Sum, totals: Sequence[Decimal]) -> Decimal:
    """By how much the result is more than its terms make, given an amount for each."""
    return totals[-1] - sum(map(mul, _signs(equation), totals), Decimal(0))


def explain(schema: Schema, fields: Mapping[str, Any], equation: Sum) -> str:
    *parts, (path, whole) = [(path, sum(amounts(schema, fields, path), Decimal(0))) for path in equation.paths]
    made = whole - gap(equation, [*(amount for _, amount in parts), whole])
    if len(parts) == 1 and not equation.subtracted:
        return f"{parts[0][0]} comes to {made}, but {path} is {whole}"
    shown = " ".join(f"{'-' if name in equation.subtracted else '+'} {name} {amount}" for name, amount in parts)
    return f"{shown.removeprefix('+ ')} is {made}, but {path} is {whole}"
