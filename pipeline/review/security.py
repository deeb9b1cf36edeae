"""Who may talk to the server, and what its pages may do."""

from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
LOOPBACK = ("127.0.0.1", "localhost")


class AccessCheck:
    """The token is no cookie, because a browser would send that to every other port of this machine too."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (PlainTextResponse(refusal, 403) if refusal else self.app)(scope, receive, guarded)

    def _refusal(self, request: Request) -> str | None:
        host = request.headers.get("host", "")
        name, _, port = host.partition(":")
        if name not in LOOPBACK or not (port or "80").isdigit():  # Any port, so that an SSH tunnel works.
            return "This page answers only as 127.0.0.1 or localhost. Open the address that `rowmill review` printed."
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return "This page takes no requests from other sites."
        if request.scope["path"].startswith("/static/"):  # The page's own code, with nothing from the store.
            return None
        given = request.headers.get("x-token") or request.query_params.get("token", "")
        if not compare_digest(given.encode(), self.token.encode()):
            return "The token is missing or out of date. Open the whole address that `rowmill review` printed."
        return None
