"""Search records by their values, however those were printed.

A record's search text has each value in lower case without accents or punctuation, and each number once more in one
spelling. A query becomes terms that must all be found, each of them in any one of its spellings.
"""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from pipeline import values
from pipeline.store import Store
from pipeline.store import review as queries
from pipeline.store.review import ListedRecord
from pipeline.values.base import blank

_STORED_NUMBER = re.compile(r"-?\d{1,24}(\.\d{1,24})?")
_PUNCTUATED_NUMBER = re.compile(r"\d+([.,']\d+)+")
_SPACED_AMOUNT = re.compile(r"(?<!\S)\d{1,3}(?:\s\d{3})+[.,]\d\d(?!\S)")
_WORD = re.compile(r"[^\s\0]+")
_BATCH = 2000
"""Records indexed in one transaction, which a save may have to wait for."""


def update_index(store: Store) -> None:
    """Give a search text to each record that is new or has changed."""
    numbers = queries.unindexed(store)
    for start in range(0, len(numbers), _BATCH):
        with store.transaction():
            records = queries.listed(store, numbers[start : start + _BATCH])
            queries.index(store, [(record.n, _search_text(record)) for record in records])


def terms(query: str) -> list[list[str]]:
    """For each part of a query, the texts of which a record must hold one. Mere punctuation finds nothing."""
    dates = [found for found in values.find("date", query) if _stands_alone(query, found.start, found.end)]
    rest = blank(query, dates)
    parts = [[values.fold(query[start:end]), *map(_date_token, meant)] for start, end, meant in dates]
    parts += [_spellings(amount[0]) for amount in _SPACED_AMOUNT.finditer(rest)]
    parts += [_spellings(word) for word in _WORD.findall(_SPACED_AMOUNT.sub(" ", rest)) if values.fold(word)]
    return parts or ([[]] if query.strip() else [])


def _stands_alone(query: str, start: int, end: int) -> bool:
    """A date within an invoice number is searched as that number."""
    return not (query[:start][-1:].strip() + query[end:][:1].strip())


def _spellings(word: str) -> list[str]:
    """Digits with a decimal mark match from the start of a value only, so that 25.00 or $25.00 does not find 125.00."""
    whole = [found for found in values.find("number", word) if not re.search(r"\d", blank(word, [found]))]
    numbers = [_number_token(value) for found in whole[:1] for value in found.values]
    if _PUNCTUATED_NUMBER.fullmatch("".join(sign for sign in word if unicodedata.category(sign) != "Sc")):
        return [f" {values.fold(word)}", *numbers]
    return [values.fold(word), *(numbers if _is_amount(word, whole) else ())]


def _is_amount(word: str, numbers: list[values.Found]) -> bool:
    """Nothing but a currency stands beside the number."""
    return not values.fold(blank(word, [*numbers[:1], *values.find("currency", word)]).replace("\0", " "))


def _number_token(value: Decimal) -> str:
    """Without its sign, and with marks that no word of a query can hold."""
    return f"={abs(value).normalize():f}="


def _date_token(value: date) -> str:
    return f"| {values.fold(value.isoformat())}"


def _search_text(record: ListedRecord) -> str:
    """A record with no values is found by the reason for that. Other problems would match the fields' names."""
    reasons = [] if record.fields else [problem["message"] for problem in record.problems]
    texts = dict.fromkeys([record.id, record.source, *reasons, *_leaves(record.fields)])
    numbers = [_number_token(Decimal(text)) for text in texts if _STORED_NUMBER.fullmatch(text)]
    return "".join(f"| {values.fold(text)} " for text in texts) + "".join(numbers)


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _leaves(each)
    elif value is not None and not isinstance(value, bool):
        yield str(value)
