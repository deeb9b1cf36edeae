"""An OUT that another version of Rowmill has written."""

import io
import shutil
import zipfile

import pytest

from pipeline import retry_records
from pipeline.errors import UnreadableError
from pipeline.run.options import schemas_for
from pipeline.schema.load import BUILT_IN
from pipeline.settings import Settings
from pipeline.store import Store
from tests.support import runs
from tests.support.runs import BILL, Dead, Script, bill, pdf, scans

place = runs.place


def test_a_part_whose_name_is_spelt_anew_is_not_exported_twice(place, monkeypatch):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
        zipped.writestr("март.txt", bill(1, number=False))
        zipped.writestr("broken.pdf", "%PDF-1.4 no more")
    place.put("a.zip", archive.getvalue())
    with monkeypatch.context() as patch:
        patch.setattr("pipeline.read.archive._name", lambda entry: entry.filename.encode().decode("cp437"))
        place.run()
    retry_records(place.out, model=Dead())
    assert place["a.zip/март.txt"].status == "duplicate"
    assert place.column("total") == ["126.00"]


def test_a_page_that_cannot_be_drawn_goes_to_review_and_stops_no_run(place, monkeypatch):
    def render(*_):
        raise UnreadableError("Page 1 cannot be drawn.")

    place.put("a.pdf", pdf("The shed is teal."))
    scans(monkeypatch, "The shed is teal.")
    monkeypatch.setattr("pipeline.run.process.reprocess.render", render)
    model = Script()
    model.vision = True
    place.run("note", model)
    assert place.states() == [("a.pdf", "review")]


def remembered(place):
    [schema] = schemas_for(None, Settings(out=place.out), {})
    return schema.path


@pytest.mark.parametrize(
    ("folder", "built_in"), [("env/pipeline/builtin", True), ("tree/schemas", True), ("mine/schemas", False)]
)
def test_a_built_in_schema_of_another_install_gives_way_to_this_ones(place, folder, built_in):
    old = place.root / folder / "invoice.py"
    for path in (old, place.root / "tree/pipeline/schema/load.py"):
        path.parent.mkdir(parents=True)
        path.write_text(BILL)
    place.run(old)
    with Store(place.out) as store:
        store.db.execute("DELETE FROM meta WHERE name GLOB 'built_in:*'")
    assert remembered(place) == str((BUILT_IN / "invoice.py" if built_in else old).resolve())


def test_a_schema_is_still_built_in_once_its_install_is_gone(place, monkeypatch):
    (old := place.root / "old").mkdir()
    (old / "invoice.py").write_text(BILL)
    with monkeypatch.context() as patch:
        patch.setattr("pipeline.schema.load.BUILT_IN", old)
        place.run("invoice")
    shutil.rmtree(old)
    assert remembered(place) == str((BUILT_IN / "invoice.py").resolve())
