import json
from datetime import date
from decimal import Decimal
from textwrap import dedent
from typing import Annotated

import pytest
from pydantic import BaseModel

from pipeline import Labels
from pipeline.extract.witnesses.tables import find_tables, name_columns
from pipeline.read import from_text
from pipeline.schema import load_schema
from pipeline.schema.fields import examine
from pipeline.values import conventions
from tests.support.reading import printed

LINES = examine(list[load_schema("_line").model], "lines").without_extras()


def tables(source, field=LINES, **options):
    document = from_text(dedent(source)) if isinstance(source, str) else source
    return find_tables(document, field, conventions(document.text), **options)


def rows(table):
    return ["|".join(str(span.value) if span else "" for span in row.values()) for row in table.rows]


def named(source, field, ask):
    document = from_text(dedent(source))
    return name_columns(document, field, conventions(document.text), ask)


LAYOUTS = {
    "wrapped descriptions, codes, units and signs": (
        """
        Pos  Item no.  Description            Qty    Unit price     Amount
        1    A-100     Oak shelf, oiled     2 pcs        $40.00     $80.00
                       with brackets
        2    77812     500 screws           1 box         $6.50      $6.50
                                                       Subtotal     $86.50
        """,
        ["Oak shelf, oiled with brackets|2|40.00|80.00", "500 screws|1|6.50|6.50"],
    ),
    "a header of two lines, and a discount": (
        """
        Bezeichnung     Menge     Preis    Rabatt     Preis
                                 einzel         %    gesamt
        Leim                4     10,00     10,00     36,00
        Zwinge              2     25,00     20,00     40,00
        Summe                                         76,00
        """,
        ["Leim|4|10.00|36.00", "Zwinge|2|25.00|40.00"],
    ),
    "an unknown language": (
        """
        Tuote          Hinta     Määrä     Yhteensä
        Vasara         12,50         2        25,00
        Saha           30,00         3        90,00
        Veroton                              115,00
        Vero                                  27,60
        Maksettava                           142,60
        """,
        ["Vasara|2|12.50|25.00", "Saha|3|30.00|90.00"],
    ),
    "no header and no product": (
        """
        Window cleaning     45.00
        Tax advice          30.00
        Total               75.00
        Cash               100.00
        """,
        ["Window cleaning|||45.00", "Tax advice|||30.00"],
    ),
    "a count without a price": (
        "Soap     3     6.00\nComb     1     2.50\nTotal          8.50",
        ["Soap|3||6.00", "Comb|1||2.50"],
    ),
    "a space that groups digits, and one that parts figures": (
        """
        Désignation      Qté Prix       Montant
        Audit            1 150,00        150,00
        Formation        2 1 150,00    2 300,00
        Total HT                       2 450,00
        """,
        ["Audit|1|150.00|150.00", "Formation|2|1150.00|2300.00"],
    ),
    "a page break": (
        """
        Item           Qty    Price    Amount
        Rope             2     5.00     10.00
        Cleat            4     3.00     12.00
        Carried forward                 22.00
                                            1
        \f
        Invoice 5512, due              140.00
        Item           Qty    Price    Amount
        Brought forward                 22.00
        Anchor           1   118.00    118.00
        Total                          140.00
        """,
        ["Rope|2|5.00|10.00", "Cleat|4|3.00|12.00", "Anchor|1|118.00|118.00"],
    ),
    "sections, and an item that sounds like a total": (
        """
        Description          Qty    Price    Amount
        Total care kit         2     5.00     10.00
        Subtotal                              10.00

        Labour
        Fitting                3    20.00     60.00
        Subtotal                              60.00
        Net total                             70.00
        """,
        ["Total care kit|2|5.00|10.00", "Fitting|3|20.00|60.00"],
    ),
    "one row above a tax summary": (
        """
        Description      Qty    Price    Amount
        Hosting            1    50.00     50.00

        VAT rate     Net amount    VAT amount     Total
        20%               50.00         10.00     60.00
        """,
        ["Hosting|1|50.00|50.00"],
    ),
    "a heading that names another column": (
        """
        Amount    Product      Price     Total
        3         Kite          7.00     21.00
        2         String        1.50      3.00
        """,
        ["Kite|3|7.00|21.00", "String|2|1.50|3.00"],
    ),
    "figures under their description": (
        """
        Description         Qty    Price    Amount
        Garden hose
                              2     9.00     18.00
        Brass nozzle
                              3     4.00     12.00
        Total                                30.00
        """,
        ["Garden hose|2|9.00|18.00", "Brass nozzle|3|4.00|12.00"],
    ),
    "a single space between everything": (
        """
        Description Qty Price Amount
        Blue ink 2 4.50 9.00
        Paper for the copier 10 3.00 30.00
        Total 39.00
        """,
        ["Blue ink|2|4.50|9.00", "Paper for the copier|10|3.00|30.00"],
    ),
    "a code that runs into the description": (
        """
        Code   Description      Qty    Price    Amount
        A1     Tape               2     3.00      6.00
        B2     Glue               1     4.00      4.00
        CX-900 Long ruler         5     2.00     10.00
        """,
        ["Tape|2|3.00|6.00", "Glue|1|4.00|4.00", "Long ruler|5|2.00|10.00"],
    ),
    "OCR text that does not line up": (
        """
        Réf  Désignaton  Qantité  Prix  Montant
        KX_1  Lampe de chevet  3,00 Unités  20,00 TVA 20%  60,00 €
        12 rue du Port  Tapis  2,00 Unités  1 000,00  2 000,00
        en laine  €
        (555)-201-3344
        Vase bleu  4,00 Unités  S,OO  20,00 €
        Miroir  2,00 Unités  15,00  3O,OO €
        Total HT  2 110,00 €
        """,
        [
            "Lampe de chevet|3.00|20.00|60.00",
            "Tapis en laine|2.00|1000.00|2000.00",
            "Vase bleu|4.00||20.00",
            "Miroir|2.00|15.00|",
        ],
    ),
    "OCR that breaks a figure or loses its mark": (
        """
        Description  Qty  Price  Amount
        Cabinet  5.0  500.00  2. 500.00
        Small stool  2.0  1250  25.00
        Mat  3.0  4.00  12.00
        """,
        ["Cabinet|5.0|500.00|2500.00", "Small stool|2.0|12.50|25.00", "Mat|3.0|4.00|12.00"],
    ),
    "a price per hundred, which stays as printed": (
        """
        Description     Qty    Price    Amount
        Rivets          200     5.00     10.00
        """,
        ["Rivets|200|5.00|10.00"],
    ),
    "sections of flat fees, and a spreadsheet's unused rows": (
        """
        Description        Amount
        Digging            250.00
        Travel              50.00
        Subtotal           300.00
        Disposal            80.00
                             0.00
        Subtotal            80.00
        Total              380.00
        """,
        ["Digging|||250.00", "Travel|||50.00", "Disposal|||80.00"],
    ),
    "figures centred on their description": (
        printed(
            (10, (10, "Description"), (50, "Qty"), (60, "Price"), (80, "Amount")),
            (13, (10, "Boiler service")),
            (13.6, (51, "2"), (60, "40.00"), (81, "80.00")),
            (14.2, (10, "Both flats")),
            (17, (10, "Valve")),
            (17.6, (51, "3"), (60, "10.00"), (81, "30.00")),
            (18.2, (10, "Brass")),
        ),
        ["Boiler service Both flats|2|40.00|80.00", "Valve Brass|3|10.00|30.00"],
    ),
    "an amount set a line lower, and headings that miss their figures": (
        printed(
            (10, (25, "Description"), (50, "Qty"), (60, "Price"), (75, "Amount")),
            (13, (10, "Tea"), (55, "2"), (66, "4.00")),
            (14, (85, "8.00")),
        ),
        ["Tea|2|4.00|8.00"],
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_first_candidate_holds_the_printed_rows(name):
    source, expected = LAYOUTS[name]
    assert rows(tables(source)[0]) == expected


@pytest.mark.parametrize("name", LAYOUTS)
def test_columns_handed_back_as_json_give_the_same_rows(name):
    source, expected = LAYOUTS[name]
    again = tables(source, columns=json.loads(json.dumps(tables(source)[0].columns)))[0]
    assert (rows(again), again.by) == (expected, "layout")


def test_a_table_says_what_fixed_its_roles_and_which_lines_it_takes():
    table = tables(LAYOUTS["wrapped descriptions, codes, units and signs"][0])[0]
    assert (table.by, table.lines, table.rows[0]["amount"].text) == ("labels", {0, 1, 2, 3}, "80.00")
    assert tables(LAYOUTS["an unknown language"][0])[0].by == "sums"


def test_a_table_says_why_it_left_each_line_out():
    source = LAYOUTS["sections of flat fees, and a spreadsheet's unused rows"][0]
    assert tables(source)[0].left_out == {3: "a total", 5: "an unused row", 6: "a total", 7: "a total"}


def test_net_and_gross_columns_are_both_offered():
    found = tables("""
        Description    Qty    Price    Net amount    VAT amount     Total
        Desk             2   100.00        200.00         40.00    240.00
        Lamp             3    10.00         30.00          6.00     36.00
        Total                              230.00         46.00    276.00
        """)
    assert [sum(row["amount"].value for row in table.rows) for table in found] == [230, 276]


def test_rows_are_offered_with_and_without_sub_items():
    found = tables("""
        Description       Qty    Price    Amount
        Tablet              1   300.00    300.00
          of which levy                     4.00
        Case                2    10.00     20.00
        Total                             320.00
        """)
    assert [len(table.rows) for table in found] == [2, 3]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "The price and description of the service follow.\nCall 555 0100.",
        "Subtotal  10.00\nTax  2.00\nTotal  12.00",
    ],
)
def test_prose_and_totals_are_no_table(text):
    assert tables(text) == []


