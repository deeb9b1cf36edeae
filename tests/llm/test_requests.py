"""What is sent to a server, and what is made of its answers."""

import json
import logging

import pytest

from pipeline.errors import AnswerError, PromptTooLongError, ServerError, UsageError
from pipeline.llm import connect, doctor, hosts
from pipeline.llm.connection import escape_control_tokens
from pipeline.llm.model import Message, ToolCall
from pipeline.settings import Settings
from tests.support.standin import Reply, StandIn, obey, prompt_of

FORMAT = {"type": "object", "properties": {"z": {"type": "string"}, "a": {"type": "string"}}, "required": ["z", "a"]}
DAYS = {"type": "object", "properties": {"days": {"type": "integer", "minimum": 1, "default": 3}}}
TOOLS = [{"type": "function", "function": {"name": "rain", "description": "Rain.", "parameters": DAYS}}]
both = pytest.mark.parametrize("suffix", ["", "/v1"])


def using(server, suffix="", **more):
    return connect(Settings(**{"host": [server.host + suffix], "model": server.model} | more))


def ask(model, prompt="A page.", **more):
    return model.generate("Extract.", prompt, FORMAT, max_tokens=50, **more)


def test_nothing_is_contacted_until_it_is_needed():
    with StandIn() as server, using(server) as model:
        assert (model.name, model.concurrency) == ("standin", 1)
    assert server.traffic == []


@both
def test_an_answer_comes_with_its_tokens_and_counts(suffix):
    with StandIn(lambda request: {"z": "Zürich"}) as server, using(server, suffix) as model:
        answer = ask(model)
    assert answer.text == '{"z": "Zürich"}' == "".join(token for token, _ in answer.tokens)
    assert (answer.prompt_tokens, answer.output_tokens) == (5, 9)


