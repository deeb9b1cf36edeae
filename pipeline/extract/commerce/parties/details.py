"""The sender's own numbers and address."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from pipeline import values
from pipeline.document import Span
from pipeline.extract.commerce.parties.blocks import DOMAIN, POSTCODE, addressable, nameable
from pipeline.extract.commerce.parties.names import close, ruled_out, scores, shaped
from pipeline.extract.context import Context
from pipeline.extract.evidence import Candidate, Claim, Finding, Ranking, Withdrawal, best_first, features
from pipeline.extract.index.spans import FOOTER, DocumentIndex, Place, folded_words
from pipeline.extract.index.vocabulary import NEVER, WEAK
from pipeline.extract.witnesses import labels
from pipeline.schema import Field

_OWNED = 2.4  # The score of a number that stands where only the sender's would.
_FOR_THE_TAX = 0.1  # A member of a VAT group prints its own number, and the one under which it charges the tax.
_TAX_NAMES, _CUSTOMER = folded_words("tax_name"), folded_words("customer")
_TOP_LINES, _NEAR_THE_NAME, _MOST_LINES = 40, 12, 7  # Where a letterhead's address stands, and how long it is.


def number(context: Context, field: Field, senders: set[Place], recipients: set[Place]) -> Iterator[Finding]:
    """Never one that the recipient's block prints. Of several that are the sender's, any will do."""
    captioned = context.captioned.get(field.path, ())
    theirs = {span.value for span, _ in captioned if span.place in recipients - senders}
    if (held := context.decisions.get(field.path)) and held.value in theirs and "layout" not in held.by:
        yield Withdrawal(field.path, "It is printed in the recipient's block.")
    possible = [candidate for candidate in captioned if candidate.score != NEVER and candidate.span.value not in theirs]
    ranked = best_first(_scored(context, field, possible, senders, recipients))
    unrivalled = ranked and (field.kind == "iban" or ranked[0].score >= _OWNED)
    yield Ranking(field.path, ranked)
    yield from labels.best_claim(field, ranked[:1] if unrivalled else ranked, "party", "labels")


def _scored(
    context: Context, field: Field, candidates: list[Candidate], senders: set[Place], recipients: set[Place]
) -> Iterator[Candidate]:
    for span, score in candidates:
        if field.kind != "iban":
            yield Candidate(span, _code(context, field, span, score, senders, recipients))
        elif not _debited(context, field, span):
            yield Candidate(span, _account(field, span, score))


def _account(field: Field, span: Span, score: float) -> float:
    return 3 if values.check_digits(field.kind, span.value) else WEAK if score > 0 else 0


def _debited(context: Context, field: Field, span: Span) -> bool:
    """The sentence that makes an account the reader's own often ends on the line before."""
    above = range(max(span.line - 2, 0), span.line)
    lead = " ".join(_about_what_follows(context.index, line) for line in above)
    return (
        span.box.top < FOOTER and labels.vocabulary(context.schema, field.kind).scores(lead, 9).get(field.path) == NEVER
    )


def _about_what_follows(index: DocumentIndex, line: int) -> str:
    """A finished sentence may say that an account is debited. Its "your" speaks of something in that sentence."""
    words = " ".join(index.wording[line]).split()
    return " ".join(word for word in words if not (word in _CUSTOMER and index.lines[line].text.endswith(".")))


def _code(
    context: Context, field: Field, span: Span, score: float, senders: set[Place], recipients: set[Place]
) -> float:
    index, country = context.index, str(span.value)[:2]
    if score <= 0 and not (country[:1].isalpha() and values.check_digits(field.kind, span.value)):
        return 0
    owned = (
        span.place in senders or span.box.top > FOOTER or span.line > max(context.table_lines, default=len(index.lines))
    )
    names_the_tax = not _TAX_NAMES.isdisjoint(index.wording[span.line][span.cell].split())
    score = 1 + 1.5 * owned + 0.1 * score + _FOR_THE_TAX * names_the_tax
    if not country.isalpha():
        return score + 0.5 * (bool(recipients) and span.place < min(recipients))
    homes = {str(iban.value)[:2] for iban in index.spans("iban")}
    homes |= {
        site[0].rpartition(".")[2].upper() for place in senders for site in DOMAIN.finditer(index.cell(place).text)
    }
    return score + 0.7 * owned + 0.7 * (country in homes)


def address(context: Context, field: Field) -> Iterator[Finding]:
    """From the first line with the field's Shape after the sender's name, to the town and what hangs on it."""
    index = context.index
    texts = [line.text for line in index.lines[:_TOP_LINES]]
    run = _address_lines(context, field, texts)
    if run is None:
        return
    town = max((line for line in run if POSTCODE.search(texts[line])), default=None)
    taken = takewhile(lambda line: town is None or line <= town or _hangs_on(texts[line - 1], texts[line]), run)
    span = index.join(cell for line in taken for cell in _without_strays(index, line))
    yield Ranking(field.path, (Candidate(span, WEAK),))
    yield Claim(field.path, "address", span.value, span, ("page",), features(postcode=town is not None, lines=len(run)))


def _without_strays(index: DocumentIndex, line: int) -> list[Span]:
    """A photo may show words of another paper beside the address."""
    cells = [index.document.span(line, at) for at in range(len(index.lines[line].cells))]
    runs = [cells[:1]]
    for left, right in pairwise(cells):
        if index.document.exact or close(left, right):
            runs[-1].append(right)
        else:
            runs.append([right])
    return max(runs, key=lambda run: sum(len(cell.text) for cell in run))


def _hangs_on(before: str, text: str) -> bool:
    """A line after the town still belongs to the address, as a state does and a greeting does not."""
    short = text[0].isalpha() and not (re.search(r"\d", text) or len(text.split()) > 4)
    goes_on = "," in before + text or text.endswith(".") or (before + text).isupper()
    return before.endswith(",") or (short and goes_on)


def _address_lines(context: Context, field: Field, texts: list[str]) -> list[int] | None:
    def fits(line: int) -> bool:
        excluded = scores(context, texts[line], 9).get(field.path) == NEVER or ruled_out(context, texts[line])
        return addressable(context.index, texts[line]) and not excluded and any(map(str.isalpha, texts[line]))

    town = next((line for line, text in enumerate(texts) if POSTCODE.search(text) and fits(line)), None)
    begin = _after_the_name(context, town)
    near = range(begin, min(begin + _NEAR_THE_NAME, len(texts)))
    first = next((line for line in near if shaped(field, texts[line]) and fits(line)), None)
    if first is None:
        return None
    if begin < first == town and nameable(texts[first - 1]) and fits(first - 1):
        first -= 1  # A town has a street above it, though that has no number.
    while first > begin and texts[first - 1].endswith(",") and fits(first - 1):
        first -= 1
    return list(takewhile(fits, range(first, min(first + _MOST_LINES, len(texts)))))


def _after_the_name(context: Context, town: int | None) -> int:
    """The line below the sender's name, where that heads the page and stands above the town. Else the first."""
    sender = context.schema.role("sender")
    name = held.span if sender and (held := context.decisions.get(sender.path)) else None
    heads = name and name.line < _NEAR_THE_NAME and (town is None or name.line < town)
    return name.line + 1 if name and heads else 0
