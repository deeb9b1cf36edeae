"""Which of the printed names is the sender's, and which the recipient's."""

import re
from collections.abc import Iterator

from pipeline.document import Span
from pipeline.extract.case import Case, Option
from pipeline.extract.commerce.parties.blocks import DOMAIN, Block
from pipeline.extract.commerce.parties.names import is_name, ruled_out, scores, shaped, trim
from pipeline.extract.index.spans import FOOTER, Place, alike, squeeze
from pipeline.extract.index.vocabulary import FAINT, NEVER, WEAK
from pipeline.extract.witnesses.labels import ENOUGH
from pipeline.schema import Field
from pipeline.schema.markers import Shape

_WEB = re.compile(r"www\.|https?://", re.IGNORECASE)
_TELLING = {"caption", "inline", "domain", "footer", "letterhead"}
"""Signs that a recipient's name hardly ever has."""


def senders(case: Case, field: Field, found: list[Block], addressed: set[Place]) -> list[Option]:
    """Each name, scored by the signs of a sender that it has. `addressed` are cells known to be the recipient's."""
    sheet, recipient = case.sheet, case.schema.role("recipient")
    # A recipient's mail address is often printed under its name, but hardly elsewhere, nor its web site.
    in_blocks = {place for block in found for place in block.places}
    domains = [
        (squeeze(match[1]), "mail" if match[0].startswith("@") and place in in_blocks else "domain")
        for place in sheet.places
        if place not in addressed
        for match in DOMAIN.finditer(sheet.cell(place).text)
    ]
    typed = sheet.document.pages[-1].origin == "text"
    names: list[tuple[Span, dict[str, float]]] = []
    for whole, sign, weight in _sightings(case, field, found):
        span = trim(sheet, field, whole)
        if case.barred(field, span.text) or (sign != "caption" and span.place in addressed):
            continue
        at = next((k for k, (known, _) in enumerate(names) if alike(known.text, span.text)), len(names))
        known, signs = names[at] if at < len(names) else (span, {})
        fuller = sign == "shape" and not shaped(field, known.text) and "caption" not in signs
        names[at : at + 1] = [(span if fuller else known, signs)]
        signs[sign] = max(weight, signs.get(sign, 0))
        if kinds := {kind for domain, kind in domains if domain in squeeze(span.text) or alike(domain, span.text)}:
            signs |= {"domain": 2} if "domain" in kinds else {"mail": 1.2}
        if span.box.top > FOOTER or (sign == "shape" and typed and span.line >= len(sheet.lines) - 2 > 8):
            signs["footer"] = 1
    # The first name and address may as well be the recipient's, unless that is known to be another. Text with no
    # Shape, web site or return address may be a brand or a slogan. Either stays below ENOUGH, for the model to confirm.
    unopposed = recipient is None or case.sure(recipient.path) is not None
    options, unproven, addresses = [], [], [span for span, signs in names if "address" in signs]
    for span, signs in names:
        score = sum(signs.values()) + 0.7 * unopposed
        if recipient is None and found and span.line > found[0].town:
            score /= 2  # With no recipient to print, the sender comes first.
        placed = unopposed or signs.keys() & _TELLING
        named = bool(signs.keys() & {"caption", "shape", "domain", "inline"}) or not field.markers(Shape)
        named = named or (recipient is not None and unopposed and addresses == [span])  # Two parties, and one is known.
        options.append(Option(span, score))
        unproven += [] if placed and named else [span]
    best = max(options, key=lambda option: option.score, default=None)
    shrink = min(1, 1.5 / best.score) if best and best.span in unproven else 1
    return [Option(span, score * shrink) for span, score in options]


def _sightings(case: Case, field: Field, found: list[Block]) -> list[tuple[Span, str, float]]:
    sheet, alone = case.sheet, case.schema.role("recipient") is None
    seen = [(span, "caption", score + 1) for span, score in case.options[field.path] if score >= FAINT]
    for block in found:
        for span in ([span for span in block.names if shaped(field, span.text)] or block.names)[-1:]:
            seen.append((span, "inline", 3.3) if block.inline else (span, "address", 1))
            if any(_WEB.search(sheet.cell(place).text) or sheet.within(place, "iban") for place in block.places):
                seen.append((span, "letterhead", 0.8))
    seen += [(span, "shape", 1.6 + 0.6 * alone) for span in _shaped_cells(case, field)]
    top = (sheet.document.span(*place) for place in sheet.places[:8])
    return seen + [(span, "top", 0.4 if seen else 0.7) for span in top if is_name(case, field, span)][:1]


def _shaped_cells(case: Case, field: Field) -> Iterator[Span]:
    for place in case.sheet.places:
        if shaped(field, text := case.sheet.cell(place).text) and not ruled_out(case, text):
            yield case.sheet.document.span(*place)


def recipients(case: Case, field: Field, found: list[Block]) -> list[Option]:
    """Without a caption: the head of an address that is not the sender's, or else another company near the top."""
    sheet, sender = case.sheet, case.schema.role("sender")
    claim = case.claims.get(sender.path) if sender else None
    own, sure = (claim.value, not claim.doubt) if claim else (None, False)
    heads: list[Span] = []
    for block in found:
        if block.inline or not block.names or (own and any(kin(own, span.text) for span in block.names)):
            continue
        span = next((span for span in block.names if shaped(field, span.text)), block.names[0])
        heads += [trim(sheet, field, span)] if span.box.top < 0.5 else []
    # An address at the very top may be a branch of the sender's, and a second one is where the goods went.
    heads = [span for span in heads if span.box.top > 0.08] or heads
    options = [Option(span, (WEAK if sure else FAINT) - 0.6 * bool(later)) for later, span in enumerate(heads)]
    if options or not own:
        return options
    others = (trim(sheet, field, span) for span in _shaped_cells(case, field))
    return [
        Option(span, ENOUGH if sure else FAINT)
        for span in others
        if span.page == sheet.lines[0].page and span.box.top < 0.4
        if not alike(span.text, own) and NEVER not in scores(case, span.text, 9).values()
    ]


def aside(case: Case, field: Field, option: Option, found: list[Block]) -> Option:
    """Once two parties have been named, a weak caption speaks of a third: who sent the goods, or where they went."""
    if option.score > WEAK:
        return option
    named = [*(span for block in found for span in block.names[:1]), *_shaped_cells(case, field)]
    above = [span.text for span in named if span.line < option.span.line - 1 and not kin(span.text, option.span.text)]
    two = any(not kin(above[0], other) for other in above[1:])
    return option._replace(score=FAINT - 0.5) if two else option


def kin(a: str, b: str) -> bool:
    """One company, or a department of it."""
    return alike(a, b) or (squeeze(a.split()[0]) == squeeze(b.split()[0]) and len(a.split()[0]) > 3)
