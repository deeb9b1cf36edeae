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
from pipeline.llm.native import OllamaServer, request_extras
from pipeline.llm.server import Server

log = logging.getLogger(__name__)

REGISTRY_SECONDS = 45.0
RECHECK_SECONDS = 4.0
"""For the registry, when the fallback is there already."""
DOWNLOAD_SECONDS = 900.0
"""The longest silence within a download. Checking a large file's digest is silent."""


class RegistryError(ServerError):
    """Ollama's registry cannot be reached."""


class OutdatedError(ServerError):
    """The registry gives this model only to a newer Ollama."""


def as_ollama(server: Server) -> OllamaServer | None:
    """Ollama's own API on this server, if it is an Ollama."""
    found = server.ollama if isinstance(server, OpenAIServer) else server
    return found if isinstance(found, OllamaServer) else None


def ensure_model(server: Server, name: str | None, *, fetch: bool = True) -> str:
    """Select the named model on this server, or else the default one, and return its name."""
    api = as_ollama(server)
    if api is None:
        name = name or _served(server)
        names.check(name)
        server.select(name)
        return name
    if name is None:
        name = _default(api, fetch)
    if fetch and api.show(names.tag(name)) is None:
        if name.startswith("hf:"):
            import_model(api, name)
        else:
            pull(api, name, REGISTRY_SECONDS)
    elif name.startswith("hf:") and api.show(names.tag(name)) is None:
        raise ServerError(f"{name} has not been imported into {api.url} yet.")
    server.select(names.tag(name))
    return name


def _served(server: Server) -> str:
    served = list(server.models()) if isinstance(server, OpenAIServer) else []
    if len(served) == 1:
        return served[0]
    if names.DEFAULT in served:
        return names.DEFAULT
    raise ServerError(f"Name a model with --model. {server.url} lists: {', '.join(served[:20]) or 'none'}.")


def _default(api: OllamaServer, fetch: bool) -> str:
    if api.show(names.DEFAULT) is not None:
        return names.DEFAULT
    imported = api.show(names.tag(names.FALLBACK)) is not None
    if not fetch:
        return names.FALLBACK if imported else names.DEFAULT
    try:
        pull(api, names.DEFAULT, RECHECK_SECONDS if imported else REGISTRY_SECONDS)
    except RegistryError:
        log.warning(
            "Ollama's registry cannot be reached, so %s cannot be pulled. Using %s from huggingface.co instead. "
            "It is a weaker model, so more records will need review.",
            names.DEFAULT,
            names.FALLBACK,
        )
        return names.FALLBACK
    return names.DEFAULT


def pull(api: OllamaServer, name: str, seconds: float) -> None:
    """`seconds` is how long the registry has to show that it is there."""
    try:
        _pull(api, name, seconds)
    except OutdatedError:
        if not api.upgrade():
            raise
        _pull(api, name, seconds)


def _pull(api: OllamaServer, name: str, seconds: float) -> None:
    log.info("Pulling %s into %s.", name, api.url)
    layers: dict[str, tuple[int, int]] = {}
    with api.translated(), tqdm(desc=name, unit="B", unit_scale=True, delay=0.5, disable=None) as bar:
        for silence in (seconds, DOWNLOAD_SECONDS):
            try:
                with request_extras({}, silence):
                    for step in api.client.pull(name, stream=True):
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
                if error.status_code == 412 or re.search(r"manifest: 412|newer version", str(error.error)):
                    raise _outdated(api, name) from None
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


def _outdated(api: OllamaServer, name: str) -> OutdatedError:
    """The registry's answer names no version, so only the default model's is known."""
    known = name == names.DEFAULT and not api.at_least(names.DEFAULT_NEEDS)
    needed = f"Ollama {names.DEFAULT_NEEDS} or newer" if known else "a newer Ollama"
    return OutdatedError(
        f"{name} needs {needed}, and {api.url} runs {api.release}. Install the current one from "
        f"https://ollama.com/download, or name another model, such as --model {names.FALLBACK}."
    )


def _failure(name: str, said: str, *, reached: bool) -> ServerError:
    said = " ".join(said.split())[:300]
    if re.search(r"file does not exist|invalid model name", said):
        return ServerError(f"There is no model {name}, here or in Ollama's registry. Check the name given to --model.")
    if reached or re.search(r"no space left|permission denied", said):
        return ServerError(f"{name} could not be pulled ({said}). Run again to go on, or name another with --model.")
    return RegistryError(
        f"{name} is not on the server, and Ollama's registry cannot be reached ({said}). "
        f"Run again when it can, or name another model, such as --model {names.FALLBACK}."
    )
