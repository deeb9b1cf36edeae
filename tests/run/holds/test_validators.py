"""What a schema's validators object to can be released as a hold can."""

import pytest

from pipeline import UsageError
from tests.support import runs
from tests.support.holding import messages, reasons, release, schema
from tests.support.runs import Script, bill

place = runs.place

TOP = """
from pydantic import AfterValidator, Field, computed_field, field_validator, model_validator

def small(value):
    assert value < 100, "Too large."
    return value
"""
COMPUTED = """
    @computed_field
    @property
    def doubled(self) -> Decimal:
        return self.total * 2

    @field_validator("seller")
    @classmethod
    def marked(cls, value):
        return value + "!"

    @hold
    def sees_the_record(self, context):
        return None if self.seller == "Acme Paper!" else f"It sees {self.seller}."
"""
MODEL = """
    @model_validator(mode="after")
    def limit(self):
        if self.total > 100:
            raise ValueError("Too large.")
        return self
"""
FIELD = """
    @field_validator("total", mode="{}")
    @classmethod
    def limit(cls, value{}):
        if Decimal(value) > 100:
            raise ValueError("Too large.")
        return value
"""
VALIDATORS = {
    "model": MODEL,
    "after": FIELD.format("after", ""),
    "before": FIELD.format("before", ""),
    "wrap": FIELD.format("wrap", ", handler"),
    "annotated": '    total: Annotated[Decimal, Labels("total"), AfterValidator(small)]\n',
}


def objected(place, members):
    schema(place, COMPUTED + members, TOP)
    place.put("1.txt", bill())
    place.run(no_model=True)
    assert place["1.txt"].reading.problems[0]["code"] == "invalid"


@pytest.mark.parametrize("validator", VALIDATORS.values(), ids=VALIDATORS)
def test_a_released_record_is_exported_as_its_other_validators_make_it(place, validator):
    objected(place, validator)
    release(place, "1.txt")
    assert (place.column("seller"), place.column("doubled")) == (["Acme Paper!"], ["252.00"])


def test_the_release_outlasts_accepting_and_a_new_reading_but_not_other_values(place):
    objected(place, MODEL)
    release(place, "1.txt")
    schema(place, COMPUTED + MODEL, TOP + "CHANGED = 1")
    assert place.run(model=Script()).done == {"accepted": 1}
    assert place.correct("1.txt", accept=True).record.status == "accepted"
    place.correct("1.txt", {"net": "1105.00", "total": "1126.00"})
    assert messages(place, "1.txt") == ["Too large."]


def test_an_objection_that_was_hidden_behind_the_first_needs_its_own_release(place):
    objected(place, VALIDATORS["annotated"] + MODEL.replace("Too large.", "Ask the owner."))
    release(place, "1.txt")
    assert "Ask the owner." in messages(place, "1.txt")
    assert release(place, "1.txt").record.status == "accepted"


def test_undoing_the_release_brings_the_objection_back(place):
    objected(place, MODEL)
    release(place, "1.txt")
    place.correct("1.txt", undo=True)
    assert ("invalid", None) in reasons(place, "1.txt") and place.column("number") == []


def test_a_constraint_cannot_be_released(place):
    objected(place, '    total: Annotated[Decimal, Labels("total"), Field(lt=100)]\n')
    with pytest.raises(UsageError, match="not held"):
        release(place, "1.txt")
