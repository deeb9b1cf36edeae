"""Requests a second from one model server, and from several.

    python -m benchmarks.servers [--servers 8 --slots 1 --delay 0.2]
    python -m benchmarks.servers --host URL --host URL --model NAME

Without --host, the servers are loopback stand-ins that take a fixed time for each answer. Start-up is left out.
"""

import argparse
import time
from contextlib import ExitStack

from benchmarks.standin import StandIn
from pipeline.llm import connect
from pipeline.run.executors.scheduler import Task, drive
from pipeline.settings import Settings

WARM_UP = 25
FORMAT = {"type": "object", "properties": {"paid": {"type": "boolean"}}, "required": ["paid"]}


def rate(hosts: list[str], name: str, each: int) -> float:
    with connect(Settings(host=hosts, model=name)) as model:

        def task(number: int) -> Task:
            prompt = f"Bill {number} was paid in cash. Was it paid?"
            yield lambda: model.generate("Answer in JSON.", prompt, FORMAT, max_tokens=40)

        drive(map(task, range(WARM_UP * len(hosts))), lambda: model.concurrency)
        started = time.perf_counter()
        drive(map(task, range(each * len(hosts))), lambda: model.concurrency)
        return each * len(hosts) / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--host", action="append")
    parser.add_argument("--model", default=StandIn.model)
    parser.add_argument("--servers", type=int, default=8)
    parser.add_argument("--slots", type=int, default=1)
    parser.add_argument("--delay", type=float, default=0.2)
    parser.add_argument("--each", type=int, default=30, help="requests for each server")
    given = parser.parse_args()
    with ExitStack() as stack:
        hosts = given.host or [
            stack.enter_context(StandIn(slots=given.slots, delay=given.delay)).host for _ in range(given.servers)
        ]
        one, several = (rate(some, given.model, given.each) for some in (hosts[:1], hosts))
    print(f"1 server: {one:.2f} requests/s. {len(hosts)} servers: {several:.2f} requests/s, {several / one:.2f} times.")


if __name__ == "__main__":
    main()
