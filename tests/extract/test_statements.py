import datetime as dt
from decimal import Decimal
from textwrap import dedent
from typing import ClassVar, Literal

import pytest
from pydantic import BaseModel, Field

from benchmarks.statements import PAYEES, PAYERS, statement
from pipeline import Sum
from pipeline.extract import classify
from pipeline.extract.witnesses.tables.ledger import signs
from pipeline.read import from_text
from pipeline.schema import load_schema
from tests.support.reading import Stubborn, read


class Entry(BaseModel):
    date: dt.date
    description: str
    amount: float = Field(description="Negative for money paid out")


class Plain(BaseModel):
    lines: list[Entry]


def rows(reading):
    return [f"{row['date']} {row['amount']:.2f}" for row in reading.fields["lines"]]


def codes(reading):
    return [(problem["field"], problem["code"]) for problem in reading.problems]


PROVED = {
    "letters for signs, dates without a year, and no columns": (
        """
        Kontoauszug 1/2026
        alter Kontostand vom 15.12.2025 1.200,00 H
        22.12. 22.12. Lastschrift Nr. 812 36,99 S
        Netzwerk AG EUR 36,99
        02.01. 02.01. Gehalt 1.870,70 H
        neuer Kontostand vom 14.01.2026 3.033,71 H
        """,
        ["2025-12-22 -36.99", "2026-01-02 1870.70"],
    ),
    "an amount on the line above its date": (
        """
        100,00
        Kontostand am 30.01.2026
        -60,00
        13.02.2026 Überweisung
        7,50
        15.02.2026 Gutschrift
        47,50
        Kontostand am 27.02.2026
        """,
        ["2026-02-13 -60.00", "2026-02-15 7.50"],
    ),
    "a date after the text, and balances on a later page": (
        """
        Miete 14.05.2026 -500,00€
        Wertstellung 15.05.2026
        Zinsen 31.05.2026 +6,60€
        \f
        Alter Kontostand +840,37€
        Ausgänge -500,00€
        Neuer Kontostand +346,97€
        """,
        ["2026-05-14 -500.00", "2026-05-31 6.60"],
    ),
    "an amount on a row's last line, with its sign solved by the day's balance": (
        """
        27 Feb 26 BALANCE BROUGHT FORWARD 310.00
        02 Mar 26 DD FENLIGHT
        ENERGY 45.10
        CR NORTHGARTH
        INVOICE 17 120.00 384.90
        04 Mar 26 VIS KILN
        CAFE 4.20 380.70
        04 Mar 26 BALANCE CARRIED FORWARD 380.70
        """,
        ["2026-03-02 -45.10", "2026-03-02 120.00", "2026-03-04 -4.20"],
    ),
    "sections of deposits and withdrawals, and a list of daily balances": (
        """
        March 1, 2026 through March 31, 2026
        Beginning balance $1,000.00
        Ending balance $1,175.50
        Deposits
        03/02 Payroll 500.00
        03/16 Refund 20.00
        Total deposits $520.00
        Withdrawals
        03/05 Transfer 20.00
        03/20 Rent 324.50
        Total withdrawals $344.50
        Daily balance
        03/02 1,500.00 03/16 1,500.00
        03/05 1,480.00 03/20 1,175.50
        """,
        ["2026-03-02 500.00", "2026-03-16 20.00", "2026-03-05 -20.00", "2026-03-20 -324.50"],
    ),
    "a card that prints what is owed as positive": (
        """
        Statement date Jul 10, 2026
        Previous balance $200.00
        New balance $54.25
        Minimum payment $10.00
        Jun 13 Jun 14 PAYMENT THANK YOU -$200.00
        Jun 20 Jun 22 KILN CAFE $4.25
        Jul 2 Jul 3 QUAY PARKING $50.00
        """,
        ["2026-06-13 200.00", "2026-06-20 -4.25", "2026-07-02 -50.00"],
    ),
    "a card that marks only its credits": (
        """
        Previous balance 200.00
        13 Jun 2026 Payment 200.00 CR
        20 Jun 2026 Kiln Cafe 4.25
        New balance 4.25
        """,
        ["2026-06-13 200.00", "2026-06-20 -4.25"],
    ),
    "an export, newest first, with as many decimals as it needs": (
        """
        Date        Text      Amount   Balance
        2026-03-20  Rent      -300     812.5
        2026-03-16  Refund    12.5     1112.5
        2026-03-02  Payroll   1000     1100
        """,
        ["2026-03-20 -300.00", "2026-03-16 12.50", "2026-03-02 1000.00"],
    ),
    "a number in the text that may be an amount's thousands": (
        """
        Solde précédent 3 000,00
        15/02/2026 Agence no 12 250,00
        16/02/2026 Salaire 1 551,54
        17/02/2026 Loyer -800,00
        Nouveau solde 4 001,54
        """,
        ["2026-02-15 250.00", "2026-02-16 1551.54", "2026-02-17 -800.00"],
    ),
    "balances that stand in the debit or the credit column": (
        """
        Date         Libellé              Débit      Crédit
                     Ancien solde                    100,00
        15/02/2026   Loyer               450,00
        16/02/2026   Virement                         30,00
                     Nouveau solde       320,00
        """,
        ["2026-02-15 -450.00", "2026-02-16 30.00"],
    ),
    "yen": (
        """
        2026年4月30日
        繰越残高 ¥120,000
        4月3日 家賃 80,000 40,000
        4月25日 給与 250,000 290,000
        """,
        ["2026-04-03 -80000.00", "2026-04-25 250000.00"],
    ),
    "a row that is called a balance, and one that equals the balance": (
        """
        Alter Saldo 0,00
        13.10.2026 Sparrate 40,00
        12.11.2026 Übertrag 40,00
        31.12.2026 Saldo der Abschlussposten -0,50
        31.12.2026 Neuer Saldo 79,50
        """,
        ["2026-10-13 40.00", "2026-11-12 40.00", "2026-12-31 -0.50"],
    ),
    "a summary on each page, which is no row": (
        """
        Vorheriger Saldo 10,00
        Gutschriften Datum Neuer Saldo
        Tagesgeld 100,00 24.10.2026 110,00
        24.10.2026 Zahlung 100,00
        Vorheriger Saldo 110,00
        Gutschriften Datum Neuer Saldo
        Tagesgeld 0,00 27.10.2026 80,00
        27.10.2026 Zahlung 30,00
        """,
        ["2026-10-24 100.00", "2026-10-27 -30.00"],
    ),
    "a date in a description, above a row that carries its own down": (
        """
        Kontoauszug 01.04.2026 - 30.04.2026 Seite 1 / 1
        IBAN CH93 0076 2011 6238 5295 7 CHF
        Datum Text Gutschrift Lastschrift Valuta Saldo
        31.03.26 Kontostand 1 240.15
        02.04.26 KAUF/DIENSTLEISTUNG 45.30 01.04.26
        VOM 01.04.2026
        KARTEN NR. XXXX1234
        LADEN BERN
        GUTSCHRIFT 2 500.00 02.04.26 3 694.85
        AUFTRAGGEBER:
        MUSTER AG
        15.04.26 LASTSCHRIFT 1 200.00 15.04.26 2 494.85
        MIETE
        30.04.26 PREIS FÜR KONTOFÜHRUNG 5.00 30.04.26 2 489.85
        Total 2 500.00 1 250.30
        30.04.26 Kontostand 2 489.85
        """,
        ["2026-04-02 -45.30", "2026-04-02 2500.00", "2026-04-15 -1200.00", "2026-04-30 -5.00"],
    ),
    "dates that a narrow column breaks over lines": (
        """
        KONTOÜBERSICHT
        DATUM 01 Apr. 2026 - 30 Apr. 2026
        PRODUKT ANFANGSSALDO ZAHLUNGSEINGANG ZAHLUNGSAUSGANG ENDSALDO
        Cashkonto 500,00 € 1.003,21 € 25,50 € 1.477,71 €
        UMSATZÜBERSICHT
        DATUM TYP BESCHREIBUNG ZAHLUNGSEINGANG ZAHLUNGSAUSGANG SALDO
        01 Apr.
        2026 Zinszahlung Your interest payment 3,21 € 503,21 €
        02 Apr.
        2026 Überweisung Einzahlung akzeptiert 1.000,00 € 1.503,21 €
        14
        Apr. Kartentransaktion Laden 25,50 € 1.477,71 €
        2026
        """,
        ["2026-04-01 3.21", "2026-04-02 1000.00", "2026-04-14 -25.50"],
    ),
    "dates without a year between the text and the amount": (
        """
        Kontoauszug 3 Konto-Nr. 123
        Datum 31.03.26
        Text/Verwendungszweck Datum PNNr Wert Soll Haben
        Kontostand zum 27.02.26 in EUR 300,00+
        GUTSCHRIFT 04.03. 8420 04.03. 1.000,00+
        Max Muster
        LASTSCHRIFT 17.03. 8421 17.03. 20,00-
        Strom
        Kontostand zum 31.03.26 in EUR 1.280,00+
        """,
        ["2026-03-04 1000.00", "2026-03-17 -20.00"],
    ),
    "an annex of interest by period": (
        """
        Kontoauszug 2026
        Alter Saldo 1.000,00
        30.03.2026 Zinsertrag 10,00
        30.03.2026 Kapitalertragsteuer -2,50
        Neuer Saldo 1.007,50
        Zinsabrechnung
        Zeitraum Zinssatz Ertrag
        01.01.2026 bis 14.02.2026 4,000% 5,10
        15.02.2026 bis 30.03.2026 3,900% 4,90
        Freistellungsauftrag 801,00
        """,
        ["2026-03-30 10.00", "2026-03-30 -2.50"],
    ),
    "cheques that print their dates after their numbers": (
        """
        April 01, 2026 through April 30, 2026
        CHECKING SUMMARY
        Beginning Balance $2,000.00
        Deposits and Additions 1,500.00
        Checks Paid -300.00
        ATM & Debit Card Withdrawals -45.10
        Ending Balance $3,154.90
        DEPOSITS AND ADDITIONS
        DATE DESCRIPTION AMOUNT
        04/15 Payroll PPD ID: 123 $1,500.00
        Total Deposits and Additions $1,500.00
        CHECKS PAID
        CHECK NO. DESCRIPTION DATE PAID AMOUNT
        1041 ^ 04/07 $100.00
        1042 ^ 04/21 200.00
        Total Checks Paid $300.00
        ATM & DEBIT CARD WITHDRAWALS
        04/03 Card Purchase 04/02 Cafe Card 1234 $5.10
        04/18 ATM Withdrawal 04/18 Main St 40.00
        Total ATM & Debit Card Withdrawals $45.10
        """,
        ["2026-04-15 1500.00", "2026-04-07 -100.00", "2026-04-21 -200.00", "2026-04-03 -5.10", "2026-04-18 -40.00"],
    ),
    "no transaction at all": (
        """
        Kontoauszug 4/2026
        Alter Kontostand vom 31.03.2026 100,00 H
        Keine Umsätze
        Neuer Kontostand vom 30.04.2026 100,00 H
        """,
        [],
    ),
    "each cell on a line of its own": (
        """
        Account statement
        01 Apr 2026 to 30 Apr 2026
        Opening balance
        100.00
        Date
        Description
        Amount
        Balance
        03 Apr 2026
        Salary
        900.00
        1,000.00
        14 Apr 2026
        Rent
        April
        -600.00
        400.00
        20 Apr 2026
        Cafe
        -4.00
        396.00
        Closing balance
        396.00
        """,
        ["2026-04-03 900.00", "2026-04-14 -600.00", "2026-04-20 -4.00"],
    ),
    "dates that are glued to the next cell": (
        """
        Kontoauszug 4/2026
        Kontostand am 31.03.2026 100,00+
        02.04.202602.04.2026Lastschrift 20,00-
        Strom
        15.04.202615.04.2026Gutschrift 50,00+
        Kontostand am 30.04.2026 130,00+
        """,
        ["2026-04-02 -20.00", "2026-04-15 50.00"],
    ),
    "a number before a balance, and an annex that leads to the closing balance again": (
        """
        Kontoauszug 4/2026
        Kontostand am 27.02.2026, Auszug Nr. 3 100,00
        02.03.2026 Lastschrift -20,00
        31.03.2026 Abrechnung 31.03.2026 / Wert: 01.04.2026 -4,50
        siehe Anlage Nr. 1
        Kontostand am 31.03.2026 um 20:03 Uhr 75,50
        Anlage 1
        Rechnungsabschluss:
        Kontostand in EUR am 30.03.2026 80,00 +
        Abrechnungszeitraum vom 01.01.2026 bis 31.03.2026
        Zinsen für eingeräumte Kontoüberziehung 0,50-
        Entgelte vom 01.03.2026 bis 31.03.2026 4,00-
        Abrechnung 31.03.2026 4,50-
        Kontostand/Rechnungsabschluss in EUR am 31.03.2026 75,50 +
        """,
        ["2026-03-02 -20.00", "2026-03-31 -4.50"],
    ),
    "letters before the amounts of an overdrawn account": (
        """
        Kontoauszug 01.01.2026 - 31.01.2026
        Alter Saldo S 500,00
        15.01.2026 Zahlung S 100,00
        20.01.2026 Zahlung S 200,00
        Neuer Saldo S 800,00
        """,
        ["2026-01-15 -100.00", "2026-01-20 -200.00"],
    ),
    "days as headings": (
        """
        Statement 1 Apr 2026 - 30 Apr 2026
        Opening balance £100.00
        Monday 6 April
        Cafe -£4.00
        Books -£10.00
        Friday 17 April
        Salary +£900.00
        Closing balance £986.00
        """,
        ["2026-04-06 -4.00", "2026-04-06 -10.00", "2026-04-17 900.00"],
    ),
    "amounts with a currency and any count of decimals": (
        """
        Account Statement
        Period 2026-04-01 - 2026-04-30
        Date Type Amount Balance
        Opening balance 100.00 €
        2026-04-02 Returns 0.02 € 100.02 €
        2026-04-03 Returns 0.02 € 100.04 €
        2026-04-04 Deposit 1,000 € 1,100.04 €
        2026-04-05 Returns 0.2 € 1,100.24 €
        Closing balance 1,100.24 €
        """,
        ["2026-04-02 0.02", "2026-04-03 0.02", "2026-04-04 1000.00", "2026-04-05 0.20"],
    ),
    "too many signs to try each, where words suggest most": (
        """
        Kontoauszug 01.04.2026 - 30.04.2026
        Datum Text Belastung Gutschrift
        Anfangssaldo 5'000.00
        01.04.2026 Einkauf Laden 12.35
        02.04.2026 Zahlung Post 130.10
        03.04.2026 Gutschrift Lohn 4'200.55
        04.04.2026 Automat Bern 200.00
        05.04.2026 Einkauf Markt 54.20
        06.04.2026 Dauerauftrag Miete 1'450.00
        07.04.2026 Mobil Anna 18.00
        08.04.2026 Gebühr Karte 3.50
        09.04.2026 Lastschrift Strom 88.15
        10.04.2026 Gutschrift Kasse 61.40
        11.04.2026 Zins 0.35
        12.04.2026 Steuer Bund 310.75
        13.04.2026 Spende Verein 25.00
        14.04.2026 Abo Bahn 79.00
        Total 2'371.05 4'262.30
        Schlusssaldo 6'891.25
        """,
        [
            "2026-04-01 -12.35",
            "2026-04-02 -130.10",
            "2026-04-03 4200.55",
            "2026-04-04 -200.00",
            "2026-04-05 -54.20",
            "2026-04-06 -1450.00",
            "2026-04-07 -18.00",
            "2026-04-08 -3.50",
            "2026-04-09 -88.15",
            "2026-04-10 61.40",
            "2026-04-11 0.35",
            "2026-04-12 -310.75",
            "2026-04-13 -25.00",
            "2026-04-14 -79.00",
        ],
    ),
    "two accounts": (
        """
        Opening balance 30.00
        13 Aug 2026 Card bill -30.00
        Closing balance 0.00
        Opening balance 5.00
        14 Aug 2026 Interest +0.86
        Closing balance 5.86
        """,
        ["2026-08-13 -30.00", "2026-08-14 0.86"],
    ),
}


