"""The witness for a plain field that is named for an international number, which its check digits identify."""

from collections.abc import Iterator

from pipeline.extract.context import Context
from pipeline.extract.evidence import Claim
from pipeline.extract.index import guessed_captions
from pipeline.extract.index.spans import distinct

_UNMISTAKABLE = ("stdnum.isin", "stdnum.lei")
"""Other codes pass these by chance too seldom to matter. One number in ten passes as an EAN."""


def testify(context: Context) -> Iterator[Claim]:
    """Only where the page prints one such number, and no second."""
    for path, field in context.schema.fields.items():
        standard = guessed_captions.standard(field)
        if standard and standard.__name__ in _UNMISTAKABLE and not context.final(path):
            valid = distinct(
                s for s in context.index.spans("identifier") if s.text.isalnum() and standard.is_valid(s.text)
            )
            if len(valid) == 1:
                yield Claim(path, "standard", valid[0].value, valid[0], ("page",))
