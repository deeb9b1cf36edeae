"""How long `--db` takes to load many invoices, and then a night's changes. No model is used.

    python -m benchmarks.database URL [--records 100000]

URL is an empty database. The store is filled with copies of one made-up invoice, each with a number of its own.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.database_url import DatabaseUrl
from pipeline.export.database import DatabaseTarget
from pipeline.record import Reading
from pipeline.run.output.feed import StoreFeed, keep_origin
from pipeline.schema import load_schema
from pipeline.store import Entry, Store

NEW, CHANGED, WITHDRAWN = 500, 100, 100
LINE = {"description": "Copier paper, A4, 80 g", "quantity": "4", "unit_price": "5.00", "amount": "20.00"}
FIELDS = {
    "document_type": "invoice",
    "issue_date": "2026-03-04",
    "due_date": "2026-04-03",
    "currency": "EUR",
    "seller_name": "Example Paper Ltd",
    "buyer_name": "Example Office Ltd",
    "iban": "DE89370400440532013000",
    "net_total": "100.00",
    "tax_total": "19.00",
    "total": "119.00",
    "signed_total": "119.00",
    "lines": [LINE] * 5,
}


def entry(number: int) -> Entry:
    reading, name = Reading(FIELDS | {"invoice_number": f"INV-{number}"}), f"{number}.pdf"
    return Entry(
        str(number), "", [1], name, name, schema="invoice", verdict="accepted", status="accepted", reading=reading
    )


def timed(label: str, target: DatabaseTarget, feed: StoreFeed) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    target.update(feed)
    print(f"{label}: {time.perf_counter() - wall:.1f} s, with {time.process_time() - cpu:.1f} s of our own CPU time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("url", type=DatabaseUrl.parse)
    parser.add_argument("--records", type=int, default=100_000)
    options = parser.parse_args()
    with TemporaryDirectory() as out, Store(Path(out), create=True) as store:
        keep_origin(store)
        target, feed = DatabaseTarget(options.url), StoreFeed(store, "invoice", lambda: load_schema("invoice"))
        with store.transaction():
            for number in range(options.records):
                store.save(entry(number))
        timed(f"{options.records:,} records of 5 lines", target, feed)
        with store.transaction():
            for number in range(NEW):
                store.save(entry(options.records + number))
            for number in range(CHANGED):
                store.save(replace(store.find(entry(number).id), source=f"moved/{number}.pdf"))
            for number in range(CHANGED, CHANGED + WITHDRAWN):
                store.delete(entry(number).id)
        timed(f"{NEW} new, {CHANGED} changed and {WITHDRAWN} withdrawn", target, feed)


if __name__ == "__main__":
    main()
