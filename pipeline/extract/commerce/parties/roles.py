"""Which of the printed names is the sender's, and which the recipient's."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pipeline.document import Span
from pipeline.extract.commerce.parties.blocks import DOMAIN, Block
from pipeline.extract.commerce.parties.names import is_name, ruled_out, scores, shaped, trim
from pipeline.extract.context import Context
from pipeline.extract.evidence import Candidate
from pipeline.extract.index.spans import FOOTER, DocumentIndex, Place, alike, same_company, squeeze
from pipeline.extract.index.vocabulary import FAINT, NEVER, WEAK
from pipeline.extract.witnesses.labels import ENOUGH
from pipeline.schema import Field
from pipeline.schema.markers import Shape

_WEB = re.compile(r"www\.|https?://", re.IGNORECASE)
_TELLING = {"caption", "inline", "domain", "footer", "letterhead"}
"""Signs that a recipient's name hardly ever has."""
_OF_A_NAME = {"caption", "shape", "domain", "inline"}
"""Signs that a brand or a slogan hardly ever has."""
_WEIGHTS = {"inline": 3.3, "domain": 2, "shape": 1.6, "mail": 1.2, "address": 1, "footer": 1, "letterhead": 0.8}
"""What each sign adds to a name's score. Only the first two, or a caption, suffice alone."""
_NO_RECIPIENT = 0.6  # What a Shape adds where the schema has no other party whose name it could be.
_UNOPPOSED = 0.7  # What each name gains once it cannot be the recipient's.
_UNPROVEN = ENOUGH - 0.1  # The most that a name scores which the model has to confirm.
_SECOND_ADDRESS = 0.6  # What a later address loses: it is where the goods went.
_BLANK_LINE = 1.2  # Heights of a line. The lines of an address stand closer.


class _Name(NamedTuple):
    span: Span
    signs: dict[str, float]


def senders(context: Context, field: Field, found: list[Block], addressed: set[Place]) -> list[Candidate]:
    """Each name, scored by the signs of a sender that it has. `addressed` are cells known to be the recipient's."""
    recipient = context.schema.role("recipient")
    unopposed = recipient is None or context.sure(recipient.path) is not None
    names = _names(context, field, found, addressed)
    scored = []
    for span, signs in names:
        score = sum(signs.values()) + (_UNOPPOSED if unopposed else 0)
        late = recipient is None and found and span.line > found[0].town  # With no recipient, the sender comes first.
        scored.append(Candidate(span, score / 2 if late else score))
    best = max(scored, key=lambda candidate: candidate.score, default=None)
    if best is None or _proven(context, field, names, best.span, unopposed):
        return scored
    shrink = min(1, _UNPROVEN / best.score)
    return [Candidate(span, score * shrink) for span, score in scored]


def _proven(context: Context, field: Field, names: list[_Name], best: Span, unopposed: bool) -> bool:
    """Whether the best name needs no model to confirm it.

    The first name and address may as well be the recipient's, unless that is known to be another. Text with no Shape,
    web site or return address may be a brand or a slogan, unless it heads the one address beside a known recipient's.
    """
    signs = next(name.signs for name in names if name.span == best)
    if not (unopposed or signs.keys() & _TELLING):
        return False
    if signs.keys() & _OF_A_NAME or not field.markers(Shape):
        return True
    addresses = [name.span for name in names if "address" in name.signs]
    return context.schema.role("recipient") is not None and unopposed and addresses == [best]


def _names(context: Context, field: Field, found: list[Block], addressed: set[Place]) -> list[_Name]:
    """Each different name that may be the sender's, with the signs of all its sightings."""
    domains = _domains(context.index, found, addressed)
    names: list[_Name] = []
    for whole, sign, weight in _sightings(context, field, found):
        span = trim(context.index, field, whole)
        if context.barred(field, span.text) or (sign != "caption" and span.place in addressed):
            continue
        at = next((k for k, name in enumerate(names) if alike(name.span.text, span.text)), len(names))
        if at == len(names):
            names.append(_Name(span, {}))
        known, signs = names[at]
        if sign == "shape" and not shaped(field, known.text) and "caption" not in signs:
            names[at] = _Name(span, signs)  # The fuller form of the name.
        signs[sign] = max(weight, signs.get(sign, 0))
        signs.update((other, _WEIGHTS[other]) for other in _further_signs(context.index, span, sign, domains))
    return names


def _domains(index: DocumentIndex, found: list[Block], addressed: set[Place]) -> list[tuple[str, str]]:
    """Each domain with its sign. A recipient's mail address is often printed under its name, but hardly elsewhere."""
    in_blocks = {place for block in found for place in block.places}
    return [
        (squeeze(match[1]), "mail" if match[0].startswith("@") and place in in_blocks else "domain")
        for place in index.phrases
        if place not in addressed
        for match in DOMAIN.finditer(index.cell(place).text)
    ]


