"""Fit pipeline/extract/score/weights.json to a corpus, or measure such weights on senders that they have not seen.

    python -m benchmarks.weights ask CORPUS --host URL --model NAME     record the model's answers
    python -m benchmarks.weights fit CORPUS                             write the weights
    python -m benchmarks.weights measure CORPUS                         cross-validate by sender

The weights decide what the model is asked, so after a large change: fit, ask, and fit again.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.weights import documents, fitting, measuring, reading
from pipeline.extract.score.weights import FILE, Shipped, Weights
from pipeline.llm import connect
from pipeline.settings import Settings


def labelled(given: argparse.Namespace) -> Iterator[documents.Labelled]:
    for name in given.sets.split(","):
        yield from (
            documents.generated() if name == "generated" else documents.corpus_set(name, given.corpus, given.cache)
        )


def write(shipped: Shipped) -> None:
    rounded = {
        part: {name: {k: round(v, 2) for k, v in sorted(vector.items())} for name, vector in sorted(vectors.items())}
        for part, vectors in vars(shipped).items()
    }
    FILE.write_text(json.dumps(rounded, indent=0, ensure_ascii=False) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=("ask", "fit", "measure"))
    parser.add_argument("corpus", type=lambda text: Path(text).resolve(), metavar="CORPUS")
    parser.add_argument("--sets", default=",".join([*documents.SETS, "generated"]))
    parser.add_argument("--cache", type=Path, default="data/out/weights", help="for parsed documents and answers")
    parser.add_argument("--host")
    parser.add_argument("--model")
    given = parser.parse_args()
    if given.step == "ask":
        with connect(Settings(host=[given.host] if given.host else [], model=given.model)) as model:
            for each in reading.hear(labelled(given), model, given.cache, Weights()):
                print(each.labelled.set, each.labelled.name, flush=True)
        return
    heard = list(reading.hear(labelled(given), None, given.cache, Weights()))
    if given.step == "fit":
        write(fitting.fit_all(heard))
    else:
        weights = measuring.cross_validated(heard)
        measuring.report(list(map(measuring.judged, heard, weights)))
        measuring.report_bars(heard, weights)


main()
