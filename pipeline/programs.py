"""Where Rowmill keeps the programs that it installs from conda-forge, each in a folder of its name."""

import os
import shutil
from pathlib import Path

from platformdirs import user_cache_path


def cache() -> Path:
    folder = user_cache_path("rowmill", appauthor=False)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def find_in(prefix: Path) -> str | None:
    """The program that the folder is named for."""
    folders = os.pathsep.join(str(prefix / folder) for folder in ("bin", "Library/bin", "Scripts"))
    return shutil.which(prefix.name, path=folders)
