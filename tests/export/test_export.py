import csv
import datetime as dt
import errno
import json
import os
import subprocess
import sys
import zipfile
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

import polars as pl
import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st
from pydantic import AwareDatetime, BaseModel, Field, computed_field, create_model
from python_calamine import CalamineWorkbook

from pipeline.errors import StoreError
from pipeline.export import dataset, workbook, write_records
from pipeline.record import Reading, Record
from pipeline.schema import load_schema
from pipeline.settings import Settings

ALL = ["parquet", "csv", "jsonl", "xlsx"]
pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")


class Party(BaseModel):
    name: str
    phones: list[str] = []


class Line(BaseModel):
    text: str
    amount: Decimal | None = None
    tags: list[str] = []


class Bill(BaseModel):
    number: str = "1"
    total: Decimal = Decimal("149.90")
    day: dt.date | None = None
    hour: dt.time | None = None
    count: int | None = None
    weight: float | None = None
    paid: bool | None = None
    grade: Literal[1, 2] = 1
    seller: Party | None = None
    lines: list[Line] = []
    grid: list[list[int]] = []

    @computed_field
    @property
    def negated(self) -> Decimal:
        return self.total.copy_negate()


def export(out, values, model=Bill, enriched=None, **options):
    records = (
        Record(f"r{i}", f"{i}.pdf", [1, 2], "bill", "accepted", Reading(value.model_dump(mode="json"), model="m"))
        for i, value in enumerate(values)
    )
    return write_records(out, load_schema(model), records, Settings(**{"formats": ALL} | options), enriched or {})


def one_field(out, kind, values):
    model = create_model("Bill", value=(kind, ...))
    export(out, [model(value=value) for value in values], model)
    return pl.read_parquet(out / "bill.parquet")["value"]


