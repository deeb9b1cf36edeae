"""An e-invoice's XML is believed, unless its own page says otherwise."""

from dataclasses import replace

import pytest

from pipeline.document import Document
from pipeline.extract import extract
from pipeline.read import from_text
from pipeline.schema import load_schema
from tests.support.reading import Stubborn, messages

PAGE = """Alder Works Ltd
Invoice no: A-17
Invoice date: 19 March 2026
Due date: 18 April 2026
Shelf  100.00
Total  €120.00
IBAN DE02 1203 0000 0000 2020 51
"""
UBL = """<Invoice><ID>A-17</ID><IssueDate>2026-03-19</IssueDate><DocumentCurrencyCode>EUR</DocumentCurrencyCode>
<AccountingSupplierParty><Party><PartyLegalEntity><RegistrationName>Alder Works Limited</RegistrationName>
</PartyLegalEntity></Party></AccountingSupplierParty>
<PaymentMeans><PayeeFinancialAccount><ID>DE02120300000000202051</ID></PayeeFinancialAccount></PaymentMeans>
<LegalMonetaryTotal><TaxInclusiveAmount>120.00</TaxInclusiveAmount></LegalMonetaryTotal></Invoice>"""


def hybrid(xml, model=None):
    pages = [replace(page, origin="pdf") for page in from_text(PAGE).pages]
    return extract(Document(pages, [xml.encode()]), load_schema("invoice"), None, model)


def test_the_xml_is_taken_and_the_page_adds_what_it_lacks():
    reading = hybrid(UBL, Stubborn())
    assert (reading.problems, reading.model_calls) == ([], 0)
    assert (reading.fields["seller_name"], reading.fields["due_date"]) == ("Alder Works Limited", "2026-04-18")
    assert (reading.evidence["total"]["by"], reading.evidence["total"]["page"]) == (["xml"], 1)


@pytest.mark.parametrize(
    ("printed", "held"),
    [("120.00", "920.00"), ("120.00", "100.00"), ("DE02120300000000202051", "DE89370400440532013000"), ("EUR", "GBP")],
)
def test_a_page_that_differs_means_review(printed, held):
    assert f"The XML holds {held}" in messages(hybrid(UBL.replace(printed, held)))


def test_broken_xml_falls_back_to_the_page():
    reading = hybrid(UBL[:200])
    assert (reading.fields["total"], reading.evidence["total"]["by"]) == ("120.00", ["labels"])
