"""The sender's own numbers and address."""

import re
from itertools import takewhile

from pipeline import values
from pipeline.document import Span
from pipeline.extract.case import Case, Claim, Option
from pipeline.extract.commerce.parties.blocks import DOMAIN, POSTCODE, addressable, nameable
from pipeline.extract.commerce.parties.names import ruled_out, scores, shaped
from pipeline.extract.index.spans import FOOTER, Place
from pipeline.extract.index.vocabulary import NEVER, WEAK
from pipeline.extract.witnesses import labels
from pipeline.schema import Field

_OWNED = 2.4  # The score of a number that stands where only the sender's would.


def number(case: Case, field: Field, senders: set[Place], recipients: set[Place]) -> Claim | None:
    """Never one that the recipient's block prints. Of several that are the sender's, any will do."""
    options = case.captioned.get(field.path, [])
    theirs = {span.value for span, _ in options if span.place in recipients - senders}
    if (known := case.claims.get(field.path)) and known.value in theirs and "layout" not in known.by:
        del case.claims[field.path]
    options = [option for option in options if option.score != NEVER and option.span.value not in theirs]
    if field.kind == "iban":
        options = [
            Option(span, _account(field, span, score)) for span, score in options if not _debited(case, field, span)
        ]
    else:
        options = [Option(span, _code(case, field, span, score, senders, recipients)) for span, score in options]
    options = case.rank(field, options)
    return labels.decide(options[:1] if options and (field.kind == "iban" or options[0].score >= _OWNED) else options)


def _account(field: Field, span: Span, score: float) -> float:
    return 3 if values.check_digits(field.kind, span.value) else WEAK if score > 0 else 0


def _debited(case: Case, field: Field, span: Span) -> bool:
    """The sentence that makes an account the reader's own often ends on the line before."""
    lead = " ".join(text for line in case.sheet.wording[max(span.line - 2, 0) : span.line] for text in line)
    return span.box.top < FOOTER and labels.vocabulary(case.schema, field.kind).scores(lead, 9).get(field.path) == NEVER


def _code(case: Case, field: Field, span: Span, score: float, senders: set[Place], recipients: set[Place]) -> float:
    sheet, country = case.sheet, str(span.value)[:2]
    if score <= 0 and not (country[:1].isalpha() and values.check_digits(field.kind, span.value)):
        return 0
    owned = span.place in senders or span.box.top > FOOTER or span.line > max(case.tabled, default=len(sheet.lines))
    score = 1 + 1.5 * owned + 0.1 * score
    if not country.isalpha():
        return score + 0.5 * (bool(recipients) and span.place < min(recipients))
    homes = {str(iban.value)[:2] for iban in sheet.spans("iban")}
    homes |= {
        site[0].rpartition(".")[2].upper() for place in senders for site in DOMAIN.finditer(sheet.cell(place).text)
    }
    return score + 0.7 * owned + 0.7 * (country in homes)


def address(case: Case, field: Field) -> Claim | None:
    """From the first line with the field's Shape after the sender's name, to the town and what hangs on it."""
    sheet, sender = case.sheet, case.schema.role("sender")
    name = claim.span if sender and (claim := case.claims.get(sender.path)) else None
    texts = [line.text for line in sheet.lines[:40]]

    def fits(line: int) -> bool:
        excluded = scores(case, texts[line], 9).get(field.path) == NEVER or ruled_out(case, texts[line])
        return addressable(sheet, texts[line]) and not excluded and any(map(str.isalpha, texts[line]))

    def hangs(line: int) -> bool:
        return texts[line - 1].endswith(",") or not (re.search(r"\d", texts[line]) or len(texts[line].split()) > 4)

    towns = [line for line, text in enumerate(texts) if POSTCODE.search(text) and fits(line)]
    begin = name.line + 1 if name and name.line < min([12, *towns]) else 0
    first = next((i for i in range(begin, min(begin + 12, len(texts))) if shaped(field, texts[i]) and fits(i)), None)
    if first is None:
        return None
    first -= first > begin and first in towns[:1] and nameable(texts[first - 1]) and fits(first - 1)
    while first > begin and texts[first - 1].endswith(",") and fits(first - 1):
        first -= 1
    run = list(takewhile(fits, range(first, min(first + 7, len(texts)))))
    town = max((line for line in run if POSTCODE.search(texts[line])), default=None)
    taken = takewhile(lambda line: town is None or line <= town or hangs(line), run)
    span = sheet.join(sheet.document.span(i, j) for i in taken for j in range(len(sheet.lines[i].cells)))
    case.options[field.path] = [Option(span, WEAK)]
    whole = town is not None or 1 < len(run) < 6
    return Claim(span.value, span, ["page"], "" if whole else f"{span.text} has no postcode, so it may be incomplete.")
