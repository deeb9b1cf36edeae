"""One document as a file of its own: out of its mail or archive, and out of its stack."""

import io
from collections.abc import Sequence
from pathlib import PurePosixPath

from pipeline.errors import RowmillError, UnreadableError
from pipeline.read import formats
from pipeline.read.parts import PartFinder
from pipeline.read.source import Source


def excerpt(file: PartFinder, part: str, pages: Sequence[int]) -> tuple[bytes, str]:
    """Its bytes and its suffix. A document that is its whole file keeps every byte, and so its signature."""
    try:
        data, inner = file.find(part)
        kind = formats.identify(data, inner)
        if kind.module in _CUTTERS:
            data = _CUTTERS[kind.module](Source(data, file.limits), pages)
    except RowmillError as error:
        raise UnreadableError(f"{file.name} {error}") from error
    except Exception as error:  # Each library fails on a broken file in its own ways.
        raise UnreadableError(f"{file.name} cannot be taken apart ({type(error).__name__}).") from error
    suffix, usual = PurePosixPath(inner).suffix.lower(), kind.suffixes.split()
    return data, suffix if suffix in usual else usual[0]


def _pdf_pages(source: Source, pages: Sequence[int]) -> bytes:
    import pypdfium2

    from pipeline.read.pdf import open_pdf

    with open_pdf(source) as whole:
        if len(whole) == len(pages):
            return source.data
        with pypdfium2.PdfDocument.new() as cut:
            cut.import_pages(whole, [number - 1 for number in pages])
            cut.save(file := io.BytesIO())
    return file.getvalue()


def _tiff_frames(source: Source, pages: Sequence[int]) -> bytes:
    from pipeline.read.image import open_image

    image = open_image(source.data)
    if image.format != "TIFF" or getattr(image, "n_frames", 1) == len(pages):
        return source.data
    frames = []
    for number in pages:
        image.seek(number - 1)
        frames.append(image.copy())
    options = {"dpi": image.info["dpi"]} if "dpi" in image.info else {}
    frames[0].save(
        file := io.BytesIO(), "TIFF", save_all=True, append_images=frames[1:], compression="tiff_lzw", **options
    )
    return file.getvalue()


_CUTTERS = {"pdf": _pdf_pages, "image": _tiff_frames}
"""The formats in which scanners make stacks."""
