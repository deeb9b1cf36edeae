"""The files are one invented bill in each language, set in Noto and Nanum fonts and drawn by Chromium."""

from pathlib import Path

import pytest
from PIL import Image

from pipeline.read import read, tesseract
from pipeline.read.direction import reading_order
from pipeline.settings import Settings
from tests.support.documents import document, saved

BILLS = Path(__file__).parents[1] / "formats/scripts"
IBAN = "IBAN GB44 BRKV 9900 3062 9405 18"


def cells(found):
    return {cell.text: cell for line in found.lines for cell in line.cells}


def bill(name):
    return document((BILLS / name).read_bytes(), name)


@pytest.mark.parametrize(
    ("language", "printed"),
    [
        ("rus", {"Покупатель: Иванов Пётр", "1 000,00 руб."}),
        ("ell", {"Ημερομηνία: 15/03/2026", "1.000,00 €"}),
        ("heb", {"חשבונית מס מספר 4821", "1,000.00"}),
        ("ara", {"فاتورة ضريبية رقم 4821", "1,000.00"}),
        ("tha", {"บริษัท ท่าเรือ จำกัด", "1,000.00 บาท"}),
        ("hin", {"बंदरगाह व्यापार कंपनी", "1,000.00 रुपये"}),
        ("kor", {"주식회사 항구상사", "1,000 원"}),
        ("vie", {"Tổng cộng tiền thanh toán", "1.000"}),
    ],
)
def test_a_scan_in_another_script_is_read(language, printed):
    assert {*printed, IBAN} <= cells(bill(f"{language}.png")).keys()


def test_an_upside_down_scan_is_turned_and_a_figure_that_one_engine_alone_read_is_unsure():
    found = cells(document(saved(Image.open(BILLS / "ara.png").rotate(180), "PNG"), "a.png"))
    assert found["فاتورة ضريبية رقم 4821"].unsure == (18, 19, 20, 21)
    assert found["1,000.00"].unsure == ()


def test_a_scan_in_an_unknown_script_says_so():
    (part,) = read((BILLS / "hye.png").read_bytes(), "a.png", Settings())
    assert part.error.startswith("a.png has text on page 1 that OCR cannot read.")


def test_a_failed_install_says_what_to_do(monkeypatch, tmp_path):
    async def offline(prefix):
        raise OSError("no network")

    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("pipeline.programs.cache", lambda: tmp_path)
    monkeypatch.setattr(tesseract, "_install", offline)
    monkeypatch.setattr(tesseract, "load", tesseract.load.__wrapped__)
    (part,) = read((BILLS / "rus.png").read_bytes(), "a.png", Settings())
    assert "did not install (no network). Install Tesseract" in part.error


@pytest.mark.parametrize(
    ("language", "printed"),
    [
        ("heb", {'מאפיית הנמל בע"מ', "חשבונית מס מספר 4821", "תאריך: 15/03/2026"}),
        ("ara", {"فاتورة ضريبية رقم 4821", "التاريخ: 15/03/2026", "المبلغ الإجمالي"}),
        ("hin", {"कार्यालय का कागज", "कुल राशि", "दिनांक: 15/03/2026"}),
    ],
)
def test_a_pdfs_text_comes_as_it_was_typed(language, printed):
    assert {*printed, IBAN} <= cells(bill(f"{language}.pdf")).keys()


def test_the_end_of_a_right_to_left_phrase_is_placed_at_its_left():
    cell = cells(bill("heb.pdf"))["חשבונית מס מספר 4821"]
    assert cell.slice(16, 20).left == pytest.approx(cell.box.left)
    assert cell.slice(0, 7).right == pytest.approx(cell.box.right)


def test_a_latin_name_keeps_its_order_in_a_right_to_left_phrase():
    shown = ["Acme", "Ltd", "לכבוד", "17", "חשבונית"]
    assert [shown[index] for index in reading_order(shown)] == ["חשבונית", "17", "לכבוד", "Acme", "Ltd"]
