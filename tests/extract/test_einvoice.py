"""Reading fields from XML, and the mapping of e-invoices."""

from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, create_model

from pipeline import Currency, Iban, TaxId, Xml
from pipeline.document import Document
from pipeline.errors import SchemaError
from pipeline.extract.index.xml_paths import from_xml
from pipeline.schema import load_schema
from schemas._einvoice import INVOICE, LINE


def model(markers, **types):
    fields = {name: (Annotated[types.get(name, Decimal) | None, xml], None) for name, xml in markers.items()}
    return create_model("Mapped", **fields)


MAPPED = model(
    {name: xml for name, xml in INVOICE.items() if not name.endswith(("_address", "buyer_tax_id"))},
    **dict.fromkeys(["document_type", "invoice_number", "order_number", "seller_name", "buyer_name"], str),
    issue_date=date,
    due_date=date,
    seller_tax_id=TaxId,
    iban=Iban,
    currency=Currency,
    lines=list[model(LINE, description=str)],
)

CII = """<?xml version="1.0" encoding="UTF-8"?>
<r:CrossIndustryInvoice xmlns:r="urn:example:root" xmlns="urn:example:parts">
 <r:ExchangedDocument><ID>0042</ID><TypeCode>380</TypeCode>
  <IssueDateTime><DateTimeString format="102">20260304</DateTimeString></IssueDateTime></r:ExchangedDocument>
 <r:SupplyChainTradeTransaction>
  <IncludedSupplyChainTradeLineItem>
   <AssociatedDocumentLineDocument><LineStatusReasonCode>GROUP</LineStatusReasonCode></AssociatedDocumentLineDocument>
   <SpecifiedTradeProduct><Name>Fixings</Name></SpecifiedTradeProduct>
   <SpecifiedLineTradeSettlement><SpecifiedTradeSettlementLineMonetarySummation>
    <LineTotalAmount>100.00</LineTotalAmount>
   </SpecifiedTradeSettlementLineMonetarySummation></SpecifiedLineTradeSettlement>
  </IncludedSupplyChainTradeLineItem>
  <IncludedSupplyChainTradeLineItem>
   <SpecifiedTradeProduct><Name>Brass <!-- a remark -->
     screws</Name></SpecifiedTradeProduct>
   <SpecifiedLineTradeAgreement>
    <GrossPriceProductTradePrice><ChargeAmount>30.00</ChargeAmount></GrossPriceProductTradePrice>
    <NetPriceProductTradePrice><ChargeAmount>25.00</ChargeAmount><BasisQuantity>100</BasisQuantity>
    </NetPriceProductTradePrice></SpecifiedLineTradeAgreement>
   <SpecifiedLineTradeDelivery><BilledQuantity>400</BilledQuantity></SpecifiedLineTradeDelivery>
   <SpecifiedLineTradeSettlement><SpecifiedTradeSettlementLineMonetarySummation>
    <LineTotalAmount>100.00</LineTotalAmount>
   </SpecifiedTradeSettlementLineMonetarySummation></SpecifiedLineTradeSettlement>
  </IncludedSupplyChainTradeLineItem>
  <ApplicableHeaderTradeAgreement>
   <SellerTradeParty><Name>Müller &amp; Co</Name>
    <SpecifiedTaxRegistration><ID schemeID="FC">12/345/67890</ID></SpecifiedTaxRegistration>
    <SpecifiedTaxRegistration><ID schemeID="VA">DE 136695976</ID></SpecifiedTaxRegistration></SellerTradeParty>
   <BuyerTradeParty><Name>Example Buyer</Name></BuyerTradeParty>
   <BuyerOrderReferencedDocument><IssuerAssignedID>PO-7</IssuerAssignedID></BuyerOrderReferencedDocument>
  </ApplicableHeaderTradeAgreement>
  <ApplicableHeaderTradeSettlement><InvoiceCurrencyCode>CHF</InvoiceCurrencyCode>
   <SpecifiedTradeSettlementPaymentMeans>
    <PayerPartyDebtorFinancialAccount><IBANID>NL91ABNA0417164300</IBANID></PayerPartyDebtorFinancialAccount>
   </SpecifiedTradeSettlementPaymentMeans>
   <SpecifiedTradeSettlementPaymentMeans><PayeePartyCreditorFinancialAccount>
    <IBANID>DE89 3704 0044 0532 0130 00</IBANID></PayeePartyCreditorFinancialAccount>
   </SpecifiedTradeSettlementPaymentMeans>
   <SpecifiedTradePaymentTerms><DueDateDateTime><DateTimeString>20260310</DateTimeString></DueDateDateTime>
    <ApplicableTradePaymentDiscountTerms/></SpecifiedTradePaymentTerms>
   <SpecifiedTradePaymentTerms><DueDateDateTime><DateTimeString>20260403</DateTimeString></DueDateDateTime>
   </SpecifiedTradePaymentTerms>
   <SpecifiedTradeSettlementHeaderMonetarySummation>
    <ChargeTotalAmount>8.00</ChargeTotalAmount><AllowanceTotalAmount>3.00</AllowanceTotalAmount>
    <TaxBasisTotalAmount>105.00</TaxBasisTotalAmount>
    <TaxTotalAmount currencyID="EUR">21.30</TaxTotalAmount><TaxTotalAmount currencyID="CHF">19.95</TaxTotalAmount>
    <RoundingAmount>0.05</RoundingAmount><GrandTotalAmount>124.95</GrandTotalAmount>
    <TotalPrepaidAmount>25.00</TotalPrepaidAmount><DuePayableAmount>100.00</DuePayableAmount>
   </SpecifiedTradeSettlementHeaderMonetarySummation>
  </ApplicableHeaderTradeSettlement>
 </r:SupplyChainTradeTransaction>
</r:CrossIndustryInvoice>"""

