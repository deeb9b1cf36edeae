"""Tools made from functions, single calls, and the loop."""

import datetime as dt
import enum
import json
import threading
from decimal import Decimal
from types import SimpleNamespace
from typing import Annotated, Literal

import pytest
from pydantic import Field

from pipeline.enrich import UnavailableError, loop, tool
from pipeline.enrich.calls import MAX_TEXT, Toolbox
from pipeline.enrich.loop import Loop, LoopLimits
from pipeline.enrich.tools import MemoryCache
from pipeline.errors import AnswerError, SchemaError, ServerError
from pipeline.llm.model import ToolCall
from tests.support.services import Scripted, call

ran = []


@pytest.fixture(autouse=True)
def nothing_ran():
    ran.clear()


@tool
def double(n: Annotated[int, Field(ge=0, le=99)]) -> int:
    """Double a number."""
    ran.append(n)
    return 2 * n


@tool
def book(amount: Decimal, day: dt.date, note: str = "") -> Decimal:
    """Say an amount back."""
    ran.append(amount)
    return amount


@tool
def broken(how: str) -> int:
    """Fail."""
    if how == "type":
        return "many"
    raise {"raise": KeyError("gone"), "exit": SystemExit(1), "down": UnavailableError("It is down.")}[how]


@tool(side_effects=True)
def send(to: str) -> str:
    """Send a mail."""
    ran.append(to)
    if to == "nowhere":
        raise OSError("cut off")
    return "sent"


def converse(*turns, tools=(double, book, broken), goal="double", **options):
    model = Scripted(*turns)
    return Loop(model, Toolbox(tools, MemoryCache()), goal, **options).run("system", "question"), model


def test_the_schema_keeps_enums_ranges_defaults_and_item_types():
    class Unit(enum.Enum):
        KG = "kg"
        LB = "lb"

    @tool
    def weigh(
        price: Decimal,
        title: list[Unit],
        mode: Literal["net", "gross"] | None = None,
        count: Annotated[int, Field(ge=1, le=9, description="How many")] = 3,
    ) -> str:
        """Weigh things."""

    function = weigh.schema()["function"]
    assert (function["name"], function["description"]) == ("weigh", "Weigh things.")
    assert function["parameters"]["required"] == ["price", "title"]
    properties = function["parameters"]["properties"]
    assert properties["price"] == {"type": "number"}
    assert properties["title"] == {"type": "array", "items": {"type": "string", "enum": ["kg", "lb"]}}
    assert (properties["mode"]["type"], properties["mode"]["enum"]) == ("string", ["net", "gross"])
    described = "How many (minimum: 1, maximum: 9, default: 3)"
    assert properties["count"] == {
        "type": "integer",
        "minimum": 1,
        "maximum": 9,
        "default": 3,
        "description": described,
    }


def test_a_tool_is_still_a_function():
    assert double(4) == 8


def test_a_function_that_cannot_be_a_tool_is_refused_with_the_reason():
    def untyped(n) -> int:
        """Doc."""

    def silent(n: int) -> int: ...

    async def awaited(n: int) -> int:
        """Doc."""

    def odd(n: threading.Thread) -> int:
        """Doc."""

    for function, reason in [(untyped, "a type for n"), (silent, "docstring"), (awaited, "async"), (odd, "JSON")]:
        with pytest.raises(SchemaError, match=reason):
            tool(function)


def test_no_turn_is_spent_after_the_result():
    outcome, model = converse(call("double", n=4), think=True)
    assert (outcome.stop, outcome.steps[0].result, outcome.steps[0].used) == ("done", 8, True)
    assert [asked["think"] for asked in model.asked] == [True]


