import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import pipeline
from pipeline.cli import app
from pipeline.cli.reference import reference
from pipeline.settings import load_settings, origins
from tests.support import runs
from tests.support.runs import MANUAL, bill
from tests.support.standin import StandIn

place = runs.place
ROOT = Path(__file__).parents[2]
RUN = "extract inbox --schema bill --out out"


def rowmill(words, *more, code=0):
    result = CliRunner().invoke(app, [*words.split(), *more], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def python(*words):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run([sys.executable, *words], env=environment, capture_output=True, text=True)


def test_from_a_folder_through_a_correction_to_forgetting(place):
    place.put("a.txt", bill(1))
    place.put("b.txt", bill(2, total="999.00"))
    place.put("c.pdf", b"")
    result = rowmill(RUN)
    assert "1 accepted, 1 review, 1 failed" in result.stdout and "B-0001" in result.stdout
    assert result.stderr.count("c.pdf") == 1
    rowmill(f"{RUN} --strict", code=3)
    [line] = map(json.loads, rowmill("list --out out --status review --json").stdout.splitlines())
    assert set(line) == {
        *("id", "source", "pages", "schema", "status", "fields", "enriched", "problems", "warnings", "evidence"),
        *("duplicate_of", "layout", "model", "model_calls", "prompt_tokens", "output_tokens", "confidence", "mail"),
    }
    assert line["evidence"]["total"]["text"] == "999.00"
    assert "accepted" in rowmill(f"correct --out out {line['id'][:6]} total=132 --who kim").stdout
    assert "kim" in rowmill(f"history --out out {line['id']}").stdout
    assert "still there" in rowmill(f"forget --out out {line['id']}").stderr
    assert json.loads(rowmill("status --out out --json").stdout)["counts"]["accepted"] == 1
    assert "bill.xlsx" in rowmill("export --out out --format xlsx").stdout
    assert int(rowmill("export --out out --since 0").stdout) > 0
    assert "1 failed" in rowmill("retry --out out").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("extract nowhere", "no folder nowhere"),
        ("extract inbox --out inbox", "both the documents and the results"),
        ("extract inbox --schema nope", "no schema nope"),
        ("extract inbox --max-time soon", "--max-time"),
        ("extract inbox --locale xx_YY", "de_DE"),
        ("extract inbox --format doc", "parquet"),
        (f"{RUN} --enrich horoscope", "no look-up horoscope"),
        ("list --out nowhere", "holds no records"),
        ("list --out out --status fine", "no state fine"),
        ("correct --out out abcdef total=1", "no record abcdef"),
        ("correct --out out abcdef total", "FIELD=VALUE"),
        ("layouts show abcdef --out out", "no layout"),
        ("read nowhere.pdf", "no file"),
        ("eval inbox nowhere.jsonl", "cannot be read"),
        ("schedule inbox --at 25:00", "time of day"),
        ("schedule inbox --password x", "secret"),
        ("tools --schema nope", "no schema nope"),
        ("status --colour", "No such option"),
    ],
)
def test_bad_usage_gets_one_message_and_exit_2(place, words, message):
    pipeline.store.Store(place.out, create=True).db.close()
    assert message in rowmill(words, code=2).stderr


def test_a_dead_server_gives_exit_1(place, dead_host):
    place.put("a.txt", "It was painted green.")
    assert dead_host in rowmill(f"extract inbox --schema note --out out --host {dead_host}", code=1).stderr
    assert "stopped early" in rowmill("status --out out").stdout


def test_a_fault_of_our_own_shows_no_traceback(place, monkeypatch):
    monkeypatch.setattr("pipeline.run.ingest.scan.scan", None)
    assert "ROWMILL_DEBUG" in rowmill(RUN, code=1).stderr


def test_a_files_name_cannot_steer_the_terminal(place):
    place.put("a\x1b[2J.txt", bill(1))
    assert "\x1b" not in rowmill(RUN).output + rowmill("list --out out").output


def test_read_prints_the_text(place):
    place.put("a.txt", MANUAL)
    assert "Hold the button down" in rowmill("read inbox/a.txt").stdout


def test_layouts_are_listed_shown_and_forgotten(place):
    for n in range(3):
        place.put(f"{n}.txt", bill(n, extra="Thank you for your custom\nPayable within thirty days\nKeep this sheet"))
    rowmill(RUN)
    layout = place["2.txt"].reading.layout
    assert layout in rowmill("layouts --out out").stdout
    assert "total" in rowmill(f"layouts show {layout} --out out").stdout
    rowmill(f"layouts forget {layout} --out out")
    assert layout not in rowmill("layouts --out out").stdout


