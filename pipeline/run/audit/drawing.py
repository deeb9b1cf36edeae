"""Draw accepted records at random.

Each gets one random ticket between 0 and 1, and a draw takes the lowest. So however often a user draws, the drawn
records of a period are a uniform sample of it.
"""

from random import Random, SystemRandom

from pipeline.store import Store, spot_checks

MOST_WAITING = 50
"""A run draws no more than this many ahead, so that a large night or a month's absence leaves an hour's work."""


def draw_share(store: Store, share: float, random: Random | None = None) -> None:
    """Draw this share of the records that were accepted since the last draw."""
    with store.transaction():
        if not _give_tickets(store, random):
            return
        room = max(MOST_WAITING - len(spot_checks.waiting(store)), 0)
        tickets = [0.0, *spot_checks.lowest_tickets(store, spot_checks.covered(store), room + 1)]
        too_many = len(tickets) > room + 1 and tickets[-1] <= share
        spot_checks.add_draw(store, tickets[room] if too_many else share, whole=False)


def draw_more(store: Store, count: int, random: Random | None = None) -> int:
    """Draw from all that are not yet drawn. Gives how many, which is fewer than `count` if there are no more."""
    with store.transaction():
        _give_tickets(store, random)
        tickets = spot_checks.lowest_tickets(store, 0, count + 1)
        if not tickets:
            return 0
        return spot_checks.add_draw(store, tickets[count - 1] if len(tickets) > count else 1.0, whole=True)


def _give_tickets(store: Store, random: Random | None) -> bool:
    """Whether any record lacked one. Evenly spaced tickets make 2% of 100 records two, and not sometimes none."""
    random = random or SystemRandom()
    rows = spot_checks.newcomers(store)
    random.shuffle(rows)
    offset = 1 - random.random()
    spot_checks.set_tickets(store, (((rank + offset) / len(rows), n) for rank, n in enumerate(rows)))
    return bool(rows)