def test_an_item_that_equals_the_sum_above_it_is_offered_as_a_row():
    found = tables("Item    Amount\nDesign   12.00\nTravel    3.00\nPrint    15.00\nTotal    30.00")
    assert ["Design|||12.00", "Travel|||3.00", "Print|||15.00"] in map(rows, found)


def test_no_row_of_a_long_table_is_lost():
    body = "".join(f"Part {n:<10}{n % 7 + 2:>5}{2:>8}.00{2 * (n % 7 + 2):>8}.00\n" for n in range(5000))
    assert len(tables(f"Description      Qty      Price     Amount\n{body}")[0].rows) == 5000


class Visit(BaseModel):
    who: Annotated[str, Labels("visitor")]
    day: Annotated[date, Labels("date")]
    purpose: Annotated[str | None, Labels("purpose")] = None


class Part(BaseModel):
    what: str
    cost: Decimal


def test_a_table_of_text_and_dates_needs_no_amounts():
    text = """
        Visitor        Date           Purpose
        Auditor        2026-03-02     Stock count in
                                      the cellar
        Plumber        5 May 2026

        Signed at the front desk.
        """
    assert rows(tables(text, examine(list[Visit]))[0]) == [
        "Auditor|2026-03-02|Stock count in the cellar",
        "Plumber|2026-05-05|",
    ]


