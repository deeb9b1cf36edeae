"""Write a small store, and what this version shows of it, for every later version to open.

    python -m tests.stores.write

The files are named for the format of the store. Run it when a release changes that.
Never change or remove the files of a released version.
"""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline import list_records
from pipeline.store.database import MIGRATIONS
from tests.support.runs import FORM, MANUAL, Place, Script, bill

FILES = {
    "accepted.txt": bill(1),
    "copy.txt": bill(1),
    "reminder.txt": bill(1, extra="Reminder"),
    "queued.txt": bill(2, total="999.00"),
    "corrected.txt": bill(3, total="999.00"),
    "clash.txt": bill(1).replace("17 April", "18 April"),
    "rejected.txt": bill(4),
    "manual.txt": MANUAL,
    "empty.pdf": "",
}


def main():
    stem = Path(__file__).resolve().with_name(f"format-{len(MIGRATIONS)}")
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        place = Place(Path(scratch).resolve())
        for name, text in FILES.items():
            place.put(name, text)
        place.run(enrich="currency", to="USD")
        place.correct("corrected.txt", {"total": "138.00"}, who="tester")
        place.correct("rejected.txt", reject=True, who="tester")
        place.inbox = place.root / "jobs"
        for n, colour in enumerate(["red"] * 3):
            place.put(f"job{n}.txt", FORM.format(colour, 100 + n))
        place.run("note", Script())
        listed = [record.listed() for record in list_records(place.out)]
        with closing(sqlite3.connect(place.out / "rowmill.db")) as db:
            db.execute("DELETE FROM meta WHERE name = 'holder'")
            dump = [*db.iterdump(), f"PRAGMA user_version = {db.execute('PRAGMA user_version').fetchone()[0]};\n"]
        Path(f"{stem}.sql").write_text("\n".join(dump).replace(str(place.root), "/books"), encoding="utf-8")
        Path(f"{stem}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in listed), encoding="utf-8")
        os.chdir(stem.parent)


if __name__ == "__main__":
    main()
