"""Options that several commands share. None means not given, which leaves it to the variables and rowmill.toml."""

from collections.abc import Callable
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from pipeline.record import MIN_CONFIDENCE

Command = Callable[..., None]


def _option(name: str, metavar: str | None, help: str) -> Any:
    return Option(name, metavar=metavar, help=help, show_default=False)


Folder = Annotated[Path, Argument(metavar="DIR", help="The folder of documents, with its subfolders, or one file.")]
Truth = Annotated[
    Path,
    Argument(metavar="TRUTH", help='CSV or a workbook with a file column, or lines of {"file": ..., "fields": {...}}.'),
]
Out = Annotated[Path | None, _option("--out", "OUT", "The folder for the store and the results. Default: data/out.")]
Schema = Annotated[
    list[str] | None,
    _option("--schema", "SCHEMA", "NAME or FILE.py[:Class]; several with commas. Default: OUT's last, or invoice."),
]
SchemaAlone = Annotated[
    list[str] | None, _option("--schema", "SCHEMA", "NAME or FILE.py[:Class]; several with commas. Default: invoice.")
]
SchemaAgain = Annotated[
    list[str] | None,
    _option("--schema", "SCHEMA", "NAME or FILE.py[:Class]. Default: the schemas that OUT has stored."),
]
Model = Annotated[
    str | None,
    _option("--model", "NAME", "A model's name, or hf:OWNER/REPO. Default: the one OUT used before, or qwen3.5:4b."),
]
NoModel = Annotated[
    bool | None, _option("--no-model", None, "Contact no model server. What needs one waits in retry, for a later run.")
]
Fallback = Annotated[str | None, _option("--fallback-model", "NAME", "A stronger model for the last attempt.")]
Host = Annotated[
    list[str] | None,
    _option("--host", "URL", "A model server; may be repeated. One that ends in /v1 speaks the OpenAI protocol."),
]
Ray = Annotated[str | None, _option("--ray", "ADDRESS", "Read and extract on this Ray cluster: HOST:PORT or auto.")]
Context = Annotated[int | None, _option("--context", "TOKENS", "The context window to ask for. Default: 8192.")]
Password = Annotated[list[str] | None, _option("--password", "TEXT", "For locked files; may be repeated.")]
Locale = Annotated[
    str | None, _option("--locale", "LOCALE", "Such as de_DE. Decides the decimal mark and the order of day and month.")
]
Own = Annotated[
    list[str] | None, _option("--own", "TEXT", "Your own name or tax number, never a sender's; may be repeated.")
]
Layouts = Annotated[bool | None, _option("--layouts/--no-layouts", None, "Learn and use layouts. Default: on.")]
MinConfidence = Annotated[
    float | None,
    _option("--min-confidence", "P", f"From 0 to 1. A record that is less sure waits. Default: {MIN_CONFIDENCE}."),
]
Enrich = Annotated[
    list[str] | None, _option("--enrich", "NAMES", "Look-ups to add as columns: currency, weather or the schema's own.")
]
To = Annotated[str | None, _option("--to", "CODE", "The currency to convert to. Default: EUR.")]
Think = Annotated[bool | None, _option("--think/--no-think", None, "Let the model reason before it calls tools.")]
Allow = Annotated[list[str] | None, _option("--allow", "TOOLS", "Tools with side effects that may run unattended.")]
Format = Annotated[
    list[str] | None, _option("--format", "FORMATS", "Any of parquet, csv, jsonl and xlsx. Default: parquet,csv.")
]
Delimiter = Annotated[str | None, _option("--delimiter", "MARK", "Between a CSV file's columns. Default: a comma.")]
DecimalComma = Annotated[
    bool | None, _option("--decimal-comma/--decimal-point", None, "The decimal mark in CSV. Default: a point.")
]
Db = Annotated[
    str | None, _option("--db", "URL", "Keep tables in postgresql://USER@HOST/NAME or sqlite:///FILE current too.")
]
FileAs = Annotated[
    str | None, _option("--file-as", "TEMPLATE", "Copy each accepted document to a path like {seller_name}/{total}.")
]
FileIn = Annotated[Path | None, _option("--file-in", "DIR", "The folder for those copies. Default: OUT/filed.")]
MaxTime = Annotated[
    str | None, _option("--max-time", "TIME", "Such as 4h or 90m. Start no document after it; the next run goes on.")
]
OnFinish = Annotated[
    str | None, _option("--on-finish", "COMMAND", "A shell command that gets the summary's JSON on standard input.")
]
Strict = Annotated[
    bool | None, _option("--strict/--no-strict", None, "Exit with 3 if a record is left queued or failed.")
]
SpotChecks = Annotated[
    str | None, _option("--spot-checks", "SHARE", "How many of the accepted records to draw for a check. Default: 2%.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def _reading(
    model: Model = None,
    no_model: NoModel = None,
    host: Host = None,
    fallback_model: Fallback = None,
    context: Context = None,
    ray: Ray = None,
    password: Password = None,
    locale: Locale = None,
    own: Own = None,
    layouts: Layouts = None,
    min_confidence: MinConfidence = None,
    max_time: MaxTime = None,
) -> None: ...


def _finishing(
    enrich: Enrich = None,
    to: To = None,
    think: Think = None,
    allow: Allow = None,
    format: Format = None,
    delimiter: Delimiter = None,
    decimal_comma: DecimalComma = None,
    db: Db = None,
    file_as: FileAs = None,
    file_in: FileIn = None,
    spot_checks: SpotChecks = None,
    on_finish: OnFinish = None,
    strict: Strict = None,
) -> None: ...


def _giving(*groups: Command) -> Callable[[Command], Command]:
    """A decorator that gives a command the options of these groups, in its `**options`."""

    def give(command: Command) -> Command:
        parameters = [p for each in (command, *groups) for p in signature(each).parameters.values()]
        command.__signature__ = Signature([p for p in parameters if p.kind is not p.VAR_KEYWORD])  # type: ignore[attr-defined]
        for group in groups:
            command.__annotations__ |= group.__annotations__
        return command

    return give


of_reading, of_a_run = _giving(_reading), _giving(_reading, _finishing)
