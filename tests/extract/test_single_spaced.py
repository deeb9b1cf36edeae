"""Invoices whose columns are one space apart, as in text copied from a PDF."""

from decimal import Decimal

import pytest

from tests.support.reading import Stubborn, codes, read

HEAD = "Alder Ltd\n\nINVOICE\nInvoice no: A-17\nInvoice date: 19 March 2026\n\n"


def invoice(rows, total, head=HEAD):
    return read(f"{head}{rows}\n\nTotal EUR {total}\n")


def rows(reading):
    return ["|".join(str(cell or "") for cell in list(row.values())[:4]) for row in reading.fields["lines"]]


TABLES = {
    "a quantity before a price of three digits, and spaces for thousands": (
        "Linen panel 3 587,30 1 761,90\nSteel hinge 3 175,00 525,00\nLinen handle 10 mm 2 549,87 1 099,74",
        "3 386,64",
        ["Linen panel|3|587.30|1761.90", "Steel hinge|3|175.00|525.00", "Linen handle 10 mm|2|549.87|1099.74"],
    ),
    "a position and a quantity first, and a size before the price": (
        "1 5 Glass handle 7x40 430.49 2'152.45\n2 1 Oak washer 51 mm 89.35 89.35",
        "2'241.80",
        ["Glass handle 7x40|5|430.49|2152.45", "Oak washer 51 mm|1|89.35|89.35"],
    ),
    "a lone row that opens with its quantity": (
        "2 Oak washer 67 mm 200,00 400,00",
        "400,00",
        ["Oak washer 67 mm|2|200.00|400.00"],
    ),
    "a size that equals the quantity": (
        "2 Oak washer 2 mm 20.00 40.00\n3 Cork tray 10.00 30.00",
        "70.00",
        ["Oak washer 2 mm|2|20.00|40.00", "Cork tray|3|10.00|30.00"],
    ),
    "positions": (
        "1 Oak handle 1 28,80 28,80\n2 Oak panel 2x40 1 309,65 309,65\n3 Copper tray 2 10,00 20,00",
        "358,45",
        ["Oak handle|1|28.80|28.80", "Oak panel 2x40|1|309.65|309.65", "Copper tray|2|10.00|20.00"],
    ),
    "a lone position": ("1 Linen sleeve 1 135,00 135,00", "135,00", ["Linen sleeve|1|135.00|135.00"]),
    "numbers that are no positions": (
        "1 year of support 2 50.00 100.00\n500 screws 1 6.50 6.50",
        "106.50",
        ["1 year of support|2|50.00|100.00", "500 screws|1|6.50|6.50"],
    ),
    "units, currencies and rates": (
        "Cable 2.5 mm 4 pcs 150,00 € 19% 600,00 €\nFitting 1,5 h 1 000,00 € 19% 1 500,00 €",
        "2 100,00",
        ["Cable 2.5 mm|4|150.00|600.00", "Fitting|1.5|1000.00|1500.00"],
    ),
    "negative quantities": (
        "-2 Glass handle 38 mm 491.86 -983.72\n-1 Cork hinge 155.00 -155.00",
        "-1,138.72",
        ["Glass handle 38 mm|-2|491.86|-983.72", "Cork hinge|-1|155.00|-155.00"],
    ),
    "a rebate's rate": (
        "3 Steel handle 60 mm 200.00 600.00\nLoyalty rebate 10% -60.00",
        "540.00",
        ["Steel handle 60 mm|3|200.00|600.00", "Loyalty rebate|||-60.00"],
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_row_is_cut_where_it_multiplies(name):
    text, total, expected = TABLES[name]
    reading = invoice(text, total)
    assert rows(reading) == expected
    assert [code for field, code in codes(reading) if field == "lines"] == []


def test_a_price_that_is_printed_again_as_the_amount_keeps_its_thousands():
    reading = invoice("Design 1 500,00 1 500,00\nPrinting 1 200,00 1 200,00", "2 700,00")
    assert [Decimal(row["amount"]) for row in reading.fields["lines"]] == [1500, 1200]


def test_a_row_that_does_not_multiply_among_those_that_do_waits():
    reading = invoice("2 Oak tray 10.00 20.00\n3 Cork tray 10.00 37.00\n4 Glass tray 10.00 40.00", "97.00")
    assert rows(reading)[1] == "Cork tray|3|10.00|37.00"
    assert ("lines", "product_fails") in codes(reading)


def test_a_row_with_a_figure_that_no_field_took_waits():
    assert ("lines", "row_unread") in codes(invoice("3 Oak tray 11.00 29.70\n2 Cork tray 21.00 37.80", "67.50"))


def test_the_postcodes_of_two_addresses_start_no_table():
    head = (
        "Alder Ltd                     Birch Ltd\nElm Road                      Oak Road\n"
        "40482 Lumibury                88135 Bramotron\n\nINVOICE\n"
        "                              Customer no:      99444\n"
        "                              Invoice date:     19 March 2026\n\n"
    )
    text = "Oak tray              5      573,05             2.865,25\n"
    text += "Linen handle          1      165,00               165,00"
    assert rows(invoice(text, "3.030,25", head)) == ["Oak tray|5|573.05|2865.25", "Linen handle|1|165.00|165.00"]


def test_an_empty_list_beside_a_line_that_multiplies_waits():
    reading = read(f"{HEAD}Total EUR 75.00\n\nOak tray 2 10.00 20.00\n", model=Stubborn(lines=[]))
    assert not reading.fields["lines"] or rows(reading) == ["Oak tray|2|10.00|20.00"]
    assert "lines" in dict(codes(reading))
