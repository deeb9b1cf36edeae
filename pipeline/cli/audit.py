"""The command for spot checks, and their figures as every command prints them."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipeline.cli import flags
from pipeline.cli.output import out_flag, say, table, warn
from pipeline.config import out_folder
from pipeline.errors import UsageError
from pipeline.store import Store

if TYPE_CHECKING:
    from pipeline.measurement import Measurement, PeriodFigure


def audit(
    out: flags.Out = None,
    draw: Annotated[int, typer.Option(metavar="N", help="Draw N more accepted records.", show_default=False)] = 0,
    want: Annotated[str, typer.Option(metavar="SHARE", help="Say how many more checks this bound needs.")] = "5%",
    truth: Annotated[
        Path | None, typer.Option(metavar="FILE.jsonl", help="Write what people confirmed, for eval and teach.")
    ] = None,
    only: Annotated[str | None, typer.Option(metavar="NAME", help="With --truth: this schema's records alone.")] = None,
    as_json: flags.Json = False,
) -> None:
    """Measure how many accepted rows are wrong, from spot checks of records drawn at random."""
    from pipeline.run.audit.api import audit_records

    wanted = _share(want)
    if only and not truth:
        raise UsageError("--only chooses what --truth writes. Give --truth FILE.jsonl too.")
    if truth:
        _write_truth(out_folder(out), truth, only)
    result = audit_records(out, draw, want=wanted)
    if as_json:
        print(json.dumps(asdict(result)))
        return
    for figure in result.figures:
        say(f"{figure.schema}: {figure.sentence()}")
        _details(figure, wanted)
    if not result.figures:
        say(f"No spot check has a verdict yet, so the error of the {result.accepted:,} accepted rows is not measured.")
    elif result.uncovered:
        say(f"No check covers the other {result.uncovered:,} that Rowmill accepted.")
    _list_waiting(result, out_folder(out))


def show_figures(out: Path) -> None:
    """Each schema's latest figure, and what waits."""
    from pipeline.run.audit.measure import measure

    with Store(out) as store:
        result = measure(store)
    for figure in result.latest(1):
        say(f"Spot checks of {figure.schema}: {figure.sentence()}")
        if figure.fields:
            say(f"    Wrong: {_faults(figure)}")
    if earlier := len(result.figures) - len(result.latest(1)):
        say(f"Earlier periods have {earlier:,} more figure{'s' * (earlier != 1)}: rowmill audit {out_flag(out)}")
    if count := len(result.waiting):
        say(f"To see the records drawn for a spot check ({count:,}): rowmill audit {out_flag(out)}")


def _share(text: str) -> float:
    from pipeline.settings import parse_share

    try:
        return parse_share(text)
    except ValueError as error:
        raise UsageError(f"--want {text} is not valid. {error}.") from None


def _faults(figure: "PeriodFigure") -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in figure.fields.items())


def _details(figure: "PeriodFigure", wanted: float) -> None:
    if figure.fields:
        say(f"    Wrong: {_faults(figure)}")
    if figure.checked == figure.rows:
        say("    Every one of these rows is checked.")
    elif more := figure.more_checks:
        left = figure.rows - figure.checked - figure.skipped
        short = f" Only {left:,} of these rows are left to check." if more > left else ""
        say(f"    A bound of {wanted * 100:g}% needs {more:,} more check{'s' * (more != 1)}, all right.{short}")
    for other in figure.thresholds:
        caught = f", and caught {other.caught:,} of the {figure.wrong:,} wrong" if figure.wrong else ""
        say(f"    --min-confidence {other.min_confidence:g} would have sent {other.reviews:,} to review{caught}.")


def _list_waiting(result: "Measurement", out: Path) -> None:
    if not result.waiting:
        left = result.covered + result.uncovered - result.checked - result.skipped
        draw = f" To draw records: rowmill audit {out_flag(out)} --draw 60" if left else ""
        say(f"Nothing waits to be checked.{draw}")
        return
    say("\nCheck these against their documents, in this order:")
    with Store(out) as store:
        table(((id, store.record(id).source) for id in result.waiting), "  ")
    say(f"Use the list Spot checks in `rowmill review {out_flag(out)}`, or `rowmill correct ID --accept`.")


def _write_truth(out: Path, path: Path, schema: str | None) -> None:
    from pipeline.run.audit.truth import write_truth

    if path.suffix != ".jsonl":
        raise UsageError(f"A truth file is JSON Lines. Give --truth a name such as {path.stem or 'truth'}.jsonl.")
    if path.exists():
        raise UsageError(f"{path} exists, and was not overwritten. Delete it, or give --truth another name.")
    with Store(out) as store:
        if schema and schema not in (names := store.schema_names()):
            raise UsageError(f"{out} has no schema {schema}. Give --only one of {', '.join(names)}.")
        written, left_out = write_truth(store, path, schema)
    warn(f"{path} has {written:,} confirmed record{'s' * (written != 1)}.")
    if left_out:
        warn(f"{left_out:,} more are left out, because their files hold several documents.")
