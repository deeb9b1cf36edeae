"""Small files for the readers' tests, and short ways to read them."""

import io
import zipfile

from reportlab.pdfgen.canvas import Canvas

from pipeline.read import read
from pipeline.settings import Settings


def pdf(*pages, **options):
    canvas = Canvas(file := io.BytesIO(), pagesize=(600, 800), **options)
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def saved(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def document(data, name="a.pdf", **options):
    (part,) = read(data, name, Settings(), **options)
    assert part.error is None
    return part.document
