"""The commands by which a person changes records: correct, release, history and forget."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipeline.cli import flags
from pipeline.cli.listing import show
from pipeline.cli.output import out_flag, say, warn
from pipeline.config import out_folder
from pipeline.errors import StoreError, UsageError
from pipeline.store import Store

if TYPE_CHECKING:
    from pipeline.run.edit.corrections import Correction

Who = Annotated[str | None, typer.Option(metavar="NAME", help="For the history. Default: your login.")]
Id = Annotated[str, typer.Argument(metavar="RECORD_ID", help="From `rowmill list`. Its first letters are enough.")]


def correct(
    id: Id,
    values: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FIELD=VALUE]...", help="due_date= clears a field; lines.0.amount=4.20 sets a cell."),
    ] = None,
    out: flags.Out = None,
    accept: Annotated[bool, typer.Option("--accept", help="Vouch for the other values as they stand.")] = False,
    reject: Annotated[bool, typer.Option("--reject", help="It is no such document, or cannot be read.")] = False,
    not_duplicate: Annotated[bool, typer.Option("--not-duplicate", help="Keep it, whatever its key.")] = False,
    duplicate: Annotated[bool, typer.Option("--duplicate", help="It repeats the record that has its key.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the record's last edit.")] = False,
    siblings: Annotated[
        bool | None,
        typer.Option(
            "--siblings/--no-siblings",
            help="Apply its corrections to the accepted records that they contradict, or leave those for good.",
            show_default=False,
        ),
    ] = None,
    who: Who = None,
    schema: flags.SchemaAgain = None,
) -> None:
    """Set a record's values. Its layout learns, which may release queued records. Accepted ones stay as they are."""
    from pipeline.run.edit.corrections import correct_record

    if bare := next((value for value in values or () if "=" not in value), None):
        raise UsageError(f"{bare} is not FIELD=VALUE. Write it like total=12.50, in quotes if it has spaces.")
    typed = dict(value.split("=", 1) for value in values or ())
    done = correct_record(
        out,
        id,
        typed,
        accept=accept,
        reject=reject,
        not_duplicate=not_duplicate,
        duplicate=duplicate,
        undo=undo,
        siblings=siblings,
        who=who,
        schema=schema,
    )
    _report(done, out)


def release(
    id: Id,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why it may go through. The history keeps this.")],
    out: flags.Out = None,
    who: Who = None,
    schema: flags.SchemaAgain = None,
) -> None:
    """Release a record from its holds, or from a validator's objection."""
    from pipeline.run.edit.corrections import release_record

    _report(release_record(out, id, reason, who=who, schema=schema), out)


def _report(done: "Correction", out: Path | None) -> None:
    show(done.record)
    count = len(done.changed)
    say(f"{count or 'No'} other record{'s' * (count > 1)} changed{':' if count else '.'}")
    with Store(out_folder(out)) as store:
        for other in done.changed:
            show(store.record(other))
    if count := len(done.contradicted):
        say(f"It contradicts {count:,} accepted record{'s' * (count > 1)}, which stay{'s' * (count == 1)} unchanged:")
        for each in done.contradicted:
            say(f"{each.id}  accepted   {each.source}")
            for line in each.lines():
                say(f"    {line}")
        say(f"To apply it to them: rowmill correct {done.record.id} --siblings {out_flag(out_folder(out))}")
        say("To leave them and clear this list, give --no-siblings.")
    if done.export_error:
        raise StoreError(f"The correction is kept. {done.export_error}")


def history(id: Id, out: flags.Out = None) -> None:
    """Show who changed what in a record, and when."""
    with Store(out_folder(out)) as store:
        edits = store.history(store.find(id).id)
    for edit in edits:
        say(f"{edit['at']}  {edit['who']}  {edit['action']}" + (f" of {edit['of']}" if "of" in edit else ""))
        for message in edit.get("holds", ()):
            say(f"    Held: {message}")
        if "reason" in edit:
            say(f"    Reason: {edit['reason']}")
        for path, (old, new) in edit["changes"].items():
            if old != new:
                say(f"    {path}: {old!r} -> {new!r}")
            elif edit["action"] != "undo":
                say(f"    {path}: {new!r} confirmed")
    if not edits:
        say("Nobody has changed this record.")


def forget(
    ids: Annotated[list[str], typer.Argument(metavar="RECORD_ID...", help="From `rowmill list`, or a taught file.")],
    out: flags.Out = None,
    schema: flags.SchemaAgain = None,
) -> None:
    """Remove records from the store, the exports, the logs and the weights. Input files are left alone."""
    from pipeline.run.edit.forget import forget_records

    remaining = forget_records(out, ids, schema=schema)
    say(f"Forgot {', '.join(ids)}.")
    for path in remaining:
        warn(f"{path} is still there, and the next run would read it again. Move it away, or delete it.")
