"""Holds in the page, in a real Chromium."""

import pytest
from playwright.sync_api import expect

from benchmarks.browser import CHROMIUM, chromium, named_page, serving
from tests.support import runs
from tests.support.holding import NEW, USUAL, paid_to, schema
from tests.support.runs import bill

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="There is no chromium on PATH.")
place = runs.place
expect.set_options(timeout=60_000)


def test_a_hold_is_shown_outlasts_accept_and_is_released_with_a_typed_reason(place):
    schema(place)
    paid_to(place, 1, USUAL)
    paid_to(place, 2, NEW)
    place.put("wrong.txt", bill(3, total="999.00"))
    place.run(no_model=True)
    with chromium() as browser, serving(place.out) as address, browser.new_context() as context:
        page = named_page(context, address)
        expect(page.locator("#total")).to_have_text("2 records")
        expect(page.get_by_label("Total", exact=True)).to_be_focused()
        page.focus("#state")  # As a click does. A record stays open while the focus is in its form.
        page.select_option("#state", "held")
        expect(page.locator("#total")).to_have_text("1 record")
        expect(page.locator("#groups .row")).to_contain_text("Held")
        expect(page.locator("#notices")).to_contain_text(f"The account {NEW} is new")
        page.click("#accept")
        expect(page.locator("#failures")).to_contain_text("is held until someone releases it")
        expect(page.locator("#history")).to_contain_text("accept")
        page.locator("#release input").fill("<b>Phoned</b> them")
        page.keyboard.press("Enter")
        expect(page.locator("#total")).to_have_text("0 records")
        page.select_option("#state", "accepted")
        page.click(f'[data-id="{place["2.txt"].id}"]')
        expect(page.locator("#history")).to_contain_text("Reason: <b>Phoned</b> them")
        expect(page.locator("#exports")).to_contain_text("Exports are current")
    assert place.column("number") == ["B-0001", "B-0002"]
