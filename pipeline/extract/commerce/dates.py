"""The document's own date and its due date: what a date's place says beside its caption."""

import re
from collections.abc import Mapping, Sequence
from datetime import timedelta
from itertools import pairwise

from pipeline import values
from pipeline.document import Span
from pipeline.extract.context import Context
from pipeline.extract.evidence import Candidate, Ranking, best_first
from pipeline.extract.index.captions import caption
from pipeline.extract.index.spans import DocumentIndex, folded_words, words
from pipeline.extract.index.vocabulary import FAINT, STRONG, WEAK
from pipeline.extract.witnesses.labels import ENOUGH, vocabulary
from pipeline.schema import Field

_TOWN = re.compile(r"^[A-ZÀ-Þ][^\W\d]+(?:[ -][^\W\d]+){0,3}, ?(?:[a-zà-ÿ]{1,3} ?)?$")
_CITED = folded_words("cited")
_USUAL_TERM = timedelta(days=120)

_Ranked = Mapping[str, Sequence[Candidate]]


def gather(context: Context) -> list[Ranking]:
    dated = [field for field in context.unfixed(["date", "datetime"]) if field.role == "date"]
    ranked = {field.path: _with_datelines(context, field) for field in dated}
    if (date := context.schema.role("date")) and (due := context.schema.role("deadline")):
        known = {**context.candidates, **ranked}
        ranked |= _date_and_due_date(context, date, due, known) or _later_date(context, date, due, known)
    return [Ranking(path, candidates) for path, candidates in ranked.items()]


def _date_and_due_date(context: Context, date: Field, due: Field, ranked: _Ranked) -> dict[str, tuple[Candidate, ...]]:
    """Where OCR has scattered the headings, two dates in a row under a due date's label are told by their order."""
    candidates = ranked.get(due.path, ())
    if len(candidates) != 2 or any(score for _, score in candidates) or date.path not in ranked:
        return {}
    first, last = (span for span, _ in candidates)
    above = (text for line in context.index.wording[max(first.line - 3, 0) : first.line] for text in line)
    headed = any(vocabulary(context.schema, due.kind).scores(text).get(due.path) == STRONG for text in above)
    if headed and first.line == last.line and first.value <= last.value:
        return {date.path: (Candidate(first, ENOUGH),), due.path: (Candidate(last, ENOUGH),)}
    return {}


def _later_date(context: Context, date: Field, due: Field, ranked: _Ranked) -> dict[str, tuple[Candidate, ...]]:
    """Where no caption names a due date, the one later date whose caption is unknown is worth asking about.

    Its caption may be a misspelt "due date", so it is no rival for a date that has a proper caption.
    """
    candidates, dated = ranked.get(due.path, ()), ranked.get(date.path, ())
    if not dated or {date.kind, due.kind} != {"date"} or any(score > 0 for _, score in candidates):
        return {}
    later = _within_the_term(context.index, dated, candidates)
    if len({span.value for span in later}) != 1:
        return {}
    found = {due.path: _rescored(candidates, later, FAINT)}
    return found | {date.path: _rescored(dated, later, 0)} if dated[0].score >= ENOUGH else found


def _rescored(candidates: Sequence[Candidate], spans: set[Span], new: float) -> tuple[Candidate, ...]:
    faint = {span for span, score in candidates if span in spans and 0 <= score < ENOUGH}
    return best_first(Candidate(span, new if span in faint else score) for span, score in candidates)


def _within_the_term(index: DocumentIndex, dated: Sequence[Candidate], due: Sequence[Candidate]) -> set[Span]:
    """The candidates for the due date that come soon after the document's own, and have no other meaning."""
    own = min(span.value for span, score in dated if score == dated[0].score)
    # A cited document is an earlier one, so a word such as "zu" or "against" does not explain a later date.
    uncited = (each for each in dated if _CITED.isdisjoint(caption(index, each.span, "date").before.split()))
    spoken_for = {span for span, score in (*uncited, *due) if score < 0 or score >= ENOUGH}
    soon = {span for span, _ in due if timedelta(0) < span.value - own <= _USUAL_TERM}
    return {span for span in soon - spoken_for if not _bounds_a_period(index, span)}


def _bounds_a_period(index: DocumentIndex, span: Span) -> bool:
    text = index.cell(span.place).text
    dates = index.within(span.place, "date")
    return any(span in pair and text[pair[0].end : pair[1].start].strip() in ("-", "–") for pair in pairwise(dates))


def _spoken_for(context: Context, field: Field) -> set[Span]:
    """The dates that are ruled out for this field, have another's caption, or bound a period."""
    ranked = context.candidates
    own = {span for span, score in ranked[field.path] if score < 0 or _bounds_a_period(context.index, span)}
    others = (path for path in ranked if path != field.path and context.schema.fields[path].kind == field.kind)
    return own | {span for path in others for span, score in ranked[path] if score > 0}


def _with_datelines(context: Context, field: Field) -> tuple[Candidate, ...]:
    """A document's own date often has no caption: it stands alone, after a town, or with the time of day."""
    candidates, spoken_for = context.candidates[field.path], _spoken_for(context, field)
    unexplained = len({span.values for span, _ in candidates if span not in spoken_for})
    scored = []
    for span, score in candidates:
        if span not in spoken_for and not span.text.isdigit():
            score = max(score, _dateline_score(context.index, span, only=unexplained == 1))
        scored.append(Candidate(span, score))
    return best_first(scored)


def _dateline_score(index: DocumentIndex, span: Span, *, only: bool) -> float:
    """What a date earns by its place. `only`: no other date is unexplained."""
    cells = index.lines[span.line].cells
    before = cells[span.cell].text[: span.start]
    if _TOWN.search(before or (cells[span.cell - 1].text if span.cell else "")):
        return WEAK
    worded = words(before) or index.wording[span.line][span.cell].count(" ") > 2
    if worded and not any(values.find("time", cell.text) for cell in cells):
        return 0
    return ENOUGH if only else FAINT
