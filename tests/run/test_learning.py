import pickle
import re
from dataclasses import replace
from pathlib import Path

import pytest

from pipeline import UsageError, forget_records, teach_folder
from pipeline.record import MIN_CONFIDENCE
from pipeline.run.learn.order import teaching_order
from pipeline.run.learn.weights import load_weights
from pipeline.store import Store
from tests.support import runs
from tests.support.runs import Script, bill, pdf
from tests.support.slips import SLIP, past, put_slips, rival, slip, values

place = runs.place
TAUGHT = range(100, 112)
XML = "<slip><day>{}</day><payout>{}</payout></slip>"
XML_SLIP = "from typing import Annotated\nfrom pipeline import Xml\n" + re.sub(
    r"    (\w+): (.*)", r'    \1: Annotated[\2, Xml("/slip/\1")]', SLIP
)


@pytest.fixture(autouse=True)
def _inline_readers(monkeypatch):
    monkeypatch.setattr("pipeline.run.learn.teach.Readers", runs.inline_readers)


def read(place, **options):
    return place.run("slip", no_model=True, **options)


def learned(place, schema="slip"):
    with Store(place.out) as store:
        return load_weights(store).learned.get(schema, {})


def teach(place, numbers=TAUGHT):
    past(numbers)
    return teach_folder("past", "ledger.csv", "slip", place.out)


def right_and_accepted(place, numbers):
    return [(place[f"{n}.txt"].status, place[f"{n}.txt"].reading.fields) for n in numbers] == [
        ("accepted", values(n)) for n in numbers
    ]


def verdicts(place, numbers):
    return [id for n in numbers for id in place.correct(f"{n}.txt", values(n), export=False).changed]


def test_verdicts_on_some_senders_release_the_waiting_records_of_others(place):
    put_slips(place, range(16))
    assert read(place).counts["accepted"] == 0
    changed = verdicts(place, range(12))
    assert right_and_accepted(place, range(12, 16)) and place["15.txt"].id in changed


def test_one_verdict_teaches_no_other_sender(place):
    put_slips(place, range(6))
    read(place)
    assert place.correct("0.txt", {**values(0), "payout": rival(0)}).changed == []
    assert not any(learned(place).values())


def test_one_careless_verdict_among_sound_ones_spoils_no_other_sender(place):
    put_slips(place, range(20))
    read(place)
    place.correct("0.txt", {**values(0), "payout": rival(0)})
    for n in range(1, 11):
        verdicts(place, [n])
        accepted = [int(r.source.removesuffix(".txt")) for r in place.records() if r.status == "accepted"]
        assert right_and_accepted(place, set(accepted) - {0})
    assert [place[f"{n}.txt"].reading.fields for n in range(11, 20)] == [values(n) for n in range(11, 20)]
    assert max(accepted) > 10


def test_what_the_scorer_accepted_teaches_nothing(place):
    teach(place)
    before = learned(place)
    put_slips(place, range(4))
    assert read(place).counts["accepted"] == 4
    assert learned(place) == before and place.value("SELECT count(*) FROM examples WHERE teacher != 3") == 0


def test_undoing_a_verdict_takes_back_what_it_taught(place):
    put_slips(place, range(3))
    read(place)
    verdicts(place, range(3))
    assert learned(place)["payout"]["after zumbo"] > 0
    place.correct("2.txt", undo=True)
    assert not any(learned(place).values())


def test_forgetting_a_record_removes_its_words_from_the_weights(place):
    put_slips(place, range(5))
    place.put("0.txt", slip(0).replace("Zumbo", "Xylophone Zumbo"))
    read(place, layouts=False)
    verdicts(place, range(4))
    assert "after xylophone" in learned(place)["payout"]
    forget_records(place.out, [place["0.txt"].id])
    assert place.holding("xylophone") == [] and learned(place)["payout"]["after zumbo"] > 0


def test_a_taught_file_is_forgotten_by_its_name(place):
    past(TAUGHT)
    Path("past/100.txt").write_text(slip(100).replace("Zumbo", "Xylophone Zumbo"))
    teach_folder("past", "ledger.csv", "slip", place.out)
    assert place.holding("xylophone")
    forget_records(place.out, ["100.txt"])
    assert place.holding("xylophone") == [] and learned(place)["payout"]["after zumbo"] > 0


