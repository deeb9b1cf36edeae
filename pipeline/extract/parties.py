"""The witness for printed text: who sent the document, to whom, and whose numbers and address it prints."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from pipeline import values
from pipeline.document import Span
from pipeline.extract import blocks
from pipeline.extract.captions import beside
from pipeline.extract.case import Case, Claim, Option
from pipeline.extract.labels import ENOUGH, decide, titles, vocabulary
from pipeline.extract.sheet import Place, Sheet, alike, squeeze, words
from pipeline.extract.vocabulary import FAINT, NEVER, STRONG, WEAK
from pipeline.schema import Field
from pipeline.schema.markers import Role, Shape, Titles

_DOMAIN = re.compile(
    r"(?:@|www\.|https?://)(?:[\w-]+\.)*?([\w-]{3,})\.(?:com?\.)?[a-z]{2,}(?![\w.-]*\w)", re.IGNORECASE
)
_WEB = re.compile(r"www\.|https?://", re.IGNORECASE)
_LONGEST_CAPTION = 5
_NAME_CAPTIONS = {"name", "nom", "nombre", "nome", "naam", "firma", "company", "attn"}


def testify(case: Case) -> None:
    sender, recipient = case.schema.role("sender"), case.schema.role("recipient")
    fields = case.unfixed(["text"])
    zones: dict[str, set[Place]] = {field.path: set() for field in case.schema.fields.values()}
    found = list(blocks.blocks(case.sheet, lambda text: _no_name(case, text))) if sender or recipient else []
    for field in fields:
        case.options[field.path] = sorted(_captioned(case, field, zones[field.path]), key=lambda option: -option.score)
        if field is not sender and (claim := decide(case.options[field.path])):
            case.propose(field.path, claim)
    if sender in fields and sender:
        case.options[sender.path] = _senders(case, sender, found, zones[recipient.path] if recipient else set())
        _propose_name(case, sender)
    if recipient in fields and recipient and not case.sure(recipient.path):
        case.options[recipient.path] += _recipients(case, recipient, found)
        _propose_name(case, recipient)
    captioned = set().union(*zones.values())
    for field in (sender, recipient):
        if field and (claim := case.claims.get(field.path)) and claim.value:
            zones[field.path] |= _zone(case.sheet, found, claim.value) - captioned
    for field in case.unfixed(["text", "identifier", "iban", "tax_id"]):
        if Role("sender_detail") in field.markers(Role):
            _detail(case, field, *(zones[party.path] if party else set() for party in (sender, recipient)))
        elif Role("sender_address") in field.markers(Role) and (claim := _address(case, field)):
            case.propose(field.path, claim)


def _propose_name(case: Case, field: Field) -> None:
    options = sorted(case.options[field.path], key=lambda option: -option.score)
    case.options[field.path] = options
    distinct = options[:1] + [option for option in options if not alike(option.span.text, options[0].span.text)]
    if claim := decide(distinct, "page"):
        case.propose(field.path, claim)


def _no_name(case: Case, text: str) -> bool:
    """A title, a caption, or text with a word that the sender's Labels rule out."""
    caption, sender = words(text), case.schema.role("sender")
    if sender and (match := _shaped(sender, text)):
        caption = words(text[: match.end()])
        return match.start() > 0 and vocabulary(case.schema, "text").scores(caption, 9).get(sender.path) == NEVER
    named = tuple(word for marker in case.schema.declared(Titles) for word in marker.words)
    scores = vocabulary(case.schema, "text").scores(caption, 0)
    if sender and vocabulary(case.schema, "text").scores(caption, 9).get(sender.path) == NEVER:
        return True
    return bool(titles(named).scores(caption)) or any(score in (STRONG, WEAK) for score in scores.values())


def _shaped(field: Field, text: str) -> re.Match[str] | None:
    return next((match for shape in field.markers(Shape) if (match := re.search(shape.pattern, text))), None)


