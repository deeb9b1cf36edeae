"""Make data/samples and data/truth.jsonl. The companies, addresses and account numbers are invented.

Run `.venv/bin/python data/make_samples.py [FOLDER]`. The same library versions give the same bytes.
"""

import io
import json
import random
import sys
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

import pypdfium2
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal
from PIL import Image, ImageChops, ImageFilter
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from stdnum import iban

ENGLISH = {
    "title": "INVOICE",
    "buyer": "Bill to",
    "facts": ("Invoice number", "Invoice date", "Due date"),
    "columns": ("Description", "Quantity", "Unit price", "Amount"),
    "totals": ("Subtotal", "VAT {}%", "Total"),
    "tax_id": "VAT number",
    "payment": ("Payment", "Please pay by bank transfer, and quote the invoice number."),
}
FRENCH = {
    "title": "FACTURE",
    "buyer": "Facturé à",
    "facts": ("Facture n°", "Date de facture", "Date d'échéance"),
    "columns": ("Désignation", "Quantité", "Prix unitaire HT", "Montant HT"),
    "totals": ("Total HT", "TVA {} %", "Total TTC"),
    "tax_id": "N° TVA",
    "payment": ("Règlement", "Par virement bancaire. Pas d'escompte pour paiement anticipé."),
}
LEFT, RIGHT = 56, A4[0] - 56
INK, SOFT, RULE = "#1d2327", "#555e66", "#d5d9dc"


@dataclass
class Sample:
    file: str
    locale: str
    colour: str
    seller: tuple[str, ...]
    buyer: tuple[str, ...]
    tax_id: str
    account: str
    """An IBAN without its check digits."""
    number: str
    dates: tuple[date, date]
    currency: str
    rate: int
    lines: list[tuple[str, str, str]]
    date_style: str = "long"
    scanned: bool = False
    misprint: str | None = None
    """Printed as the total, in place of the right one."""

    def fields(self) -> dict:
        lines = [
            {"description": text, "quantity": Decimal(count), "unit_price": Decimal(price)}
            | {"amount": cents(Decimal(count) * Decimal(price))}
            for text, count, price in self.lines
        ]
        net = sum(line["amount"] for line in lines)
        tax = cents(net * self.rate / 100)
        country, account = self.account[:2], self.account[2:]
        return {
            "invoice_number": self.number,
            "issue_date": self.dates[0],
            "due_date": self.dates[1],
            "seller_name": self.seller[0],
            "buyer_name": self.buyer[0],
            "seller_tax_id": self.tax_id,
            "iban": country + iban.calc_check_digits(f"{country}00{account}") + account,
            "currency": self.currency,
            "net_total": net,
            "tax_total": tax,
            "total": Decimal(self.misprint or net + tax),
            "lines": lines,
        }


SAMPLES = [
    Sample(
        file="larkmoor-invoice.pdf",
        locale="en_GB",
        colour="#1f4e79",
        seller=("Larkmoor Office Supplies Ltd", "14 Tannery Wharf", "Leeds LS10 9ZX", "United Kingdom"),
        buyer=("Quillfern Studio Ltd", "8 Ropewalk Yard", "Bristol BS1 9ZQ"),
        tax_id="GB999000145",
        account="GBLKMR99001041827365",
        number="INV-2026-0417",
        dates=(date(2026, 3, 17), date(2026, 4, 16)),
        currency="GBP",
        rate=20,
        lines=[
            ("Height-adjustable desk, oak", "2", "429.00"),
            ("Task chair with mesh back", "3", "164.50"),
            ("Recycled copier paper, box", "12", "21.75"),
            ("Delivery and assembly", "1", "65.00"),
        ],
    ),
    Sample(
        file="facture-brumelune.pdf",
        locale="fr_FR",
        colour="#7a2e45",
        seller=("Imprimerie Brumelune SARL", "27 rue des Alouettes Grises", "44000 Nantes", "France"),
        buyer=("Librairie Ventdoré SAS", "5 quai des Trois Saules", "35000 Rennes"),
        tax_id="FR66999000011",
        account="FR99999000010004827315695",
        number="F-2026-0138",
        dates=(date(2026, 2, 19), date(2026, 3, 21)),
        date_style="short",
        currency="EUR",
        rate=20,
        lines=[
            ("Catalogues reliés, papier satiné", "250", "4.38"),
            ("Affiches en quadrichromie", "40", "3.15"),
            ("Création de la maquette", "3.5", "58.00"),
        ],
    ),
    Sample(
        file="scan-tidewick.pdf",
        locale="en_IE",
        colour="#2f4f3e",
        seller=("Tidewick Coffee Roasters Ltd", "Unit 6, Saltpan Quay", "Galway", "Ireland"),
        buyer=("Quillfern Studio Ltd", "8 Ropewalk Yard", "Bristol BS1 9ZQ"),
        tax_id="IE9990001G",
        account="IETDWK99002073519284",
        number="TC-58213",
        dates=(date(2026, 1, 23), date(2026, 2, 22)),
        currency="EUR",
        rate=23,
        lines=[
            ("Espresso machine service", "1", "145.00"),
            ("Water filter cartridge", "4", "38.60"),
            ("Stoneware cups, set of six", "3", "27.90"),
        ],
        scanned=True,
    ),
    Sample(
        file="wrong-total.pdf",
        locale="en_GB",
        colour="#9a4a12",
        seller=("Brackenvolt Electrical Ltd", "3 Foundry Sidings", "Sheffield S9 9ZT", "United Kingdom"),
        buyer=("Quillfern Studio Ltd", "8 Ropewalk Yard", "Bristol BS1 9ZQ"),
        tax_id="GB999000243",
        account="GBBRKV99003062940518",
        number="BV-7741",
        dates=(date(2026, 3, 24), date(2026, 4, 23)),
        currency="GBP",
        rate=20,
        lines=[
            ("LED ceiling panel", "8", "46.25"),
            ("Installation, hours", "6", "52.00"),
            ("Safety test and certificate", "1", "95.00"),
        ],
        misprint="923.40",  # 777.00 + 155.40 is 932.40.
    ),
]


def cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


def draw(sample: Sample) -> bytes:
    fields, words, file = sample.fields(), FRENCH if sample.locale == "fr_FR" else ENGLISH, io.BytesIO()
    page = Canvas(file, pagesize=A4, invariant=True)
    page.setTitle(sample.number)

    def put(x: float, y: float, text: str, size: float = 10, *, bold=False, right=False, colour=INK) -> None:
        page.setFont("Helvetica-Bold" if bold else "Helvetica", size)
        page.setFillColor(colour)
        (page.drawRightString if right else page.drawString)(x, A4[1] - y, text.replace("\u202f", "\xa0"))

    def band(x: float, y: float, width: float, height: float, colour: str) -> None:
        page.setFillColor(colour)
        page.rect(x, A4[1] - y - height, width, height, stroke=0, fill=1)

    def money(amount: Decimal) -> str:
        return format_currency(amount, sample.currency, locale=sample.locale)

    band(0, 0, A4[0], 12, sample.colour)
    put(LEFT, 76, sample.seller[0], 16, bold=True, colour=sample.colour)
    put(RIGHT, 76, words["title"], 22, bold=True, right=True)
    for row, text in enumerate([*sample.seller[1:], f"{words['tax_id']}: {sample.tax_id}"]):
        put(LEFT, 96 + 14 * row, text, colour=SOFT)

    put(LEFT, 196, words["buyer"], 9, bold=True, colour=sample.colour)
    for row, text in enumerate(sample.buyer):
        put(LEFT, 213 + 15 * row, text, 10.5, bold=not row)
    dates = [format_date(day, sample.date_style, sample.locale) for day in sample.dates]
    for row, (caption, text) in enumerate(zip(words["facts"], [sample.number, *dates], strict=True)):
        put(345, 196 + 20 * row, caption, colour=SOFT)
        put(RIGHT, 196 + 20 * row, text, bold=True, right=True)

    y, edges = 290, (LEFT + 10, 345, 440, RIGHT - 10)
    band(LEFT, y, RIGHT - LEFT, 25, "#eceff1")
    for column, caption in enumerate(words["columns"]):
        put(edges[column], y + 16, caption, 9.5, bold=True, right=bool(column), colour=sample.colour)
    for line in fields["lines"]:
        y += 28
        count = format_decimal(line["quantity"], locale=sample.locale)
        for column, text in enumerate([line["description"], count, money(line["unit_price"]), money(line["amount"])]):
            put(edges[column], y + 15, text, right=bool(column))
        band(LEFT, y + 25, RIGHT - LEFT, 0.5, RULE)

    y += 32
    for caption, name in zip(words["totals"], ("net_total", "tax_total", "total"), strict=True):
        y, last = y + (30 if name == "total" else 21), name == "total"
        put(355, y, caption.format(sample.rate), 12 if last else 10, bold=last)
        put(edges[-1], y, money(fields[name]), 12 if last else 10, bold=last, right=True)
    band(345, y - 18, RIGHT - 345, 1.2, sample.colour)

    band(LEFT, 716, RIGHT - LEFT, 0.5, RULE)
    put(LEFT, 738, words["payment"][0], 9, bold=True, colour=sample.colour)
    put(LEFT, 755, words["payment"][1], colour=SOFT)
    put(LEFT, 771, f"IBAN: {iban.format(fields['iban'])}")
    page.save()
    return file.getvalue()


def scan(pdf: bytes) -> bytes:
    """The page as an office scanner leaves it: grey, askew, speckled, and with no text layer."""
    image = pypdfium2.PdfDocument(pdf)[0].render(scale=150 / 72).to_pil().convert("L")
    image = image.rotate(0.5, Image.Resampling.BICUBIC, fillcolor=255).filter(ImageFilter.GaussianBlur(0.5))
    noise = Image.frombytes("L", (300, 420), random.Random(1).randbytes(300 * 420)).point(lambda v: 243 + v // 32)
    jpeg, file = io.BytesIO(), io.BytesIO()
    ImageChops.multiply(image, noise.resize(image.size)).save(jpeg, "JPEG", quality=55, optimize=True)
    page = Canvas(file, pagesize=A4, invariant=True)
    page.drawImage(ImageReader(jpeg), 0, 0, *A4)
    page.save()
    return file.getvalue()


def main(folder: Path) -> None:
    (folder / "samples").mkdir(parents=True, exist_ok=True)
    with (folder / "truth.jsonl").open("w", encoding="utf-8", newline="\n") as truth:
        for sample in SAMPLES:
            pdf = draw(sample)
            (folder / "samples" / sample.file).write_bytes(scan(pdf) if sample.scanned else pdf)
            row = {"file": sample.file, "fields": sample.fields()}
            row |= {"needs_ocr": True} if sample.scanned else {}
            row |= {"note": "The total is as printed, and does not add up."} if sample.misprint else {}
            print(json.dumps(row, default=str, ensure_ascii=False), file=truth)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
