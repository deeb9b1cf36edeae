"""Where settings come from. Quick commands find OUT here, without building the Settings model."""

import os
import tomllib
from pathlib import Path
from typing import Any

from pipeline.errors import UsageError

FILE = "rowmill.toml"
DEFAULT_OUT = Path("data/out")

_FIELDS = {"schema": "schemas", "format": "formats"}
"""Flags whose setting has another name."""


def field_name(flag: str) -> str:
    name = flag.lower().replace("-", "_")
    return _FIELDS.get(name, name)


def configured() -> dict[str, tuple[Any, str]]:
    """Each value that ./rowmill.toml or a ROWMILL_* variable gives, with the name of the place that gave it."""
    try:
        table = tomllib.loads(Path(FILE).read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        table = {}
    except (OSError, ValueError) as error:
        raise UsageError(f"{FILE} cannot be read: {error}. Mend it, or move it away.") from error
    return {field_name(name): (value, FILE) for name, value in table.items()} | {
        field_name(name.removeprefix("ROWMILL_")): (value, name)
        for name, value in os.environ.items()
        if name.startswith("ROWMILL_") and value
    }


def out_folder(given: str | Path | None) -> Path:
    return Path(given or str(configured().get("out", [DEFAULT_OUT])[0])).expanduser()
