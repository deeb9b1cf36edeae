"""The `Model` that the stages use."""

import re
import threading
import uuid
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import orjson

from pipeline.errors import AnswerError, ServerError
from pipeline.llm import hosts, names
from pipeline.llm.model import Answer, Listener, Message
from pipeline.llm.pool import Pool
from pipeline.llm.provisioning import ensure_model
from pipeline.llm.server import GrammarError, Request, Server
from pipeline.settings import Settings

CHAT_TOKENS = 1024
THINKING_TOKENS = 4096

_CONTROL = re.compile(
    r"""<(?=[|｜][^<>\s]{1,60}>|\w{1,30}\|>)
      | <(?=/?(?:s|bos|eos|pad|unk|mask|think|tools?|tool_\w+|(?:start|end)_of_\w+|image\w*|unused\d+|__media__)>)
      | <(?=(?:function|parameter)=|/(?:function|parameter)>|<\/?SYS>>)
      | \[(?=img-\d+\]|img\]|/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_[A-Z]+|THINK|IMG\w*|gMASK)\])""",
    re.X,
)


def escape_control_tokens(text: str) -> str:
    """Put a blank into text that a server would take for a control token or for an image's place."""
    return _CONTROL.sub(r"\g<0> ", text.encode(errors="replace").decode())


class Connection:
    def __init__(self, settings: Settings, name: str | None) -> None:
        if name:
            names.check(name)
        self._settings = settings
        self._name = name or None
        self._urls = hosts.named(settings)
        self._pool: Pool | None = None
        self._closed = False
        self._opening = threading.Lock()
        self._choosing = threading.Lock()
        self._bad_grammars: dict[bytes, str] = {}

    @property
    def concurrency(self) -> int:
        """How many threads are worth using now. It grows as servers show what they serve at once, and contacts none."""
        return self._pool.capacity if self._pool else max(len(self._urls), 1)

    @property
    def name(self) -> str:
        if self._name is None:
            self._open().servers()
        return self._name or names.DEFAULT

    @property
    def context(self) -> int:
        return min(server.context - server.thinking_tokens for server in self._open().servers())

    @property
    def vision(self) -> bool:
        return all("vision" in (server.capabilities or ()) for server in self._open().servers())

    def generate(
        self, system: str, prompt: str, format: dict[str, Any], *, max_tokens: int, images: Sequence[bytes] = ()
    ) -> Answer:
        grammar = orjson.dumps(format)
        if grammar in self._bad_grammars:
            raise GrammarError(self._bad_grammars[grammar])
        if images and not self.vision:
            raise AnswerError(f"{self.name} cannot read images.")
        # Ollama takes an empty prompt for a request to load the model, and a limit below 1 for none.
        messages = [
            Message("system", escape_control_tokens(system)),
            Message("user", escape_control_tokens(prompt) or " "),
        ]
        try:
            whole = self._open().ask(Request(messages, max(max_tokens, 1), format, images))
        except GrammarError as error:
            self._bad_grammars[grammar] = str(error)
            raise
        return Answer(whole.content, whole.tokens, whole.prompt_tokens, whole.output_tokens)

    def chat(
        self,
        messages: Sequence[Message],
        tools: Sequence[dict[str, Any]],
        *,
        think: bool = False,
        listener: Listener | None = None,
    ) -> Message:
        safe = [
            replace(
                message,
                content=escape_control_tokens(message.content),
                thinking=escape_control_tokens(message.thinking),
                calls=tuple(replace(call, arguments=escape_control_tokens(call.arguments)) for call in message.calls),
            )
            for message in messages
        ]
        limit = min(THINKING_TOKENS if think else CHAT_TOKENS, self.context // 2)
        whole = self._open().ask(Request(safe, limit, tools=tools, think=think), listener)
        calls = tuple(replace(call, id=call.id or uuid.uuid4().hex[:9]) for call in whole.calls)
        return Message(
            "assistant", whole.content, whole.thinking, calls, None, whole.prompt_tokens, whole.output_tokens
        )

    def close(self) -> None:
        with self._opening:
            self._closed = True
            if self._pool:
                self._pool.close()

    def _open(self) -> Pool:
        with self._opening:
            if self._closed:
                raise ServerError("The connection to the model was closed.")
            if self._pool is None:
                self._pool = Pool(hosts.servers(self._urls, self._settings), self._prepare)
            return self._pool

    def _prepare(self, server: Server) -> None:
        server.version()
        with self._choosing:  # Where no model was named, the first server to answer chooses for all.
            if self._name is None:
                self._name = ensure_model(server, None)
                return
        ensure_model(server, self._name)
