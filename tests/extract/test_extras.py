"""Fields marked Extra: right or empty, and of no weight for the rest of the record."""

from datetime import date
from typing import Annotated, ClassVar

import pytest
from pydantic import BaseModel, Field

from pipeline import Extra, Identifier, Key, Labels, SchemaError
from pipeline.extract import Hints, correct, explain, extract
from pipeline.read import from_text
from pipeline.schema import load_schema
from tests.support.reading import Stubborn, printed, read

HEAD = """\
Alder Tools Ltd
4 Mill Road
Leeds LS1 4AB
VAT no: GB980780684

{title}
Invoice number: A-1001
Invoice date: 2026-03-14

{buyer}

"""
BUYER = "Bill to:\nBirch Cafe Ltd\nMara Oster\n9 Quay Street\nBristol BS1 5TY\nVAT no: GB434031494"
ONE_RATE = """\
Item code   Description     Qty   Unit price   Amount
HM-20       Hammer            2        30.00    60.00
SW-31       Saw               1        40.00    40.00

Net total                                      100.00
VAT 20%                                         20.00
Total                                      GBP 120.00
"""
TWO_RATES = """\
Description     Qty   Unit price   VAT   Amount
Hammer            2        30.00   20%    60.00
Firewood          1        40.00    5%    40.00

Net total                                100.00
{}
Total VAT                                 14.00
Total                                GBP 114.00
"""
RECEIPT = "Corner Shop Ltd\n{}\nTea  4.00\nCake  8.00\n{}\nTotal  GBP 12.00\nCash  20.00\nChange  8.00"


def text(body=ONE_RATE, foot="", buyer=BUYER, title="INVOICE"):
    return f"{HEAD.format(title=title, buyer=buyer)}{body}\n{foot}"


def fields(*args, **parts):
    return read(text(*args, **parts)).fields


def taxes(found):
    return [tuple(row.values()) for row in found["taxes"]]


def test_an_invoice_gives_what_an_accountant_needs():
    reading = read(text(foot="Terms: 30 days net\nPayment reference: RF18 5390 0754 7034"))
    found = reading.fields
    assert reading.problems == []
    assert found["seller_address"] == "4 Mill Road, Leeds LS1 4AB"
    assert (found["buyer_address"], found["buyer_tax_id"]) == ("9 Quay Street, Bristol BS1 5TY", "GB434031494")
    assert found["payment_reference"] == reading.evidence["payment_reference"]["text"] == "RF18 5390 0754 7034"
    assert (found["due_date"], found["due_date_from_terms"]) == (None, "2026-04-13")
    assert taxes(found) == [("20", "100.00", "20.00")]
    assert [(line["item_code"], line["tax_rate"]) for line in found["lines"]] == [("HM-20", "20"), ("SW-31", "20")]


def test_extras_change_no_request_no_problem_and_no_confidence():
    document, schema = (
        from_text(text().replace("Invoice date", "Stamped").replace("A-1001", "")),
        load_schema("invoice"),
    )
    models = Stubborn(), Stubborn()
    whole, core = (
        extract(document, each, None, model) for each, model in zip((schema, schema.core), models, strict=True)
    )
    assert whole.fields["seller_address"]
    assert models[0].requests == models[1].requests != []
    assert "address" not in models[0].system
    assert (whole.problems, whole.confidence) == (core.problems, core.confidence)


@pytest.mark.parametrize(
    ("terms", "days"),
    [
        ("Terms: Net 30", 30),
        ("Terms: 2/10, net 45", 45),
        ("Please pay within 14 days.", 14),
        ("Zahlbar innerhalb 30 Tagen netto, 3% Skonto innerhalb 10 Tagen", 30),
        ("14 Tage 2% Skonto 60 Tage netto", 60),
        ("2% discount if paid within 10 days", None),
        ("Paiement à 30 jours fin de mois", None),
        ("Payable within 30 days of receipt", None),
        ("Goods may be exchanged within 28 days", None),
        ("Payment: half within 10 days, the rest due in 60 days", None),
        ("Weight net 30", None),
    ],
)
def test_only_a_period_that_counts_from_the_invoice_is_the_time_to_pay(terms, days):
    assert fields(foot=terms)["payment_days"] == days


def test_a_printed_due_date_needs_none_worked_out():
    found = fields(foot="Due date: 2026-04-15\nTerms: 30 days net")
    assert (found["due_date"], found["due_date_from_terms"]) == ("2026-04-15", None)


@pytest.mark.parametrize(
    ("summary", "expected"),
    [
        ("VAT 20% on 60.00    12.00\nVAT 5% on 40.00    2.00", [("20", "60.00", "12.00"), ("5", "40.00", "2.00")]),
        ("VAT 20%    12.00\nVAT 5%    2.00", [("20", None, "12.00"), ("5", None, "2.00")]),
        ("VAT 20% on 60.00    12.00", []),
    ],
)
def test_taxes_by_rate_add_up_to_the_tax_or_are_left_out(summary, expected):
    found = fields(TWO_RATES.format(summary))
    assert taxes(found) == expected
    assert [line["tax_rate"] for line in found["lines"]] == (["20", "5"] if expected else [None, None])


def test_two_taxes_on_the_same_goods_give_no_line_a_rate():
    found = fields(ONE_RATE.replace("VAT 20%", "CGST 10%   10.00\nSGST 10%   10.00\nTotal tax"))
    assert taxes(found) == [("10", "100.00", "10.00")] * 2
    assert [line["tax_rate"] for line in found["lines"]] == [None, None]


