"""What is worth a question to the model."""

from pipeline.document import Span
from pipeline.extract.context import Context
from pipeline.extract.decide import Judgement, implicated
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.captions import caption
from pipeline.extract.index.money import has_decimals
from pipeline.extract.index.spans import overlap
from pipeline.extract.witnesses import labels
from pipeline.schema import Field
from pipeline.schema.markers import Titles


def first_questions(context: Context) -> list[Field]:
    unsettled = (f for path, f in context.schema.fields.items() if not context.sure(path) and not context.final(path))
    wanted = [field for field in unsettled if _worth_asking(context, field)]
    # A faint caption beside an optional code or amount is worth a key in a request, but no request of its own.
    minor = [f for f in wanted if f.marked and f.kind in ("identifier", "number") and not context.matters(f)]
    return wanted if len(minor) < len(wanted) else []


def _worth_asking(context: Context, field: Field) -> bool:
    if not field.marked or field.required:
        return True
    if any("xml" in other.by for other in context.decisions.values()):
        return False  # What neither the XML nor a caption gives is not there.
    if field.path in context.decisions or field.kind in ("bool", "choice"):
        return True
    taken = [other.span for other in context.decisions.values() if other.span]
    return _may_have_rows(context, field.item, taken) if field.item else _may_be_printed(context, field, taken)


def _may_have_rows(context: Context, row: Field, taken: list[Span]) -> bool:
    """Rows that need a price can stand only on lines with an amount that no field has taken."""
    priced = any(leaf.kind == "number" and leaf.required for leaf in row.leaves)
    lines = {span.line for span in context.index.spans("number") if has_decimals(span.value)}
    return not priced or bool(lines - {span.line for span in taken})


def _may_be_printed(context: Context, field: Field, taken: list[Span]) -> bool:
    free = [span for span in labels.choices(context, field) if all(span.values != other.values for other in taken)]
    if field.kind == "text":
        return bool(free) or not _understood(context, field)
    uncaptioned = field.kind == "date" and any(_stands_alone(context, span) for span in free)
    return bool(free) and (uncaptioned or context.keyed(field) or not _understood(context, field))


def _understood(context: Context, field: Field) -> bool:
    """Labels that found all that is required speak the document's language, so their silence means absence."""
    needed = [other for other in context.schema.fields.values() if other.required and other.kind in labels.PARSED]
    akin = [other for other in needed if other.kind == field.kind] or needed
    return bool(akin) and all((held := context.sure(other.path)) and "layout" not in held.by for other in akin)


def _stands_alone(context: Context, span: Span) -> bool:
    """Such a value may have lost its caption."""
    alone = span.line not in context.table_lines and context.index.cell(span.place).text == span.text
    return alone and not caption(context.index, span, "date").before


def unrecognised(context: Context) -> bool:
    """No title, caption, layout or person has shown that the document is of the schema's kind."""
    return not context.schema.declared(Titles) and not any(_borne_out(context, path) for path in context.decisions)


def _borne_out(context: Context, path: str) -> bool:
    held = context.decisions[path]
    if "person" in held.by or (held.value is not None and set(held.by) - {"model", "labels", "page"}):
        return True
    captioned = (span for span, score in context.candidates.get(path, ()) if score >= guessed_captions.FITTING)
    return any(
        held.span and overlap(span, held.span) and guessed_captions.set_apart(context.index, span) for span in captioned
    )


def mendable(context: Context, judgement: Judgement) -> dict[str, str]:
    """The problems that another answer might mend, in words and by field."""
    found: dict[str, str] = {}
    for path, problem in implicated(judgement):
        held = context.decisions.get(path)
        if held is None and path == problem["field"]:
            found[path] = problem["message"]
        elif held and held.doubt and not held.final:
            found[path] = held.doubt.message
    return found