@pytest.mark.parametrize(
    ("bad", "fault", "well_formed", "told"),
    [
        (ToolCall("double", '{"n": 4'), "bad_json", False, "JSON"),
        (ToolCall("double", "[4]"), "bad_json", False, "JSON"),
        (ToolCall("double", '{"n": NaN}'), "bad_json", False, "JSON"),
        (call("double", n=100), "bad_arguments", False, "99"),
        (call("double"), "bad_arguments", False, "n: Field required"),
        (call("double", n=1, m=2), "bad_arguments", False, "m: Extra"),
        (call("triple", n=1), "unknown_tool", False, "Use double"),
        (call("broken", how="raise"), "exception", True, "KeyError"),
        (call("broken", how="exit"), "exception", True, "SystemExit"),
        (call("broken", how="type"), "exception", True, "integer"),
    ],
)
def test_a_failed_call_goes_back_to_the_model_as_data(bad, fault, well_formed, told):
    outcome, model = converse(bad, call("double", n=4))
    assert (outcome.steps[0].fault, outcome.steps[0].well_formed, outcome.stop, ran) == (
        fault,
        well_formed,
        "done",
        [4],
    )
    *_, turn, result = model.asked[1]["messages"]
    assert told in json.loads(result.content)["error"]
    assert turn.calls == (result.answers,) == (bad,)


def test_a_hung_tool_is_given_up():
    release = threading.Event()

    @tool(timeout=0.01)
    def hang() -> bool:
        """Wait."""
        return release.wait()

    outcome, model = converse(call("hang"), call("double", n=1), tools=(hang, double))
    release.set()
    assert ([step.fault for step in outcome.steps], outcome.stop) == (["timeout", None], "done")
    assert "no answer in 0.01 s" in model.asked[1]["messages"][-1].content


def test_results_follow_the_assistants_turn_each_with_its_call():
    calls = [ToolCall("double", '{"n": 1}', "a"), ToolCall("double", '{"n": 2}', "b")]
    outcome, model = converse(calls, call("double", n=3), "Done.", goal=None)
    turn, *results = model.asked[1]["messages"][2:]
    assert (turn.role, list(turn.calls)) == ("assistant", calls)
    assert [(m.role, m.answers.id, m.content) for m in results] == [("tool", "a", "2"), ("tool", "b", "4")]
    assert (outcome.stop, outcome.turns, ran) == ("answered", 3, [1, 2, 3])


def test_a_long_result_is_cut_for_the_model_only():
    @tool
    def essay() -> str:
        """Write a lot."""
        return '"' * 50_000

    outcome, model = converse(call("essay"), "Done.", tools=[essay], goal=None)
    sent = model.asked[1]["messages"][-1].content
    assert len(sent) < MAX_TEXT + 50
    assert "cut_short" in json.loads(sent)
    assert len(outcome.steps[0].result) == 50_000


def test_five_turns_are_the_limit():
    outcome, model = converse(*(call("double", n=100 + n) for n in range(9)))
    assert (outcome.stop, len(model.asked)) == ("turn_limit", 5)


def test_too_many_calls_in_a_turn_run_nothing():
    outcome, _ = converse([call("double", n=n) for n in range(9)])
    assert (outcome.stop, ran) == ("call_limit", [])


def test_a_repeated_call_runs_once_and_then_ends_the_loop():
    spellings = ['{"amount": 1, "day": "2024-01-02"}', '{"day":"2024-01-02","amount":1}'] * 2
    outcome, model = converse(*(ToolCall("book", text) for text in spellings))
    assert (outcome.stop, ran, len(model.asked)) == ("repeat_limit", [1], 3)


def test_a_model_that_repeats_a_good_call_is_left_to_answer_without_tools():
    outcome, model = converse(call("double", n=1), call("double", n=1), "It is 2.", goal=None)
    assert (outcome.stop, [bool(asked["tools"]) for asked in model.asked]) == ("answered", [True, True, False])


@pytest.mark.parametrize("turn", ["Still streaming", call("double", n=1)])
def test_the_time_limit_cuts_a_stream_and_runs_nothing_more(turn, monkeypatch):
    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=iter([0, 1, 11]).__next__))
    outcome, _ = converse(turn, limits=LoopLimits(seconds=10))
    assert (outcome.stop, ran) == ("time_limit", [])


