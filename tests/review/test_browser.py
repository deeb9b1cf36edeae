"""The page in a real Chromium, against a real `rowmill review`."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.support import runs
from tests.support.reviewing import CHROMIUM, ORDER, chromium, order, pdf, serving
from tests.support.runs import Script
from tests.support.standin import StandIn

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="There is no chromium on PATH.")
place = runs.place
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def review(place, browser, dead_host):
    """Reads the files, and opens the page. It must raise no error, break no policy and ask no other address."""

    @contextmanager
    def review(files, host=dead_host, schemas="order"):
        (place.root / "schemas/order.py").write_text(ORDER)
        for name, text in files.items():
            place.put(name, pdf(text) if name.endswith(".pdf") else text)
        place.run(schemas, Script())
        faults = []
        with (
            serving(place.out, "--host", host, "--model", StandIn.model) as address,
            browser.new_context(viewport={"width": 1366, "height": 768}) as context,
        ):
            context.on("weberror", lambda error: faults.append(error.error))
            context.on("console", lambda note: "Security Policy" in note.text and faults.append(note.text))
            context.on("request", lambda r: r.url.startswith(address.split("?")[0]) or faults.append(r.url))
            (page := context.new_page()).goto(address)
            expect(page.locator("#source")).not_to_be_empty()
            yield page
        assert faults == []

    return review


def field(page, name):
    return page.get_by_label(name, exact=True)


def at(page, word):
    """Where a word of the open record's picture is on the screen."""
    address, _, id = page.url.partition("#")
    view = page.request.get(address.replace("/?", f"/api/records/{id}?")).json()
    words = [word for line in view["pages"][0]["lines"] for cell in line for word in cell]
    left, top, right, bottom = [box for text, box in words if text == word][-1]
    page.locator(".page img").evaluate("image => image.decode()")
    paper = page.locator(".page").bounding_box()
    return paper["x"] + paper["width"] * (left + right) / 2, paper["y"] + paper["height"] * (top + bottom) / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def test_by_mouse_from_the_queue_to_parquet(review, place):
    with review({f"{n}.pdf": order(n, day="Zeta") for n in (1, 2, 3)}) as page:
        expect(page.locator(".field").first).to_contain_text("It was not found")
        field(page, "Day").click()
        page.mouse.click(*at(page, "April"))
        expect(field(page, "Day")).to_have_value("11 April 2024")
        field(page, "Seller").click()
        drag(page, at(page, "Mills"), at(page, "North"))
        expect(field(page, "Seller")).to_have_value("Mills North")
        page.mouse.click(*at(page, "Seller:"))
        page.get_by_role("group", name="Candidates").get_by_text("Acme Paper", exact=True).click()
        page.get_by_role("button", name="Remove row 1").click()
        page.get_by_role("button", name="Add a row").click()
        page.mouse.click(*at(page, "Thank"))
        field(page, "Items 4 price").click()
        page.mouse.click(*at(page, "21.00"))
        expect(field(page, "Items 4 price")).to_have_value("21.00")
        page.get_by_role("button", name="Accept").click()
        expect(page.locator("#toast")).to_contain_text("That fixed 2 other records")
        expect(page.locator("#empty")).to_contain_text("The queue is clear")
        expect(page.locator("#exports")).to_contain_text("Exports are current")
        assert [day.day for day in place.column("day", "order")] == [11, 12, 13]
        names = [item["name"] for item in place.column("items", "order")[0]]
        assert names == ["Ink", "Paper", "Thank you for your custom"]


def test_by_keyboard_from_the_queue_to_parquet(review, place):
    files = {"a.txt": order(1, total="999.00", extra="In words 126.00"), "b.txt": order(2, total="5.00")}
    with review(files | {"c.txt": order(3), "d.txt": order(3, total="138.01")}) as page:
        press, source, sums = page.keyboard.press, page.locator("#source"), page.locator("#sums")
        expect(field(page, "Total")).to_be_focused()
        press("Tab")
        expect(field(page, "Number")).to_be_focused()
        press("Alt+p")
        expect(field(page, "Total")).to_be_focused()
        page.keyboard.type("many")
        press("Control+Enter")
        expect(page.locator("#toast")).to_contain_text("Nothing was saved. many is not a number")
        page.keyboard.type("125")
        expect(sums).to_contain_text("Off by 1.00")
        press("ArrowDown")
        expect(sums).to_contain_text("Adds up")
        expect(page.locator(".mark.chosen")).to_have_text("126.00")
        press("Tab")
        page.keyboard.type("A-77")
        press("Alt+ArrowDown")
        expect(source).to_have_text("b.txt")
        press("Alt+ArrowUp")
        expect(field(page, "Number")).to_have_value("A-77")
        press("Enter")
        expect(page.locator("#accept")).to_be_focused()
        press("Enter")

        expect(source).to_have_text("b.txt")
        press("Alt+x")
        expect(page.locator("#notices")).to_contain_text("same key, but with total 138.00")
        assert place["b.txt"].status == "skipped"
        press("Alt+z")
        expect(source).to_have_text("b.txt")
        press("Enter")
        expect(page.get_by_role("button", name="Accept anyway")).to_be_focused()
        press("Control+Enter")
        expect(source).to_have_text("d.txt")
        press("Alt+k")
        expect(page.locator("#empty")).to_be_visible()
    # The server was stopped at once, and still wrote the exports.
    assert place.column("total", "order") == ["126.00", "5.00", "138.00", "138.01"]
    assert place.column("number", "order")[0] == "A-77"


