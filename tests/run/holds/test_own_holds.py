import pytest

from pipeline import SchemaError, UsageError, export_records, forget_records, hold
from pipeline.run import trust
from tests.support import runs
from tests.support.holding import messages, reasons, release, schema
from tests.support.runs import bill

place = runs.place

LISTED = """
    @hold
    def listed(self, context):
        with open("calls", "a") as calls:
            print(self.number, file=calls)
        return None if context.rows("list.csv", supplier_name=self.seller) else "It is not listed."
"""
RATED = """
    lookups: ClassVar = [Lookup("rating", rating, bind={"name": "seller"})]

    @hold(lookups=["rating"])
    def solvent(self, context):
        return "Its rating is poor." if context.lookups["rating"] < Decimal("2.5") else None
"""
RATING = """
import os

@tool
def rating(name: str) -> Decimal:
    '''A seller's rating.'''
    if os.path.exists("down"):
        raise UnavailableError("The agency is down.")
    return Decimal(1 if name == "Birch" else 5)
"""


def listing(place, text, encoding="utf-8"):
    (place.root / "schemas/list.csv").write_text(text, encoding=encoding)
    (place.root / "calls").write_text("")


def calls(place):
    return (place.root / "calls").read_text().split()


@pytest.fixture
def listed(place):
    schema(place, LISTED)
    listing(place, "supplier_name\nAlder\n")
    for n, seller in enumerate(("Alder", "Birch", "Müller"), 1):
        place.put(f"{n}.txt", bill(n, seller=seller))
    place.run(layouts=False)
    assert reasons(place, "2.txt", "hold") == [("listed", None)]
    return place


def test_a_changed_file_runs_only_the_holds_whose_rows_changed(listed):
    listing(listed, "supplier_name\nAlder\nBIRCH\n")
    listed.run(layouts=False)
    listed.run(layouts=False)
    assert calls(listed) == ["B-0002"]
    assert listed.column("number") == ["B-0001", "B-0002"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_list_as_excel_saves_it(listed, encoding):
    listing(listed, "Our suppliers;\r\n\r\nNo;Supplier Name\r\n1;Alder \r\n2;Müller\r\n3\r\n", encoding)
    listed.run(layouts=False)
    assert listed.column("number") == ["B-0001", "B-0003"]


@pytest.mark.parametrize(("decorator", "status"), [("@hold", "review"), ("@hold(once=True)", "accepted")])
def test_an_exported_row_is_withdrawn_unless_the_hold_is_run_once(listed, decorator, status):
    schema(listed, LISTED.replace("@hold", decorator))
    listed.run(layouts=False)
    listing(listed, "supplier_name\nBirch\n")
    listed.run(layouts=False)
    assert listed["1.txt"].status == status
    assert ("withdrawn" in (max((listed.out / "runs").glob("*.log"))).read_text()) == (status == "review")
    assert listed.value("SELECT count(*) FROM edits WHERE action = 'withdrawn'") == (status == "review")


def test_a_missing_file_holds_new_records_until_it_is_back_and_withdraws_none(listed):
    (listed.root / "schemas/list.csv").unlink()
    schema(listed, LISTED, "CHANGED = 1")
    listed.put("4.txt", bill(4, seller="Alder"))
    listed.run(layouts=False)
    assert reasons(listed, "4.txt") == [("hold_failed", None)] and "list.csv" in messages(listed, "4.txt")[0]
    assert listed.column("number") == ["B-0001"]
    listing(listed, "supplier_name\nAlder\n")
    listed.run(layouts=False)
    assert listed.column("number") == ["B-0001", "B-0004"]


def test_a_release_does_not_cover_other_values(listed):
    assert release(listed, "2.txt").record.status == "accepted"
    listed.correct("2.txt", {"seller": "Cedar"})
    assert reasons(listed, "2.txt") == [("on_hold", None)]


def test_listing_and_export_run_no_hold_and_a_release_needs_trust(listed, monkeypatch):
    listing(listed, "supplier_name\nBirch\n")
    monkeypatch.setattr(trust, "_known", lambda mark: False)
    export_records(listed.out)
    with pytest.raises(UsageError, match="rowmill trust"):
        release(listed, "2.txt")
    assert calls(listed) == [] and listed["2.txt"].status == "review"


@pytest.mark.parametrize("body", ["return 1 / 0", "return True", "return context.find(Bill, colour='red')"])
def test_a_faulty_hold_holds(place, body):
    schema(place, f"    @hold\n    def faulty(self, context):\n        {body}\n")
    place.put("1.txt", bill())
    place.run()
    assert reasons(place, "1.txt") == [("hold_failed", None)]


def test_a_hold_takes_its_record_and_a_context():
    with pytest.raises(SchemaError, match="self, context"):
        hold(lambda self: None)


def test_a_hold_follows_a_record_that_comes_and_goes(place):
    body = "return None if self.number == 'B-0002' or context.find(Bill, number='b 0002') else 'It waits.'"
    schema(place, f"    @hold\n    def second(self, context):\n        {body}\n")
    place.put("1.txt", bill(1))
    assert place.run().counts["review"] == 1
    place.put("2.txt", bill(2))
    assert place.run().counts["accepted"] == 2
    place.put("2.txt", "").unlink()
    forget_records(place.out, [place["2.txt"].id])
    place.run()
    assert messages(place, "1.txt") == ["It waits."]


def test_a_look_up_holds_and_a_record_waits_while_it_is_down(place):
    schema(place, RATED, RATING)
    place.put("1.txt", bill(1, seller="Alder"))
    place.put("2.txt", bill(2, seller="Birch"))
    (place.root / "down").touch()
    place.run(layouts=False)
    assert reasons(place, "1.txt") == [("hold_waits", None)]
    (place.root / "down").unlink()
    place.run(layouts=False)
    assert place.column("number") == ["B-0001"] and messages(place, "2.txt") == ["Its rating is poor."]
    assert release(place, "2.txt").record.status == "accepted"


def test_an_unknown_look_up_is_refused_before_anything_is_read(place):
    schema(place, RATED.replace('lookups=["rating"]', 'lookups=["ratings"]'), RATING)
    place.put("1.txt", bill())
    with pytest.raises(UsageError, match="no look-up ratings"):
        place.run()
    assert place.records() == []


def test_a_look_up_with_side_effects_is_refused(place):
    schema(place, RATED, RATING.replace("@tool", "@tool(side_effects=True)"))
    with pytest.raises(SchemaError, match="side effects"):
        place.run(allow="rating")


def test_a_built_in_look_up_holds_and_is_made_again_for_corrected_values(place, dead_host):
    body = "return 'It is above 120 EUR.' if context.lookups['total_converted'] > 120 else None"
    schema(place, f"    @hold(lookups=['currency'])\n    def large(self, context):\n        {body}\n")
    place.put("1.txt", bill(1))  # 126 USD
    assert place.run(frankfurter_url=dead_host).counts["accepted"] == 1
    place.correct("1.txt", {"currency": "GBP"})
    assert messages(place, "1.txt") == ["It is above 120 EUR."]
