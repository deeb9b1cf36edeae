"""Working out a document's decimal mark, date order and currency."""

import pytest

from pipeline.errors import UsageError
from pipeline.values import Conventions, conventions, find

US = "Acme Inc.\n12 Elm Street\nDayton, OH 45402\n"


def test_own_values_then_the_locale_then_the_sender_then_the_country():
    learned = Conventions(decimal=",", order="DMY")
    own = US + "03/25/2026  1,200.00"
    for result, expected in [
        (conventions(own, "de-DE"), (".", "MDY")),
        (conventions("03/25/2026  1,200.00", "de-DE"), (".", "MDY")),
        (conventions("03/04/2026", "de-DE", Conventions(".", "MDY")), (",", "DMY")),
        (conventions(US + "D-44147 Dortmund", "de-DE"), (",", "DMY")),
        (conventions(US, "de-DE"), (".", "MDY")),
        (conventions("Toronto ON M5V 2T6", "en-US"), (".", "MDY")),
        (conventions(own, learned=learned), (".", "MDY")),
        (conventions(US, learned=learned), (",", "DMY")),
        (conventions(US), (".", "MDY")),
    ]:
        assert (result.decimal, result.order) == expected


def test_an_unknown_locale_is_refused_by_name():
    with pytest.raises(UsageError, match="xx_YY"):
        conventions("", "xx_YY")


@pytest.mark.parametrize(
    ("text", "country", "order"),
    [
        ("Dayton, Ohio, USA", "US", "MDY"),
        ("New York  NY 10017", "US", "MDY"),
        ("PROVO. UT  84601", "US", "MDY"),
        ("Boston, Ma 02114", "US", "MDY"),
        ("Los Angeles, CA 90001 and Las Vegas", "US", "MDY"),
        ("Leeds LS1 5AB", "GB", "DMY"),
        ("Melbourne VIC 3000", "AU", "DMY"),
        ("Tel +49 (0)30 1234567", "DE", "DMY"),
        ("post@example.fr", "FR", "DMY"),
        ("NL91 ABNA 0417 1643 00", "NL", "DMY"),
        ("VAT ATU13585627", "AT", "DMY"),
        ("Wien\nÖsterreich", "AT", "DMY"),
        ("RM 4.20", "MY", "DMY"),
        ("1,200円", "JP", "YMD"),
        ("Toronto ON M5V 2T6", "CA", None),
        ("Merci pour votre commande", None, "DMY"),
        ("Total $5.00", None, None),
    ],
)
def test_what_points_to_a_country(text, country, order):
    result = conventions(text + "\n03/04/2026")
    assert (result.country, result.order) == (country, order)


@pytest.mark.parametrize(
    "other",
    [
        "Halle\nGermany",
        "Müller GmbH\nHauptstraße 4",
        "Müller GmbH\nHauptstraße 4\nThank you for your order  €5.00",
        "Leeds LS1 5AB",
        "€5.00",
        "Wir danken für die Zahlung von 5,00 $",
        "25/03/2026  03/25/2026",
    ],
)
def test_conflicting_evidence_leaves_the_order_open(other):
    assert conventions(f"{US}{other}\n03/04/2026").order is None


def test_language_and_currency_together_outweigh_an_address():
    assert conventions(US + "Merci pour votre commande de 5,00 €\n03/04/2026").order == "DMY"


def test_only_dates_written_alike_settle_the_order():
    assert conventions("Leeds LS1 5AB\nSort code 04-25-17\n03/04/2026").order == "DMY"
    assert conventions(US + "Shipped 25.03.2026\n03/04/2026").order is None


def test_year_day_month_is_learned_from_the_document():
    assert conventions("2016-25-03  2016-04-05").order == "YDM"


