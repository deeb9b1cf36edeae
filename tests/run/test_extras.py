"""Extra fields in a run."""

from tests.support import runs
from tests.support.runs import SUPPLIER_BILL, Script, bill

place = runs.place

EXTRA = '    desk: Annotated[Identifier | None, Extra(), Labels("desk")] = None\n'


def test_a_repeat_that_differs_only_in_an_extra_is_a_duplicate(place):
    (place.root / "schemas/bill.py").write_text(f"from pipeline import Extra\n{SUPPLIER_BILL}{EXTRA}")
    for name, desk in (("a.txt", "D-17"), ("b.txt", "D-18")):
        place.put(name, bill(extra=f"Desk: {desk}"))
        place.run("bill", Script(), layouts=False)
    seen = [(record.status, record.reading.fields["desk"]) for record in place.records()]
    assert seen == [("accepted", "D-17"), ("duplicate", "D-18")]
