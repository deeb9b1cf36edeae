"""From known values to examples, and from examples to weights."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rapidfuzz import fuzz

from pipeline.extract.context import Context
from pipeline.extract.index.spans import squeeze
from pipeline.extract.score import neighbours, scorer
from pipeline.extract.score.examples import Example
from pipeline.extract.score.options import REST, Option, Options
from pipeline.extract.witnesses.corrections import revive
from pipeline.schema import Field

_NEARLY = 85  # In hundredths.
_MOST_OF = 0.6  # A name may lack a title or a legal form, but not most of itself.
_MODEL_SPREAD = 1.0  # The model has few features, which each example shares, so they should move slowly.
_OF_A_SENDER = 3  # What one sender's documents count for together. They say the same, and little about other senders.
_CAPTION = ("caption ", "after ", "under ", "right after ")


def example(context: Context, field: Field, known: Mapping[str, Any]) -> Example:
    """What a document's known values teach of one field. `context` must not have been told them."""
    # Where check digits settle a field, its page would teach nothing for the documents in which they do not.
    context = replace(context, claims=tuple(each for each in context.claims if each.claim.witness != "standard"))
    options, weights = Options(context, field), context.hints.weights
    options.add_printed(known_neighbours(context, field, known))
    scorer.score(options, [weights.start(context.schema, field), weights.added(context.schema, field)])
    found = list(options)
    return Example.of((option.page | option.model for option in found), right(context, field, found, known[field.path]))


def known_neighbours(context: Context, field: Field, known: Mapping[str, Any]) -> dict[str, Any]:
    others = (other for other in neighbours.of(context, field) if known.get(other.path) is not None)
    return {other.path: revive(context.index, other, known[other.path])[0] for other in others}


def model_example(context: Context, field: Field, known: Any) -> Example | None:
    """What a known value teaches of the model's answers in `context`. None where it gave none for this field."""
    found, weights = [each.option for each in scorer.ranked(context, field)], context.hints.weights
    if not any(option.model and not scorer.is_summary(field, option) for option in found):
        return None
    vectors = [weights.start(context.schema, field, printed=found[0].described), weights.added(context.schema, field)]
    made = Example.of((option.model for option in found), right(context, field, found, known, loosely=True))
    return made._replace(starts=[round(scorer.worth(option.page, vectors), 3) for option in found])


def is_proved(context: Context, field: Field, stored: Any) -> bool:
    """Whether the sums are sure of this value by themselves."""
    held = context.sure(field.path)
    return held is not None and "sums" in held.by and held.value == revive(context.index, field, stored)[0]


def caption_example(context: Context, field: Field, proved: Any) -> Example:
    """What a value that a sum proved teaches: its caption, and no more.

    Sums prove only what is printed and adds up, so they would give a false idea of all else, such as of absence.
    """
    options = Options(context, field)
    options.add_printed({})
    found = [option for option in options if option.span]
    words = (
        {name for name in option.page if name.startswith(_CAPTION) and " at least " not in name} for option in found
    )
    return Example.of(words, right(context, field, found, proved))


def right(context: Context, field: Field, options: Sequence[Option], known: Any, *, loosely: bool = False) -> list[int]:
    """The places of the options that hold a value given as JSON, or else of the one that stands for all the rest.

    A ledger spells names in its own way, so near spellings count where none is exact, and `loosely` in any case.
    """
    value, _ = revive(context.index, field, known)
    found = [place for place, option in enumerate(options) if any(_holds(field, option, value))]
    if (loosely or not found) and isinstance(value, str) and field.kind == "text":
        texts = ((place, option.value) for place, option in enumerate(options) if isinstance(option.value, str))
        found = sorted({*found, *(place for place, text in texts if _respelt(text, value))})
    return found or [place for place, option in enumerate(options) if option.value is REST]


def _holds(field: Field, option: Option, value: Any) -> Iterator[bool]:
    """An ambiguous place is the right one if any of its readings is. A check keeps it from being guessed."""
    readings = option.span.values if option.span and len(option.span.values) > 1 else ()
    return (scorer.one_value(field, each, value) for each in (option.value, *readings))


def _respelt(printed: str, known: str) -> bool:
    """Not for a code, in which one character is all the difference."""
    short, long = sorted((squeeze(printed), squeeze(known)), key=len)
    near = fuzz.ratio(short, long) >= _NEARLY or (short in long and len(short) >= _MOST_OF * len(long))
    return near and (" " in printed or not any(map(str.isdigit, long)))


def learn(field: Field, examples: Sequence[tuple[str, Example]], start: Mapping[str, float]) -> dict[str, float]:
    """What one field's examples, each with its sender, add to its shipped weights."""
    from pipeline.extract.score.fit import SPREAD, fit, scores  # SciPy is slow to load, and reading needs none of it.

    learned: dict[str, float] = {}
    # Of all a document's words, one or two tell its category. A value is told by many signs together.
    of_the_page = None if field.kind in ("bool", "choice") else SPREAD
    for of_the_model, spread in ((False, of_the_page), (True, _MODEL_SPREAD)):
        senders = [sender for sender, each in examples if bool(each.starts) == of_the_model]
        some, seen = [each for _, each in examples if bool(each.starts) == of_the_model], Counter(senders)
        counts = [min(_OF_A_SENDER / seen[sender], 1) for sender in senders]
        learned |= fit(some, [scores(each, start) for each in some], spread, counts=counts)
    return learned


def outcome(example: Example, weights: Mapping[str, float]) -> tuple[bool, float]:
    """Whether these weights choose the right value in an `example`, and the probability that they give their choice."""
    from scipy.special import softmax

    from pipeline.extract.score.fit import scores

    _, *shares = softmax(scores(example, weights)).tolist()  # The first stands for all the rest, and is never chosen.
    if not shares:
        return False, 0
    return 1 + shares.index(max(shares)) in example.right, max(shares)
