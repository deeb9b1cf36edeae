"""A sum that runs down the page: a subtotal, then charges, taxes and discounts under any captions, then the result."""

from itertools import product

from pipeline.document import Span
from pipeline.extract.index.money import has_decimals
from pipeline.extract.index.spans import DocumentIndex

_MOST_STEPS = 4  # With more, some choice of signs fits by chance.
_MOST_LINES = 8


def leads_to(index: DocumentIndex, start: Span, result: Span) -> bool:
    """Whether adding or taking off the last amount of every line between the two makes the one the other."""
    if not 0 < result.line - start.line <= _MOST_LINES:
        return False
    last = (span for line in range(start.line + 1, result.line) for span in index.on_line(line, "number")[-1:])
    steps = [span.value for span in last if has_decimals(span.value) and span.value not in (0, result.value)]
    if not 0 < len(steps) <= _MOST_STEPS:
        return False
    return any(start.value + sum(signed) == result.value for signed in product(*((step, -step) for step in steps)))
