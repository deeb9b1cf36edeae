"""The days that an invoice gives for paying in full, from terms such as "30 days net"."""

import re
from collections.abc import Iterator

from pipeline import values
from pipeline.document import Span
from pipeline.extract.extras.known import ExtraValue, KnownRecord, legible
from pipeline.extract.index.captions import caption
from pipeline.extract.index.spans import DocumentIndex, folded_words
from pipeline.schema import Field


def _any_of(*keys: str) -> str:
    phrases = sorted({phrase for key in keys for phrase in folded_words(key)}, key=len, reverse=True)
    return rf"(?:{'|'.join(map(re.escape, phrases))})"


_DAYS, _NET = _any_of("terms_days"), _any_of("terms_net")
_HINT = re.compile(rf"\b(?:{_DAYS}|{_NET})\b")
_PERIOD = re.compile(rf"\s?{_DAYS}\b(?P<net> {_NET}\b)?")
_AFTER_NET = re.compile(rf"\b{_NET}$")
_OF_PAYMENT = re.compile(rf"\b{_any_of('terms')}\b")
_DISCOUNT = re.compile(rf"\b{_any_of('discount')}\b")
_OTHER_START = re.compile(rf"\b{_any_of('terms_never')}\b")
_COUNT = re.compile(r"(?<![\d.,/-])[1-9]\d{0,2}(?![\d%]|[.,/-]\d| %)")
_CLAUSE_END = re.compile(r"[,;.](?= |$)")


def days(known: KnownRecord, field: Field) -> ExtraValue | None:
    """None where the terms count from another day than the invoice's, such as the month's end, or name two periods."""
    index = known.index
    lines = (line for line, cells in enumerate(index.wording) if any(map(_HINT.search, cells)))
    spans = [span for line in lines if line not in known.row_lines for span in _periods(index, line)]
    if len({span.value for span in spans}) != 1 or not legible(index, spans[0]):
        return None
    return ExtraValue(spans[0].value, spans[0])


def _periods(index: DocumentIndex, line: int) -> Iterator[Span]:
    for at, cell in enumerate(index.lines[line].cells):
        for count in _COUNT.finditer(cell.text):
            span = index.document.span(line, at, *count.span(), (int(count[0]),))
            if _is_period(index, span):
                yield span


def _is_period(index: DocumentIndex, span: Span) -> bool:
    text = index.cell(span.place).text
    opening, closing = _CLAUSE_END.split(text[: span.start])[-1], _CLAUSE_END.split(text[span.end :])[0]
    before, after = values.fold(opening), values.fold(closing)
    period, after_net = _PERIOD.match(after), _AFTER_NET.search(before)
    if not (period or after_net) or _OTHER_START.search(f"{before} {values.fold(text[span.end :])}"):
        return False
    if period and (period["net"] or after_net):
        return True
    if not period:  # "Net 30" may as well be an amount or a weight.
        return not after and _of_payment(index, span, values.fold(text[: span.start]))
    discounted = "%" in opening + closing or _DISCOUNT.search(f"{before} {after}")
    return not discounted and _of_payment(index, span, f"{before} {after}")


def _of_payment(index: DocumentIndex, span: Span, wording: str) -> bool:
    """Whether these words, or the caption of the whole cell, speak of paying."""
    seen = caption(index, index.document.span(*span.place), "text")
    return bool(_OF_PAYMENT.search(f"{wording} {seen.before} {seen.above}"))
