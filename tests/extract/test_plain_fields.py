"""What the page alone tells of a plain schema's fields, before and after teaching."""

import random
from decimal import Decimal
from typing import Literal

import pytest
from pydantic import BaseModel, Field, create_model

from pipeline.extract import Hints
from pipeline.extract.engine import investigate
from pipeline.extract.index.guessed_captions import usual_name
from pipeline.extract.score import arithmetic, teaching
from pipeline.extract.score.examples import Example
from pipeline.extract.score.weights import Weights
from pipeline.read import from_text
from pipeline.schema import load_schema
from tests.support.reading import Stubborn, codes, read

PURCHASE = "Kauf 40 Stück zu 25,00\nKurswert 1.000,00\nProvision 9,90\nSpesen 1,01\nZu Lasten 1.010,91"


class Holding(BaseModel):
    isin: str


class Purchase(BaseModel):
    total: Decimal


def taught(model, lessons):
    """The weights after some texts, each of its own sender, with their values."""
    schema, learned = load_schema(model), {}
    pages = [(investigate(from_text(text), schema, None, Hints()), known) for text, known in lessons]
    for path, field in schema.fields.items():
        examples = [(str(n), teaching.example(page, field, known)) for n, (page, known) in enumerate(pages)]
        learned[path] = teaching.learn(field, examples, Weights().start(schema, field))
    return Weights({schema.name: learned})


def test_the_one_number_that_passes_its_standards_check_needs_no_model():
    reading = read("Depot DE0001234567\nIE00B3RBWM25 (A1JX52)", Holding)
    assert (reading.fields, reading.problems) == ({"isin": "IE00B3RBWM25"}, [])


def test_two_such_numbers_are_left_to_the_model():
    assert read("IE00B3RBWM25 gegen US88579Y1010", Holding).notes["open"]


def test_a_plain_currency_is_its_code():
    reading = read("Betrag 12,50 €", create_model("Paid", currency=str), Stubborn(currency="€"))
    assert reading.fields == {"currency": "EUR"}


def test_a_number_whose_decimal_comma_the_model_dropped_is_read_from_the_page():
    reading = read(f"Stück 16,250\n{PURCHASE}", create_model("Bought", units=Decimal), Stubborn(units=16250))
    assert Decimal(reading.fields["units"]) == Decimal("16.25")


@pytest.mark.parametrize("result", ["1010.91", "989.09"])
def test_a_calculation_may_add_or_take_away_several_amounts(result):
    found = set(arithmetic.features(list(map(Decimal, ["25.00", "1000.00", "9.90", "7.77", "1.01", result]))))
    assert {(value, name) for value, name in found if "calculation" in name} == {
        (Decimal("1000.00"), "starts a calculation"),
        (Decimal(result), "ends a calculation"),
        (Decimal(result), "ends the largest calculation"),
    }


def test_a_total_that_the_model_takes_before_its_fees_is_not_accepted():
    wrong, right = (read(PURCHASE, Purchase, Stubborn(0.995, total=total)) for total in (1000, 1010.91))
    assert wrong.problems or wrong.fields == right.fields
    assert (right.fields, codes(right)) == ({"total": "1010.91"}, [])


@pytest.mark.parametrize(
    ("name", "description", "usual"),
    [
        ("grand_total", "", "total"),
        ("totalAmount", "", "total"),
        ("subtotal", "", "net_total"),
        ("vat_amount", "", "tax_total"),
        ("vendor_name", "", "seller_name"),
        ("rechnungsdatum", "", "issue_date"),
        ("grand_total", "Total before commission", "grand_total"),
        ("rent", "", "rent"),
    ],
)
def test_a_plain_field_is_known_by_the_captions_of_a_built_in_one(name, description, usual):
    schema = load_schema(create_model("Plain", **{name: (str, Field(description=description))}))
    assert usual_name(schema.fields[name]) == usual


def test_a_currency_is_taught_by_where_its_amount_stands():
    class Payout(BaseModel):
        payout: Decimal
        currency: str

    def lesson(n, own, other):
        lines = [f"{own} {900 + n}.50", f"{other} {n}.25"]
        return "\n".join(lines[:: 1 if n % 2 else -1]), {"payout": f"{900 + n}.50", "currency": own}

    pairs = [("EUR", "USD"), ("USD", "EUR"), ("USD", "EUR"), ("EUR", "USD")] * 3
    weights = taught(Payout, [lesson(n, *pair) for n, pair in enumerate(pairs, 1)])
    for n, own, other in ((20, "CHF", "GBP"), (21, "CHF", "GBP"), (22, "GBP", "CHF")):
        assert read(lesson(n, own, other)[0], Payout, weights=weights).fields["currency"] == own


def test_a_text_of_several_lines_can_be_taught():
    def lesson(street, town, n):
        head = ["Lieferschein", "Kopie", "Seite eins"][: 1 + n % 3]
        lines = [*head, "Abladestelle", f"{street} {n}", f"{10000 + 731 * n} {town}", "Ware geprüft"]
        return "\n".join(lines), {"site": " ".join(lines[-3:-1])}

    names = ["Erle", "Birke", "Ulme", "Linde", "Eiche", "Tanne", "Buche", "Weide"]
    model = create_model("Delivery", site=str)
    weights = taught(model, [lesson(f"{name}nweg", f"{name}nau", n) for n, name in enumerate(names, 1)])
    text, known = lesson("Am Hafen", "Kirchdorf", 12)
    assert read(text, model, weights=weights).fields == known


def test_many_documents_of_one_sender_teach_no_more_than_a_few():
    example, field = Example.of([["after zumbo"], ["after kwila"]], [0]), load_schema(Purchase).fields["total"]
    few, many = (teaching.learn(field, [("one", example)] * count, {}) for count in (5, 50))
    several = teaching.learn(field, [(str(sender), example) for sender in range(50)], {})
    assert few["after zumbo"] == pytest.approx(many["after zumbo"], abs=0.01)
    assert several["after zumbo"] > many["after zumbo"] + 0.5


def test_a_category_is_taught_by_the_one_word_that_tells_it():
    def lesson(n):
        chance = random.Random(n)
        words = ["".join(chance.sample("abcde", 3)) for _ in range(40)]
        lines = [" ".join(words[at : at + 4]) for at in range(0, 40, 4)]
        return "\n".join(["Eingang" if n % 2 else "Retoure", *lines]), {"way": "in" if n % 2 else "out"}

    model = create_model("Parcel", way=Literal["in", "out"])
    weights = taught(model, map(lesson, range(16)))
    for text, known in map(lesson, range(20, 26)):
        assert read(text, model, weights=weights).fields == known