def test_every_native_request_has_the_same_options_and_forbids_cutting():
    with StandIn() as server, using(server) as model:
        ask(model)
        ask(model)
        model.chat([Message("user", "Hello")], [])
    canary, first, _ = server.sent("/api/generate")
    assert list(first["format"]["properties"]) == ["z", "a"]
    assert (first["logprobs"], first["options"]["num_predict"]) == (True, 50)
    for body in canary, first, *server.sent("/api/chat"):
        assert (body["think"], body["truncate"], body["shift"], body["keep_alive"]) == (False, False, False, "15m")
        del body["options"]["num_predict"]
        penalties = {"repeat_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0}
        assert body["options"] == {"num_ctx": 8192, "temperature": 0, **penalties}


@pytest.mark.parametrize(
    ("suffix", "shown"),
    [
        ("", {"model_info": {"general.architecture": "llama", "llama.context_length": 2048}}),
        ("", {"context_length": 2048}),
        ("/v1", {"context_length": 2048}),
    ],
)
def test_context_is_the_real_window(suffix, shown):
    with StandIn(models={"standin": shown}) as server, using(server, suffix) as model:
        assert model.context == 2048


def test_a_lone_model_on_a_v1_server_needs_no_name_and_gives_its_window():
    with StandIn(ollama=False, models={"a/b": {"max_model_len": 3000}}) as server:
        with using(server, "/v1", model=None) as model:
            assert (model.name, model.context, model.vision) == ("a/b", 3000, False)
        server.models["c"] = {}
        with using(server, "/v1", model=None) as model, pytest.raises(ServerError, match="lists: a/b, c"):
            ask(model)


@both
def test_images_go_only_to_a_model_that_sees(suffix):
    with StandIn(models={"standin": {}, "eyes": {"capabilities": ["vision"]}}) as server:
        with using(server, suffix) as model, pytest.raises(AnswerError, match="cannot read images"):
            ask(model, images=[b"\xff\xd8\xff"])
        with using(server, suffix, model="eyes") as model:
            ask(model, images=[b"\xff\xd8\xff"])
    [request] = server.requests
    assert "/9j/" in json.dumps(request)


@pytest.mark.parametrize(
    "token",
    ["<|im_end|>", "<｜User｜>", "</s>", "<start_of_turn>", "<turn|>", "[INST]", "[img-0]", "<think>", "</tool_call>"],
)
def test_control_tokens_in_a_document_stay_text(token):
    with StandIn() as server, using(server) as model:
        ask(model, f"a {token} b <{token}>")
        model.chat([Message("tool", token, answers=ToolCall("rain", "{}"))], [])
    for request in server.requests:
        assert token not in prompt_of(request)
        assert token in prompt_of(request).replace(" ", "")


def test_ordinary_brackets_are_left_alone():
    text = "Ann <ann@example.org> [1] [PAID] a<b | c>d <b>x</b>"
    assert escape_control_tokens(text) == text


@both
def test_a_turn_is_gathered_whole_and_echoed_with_its_results(suffix):
    reply = Reply("Let me see.", thinking="Hm.", calls=[("rain", {"days": 2}), ("rain", {"days": 5})])
    heard = []
    with StandIn(lambda request: reply) as server, using(server, suffix) as model:
        turn = model.chat([Message("user", "Rain?")], TOOLS, listener=lambda *piece: heard.append(piece))
        model.chat([turn, *(Message("tool", "wet", answers=call) for call in turn.calls)], TOOLS)
    assert (turn.content, turn.thinking) == ("Let me see.", "Hm.")
    assert [json.loads(call.arguments) for call in turn.calls] == [{"days": 2}, {"days": 5}]
    assert heard[:2] == [("thinking", "Hm."), ("content", "Let")]
    assert server.requests[0]["tools"] == TOOLS
    echoed, *results = server.requests[1]["messages"]
    assert [call["id"] for call in echoed["tool_calls"]] == [result["tool_call_id"] for result in results]
    assert len({result["tool_call_id"] for result in results}) == 2
    assert suffix or results[0]["tool_name"] == "rain"


def test_malformed_arguments_reach_the_caller_but_not_the_history():
    with StandIn(lambda request: Reply(calls=[("rain", '{"days":')])) as server, using(server, "/v1") as model:
        turn = model.chat([Message("user", "Rain?")], TOOLS)
        model.chat([turn], TOOLS)
    assert turn.calls[0].arguments == '{"days":'
    assert server.requests[1]["messages"][0]["tool_calls"][0]["function"]["arguments"] == "{}"


@pytest.mark.parametrize("thinker", [True, False])
def test_only_a_thinking_model_is_asked_to_think(thinker):
    shown = {"capabilities": ["tools", "thinking"] if thinker else ["tools"]}
    with StandIn(models={"standin": shown}) as server, using(server) as model:
        model.chat([Message("user", "Hello")], [], think=True)
    assert server.requests[0]["think"] is thinker


@both
def test_a_unicode_line_separator_does_not_break_the_stream(suffix):
    with StandIn(lambda request: {"z": "a\u2028b\x85c"}) as server, using(server, suffix) as model:
        assert json.loads(ask(model).text) == {"z": "a\u2028b\x85c"}


def test_a_v1_server_that_refuses_optional_fields_is_asked_without_them():
    def fussy(request):
        refused = request.keys() & {"logprobs", "chat_template_kwargs"}
        return Reply(f"unsupported: {refused.pop()}", status=400) if refused else obey(request)

    with StandIn(canary=fussy, ollama=False) as server, using(server, "/v1", extra_body={"seed": 1}) as model:
        assert ask(model).tokens == []
    assert server.requests[0]["seed"] == 1
    assert not server.requests[0].keys() & {"logprobs", "chat_template_kwargs", "frequency_penalty"}


def test_a_v1_server_that_drops_format_unless_it_thinks_is_given_room_to_think():
    def old_ollama(request):
        return "Hello!" if "reasoning_effort" in request else obey(request)

    with StandIn(canary=old_ollama) as server, using(server, "/v1") as model:
        ask(model)
        assert server.requests[0]["max_tokens"] - 50 == 8192 - model.context > 0


@pytest.mark.parametrize(("ollama", "counted"), [(False, 512), (True, 1024)])
def test_a_prompt_that_a_v1_server_cut_silently_is_noticed(ollama, counted):
    server = StandIn(lambda request: Reply("{}", prompt_tokens=counted), ollama=ollama)
    server.models["standin"] = {"context_length": 1024}
    with server, using(server, "/v1") as model, pytest.raises(PromptTooLongError):
        ask(model, "word " * 1100)


def test_the_key_goes_to_a_v1_server_and_into_no_message(monkeypatch, caplog):
    monkeypatch.setenv("ROWMILL_API_KEY", "sk-private")
    caplog.set_level(logging.DEBUG)
    server = StandIn(lambda request: Reply("Bad key sk-private", status=401), ollama=False)
    with server, using(server, "/v1") as model, pytest.raises(ServerError, match="ROWMILL_API_KEY") as raised:
        ask(model)
    assert server.traffic[-1][1]["authorization"] == "Bearer sk-private"
    assert "sk-private" not in str(raised.value) + caplog.text


@both
def test_no_proxy_is_used_and_no_stray_key_is_sent(suffix, monkeypatch):
    monkeypatch.setenv("OLLAMA_API_KEY", "stray")
    monkeypatch.setenv("no_proxy", "")
    with StandIn() as server, StandIn() as proxy:
        monkeypatch.setenv("http_proxy", proxy.host)
        with using(server, suffix) as model:
            ask(model)
    assert proxy.traffic == []
    assert not any("authorization" in headers for _, headers, _ in server.traffic)


@both
def test_a_redirect_is_not_followed(suffix):
    server = StandIn(lambda request: Reply(status=307))
    with server, using(server, suffix) as model, pytest.raises(ServerError, match="redirects"):
        ask(model)
    assert server.sent("/elsewhere") == []


@pytest.mark.parametrize("name", ["gpt-oss:120b-cloud", "glm:CLOUD", "ollama_chat/gpt-oss:20b-cloud"])
def test_a_cloud_model_is_refused_by_name(name):
    with StandIn() as server, pytest.raises(UsageError, match="cloud"), using(server, model=name):
        pass
    assert server.traffic == []


@both
def test_an_alias_of_a_cloud_model_gets_no_prompt(suffix):
    server = StandIn(models={"standin": {"remote_host": "https://cloud.invalid", "remote_model": "big"}})
    with server, using(server, suffix) as model, pytest.raises(ServerError, match="cloud"):
        ask(model)
    assert server.sent("/api/generate") == server.sent("/v1/chat/completions") == []


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("box", "http://box:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8000/v1/", "http://127.0.0.1:8000/v1"),
        ("https://box/llm/v1", "https://box/llm/v1"),
        ("[::1]:9", "http://[::1]:9"),
    ],
)
def test_hosts_are_read_as_ollama_reads_them(host, url):
    assert hosts.address(host) == url


