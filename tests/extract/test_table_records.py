"""Tables that nothing adds up, read through to a record."""

import datetime as dt
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Annotated, ClassVar

import pytest
from pydantic import BaseModel, create_model

from pipeline import Labels, Sum, Titles
from pipeline.extract import Hints, Layouts, classify, extract
from pipeline.read import from_text
from pipeline.read.markdown import with_tables_aligned
from pipeline.schema import load_schema
from tests.support.reading import Stubborn, printed, read

TRADE = Path(__file__).parents[2] / "data" / "trade"


class Count(BaseModel):
    part: Annotated[str, Labels("part")]
    ordered: Annotated[int, Labels("ordered")]
    sent: Annotated[int, Labels("sent")]


class Counts(BaseModel):
    rows: list[Count]
    signs: ClassVar = Titles("stock")


def rows(reading):
    return ["|".join(str(value) for value in row.values()) for row in reading.fields["rows"]]


def codes(reading):
    return [problem["code"] for problem in reading.problems]


def test_a_blank_cell_where_a_number_is_required_is_zero_and_a_total_is_no_row():
    reading = read(
        """
        Part      Ordered    Sent
        Gasket         12      11
        Hose           35
        Clamp           8       8
        Total          55      19
        """,
        Counts,
    )
    assert (rows(reading), codes(reading)) == (["Gasket|12|11", "Hose|35|0", "Clamp|8|8"], [])


def test_tables_side_by_side_are_read_one_after_the_other():
    reading = read(
        """
        Part      Ordered    Sent       Part      Ordered    Sent
        Gasket         12      11       Valve           3       2
        Hose           35      30       Seal           90      90
        Clamp           8       7
        """,
        Counts,
    )
    assert (rows(reading), codes(reading)) == (
        ["Gasket|12|11", "Hose|35|30", "Clamp|8|7", "Valve|3|2", "Seal|90|90"],
        [],
    )


def test_a_page_that_goes_on_without_headings_is_read():
    text = "Part      Ordered    Sent\nGasket         12      11\nPage 1\n\fStock\nHose           35      30"
    reading = read(text, Counts)
    assert (rows(reading), codes(reading)) == (["Gasket|12|11", "Hose|35|30"], [])


def test_a_line_like_a_row_that_the_table_lacks_queues_the_record():
    reading = read(
        """
        Part      Ordered    Sent
        Gasket         12      11
        Clamp           8       7

        Item      Wanted     Got     Note
        Hose           35      30
        """.replace("Hose ", "\fHose "),
        Counts,
    )
    assert "Hose|35|30" in rows(reading) or codes(reading) == ["row_left_out"]


def test_rows_that_the_model_writes_out_are_checked_against_the_page():
    class Row(BaseModel):
        part: str
        sent: int

    class Plain(BaseModel):
        rows: list[Row]
        signs: ClassVar = Titles("stock")

    text = "Gasket    12    11\nClamp      8     7\nHose      35    30"
    written = [{"part": "Gasket", "sent": 11}, {"part": "Clamp", "sent": 7}, {"part": "Hose", "sent": 30}]
    assert codes(read(text, Plain, Stubborn(rows=written))) == []
    [problem] = read(text, Plain, Stubborn(rows=written[:2])).problems
    assert problem["message"] == "This line on page 1 looks like a row, but is not in the table: Hose  35  30"


def test_ranges_and_limits_stay_whole_in_columns_of_text():
    class Result(BaseModel):
        test: Annotated[str, Labels("test")]
        limit: Annotated[str, Labels("limit")]
        result: Annotated[str, Labels("result")]

    class Certificate(BaseModel):
        rows: list[Result]
        signs: ClassVar = Titles("certificate")

    reading = read(
        """
        Test              Limit            Result
        Assay             99.5 - 100.5     99.8
        Total nitrogen    max. 0.5         <0.1
        """,
        Certificate,
    )
    assert (rows(reading), codes(reading)) == (["Assay|99.5 - 100.5|99.8", "Total nitrogen|max. 0.5|<0.1"], [])


def test_dates_take_their_year_from_the_period_across_new_year_and_carry_down():
    class Shift(BaseModel):
        day: Annotated[dt.date, Labels("day")]
        task: Annotated[str, Labels("task")]
        hours: Annotated[int, Labels("hours")]
        breaks: Annotated[int, Labels("breaks")]

    class Sheet(BaseModel):
        rows: list[Shift]
        signs: ClassVar = Titles("time sheet")

    reading = read(
        """
        29 Dec 2025 to 4 Jan 2026

        Day       Task       Hours    Breaks
        30 Dec    Stock          5         1
                  Till           2         0
        02 Jan    Window         4         1
        """,
        Sheet,
    )
    assert (rows(reading), codes(reading)) == (
        ["2025-12-30|Stock|5|1", "2025-12-30|Till|2|0", "2026-01-02|Window|4|1"],
        [],
    )


