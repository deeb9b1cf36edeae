"""An Ollama of our own, on a free loopback port, installed first if need be."""

import asyncio
import logging
import os
import shutil
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import stamina
from filelock import FileLock

from pipeline.errors import ServerError
from pipeline.llm import names
from pipeline.llm.native import OllamaServer
from pipeline.llm.server import Unavailable
from pipeline.programs import cache, find_in

if TYPE_CHECKING:
    from rattler import RepoDataRecord

log = logging.getLogger(__name__)

START_SECONDS = 60
_BY_HAND = "Install it from https://ollama.com/download, or name a server with --host."


def program(*, install: bool) -> str:
    """The user's own `ollama`, else the one in our cache folder."""
    if found := shutil.which("ollama"):
        return found
    prefix = cache() / "ollama"
    with FileLock(cache() / "ollama.lock"):
        if not (prefix / "complete").exists():
            if not install:
                raise ServerError("Ollama is neither running nor installed. `rowmill extract` will install it.")
            log.info("Ollama is not installed. Installing it from conda-forge into %s.", prefix)
            _install(_packages())
    if found := find_in(prefix):
        return found
    raise ServerError(f"The Ollama in {prefix} is damaged. Delete that folder and run again.")


def _packages() -> "list[RepoDataRecord]":
    """The newest Ollama for this machine, with what it needs. conda-forge gives a CUDA build only when asked for one.

    Its newest CUDA build for an older driver may be too old for the default model, and then the CPU build is taken.
    """
    import rattler
    from rattler.exceptions import SolverError

    with _install_errors():
        machine = [each.into_generic() for each in rattler.VirtualPackage.detect()]
        packages = asyncio.run(rattler.solve(["conda-forge"], ["ollama"], virtual_packages=machine))
        if any(each.name.normalized == "__cuda" for each in machine):
            oldest = min(rattler.Version(_release(packages)), rattler.Version(names.DEFAULT_NEEDS))
            try:
                return asyncio.run(
                    rattler.solve(["conda-forge"], [f"ollama >={oldest} cuda*"], virtual_packages=machine)
                )
            except SolverError:
                log.warning(
                    "conda-forge has no recent Ollama for this GPU, so the model will run on the CPU. "
                    "To use the GPU, install Ollama from https://ollama.com/download."
                )
        return packages


def _release(packages: "list[RepoDataRecord]") -> str:
    return next(str(package.version) for package in packages if package.name.normalized == "ollama")


def _install(packages: "list[RepoDataRecord]") -> None:
    """Hold the lock while calling this."""
    import rattler

    complete = cache() / "ollama" / "complete"
    complete.unlink(missing_ok=True)
    with _install_errors():
        asyncio.run(rattler.install(packages, target_prefix=complete.parent, show_progress=sys.stderr.isatty()))
    complete.touch()


@contextmanager
def _install_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Rattler's errors share no base class.
        raise ServerError(f"Ollama could not be installed ({error}). {_BY_HAND}") from error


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

    def upgrade(self) -> bool:
        """Only the copy in our cache folder is replaced, never the user's own."""
        if shutil.which("ollama"):
            return False
        with FileLock(cache() / "ollama.lock"):
            packages = _packages()
            if self.at_least(_release(packages)):
                return False
            log.info("Upgrading Rowmill's own Ollama from %s to %s.", self.release, _release(packages))
            self._stop()
            _install(packages)
        self.version()
        return True

    def close(self) -> None:
        self._closed = True
        self._stop()
        super().close()

    def _stop(self) -> None:
        with self._lock:
            if self._supervisor:
                self._supervisor.communicate(b"\n")  # Closing the pipe is not enough: a forked child may hold it too.
                self._supervisor = None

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
