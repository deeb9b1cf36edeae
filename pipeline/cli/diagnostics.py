"""The commands that show why something does not work: read and doctor."""

from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli import flags
from pipeline.cli.output import say, table, warn
from pipeline.errors import RowmillError, UsageError
from pipeline.store import Store
from pipeline.store.database import NAME


def read(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    password: flags.Password = None,
    ocr: Annotated[bool, typer.Option("--ocr", help="Ignore a PDF's text layer.")] = False,
) -> None:
    """Print a file's text as Rowmill sees it."""
    from pipeline.read import Readers
    from pipeline.run.ingest import scan
    from pipeline.settings import load_settings
    from pipeline.store.files import printable

    settings = load_settings({"password": password})
    if not file.is_file():
        raise UsageError(f"There is no file {file}. Name one document.")
    found = scan.describe(str(file), printable(file.name))
    if (data := scan.load(found, settings.max_bytes)) is None:
        raise typer.Exit(1)
    with Readers(settings) as readers:
        parts = readers.submit(data, found.source, ocr=ocr).result()
    for part in parts:
        if len(parts) > 1 or part.name:
            say(f"=== {found.source}/{part.name}".removesuffix("/"))
        if part.document is None:
            warn(part.error)
            continue
        for page in part.document.pages:
            if len(part.document.pages) > 1:
                say(f"--- page {page.number}")
            for line in page.lines:
                say("  ".join(cell.text for cell in line))
        for xml in () if part.document.lines else part.document.xml:
            say(xml.decode(errors="replace").replace("\r\n", "\n"))
    if not any(part.document for part in parts):
        raise typer.Exit(1)


def doctor(
    model: flags.Model = None, host: flags.Host = None, context: flags.Context = None, out: flags.Out = None
) -> None:
    """Show each setting with its origin, and check the server, the model and OCR."""
    from pipeline.llm.doctor import checks
    from pipeline.read import check_ocr
    from pipeline.settings import load_settings, origins

    given = {"model": model, "host": host, "context": context, "out": out}
    settings = load_settings(given)
    shown = settings.shown()
    table([("setting", "from", "value"), *((name, origin, shown[name]) for name, origin in origins(given).items())])
    say()
    used, well = None, True
    if (settings.out / NAME).is_file():
        with Store(settings.out) as store:
            used = store.get("model")
    for check in checks(settings, used=used):
        well &= _check(check.name, check.ok, check.detail, check.remedy)
    try:
        _check("OCR", True, check_ocr())
    except RowmillError as error:
        well &= _check("OCR", False, str(error))
    if not well:
        raise typer.Exit(1)


def _check(name: str, ok: bool | None, detail: str, remedy: str | None = None) -> bool:
    mark = {True: "ok", False: "FAIL", None: "note"}[ok]
    say(f"{mark:4}  {name}: {detail} {'' if ok else remedy or ''}".rstrip())
    return ok is not False
