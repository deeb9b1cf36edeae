"""What a person can say of a record beside its values, and how strictly those are read."""

import pytest
from typer.testing import CliRunner

from pipeline import cli, forget_records
from pipeline.errors import UsageError
from tests.support import runs
from tests.support.reviewing import ORDER, order
from tests.support.runs import Script, bill

place = runs.place


def command(place, source, *arguments):
    return CliRunner().invoke(cli.app, ["correct", place[source].id, *arguments, "--out", str(place.out)])


@pytest.fixture
def clash(place):
    place.put("a.txt", bill(1))
    place.put("b.txt", bill(1).replace("17 April", "18 April"))
    place.run()
    assert place.states() == [("a.txt", "accepted"), ("b.txt", "review")]
    return place


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("1OO", "1OO is not a number"),
        ("l00.00", "l00.00 is not a number"),
        ("2k", "2k is not a number"),
        ("1.491", "1.491 may be 1.4910 or 1491"),
    ],
)
def test_the_command_refuses_a_number_that_it_cannot_read_whole(clash, typed, message):
    result = command(clash, "a.txt", f"total={typed}")
    assert (result.exit_code, message in result.output, clash.column("total")) == (2, True, ["126.00"])


def test_a_confirmed_duplicate_leaves_the_queue_and_stays_out_when_it_is_read_again(clash):
    assert command(clash, "b.txt", "--duplicate").exit_code == 0
    clash.run(locale="en_GB")
    assert (clash["b.txt"].status, clash["b.txt"].duplicate_of) == ("duplicate", clash["a.txt"].id)
    assert [day.day for day in clash.column("day")] == [17]
    assert clash.correct("b.txt", undo=True).record.status == "review"


def test_the_answer_about_a_duplicate_can_be_changed_either_way(clash):
    answers = ["duplicate", "not_duplicate", "duplicate", "undo"]
    states = [clash.correct("b.txt", **{answer: True}).record.status for answer in answers]
    assert states == ["duplicate", "accepted", "duplicate", "accepted"]


def test_a_confirmed_duplicate_takes_the_place_of_a_first_that_is_forgotten(clash):
    clash.correct("b.txt", duplicate=True)
    forget_records(clash.out, [clash["a.txt"].id])
    assert clash.states() == [("b.txt", "accepted")]


def test_a_record_that_repeats_none_cannot_be_called_a_duplicate(clash):
    with pytest.raises(UsageError, match="repeats none"):
        clash.correct("a.txt", duplicate=True)


def test_a_dismissed_file_stays_dismissed_until_that_is_undone(place):
    place.put("broken.pdf", "%PDF-1.4 and no more")
    place.run()
    place.correct("broken.pdf", reject=True, who="Accounts")
    place.run(password="another")
    assert (place["broken.pdf"].status, place["broken.pdf"].reasons()[0]) == ("skipped", "Accounts dismissed it.")
    assert place.correct("broken.pdf", undo=True).record.status == "failed"


def test_a_record_read_as_another_schema_moves_to_its_table_and_back_on_undo(clash):
    (clash.root / "schemas/order.py").write_text(ORDER)
    clash.correct("a.txt", {"seller": "Typed for the bill"})
    clash.correct("a.txt", {"number": "B-0001"}, accept=True, read_as="order")
    clash.run()
    assert (clash.column("seller", "order"), [day.day for day in clash.column("day")]) == (["Acme Paper"], [18])
    clash.correct("a.txt", undo=True)
    assert (clash.column("seller", "order"), clash.column("seller")) == ([], ["Typed for the bill", "Acme Paper"])


def test_removing_a_row_leaves_the_other_rows_their_places(place):
    (place.root / "schemas/order.py").write_text(ORDER)
    place.put("a.txt", order(1))
    place.run("order", Script())
    before = place["a.txt"].reading.evidence
    after = place.correct("a.txt", {"items.1": ""}).record.reading.evidence
    prices = {path: seen for path, seen in after.items() if path.endswith(".price")}
    assert prices == {"items.0.price": before["items.0.price"], "items.1.price": before["items.2.price"]}
