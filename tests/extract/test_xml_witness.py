"""An e-invoice's XML is believed, unless its own page says otherwise."""

from dataclasses import replace

import pytest

from pipeline.document import Document
from pipeline.extract import Hints, extract
from pipeline.extract.decide import judge
from pipeline.extract.engine import investigate
from pipeline.extract.model.open_fields import first_questions
from pipeline.problems import reason
from pipeline.read import from_text
from pipeline.schema import load_schema
from tests.support.reading import Stubborn, codes, messages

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


def hybrid(xml, model=None, page=PAGE):
    pages = [replace(page, origin="pdf") for page in from_text(page).pages]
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


def test_the_model_is_not_asked_for_an_optional_value_that_the_xml_leaves_out():
    pages = [replace(page, origin="pdf") for page in from_text(PAGE).pages]
    judgement = judge(investigate(Document(pages, [UBL.encode()]), load_schema("invoice"), None, Hints()))
    doubt = reason("missed_value", value="18 April 2026")
    context = judgement.draft.context
    doubted = context.decisions | {"due_date": replace(context.decisions["due_date"], doubt=doubt, confidence=0.6)}
    draft = replace(judgement.draft, context=replace(context, decisions=doubted))
    assert first_questions(replace(judgement, draft=draft, problems=[doubt.about("due_date")])) == []


def test_broken_xml_falls_back_to_the_page():
    reading = hybrid(UBL[:200])
    assert (reading.fields["total"], reading.evidence["total"]["by"]) == ("120.00", ["labels"])


def typed(code):
    return UBL.replace("<IssueDate>", f"<InvoiceTypeCode>{code}</InvoiceTypeCode><IssueDate>")


@pytest.mark.parametrize(
    ("code", "title", "differs"), [(380, "CREDIT NOTE", True), (381, "INVOICE", True), (381, "CREDIT NOTE", False)]
)
def test_the_title_must_be_of_the_xmls_type(code, title, differs):
    assert (("document_type", "xml_differs") in codes(hybrid(typed(code), page=f"{title}\n{PAGE}"))) == differs


def test_the_page_must_name_the_xmls_seller():
    assert ("seller_name", "xml_differs") in codes(hybrid(UBL.replace("Alder Works", "Birch Tools")))


def test_the_xml_may_not_ask_for_more_than_the_page_explains():
    xml = UBL.replace("</LegalMonetaryTotal>", "<PayableAmount>9999.00</PayableAmount></LegalMonetaryTotal>")
    assert ("amount_due", "difference_unexplained") in codes(hybrid(xml))


@pytest.mark.parametrize(("amount", "differs"), [("100.00", False), ("70.00", True)])
def test_a_row_must_have_the_printed_amount(amount, differs):
    row = (
        f"<InvoiceLine><LineExtensionAmount>{amount}</LineExtensionAmount><Item><Name>Shelf</Name></Item></InvoiceLine>"
    )
    assert (("lines", "xml_differs") in codes(hybrid(UBL.replace("</Invoice>", f"{row}</Invoice>")))) == differs
