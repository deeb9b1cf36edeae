"""What every command prints alike: errors, log lines and small tables."""

import logging
import os
import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperGroup

from pipeline.errors import RowmillError, UsageError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: object) -> str:
    """A document's text, or a file's name, must not steer the terminal."""
    return _CONTROL.sub("\ufffd", str(text))


def say(text: object = "") -> None:
    print(plain(text))


def warn(text: object) -> None:
    print(plain(text), file=sys.stderr)


def table(rows: Iterable[Sequence[object]], indent: str = "") -> None:
    cells = [["" if cell is None else " ".join(str(cell).split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say(indent + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {status}" for status, count in counts.items() if count) or "no records"


def out_flag(out: Path) -> str:
    return f"--out {shlex.quote(str(out))}"


@contextmanager
def reporting() -> Iterator[None]:
    """Turn whatever goes wrong into one message and an exit code. ROWMILL_DEBUG=1 keeps the traceback."""
    try:
        yield
    except (typer.Exit, typer.Abort, BrokenPipeError):
        raise
    except (Exception, KeyboardInterrupt) as error:
        if os.environ.get("ROWMILL_DEBUG") or hasattr(error, "format_message"):  # Typer prints its own errors.
            raise
        if isinstance(error, KeyboardInterrupt):
            warn(str(error) or "Interrupted.")
        elif isinstance(error, RowmillError):
            warn(error)
        elif isinstance(error, OSError) and error.strerror:
            warn(f"{error.filename or 'A file'} cannot be used: {error.strerror}. Check the disk and the permissions.")
        else:
            warn(f"Rowmill met a fault of its own: {type(error).__name__}: {error}. Set ROWMILL_DEBUG=1 to see where.")
        raise typer.Exit(2 if isinstance(error, UsageError) else 1) from None


class Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        with reporting():
            return super().invoke(ctx)


class _Terminal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        # On a terminal the bar stands in for the line that each record gets elsewhere.
        if record.levelno > logging.INFO or not (sys.stderr.isatty() and record.name == "pipeline.run.output.progress"):
            tqdm.write(plain(record.getMessage()), sys.stderr)


_TERMINAL = _Terminal(logging.INFO)


def log_to_terminal() -> None:
    logger = logging.getLogger("pipeline")
    logger.setLevel(logging.INFO)
    logger.addHandler(_TERMINAL)
    logger.propagate = False