def test_a_changed_schema_keeps_the_weights_of_the_fields_that_keep_their_type(place):
    teach(place)
    put_slips(place, [1])
    Path("schemas/slip.py").write_text(SLIP.replace("day: dt.date", "day: str\n    note: str | None = None"))
    read(place)
    assert list(learned(place)) == ["payout"] and place["1.txt"].reading.fields["payout"] == values(1)["payout"]
    Path("schemas/slip.py").write_text(SLIP)
    read(place)
    assert right_and_accepted(place, [1])


def test_new_weights_leave_accepted_records_alone(place):
    teach(place)
    put_slips(place, range(3))
    read(place)
    before = place.records()
    rows = [f"{n}.txt,{rival(n)}" for n in TAUGHT]
    Path("ledger.csv").write_text("\n".join(["file,payout", *rows]))
    teach_folder("past", "ledger.csv", "slip", place.out)
    read(place, min_confidence=1)
    assert learned(place)["payout"]["after kwila"] > 0 and place.records() == before


def test_a_lower_bar_releases_waiting_records_without_the_model(place):
    teach(place)
    put_slips(place, [1])
    model = Script(lambda field, prompt: values(1).get(field))
    place.run("slip", model, min_confidence=1)
    record = place["1.txt"]
    assert record.status == "review" and record.reading.problems[0]["field"] in ("day", "payout")
    assert MIN_CONFIDENCE < record.reading.confidence <= record.reading.evidence["payout"]["confidence"] <= 1
    assert place.run("slip").done == {"accepted": 1}
    assert place.column("payout", "slip") == [values(1)["payout"]]


@pytest.mark.parametrize("bar", [90, -1, "high"])
def test_a_bar_that_is_no_probability_is_refused(place, bar):
    with pytest.raises(UsageError, match="min_confidence"):
        place.run(min_confidence=bar)


def test_a_record_that_someone_has_open_can_be_saved_after_it_was_judged_again(place):
    put_slips(place, range(6))
    teach(place)
    read(place, min_confidence=1)
    revision = place.value("SELECT revision FROM records WHERE source = '5.txt'")
    before = place["5.txt"].reading.confidence
    verdicts(place, range(3))
    assert place["5.txt"].reading.confidence != before
    assert place.correct("5.txt", accept=True, revision=revision).record.status == "accepted"


def test_a_model_that_people_overrule_counts_for_less(place):
    put_slips(place, range(4))
    place.run("slip", Script(lambda field, prompt: prompt.partition("Kwila: ")[2].split()[0]), min_confidence=1)
    verdicts(place, range(4))
    assert learned(place)["payout"]["model"] < 0


def test_a_sum_teaches_a_caption_that_the_schema_does_not_know(place):
    for n in range(4):
        place.put(f"{n}.txt", bill(n, extra="Thank you\nCome again\n").replace("Net:", "Zumbo:"))
    assert place.run().counts["accepted"] == 4
    assert list(learned(place, "bill")) == ["net"] and learned(place, "bill")["net"]["after zumbo"] > 0
    assert place.value("SELECT count(*) FROM examples") == 3


def test_weights_reach_a_worker_whole(place):
    teach(place)
    with Store(place.out) as store:
        weights = load_weights(store)
    assert weights.learned["slip"] and pickle.loads(pickle.dumps(weights)) == weights


def test_the_queue_has_one_record_of_each_layout_first_and_the_largest_layout_leads(place):
    put_slips(place, [1], sender="a")
    put_slips(place, [2, 3], sender="b")
    put_slips(place, [4, 5, 6], sender="c")
    place.run("slip", Script(lambda field, prompt: None))
    senders = ["?abbccc"[int(record.source[0])] for record in teaching_order(place.records())]
    assert senders == list("cbacbc")


def test_teaching_makes_no_records_and_reads_new_senders_without_a_model(place):
    taught = teach(place)
    assert place.records() == [] and (taught.documents, taught.not_found, taught.skipped) == (12, [], [])
    assert vars(taught.estimates["payout"]).items() >= {"senders": 12, "tested": 12, "right": 12}.items()
    put_slips(place, range(4))
    place.run(None)
    assert right_and_accepted(place, range(4))


def test_teaching_releases_waiting_records_into_the_exports(place):
    put_slips(place, [1])
    read(place)
    assert teach(place).changed == [place["1.txt"].id]
    assert place.column("payout", "slip") == [values(1)["payout"]]


def test_teaching_twice_counts_once(place):
    teach(place)
    once = learned(place)
    teach(place, TAUGHT[::-1])
    assert learned(place) == once


