"""Judge each document with weights that were fitted without its sender, and set confidence against outcome."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from benchmarks.weights import fitting
from benchmarks.weights.reading import Heard
from pipeline.extract import Hints
from pipeline.extract.decide import judge
from pipeline.extract.score import teaching
from pipeline.extract.score.options import Option
from pipeline.extract.score.weights import Weights
from pipeline.record import MIN_CONFIDENCE

BARS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
BANDS = (0, 0.5, 0.8, 0.9, 0.95, 0.99, 1.01)


class Judged(NamedTuple):
    heard: Heard
    accepted: bool
    confidence: float
    values: dict[str, tuple[float, bool]]
    """Of each labelled field: its confidence, and whether it is right."""


def judged(heard: Heard, weights: Weights, bar: float = MIN_CONFIDENCE) -> Judged:
    judgement = judge(replace(heard.after, hints=Hints(weights=weights, min_confidence=bar)))
    context, values = judgement.draft.context, {}
    for path, known in heard.labelled.truth.items():
        field, held = context.schema.fields[path], context.decisions[path]
        if field.item:
            values[path] = held.confidence or 0, fitting.same_rows(held.value, known)
        elif held.confidence is not None:
            values[path] = (
                held.confidence,
                bool(teaching.right(context, field, [Option(held.value, held.span)], known, loosely=True)),
            )
    return Judged(heard, not judgement.problems, judgement.confidence, values)


def cross_validated(heard: Sequence[Heard]) -> list[Weights]:
    """For each document, weights that were fitted without its sender."""
    folds = [fitting.fold_of(each.labelled.sender) for each in heard]
    fitted = [
        Weights({}, fitting.fit_all([each for each, own in zip(heard, folds, strict=True) if own != fold]))
        for fold in range(fitting.FOLDS)
    ]
    return [fitted[fold] for fold in folds]


def report_bars(heard: Sequence[Heard], weights: Sequence[Weights]) -> None:
    """What each `min_confidence` accepts of the real documents."""
    print(
        "\n| min_confidence | documents | fields | accepted | wrong in a text only | wrong otherwise |\n|---"
        + "|--:" * 5
    )
    real = [(each, own) for each, own in zip(heard, weights, strict=True) if each.labelled.set != "generated"]
    for bar in BARS:
        print(f"| {bar} | {' | '.join(_figures([judged(each, own, bar) for each, own in real]))} |")


def report(results: list[Judged]) -> None:
    print(
        "| set | documents | fields | accepted | of those, wrong in a text only | wrong otherwise |\n|---" + "|--:" * 5
    )
    for name, some in groupby(results, lambda each: each.heard.labelled.set):
        print(f"| {name} | {' | '.join(_figures(list(some)))} |")
    real = [each for each in results if each.heard.labelled.set != "generated"]
    _bands("values", [value for each in real for value in each.values.values()])
    _bands("records", [(each.confidence, all(right for _, right in each.values.values())) for each in real])


def _figures(results: list[Judged]) -> Iterator[str]:
    values = [right for each in results for _, right in each.values.values()]
    accepted = [each for each in results if each.accepted]
    faults = [
        {each.heard.after.schema.fields[path].kind for path, (_, right) in each.values.items() if not right}
        for each in accepted
    ]
    yield from (str(len(results)), f"{sum(values) / len(values):.1%}", f"{len(accepted) / len(results):.1%}")
    yield from (str(faults.count({"text"})), str(sum(bool(kinds - {"text"}) for kinds in faults)))


def _bands(title: str, outcomes: list[tuple[float, bool]]) -> None:
    print(f"\n| confidence | {title} | wrong | share wrong |\n|---|--:|--:|--:|")
    for low, high in pairwise(BANDS):
        wrong = [not right for confidence, right in outcomes if low <= confidence < high]
        print(f"| {low} to {min(high, 1)} | {len(wrong)} | {sum(wrong)} | {sum(wrong) / max(len(wrong), 1):.1%} |")
