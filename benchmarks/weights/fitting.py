"""Three fits, each starting from the one before: the witnesses, what the page prints, and the model."""

import math
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from benchmarks.weights.documents import without_markers
from benchmarks.weights.reading import Heard, hear_the_oracle
from pipeline import values
from pipeline.extract import Hints
from pipeline.extract.context import Context
from pipeline.extract.engine import investigate
from pipeline.extract.evidence import features
from pipeline.extract.score import scorer, teaching
from pipeline.extract.score.examples import Example
from pipeline.extract.score.fit import Array, fit, scores
from pipeline.extract.score.options import REST, Option, Options
from pipeline.extract.score.weights import Shipped, Vector, Weights, group, owner, summed
from pipeline.schema import Field
from pipeline.schema.load import is_built_in

FOLDS = 4
FEWEST_SENDERS = 8
"""A word is shipped only if so many senders print it, which no name, address or number of a document is."""
WIDE, NARROW = 4, 1
"""How far a coarse and a fine feature's weight is expected to lie from zero."""
OWN_SPREAD = 0.5
"""A built-in field's own weights only adjust what its witnesses say."""
BORROWED = 0.5
"""The share of a built-in field's weights that a plain field of its name gets: it may mean something else."""

_SIZES = {f"one of {2**power}": -power * math.log(2) for power in range(14)}
"""The unnamed values share one probability. That is arithmetic, and is not fitted."""
_WORDY = re.compile(r"(?:has|after|before|under|caption|begins) (?!like )(.*)")


_COARSE = re.compile(
    r"^(favourite|a rule is sure|absent|passed over|unclaimed caption$|unnamed$|layout$"
    r"|rows|no rows|guessed caption$|best guessed)"
)
_CERTAIN = re.compile(r"probability at least 0.999$")

Shared = dict[str, dict[str, float]]
Row = tuple[Field, Example, Array]
"""An example, and the scores from which its candidates start."""


class Case(NamedTuple):
    """One field of one document."""

    heard: Heard
    context: Context
    field: Field

    @property
    def fold(self) -> int:
        return fold_of(self.heard.labelled.sender)

    def example(self, options: Iterable[Option], described: Callable[[Option], Iterable[str]]) -> Example:
        found, known = list(options), self.heard.labelled.truth[self.field.path]
        if self.field.item:
            read = next(place for place, option in enumerate(found) if option.value is not REST)
            return Example.of(map(described, found), [read if same_rows(found[read].value, known) else 1 - read])
        return Example.of(map(described, found), teaching.right(self.context, self.field, found, known, loosely=True))


def fold_of(sender: str) -> int:
    return zlib.crc32(sender.encode()) // 3 % FOLDS


def same_rows(got: Any, want: Any) -> bool:
    """Rows with amounts are right if those are. Labels spell the rest too freely to go by."""

    def essence(row: Any) -> Any:
        if not isinstance(row, dict):
            return values.fold(str(row))
        return Decimal(str(row["amount"])) if row.get("amount") is not None else 0

    return sorted(map(essence, got or ())) == sorted(map(essence, want or ()))


def cases(heard: Iterable[Heard], context: Callable[[Heard], Context]) -> Iterator[Case]:
    for each in heard:
        known = context(each)
        for path in each.labelled.truth.keys() & known.schema.fields.keys():
            held = known.decisions.get(path)
            if not (held and held.confidence):
                yield Case(each, known, known.schema.fields[path])


def fit_all(heard: Sequence[Heard]) -> Shipped:
    shared = _witnesses(heard)
    pages = _page_examples(heard)
    own = {name: _own(name, found, shared) for name, found in pages.items()}
    folds = [
        {name: _own(name, [pair for pair in found if pair[0].fold != fold], shared) for name, found in pages.items()}
        for fold in range(FOLDS)
    ]
    answered = _model(heard, [Shipped(shared, each) for each in folds])
    return Shipped({name: summed(shared.get(name, {}), answered.get(name, {})) for name in shared | answered}, own)


def _by_group(found: list[Row], kept: Callable[[str], object], before: Shared, spread: float) -> Shared:
    """`before`, with weights added for the `kept` features: for all fields, and then for each group."""
    fitted = dict(before)
    for name in ["all", *sorted({group(field) for field, *_ in found})]:
        rows = [row for row in found if name in ("all", group(row[0]))]
        known = {each: summed(fitted.get("all", {}), fitted.get(each, {})) for each in {group(row[0]) for row in rows}}
        starts = [start + scores(example, known[group(field)]) for field, example, start in rows]
        examples = [_only(example, kept) for _, example, _ in rows]
        added = fit(examples, starts, spread if name == "all" else spread / 2, known.get(name, fitted.get("all", {})))
        fitted[name] = summed(fitted.get(name, {}), added)
    return fitted


def _only(example: Example, kept: Callable[[str], object]) -> Example:
    names = map(example.names.__getitem__, example.features)
    return Example.of([list(filter(kept, islice(names, size))) for size in example.sizes], example.right)


def _witnesses(heard: Sequence[Heard]) -> Shared:
    """The coarse features first. A value that lacks the finer ones then keeps the usual rate of its sort."""
    found = cases(heard, lambda each: each.before)
    examples = [(case.field, case.example(Options(case.context, case.field), lambda o: o.page)) for case in found]
    rows = [(field, example, scores(example, {})) for field, example in examples]
    coarse = _by_group(rows, _COARSE.search, {"all": _SIZES}, WIDE)
    return _by_group(rows, lambda name: not (name in _SIZES or _COARSE.search(name)), coarse, NARROW)


