"""--file-as: a copy of each accepted document, named by its fields."""

import io
import os
import zipfile

import pytest
from PIL import Image

from pipeline import export_records, forget_records
from pipeline.errors import UsageError
from pipeline.export.filing_names import NameTemplate
from pipeline.read import archive, read
from pipeline.read.excerpt import excerpt
from pipeline.read.parts import PartFinder
from pipeline.read.source import Limits
from pipeline.settings import Settings
from tests.support import runs
from tests.support.runs import bill, mail, pdf

place = runs.place
TEMPLATE = "{seller}/{day}_{number}.pdf"


def filed(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_document_is_filed_out_of_its_mail_and_out_of_its_stack(place):
    whole, attached = pdf(bill(1)), pdf(bill(2))
    place.put("a.pdf", whole)
    place.put("b.eml", mail("Please see the attachment.", scan=attached))
    place.put("c.pdf", pdf(bill(3), bill(4)))
    place.put("d.txt", bill(5))
    place.put("queued.txt", bill(6, total="999.00"))
    place.run(file_as=TEMPLATE, no_model=True)
    copies = filed(place.out / "filed/Acme Paper")
    assert sorted(copies) == [*(f"2024-04-17_B-000{n}.pdf" for n in (1, 2, 3, 4)), "2024-04-17_B-0005.txt"]
    assert (copies["2024-04-17_B-0001.pdf"], copies["2024-04-17_B-0002.pdf"]) == (whole, attached)
    [part] = read(copies["2024-04-17_B-0004.pdf"], "x.pdf", Settings())
    assert (len(part.document.pages), "B-0004" in part.document.text) == (1, True)
    place.run(file_as=TEMPLATE, no_model=True)
    export_records(place.out)
    assert filed(place.out / "filed/Acme Paper") == copies


def test_an_archive_is_opened_once_for_all_of_its_documents(place, monkeypatch):
    attached = {n: pdf(bill(n)) for n in (1, 2, 3)}
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as file:
        file.writestr("may/1.pdf", attached[1])
        file.writestr("may/a.eml", mail("Attached.", two=attached[2], three=attached[3]))
    place.put("all.zip", packed.getvalue())
    place.run(no_model=True)
    opened, open_archive = [], archive.read
    monkeypatch.setattr(archive, "read", lambda source: opened.append(source) or open_archive(source))
    export_records(place.out, file_as="{number}")
    assert filed(place.out / "filed") == {f"B-000{n}.pdf": data for n, data in attached.items()}
    assert len(opened) == 1


def test_frames_come_out_of_a_tiff():
    first, *others = (Image.new("1", (width, 8)) for width in (10, 20, 30))
    first.save(stack := io.BytesIO(), "TIFF", save_all=True, append_images=others)
    data, suffix = excerpt(PartFinder(stack.getvalue(), "scan.TIF", Limits.of(Settings())), "", [2])
    cut = Image.open(io.BytesIO(data))
    assert (suffix, cut.n_frames, cut.width) == (".tif", 1, 20)


def test_nothing_is_overwritten(place):
    (folder := place.root / "archive").mkdir()
    (folder / "Acme Paper.txt").write_text("mine")
    place.put("1.txt", bill(1))
    place.put("2.txt", bill(2))
    place.run(file_as="{seller}", file_in=folder)
    assert filed(folder) == {
        "Acme Paper.txt": b"mine",
        "Acme Paper (2).txt": bill(1).encode(),
        "Acme Paper (3).txt": bill(2).encode(),
    }


def test_a_correction_moves_the_copy_even_when_the_original_has_gone(place):
    original = place.put("1.txt", bill())
    place.run(file_as=TEMPLATE)
    original.unlink()
    place.correct("1.txt", {"number": "B-7"})
    assert filed(place.out / "filed") == {"Acme Paper/2024-04-17_B-7.txt": bill().encode()}
    place.correct("1.txt", reject=True)
    assert list(filed(place.out / "filed")) == ["Acme Paper/2024-04-17_B-7.txt"]


def test_a_copy_that_someone_wrote_on_stays(place):
    place.put("1.txt", bill())
    place.run(file_as="{number}")
    (place.out / "filed/B-0001.txt").write_text("paid")
    place.correct("1.txt", {"number": "B-7"})
    assert filed(place.out / "filed") == {"B-0001.txt": b"paid", "B-7.txt": bill().encode()}


def test_an_interruption_leaves_no_second_copy(place, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    place.put("1.txt", bill())
    place.run()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("pipeline.run.output.filing._fill", interrupt)
        export_records(place.out, file_as="{number}")
    export_records(place.out, file_as="{number}")
    assert filed(place.out / "filed") == {"B-0001.txt": bill().encode()}


def test_a_document_that_has_gone_is_named_and_the_others_are_filed(place, caplog):
    gone = place.put("1.txt", bill(1))
    place.put("2.txt", bill(2))
    place.run()
    gone.unlink()
    export_records(place.out, file_as="{number}")
    assert (list(filed(place.out / "filed")), "1.txt has been moved" in caplog.text) == (["B-0002.txt"], True)


def test_forget_deletes_a_copy_in_out_and_names_one_elsewhere(place, caplog):
    place.put("1.txt", bill(1))
    place.run(file_as=TEMPLATE)
    forget_records(place.out, [place["1.txt"].id])
    assert list(place.out.rglob("Acme*")) == []
    place.run(file_as="{number}", file_in=place.root / "archive")
    forget_records(place.out, [place["1.txt"].id])
    assert (list(filed(place.root / "archive")), "B-0001.txt is still there" in caplog.text) == (["B-0001.txt"], True)


@pytest.mark.parametrize(
    ("seller", "folder"),
    [
        ("../../etc", "-..-etc"),
        ("..", "unknown"),
        ("/root", "-root"),
        ("C:\\Windows", "C--Windows"),
        (".hidden", "hidden"),
        ("CON", "CON_"),
        ("a\nb\0\u202ec", "a bc"),
        ("{day}", "{day}"),
        ("é" * 300, "é" * 40),
        (None, "unknown"),
    ],
)
def test_a_value_is_one_harmless_name(seller, folder):
    assert NameTemplate("{seller}/{number}.pdf").path({"seller": seller, "number": "7/24"}).parts == (folder, "7-24")


def test_a_template_can_format_a_date_and_choose_between_fields():
    path = NameTemplate("{issue_date|day:%Y/%m}/{seller.name}").path({"day": "2024-04-17", "seller": {"name": "A"}})
    assert str(path) == "2024/04/A"


@pytest.mark.skipif(os.name != "posix", reason="makes a link")
def test_a_link_does_not_lead_out_of_the_folder(place, caplog):
    for name in ("archive", "elsewhere"):
        (place.root / name).mkdir()
    (place.root / "archive/Acme Paper").symlink_to(place.root / "elsewhere")
    place.put("1.txt", bill())
    place.run(file_as=TEMPLATE, file_in=place.root / "archive")
    assert (filed(place.root / "elsewhere"), "A link leads" in caplog.text) == ({}, True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"file_as": "../{number}"}, "leads out"),
        ({"file_as": "/tmp/{number}"}, "leads out"),
        ({"file_as": "{number"}, "cannot be read"),
        ({"file_as": "copy.pdf"}, "names no field"),
        ({"file_as": "{numbre}"}, "has no field numbre"),
        ({"file_as": "{number}", "file_in": "inbox/filed"}, "would be read again"),
    ],
)
def test_a_filing_that_cannot_work_is_refused_before_anything_is_read(place, options, cause):
    place.put("1.txt", bill())
    with pytest.raises(UsageError, match=cause):
        place.run(**options)
    assert not place.out.exists()