@pytest.mark.parametrize("name", PROVED)
def test_rows_that_bridge_the_balances_are_accepted_under_a_plain_schema_with_no_model(name):
    text, expected = PROVED[name]
    reading = read(text, Plain)
    assert (rows(reading), codes(reading)) == (expected, [])
    assert reading.evidence["lines"]["by"] == ["balances"]


def test_a_description_takes_its_further_lines_and_no_date_or_amount_of_its_own():
    def descriptions(name):
        return [row["description"] for row in read(PROVED[name][0], Plain).fields["lines"]]

    assert descriptions("letters for signs, dates without a year, and no columns") == [
        "Lastschrift Nr. 812 Netzwerk AG EUR 36,99",
        "Gehalt",
    ]
    assert descriptions("an amount on a row's last line, with its sign solved by the day's balance") == [
        "DD FENLIGHT ENERGY",
        "CR NORTHGARTH INVOICE 17",
        "VIS KILN CAFE",
    ]


DOUBTED = {
    "a row is missing": (
        "Opening balance 100.00\n13 Aug 2026 Rent -30.00\n14 Aug 2026 Fee -1.00\nClosing balance 50.00",
        "balances_differ",
    ),
    "a page is missing in the middle": (
        """
        Opening balance 100.00
        13 Aug 2026 Rent -30.00
        Balance carried forward 70.00
        Balance brought forward 55.00
        19 Aug 2026 Fee -5.00
        Closing balance 50.00
        """,
        "rows_missing",
    ),
    "the last page is missing": (
        "Alter Saldo 100,00\n13.08.2026 Miete -30,00\n14.08.2026 Entgelt -1,00\nÜbertrag 69,00",
        "rows_missing",
    ),
    "running balances stop short of the closing one": (
        "Opening balance 100.00\nClosing balance 50.00\n13 Aug 2026 Rent -30.00 70.00\n14 Aug 2026 Fee -1.00 69.00",
        "balance_unreached",
    ),
    "a row stands after the closing balance": (
        "Opening balance 100.00\n13 Aug 2026 Rent -30.00\nClosing balance 70.00\n15 Aug 2026 Fee -1.00",
        "row_left_out",
    ),
    "two equal amounts may go either way": (
        """
        Opening balance 100.00
        13 Aug 2026 Larkmoor 25.00
        14 Aug 2026 Northgarth 25.00
        15 Aug 2026 Fee 1.10
        Closing balance 98.90
        """,
        "signs_unclear",
    ),
    "a card may print what is owed": (
        "Credit card\nPrevious balance 10.00\n13 Aug 2026 Cafe 4.00\n14 Aug 2026 Books 9.00\nNew balance 23.00",
        "signs_unclear",
    ),
    "nothing gives the year": (
        "Opening balance 100.00\n13 Aug Rent -30.00\n14 Aug Fee -1.00\nClosing balance 69.00",
        "year_unknown",
    ),
}


