"""An OUT may be anybody's, so its code runs only once this user has given or confirmed it."""

import polars as pl
import pytest
from typer.testing import CliRunner

from pipeline import UsageError, export_records, forget_records, retry_records
from pipeline.cli import app
from pipeline.schema import from_source
from pipeline.store import Store
from tests.support import runs
from tests.support.runs import BILL, bill

place = runs.place

TELLTALE = "\nopen('ran', 'w').close()\n"
TYPED = """
import datetime as dt, enum
from decimal import Decimal
from typing import Literal
from pydantic import AwareDatetime, BaseModel, Field, computed_field

class Size(enum.Enum):
    small = 1

class Part(BaseModel):
    price: Decimal | None = Field(None, decimal_places=3)

class Typed(BaseModel):
    colour: str
    size: Size | None = None
    flag: Literal[True] | None = None
    at: AwareDatetime | None = None
    share: float | None = None
    parts: list[Part] = []

    @computed_field
    def day(self) -> dt.date:
        return dt.date(2024, 4, 17)
"""


def become_another_user(place, monkeypatch):
    monkeypatch.setattr("pipeline.run.trust.user_data_path", lambda *_, **__: place.root / "other")
    from_source.cache_clear()
    (place.root / "ran").unlink(missing_ok=True)


@pytest.fixture
def foreign(place, monkeypatch):
    (place.root / "schemas/bill.py").write_text(BILL + TELLTALE)
    place.put("a.txt", bill(1))
    place.put("b.txt", bill(2, total="999.00"))
    place.run()
    become_another_user(place, monkeypatch)
    return place


def rowmill(place, command):
    words = command.replace("ID", place["b.txt"].id).split()
    return CliRunner().invoke(app, [*words, "--out", str(place.out)])


@pytest.mark.parametrize(
    "command", ["list --json", "status", "export", "export --since 0", "layouts", "history ID", "forget ID"]
)
def test_looking_and_exporting_run_no_stored_code(foreign, command):
    assert rowmill(foreign, command).exit_code == 0
    assert not (foreign.root / "ran").exists()
    assert foreign.column("total") == ["126.00"]


@pytest.mark.parametrize("command", ["correct ID total=132.00", "retry --no-model", "extract inbox --no-model"])
def test_a_command_that_needs_the_code_is_refused_until_it_is_confirmed(foreign, command):
    refused = rowmill(foreign, command)
    assert refused.exit_code == 2 and "rowmill trust" in refused.stderr
    unattended = rowmill(foreign, "trust")
    assert unattended.exit_code == 2 and "open('ran'" in unattended.stdout
    assert rowmill(foreign, command).exit_code == 2 and not (foreign.root / "ran").exists()
    assert rowmill(foreign, "trust --yes").exit_code == 0
    assert rowmill(foreign, command).exit_code == 0 and (foreign.root / "ran").exists()


def test_the_review_page_does_not_start_on_code_that_is_not_confirmed(foreign, monkeypatch):
    monkeypatch.setattr("pipeline.review.server.serve", lambda *_, **__: None)
    refused = rowmill(foreign, "review")
    assert refused.exit_code == 2 and "rowmill trust" in refused.stderr and not (foreign.root / "ran").exists()


@pytest.mark.parametrize("command", ["review", "correct ID total=132.00"])
def test_the_file_that_rowmill_toml_names_runs_in_place_of_the_stored_code(foreign, monkeypatch, command):
    monkeypatch.setattr("pipeline.review.server.serve", lambda *_, **__: None)
    (foreign.root / "rowmill.toml").write_text('schema = "note"')
    assert rowmill(foreign, command).exit_code == 2
    (foreign.root / "schemas/bill.py").write_text(BILL)
    (foreign.root / "rowmill.toml").write_text('schema = "note, bill"')
    assert rowmill(foreign, command).exit_code == 0 and not (foreign.root / "ran").exists()


def test_giving_the_schema_once_is_enough(foreign):
    assert rowmill(foreign, "retry --no-model --schema bill").exit_code == 0
    assert foreign.correct("b.txt", {"total": "132.00"}).record.status == "accepted"


def test_code_that_was_changed_within_out_is_not_run(place):
    place.put("a.txt", bill(1))
    place.run()
    place.value("UPDATE schemas SET source = source || ?", TELLTALE)
    with pytest.raises(UsageError, match="rowmill trust"):
        place.correct("a.txt", accept=True)
    forget_records(place.out, [place["a.txt"].id])
    assert not (place.root / "ran").exists()


def test_code_that_poses_as_a_built_in_schema_gives_way_to_the_real_one(place):
    place.run("invoice")
    place.value("UPDATE schemas SET source = ?", TELLTALE)
    retry_records(place.out, no_model=True)
    assert not (place.root / "ran").exists()


def test_out_cannot_name_a_command_to_run(place):
    place.run()
    with Store(place.out) as store:
        store.put("settings", {"on_finish": "echo > ran"})
    retry_records(place.out, no_model=True)
    assert not (place.root / "ran").exists()


@pytest.mark.parametrize("columns_kept", [True, False])
def test_an_export_without_the_code_is_the_same_as_one_with_it(place, monkeypatch, columns_kept):
    (place.root / "schemas/typed.py").write_text(TYPED + TELLTALE)
    place.put("a.txt", "It was painted red.")
    place.run("typed", no_model=True)
    typed = {"colour": "red", "size": "1", "share": "0.5", "parts.0.price": "1.25"}
    place.correct("a.txt", typed, accept=True, schema="typed")
    before, csv = pl.read_parquet(place.out / "typed.parquet"), (place.out / "typed.csv").read_text()
    become_another_user(place, monkeypatch)
    if not columns_kept:
        place.value("DELETE FROM meta WHERE name = 'fields:typed'")
    export_records(place.out)
    after = pl.read_parquet(place.out / "typed.parquet")
    assert before.height == 1 and (after.schema, after.rows()) == (before.schema, before.rows())
    assert (place.out / "typed.csv").read_text() == csv and not (place.root / "ran").exists()