def test_a_short_date_stays_open_where_the_year_may_come_first():
    text = "Stockholm\nSweden\n24-11-12"
    assert [str(value) for value in find("date", "24-11-12", conventions(text))[0].values] == [
        "2012-11-24",
        "2024-11-12",
    ]


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("1.200  12,50 €", ","),
        ("1,200  3.10  4.20  5.00", "."),
        ("BHD 24.750", "."),
        ("35,750円", "."),
        ("CLP 35.750", ","),
        ("Version 1.2 der Software und Zubehör für 1.200 €", None),
        (US + "Rooms 1,2  $1,200", None),
        ("1.200,00  1,200.00", None),
        ("1.200", None),
    ],
)
def test_the_decimal_mark_needs_real_amounts(text, mark):
    assert conventions(text).decimal == mark


@pytest.mark.parametrize(
    ("text", "currency"),
    [
        ("$5.00", None),
        ("Currency  CAD\n$5.00", "CAD"),
        ("All amounts in NZD\n$5.00", "NZD"),
        ("Melbourne VIC 3000\n$5.00", "AUD"),
        ("Wir danken für die Zahlung von 5,00 $\nDeutschland", None),
        ("Oslo\nNorway\nkr 5,00", "NOK"),
        (f"{US}$1.00  $2.00  $3.00\nThe tax is EUR 0.40", "USD"),
        ("ACME SDN BHD (126926-H)\nRM 5.00", "MYR"),
        ("ACME SDN BHD\n5.00", None),
        ("kr 5,00", None),
        ("5.00 EUR  21.00 PLN", None),
        ("Toronto ON M5V 2T6\nGermany\n$5.00", None),
    ],
)
def test_the_currency_of_most_amounts(text, currency):
    assert conventions(text).currency == currency


def test_dollars_between_two_dollar_countries_stay_ambiguous():
    result = conventions(US + "Melbourne VIC 3000\n$5.00")
    assert find("currency", "$5.00", result)[0].values == ("USD", "AUD")


def read(kind, text, **given):
    return [str(value) for value in find(kind, text.splitlines()[-1], conventions(text, **given))[0].values]


@pytest.mark.parametrize("printed", ["18/08/69", "18/08/2569", "18/08/26", "18/08/2026", "18 August 2569"])
def test_a_thai_date_may_be_in_either_era(printed):
    assert read("date", f"Bangkok 10110, Thailand\n{printed}") == ["2026-08-18"]


def test_the_year_may_come_first_where_nothing_points_to_a_country():
    assert read("date", "24/11/12") == ["2012-11-24", "2024-11-12"]
    assert read("date", "Leeds LS1 5AB\n24/11/12") == ["2012-11-24"]


@pytest.mark.parametrize(
    "sign",
    [
        "Thank you for your visit",
        "Sales tax\nGST 15%",
        "12 Queen Street\nAuckland 1010",
        "25/03/2026",
        "Gracias por su pago, y por la compra de los libros",
        "Kelowna, BC\n(250) 555-0142",
    ],
)
def test_a_dollar_is_open_on_a_page_that_is_not_american(sign):
    assert len(read("currency", f"{sign}\n$12.00")) > 1
    assert read("currency", f"{sign}\nUSD\n$12.00") == ["USD"]
    assert read("currency", f"{sign}\n$12.00", locale="en_NZ") == ["NZD"]


@pytest.mark.parametrize(
    "sign", ["Tulsa, OK 74103", "DALLAS, TX", "Sales tax", "(918) 555-0142", "03/25/2026", "May 4, 2026", "Alder LLC"]
)
def test_a_dollar_is_american_on_a_page_that_shows_something_american(sign):
    assert read("currency", f"{sign}\n$12.00") == ["USD"]


def test_an_open_dollar_still_has_a_decimal_point():
    assert read("number", "$1,250") == ["1250"]


def test_an_american_address_outranks_the_locales_dollar():
    assert read("currency", f"{US}$12.00", locale="en_AU") == ["USD"]


def test_the_script_says_whose_yen_sign_it_is():
    assert read("currency", "电子发票\n￥186.50") == ["CNY"]
    assert read("currency", "ありがとうございます\n￥186") == ["JPY"]
