import io
from pathlib import Path

import pytest
import xlsxwriter

from pipeline.read import read
from pipeline.read.numberformat import shown
from pipeline.settings import Settings
from tests.support.documents import document, zipped


def word(run="", paragraph=""):
    body = f"<p><pPr>{paragraph}</pPr><r><rPr>{run}</rPr><t>Old</t></r></p><p><r><t>New</t></r></p>"
    styles = (
        '<s><style styleId="Gone"><rPr><vanish/></rPr></style><style styleId="Child"><basedOn val="Gone"/></style></s>'
    )
    return zipped({"word/document.xml": f"<document>{body}</document>", "word/styles.xml": styles}), "a.docx"


def open_text(properties):
    styles = f'<automatic-styles><style name="T"><text-properties {properties}/></style></automatic-styles>'
    return zipped({"content.xml": f'<d>{styles}<p><span style-name="T">Old</span></p><p>New</p></d>'}), "a.odt"


def web(old, css=""):
    return f"<html><style>{css}</style><body>{old}<p>New</p>".encode(), "a.html"


def rich(old):
    colours = r"{\colortbl;\red255\green255\blue255;\red0\green0\blue0;}"
    return rf"{{\rtf1{colours}{old}\par New}}".encode(), "a.rtf"


def workbook(fill):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        fill(book, book.add_worksheet())
    return file.getvalue(), "a.xlsx"


def sheet(change=lambda sheet: None, **style):
    def fill(book, sheet):
        sheet.write("A1", "Old", book.add_format(style))
        sheet.write("B2", "New")
        change(sheet)

    return workbook(fill)


def open_sheet(row="", column=""):
    cells = "<table-cell><p>Old</p></table-cell>", "<table-cell/><table-cell><p>New</p></table-cell>"
    empty = '<table-row number-rows-repeated="1048000"><table-cell number-columns-repeated="16384"/></table-row>'
    rows = f"<table-row {row}>{cells[0]}</table-row>{empty}<table-row>{cells[1]}</table-row>"
    return zipped({"content.xml": f"<d><table><table-column {column}/>{rows}</table></d>"}), "a.ods"


UNREAD = [
    *map(word, ["<vanish/>", "<strike/>", "<dstrike/>", '<sz val="2"/>', '<color val="FFFFFF"/>']),
    word('<rStyle val="Child"/>'),
    word(paragraph='<pStyle val="Gone"/>'),
    word('<color val="000000"/><highlight val="black"/>'),
    *map(open_text, ['display="none"', 'text-line-through-style="solid"', 'color="#ffffff"', 'font-size="1pt"']),
    *(
        web(f'<div style="{style}"><b>Old</b></div>')
        for style in [
            *["display:none", "visibility:hidden", "opacity:0", "color:#FFF", "color:transparent", "font-size:0"],
            *["max-height:0;overflow:hidden", "position:absolute;left:-9999px", "text-decoration:line-through"],
        ]
    ),
    *map(web, ["<del>Old</del>", "<s>Old</s>", "<font color=white>Old</font>"]),
    web('<p class="a" style="display:block">Old</p>', "p.a {display: none !important} ??? {color: red}"),
    *map(rich, [r"{\v Old}", r"\strike Old\strike0", r"{\deleted \u214?ld}", r"{\cf1 Old}", r"\fs2 Old\plain"]),
    sheet(lambda sheet: sheet.set_row(0, options={"hidden": True})),
    sheet(lambda sheet: sheet.set_column(0, 0, options={"hidden": True})),
    ("O\u0336l\u0336d\u0336\nNew".encode(), "a.txt"),
    sheet(font_strikeout=True),
    sheet(font_color="white"),
    sheet(num_format=";;;"),
    open_sheet(row='visibility="collapse"'),
    open_sheet(column='visibility="collapse"'),
]
READ = [
    word('<strike val="0"/>'),
    word('<vanish val="false"/>', '<pStyle val="Gone"/>'),
    word(paragraph="<rPr><vanish/></rPr>"),
    word('<color val="FFFFFF"/>', '<shd val="clear" fill="002060"/>'),
    open_text('color="#ffffff" background-color="#002060"'),
    web('<table bgcolor="navy"><tr><td style="color:white">Old</table>'),
    web('<p style="color:white;background:url(a.png)">Old</p>'),
    web('<div style="font-size:0"><p style="font-size:14px">Old</p></div>'),
    web('<p id="b" class="a">Old</p>', "#b {display: block} .a {display: none}"),
    web('<p class="a">Old</p>', "@media (max-width: 400px) {.a {display: none}}"),
    rich(r"{\cf1\highlight2 Old}"),
    sheet(font_color="white", bg_color="navy"),
    open_sheet(),
]


