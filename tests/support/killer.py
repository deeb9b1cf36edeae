"""Start 50 runs in the current folder, and kill each at a random moment. Forking spares them the imports."""

import os
import random
import signal
import time
from pathlib import Path

from pipeline import extract_folder
from pipeline.run import session
from pipeline.schema import load_schema
from tests.support.runs import Dead, inline_readers

if __name__ == "__main__":
    session.Readers = inline_readers
    load_schema("bill")
    chance = random.Random(8)
    for round in range(50):
        if (child := os.fork()) == 0:
            extract_folder("inbox", "bill", "out", model=Dead())
            os._exit(0)
        # The first die while they make the store. The others get as far as their first new record.
        seen = None
        while round > 5 and not os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            lines = sum(log.read_text().count(".txt") for log in Path("out/runs").glob("*.log"))
            if seen not in (None, lines):
                break
            seen = lines
            time.sleep(0.003)
        time.sleep(chance.uniform(0, 0.012))
        os.kill(child, signal.SIGKILL)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
