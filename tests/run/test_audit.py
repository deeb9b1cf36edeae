import json
from random import Random

import pytest
from typer.testing import CliRunner

from pipeline import audit_records, correct_record, forget_records
from pipeline.cli import app
from pipeline.record import Reading
from pipeline.run.audit import drawing
from pipeline.run.audit.bounds import checks_needed, rounded_up, upper_bound
from pipeline.run.audit.measure import measure
from pipeline.run.audit.verdicts import WHOLE_RECORD
from pipeline.store import Entry, Store, edits, spot_checks
from tests.support import runs
from tests.support.runs import bill

place = runs.place


def read(place, numbers, share=0, **options):
    for n in numbers:
        place.put(f"{n}.txt", bill(n))
    return place.run(spot_checks=share, **options)


def confirm(place, ids):
    for id in ids:
        correct_record(place.out, id, accept=True, export=False)


def counts(place):
    result = audit_records(place.out)
    return result.checked, result.wrong, result.skipped, len(result.waiting)


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)))


def test_the_bound_is_the_exact_one_and_is_never_rounded_down():
    assert upper_bound(0, 59) == pytest.approx(1 - 0.05 ** (1 / 59))
    assert [rounded_up(upper_bound(*case)) for case in [(1, 60), (0, 10), (3, 3), (0, 0)]] == [0.077, 0.259, 1, 1]
    assert [checks_needed(1000, *case) for case in [(0, 0, 0.05), (1, 60, 0.05), (1, 60, 0.08)]] == [59, 33, 0]


def test_the_bound_is_no_more_than_the_rows_that_are_wrong_or_unchecked(place):
    read(place, range(5))
    first, *others, last = audit_records(place.out, 5).waiting
    confirm(place, [first, *others])
    [figure] = audit_records(place.out).figures
    assert (figure.error_at_most, figure.more_checks) == (0.2, 1)
    confirm(place, [last])
    assert audit_records(place.out).error_at_most == 0


def test_a_run_draws_its_share_and_the_drawn_records_stay_exported(place):
    summary = read(place, range(20), share="10%")
    assert (summary.spot_checks["waiting"], len(place.column("total"))) == (2, 20)
    first = audit_records(place.out).waiting
    read(place, [], share=0.1)
    assert audit_records(place.out).waiting == first


def test_a_run_leaves_no_more_than_an_hours_checks(place, monkeypatch):
    monkeypatch.setattr(drawing, "MOST_WAITING", 3)
    read(place, range(8), share=1)
    read(place, range(8, 12), share=1)
    confirm(place, audit_records(place.out).waiting)
    result = audit_records(place.out)
    assert (result.checked, result.covered, result.uncovered) == (3, 8, 4)


def test_only_drawn_records_count_and_none_that_a_person_edited_is_drawn(place):
    read(place, range(4))
    edited = place.correct("0.txt", {"seller": "Other"}).record.id
    result = audit_records(place.out, 99)
    assert (result.accepted, result.checked, result.error_at_most, len(result.waiting)) == (4, 0, 1, 3)
    assert edited not in result.waiting


def test_a_verdict_names_the_fields_at_fault_and_retyping_is_no_fault(place):
    read(place, [1, 2, 3])
    audit_records(place.out, 3)
    place.correct("1.txt", {"total": "126"})
    place.correct("2.txt", reject=True)
    place.correct("3.txt", {"day": "18 April 2024"})
    [figure] = audit_records(place.out).figures
    assert (figure.checked, figure.wrong, figure.fields) == (3, 2, {"day": 1, WHOLE_RECORD: 1})


def test_a_second_verdict_hides_no_first_but_undo_takes_back_a_slip(place):
    read(place, [1])
    audit_records(place.out, 1)
    place.correct("1.txt", {"seller": "Other"})
    place.correct("1.txt", accept=True)
    assert counts(place) == (1, 1, 0, 0)
    place.correct("1.txt", undo=True)
    assert counts(place) == (1, 1, 0, 0)
    place.correct("1.txt", undo=True)
    assert counts(place) == (0, 0, 0, 1)
    place.correct("1.txt", accept=True)
    place.correct("1.txt", {"seller": "Other"})
    assert counts(place) == (1, 1, 0, 0)


def test_a_row_that_a_later_reading_mended_was_still_wrong(place):
    read(place, [1])
    [id] = audit_records(place.out, 1).waiting
    with Store(place.out) as store:
        entry = store.entry(id)
        entry.reading.fields["seller"] = "Acme"
        store.save(entry)
    confirm(place, [id])
    assert audit_records(place.out).figures[0].fields == {"seller": 1}


def test_stopping_is_fair_but_passing_a_record_over_counts_against_the_bound(place):
    read(place, range(12))
    ids = audit_records(place.out, 10).waiting
    confirm(place, ids[:4])
    assert audit_records(place.out).error_at_most == rounded_up(upper_bound(0, 4))
    confirm(place, ids[5:])
    assert counts(place) == (9, 0, 1, 1)
    assert audit_records(place.out).error_at_most == 3 / 12


def test_forgetting_a_drawn_record_does_not_improve_the_figure(place):
    read(place, [1, 2, 3])
    audit_records(place.out, 3)
    place.correct("1.txt", {"seller": "Other"})
    forget_records(place.out, [place["1.txt"].id, place["2.txt"].id])
    assert not place.holding("B-0001") + place.holding("B-0002")
    place.correct("3.txt", accept=True)
    assert counts(place) == (2, 1, 1, 0)


