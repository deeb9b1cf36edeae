"""Sort a mixed folder and split stacks joined from a corpus. Count what is right, and the CPU time.

    python -m benchmarks.sorting CORPUS [--half 0|1] [--host URL --model NAME]

CORPUS holds invoices/docs, receipts/text, forms/docs, formats/docs and recurring/docs. Without a model, a document that
needs one counts as wrong.
"""

import argparse
import random
import time
from contextlib import nullcontext
from dataclasses import replace
from itertools import accumulate, permutations
from pathlib import Path

from pipeline.document import Document
from pipeline.extract import classify, split
from pipeline.llm import connect
from pipeline.read import read
from pipeline.schema import load_schema
from pipeline.settings import Settings

INVOICE, RECEIPT = load_schema("invoice"), load_schema("receipt")
BILLS_AMONG_FORMATS = ("invoice", "pdf-attachment", "receipt", "rotated")


def documents(folder, half, leave_out=()):
    files = [file for file in sorted(folder.iterdir()) if not file.name.startswith(leave_out)]
    files = files if half is None else files[half::2]
    parts = ((file, part) for file in files for part in read(file.read_bytes(), file.name, Settings()))
    return [(file.name, part.document) for file, part in parts if part.document and not part.cover]


def sort(sets, model):
    for wanted, named in sets:
        start = time.thread_time()
        verdicts = {name: classify(document, [INVOICE, RECEIPT], model) for name, document in named}
        spent = (time.thread_time() - start) / len(named) * 1000
        wrong = [name for name, verdict in verdicts.items() if verdict.open or verdict.schema is not wanted]
        skipped = sum(verdict.schema is None for verdict in verdicts.values())
        asked = sum(verdict.open or verdict.model_calls for verdict in verdicts.values())
        print(
            f"{wanted.name if wanted else 'other'}: {len(verdicts) - len(wrong)}/{len(verdicts)} right,"
            f" {skipped} skipped, {asked} for the model, {spent:.1f} ms each",
            *wrong,
        )


def stack(title, stacks, schema=INVOICE):
    boundaries = found = false = 0
    for named in stacks:
        pages = (page for _, document in named for page in document.pages)
        joined = Document([replace(page, number=number) for number, page in enumerate(pages, 1)])
        wanted = set(accumulate((len(document.pages) for _, document in named[:-1]), initial=1))
        starts = {part.pages[0].number for part in split(joined, [schema])}
        boundaries, found = boundaries + len(wanted) - 1, found + len(starts & wanted) - 1
        false += len(starts - wanted)
    print(f"{title}: {found}/{boundaries} boundaries found, {false} false, in {len(stacks)} files")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1))
    parser.add_argument("--host")
    parser.add_argument("--model")
    args = parser.parse_args()
    invoices, receipts, forms, formats, recurring = (
        documents(args.corpus / folder, args.half, BILLS_AMONG_FORMATS if "formats" in folder else ())
        for folder in ("invoices/docs", "receipts/text", "forms/docs", "formats/docs", "recurring/docs")
    )
    with connect(Settings(host=args.host, model=args.model)) if args.model else nullcontext() as model:
        sort([(INVOICE, invoices), (RECEIPT, receipts), (None, forms + formats)], model)

    shuffle = random.Random(0)
    stack("every pair of invoices", list(permutations(invoices, 2)))
    stack("stacks of 12", [shuffle.sample(invoices, 12) for _ in range(20)])
    numbered = [each for each in recurring if "Invoice #" in each[1].text]
    stack("recurring invoices in one stack", [numbered])
    stack("receipts in one stack", [receipts], RECEIPT)
    start = time.thread_time()
    stack("single files", [[each] for each in invoices + recurring])
    pages = sum(len(document.pages) for _, document in invoices + recurring)
    print(f"{(time.thread_time() - start) / pages * 1000:.2f} ms a page")


if __name__ == "__main__":
    main()
