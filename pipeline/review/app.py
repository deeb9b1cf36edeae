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
from pipeline.review.security import AccessCheck
from pipeline.review.workspace import MissingError, OpenRecord, Workspace, entry_of
from pipeline.run.edit.corrections import correct_record
from pipeline.store import review as queries

STATIC = Path(__file__).with_name("static")
REREAD_WAIT, FEW_STALE = 0.2, 10
"""A save waits these seconds for this few records to be read again, lest the page open one that is just leaving."""

_CODES = {MissingError: 404, ConflictError: 409, UsageError: 400, RowmillError: 503}
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class RecordRequest(BaseModel):
    id: str = ""
    chosen: str | None = None
    """The schema, for a record that has none."""


class PreviewRequest(RecordRequest):
    typed: dict[str, str] = {}


class ChoicesRequest(RecordRequest):
    path: str


class SaveRequest(PreviewRequest):
    action: Literal["accept", "reject", "not_duplicate", "undo"]
    revision: int


class ImageRequest(RecordRequest):
    number: int
    size: int = Field(1600, ge=200, le=4000)


def create_app(workspace: Workspace, background: Background, token: str) -> Starlette:
    images = record_view.PageImages(workspace)

    def open_record(asked: RecordRequest) -> OpenRecord:
        with workspace.open() as (store, settings), store.transaction(write=False):
            return workspace.open_record(store, settings, entry_of(store, asked.id), asked.chosen)

    def queue(wanted: Filter) -> dict[str, Any]:
        with workspace.open() as (store, _), store.transaction(write=False):
            return listing(store, workspace.given, wanted)

    def state(asked: RecordRequest) -> dict[str, Any]:
        """Cheap enough to ask every few seconds. `mark` moves when a run or another tab changes the store."""
        with workspace.open() as (store, _):
            revision = store.revision(asked.id) or None
            return background.state() | {"revision": revision, "mark": queries.change_marker(store)}

    def picture(asked: ImageRequest) -> Response:
        data = images.get(asked.id, asked.number, asked.size)
        return Response(data, media_type="image/jpeg") if data else Response(status_code=204)

    def save(asked: SaveRequest) -> dict[str, Any]:
        values, schemas = {}, workspace.given
        if asked.action in ("accept", "not_duplicate"):
            start = open_record(asked)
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
        job, following = background.follow(done)
        with workspace.open() as (store, _):
            stale = queries.stale_count(store, at_most=FEW_STALE + 1)
        if stale > FEW_STALE:
            background.export()  # This record's row need not wait for all of those.
        wait([following], REREAD_WAIT if 0 < stale <= FEW_STALE else 0)
        return {"record": record_view.record_view(workspace, asked.id), "job": job, "state": background.state()}

    def retry(asked: RecordRequest) -> dict[str, Any]:
        with workspace.open() as (store, _):
            entry_of(store, asked.id)
        background.retry(asked.id)
        return record_view.record_view(workspace, asked.id, asked.chosen)

    url = "/api/records/{id}"
    routes = [
        _file("/", STATIC / "index.html"),
        *(_file(f"/static/{file.name}", file) for file in STATIC.iterdir() if file.suffix in _TYPES),
        _route("POST", "/api/queue", Filter, queue),
        _route("GET", "/api/state", RecordRequest, state),
        _route("POST", "/api/export", RecordRequest, lambda _: background.export()),
        _route("GET", url, RecordRequest, lambda asked: record_view.record_view(workspace, asked.id, asked.chosen)),
        _route("GET", url + "/pages/{number:int}", ImageRequest, picture),
        _route(
            "GET", url + "/choices", ChoicesRequest, lambda asked: record_view.choices(open_record(asked), asked.path)
        ),
        _route("POST", url + "/preview", PreviewRequest, lambda asked: drafts.preview(open_record(asked), asked.typed)),
        _route("POST", url + "/save", SaveRequest, save),
        _route("POST", url + "/retry", RecordRequest, retry),
    ]
    return Starlette(routes=routes, middleware=[Middleware(AccessCheck, token=token)])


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
