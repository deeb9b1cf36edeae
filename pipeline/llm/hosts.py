"""Which servers to use: those named, else the one on the default port, else one of our own."""

import os
from urllib.parse import urlsplit

from pipeline.errors import ServerError, UsageError
from pipeline.llm.compatible import OpenAIServer
from pipeline.llm.native import OllamaServer
from pipeline.llm.private import PrivateServer
from pipeline.llm.server import Fault, Server, Unavailable
from pipeline.settings import Settings

DEFAULT_URL = "http://127.0.0.1:11434"


def named(settings: Settings) -> list[str]:
    hosts = settings.host or [os.environ.get("OLLAMA_HOST", "").strip(" \"'")]
    return list(dict.fromkeys(address(host) for host in hosts if host))


def address(host: str) -> str:
    """A host as a URL, by Ollama's rule: only an address without a scheme gets port 11434."""
    try:
        url = urlsplit(host if "://" in host else f"http://{host}")
        port = url.port or (None if "://" in host else 11434)
    except ValueError:
        url = None
    if url is None or url.scheme not in ("http", "https") or url.query or not url.netloc or " " in host:
        raise UsageError(f"{host.rpartition('@')[2]} is not a server's address. Write it like http://127.0.0.1:11434.")
    if url.username is not None:
        raise UsageError(f"The address of {url.hostname} holds a password. Give a key in ROWMILL_API_KEY instead.")
    name = {None: "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(url.hostname, url.hostname) or ""
    name = f"[{name}]" if ":" in name else name
    return f"{url.scheme}://{name}{f':{port}' if port else ''}{url.path.rstrip('/')}"


def servers(urls: list[str], settings: Settings, *, install: bool = True) -> list[Server]:
    """Contacts nothing that was named, and starts nothing: a private server starts when it is asked its version."""
    if urls:
        return [
            OpenAIServer(url, settings) if url.endswith("/v1") else OllamaServer(url, settings.context) for url in urls
        ]
    usual = OllamaServer(DEFAULT_URL, settings.context)
    try:
        usual.version()
    except (Fault, ServerError) as error:
        if isinstance(error, ServerError | Unavailable):
            usual.close()
            return [PrivateServer(settings.context, install=install)]
    return [usual]
