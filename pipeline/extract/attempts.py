"""The costly attempts, which follow when `extract` has left a document in doubt."""

from collections.abc import Callable, Sequence
from typing import Literal

from pipeline.document import Document
from pipeline.record import Reading

Attempt = Literal["ocr", "image", "fallback"]

_FEW_PAGES = 3
_ABOUT_WORDS = {"unexplained_stamp", "unexplained_title", "unexplained_remark", "unexplained_account"}


def next_attempt(
    document: Document, reading: Reading, tried: Sequence[str], *, vision: Callable[[], bool], fallback: bool
) -> Attempt | None:
    """None where only a person can do more. `vision` is called last, as it may start a server."""
    if _needs_a_person(document, reading):
        return None
    if "ocr" not in tried and _ocr_may_help(document, reading):
        return "ocr"
    if "image" not in tried and {page.origin for page in document.pages} != {"text"} and vision():
        return "image"
    return "fallback" if fallback and "fallback" not in tried else None


def _needs_a_person(document: Document, reading: Reading) -> bool:
    if not reading.notes.get("answers") and reading.model_calls == 0 and document.exact:
        return True  # The page is exact and nothing was open: it is ambiguous, or does not add up.
    if all(problem["field"] in reading.notes.get("illegible", ()) for problem in reading.problems):
        return True  # Any model would be led by the same misread text.
    # Where the words are exact, another attempt could only overlook them, and so have fewer problems.
    return document.exact and any(problem.get("code") in _ABOUT_WORDS for problem in reading.problems)


def _ocr_may_help(document: Document, reading: Reading) -> bool:
    """Someone else's OCR may be worse, and a born-digital page may show a value only in a picture, such as a logo."""
    origins = {page.origin for page in document.pages}
    placed = {path.partition(".")[0] for path, seen in reading.evidence.items() if seen["text"]}
    missing = any((problem["field"] or "").partition(".")[0] not in placed for problem in reading.problems)
    return "scan" in origins or ("pdf" in origins and missing and len(document.pages) <= _FEW_PAGES)
