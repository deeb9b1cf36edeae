"""A plain schema whose captions no word list knows, and documents of it from any number of senders."""

import datetime as dt
import random
from pathlib import Path

SLIP = """
import datetime as dt
from decimal import Decimal

from pydantic import BaseModel


class Slip(BaseModel):
    day: dt.date
    payout: Decimal
"""


def values(n):
    return {"day": (dt.date(2024, 1, 13) + dt.timedelta(3 * n)).isoformat(), "payout": f"{2000 + 37 * n}.50"}


def rival(n):
    """The amount that stands under the other caption."""
    return f"{2000 + 37 * n + (300 if n % 2 else -300)}.25"


def slip(n, sender=None):
    """Senders share two captions, and differ in their other words and in the order of their lines."""
    chance = random.Random(n if sender is None else sender)

    def word():
        return "".join(chance.choice("bdfgklmprst") + chance.choice("aeiou") for _ in range(3)).title()

    true = values(n)
    lines = [
        f"Zumbo: {true['payout']}",
        f"Kwila: {rival(n)}",
        f"Tagon: {true['day']}",
        f"{word()}: 2023-{1 + n % 12:02}-20",
        *(f"{word()} {word()}" for _ in range(7)),
    ]
    chance.shuffle(lines)
    return "\n".join([f"{word()} {word()}", *lines])


def put_slips(place, numbers, sender=None):
    (place.root / "schemas/slip.py").write_text(SLIP)
    for n in numbers:
        place.put(f"{n}.txt", slip(n, sender))


def past(numbers):
    """A folder of slips and a ledger of their values, in the working folder."""
    Path("schemas/slip.py").write_text(SLIP)
    Path("past").mkdir(exist_ok=True)
    for n in numbers:
        Path(f"past/{n}.txt").write_text(slip(n))
    rows = [f"{n}.txt,{values(n)['day']},{values(n)['payout']}" for n in numbers]
    Path("ledger.csv").write_text("\n".join(["file,day,payout", *rows, ""]))
