"""What the two protocols share: one request, one stream of chunks, and what each failure means."""

import logging
import re
import socket
import threading
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import httpx
import ollama
import orjson

from pipeline.errors import AnswerError, PromptTooLongError, ServerError
from pipeline.llm.model import Message, ToolCall

logging.getLogger("stamina").addHandler(logging.NullHandler())  # We report retries in our own words.

CONNECT_SECONDS = 3.0
LOOKUP_SECONDS = 20.0

_TOO_LONG = re.compile(r"context.?(length|size|window)", re.I)
_BAD_GRAMMAR = re.compile(r"json.?schema|required for format|grammar", re.I)
_BAD_ANSWER = re.compile(r"repeat limit|XML syntax error|parsing tool call", re.I)


class Fault(Exception):
    """The exchange broke. Only a probe can tell whether the request or the server is to blame."""


class TimedOut(Fault):
    """The server outlasted its time limit."""


class Unavailable(Fault):
    """The server never took the request up, so the request is not to blame."""


class RefusalError(AnswerError):
    """The server would not accept this request."""


class GrammarError(AnswerError):
    """The server cannot compile this `format`, and never will."""


@dataclass(frozen=True)
class Request:
    """With a `format`, `messages` is one system and one user message."""

    messages: Sequence[Message]
    max_tokens: int
    format: dict[str, Any] | None = None
    images: Sequence[bytes] = ()
    tools: Sequence[dict[str, Any]] = ()
    think: bool = False

    @property
    def size(self) -> int:
        """A generous guess at the prompt's tokens."""
        text = sum(len(message.content.encode()) for message in self.messages) + len(orjson.dumps(self.tools))
        return text // 2 + 2048 * len(self.images)


@dataclass
class Chunk:
    """A piece of an answer, or all its pieces joined. `finish` is set by the stream's final marker alone."""

    content: str = ""
    thinking: str = ""
    tokens: list[tuple[str, float]] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    finish: str | None = None
    prompt_tokens: int = 0
    output_tokens: int = 0


class Server(ABC):
    """One model on one server. Raises `Fault`, `AnswerError`, or `ServerError` for what waiting will not mend."""

    url: str
    context: int
    model = ""
    capabilities: frozenset[str] | None = None
    """None where the server does not say."""
    thinking_tokens = 0
    """Room to add to each answer, where thinking cannot be turned off."""
    http: httpx.Client
    _secret = ""

    @abstractmethod
    def version(self) -> str:
        """What kind of server this is. Also the cheapest sign of life."""

    @abstractmethod
    def select(self, model: str) -> None:
        """Use this model from now on, unless it is a cloud model, and learn what it can do."""

    @abstractmethod
    def stream(self, request: Request, seconds: float) -> Generator[Chunk, None, None]:
        """The answer as it is written. `seconds` is the longest silence to bear."""

    @abstractmethod
    def loaded(self, canary: Chunk) -> None:
        """Learn what shows only once the model has answered."""

    def drop_optional(self, complaint: str) -> bool:
        """Stop sending an optional field that the server may object to. False if there is none left."""
        return False

    def close(self) -> None:
        self.http.close()

    def lookup(self, url: str, body: dict[str, Any] | None = None) -> dict[str, Any] | None:
        """A small JSON object, or None if the server has no such thing."""
        with self.translated():
            timeout = httpx.Timeout(LOOKUP_SECONDS, connect=CONNECT_SECONDS)
            response = self.http.request("POST" if body else "GET", url, json=body, timeout=timeout)
            if response.status_code in (400, 404, 405, 501):
                return None
            if not response.is_success:
                raise self.failure(response.status_code, response.text)
        try:
            found = response.json()
        except ValueError:
            return None
        return found if isinstance(found, dict) else None

    @contextmanager
    def translated(self) -> Iterator[None]:
        """Turn the errors of httpx and of the ollama package into ours."""
        try:
            yield
        except ollama.ResponseError as error:
            raise self.failure(error.status_code, str(error.error)) from None
        except (httpx.ConnectError, httpx.ConnectTimeout, ConnectionError) as error:
            raise Unavailable(f"{self.url} cannot be reached ({error})") from None
        except httpx.TimeoutException:
            raise TimedOut(f"{self.url} did not answer in time") from None
        except httpx.HTTPError as error:
            raise Fault(f"{self.url} broke off ({self._quote(str(error))})") from None
        except (ValueError, TypeError, AttributeError, KeyError):
            raise Fault(f"{self.url} sent something that is not part of its protocol") from None

    def failure(self, status: int, body: str) -> Exception:
        """What an error reply means. `status` is -1 for one that came within a stream."""
        said = self._quote(body)
        if status in (401, 403):
            return ServerError(
                f"{self.url} refused the request ({status}: {said}). A /v1 server's key goes in ROWMILL_API_KEY."
            )
        if 300 <= status < 400:
            return ServerError(f"{self.url} redirects elsewhere ({status}). Give the final address with --host.")
        if status in (404, 408, 429, 502, 503, 504):
            return Unavailable(f"{self.url} answered {status} ({said})")
        if status == 413 or (_TOO_LONG.search(body) and (status < 500 or "exceed" in body.lower())):
            return self.too_long()
        if _BAD_GRAMMAR.search(body):
            return GrammarError(f"{self.url} cannot enforce this schema ({said}). Simplify its patterns and bounds.")
        if 400 <= status < 500:
            return RefusalError(f"{self.url} refused the request ({said}).")
        if _BAD_ANSWER.search(body):
            return AnswerError(f"{self.url} gave no answer ({said}).")
        return Fault(f"{self.url} failed ({said})")

    def too_long(self) -> PromptTooLongError:
        return PromptTooLongError(f"The prompt does not fit the context window of {self.model} at {self.url}.")

    def _quote(self, text: str) -> str:
        """A server's words on one line, without the key, which some proxies echo."""
        return " ".join((text.replace(self._secret, "***") if self._secret else text).split())[:300]


class DirectTransport(httpx.HTTPTransport):
    """A client that is given its transport takes no proxy from the environment. Closing this one wakes its readers."""

    def __init__(self, url: str) -> None:
        super().__init__(verify=url.startswith("https:"))  # Plain HTTP need not wait for certificates to load.
        self._sockets: list[socket.socket] = []
        self._lock = threading.Lock()

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        request.extensions["trace"] = self._note
        return super().handle_request(request)

    def close(self) -> None:
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        super().close()

    def _note(self, event: str, details: dict[str, Any]) -> None:
        if event in ("connection.connect_tcp.complete", "connection.start_tls.complete"):
            with self._lock:
                still_open = [each for each in self._sockets if each.fileno() >= 0]
                self._sockets = [*still_open, details["return_value"].get_extra_info("socket")]


def arguments(call: ToolCall) -> dict[str, Any]:
    """A call's arguments for the history, in which servers refuse anything but an object."""
    try:
        parsed = orjson.loads(call.arguments)
    except orjson.JSONDecodeError:
        return {}
    return parsed if isinstance(parsed, dict) else {}
