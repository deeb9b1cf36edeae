import pytest

from pipeline import ConflictError, UsageError, correct_record, forget_records, retry_records
from pipeline.store import Store
from tests.support import runs
from tests.support.runs import BILL, MANUAL, Script, bill, paint

place = runs.place


def test_a_correction_accepts_the_record_exports_it_and_says_who_made_it(place):
    place.put("a.txt", bill(1, total="162.00"))
    place.run(format="parquet,jsonl")
    (place.inbox / "a.txt").unlink()
    (place.root / "schemas/bill.py").unlink()
    assert place.correct("a.txt", {"total": "130"}).record.status == "review"
    done = place.correct("a.txt", {"total": "126,00"}, who="kim")
    assert (done.record.status, place.column("total")) == ("accepted", ["126.00"])
    assert "126.00" in (place.out / "bill.jsonl").read_text()
    assert "a.txt" not in (place.out / "queue.csv").read_text()
    with Store(place.out) as store:
        last = store.history(done.record.id)[-1]
    assert (last["who"], last["changes"]) == ("kim", {"total": ["130", "126.00"]})


@pytest.mark.parametrize("values", [{"total": "much"}, {"colour": "red"}, {}])
def test_a_bad_correction_changes_nothing(place, values):
    place.put("a.txt", bill(1))
    place.run()
    before = place.records()
    with pytest.raises(UsageError):
        place.correct("a.txt", values)
    assert place.records() == before


def test_a_persons_value_survives_a_new_schema_and_a_new_model(place):
    place.put("a.txt", bill(1))
    place.run()
    place.correct("a.txt", {"seller": "Acme Ltd"})
    (place.root / "schemas/bill.py").write_text(BILL.replace('"bill no"', '"bill no, number"'))
    assert place.run().done == {"accepted": 1}
    retry_records(place.out, everything=True, model=Script())
    assert place.column("seller") == ["Acme Ltd"]


def test_a_layout_learned_in_a_run_saves_calls_in_that_run(place):
    colours = ["red", "green", "blue", "black", "teal", "amber", "olive", "cream", "mauve", "coral"]
    for n, colour in enumerate(colours):
        place.put(f"{n}.txt", paint(n, colour, "white"))
    summary = place.run("note", Script(lambda field, prompt: next(each for each in colours if each in prompt)))
    assert [record.reading.fields["colour"] for record in place.records()] == colours
    assert summary.model_calls and not any(record.reading.model_calls for record in place.records()[6:])


def test_a_correction_made_while_the_run_reads_that_record_wins(place):
    place.put("a.txt", "The shed is teal, not green.")
    place.run("note", Script())
    id = place["a.txt"].id

    def answer(field, prompt):
        correct_record(place.out, id, {"colour": "teal"})
        return "green"

    retry_records(place.out, model=Script(answer))
    assert place.column("colour", "note") == ["teal"]


def test_a_run_keeps_and_uses_a_rule_that_a_person_teaches_meanwhile(place):
    place.put("0.txt", paint(0, "red", "white"))
    place.run("note", Script(lambda field, prompt: "red"))
    place.put("1.txt", paint(1, "green", "grey"))
    place.put("2.txt", paint(2, "blue", "pink"))

    def answer(field, prompt):
        place.correct("0.txt", {"colour": "white"})
        return "green"

    place.run("note", Script(answer))
    assert place.column("colour", "note") == ["white", "grey", "pink"]


def test_an_edit_of_an_old_revision_is_refused(place):
    place.put("a.txt", bill(1))
    place.run()
    revision = place.correct("a.txt", {"seller": "One"}).revision
    place.correct("a.txt", {"seller": "Two"}, revision=revision)
    with pytest.raises(ConflictError):
        place.correct("a.txt", {"seller": "Three"}, revision=revision)
    assert place.column("seller") == ["Two"]


def test_a_rejected_record_stays_out_until_that_is_undone(place):
    place.put("a.txt", bill(1))
    place.run()
    place.correct("a.txt", reject=True)
    retry_records(place.out, everything=True, model=Script())
    assert (place["a.txt"].status, place.column("number")) == ("skipped", [])
    place.correct("a.txt", undo=True)
    assert place.column("number") == ["B-0001"]
    with pytest.raises(UsageError, match="no edit"):
        place.correct("a.txt", undo=True)


def test_accept_vouches_for_the_values_as_they_stand(place):
    place.put("a.txt", bill(1, total="162.00"))
    place.run()
    place.correct("a.txt", accept=True)
    assert place.column("total") == ["162.00"]


def test_a_skipped_document_can_be_made_a_record(place):
    place.put("a.txt", MANUAL)
    place.run()
    values = {"seller": "Acme", "day": "2024-04-17", "net": "10", "tax": "2", "total": "12"}
    assert place.correct("a.txt", values | {"number": "", "currency": ""}).record.status == "accepted"


def test_forget_leaves_no_trace_in_any_file(place):
    place.put("private.txt", bill(1, seller="Zebulon Quartz", total="1.00"))
    place.put("other.txt", bill(2))
    place.run(format="jsonl")
    place.correct("private.txt", {"total": "126"})
    place.run()
    assert {"rowmill.db", "bill.csv", "bill.jsonl"} <= set(place.holding("Zebulon"))
    assert forget_records(place.out, [place["private.txt"].id]) == [str(place.inbox / "private.txt")]
    assert place.holding("Zebulon") == place.holding("private.txt") == []
    assert place.column("number") == ["B-0002"]
    assert place.value("SELECT count(*) FROM documents") == 1


def test_forget_takes_a_senders_name_out_of_a_shared_layout_and_keeps_what_people_taught(place):
    for n, (name, back) in enumerate([("Zebulon Quartz", "white"), ("Acme Paper", "grey")]):
        place.put(f"{n}.txt", f"{name}\n{paint(n, 'red', back)}")
    place.run("note", Script(lambda field, prompt: "Zebulon Quartz" if "Zebulon" in prompt else "red"))
    place.correct("1.txt", {"colour": "grey"})
    assert place["0.txt"].reading.layout == place["1.txt"].reading.layout
    place.correct("0.txt", {"colour": "Zebulon Quartz"})
    forget_records(place.out, [place["0.txt"].id])
    assert place.holding("ebulon") == []
    (place.inbox / "0.txt").unlink()
    place.put("2.txt", f"Acme Paper\n{paint(2, 'red', 'pink')}")
    place.run("note")
    assert place.column("colour", "note") == ["grey", "pink"]
