"""Bytes to Documents, one module a format."""

from typing import TYPE_CHECKING

from pipeline.document import Page
from pipeline.errors import RowmillError
from pipeline.read.parts import read_parts, render_page
from pipeline.read.source import Limits, Part
from pipeline.read.text import from_text
from pipeline.read.workers import Readers

if TYPE_CHECKING:
    from pipeline.settings import Settings

__all__ = ["Part", "Readers", "check_ocr", "from_text", "read", "render"]


def read(data: bytes, name: str, settings: "Settings", *, ocr: bool = False) -> list[Part]:
    """At least one Part, read in this process. Bad input gives a Part with an error. `ocr` ignores text layers."""
    return read_parts(data, name, Limits.of(settings), ocr)


def render(data: bytes, name: str, part: str, page: Page, settings: "Settings", *, size: int = 1600) -> bytes | None:
    """The page as an upright JPEG in the frame of its boxes, at most `size` pixels a side, if it has a picture."""
    return None if page.origin == "text" else render_page(data, name, part, page, Limits.of(settings), size)


def check_ocr() -> str:
    """Read a small picture, and name the models that did it."""
    try:
        from pipeline.read import ocr

        return ocr.check()
    except ImportError as error:
        raise RowmillError(f"OCR needs a library that does not load ({error}). Install Rowmill again.") from error
    except RowmillError as error:
        raise RowmillError(f"A test picture {error}") from error
