"""Files and folders that only their owner can read, or the group of a folder that is marked as shared."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def file_mode(folder: Path) -> int:
    """The mode for a new file in this folder."""
    return 0o600 | _group_bits(folder) & 0o060


def make_folder(folder: Path) -> None:
    """Make it if it is missing. Within a shared folder it is shared too."""
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder.mkdir(0o700, exist_ok=True)
        if group := _group_bits(folder.parent):
            _chmod(folder, 0o700 | group | stat.S_ISGID)


def make_file(path: Path) -> None:
    """Make it, empty, if it is missing. It is never readable by others, even for a moment."""
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
        _chmod(path, file_mode(path.parent))  # The usual umask would take the group's right to write.


def too_open(path: Path) -> bool:
    """Windows has no modes. There a file takes its rights from its folder."""
    return os.name == "posix" and bool(path.stat().st_mode & 0o077 & ~_group_bits(path.parent))


def restrict(folder: Path, paths: Iterable[Path]) -> None:
    """Take from these files and subfolders the rights that new ones in `folder` would not get."""
    allowed = 0o7700 | _group_bits(folder)
    for path in paths:
        if path.exists() and not path.is_symlink():
            _chmod(path, path.stat().st_mode & allowed)


def _group_bits(folder: Path) -> int:
    """The set-group-ID bit is how a folder is marked as a group's. A umask alone never sets it."""
    mode = folder.stat().st_mode
    return mode & 0o070 if mode & stat.S_ISGID else 0


def _chmod(path: Path, mode: int) -> None:
    with suppress(OSError):  # It may be a colleague's file, and some network shares have no modes.
        path.chmod(mode)
