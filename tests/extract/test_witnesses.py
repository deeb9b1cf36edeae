"""Labels, sums and parties, with no model unless one is given."""

from textwrap import dedent

import pytest

from pipeline.extract import extract
from pipeline.schema import load_schema
from tests.support.reading import Stubborn, case, codes, messages, printed, read

HEAD = "Alder Works Ltd\nBill to: Birch Cafe Ltd\nInvoice no: A-17\nInvoice date: 19 March 2026\n\n"
ROWS = """\
Item          Qty    Price    Amount
Chairs          2    40.00     80.00
Table           1   120.00    120.00

"""


def totals(text, rows=ROWS):
    reading = read(HEAD + rows + text)
    assert reading.problems == []
    return [reading.fields[name] for name in ("net_total", "tax_total", "total")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Subtotal  200.00\nVAT 7%  5.60\nVAT 19%  22.80\nTotal  228.40", ["200.00", "28.40", "228.40"]),
        ("Subtotal  200.00\nShipping  9.00\nTax 10%  20.00\nTotal  229.00", ["200.00", "20.00", "229.00"]),
        ("Discount  20.00\nNet total  180.00\nVAT 20%  36.00\nTotal  216.00", ["180.00", "36.00", "216.00"]),
        ("Subtotal  200.00\nVAT 8.1%  16.22\nRounding  -0.02\nTotal  216.20", ["200.00", "16.22", "216.20"]),
        ("Total incl. VAT  200.00\nNet  166.67\nVAT 20%  33.33", ["166.67", "33.33", "200.00"]),
        (
            "Net  200.00\nVAT 20%  40.00\nTotal  240.00\nDeposit  100.00\nAmount due  140.00",
            ["200.00", "40.00", "240.00"],
        ),
        ("Subtotal  200.00\nSales tax 5%  10.00\nBalance due  210.00", ["200.00", "10.00", "210.00"]),
        ("Total  200.00\nVAT 20%  40.00\nYhteensä  240.00", ["200.00", "40.00", "240.00"]),
        ("VAT 0%  0.00\nTotal  200.00", ["200.00", "0.00", "200.00"]),
    ],
    ids=[
        "rates",
        "shipping",
        "discount",
        "rounding",
        "tax-included",
        "prepaid",
        "only-a-balance",
        "unknown-caption",
        "no-tax",
    ],
)
def test_sums_find_the_totals(text, expected):
    assert totals(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sub Total  200.00\nCGST9 (9%)  18.00\nSGST9 (9%)  18.00\nTotal  236.00", ["200.00", "36.00", "236.00"]),
        (
            "Subtotaal  200.00\n9% btw over 80.00  7.20\n21% btw over 120.00  25.20\nTotaal  232.40",
            ["200.00", "32.40", "232.40"],
        ),
        (
            "Base imponible  200.00\nIVA 21%  42.00\nRetención IRPF  -30.00\nTotal  212.00",
            ["200.00", "42.00", "212.00"],
        ),
    ],
    ids=["equal-parts", "parts-with-their-bases", "withholding"],
)
def test_taxes_in_parts_and_withheld(text, expected):
    assert totals(text) == expected


def test_a_discount_never_becomes_the_tax():
    assert read(HEAD + ROWS + "Subtotal  200.00\nSPRING10  -20.00\nTotal  180.00").fields["tax_total"] is None


def test_an_earlier_balance_is_no_part_of_the_total():
    fields = read(HEAD + "Balance forward  62.10\nTotal new charges  87.40\nAmount due  149.50").fields
    assert (fields["total"], fields["amount_due"]) == ("87.40", "149.50")


def test_a_cited_invoice_does_not_give_its_number_and_date_to_a_credit_note():
    text = "Alder SARL\nAvoir n° AV-4\nDate : 26/03/2026\nAnnule la facture n° FA-31 du 14/02/2026\nTotal TTC 5,00 €"
    fields = read(text).fields
    assert (fields["invoice_number"], fields["issue_date"]) == ("AV-4", "2026-03-26")


def test_two_rows_that_add_up_are_not_net_and_tax():
    assert totals("Total  200.00") == [None, None, "200.00"]


