"""What OUT holds is private, safe on a share, and not lost with its database."""

import os
import stat

import pytest

from pipeline import StoreError, export_changes, export_records
from pipeline.store import Store, disks
from tests.support import runs
from tests.support.runs import bill

place = runs.place
posix = pytest.mark.skipif(os.name != "posix", reason="needs file modes")


def modes(place):
    """Of all in OUT, while the database has its side files."""
    with Store(place.out):
        paths = [path for path in place.out.rglob("*") if path.suffix != ".lock"]
        return {str(path.relative_to(place.out)): path.stat().st_mode & 0o777 for path in paths}


def fill(place):
    place.put("a.txt", bill(1))
    place.run(format="parquet,csv,jsonl,xlsx")
    export_changes(place.out)


@posix
def test_a_new_out_is_for_its_owner_alone(place):
    fill(place)
    assert set(modes(place).values()) == {0o600, 0o700} and "rowmill.db-wal" in modes(place)
    assert stat.S_IMODE(place.out.stat().st_mode) == 0o700


@posix
def test_an_out_that_was_open_to_all_is_closed_but_for_the_users_own_files(place):
    fill(place)
    (place.out / "mine.txt").touch()
    for path in place.out.rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o644)
    assert [name for name, mode in modes(place).items() if mode & 0o077] == ["mine.txt"]


@posix
def test_a_groups_folder_is_shared_with_that_group_alone(place):
    place.out.mkdir()
    place.out.chmod(0o2775)
    fill(place)
    assert set(modes(place).values()) == {0o660, 0o770}


@posix
def test_an_export_that_was_opened_on_purpose_stays_so(place):
    fill(place)
    (place.out / "bill.csv").chmod(0o644)
    export_records(place.out)
    assert stat.S_IMODE((place.out / "bill.csv").stat().st_mode) == 0o644


def test_without_its_database_a_run_overwrites_nothing(place):
    place.put("b.txt", bill(2, total="999.00"))
    fill(place)
    for path in [place.out / "rowmill.db", *place.inbox.iterdir()]:
        path.unlink()
    before = {name: (place.out / name).read_bytes() for name in ("bill.csv", "bill.parquet", "queue.csv")}
    for _ in range(2):
        with pytest.raises(StoreError, match=r"bill\.csv.*restore it from a backup"):
            place.run()
    assert {name: (place.out / name).read_bytes() for name in before} == before
    for path in place.out.glob("bill.*"):
        path.unlink()
    place.put("c.txt", bill(3))
    assert place.run().done == {"accepted": 1}


def mounted(monkeypatch, folder, kind):
    point = str(folder).replace(" ", "\\040")
    table = f"/dev/sda / ext4 rw 0 0\nserver:/books {point} {kind} 0 0\n"
    monkeypatch.setattr(disks, "_mounts", lambda: disks.parse_mounts(table))


@pytest.mark.parametrize("kind", ["nfs4 rw,local_lock=none", "cifs rw,vers=3.1.1"])
def test_on_a_share_a_store_gives_up_its_write_ahead_log_for_good(place, monkeypatch, kind):
    place.out = place.root / "our books"
    fill(place)
    assert place.value("PRAGMA journal_mode") == "wal"
    with monkeypatch.context() as patch:
        mounted(patch, place.out, kind)
        place.put("b.txt", bill(2, total="999.00"))
        place.run()
        place.correct("b.txt", {"total": "132.00"})
    assert place.value("PRAGMA journal_mode") == "delete" and place.column("total") == ["126.00", "132.00"]


@pytest.mark.parametrize("kind", ["nfs rw,nolock", "cifs rw,nobrl", "fuse.sshfs rw"])
def test_a_share_without_locks_is_refused(place, monkeypatch, kind):
    mounted(monkeypatch, place.root, kind)
    with pytest.raises(StoreError, match="locks do not reach"):
        place.run()
    assert not place.out.exists()


def test_a_log_that_another_machine_has_open_is_not_touched(place, monkeypatch):
    fill(place)
    with Store(place.out):
        mounted(monkeypatch, place.root, "nfs4 rw")
        with pytest.raises(StoreError, match="not safe there"):
            place.records()
