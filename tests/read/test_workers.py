import multiprocessing
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from pipeline.read import Readers
from pipeline.settings import Settings

UNGUARDED = """
import time
from pipeline.read import Readers
from pipeline.settings import Settings

try:
    with Readers(Settings()) as readers:
        print(readers.submit(b"Total 5", "a.txt").result()[0].document.text, flush=True)
        time.sleep(60)
except KeyboardInterrupt:
    pass
"""


class Fault:
    """Stands in for a file's bytes, and calls a function in the worker when its size is asked."""

    def __init__(self, function, argument):
        self.function, self.argument = function, argument

    def __len__(self):
        return self.function(self.argument)


def test_workers_start_with_the_first_file_and_end_with_the_block():
    before = set(multiprocessing.active_children())
    with Readers(Settings()) as readers:
        assert set(multiprocessing.active_children()) == before
        assert readers.submit(b"Total 5", "a.txt").result()[0].document.text == "Total 5"
    assert set(multiprocessing.active_children()) == before


def test_a_crash_costs_only_its_file():
    with Readers(Settings()) as readers:
        bad, good = readers.submit(Fault(os._exit, 9), "bad.pdf"), readers.submit(b"Total 5", "a.txt")
        assert bad.result()[0].error.startswith("bad.pdf crashed its reader")
        assert good.result()[0].document.text == "Total 5"


def test_a_hang_ends_at_the_time_limit():
    with Readers(Settings(max_read_seconds=0.3)) as readers:
        assert (
            "bad.pdf took more than 0.3 seconds" in readers.submit(Fault(time.sleep, 60), "bad.pdf").result()[0].error
        )


@pytest.mark.skipif(sys.platform == "win32", reason="uses process groups")
@pytest.mark.parametrize("ending", ["ctrl-c", "kill"])
def test_a_script_needs_no_main_guard_and_leaves_no_worker_or_traceback(tmp_path, ending):
    (script := tmp_path / "script.py").write_text(UNGUARDED)
    pipe, environment = subprocess.PIPE, os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    process = subprocess.Popen(
        [sys.executable, script], stdout=pipe, stderr=pipe, env=environment, start_new_session=True
    )
    assert process.stdout.readline() == b"Total 5\n"
    if ending == "kill":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGINT)
    # Workers share the script's standard output, so it closes only when the last of them has gone.
    output, errors = process.communicate(timeout=30)
    assert output == b""
    assert b"Traceback" not in errors
