"""Getting a model onto a server: it is there already, or is pulled, or is imported."""

import logging
import re
from typing import Any

import httpx
import ollama
from tqdm import tqdm

from pipeline.errors import ServerError
from pipeline.llm import names
from pipeline.llm.compatible import OpenAIServer
from pipeline.llm.huggingface import import_model
from pipeline.llm.native import OllamaServer, adding
from pipeline.llm.server import Server

log = logging.getLogger(__name__)

REGISTRY_SECONDS = 45.0
GLANCE_SECONDS = 4.0
"""For the registry, when the fallback is there already."""
DOWNLOAD_SECONDS = 900.0
"""The longest silence within a download. Checking a large file's digest is silent."""


class RegistryError(ServerError):
    """Ollama's registry cannot be reached."""


def as_ollama(server: Server) -> OllamaServer | None:
    """Ollama's own API on this server, if it is an Ollama."""
    found = server.ollama if isinstance(server, OpenAIServer) else server
    return found if isinstance(found, OllamaServer) else None


def supply(server: Server, name: str | None, *, fetch: bool = True) -> str:
    """Select the named model on this server, or else the default one, and return its name."""
    store = as_ollama(server)
    if store is None:
        name = name or _served(server)
        names.check(name)
        server.select(name)
        return name
    if name is None:
        name = _default(store, fetch)
    if fetch and store.show(names.tag(name)) is None:
        if name.startswith("hf:"):
            import_model(store, name)
        else:
            pull(store, name, REGISTRY_SECONDS)
    elif name.startswith("hf:") and store.show(names.tag(name)) is None:
        raise ServerError(f"{name} has not been imported into {store.url} yet.")
    server.select(names.tag(name))
    return name


def _served(server: Server) -> str:
    served = list(server.models()) if isinstance(server, OpenAIServer) else []
    if len(served) == 1:
        return served[0]
    if names.DEFAULT in served:
        return names.DEFAULT
    raise ServerError(f"Name a model with --model. {server.url} lists: {', '.join(served[:20]) or 'none'}.")


def _default(store: OllamaServer, fetch: bool) -> str:
    if store.show(names.DEFAULT) is not None:
        return names.DEFAULT
    imported = store.show(names.tag(names.FALLBACK)) is not None
    if not fetch:
        return names.FALLBACK if imported else names.DEFAULT
    try:
        pull(store, names.DEFAULT, GLANCE_SECONDS if imported else REGISTRY_SECONDS)
    except RegistryError:
        log.warning(
            "Ollama's registry cannot be reached, so %s cannot be pulled. Using %s from huggingface.co instead. "
            "It is a weaker model, so more records will need review.",
            names.DEFAULT,
            names.FALLBACK,
        )
        return names.FALLBACK
    return names.DEFAULT


def pull(store: OllamaServer, name: str, seconds: float) -> None:
    """`seconds` is how long the registry has to show that it is there."""
    log.info("Pulling %s into %s.", name, store.url)
    layers: dict[str, tuple[int, int]] = {}
    with store.translated(), tqdm(desc=name, unit="B", unit_scale=True, delay=0.5, disable=None) as bar:
        for silence in (seconds, DOWNLOAD_SECONDS):
            try:
                with adding({}, silence):
                    for step in store.client.pull(name, stream=True):
                        if step.digest and step.total:
                            layers[step.digest] = (step.completed or 0, step.total)
                            _show(bar, name, *map(sum, zip(*layers.values(), strict=True)))
                return
            except httpx.ReadTimeout:
                if not layers:
                    raise _failure(name, f"no answer in {seconds:.0f} s", reached=False) from None
            except ollama.ResponseError as error:
                if error.status_code == 503:
                    raise
                raise _failure(name, str(error.error), reached=bool(layers)) from None
    raise _failure(name, "the download stalled", reached=True)


def _show(bar: "tqdm[Any]", name: str, done: int, total: int) -> None:
    """A bar on a terminal, and a line for each tenth elsewhere."""
    bar.total = total
    if not bar.disable:
        bar.update(done - bar.n)
    elif 10 * done // total > 10 * bar.n // total:
        bar.n = done
        log.info("%s: %d of %d MB.", name, done // 10**6, total // 10**6)


def _failure(name: str, said: str, *, reached: bool) -> ServerError:
    said = " ".join(said.split())[:300]
    if re.search(r"file does not exist|invalid model name", said):
        return ServerError(f"There is no model {name}, here or in Ollama's registry. Check the name given to --model.")
    if reached or re.search(r"newer version|no space left|permission denied", said):
        return ServerError(f"{name} could not be pulled ({said}). Run again to go on, or name another with --model.")
    return RegistryError(
        f"{name} is not on the server, and Ollama's registry cannot be reached ({said}). "
        f"Run again when it can, or name another model, such as --model {names.FALLBACK}."
    )
