"""The shipped examples, on documents that the built-in schemas read."""

import re
import shutil
from pathlib import Path

import pytest

from pipeline.schema import from_source
from pipeline.schema.holds import rules_of
from tests.support import runs
from tests.support.holding import NEW, THIRD, messages, release

place = runs.place
ROOT = Path(__file__).parents[3]
MATCHED = [ROOT / "examples/matched_invoice.py", "purchase_order", "delivery_note"]
SELLER, BUYER = "Alder Paper Ltd", "Quill Studio Ltd"


def table(*rows):
    lines = [f"{name:<24}{count:>8}{price:>14.2f}{count * price:>12.2f}" for name, count, price in rows]
    net = sum(count * price for _, count, price in rows)
    sums = [("Net total", net), ("VAT 20%", net / 5), ("Total GBP", net * 1.2)]
    heading = f"{'Description':<24}{'Quantity':>8}{'Unit price':>14}{'Amount':>12}"
    return "\n".join([heading, *lines, "", *(f"{caption:<46}{amount:>12.2f}" for caption, amount in sums)])


def invoice(n=1, paper=(10, 4.5), other="Black ink", seller=SELLER, iban=THIRD):
    return (
        f"{seller}\n\nInvoice\n\nInvoice number: INV-{n:04}\nInvoice date: 17 April 2026\nOrder number: PO-7001\n"
        f"Bill to: {BUYER}\n\n{table(('Copy paper A4', *paper), (other, 2, 12.5))}\n\nIBAN: {iban}\n"
    )


ORDER = (
    f"{BUYER}\n\nPurchase order\n\nOrder number: PO-7001\nOrder date: 13 April 2026\nSupplier: {SELLER}\n\n"
    f"{table(('Copy paper A4', 10, 4.5), ('Black ink', 4, 12.5))}\n"
)


def note(n, paper):
    return (
        f"{SELLER}\n\nDelivery note\n\nDelivery note number: DN-{n:04}\nDelivery date: 15 April 2026\n"
        f"Order number: PO-7001\n\nDescription         Quantity\nCopy paper A4       {paper:>8}\n"
        "Black ink                  4\n"
    )


def read(place, schemas, **files):
    """A person accepts whatever the rules alone are not sure of."""
    for name, text in files.items():
        place.put(f"{name}.txt", text)
    place.run(schemas, no_model=True)
    for record in place.records():
        if any("hold" not in problem for problem in record.reading.problems):
            place.correct(record.source, accept=True)


def test_an_order_and_deliveries_that_arrive_later_release_their_invoice(place):
    read(place, MATCHED, bill=invoice())
    assert messages(place, "bill.txt") == ["Order PO-7001 has not arrived."]
    read(place, MATCHED, order=ORDER, first=note(1, 6))
    assert messages(place, "bill.txt") == ["Copy paper A4: 10 billed so far, but 6 delivered."]
    read(place, MATCHED, second=note(2, 4))
    assert place.column("invoice_number", "matched_invoice") == ["INV-0001"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"paper": (10, 4.55)}, None),
        ({"paper": (10, 5)}, "Copy paper A4 is billed at 5.00, but was ordered at 4.50."),
        ({"paper": (12, 4.5)}, "Copy paper A4: 12 billed so far, but 10 ordered."),
        ({"other": "Gold stapler"}, "Gold stapler is not on order PO-7001."),
        ({"seller": "Birch Tools Ltd"}, "Order PO-7001 went to Alder Paper Ltd."),
    ],
)
def test_an_invoice_that_departs_from_its_order_is_held_until_released(place, change, reason):
    read(place, MATCHED, order=ORDER, note=note(1, 10), bill=invoice(**change))
    assert messages(place, "bill.txt") == ([reason] if reason else [])
    if reason:
        assert release(place, "bill.txt").record.status == "accepted"


def test_a_second_invoice_for_the_same_goods_is_held_and_the_first_stays(place):
    read(place, MATCHED, order=ORDER, note=note(1, 10), bill=invoice())
    read(place, MATCHED, again=invoice(2))
    assert messages(place, "again.txt") == ["Copy paper A4: 20 billed so far, but 10 ordered."]
    release(place, "again.txt")
    assert place.column("invoice_number", "matched_invoice") == ["INV-0002", "INV-0001"]


def test_the_supplier_list_knows_sellers_and_their_accounts(place):
    folder = Path(shutil.copytree(ROOT / "examples", place.root / "examples"))
    files = {"a": invoice(1), "b": invoice(2, iban=NEW), "c": invoice(3, seller="Cedar Ltd", iban=NEW)}
    read(place, folder / "listed_invoice.py", **files)
    assert [messages(place, f"{name}.txt") for name in files] == [
        [],
        [f"The supplier list does not have the account {NEW} for Alder Paper Ltd."],
        ["Cedar Ltd is not on the supplier list."],
    ]
    with (folder / "suppliers.csv").open("a") as file:
        file.write(f"{SELLER},{NEW}\n")
    read(place, folder / "listed_invoice.py")
    assert place.column("invoice_number", "listed_invoice") == ["INV-0001", "INV-0002"]


def test_the_manuals_examples_have_their_holds(tmp_path):
    sources = re.findall(r"```python\n(.*?)```", (ROOT / "docs/holds.md").read_text(encoding="utf-8"), re.DOTALL)
    models = [from_source("payable", source, str(tmp_path / "payable.py")).model for source in sources]
    assert [list(rules_of(model)) for model in models] == [["large_amount"]] * 2
