"""Something on the page that the record does not account for."""

import zlib
from dataclasses import dataclass
from typing import Literal

from pipeline.document import Span
from pipeline.extract.evidence import Veto
from pipeline.problems import reason

Kind = Literal["stamp", "title", "remark", "replacement", "citation", "self_billing", "value", "account", "page"]

_SHOWN = 120  # Characters of it in a message.


@dataclass(frozen=True)
class Leftover:
    kind: Kind
    path: str
    """The field that it casts doubt on. A person who gives that field has answered."""
    spans: tuple[Span, ...]
    words: str
    """What it is known by in the sender's other documents."""
    tied: bool = False
    """It is explained only while the field has the value that it had then, as a title is by the document's type."""
    plain: bool = False
    """No model can talk it away, so a person is asked at once."""
    answered: bool = False
    """The model has had it in view when it gave the field."""

    @property
    def text(self) -> str:
        return " / ".join(span.text for span in self.spans)

    @property
    def key(self) -> str:
        return checksum(self.words)

    def veto(self) -> Veto:
        doubt = reason(f"unexplained_{self.kind}", text=self.text[:_SHOWN], page=self.spans[0].page)
        return Veto(self.path, doubt, "conflict")


def checksum(value: object) -> str:
    """A layout keeps these, and none of the text."""
    return f"{zlib.crc32(str(value).encode(errors='replace')):x}"
