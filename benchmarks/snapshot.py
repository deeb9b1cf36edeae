"""What extraction makes of a corpus, written down before a change and compared after it.

    python -m benchmarks.snapshot write path/to/corpus SNAPSHOT
    python -m benchmarks.snapshot compare path/to/corpus SNAPSHOT --sets invoices,trades --models none,oracle

It holds each document's schema, pieces, fields, problems, warnings, evidence and model requests. Half of a set is read
on a first night, which teaches layouts and has a few corrections. The second night reads the rest with those layouts,
and tries the doubtful again. Documents are parsed once and kept in SNAPSHOT, so a change to a reader does not show.

The models are none, the oracle, an oracle that errs, and a real model's answers, which --host and --model record.
Of documents that are held out, only the number that differ is printed.
"""

import argparse
import hashlib
import json
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from benchmarks.oracle import Erring, Oracle
from pipeline.document import Document
from pipeline.errors import AnswerError
from pipeline.extract import Hints, Layouts, classify, extract, split
from pipeline.llm import connect
from pipeline.llm.model import Answer, Model
from pipeline.read import read
from pipeline.record import Reading
from pipeline.schema import Schema, load_schema
from pipeline.settings import Settings
from pipeline.store.packing import pack, unpack

Row = dict[str, Any]

MODELS = ("none", "oracle", "erring", "recorded")
CORRECT_EVERY = 6  # Of the first night's documents: enough to teach layouts, and few enough to leave doubts.
WIDTH = 300  # Characters of a differing value that are printed.


@dataclass(frozen=True)
class Set:
    docs: str
    schema: str
    """A built-in name, or a path from the corpus."""
    every: int = 1
    """Every Nth document is read, to keep a comparison quick."""
    held_out: bool = False
    """A third of its senders are held out."""
    recorded: bool = False


SETS = {
    "cases": Set("../cases/docs", "invoice"),
    "invoices": Set("invoices/docs", "invoice", recorded=True),
    "einvoices": Set("einvoices/docs", "invoice"),
    "receipts-text": Set("receipts/text", "receipt", 3, recorded=True),
    "receipts-images": Set("receipts/docs", "receipt", 6),
    "receipts-wild": Set("receipts-wild/docs", "receipt", 12, held_out=True),
    "forms": Set("forms/docs", "../bench/form_schema.py", 3),
    "recurring": Set("recurring/docs", "../bench/ad_schema.py", 7),
    "recurring-invoices": Set("recurring-invoices/docs", "invoice", 4),
    "recurring-receipts": Set("recurring-receipts/docs", "receipt", 4),
    "trades": Set("trades/docs", "trades/schema.py", 2, held_out=True),
    "statements": Set("statements/docs", "statements/schema.py", held_out=True),
    "ndas": Set("ndas/docs", "ndas/schema.py", 6, held_out=True),
}


class Recorded:
    """Answers kept as files, named for their requests. Without a `live` model, a new request fails."""

    name, context, vision = "recorded", 8192, False

    def __init__(self, folder: Path, live: Model | None) -> None:
        self.folder, self.live = folder, live

    def generate(self, system: str, prompt: str, format: Row, *, max_tokens: int, images: Any = ()) -> Answer:
        file = self.folder / f"{digest([system, prompt, format])}.json"
        if self.live and not file.exists():
            try:
                answer = asdict(self.live.generate(system, prompt, format, max_tokens=max_tokens))
            except AnswerError as error:
                answer = {"error": str(error)}
            save(file, json.dumps(answer).encode())
        answer = json.loads(file.read_bytes()) if file.exists() else {"error": "No answer was recorded."}
        if "error" in answer:
            raise AnswerError(answer["error"])
        return Answer(**answer)


