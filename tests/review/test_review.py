"""The review server, called as its page calls it. test_browser.py drives the page itself."""

import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from starlette.testclient import TestClient
from typer.testing import CliRunner

from pipeline import cli, forget_records, problems
from pipeline.review.app import create_app
from pipeline.review.background import Background, own_process
from pipeline.review.effects import FollowUp
from pipeline.review.messages import for_page
from pipeline.review.workspace import Workspace
from tests.support import holding, runs
from tests.support.reviewing import ORDER, order, pdf
from tests.support.runs import MANUAL, Script, bill

place = runs.place


class Page:
    def __init__(self, place):
        self.place, workspace = place, Workspace(place.out)
        self.background = Background(workspace, lambda ignore_interrupt: ThreadPoolExecutor(1))
        self.app = create_app(workspace, self.background, "secret")
        self.http = TestClient(self.app, "http://127.0.0.1:8000", headers={"x-token": "secret"})

    def address(self, source):
        return f"/api/records/{self.place[source].id}"

    def view(self, source, **query):
        return self.http.get(self.address(source), params=query).json()

    def queue(self, **wanted):
        groups = self.http.post("/api/queue", json=wanted).json()["groups"]
        return [[row["source"] for row in group["rows"]] for group in groups]

    def preview(self, source, typed):
        return self.http.post(self.address(source) + "/preview", json={"typed": typed}).json()

    def save(self, source, typed=(), **more):
        body = {"action": "accept", "revision": self.view(source)["revision"], "typed": dict(typed)}
        return self.http.post(self.address(source) + "/save", json=body | more)

    def result(self, job):
        while self.background.state()["busy"]:
            time.sleep(0.01)
        return self.background.state()["results"][str(job)]

    def finish(self):
        self.background.close()
        return self.background.state()

    close = finish


@pytest.fixture
def page(place):
    (place.root / "schemas/order.py").write_text(ORDER)
    place.put("sum.txt", order(9, total="999.00"))
    place.put("good.txt", order(8))
    place.put("broken.pdf", "%PDF-1.4 and no more")
    for n in (1, 2, 3):
        place.put(f"{n}.pdf", pdf(order(n, day="Zeta")))
    place.run("order", Script())
    with closing(Page(place)) as page:
        yield page


def test_only_the_printed_address_is_answered(page):
    stranger = TestClient(page.app, "http://127.0.0.1:8000")
    record = page.address("1.pdf")
    for path in ("/", record, record + "/pages/1", "/api/state"):
        assert [stranger.get(path, params=query).status_code for query in ({}, {"token": "sécret"})] == [403, 403]
        assert stranger.get(path, params={"token": "secret"}).status_code == 200
    assert page.http.get("/", headers={"host": "localhost:9000"}).status_code == 200
    for host in ("rebound.example:8000", "127.0.0.1.example", "localhost:80@other.example"):
        assert page.http.get(record, headers={"host": host}).status_code == 403
    reject = {"action": "reject", "revision": page.view("1.pdf")["revision"]}
    for origin in ("http://other.example", "http://127.0.0.1:8001", "null"):
        assert page.http.post(record + "/save", json=reject, headers={"origin": origin}).status_code == 403
    assert page.place["1.pdf"].status == "review"
    assert "default-src 'none'" in page.http.get("/").headers["content-security-policy"]


def test_only_what_is_in_the_store_is_served(page):
    record = page.address("1.pdf")
    assert page.http.get(record + "/pages/1").content.startswith(b"\xff\xd8")
    for path in (record + "/pages/2", "/api/records/1.pdf/pages/1", "/static/..%2Fapp.py"):
        assert page.http.get(path).status_code == 404
    forget_records(page.place.out, [page.place["1.pdf"].id])
    assert page.http.get(record + "/pages/1").status_code == 404


def test_a_bad_request_is_told_so(page):
    for body in (b"{", b"[]", b'{"action": "accept"}', b'{"action": "burn", "revision": 1}'):
        assert page.http.post(page.address("1.pdf") + "/save", content=body).status_code == 400
    assert "has no field colour" in page.save("1.pdf", {"colour": "red"}).json()["error"]
    assert "could not be read" in page.save("broken.pdf").json()["error"]
    assert "is broken" in page.view("broken.pdf")["notices"][0]["message"]