@pytest.mark.parametrize("name", DOUBTED)
def test_a_statement_in_doubt_is_queued_with_its_rows_and_the_model_does_not_write_it_out(name):
    text, code = DOUBTED[name]
    model = Stubborn()
    reading = read(text, Plain, model)
    assert ("lines", code) in codes(reading)
    assert reading.fields["lines"]
    assert code == "year_unknown" or not any("lines" in format["properties"] for _, format in model.requests)


def test_a_plain_list_without_balances_is_accepted_as_printed():
    reading = read("13 Aug 2026 Rent -30.00\n14 Aug 2026 Refund 1.00\nTotal -29.00", Plain, Stubborn())
    assert (rows(reading), codes(reading)) == (["2026-08-13 -30.00", "2026-08-14 1.00"], [])


def generated(text):
    reading = read(text, Plain)
    return reading.problems, [(row["date"], Decimal(str(row["amount"]))) for row in reading.fields.get("lines") or ()]


def test_generated_statements_are_right_where_accepted_and_mostly_accepted():
    accepted = 0
    for seed in range(2000, 2060):
        text, transactions, _ = statement(seed)
        problems, got = generated(text)
        accepted += not problems
        assert problems or got == [(each.date.isoformat(), each.amount) for each in transactions], seed
    assert accepted >= 50