def _further_signs(index: DocumentIndex, span: Span, sign: str, domains: list[tuple[str, str]]) -> Iterator[str]:
    if kinds := {kind for domain, kind in domains if domain in squeeze(span.text) or alike(domain, span.text)}:
        yield "domain" if "domain" in kinds else "mail"
    signs_off = index.document.pages[-1].origin == "text" and span.line >= len(index.lines) - 2 > 8
    if span.box.top > FOOTER or (sign == "shape" and signs_off):
        yield "footer"


def _sightings(context: Context, field: Field, found: list[Block]) -> list[tuple[Span, str, float]]:
    """Each place that may print the sender's name, with the sign for it and that sign's weight."""
    index = context.index
    shape = _WEIGHTS["shape"] + (0 if context.schema.role("recipient") else _NO_RECIPIENT)
    seen = [(span, "caption", score + 1) for span, score in context.candidates[field.path] if score >= FAINT]
    seen += [(span, sign, _WEIGHTS[sign]) for block in found for span, sign in _block_signs(index, field, block)]
    seen += [(span, "shape", shape) for span in _shaped_cells(context, field)]
    top = (index.document.span(*place) for place in index.places[:8])
    first = next((span for span in top if is_name(context, field, span)), None)
    return [*seen, (first, "top", 0.4 if seen else 0.7)] if first else seen


def _block_signs(index: DocumentIndex, field: Field, block: Block) -> Iterator[tuple[Span, str]]:
    if names := [span for span in block.names if shaped(field, span.text)] or block.names:
        yield names[-1], "inline" if block.inline else "address"
        if any(_WEB.search(index.cell(place).text) or index.within(place, "iban") for place in block.places):
            yield names[-1], "letterhead"


def _shaped_cells(context: Context, field: Field) -> Iterator[Span]:
    for place in context.index.phrases:
        if shaped(field, text := context.index.cell(place).text) and not ruled_out(context, text):
            yield context.index.document.span(*place)


def recipients(context: Context, field: Field, found: list[Block]) -> list[Candidate]:
    """Without a caption: the head of an address that is not the sender's, or else another company near the top."""
    sender = context.schema.role("sender")
    held = context.decisions.get(sender.path) if sender else None
    own, sure = (held.value, not held.doubt) if held else (None, False)
    if heads := _address_heads(context.index, field, found, own):
        score = WEAK if sure else FAINT
        return [Candidate(heads[0], score), *(Candidate(span, score - _SECOND_ADDRESS) for span in heads[1:])]
    return [Candidate(span, ENOUGH if sure else FAINT) for span in _other_companies(context, field, own)] if own else []


def _address_heads(index: DocumentIndex, field: Field, found: list[Block], sender: str | None) -> list[Span]:
    """The names over the addresses in the upper half. One at the very top may be a branch of the sender's."""
    heads = []
    for block in found:
        if block.inline or not block.names or _is_of(block, sender):
            continue
        span = next((span for span in block.names if shaped(field, span.text)), _first_of_block(block.names))
        if span.box.top < 0.5:
            heads.append(trim(index, field, span))
    return [span for span in heads if span.box.top > 0.08] or heads


def _first_of_block(names: list[Span]) -> Span:
    """The top line, unless a blank line parts it from the others, as it does a title that we do not know."""
    for above, below in reversed(list(pairwise(names))):
        if below.box.top - above.box.bottom > _BLANK_LINE * (below.box.bottom - below.box.top):
            return below
    return names[0]


def _is_of(block: Block, company: str | None) -> bool:
    return any(company and same_company(company, span.text) for span in block.names)


def _other_companies(context: Context, field: Field, sender: str) -> Iterator[Span]:
    for cell in _shaped_cells(context, field):
        span = trim(context.index, field, cell)
        near_the_top = span.page == context.index.lines[0].page and span.box.top < 0.4
        if near_the_top and not alike(span.text, sender) and NEVER not in scores(context, span.text, 9).values():
            yield span


def third_party(context: Context, field: Field, candidate: Candidate, found: list[Block]) -> Candidate:
    """Once two parties have been named, a weak caption speaks of a third: who sent the goods, or where they went."""
    if candidate.score > WEAK:
        return candidate
    named = [*(span for block in found for span in block.names[:1]), *_shaped_cells(context, field)]
    above = [
        span.text
        for span in named
        if span.line < candidate.span.line - 1 and not same_company(span.text, candidate.span.text)
    ]
    two = any(not same_company(above[0], other) for other in above[1:])
    return candidate._replace(score=FAINT - 0.5) if two else candidate
