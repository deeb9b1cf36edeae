"""Checks on what a record's own values say: signs, products, rates, dates and check digits."""

import pytest

from pipeline.extract import Hints, correct
from pipeline.read import from_text
from pipeline.schema import load_schema
from tests.support.invoices import SUMS, invoice
from tests.support.reading import codes, read


def with_extra(line, total):
    return invoice(sums=f"Net total        £200.00\n{line}\nVAT 20%        £40.00\nInvoice total        £{total}")


@pytest.mark.parametrize(
    ("line", "right", "wrong"),
    [
        ("Shipping        £10.00", "250.00", "230.00"),
        ("Discount        £10.00", "230.00", "250.00"),
        ("Rabatt        -£10.00", "230.00", "250.00"),
        ("Shipping        -£10.00", "230.00", "250.00"),
    ],
)
def test_an_adjustment_has_the_sign_that_its_caption_gives(line, right, wrong):
    assert ("total", "sum_fails") not in codes(read(with_extra(line, right)))
    assert ("total", "sum_fails") in codes(read(with_extra(line, wrong)))


def test_a_number_is_not_both_the_tax_and_its_adjustment():
    sums = "Subtotal        £200.00\nVAT charged        £0.00\nTotal        £200.00"
    assert read(invoice(sums=sums, note="Reverse charge VAT at 20%: £40.00")).fields["tax_total"] == "0.00"


def test_the_amount_beside_a_zero_rate_is_not_the_tax():
    reading = read(invoice(sums="Subtotal        £200.00\nVAT @ 0% on 200.00\nTotal        £200.00"))
    assert (reading.fields["tax_total"], reading.fields["total"]) == (None, "200.00")


def with_row(quantity, price, name="Desk lamp"):
    return invoice(rows=f"{name:24}{quantity:>8}{price:>13}     80.00\n{'Labour, day':31}1       120.00    120.00")


@pytest.mark.parametrize(("quantity", "price"), [("3", "40.00"), ("20", "40.00"), ("2", "50.00")])
def test_a_row_must_multiply(quantity, price):
    assert ("lines", "product_fails") in codes(read(with_row(quantity, price)))


@pytest.mark.parametrize(
    ("quantity", "price", "name"),
    [
        ("2", "50.00", "Lamp, 20% off"),
        ("2", "10.00", "Lamp hire, 4 days"),
        ("200", "40.00", "Screws, per 100"),
        ("2", "48.00", "Lamp"),
    ],
)
def test_a_row_may_depart_by_what_is_printed(quantity, price, name):
    reading = read(with_row(quantity, price, name))
    assert reading.fields["lines"][0]["unit_price"] == price
    assert ("lines", "product_fails") not in codes(reading)


def test_a_price_in_pence_is_given_in_pounds():
    reading = read(with_row("320", "25.00p"))
    assert [line["unit_price"] for line in reading.fields["lines"]] == ["0.2500", "120.00"]
    assert ("lines", "product_fails") not in codes(reading)


@pytest.mark.parametrize(("tax", "fails"), [(40, False), (24, False), (30, True)])
def test_a_tax_is_its_rate_of_all_rows_or_of_some(tax, fails):
    sums = SUMS.replace("£40", f"£{tax}").replace("£240", f"£{200 + tax}")
    assert (("tax_total", "rate_fails") in codes(read(invoice(sums=sums)))) == fails


@pytest.mark.parametrize(("total", "fails"), [(200, False), (240, True)])
def test_a_record_without_a_tax_adds_up_without_one(total, fails):
    reading = read(invoice(sums=f"Net total        £200.00\nInvoice total        £{total}.00"))
    assert reading.fields["tax_total"] is None
    assert (("tax_total", "sum_fails") in codes(reading)) == fails


def test_what_is_due_differs_from_the_total_only_by_printed_amounts():
    due = "\nAmount due                                      £165.00"
    assert ("amount_due", "difference_unexplained") in codes(read(invoice(sums=SUMS + due)))
    voucher = "\nGift voucher                                     £75.00"
    assert ("amount_due", "difference_unexplained") not in codes(read(invoice(sums=SUMS + voucher + due)))


def test_a_discount_for_paying_early_gives_neither_the_amount_nor_the_date():
    fields = read(invoice(note="Pay by 20 March 2026 less 2.5%, amount due £234.00")).fields
    assert (fields["amount_due"], fields["due_date"]) == (None, "2026-04-12")


@pytest.mark.parametrize("due", ["12 April 2025", "12 April 2036"])
def test_a_due_date_follows_the_issue_date(due):
    assert ("due_date", "due_date_does_not_follow") in codes(read(invoice(due=due)))


@pytest.mark.parametrize("year", [1926, 2092])
def test_a_date_must_be_plausible(year):
    reading = read(invoice(date=f"13 March {year}", due=f"12 April {year}"))
    assert ("issue_date", "implausible_date") in codes(reading)


def test_correcting_either_date_settles_their_order():
    text = invoice(date="13 May 2026")
    typed = {"issue_date": "2026-03-13"}
    reading, _ = correct(from_text(text), load_schema("invoice"), read(text), typed, Hints())
    assert ("due_date", "due_date_does_not_follow") not in codes(reading)


def test_an_account_with_a_wrong_check_digit_waits_for_a_person():
    text = invoice(iban="GB12 LKMR 9900 1041 8273 65")
    assert ("iban", "check_digit") in codes(read(text))
    confirmed = read(text, fixed={"iban": "GB12LKMR99001041827365"})
    assert ("iban", "check_digit") not in codes(confirmed)
    assert [warning["code"] for warning in confirmed.warnings] == ["check_digit"]


@pytest.mark.parametrize("total", ["ÖSSZESEN: 10 160 Ft", "Total      10 160 Ft", "Total      10\u00a0160 Ft"])
def test_forints_have_spaces_between_their_thousands(total):
    fields = read(
        f"Sarki Bolt Kft.\n2026.03.04. 12:10\nKenyér     2 160 Ft\nSajt       8 000 Ft\n{total}", "receipt"
    ).fields
    assert (fields["total"], fields["currency"]) == ("10160", "HUF")


def test_a_framed_title_is_no_part_of_the_address():
    text = "BIRCHGATE HARDWARE\n2210 Millpond Road\nDuluth, MN 55803\n\n*** RETURN ***\nTOTAL     -$81.00\n06/22/2026"
    assert read(text, "receipt").fields["address"] == "2210 Millpond Road Duluth, MN 55803"


def test_of_two_tax_numbers_the_one_for_the_tax_is_taken():
    text = "Dodavatel:\nČerpadla Jestřábí a.s.\nSkladová 410, 301 00 Plzeň\nDIČ: CZ27481930\nDIČ pro DPH: CZ699007315"
    assert read(text).fields["seller_tax_id"] == "CZ699007315"
