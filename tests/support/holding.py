"""What the tests of holds share."""

from pipeline import release_record
from tests.support.runs import SUPPLIER_BILL, bill

USUAL, NEW, THIRD = "DE89370400440532013000", "DE02120300000000202051", "GB33BUKB20201555555555"


def schema(place, members="", top=""):
    """Make the place's bill one with an account and a buyer, and with more members of its class."""
    buyer = '    buyer: Annotated[Printed | None, Labels("bill to"), Role("recipient")] = None\n'
    source = SUPPLIER_BILL.replace("class Bill(", f"from pipeline import *\n{top}\n\nclass Bill(")
    (place.root / "schemas/bill.py").write_text(source + buyer + members)


def paid_to(place, n, iban, extra="", **more):
    place.put(f"{n}.txt", bill(n, extra=f"IBAN: {iban}\n{extra}", **more))


def reasons(place, source, part="code"):
    return [(problem[part], problem["field"]) for problem in place[source].reading.problems]


def messages(place, source):
    return [problem["message"] for problem in place[source].reading.problems]


def release(place, source, reason="Checked by phone"):
    return release_record(place.out, place[source].id, reason, who="ap")