class Watched:
    """A model, with a list of what it was asked."""

    def __init__(self, model: Any, requests: list[Row]) -> None:
        self.model, self.requests = model, requests
        self.name, self.context, self.vision = model.name, model.context, model.vision

    def generate(self, system: str, prompt: str, format: Row, *, max_tokens: int, images: Any = ()) -> Answer:
        self.requests.append({"system": system, "prompt": prompt, "format": json.dumps(format), "limit": max_tokens})
        return self.model.generate(system, prompt, format, max_tokens=max_tokens, images=images)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:20]


def save(file: Path, data: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)


def labelled(name: str, corpus: Path, snapshot: Path) -> list[tuple[Row, Document]]:
    """The set's sample: each document's line of truth.jsonl, and the document, parsed now or earlier."""
    folder, found = corpus / SETS[name].docs, []
    files = {file.stem: file for file in folder.iterdir()}
    for line in (folder.parent / "truth.jsonl").read_bytes().splitlines()[:: SETS[name].every]:
        file = files[Path((row := json.loads(line))["file"]).stem]
        found.append((row, parsed(file, snapshot / "documents" / name / file.name)))
    return found


def parsed(file: Path, kept: Path) -> Document:
    if not kept.exists():
        save(kept, pack(read(file.read_bytes(), file.name, Settings())[0].document or Document([])))
    return unpack(kept.read_bytes())


def is_held_out(row: Row) -> bool:
    return zlib.crc32((row.get("sender") or row.get("layout") or row["file"]).encode()) % 3 == 0


class Nights:
    """One set, read with one of the MODELS."""

    def __init__(self, schema: Schema, model: str, recorded: Recorded) -> None:
        self.schema, self.model, self.recorded = schema, model, recorded
        self.layouts = Layouts()
        self.seen: dict[str, Row] = {}

    def run(self, documents: list[tuple[Row, Document]]) -> dict[str, Row]:
        """What was seen, by file and step."""
        first = [(row, document, self.read(row, document, "first night", Hints())) for row, document in documents[::2]]
        for row, document, reading in first[::CORRECT_EVERY]:
            fixed = {k: v for k, v in row["fields"].items() if k in self.schema.fields and not isinstance(v, list)}
            self.read(row, document, "corrected", Hints(fixed=fixed, previous=reading))
        ids = dict.fromkeys(seen["layout"] for seen in self.seen.values() if seen["layout"])
        self.layouts = Layouts((id, json.loads(json.dumps(self.layouts.dump(id)))) for id in ids)
        for row, document in documents[1::2]:
            self.read(row, document, "second night", Hints())
        for row, document, reading in first[1::2]:
            if reading.problems:
                self.read(row, document, "retried", Hints(previous=reading))
            elif reading.layout:
                self.read(row, document, "asked again", Hints(ask_again=True))
        if self.model in ("none", "erring"):
            for row, document in documents:
                self.triage(row, document)
        return self.seen

    def watched(self, row: Row, requests: list[Row]) -> Any:
        models = {"oracle": Oracle(row["fields"]), "erring": Erring(row["fields"]), "recorded": self.recorded}
        return Watched(models[self.model], requests) if self.model in models else None

    def read(self, row: Row, document: Document, step: str, hints: Hints) -> Reading:
        requests: list[Row] = []
        reading = extract(document, self.schema, self.layouts, self.watched(row, requests), hints)
        self.layouts.learn(document, self.schema, reading)
        self.seen[f"{row['file']}, {step}"] = {
            "fields": reading.fields,
            "problems": [f"{each['field']}: {each['message']}" for each in reading.problems],
            "warnings": [f"{each['field']}: {each['message']}" for each in reading.warnings],
            "evidence": {
                path: {key: seen[key] for key in ("page", "box", "text", "by")}
                for path, seen in reading.evidence.items()
            },
            "layout": reading.layout,
            "usage": f"{reading.model_calls} calls, {reading.prompt_tokens} + {reading.output_tokens} tokens",
            "requests": requests,
        }
        return reading

    def triage(self, row: Row, document: Document) -> None:
        requests: list[Row] = []
        schemas = list(dict.fromkeys([self.schema, load_schema("invoice"), load_schema("receipt")]))
        sorted_as = classify(document, schemas, self.watched(row, requests))
        self.seen[f"{row['file']}, triage"] = {
            "schema": [sorted_as.schema and sorted_as.schema.name, sorted_as.reason, sorted_as.open],
            "pieces": [len(piece.pages) for piece in split(document, schemas)] if self.model == "none" else None,
            "requests": requests,
        }


