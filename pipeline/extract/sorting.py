"""Which schema a document belongs to, and where one document of a stack ends."""

from collections.abc import Sequence
from typing import NamedTuple

from pipeline import values
from pipeline.document import Document
from pipeline.extract.labels import title
from pipeline.extract.sheet import Sheet
from pipeline.llm.model import Model
from pipeline.schema import Schema
from pipeline.schema.markers import Titles


class Verdict(NamedTuple):
    schema: Schema | None
    reason: str = ""
    open: bool = False
    """Only a model can say."""
    model_calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0


def split(document: Document, schemas: Sequence[Schema]) -> list[Document]:
    return [document]


def classify(document: Document, schemas: Sequence[Schema], model: Model | None) -> Verdict:
    if not document.lines:
        return Verdict(None, "It has no text.")
    sheet = Sheet(document, values.Conventions())
    titled = (s for s in schemas if any(title(sheet, marker.words) for marker in s.declared(Titles)))
    return Verdict(next(titled, schemas[0]))
