"""The report of real runs."""

from lxml import html

from pipeline import audit_records, export_records, retry_records
from pipeline.store import Store
from tests.support import runs
from tests.support.runs import BILL, MANUAL, bill, pdf

place = runs.place

SIGNED = """
    @computed_field
    @property
    def signed_total(self) -> Decimal:
        return -self.total if self.number == "B-0003" else self.total
"""


def read(place):
    source = BILL.replace('Labels("seller")', 'Labels("seller"), Role("sender")')
    source = source.replace("import BaseModel", "import BaseModel, computed_field")
    (place.root / "schemas/bill.py").write_text(source + SIGNED)
    place.run(no_model=True, spot_checks=0)


def text(place, path):
    page = html.fromstring((place.out / "report.html").read_bytes())
    return [" ".join(" ".join(each.itertext()).split()) for each in page.xpath(path)]


def test_totals_are_by_currency_and_by_supplier_with_credits_taken_off(place):
    place.put("1.txt", bill(1))
    place.put("2.txt", bill(2, seller="ACME PAPER"))
    place.put("3.txt", bill(3, seller="Birch Mills"))
    place.put("4.txt", bill(4, seller="Birch Mills").replace("USD", "EUR"))
    read(place)
    assert text(place, "//table[contains(@class, 'currencies')]//tr[td]") == [
        "EUR 1 144.00 EUR 144.00 EUR",
        "USD 3 120.00 USD 120.00 USD",
    ]
    suppliers = text(place, "//table[contains(@class, 'suppliers')]//tr[td]")
    assert sorted(map(str.upper, suppliers)) == ["ACME PAPER 2 258.00 USD", "BIRCH MILLS 2 144.00 EUR -138.00 USD"]


def test_what_waits_has_its_age_and_money_and_plain_reasons(place):
    place.put("1.txt", bill(1))
    place.put("2.txt", bill(2, total="999.00"))
    place.put("manual.txt", MANUAL)
    place.put("locked.pdf", pdf(bill(3), password="secret"))
    read(place)
    with Store(place.out) as store:
        store.db.execute("UPDATE arrivals SET at = strftime('%Y-%m-%dT%H:%M:%SZ', 'now', '-40 days')")
    export_records(place.out)
    [waiting], [page] = text(place, "//*[@id='waiting']"), text(place, "//body")
    assert all(said in waiting for said in ("1 document ", "40 days", "999.00 USD", "The amounts do not add up"))
    assert "locked with a password" in page
    assert not [word for word in ("manual.txt", "--", "126.00", place["2.txt"].id) if word in page]


def test_a_retry_does_not_replace_the_nights_run_and_a_check_shows_at_once(place):
    for n in (1, 2):
        place.put(f"{n}.txt", bill(n))
    read(place)
    retry_records(place.out, [place["1.txt"].id], no_model=True)
    assert "read 2 documents and accepted 2" in text(place, "//header")[0]
    audit_records(place.out, 2)
    place.correct("1.txt", accept=True)
    place.correct("2.txt", {"day": "18 April 2024"})
    [error] = text(place, "//*[@id='error']")
    assert "2 checked, 1 wrong: with 95% confidence at most 50.0%" in error and "Day (1)" in error