def test_the_estimate_is_for_senders_that_were_not_seen(place):
    past(range(12))
    for n in range(12):  # Each sender has a caption of its own, which says nothing of the others.
        Path(f"past/{n}.txt").write_text(slip(n, sender=n // 6))
    rows = [f"{n}.txt,{values(n)['payout'] if n < 6 else rival(n)}" for n in range(12)]
    Path("ledger.csv").write_text("\n".join(["file,payout", *rows]))
    estimate = teach_folder("past", "ledger.csv", "slip", place.out).estimates["payout"]
    assert (estimate.senders, estimate.tested, estimate.right) == (2, 12, 0)


def test_teaching_names_what_it_could_not_use(place):
    past(range(4))
    Path("past/empty.pdf").write_bytes(b"")
    rows = ["file,Day,payout,Cost centre", f"0.txt,{values(0)['day']},9.99,A", "1.txt,2001-01-01,9.99,A"]
    rows += [f"2,soon,{values(2)['payout']},A", "gone.txt,,1,A", "empty.pdf,,1,A"]
    rows += [f"3.txt,{values(3)['day']},{amount},A" for amount in (rival(3), values(3)["payout"])]
    Path("ledger.csv").write_text("\n".join(rows))
    taught = teach_folder("past", "ledger.csv", "slip", place.out)
    assert (taught.not_found, taught.unused) == ([("0.txt", "payout", "9.99")], ["column Cost centre"])
    causes = ["Row 4 of ledger.csv has day soon", "gone.txt is not in", "1.txt prints few", "is empty", "disagree on"]
    assert [cause in message for cause, message in zip(causes, taught.skipped, strict=True)] == [True] * 5
    assert {path: each.documents for path, each in taught.estimates.items()} == {"day": 2, "payout": 2}


def test_a_row_goes_with_the_attachment_that_prints_its_values(place):
    past([])
    Path("past/mail.eml").write_bytes(runs.mail("See both.", a=pdf(slip(1)), b=pdf(slip(2))))
    Path("ledger.csv").write_text(f"file,payout\nC:\\Mail\\past\\MAIL.eml,{values(2)['payout']}")
    teach_folder("past", "ledger.csv", "slip", place.out)
    assert place.value("SELECT source FROM examples") == "mail.eml/b.pdf"


def test_a_table_that_matches_no_document_is_refused_and_nothing_is_made(place):
    past([1])
    with pytest.raises(UsageError, match=r"1\.txt is not in the folder"):
        teach_folder("inbox", "ledger.csv", "slip", place.out)
    assert not place.out.exists()


def test_a_mistake_of_the_model_waits_for_one_verdict_which_releases_its_layout(place):
    put_slips(place, range(6), sender="a")

    def mistaken(field, prompt):
        return prompt.partition("Tagon: " if field == "day" else "Kwila: ")[2].split()[0]

    assert place.run("slip", Script(mistaken)).counts["accepted"] == 0
    first, *siblings = teaching_order(place.records())
    assert ("payout", "unconfirmed_layout") in [(each["field"], each["code"]) for each in first.reading.problems]
    done = place.correct(first.source, {"payout": values(int(first.source[0]))["payout"]}, accept=True)
    assert sorted(done.changed) == sorted(record.id for record in siblings) and right_and_accepted(place, range(6))
    assert done.record.reading.confidence == 1


def test_the_xml_in_a_pdf_teaches_where_its_pages_print_the_values(place, monkeypatch):
    def with_xml(data, name, settings, ocr):
        [part] = runs_read(data, name, settings)
        day, payout = values(int(name[0])).values()
        return [part._replace(document=replace(part.document, xml=[XML.format(day, payout).encode()]))]

    runs_read = runs.read
    monkeypatch.setattr(runs, "read", with_xml)
    Path("schemas/slip.py").write_text(XML_SLIP)
    for n in range(3):
        place.put(f"{n}.pdf", pdf(slip(n)))
    assert read(place).counts["accepted"] == 3
    assert learned(place)["payout"]["after zumbo"] > 0 > learned(place)["payout"]["after kwila"]


def test_teaching_reads_its_table_by_the_locale_that_out_remembers(place):
    put_slips(place, [7])
    read(place, locale="de_DE")
    Path("ledger.csv").write_text("file,day\n7.txt,03/02/2024")
    assert teach_folder("inbox", "ledger.csv", out=place.out).not_found == []


def test_teaching_writes_to_no_database_that_was_named_for_another_out(place):
    put_slips(place, [1])
    read(place, db="sqlite:///books.db")
    Path("books.db").unlink(missing_ok=True)
    place.out = place.out.rename(place.root / "moved")
    assert teach(place).changed and not Path("books.db").exists()
