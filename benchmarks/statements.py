"""Invented bank statements in many languages and layouts, each made from a seed, with their transactions."""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple


class Language(NamedTuple):
    title: str
    opening: str
    closing: str
    carried: str
    headings: str
    """Date, text, amount, money out, money in and balance."""
    marks: tuple[str, str]
    """The decimal mark and the one that groups digits."""
    whole_date: str
    short_date: str
    currency: str


LANGUAGES = (
    Language("Account statement", "Opening balance", "Closing balance", "Balance carried forward",
             "Date|Details|Amount|Paid out|Paid in|Balance", (".", ","), "%d %b %Y", "%d %b", "GBP"),
    Language("Checking statement", "Beginning balance", "Ending balance", "Balance forward",
             "Date|Description|Amount|Withdrawals|Deposits|Balance", (".", ","), "%m/%d/%Y", "%m/%d", "USD"),
    Language("Kontoauszug", "Alter Kontostand", "Neuer Kontostand", "Übertrag",
             "Datum|Vorgang|Betrag|Soll|Haben|Saldo", (",", "."), "%d.%m.%Y", "%d.%m.", "EUR"),
    Language("Kontoauszug", "Saldo", "Saldo", "Übertrag",
             "Datum|Text|Betrag|Belastung|Gutschrift|Saldo", (".", "'"), "%d.%m.%y", "%d.%m.", "CHF"),
    Language("Relevé de compte", "Solde précédent", "Nouveau solde", "Report",
             "Date|Libellé|Montant|Débit|Crédit|Solde", (",", " "), "%d/%m/%Y", "%d.%m", "EUR"),
    Language("Extracto de cuenta", "Saldo anterior", "Saldo final", "Suma y sigue",
             "Fecha|Concepto|Importe|Cargos|Abonos|Saldo", (",", "."), "%d-%m-%Y", "%d/%m", "EUR"),
    Language("Wyciąg bankowy", "Saldo początkowe", "Saldo końcowe", "Do przeniesienia",
             "Data|Opis|Kwota|Obciążenia|Uznania|Saldo", (",", " "), "%Y-%m-%d", "%Y-%m-%d", "PLN"),
    # Rowmill has no words in these two.
    Language("Sąskaitos išrašas", "Pradinis likutis", "Galutinis likutis", "Perkelta",
             "Data|Paskirtis|Suma|Išlaidos|Pajamos|Likutis", (",", " "), "%Y-%m-%d", "%Y-%m-%d", "EUR"),
    Language("Extras de cont", "Sold inițial", "Sold final", "Reportat",
             "Data|Detalii|Valoare|Plăți|Încasări|Sold", (",", "."), "%d.%m.%Y", "%d.%m.", "RON"),
)  # fmt: skip
PAYEES = ("Fettle Hardware", "Fenlight Energy", "Kiln Cafe no 12", "Quay Parking", "Larkmoor Office", "Orsa Telecom")
PAYERS = ("Northgarth plc", "Moorley and Sons", "Takings week 7")


class Transaction(NamedTuple):
    date: date
    description: str
    amount: Decimal


@dataclass(frozen=True)
class Layout:
    language: Language
    signs: str
    """minus, plus, trailing, letters, brackets or columns."""
    running: str
    """Where a balance is printed: after each `row`, after each `day`, or `never`."""
    balances: str
    """Whether the opening and closing balance stand `around` the rows, `above` them or `below` them."""
    years: bool
    value_dates: bool
    date_once: bool
    newest_first: bool
    details: bool
    columns_lost: bool
    page_rows: int


class Statement(NamedTuple):
    text: str
    transactions: list[Transaction]
    layout: Layout


def statement(seed: int, rows: int | None = None) -> Statement:
    chance = random.Random(seed)
    layout = _layout(chance)
    start = date(2025, chance.choice((2, 6, 12)), chance.choice((1, 15)))
    transactions = _transactions(chance, start, rows or chance.choice((2, 5, 9, 24)))
    printer = _Printer(layout, start, Decimal(chance.randrange(0, 900_000)) / 100, transactions)
    return Statement(printer.text(), transactions[:: -1 if layout.newest_first else 1], layout)


def _layout(chance: random.Random) -> Layout:
    def sometimes(share: float) -> bool:
        return chance.random() < share

    return Layout(
        language=chance.choice(LANGUAGES),
        signs=chance.choice(("minus", "plus", "trailing", "letters", "brackets", "columns", "columns")),
        running=chance.choice(("row", "day", "never")),
        balances=chance.choice(("around", "around", "above", "below")),
        years=sometimes(0.5),
        value_dates=sometimes(0.3),
        date_once=sometimes(0.25),
        newest_first=sometimes(0.15),
        details=sometimes(0.4),
        columns_lost=sometimes(0.5),
        page_rows=chance.choice((7, 50)),
    )


