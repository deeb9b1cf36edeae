"""A model's answer becomes a Claim: parsed by code, found on the page, and weighed."""

from dataclasses import replace
from typing import Any

from pipeline import values
from pipeline.document import Span
from pipeline.extract.case import Case, Claim, ambiguity
from pipeline.extract.commerce.parties.names import trim
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.spans import DocumentIndex, alike, finder, overlap, same, squeeze
from pipeline.extract.model.replies import Reply
from pipeline.extract.witnesses.labels import ENOUGH, PARSED
from pipeline.schema import Field

CERTAIN = 0.98
"""From here the model may give a name that the page's own signs speak against."""
CONFIDENT = 0.9
"""From here the model's word alone supports a number, a date or an identifier."""
LIKELY = 0.5
"""And from here a name, a category or an absence."""
FORCED = 0.05
"""Below this the grammar chose, not the model."""

_NOTHING = {"", "null", "none", "na", "unknown", "notprovided", "notspecified", "notavailable"}


def read(sheet: DocumentIndex, field: Field, raw: Any) -> tuple[Any, list[Span]]:
    """The value that an answer or a typed string means, and the places that print it. ValueError if it means none."""
    kind = field.kind
    if raw is None or kind in ("bool", "choice"):
        return raw, []
    text = raw["number"] if isinstance(raw, dict) else str(raw).strip()
    if not field.required and squeeze(text) in _NOTHING:
        return None, []
    if kind in ("text", "identifier"):
        spans = sheet.locate(kind, text)
        if not spans and kind == "text" and (near := sheet.nearest(text)) and (field.marked or _slip(text, near.text)):
            spans = [near]
        exact = [span for span in spans if span.text == text]
        return (exact or spans)[0].text if spans and (field.marked or len(text) > 3) else text, exact or spans
    parser = finder(kind)
    meant = values.parse(parser, text, sheet.conventions)
    # An answer comes in the page's spelling or the plain one, and a model may swap day and month as it converts.
    loose = (*meant, *values.parse(parser, text), *_swapped(meant))
    spans = [span for span in sheet.spans(kind) if span.text == text] if isinstance(raw, str) else []
    for value in () if spans else loose:
        if spans := sheet.locate(kind, value):
            break
    if spans:
        return spans[0].value, spans
    if not meant:
        raise ValueError(f"{text!r} is not a {kind.replace('_', ' ')}.")
    if len(meant) > 1 and isinstance(raw, str):
        raise ValueError(f"{text} may be {' or '.join(map(str, meant))}.")
    return meant[0], []


def _slip(copy: str, printed: str) -> bool:
    """A copy with a letter or two wrong, rather than the model's own words."""
    return len(copy.split()) == len(printed.split()) < 9 and alike(copy, printed)


def _swapped(meant: tuple[Any, ...]) -> list[Any]:
    return [day.replace(day=day.month, month=day.day) for day in meant if 0 < getattr(day, "day", 0) <= 12]


def claim(case: Case, field: Field, reply: Reply, *, warned: bool, repeated: bool) -> Claim:
    """`warned`: the model has been told what was wrong. `repeated`: another request gave the same answer.

    Where a server gives no confidence, repetition has to do instead.
    """
    confidence = reply.confidence if reply.confidence is not None else CONFIDENT if repeated else LIKELY
    if field.item:
        return _items(case, field, reply.value, confidence)
    try:
        value, spans = read(case.sheet, field, reply.value)
    except ValueError as error:
        return Claim(None, None, ["model"], f"The model's answer cannot be used: {error}")
    options = case.options.get(field.path, [])
    if field.kind == "text" and value and not spans:  # It may have copied the caption too.
        spans = [
            o.span
            for o in options
            if guessed_captions.set_apart(case.sheet, o.span) and value.endswith(f" {o.span.text}")
        ][:1]
        value = spans[0].text if spans else value
    scored = [(o.score, s) for s in spans for o in options if overlap(o.span, s) and _covers(field, o.span, s)]
    score, span = max(scored, key=lambda pair: pair[0]) if scored else (0.0, spans[0] if spans else None)
    if span and field.role in ("sender", "recipient") and span.text.endswith(")"):
        value = (span := trim(case.sheet, field, span)).text  # Without its registration number.
    found = Claim(value, span, ["model"])
    if value is None:
        printed = next(
            (o.span for o in options[:1] if o.score >= (ENOUGH if field.marked else guessed_captions.FITTING)), None
        )
        if field.required:
            found.doubt = "It was not found in the document."
        elif confidence < FORCED and not field.marked:
            found.doubt = "The model gave nothing, but only because its own answer did not fit the field's type."
        elif case.keyed(field) and confidence < CONFIDENT:
            found.doubt = "The model found none, but is not sure that there is none."
        elif printed and confidence < CONFIDENT:
            found.doubt = f"The model gave nothing, but {printed.text} is printed under a caption that fits."
    elif field.marked and field.kind not in ("choice", "bool"):
        found.doubt = _marked_doubt(case, field, found, score, confidence)
    else:
        found.doubt = _plain_doubt(case, field, found, score, confidence, warned)
    if score > 0 and not found.doubt and confidence < CONFIDENT:
        found.by.append("labels")
    return found


