"""`rowmill audit`, as a Python function."""

from pathlib import Path

from pipeline.errors import UsageError
from pipeline.measurement import Measurement
from pipeline.run.audit.drawing import draw_more
from pipeline.run.audit.measure import WANTED, measure
from pipeline.run.options import opened
from pipeline.run.output import exports


def audit_records(out: str | Path | None = None, draw: int = 0, *, want: float = WANTED) -> Measurement:
    """Draw this many more accepted records for a person to check, and give what the checks so far show.

    `want` is the bound, as a share, for which each figure says how many more checks it needs.
    """
    if draw < 0:
        raise UsageError(f"{draw} records cannot be drawn. Give --draw a number such as 60.")
    if not 0 < want < 1:
        raise UsageError("The wanted bound must be between 0 and 100%. Give --want a share such as 2% or 0.02.")
    with opened(out) as (store, settings):
        if draw and draw_more(store, min(draw, store.counts()["accepted"] + 1)):
            exports.write_overview(store, settings)
        return measure(store, want)
