"""Photos and scans. Each frame of a TIFF is a page."""

import io
import math

import pi_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from pipeline.document import Document
from pipeline.read.source import Source

pi_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # `max_pixels` is checked instead, before anything is decoded.

_FORMATS = ["JPEG", "PNG", "TIFF", "WEBP", "HEIF", "AVIF", "GIF", "BMP"]
OCR_SIDE = 2400
"""Pixels along the longer side of a page for OCR: A4 at 200 dpi."""


def read(source: Source) -> Document:
    from pipeline.read import ocr

    image = open_image(source.data)
    count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    source.limits.check("max_pages", count, "pages")
    return Document([ocr.page(picture(source, number, OCR_SIDE), number) for number in range(1, count + 1)])


def picture(source: Source, number: int, size: int) -> Image.Image:
    """One page as a viewer shows it, on white, and reduced where it is much larger than `size`."""
    image = open_image(source.data)
    if image.format == "TIFF":
        image.seek(number - 1)
    source.limits.check("max_pixels", image.width * image.height, "pixels")
    across, down = image.info.get("dpi", (0, 0))
    if across and down and 1.5 < across / down < 2.5:  # A fax has half as many rows as it should.
        image = image.resize((image.width, round(image.height * across / down)))
    # By area, so that a long till roll keeps its width.
    scale = min(1, size / (image.width * image.height * 1.4) ** 0.5)
    longest = math.ceil(max(image.size) * scale)
    image.draft("RGB", (math.ceil(image.width * scale), math.ceil(image.height * scale)))
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda value: value / 256).convert("L")
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    image = image if image.mode == mode else image.convert(mode)
    image.thumbnail((longest, longest), Image.Resampling.BILINEAR)
    if mode == "RGBA":
        image = Image.alpha_composite(Image.new(mode, image.size, "white"), image)
    return image.convert("RGB")


def open_image(data: bytes) -> Image.Image:
    try:
        return Image.open(io.BytesIO(data), formats=_FORMATS)
    except UnidentifiedImageError:
        raise ValueError("its start matches no picture format") from None


def turned(image: Image.Image, angle: float) -> Image.Image:
    """Counter-clockwise, on a sheet that grows to hold it."""
    return image.rotate(angle, Image.Resampling.BILINEAR, expand=True, fillcolor="white") if angle else image
