"""Varied documents with their true values, each made from a seed: invoices, credit notes, receipts and forms.

They are meant to be hard in the ways that real ones are: unknown captions, rival numbers and dates, lost columns.
"""

import random
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.generated.form import form
from benchmarks.generated.invoice import Invoice
from benchmarks.generated.pages import Row, as_pdf, as_scan, as_text
from benchmarks.generated.receipt import receipt
from benchmarks.generated.senders import Sender
from pipeline.document import Document

EACH = 4
"""Documents from one sender, which have consecutive seeds."""
CLAIM = str(Path(__file__).with_name("claim.py"))
_SCHEMAS = ("invoice", "receipt", "invoice", CLAIM, "invoice")


class Example(NamedTuple):
    document: Document
    schema: str
    """As `load_schema` takes it."""
    sender: str
    truth: dict[str, Any]
    """By field, with dates and amounts as text. None is known to be absent, and a field that is left out is unknown."""
    kind: str
    """Invoice, credit note, receipt or form."""


def generate(seed: int) -> Example:
    """The same seed always gives the same document."""
    number, chance = seed // EACH, random.Random(f"document {seed}")
    schema = _SCHEMAS[number % len(_SCHEMAS)]
    sender = _sender(number, schema)
    scanned = schema == "receipt" and sender.habit("scanned", 0.6)
    if schema == "invoice":
        invoice = Invoice(sender, chance, credit=chance.random() < 0.2)
        rows, truth, kind = invoice.rows(), invoice.truth, "credit note" if invoice.credit else "invoice"
    elif schema == "receipt":
        (rows, truth), kind = receipt(sender, chance, scanned=scanned), "receipt"
    else:
        (rows, truth), kind = form(sender, chance), "form"
    return Example(as_scan(rows) if scanned else _printed(rows, sender), schema, f"sender {number}", truth, kind)


@lru_cache(maxsize=1)
def _sender(number: int, schema: str) -> Sender:
    return Sender(number, caption="claim" if schema == CLAIM else schema)


def _printed(rows: list[Row], sender: Sender) -> Document:
    if sender.habit("sends PDFs", 0.6):
        return as_pdf(rows)
    return as_text(rows, columns=not sender.habit("columns are lost", 0.25))
