import pytest

from pipeline import forget_records
from pipeline.store import Store
from tests.support import runs
from tests.support.runs import SUPPLIER_BILL, Script, bill

place = runs.place

VAT, OTHER_VAT = "VAT no: DE136695976\n", "VAT no: DE129273398\n"
IBAN, OTHER_IBAN = "IBAN: DE89 3704 0044 0532 0130 00\n", "IBAN: DE02 1203 0000 0000 2020 51\n"


def senders_of(place, *documents):
    (place.root / "schemas/bill.py").write_text(SUPPLIER_BILL)
    for n, (seller, extra) in enumerate(documents):
        place.put(f"{n}.txt", bill(n, seller=f"{seller}\n{extra}"))
    place.run(model=Script(), layouts=False)
    for record in place.records():
        if [each["code"] for each in record.reading.problems] == ["new_account"]:
            place.correct(record.source, release="They confirmed it by phone.")
    assert {status for _, status in place.states()} == {"accepted"}
    with Store(place.out) as store:
        return [store.entry(record.id).sender for record in place.records()]


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (("Alder Ltd", ""), ("ALDER Limited", ""), True),
        (("Alder Ltd", VAT), ("Birch Trading Ltd", VAT), True),
        (("Alder Ltd", IBAN), ("Birch Trading Ltd", IBAN), True),
        (("Alder Ltd", VAT + IBAN), ("Alder Ltd", OTHER_VAT + OTHER_IBAN), True),
        (("Alder Ltd", VAT + IBAN), ("Alder Limited", OTHER_VAT + IBAN), True),
        (("Alder Ltd", VAT), ("Alder GmbH", OTHER_VAT), False),
        (("Alder Ltd", VAT + IBAN), ("Birch Ltd", OTHER_VAT + IBAN), False),
        (("Alder Ltd", ""), ("Birch Ltd", ""), False),
    ],
)
def test_a_sender_is_known_by_name_tax_number_and_account(place, first, second, same):
    one, other = senders_of(place, first, second)
    assert one and other and (one == other) == same


def test_a_forgotten_record_leaves_no_mark(place):
    senders_of(place, ("Alder Ltd", VAT), ("Birch Ltd", VAT + IBAN))
    assert place.holding("birch")
    forget_records(place.out, [place["1.txt"].id])
    assert place.holding("birch") == place.holding("DE8937040044") == []


def test_records_that_were_stored_without_a_sender_get_one_at_the_next_run(place):
    senders_of(place, ("Alder Ltd", ""), ("Alder Limited", ""), ("Birch Ltd", ""))
    with Store(place.out) as store:
        store.db.executescript(
            "UPDATE records SET sender = NULL; DELETE FROM sender_marks; DELETE FROM meta WHERE name = 'sender:bill'"
        )
    place.run(model=Script(), layouts=False)
    assert place.value("SELECT count(DISTINCT sender) FROM records") == 2
