"""How probable each of a field's options is."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple

from rapidfuzz import fuzz

from pipeline.extract.context import Context
from pipeline.extract.index import guessed_captions
from pipeline.extract.score import features, neighbours
from pipeline.extract.score.options import REST, Option, Options
from pipeline.extract.score.printed import key
from pipeline.extract.score.weights import Vector
from pipeline.schema import Field

SETTLED, SETTLED_BY_RULES = 0.995, 0.9
"""Where the witnesses alone give this much, the page's other values are not described: that would double the time."""

_LIKELY = 0.5
_OWN_WORDS = 5  # From this many words, text that is not printed is a summary rather than a name.
_MOST_OF = 0.7  # A name may lack a title or a legal form, but not much of itself.
_ONE_SPELLING = 90  # Texts that are this alike, in hundredths, are one value.


class Scored(NamedTuple):
    option: Option
    probability: float
    without_the_model: float


def ranked(context: Context, field: Field) -> list[Scored]:
    """The field's options, likeliest first, and last the one for all the rest."""
    if field.path not in context.rankings:
        context.rankings[field.path] = _ranked(context, field)
    return context.rankings[field.path]


def _ranked(context: Context, field: Field) -> list[Scored]:
    options, weights = Options(context, field), context.hints.weights
    added = weights.added(context.schema, field)
    scored = score(options, [weights.start(context.schema, field, printed=False), added])
    disputed = field.path in context.decisions and not context.sure(field.path)
    enough = SETTLED_BY_RULES if field.marked and not disputed and context.index.document.exact else SETTLED
    settled = (
        options.overruled
        or (options.complete and not added)
        or any(each.without_the_model >= enough for each in scored[:-1])
    )
    if not settled and weights.know_the_page(context.schema, field):
        options.add_printed(dict(_likely_neighbours(context, field)))
        if added and guessed_captions.kind(field) == "text":
            options.spread_the_answer()
        return score(options, [weights.start(context.schema, field), added])
    return scored


def _likely_neighbours(context: Context, field: Field) -> Iterator[tuple[str, Any]]:
    for other in neighbours.of(context, field):
        if held := context.final(other.path):
            value = held.value
        else:
            best = ranked(context, other)[0]
            value = best.option.value if best.probability >= _LIKELY else None
        if value is not None and value is not REST:
            yield other.path, value


def score(options: Options, vectors: Sequence[Vector]) -> list[Scored]:
    """First by the page alone. How the model's value fares there is then one of the model's features.

    `vectors` are the shipped weights and the learned ones.
    """
    found = list(options)
    totals = [worth(option.page, vectors) for option in found]
    alone = _softmax(totals)
    favourite = max((share for option, share in zip(found, alone, strict=True) if option.value is not REST), default=0)
    for place, option in enumerate(found):
        if option.model == {features.OVERLAPS}:
            totals[place] += worth(option.model, vectors)
        elif option.model:
            option.model = {name for name in option.model if ", page " not in name}
            option.model.update(features.against_the_page(alone[place], favourite))
            option.model.update(features.in_a_taught_field(alone[place]) if vectors[1] else ())
            totals[place] += worth(option.model, vectors)
    scored = map(Scored, found, _softmax(totals), alone)
    return sorted(scored, key=lambda each: (each.option.value is REST, -each.probability))


def worth(names: Iterable[str], vectors: Sequence[Vector]) -> float:
    """Summed exactly, so that the order of a set cannot change the last digit."""
    return sum(math.fsum(map(vector.get, names, repeat(0.0))) for vector in vectors if vector)


def _softmax(totals: list[float]) -> list[float]:
    top = max(totals)
    odds = [math.exp(total - top) for total in totals]
    whole = sum(odds)
    return [each / whole for each in odds]


def is_summary(field: Field, option: Option) -> bool:
    """The model's own words, which no page can show to be right or wrong."""
    unprinted = field.kind == "text" and not (field.marked or option.span) and isinstance(option.value, str)
    return unprinted and len(option.value.split()) >= _OWN_WORDS


def one_value(field: Field, a: Any, b: Any) -> bool:
    """Equal, or one text but for a letter or two. Codes must match exactly."""
    if isinstance(a, str) and isinstance(b, str) and field.kind == "text" and " " in a + b:
        return fuzz.ratio(key(a), key(b)) >= _ONE_SPELLING and _digits(a) == _digits(b)
    return bool(key(a) == key(b))


def one_name(field: Field, a: Any, b: Any) -> bool:
    """`one_value`, or a name with and without a word at its edge, such as its legal form."""
    if not (isinstance(a, str) and isinstance(b, str) and guessed_captions.kind(field) == "text"):
        return one_value(field, a, b)
    short, long = sorted((key(a), key(b)), key=len)
    return one_value(field, a, b) or (short in long and len(short) >= _MOST_OF * len(long) and _digits(a) == _digits(b))


def _digits(text: str) -> list[str]:
    return [char for char in text if char.isdigit()]