def rows(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def with_unfit_values(row):
    for place, text in json.loads(row.pop("unfit_values") or "{}").items():
        *within, name = place.split(".")
        (row["lines"][int(within[1]) - 1] if within else row)[name] = Decimal(text)
    return row


def sheet(out, name="bill"):
    header, *values = CalamineWorkbook.from_path(out / "bill.xlsx").get_sheet_by_name(name).to_python()
    return [dict(zip(header, row, strict=True)) for row in values]


texts = st.text(st.characters(exclude_categories=["Cs"]), max_size=12)
amounts = st.builds(lambda n, e: Decimal(f"{n}e{e}"), st.integers(-(10**18), 10**18), st.integers(-15, 3))
bills = st.builds(
    Bill,
    number=texts,
    total=amounts,
    day=st.none() | st.dates(),
    hour=st.none() | st.times(),
    count=st.none() | st.integers(-(2**63), 2**63 - 1),
    weight=st.none() | st.floats(allow_nan=False, allow_infinity=False),
    paid=st.none() | st.booleans(),
    seller=st.none() | st.builds(Party, name=texts, phones=st.lists(texts, max_size=2)),
    lines=st.lists(st.builds(Line, text=texts, amount=st.none() | amounts, tags=st.lists(texts)), max_size=3),
    grid=st.lists(st.lists(st.integers(0, 9), max_size=2), max_size=2),
)


@examples(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.lists(bills, max_size=4))
def test_any_records_come_back_unchanged(tmp_path_factory, values):
    out = tmp_path_factory.mktemp("out")
    export(out, values)
    parquet = pl.read_parquet(out / "bill.parquet").drop("record_id", "source", "pages", "model")
    assert list(map(with_unfit_values, parquet.to_dicts())) == [value.model_dump() for value in values]
    assert [Bill(**json.loads(line)) for line in (out / "bill.jsonl").read_bytes().splitlines()] == values
    for row, cells, value in zip(rows(out / "bill.csv"), sheet(out), values, strict=True):
        assert row["total"] == f"{value.total:f}"
        assert row["number"] in (value.number, "'" + value.number)
        assert not row["number"].lstrip(" \n").startswith(("=", "+", "@", "\t"))
        assert Decimal(str(cells["total"])) == value.total
    assert len(rows(out / "bill_lines.csv")) == sum(len(value.lines) for value in values)


def test_no_records_give_the_same_files_and_types_as_some(tmp_path):
    none = export(tmp_path / "none", [])
    some = export(tmp_path / "some", [Bill(total="0.12345", lines=[Line(text="a", amount=10**15)], paid=True)])
    assert [path.name for path in none] == [path.name for path in some]
    types = pl.read_parquet_schema(none[0])
    assert types == pl.read_parquet_schema(some[0])
    assert (types["total"], types["day"], types["grade"]) == (pl.Decimal(38, 12), pl.Date, pl.Int64)
    assert types["lines"].inner.to_schema()["amount"] == pl.Decimal(38, 12)
    header = (tmp_path / "none/bill_lines.csv").read_text("utf-8-sig")
    assert header == "record_id,source,position,text,amount\n"


@pytest.mark.parametrize(
    ("kind", "odd", "dtype", "held"),
    [
        (Decimal, "0." + "6" * 28, pl.Decimal(38, 12), Decimal("0.666666666667")),
        (Decimal, "9" * 30, pl.Decimal(38, 12), None),
        (int, "9" * 27, pl.Int64, None),
    ],
)
def test_one_odd_value_changes_no_type_and_is_kept_beside_its_column(tmp_path, kind, odd, dtype, held):
    column = one_field(tmp_path, kind, ["1", odd])
    assert (column.dtype, column.to_list()) == (dtype, [1, held])
    assert pl.read_parquet(tmp_path / "bill.parquet")["unfit_values"].to_list() == [None, json.dumps({"value": odd})]
    assert rows(tmp_path / "bill.csv")[1]["value"] == odd


def test_an_odd_value_in_a_list_is_named_by_its_place(tmp_path):
    export(tmp_path, [Bill(lines=[Line(text="a", amount="1E-7"), Line(text="b", amount="1E-13")])])
    [row] = pl.read_parquet(tmp_path / "bill.parquet").to_dicts()
    assert [line["amount"] for line in row["lines"]] == [Decimal("1E-7"), 0]
    assert json.loads(row["unfit_values"]) == {"bill_lines.2.amount": "0.0000000000001"}


@pytest.mark.parametrize("optional", [False, True])
def test_declared_decimal_places_are_the_columns(tmp_path, optional):
    kind = Annotated[Decimal, Field(decimal_places=2)]
    assert one_field(tmp_path, kind | None if optional else kind, ["1.50"]).dtype == pl.Decimal(38, 2)


def test_datetimes_keep_their_instant_and_csv_keeps_their_zone(tmp_path):
    values = ["2026-03-01T10:00:00.25", "2026-03-01T10:00:00+02:00"]
    column = one_field(tmp_path, dt.datetime, values)
    assert column.to_list() == [dt.datetime(2026, 3, 1, 10, 0, 0, 250000), dt.datetime(2026, 3, 1, 8)]
    assert rows(tmp_path / "bill.csv")[1]["value"] == sheet(tmp_path)[1]["value"] == values[1]
    assert one_field(tmp_path, AwareDatetime, values[1:]).to_list() == [dt.datetime(2026, 3, 1, 8, tzinfo=dt.UTC)]


def test_our_columns_step_aside_for_a_users(tmp_path):
    item = create_model("Item", position=(str, ...), source=(str, ...))
    model = create_model("Bill", id=(str, ...), Source=(str, ...), model=(str, ...), items=(list[item], ...))
    value = model(id="7", Source="web", model="T-1", items=[{"position": "A", "source": "stock"}])
    export(tmp_path, [value], model)
    ours = {"record_id": "r0", "_source": "0.pdf"}
    assert rows(tmp_path / "bill.csv") == [
        ours | {"pages": "1 2", "_model": "m", "id": "7", "Source": "web", "model": "T-1"}
    ]
    assert rows(tmp_path / "bill_items.csv") == [ours | {"_position": "1", "position": "A", "source": "stock"}]


def test_enriched_columns_are_typed_and_may_be_missing(tmp_path):
    found = {"total": "1.50", "rate_date": "2026-01-02", "extra": {"a": [1]}}
    records = [Record("r", "a.pdf", [1], "bill", "accepted", Reading({"total": "2"}), e) for e in (found, {})]
    kinds = {"total": Decimal, "rate_date": dt.date, "extra": dict}
    (path,) = write_records(tmp_path, load_schema(Bill), records, Settings(formats=["parquet"]), kinds)
    first, second = pl.read_parquet(path).select("total", "_total", "rate_date", "extra").rows()
    assert (*first[:3], json.loads(first[3])) == (2, Decimal("1.50"), dt.date(2026, 1, 2), {"a": [1]})
    assert second == (2, None, None, None)


def test_every_list_has_a_csv_whatever_its_depth(tmp_path, monkeypatch):
    monkeypatch.setattr(dataset, "BATCH_BYTES", 1)
    lines = [Line(text="a"), Line(text="b", tags=["x", "y"])]
    export(tmp_path, [Bill(), Bill(seller=Party(name="S", phones=["1"]), lines=lines, grid=[[], [5, 6]])])

    def cells(name):
        return [" ".join(row.values()) for row in rows(tmp_path / f"bill_{name}.csv")]

    assert [row["seller.name"] for row in rows(tmp_path / "bill.csv")] == ["", "S"]
    assert cells("seller_phones") == ["r1 1.pdf 1 1"]
    assert cells("lines_tags") == ["r1 1.pdf 2 1 x", "r1 1.pdf 2 2 y"]
    assert cells("grid") == ["r1 1.pdf 2 1 5", "r1 1.pdf 2 2 6"]


def test_csv_keeps_accents_and_minus_signs_but_no_formula(tmp_path):
    export(tmp_path, [Bill(number=text) for text in ("Société", "=1+1", " @SUM(A1)", "-2+3", "+33 1", "-12.5")])
    assert (tmp_path / "bill.csv").read_bytes().startswith(b"\xef\xbb\xbfrecord_id")
    found = rows(tmp_path / "bill.csv")
    assert [row["number"] for row in found] == ["Société", "'=1+1", "' @SUM(A1)", "'-2+3", "'+33 1", "-12.5"]
    assert (found[0]["total"], found[0]["negated"]) == ("149.90", "-149.90")


@pytest.mark.parametrize("delimiter", [";", ","])
def test_a_decimal_comma_changes_only_numbers(tmp_path, delimiter):
    export(tmp_path, [Bill(number="1.5", weight=-0.5)], delimiter=delimiter, decimal_comma=True)
    (row,) = rows(tmp_path / "bill.csv", delimiter)
    assert (row["number"], row["total"], row["negated"], row["weight"]) == ("1.5", "149,90", "-149,90", "-0,5")


def test_the_workbook_keeps_long_numbers_zeros_and_text(tmp_path):
    markup = "<r><t>x</t></r>"
    values = [Bill(number="00123", count=12345678901234567, day="2026-03-01"), Bill(number="=1+1"), Bill(number=markup)]
    export(tmp_path, values)
    found = sheet(tmp_path)
    assert [row["number"] for row in found] == ["00123", "=1+1", markup]
    assert [found[0][name] for name in ("count", "total", "day")] == ["12345678901234567", 149.9, dt.date(2026, 3, 1)]
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "bill.xlsx").read("xl/worksheets/sheet1.xml")


