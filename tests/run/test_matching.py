"""One document gives one row: across spellings, in a file that was saved over, and without a number."""

from dataclasses import replace

import pytest

from pipeline import forget_records
from pipeline.document import Document
from tests.support import runs
from tests.support.runs import SUPPLIER_BILL, Script, bill, pdf

place = runs.place

DUE = '    due: Annotated[date | None, Labels("pay by"), Role("deadline")] = None\n'
MAY, JUNE = "Pay by: 17 May 2024", "Pay by: 17 June 2024"
IBAN, OTHER_IBAN = "IBAN: DE89 3704 0044 0532 0130 00", "IBAN: DE02 1203 0000 0000 2020 51"
TILL = (
    "Thorn Stores Ltd\n4 Mill Lane\nYork YO1 9ZH\nRECEIPT\n19/03/2026 {}\nTea    3.80\nMilk    1.20\nTOTAL    £5.00\n"
)
TILL += "CASH    20.00\nCHANGE    15.00\n"


@pytest.fixture(autouse=True)
def schema(place):
    (place.root / "schemas/bill.py").write_text(SUPPLIER_BILL + DUE)


def nights(place, *files, schema="bill"):
    """The states, oldest record first."""
    for name, content in files:
        place.put(name, content)
        place.run(schema, Script(), layouts=False)
    return [record.status for record in place.records()]


def clash(record):
    [message] = [each["message"] for each in record.reading.problems if each["code"] == "key_clash"]
    return message


@pytest.mark.parametrize("again", ["Alder Paper Limited", "ALDER PAPER", "The Alder Paper Co.", "Aldcr Paper Ltd"])
def test_another_spelling_of_the_sender_is_a_duplicate(place, again):
    first, second = bill(seller="Alder Paper Ltd"), bill(seller=again)
    assert nights(place, ("a.txt", first), ("b.txt", second)) == ["accepted", "duplicate"]


@pytest.mark.parametrize(("first", "second"), [("2024/0087", "87/2024"), ("000731", "INV-731"), ("R-2024-87", "87")])
def test_a_number_in_another_form_waits_if_the_day_and_the_amount_are_the_same(place, first, second):
    one, copy, later = (bill(n).replace(f"B-000{n}", no) for n, no in ((1, first), (1, second), (2, f"X{second}")))
    assert nights(place, ("a.txt", one), ("b.txt", copy), ("c.txt", later)) == ["accepted", "review", "accepted"]
    assert f"number is {second}, not {first}" in clash(place["b.txt"])


def test_two_senders_may_use_one_number(place):
    other = bill(2, seller="Birch Ltd").replace("B-0002", "B-0001")
    assert nights(place, ("a.txt", bill(1)), ("b.txt", other)) == ["accepted", "accepted"]


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [
        (bill(extra=MAY), bill(extra=JUNE), "due is 2024-06-17, not 2024-05-17"),
        (bill(), bill(extra=JUNE), "due is 2024-06-17, not empty"),
        (bill(extra=IBAN), bill(extra=OTHER_IBAN), "iban is DE02120300000000202051, not DE89370400440532013000"),
        (bill(), bill().replace("105.00", "100.00").replace("21.00", "26.00"), "net is 100.00, not 105.00"),
        (bill(), bill().replace("B-0001", "B-1"), "number is B-1, not B-0001"),
        (bill(), bill(seller="Birch Ltd"), "seller is Birch Ltd, not Acme Paper"),
    ],
)
def test_a_repeat_that_differs_goes_to_a_person_with_the_difference(place, first, second, said):
    assert nights(place, ("a.txt", first), ("b.txt", second)) == ["accepted", "review"]
    assert said in clash(place["b.txt"])
    assert place.correct("b.txt", duplicate=True).record.status == "duplicate"


