"""What could not be cut apart, such as two documents on a page, must not pass as the first of them."""

from collections import defaultdict
from collections.abc import Iterator

from pipeline.extract.checks.draft import Draft
from pipeline.extract.context import Context
from pipeline.extract.evidence import Veto
from pipeline.extract.index.captions import caption
from pipeline.extract.index.xml_paths import xml_values
from pipeline.extract.triage.split import key_identifier
from pipeline.extract.witnesses.labels import ENOUGH
from pipeline.problems import reason
from pipeline.schema import Field


def check(draft: Draft) -> Iterator[Veto]:
    context = draft.context
    number, amount = key_identifier(context.schema), context.schema.role("amount")
    if not number or not amount or number.path in context.hints.fixed:
        return
    numbers = _under_one_caption(context, number)
    if numbers and _under_one_caption(context, amount) and not _one_by_its_xml(context, number, numbers):
        yield Veto(number.path, reason("several_documents", numbers=" and ".join(numbers)), "conflict")


def _one_by_its_xml(context: Context, field: Field, numbers: list[str]) -> bool:
    """XML gives a cited document's number the same tag as its own, in another place. Only the paths tell them apart."""
    document = context.index.document
    selected = xml_values(document, field) if all(page.origin == "text" for page in document.pages) else []
    return bool(selected) and sum(number in selected for number in numbers) <= 1


def _under_one_caption(context: Context, field: Field) -> list[str]:
    """Up to three different values under one and the same fitting caption."""
    seen: dict[str, dict[object, str]] = defaultdict(dict)
    for span, score in context.captioned.get(field.path, ()):
        if score >= ENOUGH and (found := caption(context.index, span, field.kind)).before and not found.nth:
            seen[found.before][span.value] = span.text
    return next(([*texts.values()][:3] for texts in seen.values() if len(texts) > 1), [])