def test_the_workbook_has_a_date_or_a_time_only_where_excel_keeps_it(tmp_path):
    model = create_model("Bill", day=dt.date, at=dt.datetime, hour=dt.time, paid=bool, note=str)
    kept = {"day": dt.date(1900, 3, 1), "at": dt.datetime(2026, 3, 1, 14, 7, 9), "hour": dt.time(6), "paid": False}
    texts = {"day": "1900-02-28", "at": "2026-03-01T14:07:09+01:00", "hour": "06:00:00Z", "note": " a&b\x01_x0041_ "}
    export(tmp_path, [model(**kept, note=""), model(**texts, paid=True)], model)
    first, second = sheet(tmp_path)
    assert kept.items() <= first.items() and texts.items() <= second.items()


def test_a_full_sheet_goes_on_in_the_next_and_a_cut_cell_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROWS", 3)
    export(tmp_path, [Bill(), Bill(), Bill(number="x" * 40_000)])
    assert [row["record_id"] for row in sheet(tmp_path) + sheet(tmp_path, "bill (2)")] == ["r0", "r1", "r2"]
    assert sheet(tmp_path, "bill (2)")[0]["number"].endswith("too long for a cell]")


@pytest.mark.parametrize("fault", ["read-only", "held open"])
def test_a_file_that_cannot_be_replaced_is_kept_and_the_others_are_written(tmp_path, monkeypatch, fault):
    files = export(tmp_path, [Bill()])
    stuck, replace = tmp_path / "bill.csv", Path.replace

    def as_on_windows(draft, target):
        if target == stuck:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(draft, target)

    if fault == "read-only":
        stuck.chmod(0o444)
    else:
        monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(StoreError, match=r"bill\.csv could not be written.*Close any program"):
        export(tmp_path, [Bill(), Bill()])
    assert (len(rows(stuck)), len(sheet(tmp_path))) == (1, 2)
    assert sorted(tmp_path.iterdir()) == sorted(files)


