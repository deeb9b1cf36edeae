"""An invoice that the buyer writes. Its letterhead is the buyer's, and in German its title is a credit note's."""

import re

from pipeline.document import Span
from pipeline.extract.context import Context
from pipeline.extract.index.spans import folded_words

_MENTIONS = re.compile("|".join(folded_words("self_billing")))


def mention(context: Context) -> Span | None:
    """The cell that says so. The law prescribes the words."""
    index = context.index
    for line, cell in index.phrases:
        if _MENTIONS.search(index.wording[line][cell]):
            return index.document.span(line, cell)
    return None
