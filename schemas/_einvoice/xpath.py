"""Pieces of XPath that several formats need."""

from collections.abc import Mapping

Paths = Mapping[str, str | tuple[str, ...]]
"""For each key, a path, or several of which the first to give a value wins."""


def one_of(path: str, codes: str) -> str:
    """The nodes at `path` that hold one of `codes`, which are separated by spaces."""
    return f"({path})[contains(' {codes} ', concat(' ', normalize-space(.), ' '))]"


def document_type(*, credit_note: str, invoice: str, root: str) -> tuple[str, ...]:
    """The type whose condition holds first, and "other" for any other document at `root`."""
    return f"when({credit_note}, 'credit_note')", f"when({invoice}, 'invoice')", f"when({root}, 'other')"


def address(*lines: str) -> str:
    """The lines that are there, with commas between them."""
    return f"join(', ', {', '.join(lines)})"


def words(*parts: str) -> str:
    """The parts that are there, with spaces between them."""
    return f"join(' ', {', '.join(parts)})"
