"""Whether a schema's Sums hold for given amounts."""

from collections.abc import Mapping
from decimal import Decimal
from itertools import combinations, product
from typing import Any

from pipeline import values
from pipeline.extract.case import Option
from pipeline.extract.index.captions import caption
from pipeline.extract.index.spans import DocumentIndex
from pipeline.extract.index.xml_paths import Xml, xml_amounts
from pipeline.extract.witnesses.labels import alone, fit
from pipeline.schema import Schema
from pipeline.schema.markers import Labels, Sum

_AMONG = (16, 10, 5, 4)
"""From how many printed amounts one, two, three or four may be taken. With more, something always adds up."""


def groups(schema: Schema) -> list[list[Sum]]:
    """Each a list of alternatives."""
    named: dict[object, list[Sum]] = {}
    for equation in schema.declared(Sum):
        named.setdefault(equation.name or id(equation), []).append(equation)
    return list(named.values())


def captioned(sheet: DocumentIndex, labels: Labels) -> list[Option]:
    """The amounts printed under some Labels, best first. The lines are sifted first, as few have such a caption."""
    scores = alone(labels).scores
    named = {line for line, seen in enumerate(sheet.wording) if any(scores(t, 9).get(labels, 0) > 0 for t in seen)}
    found = [
        Option(span, fit(alone(labels), labels, caption(sheet, span, "number"), "number"))
        for line, seen in enumerate(sheet.wording)
        if line in named or (line - 1 in named and len(seen) > 2)
        for index in range(len(seen))
        for span in sheet.within((line, index), "number")
    ]
    return sorted((option for option in found if option.score > 0), key=lambda option: -option.score)


def adjustments(sheet: DocumentIndex, equation: Sum) -> dict[Decimal, int]:
    """Each amount that the printed adjustments can make, with how many of them it takes."""
    markers = tuple(equation.adjust)
    if markers not in sheet.adjustments:
        sheet.adjustments[markers] = _adjustments(sheet, markers)
    return sheet.adjustments[markers]


def _adjustments(sheet: DocumentIndex, markers: tuple[object, ...]) -> dict[Decimal, int]:
    options = [o for labels in markers if isinstance(labels, Labels) for o in captioned(sheet, labels)]
    # The lines in order of score, and of each its last amount.
    last = {option.span.line: option.span for option in options}
    last |= {span.line: span for span, _ in sorted(options, key=lambda o: (o.span.cell, o.span.end))}
    stated = xml_amounts(sheet.document, [marker for marker in markers if isinstance(marker, Xml)])
    amounts = [amount for amount in (*stated, *(span.value for span in last.values())) if amount]
    made = {Decimal(0): 0}
    for count, among in enumerate(_AMONG, 1):
        for chosen in combinations(amounts[:among], count):
            for signed in product(*((amount, -amount) for amount in chosen)):
                made.setdefault(sum(signed, Decimal(0)), count)
    return made


def slack(sheet: DocumentIndex, rows: int) -> Decimal:
    """What rounding can explain: one minor unit, or as the errors of many rows add up, a few."""
    return values.minor_unit(sheet.conventions.currency) * max(1, round(rows**0.5))


def amounts(schema: Schema, fields: Mapping[str, Any], path: str) -> list[Decimal]:
    """The field's value or the column's, from values by path. None of it where there is none."""
    if path in schema.fields:
        found = [fields.get(path)]
    else:
        table = schema.holder(path) or ""
        found = [row.get(path[len(table) + 1 :]) for row in fields.get(table) or ()]
    return [Decimal(str(value)) for value in found if value is not None]


def holds(sheet: DocumentIndex, schema: Schema, fields: Mapping[str, Any], equation: Sum) -> bool | None:
    """None where a term is missing."""
    terms = [amounts(schema, fields, term) if isinstance(term, str) else [] for term in equation.terms]
    if not all(terms):
        return None
    *parts, whole = (sum(term, Decimal(0)) for term in terms)
    gap, room = whole - sum(parts), slack(sheet, max(map(len, terms)))
    return abs(gap) <= room or any(abs(gap - amount) <= room for amount in adjustments(sheet, equation))


def explain(schema: Schema, fields: Mapping[str, Any], equation: Sum) -> str:
    *parts, (path, whole) = [(path, sum(amounts(schema, fields, path))) for path in equation.paths]
    if len(parts) == 1:
        return f"{parts[0][0]} comes to {parts[0][1]}, but {path} is {whole}"
    shown = " + ".join(f"{name} {amount}" for name, amount in parts)
    return f"{shown} is {sum(amount for _, amount in parts)}, but {path} is {whole}"
