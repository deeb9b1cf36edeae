"""Score extraction on generated documents, and fail if it is worse than accuracy.json records.

    python -m benchmarks.accuracy             the figures, and whether they hold
    python -m benchmarks.accuracy --show 17   one document, and how it was read
    python -m benchmarks.accuracy --update    record the figures, after a change that is meant to move them

Each document is read with no model and with the oracle, in order, so a sender's first teaches a layout to its others.
An accepted record is wrong if a value differs, and incomplete if it only lacks one that is printed. The run fails on
any such record that is not a known fault in accuracy.json, and on a drop in the share of right fields or of right
accepted records. Whatever is fitted to generated documents must leave out SEEDS.
"""

import argparse
import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from benchmarks.generated import EACH, Example, generate
from benchmarks.oracle import Oracle, squeeze
from pipeline.extract import Layouts, extract
from pipeline.record import Reading
from pipeline.schema import load_schema

SEEDS = range(600)
MODELS = ("no model", "oracle")
RECORDED = Path(__file__).with_suffix(".json")
SLACK = 1.0  # Percentage points. A change that helps on the whole may cost a few fields.
ADJUSTMENTS = 2  # An invoice has a discount and a charge at most.

Scores = dict[str, Any]


def same(name: str, got: Any, want: Any) -> bool:
    """Amounts count as numbers, and text without case, spaces or punctuation. A description may run on."""
    if got is None or want is None:
        return got is want
    if isinstance(want, list):
        return _same_lines(got, want)
    if not name.endswith("number") and re.fullmatch(r"-?\d+(\.\d+)?", want):
        return Decimal(str(got)) == Decimal(want)
    return squeeze(got).startswith(squeeze(want)) if name == "description" else squeeze(got) == squeeze(want)


def _same_lines(got: list[dict[str, Any]], want: list[dict[str, Any]]) -> bool:
    """A discount or a charge between the items and the net total may count as a line or not."""
    after = got[len(want) :]
    if len(got) < len(want) or len(after) > ADJUSTMENTS or any(line.get("unit_price") for line in after):
        return False
    return not any(map(wrong_fields, got, want))


def wrong_fields(fields: dict[str, Any], truth: dict[str, Any]) -> list[str]:
    return [name for name, want in truth.items() if not same(name, fields.get(name), want)]


def readings(examples: Iterable[Example], model: str) -> Iterator[Reading]:
    layouts: dict[str, Layouts] = defaultdict(Layouts)
    for example in examples:
        schema, oracle = load_schema(example.schema), Oracle(example.truth) if model == "oracle" else None
        reading = extract(example.document, schema, layouts[schema.name], oracle)
        layouts[schema.name].learn(example.document, schema, reading)
        yield reading


def outcome(reading: Reading, wrong: list[str]) -> str:
    if reading.problems:
        return "queued"
    if any(reading.fields.get(name) not in (None, []) for name in wrong):
        return "wrong"
    return "incomplete" if wrong else "right"


def score(examples: dict[int, Example], read: Iterable[Reading]) -> Scores:
    """Figures for each kind of document, and by field the seeds of the accepted records in which it is not right."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    faults: dict[str, list[str]] = defaultdict(list)
    for (seed, example), reading in zip(examples.items(), read, strict=True):
        wrong, count = wrong_fields(reading.fields, example.truth), counts[example.kind]
        count.update(documents=1, fields=len(example.truth), missed=len(wrong))
        count[outcome(reading, wrong)] += 1
        for name in () if reading.problems else wrong:
            faults[name].append(str(seed))
    kinds = {
        kind: {
            "documents": count["documents"],
            "right fields": round(100 - 100 * count["missed"] / count["fields"], 1),
            "accepted and right": round(100 * count["right"] / count["documents"], 1),
            "incomplete": count["incomplete"],
            "wrong": count["wrong"],
        }
        for kind, count in sorted(counts.items())
    }
    return {"kinds": kinds, "faults": {name: " ".join(seeds) for name, seeds in sorted(faults.items())}}


def failures(now: Scores, recorded: Scores) -> Iterator[str]:
    """Each way in which the scores are worse than the recorded ones."""
    for name, seeds in now["faults"].items():
        for seed in seeds.split():
            if seed not in recorded["faults"].get(name, "").split():
                yield f"document {seed} is accepted, but its {name} is not right. See it with --show {seed}."
    for kind, before in recorded["kinds"].items():
        for share in ("right fields", "accepted and right"):
            if (after := now["kinds"][kind][share]) < before[share] - SLACK:
                yield f"{kind}: {share} fell from {before[share]}% to {after}%."


def show(seed: int) -> None:
    """Layouts are learned from all the documents before it, as when it is scored."""
    first = SEEDS.start if seed in SEEDS else seed - seed % EACH
    examples = [generate(each) for each in range(first, seed + 1)]
    print(examples[-1].document.text)
    for model in MODELS:
        *_, reading = readings(examples, model)
        print(f"\n{model}:", *(f"{each['field']}: {each['message']}" for each in reading.problems), sep="\n  ")
        for name in wrong_fields(reading.fields, examples[-1].truth):
            print(f"  {name} is {reading.fields.get(name)}, and should be {examples[-1].truth[name]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--show", type=int, metavar="SEED")
    parser.add_argument("--update", action="store_true")
    given = parser.parse_args()
    if given.show is not None:
        return show(given.show)
    examples = {seed: generate(seed) for seed in SEEDS}
    scores = {model: score(examples, readings(examples.values(), model)) for model in MODELS}
    print("| Model | Kind | Documents | Right fields | Accepted and right | Accepted, incomplete | Accepted, wrong |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for model in MODELS:
        for kind, figures in scores[model]["kinds"].items():
            print("| {} | {} | {} | {}% | {}% | {} | {} |".format(model, kind, *figures.values()))
    if given.update:
        RECORDED.write_text(json.dumps(scores, indent=1) + "\n", encoding="utf-8")
    recorded = json.loads(RECORDED.read_bytes())
    failed = [f"{model}: {text}" for model in MODELS for text in failures(scores[model], recorded[model])]
    sys.exit("\n".join(failed) or None)


if __name__ == "__main__":
    main()