def test_the_largest_layout_comes_first_and_filters_narrow_the_list(page):
    assert page.queue() == [["1.pdf", "2.pdf", "3.pdf"], ["sum.txt"]]
    assert page.queue(state="accepted") == [["good.txt"]]
    assert page.queue(state="all")[-1] == ["broken.pdf"]
    assert page.queue(text="acme a-0002") == [["2.pdf"]]
    assert page.queue(text="%") == page.queue(text="' OR 1 --") == page.queue(schema_name="bill") == []
    assert page.queue(groups=1) == [["1.pdf", "2.pdf", "3.pdf"]]


def test_a_long_group_is_folded_with_its_most_typical_records_first(page):
    page.place.put("odd.txt", order(20).replace("12 April 2024", "").replace("2 May 2024", ""))
    for n in range(10):
        page.place.put(f"sum{n}.txt", order(21 + n, total="999.00"))
    page.place.run("order", Script())
    [group, _] = page.http.post("/api/queue", json={}).json()["groups"]
    assert (group["title"], group["count"], len(group["rows"])) == ("Acme Paper", 12, 8)
    assert page.queue(rows={group["key"]: 100})[0][-1] == "odd.txt"


def test_a_preview_judges_the_typing_and_stores_nothing(page):
    before = page.view("sum.txt")
    assert [(s["holds"], s["gap"]) for s in before["verdict"]["sums"]] == [(False, "825.00")]
    verdict = page.preview("sum.txt", {"total": "174.00", "day": "soon", "net": ""})
    assert [(s["holds"], s["gap"]) for s in verdict["sums"]] == [(True, None)]
    errors = {error["field"]: error["message"] for error in verdict["errors"]}
    assert errors == {"day": "soon is not a date.", "net": "It may not be empty."}
    assert page.preview("1.pdf", {"day": "11 April 2024"})["typed"]["day"]["value"] == "2024-04-11"
    assert page.view("sum.txt") == before


def test_a_preview_says_how_a_cell_was_read_though_rows_above_it_go(page):
    typed = {"items.0": "", "items.1.price": "1.234,50", "items.7.name": "Glue", "items.7.price": "2,50"}
    read = {path: each["value"] for path, each in page.preview("good.txt", typed)["typed"].items()}
    assert read == {"items.1.price": "1234.50", "items.7.name": "Glue", "items.7.price": "2.50"}


def test_a_problem_names_its_row_as_the_page_numbers_it(page):
    verdict = page.preview("good.txt", {"items.0": "", "items.7.name": "Glue"})
    assert [problem["field"] for problem in verdict["problems"]] == ["items.7.price"]


def test_the_retry_button_does_not_run_the_nights_command(page):
    (page.place.root / "rowmill.toml").write_text('on_finish = "echo sent > mail"')
    assert page.http.post(page.address("good.txt") + "/retry", json={}).status_code == 200
    assert not (page.place.root / "mail").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signal masks")
def test_a_worker_that_is_still_starting_outlives_ctrl_c():
    before = set(multiprocessing.active_children())
    with own_process(ignore_interrupt=True) as worker:
        answer = worker.submit(int, "7")
        (child,) = set(multiprocessing.active_children()) - before
        os.kill(child.pid, signal.SIGINT)
        assert answer.result() == 7


def test_the_candidate_that_mends_an_equation_comes_first(page):
    page.place.put("near.txt", order(10, total="999.00", extra="Room 7\nDeposit 55.00\nIn words 180.00"))
    page.place.run("order", Script())
    likely = page.http.get(page.address("near.txt") + "/choices", params={"path": "total"}).json()["likely"]
    texts = [each["text"] for each in likely]
    assert texts[0] == "180.00"
    assert texts.index("55.00") < texts.index("7")


