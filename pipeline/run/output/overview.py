"""Gather what the report shows. It runs none of a schema's code."""

import datetime as dt
from collections import defaultdict
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

from pipeline.export import Summary
from pipeline.export.overview import DAYS, Accepted, Listing, Overview, ReportLine, Total
from pipeline.export.reasons import in_plain_words
from pipeline.record import Problem, value_at
from pipeline.run.audit.measure import measure
from pipeline.run.output.columns import stored_columns
from pipeline.store import Store
from pipeline.store import overview as queries
from pipeline.store.overview import OverviewRow

RUNS_SHOWN = 14


class _Paths(NamedTuple):
    supplier: str | None = None
    currency: str | None = None
    amount: str | None = None
    signed: str | None = None
    """The amount with the sign that the books give it, such as `signed_total`. Only a valid record has it."""


def gather(store: Store) -> Overview:
    last = queries.last_extraction(store)
    headline = Summary(**last) if last else None
    started = dt.datetime.fromisoformat(headline.started) if headline else dt.datetime.now()
    since = _utc(started - dt.timedelta(days=DAYS))
    paths = {name: _paths(store, name) for name in store.schema_names()}
    totals = [_accepted(store, name, paths[name], since, _utc(started)) for name in paths]
    overview = Overview(
        headline=headline,
        runs=[Summary(**run) for run in store.runs(RUNS_SHOWN)],
        came=queries.counts(store, since),
        accepted=[each for each in totals if each.currencies],
        warned=Listing.of(_line(each, paths, each.warnings) for each in queries.with_warnings(store, since)),
        measurement=measure(store),
    )
    for record in queries.unsettled(store):
        if holds := [problem for problem in record.problems if "hold" in problem]:
            overview.held.add(_line(record, paths, holds))
        else:
            listing = overview.unreadable if record.status == "failed" else overview.waiting
            listing.add(_line(record, paths, record.problems))
    return overview


def _utc(moment: dt.datetime) -> str:
    return f"{moment.astimezone(dt.UTC):%Y-%m-%dT%H:%M:%SZ}"


def _paths(store: Store, name: str) -> _Paths:
    if (schema := stored_columns(store, name)) is None:
        return _Paths()
    fields = map(schema.role, ("sender", "currency", "amount"))
    supplier, currency, amount = (field.path if field else None for field in fields)
    signed = f"signed_{amount}"
    return _Paths(supplier, currency, amount, signed if schema.field(signed) else None)


def _accepted(store: Store, name: str, paths: _Paths, since: str, started: str) -> Accepted:
    result, names = Accepted(name), {}
    suppliers = defaultdict[str, Total](Total)
    for at, sender, supplier, currency, plain, signed in queries.accepted_values(store, name, since, paths):
        amount, currency = _amount(plain, signed), currency or ""
        result.currencies[currency].add(amount, currency)
        if at >= started:
            result.last_run[currency].add(amount, currency)
        if paths.supplier:
            names[key := sender or supplier] = supplier or "Not named"  # The latest spelling is the one that stays.
            suppliers[key].add(amount, currency)
    result.suppliers = _largest_first([(names[key], total) for key, total in suppliers.items()], result.currencies)
    return result


def _largest_first(suppliers: list[tuple[str, Total]], currencies: dict[str, Total]) -> list[tuple[str, Total]]:
    """Amounts in two currencies cannot be compared, so each counts as its share of a currency, times its records."""
    volume = defaultdict[str, Decimal](Decimal)
    for _, total in suppliers:
        for currency, amount in total.amounts.items():
            volume[currency] += abs(amount)

    def size(total: Total) -> tuple[Decimal, int]:
        amounts = [(code, abs(amount)) for code, amount in total.amounts.items() if amount]
        shares = (amount / volume[code] * currencies[code].count for code, amount in amounts)
        return sum(shares, Decimal()), total.count

    return sorted(suppliers, key=lambda supplier: size(supplier[1]), reverse=True)


def _amount(plain: Any, signed: Any) -> Decimal | None:
    """A record that waits may hold anything here."""
    try:
        amount = Decimal(str(plain if signed is None else signed))
    except InvalidOperation:
        return None
    return amount if amount.is_finite() else None


def _line(record: OverviewRow, paths: dict[str, _Paths], problems: list[Problem]) -> ReportLine:
    own = paths.get(record.schema or "", _Paths())
    supplier, currency, plain, signed = (path and value_at(record.fields, path) for path in own)
    reasons = list(dict.fromkeys(map(in_plain_words, problems)))
    return ReportLine(
        record.schema, record.source, record.at, supplier, _amount(plain, signed), currency or "", reasons
    )
