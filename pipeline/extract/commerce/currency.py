"""The witness for a currency."""

from pipeline.extract.case import Case, Claim, Option
from pipeline.extract.index.vocabulary import WEAK
from pipeline.extract.witnesses.labels import decide


def testify(case: Case) -> None:
    """The currency beside the amount, else the only one printed, else the one that is captioned as such."""
    amount = case.schema.role("amount")
    total = case.claims.get(amount.path) if amount else None
    for field in case.unfixed(["currency"]):
        options = [option._replace(score=_score(case, option, total)) for option in case.options[field.path]]
        case.propose(field.path, decide(case.rank(field, options), "page") or Claim(None, None, ["page"]))


def _score(case: Case, option: Option, total: Claim | None) -> float:
    span, at = option.span, total.span if total else None
    beside = at is not None and at.line == span.line and abs(at.cell - span.cell) <= 1
    usual = bool(span.value == case.sheet.conventions.currency)
    return WEAK + max(option.score, 0) / 2 + usual + (2 + (at is not None and at.cell == span.cell)) * beside
