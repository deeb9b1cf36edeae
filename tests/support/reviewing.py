"""What the review page's tests share: documents that need a person, and a real `rowmill review`."""

import io
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

from reportlab.pdfgen.canvas import Canvas

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

ORDER = """
from datetime import date
from decimal import Decimal
from typing import Annotated, ClassVar

from pydantic import BaseModel

from pipeline import Identifier, Key, Labels, Printed, Role, Sum, Titles


class Item(BaseModel):
    name: Annotated[Printed, Labels("item")]
    price: Annotated[Decimal, Labels("price")]


class Order(BaseModel):
    number: Annotated[Identifier, Labels("order no")]
    seller: Annotated[Printed, Labels("seller"), Role("sender")]
    day: Annotated[date, Labels("date")]
    net: Annotated[Decimal, Labels("net")]
    tax: Annotated[Decimal, Labels("tax")]
    total: Annotated[Decimal, Labels("total"), Role("amount")]
    items: list[Item] = []

    titles: ClassVar = Titles("order", never="manual")
    checks: ClassVar = [Sum("net", "tax", equals="total")]
    key: ClassVar = Key("seller", "number", also=("total",))
"""


def order(n, *, day="Date", total=None, extra=""):
    """With a `day` caption that the schema does not know, the date is for a person to find."""
    net, tax = 100 + 5 * n, 20 + n
    return (
        f"Order\n\nSeller: Acme Paper\nOrder no: A-{n:04}\nPrinted on: 2 May 2024\n{day}: {10 + n % 18} April 2024\n\n"
        f"Item            Price\nPens            40.00\nInk             10.00\nPaper           {net - 50}.00\n\n"
        f"Net: {net}.00\nTax: {tax}.00\nTotal: {total or f'{net + tax}.00'}\n\n"
        f"Packed by Acme Paper Mills North for you\nThank you for your custom\n{extra}"
    )


def pdf(text):
    canvas = Canvas(file := io.BytesIO(), invariant=True)
    for row, line in enumerate(text.splitlines()):
        for cell in re.finditer(r"\S+(?: \S+)*", line):
            canvas.drawString(60 + 9 * cell.start(), 780 - 20 * row, cell[0])
    canvas.save()
    return file.getvalue()


@contextmanager
def serving(out, *options):
    """The address that the command prints. It has been stopped, and has ended well, when the block is left."""
    command = [sys.executable, "-m", "pipeline", "review", "--out", str(out), "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()
    assert process.returncode == 0 or sys.platform == "win32"


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    quiet = "gpu quic background-networking component-update sync"
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{name}" for name in quiet.split())]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
