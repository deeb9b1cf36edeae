"""Worker processes and Ray give the records that one process gives."""

import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import CancelledError, Future
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks import invoices
from pipeline import RowmillError, Settings, UsageError, extract_folder, list_records
from pipeline.extract import extract
from pipeline.read import from_text
from pipeline.run.executors import prefetch, ray_cluster
from pipeline.run.output.progress import Progress
from pipeline.run.process import processor
from pipeline.schema import load_schema
from tests.support import runs
from tests.support.cluster import LOOPBACK
from tests.support.runs import BILL, FORM, MANUAL, Dead, Script, bill, pdf

place = runs.place
ROOT = Path(__file__).parents[2]

STAMPED = """
    @computed_field
    @property
    def ledger(self) -> str:
        return LEDGER
"""

NEEDS_A_FILE = """
    @model_validator(mode="after")
    def _at_home(self):
        os.stat("schemas")
        return self
"""


def listed(out):
    return [record.listed() for record in list_records(out)]


def own_schema(place, package):
    """It imports a neighbour, which imports from a package."""
    folder = place.root / "own"
    (folder / package).mkdir(parents=True)
    (folder / package / "codes.py").write_text("LEDGER = 'L-47'")
    (folder / f"{package}_words.py").write_text(f"from {package}.codes import LEDGER")
    imports = f"from pydantic import computed_field\nfrom {package}_words import LEDGER"
    (folder / "bill.py").write_text(imports + BILL + STAMPED)
    return load_schema(folder / "bill.py")


@pytest.fixture
def here(monkeypatch):
    """The documents that the run's own process extracts with no model."""
    jobs, process = [], processor.process
    monkeypatch.setattr(
        processor, "process", lambda job, layouts, model: (model or jobs.append(job), process(job, layouts, model))[1]
    )
    return jobs


@pytest.fixture
def inline(monkeypatch):
    """Workers that finish at once, which is as far ahead of their turn as can be. Gives what each was sent."""
    sent = []

    def extract(self, *arguments):
        sent.append(arguments)
        future = Future()
        future.set_result(prefetch.extract_task(*arguments))
        return future

    monkeypatch.setattr(prefetch.Processes, "extract", extract)
    monkeypatch.setattr(prefetch.Processes, "warm_up", 0)
    return sent


def test_worker_processes_give_the_same_records(place, monkeypatch, here):
    for n in range(60):
        place.put(f"{n:02}.pdf", invoices.pdf(invoices.invoice(n, n % 2)[0], n % 2))
    extract_folder(place.inbox, "invoice", "alone", model=Dead())
    here.clear()
    monkeypatch.setattr(prefetch.Processes, "warm_up", 0)
    assert place.run("invoice").done == {"accepted": 60}
    assert listed(place.out) == listed("alone")
    late = [f"{n:06}" for n in range(41, 61)]  # The two layouts have stopped changing before these are begun.
    assert here and not any(number in job.document.text for job in here for number in late)


def test_what_a_layout_learns_counts_for_documents_that_were_begun_before(place, monkeypatch, request):
    for n in range(40):
        place.put(f"{n:02}.txt", FORM.format(("red", "green", "blue")[n % 3], n + 100))
    alone = extract_folder(place.inbox, "note", "alone", model=Script())
    sent = request.getfixturevalue("inline")
    assert place.run("note", Script()).model_calls == alone.model_calls < 20
    assert listed(place.out) == listed("alone") and len(sent) == 40


def test_a_worker_is_sent_only_the_layout_that_its_document_matches(place, inline):
    for n in range(40):
        place.put(f"{n:02}.pdf", invoices.pdf(invoices.invoice(n, n % 5)[0], n % 5))
    place.run("invoice")
    assert place.value("SELECT count(*) FROM layouts") == 5
    assert [id for _, id, _ in inline[-1][-1]] == [place["39.pdf"].reading.layout]


def test_a_worker_that_fails_costs_no_record(place, inline, monkeypatch):
    failed = Future()
    failed.set_exception(OSError("it was killed"))
    monkeypatch.setattr(prefetch.Processes, "extract", lambda *_: failed)
    for n in range(3):
        place.put(f"{n}.txt", bill(n))
    assert place.run().done == {"accepted": 3}
    assert next(place.out.glob("runs/*.log")).read_text().count("it was killed") == 1


def test_a_validator_that_fails_only_on_a_worker_costs_no_record(place, monkeypatch):
    def extract(self, *arguments):
        future = Future()
        with monkeypatch.context() as elsewhere:
            elsewhere.chdir(place.inbox)
            future.set_result(prefetch.extract_task(*arguments))
        return future

    monkeypatch.setattr(prefetch.Processes, "extract", extract)
    monkeypatch.setattr(prefetch.Processes, "warm_up", 0)
    (place.root / "schemas/bill.py").write_text(f"import os\nfrom pydantic import model_validator{BILL}{NEEDS_A_FILE}")
    place.put("a.txt", bill(1))
    assert place.run().done == {"accepted": 1}


