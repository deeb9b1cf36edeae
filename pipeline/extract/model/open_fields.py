"""What is worth a question to the model."""

from pipeline.extract.context import Context
from pipeline.extract.decide import Judgement, implicated, too_unsure
from pipeline.extract.evidence import Claim
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.spans import overlap
from pipeline.extract.index.xml_paths import Xml
from pipeline.schema import Field
from pipeline.schema.markers import Titles

_WORTH_A_LOOK = 0.5  # However low `min_confidence` is set, the model is asked about a record that is probably wrong.
_BEYOND_THE_MODEL = 0.99  # A small model is wrong more often than such a value.
_LIKELY_ABSENT = 0.9  # A small model that is asked for such a value makes do with another.
_OPEN = ("missing", "unproved_amount", "witnesses_disagree", "only_guessed", "missed_value")
_FAILED_CHECKS = ("invalid", "sum_fails", "ocr_check_digit")


def first_questions(judgement: Judgement) -> list[Field]:
    """The fields that keep the record below the bar, unless no answer could change them."""
    context = judgement.draft.context
    unsure = set(() if context.from_xml else too_unsure(context, max(context.hints.min_confidence, _WORTH_A_LOOK)))
    unsure |= {problem["field"] or "" for problem in judgement.problems if problem.get("code") in _OPEN}
    fields = (field for field in context.schema.fields.values() if not _left_to_the_xml(context, field))
    return [field for field in fields if field.path in unsure and _worth_asking(context, field)]


def _left_to_the_xml(context: Context, field: Field) -> bool:
    """An e-invoice needs no model for what its issuer may leave out."""
    return bool(field.markers(Xml)) and not field.required and context.from_xml


def _worth_asking(context: Context, field: Field) -> bool:
    held = context.decisions[field.path]
    if (held.confidence or 0) >= _BEYOND_THE_MODEL and not (held.doubt and held.doubt.code in _OPEN):
        return False
    if field.marked and held.value is None and (held.confidence or 0) >= _LIKELY_ABSENT:
        return False
    if field.item:
        return not held.final and (held.value is None or held.doubt is None or held.doubt.code != "unsure_rows")
    return not held.final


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


def mendable(judgement: Judgement) -> dict[str, str]:
    """The fields that another answer might mend, each with the check that it failed, or "" if it is only unsure.

    A failed check is laid to a value only if that rests on one word: the model's, or a layout's.
    """
    context, found = judgement.draft.context, {}
    for path, problem in implicated(judgement):
        held = context.decisions[path]
        if held.final:
            continue
        if problem.get("code") in _FAILED_CHECKS:
            if held.by[0] in ("model", "scorer") or (held.by == ("layout",) and problem["field"] is not None):
                found[path] = problem["message"]
        elif held.doubt and (answers := _answers(context, path)):
            found.setdefault(path, answers[-1].flaw.message if answers[-1].flaw else "")
    return found


def _answers(context: Context, path: str) -> list[Claim]:
    return [w.claim for w in context.claims if w.claim.path == path and w.claim.witness == "model"]
