"""Tools of a local MCP server, which is started on the first call and spoken to over its standard input and output."""

import atexit
import functools
import json
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from pipeline.enrich.tools import Tool, UnavailableError, digest
from pipeline.enrich.web import MAX_BYTES, REST
from pipeline.errors import SchemaError, UsageError, how_to_install

START_SECONDS = 20.0
"""For a server to start and list its tools. It is under a tool's default timeout, so that the cause is reported."""


class McpServer:
    """The command that starts a server. Of our environment it gets only the basics, such as PATH, and `env`."""

    def __init__(
        self,
        command: str | Path,
        *args: str | Path,
        env: Mapping[str, str] | None = None,
        cwd: str | Path | None = None,
    ) -> None:
        self.command, self.args = str(command), tuple(map(str, args))
        self.env, self.cwd = dict(env or {}), cwd and str(cwd)

    def tool(
        self,
        *,
        name: str | None = None,
        side_effects: bool = True,
        cache: bool = False,
        reads: Sequence[Path] = (),
        timeout: float | None = 30,
    ) -> Callable[[Callable[..., Any]], Tool]:
        """Make a typed function with only a docstring stand for the server's tool of its name, or of `name`.

        The types and the description are the function's, so columns do not change with the server, and the server's
        own description never instructs the model. The other options are those of `@tool`, but we cannot see what the
        tool does, so it counts as having side effects unless told otherwise.
        """
        return lambda declared: _McpTool(self, name or declared.__name__, declared, side_effects, cache, reads, timeout)


class _McpTool(Tool):
    def __init__(
        self,
        server: McpServer,
        remote_name: str,
        declared: Callable[..., Any],
        side_effects: bool,
        cache: bool,
        reads: Sequence[Path],
        timeout: float | None,
    ) -> None:
        super().__init__(declared, side_effects, cache, reads, timeout)
        if self.document:
            raise SchemaError(f"The tool {self.name} cannot send a Document to an MCP server. Bind fields instead.")
        self._server, self.remote_name = server, remote_name
        self.function = functools.update_wrapper(functools.partial(self._call), declared)

    def version(self) -> str:
        """Also raises UsageError without the SDK, which is before any document is read."""
        if find_spec("mcp") is None:
            raise UsageError(f"The tool {self.name} needs the MCP SDK. {how_to_install('mcp')}")
        return digest(super().version(), self.remote_name, self._server.command, self._server.args, self._server.cwd)

    def _call(self, **arguments: Any) -> Any:
        server = self._server
        session = _session(server.command, server.args, tuple(server.env.items()), server.cwd)
        given = {name: value for name, value in to_jsonable_python(arguments).items() if value is not None}
        reply = session.call(self, given)
        text = "\n".join(block.text for block in reply.content if block.type == "text")
        if reply.is_error:
            raise RuntimeError(text)
        if len(reply.model_dump_json()) > MAX_BYTES:
            raise RuntimeError(f"its reply is longer than {MAX_BYTES:,} bytes")
        return _result(self.result, reply.structured_content, text)


def _result(kind: TypeAdapter[Any], structured: Any, text: str) -> Any:
    """The first reading of a reply that has the declared type. Older servers give only text, which may be JSON."""
    readings = [text or None] if structured is None else [structured]
    if structured is None:
        with suppress(ValueError):
            readings.append(json.loads(text))
    elif isinstance(structured, dict) and list(structured) == ["result"]:  # How the SDKs wrap what is no object.
        readings.insert(0, structured["result"])
    for reading in readings[:-1]:
        with suppress(ValidationError):
            return kind.validate_python(reading)
    return kind.validate_python(readings[-1])


class _Session:
    """One server's process. One that has died, or given no answer, is started anew for the next call."""

    def __init__(self, command: str, args: tuple[str, ...], env: tuple[tuple[str, str], ...], cwd: str | None) -> None:
        self._parameters: dict[str, Any] = {"command": command, "args": list(args), "env": dict(env), "cwd": cwd}
        self._name = f"The MCP server {Path(command).name}"  # Its arguments may hold a secret.
        self._lock, self._stack = threading.Lock(), ExitStack()
        self._client: Any = None
        self._failure, self._rest_until = "", 0.0
        atexit.register(self._stack.close)

    def call(self, tool: _McpTool, arguments: dict[str, Any]) -> Any:
        """Raises UnavailableError only where the tool has surely not run."""
        from mcp import MCPError

        with self._lock:
            if self._client is None:
                self._start()
            self._check(tool)
            try:
                return self._portal.call(self._client.call_tool, tool.remote_name, arguments, tool.timeout)
            except MCPError:
                self._stop()
                raise

    def _start(self) -> None:
        from anyio.from_thread import start_blocking_portal
        from mcp import Client, StdioServerParameters, stdio_client

        if time.monotonic() < self._rest_until:
            raise UnavailableError(self._failure)
        try:
            self._portal = self._stack.enter_context(start_blocking_portal())
            transport = stdio_client(StdioServerParameters(**self._parameters), sys.__stderr__ or sys.stderr)
            client = Client(transport, read_timeout_seconds=START_SECONDS)
            self._client = self._stack.enter_context(self._portal.wrap_async_context_manager(client))
            self._offered = self._portal.call(self._list_tools)
        except Exception as error:  # The SDK gathers whatever went wrong in groups.
            self._stop()
            cause: BaseException = error
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            self._failure = f"{self._name} did not start ({cause}). Check its command."
            self._rest_until = time.monotonic() + REST
            raise UnavailableError(self._failure) from None

    def _stop(self) -> None:
        self._client = None
        self._stack.close()

    async def _list_tools(self) -> dict[str, Any]:
        page = await self._client.list_tools()
        tools = list(page.tools)
        while page.next_cursor:
            page = await self._client.list_tools(cursor=page.next_cursor)
            tools += page.tools
        return {tool.name: tool for tool in tools}

    def _check(self, tool: _McpTool) -> None:
        if (offered := self._offered.get(tool.remote_name)) is None:
            raise UnavailableError(f"{self._name} has no tool {tool.remote_name}. It has {', '.join(self._offered)}.")
        hints = offered.annotations
        changes = hints and (hints.read_only_hint is False or (hints.destructive_hint and not hints.read_only_hint))
        if changes and not tool.side_effects:
            raise UnavailableError(f"{self._name} says that {tool.name} changes things. Take out side_effects=False.")


_session = functools.cache(_Session)
"""Schemas that name the same command share its process."""
