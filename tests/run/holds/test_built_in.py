import json

import pytest
from typer.testing import CliRunner

from pipeline import UsageError, export_changes, forget_records
from pipeline.cli import app
from tests.support import runs
from tests.support.holding import NEW, THIRD, USUAL, paid_to, reasons, release, schema
from tests.support.runs import bill

place = runs.place


@pytest.fixture
def held(place):
    schema(place)
    paid_to(place, 1, USUAL)
    paid_to(place, 2, NEW)
    place.run()
    return place


def test_a_new_account_is_held_and_never_reaches_an_export(held):
    assert reasons(held, "2.txt") == [("new_account", "iban")]
    assert held.column("number") == ["B-0001"]
    assert export_changes(held.out)[1] == 1


def test_another_senders_first_account_is_not_held(held):
    paid_to(held, 3, NEW, seller="Birch Tools")
    held.run()
    assert held.states() == [("1.txt", "accepted"), ("2.txt", "review"), ("3.txt", "accepted")]


def test_a_release_covers_that_account_only(held):
    paid_to(held, 3, NEW)
    paid_to(held, 4, THIRD)
    held.run()
    assert release(held, "2.txt").changed == [held["3.txt"].id]
    paid_to(held, 5, NEW)
    held.run()
    assert held.column("number") == ["B-0001", "B-0002", "B-0003", "B-0005"]
    held.correct("2.txt", {"iban": THIRD})
    assert reasons(held, "2.txt") == reasons(held, "4.txt") == [("new_account", "iban")]


def test_accepting_the_values_releases_nothing_and_mending_the_account_does(held):
    held.correct("2.txt", accept=True)
    assert reasons(held, "2.txt") == [("new_account", "iban")]
    assert held.correct("2.txt", {"iban": USUAL}).record.status == "accepted"


def test_a_release_and_the_start_of_a_hold_outlast_a_new_reading(held):
    paid_to(held, 3, THIRD)
    held.run()
    release(held, "2.txt")
    held.value("UPDATE records SET problems = json_set(problems, '$[0].since', 'then') WHERE source = '3.txt'")
    schema(held, top="CHANGED = 1")
    assert held.run().done == {"accepted": 2, "review": 1}
    assert reasons(held, "3.txt", "since") == [("then", "iban")]


def test_undoing_a_release_holds_the_record_and_its_copy_again(held):
    release(held, "2.txt")
    held.put("copy.txt", bill(2, extra=f"IBAN: {NEW}\n\n"))
    held.run()
    assert held["copy.txt"].status == "duplicate"
    held.correct("2.txt", undo=True)
    held.run()
    assert reasons(held, "2.txt") == [("new_account", "iban")]
    assert held.column("number") == ["B-0001"]


def test_an_account_that_the_sender_printed_beside_its_first_is_not_new(place):
    schema(place)
    paid_to(place, 1, USUAL, f"IBAN: {NEW}\n")
    place.run(no_model=True)
    place.correct("1.txt", {"iban": USUAL}, accept=True)
    paid_to(place, 2, NEW)
    place.run(no_model=True)
    assert place.correct("2.txt", accept=True).record.status == "accepted"


def test_an_account_that_only_one_of_the_senders_documents_mentions_is_new(place):
    schema(place)
    for n, (iban, extra) in enumerate([(USUAL, ""), (USUAL, f"In future pay to {NEW}\n"), (NEW, "")]):
        paid_to(place, n, iban, extra)
        place.run(no_model=True)
        place.correct(f"{n}.txt", {"iban": iban}, accept=True)
    assert reasons(place, "2.txt") == [("new_account", "iban")]


def test_an_exported_account_stays_when_the_holds_come_later(place):
    schema(place, "    @hold\n    def new_account(self, context): ...\n")
    paid_to(place, 1, USUAL)
    paid_to(place, 2, NEW, "Bill to: Other Ltd\n")
    place.run()
    schema(place)
    assert place.run(own="Quill Ltd").done == {"accepted": 2}


@pytest.mark.parametrize(
    ("buyer", "own", "stopped"),
    [
        ("Other Ltd", ["Quill Ltd"], True),
        ("Quill Holdings Ltd", ["Quill Ltd"], True),
        ("QUILL LIMITED", ["Other Ltd", "Quill Ltd"], False),
        ("Quill Ltd, Accounts Payable", ["Quill Ltd"], False),
        ("Other Ltd", ["DE136695976"], False),
        ("Other Ltd", [], False),
    ],
)
def test_a_bill_to_someone_else_is_held(place, buyer, own, stopped):
    schema(place)
    paid_to(place, 1, USUAL, f"Bill to: {buyer}\n")
    place.run(own=own)
    assert reasons(place, "1.txt") == [("other_addressee", "buyer")] * stopped


def test_a_run_without_own_lifts_no_hold_and_one_more_own_name_does(place):
    schema(place)
    paid_to(place, 1, USUAL, "Bill to: Other Ltd\n")
    place.run(own="Quill Ltd")
    assert place.run().counts["review"] == 1
    assert place.run(own=["Quill Ltd", "Other Ltd"]).counts["accepted"] == 1


def test_a_release_needs_a_reason_and_a_hold(held):
    with pytest.raises(UsageError, match="reason"):
        release(held, "2.txt", " ")
    with pytest.raises(UsageError, match="not held"):
        release(held, "1.txt")
    assert held["2.txt"].status == "review"


def test_forgetting_a_held_record_leaves_nothing_of_it(held):
    release(held, "2.txt", "Spoke to their treasurer")
    forget_records(held.out, [held["2.txt"].id])
    assert held.holding(NEW) == held.holding("treasurer") == []


def test_the_commands_count_list_and_release_holds(held):
    def rowmill(*words):
        result = CliRunner().invoke(app, [*words, "--out", str(held.out)])
        assert result.exit_code == 0, result.output
        return result.stdout

    id = held["2.txt"].id
    assert json.loads(rowmill("status", "--json"))["held"] == 1
    assert "--status held" in rowmill("status")
    assert [json.loads(line)["id"] for line in rowmill("list", "--status", "held", "--json").splitlines()] == [id]
    assert "accepted" in rowmill("release", id, "--reason", "Letter from their bank", "--who", "ap")
    history = rowmill("history", id)
    assert "ap  release" in history and "Letter from their bank" in history and NEW in history
    assert rowmill("list", "--status", "held") == ""


@pytest.mark.parametrize(
    ("earlier", "extra", "is_held"), [(2, "", False), (3, "", True), (1, "Sort code 99-00-10, 41827365\n", True)]
)
def test_a_first_iban_is_held_only_where_the_sender_was_paid_in_another_way(place, earlier, extra, is_held):
    schema(place)
    for n in range(1, earlier + 1):
        place.put(f"{n}.txt", bill(n, extra=extra))
    assert place.run(no_model=True).done == {"accepted": earlier}
    paid_to(place, 5, NEW)
    place.run(no_model=True)
    assert reasons(place, "5.txt") == [("new_account", "iban")] * is_held
