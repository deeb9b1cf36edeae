"""Invoices and credit notes."""

import random
from datetime import date, timedelta
from typing import Any

from stdnum import iban

from benchmarks.generated.pages import PAGE_BREAK, Row, beside, block, captioned
from benchmarks.generated.senders import Sender, fill, party
from benchmarks.invoices import GOODS

ROWS_A_PAGE = 14


def amount(cents: int) -> str:
    return f"{cents / 100:.2f}"


class Invoice:
    """Each step gives its rows, and puts what it printed into `truth`."""

    def __init__(self, sender: Sender, chance: random.Random, *, credit: bool) -> None:
        self.sender, self.says, self.chance, self.credit = sender, sender.says, chance, credit
        self.sign = -1 if credit and sender.habit("negative credit notes", 0.5) else 1
        self.buyer = party(sender.country, chance)
        self.truth: dict[str, Any] = {
            "document_type": "credit_note" if credit else "invoice",
            "seller_name": sender.party.name,
            "buyer_name": self.buyer.name,
            "seller_tax_id": sender.party.tax_id,
            "iban": sender.party.iban,
            "currency": sender.country.currency,
            "order_number": None,
            "due_date": None,
        }

    def rows(self) -> list[Row]:
        items = self.items()
        return [*self.head(), [], *self.table(items), [], *self.totals(items), [], *self.foot()]

    def head(self) -> list[Row]:
        sender, habit = self.sender, self.sender.habit
        seller = [] if habit("name only in the footer", 0.12) else [sender.party.name, *sender.party.address]
        buyer = [self.buyer.name, *self.buyer.address]
        if not habit("buyer without a caption", 0.25):
            buyer.insert(0, f"{self.says['buyer']}:")
        if self.buyer.tax_id and habit("buyer's tax number", 0.4):
            buyer.append(f"{self.says['buyer_tax_id']}: {self.buyer.tax_id}")
        title = block([self.says[self.truth["document_type"]]])
        stacked = habit("captions above values", 0.25)
        facts = captioned(self.facts(), 50, stacked=stacked, colon=habit("colons", 0.7))
        if habit("buyer first", 0.3):
            return [*beside(block(buyer), block(seller, 55)), [], *title, [], *facts]
        details = [*block(buyer), [], *facts] if stacked else beside(block(buyer), facts)
        return [*block(seller), [], *title, [], *details]

    def facts(self) -> list[tuple[str, str]]:
        sender, says, chance = self.sender, self.says, self.chance
        number, day = fill(sender.numbering, chance), date(2023, 1, 1) + timedelta(chance.randrange(900))
        self.truth |= {"invoice_number": number, "issue_date": str(day)}
        facts = {"credit_number" if self.credit else "number": number, "date": sender.date(day)}
        if self.credit:
            facts["cited"] = fill(sender.numbering, chance)
        elif sender.habit("due date", 0.7):
            due = day + timedelta(chance.choice([7, 14, 30]))
            facts["due"], self.truth["due_date"] = sender.date(due), str(due)
        if sender.habit("order number", 0.5) and chance.random() < 0.8:
            facts["order"] = self.truth["order_number"] = fill("PO-#####|45########", chance)
        if sender.habit("another date", 0.5):
            facts["other_date"] = sender.date(day - timedelta(chance.randrange(1, 20)))
        if sender.habit("customer number", 0.5):
            facts["customer_number"] = fill("#####|K-####", chance)
        order = sorted(facts, key=lambda key: random.Random(f"{key} {sender.number}").random())
        return [(says[key], facts[key]) for key in order]

    def items(self) -> list[tuple[str, int, int]]:
        """Description, quantity and unit price."""
        chance, items = self.chance, []
        for _ in range(chance.choice([1, 1, 2, 3, 4, 5, 7, 20])):
            size = chance.choice(["", "", f" {chance.randint(2, 90)} mm", f" {chance.randint(2, 9)}x40"])
            price = chance.choice([chance.randrange(150, 60_000), 500 * chance.randint(1, 40)])
            items.append((chance.choice(GOODS) + size, self.sign * chance.choice([1, 1, 2, 3, 5, 12]), price))
        self.truth["lines"] = [
            {"description": text, "quantity": str(count), "unit_price": amount(price), "amount": amount(count * price)}
            for text, count, price in items
        ]
        return items

    def table(self, items: list[tuple[str, int, int]]) -> list[Row]:
        habit, number = self.sender.habit, self.sender.number_of
        columns = (16, -12, -72, -90) if habit("quantity first", 0.3) else (6, -52, -72, -90)
        heading = [] if habit("no headings", 0.08) else [self.row(columns, self.says["columns"].split(";"))]
        rows, carried = list(heading), 0
        for n, (text, count, price) in enumerate(items):
            if n == ROWS_A_PAGE:
                carry = [(60, self.says["carried"]), (-90, number(carried))]
                rows += [carry, PAGE_BREAK, *heading, carry]
            row = self.row(columns, [text, str(count), number(price), number(count * price)])
            rows.append([(0, str(n + 1)), *row] if habit("positions", 0.3) else row)
            if habit("notes under items", 0.25) and self.chance.random() < 0.5:
                rows.append([(columns[0], fill("EAN 40###########|Lot ####-##", self.chance))])
            carried += count * price
        return rows

    @staticmethod
    def row(columns: tuple[int, ...], texts: list[str]) -> Row:
        return sorted(zip(columns, texts, strict=True), key=lambda cell: abs(cell[0]))

    def totals(self, items: list[tuple[str, int, int]]) -> list[Row]:
        sender, says, chance = self.sender, self.says, self.chance
        net, sums = sum(count * price for _, count, price in items), []
        if chance.random() < 0.15:
            sums.append((f"{says['discount']} 10%", -round(net / 10)))
        if chance.random() < 0.15 and not self.credit:
            sums.append((says["shipping"], chance.choice([495, 1200, 2500])))
        net += sum(cents for _, cents in sums)
        reduced = items[0][1] * items[0][2] if len(items) > 1 and not sums and chance.random() < 0.2 else 0
        bases = zip(sender.country.rates, (net - reduced, reduced), strict=True)
        taxes = [(f"{says['tax']} {rate}%", round(base * rate / 100)) for rate, base in bases if base]
        total = net + sum(cents for _, cents in taxes)
        self.truth |= {"net_total": amount(net), "tax_total": amount(total - net), "total": amount(total)}
        printed = [(caption, sender.number_of(cents)) for caption, cents in [*sums, (says["net"], net), *taxes]]
        printed.append((says["total"], sender.money(total)))
        if chance.random() < 0.2 and not self.credit:
            paid = chance.choice([total, total // 2, total // 3])
            printed += [(says["paid"], sender.number_of(paid)), (says["payable"], sender.money(total - paid))]
            self.truth["amount_due"] = amount(total - paid)
        if sender.habit("sums side by side", 0.12):
            return captioned(printed, 0, stacked=True, colon=False)
        return [[(52, caption), (-90, text)] for caption, text in printed]

    def foot(self) -> list[Row]:
        own, lines = self.sender.party, []
        if self.sender.habit("an amount in the terms", 0.5):
            lines.append(self.says["terms"].format(self.sender.money(self.chance.choice([4000, 25_000, 1_000_000]))))
        if self.sender.habit("name only in the footer", 0.12) or self.sender.habit("name in the footer too", 0.4):
            lines.append(" - ".join([own.name, *own.address]))
        if own.tax_id:
            lines.append(f"{self.says['tax_id']}: {own.tax_id}")
        if own.iban:
            lines.append(f"IBAN: {iban.format(own.iban) if self.sender.habit('IBAN in fours', 0.7) else own.iban}")
        return block(lines)
