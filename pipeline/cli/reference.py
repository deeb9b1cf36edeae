"""docs/cli.md, made from the real help: `python -m pipeline.cli.reference > docs/cli.md`."""

from collections.abc import Iterator
from typing import Any

from typer.main import get_command

from pipeline.cli import app


def reference() -> str:
    head = "# Command reference\n\nMade from the help by `python -m pipeline.cli.reference > docs/cli.md`.\n"
    return "\n".join([head, *_sections(get_command(app), "rowmill")])


def _sections(command: Any, name: str, parent: Any = None) -> Iterator[str]:
    context = command.context_class(command, parent, name, terminal_width=110)
    yield f"## {context.command_path}\n\n```\n{command.get_help(context)}\n```\n"
    for word, each in getattr(command, "commands", {}).items():
        yield from _sections(each, word, context)


if __name__ == "__main__":
    print(reference(), end="")
