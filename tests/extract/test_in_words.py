"""An amount in words against the figures."""

from decimal import Decimal

import pytest
from unicode_rbnf import RbnfEngine

from pipeline import words
from pipeline.values import number_words
from tests.support.invoices import invoice
from tests.support.reading import codes, read


@pytest.mark.parametrize(
    "note",
    [
        "Amount in words: two hundred and ninety pounds only",
        "FOUR HUNDRED TWENTY AND 00/100 POUNDS",
        "Amount chargeable (in words)\nGBP Two Thousand Forty Only",
        "In Worten: vierhundertzwanzig",
        "Arrêtée à la somme de deux cent quatre-vingts livres",
        "Słownie: czterysta dwadzieścia 00/100",
    ],
)
def test_words_that_differ_from_the_total_are_a_doubt(note):
    assert codes(read(invoice(note=note))) == [("total", "words_differ")]


@pytest.mark.parametrize(
    "note",
    [
        "Amount in words: two hundred and forty pounds only",
        "Amount in words: two hundred\nand forty pounds",
        "Tax in words: forty pounds",
        "In Worten: zweihundertvierzig",
        "A late payment costs a fee of seventy pounds.",
        "Late fee: seventy pounds",
        "Amount in words:\nPayment within thirty days",
    ],
)
def test_words_that_agree_or_speak_of_something_else_pass(note):
    assert codes(read(invoice(note=note))) == []


@pytest.mark.parametrize(
    ("text", "language", "readings"),
    [
        ("Rupees Two Lakhs Fifty Thousand Three Hundred and Fifty Paise", "en", {Decimal("250300.50"), 250_350}),
        ("eine Million zweihunderttausend", "de", {1_200_000}),
        ("zegge twaalfhonderdvijftig euro", "nl", {1250}),
        ("SON: UN MIL CIENTO DIECISEIS PESOS 00/100 M.N.", "es", {1116}),
        ("twenty tenge", "en", {20}),
    ],
)
def test_numbers_as_people_write_them(text, language, readings):
    assert number_words.find(text, language).readings == readings


@pytest.mark.parametrize("language", words.by_language("in_words"))
def test_each_language_with_a_caption_is_read(language):
    spell = RbnfEngine.for_language(language).format_number
    for number in (21, 180, 1001, 2679, 15_342, 216_095, 1_409_940, 31_067_042):
        assert number in number_words.find(spell(number).text, language).readings