def test_eval_compares_each_field_by_its_kind(place):
    place.put("a.txt", bill(1))
    place.put("b.txt", bill(2))
    truth = [
        {"file": "a.txt", "fields": {"number": "b 0001", "total": "126", "seller": "ACME PAPERS", "mood": "good"}},
        {"file": "b.pdf", "fields": {"number": "B-0003", "total": 132.0, "seller": "Another"}},
    ]
    Path("truth.jsonl").write_text("\n".join(map(json.dumps, truth)))
    result = json.loads(rowmill("eval inbox truth.jsonl --schema bill --json").stdout)
    assert result["fields"] == {"number": 0.5, "total": 1.0, "seller": 0.5}
    assert (result["accepted_wrong"], result["unscored"]) == (1, ["mood"])
    assert "66.7%" in rowmill("eval inbox truth.jsonl --schema bill").stdout


def test_eval_neither_looks_up_nor_reports_as_the_nights_run_would(place):
    place.put("a.txt", bill(1))
    Path("rowmill.toml").write_text('enrich = "currency"\nto = "USD"\non_finish = "echo sent > mail"')
    Path("truth.jsonl").write_text('{"file": "a.txt", "fields": {"total": "126"}}')
    rowmill("eval inbox truth.jsonl --schema bill --out out")
    assert place["a.txt"].enriched == {} and not Path("mail").exists()
    rowmill(RUN)
    assert place["a.txt"].enriched and Path("mail").exists()


def test_history_tells_the_values_that_changed_from_those_that_were_confirmed(place):
    place.put("a.txt", bill(1, total="999.00"))
    place.run()
    id = place.correct("a.txt", {"total": "126.00"}, accept=True).record.id
    lines = rowmill(f"history --out out {id}").stdout.splitlines()[1:]
    assert [line for line in lines if not line.endswith(" confirmed")] == ["    total: '999.00' -> '126.00'"]
    assert len(lines) == 7 and "    net: '105.00' confirmed" in lines
    place.correct("a.txt", undo=True)
    assert rowmill(f"history --out out {id}").stdout.splitlines()[9:] == ["    total: '126.00' -> '999.00'"]


def test_schedule_passes_the_runs_options_on(place):
    line = rowmill("schedule inbox --at 3:15 --schema bill --no-layouts --max-time 4h").stdout
    assert line.startswith("15 3 * * *") and "--schema bill --no-layouts --max-time 4h" in line


def test_init_makes_a_folder_that_works_and_overwrites_nothing(place):
    rowmill("init")
    with Path("rowmill.toml").open("a") as file:
        file.write("# mine\n")
    rowmill("init")
    assert "# mine" in Path("rowmill.toml").read_text()
    result = python("-m", "pipeline", "extract", "inbox")
    assert result.returncode == 0, result.stderr
    assert place.column("total", "order") == ["144.00"]


def test_a_flag_wins_over_a_variable_and_that_over_the_file(place, monkeypatch):
    Path("rowmill.toml").write_text('schema = "a,b"\nmodel = "file"\nto = "CHF"\nmax-time = "1h30m"')
    for name, value in {"MODEL": "variable", "TO": "USD", "PASSWORD": "12,34", "HOST": "http://u:pw@a,b"}.items():
        monkeypatch.setenv(f"ROWMILL_{name}", value)
    settings = load_settings({"to": "GBP", "locale": None})
    assert (settings.schemas, settings.model, settings.to, settings.max_time) == (["a", "b"], "variable", "GBP", 5400)
    assert [each.get_secret_value() for each in settings.password] == ["12,34"]
    assert (settings.shown()["host"], settings.shown()["password"]) == ("http://***@a, b", "**********")
    where = origins({"to": "GBP"})
    assert [where[name] for name in ("schemas", "model", "to", "locale")] == [
        "rowmill.toml", "ROWMILL_MODEL", "--to", "default",
    ]  # fmt: skip


@pytest.mark.parametrize(("text", "message"), [('modle = "x"', "Did you mean model"), ("= 1", "cannot be read")])
def test_a_slip_in_the_settings_file_is_named(place, text, message):
    Path("rowmill.toml").write_text(text)
    assert message in rowmill(RUN, code=2).stderr


def test_help_and_status_import_nothing_heavy(place):
    place.run()
    for words in (["--help"], ["status", "--out", "out"]):
        result = python("-X", "importtime", "-m", "pipeline", *words)
        imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
        assert result.returncode == 0 and not imported & {"pipeline.extract", "polars", "rich", "httpx", "babel"}


