"""Forms for the plain schema in claim.py, where each value has a rival of its kind."""

import random
from datetime import date, timedelta
from typing import Any

from benchmarks.generated.invoice import amount
from benchmarks.generated.pages import Row, block, captioned
from benchmarks.generated.senders import Sender, fill
from benchmarks.invoices import NAMES

FIRST_NAMES = ("Ana", "Ben", "Chloe", "Dev", "Eva", "Femi", "Greta", "Hugo")


def form(sender: Sender, chance: random.Random) -> tuple[list[Row], dict[str, Any]]:
    """Its rows and its true values. One in five leaves the amount out."""
    day, number = date(2023, 1, 1) + timedelta(chance.randrange(900)), fill(sender.numbering, chance)
    claimant, handler = (f"{chance.choice(FIRST_NAMES)} {chance.choice(NAMES)}" for _ in range(2))
    cents = chance.randrange(5000, 900_000) if chance.random() < 0.8 else None
    entries = {
        "claim_number": number,
        "policy": fill(sender.numbering, chance),
        "claimant": claimant,
        "handler": handler,
        "incident": sender.date(day),
        "signed": sender.date(day + timedelta(chance.randrange(1, 30))),
        "born": sender.date(day - timedelta(chance.randrange(7000, 15_000))),
        "claimed": sender.money(cents) if cents else "-",
        "excess": sender.money(chance.choice([15_000, 50_000, 1_200_000])),
    }
    order = sorted(entries, key=lambda key: random.Random(f"{key} {sender.number}").random())
    pairs = [(sender.says[key], entries[key]) for key in order]
    if sender.habit("numbered boxes", 0.3):
        pairs = [(f"{n}. {caption}", value) for n, (caption, value) in enumerate(pairs, 1)]
    boxes = captioned(pairs, 0, stacked=sender.habit("captions above values", 0.4), colon=sender.habit("colons", 0.7))
    rows = [*block([sender.party.name, *sender.party.address]), [], *block([sender.says["claim"]]), [], *boxes]
    truth = {"claim_number": number, "claimant": claimant, "incident_date": str(day)}
    return rows, truth | {"amount_claimed": amount(cents) if cents else None}