def _covers(field: Field, option: Span, span: Span) -> bool:
    return field.kind == "text" or option.values == span.values or same(option.text, span.text)


def _marked_doubt(case: Case, field: Field, found: Claim, score: float, confidence: float) -> str:
    if found.span is None:
        return f"The model gave {found.value}, which the document does not print."
    if score < 0:
        return f"The model chose {found.span.text}, but its caption rules it out."
    known = case.claims.get(field.path)
    best = max((option.score for option in case.options.get(field.path, ())), default=0)
    if field.kind == "text":
        agreed = known and isinstance(known.value, str) and alike(known.value, found.value)
        runner_up = (LIKELY + CONFIDENT) / 2 if score > 0.6 * best else CERTAIN if best else CONFIDENT
        enough = FORCED if agreed else runner_up
    else:
        enough = 1.1 if best - score > 1.5 else CONFIDENT
    return "" if confidence >= enough else f"The model is not sure of {found.span.text}."


def _plain_doubt(case: Case, field: Field, found: Claim, score: float, confidence: float, warned: bool) -> str:
    kind, shown = guessed_captions.kind(field), found.span.text if found.span else found.value
    best = next(iter(case.options.get(field.path, ())), None)
    if kind in ("choice", "bool"):
        return "" if confidence >= LIKELY else f"The model is not sure of {shown}."
    if kind == "identifier" and found.span is None:
        return f"The model gave {shown}, which the document does not print."
    # A word that happens to stand before a value in a sentence is less of a caption than one on a form.
    least = FORCED if found.span and guessed_captions.set_apart(case.sheet, found.span) else LIKELY
    if best and score >= max(best.score - 0.06, guessed_captions.FITTING) and confidence >= least:
        return ""
    if confidence < FORCED and kind != "text":
        return f"The model is not sure of {shown}."
    insists = confidence >= CONFIDENT and warned
    better = (
        best
        and best.score > max(score + 0.06, guessed_captions.FITTING)
        and guessed_captions.set_apart(case.sheet, best.span)
    )
    if best and better and not insists:
        return f"The model gave {shown}, but the caption of {best.span.text} fits better."
    free = kind not in PARSED and not (best and best.score > guessed_captions.FITTING and confidence < FORCED)
    return "" if free or confidence >= CONFIDENT else f"The model is not sure of {shown}."


def _items(case: Case, field: Field, raw: Any, confidence: float) -> Claim:
    """A list that the model wrote out. Each number, date and identifier in it is printed, or said with confidence."""
    found = Claim(None, None, ["model"])

    def value(part: Field, raw: Any, path: str) -> Any:
        if part.item:
            return [value(part.item, item, f"{path}.{i}".lstrip(".")) for i, item in enumerate(raw or ())]
        if part.kind == "object":
            return {leaf.path: value(leaf, raw.get(leaf.path), f"{path}.{leaf.path}") for leaf in part.leaves}
        try:
            parsed, spans = read(case.sheet, part, raw)
        except ValueError as error:
            found.doubt = f"Item {path} cannot be used: {error}"
            return None
        if spans:
            found.cells[path] = next((span for span in spans if span not in found.cells.values()), spans[0])
            found.doubt = ambiguity(spans[0]) or found.doubt
        elif parsed is not None and part.kind in PARSED and (field.marked or confidence < LIKELY):
            found.doubt = f"The model gave {parsed} for item {path}, which the document does not print."
        return parsed

    return replace(found, value=value(field, raw, ""), doubt=found.doubt)
