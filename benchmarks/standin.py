"""A loopback server that answers as Ollama does, on its own API and on /v1, with answers and faults of our choosing.

    with StandIn(answer=lambda request: {"total": "4.20"}) as server:
        ... Settings(host=[server.host], model=server.model) ...

`answer` gets each request's JSON and returns text, a value to send as JSON, or a `Reply`. It never sees the canary,
which `canary` answers. `requests` lists what `answer` saw.
"""

import contextlib
import json
import re
import socket
import threading
import time
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pipeline.llm.exchange import CANARY


@dataclass
class Reply:
    content: str = ""
    thinking: str = ""
    calls: list = field(default_factory=list)  # (name, arguments)
    status: int = 200  # With any other, `content` is the error.
    finish: str = "stop"
    prompt_tokens: int | None = None
    logprob: float | None = None
    """The model's own score for each token. By default high, and low for the canary's forced constant."""
    fault: str | None = None
    """After the content: "hang", "loop" for ever, "drip" nothing for ever, "unfinished", "error", "garbage", "reset",
    or "die", which stops the whole server."""


SCORING = {  # What each kind of server reports for a token, from its place in the answer and the model's own score.
    "before the mask": lambda place, own: own,
    "after the mask": lambda place, own: 0.0,
    "first token only": lambda place, own: None if place else -0.01,
    "first token, then zeros": lambda place, own: 0.0 if place else -0.01,
    "none": lambda place, own: None,
}


def obey(request):
    """The constant that the canary's schema holds."""
    return {name: rule["const"] for name, rule in format_of(request)["properties"].items()}


def format_of(request):
    return request.get("format") or request.get("response_format", {}).get("json_schema", {}).get("schema")


def prompt_of(request):
    """All the text of a request, in either protocol."""
    texts = [message["content"] for message in request.get("messages", [])]
    return "\n".join(map(str, texts or [request.get("system", ""), request["prompt"]]))


class StandIn:
    """`models` maps each name to what /api/show adds for it. `pull` stands for the registry: name to stream lines.
    With `ollama=False` only /v1 exists. `slots` requests are served at once, each in `delay` seconds.
    `scoring` names an entry of `SCORING`, and `version` is the Ollama that it claims to be."""

    model = "standin"

    def __init__(
        self,
        answer=lambda request: {},
        *,
        canary=obey,
        models=None,
        pull=None,
        ollama=True,
        slots=8,
        delay=0,
        port=0,
        scoring="before the mask",
        version="0.24.0",
    ):
        self.scoring, self.version = scoring, version
        self.blobs = {}
        self.answer, self.canary, self.ollama, self.delay = answer, canary, ollama, delay
        self.models = {self.model: {}} if models is None else models
        self.pull = pull or (lambda name: [{"error": "pull model manifest: file does not exist"}])
        self.requests = []
        self.traffic = []  # (path, headers, JSON) of everything.
        self.slots = threading.Semaphore(slots)
        self.port = port
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()

    def start(self):
        """After `stop`, this listens on the same port again."""
        self.stopped = threading.Event()
        self.sockets = []
        self._server = _Server(("127.0.0.1", self.port), _Handler)
        self._server.standin = self
        self.port = self._server.server_address[1]
        self.host = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self.stopped.set()
        self._server.shutdown()
        self._server.server_close()
        for connection in self.sockets:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def sent(self, path):
        return [body for seen, _, body in self.traffic if seen == path]


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def handle(self):
        self.standin = self.server.standin
        self.standin.sockets.append(self.connection)
        with contextlib.suppress(OSError):
            super().handle()

    def do_GET(self):
        self.do_POST()

    def do_POST(self):
        standin, path = self.standin, self.path
        if standin.stopped.is_set():
            raise ConnectionAbortedError
        data = self.rfile.read(int(self.headers.get("content-length", 0)))
        body = json.loads(data) if data and "/blobs/" not in path else {}
        standin.traffic.append((path, self.headers, body))
        name = body.get("model")
        if path == "/v1/models":
            self.send_json(200, {"data": [{"id": name, **extra} for name, extra in standin.models.items()]})
        elif path == "/v1/chat/completions":
            self.complete(body, _openai)
        elif not standin.ollama:
            self.send_json(404, {"error": "not found"})
        elif path == "/api/version":
            self.send_json(200, {"version": standin.version})
        elif path in ("/api/tags", "/api/ps"):
            self.send_json(200, {"models": [{"name": name, **extra} for name, extra in standin.models.items()]})
        elif path == "/api/pull":
            self.send_stream(json.dumps(line) + "\n" for line in self.pulled(name))
        elif path.startswith("/api/blobs/"):
            standin.blobs[path.removeprefix("/api/blobs/")] = data
            self.send_json(201, {})
        elif path == "/api/create":
            self.create(name, {file: standin.blobs[digest] for file, digest in body["files"].items()})
        elif name not in standin.models:
            self.send_json(404, {"error": f"model '{name}' not found"})
        elif path == "/api/show":
            self.send_json(200, {"capabilities": ["completion", "tools"], **standin.models[name]})
        else:
            self.complete(body, _native)

    def create(self, name, files):
        """Takes a GGUF file. Before 0.34.1 it also converts safetensors, here of the Llama architecture alone."""
        error = None
        if not any(file.endswith(".gguf") for file in files):
            [architecture] = json.loads(files["config.json"])["architectures"]
            if tuple(map(int, self.standin.version.split("."))) >= (0, 34, 1):
                error = "safetensors are not converted"
            elif architecture != "LlamaForCausalLM":
                error = f'unsupported architecture "{architecture}"'
            elif "tokenizer.json" not in files:
                error = "unknown tokenizer format"
        if not error:
            self.standin.models[name] = {}
        self.send_json(200, {"error": error} if error else {"status": "success"})

    def pulled(self, name):
        for line in self.standin.pull(name):
            if line.get("status") == "success":
                self.standin.models[name] = {}
            yield line

    def complete(self, body, protocol):
        standin = self.standin
        with standin.slots:
            time.sleep(standin.delay)
            if format_of(body) == CANARY.format:
                reply, logprob = standin.canary(body), -9.0
            else:
                standin.requests.append(body)
                reply, logprob = standin.answer(body), -0.01
            if not isinstance(reply, Reply):
                reply = Reply(reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False))
            if reply.logprob is None:
                reply = replace(reply, logprob=logprob)
            if reply.status != 200:
                self.send_json(reply.status, {"error": reply.content})
            else:
                self.send_stream(self.lines(reply, *protocol(body, reply)))

    def lines(self, reply, frame, piece, ending):
        if reply.thinking:
            yield frame(piece("", reply.thinking))
        for place, token in enumerate(_tokens(reply.content)):
            score = SCORING[self.standin.scoring](place, reply.logprob)
            yield frame(piece(token, scores=[] if score is None else [{"token": token, "logprob": score}]))
        match reply.fault:
            case None:
                yield from ending
            case "hang":
                self.standin.stopped.wait()
            case "loop" | "drip":
                while not self.standin.stopped.is_set():
                    yield frame(piece("and again " if reply.fault == "loop" else ""))
            case "error":
                yield frame({"error": "the runner stopped"})
            case "garbage":
                yield frame({})[:-3] + "<html>\n"
            case "reset":
                self.connection.shutdown(socket.SHUT_RDWR)
            case "die":
                self.standin.stop()

    def send_json(self, status, value):
        data = json.dumps(value).encode() + b"\n"
        self.send_response(status)
        self.send_header("content-length", str(len(data)))
        self.send_header("location", f"{self.standin.host}/elsewhere")
        self.end_headers()
        self.wfile.write(data)

    def send_stream(self, lines):
        self.send_response(200)
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        for line in lines:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(line.encode()), line.encode()))
        self.wfile.write(b"0\r\n\r\n")


