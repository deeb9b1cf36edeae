"""Tax by rate. Nothing is given that the document's own totals do not bear out."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations, permutations
from typing import NamedTuple

from pipeline.document import Span
from pipeline.extract.extras import captioned
from pipeline.extract.extras.known import ExtraValue, KnownRecord, amount, legible
from pipeline.extract.index.money import has_decimals
from pipeline.extract.index.spans import DocumentIndex, folded_words, overlap
from pipeline.extract.witnesses.labels import SLIGHT
from pipeline.extract.witnesses.sums import equations
from pipeline.schema import Field
from pipeline.schema.markers import Rate

_HIGHEST_RATE = 30  # Percent. No country's sales tax is higher.
_MOST_RATES = 4  # On one document.
_MOST_PARTS = 16  # Among which the rates are sought, which keeps the search to a few thousand sums.
_MOST_NUMBERS = 8  # On a line of a tax summary.
_ROUNDED_ROWS = 4  # Tax may be rounded row by row, so a rate gets the slack of at least this many.
_COLUMNS = ("rate", "base", "amount")
_TAX_NAMES = folded_words("tax_name") | folded_words("tax_total")


class _Part(NamedTuple):
    """The tax at one rate, as a line prints it."""

    rate: Span
    tax: Span
    base: Span | None

    @property
    def key(self) -> tuple[Decimal, Decimal]:
        return self.rate.value, abs(self.tax.value)


def _fits(rate: Decimal, base: Decimal, tax: Decimal, slack: Decimal) -> bool:
    return abs(abs(base) * rate / 100 - abs(tax)) <= slack


def by_rate(known: KnownRecord, field: Field) -> ExtraValue | None:
    """Rows of `rate`, `base` and `amount`, whose amounts add up to the tax of the schema's Rate marker."""
    marker = next(iter(known.schema.declared(Rate)), None)
    tax, total = amount(known.values.get(marker.part)) if marker else None, amount(known.of_role("amount"))
    if marker is None or not tax or total is None:
        return None
    nets = [abs(net) for net in (amount(known.values.get(marker.of)), abs(total) - abs(tax)) if net]
    slack = equations.slack(known.index, max(len(known.row_lines), _ROUNDED_ROWS))
    parts = _parts(known, slack)
    whole = [part for part in parts if part.key[1] == abs(tax)]
    found = _several_rates(known, parts, tax, nets, slack) or _one_with_its_base(known, whole, tax, nets)
    return found or _one_on_the_net(known, whole, tax, nets, slack)


def _parts(known: KnownRecord, slack: Decimal) -> list[_Part]:
    """Each different rate and amount that a line outside the items prints, with its base if any line has that."""
    lines = {span.line for span in known.index.spans("number") if has_decimals(span.value)} - known.row_lines
    found: dict[tuple[Decimal, Decimal], _Part] = {}
    for part in (part for line in sorted(lines) for part in _parts_on(known.index, line, slack)):
        if part.key not in found or (part.base and not found[part.key].base):
            found[part.key] = part
    return list(found.values())


def _parts_on(index: DocumentIndex, line: int, slack: Decimal) -> list[_Part]:
    """Each rate with each amount. Where the line has the base too, the rate needs no percent sign."""
    percents = index.on_line(line, "percent")
    numbers = [n for n in index.on_line(line, "number") if n.value and not any(overlap(n, p) for p in percents)]
    numbers = numbers[-_MOST_NUMBERS:]
    whole = [part for rate in percents or _bare_rates(numbers) for part in _with_bases(rate, numbers, slack)]
    return whole or [_Part(rate, tax, None) for rate in filter(_may_be_a_rate, percents) for tax in numbers]


def _may_be_a_rate(span: Span) -> bool:
    return bool(0 < span.value <= _HIGHEST_RATE)


def _with_bases(rate: Span, numbers: list[Span], slack: Decimal) -> list[_Part]:
    others = [span for span in numbers if not overlap(rate, span)] if _may_be_a_rate(rate) else []
    pairs = permutations(others, 2)
    return [_Part(rate, tax, base) for base, tax in pairs if _fits(rate.value, base.value, tax.value, slack)]


def _bare_rates(numbers: list[Span]) -> list[Span]:
    """The numbers of a summary's line that have at most one decimal that counts, as rates do."""
    return [span for span in numbers if span.value * 10 % 1 == 0] if len(numbers) > 2 else []


