"""A correction, a new rule or an upgrade never changes an exported row unasked."""

import json

import pytest
from typer.testing import CliRunner

from pipeline import cli, forget_records, retry_records
from pipeline.store import Store
from tests.support import runs
from tests.support.runs import BILL, SUPPLIER_BILL, Script, bill, paint

place = runs.place

FRONTS, BACKS = ["red", "green", "blue", "black"], ["white", "grey", "pink", "brown"]
DUE = '    due: Annotated[date | None, Labels("pay by"), Role("deadline")] = None\n'
TBE, THE = "Tbe Jackson Group", "The Jackson Group"


def command(place, *arguments):
    result = CliRunner().invoke(cli.app, [*arguments, "--out", str(place.out)])
    assert result.exit_code == 0, result.output
    return result.output


def contradicted(place):
    lines = command(place, "list", "--status", "contradicted", "--json").splitlines()
    return {record["source"]: record["contradicted"] for record in map(json.loads, lines)}


def history(place, source):
    with Store(place.out) as store:
        return [(edit["action"], edit["changes"]) for edit in store.history(place[source].id)]


@pytest.fixture
def painted(place):
    """Four exported rows, all with the front door's colour. A person has confirmed the first."""
    for n, colours in enumerate(zip(FRONTS, BACKS, strict=True)):
        place.put(f"{n}.txt", paint(n, *colours))
    place.run("note", Script(lambda field, prompt: next(colour for colour in FRONTS if colour in prompt)))
    place.correct("0.txt", accept=True)
    assert place.column("colour", "note") == FRONTS
    return place


@pytest.fixture
def bills(place):
    (place.root / "schemas/bill.py").write_text(SUPPLIER_BILL + DUE)
    for n in (1, 2, 3):
        place.put(f"{n}.txt", bill(n, seller=TBE, extra=f"Pay by: {n} May 2024"))
    place.run(model=Script())
    return place


def one_more(place, n=4):
    place.put(f"{n}.txt", bill(n, seller=TBE, extra=f"Pay by: {n} May 2024"))
    place.run(model=Script())
    assert place[f"{n}.txt"].status == "accepted"
    return place[f"{n}.txt"].reading.fields


def test_contradicted_rows_stay_and_are_listed_until_one_action_changes_them_all(painted):
    done = painted.correct("0.txt", {"colour": "white"})
    assert painted.column("colour", "note") == ["white", *FRONTS[1:]] and done.changed == []
    assert [(each.source, each.changes) for each in done.contradicted] == [
        (f"{n}.txt", {"colour": [FRONTS[n], BACKS[n]]}) for n in (1, 2, 3)
    ]
    painted.run("note", Script())
    assert "colour is green, but would be grey" in command(painted, "list", "--status", "contradicted")
    assert "3 other records changed" in command(painted, "correct", done.record.id, "--siblings")
    assert painted.column("colour", "note") == BACKS and contradicted(painted) == {}
    assert history(painted, "1.txt") == [("siblings", {"colour": ["green", "grey"]})]


def test_undoing_a_correction_takes_it_back_from_its_siblings_too(painted):
    assert len(painted.correct("0.txt", {"colour": "white"}, siblings=True).changed) == 3
    painted.correct("0.txt", undo=True)
    assert painted.column("colour", "note") == FRONTS and contradicted(painted) == {}


def test_undoing_an_accept_queues_the_records_that_it_released(painted):
    done = painted.correct("0.txt", undo=True)
    assert [painted[f"{n}.txt"].status for n in range(4)] == ["review"] * 4 and len(done.changed) == 3
    assert history(painted, "1.txt") == [("read again, now review", {})]
    painted.correct("0.txt", {"colour": "white"})
    assert painted.column("colour", "note") == BACKS


def test_undoing_an_accept_leaves_the_records_that_another_verdict_supports(painted):
    painted.correct("1.txt", accept=True)
    painted.correct("0.txt", undo=True)
    assert [painted[f"{n}.txt"].status for n in (1, 2, 3)] == ["accepted"] * 3


def test_the_list_can_be_cleared_and_a_persons_own_value_is_never_on_it(painted):
    painted.correct("0.txt", {"colour": "white"})
    painted.correct("1.txt", {"colour": "grey"})
    assert list(contradicted(painted)) == ["2.txt", "3.txt"]
    painted.correct("0.txt", siblings=False)
    assert contradicted(painted) == {} and painted.column("colour", "note") == [*BACKS[:2], *FRONTS[2:]]


