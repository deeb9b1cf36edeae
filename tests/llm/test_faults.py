"""Servers that fail, and several servers at once."""

import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from pipeline.errors import AnswerError, PromptTooLongError, ServerError
from pipeline.llm import connect, exchange, pool
from pipeline.llm.model import Message
from pipeline.settings import Settings
from tests.support.standin import Reply, StandIn

both = pytest.mark.parametrize("suffix", ["", "/v1"])


def using(*servers, suffix=""):
    return connect(Settings(host=[server.host + suffix for server in servers], model="standin"))


def ask(model, prompt="A page."):
    return model.generate("Extract.", prompt, {"type": "object"}, max_tokens=20).text


def ask_many(model, count):
    with ThreadPoolExecutor(8) as threads:
        return list(threads.map(lambda number: ask(model, f"Page {number}"), range(count)))


def in_turn(*replies):
    """These replies, and good ones after them."""
    left = iter(replies)
    return lambda request: next(left, "{}")


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(exchange, "BASE_SECONDS", 0.4)
    monkeypatch.setattr(exchange, "MARGIN", 0)


@both
@pytest.mark.parametrize(
    "reply",
    [
        *(Reply("{}", fault=fault) for fault in ["hang", "loop", "drip", "unfinished", "error", "garbage", "reset"]),
        Reply("{}", finish="length"),
        Reply('{"a": {}\n\n', finish="length"),
        Reply('{"cut": "but called whole'),
        Reply("Prose, in spite of the format."),
        Reply("token repeat limit reached", status=500),
        Reply("the runner crashed", status=500),
    ],
    ids=lambda reply: reply.fault or reply.content,
)
def test_a_bad_answer_from_a_live_server_blames_the_request(reply, suffix, impatient):
    with StandIn(in_turn(reply)) as server, using(server, suffix=suffix) as model:
        with pytest.raises(AnswerError):
            ask(model)
        assert len(server.requests) == 1
        assert ask(model) == "{}"


def test_a_whole_answer_is_kept_when_only_the_blanks_after_it_were_cut():
    with StandIn(lambda request: Reply("{}\n\n", finish="length")) as server, using(server) as model:
        assert ask(model).strip() == "{}"


def test_a_server_that_refuses_the_model_says_so_in_its_own_words():
    server = StandIn(canary=lambda request: Reply("Invalid model name", status=400), ollama=False)
    with server, using(server, suffix="/v1") as model, pytest.raises(ServerError, match=r"Invalid model.*standin"):
        ask(model)


@both
def test_a_broken_stream_gives_no_turn(suffix):
    server = StandIn(lambda request: Reply("Calling", fault="unfinished"))
    with server, using(server, suffix=suffix) as model, pytest.raises(AnswerError):
        model.chat([Message("user", "Hello")], [])


@both
@pytest.mark.parametrize(
    "said", ["the input length exceeds the context length", "exceed_context_size_error", "maximum context length is 9"]
)
def test_a_prompt_that_does_not_fit_is_told_apart(said, suffix):
    server = StandIn(lambda request: Reply(said, status=400))
    with server, using(server, suffix=suffix) as model, pytest.raises(PromptTooLongError):
        ask(model)


@pytest.mark.parametrize(
    "said", ["invalid JSON schema in format", "failed to load model vocabulary required for format"]
)
def test_a_bad_grammar_is_sent_once(said):
    with StandIn(lambda request: Reply(said, status=500)) as server, using(server) as model:
        for _ in range(2):
            with pytest.raises(AnswerError, match="cannot enforce this schema"):
                ask(model)
    assert len(server.requests) == 1


@both
@pytest.mark.parametrize("answer", ["Hello!", {"greeting": "Hello"}])
def test_a_server_that_ignores_format_gets_no_document(answer, suffix):
    server = StandIn(canary=lambda request: answer)
    with server, using(server, suffix=suffix) as model, pytest.raises(ServerError, match="enforce `format`"):
        ask(model)
    assert server.requests == []


@both
def test_a_busy_server_is_waited_for(suffix):
    with StandIn(in_turn(*[Reply("busy", status=503)] * 3)) as server, using(server, suffix=suffix) as model:
        assert ask(model) == "{}"


def test_a_server_that_stays_busy_is_given_up():
    server = StandIn(lambda request: Reply("busy", status=503))
    with server, using(server) as model, pytest.raises(ServerError, match="503"):
        ask(model)
    assert len(server.requests) == pool.ATTEMPTS


@both
def test_a_server_that_dies_blames_no_request_and_is_used_when_it_returns(suffix):
    with StandIn(in_turn(Reply("{", fault="die"))) as server, using(server, suffix=suffix) as model:
        with pytest.raises(ServerError, match=f"{server.host}{suffix} cannot be reached"):
            ask(model)
        server.start()
        assert ask(model) == "{}"


