import io
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image, ImageDraw
from reportlab.lib.utils import ImageReader

from pipeline.read import check_ocr, read, render
from pipeline.read.lines import clean
from pipeline.settings import Settings
from tests.support.documents import document, pdf, saved

SCANNED = ["Harbour Bakery", "Receipt number 48213", "Total to pay 27.90"]


def edited(data, change):
    change(document := pypdfium2.PdfDocument(data))
    document.save(file := io.BytesIO())
    return file.getvalue()


def rows(document):
    return [[cell.text for cell in line.cells] for line in document.lines]


def total(canvas):
    canvas.drawString(60, 700, "Total 27.90")


def scan():
    picture = Image.new("RGB", (480, 300), "white")
    for row, text in enumerate(SCANNED):
        ImageDraw.Draw(picture).text((40, 50 + 70 * row), text, "black", font_size=30)
    return picture


def assert_box_is_on_ink(data, name, found):
    picture = Image.open(io.BytesIO(render(data, name, "", found.pages[0], Settings()))).convert("L")
    box = found.lines[-1].cells[-1].box
    ink = picture.crop([side * whole for side, whole in zip(box, picture.size * 2, strict=True)])
    assert ink.width > 2 * ink.height
    assert ink.resize((1, 1), Image.Resampling.BOX).getpixel((0, 0)) < 235


def test_cells_come_in_visual_order_whatever_the_drawing_order_and_font_size():
    def draw(canvas):
        canvas.drawString(60, 600, "Total due")
        canvas.drawString(400, 700, "No. 17")
        canvas.setFontSize(20)
        canvas.drawString(400, 600, "1 250,00")
        canvas.drawString(60, 700, "Invoice")

    found = document(pdf(draw))
    assert rows(found) == [["Invoice", "No. 17"], ["Total due", "1 250,00"]]
    assert found.span(0, 1, 4).box.left == pytest.approx(422 / 600, abs=0.003)


def test_margin_text_and_watermarks_stay_out_of_the_rows():
    def draw(canvas):
        canvas.drawString(60, 400, "The total to pay is 27.90")
        canvas.rotate(45)
        canvas.drawString(480, 80, "PAID")
        canvas.rotate(45)
        canvas.drawString(390, -30, "Registered office")

    assert rows(document(pdf(draw))) == [["The total to pay is 27.90"], ["Registered office"], ["PAID"]]


def test_fake_bold_is_read_once_and_spaced_letters_as_a_word():
    def draw(canvas):
        canvas.drawString(60, 750, "I N V O I C E")
        total(canvas)
        canvas.drawString(60.4, 700, "Total 27.90")

    assert rows(document(pdf(draw))) == [["INVOICE"], ["Total 27.90"]]


def test_ligatures_and_soft_hyphens_become_plain_letters():
    assert clean("O\ufb03ce Rech\xadnung m²") == "Office Rechnung m²"


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("written_at", [0, 90])
def test_turned_and_cropped_pages_are_upright_and_render_to_match(rotation, written_at):
    def draw(canvas):
        canvas.drawString(5, 5, "Cut")
        canvas.translate(200, 500)
        canvas.rotate(written_at)
        canvas.drawString(0, 0, "Total to pay 27.90")

    def change(document):
        document[0].set_rotation(rotation)
        document[0].set_cropbox(50, 100, 550, 780)

    found = document(data := edited(pdf(draw), change))
    assert found.text == "Total to pay 27.90"
    assert_box_is_on_ink(data, "a.pdf", found)


def test_form_fields_are_read_beside_their_captions():
    def draw(canvas):
        canvas.drawString(60, 700, "Name")
        canvas.acroForm.textfield("Harbour Bakery", x=200, y=695, height=18, name="name")
        canvas.drawString(60, 650, "Paid")
        canvas.acroForm.checkbox(checked=True, x=200, y=648, size=12, name="paid")

    assert rows(document(pdf(draw))) == [["Name", "Harbour Bakery"], ["Paid", "[x]"]]


def test_a_locked_file_asks_for_its_password_and_opens_with_it():
    data = pdf(total, encrypt="sesame")
    assert "a.pdf is locked. Give its password with --password" in read(data, "a.pdf", Settings())[0].error
    assert read(data, "a.pdf", Settings(password=["wrong", "sesame"]))[0].document.text == "Total 27.90"


def test_xml_is_found_under_any_attachment_name():
    def attach(document):
        document.new_attachment("data.bin").set_data(b"<Invoice/>")
        document.new_attachment("notes.xml").set_data(b"plain")

    assert document(edited(pdf(total), attach)).xml == [b"<Invoice/>"]


def test_each_page_chooses_between_its_text_and_ocr():
    def stamped(canvas):
        canvas.drawImage(ImageReader(scan()), 0, 200, 600, 375)
        canvas.drawString(60, 780, "Received 3 May")

    def recognised(canvas):
        canvas.drawImage(ImageReader(scan()), 0, 0, 600, 800)
        canvas.drawString(60, 700, "Hidden words", mode=3)

    def garbage(canvas):
        canvas.drawString(60, 700, "!\"# $%&' ()!# +,$%")

    pages = document(pdf(total, lambda canvas: None, stamped, recognised, garbage)).pages
    assert [page.origin for page in pages] == ["pdf", "pdf", "ocr", "scan", "ocr"]
    assert pages[1].lines == []
    assert pages[2].lines[-1][0].text == SCANNED[-1]


def test_ocr_can_be_forced():
    found = document(pdf(total), ocr=True)
    assert (found.text, found.exact) == ("Total 27.90", False)


@pytest.mark.parametrize("angle", [0, 90, 180, 270, 6])
def test_a_turned_or_skewed_scan_is_read_upright(angle):
    data = saved(scan().rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white"), "PNG")
    found = document(data, "a.png")
    assert rows(found) == [[line] for line in SCANNED]
    assert_box_is_on_ink(data, "a.png", found)


def test_exif_orientation_is_applied():
    exif = Image.Exif()
    exif[0x0112] = 6
    found = document(saved(scan().rotate(90, expand=True), "JPEG", exif=exif), "A.JPG")
    assert found.text.splitlines() == SCANNED
    assert abs(found.pages[0].angle) < 2


@pytest.mark.parametrize("kind", ["WEBP", "AVIF", "GIF", "BMP"])
def test_other_picture_formats_are_known_by_their_content(kind):
    assert document(saved(scan(), kind), "scan").text.splitlines() == SCANNED


def test_a_heic_photo_is_read_and_drawn():
    found = document(data := (Path(__file__).parents[1] / "formats/photo.heic").read_bytes(), "IMG_1.HEIC")
    assert found.text == "Total 27.90"
    assert_box_is_on_ink(data, "IMG_1.HEIC", found)


def test_each_tiff_frame_is_a_page():
    data = saved(Image.new("1", (200, 200), 1), "TIFF", save_all=True, append_images=[scan()])
    assert [len(page.lines) for page in document(data, "a.tif").pages] == [0, 3]


def test_page_and_pixel_limits_name_their_setting():
    assert "ROWMILL_MAX_PAGES" in read(pdf(total, total), "a.pdf", Settings(max_pages=1))[0].error
    assert "ROWMILL_MAX_PIXELS" in read(saved(scan(), "PNG"), "a.png", Settings(max_pixels=1000))[0].error


def test_the_ocr_check_names_its_models():
    assert "rec" in check_ocr()
