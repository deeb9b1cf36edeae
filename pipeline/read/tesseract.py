"""The Tesseract program, which reads the scripts that our own OCR network does not know."""

import asyncio
import io
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from PIL import Image

from pipeline import programs
from pipeline.errors import RowmillError

SCRIPTS = {
    "Cyrillic": ("rus", "ukr", "bul", "srp", "kaz"),
    "Greek": ("ell",),
    "Arabic": ("ara", "fas"),
    "Hebrew": ("heb",),
    "Thai": ("tha",),
    "Devanagari": ("hin",),
    "Korean": ("kor",),
}
"""Tesseract's languages for each script, the most common first."""

_BY_HAND = "Install Tesseract with the data for the document's language."


class RecognisedWord(NamedTuple):
    """A word of a line."""

    text: str
    start: float
    end: float
    """Its sides, as shares of the line's length."""
    confidence: float


class Tesseract:
    def __init__(self, program: str, data: str | None = None) -> None:
        self._command = [program, "--tessdata-dir", data] if data else [program]
        self.languages = set(self._run("--list-langs").split())

    def read(self, lines: list[Image.Image], language: str, *, raw: bool = False) -> list[list[RecognisedWord]]:
        """The words of each picture of one line, in reading order. Latin words may be among them.

        With `raw`, Tesseract does not look for the line in the picture, which now and then it fails to find.
        """
        lines[0].save(tiff := io.BytesIO(), "TIFF", save_all=True, append_images=lines[1:])
        both = f"{language}+eng" if "eng" in self.languages else language
        mode = "13" if raw else "7"
        table = self._run("-", "-", "-l", both, "--psm", mode, "-c", "tessedit_create_tsv=1", data=tiff.getvalue())
        words: list[list[RecognisedWord]] = [[] for _ in lines]
        for row in table.splitlines()[1:]:
            _, page, *_, left, _, width, _, confidence, text = row.split("\t")
            if text.strip():
                length = lines[index := int(page) - 1].width
                start, end = int(left) / length, (int(left) + int(width)) / length
                words[index].append(RecognisedWord(text.strip(), start, end, float(confidence) / 100))
        return words

    def _run(self, *arguments: str, data: bytes = b"") -> str:
        environment = os.environ | {"OMP_THREAD_LIMIT": "1"}  # On single lines, its threads only wait for each other.
        done = subprocess.run([*self._command, *arguments], input=data, capture_output=True, env=environment)
        if done.returncode:
            cause = " ".join(done.stderr.decode(errors="replace").split())[-160:]
            raise RowmillError(f"needs Tesseract for its script, which failed ({cause}). {_BY_HAND}")
        return done.stdout.decode(errors="replace")


@cache
def load() -> Tesseract:
    """The user's own if it knows one of these scripts, else the one in our cache folder, installed first if need be."""
    if own := shutil.which("tesseract"):
        tesseract = Tesseract(own)
        if any(tesseract.languages.intersection(languages) for languages in SCRIPTS.values()):
            return tesseract
    prefix = programs.cache() / "tesseract"
    with FileLock(prefix.with_suffix(".lock")):
        if not (prefix / "complete").exists():
            try:
                asyncio.run(_install(prefix))
            except Exception as error:  # Rattler's errors share no base class.
                cause = " ".join(str(error).split())[:160]
                raise RowmillError(
                    f"needs Tesseract for its script, which did not install ({cause}). {_BY_HAND}"
                ) from error
            (prefix / "complete").touch()
    if not (program := programs.find_in(prefix)):
        raise RowmillError(f"needs the Tesseract in {prefix}, which is damaged. Delete that folder and run again.")
    return Tesseract(program, str(prefix / "share" / "tessdata"))


async def _install(prefix: Path) -> None:
    import rattler

    packages = await rattler.solve(["conda-forge"], ["tesseract"], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(packages, target_prefix=prefix, show_progress=False)
