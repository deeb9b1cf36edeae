"""Real servers and models, and a guard that keeps every test away from the developer's own Ollama."""

import os
import socket
from contextlib import closing
from typing import NamedTuple

import pytest

from pipeline.llm import hosts, names, pool
from pipeline.llm.native import OllamaServer, request_extras
from pipeline.llm.private import PrivateServer
from pipeline.llm.provisioning import ensure_model
from pipeline.programs import cache

SMALL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"


class Served(NamedTuple):
    host: str
    model: str


def pytest_collection_modifyitems(items):
    for item in items:
        if "real" in item.fixturenames:
            item.add_marker(pytest.mark.real)


@pytest.fixture(scope="session")
def dead_host():
    """A loopback port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def _no_stray_server(monkeypatch, dead_host):
    monkeypatch.setenv("OLLAMA_HOST", dead_host)
    monkeypatch.setattr(hosts, "DEFAULT_URL", dead_host)
    monkeypatch.setattr(pool, "FIRST_WAIT", 0.005)


@pytest.fixture(scope="session", autouse=True)
def _own_trust_list(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def real():
    """ROWMILL_TEST_HOST and ROWMILL_TEST_MODEL, or else our own Ollama and model, kept in the user's cache folder."""
    host, model = os.environ.get("ROWMILL_TEST_HOST"), os.environ.get("ROWMILL_TEST_MODEL") or SMALL
    if host:
        server = OllamaServer(hosts.address(host), 8192)
    else:
        server = PrivateServer(8192, environment={"OLLAMA_MODELS": str(cache() / "test-models")})
    with closing(server):
        server.version()
        ensure_model(server, model)
        if not host:  # Threads that wait for each other make a tiny model many times slower on a busy machine.
            with request_extras({}, 60):
                server.client.create("one-thread", from_=names.tag(model), parameters={"num_thread": 1})
            model = "one-thread"
        yield Served(server.url, model)


@pytest.fixture(scope="session")
def qwen_standin(real):
    """The real model behind qwen3.5's renderer and parser. At the API it behaves as the default model does."""
    name = f"qwen-standin-{os.getpid()}"
    with closing(OllamaServer(real.host, 8192)) as server:
        with request_extras({"renderer": "qwen3.5", "parser": "qwen3.5"}, 60):
            server.client.create(name, from_=names.tag(real.model))
        yield Served(real.host, name)
        with request_extras({}, 60):
            server.client.delete(name)
