"""What the tests of whole runs share: a small schema, its documents, and a model that follows a script."""

import io
import json
import os
import re
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import replace
from decimal import Decimal
from email.message import EmailMessage
from types import SimpleNamespace

import polars as pl
import pytest
from reportlab.pdfgen.canvas import Canvas

from pipeline import correct_record, extract_folder, list_records
from pipeline.document import Document
from pipeline.errors import ServerError
from pipeline.llm.model import Answer
from pipeline.read import from_text, read
from pipeline.store import Store

BILL = """
from datetime import date
from dataclasses import replace
from decimal import Decimal
from typing import Annotated, ClassVar

from pydantic import BaseModel

from pipeline import Currency, Identifier, Key, Labels, Printed, Role, Sum, Titles


class Bill(BaseModel):
    number: Annotated[Identifier | None, Labels("bill no")] = None
    seller: Annotated[Printed, Labels("seller")]
    day: Annotated[date, Labels("date"), Role("date")]
    currency: Annotated[Currency | None, Role("currency")] = None
    net: Annotated[Decimal, Labels("net")]
    tax: Annotated[Decimal, Labels("tax")]
    total: Annotated[Decimal, Labels("total"), Role("amount")]

    titles: ClassVar = Titles("bill", never="manual")
    checks: ClassVar = [Sum("net", "tax", equals="total")]
    key: ClassVar = Key("seller", "number", also=("day", "total"))
"""

SUPPLIER_BILL = BILL.replace("Identifier, Key", "Iban, Identifier, Key, TaxId").replace(
    'Labels("seller")]',
    """Labels("seller"), Role("sender")]
    vat: Annotated[TaxId | None, Labels("vat no"), Role("sender_detail")] = None
    iban: Annotated[Iban | None, Labels("iban"), Role("sender_detail")] = None""",
)

NOTE = """
from pydantic import BaseModel


class Note(BaseModel):
    colour: str
"""

MANUAL = "Manual\n\nHold the button down until the lamp is lit.\nThen let it go.\n"
FORM = "Paint Shop\nJob sheet\nCustomer copy\nKeep this slip\nOpen on weekdays\nFinish: painted {}\nJob: {}\n"


def bill(n=1, *, seller="Acme Paper", total=None, number=True, extra=""):
    net, tax = 100 + 5 * n, 20 + n
    return (
        f"Bill\n\nSeller: {seller}\n{f'Bill no: B-{n:04}' if number else ''}\nDate: 17 April 2024\n\n"
        f"Net: {net}.00\nTax: {tax}.00\nTotal: {total or f'{net + tax}.00'} USD\n{extra}"
    )


def paint(n, front, back):
    return (
        f"Painting works order\nWorkshop copy\n\nJob reference: {n}\nFront door: {front}\nBack door: {back}\n"
        "Surface: wood\nCoats needed: two\nDrying room: north\nChecked by: foreman\nPlease keep this sheet\n"
    )


def pdf(*pages, password=None):
    data = io.BytesIO()
    canvas = Canvas(data, encrypt=password)
    for page in pages:
        for number, line in enumerate(page.splitlines()):
            canvas.drawString(60, 780 - 18 * number, line)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def mail(body, **attachments):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "a@example.com", "b@example.com", "Bill"
    message.set_content(body)
    for name, data in attachments.items():
        message.add_attachment(data, "application", "pdf", filename=f"{name}.pdf")
    return bytes(message)


def scans(monkeypatch, fresh):
    """Each PDF has someone else's text layer, and our own OCR reads it as `fresh`. Gives the files that OCR read."""
    asked = []

    def submit(settings, data, name, ocr):
        [part] = read(data, name, settings)
        asked.extend([name] * ocr)
        pages = from_text(fresh).pages if ocr else part.document.pages
        document = Document([replace(page, origin="ocr" if ocr else "scan") for page in pages])
        future = Future()
        future.set_result([part._replace(document=document)])
        return future

    def readers(settings):
        return nullcontext(SimpleNamespace(submit=lambda data, name, ocr=False: submit(settings, data, name, ocr)))

    monkeypatch.setattr("pipeline.run.session.Readers", readers)
    return asked


class Script:
    """Answers each field with `answer(field, prompt)`: by default, the word after "painted"."""

    context, vision = 8192, False

    def __init__(self, answer=None, name="script", concurrency=1):
        self.answer = answer or (lambda field, prompt: (re.findall(r"painted (\w+)", prompt) or [None])[0])
        self.name, self.concurrency, self.prompts, self.images = name, concurrency, [], []

    def generate(self, system, prompt, format, *, max_tokens, images=()):
        self.prompts.append(prompt)
        self.images += images
        text = json.dumps({field: self.answer(field, prompt) for field in format["properties"]})
        return Answer(text, [(text, 0.0)], 10, 2)


class Dead:
    def __getattr__(self, name):
        raise ServerError("No server answers.")

    def __bool__(self):
        return True


def inline_readers(settings):
    """Workers take half a second to start."""

    def submit(data, name, *, ocr=False):
        future = Future()
        future.set_result(read(data, name, settings, ocr=ocr))
        return future

    return nullcontext(SimpleNamespace(submit=submit))


class Place:
    def __init__(self, root):
        self.root, self.inbox, self.out = root, root / "inbox", root / "out"
        self.inbox.mkdir()
        (root / "schemas").mkdir()
        (root / "schemas/bill.py").write_text(BILL)
        (root / "schemas/note.py").write_text(NOTE)
        self._clock = 1_700_000_000

    def put(self, name, content):
        path = self.inbox / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        self._clock += 1
        os.utime(path, (self._clock, self._clock))
        return path

    def run(self, schema="bill", model=None, **options):
        return extract_folder(self.inbox, schema, self.out, model=model or Dead(), **options)

    def records(self):
        records = list(list_records(self.out))
        assert len({record.id for record in records}) == len(records)
        return records

    def states(self):
        return [(record.source, record.status) for record in self.records()]

    def __getitem__(self, source):
        [record] = [record for record in self.records() if record.source == source]
        return record

    def correct(self, source, values=(), **options):
        return correct_record(self.out, self[source].id, dict(values), **options)

    def column(self, name, schema="bill"):
        return [
            f"{v:.2f}" if isinstance(v, Decimal) else v for v in pl.read_parquet(self.out / f"{schema}.parquet")[name]
        ]

    def value(self, query, *arguments):
        with Store(self.out) as store:
            return store.value(query, *arguments)

    def holding(self, text):
        """The files in OUT whose bytes hold the text."""
        return [path.name for path in self.out.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


@pytest.fixture
def place(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("pipeline.run.session.Readers", inline_readers)
    for name in [name for name in os.environ if name.startswith("ROWMILL_")]:
        monkeypatch.delenv(name)
    return Place(tmp_path)