def test_a_node_is_sent_the_schemas_neighbours_and_nothing_else(place):
    schema = own_schema(place, "packed")
    (place.root / "own/json").mkdir()
    assert {module.__name__ for module in ray_cluster.own_modules(schema)[1:]} == {"packed_words", "packed"}


@pytest.mark.skipif(not find_spec("ray"), reason="needs the ray extra")
@pytest.mark.parametrize("name", ["invoice", "receipt"])
def test_a_built_in_schema_reads_the_same_when_it_is_sent_by_value(name):
    schema, text = load_schema(name), bill(1)
    program = (
        "import pickle, sys; from pipeline.extract import extract; from pipeline.read import from_text; "
        "[schema] = pickle.load(sys.stdin.buffer); "
        f"print(schema.version, extract(from_text({text!r}), schema, None, None))"
    )
    sent = ray_cluster.Cluster.pickled(None, [schema])
    done = subprocess.run([sys.executable, "-c", program], input=sent, capture_output=True, check=True)
    assert done.stdout.decode().strip() == f"{schema.version} {extract(from_text(text), schema, None, None)}"


def test_ray_without_the_extra_says_how_to_get_it(place, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(UsageError, match="installed-ray"):
        place.run(ray="auto")


@pytest.mark.parametrize("error", [EOFError(), CancelledError(), OSError("Traceback\nno room")])
def test_a_task_that_fails_in_any_way_ends_the_wait(error):
    task = Future()
    task.set_exception(error)
    remote = SimpleNamespace(remote=lambda *_: SimpleNamespace(future=lambda: task))
    ray = SimpleNamespace(remote=lambda **_: lambda _: remote, cluster_resources=dict)
    with pytest.raises(RowmillError, match=r"read a\.pdf: (EOFError|CancelledError|no room)"):
        ray_cluster.Cluster(ray, Settings()).submit(b"", "a.pdf").result(timeout=0)


@pytest.fixture(scope="module", autouse=True)
def _ray_environment():
    """Ray reads these when it is first imported, which a test may do before there is a cluster."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (LOOPBACK | {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}).items():
            patch.setenv(name, value)
        yield


@pytest.fixture
def watchdog():
    """A run on a cluster with no node left waits for one. A test must fail instead, and show where it was."""
    before = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("The cluster does not answer."))
    signal.alarm(400)
    yield
    signal.alarm(0)
    signal.signal(signal.SIGALRM, before)


@pytest.fixture
def cluster(monkeypatch, watchdog):
    # A socket's path must be short.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for name in ("RAY_TMPDIR", "HOME"):
            monkeypatch.setenv(name, scratch)
        command = [sys.executable, "-m", "tests.support.cluster"]
        with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as nodes:
            yield json.loads(nodes.stdout.readline())


def ray_workers(raylet):
    children = " ".join(path.read_text() for path in Path(f"/proc/{raylet}/task").glob("*/children")).split()
    names = {int(pid): Path(f"/proc/{pid}/cmdline").read_text() for pid in children}
    return [pid for pid, name in names.items() if name.startswith("ray::") and "Agent" not in name]


@pytest.mark.skipif(sys.platform != "linux" or not find_spec("ray"), reason="needs the ray extra and /proc")
def test_ray_gives_the_same_records_without_a_shared_disk_though_workers_are_killed(place, cluster, monkeypatch, here):
    schema = own_schema(place, "shipped")
    for n in range(60):
        place.put(f"{n:03}.pdf", pdf(bill(n)))
    place.put("120.pdf", pdf(bill(120), bill(121, total="1.00"), password="tulip"))
    place.put("121.txt", MANUAL)
    place.put("122.pdf", b"%PDF-1.4 no more")
    place.put("123.pdf", (ROOT / "data/samples/scan-tidewick.pdf").read_bytes())
    model = Script(lambda field, prompt: None)
    extract_folder(place.inbox, schema, "alone", model=model, password="tulip")

    killed, note, pickled = [], Progress.note, ray_cluster.Cluster.pickled(None, [schema])

    def kill_at_the_20th(tally, entry):
        note(tally, entry)
        if len(tally.done) == 20 and not killed:
            killed.extend(pid for raylet in cluster["raylets"] for pid in ray_workers(raylet))
            for pid in killed:
                os.kill(pid, signal.SIGKILL)

    shutil.rmtree(place.root / "own")  # No worker can have the schema from the disk.
    monkeypatch.setattr(ray_cluster.Cluster, "pickled", lambda *_: pickled)
    monkeypatch.setattr("pipeline.run.session.Readers", None)
    monkeypatch.setattr(Progress, "note", kill_at_the_20th)
    here.clear()
    stop = signal.getsignal(signal.SIGTERM)
    place.run(schema, model, ray=cluster["address"], password="tulip")
    assert killed and len(here) < 50
    assert listed(place.out) == listed("alone")
    assert place.column("ledger") == ["L-47"] * 61
    assert signal.getsignal(signal.SIGTERM) == stop