def differences(before: Any, after: Any, path: str = "") -> Iterator[str]:
    if before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from differences(before.get(key), after.get(key), f"{path}.{key}".lstrip("."))
    elif path == "requests" and len(before) == len(after):
        yield from differences(dict(enumerate(before)), dict(enumerate(after)), path)
    elif path == "requests":
        yield f"requests: {len(before)} -> {len(after)}"
    elif path.startswith("requests.") and isinstance(before, str):
        start = next((i for i, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]), 0)
        yield f"{path}, from character {start}: {before[start:][:WIDTH]!r} -> {after[start:][:WIDTH]!r}"
    else:
        yield f"{path}: {before!r:.{WIDTH}} -> {after!r:.{WIDTH}}"


def compare(before: dict[str, Row], after: dict[str, Row], hidden: set[str]) -> int:
    """Print the differences, but not those of `hidden` files. Gives the number of readings that differ."""
    changed = [key for key in before | after if before.get(key) != after.get(key)]
    shown = [key for key in changed if key.rpartition(", ")[0] not in hidden]
    for key in shown:
        found = differences(before[key], after[key]) if key in before and key in after else ["only one side has it"]
        print(f"  {key}", *found, sep="\n    ")
    if len(changed) > len(shown):
        print(f"  {len(changed) - len(shown)} held-out readings differ")
    return len(changed)


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["write", "compare"])
    parser.add_argument("corpus", type=Path, metavar="CORPUS")
    parser.add_argument("snapshot", type=Path, metavar="SNAPSHOT", help="a folder")
    parser.add_argument("--sets", default=",".join(SETS), help="with commas (default: %(default)s)")
    parser.add_argument("--models", default=",".join(MODELS), help="with commas (default: %(default)s)")
    parser.add_argument("--host", help="a server, for the answers that are not yet recorded")
    parser.add_argument("--model", help="the model to ask there")
    given = parser.parse_args()
    given.sets, given.models = given.sets.split(","), given.models.split(",")
    if unknown := ({*given.sets} - {*SETS}) | ({*given.models} - {*MODELS}):
        parser.error(f"There is no set or model {min(unknown)}.")
    return given


def check(name: str, given: argparse.Namespace, recorded: Recorded) -> int:
    """Write or compare one set. Gives the number of readings that differ."""
    spec, changed = SETS[name], 0
    schema = load_schema(given.corpus / spec.schema if spec.schema.endswith(".py") else spec.schema)
    documents = labelled(name, given.corpus, given.snapshot)
    hidden = {row["file"] for row, _ in documents if spec.held_out and is_held_out(row)}
    for model in given.models:
        file, started = given.snapshot / f"{name}.{model}.json", time.process_time()
        if model == "recorded" and not spec.recorded:
            continue
        if given.action == "compare" and not file.exists():
            print(f"{name}, {model}: not in the snapshot")
            continue
        seen = json.dumps(Nights(schema, model, recorded).run(documents), default=str)
        print(f"{name}, {model}: {len(documents)} documents, {time.process_time() - started:.1f} s of CPU", flush=True)
        if given.action == "write":
            save(file, seen.encode())
        else:
            changed += compare(json.loads(file.read_bytes()), json.loads(seen), hidden)
    return changed


def main() -> None:
    given = options()
    with connect(Settings(host=[given.host], model=given.model)) if given.host else nullcontext() as live:
        changed = sum(check(name, given, Recorded(given.snapshot / "answers", live)) for name in given.sets)
    if given.action == "compare":
        print(f"{changed} readings differ.")
    sys.exit(bool(changed))


if __name__ == "__main__":
    main()