def test_the_last_number_under_a_heading_is_the_total():
    summary = (
        "Net amount   VAT amount   Gross total\n"
        "     80.00         5.60         85.60\n"
        "    120.00        22.80        142.80\n"
        "    200.00        28.40        228.40"
    )
    assert totals(summary) == ["200.00", "28.40", "228.40"]


def test_totals_that_do_not_add_up_are_queued_with_the_figures():
    reading = read(HEAD + ROWS + "Net total  200.00\nTotal VAT  40.00\nInvoice total  420.00")
    assert "net_total 200.00 + tax_total 40.00 is 240.00, but total is 420.00" in messages(reading)


def test_a_missing_row_is_noticed():
    reading = read(HEAD + ROWS + "Net total  260.00\nVAT 20%  52.00\nInvoice total  312.00")
    assert "lines.amount comes to 200.00" in messages(reading)


@pytest.mark.parametrize(
    ("number", "issued", "due", "total"),
    [
        ("Rechnungsnummer", "Rechnungsdatum", "Zahlbar bis", "Gesamtbetrag"),
        ("N° de facture", "Date de facture", "Échéance", "Total TTC"),
        ("Número de factura", "Fecha de emisión", "Vencimiento", "Importe total"),
        ("Fattura n.", "Data fattura", "Scadenza", "Totale fattura"),
        ("Factuurnummer", "Factuurdatum", "Vervaldatum", "Totaal incl. btw"),
        ("Fatura nº", "Data de emissão", "Data de vencimento", "Total da fatura"),
    ],
)
def test_captions_in_each_language(number, issued, due, total):
    fields = read(f"Alder GmbH\n{due}: 30.04.2026\n{issued}: 19.03.2026\n{number}: 0042\n{total}: 1.250,00 €").fields
    assert [fields[name] for name in ("invoice_number", "issue_date", "due_date", "total")] == [
        "0042", "2026-03-19", "2026-04-30", "1250.00",
    ]  # fmt: skip


def test_captions_above_their_values():
    fields = read(
        "Alder Ltd\n\nOrder no     Invoice no     Date\nPO-881       77120          19 Mar 2026\n\nTotal  5.00"
    ).fields
    assert (fields["order_number"], fields["invoice_number"], fields["issue_date"]) == ("PO-881", "77120", "2026-03-19")


def test_a_caption_split_over_cells_and_a_code_in_brackets():
    fields = read("Alder GmbH\nHandelsrechnung (380)   Nr. E77   vom   19.03.2026\nGesamtbetrag 5,00 €").fields
    assert (fields["invoice_number"], fields["issue_date"]) == ("E77", "2026-03-19")


def test_a_date_that_is_ruled_out_is_not_taken_even_from_a_confident_model():
    text = "Alder Ltd\nBill to: Birch Ltd\nInvoice no: 7\nOrder date: 19 March 2026\nTotal  5.00"
    assert ("issue_date", "missing") in codes(read(text, model=Stubborn(issue_date="19 March 2026")))


def test_a_letters_dateline_is_its_date():
    text = "Alder GmbH\nMünchen, den 01.11.2024\nRechnungsnummer: 7\nGesamtbetrag 5,00 €\nLieferung am 30.10.2024"
    reading = read(text)
    assert (reading.fields["issue_date"], "issue_date" in messages(reading)) == ("2024-11-01", False)


def test_an_ambiguous_date_names_its_cause_and_a_locale_settles_it():
    text = "Alder Ltd\nBill to: Birch Ltd\nInvoice no: 7\nInvoice date: 03/04/2026\nTotal  5.00"
    assert ("issue_date", "ambiguous") in codes(read(text, model=Stubborn(issue_date="2026-03-04")))
    assert read(text, locale="en_GB").fields["issue_date"] == "2026-04-03"


def test_a_day_first_date_elsewhere_casts_doubt_on_an_american_reading():
    text = "Printed 23.06.23\nAlder Inc.\nDayton, OH 45402\nInvoice no: 7\nInvoice date: 11/5/23\nTotal  $5.00"
    assert ("issue_date", "ambiguous") in codes(read(text))


