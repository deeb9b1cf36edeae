"""The OpenAI protocol, as spoken by Ollama's /v1, llama.cpp's server, vLLM and LiteLLM."""

import base64
import logging
import re
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import Any

import httpx
import orjson

from pipeline.errors import ServerError
from pipeline.llm.model import Message, ToolCall
from pipeline.llm.native import OllamaServer
from pipeline.llm.server import CONNECT_SECONDS, Chunk, DirectTransport, Request, Server, arguments
from pipeline.settings import Settings

log = logging.getLogger(__name__)

_NO_THINKING: dict[str, Any] = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}
_PIECE = re.compile(r"[^\W\d]+|\d{1,3}|[^\w\s]+")  # Tokenizers seldom join two of these into one token.


class OpenAIServer(Server):
    def __init__(self, url: str, settings: Settings) -> None:
        self.url = url
        self.context = settings.context
        self.ollama: OllamaServer | None = None
        """The same server's own API, if it is an Ollama."""
        self._root = url.removesuffix("/v1")
        self._extra = settings.extra_body
        self._optional = {"logprobs": True, "stream_options": {"include_usage": True}} | _NO_THINKING
        self._canary_tokens = 0
        self._secret = settings.api_key.get_secret_value().strip() if settings.api_key else ""
        headers = {b"authorization": f"Bearer {self._secret}".encode()} if self._secret else {}
        self.http = httpx.Client(transport=DirectTransport(url), headers=headers, trust_env=False)

    def version(self) -> str:
        self.models()
        if "version" not in self._lookup_outside_v1("api/version"):
            return "An OpenAI-compatible server"
        if self.ollama is None:
            self.ollama = OllamaServer(self._root, self.context)
            self.ollama.http.headers.update(self.http.headers)
        return f"{self.ollama.version()}, through /v1"

    def models(self) -> dict[str, dict[str, Any]]:
        return {entry["id"]: entry for entry in (self.lookup(f"{self.url}/models") or {}).get("data") or ()}

    def select(self, model: str) -> None:
        self.model = model
        if self.ollama:
            self.ollama.select(model)
            self.capabilities = self.ollama.capabilities
            return
        properties = self._lookup_outside_v1("props")  # llama.cpp has these; vLLM has max_model_len.
        window = (properties.get("default_generation_settings") or {}).get("n_ctx")
        self.context = window or self.models().get(model, {}).get("max_model_len") or self.context
        if (properties.get("modalities") or {}).get("vision"):
            self.capabilities = frozenset({"completion", "tools", "vision"})

    def loaded(self, canary: Chunk) -> None:
        self._canary_tokens = canary.prompt_tokens
        if self.ollama:
            self.context = self.ollama.window() or self.ollama.context

    def drop_optional(self, complaint: str) -> bool:
        named = [name for name in self._optional if name in complaint]
        dropped = named or [name for name in self._optional if name in _NO_THINKING]
        self._optional = {name: value for name, value in self._optional.items() if name not in dropped}
        if not self._optional.keys() >= _NO_THINKING.keys():
            self.thinking_tokens = self.context // 4
        if dropped:
            log.info("Asking %s again without %s.", self.url, " and ".join(dropped))
        return bool(dropped)

    def close(self) -> None:
        super().close()
        if self.ollama:
            self.ollama.close()

    def stream(self, request: Request, seconds: float) -> Generator[Chunk, None, None]:
        timeout = httpx.Timeout(seconds, connect=CONNECT_SECONDS)
        url, body = f"{self.url}/chat/completions", self._body(request)
        with self.translated(), self.http.stream("POST", url, json=body, timeout=timeout) as response:
            if not response.is_success:
                raise self.failure(response.status_code, response.read().decode(errors="replace"))
            for chunk in self._chunks(response):
                if chunk.finish and self._was_cut(request, chunk):
                    raise self.too_long()
                yield chunk

    def _body(self, request: Request) -> dict[str, Any]:
        messages = [_message(message) for message in request.messages]
        if request.images:
            messages[-1]["content"] = [*map(_image, request.images), {"type": "text", "text": messages[-1]["content"]}]
        # No penalties: LiteLLM would turn a frequency_penalty of 0 into a repeat_penalty of 0.
        body = self._optional | {"temperature": 0, "max_tokens": request.max_tokens + self.thinking_tokens}
        if request.think:
            body = {name: value for name, value in body.items() if name not in _NO_THINKING}
        if request.format is None:
            body.pop("logprobs", None)
        else:
            schema = {"name": "answer", "schema": request.format}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if request.tools:
            body["tools"] = list(request.tools)
        return body | self._extra | {"model": self.model, "messages": messages, "stream": True}

    def _chunks(self, response: httpx.Response) -> Iterator[Chunk]:
        last = Chunk()
        calls: list[dict[str, Any]] = []
        reason = None
        for data in _events(response):
            if data == b"[DONE]":
                last.finish = "stop" if reason == "tool_calls" else reason
                last.calls = [ToolCall(call["name"], call["arguments"] or "{}", call["id"]) for call in calls]
                yield last
                return
            event = orjson.loads(data or b"{}")
            if event.get("error"):
                raise self.failure(-1, str(event["error"]))
            if usage := event.get("usage"):
                last.prompt_tokens = usage.get("prompt_tokens") or 0
                last.output_tokens = usage.get("completion_tokens") or 0
            choice = (event.get("choices") or [{}])[0]
            reason = choice.get("finish_reason") or reason
            yield _piece(choice, calls)

    def _was_cut(self, request: Request, last: Chunk) -> bool:
        """This protocol cannot forbid the cutting of a prompt, so the token counts must show it."""
        if self.ollama and last.prompt_tokens + last.output_tokens > self.context:
            return True
        if last.prompt_tokens in (0, self._canary_tokens) or not self._canary_tokens:
            return False  # This server does not count.
        return last.prompt_tokens < 0.8 * sum(len(_PIECE.findall(message.content)) for message in request.messages)

    def _lookup_outside_v1(self, path: str) -> dict[str, Any]:
        """What the server says outside /v1, where a gateway may allow nothing."""
        with suppress(ServerError):
            return self.lookup(f"{self._root}/{path}") or {}
        return {}


