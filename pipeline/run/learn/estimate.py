"""How well each field will be read for a new sender: by weights that were fitted without that sender's documents."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pipeline.extract.score import teaching
from pipeline.extract.score.examples import Example
from pipeline.extract.score.weights import Weights, summed
from pipeline.run.learn.weights import fitted
from pipeline.schema import Field, Schema

FOLDS = 4
"""Each fit then has three quarters of the senders, so the estimate is a little low. More folds cost more time."""
SURE = 0.95
"""What a number or a date needs to be accepted by default."""


@dataclass
class Estimate:
    documents: int
    senders: int
    tested: int = 0
    """0 where all documents are from one sender."""
    right: int = 0
    sure: int = 0
    """The values whose confidence reaches SURE."""
    sure_wrong: int = 0


def estimate(schema: Schema, field: Field, documents: Sequence[tuple[str, list[Example]]]) -> Estimate:
    """`documents` are each one's sender and examples, of which the first is about the page."""
    # Each example is in every fold's fit or test, and NumPy takes an array many times faster than a list.
    documents = [(sender, [e._replace(features=array("i", e.features)) for e in some]) for sender, some in documents]
    folds = _folds(sender for sender, _ in documents)
    result, start = Estimate(len(documents), len(folds)), Weights().start(schema, field)
    for fold in set(folds.values()) if len(folds) > 1 else ():
        others = [(sender, examples) for sender, examples in documents if folds[sender] != fold]
        weights = summed(start, fitted(schema, field, others))
        for example in (examples[0] for sender, examples in documents if folds[sender] == fold):
            right, confidence = teaching.outcome(example, weights)
            result.tested += 1
            result.right += right
            result.sure += confidence >= SURE
            result.sure_wrong += confidence >= SURE and not right
    return result


def _folds(senders: Iterable[str]) -> dict[str, int]:
    """Each sender's, so that they hold about as many documents each."""
    sizes, folds = [0] * FOLDS, {}
    for sender, count in Counter(senders).most_common():
        folds[sender] = sizes.index(min(sizes))
        sizes[folds[sender]] += count
    return folds
