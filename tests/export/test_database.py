"""--db, on SQLite and on a real PostgreSQL."""

import datetime as dt
import logging
import secrets
import shutil
import sqlite3
from contextlib import closing, nullcontext
from decimal import Decimal
from urllib.parse import quote

import psycopg
import pytest
from pydantic import AwareDatetime, BaseModel, create_model

from pipeline import export_records, forget_records
from pipeline.database_url import DatabaseUrl
from pipeline.errors import StoreError, UsageError
from pipeline.export.database import DatabaseTarget
from pipeline.record import Reading, Record
from pipeline.schedule import ScheduledJob
from pipeline.schema import load_schema
from pipeline.settings import load_settings
from tests.support import runs
from tests.support.postgres import PASSWORD, postgres
from tests.support.runs import bill

place = runs.place
LOGIN = f"rowmill:{quote(PASSWORD, safe='')}"


class Target:
    def __init__(self, url):
        self.url, self.is_postgres = url, url.startswith("postgres")

    def __call__(self, query):
        """Each row as text, with bars between its values."""
        path = self.url.removeprefix("sqlite:///")
        with closing(psycopg.connect(self.url) if self.is_postgres else sqlite3.connect(path)) as connection:
            cursor = connection.execute(query)
            rows = cursor.fetchall() if cursor.description else []
            connection.commit()
        return sorted("|".join(map(str, row)) for row in rows)

    def update(self, feed):
        DatabaseTarget(DatabaseUrl.parse(self.url)).update(feed)


@pytest.fixture(scope="module")
def server():
    with postgres() as address:
        yield address


@pytest.fixture
def pg(server):
    name = f"test_{secrets.token_hex(4)}"
    with psycopg.connect(f"postgresql://{LOGIN}@{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return Target(f"postgresql://{LOGIN}@{server}/{name}")


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path):
    return request.getfixturevalue("pg") if request.param == "postgres" else Target(f"sqlite:///{tmp_path}/books.db")


class Line(BaseModel):
    text: str
    tags: list[str] = []


class Bill(BaseModel):
    number: str
    lines: list[Line] = []


class ListFeed:
    """A store in a few lines. `asked` has the cursors from which records were wanted."""

    name, enriched, origin = "bill", {}, "first"
    steady = nullcontext

    def __init__(self, model=Bill, **records):
        self.schema, self.log, self.asked = load_schema(model), [], []
        self.put(**records)

    def put(self, **records):
        self.log += records.items()
        return self

    def cursor(self):
        return len(self.log)

    def count(self):
        return sum(fields is not None for fields in dict(self.log).values())

    def records(self, since=0):
        self.asked.append(since)
        changed = dict(self.log[since:]).items()
        return [Record(id, f"{id}.pdf", [1], "bill", "accepted", Reading(f)) for id, f in changed if f is not None]

    def withdrawn(self, since):
        return [id for id, fields in dict(self.log[since:]).items() if fields is None]


def lined(number, *texts):
    return {"number": number, "lines": [{"text": text, "tags": [text]} for text in texts]}


def test_new_changed_and_withdrawn_records_reach_every_table(db):
    feed = ListFeed(a=lined("1", "x", "y"), b=lined("2", "z"), c=lined("3", "w"))
    db.update(feed)
    assert db("SELECT record_id, position, text FROM bill_lines") == ["a|1|x", "a|2|y", "b|1|z", "c|1|w"]
    db.update(feed.put(a=lined("9", "v"), b=None, d=lined("4")))
    assert db("SELECT record_id, source, number FROM bill") == ["a|a.pdf|9", "c|c.pdf|3", "d|d.pdf|4"]
    assert db("SELECT record_id, position, text FROM bill_lines") == ["a|1|v", "c|1|w"]
    assert db("SELECT record_id, position, position_2, tags FROM bill_lines_tags") == ["a|1|1|v", "c|1|1|w"]
    assert feed.asked == [0, 3]


TYPED = {
    "total": (Decimal, "1234567890.123", Decimal("1234567890.123")),
    "count": (int, 7, 7),
    "weight": (float, 0.5, 0.5),
    "paid": (bool, True, True),
    "day": (dt.date, "2026-03-04", dt.date(2026, 3, 4)),
    "hour": (dt.time, "10:30:00.25", dt.time(10, 30, 0, 250000)),
    "at": (dt.datetime, "2026-03-04T10:30:00", dt.datetime(2026, 3, 4, 10, 30)),
    "sent": (AwareDatetime, "2026-03-04T10:30:00+02:00", dt.datetime(2026, 3, 4, 8, 30, tzinfo=dt.UTC)),
}
Typed = create_model("Bill", **{name: (kind | None, None) for name, (kind, _, _) in TYPED.items()})


