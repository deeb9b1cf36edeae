"""XML files that hold several invoices, as one file for each."""

from functools import partial

from lxml import etree

from pipeline.read.markup import Element, name
from pipeline.read.source import Member

_INVOICES = {
    "FatturaElettronica": "{*}FatturaElettronicaBody",
    "FatturaElettronicaSemplificata": "{*}FatturaElettronicaBody",
    "Facturae": "{*}Invoices/{*}Invoice",
    "enviNFe": "{*}NFe",
}
"""By the name of the root, the element that comes once for each invoice."""


def split(root: Element) -> list[Member]:
    """A file for each invoice, with all that they share, such as the parties. No files unless there are several.

    The invoices are taken out of `root`.
    """
    invoices = root.findall(_INVOICES[name(root)]) if name(root) in _INVOICES else []
    if len(invoices) < 2 or (parent := invoices[0].getparent()) is None:
        return []
    for invoice in invoices:
        parent.remove(invoice)
    shared = len(etree.tostring(root))
    return [
        Member(f"invoice {number}.xml", shared + len(etree.tostring(invoice)), partial(_alone, root, parent, invoice))
        for number, invoice in enumerate(invoices, 1)
    ]


def _alone(root: Element, parent: Element, invoice: Element) -> bytes:
    parent.append(invoice)
    data = etree.tostring(root, encoding="utf-8", xml_declaration=True)
    parent.remove(invoice)
    return data
