"""A real PostgreSQL on a loopback port, with a password, for as long as a `with` lasts."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

PASSWORD = "pa55@w0rd:x"


def programs():
    """Debian keeps the server's programs off the PATH."""
    found = [*filter(None, [shutil.which("initdb")]), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    return Path(found[-1]).resolve().parent if found else None


@contextmanager
def postgres():
    """Gives `HOST:PORT`, where the user `rowmill` may do anything."""
    if (folder := programs()) is None:
        pytest.skip("PostgreSQL is not installed: its initdb was not found")
    user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None  # It refuses to run as root.
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as home:  # Pytest's own folders are closed to other users.
        Path(home, "password").write_text(PASSWORD)
        if user:
            for path in (home, Path(home, "password")):
                shutil.chown(path, user)

        def run(program, *arguments):
            command = [folder / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=home, user=user, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "rowmill", "--pwfile=password", "--auth=scram-sha-256", "-E", "UTF8", "--no-locale", "-N")
        options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories="
        run("pg_ctl", "start", "--wait", "-l", "log", "-o", options)
        try:
            yield f"127.0.0.1:{port}"
        finally:
            run("pg_ctl", "stop", "--wait", "-m", "immediate")
