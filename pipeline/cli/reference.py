"""docs/cli.md, made from the real help: `python -m pipeline.cli.reference > docs/cli.md`."""

from collections.abc import Iterator
from textwrap import fill
from typing import Any

from typer.main import get_command

from pipeline.cli import app

_HEAD = """# Command reference

Made from the help by `python -m pipeline.cli.reference > docs/cli.md`. An option that several commands share is
described at the first of them.
"""


def reference() -> str:
    return "\n".join([_HEAD, *_sections(get_command(app), "rowmill", None, set())])


def _sections(command: Any, name: str, parent: Any, described: set[tuple[str, str]]) -> Iterator[str]:
    context = command.context_class(command, parent, name, terminal_width=120, help_option_names=[])
    options = {p: p.get_help_record(context) for p in command.params if p.param_type_name == "option"}
    shared = [option for option, record in options.items() if record in described]
    described.update(options.values())
    command.params = [parameter for parameter in command.params if parameter not in shared]
    names = ", ".join(option.opts[0] for option in shared)
    also = "\n\n" + fill(f"Shared options: {names}", 120, break_on_hyphens=False) if shared else ""
    yield f"## {context.command_path}\n\n```\n{command.get_help(context)}{also}\n```\n"
    for word, each in getattr(command, "commands", {}).items():
        yield from _sections(each, word, context, described)


if __name__ == "__main__":
    print(reference(), end="")
