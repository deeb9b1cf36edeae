"""The addresses that the page calls. Each parses, calls and answers."""

from collections.abc import Callable
from concurrent.futures import wait
from pathlib import Path
from typing import Any, Literal

import orjson
from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pipeline.errors import ConflictError, RowmillError, UsageError
from pipeline.review import drafts, record_view
from pipeline.review.background import Background
from pipeline.review.listing import Filter, listing
from pipeline.review.security import Guard
from pipeline.review.workspace import MissingError, Subject, Workspace, entry_of
from pipeline.run.edit.corrections import correct_record

STATIC = Path(__file__).with_name("static")
PATIENCE, FEW = 0.2, 10
"""A save waits these seconds for this few records to be read again, lest the page open one that is just leaving."""

_CODES = {MissingError: 404, ConflictError: 409, UsageError: 400, RowmillError: 503}
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class About(BaseModel):
    id: str = ""
    chosen: str | None = None
    """The schema, for a record that has none."""


class Typing(About):
    typed: dict[str, str] = {}


class Asking(About):
    path: str


class Saving(Typing):
    action: Literal["accept", "reject", "not_duplicate", "undo"]
    revision: int


class Viewing(About):
    number: int
    size: int = Field(1600, ge=200, le=4000)


def create_app(workspace: Workspace, background: Background, token: str) -> Starlette:
    pictures = record_view.Pictures(workspace)

    def subject(about: About) -> Subject:
        with workspace.open() as (store, settings), store.transaction(write=False):
            return workspace.subject(store, settings, entry_of(store, about.id), about.chosen)

    def queue(wanted: Filter) -> dict[str, Any]:
        with workspace.open() as (store, _), store.transaction(write=False):
            return listing(store, workspace.given, wanted)

    def state(about: About) -> dict[str, Any]:
        """Cheap enough to ask every few seconds. `mark` moves when a run or another tab changes the store."""
        marks = "SELECT (SELECT max(n) FROM records), (SELECT max(n) FROM edits), (SELECT max(seq) FROM changes)"
        with workspace.open() as (store, _):
            revision = store.revision(about.id) or None
            return background.state() | {"revision": revision, "mark": str(store.db.execute(marks).fetchone())}

    def picture(asked: Viewing) -> Response:
        data = pictures.get(asked.id, asked.number, asked.size)
        return Response(data, media_type="image/jpeg") if data else Response(status_code=204)

    def save(asked: Saving) -> dict[str, Any]:
        values, schemas = {}, workspace.given
        if asked.action in ("accept", "not_duplicate"):
            start = subject(asked)
            values = {to: asked.typed[path] for path, to in drafts.in_order(start, asked.typed).items()}
            schemas = [start.schema]
        with workspace.open() as (store, _):
            entry_of(store, asked.id)
        action: dict[str, Any] = {asked.action: True}
        done = correct_record(
            workspace.out,
            asked.id,
            values,
            revision=asked.revision,
            schema=schemas,
            follow=False,
            export=False,
            **action,
        )
        ticket, following = background.follow(done)
        with workspace.open() as (store, _):
            stale = store.value("SELECT count(*) FROM (SELECT 1 FROM records WHERE stale LIMIT ?)", FEW + 1)
        if stale > FEW:
            background.export()  # This record's row need not wait for all of those.
        wait([following], PATIENCE if 0 < stale <= FEW else 0)
        return {"record": record_view.record_view(workspace, asked.id), "ticket": ticket, "state": background.state()}

    def retry(about: About) -> dict[str, Any]:
        with workspace.open() as (store, _):
            entry_of(store, about.id)
        background.retry(about.id)
        return record_view.record_view(workspace, about.id, about.chosen)

    record = "/api/records/{id}"
    routes = [
        _file("/", STATIC / "index.html"),
        *(_file(f"/static/{file.name}", file) for file in STATIC.iterdir() if file.suffix in _TYPES),
        _route("POST", "/api/queue", Filter, queue),
        _route("GET", "/api/state", About, state),
        _route("POST", "/api/export", About, lambda _: background.export()),
        _route("GET", record, About, lambda about: record_view.record_view(workspace, about.id, about.chosen)),
        _route("GET", record + "/pages/{number:int}", Viewing, picture),
        _route("GET", record + "/choices", Asking, lambda asked: record_view.choices(subject(asked), asked.path)),
        _route("POST", record + "/preview", Typing, lambda asked: drafts.preview(subject(asked), asked.typed)),
        _route("POST", record + "/save", Saving, save),
        _route("POST", record + "/retry", About, retry),
    ]
    return Starlette(routes=routes, middleware=[Middleware(Guard, token=token)])


def _file(path: str, file: Path) -> Route:
    """The type is ours, because Windows may call a script plain text, and a browser would not run it."""
    data = file.read_bytes()

    async def endpoint(_: Request) -> Response:
        return Response(data, media_type=_TYPES[file.suffix])

    return Route(path, endpoint)


def _route(method: str, path: str, shape: type[BaseModel], answer: Callable[[Any], Any]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            given = orjson.loads(await request.body()) if method == "POST" else dict(request.query_params)
            asked = shape.model_validate(given | request.path_params if isinstance(given, dict) else given)
        except (orjson.JSONDecodeError, ValidationError) as error:
            return _json({"error": f"The request is not valid: {error}"}, 400)
        try:
            result = await run_in_threadpool(answer, asked)
        except RowmillError as error:
            return _json({"error": str(error)}, next(code for kind, code in _CODES.items() if isinstance(error, kind)))
        return result if isinstance(result, Response) else _json(result)

    return Route(path, endpoint, methods=[method])


def _json(value: Any, status: int = 200) -> Response:
    return Response(orjson.dumps(value), status, media_type="application/json")
