"""The command that opens the review page."""

import sys
import threading
from typing import Annotated

import typer

from pipeline.cli import flags
from pipeline.cli.output import say
from pipeline.config import out_folder
from pipeline.store import Store


def review(
    out: flags.Out = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, show_default=False, help="On 127.0.0.1. Default: any free one.")
    ] = 0,
    browser: Annotated[
        bool | None,
        typer.Option("--browser/--no-browser", show_default=False, help="Open the page. Default: from a terminal."),
    ] = None,
    schema: flags.SchemaAgain = None,
    password: flags.Password = None,
    model: flags.Model = None,
    host: flags.Host = None,
) -> None:
    """Settle the queue in a browser. Only the page's Retry button uses a model."""
    import webbrowser

    from pipeline.review.server import serve
    from pipeline.run.options import load_schemas
    from pipeline.run.stored_schemas import check_trusted

    with Store(out_folder(out)) as store:
        check_trusted(store, load_schemas(schema))

    def ready(address: str) -> None:
        say(f"Review at {address}")
        say("Press Ctrl-C to stop.")
        sys.stdout.flush()
        if sys.stdout.isatty() if browser is None else browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()  # It may block.

    serve(out, ready, port=port, schema=schema or (), options={"password": password, "model": model, "host": host})