def test_rows_keep_their_numbers_while_others_come_and_go(page):
    typed = {"items.0": "", "items.1.name": "Lost", "items.1": "", "items.2.price": "7", "items.3.name": ""}
    typed |= {"items.4.name": "Gone", "items.4": "", "items.10.name": "Glue", "items.10.price": "2.50"}
    typed |= {"items.5.name": "Tape", "items.5.price": "1.50"}
    assert page.save("good.txt", typed).status_code == 200
    rows = [tuple(row.values()) for row in page.place["good.txt"].reading.fields["items"]]
    assert rows == [("Paper", "7"), ("Tape", "1.50"), ("Glue", "2.50")]


def test_a_save_fixes_the_layouts_other_records_and_the_exports(page):
    job = page.save("1.pdf", {"day": "11 April 2024"}).json()["job"]
    state = page.finish()
    released, changed = map(state["results"][str(job)].get, ("released", "changed"))
    assert [record["source"] for record in released["records"]] == ["2.pdf", "3.pdf"]
    assert (released["count"], changed["count"], state["busy"]) == (2, 0, False)
    assert [day.day for day in page.place.column("day", "order")] == [11, 12, 13, 18]


def test_a_large_layout_is_read_in_turns_and_a_later_save_does_not_wait_for_them_all(place, monkeypatch):
    monkeypatch.setattr("pipeline.review.effects.BATCH", 2)
    with closing(large_layout(place)) as page:
        turns, saved, take_turn = [], threading.Event(), FollowUp.take_turn

        def noting(work, out, schemas, learn):
            saved.wait()
            turns.append((work.correction.record.source, learn))
            return take_turn(work, out, schemas, learn)

        monkeypatch.setattr(FollowUp, "take_turn", noting)
        job = page.save("1.txt", {"total": "126.00", "seller": "Acme Paper Co."}).json()["job"]
        page.save("other.txt", action="reject")
        saved.set()
        result = page.result(job)
    assert [source for source, _ in turns] == ["1.txt", "other.txt", "1.txt", "1.txt"]
    assert [learn for source, learn in turns if source == "1.txt"] == [True, False, False]
    assert (result["contradicted"]["count"], result["unread"]) == (6, 0)


def test_saves_in_a_row_share_one_reading_of_their_layout_and_one_learning(place, monkeypatch):
    with closing(large_layout(place)) as page:
        turns, saved = [], threading.Event()

        def follow_up(out, correction, schemas, *, only, learn):
            saved.wait()
            turns.append((correction.record.source, bool(only), learn))
            return []

        monkeypatch.setattr("pipeline.review.effects.follow_up", follow_up)
        for source in ("1.txt", "2.txt", "3.txt"):
            job = page.save(source, {"seller": "Acme Paper Co."}).json()["job"]
        saved.set()
        page.result(job)
    assert turns[1:] == [("2.txt", False, False), ("3.txt", True, True)]


def test_a_turn_that_finds_nothing_leaves_the_rest_of_the_layout_to_the_next_run(place, monkeypatch):
    monkeypatch.setattr("pipeline.review.effects.BATCH", 2)
    with closing(large_layout(place)) as page:
        place.value("UPDATE records SET stale = 1 WHERE status = 'accepted'")
        result = page.result(page.save("1.txt", {"total": "126.00"}).json()["job"])
    assert (result["contradicted"], result["unread"]) == (None, 4)
    assert place.value("SELECT count(*) FROM records WHERE stale") == 4
    place.run("order", Script())
    assert place.value("SELECT count(*) FROM records WHERE stale") == 0


def large_layout(place):
    (place.root / "schemas/order.py").write_text(ORDER)
    for n in range(1, 8):
        place.put(f"{n}.txt", order(n, total="999.00" if n == 1 else None))
    place.put("other.txt", MANUAL)
    place.run("order", Script())
    return Page(place)


def test_accepting_confirms_a_document_that_does_not_add_up(page):
    record = page.save("sum.txt").json()["record"]
    assert (record["status"], record["values"]["total"]) == ("accepted", "999.00")
    assert [warning["field"] for warning in record["verdict"]["warnings"]] == ["total"]


