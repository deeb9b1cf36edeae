"""What holds cost in a small store and in a large one, in milliseconds of CPU. No document is read.

    python -m benchmarks.holds [--records 1000 100000]

The store has invoices of 200 senders. Each is checked by the built-in holds, against a supplier list and for its order.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.export import Summary
from pipeline.record import Reading
from pipeline.run.holds import Holds
from pipeline.run.holds.rerun import notice_rules, rerun
from pipeline.run.process.processor import adopt
from pipeline.run.stored_schemas import keep_schemas
from pipeline.schema import Schema, load_schema
from pipeline.settings import Settings
from pipeline.store import Entry, Store, holds

SENDERS, SAMPLE = 200, 50
SOURCE = """
from pydantic import BaseModel
from typing import Annotated
from pipeline import Iban, Identifier, Printed, Role, hold

class Order(BaseModel):
    number: Identifier

class Bill(BaseModel):
    seller: Annotated[Printed, Role("sender")]
    iban: Annotated[Iban, Role("sender_detail")]
    order: Identifier

    @hold
    def listed(self, context):
        return None if context.rows("suppliers.csv", name=self.seller) else "It is not listed."

    @hold(once=True)
    def ordered(self, context):
        return None if context.find(Order, number=self.order) else "Its order has not arrived."
"""


class Books:
    def __init__(self, store: Store, folder: Path) -> None:
        (folder / "bill.py").write_text(SOURCE)
        self.store, self.list = store, folder / "suppliers.csv"
        self.bill, self.order = load_schema(folder / "bill.py"), load_schema(f"{folder / 'bill.py'}:Order")
        self.holds = Holds(store, Settings(out=store.out))
        self.list_suppliers(SENDERS)
        keep_schemas(store, [self.bill, self.order])
        notice_rules(self.holds, [self.bill])

    def list_suppliers(self, count: int) -> None:
        self.list.write_text("name\n" + "".join(f"Seller {n} Ltd\n" for n in range(count)))

    def add_order(self, n: int) -> None:
        self._add(self.order, n, {"number": f"PO-{n}"})

    def add_bill(self, n: int, sender: int | None = None, account: int = 0) -> None:
        sender = n % SENDERS if sender is None else sender
        self._add(
            self.bill, n, {"seller": f"Seller {sender} Ltd", "iban": f"DE89{sender:09}{account:09}", "order": f"PO-{n}"}
        )

    def rerun(self) -> None:
        rerun(self.holds, [self.bill, self.order], Summary())

    def _add(self, schema: Schema, n: int, fields: dict[str, str]) -> None:
        entry = Entry(f"{schema.name}{n}", "", [1], f"/{schema.name}/{n}.pdf", f"{n}.pdf")
        adopt(entry, schema, Reading(fields))
        with self.store.transaction():
            self.holds.save(entry, schema)


def measure(books: Books, records: int) -> dict[str, float]:
    costs = {}

    def timed(name: str, work: Callable[[int], object], numbers: range, held: int) -> None:
        start = time.process_time()
        for n in numbers:
            work(n)
        costs[name] = (time.process_time() - start) * 1000 / len(numbers)
        if holds.count(books.store) != held:
            raise SystemExit(f"{name}: {holds.count(books.store)} records are held, and not {held}.")

    half = records // 2
    passing, late, changed = (range(half + i * SAMPLE, half + (i + 1) * SAMPLE) for i in range(3))
    for n in (*range(half), *passing, *changed, -1, -2):
        books.add_order(n)
    for n in range(half):
        books.add_bill(n)
    books.rerun()
    timed("save an invoice that passes", books.add_bill, passing, 0)
    timed("save one whose order is missing", books.add_bill, late, SAMPLE)
    timed("an order arrives and releases it", lambda n: (books.add_order(n), books.rerun()), late, 0)
    timed("the first new account, which builds an index", lambda n: books.add_bill(n, account=1), range(-1, 0), 1)
    timed("each further new account", lambda n: books.add_bill(n, account=n), changed, SAMPLE + 1)
    books.add_bill(-2, sender=SENDERS)
    books.rerun()
    books.list_suppliers(SENDERS + 1)
    timed("a supplier is listed, which releases one", lambda _: books.rerun(), range(1), SAMPLE + 1)
    timed("a run with nothing to do", lambda _: books.rerun(), range(SAMPLE), SAMPLE + 1)
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--records", type=int, nargs="+", default=[1000, 100_000])
    columns = {}
    for records in parser.parse_args().records:
        with TemporaryDirectory() as folder, Store(Path(folder, "out"), create=True) as store:
            columns[records] = measure(Books(store, Path(folder)), records)
    print(f"{'records':46}" + "".join(f"{records:>10,}" for records in columns))
    for name in columns[records]:
        print(f"{name:46}" + "".join(f"{costs[name]:>10.2f}" for costs in columns.values()))


if __name__ == "__main__":
    main()