LETTER = """
    Birch Cafe Ltd
    4 Mill Lane
    York YO1 7HH

    Invoice no: 7
    Invoice date: 19 March 2026
    Total  £5.00
"""


def test_a_lone_address_is_not_taken_for_the_seller():
    assert ("seller_name", "only_guessed") in codes(read(LETTER))


def test_the_seller_is_found_in_the_footer_and_the_buyer_in_the_window():
    fields = read(LETTER + "\n    Alder Works Ltd - 9 Quay Road - Leeds LS1 4AP\n    www.alderworks.example").fields
    assert (fields["seller_name"], fields["buyer_name"]) == ("Alder Works Ltd", "Birch Cafe Ltd")


def test_a_model_cannot_give_the_buyer_or_our_own_name_as_the_seller():
    model = Stubborn(seller_name="Birch Cafe Ltd")
    assert read("Bill to: " + LETTER.strip(), model=model).fields["seller_name"] is None
    assert read(LETTER, model=model, own=["Birch Cafe"]).fields["seller_name"] is None


def test_in_a_list_of_captions_the_next_caption_is_no_name():
    text = (
        "Alder Ltd\nInvoice date           19 March 2026\nBill to                Birch Cafe\nCurrency               EUR"
    )
    assert read(text).fields["buyer_name"] == "Birch Cafe"


def test_rows_typed_out_of_line_are_read_in_order():
    rows = "Description   Quantity   Unit price   Amount\nCopy paper  2   50.00      100.00\nTotal  100.00"
    line = {"description": "Copy paper", "quantity": "2", "unit_price": "50.00", "amount": "100.00"}
    assert read(HEAD + rows).fields["lines"] == [line | {"item_code": None, "tax_rate": None}]


def test_the_buyers_tax_number_and_debited_account_are_not_the_sellers():
    text = """
        Alder GmbH
        Rechnung an: Birch GmbH
        USt-IdNr: DE136695976

        Rechnungsnummer: 7
        Rechnungsdatum: 19.03.2026
        Gesamtbetrag  5,00 €
        Der Betrag wird abgebucht von:
        IBAN DE02 1203 0000 0000 2020 51
    """
    fields = read(text).fields
    assert (fields["seller_tax_id"], fields["iban"]) == (None, None)


def test_a_credit_note_has_a_negative_signed_total_however_it_is_printed():
    fields = read(HEAD.replace("Invoice no", "Credit note no") + "Total  5.00").fields
    assert (fields["document_type"], fields["total"], fields["signed_total"]) == ("credit_note", "5.00", "-5.00")


def test_each_value_keeps_its_place_and_witnesses():
    seen = read(case("table-over-page-break")).evidence
    assert (seen["total"]["page"], seen["total"]["text"], seen["total"]["by"]) == (2, "360.00", ["labels", "sums"])
    assert seen["lines.0.amount"]["page"] == 1
    assert seen["lines.0.amount"]["box"][1] < seen["lines.1.amount"]["box"][1]


TILL = """\
GOLDEN LEAF
CO. (M) SDN BHD
(99812-K)
NO 4, JALAN MAWAR 2,
81100 JOHOR BAHRU
TEL: 07-3500000
19/03/2026 12:40
"""


def test_a_receipt_takes_the_rounded_total_and_its_wrapped_name():
    reading = read(TILL + "TOTAL  60.31\nROUNDING  -0.01\nRM  60.30\nCASH  70.30\nCHANGE  10.00", "receipt")
    assert reading.problems == []
    assert reading.fields == {
        "merchant": "GOLDEN LEAF CO. (M) SDN BHD",
        "date": "2026-03-19",
        "address": "NO 4, JALAN MAWAR 2, 81100 JOHOR BAHRU",
        "total": "60.30",
        "currency": "MYR",
        "receipt_number": None,
        "time": "12:40:00",
        "tax_total": None,
    }


