"""The page in a real Chromium, against a real `rowmill review`."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from benchmarks.browser import CHROMIUM, chromium, named_page, serving
from benchmarks.review import SAMPLES
from pipeline import audit_records
from tests.support import runs
from tests.support.reviewing import ORDER, order, pdf
from tests.support.runs import Script, bill
from tests.support.standin import StandIn

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="There is no chromium on PATH.")
place = runs.place
PATIENCE = 60_000
"""Milliseconds for any one step. A passing test never waits this long, and a busy machine may need much of it."""
expect.set_options(timeout=PATIENCE)


SLOW_SERVER = """
let seed = 7;
const pause = () => new Promise((done) => setTimeout(done, (seed = (seed * 16807) % 2147483647) % 250));
const prompt = window.fetch;
window.fetch = (...request) => pause().then(() => prompt(...request)).then((reply) => pause().then(() => reply));
"""
"""Delays each request and each reply, by 0 to 500 ms together, so that replies also overtake each other."""
VIEWS_FETCHED = r"performance.getEntriesByType('resource').filter(({ name }) => /records\/\w+\?/.test(name)).length"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def review(place, browser, dead_host):
    """Reads the files, and opens the page. It must raise no error, break no policy and ask no other address."""

    @contextmanager
    def review(files, host=dead_host, schemas="order", slow=False):
        (place.root / "schemas/order.py").write_text(ORDER)
        for name, text in files.items():
            place.put(name, pdf(text) if name.endswith(".pdf") and isinstance(text, str) else text)
        place.run(schemas, Script())
        faults = []
        with (
            serving(place.out, "--host", host, "--model", StandIn.model) as address,
            browser.new_context(viewport={"width": 1366, "height": 768}) as context,
        ):
            context.set_default_timeout(PATIENCE)
            context.on("weberror", lambda error: faults.append(error.error))
            context.on("console", lambda note: "Security Policy" in note.text and faults.append(note.text))
            context.on("request", lambda r: r.url.startswith(address.split("?")[0]) or faults.append(r.url))
            if slow:
                context.add_init_script(SLOW_SERVER)
            page = named_page(context, address)
            expect(page.locator("#source")).not_to_be_empty()
            yield page
            page.unroute_all(behavior="ignoreErrors")  # The page polls on, and a handler may not outlive it.
            assert faults == []  # Before closing, which cuts off the requests that are under way.

    return review


def wrong_totals(count):
    return {f"{n}.txt": order(n, total="999.00") for n in range(1, count + 1)}


def keys(page, *strokes):
    """With no wait between them. A stroke in <> is a key, and any other is text."""
    for stroke in strokes:
        page.keyboard.press(stroke[1:-1]) if stroke.startswith("<") else page.keyboard.type(stroke)


def is_whole(element):
    return element.evaluate("box => box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight + 1")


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
        expect(page.locator("#effects")).to_contain_text("Released 2 other records: 2.pdf, 3.pdf")
        expect(page.get_by_role("alert")).to_contain_text("Day is now 2024-04-12")
        expect(page.locator("#total")).to_have_text("0 records")
        expect(page.locator("#exports")).to_contain_text("Exports are current")
        assert [day.day for day in place.column("day", "order")] == [11, 12, 13]
        names = [item["name"] for item in place.column("items", "order")[0]]
        assert names == ["Ink", "Paper", "Thank you for your custom"]


def test_by_keyboard_from_the_queue_to_parquet(review, place):
    files = {"a.txt": order(1, total="999.00", extra="In words 126.00"), "b.txt": order(2, total="5.00")}
    with review(files) as page:
        source, sums = page.locator("#source"), page.locator("#sums")
        expect(field(page, "Total")).to_be_focused()
        keys(page, "<Tab>")
        expect(field(page, "Number")).to_be_focused()
        keys(page, "<Alt+p>", "1OO")
        expect(page.locator("[data-field=total]")).to_contain_text("1OO is not a number")
        keys(page, "<Control+Enter>")
        expect(page.locator("#toast")).to_contain_text("Nothing was saved. Total: 1OO is not a number")
        keys(page, "125")
        expect(sums).to_contain_text("Off by 1.00")
        keys(page, "<ArrowDown>")
        expect(sums).to_contain_text("Adds up")
        expect(page.locator(".mark.chosen")).to_have_text("126.00")
        keys(page, "<Tab>", "A-77", "<Alt+ArrowDown>")
        expect(source).to_have_text("b.txt")
        keys(page, "<Alt+ArrowUp>")
        expect(field(page, "Number")).to_have_value("A-77")
        keys(page, "<Control+Enter>")
        expect(source).to_have_text("b.txt")
        expect(page.get_by_role("button", name="Accept anyway")).to_be_visible()
        keys(page, "<Control+Enter>")
        expect(page.locator("#empty")).to_contain_text("The queue is clear")
    # The server was stopped at once, and still wrote the exports.
    assert (place.column("total", "order"), place.column("number", "order")) == (["126.00", "5.00"], ["A-77", "A-0002"])


def test_keys_land_where_they_were_meant_however_slow_the_server(review, place):
    sellers = ["YourCompany", "Müller Söhne", "Third Ltd", "Fourth Ltd", "Fifth Ltd", "Sixth Ltd"]
    files = wrong_totals(5) | {"6.txt": order(6, total="999.00", extra="In words 156.00")}
    with review(files, slow=True) as page:
        expect(field(page, "Total")).to_be_focused()
        for n in [int(row.get_attribute("title")[0]) for row in page.locator("#groups .row").all()]:
            seller = sellers[n - 1]
            total = "<ArrowDown>" if n == 6 else f"{120 + 6 * n}.00"
            keys(page, total, "<Enter>", f"00.12{n}x", "<Backspace>", "<Tab>", seller, "<Enter>", f"1{n}.03.2014")
            keys(page, "<Enter>", "<Control+Enter>")
        keys(page, "meant for no record", "<Control+Enter>")
        expect(page.locator("#empty")).to_contain_text("The queue is clear")
    saved = [
        [record.reading.fields[name] for name in ("total", "number", "seller", "day")] for record in place.records()
    ]
    assert saved == [[f"{120 + 6 * n}.00", f"00.12{n}", seller, f"2014-03-1{n}"] for n, seller in enumerate(sellers, 1)]


def test_the_next_record_shows_before_the_save_is_answered_and_a_refusal_loses_nothing(review, place):
    with review(wrong_totals(2)) as page:
        held = []
        page.route("**/save", lambda route: held.append(route), times=1)
        page.route("**/preview", lambda route: route.abort())  # Only the save finds the slip.
        with page.expect_request("**/save"):
            keys(page, "l26.00", "<Enter>", "A-7", "<Control+Enter>", "13")
        expect(page.locator("#source")).to_have_text("2.txt")
        held[0].continue_()
        expect(page.locator("#failures")).to_contain_text("1.txt was not saved. total: l26.00 is not a number")
        keys(page, "2.00")
        expect(field(page, "Total")).to_have_value("132.00")
        page.unroute("**/preview")
        page.locator("#failures").get_by_role("button", name="1.txt").click()
        expect(field(page, "Number")).to_have_value("A-7")
        assert place["1.txt"].status == "review"
        keys(page, "126.00", "<Control+Enter>")
        expect(page.locator("#failures")).to_be_empty()
    assert (place.column("number", "order"), place.column("total", "order")) == (["A-7"], ["126.00"])


def test_enter_goes_through_every_field_and_cell_and_never_accepts(review, place):
    with review(wrong_totals(1)) as page:
        keys(page, "126.00")
        expect(page.locator("#fields")).to_contain_text("Settled")
        keys(page, *["<Enter>"] * 7)
        expect(field(page, "Items 1 price")).to_be_focused()
        keys(page, "<Shift+Enter>", "Blue pens and a long remark that needs several lines", "<Enter>", "1048057.36")
        assert is_whole(field(page, "Items 1 name"))
        assert is_whole(field(page, "Items 1 price"))
        keys(page, "<Enter>", "<Enter>", "2k")
        message = page.locator("tr:has([name='items.1.price']) + tr")
        expect(message).to_have_text("Items 2 price: 2k is not a number.")
        keys(page, "<Escape>", "1.491")
        message.get_by_role("button", name="1491").click()
        expect(field(page, "Items 2 price")).to_have_value("1491")
        keys(page, *["<Enter>"] * 3, "<Space>")
        expect(page.locator("#form")).to_be_focused()
    assert place["1.txt"].status == "review"


def test_a_menu_takes_typing_whole_and_a_wide_row_keeps_each_cell_beside_its_message(review):
    with review({"a.pdf": (SAMPLES / "wrong-total.pdf").read_bytes()}, schemas="invoice") as page:
        menu = field(page, "Document type")
        menu.focus()
        keys(page, "Coolblue")
        expect(page.locator("#toast")).to_contain_text("“Coolblue” is none of this field's choices")
        expect(menu).to_have_value("invoice")
        keys(page, "<Backspace>", "credit n")
        expect(menu).to_have_value("credit_note")

        field(page, "Lines 1 description").fill("A long account of the goods. " * 12)
        keys(page, "<Enter>", "2k")
        message = page.get_by_text("Lines 1 quantity: 2k is not a number").bounding_box()
        cell = field(page, "Lines 1 quantity").bounding_box()
        assert 0 < message["y"] - cell["y"] < 2 * cell["height"]
        assert is_whole(field(page, "Lines 1 description"))


def test_the_next_records_show_and_take_keys_while_the_server_answers_nothing(review):
    with review(wrong_totals(4)) as page:
        sources = [row.get_attribute("title") for row in page.locator("#groups .row").all()]
        page.wait_for_function(f"() => {VIEWS_FETCHED} >= 4")
        page.route("**/api/**", lambda route: None)
        for source in sources[1:]:
            keys(page, "<Control+Enter>", "12")
            expect(page.locator("#source")).to_have_text(source)
            expect(field(page, "Total")).to_have_value("12")


def test_undo_takes_back_one_step_of_the_open_record_only(review, place):
    with review(wrong_totals(2)) as page:
        keys(page, "126.00", "<Control+Enter>", "132.00", "<Enter>", "A-7")
        page.get_by_role("button", name="Remove row 1").click()
        keys(page, "<Alt+z>")
        expect(page.get_by_role("button", name="Remove row 1")).to_be_visible()
        keys(page, "<Alt+z>")
        expect(field(page, "Number")).to_have_value("A-0002")
        expect(field(page, "Total")).to_have_value("132.00")
        keys(page, "<Alt+z>", "<Alt+z>")
        expect(field(page, "Total")).to_have_value("999.00")
        expect(page.locator("#undo")).to_be_disabled()
        page.go_back()
        expect(page.locator("#status")).to_have_text("Accepted")
        expect(page.locator("#history")).to_contain_text("Accounts · correct accept")
        keys(page, "<Alt+z>")
        expect(page.locator("#status")).to_have_text("To review")
    assert place["1.txt"].reading.fields["total"] == "999.00"


def test_a_warning_of_another_tabs_save_stays_and_takes_no_focus(review, place):
    with review(wrong_totals(1)) as page:
        keys(page, "<Enter>", "A-")
        place.correct("1.txt", {"total": "126.00"}, who="Purchasing")
        warning = page.get_by_role("alert")
        expect(warning).to_contain_text("Purchasing saved this record while you had it open. Total is now 126.00")
        keys(page, "7")
        expect(field(page, "Number")).to_have_value("A-7")
        keys(page, "<Control+Enter>")
        expect(page.locator("#failures")).to_contain_text("It changed while you had it open")
        expect(warning).to_be_visible()
        assert place["1.txt"].reading.fields["number"] == "A-0001"
        expect(page.locator("main")).to_have_js_property("inert", False)  # Until then, keys are for a next record.
        keys(page, "<Alt+w>")
        expect(warning).to_be_hidden()
        keys(page, "<Control+Enter>")
        expect(page.locator("#toast")).to_contain_text("Accepted 1.txt")
    assert (place.column("number", "order"), place.column("total", "order")) == (["A-7"], ["126.00"])


def test_a_save_over_a_change_that_the_page_had_not_heard_of_is_refused(review, place):
    with review(wrong_totals(1)) as page:
        page.route("**/api/state*", lambda route: route.abort())
        expect(page.locator("#exports")).to_contain_text("does not answer")
        place.correct("1.txt", {"seller": "Acme Mills"})
        keys(page, "126.00", "<Control+Enter>")
        expect(page.get_by_role("alert")).to_contain_text("Seller is now Acme Mills")
        expect(field(page, "Total")).to_have_value("126.00")
        assert place["1.txt"].status == "review"


def test_a_reply_that_breaks_off_is_put_down_to_the_server(review):
    with review(wrong_totals(1)) as page:
        broken = "new Response(new ReadableStream({ start: (body) => body.error(new TypeError('Failed to fetch')) }))"
        page.evaluate(f"() => {{ window.fetch = async () => {broken}; }}")
        keys(page, "126.00")
        expect(page.locator("#toast")).to_contain_text("The server does not answer")


def test_duplicates_stand_side_by_side_and_take_either_answer(review, place):
    files = {
        name: bill(1).replace("17 April", f"{day} April") for name, day in (("a.txt", 17), ("b.txt", 18), ("c.txt", 19))
    }
    with review(files, schemas="bill") as page:
        expect(page.get_by_role("table", name="Comparison").locator("mark")).to_have_text(["2024-04-18", "2024-04-17"])
        expect(page.locator(".mark.different")).to_have_text(["18", "April", "2024", "17", "April", "2024"])
        keys(page, "<Control+Enter>")
        expect(page.locator("#toast")).to_contain_text("Say whether it is a duplicate")
        keys(page, "<Alt+y>", "<Alt+k>")
        expect(page.locator("#empty")).to_be_visible()
    assert place.states() == [("a.txt", "accepted"), ("b.txt", "duplicate"), ("c.txt", "accepted")]


def test_the_search_and_the_open_record_survive_a_reload_and_back(review):
    with review(wrong_totals(1) | {"good.txt": order(2), "other.txt": order(3)}) as page:
        source = page.locator("#source")
        keys(page, "<Alt+s>", "12/04/2024")
        expect(page.locator("#groups .row")).to_have_text(["Acme Paper132.00A-00022024-04-12Accepted · good.txt"])
        expect(source).to_have_text("good.txt")
        page.reload()
        expect(source).to_have_text("good.txt")
        expect(field(page, "Search")).to_have_value("12/04/2024")
        expect(field(page, "State")).to_have_value("all")
        page.go_back()
        expect(source).to_have_text("1.txt")
        expect(field(page, "Search")).to_have_value("")
        expect(field(page, "State")).to_have_value("queue")


def test_nothing_needs_the_command_line(review, place):
    unclear = order(1).replace("11 April 2024", "03/04/2024").replace("Printed on: 2 May 2024", "")
    files = {"a.txt": unclear, "broken.pdf": b"%PDF-1.4 and no more", "locked.pdf": pdf(order(2), "sesame")}
    with review(files) as page:
        page.context.clear_cookies()
        page.reload()
        expect(field(page, "Your name")).to_be_focused()
        keys(page, "Zoë (payables)", "<Enter>")
        page.get_by_role("button", name="4 March 2024").click()
        expect(page.locator("#panel")).not_to_contain_text("--locale")
        keys(page, "<Control+Enter>")
        expect(page.locator("#empty")).to_be_visible()
        page.reload()
        field(page, "State").select_option("failed")
        page.get_by_role("button", name="Dismiss").click()
        expect(field(page, "Password")).to_be_focused()
        keys(page, "open", "<Enter>")
        expect(page.locator("#notices")).to_contain_text("no password given opens it")
        expect(page.locator("#panel")).not_to_contain_text("--password")
        keys(page, "sesame", "<Enter>")
        expect(field(page, "Number")).to_have_value("A-0002")
        page.locator(".page img").evaluate("image => image.decode()")
    assert place.states() == [("a.txt", "accepted"), ("broken.pdf", "skipped"), ("locked.pdf", "accepted")]
    assert place["a.txt"].reading.fields["day"] == "2024-03-04"
    assert place["broken.pdf"].reasons()[0] == "Zoë (payables) dismissed it."
    assert place.holding("sesame") == []


def test_enter_sends_a_password_that_was_typed_before_its_record_came(review, place):
    with review(wrong_totals(1) | {"locked.pdf": pdf(order(2), "sesame")}) as page:
        held, id = [], place["locked.pdf"].id
        page.route(f"**/records/{id}*", lambda route: held.append(route), times=1)
        with page.expect_request(f"**/records/{id}*"):
            page.evaluate("id => { location.hash = id; }", id)
        keys(page, "sesame", "<Enter>")
        held[0].continue_()
        expect(field(page, "Number")).to_have_value("A-0002")


def test_unsaved_work_is_as_it_was_left_after_a_look_at_another_record(review, place):
    files = {"a.txt": order(1, total="999.00"), "manual.txt": runs.MANUAL}
    with review(files, schemas="order,bill") as page:
        page.get_by_role("button", name="Add a row").click()
        page.keyboard.type("Glue")
        field(page, "Items 4 price").fill("2,50")
        expect(page.locator("#fields")).to_contain_text("Items 4 price: Read as 2.50")
        page.get_by_role("button", name="Remove row 4").click()

        def visit(name):
            page.locator(f"#groups .row[title='{name}']").click()
            expect(page.locator("#source")).to_have_text(name)

        field(page, "State").select_option("all")
        visit("manual.txt")
        field(page, "Read as").select_option("bill")
        expect(page.get_by_role("button", name="Add a row")).to_have_count(0)
        field(page, "Seller").fill("Lamps")
        visit("a.txt")
        expect(page.get_by_role("button", name="Restore row 4")).to_be_visible()
        visit("manual.txt")
        expect(field(page, "Read as")).to_have_value("bill")
        page.locator("#undo").click()
        expect(field(page, "Seller")).not_to_have_value("Lamps")


def test_a_wide_table_keeps_its_lines_and_shrinks_to_fit_and_prose_wraps(review):
    table = "\n".join("".join(f"{word}{n}".ljust(11) for n in range(8)) for word in ("Heading", "Cell"))
    with review({"a.txt": order(1, total="999.00", extra=f"{table}\n{'prose ' * 60}end")}) as page:
        box = {
            word: page.locator(".page").get_by_text(word, exact=True).first.bounding_box()
            for word in ("Heading0", "Heading7", "Cell7", "prose", "end")
        }
        assert (box["Heading7"]["y"], box["Heading7"]["x"]) == (
            box["Heading0"]["y"],
            pytest.approx(box["Cell7"]["x"], abs=1),
        )
        assert box["end"]["y"] > box["prose"]["y"]
        assert page.locator("#scroller").evaluate("pane => pane.scrollWidth <= pane.clientWidth")


def test_each_value_says_how_sure_it_is_and_why(review, place):
    with review(wrong_totals(1) | {"good.txt": order(2)}) as page:
        reading = place["1.txt"].reading
        expect(page.locator("#confidence")).to_be_hidden()  # The sum fails, however sure each value is.
        expect(page.locator("[data-field=total] .confidence")).to_be_empty()
        confidence = page.locator("[data-field=number] .confidence")
        expect(confidence).to_have_text(f"{int(reading.evidence['number']['confidence'] * 100)}%")
        keys(page, "<Alt+q>", "<Enter>")
        expect(page.locator("#reasons")).to_contain_text("Number: A-0001, going by its caption")
        expect(page.locator("#reasons")).to_contain_text('Page 1 prints A-0001 after "order no"')
        keys(page, "A-7")
        expect(field(page, "Number")).to_have_value("A-7")
        expect(confidence).to_be_empty()
        field(page, "State").select_option("accepted")
        page.locator("#groups .row[title='good.txt']").click()
        expect(page.get_by_text(f"record: {int(place['good.txt'].reading.confidence * 100)}% sure")).to_be_visible()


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
        field(page, "Total").focus()
        for _ in range(6):
            page.get_by_role("button", name="Zoom in").click()
        expect(page.locator("#fit")).to_have_text("381%")
        expect(field(page, "Total")).to_be_focused()
        expect(page.locator(".mark.chosen")).to_be_in_viewport()


def test_retry_asks_the_model_again(review, place):
    def answer(request):
        return dict.fromkeys(request["format"]["properties"], "11 April 2024")

    with StandIn(answer=answer) as server, review({"a.txt": order(1, day="Zeta")}, server.host) as page:
        page.keyboard.press("Alt+r")
        expect(page.locator("#toast")).to_contain_text("Read a.txt again")
        expect(field(page, "Day")).to_have_value("2024-04-11")


def test_spot_checks_are_a_list_of_their_own_in_the_order_of_the_draw(review, place):
    with review({**{f"{n}.txt": order(n) for n in (2, 3, 4, 5)}, **wrong_totals(1)}) as page:
        drawn = audit_records(place.out, 2).waiting
        page.locator("#state").focus()
        page.locator("#state").select_option("spot_checks")
        expect(page.locator("#groups .row")).to_have_count(len(drawn))
        assert [row.get_attribute("data-id") for row in page.locator("#groups .row").all()] == drawn
        expect(page.locator("#notices")).to_contain_text("Spot check")
        field(page, "Seller").fill("Birch Mills")
        for id in drawn:
            expect(page.locator(f".row[data-id='{id}']")).to_have_attribute("aria-current", "true")
            page.locator("#accept").click()
        expect(page.locator("#empty")).to_contain_text("No spot check is waiting")
    [figure] = audit_records(place.out).figures
    assert (figure.checked, figure.fields) == (len(drawn), {"seller": 1})


def test_contradicted_records_can_be_found_and_changed_after_a_reload(review, place):
    with review({"1.txt": order(1, total="999.00"), "2.txt": order(2), "3.txt": order(3)}) as page:
        place.correct("2.txt", {"seller": "Acme Paper Co."})
        field(page, "State").select_option("contradicted")
        page.locator("#groups .row[title='3.txt']").click()
        expect(page.locator("#notices")).to_contain_text("3.txt Seller is Acme Paper, but would be Acme Paper Co.")
        page.get_by_role("button", name="Apply to all").click()
        expect(field(page, "Seller")).to_have_value("Acme Paper Co.")
        expect(page.locator("#notices")).to_be_empty()
        expect(page.locator("#total")).to_have_text("0 records")
        expect(page.get_by_role("alert")).to_contain_text("This record was read again")  # And not saved by another.


def test_a_save_lists_the_accepted_records_that_it_contradicts_and_one_click_changes_them(review, place):
    with review({"1.txt": order(1, total="999.00"), "2.txt": order(2), "3.txt": order(3)}) as page:
        field(page, "Total").fill("126.00")
        field(page, "Seller").fill("Acme Paper Co.")
        page.get_by_role("button", name="Accept").click()
        expect(page.locator("#effects")).to_contain_text("2.txt Seller is Acme Paper, but would be Acme Paper Co.")
        assert place["2.txt"].reading.fields["seller"] == "Acme Paper"
        page.get_by_role("button", name="Apply to all").click()
        expect(page.locator("#effects")).to_contain_text("Changed 2 other records: 2.txt, 3.txt")
        expect(page.locator("#effects li:visible")).to_have_count(1)
        expect(page.locator("#exports")).to_contain_text("Exports are current")
        assert place.column("seller", "order") == ["Acme Paper Co."] * 3
