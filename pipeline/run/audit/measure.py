"""The error that the verdicts measure.

A bound needs a uniform sample, so rows that were drawn at different rates get separate figures. A person who checks
the first few of the list has checked a smaller uniform sample. One who passes a record over has not, so it counts as
wrong in the bound.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from pipeline.measurement import Measurement, PeriodFigure, Threshold
from pipeline.run.audit.bounds import RISK, bound_among, checks_needed, rounded_up
from pipeline.store import Store, spot_checks
from pipeline.store.spot_checks import Draw, Drawn, Extent

WANTED = 0.05
"""The bound to work towards, unless the user names one. It takes 59 checks."""
_THRESHOLDS = (0.9, 0.95, 0.98, 0.99, 0.999)
"""The values of `min_confidence` that a user is likely to choose between."""


class Stratum(NamedTuple):
    """The rows of the population after one and up to another, whose tickets count up to `rate`."""

    after: int
    last: int
    rate: float


def measure(store: Store, wanted: float = WANTED) -> Measurement:
    with store.transaction(write=False):
        drawn = spot_checks.drawn(store)
        result = Measurement(store.counts()["accepted"], spot_checks.waiting(store))
        samples: list[tuple[int, list[Drawn]]] = []
        for period in _periods(_worked_through(spot_checks.draws(store), drawn)):
            sample = [row for row in drawn if period.after < row.n <= period.last and row.ticket <= period.rate]
            if not sample:
                continue
            extents = spot_checks.extents(store, period.after, period.last)
            samples.append((sum(extent.rows for extent in extents), sample))
            for extent in extents:
                if own := [row for row in sample if row.schema == extent.schema]:
                    result.figures.append(_figure(extent, own, wanted, _thresholds(store, period, own)))
        result.figures.sort(key=lambda figure: figure.schema)
        _add_up(result, samples)
        result.uncovered = spot_checks.size(store) - result.covered
    return result


def _worked_through(draws: Sequence[Draw], drawn: Sequence[Drawn]) -> Iterator[Draw]:
    """The draws as far as people have got. The one in which they stopped has the rate at which they did."""
    reached = max(((row.draw, row.ticket) for row in drawn if row.wrong is not None), default=(0, 0.0))
    unfinished = {row.draw for row in drawn if row.record and (row.draw, row.ticket) > reached}
    for draw in draws:
        if draw.n in unfinished:
            if draw.n == reached[0]:
                yield draw._replace(rate=reached[1])
            return
        yield draw


def _periods(worked_through: Iterator[Draw]) -> Iterator[Stratum]:
    """The longest stretches with one rate, the latest first."""
    draws, stretches, least = list(worked_through), [], 0.0
    for draw, after in reversed(list(zip(draws, [0, *(draw.last for draw in draws)], strict=False))):
        if draw.last > after:
            stretches.append(Stratum(after, draw.last, max(draw.rate, least)))
        if draw.whole:
            least = max(draw.rate, least)
    for rate, group in groupby(stretches, lambda stretch: stretch.rate):
        alike = list(group)
        yield Stratum(alike[-1].after, alike[0].last, rate)


def _not_right(sample: Sequence[Drawn]) -> int:
    return sum(row.wrong != [] for row in sample)


def _figure(extent: Extent, sample: Sequence[Drawn], wanted: float, thresholds: list[Threshold]) -> PeriodFigure:
    verdicts = [row.wrong for row in sample if row.wrong is not None]
    return PeriodFigure(
        schema=extent.schema,
        first=extent.first,
        last=extent.last,
        rows=extent.rows,
        checked=len(verdicts),
        wrong=sum(map(bool, verdicts)),
        skipped=len(sample) - len(verdicts),
        error_at_most=rounded_up(bound_among(extent.rows, _not_right(sample), len(sample))),
        fields=dict(Counter(name for names in verdicts for name in names).most_common()),
        more_checks=checks_needed(extent.rows, _not_right(sample), len(sample), wanted),
        thresholds=thresholds,
    )


def _thresholds(store: Store, period: Stratum, sample: Sequence[Drawn]) -> list[Threshold]:
    """Those that would have sent more of the schema's rows to review than the one below."""
    counts = spot_checks.less_confident(store, sample[0].schema, period.after, period.last, _THRESHOLDS)
    wrong = [row.confidence for row in sample if row.wrong and row.confidence is not None]
    return [
        Threshold(limit, reviews, sum(confidence < limit for confidence in wrong))
        for limit, reviews, fewer in zip(_THRESHOLDS, counts, (0, *counts), strict=False)
        if reviews > fewer
    ]


def _add_up(result: Measurement, samples: Sequence[tuple[int, list[Drawn]]]) -> None:
    """The periods' bounds, weighted by their rows. They share the risk, so that all hold at once."""
    result.checked = sum(figure.checked for figure in result.figures)
    result.wrong = sum(figure.wrong for figure in result.figures)
    result.skipped = sum(figure.skipped for figure in result.figures)
    result.covered = sum(rows for rows, _ in samples)
    if samples:
        risk = RISK / len(samples)
        most = sum(rows * bound_among(rows, _not_right(sample), len(sample), risk) for rows, sample in samples)
        result.error_at_most = rounded_up(most / result.covered)