def test_a_total_that_cash_and_change_do_not_bear_out_is_doubted():
    assert ("total", "unproved_amount") in codes(read(TILL + "TOTAL  68.30\nCASH  70.30\nCHANGE  10.00", "receipt"))


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("Total  54.00\nTip  9.00\nAmount charged  63.00", "63.00"),
        ("TOTAL  12.00\nCard savings  -1.50\nTO PAY  10.50", "10.50"),
        ("Net total  15.00\nVAT 20%  3.00\nPaid  18.00", "18.00"),
    ],
)
def test_a_receipts_total_is_what_was_paid(text, total):
    assert read(TILL + text, "receipt").fields["total"] == total


def test_a_difference_of_two_amounts_is_no_total():
    text = "SUB TOTAL  100.00\nSERVICE  10.00\nGST 6%  6.60\nNET TOTAL  116.60\nSR GST 6%  110.00"
    assert read(TILL + text, "receipt").fields["total"] == "116.60"


def test_a_department_gives_way_to_its_company():
    text = """
        Alder Works Ltd
        Invoice no: A-17
        Invoice date: 19 March 2026
        Customer name: Birch Holdings Inc

        Bill to:
        Birch Finance

        Total  5.00

        Remit to:
        Alder Billing
    """
    fields = read(text).fields
    assert (fields["seller_name"], fields["buyer_name"]) == ("Alder Works Ltd", "Birch Holdings Inc")


def test_a_dash_ends_a_name_only_before_an_address():
    names = [
        read(f"From: {line}\n{HEAD[16:]}Total  5.00").fields["seller_name"]
        for line in ("Oak - Fine Tables", "Oak - 9 Quay")
    ]
    assert names == ["Oak - Fine Tables", "Oak"]


def test_no_line_below_the_street_is_the_buyer():
    text = "Alder Works Ltd\n\nBill to\n12 Long Lane\nRear Entrance\nYork YO1 7HH\n\nTotal  5.00"
    assert read(text).fields["buyer_name"] is None


def test_a_delivery_address_is_not_the_seller_by_elimination():
    text = """
        Factuuradres              Afleveradres
        Birch Cafe                Jan Smit
        Kade 4                    Dijk 9
        3511 AB Utrecht           3512 CD Utrecht

        Factuurdatum: 19-03-2026
        Totaal  5,00
    """
    assert read(text).fields["seller_name"] is None


def test_a_return_address_above_the_window_does_not_hide_the_buyer():
    text = "Alder GmbH · Kai 9 · 20457 Hamburg\nLea Brandt\nLindenweg 3\n04109 Leipzig\n\n" + "\n" * 9 + "Summe  5,00"
    fields = read(text).fields
    assert (fields["seller_name"], fields["buyer_name"]) == ("Alder GmbH", "Lea Brandt")


def test_a_seller_printed_beside_the_rows_is_found():
    text = """
        Bill to: Birch Cafe
        Invoice date: 19 March 2026
                             Item       Qty    Price    Amount
                             Chairs       2    40.00     80.00
        Alder Joinery        Table        1   120.00    120.00
        9 Quay Road          Lamp         1    10.00     10.00
        Leeds LS1 4AP        Rug          1    20.00     20.00
        +44 113 496 0000                       Total    230.00
    """
    assert read(text).fields["seller_name"] == "Alder Joinery"


def test_the_clerk_who_sold_it_is_not_the_shop():
    text = "OAK STORES\n9 Quay Road\nLeeds LS1 4AP\nDate: 19/03/2026\nSold by: Sam Reed\nTotal  5.00"
    assert read(text, "receipt").fields["merchant"] == "OAK STORES"


def test_a_caption_may_follow_its_date_at_the_end_of_a_sentence():
    text = "Alder GmbH\nRechnungsdatum: 18.03.2026\nGesamtbetrag  5,00 €\nDer Betrag ist am 01.04.2026 fällig."
    assert read(text).fields["due_date"] == "2026-04-01"


def test_a_rounding_under_its_heading_closes_the_sum():
    text = "Exkl. moms    Moms     Öresavr    Att betala\n    200.00    50.40      -0.40        250.00"
    reading = read(HEAD + ROWS + text, model=Stubborn(total="250.00"))
    assert (reading.fields["total"], reading.problems) == ("250.00", [])


