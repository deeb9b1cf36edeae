"""Time and memory of the `rowmill` command on large inputs. No model is used. Needs Linux, for /proc.

    python -m benchmarks.scale [many] [long] [convert] [--documents 100000] [--folder SCRATCH] [--ray ADDRESS]

many     one run over generated one-page invoices of 200 layouts; then a rerun, an export, --help and status
long     a PDF of 500 pages and an invoice of 5,000 lines, each beside a tenth of itself
convert  currency conversions of 10,000 stored records
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.invoices import invoice, pdf
from pipeline import list_records

LAYOUTS = 200
OLD = (1_700_000_000, 1_700_000_000)


@dataclass
class Sample:
    wall: float = 0
    cpu: float = 0
    """Of the command and its workers."""
    megabytes: float = 0
    """Of them all, with shared pages counted once."""
    records: int = 0


@dataclass
class Cost(Sample):
    samples: list[Sample] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{self.wall:.2f} s, {self.cpu:.2f} s of CPU" + (f", {self.megabytes:.0f} MB" * (self.wall > 1))


def usage(pid: int) -> tuple[float, float]:
    """CPU seconds and megabytes of a process and its children."""
    cpu = megabytes = 0.0
    with suppress(OSError, IndexError):
        cpu = sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
        cpu /= os.sysconf("SC_CLK_TCK")
        megabytes = int(Path(f"/proc/{pid}/smaps_rollup").read_text().partition("\nPss:")[2].split()[0]) / 1000
        for child in " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")).split():
            more = usage(int(child))
            cpu, megabytes = cpu + more[0], megabytes + more[1]
    return cpu, megabytes


def rowmill(folder: Path, *words: object) -> Cost:
    """Run the command, and look at it five times a second. A line on its standard error is a record."""
    cost, log, command = Cost(), folder / "stderr", [sys.executable, "-m", "pipeline", *map(str, words)]
    with log.open("wb") as errors, log.open("rb") as lines:
        before, started = sum(os.times()[2:4]), time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        while child.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                child.wait(0.2 if cost.wall > 0.5 else 0.01)
            cost.wall, cost.records = time.perf_counter() - started, cost.records + lines.read().count(b"\n")
            if child.returncode is None and cost.wall > 0.5:
                cost.samples.append(Sample(cost.wall, *usage(child.pid), cost.records))
    if child.returncode:
        sys.exit(log.read_text()[-2000:])
    cost.cpu, cost.megabytes = sum(os.times()[2:4]) - before, max((s.megabytes for s in cost.samples), default=0)
    return cost


def write(inbox: Path, count: int, **shape: int) -> dict[str, dict]:
    truths = {}
    for n in range(count):
        pages, truth = invoice(n, n % LAYOUTS, **shape)
        path = inbox / f"{n // 1000:03}" / f"{n:06}.pdf"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pdf(pages, n % LAYOUTS))
        os.utime(path, OLD)
        truths[path.relative_to(inbox).as_posix()] = truth
    return truths


def verdict(out: Path, truths: dict[str, dict]) -> str:
    records, right, layouts = 0, 0, set()
    for record in list_records(out):
        fields = record.reading.fields | {"lines": len(record.reading.fields.get("lines") or ())}
        records += 1
        right += record.status == "accepted" and truths[record.source].items() <= fields.items()
        layouts.add(record.reading.layout)
    return f"{records:,} records, {right:,} accepted and right, {len(layouts)} layouts"


def many(folder: Path, count: int, options: list[str]) -> None:
    truths, out = write(folder / "many", count), folder / "many-out"
    extract = ("extract", folder / "many", "--out", out, *options)
    cost = rowmill(folder, *extract)
    print(f"{count:,} documents: {cost}; {count / cost.wall:.0f} a second; {verdict(out, truths)}")
    last = Sample()
    for tenth in range(1, 11):
        now = next((s for s in cost.samples if s.records >= count * tenth / 10), cost)
        if done := now.records - last.records:
            wall, cpu = (1000 * seconds / done for seconds in (now.wall - last.wall, now.cpu - last.cpu))
            print(f"  to {now.records:>7,}: {wall:.2f} ms each, {cpu:.2f} ms of CPU, {now.megabytes:.0f} MB")
        last = now
    print("  stages:", json.loads(min(out.glob("runs/*.json")).read_text())["stages"])
    print(f"  store: {(out / 'rowmill.db').stat().st_size / 1e6:.0f} MB")
    print("rerun:", rowmill(folder, *extract))
    print("export:", rowmill(folder, "export", "--out", out))
    for words in (["--help"], ["status", "--out", out]):
        print(
            f"{words[0]}, the median of 5:",
            sorted((rowmill(folder, *words) for _ in range(5)), key=lambda c: c.wall)[2],
        )


def long(folder: Path, _: int, options: list[str]) -> None:
    shapes = {"1 page": (2, 2), "50 pages": (100, 2), "500 pages": (1000, 2), "500 lines": (500, 28)}
    for name, (lines, rows) in (shapes | {"5,000 lines": (5000, 28)}).items():
        truths, out = write(folder / name, 1, lines=lines, rows_a_page=rows), folder / f"{name} out"
        print(f"{name}: {rowmill(folder, 'extract', folder / name, '--out', out, *options)}; {verdict(out, truths)}")


def convert(folder: Path, count: int, options: list[str]) -> None:
    count, out = min(count, 10_000), folder / "convert-out"
    write(folder / "convert", count)
    extract = ("extract", folder / "convert", "--out", out, *options)
    rowmill(folder, *extract)
    cost = rowmill(folder, *extract, "--enrich", "currency", "--to", "CHF")
    done = sum(bool(record.enriched.get("total_converted")) for record in list_records(out))
    print(f"{done:,} of {count:,} converted, and exported again: {cost}")


def main() -> None:
    parts = {part.__name__: part for part in (many, long, convert)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--folder", type=Path, help="an empty folder to work in, which is kept")
    parser.add_argument("--ray")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch, socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))  # Nothing listens here, so a run that wants a server fails.
        nowhere = f"http://127.0.0.1:{dead.getsockname()[1]}"
        os.environ["ROWMILL_FRANKFURTER_URL"] = nowhere
        options = ["--schema", "invoice", "--host", nowhere, *(["--ray", given.ray] if given.ray else [])]
        for name in given.parts:
            parts[name](given.folder or Path(scratch), given.documents, options)


if __name__ == "__main__":
    main()
