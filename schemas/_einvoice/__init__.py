"""Where e-invoices hold an invoice's fields. A format is one module with INVOICE, LINE and TAX, and a name in FORMATS.

A schema of your own can use them: `total: Annotated[Decimal, INVOICE["total"]]`.
"""

from collections.abc import Sequence

from pipeline import Xml

from . import cfdi, cii, facturae, fatturapa, ksef, nfe, ubl
from .xpath import Paths

FORMATS = (cii, ubl, fatturapa, ksef, facturae, cfdi, nfe)

# No invoice has the type "other", so a document with a code that we do not know goes to a person.
_CODES = {"document_type": {"invoice": "invoice", "credit_note": "credit_note", "*": "other"}}
_PER = {"unit_price": f"{cii.PRICE_PER} | {ubl.PRICE_PER}"}


def _merged(formats: Sequence[Paths]) -> dict[str, Xml]:
    """For each key, a marker with the paths of every format. A path finds nothing in a file of another format."""
    merged: dict[str, list[str]] = {}
    for mapping in formats:
        for key, paths in mapping.items():
            merged.setdefault(key, []).extend([paths] if isinstance(paths, str) else paths)
    return {key: Xml(*paths, codes=_CODES.get(key), per=_PER.get(key)) for key, paths in merged.items()}


INVOICE = _merged([each.INVOICE for each in FORMATS])
"""Beside the fields, the amounts that explain a gap in their sums: `charges` and `allowances` before tax,
`untaxed_charges` and `withheld` after it, `rounding` and `prepaid`."""
LINE = _merged([each.LINE for each in FORMATS])
"""From an item of INVOICE["lines"]."""
TAX = _merged([each.TAX for each in FORMATS])
"""From an item of INVOICE["taxes"]. `rate` is in percent."""