def test_postgres_gives_each_value_back_in_its_type(pg):
    pg.update(ListFeed(Typed, a={name: value for name, (_, value, _) in TYPED.items()}, b={}))
    with psycopg.connect(pg.url) as connection:
        full, empty = connection.execute(f"SELECT {', '.join(TYPED)} FROM bill ORDER BY record_id")
    assert [(type(value), value) for value in full] == [(type(value), value) for _, _, value in TYPED.values()]
    assert set(empty) == {None}


def test_amounts_and_dates_can_be_compared_and_an_odd_value_is_kept_aside(db):
    db.update(
        ListFeed(Typed, a={"total": "9.5", "day": "2026-03-04", "paid": True}, b={"total": "10", "count": 10**27})
    )
    assert db("SELECT record_id FROM bill WHERE total < 10 AND day = '2026-03-04' AND paid") == ["a"]
    assert db("SELECT count, unfit_values FROM bill WHERE record_id = 'b'") == [f'None|{{"count": "{10**27}"}}']


def test_text_stays_text(db):
    texts = ["'); DROP TABLE bill; --", 'a,"b"\n\\.\nc', "", "\\N", "%s ?", "żółć 請求書"]
    db.update(ListFeed(a=lined("nul\0", *texts)))
    assert db("SELECT position, text FROM bill_lines") == [f"{n}|{text}" for n, text in enumerate(texts, 1)]
    assert db("SELECT number FROM bill") == ["nul\ufffd"]


def test_long_and_reserved_names_get_a_column_each(db):
    fields = {"order": "1", "x" * 70 + "a": "2", "x" * 70 + "b": "3"}
    feed = ListFeed(create_model("Bill", **dict.fromkeys(fields, (str, ...))), a=fields)
    db.update(feed)
    db.update(feed)
    assert (db("SELECT * FROM bill"), feed.asked) == (["a|a.pdf|1|None|1|2|3|None"], [0, 1])


def test_a_changed_schema_changes_the_tables_and_loses_nothing(db):
    before = create_model("Bill", __base__=Bill, gone=(str, ...), codes=(list[str], ...))
    feed = ListFeed(before, **{id: lined("No 1", "x") | {"gone": "kept", "codes": ["c"]} for id in "ab"})
    db.update(feed)
    db("ALTER TABLE bill ADD note TEXT")
    db("UPDATE bill SET note = 'mine'")
    feed.schema = load_schema(create_model("Bill", number=(int, ...), added=(str, ...), codes=(list[list[str]], ...)))
    db.update(feed.put(**{id: {"number": 1, "added": "new", "codes": [["d"]]} for id in "ab"}))
    db.update(feed.put(b=None))
    assert db("SELECT record_id, number + 1, number_old_1, gone, added, note FROM bill") == ["a|2|No 1|kept|new|mine"]
    assert db("SELECT record_id, text FROM bill_lines") == ["a|x"]
    assert db("SELECT record_id, codes FROM bill_codes_old_1") == ["a|c"]
    assert db("SELECT record_id, position_2, codes FROM bill_codes") == ["a|1|d"]


def test_an_interrupted_export_has_done_nothing_and_the_next_catches_up(db, monkeypatch):
    feed = ListFeed(a=lined("1", "x"))
    db.update(feed)
    feed.put(a=None, b=lined("2", "y"))

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("pipeline.export.database.target.write_note", interrupt)
        db.update(feed)
    assert db("SELECT number, text FROM bill JOIN bill_lines USING (record_id)") == ["1|x"]
    db.update(feed)
    assert db("SELECT number, text FROM bill JOIN bill_lines USING (record_id)") == ["2|y"]


@pytest.mark.parametrize("damage", ["DELETE FROM bill", "DROP TABLE bill_lines", "ALTER TABLE bill DROP number"])
def test_what_someone_removed_comes_back(db, damage):
    db.update(feed := ListFeed(a=lined("1", "x")))
    db(damage)
    db.update(feed)
    assert db("SELECT number, text FROM bill JOIN bill_lines USING (record_id)") == ["1|x"]