PARTS = """
    Workshop     Bay four

    Component     Bin     Outlay
    Gasket         12       3.50
    Hose            7       8.00
    Altogether             11.50
    """


def test_a_plain_schema_gets_its_columns_from_one_question():
    field, asked = examine(list[Part], "parts"), []

    def ask(prompt, schema):
        asked.append((prompt, schema["properties"]["cost"]["enum"]))
        return {"what": "component", "cost": "outlay"}

    assert tables(PARTS, field) == []
    table = tables(PARTS, field, columns=named(PARTS, field, ask))[0]
    assert (rows(table), table.by) == (["Gasket|3.50", "Hose|8.00"], "model")
    [(prompt, choices)] = asked
    assert "Gasket" in prompt
    assert choices == ["component", "bin", "outlay", None]


@pytest.mark.parametrize("answer", [None, {}, {"what": "nonsense", "cost": ["outlay"]}])
def test_an_unusable_answer_names_no_columns(answer):
    assert named(PARTS, examine(list[Part]), lambda *_: answer) is None


def test_nothing_is_asked_where_there_is_no_table():
    assert named("We fitted a gasket for 3.50.", examine(list[Part]), lambda *_: pytest.fail("asked")) is None


def test_columns_of_another_layout_give_no_table():
    assert tables(PARTS, examine(list[Part]), columns={"fields": {"what": "piece", "cost": "charge"}}) == []


def test_an_amount_centred_in_a_tall_row_belongs_to_it():
    page = printed(
        (10, (5, "Description"), (50, "Price"), (65, "Qty"), (85, "Amount")),
        (13, (5, "Dividers"), (50, "9.90"), (65, "20")),
        (14.1, (85, "198.00")),
        (18, (5, "Yoghurt"), (50, "5.50"), (65, "50")),
        (19.1, (85, "275.00")),
    )
    assert rows(tables(page)[0]) == ["Dividers|20|9.90|198.00", "Yoghurt|50|5.50|275.00"]


def test_figures_that_happen_to_add_up_do_not_displace_a_headed_table():
    text = """
        Freight        0.00      0.00      900.00
        Goods          0.00      0.00      900.00

        Description      Qty    Price    Amount
        Seat covers       50     3.90    195.00
        Mats              30     3.90    117.00
    """
    assert {row for table in tables(text) for row in rows(table)} == {
        "Seat covers|50|3.90|195.00",
        "Mats|30|3.90|117.00",
    }
