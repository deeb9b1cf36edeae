"""Look-ups declared in a schema, and the columns that they give."""

import dataclasses
import datetime as dt
import re
from decimal import Decimal
from pathlib import Path
from typing import Annotated, ClassVar, NamedTuple

import pytest
from pydantic import BaseModel
from typing_extensions import TypedDict

from pipeline import Role
from pipeline.enrich import Enricher, Lookup, enrichment_names, tool
from pipeline.enrich.tools import MemoryCache
from pipeline.errors import AnswerError, SchemaError, UsageError
from pipeline.llm.model import ToolCall
from pipeline.read import from_text
from pipeline.schema import load_schema
from tests.support.services import Scripted, Services, call

FIELDS = {"seller": {"name": "Brandt"}, "total": "10.00", "currency": "USD", "day": "2024-03-08", "rate": None}


class Party(BaseModel):
    name: str


@tool
def account(name: str) -> int | None:
    """Find an account."""
    if name == "crash":
        raise OSError("disk")
    return {"Brandt": 7}.get(name)


@tool
def search(word: str) -> list[str]:
    """Find names."""
    return ["Brandt"]


BOUND = Lookup("account", account, bind={"name": "seller.name"})
ASKED = Lookup("account", account, ask="Find the seller.", show=["seller.name"], top=1, helpers=[search])


@pytest.fixture(scope="module")
def services():
    with Services() as running:
        yield running


@pytest.fixture
def make(services):
    def enricher(*declared, also=(), model=None, **settings):
        class Bill(BaseModel):
            seller: Party | None
            total: Annotated[Decimal, Role("amount")]
            currency: Annotated[str, Role("currency")]
            day: Annotated[dt.date, Role("date")]
            rate: Decimal | None
            anything: ClassVar = list(declared)

        names = [*(lookup.name for lookup in declared), *also]
        return Enricher(load_schema(Bill), services.settings(*names, **settings), model, MemoryCache())

    return enricher


def test_the_documented_supplier_look_up_works_and_follows_its_file(tmp_path, services):
    page = (Path(__file__).parents[2] / "docs/enrichment.md").read_text(encoding="utf-8")
    for name, language in [("suppliers.csv", "csv"), ("bill.py", "python")]:
        (tmp_path / name).write_text(re.search(f"```{language}\n(.*?)```", page, re.S)[1])
    schema = load_schema(tmp_path / "bill.py")
    assert enrichment_names(schema) == ["currency", "weather", "supplier"]
    before = Enricher(schema, services.settings("supplier"), None, MemoryCache())
    assert before.columns == {"account": str, "terms_days": int, "enrichment_problem": str}
    found = before.enrich({"seller_name": "BRANDT PAPIER GMBH"}, None)
    assert found.columns == {"account": "70012", "terms_days": 30, "enrichment_problem": None}
    missing = before.enrich({"seller_name": "Other"}, None)
    assert ("found nothing" in missing.columns["enrichment_problem"], missing.retry) == (True, False)

    with (tmp_path / "suppliers.csv").open("a") as file:
        file.write("Other,70013,14\n")
    after = Enricher(schema, services.settings("supplier"), None, MemoryCache())
    assert after.version != before.version
    assert after.enrich({"seller_name": "Other"}, None).columns["account"] == "70013"
    (tmp_path / "suppliers.csv").unlink()
    with pytest.raises(SchemaError, match=r"suppliers\.csv"):
        Enricher(schema, services.settings("supplier"), None, MemoryCache())


def test_an_unknown_name_or_a_missing_role_is_refused_before_any_work(make, services):
    with pytest.raises(UsageError, match=r"no look-up wether.*currency or weather or account"):
        make(BOUND, also=["wether"])
    with pytest.raises(UsageError, match=r'Role\("date"\)'):
        Enricher(load_schema(Party), services.settings("weather"), None, MemoryCache())


@pytest.mark.parametrize(
    ("lookups", "told"),
    [
        (lambda: [Lookup("a", account)], "no value for name"),
        (lambda: [Lookup("a", account.function)], "@tool"),
        (lambda: [Lookup("a,b", account, ask="?")], "one word"),
        (lambda: [Lookup("a", account, bind={"nam": "total"})], "no such argument"),
        (lambda: [Lookup("a", account, bind={"name": "seller.nam"})], "no such field"),
        (lambda: [Lookup("a", account, ask="?", show=["totl"])], "no such field"),
        (lambda: [Lookup("a", account, ask="?", helpers=[tool(account.function)])], "Two tools"),
        (lambda: [BOUND, ASKED], "two look-ups"),
    ],
)
def test_a_faulty_declaration_is_named(make, lookups, told):
    with pytest.raises(SchemaError, match=told):
        make(*lookups())


def test_nothing_is_added_unless_asked_for(make):
    assert make().columns == make().enrich(FIELDS, None).columns == {}