def test_a_store_from_a_backup_is_loaded_whole(db):
    db.update(ListFeed(a=lined("1")).put(a=lined("2")))
    db.update(ListFeed(a=lined("1")))
    assert db("SELECT number FROM bill") == ["1"]


def test_a_table_that_is_not_ours_is_left_alone(db):
    db("CREATE TABLE bill AS SELECT 'theirs' AS record_id")
    with pytest.raises(StoreError, match="did not make"):
        db.update(ListFeed(a=lined("1")))
    assert db("SELECT * FROM bill") == ["theirs"]


def test_another_out_takes_the_tables_over_only_when_told(db):
    db.update(ListFeed(a=lined("1")))
    other = ListFeed(b=lined("2"))
    other.origin = "second"
    with pytest.raises(StoreError, match="another OUT") as refusal:
        db.update(other)
    assert db("SELECT record_id FROM bill") == ["a"]
    db(str(refusal.value).rpartition(": ")[2])
    db.update(other)
    assert db("SELECT record_id FROM bill") == ["b"]


def test_runs_corrections_and_forget_keep_the_database_current(place, db, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    for n in (1, 2, 3):
        place.put(f"{n}.txt", bill(n))
    place.run(db=db.url)
    assert db("SELECT number FROM bill WHERE total > 130") == ["B-0002", "B-0003"]
    assert place.correct("1.txt", {"number": "B-7"}).export_error is None
    place.correct("2.txt", reject=True)
    assert db("SELECT number FROM bill") == ["B-0003", "B-7"]
    forget_records(place.out, [place["3.txt"].id, place["1.txt"].id])
    assert db("SELECT number FROM bill") == []


def test_forget_reaches_a_database_that_was_only_exported_to(place, tmp_path):
    db = Target(f"sqlite:///{tmp_path}/books.db")
    place.put("1.txt", bill(seller="Secretive Paper"))
    place.run()
    export_records(place.out, db="sqlite:///books.db")
    assert db("SELECT seller FROM bill") == ["Secretive Paper"]
    forget_records(place.out, [place["1.txt"].id])
    assert b"Secretive" not in (tmp_path / "books.db").read_bytes()


def test_an_out_from_elsewhere_writes_only_where_this_user_says(place, tmp_path, caplog):
    db = Target(f"sqlite:///{tmp_path}/books.db")
    place.put("1.txt", bill(1))
    place.put("2.txt", bill(2))
    place.run(db=db.url, file_as="{number}", file_in="archive")
    shutil.rmtree("archive")
    place.out = shutil.copytree(place.out, tmp_path / "received")
    forget_records(place.out, [place["1.txt"].id])
    export_records(place.out)
    assert (db("SELECT number FROM bill"), (tmp_path / "archive").exists()) == (["B-0001", "B-0002"], False)
    assert "may still hold" in caplog.text
    export_records(place.out, db=db.url)
    assert db("SELECT number FROM bill") == ["B-0002"]


@pytest.mark.parametrize("form", ["{0}:{1}@{2}", "{0}@{2}?password={1}"])
def test_the_password_is_never_stored_logged_or_shown(place, pg, caplog, form):
    caplog.set_level(logging.DEBUG)
    place.put("1.txt", bill())
    right, wrong = (f"postgresql://{form.format('rowmill', p, pg.url.rpartition('@')[2])}" for p in (PASSWORD, "pa55!"))
    with pytest.raises(StoreError, match="password authentication failed") as failure:
        place.run(db=wrong)
    assert (place.out / "bill.csv").is_file()
    place.run(db=right)
    assert pg("SELECT number FROM bill") == ["B-0001"]
    settings = load_settings({"db": right})
    said = [str(failure.value), caplog.text, repr(settings), str(settings.shown())]
    assert [text for text in said if "pa55" in text] == []
    assert [path for path in place.out.rglob("*") if path.is_file() and b"pa55" in path.read_bytes()] == []
    with pytest.raises(UsageError, match="secret"):
        ScheduledJob(place.inbox, arguments=["--db", right])


@pytest.mark.parametrize(
    "url", ["mysql://u:pa55@h/d", "postgresql://u:pa55/x@h/d", "postgresql://u:pa55?x=@h/d", "books.db", "sqlite:///"]
)
def test_an_address_that_cannot_be_read_is_refused_without_being_repeated(url):
    with pytest.raises(UsageError, match="The setting db") as refusal:
        load_settings({"db": url})
    assert "pa55" not in str(refusal.value)
