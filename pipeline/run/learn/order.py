"""The order of the queue: first the records whose verdicts would settle or teach the most."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from pipeline.record import Problem, Record

T = TypeVar("T")


def doubted(problems: Sequence[Problem]) -> list[str]:
    return list(dict.fromkeys(problem["field"] for problem in problems if problem["field"]))


def typical_first(records: Sequence[T], problems: Callable[[T], Sequence[Problem]]) -> list[T]:
    """Those whose doubts the most others share come first, since correcting them settles the most."""

    def doubts(record: T) -> set[tuple[str, str | None]]:
        return {(problem["field"], problem.get("code")) for problem in problems(record) if problem["field"]}

    shared = Counter(doubt for record in records for doubt in doubts(record))
    return sorted(records, key=lambda record: -sum(shared[doubt] - 1 for doubt in doubts(record)))


def teaching_order(records: Iterable[Record]) -> list[Record]:
    """One record of each layout in turn, as its verdict may release the others.

    The layouts with the most records lead, and among equals the least sure, which has the most to teach.
    """
    groups = defaultdict(list)
    for record in sorted(records, key=lambda record: record.reading.confidence or 0):
        groups[record.schema, record.reading.layout or record.id].append(record)
    largest_first = sorted(groups.values(), key=len, reverse=True)
    ranked = [typical_first(group, lambda record: record.reading.problems) for group in largest_first]
    turns = (pair for group in ranked for pair in enumerate(group))
    return [record for _, record in sorted(turns, key=lambda pair: pair[0])]