def test_a_server_that_hangs_altogether_blames_no_request(impatient):
    with StandIn() as server, using(server) as model:
        ask(model)
        server.answer = server.canary = lambda request: Reply(fault="hang")
        with pytest.raises(ServerError, match="in time"):
            ask(model)
    assert len(server.requests) == 2


@pytest.mark.parametrize("crashes", [1, 2])
def test_a_request_is_blamed_only_when_it_brings_the_server_down_twice(crashes):
    def answer(request):
        if len(server.requests) > crashes:
            return "{}"
        working = server.canary
        restarting = iter([Reply("starting", status=503)])
        server.canary = lambda request: next(restarting, None) or working(request)
        return Reply(fault="reset")

    with StandIn(answer) as server, using(server) as model:
        if crashes == 2:
            with pytest.raises(AnswerError, match="twice"):
                ask(model)
        assert ask(model) == "{}"


def test_a_slow_server_gets_time_in_step_with_the_prompt(monkeypatch):
    monkeypatch.setattr(exchange, "BASE_SECONDS", 0.3)

    def slow(request):
        time.sleep(0.1 if len(server.requests) == 1 else 0.9)
        return "{}"

    with StandIn(slow) as server, using(server) as model:
        ask(model)
        assert ask(model, "word " * 2000) == "{}"


@both
def test_closing_ends_a_request_that_is_waiting_for_its_server(suffix):
    asked = threading.Event()
    server = StandIn(lambda request: asked.set() or Reply(fault="hang"))
    with ThreadPoolExecutor(1) as threads, server:
        with using(server, suffix=suffix) as model:
            future = threads.submit(ask, model)
            asked.wait(10)
        with pytest.raises(ServerError, match="closed"):
            future.result(10)


def test_several_servers_work_at_the_same_time():
    together = threading.Barrier(3, timeout=10)
    with ExitStack() as stack:
        servers = [stack.enter_context(StandIn(lambda request: {"at": together.wait()}, slots=1)) for _ in range(3)]
        with using(*servers) as model:
            while len(model._open().servers()) < 3:
                time.sleep(0.01)
            with ThreadPoolExecutor(3) as threads:
                list(threads.map(lambda _: ask(model), range(3)))
    assert [len(server.requests) for server in servers] == [1, 1, 1]


def test_a_server_with_more_slots_gets_more_of_the_work():
    with StandIn(slots=1, delay=0.1) as narrow, StandIn(slots=4, delay=0.1) as wide, using(narrow, wide) as model:
        ask_many(model, 200)  # A pause can spoil a trial, and the next one is 16 requests later.
    assert len(wide.requests) > 2 * len(narrow.requests) > 0


def test_concurrency_grows_on_a_lone_server_that_serves_several_at_once(monkeypatch):
    monkeypatch.setattr(pool, "TRIAL_GAPS", (2, 4))
    with StandIn(slots=4, delay=0.1) as server, using(server) as model:
        assert model.concurrency == 1
        assert any(ask_many(model, 12) and model.concurrency >= 4 for _ in range(10))


def test_a_lone_server_gets_its_first_requests_one_by_one():
    with StandIn(delay=0.01) as server, using(server) as model:
        ask_many(model, 10)
        assert model.concurrency == 1


def test_a_server_that_turns_away_a_second_request_is_full_and_not_dead(monkeypatch):
    monkeypatch.setattr(pool, "TRIAL_GAPS", (0, 256))
    monkeypatch.setattr(pool, "ATTEMPTS", 1)
    working, turned_away = threading.Lock(), threading.Event()

    def answer(request):
        if not working.acquire(blocking=False):
            turned_away.set()
            return Reply("full", status=503)
        turned_away.wait(10)
        time.sleep(0.2)
        working.release()
        return "{}"

    with StandIn(answer) as server, using(server) as model:
        assert ask_many(model, 2) == ["{}"] * 2
    assert len(server.requests) == 3


def test_work_moves_from_a_server_that_dies_and_back_when_it_returns(monkeypatch, caplog):
    monkeypatch.setattr(pool, "RECHECK_SECONDS", 0.02)
    caplog.set_level(logging.INFO, "pipeline")
    with StandIn(in_turn(Reply(fault="die"))) as frail, StandIn(delay=0.02) as sound, using(frail, sound) as model:
        assert ask_many(model, 30) == ["{}"] * 30
        assert frail.stopped.is_set()
        assert "Going on without that server" in caplog.text
        frail.requests.clear()
        frail.start()
        ask_many(model, 60)
    assert frail.requests


def test_one_unfit_server_among_several_gets_no_document():
    with StandIn(canary=lambda request: "Hello") as unfit, StandIn(delay=0.01) as sound, using(unfit, sound) as model:
        ask_many(model, 10)
    assert (len(unfit.requests), len(sound.requests)) == (0, 10)
