"""An ordinary invoice as text, of which a test changes one part."""

IBAN, OTHER_IBAN = "GB11 LKMR 9900 1041 8273 65", "GB69 NWBR 9900 5573 0192 84"
ROWS = """\
Desk lamp                      2        40.00     80.00
Labour, day                    1       120.00    120.00"""
SUMS = """\
Net total                                       £200.00
VAT 20%                                          £40.00
Invoice total                                   £240.00"""


def invoice(
    number=1, *, title="INVOICE", date="13 March 2026", due="12 April 2026", rows=ROWS, sums=SUMS, note="", iban=IBAN
):
    return f"""\
Larkmoor Office Supplies Ltd
14 Tannery Wharf
Leeds LS10 9ZX
VAT number: GB999000103

{title}

Invoice number: LK-51{number:02}
Invoice date: {date}
Due date: {due}

Bill to:
Quillfern Studio Ltd
8 Ropewalk Yard
Bristol BS1 9ZQ

Description             Quantity   Unit price    Amount
{rows}

{sums}

{note}

Please pay by bank transfer.
IBAN: {iban}
"""