def test_a_save_over_a_newer_revision_is_refused(page):
    shown = page.view("sum.txt")["revision"]
    page.place.correct("sum.txt", {"total": "174.00"})
    assert page.save("sum.txt", {"total": "1.00"}, revision=shown).status_code == 409
    assert page.place["sum.txt"].reading.fields["total"] == "174.00"


def test_a_record_can_be_saved_while_a_run_goes_on(page):
    codes = []
    page.place.put("new.txt", "Order\nNothing is captioned in this one: 5.00\n")
    page.place.run("order", Script(lambda *_: None if codes else codes.append(page.save("sum.txt").status_code)))
    assert (codes, page.place["sum.txt"].status) == ([200], "accepted")


def test_an_export_that_fails_is_reported_and_the_save_is_kept(page):
    (table := page.place.out / "order.parquet").unlink()
    table.mkdir()
    page.save("sum.txt")
    assert "order.parquet" in page.finish()["export_error"]
    assert page.place["sum.txt"].status == "accepted"
    table.rmdir()
    assert Page(page.place).finish()["export_error"] is None
    assert page.place.column("total", "order") == ["168.00", "999.00"]


def test_a_queued_record_keeps_its_picture_when_its_file_is_gone(page):
    (page.place.inbox / "1.pdf").unlink()
    assert page.http.get(page.address("1.pdf") + "/pages/1").headers["content-type"] == "image/jpeg"


def test_a_skipped_record_is_shown_and_saved_as_the_schema_chosen(place):
    (place.root / "schemas/order.py").write_text(ORDER)
    place.put("manual.txt", MANUAL)
    place.run("order,bill", Script(lambda *_: "other"))
    with closing(Page(place)) as page:
        view = page.view("manual.txt", chosen="bill")
        assert (view["status"], view["schemas"][:2], view["schema"]) == ("skipped", ["bill", "order"], "bill")
        typed = {"seller": "Lamps", "day": "2024-04-17", "net": "105", "tax": "21", "total": "126"}
        page.save("manual.txt", typed, chosen="bill")
    assert place.column("total") == ["126.00"]


def test_any_record_can_be_read_as_a_built_in_schema_that_the_folder_never_used(page):
    view = page.view("good.txt", chosen="receipt")
    assert (view["schema"], view["values"]["total"], page.place["good.txt"].schema) == ("receipt", "168.00", "order")
    required = {problem["field"] for problem in view["verdict"]["problems"] if not view["values"].get(problem["field"])}
    record = page.save("good.txt", dict.fromkeys(required, "Acme Paper"), chosen="receipt", who=" Accounts\n").json()[
        "record"
    ]
    page.finish()
    assert (page.place.column("total", "receipt"), page.place.column("total", "order")) == (["168.00"], [])
    assert record["history"][0]["who"] == "Accounts"
    assert page.http.get(page.address("good.txt"), params={"chosen": "schemas/order.py"}).status_code == 404


def test_a_fragment_of_an_amount_is_no_candidate(page):
    page.place.put("big.txt", order(10, total="999.00", extra="Credit limit 48 057,36"))
    page.place.run("order", Script())
    found = page.http.get(page.address("big.txt") + "/choices", params={"path": "total"}).json()
    for places in found.values():
        assert {each["text"] for each in places} & {"48 057,36", "057,36", "48"} == {"48 057,36"}


def test_a_cell_is_offered_the_values_nearest_to_it_first(page):
    likely = page.http.get(page.address("sum.txt") + "/choices", params={"path": "items.2.price"}).json()["likely"]
    assert [each["text"] for each in likely[:2]] == ["95.00", "10.00"]


def test_a_record_is_explained_in_the_schema_that_it_is_shown_in(page):
    def fields(**query):
        return page.http.get(page.address("good.txt") + "/explanation", params=query).json()["fields"]

    assert fields()["total"]["options"][0]["value"] == fields(chosen="receipt")["total"]["value"] == "168.00"
    assert "seller" in fields().keys() - fields(chosen="receipt").keys()


