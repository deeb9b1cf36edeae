"""The `rowmill` command. Each command parses, calls and prints, and imports what it needs only when it runs."""

import signal
import sys
from typing import Annotated

import typer

from pipeline.cli import (
    audit,
    diagnostics,
    editing,
    explain,
    extraction,
    flags,
    layouts,
    listing,
    review,
    setup,
    teach,
    tools,
    trust,
)
from pipeline.cli.output import Commands, log_to_terminal
from pipeline.garbage import collect_seldom

app = typer.Typer(
    cls=Commands, no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("rowmill"))
        raise typer.Exit


@app.callback()
def _rowmill(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
) -> None:
    """Turn folders of documents into validated records, on your own machine.

    Options also come from ROWMILL_* variables and ./rowmill.toml. The exit code is 0 when a command finished, 1 when it
    could not, and 2 for bad usage.
    """
    log_to_terminal()


_COMMANDS: dict[str, flags.Command] = {
    "extract": extraction.extract,
    "retry": extraction.retry,
    "status": listing.status,
    "list": listing.list_records,
    "export": listing.export,
    "review": review.review,
    "audit": audit.audit,
    "explain": explain.explain,
    "correct": editing.correct,
    "release": editing.release,
    "history": editing.history,
    "forget": editing.forget,
    "trust": trust.trust,
    "layouts": layouts.layouts,
    "read": diagnostics.read,
    "teach": teach.teach,
    "eval": extraction.evaluate,
    "doctor": diagnostics.doctor,
    "schedule": setup.schedule,
    "init": setup.init,
}
for _name, _function in _COMMANDS.items():
    app.command(_name)(_function)
app.add_typer(tools.app, name="tools")


def main() -> None:
    # A scheduler's stop is treated as Ctrl-C: export what there is, and stop a server that was started for the run.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    collect_seldom()
    app(prog_name="rowmill")
