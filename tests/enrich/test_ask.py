"""`rowmill tools`, and the loop over both protocols."""

import json

import pytest
from typer.testing import CliRunner

from benchmarks import standin
from pipeline.cli import app
from pipeline.enrich import Enricher
from pipeline.enrich.tools import MemoryCache
from pipeline.llm import connect
from pipeline.read import from_text
from pipeline.schema import load_schema
from tests.support.services import Services
from tests.support.standin import Reply, StandIn

CONVERT = ("convert_currency", {"amount": 250, "currency": "USD", "day": "2024-03-08"})
WEATHER = ("get_weather", {"city_name": "Leipzig", "day": "2024-03-08"})
NOTIFY = '''
from pydantic import BaseModel
from pipeline import Lookup, tool
from typing import ClassVar

@tool(side_effects=True)
def notify(name: str) -> str:
    """Tell someone."""
    return "told " + name

class Note(BaseModel):
    name: str
    lookups: ClassVar = [Lookup("notice", notify, bind={"name": "name"})]
'''
both = pytest.mark.parametrize("path", ["", "/v1"])


@pytest.fixture(autouse=True)
def services(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "note.py").write_text(NOTIFY)
    with Services() as running:
        for name, url in running.urls.items():
            monkeypatch.setenv(f"ROWMILL_{name.upper()}", url)
        yield running


def ask(*replies, path="", options=()):
    """The last reply is given for ever."""
    replies = list(replies)
    models = {"standin": {"capabilities": ["completion", "tools", "thinking"]}}
    with StandIn(lambda request: replies.pop(0) if replies[1:] else replies[0], models=models) as server:
        arguments = [
            "tools",
            "ask",
            "What about Leipzig?",
            "--host",
            server.host + path,
            "--model",
            server.model,
            *options,
        ]
        return CliRunner().invoke(app, arguments), server.requests


def test_tools_are_listed_with_what_they_send_or_do():
    output = CliRunner().invoke(app, ["tools", "--schema", "note.py"]).output
    for text in (
        "convert_currency(amount, currency, day",
        "non-commercial",
        "notify(name)",
        "--enrich notice",
        "--allow",
    ):
        assert text in output


@both
def test_ask_shows_each_step_and_sends_results_after_the_assistants_turn(path):
    first = Reply(thinking="Two things.", calls=[CONVERT, WEATHER])
    result, requests = ask(first, "It rained.\x1b[2J", path=path, options=["--think"])
    places = [result.output.index(text) for text in ("Two things.", '"228.69"', '"rain"', "It rained.")]
    assert (result.exit_code, places, "\x1b" in result.output) == (0, sorted(places), False)
    turn, *results = requests[1]["messages"][2:]
    assert [message["tool_call_id"] for message in results] == [call["id"] for call in turn["tool_calls"]]
    assert json.loads(results[0]["content"])["total_converted"] == "228.69"
    if not path:
        assert ([message["tool_name"] for message in results], requests[0]["think"]) == ([CONVERT[0], WEATHER[0]], True)


@both
def test_a_stream_without_its_final_marker_runs_nothing(path, services, monkeypatch):
    name = "_openai" if path else "_native"
    protocol = getattr(standin, name)

    def cut(body, reply):
        frame, piece, ending = protocol(body, reply)
        return frame, piece, list(ending)[: -1 if reply.calls else None]

    monkeypatch.setattr(standin, name, cut)
    result, _ = ask(Reply(calls=[WEATHER]), path=path)
    assert (result.exit_code, services.requests, "no whole answer" in result.output) == (1, [], True)


def test_malformed_arguments_are_told_to_the_model_in_a_history_that_servers_accept():
    result, requests = ask(Reply(calls=[(CONVERT[0], '{"amount": 2')]), Reply(calls=[CONVERT]), "Done.", path="/v1")
    turn, told = requests[1]["messages"][2:]
    assert (turn["tool_calls"][0]["function"]["arguments"], "JSON" in told["content"]) == ("{}", True)
    assert result.exit_code == 0


def test_an_answer_that_no_tool_supports_is_flagged():
    result, _ = ask("About 230 euros.")
    assert (result.exit_code, "No tool gave a result" in result.output) == (1, True)


def test_only_the_named_tools_are_offered_and_run(services):
    _, requests = ask(Reply(calls=[WEATHER]), "Sorry.", options=["--tool", CONVERT[0]])
    assert ([tool["function"]["name"] for tool in requests[0]["tools"]], services.requests) == ([CONVERT[0]], [])
    result, requests = ask("", options=["--tool", "nothing"])
    assert (result.exit_code, "no tool nothing" in result.output, requests) == (2, True, [])


@pytest.mark.parametrize(("allow", "shown"), [([], "--allow notify"), (["--allow", "notify"], "told Ann")])
def test_without_a_terminal_a_side_effect_must_be_allowed(allow, shown):
    result, _ = ask(Reply(calls=[("notify", {"name": "Ann"})]), "Done.", options=["--schema", "note.py", *allow])
    assert shown in result.output


@both
def test_with_a_real_model_columns_come_only_from_a_tools_result(real, services, path, monkeypatch):
    """So small a model may call the tool or not. The server must take the request, and nothing may be made up."""
    monkeypatch.setattr("pipeline.llm.connection.CHAT_TOKENS", 40)  # Enough for a call. It may ramble instead.
    settings = services.settings("weather", host=[real.host + path], model=real.model)
    with connect(settings) as model:
        enricher = Enricher(load_schema("invoice"), settings, model, MemoryCache())
        result = enricher.enrich({"issue_date": "2024-03-08"}, from_text("04109 Leipzig"))
    *calls, end = result.trace
    used = any(call["used"] for call in calls)
    assert end["stop"] != "broken_answer" or "cut off" in end["reason"]
    assert (result.columns["weather"], bool(result.problems)) == (("rain", False) if used else (None, True))
