import io
import sys
from datetime import date
from email.message import EmailMessage
from pathlib import Path

import docx
import pytest
import xlsxwriter
from PIL import Image

from pipeline.read import from_text, read, render
from pipeline.settings import Settings
from tests.support.documents import document, zipped

SAVED = Path(__file__).parents[1] / "formats"  # Tiny files of our own, in formats that no dependency writes.
TABLE = [["Item", "Qty", "Amount"], ["Long rye loaf", "", "4,20"], ["Bun", "12", "6,00"]]


def png(width, height):
    Image.new("L", (width, height), 255).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def marked_up(row, cell):
    return "".join(row % "".join(cell % text for text in texts) for texts in TABLE)


def word():
    made = docx.Document()
    made.sections[0].header.paragraphs[0].text = "Top"
    made.sections[0].footer.paragraphs[0].text = "End"
    table = made.add_table(3, 3)
    for y, texts in enumerate(TABLE):
        for x, text in enumerate(texts):
            table.cell(y, x).text = text
    made.save(file := io.BytesIO())
    return file.getvalue()


def workbook(rows):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"default_date_format": "dd/mm/yy"}) as book:
        sheet = book.add_worksheet()
        sheet.set_header("&C&BTop")
        sheet.set_footer("&LEnd")
        for y, values in enumerate(rows):
            sheet.write_row(y, 0, values)
    return file.getvalue()


def separated(delimiter):
    quote = '"%s"' if delimiter == "," else "%s"
    return "\r\n".join(["Top", *(delimiter.join(quote % text for text in row) for row in TABLE), "End"]).encode()


def open_document():
    table = marked_up("<table-row>%s</table-row>", "<table-cell><p>%s</p></table-cell>")
    styles = "<s><header><p>Top</p></header><footer><p>End</p></footer></s>"
    return zipped({"content.xml": f"<d><table>{table}</table></d>", "styles.xml": styles})


FILES = {
    "a.docx": word,
    "a.xlsx": lambda: workbook(TABLE),
    "a.odt": open_document,
    "commas.csv": lambda: separated(","),
    "semicolons.csv": lambda: separated(";"),
    "tabs.CSV": lambda: separated("\t"),
    "a.html": lambda: f"<script>x</script>Top<table>{marked_up('<tr>%s</tr>', '<td> %s </td>')}</table>End".encode(),
    "a.rtf": lambda: (
        r"{\rtf1{\header Top\par}" + marked_up(r"\trowd\cellx9\cellx99\cellx999 %s\row ", r"\intbl %s\cell ") + "End}"
    ).encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_table_columns_line_up_between_header_and_footer(name):
    lines = document(FILES[name](), name).lines
    assert [line.text for line in lines] == ["Top", "Item  Qty  Amount", "Long rye loaf  4,20", "Bun  12  6,00", "End"]
    assert len({line.cells[-1].box.left for line in lines[1:4]}) == 1


def test_merged_html_cells_keep_later_cells_in_their_column():
    html = b"<table><tr><td rowspan=2>A<td>B<td>1<tr><td>C<td>2<tr><td colspan=2>A long total<td>3</table>"
    assert len({line.cells[-1].box.left for line in document(html, "a.htm").lines}) == 1


def test_spreadsheet_dates_are_iso_and_numbers_have_no_float_noise():
    data = workbook([[date(2026, 4, 3), 0.1 + 0.2, 1200, 1e-7, "007"]])
    assert document(data, "a.xlsx").lines[1].text == "2026-04-03  0.3  1200  0.0000001  007"


def test_text_has_cells_pages_and_gaps():
    found = from_text("Cafe\u0301\xa0noir\t4\n\n合計  5\nabcd  6\fNext")
    assert found.text == "Café noir  4\n合計  5\nabcd  6\nNext"
    first, second, third, last = found.lines
    assert second.cells[1].box.left == third.cells[1].box.left
    assert second.cells[0].box.top > first.cells[0].box.bottom
    assert last.page == 2
    assert render(b"", "a.txt", "", found.pages[0], Settings()) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["Total 12,50 €", "Total £45.00", "Müller GmbH\nStraße 5", "Crème brûlée à 5 €"])
def test_notepad_encodings_give_the_same_document(text, encoding):
    assert document(text.replace("\n", "\r\n").encode(encoding), "a.txt") == from_text(text)


def test_xml_is_kept_and_readable_and_its_entities_are_not_loaded(tmp_path):
    (other := tmp_path / "other").write_text("elsewhere")
    data = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}">]><a><Total>5.00</Total><b>&e;</b></a>'.encode()
    found = document(data, "a.xml")
    assert (found.xml, found.text) == ([data], "a\nTotal  5.00")


def test_a_damaged_inline_photo_is_reported_and_a_drawn_logo_is_not():
    mail = EmailMessage()
    mail.set_content("Sent from my phone")
    mail.add_attachment(b"<svg/>", "image", "svg+xml", filename="logo.svg", disposition="inline")
    mail.add_attachment(bytes(90_000), "image", "jpeg", filename="photo.jpg", disposition="inline")
    _, photo = read(mail.as_bytes(), "m.eml", Settings())
    assert photo.error.startswith("m.eml/photo.jpg is broken")


