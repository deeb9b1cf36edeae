"""The commands that read documents: extract, retry and eval."""

import json
import sys
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pipeline.cli import flags
from pipeline.cli.listing import next_steps
from pipeline.cli.output import counted, plain, say, table, warn
from pipeline.config import out_folder
from pipeline.store import Store
from pipeline.store.schemas import load as load_stored

if TYPE_CHECKING:
    from pipeline.export import Summary

ROWS, COLUMNS, WIDTH = 5, 5, 24
"""How much of the result the closing summary shows."""


@flags.of_a_run
def extract(
    folder: flags.Folder,
    schema: flags.Schema = None,
    out: flags.Out = None,
    watch: Annotated[bool, typer.Option("--watch", help="Stay up, and read files as they arrive.")] = False,
    **options: Any,
) -> None:
    """Read a folder's new documents into records, and export them."""
    from pipeline.run.api import extract_folder

    if watch:
        _watch(folder, schema, out, options)
    else:
        _close(extract_folder(folder, schema, out, **_attended(), **options), out_folder(out), options)


def _watch(folder: Path, schema: list[str] | None, out: Path | None, options: dict[str, Any]) -> None:
    """Being stopped is how a watch ends, so that is no error."""
    from pipeline.run.api import watch_folder

    summaries = watch_folder(folder, schema, out, **_attended(), **options)
    try:
        say(f"Watching {folder}. Stop with Ctrl-C.")
        sys.stdout.flush()
        for summary in summaries:
            _say_work(summary, out_folder(out))
            sys.stdout.flush()  # A service's log is a pipe.
    except KeyboardInterrupt as interruption:
        if interruption.args:
            say(interruption)
    say(f"Stopped watching {folder}.")


@flags.of_a_run
def retry(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[RECORD_ID]...", help="Default: the queue.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Read every record again, as with a better model.")] = False,
    schema: flags.SchemaAgain = None,
    out: flags.Out = None,
    **options: Any,
) -> None:
    """Read stored records again. Earlier answers are not used; people's values stay."""
    from pipeline.run.api import retry_records

    summary = retry_records(out, ids or (), everything=everything, schema=schema, **_attended(), **options)
    _close(summary, out_folder(out), options)


@flags.of_reading
def evaluate(
    folder: flags.Folder,
    truth: flags.Truth,
    schema: flags.SchemaAlone = None,
    out: Annotated[Path | None, typer.Option("--out", metavar="OUT", help="Keep the results here.")] = None,
    misses: Annotated[bool, typer.Option("--misses", help="List each wrong or missing value.")] = False,
    as_json: flags.Json = False,
    **options: Any,
) -> None:
    """Extract a folder into a temporary store, and print the accuracy of each field."""
    from pipeline.run.api import extract_folder, list_records
    from pipeline.run.learn.matching import FileFinder
    from pipeline.run.learn.truth import load_truth
    from pipeline.run.options import load_schemas
    from pipeline.run.output.evaluate import score
    from pipeline.settings import load_settings

    settings = load_settings(options)
    schemas = load_schemas(schema or settings.schemas)
    known = load_truth(truth, schemas, settings)
    for message in known.unreadable:
        warn(message)
    with TemporaryDirectory() as scratch:
        # A trial must not send the night's mail, or repeat a tool's side effects in a store that knows none of them.
        off: dict[str, Any] = dict.fromkeys(("enrich", "on_finish", "db", "file_as"), "")
        extract_folder(folder, schemas, out or scratch, progress=True, **off, **options)
        finder = FileFinder(folder.expanduser(), out or Path(scratch))
        rows = [{"file": finder.source(row.file), "fields": row.fields} for row in known.rows]
        result = score(rows, list_records(out or scratch), schemas)
    if as_json:
        shares = {name: result.of(name) for name in result.labelled}
        print(json.dumps({"accuracy": result.accuracy, "fields": shares, **vars(result)}))
        return
    for miss in result.misses if misses else ():
        say("{file} [{status}] {field}: {got!r}, but the truth is {want!r}".format(**miss))
    lines = [
        (f"{name} (F1)" if name in result.extra else name, f"{result.right[name]}/{count}", f"{result.of(name):.1%}")
        for name, count in result.labelled.items()
    ]
    table([("field", "right", "accuracy"), *lines, ("all but lists", "", f"{result.accuracy:.1%}")])
    say(f"\n{result.accepted} of {result.documents} documents were accepted, {result.no_model} with no model call.")
    say(f"{result.accepted_wrong} of the accepted have a wrong or missing value.")
    if result.unscored:
        say(f"Not in the schema, so not scored: {', '.join(result.unscored)}.")


def _attended() -> dict[str, Any]:
    asking = sys.stdin is not None and sys.stdin.isatty()
    return {"progress": True, "confirm": (lambda text: typer.confirm(plain(text), err=True)) if asking else None}


def _close(summary: "Summary", out: Path, options: dict[str, Any]) -> None:
    from pipeline.settings import load_settings

    _say_work(summary, out)
    _sample(out)
    say(f"Files in {out}: {', '.join(Path(file).name for file in summary.files)}")
    if summary.stopped:
        say(summary.stopped)
    next_steps(summary.counts, out)
    left = summary.stopped or any(summary.counts.get(status) for status in ("retry", "review", "failed"))
    if left and load_settings(options).strict:
        raise typer.Exit(3)


def _say_work(summary: "Summary", out: Path) -> None:
    calls = f"{summary.model_calls:,} call{'s' * (summary.model_calls != 1)} to {summary.model or 'the model'}"
    cost = f"{summary.seconds:.1f} s with {calls if summary.model_calls else 'no model'}"
    if summary.done:
        say(f"Read in {cost}: {counted(summary.done)}.")
    elif summary.model_calls:
        say(f"Ran for {cost}.")
    elif not (summary.stopped or summary.lookups_done or summary.lookups_failed):
        say("There was nothing new to read.")
    if summary.lookups_done or summary.lookups_failed:
        why = " The column enrichment_problem says why." if summary.lookups_failed else ""
        say(f"Look-ups: {summary.lookups_done:,} done, {summary.lookups_failed:,} failed.{why}")
    say(f"{out} now holds {counted(summary.counts)}.")


def _sample(out: Path) -> None:
    """A few rows, in the columns that the schema marks as telling, and then its first."""
    from pipeline.run.stored_schemas import stored_schema

    with Store(out) as store:
        for name in store.get("schemas", []):
            if not load_stored(store, name).source:
                continue
            schema = stored_schema(store, name)
            short = [field.path for field in schema.root.children if field.kind not in ("list", "object")]
            roles = [field.path for role in ("sender", "date", "currency", "amount") if (field := schema.role(role))]
            telling = [*(schema.key.fields if schema.key else ()), *roles]
            shown = sorted(sorted(short, key=lambda path: path not in telling)[:COLUMNS], key=short.index)
            records = chain(store.records(["accepted"], name), store.records(["review"], name))
            if rows := [(r.source, r.status, *map(r.reading.fields.get, shown)) for r in islice(records, ROWS)]:
                say()
                table([["source", "status", *shown], *([_clipped(value) for value in row] for row in rows)], "  ")
                say()


def _clipped(value: object) -> str:
    text = "" if value is None else str(value)
    return text if len(text) <= WIDTH else text[: WIDTH - 1] + "…"