def test_checks_of_one_night_say_nothing_of_the_next_until_a_draw_evens_them_out(place):
    read(place, range(4))
    confirm(place, audit_records(place.out, 2).waiting)
    read(place, range(4, 8))
    result = audit_records(place.out)
    assert (result.covered, result.uncovered) == (4, 4)
    confirm(place, audit_records(place.out, 6).waiting)
    assert [(figure.rows, figure.checked) for figure in audit_records(place.out).figures] == [(8, 8)]


def test_the_commands_tell_the_figure_and_write_a_truth_file_that_eval_takes(place):
    read(place, [1, 2, 3])
    out = "--out", place.out
    assert len(json.loads(command("audit", *out, "--draw", 3, "--json").stdout)["waiting"]) == 3
    place.correct("1.txt", accept=True)
    place.correct("2.txt", accept=True)
    place.correct("3.txt", {"day": "18 April 2024"})
    said = "3 checked, 1 wrong: with 95% confidence at most 33.4% of accepted rows are wrong"
    for words in (["audit"], ["status"], ["extract", place.inbox, "--no-model"]):
        printed = command(*words, *out).stdout
        assert said in printed and "day (1)" in printed
    assert "Every one of these rows is checked." in command("audit", *out, "--truth", "truth.jsonl").stdout
    score = json.loads(command("eval", place.inbox, "truth.jsonl", "--schema", "bill", "--no-model", "--json").stdout)
    assert (score["documents"], score["labelled"]["total"], score["accepted_wrong"]) == (3, 2, 1)
    for bad in (["--draw", -1], ["--want", "5"], ["--want", "few"], ["--truth", "truth.jsonl"], ["--only", "bill"]):
        assert command("audit", *out, *bad).exit_code == 2


def simulated(store, random, nights, skips):
    """Store nights of (rows, share that is wrong, records drawn by hand), and check them. Gives each row's truth."""
    wrong = {}
    for night, (rows, share, by_hand) in enumerate(nights):
        for n in range(rows):
            entry = Entry(f"{night}-{n}", "", [1], "", "", schema="bill", status="accepted", reading=Reading())
            store.save(entry)
            wrong[entry.id] = n < share * rows
        drawing.draw_share(store, 0.1, random)
        if by_hand:
            drawing.draw_more(store, by_hand, random)
        for id in spot_checks.waiting(store):
            if not (skips and wrong[id] and random.random() < 0.8):
                edits.add(store, id, "", "accept", {}, {"fixed": {}})
                spot_checks.add_verdict(store, id, ["total"] * wrong[id])
    return list(wrong.values())


@pytest.mark.parametrize(
    ("nights", "skips"),
    [
        pytest.param([(100, 0.14, 10)], False, id="one draw"),
        pytest.param([(30, 0, 25), (35, 0.3, 0), (35, 0.3, 0)], False, id="a good night is checked the most"),
        pytest.param([(50, 0.2, 0), (50, 0.2, 15)], True, id="wrong records are passed over"),
    ],
)
def test_the_bound_covers_the_true_share_95_times_in_100(tmp_path, nights, skips):
    random, trials, covered, bounds = Random(1), 100, 0, []
    with Store(tmp_path, create=True) as store:
        for _ in range(trials):
            store.db.execute("BEGIN")
            wrong = simulated(store, random, nights, skips)
            result = measure(store)
            store.db.rollback()
            covered += sum(wrong[: result.covered]) <= result.error_at_most * result.covered
            bounds.append(result.error_at_most)
    assert covered >= 0.95 * trials
    assert sum(bounds) / trials < 0.6  # A bound of 1 would always cover.


def test_a_drawn_record_that_a_new_file_supersedes_still_has_to_be_checked(place):
    read(place, [1])
    [old] = audit_records(place.out, 1).waiting
    place.put("1.txt", bill(1).replace("Tax: 21", "Tax: 22").replace("126.00", "127.00"))
    read(place, [])
    assert [record.status for record in place.records()] == ["duplicate", "accepted"]
    assert audit_records(place.out).waiting == [old]
    confirm(place, [old])
    result = audit_records(place.out)
    assert (result.accepted, result.checked, result.covered, result.uncovered) == (1, 1, 1, 1)


def test_it_says_what_a_higher_min_confidence_would_have_cost_and_caught(place):
    read(place, range(4))
    with Store(place.out) as store:
        for n, confidence in enumerate([0.92, 0.985, 0.986, 0.9999]):
            store.db.execute("UPDATE records SET confidence = ? WHERE source = ?", (confidence, f"{n}.txt"))
    confirm(place, audit_records(place.out, 4).waiting)
    place.correct("1.txt", {"day": "18 April 2024"})
    [figure] = audit_records(place.out).figures
    assert [tuple(vars(each).values()) for each in figure.thresholds] == [(0.95, 1, 0), (0.99, 3, 1)]


def test_an_undone_review_or_a_siblings_correction_leaves_a_record_to_be_drawn(place):
    read(place, [1, 2, 3])
    place.correct("1.txt", accept=True)
    place.correct("2.txt", accept=True)
    place.correct("2.txt", undo=True)
    with Store(place.out) as store:
        entry = store.entry(place["3.txt"].id)
        entry.fixed["seller"] = entry.reading.fields["seller"] = "Acme"
        store.save(entry)
        edits.add(store, entry.id, "", "siblings", {}, {"fixed": {}})
    assert set(audit_records(place.out, 3).waiting) == {place["2.txt"].id, place["3.txt"].id}