def _trim(sheet: Sheet, field: Field, span: Span) -> Span:
    """The name within some text: what has the field's Shape, else what stands before an address."""
    if match := _shaped(field, span.text):
        start, end = match.span()
        sentence = start and end == len(span.text) and span.text[:start].strip()[-1:].islower()
        end -= bool(sentence and re.search(r" \w+\.$", match[0]))  # That full stop is the sentence's.
        if match.groupdict().get("wrapped") and not span.start:
            for above in blocks.stack(sheet, (span.line, span.cell), -1, 1):
                if blocks.nameable(sheet.cell(above).text):
                    return sheet.join([sheet.document.span(*above), sheet.document.span(span.line, span.cell, 0, end)])
    elif field.markers(Role):
        start, end = 0, len(re.split(r"\s*\((?=.*\d)", blocks.SEPARATOR.split(span.text)[0])[0])
    else:
        return span
    return sheet.document.span(span.line, span.cell, span.start + start, span.start + end) if end else span


def _captioned(case: Case, field: Field, zone: set[Place]) -> Iterator[Option]:
    """Text after or under one of the field's Labels. `zone` gathers the cells that such a caption governs."""
    sheet, scores = case.sheet, vocabulary(case.schema, "text").scores
    for place in sheet.places:
        text = sheet.cell(place).text
        head, colon, rest = re.match(r"([^:：]*)([:：]?)\s*(.*)", text).groups()  # type: ignore[union-attr]
        shaped = _shaped(field, text)
        if shaped and not colon:
            head, rest = text[: shaped.start()], text[shaped.start() :]
        caption = words(head)
        score = scores(caption, 0).get(field.path, 0) if rest or caption.count(" ") < _LONGEST_CAPTION else 0
        if (
            score < (ENOUGH if colon or "/" in head else WEAK)
            or (rest and not (colon or score > WEAK))
            or re.search(r"\d{3}", head)
        ):
            continue
        first = place if rest else beside(sheet, place)
        if first is None:
            continue
        below = [first, *blocks.stack(sheet, first, 1, 9)]
        below = below[: next((k for k, p in enumerate(below) if k and _opens_block(case, p)), None)]
        zone.update(
            (line, index + k)
            for line, index in below
            for k in (0, 1)
            if not k or sheet.cell((line, index)).text.endswith(":")
        )
        if rest:
            spans = [
                sheet.document.span(*place, len(text) - len(rest))
                if colon
                else _trim(sheet, field, sheet.document.span(*place))
            ]
        else:
            spans = [span for other in below[:4] if (span := _entry(case, field, other))]
        if field.markers(Role):
            spans = [
                s
                for s in spans
                if _shaped(field, s.text)
                or (blocks.nameable(_trim(sheet, field, s).text) and not _no_name(case, s.text))
            ]
            spans = [span for span in spans[:2] if _shaped(field, span.text)] or spans  # A company before its contact.
        if spans and not case.barred(field, spans[0].text):
            yield Option(_trim(sheet, field, spans[0]), score)


def _opens_block(case: Case, place: Place) -> bool:
    return (
        STRONG
        in vocabulary(case.schema, "text").scores(words(case.sheet.cell(place).text.partition(":")[0]), 0).values()
    )


def _entry(case: Case, field: Field, place: Place) -> Span | None:
    """A line of a block. One with a caption of its own counts only if that says "name"."""
    sheet = case.sheet
    line, index = place
    text, *more = (cell.text for cell in sheet.lines[line].cells[index : index + 2])
    head, colon, rest = (part.strip() for part in text.partition(":"))
    if not colon and not (more and more[0].startswith(":")):
        return sheet.document.span(*place)
    if head and words(head) not in _NAME_CAPTIONS:
        return None
    if rest:
        return sheet.document.span(*place, len(text) - len(rest))
    return (
        sheet.document.span(line, index + 1, len(more[0]) - len(more[0].lstrip(": ")))
        if more and more[0] != ":"
        else None
    )


