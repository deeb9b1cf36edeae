"""The commands that show what OUT holds: status, list and export."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from pipeline.cli import flags
from pipeline.cli.audit import show_figures
from pipeline.cli.output import counted, out_flag, say, table, warn
from pipeline.config import out_folder
from pipeline.errors import UsageError
from pipeline.record import Record, Status
from pipeline.run.learn.order import teaching_order
from pipeline.store import Store, contradictions, holds
from pipeline.store.database import to_json

STATUSES = (*get_args(Status), "held", "contradicted")
"""The held records are a part of `review`, and the contradicted ones of `accepted`."""


def status(out: flags.Out = None, as_json: flags.Json = False) -> None:
    """Count the records by state, and show the last run and the measured error."""
    from pipeline.run.audit.measure import measure

    with Store(out_folder(out)) as store:
        counts, last = store.counts(), next(iter(store.runs(1)), None)
        held = holds.count(store)
        if as_json:
            print(
                json.dumps({"counts": counts, "held": held, "last_run": last, "spot_checks": measure(store).summary()})
            )
            return
    table((name, f"{count:>7,}") for name, count in counts.items())
    if last:
        say(f"\nThe last run began at {last['started']} and read {counted(last['done'])} in {last['seconds']:.1f} s.")
        if last["stopped"]:
            say(f"It stopped early: {last['stopped']}")
    next_steps(counts, store.out)


def list_records(
    out: flags.Out = None,
    status: Annotated[
        list[str] | None, typer.Option("--status", metavar="STATES", help=f"Any of {', '.join(STATUSES)}.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each, with its evidence.")] = False,
) -> None:
    """List every record and unreadable file. The queue alone is listed with the most useful verdicts first."""
    wanted = [word.strip() for words in status or () for word in words.split(",")]
    if unknown := next((word for word in wanted if word not in STATUSES), None):
        raise UsageError(f"There is no state {unknown}. Give --status one of {', '.join(STATUSES)}.")
    with Store(out_folder(out)) as store:
        contradicted = contradictions.listed(store)
        states = [{"held": "review", "contradicted": "accepted"}.get(word, word) for word in wanted]
        records = store.records(states, evidence=as_json)
        for record in teaching_order(records) if wanted and set(wanted) <= {"review", "retry"} else records:
            new = contradicted.get(record.id, {})
            parts = {record.status: True, "held": holds.open_holds(record.reading), "contradicted": new}
            if not wanted or any(map(parts.get, wanted)):
                _list(record, new, as_json=as_json)


def _list(record: Record, new: dict[str, Any], *, as_json: bool) -> None:
    """`new` has the values that contradict the record's."""
    if as_json:
        sys.stdout.buffer.write(to_json(record.listed() | ({"contradicted": new} if new else {})).encode() + b"\n")
        return
    show(record)
    if new:
        from pipeline.run.edit.siblings import contradiction

        for line in contradiction(record, new).lines():
            say(f"    {line}")


def export(
    out: flags.Out = None,
    format: flags.Format = None,
    delimiter: flags.Delimiter = None,
    decimal_comma: flags.DecimalComma = None,
    db: flags.Db = None,
    file_as: flags.FileAs = None,
    file_in: flags.FileIn = None,
    since: Annotated[
        int | None,
        typer.Option(
            metavar="CURSOR",
            help="Write what is new, changed or withdrawn into OUT/changes, and print the next cursor. Start at 0.",
        ),
    ] = None,
    schema: flags.SchemaAgain = None,
) -> None:
    """Write the accepted records, the queue and the report again."""
    from pipeline.run.api import export_changes, export_records

    options = {"format": format, "delimiter": delimiter, "decimal_comma": decimal_comma}
    if since is None:
        for path in export_records(out, schema=schema, db=db, file_as=file_as, file_in=file_in, **options):
            say(path)
        return
    if db or file_as or file_in:
        raise UsageError("--since writes only OUT/changes. Leave it out: --db and --file-as keep their own place.")
    paths, cursor = export_changes(out, since, schema=schema, **options)
    for path in paths:
        warn(path)
    say(cursor)


def show(record: Record) -> None:
    pages = f", pages {record.pages[0]}-{record.pages[-1]}" if len(record.pages) > 1 else ""
    place = pages or (f", page {record.pages[0]}" if record.pages and record.pages[0] > 1 else "")
    first = f" (of {record.duplicate_of})" if record.duplicate_of else ""
    say(f"{record.id}  {record.status:9}  {record.source}{place}{first}")
    for reason in record.reasons():
        say(f"    {reason}")


def next_steps(counts: Mapping[str, int], out: Path) -> None:
    show_figures(out)
    with Store(out) as store:
        if held := holds.count(store):
            say(f"Held for a release: {held:,}. To see why: rowmill list {out_flag(out)} --status held")
        if count := contradictions.count(store):
            say(f"Accepted, but now read otherwise: {count:,}. See rowmill list {out_flag(out)} --status contradicted")
    if counts.get("review"):
        say(f"To settle the queue: rowmill review {out_flag(out)}")
    if counts.get("retry"):
        say(f"To ask the model, and make the attempts that are left: rowmill retry {out_flag(out)}")
    if others := [name for name in ("review", "failed", "skipped") if counts.get(name)]:
        say(f"To see the reasons: rowmill list {out_flag(out)} --status {','.join(others)}")
