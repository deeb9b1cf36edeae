"""Unit prices that are printed in cents or pence, beside amounts in the currency itself."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from pipeline.extract.checks.products import departing_rows, per_hundred
from pipeline.extract.context import Context
from pipeline.extract.evidence import Finding, Withdrawal
from pipeline.extract.witnesses.tables.products import multiplies

_CENT = Decimal("0.01")


def testify(context: Context) -> Iterator[Finding]:
    """A table again, where rows multiply only with a hundredth of their price, which is the Product's last term."""
    scaled: dict[str, list[dict[str, object]]] = {}
    for row in departing_rows(context):
        if multiplies([*row.terms, _CENT], row.result) and not per_hundred(context, row):
            rows = scaled.setdefault(row.path, list(context.decisions[row.path].value))
            rows[row.number] = rows[row.number] | {row.rule.terms[-1]: row.terms[-1] * _CENT}
    for path, rows in scaled.items():
        yield Withdrawal(path, "Its prices are printed in hundredths.")
        claims = (claim for claim, _, _ in context.claims if claim.path == path)
        yield from (replace(claim, value=rows) for claim in claims if claim.value == context.decisions[path].value)
