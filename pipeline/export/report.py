"""report.html: what came in, what waits and the measured error, on one page that loads nothing."""

import datetime as dt
from decimal import Decimal
from pathlib import Path

from pipeline.export.atomic import replacing
from pipeline.export.overview import DAYS, MOST_LISTED, Overview
from pipeline.export.reasons import label

STATES = {
    "accepted": "Accepted",
    "review": "To review",
    "retry": "To read again",
    "failed": "Unreadable",
    "duplicate": "Duplicate",
    "skipped": "Other kind",
}


def write_report(out: Path, overview: Overview) -> Path:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pipeline.export", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "counted": _counted,
        "money": _money,
        "label": label,
        "duration": _duration,
        "moment": _moment,
        "age": _age,
    }
    page = environment.get_template("report.html.jinja").render(
        vars(overview),
        states=STATES,
        days=DAYS,
        most_listed=MOST_LISTED,
        most=max((sum(run.done.values()) for run in overview.runs), default=0) or 1,
    )
    path = out / "report.html"
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))
    return path


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _money(amount: Decimal, currency: str) -> str:
    """With the decimals that the documents print."""
    return f"{amount:,f}\N{NO-BREAK SPACE}{currency}".rstrip()


def _age(since: str) -> str:
    days = (dt.date.today() - dt.datetime.fromisoformat(since).astimezone().date()).days
    return _counted(days, "day") if days > 0 else "under a day"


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