def _tokens(text):
    return re.findall(r"\s*\w+|\s*\W", text)


def _counts(body, reply):
    return reply.prompt_tokens or len(_tokens(prompt_of(body))), len(_tokens(reply.content))


def _native(body, reply):
    def frame(value):
        return json.dumps(value, ensure_ascii=False).replace("\u2028", "\\u2028") + "\n"  # As Go does.

    def piece(text, thinking="", scores=(), **more):
        if "prompt" in body:
            return {"response": text, "done": False, "logprobs": scores}
        return {"message": {"role": "assistant", "content": text, "thinking": thinking, **more}, "done": False}

    calls = [piece("", tool_calls=[{"function": {"name": name, "arguments": given}}]) for name, given in reply.calls]
    read, written = _counts(body, reply)
    last = piece("") | {"done": True, "done_reason": reply.finish, "prompt_eval_count": read, "eval_count": written}
    return frame, piece, map(frame, [*calls, last])


def _openai(body, reply):
    def frame(value):
        return f"data: {json.dumps(value, ensure_ascii=False)}\n\n"

    def piece(text, thinking="", scores=(), **more):
        scored = {"content": scores} if scores and body.get("logprobs") else None
        return {"choices": [{"delta": {"content": text, "reasoning": thinking, **more}, "logprobs": scored}]}

    events = []
    for index, (name, given) in enumerate(reply.calls):
        text = given if isinstance(given, str) else json.dumps(given)
        events.append(piece("", tool_calls=[{"index": index, "id": f"call{index}", "function": {"name": name}}]))
        events += [piece("", tool_calls=[{"index": index, "function": {"arguments": part}}]) for part in _tokens(text)]
    read, written = _counts(body, reply)
    events.append({"choices": [{"delta": {}, "finish_reason": "tool_calls" if reply.calls else reply.finish}]})
    events.append({"choices": [], "usage": {"prompt_tokens": read, "completion_tokens": written}})
    return frame, piece, [*map(frame, events), "data: [DONE]\n\n"]