def test_a_retry_takes_the_new_reading_and_says_so_in_the_history(painted):
    painted.correct("0.txt", {"colour": "white"})
    retry_records(painted.out, [painted["1.txt"].id], model=Script())
    assert history(painted, "1.txt") == [("read again", {"colour": ["green", "grey"]})]
    assert list(contradicted(painted)) == ["2.txt", "3.txt"]


def test_clearing_one_date_blanks_no_other_until_it_is_applied_to_all(bills):
    bills.correct("1.txt", {"due": ""})
    assert one_more(bills)["due"] == "2024-05-04"
    assert contradicted(bills) == {"2.txt": {"due": None}, "3.txt": {"due": None}}
    bills.correct("1.txt", siblings=True)
    assert bills.column("due")[:3] == [None] * 3 and one_more(bills, 5)["due"] is None


def test_a_typed_name_is_the_senders_spelling_from_now_on_and_withdraws_nothing(bills):
    bills.correct("1.txt", {"seller": THE})
    assert one_more(bills)["seller"] == THE
    assert bills.column("seller") == [THE, TBE, TBE, THE]
    bills.correct("1.txt", siblings=True)
    assert bills.column("seller") == [THE] * 4


@pytest.mark.parametrize("how", ["undo", "forget"])
def test_a_spelling_goes_with_its_correction(bills, how):
    bills.correct("1.txt", {"seller": THE})
    if how == "undo":
        bills.correct("1.txt", undo=True)
    else:
        forget_records(bills.out, [bills["1.txt"].id])
        (bills.inbox / "1.txt").unlink()
        assert bills.holding(THE) == []
    assert one_more(bills)["seller"] == TBE and contradicted(bills) == {}


def test_a_renamed_sender_is_still_known_by_its_printed_name(place):
    (place.root / "schemas/bill.py").write_text(SUPPLIER_BILL)
    place.put("a.txt", bill(1))
    place.put("b.txt", bill(2).replace("B-0002", "B-0001"))
    place.run(model=Script(), layouts=False)
    place.correct("a.txt", {"seller": "Supplier 4711"})
    assert [each["code"] for each in place["b.txt"].reading.problems] == ["key_clash"]


def test_confirming_a_doubted_value_releases_its_siblings_as_typing_it_does(place):
    for n in (1, 2, 3):
        place.put(f"{n}.txt", bill(n).replace("17 April 2024", f"0{n}/04/2024").replace(" USD", ""))
    place.run(model=Script())
    assert [record.reading.problems[0]["code"] for record in place.records()] == ["ambiguous"] * 3
    assert len(place.correct("1.txt", accept=True).changed) == 2
    assert {status for _, status in place.states()} == {"accepted"}


def upgrade(place, monkeypatch, source):
    """As if the schema were built in, and came anew with Rowmill."""
    monkeypatch.setattr("pipeline.run.process.exported.is_built_in", lambda path: True)
    (place.root / "schemas/bill.py").write_text(source)
    return place.run()


def test_an_upgrade_adds_columns_but_only_lists_what_it_reads_otherwise(place, monkeypatch):
    place.put("a.txt", bill(1, extra="Pay by: 1 May 2024\nSold by: Birch Ltd"))
    place.run()
    upgrade(place, monkeypatch, BILL.replace('Labels("seller")', 'Labels("sold by", never="seller")') + DUE)
    assert (place.column("seller"), str(place.column("due")[0])) == (["Acme Paper"], "2024-05-01")
    assert contradicted(place) == {"a.txt": {"seller": "Birch Ltd"}}
    assert place.run().done == {}
    place.correct("a.txt", siblings=True)
    assert place.column("seller") == ["Birch Ltd"]


def test_an_upgrade_that_doubts_a_row_neither_withdraws_it_nor_asks_the_model(place, monkeypatch):
    place.put("a.txt", bill(1))
    place.run()
    upgrade(place, monkeypatch, BILL.replace('Labels("seller")', 'Labels("sold by")'))
    assert (place["a.txt"].status, place.column("seller")) == ("accepted", ["Acme Paper"])


def test_an_upgrade_that_splits_a_stack_keeps_the_row_and_adds_the_other(place, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("pipeline.run.ingest.intake.split_stack", lambda document, schemas: [document])
        place.put("a.txt", bill(1) + "\f" + bill(2))
        place.run(no_model=True)
    first = place.correct("a.txt", {"number": "B-0001", "net": "105", "tax": "21", "total": "126"}, accept=True).record
    place.value("UPDATE records SET fixed = '{}'")
    upgrade(place, monkeypatch, BILL + DUE)
    assert [(record.id == first.id, record.pages) for record in place.records()] == [(True, [1]), (False, [2])]
    assert place.column("total") == ["126.00", "132.00"]
