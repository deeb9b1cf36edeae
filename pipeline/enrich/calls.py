"""One call of a tool: parse, validate, ask for consent, execute. Whatever goes wrong comes back as data."""

import json
import threading
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import Future, wait
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from pipeline.document import Document
from pipeline.enrich.tools import Cache, NoResultError, Tool, UnavailableError, digest
from pipeline.errors import SchemaError
from pipeline.llm.model import ToolCall

MAX_TEXT = 2000
"""Characters of a result or an error that a model is sent and a trace keeps. Columns get the whole result."""

Fault = Literal[
    "unknown_tool", "bad_json", "bad_arguments", "wrong_field",
    "refused", "no_result", "unavailable", "exception", "timeout",
]  # fmt: skip


@dataclass
class Step:
    call: ToolCall
    well_formed: bool = False
    result: Any = None
    fault: Fault | None = None
    error: str = ""
    cached: bool = False
    used: bool = False

    @property
    def reply(self) -> str:
        """What the model is told: JSON of a bounded size."""
        if self.fault:
            return _json({"error": self.error})
        text = _json(self.result)
        return text if len(text) <= MAX_TEXT else _json({"cut_short": text[: MAX_TEXT // 2]})

    def traced(self) -> dict[str, Any]:
        call = {"tool": self.call.name[:MAX_TEXT], "arguments": self.call.arguments[:MAX_TEXT]}
        facts = {"well_formed": self.well_formed, "succeeded": not self.fault, "used": self.used}
        return call | facts | {"fault": self.fault, "cached": self.cached, "reply": self.reply}


class _CallError(Exception):
    def __init__(self, fault: Fault, message: str) -> None:
        self.fault, self.message = fault, message


class Toolbox:
    """The tools that may run, and on what terms."""

    def __init__(
        self,
        tools: Iterable[Tool],
        cache: Cache,
        allow: Collection[str] = (),
        confirm: Callable[[str], bool] | None = None,
    ) -> None:
        self.tools: dict[str, Tool] = {}
        for tool in tools:
            if self.tools.setdefault(tool.name, tool) is not tool:
                raise SchemaError(f"Two tools are named {tool.name}. Rename one.")
        self.versions = {name: tool.version() for name, tool in self.tools.items()}
        self._cache, self._allow, self._confirm = cache, allow, confirm
        self._acting = threading.Lock()

    def run(self, call: ToolCall, bound: Mapping[str, Any], document: Document | None) -> Step:
        """`bound` holds the arguments that stand for fields. A call may leave them out, but not change them."""
        step = Step(call)
        try:
            if (tool := self.tools.get(call.name)) is None:
                raise _CallError("unknown_tool", f"There is no tool {call.name}. Use {', '.join(self.tools)}.")
            arguments = _validate(tool, call.arguments, bound)
            step.well_formed = True
            if tool.side_effects:
                with self._acting:
                    step.result, step.cached = self._act(tool, arguments, document)
            elif tool.cache:
                step.result, step.cached = self._recall(tool, arguments, document)
            else:
                step.result = _execute(tool, arguments, document)
            if step.result is None:
                raise _CallError("no_result", f"{tool.name} found nothing for {arguments.model_dump_json()}.")
        except _CallError as error:
            step.fault, step.error = error.fault, error.message[: MAX_TEXT // 2]
        return step

    def _recall(self, tool: Tool, arguments: BaseModel, document: Document | None) -> tuple[Any, bool]:
        text = document.text if tool.document and document else None
        key = "tool:" + digest(self.versions[tool.name], arguments.model_dump_json(), text)
        if kept := self._cache.get(key):
            return json.loads(kept), True
        if (result := _execute(tool, arguments, document)) is not None:
            self._cache.put(key, _json(result))
        return result, False

    def _act(self, tool: Tool, arguments: BaseModel, document: Document | None) -> tuple[Any, bool]:
        """Records are enriched again for many reasons, and none of them may repeat a side effect."""
        what = f"{tool.name} with {arguments.model_dump_json()}"
        key = "done:" + digest(what, document.text if tool.document and document else None)
        kept = json.loads(self._cache.get(key) or "{}")
        if "result" in kept:
            return kept["result"], True
        if kept.get("started"):
            if not (self._confirm and self._confirm(f"An earlier run of {what} may have taken effect. Run it again?")):
                raise _CallError("refused", f"{what} once started and never ended. Check its effect, then confirm it.")
        elif tool.name not in self._allow:
            if not self._confirm:
                raise _CallError("refused", f"{tool.name} has side effects. Confirm it, or pass --allow {tool.name}.")
            if not self._confirm(f"Run {what}?"):
                raise _CallError("refused", f"Consent to run {tool.name} was refused.")
        self._cache.put(key, _json({"started": True}))
        try:
            result = _execute(tool, arguments, document)
        except _CallError as error:
            if error.fault in ("no_result", "unavailable"):  # The tool itself says that nothing happened.
                self._cache.put(key, "{}")
            raise
        self._cache.put(key, _json({"result": result}))
        return result, False


def parse(arguments: str) -> dict[str, Any] | None:
    """A call's arguments, or None unless they are a JSON object."""

    def refuse(constant: str) -> None:
        raise ValueError(constant)

    try:
        value = json.loads(arguments.strip() or "{}", parse_float=Decimal, parse_constant=refuse)
    except (ValueError, ArithmeticError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _validate(tool: Tool, text: str, bound: Mapping[str, Any]) -> BaseModel:
    if (given := parse(text)) is None:
        raise _CallError("bad_json", "The arguments are not a JSON object.")
    own = {name: value for name, value in bound.items() if name in tool.arguments.model_fields}
    try:
        arguments = tool.arguments.model_validate(given | own)
        claimed = tool.arguments.model_validate(own | given) if own.keys() & given.keys() else arguments
    except Exception as error:  # A user's validator may raise anything.
        raise _CallError("bad_arguments", f"Bad arguments for {tool.name}: {_describe(error)}") from error
    if wrong := [f"{name} must be {own[name]}" for name in own if getattr(claimed, name) != getattr(arguments, name)]:
        raise _CallError("wrong_field", f"{' and '.join(wrong)}, as in the record.")
    return arguments


def _execute(tool: Tool, arguments: BaseModel, document: Document | None) -> Any:
    """The result, checked against the tool's return type, as JSON data."""
    given = dict(arguments) | ({tool.document: document or Document([])} if tool.document else {})
    future: Future[Any] = Future()

    def work() -> None:
        try:
            result = tool.result.validate_python(tool.function(**given))
            future.set_result(json.loads(tool.result.dump_json(result, by_alias=False)))
        except (Exception, SystemExit) as error:
            future.set_exception(error)

    if tool.timeout is None:
        work()
    else:
        threading.Thread(target=work, daemon=True).start()  # A pool would wait for a hung tool at exit.
        if not wait([future], tool.timeout).done:
            raise _CallError("timeout", f"{tool.name} gave no answer in {tool.timeout:g} s.")
    match future.exception():
        case None:
            return future.result()
        case NoResultError() as error:
            raise _CallError("no_result", str(error))
        case UnavailableError() as error:
            raise _CallError("unavailable", str(error))
        case error:
            raise _CallError("exception", f"{tool.name} failed: {_describe(error)}")


def _describe(error: BaseException) -> str:
    if isinstance(error, ValidationError):
        return "; ".join(f"{'.'.join(map(str, e['loc'])) or 'value'}: {e['msg']}" for e in error.errors())
    return f"{type(error).__name__}: {error}"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
