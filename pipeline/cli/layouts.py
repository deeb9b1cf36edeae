"""The layouts command."""

from typing import Annotated

import typer

from pipeline.cli import flags
from pipeline.cli.output import say, table
from pipeline.config import out_folder
from pipeline.errors import UsageError
from pipeline.store import Store
from pipeline.store.layouts import overview


def layouts(
    words: Annotated[list[str] | None, typer.Argument(metavar="[list | show ID... | forget ID...]")] = None,
    out: flags.Out = None,
) -> None:
    """List the learned layouts, show one's rules, or forget one."""
    action, *ids = words or ["list"]
    if action not in ("list", "show", "forget"):
        action, ids = "show", [action, *ids]
    if bool(ids) == (action == "list"):
        raise UsageError("Give `rowmill layouts` alone, or with `show ID` or `forget ID`.")
    with Store(out_folder(out)) as store:
        if action == "list":
            rows = overview(store)
            table([("layout", "schema", "records", "without a model", "example"), *rows] if rows else [["None yet."]])
            return
        from pipeline.run.registry import find_layout, forget_layout, load_layouts

        for schema, layout in [find_layout(store, id) for id in ids]:
            if action == "forget":
                forget_layout(store, schema, layout)
                say(f"Forgot the layout {layout}. The next run reads its records again.")
            else:
                say("\n  ".join([f"{layout} ({schema})", *load_layouts(store, schema).describe(layout)]))