def test_a_column_of_lone_digits_that_ocr_missed_is_what_the_product_needs():
    page = printed(
        (10, (5, "Description"), (50, "Qty"), (65, "Price"), (85, "Amount")),
        (13, (5, "Dividers"), (65, "9.90"), (85, "9.90")),
        (16, (5, "Yoghurt"), (65, "5.50"), (85, "16.50")),
        (19, (5, "Total"), (85, "26.40")),
    )
    scan = replace(page, pages=[replace(page.pages[0], origin="ocr")])

    def quantities(document):
        return [line["quantity"] for line in extract(document, load_schema("invoice"), None, None).fields["lines"]]

    assert (quantities(scan), quantities(page)) == (["1", "3"], [None, None])


def test_a_sum_that_subtracts_finds_its_amounts():
    class Payslip(BaseModel):
        gross: Annotated[Decimal, Labels("gross pay")]
        deductions: Annotated[Decimal, Labels("deductions")]
        net: Annotated[Decimal, Labels("net pay")]
        checks: ClassVar = Sum("gross", "-deductions", equals="net")

    reading = read("Gross pay   2,400.00\nHeld back   512.35\nPension   80.00\nNet pay   1,887.65", Payslip)
    assert (reading.fields["deductions"], codes(reading)) == ("512.35", [])


def test_a_corrected_table_teaches_its_layout_which_column_is_meant():
    def note(first, second):
        head = "Calderby Scientific Ltd\nUnit 4, Kiln Road\nStock issued from the main store\nKeep this note\n\n"
        return from_text(f"{head}Part      Ordered    Sent    Counted\n{first}\n{second}\n\nThank you for your custom")

    schema, layouts = load_schema(Counts), Layouts()
    first = note("Gasket         12      11         10", "Hose           35      30         29")
    second = note("Valve           4       3          2", "Seal           90      80         77")
    assert rows(extract(second, schema, layouts, None)) == ["Valve|4|3", "Seal|90|80"]
    fixed = [{"part": "Gasket", "ordered": 12, "sent": 10}, {"part": "Hose", "ordered": 35, "sent": 29}]
    layouts.learn(first, schema, extract(first, schema, layouts, None, Hints(fixed={"rows": fixed})))
    assert rows(extract(second, schema, layouts, None)) == ["Valve|4|2", "Seal|90|77"]