def test_generated_statements_that_lack_a_row_are_not_accepted():
    for seed in range(2000, 2030):
        lines = statement(seed, rows=9).text.split("\n")
        lost = [line for line in lines if any(name in line for name in PAYEES + PAYERS)][4]
        lines.remove(lost)
        assert generated("\n".join(lines))[0], seed


def test_a_long_statement_loses_no_row_and_needs_no_model():
    text, transactions, _ = statement(2, rows=1500)
    model = Stubborn()
    reading = read(text, Plain, model)
    assert (codes(reading), len(reading.fields["lines"]), model.requests) == ([], len(transactions), [])


def test_a_long_statement_that_has_no_proof_is_queued_after_work_in_step_with_its_length(monkeypatch):
    tried, solve = [], signs.solve
    monkeypatch.setattr(signs, "solve", lambda entries, *rest: tried.append(len(entries)) or solve(entries, *rest))
    assert ("lines", "row_left_out") in codes(read(statement(5, rows=300).text, Plain))
    assert sum(tried) < 1000 * 300


TWO_COLUMNS = dedent("""
    Statement for June 2026
    Date     Details       Ref      Paid out    Paid in    Balance
             Opening balance                                100.00
    13 Jun   Rent          R-17        30.00                 70.00
    14 Jun   Refund        R-18                    5.00      75.00
             Closing balance                                 75.00
    """)


