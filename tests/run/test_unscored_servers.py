"""A wrong answer is not accepted on the word of a server whose probabilities say nothing."""

import pytest

from tests.support import runs
from tests.support.standin import StandIn, format_of

place = runs.place

LEASE = '''
from decimal import Decimal

from pydantic import BaseModel, Field


class Lease(BaseModel):
    """A tenancy agreement."""

    rent: Decimal = Field(description="What is paid each month")
    deposit: Decimal
'''
TEXTS = {
    "prose.txt": "The tenant will pay £950 a month for the flat, and leaves £1,900 with us until she moves out.",
    "named.txt": "Tenancy agreement\n\nThe rent is £950 a month. A deposit of £1,900 is due on signing.",
    "form.txt": "Tenancy agreement\n\nRent: £950\nDeposit: £1,900\nKeys: £40",
}


def swapped(request):
    return {name: {"rent": "1,900", "deposit": "950"}.get(name, "yes") for name in format_of(request)["properties"]}


def read(place, scoring, suffix=""):
    schema = place.root / "schemas/lease.py"
    schema.write_text(LEASE)
    for name, text in TEXTS.items():
        place.put(name, text)
    with StandIn(swapped, scoring=scoring) as server:
        place.run(schema, host=[server.host + suffix], model=server.model)


@pytest.mark.parametrize("suffix", ["", "/v1"])
@pytest.mark.parametrize("scoring", ["after the mask", "first token, then zeros", "none"])
def test_a_swapped_rent_and_deposit_are_not_accepted(place, scoring, suffix):
    read(place, scoring, suffix)
    prose = place["prose.txt"].reading
    assert prose.fields == {"rent": "1900", "deposit": "950"}
    assert {(problem["field"], problem["code"]) for problem in prose.problems} == {
        ("rent", "model_unscored"),
        ("deposit", "model_unscored"),
    }
    accepted = [record.reading.fields for record in place.records() if record.status == "accepted"]
    assert [fields for fields in accepted if fields != {"rent": "950", "deposit": "1900"}] == []
