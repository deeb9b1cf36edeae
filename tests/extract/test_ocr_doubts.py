"""What our own OCR is unsure of, from the picture to the judge."""

import io
from dataclasses import replace
from textwrap import dedent

import numpy as np
import pytest
from PIL import Image, ImageDraw

from pipeline.document import Document
from pipeline.extract import Hints, extract, next_attempt
from pipeline.read import from_text, ocr_models, read
from pipeline.read.lines import Word, arrange
from pipeline.read.ocr_models import Recognition
from pipeline.read.proofread import agreed, proofread, sure_from, with_points
from pipeline.schema import load_schema
from pipeline.settings import Settings
from pipeline.store.packing import pack, unpack
from tests.support.reading import Stubborn, codes, messages

SHOP = "Harbour Bakery Ltd\n12 Quay Street\n40210 Portlow\n\n"
INVOICE = """
    Harbour Bakery Ltd
    Invoice no: {number}
    Invoice date: 19 March 2026
    IBAN: {iban}

    Description     Quantity    Unit price    Amount
    Rye loaf        {quantity}           4.00          12.00
    Bun             5           {price}          {amount}

    Net total       22.00
    VAT 10%         2.20
    Total           EUR {total}
"""
CLEAR = {"number": "A-1042", "iban": "DE89370400440532013000", "quantity": "3", "price": "2.00"}


def scanned(text):
    """A `?` marks the character before it as unsure."""

    def cell(marked):
        marks = [at for at, char in enumerate(marked.text) if char == "?"]
        unsure = tuple(at - 1 - earlier for earlier, at in enumerate(marks))
        return marked._replace(text=marked.text.replace("?", ""), unsure=unsure)

    (page,) = from_text(dedent(text)).pages
    return Document([replace(page, lines=[[*map(cell, line)] for line in page.lines], origin="ocr")])


def receipt(text, model=None, **hints):
    return extract(scanned(SHOP + text), load_schema("receipt"), None, model, Hints(**hints))


def invoice(**changes):
    text = INVOICE.format(**CLEAR | {"amount": "10.00", "total": "24.20"} | changes)
    return extract(scanned(text), load_schema("invoice"), None, None)


def reading(text, odds=1.0):
    return Recognition(text, [0.0] * len(text), [odds] * len(text))


def test_an_unsure_date_waits_for_a_person_and_costs_no_model_call():
    text, model = "Date: 19/03/2026?\nTotal  27.90", Stubborn(date="19/03/2026")
    assert receipt(text.replace("?", "")).problems == []
    found = receipt(text, model)
    assert messages(found).startswith("date: OCR is not sure of 19/03/2026")
    assert (found.fields["date"], model.requests) == ("2026-03-19", [])
    assert next_attempt(scanned(text), found, [], vision=lambda: True, fallback=True) is None
    assert receipt(text, fixed={"date": "2026-03-19"}).problems == []


def test_a_confident_model_neither_clears_an_unsure_amount_nor_is_asked_again():
    model = Stubborn(total="27.90")
    found = receipt("Date: 19/03/2026\nYhteensä maksettavaa tänään  27?.90\nLeipä  3.10", model)
    assert ("total", "ocr_unclear") in codes(found)
    assert len(model.requests) <= 1


@pytest.mark.parametrize(
    ("amounts", "accepted"),
    [
        ("Total  28?.90", False),
        ("Total  28.?90", True),
        ("Total  28?.90\nCash  28.90", True),
        ("Total  28?.90\nCash  28?.90", False),
        ("Total  28?.90\nCash  28.9?0", True),
        ("Total  28?.90\nCash  50.00\nChange  21.10", True),
        ("Total  28.91?\nCash  50.00\nChange  21.10", False),
    ],
)
def test_an_unsure_amount_needs_an_exact_sum_or_a_clear_second_printing(amounts, accepted):
    assert (receipt(f"Date: 19/03/2026\n{amounts}").problems == []) == accepted


def test_an_amount_that_may_have_lost_its_point_is_doubtful():
    found = receipt("Date: 19/03/2026\nRye  4.20\nBun  1.10\nTea  2.00\nTotal  730", Stubborn(total="730"))
    assert ("total", "ocr_lost_point") in codes(found)
    assert receipt("Date: 19/03/2026\nRye  420\nBun  110\nTea  200\nTotal  730").problems == []


def test_the_parts_of_a_total_that_are_printed_for_each_rate_do_not_speak_against_it():
    text = "Date: 19/03/2026\nSubtotal  24.00\nVAT  1.44\nAt 6%  25.44\nAt 0%  7.61\nTotal payable  33.05"
    assert "illegible" not in receipt(text).notes


def test_a_total_is_not_accepted_where_the_other_amounts_lead_to_another():
    found = receipt(
        "Date: 19/03/2026\nTotal  80.91\nTotal  80.91\nQty  80.90\nCash  100.00\nChange  19.10\nCard  80.91"
    )
    assert found.fields["total"] == "80.90" or "lead to 80.90" in messages(found)


@pytest.mark.parametrize(
    ("changes", "doubted"),
    [
        ({}, []),
        ({"number": "A-104?2"}, ["invoice_number"]),
        ({"iban": "DE8937?0400440532013000"}, []),
        ({"total": "24?.20"}, []),
        ({"quantity": "3?", "amount": "10?.00"}, []),
        ({"price": "7?.00"}, ["lines"]),
    ],
)
def test_check_digits_sums_and_products_bear_out_an_invoice(changes, doubted):
    assert invoice(**changes).notes.get("illegible", []) == doubted