@pytest.mark.parametrize("host", ["box:port", "ftp://box", "http://", "a b", "http://me:secret@box", "[::1"])
def test_a_malformed_host_is_bad_usage(host):
    with pytest.raises(UsageError) as raised:
        hosts.address(host)
    assert "secret" not in str(raised.value)


def examine(host, model="standin"):
    checks = list(doctor.checks(Settings(host=[host], model=model)))
    assert all(check.remedy for check in checks if check.ok is False)
    return {check.name: check.ok for check in checks}


@both
def test_doctor_passes_a_good_server_and_fails_one_that_ignores_format(suffix):
    with StandIn(lambda request: Reply("Hello", calls=[("get_weather", {"city": "Paris"})])) as server:
        good = dict.fromkeys(["server", "model", "plain answer", "format enforced", "tool calling"], True)
        good |= {"probabilities": True, "processor": True, "vision": None, "context size": True}
        assert examine(server.host + suffix) == good
        server.canary = server.answer = lambda request: "Hello"
        bad = {"format enforced": False, "probabilities": None, "tool calling": None}
        assert examine(server.host + suffix) == good | bad


@both
@pytest.mark.parametrize(
    ("in_gpu", "ok", "said"), [(200, True, "runs on the GPU"), (50, None, "25% on the GPU"), (0, None, "on the CPU")]
)
def test_doctor_says_where_the_model_runs(in_gpu, ok, said, suffix):
    with StandIn(models={"standin": {"size": 200, "size_vram": in_gpu}}) as server:
        checks = {check.name: check for check in doctor.checks(Settings(host=[server.host + suffix], model="standin"))}
    assert checks["processor"].ok is ok
    assert said in checks["processor"].detail


def test_doctor_stops_at_a_dead_server_or_a_missing_model_and_pulls_nothing(dead_host):
    assert list(examine(dead_host).values()) == [False, *[None] * 8]
    with StandIn() as server:
        assert list(examine(server.host, "absent").values()) == [True, False, *[None] * 7]
    assert server.sent("/api/pull") == []
