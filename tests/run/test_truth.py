import datetime as dt
import json
from decimal import Decimal
from typing import Literal

import pytest
import xlsxwriter
from pydantic import BaseModel

from pipeline import Reading, Record, UsageError
from pipeline.run.learn.truth import load_truth
from pipeline.run.output.evaluate import score
from pipeline.schema import load_schema
from pipeline.settings import Settings


class Line(BaseModel):
    day: dt.date


class Party(BaseModel):
    name: str


class Trade(BaseModel):
    side: Literal["buy", "sell"]
    trade_date: dt.date
    total: Decimal | None
    bank: Party
    lines: list[Line]


SCHEMA = load_schema(Trade)
ROWS = [
    ("a.pdf", {"side": "buy", "trade_date": "2024-02-01", "total": "1234.50"}),
    ("b.pdf", {"side": "sell", "trade_date": "2024-03-25", "total": "2000"}),
]
TABLES = {
    "plain": "file,side,trade_date,total\na.pdf,buy,2024-02-01,1234.50\nb.pdf,sell,2024-03-25,2000\n",
    "german": "Ledger 2024\n\n File ;Side;Trade date;TOTAL\n"
    "a.pdf;Buy;1.2.2024;1.234,50 €\n;;;\nb.pdf;SELL;25.3.2024;2.000",
    "american": 'side,trade_date,total,file\r\nbuy,2/1/2024,"$1,234.50",a.pdf\r\nsell,3/25/2024,"2,000",b.pdf\r\n',
    "totals": "file\tside\ttrade_date\ttotal\n"
    "a.pdf\tbuy\t1 Feb 2024\t1234.50\nb.pdf\tsell\t25 March 2024\t2000\nSum\t\t\t3",
}


@pytest.fixture
def load(tmp_path):
    def load(text, name="truth.csv", encoding="utf-8", **settings):
        if text is not None:
            (tmp_path / name).write_bytes(text.encode(encoding))
        return load_truth(tmp_path / name, [SCHEMA], Settings(**settings))

    return load


def rows(truth):
    return [(row.file, row.fields) for row in truth.rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", TABLES)
def test_a_table_as_people_save_it_gives_the_same_values(load, name, encoding):
    assert rows(load(TABLES[name], encoding=encoding)) == ROWS


def test_each_sheet_of_a_workbook_with_a_file_column_counts(load, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "truth.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        book.add_worksheet().write_row(0, 0, ["Read", "me"])
        for file, fields in ROWS:
            sheet, day = book.add_worksheet(), dt.date.fromisoformat(fields["trade_date"])
            sheet.write_row(2, 1, ["file", *fields])
            sheet.write_row(3, 1, [file, fields["side"], day])
            sheet.write(3, 4, float(fields["total"]), book.add_format({"num_format": "#,##0.00"}))
    assert rows(load(None, "truth.xlsx")) == [ROWS[0], ("b.pdf", ROWS[1][1] | {"total": "2000.00"})]


def test_json_lines_may_have_dates_as_people_type_them(load):
    fields = {"trade_date": "1 Feb 2024", "total": "1.234", "lines": [{"day": "25.03.2024"}, {"day": "02.03.2024"}]}
    [row] = load(json.dumps({"file": "a.pdf", "fields": fields, "sender": "Alder"}), "truth.jsonl").rows
    days = [{"day": "2024-03-25"}, {"day": "2024-03-02"}]
    assert (row.fields, row.sender) == ({"trade_date": "2024-02-01", "total": "1.234", "lines": days}, "Alder")


def test_an_empty_cell_is_unknown_and_a_dash_is_absent(load):
    truth = load("file,bank.name,total\na.pdf,Alder,\nb.pdf,,-\n")
    assert rows(truth) == [("a.pdf", {"bank": {"name": "Alder"}}), ("b.pdf", {"total": None})]


def test_the_locale_decides_only_what_the_table_leaves_open(load):
    assert load("file,trade_date\na.pdf,01/02/2024", locale="en_US").rows[0].fields == {"trade_date": "2024-01-02"}
    assert rows(load(TABLES["german"], locale="en_US")) == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,trade_date\na.pdf,01/02/2024", r"Row 2 of .* may be 2024-0.-0. or 2024-0.-0."),
        ("file;total\na.pdf;1.234", r"Row 2 of .* has total 1\.234, which may be"),
        ("name,total\na.pdf,1", "no column named file"),
        ("file,Betrag\na.pdf,1", "headings: side, trade_date"),
        ("file,total,Total\na.pdf,1,2", "Two columns .* total"),
        ("file,total\n", "is empty"),
        ("PK\3\4 broken", "truth.csv (is|has) "),
        ('{"file": "a.pdf"}', "Line 1 of"),
    ],
)
def test_what_cannot_be_read_in_one_way_is_refused_with_its_cause(load, text, message):
    with pytest.raises(UsageError, match=message):
        load(text)


def test_a_wrong_list_makes_a_wrong_record():
    record = Record("a", "a.pdf", [1], SCHEMA.name, "accepted", Reading({"side": "buy", "lines": []}))
    truth = [{"file": "a.pdf", "fields": {"side": "buy", "lines": [{"day": "2024-03-25"}]}}]
    assert score(truth, [record], [SCHEMA]).accepted_wrong == 1
