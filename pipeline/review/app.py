"""The addresses that the page calls. Each parses, calls and answers."""

from collections.abc import Callable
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
from pipeline.extract import Explanation
from pipeline.review import drafts, record_view
from pipeline.review.background import Background
from pipeline.review.listing import Filter, listing
from pipeline.review.search import update_index
from pipeline.review.security import AccessCheck
from pipeline.review.workspace import MissingError, OpenRecord, Workspace, entry_of
from pipeline.run.edit.corrections import correct_record
from pipeline.store import Entry
from pipeline.store import review as queries

STATIC = Path(__file__).with_name("static")

_CODES = {MissingError: 404, ConflictError: 409, UsageError: 400, RowmillError: 503}
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class RecordRequest(BaseModel):
    id: str = ""
    chosen: str | None = None
    """The schema to read it as, if not its own."""


class PreviewRequest(RecordRequest):
    typed: dict[str, str] = {}


class ChoicesRequest(RecordRequest):
    path: str


class SaveRequest(PreviewRequest):
    action: Literal["accept", "reject", "duplicate", "not_duplicate", "release", "undo", "siblings", "no_siblings"]
    revision: int
    who: str = Field("", max_length=100)
    reason: str = Field("", max_length=1000)
    """For a release."""


class RetryRequest(RecordRequest):
    password: str | None = None


class ImageRequest(RecordRequest):
    number: int
    size: int = Field(1600, ge=200, le=4000)


class Endpoints:
    def __init__(self, workspace: Workspace, background: Background) -> None:
        self.workspace, self.background, self.images = workspace, background, record_view.PageImages(workspace)

    def queue(self, wanted: Filter) -> dict[str, Any]:
        with self.workspace.open() as (store, _):
            if wanted.text:
                update_index(store)
            with store.transaction(write=False):
                return listing(store, self.workspace.given, wanted)

    def state(self, asked: RecordRequest) -> dict[str, Any]:
        """Cheap enough to ask every few seconds. `marker` moves when a run or another tab changes the store."""
        with self.workspace.open() as (store, _):
            record = {"revision": store.revision(asked.id) or None, "status": store.status(asked.id)}
            return self.background.state() | record | {"marker": queries.change_marker(store)}

    def view(self, asked: RecordRequest) -> dict[str, Any]:
        return record_view.record_view(self.workspace, asked.id, asked.chosen)

    def explanation(self, asked: RecordRequest) -> Explanation:
        return record_view.explanation(self.workspace, asked.id, asked.chosen)

    def image(self, asked: ImageRequest) -> Response:
        data = self.images.get(asked.id, asked.number, asked.size)
        return Response(data, media_type="image/jpeg") if data else Response(status_code=204)

    def choices(self, asked: ChoicesRequest) -> dict[str, Any]:
        return record_view.choices(self._open(asked), asked.path)

    def preview(self, asked: PreviewRequest) -> dict[str, Any]:
        return drafts.preview(self._open(asked), asked.typed)

    def save(self, asked: SaveRequest) -> dict[str, Any]:
        entry = self._entry(asked.id)
        if entry.revision != asked.revision:  # Before the typing is judged, as its rows may have moved.
            raise ConflictError(f"{entry.source} has changed since you opened it. Look at it again.")
        options: dict[str, Any] = {asked.action: True, "schema": self.workspace.given}
        if asked.action in ("accept", "not_duplicate"):
            record = self._open(asked)
            if errors := drafts.preview(record, asked.typed)["errors"]:
                raise UsageError(" ".join(f"{error['field']}: {error['message']}" for error in errors))
            values = {to: asked.typed[path] for path, to in drafts.in_order(record, asked.typed).items()}
            options |= {"values": values, "schema": [record.schema], "read_as": record.schema}
        elif asked.action == "release":
            options["release"] = asked.reason
        elif asked.action == "no_siblings":
            options = {"siblings": False, "schema": self.workspace.given}
        who = " ".join(asked.who.split())
        done = correct_record(
            self.workspace.out, asked.id, revision=asked.revision, who=who, follow=False, export=False, **options
        )
        job = self.background.follow(done)
        view = record_view.record_view(self.workspace, asked.id)
        return {"record": view, "job": job, "state": self.background.state()}

    def retry(self, asked: RetryRequest) -> dict[str, Any]:
        """The record as it is now, or the first of those that its file became."""
        entry = self._entry(asked.id)
        if asked.password:
            self.workspace.add_password(asked.password)
        self.background.retry(asked.id)
        with self.workspace.open() as (store, _):
            ids = queries.ids_of_file(store, entry.hash)
        id = ids[0] if ids and asked.id not in ids else asked.id
        shown_as_other = entry.schema not in (None, asked.chosen)
        return record_view.record_view(self.workspace, id, asked.chosen if shown_as_other else None)

    def _entry(self, id: str) -> Entry:
        with self.workspace.open() as (store, _):
            return entry_of(store, id)

    def _open(self, asked: RecordRequest) -> OpenRecord:
        with self.workspace.open() as (store, settings), store.transaction(write=False):
            return self.workspace.open_record(store, settings, entry_of(store, asked.id), asked.chosen)


def create_app(workspace: Workspace, background: Background, token: str) -> Starlette:
    endpoints, record = Endpoints(workspace, background), "/api/records/{id}"
    routes = [
        _file("/", STATIC / "index.html"),
        *(_file(f"/static/{file.name}", file) for file in STATIC.iterdir() if file.suffix in _TYPES),
        _route("POST", "/api/queue", Filter, endpoints.queue),
        _route("GET", "/api/state", RecordRequest, endpoints.state),
        _route("POST", "/api/export", RecordRequest, lambda _: background.export()),
        _route("GET", record, RecordRequest, endpoints.view),
        _route("GET", record + "/pages/{number:int}", ImageRequest, endpoints.image),
        _route("GET", record + "/explanation", RecordRequest, endpoints.explanation),
        _route("GET", record + "/choices", ChoicesRequest, endpoints.choices),
        _route("POST", record + "/preview", PreviewRequest, endpoints.preview),
        _route("POST", record + "/save", SaveRequest, endpoints.save),
        _route("POST", record + "/retry", RetryRequest, endpoints.retry),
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
