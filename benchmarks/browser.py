"""A real `rowmill review`, and a browser to look at it."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def serving(out, *options):
    """The address that the command prints. It has been stopped, and has ended well, when the block is left."""
    command = [sys.executable, "-m", "pipeline", "review", "--out", str(out), "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()
    assert process.returncode == 0 or sys.platform == "win32"


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    quiet = "gpu quic background-networking component-update sync"
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{name}" for name in quiet.split())]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


def named_page(context, address, name="Accounts"):
    """The review page, opened by someone who has given their name before."""
    context.add_cookies([{"name": "rowmill_reviewer", "value": name, "domain": "127.0.0.1", "path": "/"}])
    (page := context.new_page()).goto(address)
    return page
