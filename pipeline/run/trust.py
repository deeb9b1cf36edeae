"""The schema code that this user has given or confirmed. Only that is run from an OUT, which may be anybody's.

The list is kept in the user's own data folder, as nothing within an OUT can vouch for it.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

_given: set[Path] = set()
"""What this process was given, for a user who has no home folder to write to."""


def add(path: str, source: str) -> None:
    """Trust this code as that of this file, and the file itself however it is edited."""
    for mark in {_mark(path), _mark(path, source)}:
        _given.add(mark)
        with suppress(OSError):
            mark.parent.mkdir(0o700, parents=True, exist_ok=True)
            mark.touch()


def covers_code(path: str, source: str) -> bool:
    """The path counts too, because a schema imports the modules beside it."""
    return _known(_mark(path, source))


def covers_file(path: str) -> bool:
    return _known(_mark(path))


def add_destination(out: Path, setting: str, value: str) -> None:
    """Let later commands on this OUT write to a place that the user has named, such as a database."""
    add(str(out.resolve()), f"{setting}={value}")


def covers_destination(out: Path, setting: str, value: str) -> bool:
    """Else an OUT could send the user's password to a server of its own, or write its documents into any folder."""
    return covers_code(str(out.resolve()), f"{setting}={value}")


def _known(mark: Path) -> bool:
    with suppress(OSError):
        return mark in _given or mark.exists()
    return False


def _mark(*parts: str) -> Path:
    return user_data_path("rowmill", appauthor=False) / "trusted" / hashlib.sha256(ascii(parts).encode()).hexdigest()
