"""Checks that veto a record however well its values are supported.

A check is a function from a Draft to its Vetoes, in a module of its own, with a line in CHECKS. They run in order, and
each sees what those before it did. After a correction they run on the values alone, with no decisions or candidates.
`ambiguous.py` has no line, as it is applied to each claim when that is weighed.
"""

from collections.abc import Callable, Iterable

from pipeline.extract.checks import (
    amount_due,
    check_digits,
    dates,
    in_words,
    ocr,
    parties,
    products,
    pydantic_model,
    rows,
    several_documents,
    sums,
    tax_rate,
    xml_against_page,
)
from pipeline.extract.checks.draft import Draft
from pipeline.extract.evidence import Veto

CHECKS: tuple[Callable[[Draft], Iterable[Veto]], ...] = (
    check_digits.check,
    ocr.check,
    xml_against_page.check,
    several_documents.check,
    pydantic_model.check,
    sums.check,
    amount_due.check,
    tax_rate.check,
    in_words.check,
    products.check,
    dates.check,
    parties.check,
    rows.check,
)
