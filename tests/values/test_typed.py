"""What a person types is read whole, or refused."""

import pytest

from pipeline.values import Conventions
from pipeline.values.typed import parse_typed, unmistakable

POINT, COMMA = Conventions(decimal=".", order="MDY"), Conventions(decimal=",", order="DMY", language="de")


def meanings(kind, text, conventions=POINT):
    return [str(value) for value in parse_typed(kind, text, conventions)]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        *(("number", text) for text in ("1OO", "l00.00", "2k", "12.5o", "1e3", "12 50", "12*", "about 5", "5 or so")),
        *(("date", text) for text in ("l2.03.2014", "12.03.20lO", "12 March 2014x", "before 12 March 2014")),
        ("percent", "l9%"),
        ("time", "l0:30"),
        ("iban", "DE89 3704 0044 0532 0130 00 X"),
    ],
)
def test_text_of_which_a_part_would_be_dropped_is_refused(kind, text):
    assert meanings(kind, text) == []


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        ("number", "1.491,67 €", "1491.67"),
        ("number", "EUR 48 057,36", "48057.36"),
        ("number", "Rs. 1,20,000.50", "120000.50"),
        ("number", "($12.50)", "-12.50"),
        ("number", " -12.50 ", "-12.50"),
        ("number", "12,-", "12"),
        ("number", "19 %", "19"),
        ("number", "1.2 million", "1200000"),
        ("number", "0.125", "0.125"),
        ("number", "1,491", "1491"),
        ("date", "2014-03-12", "2014-03-12"),
        ("date", "Wednesday, 12 March 2014", "2014-03-12"),
        ("date", "19 octobre 2018", "2018-10-19"),
        ("date", "13.03.2014 10:30", "2014-03-13"),
        ("datetime", "2014-03-12T10:30:00+02:00", "2014-03-12 10:30:00+02:00"),
        ("iban", "de89 3704 0044 0532 0130 00", "DE89370400440532013000"),
        ("tax_id", "DE 123 456 788", "DE123456788"),
    ],
)
def test_a_value_is_read_as_it_is_printed(kind, text, value):
    assert meanings(kind, text) == [value]


@pytest.mark.parametrize(("text", "conventions"), [("1.491", POINT), ("1.491", COMMA), ("1,491 €", COMMA)])
def test_three_decimals_may_be_thousands(text, conventions):
    both = parse_typed("number", text, conventions)
    assert sorted(map(unmistakable, both)) == ["1.4910", "1491"]
    assert [parse_typed("number", unmistakable(value), conventions) for value in both] == [(value,) for value in both]


def test_three_decimals_are_taken_in_a_currency_that_has_them():
    assert meanings("number", "1.491", Conventions(decimal=".", currency="KWD")) == ["1.491"]
