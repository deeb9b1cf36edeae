"""Of each group of a schema's Sums, one must hold."""

from collections.abc import Iterable, Iterator

from pipeline.extract.checks.draft import Draft
from pipeline.extract.evidence import Veto
from pipeline.extract.witnesses.sums import equations
from pipeline.problems import reason


def check(draft: Draft) -> Iterator[Veto]:
    index, schema = draft.context.index, draft.context.schema
    for group in equations.groups(schema):
        results = {each: equations.holds(index, schema, draft.values, each) for each in group if each.must}
        failed = [equation for equation, held in results.items() if held is False]
        if failed and not any(results.values()):
            paths = failed[0].paths
            table = None if paths[0] in schema.fields else schema.holder(paths[0])
            fault = reason("sum_fails", equation=equations.explain(schema, draft.values, failed[0]))
            if (accounts := _accounts(draft, paths)) > 1:
                fault = reason("several_accounts", count=accounts)
            yield draft.fault(fault, table or paths[-1], *paths)


def _accounts(draft: Draft, paths: Iterable[str]) -> int:
    """How many accounts the rows in an equation belong to. Each is proved by its own balances."""
    context = draft.context
    tables = (table for path in paths for table in context.tables.get(context.schema.holder(path) or "", ()))
    return max((table.accounts for table in tables), default=1)