def test_unsure_characters_keep_their_place_in_a_cell_and_in_the_store():
    words = [Word("Total", 0, 0, 50, 20), Word("27.90", 56, 0, 106, 20, (1,))]
    ((cell,),) = arrange(words, 200, 200)
    assert (cell.text, cell.unsure) == ("Total 27.90", (7,))
    assert unpack(pack(scanned("a 12?3?"))).lines[0].cells[0].unsure == (3, 4)


def test_views_outvote_a_misread_digit_which_stays_unsure():
    found = agreed([reading("2016"), reading("2018"), reading("2018")])
    assert (found.text, found.odds) == ("2018", [1, 1, 1, pytest.approx(2 / 3)])


def test_views_that_differ_only_in_spacing_or_see_nothing_leave_the_first_reading():
    assert agreed([reading("Rye loaf 800g", 0.9), reading("Ryeloaf800g"), reading("")]).text == "Rye loaf 800g"


def test_repeated_digits_are_read_again_however_sure():
    class Narrow:
        def read(self, pixels, lines, view=None):
            return [reading("No 000209" if view is None else "No 0000209") for _ in lines]

    (found,) = proofread(Narrow(), None, np.zeros((1, 4, 2)))
    assert found.text == "No 0000209"
    assert min(found.odds) < sure_from([reading("clear")])


def test_on_a_very_poor_page_nothing_is_sure():
    assert sure_from([reading("clear")]) < 0.95 < 1 < sure_from([reading("clear" * 3), reading("faint", 0.6)])


def test_a_faint_point_is_put_back_only_in_a_column_of_amounts():
    rights = np.array([[[0, y], [x, y], [x, y + 20], [0, y + 20]] for x, y in ((300, 0), (302, 30), (100, 30))])
    found = with_points([reading("1,64"), reading("28-90"), reading("12 35")], rights)
    assert [each.text for each in found] == ["1,64", "28,90", "12 35"]


def test_a_digit_between_a_3_and_an_8_is_unsure_and_a_clear_one_is_not():
    def drawn(digit):
        picture = Image.new("L", (520, 260), 255)
        for row, text in enumerate(["Harbour Bakery and Tea Rooms", "Total to pay 27.90", f"Number 4{digit}219"]):
            ImageDraw.Draw(picture).text((30, 40 + 70 * row), text, 0, font_size=30)
        return picture

    def unsure(share):
        Image.blend(drawn(3), drawn(8), share).save(file := io.BytesIO(), "PNG")
        return read(file.getvalue(), "a.png", Settings())[0].document.lines[-1].cells[0].unsure

    assert unsure(0) == unsure(1) == ()
    assert (len("Number 4"),) in map(unsure, (0.4, 0.35, 0.3, 0.45))


@pytest.mark.parametrize("printed", ["Oct19'18", "0ct19'18", "19Oct'18", "190ct'18", "0ct/19/2018"])
def test_a_tills_date_is_read_though_its_month_begins_with_a_zero(printed):
    assert receipt(f"Chk 1317  {printed} 09:54PM\nTotal  27.90").fields["date"] == "2018-10-19"


def test_july_with_a_one_for_its_l_is_not_january():
    assert receipt("Date: Ju1/15/2017 12:25\nTotal  27.90").fields["date"] == "2017-07-15"


def test_a_minus_that_no_other_amount_has_may_be_a_speck():
    speck = receipt("Date: 19/03/2026\nSubtotal  27.90\nTotal  -27.90")
    refund = receipt("Date: 19/03/2026\nSubtotal  -27.90\nTotal  -27.90")
    assert ("total", "ocr_unclear") in codes(speck)
    assert ("total", "ocr_unclear") not in codes(refund)


def test_a_name_in_wide_letters_is_whole_and_words_beside_the_address_are_left_out():
    text = "TIP  TOP  BAKERY\n12 Quay Street                    lunch\n40210 Portlow\n\nDate: 19/03/2026\nTotal  27.90"
    fields = extract(scanned(text), load_schema("receipt"), None, None).fields
    assert (fields["merchant"], fields["address"]) == ("TIP TOP BAKERY", "12 Quay Street 40210 Portlow")


@pytest.mark.parametrize(
    ("seen", "as_a_letter", "meant"),
    [("York B1vd", 0.1, "York Blvd"), ("York B1vd", 0, "York B1vd"), ("1st a1b2 100ml", 0.1, "1st a1b2 100ml")],
)
def test_a_digit_within_a_word_is_a_letter_if_the_network_allows(monkeypatch, seen, as_a_letter, meant):
    models = ocr_models.load_models()
    odds = np.zeros((1, 2 * len(seen), len(models._alphabet)))
    for at, char in enumerate(seen):
        odds[0, 2 * at, models._alphabet.index(char)] = 0.9
        odds[0, 2 * at, models._alphabet.index("l")] += as_a_letter * (char == "1")
    monkeypatch.setattr(ocr_models, "_run", lambda session, pixels: odds)
    line = np.array([[[0, 0], [90, 0], [90, 20], [0, 20]]], np.float32)
    assert models.read(np.zeros((20, 90, 3), np.uint8), line)[0].text == meant