def test_keys_typed_during_a_save_are_kept_and_their_record_stays_open(review, place):
    with review({"a.txt": order(1, total="999.00"), "b.txt": order(2, total="5.00")}) as page:
        held = []
        page.route("**/save", lambda route: held.append(route), times=1)
        field(page, "Total").fill("126.00")
        field(page, "Number").fill("A-7")
        with page.expect_request("**/save"):
            page.keyboard.press("Control+Enter")
        page.keyboard.type("8")
        held[0].continue_()
        expect(page.get_by_role("alert")).to_contain_text("not saved yet")
        page.keyboard.type("9")
        assert place["a.txt"].reading.fields["number"] == "A-7"
        page.keyboard.press("Control+Enter")
        expect(page.get_by_role("alert")).to_be_hidden()
    assert (place.column("number", "order"), place.column("total", "order")) == (["A-789"], ["126.00"])


def test_a_second_tab_is_told_of_the_first_ones_save_and_keeps_its_typing(review, place):
    with review({"a.txt": order(1, total="999.00")}) as first:
        second = first.context.new_page()
        second.route("**/api/state*", lambda route: route.abort())  # It hears of the change only by saving.
        second.goto(first.url)
        field(second, "Number").fill("A-7")
        field(first, "Total").fill("126.00")
        first.keyboard.press("Control+Enter")
        expect(first.locator("#empty")).to_be_visible()
        second.keyboard.press("Control+Enter")
        expect(second.get_by_role("alert")).to_contain_text("Total is now 126.00")
        assert place["a.txt"].reading.fields["number"] == "A-0001"
        second.keyboard.press("Control+Enter")
        expect(second.locator("#toast")).to_contain_text("Accepted a.txt")
    assert (place.column("number", "order"), place.column("total", "order")) == (["A-7"], ["126.00"])


def test_unsaved_work_is_as_it_was_left_after_a_look_at_another_record(review, place):
    files = {"a.txt": order(1, total="999.00"), "manual.txt": runs.MANUAL}
    with review(files, schemas="order,bill") as page:
        page.get_by_role("button", name="Add a row").click()
        page.keyboard.type("Glue")
        field(page, "Items 4 price").fill("2,50")
        expect(page.locator("#fields")).to_contain_text("Items 4 price: Read as 2.50")
        page.get_by_role("button", name="Remove row 4").click()

        def visit(name):
            page.locator("#groups .row", has_text=name).click()
            expect(page.locator("#source")).to_have_text(name)

        field(page, "State").select_option("all")
        visit("manual.txt")
        page.locator("#notices select").select_option("bill")
        expect(page.get_by_role("button", name="Add a row")).to_have_count(0)
        field(page, "Seller").fill("Lamps")
        visit("a.txt")
        expect(page.get_by_role("button", name="Restore row 4")).to_be_visible()
        visit("manual.txt")
        expect(page.locator("#notices select")).to_have_value("bill")
        page.locator("#undo").click()
        expect(field(page, "Seller")).not_to_have_value("Lamps")


def test_the_page_moves_on_from_a_record_that_was_settled_elsewhere(review, place):
    with review({"a.txt": order(1, total="999.00"), "b.txt": order(2, total="5.00")}) as page:
        expect(page.locator("#source")).to_have_text("a.txt")
        place.correct("a.txt", {"total": "126.00"})
        expect(page.locator("#source")).to_have_text("b.txt")
        expect(page.locator("#total")).to_have_text("1 record")


def test_text_stays_text_and_a_file_that_is_gone_is_drawn_from_the_store(review, place):
    markup = "<img src=x onerror=alert(1)>"
    text = order(1, total="999.00", extra=markup).replace("Seller: Acme Paper", f"Seller: {markup}")
    with review({"a.txt": text, "gone.pdf": order(2)}) as page:
        expect(page.locator(".page")).to_contain_text(markup)
        field(page, "Seller").click()
        words = [page.locator(".page").get_by_text(word).last.bounding_box() for word in ("<img", "onerror")]
        drag(page, *[(box["x"] + 5, box["y"] + 5) for box in words])
        expect(field(page, "Seller")).to_have_value(markup)
        page.keyboard.press("Control+Enter")
        expect(page.locator("#empty")).to_be_visible()

        (place.inbox / "gone.pdf").unlink()
        field(page, "State").select_option("accepted")
        expect(page.locator("#groups")).to_contain_text(markup)
        assert page.locator("img[src=x]").count() == 0
        field(page, "Search").fill("gone")
        expect(page.locator(".page svg")).to_contain_text("A-0002")
        for _ in range(6):
            page.get_by_role("button", name="Zoom in").click()
        expect(page.locator("#fit")).to_have_text("381%")
        field(page, "Total").focus()
        expect(page.locator(".mark.chosen")).to_be_in_viewport()


def test_retry_asks_the_model_again(review, place):
    def answer(request):
        return dict.fromkeys(request["format"]["properties"], "11 April 2024")

    with StandIn(answer=answer) as server, review({"a.txt": order(1, day="Zeta")}, server.host) as page:
        page.keyboard.press("Alt+r")
        expect(page.locator("#toast")).to_contain_text("Read a.txt again")
        expect(field(page, "Day")).to_have_value("2024-04-11")