def test_a_mail_gives_its_cover_and_attachments_but_not_its_logo():
    mail = EmailMessage()
    mail["Subject"] = "Your bill"
    mail.set_content("View this in a browser")
    mail.add_alternative("<p>Sée attached</p>", subtype="html")
    mail.add_attachment(png(200, 60), "image", "png", filename="logo.png", disposition="inline")
    mail.add_attachment("one", filename="é.txt")
    mail.add_attachment("two", filename="é.txt")
    files = {"in/b.png": png(40, 20), "__MACOSX/._b.png": "x", "bad.pdf": "x"}
    mail.add_attachment(zipped(files), "application", "zip", filename="a.zip")
    parts = read(data := mail.as_bytes(), "m.eml", Settings())
    assert [part.name for part in parts] == ["", "é.txt", "é (2).txt", "a.zip/in/b.png", "a.zip/bad.pdf"]
    assert (parts[0].cover, parts[0].document.text) == (True, "Subject: Your bill\nSée attached")
    assert parts[4].error.startswith("m.eml/a.zip/bad.pdf is broken")
    picture = render(data, "m.eml", parts[3].name, parts[3].document.pages[0], Settings())
    assert Image.open(io.BytesIO(picture)).size == (40, 20)


@pytest.mark.parametrize("setting", ["max_bytes", "max_depth", "max_unpacked_bytes"])
def test_a_file_past_a_limit_names_the_setting(setting):
    data = zipped({"b.zip": zipped({"c.txt": "Total 5"})})
    assert read(data, "a.zip", Settings())[0].document.text == "Total 5"
    assert f"ROWMILL_{setting.upper()}" in read(data, "a.zip", Settings(**{setting: 1}))[0].error


@pytest.mark.parametrize(
    "suffix", ["pdf", "png", "docx", "xlsx", "odt", "rtf", "xml", "eml", "msg", "zip", "txt", "exe"]
)
@pytest.mark.parametrize("data", [b"", bytes(range(256)) * 4], ids=["empty", "noise"])
def test_bad_input_gives_one_line_that_names_the_file(suffix, data):
    (part,) = read(data, f"a.{suffix}", Settings())
    assert part.document is None
    assert part.error.startswith(f"a.{suffix} is ")
    assert "\n" not in part.error


@pytest.mark.parametrize("name", ["sheets.xls", "sheets.ods"])
def test_each_visible_sheet_of_an_xls_or_ods_file_is_a_page(name):
    found = document((SAVED / name).read_bytes(), name)
    assert [(line.page, line.text) for line in found.lines] == [
        (1, "Crème  4.2"),
        (1, "Bun  12  2026-04-03"),
        (2, "Last"),
    ]


def test_an_outlook_mail_gives_its_html_body_and_files_and_names_what_is_no_file():
    cover, file, item = read((SAVED / "mail.msg").read_bytes(), "m.msg", Settings())
    assert cover.document.text.splitlines() == [
        'From: "Harbour Bakery" <bills@bakery.example>',
        "To: office@shop.example",
        "Subject: Your bill",
        "Total 5 €",
    ]
    assert (file.name, file.document.text) == ("é.txt", "one")
    assert item.error.startswith("m.msg/Earlier mail is an Outlook item")


def test_a_locked_archive_asks_for_its_password_and_opens_with_it():
    def opened(name, *passwords):
        return read((SAVED / name).read_bytes(), name, Settings(password=list(passwords)))[0]

    assert opened("locked.zip").error.startswith("locked.zip/a.txt is locked. Give its password")
    assert "no password given opens it" in opened("locked.zip", *map(str, range(600))).error
    assert opened("locked.zip", "wrong", "sesame").document.text == "Total 27.90"
    assert "Unpack the archive yourself" in opened("aes.zip", "sesame").error


@pytest.mark.parametrize("written", ["Müller".encode("cp437"), "Müller".encode(), "Mu\u0308ller".encode()])
def test_names_in_archives_from_windows_linux_and_macos_are_alike(written):
    blank = "x" * len(written)
    data = zipped({f"{blank}.txt": "Total 5"}).replace(blank.encode(), written)
    assert read(data, "a.zip", Settings())[0].name == "Müller.txt"


def test_terminal_colours_are_not_text():
    assert from_text("\x1b[1;32mTotal\x1b[0m  5").text == "Total  5"


def test_a_library_that_does_not_load_is_not_blamed_on_the_file(monkeypatch):
    monkeypatch.setitem(sys.modules, "pipeline.read.rtf", None)
    assert "a.rtf needs a library that does not load" in read(b"{\\rtf1 x}", "a.rtf", Settings())[0].error


TABLE_OF_SUMS = "Bill 17\nNet  10.00\nTax  2.00\nTotal  12.00"


@pytest.mark.parametrize("suffix", ["eml", "msg"])
@pytest.mark.parametrize(
    ("plain", "rich", "wanted"),
    [
        (TABLE_OF_SUMS, "Please view the text version", "plain"),
        ("Thanks", "<img src='a.png'>", "plain"),
        (TABLE_OF_SUMS, TABLE_OF_SUMS, "rich"),
        (TABLE_OF_SUMS + " <https://shop.example/1/2/3?a=4&b=5>" * 9, TABLE_OF_SUMS, "rich"),
        ("View this in a browser. " + "This mail is private. " * 12, TABLE_OF_SUMS, "rich"),
    ],
    ids=["stub", "blank", "twins", "links", "disclaimer"],
)
def test_a_mails_body_is_the_version_that_holds_the_content(monkeypatch, suffix, plain, rich, wanted):
    plain, rich = f"{plain} plain", f"<pre>{rich} rich</pre>" if "<img" not in rich else rich
    mail = EmailMessage()
    mail.set_content(plain)
    mail.add_alternative(rich, subtype="html")
    monkeypatch.setattr("oxmsg.Message.body", plain)
    monkeypatch.setattr("oxmsg.Message.html_body", rich)
    data = mail.as_bytes() if suffix == "eml" else (SAVED / "mail.msg").read_bytes()
    words = read(data, f"m.{suffix}", Settings())[0].document.text.split()
    assert {"plain", "rich"} & set(words) == {wanted}
