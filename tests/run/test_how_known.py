"""The exported columns that tell how a row is known."""

import csv
import sqlite3
from contextlib import closing

import polars as pl

from pipeline import export_changes, export_records
from pipeline.store import Store
from tests.support import runs
from tests.support.runs import bill

place = runs.place


def in_database(place, query):
    with closing(sqlite3.connect(place.root / "books.db")) as db:
        return db.execute(query).fetchall()


def test_files_and_database_tell_confidence_review_and_warnings_and_follow_each(place):
    place.put("1.txt", bill(1))
    place.put("2.txt", bill(2, total="999.00"))
    place.run(no_model=True, db=f"sqlite:///{place.root / 'books.db'}")
    assert (place.column("reviewed"), place.column("warnings")) == ([False], [None])
    types = pl.read_parquet_schema(place.out / "bill.parquet")
    assert [types[name] for name in ("confidence", "reviewed", "warnings")] == [pl.Float64, pl.Boolean, pl.String]

    place.correct("2.txt", accept=True)
    header, _, accepted_anyway = csv.reader((place.out / "bill.csv").read_text("utf-8-sig").splitlines())
    assert header[-3:] == ["confidence", "reviewed", "warnings"]
    assert accepted_anyway[-2] == "true" and "999.00" in accepted_anyway[-1]

    _, cursor = export_changes(place.out)
    place.correct("1.txt", accept=True)
    assert export_changes(place.out, cursor)[1] > cursor
    assert in_database(place, "SELECT reviewed, warnings NOT NULL FROM bill ORDER BY source") == [(1, 0), (1, 1)]

    place.correct("1.txt", undo=True)
    with Store(place.out) as store:
        store.db.execute("UPDATE records SET confidence = 0.97 WHERE source = '1.txt'")
    export_records(place.out)
    assert in_database(place, "SELECT confidence, reviewed FROM bill WHERE source = '1.txt'") == [(0.97, 0)]
    assert place.column("confidence")[0] == 0.97