def test_what_is_left_of_a_settlement_is_not_accepted_as_its_total():
    text = """
                          Netto      USt 19 %      Brutto
        Stromkosten    1.000,00        190,00    1.190,00
        Zahlungen       -907,56       -172,44   -1.080,00
        Nachzahlung       92,44         17,56      110,00

        Ihr neuer Abschlag:
        Fälligkeit    Nettobetrag    Umsatzsteuer    Gesamtbetrag
        15.04.2026          84,03           15,97          100,00
    """
    assert ("total", "close_rival") in codes(read(HEAD + dedent(text)))


def test_an_included_tax_in_brackets_is_not_negative():
    reading = read(HEAD + "Total  220.00\nTotal tax  (35.13)")
    assert (reading.fields["tax_total"], reading.problems) == ("35.13", [])


def test_a_lone_digit_under_a_title_is_not_the_number():
    assert read("Alder Works Ltd\n\nInvoice\n1\n\nDate: 19 March 2026\nTotal  5.00").fields["invoice_number"] is None


def test_in_a_row_of_boxes_a_value_belongs_to_the_caption_on_its_left():
    heads = [(0, "Alder Works Ltd")], [(0, "Freight"), (30, "Insurance"), (60, "Invoice total")]
    page = printed((5, *heads[0]), (20, *heads[1]), (21.2, (26, "0.00"), (56.5, "0.00"), (90, "67.60")))
    assert extract(page, load_schema("invoice"), None, None).fields["total"] == "67.60"


@pytest.mark.parametrize(
    "terms",
    [
        "Zahlbar bis 28.03.2026 mit 2% Skonto\nZahlbar bis 17.04.2026 netto, 3% Skonto sofort",
        "Zahlbar bis 28.03.2026 mit 2 % Skonto (4,90 EUR), bis 17.04.2026 ohne Abzug.",
    ],
    ids=["discount", "one-sentence"],
)
def test_another_date_in_the_terms_is_not_the_due_date(terms):
    reading = read(HEAD + "Gesamtbetrag  5,00 €\n" + terms)
    assert (reading.fields["due_date"], reading.problems) == ("2026-04-17", [])


def test_a_period_is_no_rival_to_an_uncaptioned_date():
    reading = read("Alder GmbH\n\n24.07.2026\n\n01.06.2026 - 30.06.2026\n\nGesamtbetrag  5,00 €")
    assert (reading.fields["issue_date"], "issue_date" in messages(reading)) == ("2026-07-24", False)


@pytest.mark.parametrize(
    ("head", "number"),
    [("Invoice A-17\nSee also invoice no A-12", None), ("Invoice 17 19/03/2026", "17")],
    ids=["cited-in-a-sentence", "before-a-date"],
)
def test_what_stands_near_the_number_is_not_accepted_as_it(head, number):
    reading = read(HEAD.replace("Invoice no: A-17", head) + ROWS + "Total  200.00")
    assert (None if "invoice_number" in dict(codes(reading)) else reading.fields["invoice_number"]) == number


def test_a_count_within_a_caption_is_no_amount():
    assert totals("Subtotal  200.00\nVAT code 2 total  40.00\nTotal  240.00") == ["200.00", "40.00", "240.00"]


def test_a_tax_number_at_the_foot_of_a_long_letterhead_is_the_sellers():
    text = "Alder Cloud Ltd\nOak House\nQuay Place\nDublin 2\nIreland\nVAT number: IE6433435F\n\n"
    assert read(text + HEAD[16:] + ROWS + "Total  200.00").fields["seller_tax_id"] == "IE6433435F"


def test_a_charge_with_no_rate_is_not_the_tax():
    assert read(HEAD + ROWS + "Subtotal  200.00\nSundries  37.50\nTotal  237.50").fields["tax_total"] is None


def test_a_subtotal_of_prices_with_tax_is_not_the_net_total():
    assert totals("Subtotaal  200.00\nVerzending  4.95\nTotaal  204.95\nWaarvan 21% btw  35.57") == [
        None,
        "35.57",
        "204.95",
    ]