def _several_rates(
    known: KnownRecord, parts: list[_Part], tax: Decimal, nets: list[Decimal], slack: Decimal
) -> ExtraValue | None:
    smaller = [part for part in parts if abs(part.tax.value) < abs(tax)][-_MOST_PARTS:]
    sets = [chosen for count in range(2, _MOST_RATES + 1) for chosen in combinations(smaller, count)]
    sets = [chosen for chosen in sets if sum(part.key[1] for part in chosen) == abs(tax)]
    sets += [(part, part) for part in smaller if 2 * part.key[1] == abs(tax)]  # Two equal taxes, as in India.
    proved = [(chosen, bases) for chosen in sets if (bases := _bases(known.index, chosen, nets, slack))]
    return _rows(known, *proved[0], tax, nets) if len(proved) == 1 else None


def _bases(
    index: DocumentIndex, parts: Sequence[_Part], nets: list[Decimal], slack: Decimal
) -> list[Decimal | None] | None:
    """Each part's base, where it is known. None unless the bases are printed or account for the net amount."""
    if net := next((net for net in nets if all(_fits(p.rate.value, net, p.tax.value, slack) for p in parts)), None):
        return [net] * len(parts)  # Several taxes on the same goods.
    if len({part.rate.value for part in parts}) < len(parts):
        return None
    printed = [abs(part.base.value) if part.base else None for part in parts]
    implied = sum(part.key[1] * 100 / part.rate.value for part in parts)
    room = sum(slack * 100 / part.rate.value for part in parts)
    return printed if all(printed) or any(abs(implied - net) <= room for net in nets) else None


def _one_with_its_base(known: KnownRecord, parts: list[_Part], tax: Decimal, nets: list[Decimal]) -> ExtraValue | None:
    stated = [(part, abs(part.base.value)) for part in parts if part.base]
    stated = [(part, base) for part, base in stated if len(stated) == 1 or base in nets]
    return _rows(known, [stated[0][0]], [stated[0][1]], tax, nets) if len(stated) == 1 else None


def _one_on_the_net(
    known: KnownRecord, parts: list[_Part], tax: Decimal, nets: list[Decimal], slack: Decimal
) -> ExtraValue | None:
    """The one rate that fits the whole net amount, and is printed beside the tax or called a tax's."""
    rates = [part.rate for part in parts] + [span for span in known.index.spans("percent") if _of_a_tax(known, span)]
    fitting = [(rate, net) for rate in rates for net in nets if rate.value and _fits(rate.value, net, tax, slack)]
    if len({rate.value for rate, _ in fitting}) != 1:
        return None
    rate, net = fitting[0]
    return ExtraValue(
        [{"rate": rate.value, "base": net.copy_sign(tax), "amount": tax}], by="sums", cells={"0.rate": rate}
    )


def _of_a_tax(known: KnownRecord, rate: Span) -> bool:
    """It stands in an item's row, or on or just under a line that names a tax."""
    lines = known.index.wording[max(rate.line - 1, 0) : rate.line + 1]
    named = any(not _TAX_NAMES.isdisjoint(text.split()) for cells in lines for text in cells)
    return named or rate.line in known.row_lines


def _rows(
    known: KnownRecord, parts: Sequence[_Part], bases: Sequence[Decimal | None], tax: Decimal, nets: list[Decimal]
) -> ExtraValue:
    """With the signs of the record's tax. What is left of the net amount has a row if it is printed beside 0%."""
    rows: list[dict[str, Decimal | None]] = []
    cells: dict[str, Span] = {}
    for part, base in zip(parts, bases, strict=True):
        spans = {"rate": part.rate, "base": part.base, "amount": part.tax}
        cells |= {f"{len(rows)}.{name}": span for name, span in spans.items() if span}
        rows.append(
            {"rate": part.rate.value, "base": base and base.copy_sign(tax), "amount": part.key[1].copy_sign(tax)}
        )
    left = [net - sum(filter(None, bases)) for net in nets] if all(bases) else []
    zeros = (rate for rate in known.index.spans("percent") if not rate.value)
    untaxed = ((rate, n) for rate in zeros for n in known.index.on_line(rate.line, "number") if n.value)
    if pair := next(((rate, base) for rate, base in untaxed if abs(base.value) in left), None):
        cells |= {f"{len(rows)}.rate": pair[0], f"{len(rows)}.base": pair[1]}
        rows.append({"rate": Decimal(0), "base": pair[1].value.copy_sign(tax), "amount": Decimal(0)})
    return ExtraValue(rows, by="sums", cells=cells)


