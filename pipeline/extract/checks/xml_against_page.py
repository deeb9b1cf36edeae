"""A page that shows one amount or account while the XML holds another is how invoices are forged."""

from collections.abc import Iterator, Sequence

from pipeline.extract.checks.draft import Draft
from pipeline.extract.evidence import Candidate, Decision, Veto
from pipeline.extract.index.spans import same
from pipeline.extract.index.vocabulary import NEARLY, NEVER, STRONG, WEAK
from pipeline.problems import reason
from pipeline.schema import Field


def check(draft: Draft) -> Iterator[Veto]:
    context = draft.context
    if all(page.origin == "text" for page in context.index.document.pages):
        return
    for path, held in context.decisions.items():
        field, candidates = context.schema.fields[path], context.candidates.get(path, ())
        if held.by[0] == "xml" and candidates and field.kind != "text" and _differs(field, held, candidates):
            span, score = candidates[0]
            code = "xml_differs" if score > 0 or field.kind != "number" else "xml_not_printed"
            yield Veto(path, reason(code, value=held.value, page=span.page, printed=span.text), "conflict")


def _differs(field: Field, held: Decision, candidates: Sequence[Candidate]) -> bool:
    own = (held.value, -held.value) if field.kind == "number" else (held.value,)  # Credit notes differ in sign.
    agreeing = [score for span, score in candidates if any(same(a, b) for a in span.values for b in own)]
    best = candidates[0].score
    if field.role == "amount":
        return max(agreeing, default=NEVER) < min(best, WEAK) - NEARLY
    if field.kind in ("iban", "currency"):
        return best >= 0 and not agreeing
    return best > STRONG - NEARLY and not agreeing and not held.span
