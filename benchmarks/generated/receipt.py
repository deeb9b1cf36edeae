"""Till receipts."""

import random
from datetime import date, timedelta
from typing import Any

from benchmarks.generated.invoice import amount
from benchmarks.generated.pages import Row, block, misread
from benchmarks.generated.senders import Sender, fill
from benchmarks.invoices import GOODS

WIDTH = 40


def receipt(sender: Sender, chance: random.Random, *, scanned: bool) -> tuple[list[Row], dict[str, Any]]:
    """Its rows and its true values."""
    says = {key: misread(text, chance) for key, text in sender.says.items()} if scanned else sender.says
    day = date(2023, 1, 1) + timedelta(chance.randrange(900))
    shop = [sender.party.name.upper() if sender.habit("capitals", 0.5) else sender.party.name, *sender.party.address]
    head = [says["receipt"], *shop] if sender.habit("greeting first", 0.3) else [*shop, says["receipt"]]
    stamp = [(0, f"{sender.date(day)} {chance.randint(8, 21)}:{chance.randrange(60):02}"), (28, fill("####", chance))]
    items, total = _items(sender, says, chance)
    body = [*items, [], *_payment(sender, says, chance, total)]
    rows = [*block(head, 6), [(6, fill("Tel 0### ######", chance))], [(0, fill(f"{says['till']} #", chance))]]
    rows += [*body, [], stamp] if sender.habit("date at the end", 0.4) else [stamp, [], *body]
    if sender.habit("last day for returns", 0.3):
        rows.append([(0, f"{says['returns']} {sender.date(day + timedelta(28))}")])
    truth = {"merchant": shop[0], "date": str(day), "address": ", ".join(shop[1:]), "total": amount(total)}
    return [*rows, [(6, says["thanks"])]], truth


def _items(sender: Sender, says: dict[str, str], chance: random.Random) -> tuple[list[Row], int]:
    rows, total = [], 0
    for _ in range(chance.choice([1, 1, 2, 3, 5, 8])):
        count, price = chance.choice([1, 1, 1, 2, 3]), chance.randrange(50, 4000)
        rows.append([(0, chance.choice(GOODS).upper()), (-WIDTH, sender.number_of(count * price))])
        if count > 1:
            rows.append([(2, f"{count} x {sender.number_of(price)}")])
        total += count * price
    if chance.random() < 0.2:
        rows.append([(0, says["discount"]), (-WIDTH, sender.number_of(-(total // 5)))])
        total -= total // 5
    return rows, total


def _payment(sender: Sender, says: dict[str, str], chance: random.Random, total: int) -> list[Row]:
    rate = sender.country.rates[0]
    tax = round(total * rate / (100 + rate))
    if chance.random() < 0.5:
        given = (total // 1000 + chance.choice([1, 2])) * 1000
        sums = [(says["cash"], given), (says["change"], given - total)]
    else:
        sums = [(says["card"], total)]
    if sender.habit("tax summary", 0.6):
        sums += [(says["net"], total - tax), (f"{says['tax']} {rate}%", tax)]
    first = [(0, says["till_total"]), (-WIDTH, sender.money(total))]
    return [first, *([(0, caption), (-WIDTH, sender.number_of(cents))] for caption, cents in sums)]
