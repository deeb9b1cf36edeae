import pytest
from PIL import Image, ImageDraw
from reportlab.lib.utils import ImageReader

from pipeline.read import read
from pipeline.settings import Settings
from pipeline.store.packing import pack, unpack
from tests.support.documents import document, pdf

OLD = "BT /F 12 Tf 60 600 Td (Old 111) Tj ET"
NEW = "BT /F 12 Tf 60 600 Td (New 222) Tj ET"
BOX = "55 595 100 18 re"


def raw(content, *, form="", form_keys="", annotations="", catalog="", rotate=0):
    """A page that says `Invoice`, then `content`. `form` is the content of /X, and of any `/AP <</N 5 0 R>>`."""
    resources = (
        "/Resources <</Font <</F <</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>> /XObject <</X 5 0 R>>"
        " /ExtGState <</Clear <</ca 0>> /Faint <</ca 0.3>>>> /Properties <</Off 6 0 R /On 7 0 R>>>>"
    )
    content = f"BT /F 12 Tf 60 700 Td (Invoice) Tj ET {content}"
    objects = [
        f"<</Type/Catalog /Pages 2 0 R /OCProperties <</OCGs [6 0 R 7 0 R] /D <</OFF [6 0 R]>>>> {catalog}>>",
        "<</Type/Pages /Kids [3 0 R] /Count 1>>",
        f"<</Type/Page /Parent 2 0 R /MediaBox [0 0 600 800] /Rotate {rotate} /Contents 4 0 R {resources}"
        f" /Annots [{annotations}]>>",
        f"<</Length {len(content)}>> stream\n{content}\nendstream",
        f"<</Subtype/Form /BBox [50 590 250 620] {form_keys} {resources} /Length {len(form)}>>"
        f" stream\n{form}\nendstream",
        "<</Type/OCG /Name (Off)>>",
        "<</Type/OCG /Name (On)>>",
    ]
    body = "".join(f"{number} 0 obj {each} endobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer <</Root 1 0 R>>\n%%EOF".encode()


def annotation(kind, more=""):
    return f"<</Type/Annot /Subtype/{kind} /Rect [50 590 250 620] {more}>>"


def overlays(found):
    return [cell.text for line in found.lines for cell in line.cells if cell.overlay]


HIDDEN = {
    "invisible": raw(f"3 Tr {OLD}"),
    "white": raw(f"1 g {OLD}"),
    "nearly white": raw(f"0 0 0 0.01 k {OLD}"),
    "blue on blue": raw(f"0 0 1 rg {BOX} f {OLD}"),
    "transparent": raw(f"/Clear gs {OLD}"),
    "in a transparent group": raw("/Clear gs /X Do", form=OLD),
    "tiny": raw(OLD.replace("12 Tf", "1 Tf")),
    "off the page": raw(OLD.replace("60 600", "-300 600")),
    "clipped": raw(f"0 0 20 20 re W n {OLD}"),
    "outside its group": raw("/X Do", form=OLD.replace("600", "400")),
    "on a hidden layer": raw(f"/OC /Off BDC {OLD} EMC"),
    "in a group on a hidden layer": raw("/X Do", form=OLD, form_keys="/OC 6 0 R"),
    "under a white box": raw(f"{OLD} 1 g {BOX} f"),
    "under a box on a rotated page": raw(f"{OLD} 1 g {BOX} f", rotate=90),
    "under a moved group": raw(f"{OLD} 1 0 0 1 0 -100 cm /X Do", form=f"{BOX} f", form_keys="/Matrix [1 0 0 1 0 100]"),
    "under a marker": raw(f"{OLD} 16 w 55 604 m 150 604 l S"),
    "struck by a line": raw(f"{OLD} 60 604 m 102 604 l S"),
    "struck by a line that is too long": raw(f"{OLD} 59 604 m 118 604 l S"),
    "struck by a thin box": raw(f"60 603 42 0.6 re f {OLD}"),
    "struck by an annotation": raw(OLD, annotations=annotation("StrikeOut")),
    "in a hidden annotation": raw("", form=OLD, annotations=annotation("FreeText", "/F 2 /AP <</N 5 0 R>>")),
    "in an annotation for print": raw("", form=OLD, annotations=annotation("FreeText", "/F 36 /AP <</N 5 0 R>>")),
}
SHOWN = {
    "white on dark": raw(f"{BOX} f 1 g {OLD}"),
    "white on a round shape": raw(f"40 604 m 40 640 170 640 170 604 c 170 570 40 570 40 604 c f 1 g {OLD}"),
    "pale": raw(f"0.9 g {OLD}"),
    "pale on a rotated page": raw(f"0.9 g {OLD}", rotate=270),
    "outlined": raw(f"1 g 1 Tr {OLD}"),
    "highlighted": raw(f"{OLD} /Faint gs 1 1 0 rg {BOX} f"),
    "framed": raw(f"{OLD} {BOX} S"),
    "underlined": raw(f"{OLD} 60 598.5 m 102 598.5 l S"),
    "crossed by a table's rule": raw(f"{OLD} 20 604 m 580 604 l S"),
    "on a visible layer": raw(f"/OC /On BDC {OLD} EMC"),
    "covered and typed again": raw(f"{OLD} 1 g {BOX} f 0 g {OLD}"),
    "in a negative size": raw("1 0 0 -1 0 800 cm BT /F -12 Tf -100 Tz 60 200 Td (Old 111) Tj ET"),
}


@pytest.mark.parametrize("how", HIDDEN)
def test_text_that_a_person_does_not_read_is_left_out(how):
    assert document(HIDDEN[how]).text == "Invoice"


@pytest.mark.parametrize("how", SHOWN)
def test_text_that_shows_is_read(how):
    assert document(SHOWN[how]).text == "Invoice\nOld 111"


def test_a_patch_replaces_only_what_it_covers():
    patched = raw(f"{OLD} 1 g 81 597 40 14 re f 0 g BT /F 12 Tf 82 600 Td (222) Tj ET")
    assert document(patched).text == "Invoice\nOld 222"


def test_a_row_of_dots_behind_a_value_is_no_part_of_it():
    dots = "BT /F 12 Tf 20 600 Td (........................) Tj ET"
    assert document(raw(f"{dots} 1 g 60 595 100 18 re f 0 g {NEW}")).text == "Invoice\nNew 222"


def test_a_text_box_takes_the_place_of_what_it_covers_and_is_marked_in_the_store_too():
    found = document(raw(OLD, form=f"1 g {BOX} f 0 g {NEW}", annotations=annotation("FreeText", "/AP <</N 5 0 R>>")))
    assert (found.text, overlays(found), overlays(unpack(pack(found)))) == ("Invoice\nNew 222", *[["New 222"]] * 2)


@pytest.mark.parametrize(
    "note",
    [
        annotation("Text", "/Contents (Void)"),
        annotation("FreeText", "/Contents (Void)"),
        annotation("Stamp", "/Name/Void"),
    ],
)
def test_a_comment_or_stamp_with_no_appearance_is_read(note):
    found = document(raw(OLD, annotations=note))
    assert (found.text, overlays(found)) == ("Invoice\nOld 111\nVoid", ["Void"])


def test_a_slightly_slanted_stamp_is_an_overlay():
    assert overlays(document(raw("BT /F 40 Tf 0.985 0.174 -0.174 0.985 60 400 Tm (NOT VALID) Tj ET"))) == ["NOT VALID"]


@pytest.mark.parametrize("dynamic", ["/NeedsRendering true", ""])
def test_an_xfa_form_says_that_it_cannot_be_read(dynamic):
    (part,) = read(raw("", catalog=f"/AcroForm <</Fields [] /XFA 4 0 R>> {dynamic}"), "a.pdf", Settings())
    assert part.error.startswith("a.pdf is an XFA form")


def picture(text, mode="RGB"):
    made = Image.new(mode, (400, 300), (255, 255, 255, 0))
    ImageDraw.Draw(made).text((30, 120), text, "black", font_size=44)
    return ImageReader(made)


def letter(canvas):
    for row in range(6):
        canvas.drawString(60, 760 - 15 * row, "Please find below the bill that we spoke about")


def test_a_bill_that_is_a_picture_among_text_is_read_in_its_place():
    def draw(canvas):
        letter(canvas)
        canvas.drawImage(picture("Total 27.90"), 100, 300, 400, 300)
        canvas.drawString(60, 100, "Regards")

    found = document(pdf(draw))
    assert (found.text.splitlines()[-2:], found.exact) == (["Total 27.90", "Regards"], False)
    assert found.lines[-2].cells[0].box[:2] == pytest.approx((130 / 600, 327 / 800), abs=0.015)


def test_a_stamp_that_is_a_picture_is_an_overlay_and_hides_nothing():
    def draw(canvas):
        letter(canvas)
        canvas.drawImage(picture("CANCELLED", "RGBA"), 100, 640, 200, 150, mask="auto")

    found = document(pdf(draw))
    assert (overlays(found), found.text.count("spoke about")) == (["CANCELLED"], 6)


def test_a_scans_ocr_layer_is_read_except_under_a_patch():
    def draw(canvas):
        canvas.drawImage(picture(""), 0, 0, 600, 800)
        for row, text in enumerate(["Invoice", "Due", "Old 111"]):
            canvas.drawString(60, 700 - 50 * row, text, mode=3)
        canvas.setFillGray(1)
        canvas.rect(55, 595, 100, 18, stroke=0, fill=1)
        canvas.setFillGray(0)
        canvas.drawString(60, 600, "New 222")

    assert document(pdf(draw)).text == "Invoice\nDue\nNew 222"