def _page_examples(heard: Sequence[Heard]) -> dict[str, list[tuple[Case, Example]]]:
    """By owner: each built-in field, and a plain field of its name."""
    built_in = [each for each in heard if is_built_in(each.labelled.schema.path) and each.labelled.set != "generated"]
    plain = {schema: without_markers(schema) for schema in {each.labelled.schema for each in built_in}}

    def as_plain(each: Heard) -> Context:
        return investigate(each.labelled.document, plain[each.labelled.schema], None, Hints())

    found = defaultdict(list)
    for case in (*cases(built_in, lambda each: each.before), *cases(built_in, as_plain)):
        options = Options(case.context, case.field)
        if case.field.kind not in ("list", "choice") and not options.complete:
            options.add_printed(teaching.known_neighbours(case.context, case.field, case.heard.labelled.truth))
            found[owner(case.context.schema, case.field)].append((case, list(options)))
    return {name: _without_rare_words(pairs) for name, pairs in found.items()}


def _without_rare_words(found: list[tuple[Case, list[Option]]]) -> list[tuple[Case, Example]]:
    senders = defaultdict(set)
    for case, options in found:
        for name in {name for option in options for name in option.page}:
            senders[name].add(case.heard.labelled.sender)
    text = found[0][0].field.kind == "text"
    kept = {name for name, some in senders.items() if _may_ship(name, len(some), text)} | _SIZES.keys()
    return [(case, case.example(options, lambda option: option.page & kept)) for case, options in found]


def _may_ship(name: str, senders: int, text: bool) -> bool:
    """Names and addresses stand among others of their sort, so no word counts for a text field."""
    word = _word(name)
    return not word or (senders >= FEWEST_SENDERS and not any(map(str.isdigit, word)) and not text)


@cache
def _word(name: str) -> str:
    """What a feature holds of a document's own text."""
    word = _WORDY.search(name) if " at least " not in name else None
    return "" if word is None or word[1].startswith("<") or word[1] == "nothing" else word[1]


def _own(name: str, found: list[tuple[Case, Example]], shared: Shared) -> dict[str, float]:
    if not found:
        return {}
    start = summed(shared["all"], shared.get(group(found[0][0].field), {}))
    seen, plain = [example for _, example in found], name.startswith("plain ")
    # A plain field meets other languages and other kinds of document. There, shapes and sums must do without words.
    seen += [_only(example, lambda name: not (_word(name) or "caption" in name)) for example in seen if plain]
    examples = [_only(example, lambda name: name not in _SIZES) for example in seen]
    fitted = fit(examples, [scores(example, start) for example in seen], OWN_SPREAD, start)
    share = BORROWED if plain else 1
    return {feature: round(weight * share, 2) for feature, weight in fitted.items() if abs(weight * share) >= 0.03}


def _model(heard: Sequence[Heard], folds: list[Shipped]) -> Shared:
    """Beside a page that was scored without its sender: untaught, taught, and with no probabilities."""
    taught = _taught(heard, folds)
    real: list[Row] = []
    for case in cases(heard, lambda each: each.after):
        weights = [Weights({}, folds[case.fold])]
        weights += [Weights(taught[case.fold], folds[case.fold])] if case.context.schema.name in taught[0] else []
        contexts = [replace(case.context, hints=Hints(weights=each)) for each in weights]
        real += [row for context in (*contexts, _unscored(contexts[0])) for row in _answered(case, context)]
    fitted = _by_group(real, lambda name: not _CERTAIN.search(name), {}, NARROW * 2)
    strong = cases(hear_the_oracle(heard), lambda each: each.after)
    certain = [
        row
        for case in strong
        for row in _answered(case, replace(case.context, hints=Hints(weights=Weights({}, folds[case.fold]))))
    ]
    return _by_group(real + certain, _CERTAIN.search, fitted, WIDE)


def _answered(case: Case, context: Context) -> Iterator[Row]:
    options = [each.option for each in scorer.ranked(context, case.field)]
    if any(option.model for option in options) and not _summary(case.field, options):
        yield (case.field, *_over_the_page(case._replace(context=context), options))


def _summary(field: Field, options: list[Option]) -> bool:
    return any(option.model and scorer.is_summary(field, option) for option in options)


def _over_the_page(case: Case, options: list[Option]) -> tuple[Example, Array]:
    """An example of the model's features alone, which starts from each option's score by the page."""
    weights, schema = case.context.hints.weights, case.context.schema
    vectors = [weights.start(schema, case.field, printed=options[0].described), weights.added(schema, case.field)]
    start = np.array([scorer.worth(option.page, vectors) for option in options])
    return case.example(options, lambda option: option.model), start


def _unscored(context: Context) -> Context:
    def without(weighed: Any) -> Any:
        facts = {name: fact for name, fact in weighed.claim.features.items() if name != "probability"}
        return weighed._replace(claim=replace(weighed.claim, features=features(**facts)))

    return replace(context, claims=tuple(map(without, context.claims)))


def _taught(heard: Sequence[Heard], folds: list[Shipped]) -> list[dict[str, dict[str, Vector]]]:
    """For each fold, what the other folds teach of the plain schemas that have senders enough."""
    trades = [each for each in heard if each.labelled.set == "trades"]
    examples = [
        (case, teaching.example(case.context, case.field, case.heard.labelled.truth))
        for case in cases(trades, lambda each: replace(each.before, hints=Hints(weights=Weights({}, folds[0]))))
    ]
    learned: list[dict[str, dict[str, Vector]]] = [defaultdict(dict) for _ in folds]
    for fold, shipped in enumerate(folds):
        for schema, field in {(case.context.schema, case.field) for case, _ in examples}:
            others = ((case, example) for case, example in examples if case.field is field and case.fold != fold)
            own = [(case.heard.labelled.sender, example) for case, example in others]
            learned[fold][schema.name][field.path] = teaching.learn(
                field, own, Weights({}, shipped).start(schema, field)
            )
    return learned