def test_the_amount_due_is_the_total_where_nothing_was_paid():
    text = "Subtotal  200.00\nSales tax  16.00\nShipping  15.00\nTotal due  231.00"
    assert totals(text) == ["200.00", "16.00", "231.00"]


def test_a_total_that_does_not_lead_to_the_amount_due_is_doubted():
    assert ("total", "unproved_amount") in codes(read(HEAD + ROWS + "Total  200.00\nPlease pay  950.00"))


def test_a_value_that_a_sum_contests_is_not_just_left_out():
    text = (
        "Alder Ltd\nBill to: Birch Ltd\n19 March 2026  20 March 2026\nGoods, net sum  900.00\nVAT  40.00\nTotal  200.00"
    )
    reading = read(text, model=Stubborn(issue_date="19 March 2026", net_total="900.00"))
    assert "net_total 900.00 + tax_total 40.00" in messages(reading)


def test_a_total_of_tax_is_no_row():
    reading = read(HEAD + ROWS + "Subtotal  200.00\nDiscount  -20.00\nTax Total (10%)  18.00\nTotal  198.00")
    assert (reading.fields["tax_total"], reading.problems) == ("18.00", [])


def test_a_columns_heading_is_no_title():
    rows = ROWS.replace("Item          Qty", "Item       Gutschrift")
    assert read(HEAD + rows + "Total  200.00").fields["document_type"] == "invoice"


def test_on_a_credit_note_the_invoices_number_and_date_yield():
    text = (
        "Alder Ltd\nCredit Memo\nCredit No.  CM-7\nDate  23 April 2026\nInvoice No.  A-17\nInvoice Date  19 March 2026"
    )
    reading = read(text + "\nTotal  5.00")
    assert reading.fields["invoice_number"] == "CM-7" and ("issue_date", "close_rival") in codes(reading)


def test_from_and_to_in_a_timetable_are_no_parties():
    text = "Nordair AG\n\nFlight    Date       From         To\nNA 902    21APR26    Frankfurt    London\n\nTotal  5.00"
    fields = read(text).fields
    assert (fields["seller_name"], fields["buyer_name"]) == ("Nordair AG", None)


def test_a_caption_with_no_colon_is_no_part_of_the_name():
    assert read("Verkauft von Alder EU S.à r.l.\nSumme  5,00").fields["seller_name"] == "Alder EU S.à r.l."


def test_the_buyers_address_may_follow_the_letterhead_closely():
    text = (
        "Alder Power Pty Ltd\nABN 51 824 753 556\nKim Tran\n7 Wattle St\nCarlton VIC 3053\n" + "\n" * 9 + "Total  5.00"
    )
    assert (
        read(text, model=Stubborn(seller_name="Alder Power Pty Ltd", buyer_name="Kim Tran")).fields["buyer_name"]
        == "Kim Tran"
    )


def test_a_number_is_not_cut_at_a_bracket_nor_taken_from_a_post_box():
    fields = read("Alder GmbH\nPO BOX 489\nRechnungs-Nr. 0/0(012)0051/18\nSumme  5,00").fields
    assert (fields["invoice_number"], fields["order_number"]) == ("0/0(012)0051/18", None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("R.U.T.: 76.086.428-5\nTOTAL $  297.500", ("CLP", "297500")),
        ("CUIT: 30712345671\nTotal $  1210,00", ("ARS", "1210.00")),
        ("RFC emisor: SAN010203AB1\nTotal  $ 11,600.00", ("MXN", "11600.00")),
        ("Total  $ 297.500", ("USD", "297500")),
        ("Total Incl. VAT BHD  138.050", ("BHD", "138.050")),
    ],
)
def test_the_country_tells_which_money_it_is_and_how_it_is_written(text, expected):
    fields = read(text).fields
    assert (fields["currency"], fields["total"]) == expected