def _transactions(chance: random.Random, start: date, count: int) -> list[Transaction]:
    made = []
    for day in sorted(chance.randrange(28) for _ in range(count)):
        cents = chance.choice((chance.randrange(100, 20_000), chance.randrange(100, 300_000), 5000, 25_000))
        received = chance.random() < 0.4
        name = chance.choice(PAYERS if received else PAYEES)
        made.append(Transaction(start + timedelta(day), name, Decimal(cents if received else -cents).scaleb(-2)))
    return made


class _Printer:
    def __init__(self, layout: Layout, start: date, opening: Decimal, transactions: list[Transaction]) -> None:
        self.layout, self.language, self.start, self.transactions = layout, layout.language, start, transactions
        self.balances = [opening]
        for transaction in transactions:
            self.balances.append(self.balances[-1] + transaction.amount)

    def text(self) -> str:
        layout, language = self.layout, self.language
        period = (day.strftime(language.whole_date) for day in (self.start, self.start + timedelta(29)))
        lines = ["Harbourside Bank", language.title, " - ".join(period), f"41220987  {language.currency}", ""]
        ends = [self._sum(language.opening, self.balances[0]), self._sum(language.closing, self.balances[-1])]
        first, last = ends[:: -1 if layout.newest_first else 1]
        lines += {
            "around": [self._header(), first, *self._rows(), last],
            "above": [*ends, "", self._header(), *self._rows()],
            "below": [self._header(), *self._rows(), "", *ends],
        }[layout.balances]
        lines += ["", "Harbourside Bank, 1 Quay Street, 0117 496 0000"]
        if layout.columns_lost:
            lines = [" ".join(line.split()) for line in lines if line.strip()]
        return "\n".join(lines)

    def _rows(self) -> list[str]:
        layout, lines = self.layout, list[str]()
        order = list(range(len(self.transactions)))[:: -1 if layout.newest_first else 1]
        for count, index in enumerate(order):
            if count and count % layout.page_rows == 0:
                carried = self._sum(self.language.carried, self.balances[index + layout.newest_first])
                lines += [carried, f"{count // layout.page_rows}", "\fHarbourside Bank", self._header(), carried]
            same_day = (
                count % layout.page_rows and self.transactions[order[count - 1]].date == self.transactions[index].date
            )
            lines.append(self._row(index, dated=not (layout.date_once and same_day)))
            if layout.details and index % 3 == 0:
                lines.append(f"{'':26}Ref {4400 + index} USD {self._number(Decimal(index + 7) / 4)} rate 1.0842")
        return lines

    def _row(self, index: int, dated: bool) -> str:
        layout, (day, description, amount) = self.layout, self.transactions[index]
        form = self.language.whole_date if layout.years else self.language.short_date
        dates = [day, day + timedelta(1)][: 1 + layout.value_dates] if dated else []
        ends_day = index + 1 == len(self.transactions) or self.transactions[index + 1].date != day
        running = layout.running == "row" or (layout.running == "day" and ends_day)
        cells = [self._signed(amount)]
        if layout.signs == "columns":
            cells = [self._number(-amount), ""] if amount < 0 else ["", self._number(amount)]
        cells.append(self._signed(self.balances[index + 1]) if running else "")
        return self._line("  ".join(each.strftime(form) for each in dates), description, cells)

    def _header(self) -> str:
        day, text, amount, out, paid_in, balance = self.language.headings.split("|")
        cells = [out, paid_in] if self.layout.signs == "columns" else [amount]
        return self._line(day, text, [*cells, "" if self.layout.running == "never" else balance])

    def _sum(self, caption: str, amount: Decimal) -> str:
        return self._line("", caption, [""] * (1 + (self.layout.signs == "columns")) + [self._signed(amount)])

    def _line(self, dates: str, text: str, cells: list[str]) -> str:
        return f"{dates:26}{text:26}{''.join(f'{cell:>18}' for cell in cells)}".rstrip()

    def _signed(self, amount: Decimal) -> str:
        out, paid_in = {
            "plus": ("-{}", "+{}"),
            "trailing": ("{}-", "{}+"),
            "letters": ("{} S", "{} H") if self.language.title == "Kontoauszug" else ("{} DR", "{} CR"),
            "brackets": ("({})", "{}"),
        }.get(self.layout.signs, ("-{}", "{}"))
        return (out if amount < 0 else paid_in).format(self._number(abs(amount)))

    def _number(self, amount: Decimal) -> str:
        decimal, group = self.language.marks
        return f"{amount:,.2f}".translate(str.maketrans(".,", decimal + group))
