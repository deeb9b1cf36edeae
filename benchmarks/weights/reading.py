"""Read the labelled documents as they would arrive, and keep what the witnesses said of each."""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.oracle import Oracle
from benchmarks.snapshot import save
from benchmarks.weights.documents import Labelled
from pipeline.extract import Hints, Layouts, extract
from pipeline.extract.conclusion import conclude
from pipeline.extract.context import Context
from pipeline.extract.engine import consult, investigate
from pipeline.extract.model.asking import Asker
from pipeline.extract.score.weights import Weights
from pipeline.llm.model import Model

STRICT = 0.9
"""The bar while reading, above the default so that there are answers for all that a user's run would ask."""
CORRECTED = (2, 4, 8)
"""A person corrects one of these documents of each sender, so that there are layouts of every teacher."""


class Heard(NamedTuple):
    labelled: Labelled
    before: Context
    """Without the model."""
    after: Context


def hear(documents: Iterable[Labelled], model: Model | None, cache: Path, weights: Weights) -> Iterator[Heard]:
    """The model's answers are kept in `cache`, and without a model only those are used."""
    layouts, seen, hints = defaultdict(Layouts), Counter[str](), Hints(min_confidence=STRICT, weights=weights)
    for each in documents:
        known, file = layouts[each.set, each.schema.name], cache / "answers" / each.set / f"{each.name}.json"
        asker = Asker(model if each.asked else None, json.loads(file.read_bytes()) if file.exists() else {})
        before = investigate(each.document, each.schema, known, hints)
        after, judgement = consult(asker, before)
        if asker.usage.model_calls:
            save(file, json.dumps(asker.answers).encode())
        yield Heard(each, *(_as_it_was(context) for context in (before, after)))
        reading = conclude(judgement)
        seen[each.set + each.sender] += 1
        if seen[each.set + each.sender] == CORRECTED[zlib.crc32(each.sender.encode()) % len(CORRECTED)]:
            fixed = {path: value for path, value in each.truth.items() if not isinstance(value, list)}
            reading = extract(each.document, each.schema, known, None, replace(hints, fixed=fixed))
        known.learn(each.document, each.schema, reading)


def hear_the_oracle(heard: Iterable[Heard]) -> Iterator[Heard]:
    """The same documents with answers that are right and certain, which stand for a model stronger than the one asked.

    They bear on the highest step of probability, which a small model seldom reaches. Its mistakes there count too.
    """
    for each in heard:
        if each.labelled.asked:
            oracle = Oracle(each.labelled.truth, derived=each.labelled.truth)
            yield each._replace(after=consult(Asker(oracle, {}), each.before)[0])


def _as_it_was(context: Context) -> Context:
    """With a copy of its layout, which later documents go on to teach."""
    return replace(context, layout=context.layout and replace(context.layout))
