"""A model's answer becomes a Claim: parsed by code, found on the page, and given its features."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from pipeline import values
from pipeline.document import Span
from pipeline.extract.checks.ambiguous import two_readings
from pipeline.extract.commerce.parties.names import trim
from pipeline.extract.context import Context
from pipeline.extract.evidence import Candidate, Claim, features
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.guessed_captions import set_apart
from pipeline.extract.index.spans import DocumentIndex, distinct, finder, miscopied, overlap, same, squeeze
from pipeline.extract.model.replies import CUT_SHORT, Reply
from pipeline.extract.witnesses.labels import PARSED
from pipeline.problems import Reason, reason
from pipeline.schema import Field

_NOTHING = {"", "null", "none", "na", "unknown", "notprovided", "notspecified", "notavailable"}
LIKELY, CONFIDENT = 0.5, 0.9
"""Probabilities from which an answer is worth acting on, and from which it needs no second look, outside the scorer."""

_BY = ("model",)
_FEWEST_DIGITS = 3  # Up to this many, two numbers have the same digits by chance.


def read(index: DocumentIndex, field: Field, raw: Any) -> tuple[Any, list[Span]]:
    """The value that an answer means, and the places that print it. ValueError if it means none."""
    if raw is None or field.kind in ("bool", "choice"):
        return raw, []
    text = raw["number"] if isinstance(raw, dict) else str(raw).strip()
    if not field.required and squeeze(text) in _NOTHING:
        return None, []
    if guessed_captions.kind(field) == "currency" and values.parse("currency", text, index.conventions):
        return _read_parsed(index, "currency", text, quoted=True)
    if field.kind in ("text", "identifier"):
        return _read_text(index, field, text)
    return _read_parsed(index, field.kind, text, quoted=isinstance(raw, str))


def _read_text(index: DocumentIndex, field: Field, text: str) -> tuple[str, list[Span]]:
    spans = index.locate(field.kind, text)
    near = index.nearest(text) if not spans and field.kind == "text" else None
    if near and (field.marked or miscopied(text, near.text)):
        spans = [near]
    spans = [span for span in spans if span.text == text] or spans
    return spans[0].text if spans and (field.marked or len(text) > 3) else text, spans


def _read_parsed(index: DocumentIndex, kind: str, text: str, *, quoted: bool) -> tuple[Any, list[Span]]:
    meant = values.parse(finder(kind), text, index.conventions)
    # An answer comes in the page's spelling or the plain one, and a model may swap day and month as it converts.
    loose = (*meant, *values.parse(finder(kind), text), *_swapped(meant))
    verbatim = [span for span in index.spans(kind) if span.text == text] if quoted else []
    if spans := verbatim or next(filter(None, (index.locate(kind, value) for value in loose)), []):
        return spans[0].value, spans
    if meant and isinstance(meant[0], Decimal) and (spans := index.locate(kind, -meant[0])):
        return -spans[0].value, spans  # The record may want a debit without the minus that the page gives it.
    if kind == "number" and (spans := _with_these_digits(index, text)):
        return spans[0].value, spans
    if not meant:
        raise ValueError(f"{text!r} is not a {kind.replace('_', ' ')}.")
    if len(meant) > 1 and quoted:
        raise ValueError(f"{text} may be {' or '.join(map(str, meant))}.")
    return meant[0], []


def _with_these_digits(index: DocumentIndex, text: str) -> list[Span]:
    """A model that takes a decimal comma for a thousands mark writes 16000 for 16,000. The page knows better."""
    digits = "".join(filter(str.isdigit, text))
    alike = [span for span in index.spans("number") if "".join(filter(str.isdigit, span.text)) == digits]
    return alike if len(digits) > _FEWEST_DIGITS and len(distinct(alike)) == 1 else []


def _swapped(meant: tuple[Any, ...]) -> list[Any]:
    return [day.replace(day=day.month, month=day.day) for day in meant if 0 < getattr(day, "day", 0) <= 12]


def claim(context: Context, field: Field, reply: Reply, asked: Mapping[str, float]) -> Claim:
    """`asked` are the features of the question: whether it showed an `excerpt`, and whether it `corrects` a value."""
    facts = {**asked, **({} if reply.confidence is None else {"probability": reply.confidence})}
    cut = reason("model_repeated") if reply.confidence == CUT_SHORT else None
    if field.item:
        listed = _list_claim(context.index, field, reply.value, facts)
        return replace(listed, flaw=cut or listed.flaw)
    if cut:
        return flawed(field, cut, facts)
    try:
        value, span = _placed(context.index, field, reply.value, context.candidates.get(field.path, ()))
    except ValueError as error:
        return flawed(field, reason("model_unusable", cause=error), facts)
    return Claim(field.path, "model", value, span, _BY, features(**facts, category=field.kind in ("bool", "choice")))


def flawed(field: Field, flaw: Reason, facts: Mapping[str, float]) -> Claim:
    """The claim for an answer that gives no value."""
    return Claim(field.path, "model", None, None, _BY, features(**facts), flaw=flaw)


def _placed(index: DocumentIndex, field: Field, raw: Any, candidates: Sequence[Candidate]) -> tuple[Any, Span | None]:
    """The answer's value, and the best captioned place that prints it."""
    value, spans = read(index, field, raw)
    if field.kind == "text" and value and not spans and (own := _without_caption(index, value, candidates)):
        value, spans = own.text, [own]
    scored = [Candidate(s, c.score) for s in spans for c in candidates if _covers(field, c.span, s)]
    if not spans:
        return value, None
    span = max(scored, key=lambda candidate: candidate.score, default=Candidate(spans[0], 0)).span
    if field.role in ("sender", "recipient") and span.text.endswith(")"):
        value = (span := trim(index, field, span)).text  # Without its registration number.
    return value, span


def _without_caption(index: DocumentIndex, text: str, candidates: Sequence[Candidate]) -> Span | None:
    """The candidate with which the text ends, as the model may have copied its caption too."""
    return next((span for span, _ in candidates if set_apart(index, span) and text.endswith(f" {span.text}")), None)


def _covers(field: Field, candidate: Span, span: Span) -> bool:
    if not overlap(candidate, span):
        return False
    return field.kind == "text" or candidate.values == span.values or same(candidate.text, span.text)


def _list_claim(index: DocumentIndex, field: Field, raw: Any, facts: Mapping[str, float]) -> Claim:
    """A list that the model wrote out. Each number, date and identifier in it is printed, or said with confidence."""
    cells: dict[str, Span] = {}
    flaws: list[Reason] = []

    def value(part: Field, raw: Any, path: str) -> Any:
        if part.item:
            return [value(part.item, item, f"{path}.{i}".lstrip(".")) for i, item in enumerate(raw or ())]
        if part.kind == "object":
            return {leaf.path: value(leaf, raw.get(leaf.path), f"{path}.{leaf.path}") for leaf in part.leaves}
        try:
            parsed, spans = read(index, part, raw)
        except ValueError as error:
            flaws.append(reason("model_unusable_item", item=path, cause=error))
            return None
        if spans:
            cells[path] = next((span for span in spans if span not in cells.values()), spans[0])
            flaws.extend(filter(None, [two_readings(spans[0])]))
        elif parsed is not None and part.kind in PARSED and (field.marked or facts.get("probability", LIKELY) < LIKELY):
            flaws.append(reason("model_item_not_printed", value=parsed, item=path))
        return parsed

    items = value(field, raw, "")
    return Claim(
        field.path, "model", items, None, _BY, features(**facts), flaw=flaws[-1] if flaws else None, cells=cells
    )
