"""report.html: the last runs and the queue, on one page that loads nothing."""

import datetime as dt
import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pipeline.export.atomic import replacing
from pipeline.export.queue import QUEUED
from pipeline.export.summary import Summary
from pipeline.record import Record

MAX_RUNS, MAX_QUEUE = 14, 100
STATES = {
    "accepted": "Accepted",
    "review": "To review",
    "retry": "To retry",
    "failed": "Failed",
    "duplicate": "Duplicate",
    "skipped": "Skipped",
}


def write_report(out: Path, runs: Sequence[Summary], queue: Iterable[Record]) -> Path:
    """`runs` are oldest first."""
    import jinja2

    waiting: Counter[str] = Counter()

    def counted() -> Iterator[Record]:
        for record in queue:
            if record.status in QUEUED:
                waiting[record.status] += 1
                yield record

    shown = heapq.nsmallest(MAX_QUEUE, counted(), key=lambda record: QUEUED.index(record.status))
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pipeline.export", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "duration": _duration,
        "moment": _moment,
        "reasons": Record.reasons,
    }
    recent = list(runs[-MAX_RUNS:])
    page = environment.get_template("report.html.jinja").render(
        states=STATES,
        runs=recent,
        last=recent[-1] if recent else Summary(),
        most=max((sum(run.done.values()) for run in recent), default=0) or 1,
        queue=shown,
        waiting=waiting,
    )
    path = out / "report.html"
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))
    return path


def _duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def _moment(text: str) -> str:
    """In this machine's time, which is the one that a schedule is set in."""
    try:
        moment = dt.datetime.fromisoformat(text).astimezone()
    except ValueError:
        return text
    return f"{moment.day} {moment:%b %Y, %H:%M}"
