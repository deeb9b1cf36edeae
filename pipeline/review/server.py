"""Listen on loopback until stopped."""

import gc
import secrets
import socket
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import uvicorn

from pipeline.errors import UsageError
from pipeline.review.app import create_app
from pipeline.review.background import Background
from pipeline.review.workspace import Workspace


def serve(
    out: Path | None,
    ready: Callable[[str], None],
    *,
    port: int = 0,
    schema: Sequence[str] = (),
    options: Mapping[str, Any] = {},
) -> None:
    """`ready` gets the page's address. On Ctrl-C this returns, once the exports hold all that was saved."""
    workspace, token = Workspace(out, schema, options), secrets.token_urlsafe(24)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise UsageError(f"Port {port} cannot be used: {error.strerror}. Name another, or leave --port out.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Without it each small answer waits 40 ms.
    with listener, closing(Background(workspace)) as background, suppress(KeyboardInterrupt):
        app = create_app(workspace, background, token)
        config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", proxy_headers=False)
        gc.freeze()  # Else loading many layouts has the collector go through every imported module, on each save.
        ready(f"http://127.0.0.1:{listener.getsockname()[1]}/?token={token}")
        uvicorn.Server(config).run([listener])
