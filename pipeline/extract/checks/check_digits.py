"""An IBAN or a tax number must have the right check digit."""

from collections.abc import Iterator

from pipeline import values
from pipeline.extract.checks.draft import Draft
from pipeline.extract.evidence import Veto
from pipeline.problems import reason


def check(draft: Draft) -> Iterator[Veto]:
    """In OCR the fault may be ours. On exact text it is the document's, and matters where money would be sent."""
    context = draft.context
    statement = any("balances" in held.by for held in context.decisions.values())  # It asks for no payment.
    for path, held in context.decisions.items():
        kind = context.schema.fields[path].kind
        if held.value and kind in ("iban", "tax_id") and values.check_digits(kind, held.value) is False:
            if context.index.document.exact or held.final:
                paid = kind == "iban" and "person" not in held.by and not statement
                yield Veto(path, reason("check_digit", value=held.value), "conflict" if paid else "warning")
            else:
                yield Veto(path, reason("ocr_check_digit", value=held.value), "doubt")