NO_ROOM = """
import resource, sys
from pathlib import Path
from test_export import Bill, StoreError, export
resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))
try:
    export(Path(sys.argv[1]), [Bill()] * int(sys.argv[2]))
except StoreError as error:
    print(error)
"""


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
@pytest.mark.parametrize(("count", "named"), [(0, ["bill.parquet", "bill.xlsx"]), (5, ["working copy of bill"])])
def test_a_disk_with_no_room_is_named_and_leaves_old_files_whole(tmp_path, count, named):
    files = export(tmp_path, [Bill()])
    command = [sys.executable, "-B", "-c", NO_ROOM, tmp_path, str(count)]
    done = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True)
    assert all(name in done.stdout for name in named), done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    assert len(pl.read_parquet(files[0])) == len(sheet(tmp_path)) == 1
    assert sorted(tmp_path.iterdir()) == sorted(files)


def test_a_source_that_fails_midway_changes_nothing(tmp_path):
    def broken():
        yield Bill()
        raise KeyboardInterrupt

    before = {path: path.read_bytes() for path in export(tmp_path, [Bill(), Bill()])}
    with pytest.raises(KeyboardInterrupt):
        export(tmp_path, broken())
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_killed_runs_draft_is_cleared_and_a_files_mode_is_kept(tmp_path):
    files = export(tmp_path, [])
    (tmp_path / ".bill.csv.0123abcd.tmp").touch()
    files[0].chmod(0o600)
    mode = files[0].stat().st_mode
    export(tmp_path, [])
    assert sorted(tmp_path.iterdir()) == sorted(files)
    assert files[0].stat().st_mode == mode


def test_records_of_an_earlier_schema_keep_their_values_or_are_refused(tmp_path):
    old = Reading({"total": "about 5", "gone": 1, "day": 3, "number": ["a"]})
    records = [Record("r", "a.pdf", [1], "bill", "accepted", old)]
    write_records(tmp_path, load_schema(Bill), records, Settings(formats=ALL))
    assert pl.read_parquet(tmp_path / "bill.parquet").select("total", "day", "unfit_values").row(0) == (
        None,
        None,
        '{"total": "about 5", "day": "3"}',
    )
    for nesting in ({"seller": "S"}, {"lines": "two"}):
        records[0].reading = Reading(nesting)
        with pytest.raises(StoreError, match="no longer fit"):
            write_records(tmp_path, load_schema(Bill), records, Settings())