def test_a_discount_that_fits_the_tax_is_not_its_rate():
    assert fields(ONE_RATE.replace("VAT 20%", "VAT    "), foot="\nThank you\nNext time you get 20% off")["taxes"] == []


def test_the_numbers_of_the_rows_are_no_item_codes():
    body = ONE_RATE.replace("Item code", "Item no  ").replace("HM-20", "1    ").replace("SW-31", "2    ")
    assert [line["item_code"] for line in fields(body)["lines"]] == [None, None]


def test_a_caption_above_the_table_heads_no_column():
    body = "Reference   Carrier   Route\n" + ONE_RATE.replace("Item code", "Shelf    ")
    assert [line["item_code"] for line in fields(body)["lines"]] == [None, None]


def test_a_delivery_address_is_not_the_buyers():
    delivery = "Ship to:\nBirch Cafe Ltd\n2 Dock Lane\nHull HU1 2AA"
    assert fields(buyer=delivery)["buyer_address"] is None
    assert fields(buyer=f"{delivery}\n\n{BUYER}")["buyer_address"] == "9 Quay Street, Bristol BS1 5TY"


def test_a_letterhead_without_an_address_does_not_take_the_buyers():
    page = printed(
        (5, (10, "Alder Tools Ltd")),
        (7, (10, "Birch Cafe Ltd")),
        (9, (10, "9 Quay Street")),
        (11, (10, "Bristol BS1 5TY")),
    )
    names = {"seller_name": "Alder Tools Ltd", "buyer_name": "Birch Cafe Ltd"}
    found = extract(page, load_schema("invoice"), None, None, Hints(fixed=names)).fields
    assert (found["seller_address"], found["buyer_address"]) == (None, "9 Quay Street, Bristol BS1 5TY")


@pytest.mark.parametrize(
    ("title", "foot", "cited"),
    [
        ("CREDIT NOTE", "Original invoice no: A-0950", "A-0950"),
        ("CREDIT NOTE", "Original invoice no: A-0950\nOriginal invoice no: A-0951", None),
        ("CREDIT NOTE", "", None),
        ("INVOICE", "Previous invoice no: A-0950", None),
    ],
)
def test_a_credit_note_cites_one_invoice(title, foot, cited):
    reading = read(text(foot=foot, title=title), fixed={"invoice_number": "A-1001"})
    assert reading.fields["cited_invoice_number"] == cited


def test_extras_follow_a_correction_and_a_persons_own_stay():
    document, schema = from_text(text(foot="Terms: 30 days net")), load_schema("invoice")
    typed = {
        "issue_date": "2026-03-01",
        "buyer_name": "Cedar Ltd",
        "seller_address": "PO Box 7",
        "lines.0.item_code": "X",
    }
    corrected, fixed = correct(document, schema, extract(document, schema, None, None), typed, Hints())
    for reading in (corrected, extract(document, schema, None, None, Hints(fixed=fixed))):
        found = reading.fields
        assert (found["due_date_from_terms"], found["buyer_address"]) == ("2026-03-31", None)
        assert (found["seller_address"], reading.evidence["seller_address"]["by"]) == ("PO Box 7", ["person"])
        assert [line["item_code"] for line in found["lines"]] == ["X", "SW-31"]
        assert "buyer_address" not in reading.evidence


def test_an_extra_is_explained():
    shown = explain(from_text(text()), load_schema("invoice"), None, Hints())["fields"]
    assert (shown["buyer_tax_id"]["value"], shown["buyer_tax_id"]["by"]) == ("GB434031494", ["labels"])
    assert shown["payment_reference"]["value"] is None


def test_the_columns_that_there_were_keep_their_places():
    names = [column.name for column in load_schema("invoice").columns]
    assert names[13:17] == ["amount_due", "lines", "signed_total", "due_date_from_terms"]


@pytest.mark.parametrize(
    ("head", "tax", "expected"),
    [
        ("Receipt no: 00417\n14/03/2026 13:05", "VAT 20% included  2.00", ("00417", "13:05:00", "2.00")),
        ("Open 08:00 - 18:00\n14/03/2026", "VAT  1.70", (None, None, None)),
    ],
)
def test_a_receipt_gives_its_number_its_time_and_a_tax_that_is_borne_out(head, tax, expected):
    found = read(RECEIPT.format(head, tax), "receipt").fields
    assert (found["receipt_number"], found["time"], found["tax_total"]) == expected


class Visit(BaseModel):
    day: Annotated[date, Labels("date")]
    badge: Annotated[Identifier | None, Extra(), Labels("badge")] = Field(None, pattern="^B")


@pytest.mark.parametrize(("badge", "expected"), [("B-17", "B-17"), ("C-17", None)])
def test_an_extra_that_the_schema_refuses_is_left_empty(badge, expected):
    reading = read(f"Date: 2026-03-14\nBadge: {badge}", Visit, fixed={"day": "2026-03-14"})
    assert (reading.fields["badge"], reading.problems) == (expected, [])


def test_an_extra_can_be_neither_required_nor_in_the_key():
    class Required(BaseModel):
        badge: Annotated[str, Extra()]

    class Keyed(Visit):
        key: ClassVar = Key("badge")

    for model, message in ((Required, "have a default"), (Keyed, "cannot be an Extra")):
        with pytest.raises(SchemaError, match=message):
            load_schema(model)
