import csv

import polars as pl
import pytest

from pipeline import UsageError, export_changes, extract_folder, forget_records
from pipeline.run.process import duplicates
from tests.support import runs
from tests.support.invoices import ROWS, SUMS, invoice
from tests.support.runs import BILL, MANUAL, Script, bill, mail, pdf

place = runs.place


def test_a_copy_points_to_the_first_and_is_exported_once_across_nights(place):
    for name in ("a.txt", "b.txt"):
        place.put(name, bill(1))
    place.run()
    place.put("c.txt", bill(1))
    assert place.run().done == {"duplicate": 1}
    first, *copies = place.records()
    assert [(copy.status, copy.duplicate_of, copy.reading.fields) for copy in copies] == [
        ("duplicate", first.id, first.reading.fields)
    ] * 2
    assert place.column("number") == ["B-0001"]
    (place.inbox / "c.txt").rename(place.inbox / "d.txt")
    assert place.run().counts["duplicate"] == 2


def test_copies_of_what_is_no_document_are_not_duplicates(place):
    for name, content in {"a.pdf": b"", "b.pdf": b"", "c.txt": MANUAL, "d.txt": MANUAL}.items():
        place.put(name, content)
    place.run()
    assert [status for _, status in place.states()] == ["failed", "failed", "skipped", "skipped"]


def test_the_same_key_in_other_bytes_is_a_duplicate_whatever_its_case_and_punctuation(place):
    place.put("a.txt", bill(1))
    place.run()
    place.put("b.txt", bill(1, seller="ACME-PAPER.", total="126.0"))
    place.run()
    assert place["b.txt"].duplicate_of == place["a.txt"].id


def test_one_attachment_in_two_mails_is_a_duplicate_even_without_a_key(place):
    attachment = pdf("The long fence behind the house was painted green.")
    place.put("a.eml", mail("See this.", note=attachment))
    place.put("b.eml", mail("Once more.", note=attachment))
    place.run("note", Script())
    assert [status for _, status in place.states()] == ["accepted", "duplicate"]


def test_a_key_with_a_null_matches_nothing(place):
    place.put("a.txt", bill(1, number=False))
    place.put("b.txt", bill(1, number=False, extra="Thank you"))
    place.run(model=Script())
    assert place.column("number") == [None, None]


def test_the_same_number_with_another_total_goes_to_a_person(place):
    place.put("a.txt", bill(1))
    place.put("b.txt", bill(2).replace("B-0002", "B-0001"))
    place.run()
    assert place["b.txt"].status == "review"
    assert place["a.txt"].id in place["b.txt"].reading.problems[0]["message"]
    assert place.correct("b.txt", not_duplicate=True).record.status == "accepted"
    assert place.correct("b.txt", undo=True).record.status == "review"


def test_a_doubtful_reading_never_hides_a_good_one(place):
    place.put("a.txt", bill(1).replace("Tax: 21", "Tax: 27"))
    place.put("b.txt", bill(1))
    place.run()
    assert place.states() == [("a.txt", "duplicate"), ("b.txt", "accepted")]


@pytest.mark.parametrize("how", ["forget", "correct", "reject"])
def test_a_duplicate_takes_the_place_of_a_first_that_went(place, how):
    for name in "abc":
        place.put(f"{name}.txt", bill(1, extra=name))
    place.run(layouts=False)
    if how == "forget":
        forget_records(place.out, [place["a.txt"].id])
    else:
        changed = place.correct("a.txt", {"number": "X-1"} if how == "correct" else {}, reject=how == "reject").changed
        assert changed == [place["b.txt"].id, place["c.txt"].id]
    assert (place["b.txt"].status, place["c.txt"].duplicate_of) == ("accepted", place["b.txt"].id)
    assert place.column("number").count("B-0001") == 1


def test_export_since_gives_the_new_the_changed_and_the_withdrawn(place):
    def since(cursor):
        cursor = export_changes(place.out, cursor)[1]
        gone = csv.DictReader((place.out / "changes/withdrawn.csv").read_text().splitlines())
        numbers = pl.read_parquet(place.out / "changes/bill.parquet")["number"].to_list()
        return numbers, [row["record_id"] for row in gone], cursor

    for n in (1, 2, 3):
        place.put(f"{n}.txt", bill(n))
    place.run(layouts=False)
    numbers, gone, cursor = since(0)
    assert (len(numbers), gone, since(cursor)) == (3, [], ([], [], cursor))
    place.put("4.txt", bill(4))
    place.run(layouts=False)
    place.correct("1.txt", {"number": "X-1"})
    forget_records(place.out, [forgotten := place["2.txt"].id])
    assert since(cursor)[:2] == (["X-1", "B-0004"], [forgotten])
    with pytest.raises(UsageError, match="not a cursor"):
        since(999)


