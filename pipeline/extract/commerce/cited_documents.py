"""A credit note cites an invoice. The number and the date of what it cites must not pass as its own.

A `When` marker switches this on. A field for the cited number itself needs only Labels, such as "original invoice".
"""

from collections.abc import Iterable
from typing import NamedTuple

from pipeline.extract.index.captions import Caption
from pipeline.extract.index.spans import squeeze
from pipeline.extract.index.vocabulary import STRONG, WEAK
from pipeline.schema import Schema
from pipeline.schema.markers import Titles, When


class TitleWords(NamedTuple):
    own: set[str]
    cited: set[str]


def titles(schema: Schema, found: Iterable[When]) -> TitleWords:
    """Where the document has a `When` title: those titles, and the schema's others, which name what it cites."""
    own = {squeeze(word) for when in found for word in when.titles}
    others = {squeeze(word) for marker in schema.declared(Titles) for word in marker.words} if own else set()
    return TitleWords(own, others - own)


def highest_score(seen: Caption, kind: str, titles: TitleWords) -> float:
    """The most that a caption may score. On a credit note, "invoice date" is no better a caption than "date"."""
    if not titles.cited or kind == "number":
        return STRONG
    return WEAK if names_another(seen.before or seen.above, titles) else STRONG


def names_another(caption: str, titles: TitleWords) -> bool:
    """Whether a caption has a title of what is cited, and none of the document's own."""
    own, cited = (any(word in squeeze(caption) for word in words) for words in titles)
    return cited and not own