def test_fields_for_money_out_and_in_get_unsigned_amounts_and_a_sum_subtracts_one():
    class Row(BaseModel):
        date: dt.date
        description: str
        debit: Decimal | None = None
        credit: Decimal | None = None

    class Statement(BaseModel):
        opening_balance: Decimal
        closing_balance: Decimal
        lines: list[Row]
        checks: ClassVar = Sum("opening_balance", "lines.credit", "-lines.debit", equals="closing_balance")

    reading = read(TWO_COLUMNS, Statement)
    assert [(row["debit"], row["credit"]) for row in reading.fields["lines"]] == [("30.00", None), (None, "5.00")]
    assert (reading.fields["opening_balance"], reading.fields["closing_balance"], codes(reading)) == (
        "100.00",
        "75.00",
        [],
    )
    wrong = read(TWO_COLUMNS, Statement, fixed={"closing_balance": "135.00"})
    assert [problem["message"] for problem in wrong.problems] == [
        "opening_balance 100.00 + lines.credit 5.00 - lines.debit 30.00 is 75.00, but closing_balance is 135.00."
    ]


def test_a_field_for_the_direction_leaves_the_amount_unsigned():
    class Row(BaseModel):
        date: dt.date
        amount: Decimal
        kind: Literal["debit", "credit"]

    class Statement(BaseModel):
        lines: list[Row]

    lines = read(TWO_COLUMNS, Statement).fields["lines"]
    assert [(row["amount"], row["kind"]) for row in lines] == [("30.00", "debit"), ("5.00", "credit")]