def _senders(case: Case, field: Field, found: list[blocks.Block], addressed: set[Place]) -> list[Option]:
    """A sender's name heads the page, stands in its footer and its web address, and has an address of its own."""
    sheet, recipient = case.sheet, case.schema.role("recipient")
    pool = [(span, score + 1, "caption") for span, score in case.options[field.path]]
    for block in found:
        shaped = [span for span in block.names if _shaped(field, span.text)]
        for span in (shaped or block.names)[-1:]:
            pool.append((span, 2.0, "inline") if block.inline else (span, 1.0, "address"))
            if any(_WEB.search(sheet.cell(place).text) or sheet.within(place, "iban") for place in block.places):
                pool.append((span, 0.8, "letterhead"))
    for place in sheet.places:
        if _shaped(field, text := sheet.cell(place).text) and not _no_name(case, text):
            pool.append((sheet.document.span(*place), 1.6 + 0.6 * (recipient is None), "shape"))
    top = (sheet.document.span(*place) for place in sheet.places[:8])
    pool += [
        (span, 0.4 if pool else 0.7, "top")
        for span in top
        if blocks.nameable(_trim(sheet, field, span).text) and not _no_name(case, span.text)
    ][:1]
    # A recipient's mail address is often printed too, but hardly its web site.
    domains = [
        (squeeze(match[1]), 1.2 if match[0].startswith("@") else 2)
        for place in sheet.places
        if place not in addressed
        for match in _DOMAIN.finditer(sheet.cell(place).text)
    ]
    signs: list[tuple[Span, dict[str, float]]] = []
    for whole, score, sign in pool:
        span = _trim(sheet, field, whole)
        if case.barred(field, span.text) or (sign != "caption" and (span.line, span.cell) in addressed):
            continue
        at = next((k for k, (known, _) in enumerate(signs) if alike(known.text, span.text)), len(signs))
        if at == len(signs):
            signs.append((span, {}))
        elif sign == "shape" and not _shaped(field, signs[at][0].text) and "caption" not in signs[at][1]:
            signs[at] = (span, signs[at][1])
        name, seen = squeeze(span.text), signs[at][1]
        seen[sign] = max(score, seen.get(sign, 0))
        if weights := [weight for domain, weight in domains if domain in name or alike(domain, name)]:
            seen["domain"] = max(weights)
        if span.box.top > 0.85 or (sign == "shape" and span.line >= len(sheet.lines) - 2 > 8):
            seen["footer"] = 1
    # The first name and address may as well be the recipient's, unless that is known to be another.
    unopposed = recipient is None or case.sure(recipient.path) is not None
    options = []
    for span, seen in signs:
        score = sum(seen.values()) + 0.7 * unopposed
        if recipient is None and found and span.line > found[0].town and "caption" not in seen:
            score /= 2  # With no recipient to print, the sender comes first.
        telling = unopposed or seen.keys() & {"caption", "inline", "domain", "footer", "letterhead"}
        options.append(Option(span, score if telling else min(score, 1.2 + score / 10)))
    return options


def _recipients(case: Case, field: Field, found: list[blocks.Block]) -> list[Option]:
    """Without a caption, the head of an address that is not the sender's."""
    sender = case.schema.role("sender")
    claim = case.claims.get(sender.path) if sender else None
    options = []
    for block in found:
        names = block.names
        if block.inline or not names or (claim and claim.value and any(_kin(claim.value, span.text) for span in names)):
            continue
        span = next((span for span in names if _shaped(field, span.text)), names[0])
        if span.box.top < 0.5 and (span.box.top > 0.08 or case.sheet.document.pages[0].origin == "text"):
            later = 0.6 * bool(options)  # A second address is where the goods went.
            options.append(
                Option(_trim(case.sheet, field, span), (WEAK if claim and not claim.doubt else FAINT) - later)
            )
    for place in () if options or claim is None or claim.span is None else case.sheet.places:
        span, scores = case.sheet.document.span(*place), vocabulary(case.schema, "text").scores
        if span.page == case.sheet.lines[0].page and span.box.top < 0.4 and _shaped(field, span.text):
            name = _trim(case.sheet, field, span)
            if not alike(name.text, claim.value) and NEVER not in scores(words(name.text), 9).values():
                options.append(Option(name, FAINT if claim.doubt else ENOUGH))
    return options


def _kin(a: str, b: str) -> bool:
    """One company, or a department of it."""
    return alike(a, b) or (squeeze(a.split()[0]) == squeeze(b.split()[0]) and len(a.split()[0]) > 3)


