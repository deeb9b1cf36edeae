"""Replace a file in one step, or leave it as it was."""

import errno
import glob
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from pipeline.errors import StoreError
from pipeline.permissions import make_file, make_folder


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Give a new file that takes the place of `path` once it is whole."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        make_folder(path.parent)
        # A rename would go through on POSIX, but whoever made the file read-only wants it kept.
        if path.exists() and not path.stat().st_mode & stat.S_IWUSR:
            raise PermissionError(errno.EACCES, "it is read-only")
        for left in path.parent.glob(f".{glob.escape(path.name)}.????????.tmp"):  # By a run that was killed.
            with suppress(OSError):
                left.unlink()
        make_file(draft)
        with draft.open("wb") as file:
            if path.exists():
                with suppress(OSError):  # Some network shares have no modes.
                    shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise not_written(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def not_written(what: object, error: OSError) -> StoreError:
    remedy = (
        "Close any program that has it open and make it writable"
        if isinstance(error, PermissionError)
        else "Check that the place is writable and its disk has room"
    )
    return StoreError(f"{what} could not be written: {error.strerror or error}. {remedy}, then run `rowmill export`.")
