"""Ollama's own API, through the ollama package."""

import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import httpx
import ollama
import orjson

from pipeline.errors import ServerError
from pipeline.llm.model import Message, ToolCall
from pipeline.llm.server import CONNECT_SECONDS, Chunk, DirectTransport, Request, Server, arguments

KEEP_ALIVE = "15m"
DRAFTS_FROM = "0.30.0"
"""From this version a model may ask for speculative decoding, which leaves most tokens without a score."""

_extras: ContextVar[tuple[dict[str, Any], float]] = ContextVar("extras")


@contextmanager
def request_extras(fields: dict[str, Any], seconds: float) -> Iterator[None]:
    """Give this thread's requests the fields and the time limit that the ollama package has no argument for."""
    token = _extras.set((fields, seconds))
    try:
        yield
    finally:
        _extras.reset(token)


class _Escaped(httpx.SyncByteStream):
    """Ollama leaves U+0085 in its JSON as it is, and the package would take that for the end of a line."""

    def __init__(self, inner: Any) -> None:
        self._inner = inner

    def __iter__(self) -> Iterator[bytes]:
        return (block.replace(b"\xc2\x85", b"\\u0085") for block in self._inner)

    def close(self) -> None:
        self._inner.close()


class _Transport(httpx.BaseTransport):
    def __init__(self, inner: httpx.BaseTransport) -> None:
        self._inner = inner

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        fields, seconds = _extras.get()
        request.headers.pop("authorization", None)  # The package sends OLLAMA_API_KEY to any host.
        request.headers["accept-encoding"] = "identity"
        if fields:
            del request.headers["content-length"]
            body = orjson.dumps(orjson.loads(request.read()) | fields)
            request = httpx.Request(request.method, request.url, headers=request.headers, content=body)
        request.extensions["timeout"] = httpx.Timeout(seconds, connect=CONNECT_SECONDS).as_dict()
        response = self._inner.handle_request(request)
        response.stream = _Escaped(response.stream)
        return response


class OllamaServer(Server):
    def __init__(self, url: str, context: int) -> None:
        self.url = url
        self.context = self._num_ctx = context
        self.release = ""
        """Its version number, once `version` has been called."""
        direct = DirectTransport(url)
        self.http = httpx.Client(transport=direct, trust_env=False)  # For the fields that the package drops.
        self.client = ollama.Client(url, transport=_Transport(direct), trust_env=False, follow_redirects=False)

    def version(self) -> str:
        found = self.lookup(f"{self.url}/api/version")
        if not found or "version" not in found:
            raise ServerError(f"{self.url} is not an Ollama server. If it speaks the OpenAI protocol, add /v1 to it.")
        self.release = str(found["version"])
        return f"Ollama {self.release}"

    def at_least(self, release: str) -> bool:
        """Whether it is this version or a later one. A build from source calls itself 0.0.0, and counts as new."""
        mine, other = ([int(number) for number in re.findall(r"\d+", each)[:3]] for each in (self.release, release))
        return mine >= other or not any(mine)

    def upgrade(self) -> bool:
        """Restart as a newer version. False if there is none, or if this server is not ours to change."""
        return False

    def show(self, model: str) -> dict[str, Any] | None:
        return self.lookup(f"{self.url}/api/show", {"model": model})

    def select(self, model: str) -> None:
        shown = self.show(model)
        if shown is None:
            raise ServerError(f"{self.url} has no model {model}. Fetch it with: ollama pull {model}")
        if self._entry("tags", model).get("remote_host") or shown.get("remote_host") or shown.get("remote_model"):
            raise ServerError(
                f"{model} at {self.url} is an alias of a cloud model, so documents would leave this machine. "
                "Name a local model with --model."
            )
        self.model = model
        self.capabilities = frozenset(shown["capabilities"]) if shown.get("capabilities") else None
        info = shown.get("model_info") or {}
        trained = info.get(f"{info.get('general.architecture')}.context_length")
        self.context = self._num_ctx = min(self._num_ctx, trained or self._num_ctx)

    def window(self) -> int | None:
        """The context window with which the model is loaded now."""
        return self._entry("ps", self.model).get("context_length")

    def gpu_share(self) -> float | None:
        """How much of the loaded model is in a GPU's memory, from 0 to 1. None if the server does not say."""
        entry = self._entry("ps", self.model)
        return entry.get("size_vram", 0) / entry["size"] if entry.get("size") else None

    def loaded(self, canary: Chunk) -> None:
        self.context = min(self._num_ctx, self.window() or self._num_ctx)

    def stream(self, request: Request, seconds: float) -> Generator[Chunk, None, None]:
        # Without these two, a prompt that is too long loses its beginning and nothing says so.
        fields: dict[str, Any] = {"truncate": False, "shift": False}
        common: dict[str, Any] = {
            "model": self.model,
            "keep_alive": KEEP_ALIVE,
            "think": request.think and "thinking" in (self.capabilities or ()),
            # One set for every request: a change of num_ctx reloads the model, and penalties spoil copying.
            "options": {
                "num_ctx": self._num_ctx,
                "num_predict": request.max_tokens,
                "temperature": 0,
                "repeat_penalty": 1,
                "presence_penalty": 0,
                "frequency_penalty": 0,
            },
        }
        if self.at_least(DRAFTS_FROM):
            common["options"]["draft_num_predict"] = 0
        parts: Iterator[ollama.GenerateResponse | ollama.ChatResponse]
        if request.format is None:
            # The package's own types would drop the ids of calls, and the ranges and defaults of arguments.
            fields |= {"messages": [_message(message) for message in request.messages], "tools": request.tools}
            parts = self.client.chat(stream=True, **common)
        else:
            # Before 0.31.2, /api/chat drops `format` when a thinking model is told not to think.
            system, user = request.messages
            parts = self.client.generate(
                system=system.content,
                prompt=user.content,
                format=request.format,
                images=list(request.images) or None,
                logprobs=True,
                stream=True,
                **common,
            )
        with self.translated():
            with request_extras(fields, seconds):
                part = next(parts, None)
            while part is not None:
                yield _chunk(part)
                part = next(parts, None)

    def _entry(self, listing: str, model: str) -> dict[str, Any]:
        names = (model.lower(), f"{model.lower()}:latest")
        entries = (self.lookup(f"{self.url}/api/{listing}") or {}).get("models") or []
        return next((entry for entry in entries if entry.get("name", "").lower() in names), {})


def _message(message: Message) -> dict[str, Any]:
    wire: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.thinking:
        wire["thinking"] = message.thinking
    if message.calls:
        wire["tool_calls"] = [
            {"id": call.id, "function": {"index": index, "name": call.name, "arguments": arguments(call)}}
            for index, call in enumerate(message.calls)
        ]
    if message.answers:
        wire |= {"tool_name": message.answers.name, "tool_call_id": message.answers.id}
    return wire


def _chunk(part: ollama.GenerateResponse | ollama.ChatResponse) -> Chunk:
    chunk = Chunk(
        tokens=[(entry.token, entry.logprob) for entry in part.logprobs or ()],
        finish=(part.done_reason or "unknown") if part.done else None,
        prompt_tokens=part.prompt_eval_count or 0,
        output_tokens=part.eval_count or 0,
    )
    if isinstance(part, ollama.GenerateResponse):
        chunk.content, chunk.thinking = part.response or "", part.thinking or ""
    else:
        chunk.content, chunk.thinking = part.message.content or "", part.message.thinking or ""
        functions = [call.function for call in part.message.tool_calls or ()]
        chunk.calls = [ToolCall(each.name, orjson.dumps(each.arguments).decode()) for each in functions]
    return chunk
