"""What a date's place says beside its caption."""

import re
from itertools import pairwise

from pipeline import values
from pipeline.document import Span
from pipeline.extract.case import Case, Option
from pipeline.extract.index.spans import FOOTER, DocumentIndex, words
from pipeline.extract.index.vocabulary import FAINT, STRONG, WEAK
from pipeline.extract.witnesses.labels import ENOUGH, vocabulary
from pipeline.schema import Field

_TOWN = re.compile(r"^[A-ZÀ-Þ][^\W\d]+(?:[ -][^\W\d]+){0,3}, ?(?:[a-zà-ÿ]{1,3} ?)?$")


def gather(case: Case) -> None:
    for field in case.unfixed(["date", "datetime"]):
        case.rank(field, (_in_passing(case.sheet, option) for option in case.options[field.path]))
        if field.role == "date":
            case.options[field.path] = _with_datelines(case, field)
    if (date := case.schema.role("date")) and (deadline := case.schema.role("deadline")):
        _pair(case, date, deadline)


def _pair(case: Case, date: Field, deadline: Field) -> None:
    """Where OCR has scattered the headings, two dates in a row under a deadline's label are told by their order."""
    sheet, options = case.sheet, case.options.get(deadline.path, [])
    if len(options) != 2 or any(option.score for option in options) or date.path not in case.options:
        return
    first, last = (option.span for option in options)
    above = (text for line in sheet.wording[max(first.line - 3, 0) : first.line] for text in line)
    headed = any(vocabulary(case.schema, deadline.kind).scores(text).get(deadline.path) == STRONG for text in above)
    if headed and first.line == last.line and first.value <= last.value:
        case.options |= {date.path: [Option(first, ENOUGH)], deadline.path: [Option(last, ENOUGH)]}


def _in_passing(sheet: DocumentIndex, option: Option) -> Option:
    """A label within a long sentence yields to one that stands by itself."""
    return (
        option._replace(score=min(option.score, WEAK)) if sheet.cell(option.span.place).text.count(" ") > 9 else option
    )


def _bounds_a_period(sheet: DocumentIndex, span: Span) -> bool:
    text = sheet.cell(span.place).text
    dates = sheet.within(span.place, "date")
    return any(span in pair and text[pair[0].end : pair[1].start].strip() in ("-", "–") for pair in pairwise(dates))


def _with_datelines(case: Case, field: Field) -> list[Option]:
    """A document's own date often has no caption: it stands alone, after a town, or with the time of day."""
    sheet, options = case.sheet, case.options[field.path]
    spoken_for = {
        option.span
        for path, others in case.options.items()
        for option in others
        if case.schema.fields[path].kind == field.kind
        and (option.score < 0 if path == field.path else option.score > 0)
    }
    spoken_for |= {span for span, _ in options if _bounds_a_period(sheet, span)}
    unexplained = {option.span.values for option in options if option.span not in spoken_for}
    scored = []
    for span, score in options:
        cells = sheet.lines[span.line].cells
        lead = cells[span.cell].text[: span.start] or (cells[span.cell - 1].text if span.cell else "")
        if span not in spoken_for and not span.text.isdigit():
            stamped = any(values.find("time", cell.text) for cell in cells)
            if _TOWN.search(lead):
                score = max(score, STRONG if span.box.top < 0.5 and span.page == sheet.lines[0].page else WEAK)
            elif stamped or not (
                words(cells[span.cell].text[: span.start]) or sheet.wording[span.line][span.cell].count(" ") > 2
            ):
                score = max(score, ENOUGH if len(unexplained) == 1 else FAINT)
                # Without columns to go by, a heading may as well belong to the date before.
                score = max(
                    [
                        score,
                        *(
                            s
                            for other, s in options
                            if not sheet.aligned and other.line == span.line and other.cell > span.cell
                        ),
                    ]
                )
        scored.append(
            Option(span, score - 0.4 * (score > ENOUGH + 0.3 and span.box.top > FOOTER and len(unexplained) > 1))
        )
    return sorted(scored, key=lambda option: -option.score)
