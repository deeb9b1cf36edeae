"""Captions guessed from a plain field's name and description. They support an answer, and never give one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import import_module
from itertools import pairwise
from typing import Any

from rapidfuzz import fuzz

from pipeline import values
from pipeline.document import Span
from pipeline.extract.evidence import Candidate, best_first
from pipeline.extract.index.captions import Caption, beside, caption
from pipeline.extract.index.spans import DocumentIndex, folded_words, words
from pipeline.schema import Field

TIGHT = 0.38
"""The score from which a guessed caption makes its value a candidate."""
FITTING = 0.55
"""And from which it supports an answer."""
NEAR_TIE = 0.06
"""Two scores that differ by less are as good as each other."""

_FILLERS, _CODES = folded_words("filler"), folded_words("code_word")
_GENERAL = _CODES | folded_words("general_word")
_UNLIKE = re.compile(r"(?i)(?<=[,;(]) ?(?:before|not|never|without|excluding|except|rather than)\b[^,;.)]*")
"""A clause of a description that says what the field is not."""
_STANDARDS = ("isin", "iban", "bic", "lei", "cusip", "ean", "isbn", "issn", "imei", "imo", "casrn")
_SPACED = ("iban", "bic")  # These may have no digit, or more groups than an identifier.
_USUAL_NAMES = {
    name: (name,) for name in ("invoice_number", "order_number", "issue_date", "due_date", "amount_due")
} | {
    "net_total": ("net_total", "subtotal"),
    "tax_total": ("tax_total", "tax_name"),
    "total": ("total", "any_total"),
    "seller_name": ("seller",),
    "buyer_name": ("buyer",),
}
"""Each with the keys of its captions in pipeline/words."""
_LONGEST = 8
_STRANGE = (0, 0.15, 0.5, 0.7)  # What a caption loses for words that the field does not have,
_STRANGE_OPENING = 0.1  # and more where it opens with one.
_FURTHER_WORD, _PHRASE = 0.15, 0.4  # What it gains for each further word that matches, and for two in the same order.
_BOTH_SIDES = 0.05  # What words before and above gain together, so that they win a tie.
_HEADS_A_COLUMN = 0.5  # What a caption loses over many different values: it does not name one of them.


def _tokens(text: str) -> list[str]:
    return values.fold(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", text)).split()


@cache
def kind(field: Field) -> str:
    """A plain `str` that is named as a currency is one, and one that is named as a number is an identifier."""
    if field.kind != "text" or field.marked:
        return field.kind
    named = _tokens(field.name)
    if named[-1:] == ["currency"] or named[-2:] == ["currency", "code"]:
        return "currency"
    return "identifier" if _CODES.union(_STANDARDS).difference(_SPACED) & set(named) else "text"


@cache
def usual_name(field: Field) -> str:
    """The built-in name of a plain field that is named by a built-in caption: `total` for `grand_total`."""
    named = " ".join(_tokens(field.name))
    spellings = {named, re.sub(r" (?:name|amount)$", "", named)}
    qualified = "before" in _tokens(field.description)  # A total before fees is not the total.
    usual = (name for name, keys in _USUAL_NAMES.items() if any(spellings & folded_words(key) for key in keys))
    return field.name if qualified else next(usual, field.name)


@cache
def standard(field: Field) -> Any:
    """The module of python-stdnum that checks a plain field which is named for an international number."""
    named = (name for name in _STANDARDS if name in _tokens(field.name) and not field.marked)
    return next((import_module(f"stdnum.{name}") for name in named), None)


@cache
def _weights(field: Field) -> dict[str, float]:
    """A word of the name counts most, and one of the description the less the later it comes."""
    meant = _UNLIKE.sub("", field.description)
    described = {word: max(0.9 - 0.02 * i, 0.6) for i, word in reversed(list(enumerate(_tokens(meant))))}
    weights = described | dict.fromkeys(_tokens(field.path.replace(".", " ")), 1.0)
    return {word: weight for word, weight in weights.items() if len(word) > 2 and word not in _FILLERS}


@lru_cache(maxsize=16384)
def score_of(field: Field, text: str) -> float:
    """How much a caption resembles the field's name and description."""
    tokens = [token for token in text.split() if len(token) > 2 and token not in _FILLERS]
    if not tokens or len(tokens) > _LONGEST:
        return 0
    weights = _weights(field)
    matched = {token: _weight(weights, token) for token in tokens}
    telling = [w for t, w in matched.items() if w and (t not in _GENERAL or weights.keys() <= _GENERAL)]
    if not telling:
        return 0
    found = sum(map(bool, matched.values()))
    score = max(telling) + _FURTHER_WORD * (found - 1) + (_PHRASE if _shares_a_phrase(field, text, matched) else 0)
    return score - _STRANGE[min(len(matched) - found, 3)] - (0 if matched[tokens[0]] else _STRANGE_OPENING)


def _weight(weights: dict[str, float], token: str) -> float:
    return max((weight for word, weight in weights.items() if fuzz.ratio(token, word) >= 85), default=0)


def _shares_a_phrase(field: Field, text: str, matched: dict[str, float]) -> bool:
    pairs = (pair for pair in pairwise(text.split()) if any(matched.get(w) and w not in _GENERAL for w in pair))
    return not set(pairwise(_tokens(_UNLIKE.sub("", field.description)))).isdisjoint(pairs)


def candidates(index: DocumentIndex, field: Field) -> tuple[Candidate, ...]:
    """The values whose captions resemble the field, best first."""
    if (wanted := kind(field)) in ("bool", "choice", "list"):
        return ()
    found = (
        (_text(index, field, place) for place in index.places) if wanted == "text" else _parsed(index, field, wanted)
    )
    return best_first(candidate for candidate in found if candidate and candidate.score >= TIGHT)


def _parsed(index: DocumentIndex, field: Field, wanted: str) -> Iterator[Candidate]:
    by_caption = defaultdict(list)
    for span in index.spans(wanted):
        seen = caption(index, span, wanted)
        percent = "%" in index.cell(span.place).text[span.end : span.end + 2]
        if wanted != "identifier" or not (seen.nth or " " in span.text or percent):
            score, text = _best_side(field, seen)
            by_caption[text].append(Candidate(span, score))
    for group in by_caption.values():
        loss = _HEADS_A_COLUMN if len({span.values for span, _ in group}) > 2 else 0
        yield from (Candidate(span, score - loss) for span, score in group)


def _best_side(field: Field, seen: Caption) -> tuple[float, str]:
    """The score and the text of what fits best: the words before, those above, or both."""
    before, above = score_of(field, seen.before), score_of(field, seen.above)
    joined = f"{seen.before} {seen.above}"
    both = score_of(field, joined) + _BOTH_SIDES if seen.before and above > 0 else 0
    return max((before, seen.before), (above, seen.above), (both, joined))


def _text(index: DocumentIndex, field: Field, place: tuple[int, int]) -> Candidate | None:
    text = index.cell(place).text
    head, _, rest = text.partition(":")
    score = score_of(field, words(head))
    if score < TIGHT or (not rest.strip() and len(head.split()) > 5):
        return None
    if rest.strip():
        return Candidate(index.document.span(*place, len(text) - len(rest.lstrip())), score)
    return Candidate(index.document.span(*other), score) if (other := beside(index, place)) else None


def set_apart(index: DocumentIndex, span: Span) -> bool:
    """Printed as on a form, not within a sentence."""
    return len(index.cell(span.place).text.split()) <= 12