@pytest.mark.parametrize(
    ("one", "other", "status"),
    [
        ("1-11", "11-1", "accepted"),
        ("1-11", "1/11", "duplicate"),
        ("A-17", "A 17", "duplicate"),
        ("A-17", "A17", "duplicate"),
    ],
)
def test_a_break_between_digits_tells_numbers_apart(place, one, other, status):
    place.put("a.txt", bill(1))
    place.put("b.txt", bill(1, extra="Thank you"))
    place.run(layouts=False)
    place.correct("a.txt", {"number": one})
    assert place.correct("b.txt", {"number": other}).record.status == status


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [("USD", "EUR", "review"), ("Northwind", "Lakeside", "review"), ("Northwind", "Northwlnd", "duplicate")],
)
def test_one_key_in_another_currency_or_for_another_buyer_goes_to_a_person(place, old, new, status):
    buyer = '    buyer: Annotated[Printed | None, Labels("buyer"), Role("recipient")] = None\n'
    (place.root / "schemas/bill.py").write_text(BILL + buyer)
    place.put("a.txt", text := bill(1, extra="Buyer: Northwind Traders"))
    place.put("b.txt", text.replace(old, new))
    place.run(layouts=False)
    assert place.states() == [("a.txt", "accepted"), ("b.txt", status)]


@pytest.mark.parametrize("how", ["keep", "reject", "forget"])
def test_a_clash_that_comes_three_times_waits_once(place, how):
    place.put("a.txt", bill(1))
    for name in "bcd":
        place.put(f"{name}.txt", bill(2, extra=name).replace("B-0002", "B-0001"))
    place.run(layouts=False)
    assert [status for _, status in place.states()] == ["accepted", "review", "duplicate", "duplicate"]
    if how == "forget":
        forget_records(place.out, [place["b.txt"].id])
    else:
        place.correct("b.txt", not_duplicate=how == "keep", reject=how == "reject")
    first = place["b.txt" if how == "keep" else "c.txt"]
    assert (first.status, place["d.txt"].duplicate_of) == ("accepted" if how == "keep" else "review", first.id)


def test_a_row_that_becomes_a_duplicate_does_not_have_the_earlier_duplicates_compared_again(place, monkeypatch):
    """Else a correction that gives many records one key takes time by the square of their number."""
    for n in range(4):
        place.put(f"copy{n}.txt", bill(1, extra=f"Reminder {n}"))
    place.put("typo.txt", bill(1).replace("B-0001", "B-0007"))
    place.run()
    compared, matcher = [], duplicates.Matcher
    monkeypatch.setattr(duplicates, "Matcher", lambda *given: compared.append(given[1].source) or matcher(*given))
    place.correct("typo.txt", {"number": "B-0001"}, follow=False)
    assert place["typo.txt"].duplicate_of == place["copy0.txt"].id
    assert compared == ["typo.txt"]


PAPER = "Paper, box                     6        50.00    300.00"
LAMP_AND_PAPER = ROWS.splitlines()[0] + "\nPaper, box                     4        55.00    220.00"
DEARER = SUMS.replace("200.00", "300.00").replace("£40.00", "£60.00").replace("240.00", "360.00")


@pytest.mark.parametrize(
    ("first", "second", "rows", "sums", "status"),
    [
        ("March 2025", "February 2026", PAPER, DEARER, "accepted"),
        ("December 2025", "February 2026", PAPER, DEARER, "review"),
        ("January 2026", "November 2026", PAPER, DEARER, "review"),
        ("March 2025", "February 2026", LAMP_AND_PAPER, DEARER, "review"),
        ("March 2025", "February 2026", ROWS.replace("La", "Ta").replace("Desk", "Wall"), SUMS, "review"),
    ],
    ids=["next year", "soon after", "same year", "a row again", "the total again"],
)
def test_a_sender_may_count_anew_each_year(place, first, second, rows, sums, status):
    place.put("a.txt", invoice(date=f"13 {first}", due=f"27 {first}"))
    place.put("b.txt", invoice(date=f"13 {second}", due=f"27 {second}", rows=rows, sums=sums))
    extract_folder(place.inbox, "invoice", place.out, no_model=True)
    assert place.states() == [("a.txt", "accepted"), ("b.txt", status)]
    assert [each["code"] for each in place["b.txt"].reading.problems] == ["key_clash"] * (status == "review")
