"""The command by which a person confirms the schema code that an OUT holds."""

import sys
from typing import Annotated

import typer

from pipeline.cli import flags
from pipeline.cli.output import say
from pipeline.config import out_folder
from pipeline.errors import UsageError
from pipeline.store import Store


def trust(
    out: flags.Out = None,
    yes: Annotated[bool, typer.Option("--yes", help="Confirm without being asked, as for your own OUT.")] = False,
) -> None:
    """Show the schema code in OUT that you have not given yourself, and let other commands run it."""
    from pipeline.run import trust as trusted
    from pipeline.run.stored_schemas import untrusted_code

    with Store(out_folder(out)) as store:
        files = list(untrusted_code(store))
    if not files:
        say(f"{store.out} holds no code that you have not given or confirmed.")
        return
    for path, source in files:
        say(f"--- {path}\n{source.rstrip()}\n")
    if not yes:
        if sys.stdin is None or not sys.stdin.isatty():
            raise UsageError("Nothing was confirmed, as there is no terminal to ask on. To confirm this, add --yes.")
        typer.confirm("This code, and what it imports from its folder, can do all that you can. Trust it?", abort=True)
    for path, source in files:
        trusted.add(path, source)
    say(f"Commands on {store.out} may now run this code.")