def test_the_public_names_are_these_and_all_resolve():
    assert " ".join(pipeline.__all__) == (
        "As ConflictError Correction Currency Document Evidence Extra HoldContext Iban Identifier Key Labels Lookup "
        "McpServer NoResultError Printed Problem Product Rate Reading Record Role RowmillError SchemaError ServerError "
        "Settings Shape StoreError Sum Summary TaxId Teaching Titles Totals UnavailableError UsageError When Xml "
        "audit_records correct_record export_changes export_records extract_folder forget_records hold list_records "
        "release_record retry_records teach_folder tool watch_folder"
    )
    assert all(getattr(pipeline, name) for name in pipeline.__all__)


def test_the_reference_is_current():
    assert (ROOT / "docs/cli.md").read_text() == reference(), "Run python -m pipeline.cli.reference > docs/cli.md"


def test_a_real_model_reads_a_document_and_is_remembered(real, place):
    place.put("a.txt", "Colour: green")
    rowmill(f"extract inbox --schema note --out out --host {real.host} --model {real.model}")
    first = place["a.txt"]
    assert first.reading.model_calls and first.reading.prompt_tokens and first.status in ("accepted", "review")
    rowmill("retry --all --out out")
    assert place["a.txt"].reading.model == first.reading.model
    assert place["a.txt"].reading.model_calls > first.reading.model_calls


def test_a_model_that_was_named_but_not_needed_is_remembered(place):
    place.put("a.txt", bill(1))
    with StandIn(lambda request: {"colour": "green"}) as server:
        rowmill(f"{RUN} --host {server.host} --model {server.model}")
        place.put("b.txt", "It was painted green.")
        rowmill(f"extract inbox --schema note --out out --host {server.host}")
    assert place["b.txt"].reading.model == server.model


def test_doctor_shows_settings_and_checks_and_fails_without_a_server(place, monkeypatch, dead_host):
    monkeypatch.setattr("pipeline.read.check_ocr", lambda: "its models read a picture")
    monkeypatch.setenv("ROWMILL_API_KEY", "tulip-key")
    with StandIn(lambda request: "Hello.") as server:
        shown = " ".join(rowmill(f"doctor --model {server.model} --host {server.host}").stdout.split())
    assert f"host --host {server.host}" in shown and "api_key ROWMILL_API_KEY" in shown and "tulip" not in shown
    assert all(check in shown for check in ("ok server", "ok format enforced", "note vision", "ok OCR"))
    assert "FAIL  server" in rowmill(f"doctor --host {dead_host}", code=1).stdout


def test_the_ocr_runtime_is_not_loaded_before_its_telemetry_is_off(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    script = """
import os, sys
def watch(event, given):
    if event == "import" and given[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)
sys.addaudithook(watch)
from pipeline.read import check_ocr
check_ocr()
"""
    assert python("-c", script).stdout.split() == ["1"]


def test_the_summary_counts_look_ups_and_a_correction_fills_those_that_need_no_model(place):
    lookups = """
    ledger: ClassVar = Lookup("ledger", account, bind={"seller": "seller"})
    guess: ClassVar = Lookup("guess", account, ask="Find the account.")
"""
    tool = '''
from pipeline import Lookup, UnavailableError, tool

@tool
def account(seller: str) -> str:
    """The seller's account."""
    raise UnavailableError("The ledger is down.")
'''
    (place.root / "schemas/bill.py").write_text(tool + runs.BILL + lookups)
    place.put("a.txt", bill(1))
    rowmill(RUN)
    said = rowmill(f"{RUN} --enrich ledger,currency --to USD").stdout
    assert "Look-ups: 1 done, 1 failed." in said and "nothing new" not in said
    with pytest.raises(pipeline.ServerError):
        place.run(enrich="guess,currency", to="USD")
    place.correct("a.txt", {"tax": "31", "total": "136"})
    assert place.column("total_converted") == ["136.00"]
    assert place.column("enrichment_problem") == ["guess: It needs the model, so it waits for the next run."]
    assert place.value("SELECT enriched_by FROM records") is None


@pytest.mark.parametrize(
    "slip", ["--enrich nope", "--enrich currency --to XXX", "--model gpt-oss:cloud", "--fallback-model gpt-oss:cloud"]
)
def test_schedule_refuses_what_would_fail_at_night(place, slip):
    assert slip.split()[-1] in rowmill(f"schedule inbox --schema bill {slip}", code=2).stderr
