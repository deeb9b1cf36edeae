"""Whether a document prints more that could be a field's value than one did in which the field was empty."""

import re
from collections.abc import Collection

from pipeline.document import Span
from pipeline.extract.checks.unexplained.leftover import checksum
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.captions import caption
from pipeline.extract.index.money import has_decimals
from pipeline.extract.index.spans import DocumentIndex, words
from pipeline.schema import Field

_FEW = 4  # More amounts than this may be a table's, whose number varies.
_CODED = re.compile(r"(?:^|  )([^\W\d][^\d:]{1,30}?)(?:: +|  )[\w/#-]*\d[\w/-]*(?=$|  )")


def count_alike(index: DocumentIndex, kind: str) -> int:
    """How many values the document has that might be of this kind. For a code or a text, its captioned codes."""
    if kind in ("identifier", "text"):
        return len({words(match[1]) for line in index.lines[:60] for match in _CODED.finditer(line.text)})
    return 0 if kind in ("number", "integer", "currency") else len({span.values for span in index.spans(kind)})


def filled_captions(index: DocumentIndex, target: Field, static: Collection[str] | None = None) -> dict[str, Span]:
    """A plain field's possible values, by a checksum of their caption. Text goes by itself, as "none" is text too.

    With `static`, the words that the layout always prints, those that look like an item's name are left out.
    """
    if target.marked:
        return {}  # Its labels tell whether it is printed.
    kind, guessed = guessed_captions.kind(target), [span for span, _ in guessed_captions.candidates(index, target)]
    if kind == "text":
        return {checksum(words(span.text)): span for span in guessed}
    found = {checksum(_own_caption(index, span, kind)): span for span in guessed}
    return _numbers(index, kind, static) | found if kind in ("number", "integer") else found


def _numbers(index: DocumentIndex, kind: str, static: Collection[str] | None) -> dict[str, Span]:
    """The first few amounts also go by their turn, which shows one more on a form whose columns are lost."""
    spans = [span for span in index.spans(kind) if kind == "integer" or has_decimals(span.value)]
    found: dict[str, Span] = {}
    for span in spans:
        text = _own_caption(index, span, kind)
        if text and (static is None or text in static or ":" in index.lines[span.line].text):
            found.setdefault(checksum(text), span)
    return found | {str(turn): span for turn, span in enumerate(spans[:_FEW]) if kind == "number"}


def _own_caption(index: DocumentIndex, span: Span, kind: str) -> str:
    seen = caption(index, span, kind)
    return seen.before if seen.before and not seen.nth else "" if seen.depth else seen.above
