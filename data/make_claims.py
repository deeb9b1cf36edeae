"""Make data/claims, the tutorial's documents. The companies and people are invented.

Run `.venv/bin/python -m data.make_claims`.
"""

import csv
from itertools import count, islice
from pathlib import Path

from benchmarks.generated import CLAIM, EACH, generate
from benchmarks.generated.senders import Sender

FOLDER = Path(__file__).with_name("claims")
KNOWN_SENDERS = 6  # Each has its last form in the inbox, and the others in the archive. One more sender is new.


def main() -> None:
    insurers = (n for n in count() if generate(n * EACH).schema == CLAIM)
    english = (n for n in insurers if Sender(n, caption="claim").country.locale.startswith("en"))
    truth = {"archive": [], "inbox": []}
    for position, sender in enumerate(islice(english, KNOWN_SENDERS + 1)):
        for turn in range(EACH):
            example, name = generate(sender * EACH + turn), f"{'abcdefg'[position]}{turn + 1}.txt"
            folder = "archive" if position < KNOWN_SENDERS and turn < EACH - 1 else "inbox"
            (FOLDER / folder).mkdir(parents=True, exist_ok=True)
            (FOLDER / folder / name).write_text(example.document.text + "\n", encoding="utf-8")
            truth[folder].append({"file": name} | {field: value or "-" for field, value in example.truth.items()})
    for folder, rows in truth.items():
        with (FOLDER / f"{folder}.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    main()