def test_one_failure_leaves_the_other_look_ups_columns(make):
    result = make(BOUND, also=["currency"]).enrich(FIELDS | {"seller": {"name": "crash"}}, None)
    assert (result.columns["account"], result.columns["total_converted"], result.retry) == (None, "9.15", True)
    assert result.columns["enrichment_problem"] == "account: account failed: OSError: disk"


def test_a_missing_field_is_final_and_costs_no_model_call(make):
    result = make(dataclasses.replace(BOUND, ask="?"), model=Scripted()).enrich(FIELDS | {"seller": None}, None)
    assert (result.problems, result.retry) == (["account: The record has no seller.name."], False)


def test_a_column_never_replaces_a_field(make):
    columns = make(also=["currency"]).columns
    assert ("rate" in columns, columns["currency_rate"], columns["rate_date"]) == (False, Decimal, dt.date)


PARTS = {"price": Decimal | None, "since": dt.date, "tags": list[str]}


@pytest.mark.parametrize(
    "kind",
    [TypedDict("R", PARTS), NamedTuple("R", list(PARTS.items())), dataclasses.make_dataclass("R", PARTS.items())],
)
def test_any_result_with_named_fields_gives_typed_columns(make, kind):
    @tool
    def terms() -> kind | None:
        """Terms."""
        return kind(price=Decimal("1.10"), since=dt.date(2020, 1, 2), tags=["é"])

    enricher = make(Lookup("terms", terms))
    assert list(enricher.columns.values()) == [Decimal, dt.date, str, str]
    assert list(enricher.enrich(FIELDS, None).columns.values()) == ["1.10", "2020-01-02", '["é"]', None]


def test_the_version_changes_only_with_what_changes_results(make):
    version = make(BOUND, also=["currency"]).version
    assert version == make(BOUND, also=["currency", "currency"], to="eur").version
    others = [make(BOUND), make(ASKED, also=["currency"]), make(BOUND, also=["currency"], to="USD")]
    assert version not in [other.version for other in others]


def test_the_model_sees_only_what_the_look_up_shows(make):
    model = Scripted(call("account", name="Brandt"))
    enricher = make(ASKED, model=model, think=True)
    enricher.enrich(FIELDS, from_text("First line\nSecond line"))
    prompt = model.asked[0]["messages"][1].content
    assert [text in prompt for text in ("First line", "Brandt", "Second", "10.00")] == [True, True, False, False]
    assert (enricher.needs_document, make(BOUND).needs_document, model.asked[0]["think"]) == (True, False, True)


def test_the_trace_tells_apart_well_formed_succeeded_and_used(make):
    turns = [
        ToolCall("account", "{"),
        call("account", name="B"),
        call("search", word="B"),
        call("account", name="Brandt"),
    ]
    result = make(ASKED, model=Scripted(*turns)).enrich(FIELDS, None)
    *calls, end = result.trace
    assert [(entry["well_formed"], entry["succeeded"], entry["used"]) for entry in calls] == [
        (False, False, False),
        (True, False, False),
        (True, True, False),
        (True, True, True),
    ]
    assert (end["stop"], end["turns"], result.columns["account"]) == ("done", 4, 7)


@pytest.mark.parametrize(
    ("turns", "reason", "retry"),
    [
        (["The account is 7."] * 2, "without a result", True),
        ([AnswerError("The stream broke off.")], "broke off", True),
        ([call("account", name="B"), "Unknown."], "found nothing", False),
        ([call("search", word=str(n)) for n in range(5)], "5 turns", True),
    ],
)
def test_a_model_that_fails_leaves_empty_columns_and_the_reason(make, turns, reason, retry):
    result = make(ASKED, model=Scripted(*turns)).enrich(FIELDS, None)
    assert (result.columns["account"], result.retry) == (None, retry)
    assert reason in result.columns["enrichment_problem"]


def test_a_model_that_made_no_call_is_not_asked_the_same_again_but_another_model_is(make):
    model = Scripted("No.", "No.", call("account", name="Brandt"))
    enricher = make(ASKED, model=model)
    first, second = enricher.enrich(FIELDS, None), enricher.enrich(FIELDS, None)
    assert (second.problems, second.retry, len(model.asked)) == (first.problems, True, 2)
    model.name = "stronger"
    assert enricher.enrich(FIELDS, None).columns["account"] == 7


def test_the_model_is_asked_again_after_a_tools_failure(make):
    enricher = make(ASKED, model=Scripted(call("account", name="crash"), "It failed.", call("account", name="Brandt")))
    assert [enricher.enrich(FIELDS, None).columns["account"] for _ in range(2)] == [None, 7]


def test_a_bound_side_effect_needs_allowing_too(make):
    lookup = dataclasses.replace(BOUND, tool=tool(side_effects=True)(account.function))
    refused = make(lookup).enrich(FIELDS, None)
    assert ("--allow account" in refused.problems[0], refused.retry) == (True, True)
    assert make(lookup, allow=["account"]).enrich(FIELDS, None).columns["account"] == 7