@pytest.mark.parametrize(("second", "status"), [(bill(extra="Copy"), "duplicate"), (bill(extra=JUNE), "review")])
def test_renaming_a_sender_releases_nothing(place, second, status):
    nights(place, ("a.txt", bill()), ("b.txt", second))
    place.correct("a.txt", {"seller": "Supplier 4711"})
    assert place.states() == [("a.txt", "accepted"), ("b.txt", status)]


def test_a_correction_of_the_first_does_not_queue_its_copy(place):
    nights(place, ("a.txt", bill(extra=MAY)), ("b.txt", bill(extra=f"{MAY}\nCopy")))
    place.correct("a.txt", {"due": "2024-06-30"})
    assert place["b.txt"].status == "duplicate"


@pytest.mark.parametrize("mended", [bill(extra=JUNE), bill(extra=MAY).replace("B-0001", "B-0010")])
def test_a_corrected_file_supersedes_its_record(place, mended):
    assert nights(place, ("a.txt", bill(extra=MAY)), ("a.txt", mended)) == ["duplicate", "accepted"]
    old, new = place.records()
    assert old.duplicate_of == new.id and place.column("record_id") == [new.id]
    forget_records(place.out, [new.id])
    assert place.column("record_id") == [old.id]


def test_a_mended_file_takes_its_queued_record_out_of_the_queue(place):
    assert nights(place, ("a.txt", bill(total="999.00")), ("a.txt", bill())) == ["duplicate", "accepted"]


def test_a_file_may_be_corrected_twice_and_a_doubtful_version_replaces_nothing(place):
    assert nights(place, ("a.txt", bill(extra=MAY)), ("a.txt", bill(total="999.00"))) == ["accepted", "review"]
    assert nights(place, ("a.txt", bill(extra=JUNE))) == ["duplicate", "duplicate", "accepted"]


@pytest.mark.parametrize(
    ("second", "status"),
    [
        (bill(2, seller="Birch Ltd"), "accepted"),
        (bill(1).replace("B-0001", "B-0002").replace("April", "May"), "accepted"),
        (bill(2), "accepted"),
        (bill(1).replace("April", "May"), "review"),
        (bill(1, extra=OTHER_IBAN), "review"),
    ],
)
def test_another_document_under_an_old_name_never_takes_the_old_row_away(place, second, status):
    assert nights(place, ("scan.txt", bill(1)), ("scan.txt", second)) == ["accepted", status]


def test_a_file_that_is_saved_over_a_corrected_record_waits(place):
    nights(place, ("a.txt", bill(extra=MAY)))
    place.correct("a.txt", {"currency": "CAD"})
    assert nights(place, ("a.txt", bill(extra=JUNE))) == ["accepted", "review"]


def test_the_same_pages_in_other_bytes_are_a_duplicate_without_any_key(place):
    page = pdf("The long fence behind the house was painted green.")
    assert nights(place, ("a.pdf", page), ("b.pdf", page + b"\n"), schema="note") == ["accepted", "duplicate"]


@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        (TILL.format("12:40"), TILL.format("12:40") + "Copy, printed 20/03/2026 09:00", "duplicate"),
        (TILL.format("12:40"), TILL.format("12:41"), "accepted"),
        (TILL.format(""), TILL.format("") + "Thank you", "review"),
    ],
)
def test_receipts_are_told_apart_by_the_figures_that_they_print(place, first, second, status):
    assert nights(place, ("a.txt", first), ("b.txt", second), schema="receipt") == ["accepted", status]


@pytest.mark.parametrize(("time", "status"), [("12:46", "review"), ("16:25", "accepted")])
def test_one_other_digit_in_a_scanned_receipt_may_be_a_misreading(place, monkeypatch, time, status):
    def scanned(*arguments, read=runs.read, **options):
        [part] = read(*arguments, **options)
        return [part._replace(document=Document([replace(page, origin="ocr") for page in part.document.pages]))]

    monkeypatch.setattr(runs, "read", scanned)
    files = ("a.txt", TILL.format("12:40")), ("b.txt", TILL.format(time))
    assert nights(place, *files, schema="receipt") == ["accepted", status]
