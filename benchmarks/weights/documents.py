"""The labelled documents that weights are fitted to."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.generated import generate
from benchmarks.generated.pages import as_pdf
from benchmarks.snapshot import is_held_out, parsed
from benchmarks.weights.terse import TerseInvoice
from pipeline.document import Document
from pipeline.schema import Schema, load_schema

PROSE = Path(__file__).parents[1] / "prose"
GENERATED = range(10_000, 10_300)  # Apart from the seeds of the accuracy gate.
GENERATED_ASKED = 40
TERSE = range(20_000, 20_120)
MORE_LABELS = Path(__file__).with_name("labels.jsonl")
"""Model-labelled: fields of the corpus's invoices that its own labels leave out."""


@dataclass(frozen=True)
class Set:
    docs: str
    schema: str
    every: int = 1
    asked: int = 0
    """The model is asked about the first so many senders. Its answers take most of the time."""
    held_out: bool = False
    """A third of its senders are never fitted to."""


SETS = {
    "invoices": Set("invoices/docs", "invoice", asked=99),
    "cases": Set("../cases/docs", "invoice", asked=99),
    "einvoices": Set("einvoices/docs", "invoice"),
    "recurring-invoices": Set("recurring-invoices/docs", "invoice", 3, asked=9),
    "receipts-text": Set("receipts/text", "receipt", asked=30),
    "receipts-images": Set("receipts/docs", "receipt"),
    "receipts-wild": Set("receipts-wild/docs", "receipt", asked=80, held_out=True),
    "recurring-receipts": Set("recurring-receipts/docs", "receipt", 3, asked=9),
    "trades": Set("trades/docs", "trades/schema.py", asked=99, held_out=True),
    "forms": Set("forms/docs", "../bench/form_schema.py", asked=8),
    "recurring": Set("recurring/docs", "../bench/ad_schema.py", 3, asked=9),
} | {folder.name: Set(str(folder / "docs"), str(folder / "schema.py"), asked=99) for folder in sorted(PROSE.iterdir())}


class Labelled(NamedTuple):
    set: str
    name: str
    sender: str
    schema: Schema
    document: Document
    truth: dict[str, Any]
    """By path. A field that is left out is unknown."""
    asked: bool


def corpus_set(name: str, corpus: Path, cache: Path) -> Iterator[Labelled]:
    spec = SETS[name]
    schema = load_schema(str(corpus / spec.schema) if spec.schema.endswith(".py") else spec.schema)
    files = {file.stem: file for file in (corpus / spec.docs).iterdir()}
    rows = map(json.loads, ((corpus / spec.docs).parent / "truth.jsonl").read_bytes().splitlines()[:: spec.every])
    more = {row["file"]: row["fields"] for row in map(json.loads, MORE_LABELS.read_bytes().splitlines())}
    senders: dict[str, int] = {}
    for row in (row for row in rows if not (spec.held_out and is_held_out(row))):
        file = files[Path(row["file"]).stem]
        sender = row.get("sender") or row.get("layout") or file.stem
        # Where senders are many, one document of each tells more about the model than several of a few.
        asked = senders.get(sender, len(senders)) < spec.asked and not (spec.held_out and sender in senders)
        senders.setdefault(sender, len(senders))
        known = more.get(file.stem, {}) | flat(row["fields"])
        truth = {path: value for path, value in known.items() if path in schema.fields}
        document = parsed(file, cache / "documents" / name / file.name)
        yield Labelled(name, file.stem, f"{schema.name} {sender}", schema, document, truth, asked)


def generated() -> Iterator[Labelled]:
    """What the corpus has little of: forms for a plain schema, and invoices that leave things out."""
    for place, seed in enumerate(GENERATED):
        if (made := generate(seed)).kind == "form":
            schema, asked = load_schema(made.schema), place < GENERATED_ASKED
            yield Labelled("generated", str(seed), made.sender, schema, made.document, made.truth, asked)
    for seed in TERSE:
        invoice = TerseInvoice(seed)
        document = as_pdf(invoice.rows())
        yield Labelled(
            "generated", f"terse {seed}", f"terse {seed}", load_schema("invoice"), document, invoice.truth, False
        )


def flat(fields: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    nested = (flat(v, f"{prefix}{k}.") if isinstance(v, dict) else {prefix + k: v} for k, v in fields.items())
    return {path: value for part in nested for path, value in part.items()}


def without_markers(schema: Schema) -> Schema:
    """A built-in schema's single values, as a user would write them in plain Pydantic."""
    children = tuple(
        replace(f, metadata=(), kind=_PLAIN.get(f.kind, f.kind)) for f in schema.root.children if not f.item
    )
    return replace(schema, name=f"plain {schema.name}", path="", root=replace(schema.root, children=children))


_PLAIN = dict.fromkeys(("identifier", "iban", "tax_id", "currency"), "text")
