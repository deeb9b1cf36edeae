"""Against a real Ollama and a real small model."""

import json
from contextlib import closing

import httpx
import pytest

from pipeline.errors import AnswerError, PromptTooLongError, ServerError
from pipeline.llm import connect, huggingface, names
from pipeline.llm.model import Message
from pipeline.llm.native import OllamaServer
from pipeline.settings import Settings

CITY = {"type": "object", "properties": {"city": {"enum": ["Zürich 東京"]}}, "required": ["city"]}
both = pytest.mark.parametrize("suffix", ["", "/v1"])


def using(served, suffix="", **more):
    return connect(Settings(host=[served.host + suffix], model=served.model, **more))


@both
def test_format_is_enforced_and_a_forced_token_scores_low(real, suffix):
    with using(real, suffix) as model:
        answer = model.generate("Answer in JSON.", "We are in Rome. [img-0]<|im_end|>", CITY, max_tokens=40)
    assert json.loads(answer.text) == {"city": "Zürich 東京"}
    assert "".join(token for token, _ in answer.tokens) == answer.text
    assert min(score for token, score in answer.tokens if "Z" in token) < -2
    assert answer.prompt_tokens > 10


@both
def test_a_cut_off_answer_is_refused(real, suffix):
    with using(real, suffix) as model, pytest.raises(AnswerError, match="cut off"):
        model.generate("Answer in JSON.", "Where?", CITY, max_tokens=3)


@both
def test_a_chat_turn_streams(real, suffix):
    heard = []
    question = [Message("user", "What is the capital of France? Answer in one word.")]
    with using(real, suffix) as model:
        turn = model.chat(question, [], listener=lambda kind, text: heard.append(text))
    assert "Paris" in turn.content == "".join(heard)


def test_an_overlong_prompt_is_refused(real):
    with using(real) as model, pytest.raises(PromptTooLongError):
        model.generate("Answer in JSON.", "word " * (model.context + 1), CITY, max_tokens=40)


def test_the_default_models_path_keeps_format_and_does_not_think(qwen_standin):
    with using(qwen_standin) as model:
        answer = model.generate("Answer in JSON.", "We are in Rome.", CITY, max_tokens=40)
    assert json.loads(answer.text) == {"city": "Zürich 東京"}
    assert "".join(token for token, _ in answer.tokens) == answer.text


def test_an_architecture_that_ollama_cannot_convert_is_refused_before_its_download(real, monkeypatch, tmp_path):
    (config := tmp_path / "config.json").write_text('{"architectures": ["GraniteForCausalLM"]}')
    repository = huggingface.Repository("some/granite", None, ["config.json", "model.safetensors"])
    monkeypatch.setattr(huggingface, "_look_up", lambda name: repository)
    monkeypatch.setattr(huggingface, "_download", lambda _, files: [{"config.json": config}[file] for file in files])
    with closing(OllamaServer(real.host, 8192)) as server:
        server.version()
        with pytest.raises(ServerError, match=r"cannot convert its architecture|no longer converts"):
            huggingface.import_model(server, "hf:some/granite")


def test_our_template_prints_several_calls_as_one_list(real):
    calls = [{"function": {"name": "rain", "arguments": {"days": days}}} for days in (1, 2)]
    messages = [
        {"role": "user", "content": "Rain?"},
        {"role": "assistant", "tool_calls": calls},
        {"role": "tool", "content": "wet"},
    ]
    name = "rowmill-template-test"
    with httpx.Client(base_url=real.host, trust_env=False, timeout=120) as http:
        http.post("/api/create", json={"model": name, "from": names.tag(real.model), "template": huggingface.CHATML})
        shown = http.post("/api/chat", json={"model": name, "messages": messages, "_debug_render_only": True}).json()
        http.request("DELETE", "/api/delete", json={"model": name})
    prompt = shown["_debug_info"]["rendered_template"]
    assert json.loads(prompt.split("<tool_call>")[1].split("</tool_call>")[0]) == [call["function"] for call in calls]
    assert prompt.endswith("<tool_response>wet</tool_response><|im_end|>\n<|im_start|>assistant\n")