ZUGFERD_1 = (
    CII.replace("CrossIndustryInvoice", "CrossIndustryDocument")
    .replace("r:ExchangedDocument", "r:HeaderExchangedDocument")
    .replace("r:SupplyChain", "r:SpecifiedSupplyChain")
    .replace("ApplicableHeader", "ApplicableSupplyChain")
    .replace("SpecifiedLine", "SpecifiedSupplyChain")
    .replace("HeaderMonetary", "Monetary")
    .replace("LineMonetary", "Monetary")
    .replace("IssuerAssignedID", "ID")
)

UBL = """<Invoice xmlns="urn:example:ubl"><ID>0042</ID><IssueDate>2026-03-04+01:00</IssueDate>
 <DocumentCurrencyCode>CHF</DocumentCurrencyCode><OrderReference><ID>PO-7</ID></OrderReference>
 <AccountingSupplierParty><Party><PartyName><Name>The screw shop</Name></PartyName>
  <PartyTaxScheme><CompanyID>12/345/67890</CompanyID><TaxScheme><ID>FC</ID></TaxScheme></PartyTaxScheme>
  <PartyTaxScheme><CompanyID>DE136695976</CompanyID><TaxScheme><ID>VAT</ID></TaxScheme></PartyTaxScheme>
  <PartyLegalEntity><RegistrationName>Müller &amp; Co</RegistrationName></PartyLegalEntity>
 </Party></AccountingSupplierParty>
 <AccountingCustomerParty><Party><PartyName><Name>Example Buyer</Name></PartyName></Party></AccountingCustomerParty>
 <PaymentMeans><PayeeFinancialAccount><ID>5555-1234</ID></PayeeFinancialAccount></PaymentMeans>
 <PaymentMeans><PaymentDueDate>2026-04-03</PaymentDueDate>
  <PayeeFinancialAccount><ID>DE89370400440532013000</ID></PayeeFinancialAccount></PaymentMeans>
 <TaxTotal><TaxAmount currencyID="EUR">21.30</TaxAmount></TaxTotal>
 <TaxTotal><TaxAmount currencyID="CHF">19.95</TaxAmount></TaxTotal>
 <LegalMonetaryTotal><TaxExclusiveAmount>105.00</TaxExclusiveAmount><TaxInclusiveAmount>124.95</TaxInclusiveAmount>
  <AllowanceTotalAmount>3.00</AllowanceTotalAmount><ChargeTotalAmount>8.00</ChargeTotalAmount>
  <PrepaidAmount>25.00</PrepaidAmount><PayableRoundingAmount>0.05</PayableRoundingAmount>
  <PayableAmount currencyID="CHF">100.00</PayableAmount></LegalMonetaryTotal>
 <InvoiceLine><InvoicedQuantity>400</InvoicedQuantity><LineExtensionAmount>100.00</LineExtensionAmount>
  <Item><Name>Brass screws</Name></Item><Price><PriceAmount>25.00</PriceAmount><BaseQuantity>100</BaseQuantity></Price>
  <SubInvoiceLine><LineExtensionAmount>60.00</LineExtensionAmount><Item><Name>Long</Name></Item></SubInvoiceLine>
 </InvoiceLine></Invoice>"""

EXPECTED = {
    "document_type": "invoice",
    "invoice_number": "0042",
    "order_number": "PO-7",
    "issue_date": date(2026, 3, 4),
    "due_date": date(2026, 4, 3),
    "seller_name": "Müller & Co",
    "buyer_name": "Example Buyer",
    "seller_tax_id": "DE136695976",
    "iban": "DE89370400440532013000",
    "currency": "CHF",
    "charges": 8,
    "allowances": 3,
    "net_total": 105,
    "tax_total": Decimal("19.95"),
    "total": Decimal("124.95"),
    "rounding": Decimal("0.05"),
    "prepaid": 25,
    "amount_due": 100,
    "lines": [{"description": "Brass screws", "quantity": 400, "unit_price": Decimal("0.25"), "amount": 100}],
}


