"""Try each thing that Rowmill needs of a server and a model. Nothing is installed or downloaded."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import NamedTuple

from pipeline.errors import RowmillError
from pipeline.llm import hosts, names
from pipeline.llm.compatible import OpenAIServer
from pipeline.llm.exchange import Exchange
from pipeline.llm.logprobs import Scoring
from pipeline.llm.model import Message
from pipeline.llm.provisioning import as_ollama, ensure_model
from pipeline.llm.server import Fault, Request, Server
from pipeline.settings import Settings

ENOUGH_CONTEXT = 4096

_GPU_REMEDY = "If there is a GPU, use the Ollama of https://ollama.com/download, and a model that fits its memory."
_GREETING = Request([Message("user", "Say hello, and nothing else.")], max_tokens=256)
_WEATHER = Request(
    [Message("user", "What is the weather in Paris? Use the get_weather tool.")],
    max_tokens=256,
    tools=[
        {
            "type": "function",
            "function": {
                "name": "get_weather",
                "description": "Get the weather in a city.",
                "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
            },
        }
    ],
)


class Check(NamedTuple):
    name: str
    ok: bool | None
    """None: extraction works without it, or it could not be tried."""
    detail: str
    remedy: str = ""


def checks(settings: Settings, *, used: str | None = None) -> Iterator[Check]:
    """The same checks for each server. `used` is as for `connect`."""
    for server in hosts.servers(hosts.named(settings), settings, install=False):
        with closing(server):
            yield from _ServerChecks(server, settings.model or used, settings.context).run()


class _ServerChecks:
    def __init__(self, server: Server, name: str | None, context: int) -> None:
        self._server, self._name, self._context = server, name, context
        self._exchange = Exchange(server)
        self._enforces = False

    def run(self) -> Iterator[Check]:
        # Each has its name, its test, what a failure counts as, and its remedy.
        steps: list[tuple[str, Callable[[], tuple[bool, str]], bool | None, str]] = [
            ("server", self._version, False, "Start it with `ollama serve`, or name another with --host."),
            ("model", self._model, False, "Name a local model with --model. `rowmill extract` fetches a missing one."),
            ("plain answer", self._plain, False, "See the server's log. If memory is short, lower ROWMILL_CONTEXT."),
            ("format enforced", self._format, False, "Update the server, or name another model with --model."),
            ("probabilities", self._scoring, None, "Rowmill ignores them. A GGUF model on Ollama has usable ones."),
            ("processor", self._processor, None, _GPU_REMEDY),
            ("tool calling", self._tools, None, f"Only --enrich needs it. Try --model {names.DEFAULT}."),
            ("vision", self._vision, None, f"Only retries from page images need it. Try --model {names.DEFAULT}."),
            ("context size", self._window, None, "Long pages will not fit. Raise ROWMILL_CONTEXT or the server's own."),
        ]
        blocked = ""
        for name, test, failed, remedy in steps:
            if blocked:
                yield Check(name, None, f"Not tried, for want of a {blocked}.")
                continue
            try:
                ok, detail = test()
            except (RowmillError, Fault) as error:
                ok, detail = False, str(error)
                if name in ("server", "model") or (name == "plain answer" and isinstance(error, Fault)):
                    blocked = name
            yield Check(name, True, detail) if ok else Check(name, failed, detail, remedy)

    def _version(self) -> tuple[bool, str]:
        return True, f"{self._server.version()} at {self._server.url}"

    def _model(self) -> tuple[bool, str]:
        if self._name:
            names.check(self._name)
        name = ensure_model(self._server, self._name, fetch=False)
        if isinstance(self._server, OpenAIServer) and not self._server.ollama:
            return True, f"{name}. Where this server sends its requests cannot be checked."
        return True, f"{name}, which is not a cloud model"

    def _plain(self) -> tuple[bool, str]:
        answer, _ = self._exchange.ask_compatibly(_GREETING)
        text = " ".join(answer.content.split())
        return True, repr(text[:60])

    def _format(self) -> tuple[bool, str]:
        self._exchange.run_canary()
        self._enforces = True
        return True, "It wrote a constant that only the schema holds."

    def _scoring(self) -> tuple[bool, str]:
        if not self._enforces:
            return False, "They cannot be tested where `format` is not enforced."
        return self._exchange.scoring is Scoring.BEFORE_MASK, f"The server {self._exchange.scoring.value}."

    def _processor(self) -> tuple[bool, str]:
        ollama = as_ollama(self._server)
        share = ollama.gpu_share() if ollama else None
        if share is None:
            return True, "The server does not say where the model runs."
        if share >= 1:
            return True, "The model runs on the GPU."
        if share == 0:
            return False, "The model runs on the CPU."
        return False, f"The model runs {share:.0%} on the GPU, and the rest on the CPU."

    def _tools(self) -> tuple[bool, str]:
        calls = self._exchange.ask(_WEATHER).calls
        if not any(call.name == "get_weather" for call in calls):
            return False, "It did not call the tool that it was offered."
        return True, f"It called {calls[0].name} with {calls[0].arguments[:60]}."

    def _vision(self) -> tuple[bool, str]:
        if self._server.capabilities is None:
            return False, "The server does not say, so no images are sent."
        sees = "vision" in self._server.capabilities
        return sees, "The model reads images." if sees else "The model reads text only."

    def _window(self) -> tuple[bool, str]:
        context = self._server.context
        asked = f" ({self._context} asked for)" if context < self._context else ""
        return context >= ENOUGH_CONTEXT, f"{context} tokens{asked}"
