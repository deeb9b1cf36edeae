"""The commands that set a place up: init and schedule."""

from pathlib import Path
from typing import Annotated, Any

import typer

from pipeline.cli import flags
from pipeline.cli.output import say, warn
from pipeline.errors import UsageError

_STARTER = Path(__file__).with_name("starter")
_OFF = {"decimal_comma": "--decimal-point"}


def init(folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Default: here.")] = Path()) -> None:
    """Start a working folder with an inbox, an example schema and settings."""
    (folder / "inbox").mkdir(parents=True, exist_ok=True)
    for name in ("rowmill.toml", "schemas/order.py", "inbox/example.txt"):
        path = folder / name
        if path.exists():
            say(f"Kept {path}, which was there.")
            continue
        path.parent.mkdir(exist_ok=True)
        path.write_bytes((_STARTER / path.name).read_bytes())
        say(f"Wrote {path}")
    say(f"Now run{'' if folder == Path() else f', in {folder}'}: rowmill extract inbox")


@flags.of_a_run
def schedule(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Without it, list the installed jobs.")] = None,
    at: Annotated[str, typer.Option(metavar="HH:MM", help="The time of day.")] = "02:00",
    install: Annotated[bool, typer.Option("--install", help="Put the job in your crontab.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take this folder's job out of it.")] = False,
    systemd: Annotated[bool, typer.Option("--systemd", help="Print the job as systemd units.")] = False,
    windows: Annotated[bool, typer.Option("--windows", help="Print it for the Windows Task Scheduler.")] = False,
    schema: flags.Schema = None,
    out: flags.Out = None,
    **options: Any,
) -> None:
    """Show, install or remove a nightly `extract` with these options."""
    from pipeline import schedule as cron
    from pipeline.enrich.tools import MemoryCache
    from pipeline.llm import connect
    from pipeline.run.ingest.scan import check_folder
    from pipeline.run.options import schemas_for
    from pipeline.run.process.enrichment import enrichers
    from pipeline.settings import load_settings

    if install + remove + systemd + windows > (folder is not None):
        raise UsageError("Give a folder, and at most one of --install, --remove, --systemd and --windows.")
    if folder is None:
        say("\n".join(cron.installed()) or "No job is installed. Add one with `rowmill schedule DIR --install`.")
        return
    given = {"schema": schema, "out": out, **options}
    job = cron.ScheduledJob(folder, at, _arguments(given), Path.cwd())
    if remove:
        say(f"Removed the job for {folder}." if cron.remove(job) else f"{folder} has no job.")
        return
    settings = load_settings(given)  # A slip should show now, and not at night.
    with connect(settings), connect(settings, name=settings.fallback_model):  # This contacts no server.
        enrichers(settings, schemas_for(schema, settings, options), None, MemoryCache())
    check_folder(folder, settings.out)
    if install:
        cron.install(job)
    say(job.systemd() if systemd else job.windows() if windows else job.cron())
    if not (systemd or windows):
        warn(f"Installed. It runs each day at {at}." if install else "Add --install to put this line in your crontab.")
    for name in job.withheld:
        warn(f"{name} holds a secret, so the job runs without it. Set it in rowmill.toml instead.")


def _arguments(options: dict[str, Any]) -> list[str]:
    words = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else _OFF.get(name, f"--no-{flag}"))
        elif value is not None:
            words += [
                word for each in (value if isinstance(value, list) else [value]) for word in (f"--{flag}", str(each))
            ]
    return words
