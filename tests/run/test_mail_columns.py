"""A record names the mail that it came in, in every export."""

import csv
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

from pipeline import forget_records, list_records, retry_records
from tests.support import runs
from tests.support.runs import bill, mail, pdf

place = runs.place
SENT = b"Date: Mon, 28 Sep 2026 08:05:00 -0400\n"


def test_attachments_and_bodies_have_their_mail_and_other_files_have_none(place):
    place.put("a.eml", SENT + mail("Please find them attached.", stack=pdf(bill(1), bill(2))))
    place.put("b.eml", mail(bill(3)))
    place.put("c.txt", bill(4))
    place.run(db="sqlite:///books.db")
    assert place.column("mail_sender") == ["a@example.com"] * 3 + [None]
    assert place.column("mail_date") == [datetime(2026, 9, 28, 12, 5, tzinfo=UTC)] * 2 + [None] * 2
    listed = [record.listed()["mail"] for record in list_records(place.out)]
    assert listed[0] == {"sender": "a@example.com", "subject": "Bill", "date": "2026-09-28T08:05:00-04:00"}
    assert listed[-1] is None
    with closing(sqlite3.connect("books.db")) as db:
        assert db.execute("SELECT mail_subject FROM bill ORDER BY source").fetchall() == [("Bill",)] * 3 + [(None,)]


def test_a_subject_stays_text_in_a_spreadsheet(place):
    place.put("a.eml", SENT + mail("Attached.", one=pdf(bill(1))).replace(b"Subject: Bill", b"Subject: =1+1"))
    place.run(no_model=True)
    [row] = csv.DictReader((place.out / "bill.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["mail_subject"], row["mail_date"]) == ("'=1+1", "2026-09-28T08:05:00-04:00")


def test_the_mail_outlasts_a_correction_and_a_retry_and_goes_with_its_record(place):
    place.put("a.eml", mail("Attached.", one=pdf(bill(1, total="1.00"))).replace(b"Subject: Bill", b"Subject: Quince"))
    place.run(no_model=True)
    place.correct("a.eml/one.pdf", {"total": "126.00"})
    retry_records(place.out, everything=True, no_model=True)
    assert place.column("mail_subject") == ["Quince"]
    forget_records(place.out, [place["a.eml/one.pdf"].id])
    assert place.holding("Quince") == []
