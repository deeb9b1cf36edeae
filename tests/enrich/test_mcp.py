"""Look-ups through a real MCP server on stdio."""

import subprocess
import sys
from pathlib import Path
from typing import ClassVar

import polars as pl
import pytest
from pydantic import BaseModel

from pipeline import Lookup, McpServer
from pipeline.enrich import Enricher
from pipeline.enrich.tools import MemoryCache
from pipeline.schema import load_schema
from pipeline.settings import Settings
from tests.support.runs import BILL, bill
from tests.support.services import Scripted, call

SCRIPT = Path(__file__).parents[1] / "support/mcp_server.py"


class Supplier(BaseModel):
    account: str
    terms_days: int


def find_supplier(name: str) -> Supplier | None:
    """Find a supplier's account by its name."""


def book(name: str) -> int:
    """Book a bill."""


def variable(name: str) -> str:
    """Read a variable."""


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    return tmp_path_factory.mktemp("mcp") / "notes.txt"


@pytest.fixture(scope="module")
def server(notes):
    return McpServer(sys.executable, SCRIPT, notes, env={"LEDGER": "main"})


def looker(tool, model=None, confirm=None, allow=(), **how):
    class Bill(BaseModel):
        seller: str
        lookups: ClassVar = [Lookup("found", tool, **(how or {"bind": {"name": "seller"}}))]

    enricher = Enricher(load_schema(Bill), Settings(enrich="found", allow=allow), model, MemoryCache(), confirm)
    return lambda seller: enricher.enrich({"seller": seller}, None)


def test_one_process_answers_every_record(server, notes):
    look = looker(server.tool(side_effects=False)(find_supplier))
    assert look("Acme Paper").columns == {"account": "70012", "terms_days": 30, "enrichment_problem": None}
    starts = notes.read_text().count("started")
    unknown = look("Nobody")
    assert ("found nothing" in unknown.problems[0], unknown.retry) == (True, False)
    assert notes.read_text().count("started") == starts


def test_a_tool_of_any_name_may_answer_in_text(server):
    tool = server.tool(name="find-as-text", side_effects=False)(find_supplier)
    assert looker(tool)("Acme Paper").columns["account"] == "70013"


def test_a_model_may_choose_the_arguments(server):
    model = Scripted(call("find_supplier", name="Acme Paper"))
    look = looker(server.tool(side_effects=False)(find_supplier), model, ask="Find the supplier.")
    assert look("ACME Paper Ltd").columns["account"] == "70012"


def test_a_tool_needs_consent_unless_told_otherwise_and_then_runs_once(server, notes):
    assert "--allow book" in looker(server.tool()(book))("A").problems[0]
    assert "refused" in looker(server.tool()(book), confirm=lambda question: False)("B").problems[0]
    assert "changes things" in looker(server.tool(side_effects=False)(book))("C").problems[0]
    allowed = looker(server.tool()(book), allow=["book"])
    assert [allowed("D").columns["found"] for _ in range(2)] == [7, 7]
    assert [line for line in notes.read_text().splitlines() if line != "started"] == ["booked D"]


def test_the_server_gets_none_of_our_secrets(notes, monkeypatch):
    monkeypatch.setenv("ROWMILL_API_KEY", "secret")
    look = looker(McpServer(sys.executable, SCRIPT, notes, env={"LEDGER": "own"}).tool(side_effects=False)(variable))
    assert [look(name).columns["found"] for name in ("ROWMILL_API_KEY", "LEDGER")] == ["unset", "own"]


@pytest.mark.parametrize(
    ("seller", "cause"), [("fault", "failed"), ("crash", "failed"), ("long", "longer than"), ("slow", "no answer")]
)
def test_a_failure_is_queued_and_the_next_record_is_answered(server, seller, cause):
    patient = looker(server.tool(side_effects=False)(find_supplier))
    hasty = looker(server.tool(side_effects=False, timeout=0.5)(find_supplier))
    assert patient("Acme Paper").columns["account"] == "70012"
    failed = (hasty if seller == "slow" else patient)(seller)
    assert (cause in failed.problems[0], failed.retry, failed.columns["account"]) == (True, True, None)
    assert patient("Acme Paper").columns["account"] == "70012"


@pytest.mark.parametrize("command", [["no-such-program-here"], [sys.executable, "-c", "pass"]])
def test_a_server_that_does_not_start_is_named(command):
    result = looker(McpServer(*command).tool(side_effects=False)(find_supplier))("Acme Paper")
    assert ("did not start" in result.problems[0], result.retry) == (True, True)


def test_a_tool_that_the_server_lacks_is_named_with_those_it_has(server):
    [problem] = looker(server.tool(name="find", side_effects=False)(find_supplier))("Acme Paper").problems
    assert "has no tool find. It has find_supplier" in problem


def test_a_run_adds_the_columns_and_ends_its_server(tmp_path, dead_host):
    (tmp_path / "inbox").mkdir()
    (tmp_path / "inbox/a.txt").write_text(bill())
    lookup = f'''
from pipeline import Lookup, McpServer

@McpServer({sys.executable!r}, {str(SCRIPT)!r}, "notes.txt").tool(side_effects=False)
def find_supplier(name: str) -> dict[str, str | int]:
    """Find a supplier."""

class Bill(BaseModel):
    lookups: ClassVar = [Lookup("supplier", find_supplier, bind={{"name": "seller"}})]
'''
    (tmp_path / "bill.py").write_text(BILL.replace("class Bill(BaseModel):\n", lookup))
    command = f"-m pipeline extract inbox --schema bill.py --enrich supplier --out out --model none --host {dead_host}"
    # The server shares our standard error, so this returns only once it has ended too.
    done = subprocess.run([sys.executable, *command.split()], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    assert pl.read_parquet(tmp_path / "out/bill.parquet")["supplier"][0] == '{"account": "70012", "terms_days": 30}'
