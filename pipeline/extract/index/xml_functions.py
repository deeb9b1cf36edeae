"""The functions that an Xml marker's paths may call beside XPath's own, whose arithmetic is binary and loses cents.

Each gives text, which is empty where there is nothing to work on, so that the marker's next path is tried.
"""

import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any


def _add(_context: object, *terms: Any) -> str:
    return _worked_out(lambda numbers: sum(numbers, Decimal(0)), terms)


def _negate(_context: object, term: Any) -> str:
    """Minus the sum."""
    return _worked_out(lambda numbers: 0 - sum(numbers, Decimal(0)), (term,))


def _multiply(_context: object, *factors: Any) -> str:
    if not all(map(_texts, factors)):
        return ""
    return _worked_out(lambda numbers: math.prod(numbers, start=Decimal(1)).normalize(), factors)


def _join(_context: object, separator: str, *parts: Any) -> str:
    return separator.join(text for part in parts for text in _texts(part))


def _when(_context: object, condition: Any, value: Any) -> Any:
    return value if condition else ""


def _worked_out(operation: Callable[[list[Decimal]], Decimal], terms: tuple[Any, ...]) -> str:
    """A term that is no number spoils the result, and is never passed over."""
    texts = [text for term in terms for text in _texts(term)]
    try:
        return f"{operation([Decimal(text) for text in texts]):f}" if texts else ""
    except ArithmeticError:
        return "NaN"


def _texts(argument: Any) -> list[str]:
    """The texts that are not empty, of a set of nodes, a string or a number."""
    nodes = argument if isinstance(argument, list) else [argument]
    texts = ("".join(node.itertext()) if hasattr(node, "itertext") else str(node) for node in nodes)
    return [text.strip() for text in texts if text.strip()]


FUNCTIONS: dict[tuple[str | None, str], Any] = {
    (None, "add"): _add,
    (None, "negate"): _negate,
    (None, "multiply"): _multiply,
    (None, "join"): _join,
    (None, "when"): _when,
}