def test_a_released_objection_returns_in_the_preview_only_with_other_values(place):
    validator = """
    @model_validator(mode="after")
    def limit(self):
        if self.total > 100:
            raise ValueError("Too large.")
        return self
"""
    holding.schema(place, validator, "from pydantic import model_validator")
    place.put("1.txt", bill())
    place.run(no_model=True)
    holding.release(place, "1.txt")
    with closing(Page(place)) as page:
        assert page.preview("1.txt", {"total": "126,00"})["problems"] == []
        [objection] = page.preview("1.txt", {"net": "1105.00", "total": "1126.00"})["problems"]
        assert (objection["code"], objection["message"]) == ("invalid", "Too large.")


def test_a_limit_is_for_an_administrator_to_raise():
    shown = for_page(problems.problem("too_costly", limit="50 requests", setting="ROWMILL_MAX_MODEL_CALLS"))
    assert "Type the values, or have an administrator raise ROWMILL_MAX_MODEL_CALLS" in shown["message"]


def test_a_candidate_fills_its_field_with_a_text_that_has_one_meaning(page):
    page.place.put("de.txt", order(10, extra="Menge 1\nPfand 1.000 €").replace(".00\n", ",00 €\n"))
    page.place.run("order", Script())
    likely = page.http.get(page.address("de.txt") + "/choices", params={"path": "total"}).json()["likely"]
    [text] = [each["text"] for each in likely if each["value"] == "1000"]
    assert page.preview("de.txt", {"total": text})["typed"]["total"]["value"] == "1000"


def test_an_ambiguous_currency_offers_its_meanings(place):
    place.put("a.txt", bill(1).replace(" USD", " kr"))
    place.run(model=Script())
    with closing(Page(place)) as page:
        [problem] = page.view("a.txt")["verdict"]["problems"]
        assert ({"SEK", "NOK", "DKK"} <= {each["text"] for each in problem["options"]}, problem["field"]) == (
            True,
            "currency",
        )
        assert problem["message"].endswith("says which.")
        assert page.save("a.txt", {"currency": "NOK"}).json()["record"]["status"] == "accepted"


def test_the_search_finds_values_as_they_are_printed_and_no_fields_name(place):
    place.put("a.txt", bill(1, seller="Müller & Søn", total="4904.94").replace("17 April 2024", "19 April 2014"))
    place.put("b.txt", bill(2, total="1125.00").replace("B-0002", "RE/12.03.2014/7"))
    place.put("c.txt", bill(3, seller="Cafe Aurore"))
    place.run(model=Script())
    queries = {
        "a.txt": ["4.904,94", "4,904.94", "4 904,94 €", "$4,904.94", "19/04/2014", "04/19/2014", "19. April 2014"],
        "b.txt": ["1125.00", "1.125,00", "1125", "1,125", "re/12.03.2014/7", "acme 17.04.2024", "b.txt"],
        "c.txt": ["CAFÉ", "b-0003", "0003"],
        None: ["total", "seller", "net", "125.00", "$125.00", "4.904,95", "20/04/2014", "muller 1125.00", "null"],
    }
    queries["a.txt"] += ["muller son", "MÜLLER 19 avril 2014", "2014-04-19", "4904.9"]
    with closing(Page(place)) as page:

        def found(text):
            return [source for group in page.queue(state="all", text=text) for source in group]

        wanted = {text: [source] if source else [] for source, texts in queries.items() for text in texts}
        assert {text: found(text) for text in wanted} == wanted
        page.save("c.txt", {"seller": "Zénith"})
        assert (found("aurore"), found("zenith")) == ([], ["c.txt"])
    forget_records(place.out, [place["c.txt"].id])
    assert place.holding("zenith") == []


def test_the_command_names_a_missing_store_and_a_port_in_use(page):
    result = CliRunner().invoke(cli.app, ["review", "--out", "nowhere"])
    assert (result.exit_code, "holds no records" in result.output) == (2, True)
    with socket.create_server(("127.0.0.1", 0)) as held:
        result = CliRunner().invoke(cli.app, ["review", "--out", "out", "--port", str(held.getsockname()[1])])
    assert (result.exit_code, "cannot be used" in result.output) == (2, True)