@pytest.mark.parametrize(
    ("head", "address"),
    [
        ("Lot 38. 39 101 Boulevard\n47170 Puchong", "Lot 38. 39 101 Boulevard 47170 Puchong"),
        ("Autoroute Rabat Meknes\n15000 Khemisset", "Autoroute Rabat Meknes 15000 Khemisset"),
        ("9 Quay Road\nLeeds LS1 4AP\nTel: 1\nSold by: Elm Trading Ltd\n24 oak pegs", "9 Quay Road Leeds LS1 4AP"),
    ],
    ids=["many-numbers", "no-street-word", "a-name-below"],
)
def test_a_shops_address_is_read_whole(head, address):
    assert read(f"Oak Stores Ltd\n{head}\nDate: 19/03/2026\nTotal  5.00", "receipt").fields["address"] == address


def test_a_caption_counts_though_ocr_took_its_i_for_an_l():
    assert read("Alder Ltd\nlnvoice no: A-17\nTotal  5.00").evidence["invoice_number"]["by"] == ["labels"]


def test_a_caption_that_ends_its_line_in_the_senders_block_is_no_crash():
    assert read("Seller:\nAlder Works Ltd\nPhone:\nVAT no: GB980780684\nTotal  5.00").fields["seller_tax_id"]


def test_a_caption_belongs_to_the_code_before_a_date():
    reading = read("Oak Stores Ltd\nOrder No.   1000219 19/03/2026 06:20 PM\nTotal  5.00", "receipt")
    assert (reading.fields["date"], "date" in messages(reading)) == ("2026-03-19", False)


def test_a_tax_in_brackets_after_the_total_is_included_in_it():
    assert totals("Subtotal  200.00\nShipping  4.00\nTotal  204.00 (includes 34.00 VAT)") == [None, "34.00", "204.00"]


ONE_ROW = "Item      Qty    Price    Amount\nChairs      2   100.00    200.00\n"


@pytest.mark.parametrize(
    "below",
    [
        "Total                     200.00\nOutput CGST @ 9.0          18.00\n"
        "Output SGST @ 9.0          18.00\nGrand Total               236.00",
        "Total       2   100.00    200.00\nGrand Total               200.00",
    ],
    ids=["taxes", "column-totals"],
)
def test_what_follows_a_lone_row_and_its_total_is_no_row(below):
    reading = read(HEAD + ONE_ROW + below)
    assert ([line["amount"] for line in reading.fields["lines"]], reading.problems) == (["200.00"], [])


@pytest.mark.parametrize(
    ("text", "field", "expected"),
    [
        ("Solde précédent  5,00 €\nMontant à payer  10,00 €", "amount_due", "10.00"),
        ("Dit bedrag wordt afgeschreven van rekening NL91 ABNA 0417 1643 00.", "iban", None),
        ("Correction facture : FA-91", "invoice_number", None),
    ],
)
def test_what_belongs_to_another_document_or_party_is_left(text, field, expected):
    assert read("Alder SARL\nDate : 19/03/2026\nTotal TTC  5,00 €\n" + text).fields[field] == expected


def test_two_dates_under_scattered_headings_are_told_by_their_order():
    text = "Alder SARL\nDat  N°BC\n9 Quay Road  d'échéance\nTracy  24/05/2026  23/06/2026  PO007237\nTotal TTC  5,00 €"
    fields = read(text).fields
    assert (fields["issue_date"], fields["due_date"]) == ("2026-05-24", "2026-06-23")


def test_a_later_date_under_an_unknown_caption_is_not_taken_for_a_cited_documents():
    text = "Erle GmbH\nRechnung Nr. 155\nRechnungsdatum: 29.11.2023\nZu begleichen bis: 29.12.2023\nSumme 28,81 €"
    assert read(text, model=Stubborn(due_date="29.12.2023")).fields["due_date"] == "2023-12-29"


@pytest.mark.parametrize("misspelt", ["Dua date", "Date d'echnce"])
def test_a_bare_date_does_not_lose_to_a_misspelt_due_date(misspelt):
    reading = read(f"Alder Works Ltd\nInvoice no: A-17\nDate: 13/02/2026\n{misspelt}: 15/03/2026\nTotal: 120.00 EUR")
    assert reading.fields["issue_date"] == "2026-02-13"
    assert "issue_date" not in dict(codes(reading))
