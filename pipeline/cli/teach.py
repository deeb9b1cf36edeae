"""The command that learns from documents whose values are known."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

from pipeline.cli import flags
from pipeline.cli.output import say, table

if TYPE_CHECKING:
    from pipeline.run.learn.estimate import Estimate
    from pipeline.run.learn.teach import Teaching


def teach(
    folder: flags.Folder,
    truth: flags.Truth,
    schema: flags.Schema = None,
    out: flags.Out = None,
    password: flags.Password = None,
    locale: flags.Locale = None,
    own: flags.Own = None,
    as_json: flags.Json = False,
) -> None:
    """Learn from documents whose values you already have. It asks no model and makes no records."""
    from pipeline.run.learn.teach import teach_folder

    taught = teach_folder(folder, truth, schema, out, progress=True, password=password, locale=locale, own=own)
    if as_json:
        print(json.dumps(asdict(taught)))
        return
    for message in taught.skipped:
        say(message)
    for missing in taught.not_found:
        say(f"{missing.source}: {missing.field} {missing.value} was not found on its pages.")
    if taught.unused:
        say(f"Not learned, as they are no single fields of {taught.schema}: {', '.join(taught.unused)}.")
    if taught.changed:
        say(f"Waiting records that changed: {len(taught.changed):,}.")
    _estimates(taught)


def _estimates(taught: "Teaching") -> None:
    chosen = f" of {taught.documents:,}, chosen evenly among their senders" if taught.used < taught.documents else ""
    say(f"\nLearned {taught.schema} from {taught.used:,} document{'s' * (taught.used > 1)}{chosen}.")
    say("For a sender that it has not seen, and with no model, expect:\n")
    rows = ((path, each.documents, each.senders, *_shares(each)) for path, each in taught.estimates.items())
    table([("field", "documents", "senders", "right", "sure", "wrong when sure"), *rows], "  ")


def _shares(estimate: "Estimate") -> tuple[str, str, str]:
    if not estimate.tested:
        return "needs a second sender", "", ""
    right, sure = (f"{count / estimate.tested:.0%}" for count in (estimate.right, estimate.sure))
    return right, sure, f"{estimate.sure_wrong} of {estimate.sure}"
