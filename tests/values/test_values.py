"""Finding and parsing numbers, dates, times, currencies and identifiers."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal

import pytest

from pipeline.values import Conventions, check_digits, find, fold, minor_unit, parse

UNKNOWN = Conventions()


def found(kind, text, **conventions):
    """Each find as text, with | between the readings of an ambiguous one."""
    return " ".join("|".join(map(str, each.values)) for each in find(kind, text, Conventions(**conventions)))


def printed(kind, text):
    return [text[each.start : each.end] for each in find(kind, text, UNKNOWN)]


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "1,234.50": "1234.50", "1.234,50": "1234.50", "1’234.50": "1234.50", "12,35,000.00": "1235000.00",
        "1.234.567": "1234567", "0,125": "0.125", "1234.567": "1234.567", "12,-": "12", "Fr. 12.–": "12",
        ".50": "0.50", "RM12.50": "12.50", "RM5": "5", "12,50EUR": "12.50", "Rs.500": "500", "TOTAL12.50": "12.50",
        "３５，７５０．５円": "35750.5", "١٬٢٣٤٫٥٠": "1234.50", "2x3.10": "2 3.10", "1.491": "1.491|1491",
        "1\u202f150,00": "1150.00 1 150.00", "2 1 150,00": "2 1150.00 1 150.00", "12 34": "12 34",
        "9. 00": "9.00 9 0", "$1.5 million": "1500000 1.5", "3万円": "30000 3", "1.234,--": "1234",
    }.items(),
)  # fmt: skip
def test_numbers_keep_their_printed_scale(text, expected):
    assert found("number", text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "-12.50", "−12.50", "– 12,50", "-$12.50", "$-12.50", "- € 12,50", "EUR-12,50", "-RM 12.50", "12,50-",
        "12,50 -", "12,50 €-", "12,50- EUR", "(12.50)", "($12.50)", "$ (12.50)", "(12,50 $ US)", "12.50CR",
        "$12.50 CR", "Discount: - 12.50", "Discount -12.50", "Discount (12.50)", "-SEK 12,50", "▲12.50",
    ],
)  # fmt: skip
def test_every_notation_of_a_minus(text):
    assert found("number", text) == "-12.50"


@pytest.mark.parametrize(
    "text",
    [
        "10-20", "10 - 20", "10.00-20.00", "10€-20€", "$10.00-$20.00", "Delivery - 12.50", "- 2 spare keys",
        "12-month plan", "twelve (12) months", "ten dollars ($10.00) a day", "ten dollars ($10.00).", "-0.00",
        "12.50 CREAM", "-----12.50", "12.50 - paid",
    ],
)  # fmt: skip
def test_ranges_separators_and_asides_are_no_signs(text):
    assert found("number", text)
    assert "-" not in found("number", text)


@pytest.mark.parametrize(
    "text",
    [
        "17.04.2026",
        "4 March 2026",
        "14:07:59",
        "19 %",
        "7,5%",
        "DE89 3704 0044 0532 0130 00",
        "RE-2026-0417",
        "RM-1736",
    ],
)
def test_parts_of_other_values_are_no_numbers(text):
    assert found("number", text) == ""


def test_a_find_covers_the_sign_but_not_the_currency():
    assert printed("number", "Sum EUR 250,00- or € -3,10 or (4.00)") == ["250,00-", "-3,10", "(4.00)"]


def test_the_decimal_mark_decides_only_what_is_ambiguous():
    assert found("number", "1.491 or 12.50", decimal=",") == "1491 12.50"
    assert found("number", "1.491 or 12,50", decimal=".") == "1.491 12.50"


def test_percentages():
    assert found("percent", "VAT (7,5 %) 12,00 and -2% or %18, 5 percent") == "7.5 -2 18 5"


@pytest.mark.parametrize(
    "text",
    [
        "2018-03-25", "25/03/2018", "3/25/18", "25.3.18", "25. 3. 2018", "2018/25/03", "2018. 03. 25.", "20180325",
        "25MAR2018", "25-Mar-18", "25 Mar '18", "March 25th, 2018", "Mar.25,2018", "the 25th day of March, 2018",
        "25. März 2018", "25 MARZ 2018", "25 de marzo de 2018", "25 marca 2018", "25 марта 2018 г.",
        "25 Μαρτίου 2018", "25 मार्च 2018", "2018. március 25.", "2018年3月25日", "平成30年3月25日", "2018년 3월 25일",
        "25 tháng 3 năm 2018", "25/03/201820:49", "Date:25.03.18 20:49", "2018-03-25T20:49:00Z", "25 03 2018",
        "Sunday, 25 March 2018", "٢٥/٠٣/٢٠١٨", "Table 12 March 25, 2018", "25/03/2018,14:00",
        "25/03/20188:13:39PM", "25.03.1812:30",
    ],
)  # fmt: skip
def test_every_spelling_of_a_date(text):
    assert found("date", text) == "2018-03-25"


@pytest.mark.parametrize(
    "text",
    [
        "31/02/2018", "01.23.45.67.89", "10.10.10.1", "12345678", "20181325", "INV20180325", "March 2018", "1.234.567",
        "Oct 1 - Oct 31", "Mar 5-18", "May 5, 10 am", "2 May 12.50", "11-22 - 30", "FS/22/09/51", "12 Main 2018",
    ],
)  # fmt: skip
def test_look_alikes_are_no_dates(text):
    assert found("date", text) == ""


@pytest.mark.parametrize(
    "text",
    [
        "07/01/14-07/31/14", "July 1 - July 31, 2014", "July 1-31, 2014", "1 - 31 July 2014", "01.07. - 31.07.2014",
        "du 1er au 31 juillet 2014", "1. Juli bis 31. Juli 2014", "2014-07-01/2014-07-31",
    ],
)  # fmt: skip
def test_a_range_gives_both_ends(text):
    assert found("date", text, order="MDY" if text.startswith("07/") else None) == "2014-07-01 2014-07-31"


def test_a_range_may_begin_in_the_year_before():
    assert found("date", "Dec 15 – Jan 14, 2024") == "2023-12-15 2024-01-14"


def test_the_order_decides_only_what_is_ambiguous():
    assert found("date", "03/04/2026") == "2026-04-03|2026-03-04"
    assert found("date", "03/04/2026 25/04/2026 2026-03-04", order="MDY") == "2026-03-04 2026-04-25 2026-03-04"
    assert found("date", "2026-03-04", order="YDM") == "2026-04-03"
    assert found("date", "26/03/04", order="YMD") == "2026-03-04"


def test_dotted_dates_are_day_first_but_open_in_a_month_first_document():
    assert found("date", "03.04.26") == "2026-04-03"
    assert found("date", "03.04.26", order="MDY") == "2026-04-03|2026-03-04"


def test_a_month_name_that_two_languages_share_goes_by_the_country():
    assert found("date", "5 listopada 2020", country="PL") == "2020-11-05"
    assert found("date", "5 listopada 2020", country="HR") == "2020-10-05"
    assert found("date", "5 listopada 2020") == "2020-10-05|2020-11-05"


def test_times():
    assert found("time", "12:05 AM, 3pm, 14h30, 8.15 Uhr, 23:59:58, 25:00") == (
        "00:05:00 15:00:00 14:30:00 08:15:00 23:59:58"
    )


@pytest.mark.parametrize(
    ("text", "zone"),
    [
        ("19/10/201820:49", None),
        ("Oct 19, 2018 at 8:49 PM", None),
        ("20:49 19.10.18", None),
        ("19.10.2018 20:49-21:00", None),
        ("sent 2018-10-19T20:49:00Z", UTC),
        ("2018-10-19 20:49:00-05:00", timezone(timedelta(hours=-5))),
    ],
)
def test_a_date_beside_a_time(text, zone):
    assert [each.values for each in find("datetime", text, UNKNOWN)] == [(datetime(2018, 10, 19, 20, 49, tzinfo=zone),)]


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "12,50€": "EUR", "Total (USD)": "USD", "$5": "USD", "R$ 5,00": "BRL", "RM4.20": "MYR", "350円": "JPY",
        "99 Kč": "CZK", "Rs. 500": "INR", "12 euros": "EUR", "PEN 12.50": "PEN", "BHD 24.750": "BHD",
        "Amounts in CAD": "CAD", "in US dollars": "USD", "kr 12,50": "SEK|NOK|DKK|ISK", "1 200 Ft": "HUF",
        "ALL ITEMS": "", "TOP 10": "", "TRY 2 FREE": "", "BALL PEN 2.50": "", "1 CUP": "", "CAD drawings": "",
        "ACME SDN BHD (126926-H)": "", "ACME SDN BHD 126926": "", "Mo.-Fr. 08.30 - 12.00": "", "RM-1736": "",
        "EUROPE": "", "FORM 12": "", "Euro Parts Ltd": "", "5 $ CA": "CAD", "5$ CASH": "USD", "TOTAL SEK 100": "SEK",
    }.items(),
)  # fmt: skip
def test_currencies_and_the_words_that_look_like_them(text, expected):
    assert found("currency", text) == expected


def test_a_shared_symbol_follows_the_document():
    assert found("currency", "$5", currency="NZD", country="AU") == "NZD"
    assert found("currency", "$5", currency="EUR", country="AU") == "AUD"
    assert found("currency", "5 kr", country="NO") == "NOK"
    assert found("currency", "$5", rivals="USD CAD") == "USD|CAD"


def test_minor_units():
    assert [str(minor_unit(code)) for code in ("EUR", "JPY", "BHD", None, "???")] == [
        "0.01",
        "1",
        "0.001",
        "0.01",
        "0.01",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#0000471.", ["0000471"]),
        ("Ref NP/26-27/0341, paid", ["NP/26-27/0341"]),
        ("order_7.b", ["order_7.b"]),
        ("No.123", ["No.123", "123"]),
        ("NO:CS0012", ["CS0012"]),
        ("Nummer4711", ["Nummer4711", "4711"]),
        ("018304 / 28865", ["018304 / 28865", "018304", "28865"]),
        ("RE 2026 0417", ["RE 2026 0417", "RE 2026", "2026 0417", "2026", "0417"]),
        ("番号A-26058です", ["A-26058"]),
        ("no digits here", []),
    ],
)
def test_identifiers_stay_as_printed(text, expected):
    assert found("identifier", text) == " ".join(expected)
    assert printed("identifier", text) == expected


def test_an_iban_ends_at_its_countrys_length():
    assert found("iban", "IBAN:DE89 3704 0044 0532 0130 00 BIC COBADEFF") == "DE89370400440532013000"
    assert found("iban", "nl91 abna 0417 1643 00 12,50") == "NL91ABNA0417164300"
    assert found("iban", "DE136695976 Tel 01234567") == ""


def test_a_bad_check_digit_is_found_and_told():
    assert found("iban", "DE88 3704 0044 0532 0130 00") == "DE88370400440532013000"
    assert check_digits("iban", "DE88370400440532013000") is False
    assert check_digits("iban", "DE89 3704 0044 0532 0130 00") is True
    assert found("tax_id", "DE136695977") == "DE136695977"
    assert check_digits("tax_id", "DE136695977") is False
    assert check_digits("tax_id", "12-3456789") is None
    assert check_digits("identifier", "4711") is None


@pytest.mark.parametrize(
    ("text", "expected", "checked"),
    [
        ("USt-IdNr.: DE 136 695 976 HRB 12", "DE136695976", True),
        ("NL0044.95.445.B.01", "NL004495445B01", True),
        ("CHE-107.787.577 MWST", "CHE107787577", True),
        ("GB 980 7806 84", "GB980780684", True),
        ("ABN 83 914 571 673", "83914571673", True),
        ("27AAPFU0939F1ZV", "27AAPFU0939F1ZV", True),
        ("16.727.230/0001-97", "16727230000197", True),
        ("EIN 12-3456789", "123456789", None),
        ("DE12435679", "DE12435679", None),
    ],
)
def test_tax_numbers_are_compact(text, expected, checked):
    assert found("tax_id", text) == expected
    assert check_digits("tax_id", expected) is checked


def test_the_start_of_an_iban_is_no_tax_number():
    assert found("tax_id", "BE68 5390 0754 7034") == ""


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("number", "1.491,67 €", [Decimal("1491.67")]),
        ("number", "1491.67", [Decimal("1491.67")]),
        ("number", "1.491", [Decimal("1.491"), Decimal(1491)]),
        ("number", "1 150 units", [Decimal(1150)]),
        ("number", "19 %", [Decimal(19)]),
        ("number", "1.5 million", [Decimal(1500000)]),
        ("number", "10 or 20", []),
        ("number", "NaN", []),
        ("date", "2026-03-04", [date(2026, 3, 4)]),
        ("date", "03/04/2026 14:07", [date(2026, 4, 3)]),
        ("date", "2026-03-04T00:00:00Z", [date(2026, 3, 4)]),
        ("date", "2026-02-30", []),
        ("date", "1.3.2026 - 5.3.2026", []),
        ("datetime", "2026-03-04T14:07", [datetime(2026, 3, 4, 14, 7)]),
        ("time", "2:07 pm", [time(14, 7)]),
        ("currency", "try", ["TRY"]),
        ("currency", "Euros", ["EUR"]),
        ("currency", "$ (CAD)", ["CAD"]),
        ("currency", "cash", []),
        ("identifier", " #0042. ", ["0042"]),
        ("iban", "de89 3704 0044 0532 0130 00", ["DE89370400440532013000"]),
        ("iban", "none", []),
        ("tax_id", "de 0815", ["DE0815"]),
    ],
)
def test_an_answer_parses_in_either_spelling(kind, text, expected):
    assert list(parse(kind, text, Conventions(decimal=",", order="DMY"))) == expected


def test_fold_ignores_case_accents_and_punctuation():
    assert fold(" Date d’ÉCHÉANCE : ") == fold("date d'echeance") == "date d echeance"
    assert fold("Nº") == fold("N°") == "n"
    assert fold("Straße") == "strasse"
    assert fold("請求書番号：") == "請求書番号"
