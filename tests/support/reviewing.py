"""What the review page's tests share: documents that need a person, and a real `rowmill review`."""

import io
import re

from reportlab.pdfgen.canvas import Canvas

from benchmarks.browser import CHROMIUM as CHROMIUM
from benchmarks.browser import chromium as chromium
from benchmarks.browser import serving as serving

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


def pdf(text, password=None):
    canvas = Canvas(file := io.BytesIO(), invariant=True, encrypt=password)
    for row, line in enumerate(text.splitlines()):
        for cell in re.finditer(r"\S+(?: \S+)*", line):
            canvas.drawString(60 + 9 * cell.start(), 780 - 20 * row, cell[0])
    canvas.save()
    return file.getvalue()
