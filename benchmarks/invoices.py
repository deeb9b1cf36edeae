"""Invoice PDFs of any number of layouts, written fast enough to make 100,000 of them."""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from itertools import product

NAMES = [
    "".join(parts)
    for parts in product(
        ("Ald", "Bram", "Cor", "Dun", "Elm", "Fen", "Gar", "Hol", "Isk", "Jor", "Kel", "Lum", "Mar", "Nor", "Orm"),
        ("a", "e", "i", "o"),
        ("wick", "dale", "tron", "bury", "mont"),
    )
]
TRADES = ("Paper", "Logistics", "Metal", "Foods", "Optics", "Timber", "Textiles", "Print")
GOODS = [
    " ".join(words)
    for words in product(
        ("Steel", "Oak", "Linen", "Glass", "Copper", "Cork", "Rubber"),
        ("hinge", "panel", "tray", "bracket", "sleeve", "drawer", "handle", "washer"),
    )
]
WORDS = {
    "en": {
        "title": "Invoice|INVOICE|Tax Invoice", "number": "Invoice no|Invoice number|Invoice #",
        "date": "Invoice date|Date of issue", "due": "Due date|Payment due", "buyer": "Bill to|Customer|Invoice to",
        "item": "Description|Item", "count": "Qty|Quantity", "price": "Unit price|Price", "amount": "Amount|Line total",
        "net": "Subtotal|Net total", "tax": "VAT|Tax", "total": "Total|Grand total|Invoice total",
        "form": "Ltd|Limited", "street": "{n} {name} Road|{n} {name} Street", "day": "%d %B %Y|%Y-%m-%d|%b %d, %Y",
        "marks": ",.", "currency": "GBP|USD|EUR", "thanks": "Thank you for your order|Goods remain ours until paid",
    },
    "de": {
        "title": "Rechnung|RECHNUNG", "number": "Rechnungsnummer|Rechnungs-Nr.", "date": "Rechnungsdatum",
        "due": "Fällig am|Zahlbar bis", "buyer": "Rechnungsempfänger|Kunde", "item": "Bezeichnung|Beschreibung",
        "count": "Menge|Anzahl", "price": "Einzelpreis", "amount": "Betrag|Gesamtpreis",
        "net": "Nettobetrag|Zwischensumme", "tax": "MwSt.|Umsatzsteuer", "total": "Gesamtbetrag|Rechnungsbetrag",
        "form": "GmbH|AG", "street": "{name}straße {n}|{name}weg {n}", "day": "%d.%m.%Y", "marks": ".,",
        "currency": "EUR", "thanks": "Vielen Dank für Ihren Auftrag|Es gelten unsere Bedingungen",
    },
    "fr": {
        "title": "Facture|FACTURE", "number": "Facture n°|Numéro de facture", "date": "Date de facture",
        "due": "Date d'échéance|Échéance", "buyer": "Facturé à|Client", "item": "Désignation|Description",
        "count": "Quantité|Qté", "price": "Prix unitaire", "amount": "Montant|Montant HT", "net": "Total HT",
        "tax": "TVA", "total": "Total TTC", "form": "SARL|SAS", "street": "{n} rue {name}|{n} avenue {name}",
        "day": "%d/%m/%Y", "marks": " ,", "currency": "EUR", "thanks": "Merci de votre confiance|Aucun escompte",
    },
}  # fmt: skip

Text = tuple[float, float, str]


@dataclass(frozen=True)
class Sender:
    name: str
    address: tuple[str, str]
    words: dict[str, str]
    font: str
    size: int
    step: int
    head_x: int
    facts_x: int
    stacked: bool
    """Values stand under their captions, and not beside them."""
    columns: dict[str, int]
    totals_x: int
    rate: int
    numbering: str
    footer: tuple[str, ...]