def of_rows(known: KnownRecord, table: Field, field: Field) -> list[ExtraValue | None]:
    """Each row's rate, which is one of the document's: as printed in the row, or the only one that covers all rows."""
    taxes = [[amount(row.get(name)) or Decimal(0) for name in _COLUMNS] for row in known.of_role("taxes") or ()]
    if not taxes:
        return []
    rates, amounts = {rate for rate, _, _ in taxes}, _row_amounts(known, table)
    readings = _printed_rates(known, table, field, rates)
    if len(taxes) == 1:
        readings.append([ExtraValue(taxes[0][0], by="sums")] * len(amounts))
    # Only a percentage under the heading needs no proof. A bare number may be a code, and any other one a discount.
    return next((each for each in readings if _adds_up(each, amounts, taxes)), readings[0])


def _printed_rates(
    known: KnownRecord, table: Field, field: Field, rates: set[Decimal]
) -> list[list[ExtraValue | None]]:
    """Three readings of the rows: a percentage under the heading, a number there, and a percentage anywhere."""
    index, cells = known.index, captioned.cells_under_heading(known, table, field)
    lines = (index.on_line(places[0][0], "percent") if places else [] for places in known.row_places(table))
    return [
        [_rate_among(index.within(cell, "percent") if cell else [], rates | {Decimal(0)}) for cell in cells],
        [_rate_among(index.within(cell, "number") if cell else [], rates) for cell in cells],
        [_rate_among(spans, rates) for spans in lines],
    ]


def _rate_among(spans: list[Span], rates: set[Decimal]) -> ExtraValue | None:
    possible = [span for span in spans if span.value in rates]
    return ExtraValue(possible[0].value, possible[0]) if len({span.value for span in possible}) == 1 else None


def _row_amounts(known: KnownRecord, table: Field) -> list[Decimal]:
    """The column that the schema adds up."""
    sums = (path for group in equations.groups(known.schema.core) for each in group for path in each.paths)
    name = next((path.partition(".")[2] for path in sums if path.startswith(f"{table.path}.")), "")
    return [amount(row.get(name)) or Decimal(0) for row in known.values.get(table.path) or ()]


def _adds_up(rates: list[ExtraValue | None], amounts: list[Decimal], taxes: list[list[Decimal]]) -> bool:
    """The rows of each rate add up to its base, with or without its tax."""
    sums: dict[Decimal | None, Decimal] = defaultdict(Decimal)
    for own, value in zip(rates, amounts, strict=False):
        sums[own.value if own else None] += value
    return all(base and abs(sums[rate]) in (abs(base), abs(base + tax)) for rate, base, tax in taxes if rate)


def included(known: KnownRecord, field: Field) -> ExtraValue | None:
    """The tax in the total: captioned as such, and borne out by a printed rate or by the amount before it."""
    total, index = amount(known.of_role("amount")), known.index
    if not total:
        return None
    small = [
        s for s in _captioned_amounts(known, field) if abs(s.value) * 100 <= (abs(total) - abs(s.value)) * _HIGHEST_RATE
    ]
    if small and not any(span.value for span in small):
        return ExtraValue(small[0].value, small[0]) if legible(index, small[0]) else None
    proved = {abs(span.value): span for span in small if span.value and _borne_out(index, abs(span.value), abs(total))}
    if len(proved) != 1:
        return None
    ((tax, span),) = proved.items()
    return ExtraValue(tax.copy_sign(total), span, "sums")


def _captioned_amounts(known: KnownRecord, field: Field) -> list[Span]:
    spans = [span for span, score in captioned.parsed(known, field) if score >= SLIGHT and has_decimals(span.value)]
    return [
        span for span in spans if not any(overlap(span, rate) for rate in known.index.within(span.place, "percent"))
    ]


def _borne_out(index: DocumentIndex, tax: Decimal, total: Decimal) -> bool:
    slack = equations.slack(index, _ROUNDED_ROWS)
    return any(abs(span.value) == total - tax for span in index.spans("number")) or any(
        _fits(rate.value, total - tax, tax, slack) for rate in index.spans("percent")
    )