def _events(response: httpx.Response) -> Iterator[bytes]:
    """Each event's data; empty for a comment. httpx's `iter_lines` would also split a string at U+2028."""
    rest = b""
    for block in response.iter_bytes():
        *lines, rest = (rest + block).split(b"\n")
        yield from (line[5:].strip() if line.startswith(b"data:") else b"" for line in lines if line.strip())
    yield rest.removeprefix(b"data:").strip()


def _piece(choice: dict[str, Any], calls: list[dict[str, Any]]) -> Chunk:
    """An event's text and scores. Its fragments of tool calls are added to `calls`."""
    delta = choice.get("delta") or {}
    for fragment in delta.get("tool_calls") or ():
        _join(calls, fragment)
    scored = (choice.get("logprobs") or {}).get("content") or ()
    return Chunk(
        content=delta.get("content") or "",
        thinking=delta.get("reasoning") or delta.get("reasoning_content") or "",
        tokens=[(entry["token"], float(entry["logprob"])) for entry in scored],
    )


def _join(calls: list[dict[str, Any]], fragment: dict[str, Any]) -> None:
    """Add a fragment to the call with its index. Some servers give every call index 0, so a new id starts a call."""
    index, ident = fragment.get("index"), fragment.get("id") or ""
    call = next((call for call in reversed(calls) if call["index"] == index and ident in ("", call["id"])), None)
    if call is None:
        calls.append(call := {"index": index, "id": ident, "name": "", "arguments": ""})
    function = fragment.get("function") or {}
    text = function.get("arguments") or ""
    call["name"] = function.get("name") or call["name"]
    call["arguments"] += text if isinstance(text, str) else orjson.dumps(text).decode()


def _message(message: Message) -> dict[str, Any]:
    wire: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.calls:
        wire["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": orjson.dumps(arguments(call)).decode()},
            }
            for call in message.calls
        ]
    if message.answers:
        wire["tool_call_id"] = message.answers.id
    return wire


def _image(data: bytes) -> dict[str, Any]:
    kind = "png" if data.startswith(b"\x89PNG") else "jpeg"
    return {"type": "image_url", "image_url": {"url": f"data:image/{kind};base64,{base64.b64encode(data).decode()}"}}