@cache
def sender(layout: int) -> Sender:
    chance = random.Random(layout)
    words = {key: chance.choice(text.split("|")) for key, text in WORDS[chance.choice([*WORDS, "en"])].items()}
    stem, town, road = NAMES[layout * 7 % len(NAMES)], *chance.sample(NAMES, 2)
    order = chance.choice(["item count price amount", "count item price amount", "item price count amount"]).split()
    x, columns = chance.randrange(35, 70), {}
    for name in order:
        columns[name], x = x, x + (chance.randrange(150, 220) if name == "item" else chance.randrange(70, 100))
    return Sender(
        name=f"{stem} {TRADES[layout // len(NAMES) % 8 - layout % 8]} {words['form']}",
        address=(
            words["street"].format(n=chance.randrange(1, 99), name=road),
            f"{chance.randrange(10000, 99999)} {town}",
        ),
        words=words,
        font=chance.choice(["Helvetica", "Times-Roman"]),
        size=chance.randrange(8, 11),
        step=chance.randrange(13, 18),
        head_x=chance.choice([40, 60, 210, 360]),
        facts_x=chance.randrange(290, 370),
        stacked=chance.random() < 0.3,
        columns=columns,
        totals_x=columns["amount"] - chance.randrange(110, 170),
        rate=chance.choice([7, 10, 19, 20, 21]),
        numbering=chance.choice(["INV-{:06}", "R{:07}", "F24/{:06}", "7{:06}"]),
        footer=tuple(f"{word} {chance.choice(NAMES)}" for word in ("Bank", "Depot", "Register", "Director")),
    )


def invoice(n: int, layout: int, lines: int | None = None, rows_a_page: int = 28) -> tuple[list[list[Text]], dict]:
    """The pages of the `n`th invoice, and its true values."""
    s, chance = sender(layout), random.Random(f"invoice {n}")
    w, marks = s.words, str.maketrans(",.", s.words["marks"])

    def money(cents: int) -> str:
        return f"{cents / 100:,.2f}".translate(marks)

    number, day = s.numbering.format(n + 1), date(2024, 1, 1) + timedelta(chance.randrange(700))
    page = [(s.head_x, 800 - i * s.step, text) for i, text in enumerate((s.name, *s.address))]
    buyer = (f"{w['buyer']}:", f"{chance.choice(NAMES)} Trading {w['form']}", w["street"].format(n=4, name="Quay"))
    page += [(50, 725, w["title"]), *((50, 695 - i * s.step, text) for i, text in enumerate(buyer))]
    facts = {"number": number, "date": day.strftime(w["day"]), "due": (day + timedelta(30)).strftime(w["day"])}
    for i, (key, text) in enumerate(facts.items()):
        x, y = (50 + 170 * i, 625) if s.stacked else (s.facts_x, 695 - i * s.step)
        page += [(x, y, w[key]), (x, y - s.step, text)] if s.stacked else [(x, y, f"{w[key]}:"), (x + 110, y, text)]
    pages, net, y = [page], 0, 575
    for row in range(count := lines or chance.randrange(2, 9)):
        if row % rows_a_page == 0:
            if row:
                pages.append(page := [])
            y = 790 if row else y
            page += [(x, y, w[name]) for name, x in s.columns.items()]
        many, price, y = chance.randrange(1, 12), chance.randrange(150, 40_000), y - s.step
        cells = {"item": chance.choice(GOODS), "count": str(many), "price": money(price), "amount": money(many * price)}
        page += [(x, y, cells[name]) for name, x in s.columns.items()]
        net += many * price
    tax = (net * s.rate + 50) // 100
    sums = {
        w["net"]: money(net),
        f"{w['tax']} {s.rate}%": money(tax),
        w["total"]: f"{money(net + tax)} {w['currency']}",
    }
    for i, (caption, text) in enumerate(sums.items(), 2):
        page += [(s.totals_x, y - i * s.step, caption), (s.columns["amount"], y - i * s.step, text)]
    page += [(50, 30, w["thanks"]), (330, 30, f"www.{s.name.split()[0].lower()}.example")]
    page += [(50 + 140 * i, 45, text) for i, text in enumerate(s.footer)]
    truth = {"invoice_number": number, "issue_date": str(day), "seller_name": s.name, "lines": count}
    return pages, truth | {"total": f"{(net + tax) / 100:.2f}"}


def pdf(pages: list[list[Text]], layout: int) -> bytes:
    return write_pdf(pages, sender(layout).font, sender(layout).size)


def write_pdf(pages: list[list[Text]], font: str, size: int) -> bytes:
    kids = " ".join(f"{4 + 2 * i} 0 R" for i in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>>>",
        f"<</Type/Font/Subtype/Type1/BaseFont/{font}/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        stream = "".join(f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n" for x, y, text in page)
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}endstream")
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, text in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{text}\nendobj\n"
    count = len(objects) + 1
    ending = f"xref\n0 {count}\n{table}trailer\n<</Size {count}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + ending).encode("cp1252")