def test_an_answer_without_a_call_gets_one_reminder_and_is_never_used():
    assert converse("It is 8.", call("double", n=4))[0].stop == "done"
    outcome, _ = converse("It is 8.", "It is 8, really.")
    assert (outcome.stop, outcome.steps) == ("no_call", [])


def test_of_two_different_results_neither_is_used_until_the_model_chooses():
    both = [call("double", n=1), call("double", n=2)]
    outcome, _ = converse(both, call("double", n=2))
    assert ([step.result for step in outcome.steps if step.used], ran) == ([4], [1, 2])
    outcome, _ = converse(both, both)
    assert (outcome.stop, any(step.used for step in outcome.steps)) == ("ambiguous", False)


def test_a_broken_answer_ends_the_loop_and_a_lost_server_ends_the_run():
    assert converse(AnswerError("cut"))[0].stop == "broken_answer"
    with pytest.raises(ServerError):
        converse(ServerError("gone"))


def test_an_outage_does_not_invite_the_model_to_try_other_arguments():
    outcome, model = converse(call("broken", how="down"), goal="broken")
    assert (outcome.stop, outcome.reason, len(model.asked)) == ("halted", "It is down.", 1)


BOUND = {"amount": "1491.67", "day": "2024-03-08"}


def test_bound_arguments_are_hidden_from_the_model_and_filled_in():
    outcome, model = converse(call("book"), tools=[book], goal="book", bound=BOUND)
    assert list(model.asked[0]["tools"][0]["function"]["parameters"]["properties"]) == ["note"]
    assert outcome.steps[0].result == "1491.67"


@pytest.mark.parametrize("wrong", [{"amount": 1419.67}, {"day": "2024-08-03"}])
def test_a_wrong_amount_or_day_gets_an_error_and_an_equal_one_passes(wrong):
    outcome, _ = converse(call("book", **wrong), call("book", amount=1491.670), goal="book", bound=BOUND)
    assert ([step.fault for step in outcome.steps], ran) == (["wrong_field", None], [Decimal("1491.67")])


def test_numbers_never_pass_through_a_float():
    converse(ToolCall("book", '{"amount": 12345678901234567.89, "day": "2024-01-02"}'), goal="book")
    assert ran == [Decimal("12345678901234567.89")]


@pytest.mark.parametrize(
    ("terms", "sent"),
    [
        ({}, False),
        ({"allow": ["other"]}, False),
        ({"allow": ["send"]}, True),
        ({"confirm": lambda question: False}, False),
        ({"confirm": lambda question: '"to":"ann"' in question}, True),
    ],
)
def test_a_side_effect_needs_consent_or_its_name_allowed(terms, sent):
    step = Toolbox([send], MemoryCache(), **terms).run(call("send", to="ann"), {}, None)
    assert (step.fault, ran) == ((None, ["ann"]) if sent else ("refused", []))


def test_a_side_effect_is_not_repeated_even_after_a_failure_unless_a_person_says_so():
    cache = MemoryCache()
    steps = [
        Toolbox([send], cache, ["send"]).run(call("send", to=to), {}, None) for to in ["ann", "ann"] + ["nowhere"] * 2
    ]
    assert ([step.fault for step in steps], ran) == ([None, None, "exception", "refused"], ["ann", "nowhere"])
    Toolbox([send], cache, confirm=lambda question: "may have" in question).run(call("send", to="nowhere"), {}, None)
    assert len(ran) == 3


def test_a_cached_tool_runs_once_for_the_same_arguments():
    cached, cache = tool(cache=True)(double.function), MemoryCache()
    steps = [Toolbox([cached], cache).run(call("double", n=n), {}, None) for n in (1, 1, 2)]
    assert ([(step.result, step.cached) for step in steps], ran) == ([(2, False), (2, True), (4, False)], [1, 2])