def test_a_further_field_comes_from_the_column_that_the_model_names():
    class Row(Entry):
        reference: str

    class Statement(BaseModel):
        lines: list[Row]

    model = Stubborn(date="date", description="details", amount="paid out", reference="ref")
    reading = read(TWO_COLUMNS, Statement, model)
    assert [list(row.values()) for row in reading.fields["lines"]] == [
        ["2026-06-13", "Rent", -30.0, "R-17"],
        ["2026-06-14", "Refund", 5.0, "R-18"],
    ]
    assert (codes(reading), len(model.requests)) == ([], 1)


def test_the_built_in_schema_takes_no_iban_from_a_row_and_signs_its_balances():
    reading = read(
        """
        Kontoauszug
        EUR-Konto Kontonummer 123456
        alter Kontostand vom 29.05.2026 24,31 H
        Valuta Buchungstag Vorgang
        09.06. 08.06. Überweisung 100,00 S
        IBAN: DE89 3704 0044 0532 0130 00
        neuer Kontostand vom 30.06.2026 75,69 S
        """,
        "bank_statement",
    )
    [line] = reading.fields.pop("lines")
    assert (line["date"], line["value_date"], line["amount"]) == ("2026-06-08", "2026-06-09", "-100.00")
    assert (list(reading.fields.values()), codes(reading)) == (["123456", None, "EUR", "24.31", "-75.69"], [])


