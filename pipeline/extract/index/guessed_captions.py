"""Captions guessed from a plain field's name and description. They support an answer, and never give one."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from itertools import pairwise

from rapidfuzz import fuzz

from pipeline import values
from pipeline.document import Span
from pipeline.extract.case import Option
from pipeline.extract.index.captions import beside, caption
from pipeline.extract.index.spans import DocumentIndex, words
from pipeline.schema import Field

TIGHT = 0.38
"""The score from which a guessed caption makes its value a candidate."""
FITTING = 0.55
"""And from which it supports an answer."""

_FILLERS = {"the", "and", "for", "else", "with", "from", "that", "this", "which", "who", "its", "any", "not", "per"}
_FILLERS |= {"der", "die", "das", "des", "les", "del"}
_CODES = frozenset({"number", "no", "nr", "id", "code", "reference", "ref", "numero", "nummer"})
_GENERAL = _CODES | {"date", "dates", "name", "amount", "total", "totals", "value"}
_UNLIKE = re.compile(r"(?i)(?<=[,;(]) ?(?:before|not|never|without|excluding|except|rather than)\b[^,;.)]*")
"""A clause of a description that says what the field is not."""
_LONGEST = 8
_STRANGE = (0, 0.15, 0.5, 0.7)  # What a caption loses for words that the field does not have.


def _tokens(text: str) -> list[str]:
    return values.fold(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", text)).split()


@cache
def kind(field: Field) -> str:
    """A plain `str` that is named as a number is an identifier."""
    return (
        "identifier" if field.kind == "text" and not field.marked and _CODES & set(_tokens(field.name)) else field.kind
    )


@cache
def _weights(field: Field) -> dict[str, float]:
    """A word of the name counts most, and one of the description the less the later it comes."""
    meant = _UNLIKE.sub("", field.description)
    described = {word: max(0.9 - 0.02 * i, 0.6) for i, word in reversed(list(enumerate(_tokens(meant))))}
    weights = described | dict.fromkeys(_tokens(field.path.replace(".", " ")), 1.0)
    return {word: weight for word, weight in weights.items() if len(word) > 2 and word not in _FILLERS}


@lru_cache(maxsize=16384)
def score_of(field: Field, text: str) -> float:
    tokens = [token for token in text.split() if len(token) > 2 and token not in _FILLERS]
    if not tokens or len(tokens) > _LONGEST:
        return 0
    weights = _weights(field)
    matched = {t: max((w for word, w in weights.items() if fuzz.ratio(t, word) >= 85), default=0) for t in tokens}
    telling = sorted(
        (w for t, w in matched.items() if w and (t not in _GENERAL or weights.keys() <= _GENERAL)), reverse=True
    )
    if not telling:
        return 0
    others = sum(map(bool, matched.values())) - 1
    strange = sum(not weight for weight in matched.values())
    pairs = (
        pair for pair in pairwise(text.split()) if any(matched.get(word) and word not in _GENERAL for word in pair)
    )
    phrase = not set(pairwise(_tokens(_UNLIKE.sub("", field.description)))).isdisjoint(pairs)
    return telling[0] + 0.15 * others + 0.4 * phrase - _STRANGE[min(strange, 3)] - 0.1 * (not matched[tokens[0]])


def hunches(sheet: DocumentIndex, field: Field) -> list[Option]:
    """The values whose captions resemble the field, best first."""
    if (wanted := kind(field)) == "text":
        options = [option for place in sheet.places if (option := _text(sheet, field, place))]
    elif wanted in ("bool", "choice", "list"):
        options = []
    else:
        by_caption = defaultdict(list)
        for span in sheet.spans(wanted):
            seen = caption(sheet, span, wanted)
            before, above = (
                score_of(field, seen.before) - 0.1 * (seen.nth > 1),
                score_of(field, seen.above) - 0.1 * bool(seen.depth),
            )
            both = score_of(field, f"{seen.before} {seen.above}") + 0.05 if seen.before and above > 0 else 0
            if wanted == "identifier" and (
                seen.nth or " " in span.text or "%" in sheet.cell(span.place).text[span.end :][:2]
            ):
                continue
            score, text = max((before, seen.before), (above, seen.above), (both, f"{seen.before} {seen.above}"))
            by_caption[text].append(Option(span, score))
        # A caption over many different values heads a column; it does not name one of them.
        options = [
            Option(span, score - 0.5 * (len({option.span.values for option in group}) > 2))
            for group in by_caption.values()
            for span, score in group
        ]
    return sorted((option for option in options if option.score >= TIGHT), key=lambda option: -option.score)


def _text(sheet: DocumentIndex, field: Field, place: tuple[int, int]) -> Option | None:
    text = sheet.cell(place).text
    head, _, rest = text.partition(":")
    score = score_of(field, words(head))
    if score < TIGHT or (not rest.strip() and len(head.split()) > 5):
        return None
    if rest.strip():
        return Option(sheet.document.span(*place, len(text) - len(rest.lstrip())), score)
    return Option(sheet.document.span(*other), score) if (other := beside(sheet, place)) else None


def set_apart(sheet: DocumentIndex, span: Span) -> bool:
    """Printed as on a form, not within a sentence."""
    return len(sheet.cell(span.place).text.split()) <= 12