BUILT_IN = ("invoice", "receipt", "bank_statement", "purchase_order", "delivery_note")
SAMPLES = {
    "statement": (
        "bank_statement",
        {"closing_balance": "6286.57", "currency": "GBP"},
        "amount",
        "-153.38 1141.28 -950.00 2046.77 -8.50",
    ),
    "order": (
        "purchase_order",
        {"order_number": "PO-4101", "buyer_name": "Quillfern Studio Ltd", "supplier_name": "Calderby Scientific Ltd"},
        "amount",
        "90.00 84.00 70.00",
    ),
    "delivery": (
        "delivery_note",
        {"delivery_note_number": "DN-7106", "order_number": "PO-4101", "supplier_name": "Calderby Scientific Ltd"},
        "quantity",
        "12 15 0",
    ),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_finds_its_schema_in_a_mixed_folder_and_is_accepted_with_no_model(name):
    wanted, fields, column, cells = SAMPLES[name]
    document = from_text((TRADE / f"{name}.txt").read_text(encoding="utf-8"))
    found = classify(document, [load_schema(each) for each in BUILT_IN], None)
    reading = extract(document, found.schema, None, None)
    assert (found.schema.name, found.open, reading.problems) == (wanted, False, [])
    assert fields.items() <= reading.fields.items()
    assert [line[column] for line in reading.fields["lines"]] == cells.split()


def plain(**fields):
    row = create_model("Row", **{name: (kind, ...) for name, kind in fields.items()})
    return create_model("Plain", rows=(list[row], ...))


NOTE = "Code Description Sent\nA-100 Blue widgets 12\nB-220 Hose clamp, steel 35\nC-70 Gasket 8\n"
NAMED = {
    "lines that end in whole numbers, without columns": (
        f"{NOTE}E-10 Seal size 4 9\nTotal 64",
        {"code": (str, "part 1"), "text": (str, "part 2"), "sent": (int, "part 3")},
        ["A-100|Blue widgets|12", "B-220|Hose clamp, steel|35", "C-70|Gasket|8", "E-10|Seal size 4|9"],
    ),
    "rows of two lines, without columns": (
        "Stück Name Wert\n10 Alder AG 125,00\nDE0001234567\n4 Birke SE 400,00\nDE0007654321\nSumme 525,00",
        {"isin": (str, "part 4"), "units": (int, "part 1"), "value": (Decimal, "part 3")},
        ["DE0001234567|10|125.00", "DE0007654321|4|400.00"],
    ),
    "a figure in a description, and the tax under a subtotal": (
        "Widgets 2 10.00 20.00\nLabour 3 40.00 120.00\nCable 5 m 4 1.50 6.00\nSubtotal 146.00\nVAT 20% 29.20",
        {"text": (str, "column 1"), "count": (int, "column 2"), "amount": (Decimal, "column 4")},
        ["Widgets|2|20.00", "Labour|3|120.00", "Cable 5 m|4|6.00"],
    ),
    "a Markdown table": (
        with_tables_aligned("| Part | Count |\n|---|---|\n| Gasket | 12 |\n| Hose | 35 |"),
        {"part": (str, "part"), "count": (int, "count")},
        ["Gasket|12", "Hose|35"],
    ),
    "a whole number among decimals, and a row that equals the sum above it": (
        """
        Test           Result    Unit
        Haemoglobin      13.5    g/dL
        Urea              6.5    mmol/L
        Ferritin         20.0    ng/mL
        Platelets         250    per nL
        """,
        {"test": (str, "test"), "result": (Decimal, "result"), "unit": (str, "unit")},
        ["Haemoglobin|13.5|g/dL", "Urea|6.5|mmol/L", "Ferritin|20.0|ng/mL", "Platelets|250|per nL"],
    ),
    "dated amounts that are no transactions": (
        """
        Date          Payment    Interest    Principal     Balance
        13/01/2026     110.00       10.00       100.00      900.00
        13/02/2026     110.00        9.00       101.00      799.00
        13/03/2026     110.00        8.00       102.00      697.00
        """,
        {"day": (dt.date, "date"), "payment": (Decimal, "payment"), "balance": (Decimal, "balance")},
        ["2026-01-13|110.00|900.00", "2026-02-13|110.00|799.00", "2026-03-13|110.00|697.00"],
    ),
}


def read_named(text, columns):
    model = Stubborn(**{name: column for name, (_, column) in columns.items()})
    return read(text, plain(**{name: kind for name, (kind, _) in columns.items()}), model), model


@pytest.mark.parametrize("name", NAMED)
def test_under_a_plain_schema_the_model_names_the_columns_and_writes_no_row(name):
    text, columns, expected = NAMED[name]
    reading, model = read_named(text, columns)
    assert (rows(reading), codes(reading)) == (expected, [])
    assert not any("rows" in format["properties"] for _, format in model.requests)


@pytest.mark.parametrize("rest", ["with a ring\nF-11 Nut 1", "Valve 3"])
def test_a_line_that_breaks_the_pattern_of_the_rows_queues_the_record(rest):
    reading, _ = read_named(NOTE + rest, {"code": (str, "part 1"), "text": (str, "part 2"), "sent": (int, "part 3")})
    assert codes(reading) == ["row_left_out"]


PARTS = "Part     Count\nGasket      12\nHose        35"
PUNCTUATED = ["|Gasket|12|\n|Hose|35|\n|Clamp|8|", "Gasket;12\nHose;35\nClamp;8", "- Gasket: 12\n- Hose: 35\n- Nut: 8"]


@pytest.mark.parametrize("text", [NOTE, PARTS, *PUNCTUATED])
def test_a_list_that_the_model_leaves_empty_beside_a_table_is_queued(text):
    reading, _ = read_named(text, {"part": (str, None), "count": (int, None)})
    assert codes(reading) == ["row_left_out"]


class Part(BaseModel):
    part: str
    count: int


class Dispatch(BaseModel):
    ref: str
    rows: list[Part] = []


@pytest.mark.parametrize(("rest", "expected"), [(PARTS, ["row_left_out"]), ("Nothing was sent.", [])])
def test_an_optional_list_may_be_left_empty_only_where_there_is_no_table(rest, expected):
    assert codes(read(f"Ref: A-17\n\n{rest}", Dispatch, Stubborn(ref="A-17"))) == expected


class Copying(Stubborn):
    """Names no columns, and writes out the rows that it is shown."""

    def generate(self, system, prompt, format, **options):
        parts = {"Gasket": 12, "Hose": 35, "Clamp": 8, "Valve": 3, "Seal": 90, "Nut": 7}
        self.values["rows"] = [{"part": part, "count": count} for part, count in parts.items() if part in prompt]
        answer = super().generate(system, prompt, format, **options)
        self.written = [*getattr(self, "written", []), *[len(self.values["rows"])] * ("rows" in format["properties"])]
        return answer


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("Gasket;12\nHose;35\nClamp;8\n\fValve;3\nSeal;90\nNut;7", [3, 3]),
        (f"{PARTS}\nClamp        8\n\fPart     Count\nValve        3\nSeal        90\nNut          7", [3, 3]),
        ("We sent 12 of Gasket and 35 of Hose.\n\fLater 3 of Valve went too.", [3]),
    ],
)
def test_the_model_writes_out_a_table_page_by_page_and_prose_at_once(text, written):
    reading = read(f"Ref: A-17\n\n{text}", Dispatch, model := Copying(ref="A-17"))
    assert (model.written, len(rows(reading))) == (written, sum(written))
    assert read(f"Ref: A-17\n\n{text}", Dispatch, previous=reading).fields == reading.fields
