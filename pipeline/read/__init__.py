"""Bytes to Documents, one module a format."""

from typing import NamedTuple

from pipeline.document import Document
from pipeline.read.text import from_text
from pipeline.settings import Settings

__all__ = ["Part", "from_text", "read"]


class Part(NamedTuple):
    name: str
    document: Document | None
    error: str | None = None
    cover: bool = False


def read(data: bytes, name: str, settings: Settings, *, ocr: bool = False) -> list[Part]:
    from pipeline.read import pdf

    return [Part("", pdf.read(data) if b"%PDF-" in data[:1024] else from_text(data.decode(errors="replace")))]