def named(files):
    return pytest.mark.parametrize("file", files, ids=[name for _, name in files])


@named(UNREAD)
def test_hidden_deleted_and_struck_text_is_left_out(file):
    assert document(*file).text == "New"


@named(READ)
def test_text_that_only_looks_like_hidden_text_is_read(file):
    assert document(*file).text == "Old\nNew"


def test_a_word_files_watermark_is_read():
    body = '<d><p><r><pict><shape><textpath string="DRAFT"/></shape></pict></r></p></d>'
    assert document(zipped({"word/document.xml": body}), "a.docx").text == "DRAFT"


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (417, '"INV-"00000', "INV-00417"),
        (1536.0119999, '"£"#,##0.00', "£1536.01"),
        (2.675, "0.00", "2.68"),
        (0.19, "0%", "19%"),
        (0.075, "0.0#%", "7.5%"),
        (5, "0.##", "5"),
        (0.5, "#.00", "0.50"),
        (1234.5, "#,##0.00\\ [$€-407]", "1234.50 €"),
        (-12.5, "$0.00", "-$12.50"),
        (-12.5, "0.00_);[Red](0.00)", "(12.50)"),
        (-12.5, "0.00;[Red]0.00", "-12.50"),
        (-0.001, "0.00", "0.00"),
        (0, '0.00;-0.00;"-"??', "-"),
        (123456, "00-00-00", "12-34-56"),
        (2026007, '0000"/"000', "2026/007"),
        (12500, '0.0,"k"', "12.5k"),
        (5, '[=1]0" day";0" days"', "5 days"),
        (1 / 3, "General", "0.3333333333"),
        (400123456789, "General", "400123456789"),
        (3, 'General" h"', "3 h"),
        (46247.6, "[$-409]d\\-mmm\\-yy;@", "2026-08-13"),
        (1.5, "[h]:mm", "36:00"),
        ("17", '"No. "@', "No. 17"),
    ],
)
def test_a_number_is_what_its_format_shows(value, code, text):
    assert shown(value, code) == text


def test_a_sheet_gives_formatted_cells_text_boxes_and_no_struck_run():
    def fill(book, sheet):
        sheet.write("A1", 417, book.add_format({"num_format": '"INV-"00000'}))
        sheet.write_rich_string("A2", "Pay ", book.add_format({"font_strikeout": True}), "Old ", "New")
        sheet.insert_textbox("C1", "CANCELLED")
        (other := book.add_worksheet()).write("A1", "Secret")
        other.hide()

    assert document(*workbook(fill)).text == "INV-00417\nPay New\nCANCELLED"


def test_an_xls_file_gives_only_what_it_shows():
    data = (Path(__file__).parents[1] / "formats/hidden.xls").read_bytes()
    assert document(data, "a.xls").text == "INV-00417\nOn navy\n19%"


def test_a_far_cell_is_read_as_a_near_one():
    assert document(*sheet(lambda sheet: sheet.write("XFD1048576", "Far"))).text == "Old\nNew\nFar"


def test_a_sheet_that_would_fill_the_memory_is_refused():
    diagonal = workbook(lambda book, sheet: [sheet.write(n, n, "x" * 200) for n in range(600)])
    cell = f'<table-cell number-columns-repeated="999"><p>{"x" * 200}</p></table-cell>'
    repeated = f'<d><table><table-row number-rows-repeated="999999">{cell}</table-row></table></d>'
    for file in (diagonal, (zipped({"content.xml": repeated}), "a.ods")):
        assert "has a sheet that is too large" in read(*file, Settings())[0].error