def _zone(sheet: Sheet, found: list[blocks.Block], name: str) -> set[Place]:
    """The cells that belong with a name."""
    places = {place for block in found if any(alike(name, span.text) for span in block.names) for place in block.places}
    for span in sheet.locate("text", name)[:6]:
        places |= {(span.line, span.cell), *blocks.stack(sheet, (span.line, span.cell), 1, 3)}
    return places


def _detail(case: Case, field: Field, senders: set[Place], recipients: set[Place]) -> None:
    """A number of the sender's: not in the recipient's block, and best in the sender's own or in the margins."""
    sheet, options = case.sheet, []
    homes = {str(span.value)[:2] for span in sheet.spans("iban")}
    homes |= {
        match[0].rpartition(".")[2].upper() for place in senders for match in _DOMAIN.finditer(sheet.cell(place).text)
    }
    spans = [option.span for option in case.options.get(field.path, ())]
    theirs = {span.value for span in spans if (span.line, span.cell) in recipients - senders}
    tail = max((max(table.lines) for tables in case.tables.values() for table in tables[:1]), default=len(sheet.lines))
    for span, score in case.options.get(field.path, ()):
        place = (span.line, span.cell)
        lead = " ".join(" ".join(sheet.wording[line]) for line in range(max(span.line - 2, 0), span.line))
        valid = values.check_digits(field.kind, span.value)
        if score == NEVER or span.value in theirs:
            continue
        if field.kind == "iban":
            if vocabulary(case.schema, field.kind).scores(lead, 9).get(field.path) == NEVER and span.box.top < 0.85:
                continue
            score = 2 * bool(valid or score > 0) + bool(valid)
        elif score > 0 or valid and str(span.value)[0].isalpha():
            owned = place in senders or span.box.top > 0.85 or span.line > tail
            heading = bool(recipients) and place < min(recipients)
            prefixed = str(span.value)[:2].isalpha()
            score = 1 + 1.5 * owned + 0.7 * (str(span.value)[:2] in homes) + 0.1 * score
            score += 0.7 * owned if prefixed else 0.5 * heading
        options.append(Option(span, score))
    case.options[field.path] = options = sorted(options, key=lambda option: -option.score)
    claim = decide(options[:1] if field.kind == "iban" else options)  # Any of the sender's accounts will do.
    if claim and claim.doubt and options[0].score >= ENOUGH + 0.8:
        claim = replace(claim, doubt="")  # So will any of the sender's own tax numbers.
    if claim:
        case.propose(field.path, claim)


def _address(case: Case, field: Field) -> Claim | None:
    """From the first line with the field's Shape after the sender's name, to the town and what hangs on it."""
    sheet, scores = case.sheet, vocabulary(case.schema, "text").scores
    sender = case.schema.role("sender")
    name = claim.span if sender and (claim := case.claims.get(sender.path)) else None

    def fits(line: int) -> bool:
        text = sheet.lines[line].text
        ruled_out = scores(words(text), 9).get(field.path) == NEVER or _no_name(case, text)
        return blocks.addressable(sheet, text) and not ruled_out and any(map(str.isalpha, text))

    begin = name.line + 1 if name and name.line < 12 else 0
    lines = range(begin, min(begin + 12, len(sheet.lines)))
    first = next((i for i in lines if _shaped(field, sheet.lines[i].text) and fits(i)), None)
    if first is None:
        return None
    while first > begin and sheet.lines[first - 1].text.endswith(",") and fits(first - 1):
        first -= 1
    run = list(takewhile(fits, range(first, min(first + 7, len(sheet.lines)))))
    town = max((line for line in run if blocks.POSTCODE.search(sheet.lines[line].text)), default=None)
    taken = []
    for line in run:
        text = sheet.lines[line].text
        hangs = sheet.lines[line - 1].text.endswith(",") or not (re.search(r"\d", text) or len(text.split()) > 4)
        if town is not None and line > town and not hangs:
            break
        taken.append(line)
    span = sheet.join(sheet.document.span(i, j) for i in taken for j in range(len(sheet.lines[i].cells)))
    case.options[field.path] = [Option(span, WEAK)]
    whole = town is not None or 1 < len(run) < 6
    return Claim(span.value, span, ["page"], "" if whole else f"{span.text} has no postcode, so it may be incomplete.")
