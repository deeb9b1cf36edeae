"""The dear attempts, which follow when `extract` has left a document in doubt."""

from collections.abc import Callable, Sequence
from typing import Literal

from pipeline.document import Document
from pipeline.record import Reading

Attempt = Literal["ocr", "image", "fallback"]

_FEW_PAGES = 3


def next_attempt(
    document: Document, reading: Reading, tried: Sequence[str], *, vision: Callable[[], bool], fallback: bool
) -> Attempt | None:
    """None where only a person can do more. `vision` is called last, as it may start a server."""
    if not reading.notes.get("answers") and reading.model_calls == 0 and document.exact:
        return None  # The page is exact and nothing was open: it is ambiguous, or does not add up.
    if all(problem["field"] in reading.notes.get("illegible", ()) for problem in reading.problems):
        return None  # Any model would be led by the same misread text.
    origins = {page.origin for page in document.pages}
    placed = {path.partition(".")[0] for path, seen in reading.evidence.items() if seen["text"]}
    missing = any((problem["field"] or "").partition(".")[0] not in placed for problem in reading.problems)
    # A born-digital page may show a value only in a picture, such as a name in a logo.
    if "ocr" not in tried and (
        "scan" in origins or ("pdf" in origins and missing and len(document.pages) <= _FEW_PAGES)
    ):
        return "ocr"
    if "image" not in tried and origins != {"text"} and vision():
        return "image"
    return "fallback" if fallback and "fallback" not in tried else None