def read(*files, schema=MAPPED):
    return from_xml(
        Document([], [xml if isinstance(xml, bytes) else xml.encode() for xml in files]), load_schema(schema)
    )


@pytest.mark.parametrize(
    "xml",
    [
        CII,
        ZUGFERD_1,
        UBL,
        f"<StandardBusinessDocument>{UBL}</StandardBusinessDocument>",
        UBL.encode("utf-16"),
        "\n" + CII,
    ],
    ids=["cii", "zugferd 1", "ubl", "envelope", "utf-16", "leading newline"],
)
def test_every_syntax_gives_the_same_fields(xml):
    assert read(xml) == EXPECTED


@pytest.mark.parametrize(
    "xml",
    [
        CII.replace(">380<", ">381<"),
        UBL.replace("InvoicedQuantity", "CreditedQuantity").replace("Invoice", "CreditNote"),
        UBL.replace("<DocumentCurrencyCode>", "<InvoiceTypeCode>381</InvoiceTypeCode><DocumentCurrencyCode>"),
    ],
    ids=["cii", "ubl by root", "ubl by code"],
)
def test_a_credit_note_keeps_its_signs(xml):
    assert read(xml) == EXPECTED | {"document_type": "credit_note"}


def test_what_is_absent_or_malformed_is_left_to_other_witnesses():
    xml = UBL.replace("InvoiceLine", "Other").replace("124.95", "NaN").replace("2026-03-04", "2026-02-30")
    assert EXPECTED.keys() - read(xml.replace("PO-7", "NA")).keys() == {"lines", "total", "issue_date", "order_number"}


@pytest.mark.parametrize(("base", "price"), [("0", "25.00"), ("3", "8.3333333333"), ("0.01", "2500"), ("", "25.00")])
def test_a_price_is_for_one_unit(base, price):
    assert str(read(UBL.replace("Quantity>100<", f"Quantity>{base}<"))["lines"][0]["unit_price"]) == price


@pytest.mark.parametrize(
    "xml",
    ["", "%PDF", UBL[:-20], "<Invoice><ID>1</ID></Invoice>", UBL.replace("Invoice", "Order")],
    ids=["empty", "no xml", "cut off", "another format", "an order"],
)
def test_broken_or_unrelated_xml_gives_nothing_and_hides_nothing(xml):
    assert read(xml) == {}
    assert read(xml, CII) == EXPECTED


def test_entities_are_never_expanded(tmp_path):
    (private := tmp_path / "private.txt").write_text("private")
    for definition in (f'SYSTEM "{private.as_uri()}"', '"inner"'):
        assert read(f"<!DOCTYPE Invoice [<!ENTITY e {definition}>]>" + UBL.replace("0042", "00&e;42")) == {}


def test_any_schema_can_map_any_xml():
    class Place(BaseModel):
        town: Annotated[str, Xml("/trip/to/@town")]

    class Trip(BaseModel):
        to: Place
        leaves: Annotated[datetime, Xml("/trip/leaves")]
        seats: Annotated[int, Xml("count(/trip/seat)")]
        price: Annotated[Decimal, Xml("sum(/trip/seat/@price)")]
        numbers: Annotated[list[str], Xml("/trip/seat")]
        paid: Annotated[bool, Xml("/trip/@paid")]
        by: Annotated[Literal["rail", "air"], Xml("/trip/@by", codes={"2": "rail", "4": "air"})]
        note: str = ""

    xml = """<trip paid="false" by="2"><to town="Gent"/><leaves>202603041407</leaves>
        <seat price="0.1">7A</seat><seat price="0.2">7B</seat></trip>"""
    assert read(xml, schema=Trip) == {
        "to.town": "Gent",
        "leaves": datetime(2026, 3, 4, 14, 7),
        "seats": 2,
        "price": Decimal("0.3"),
        "numbers": ["7A", "7B"],
        "paid": False,
        "by": "rail",
    }


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("add(/a/x, negate(/a/@y))", "0.10"),
        ("multiply(/a/x, 3)", "300.3"),
        ("join('/', /a/x, /a/none, /a/@y)", "100.10/100.00"),
        ("when(/a/x > 100, 'dear')", "dear"),
        ("when(/a/x > 101, 'dear')", "next path"),
        ("add(/a/none, negate(/a/none))", "next path"),
        ("multiply(/a/none, 3)", "next path"),
        ("add(/a/x, /a/word)", "NaN"),
    ],
)
def test_paths_can_work_out_exact_amounts(path, value):
    schema = model({"value": Xml(path, "'next path'")}, value=str)
    assert read('<a y="100.00"><x>100.10</x><word>ten</word></a>', schema=schema) == {"value": value}


def test_a_bad_path_is_the_schemas_fault():
    with pytest.raises(SchemaError, match="cbc:ID"):
        read(UBL, schema=model({"total": Xml("/Invoice/cbc:ID")}))
