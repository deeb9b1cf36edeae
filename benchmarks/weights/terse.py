"""Generated invoices that leave things out, as those of small businesses do. The corpus labels few absences."""

import random

from benchmarks.generated.invoice import Invoice, amount
from benchmarks.generated.pages import Row
from benchmarks.generated.senders import CAPTIONS, Sender


class TerseInvoice(Invoice):
    """With the most usual captions of its language. It may lack its buyer, its table, its net or its tax."""

    def __init__(self, seed: int) -> None:
        sender = Sender(seed, caption="invoice")
        sender.says = {key: text.split("|")[0] for key, text in CAPTIONS[sender.country.locale[:2]].items()}
        super().__init__(sender, random.Random(seed), credit=False)
        self.truth["amount_due"] = None

    def rows(self) -> list[Row]:
        items, habit = self.items(), self.sender.habit
        head, table = self.head(), self.table(items)
        if habit("no buyer", 0.4):
            gone = {self.buyer.name, *self.buyer.address, f"{self.says['buyer']}:"}
            head = [[cell for cell in row if cell[1] not in gone] for row in head]
            self.truth["buyer_name"] = None
        totals = self.totals(items) if habit("charges tax", 0.4) else self.untaxed(items)
        if habit("no table", 0.5):
            table, self.truth["lines"] = [], []
        if len(totals) > 3:  # Whether a discount or a charge below the items is a row is left open.
            del self.truth["lines"]
        if habit("no footer", 0.5) and not habit("name only in the footer", 0.12):
            self.truth |= {"iban": None, "seller_tax_id": None}
            return [*head, [], *table, [], *totals]
        return [*head, [], *table, [], *totals, [], *self.foot()]

    def untaxed(self, items: list[tuple[str, int, int]]) -> list[Row]:
        total = sum(count * price for _, count, price in items)
        rows = [[(52, self.says["total"]), (-90, self.sender.money(total))]]
        self.truth |= {"net_total": None, "tax_total": None, "total": amount(total)}
        if self.sender.habit("a subtotal all the same", 0.35):
            self.truth["net_total"] = amount(total)
            rows.insert(0, [(52, self.says["net"]), (-90, self.sender.number_of(total))])
            if self.sender.habit("charges shipping", 0.5):
                shipped = total + 1200
                charge = [(52, self.says["shipping"]), (-90, self.sender.number_of(1200))]
                rows[1:] = [charge, [(52, self.says["total"]), (-90, self.sender.money(shipped))]]
                self.truth["total"] = amount(shipped)
        if self.sender.habit("prices include tax", 0.3) and len(rows) == 1:
            rate = self.sender.country.rates[0]
            tax = round(total * rate / (100 + rate))
            self.truth["tax_total"] = amount(tax)
            rows.append([(52, f"incl. {self.says['tax']} {rate}%"), (-90, self.sender.number_of(tax))])
        return rows
