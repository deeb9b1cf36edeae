"""An Ollama of our own, on a free loopback port, installed first if need be."""

import asyncio
import logging
import os
import shutil
import socket
import subprocess
import sys
import threading
from pathlib import Path

import stamina
from filelock import FileLock
from platformdirs import user_cache_path

from pipeline.errors import ServerError
from pipeline.llm.native import OllamaServer
from pipeline.llm.server import Unavailable

log = logging.getLogger(__name__)

START_SECONDS = 60
_BY_HAND = "Install it from https://ollama.com/download, or name a server with --host."


def cache() -> Path:
    folder = user_cache_path("rowmill", appauthor=False)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def program(*, install: bool) -> str:
    """The user's own `ollama`, else the one in our cache folder."""
    if found := shutil.which("ollama"):
        return found
    prefix = cache() / "ollama"
    complete = prefix / "complete"
    with FileLock(cache() / "ollama.lock"):
        if not complete.exists():
            if not install:
                raise ServerError("Ollama is neither running nor installed. `rowmill extract` will install it.")
            log.info("Ollama is not installed. Installing it from conda-forge into %s.", prefix)
            try:
                asyncio.run(_install(prefix))
            except Exception as error:  # Rattler's errors share no base class.
                raise ServerError(f"Ollama could not be installed ({error}). {_BY_HAND}") from error
            complete.touch()
    folders = os.pathsep.join(str(prefix / folder) for folder in ("bin", "Library/bin", "Scripts"))
    if found := shutil.which("ollama", path=folders):
        return found
    raise ServerError(f"The Ollama in {prefix} is damaged. Delete that folder and run again.")


async def _install(prefix: Path) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], ["ollama"], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, target_prefix=prefix, show_progress=sys.stderr.isatty())


class PrivateServer(OllamaServer):
    """Starts when it is asked its version, and so starts again after a crash. Stops when closed."""

    def __init__(self, context: int, *, install: bool = True, environment: dict[str, str] | None = None) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            host = f"127.0.0.1:{free.getsockname()[1]}"
        super().__init__(f"http://{host}", context)
        self._environment = {"OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"} | (environment or {})
        self._install = install
        self._supervisor: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._closed = False

    def version(self) -> str:
        if self._supervisor is None or self._supervisor.poll() is not None:
            self._start()
        return super().version()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._supervisor:
                self._supervisor.communicate(b"\n")  # Closing the pipe is not enough: a forked child may hold it too.
        super().close()

    def _start(self) -> None:
        command = [sys.executable, "-I", str(Path(__file__).with_name("supervisor.py")), program(install=self._install)]
        logfile = cache() / "ollama.log"
        with self._lock, logfile.open("wb") as output:
            if self._closed:
                raise ServerError("The connection to the model was closed.")
            log.info("Starting a private Ollama at %s. It stops when this command ends.", self.url)
            supervisor = self._supervisor = subprocess.Popen(
                [*command, "serve"],
                env=os.environ | self._environment,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,  # Ctrl-C is for us, and we stop it in good order.
            )

        def starting(error: BaseException) -> bool:
            return isinstance(error, Unavailable) and supervisor.poll() is None

        waiting = stamina.retry(on=starting, attempts=None, timeout=START_SECONDS, wait_max=0.1)
        try:
            waiting(super().version)()
        except Unavailable:
            raise ServerError(f"{command[-1]} did not start; see {logfile}. {_BY_HAND}") from None