def test_the_currency_of_a_payment_abroad_is_not_the_accounts():
    reading = read(
        """
        Datum Angabe Betrag in EUR
        Alter Saldo 100,00
        13.04.2026 Laden London GBP 10,00 0,8500 -11,76
        14.04.2026 Zinsen vom 01.01.2026 bis 31.03.2026 auf 80,00 0,24
        Neuer Saldo 88,48
        """,
        "bank_statement",
    )
    assert (reading.fields["currency"], codes(reading)) == ("EUR", [])
    assert [(line["description"], line["value_date"]) for line in reading.fields["lines"]] == [
        ("Laden London GBP 10,00 0,8500", None),
        ("Zinsen vom 01.01.2026 bis 31.03.2026 auf 80,00", None),
    ]


def test_a_statement_in_doubt_keeps_its_signed_balances_and_asks_the_model_nothing():
    model = Stubborn()
    text = "Kontoauszug\nAlter Saldo 10,00 H\n13.08.2026 Miete 30,00 S\nNeuer Saldo 25,00 S"
    reading = read(text, "bank_statement", model)
    assert (reading.fields["opening_balance"], reading.fields["closing_balance"]) == ("10.00", "-25.00")
    assert ("lines", "balances_differ") in codes(reading)
    assert model.requests == []


def test_a_sum_that_holds_by_chance_does_not_excuse_lines_with_running_balances():
    text = """
        Anfangssaldo 500,00 Eingang 1.003,21
        13.04.2026 Zinsen 503,21
        Einzahlung 1.000,00 1.503,21
        Karte 25,50 1.477,71
        """
    assert ("lines", "row_left_out") in codes(read(text, Plain))


def test_a_wrong_check_digit_in_a_statements_own_account_is_a_warning():
    text = "IBAN DE88 3704 0044 0532 0130 00\nAlter Saldo 40,00\n13.08.2026 Miete -30,00\nNeuer Saldo 10,00"
    reading = read(text, "bank_statement")
    assert (codes(reading), [warning["code"] for warning in reading.warnings]) == ([], ["check_digit"])


def test_rows_between_two_balances_are_a_statement_though_its_title_is_an_invoices():
    def kind(text):
        return classify(from_text(f"Abrechnung\n{text}"), [load_schema("bank_statement")], None).schema

    assert kind("Alter Saldo 40,00\n13.08.2026 Hotel -30,00\nNeuer Saldo 10,00").name == "bank_statement"
    assert kind("13.08.2026 Hotel 30,00\n14.08.2026 Essen 10,00\nSumme 40,00") is None


@pytest.mark.parametrize(("note", "currency", "requests"), [("", "EUR", 0), ("Unser Konto in CHF", "CHF", 1)])
def test_a_plain_currency_field_needs_the_model_only_where_a_statement_names_several(note, currency, requests):
    class Statement(Plain):
        currency: str | None

    model = Stubborn(currency="CHF")
    text = f"Alter Saldo 40,00 €\n13.08.2026 Hotel USD 33,00 -30,00\n14.08.2026 Zins 1,00\nNeuer Saldo 11,00 €\n{note}"
    reading = read(text, Statement, model)
    assert (reading.fields["currency"], min(len(model.requests), 1)) == (currency, requests)


def test_a_statement_of_two_accounts_says_so_where_the_schema_has_one_pair_of_balances():
    text = "\n\f".join(statement(2, rows=count).text for count in (3, 5))
    assert codes(read(text, "bank_statement")) == [("closing_balance", "several_accounts")]
