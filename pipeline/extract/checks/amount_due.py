"""An amount that is made from the total, as what is left to pay is, may differ from it only by printed amounts."""

from collections.abc import Iterator
from decimal import Decimal

from pipeline.extract.checks.draft import Draft
from pipeline.extract.evidence import Veto
from pipeline.extract.index.xml_paths import Xml, xml_amounts
from pipeline.extract.witnesses.sums import equations
from pipeline.problems import reason
from pipeline.schema import Schema
from pipeline.schema.markers import Sum


def balance_sums(schema: Schema) -> Iterator[Sum]:
    """Each Sum from the field with `Role("amount")` to one other, with `adjust` and without `must`."""
    total = schema.role("amount")
    for each in schema.declared(Sum):
        if total and each.adjust and not each.must and each.terms == (total.path, each.paths[-1]):
            yield each


def check(draft: Draft) -> Iterator[Veto]:
    schema = draft.context.schema
    for each in balance_sums(schema):
        whole, due = (equations.amounts(schema, draft.values, path) for path in each.paths)
        if whole and due and not _bridged(draft, each, whole[0], due[0]):
            fault = reason("difference_unexplained", value=due[0], total=whole[0])
            yield draft.fault(fault, *reversed(each.paths))


def _bridged(draft: Draft, equation: Sum, total: Decimal, due: Decimal) -> bool:
    """By the Sum's adjustments, or by one or two amounts under any caption."""
    index = draft.context.index
    gap = abs(total - due)
    if abs(abs(total) - abs(due)) <= equations.slack(index, 1) or gap in equations.adjustments(index, equation):
        return True
    stated = xml_amounts(index.document, [marker for marker in equation.adjust if isinstance(marker, Xml)])
    printed = {abs(amount) for amount in (*stated, *(span.value for span in index.spans("number")))}
    others = printed - {abs(total), abs(due)}
    return gap in printed or any(abs(gap - amount) in others or gap + amount in others for amount in others)
