"""`rowmill tools`: list the tools, and watch a model call them."""

import datetime as dt
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from pipeline.cli import flags
from pipeline.cli.output import plain, say
from pipeline.errors import UsageError

if TYPE_CHECKING:
    from pipeline.enrich.calls import Step

app = typer.Typer(help="List the look-up tools, or watch a model call them.")


@app.callback(invoke_without_command=True)
def tools(context: typer.Context, schema: flags.SchemaAlone = None) -> None:
    if context.invoked_subcommand:
        if schema:
            raise UsageError("Put --schema after `ask`.")
        return
    from pipeline.enrich.catalog import catalog
    from pipeline.settings import load_settings

    for tool, notes in catalog(load_settings({"schemas": schema})).items():
        say(f"{tool.name}({', '.join(tool.arguments.model_fields)})")
        for line in (tool.description.splitlines()[0], *notes):
            say(f"    {line}")


@app.command()
def ask(
    question: Annotated[str, typer.Argument(help="A town that it names may be sent to Open-Meteo.")],
    schema: flags.SchemaAlone = None,
    tool: Annotated[list[str] | None, typer.Option(help="Offer only this tool. May be repeated.")] = None,
    model: flags.Model = None,
    host: flags.Host = None,
    think: flags.Think = None,
    allow: flags.Allow = None,
) -> None:
    """Put one question to the model with the tools, and show each step."""
    from pipeline.enrich.calls import Toolbox
    from pipeline.enrich.catalog import catalog
    from pipeline.enrich.loop import Loop
    from pipeline.enrich.tools import MemoryCache
    from pipeline.llm import connect
    from pipeline.read import from_text
    from pipeline.settings import load_settings

    if not question.strip():
        raise UsageError("The question is empty. Put it in quotes after `ask`.")
    settings = load_settings({"schemas": schema, "model": model, "host": host, "think": think, "allow": allow})
    known = catalog(settings)
    names = [each.name for each in known]
    if unknown := [name for name in tool or () if name not in names]:
        raise UsageError(f"There is no tool {unknown[0]}. Give --tool one of {', '.join(names)}.")
    offered = [each for each in known if each.name in (tool or names)]
    screen = _Screen()
    box = Toolbox(offered, MemoryCache(), settings.allow, screen.confirm if sys.stdin.isatty() else None)
    with connect(settings) as connection:
        loop = Loop(
            connection,
            box,
            document=from_text(question),
            think=settings.think,
            listener=screen.stream,
            on_step=screen.step,
        )
        outcome = loop.run(
            f"Use the tools, then answer briefly from their results. Today is {dt.date.today()}.", question
        )
    unfounded = all(step.fault for step in outcome.steps) and "No tool gave a result, so nothing supports this answer."
    screen.end_line()
    if problem := outcome.reason or unfounded:
        screen.line("stopped", problem)
        raise typer.Exit(1)


class _Screen:
    """Labelled lines. What a model or a tool wrote cannot move the cursor."""

    def __init__(self) -> None:
        self._open = ""

    def stream(self, kind: str, text: str) -> None:
        if kind != self._open:
            self.end_line()
            self._open = kind
            typer.secho(f"{'model' if kind == 'content' else kind:9}", bold=True, nl=False)
        typer.secho(plain(text), dim=kind == "thinking", nl=False)

    def end_line(self) -> None:
        if self._open:
            typer.echo()
        self._open = ""

    def line(self, label: str, text: str) -> None:
        self.stream(label, text)
        self.end_line()

    def step(self, step: "Step") -> None:
        self.line("call", f"{step.call.name} {step.call.arguments}")
        self.line("error" if step.fault else "result", step.error or step.reply)

    def confirm(self, question: str) -> bool:
        self.end_line()
        return typer.confirm(plain(question))
